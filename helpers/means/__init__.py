"""Conditional means: sample `averages`, then a `model`, `polynomials` and local `windows`."""
