"""The `style` of every figure, and the `explorer` that gives a figure controls."""
