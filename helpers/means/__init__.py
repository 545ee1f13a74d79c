"""Conditional means: sample `averages`, then a `model`, `polynomials` and local `windows`.

A model gets its matrix from `design`, and its coefficients from `solving` and `glm`.
"""
