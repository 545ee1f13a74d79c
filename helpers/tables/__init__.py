"""`read_table`: `reading` a file, finding its `layout`, and making numbers of its `decimals`."""
