"""`read_table`, which opens a data file as people really save it. Start at `reading`."""
