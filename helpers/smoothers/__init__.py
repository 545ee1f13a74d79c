"""Curves with no formula: `kernel` regression, and `additive` models made of `splines`."""
