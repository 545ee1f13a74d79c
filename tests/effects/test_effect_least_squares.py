"""The quick route to least squares gives way before it loses accuracy."""

import numpy as np
import pytest

from helpers.means.glm import least_squares


@pytest.mark.parametrize("degree", [1, 2, 3, 4, 6, 9])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_exact_coefficients_are_recovered_however_collinear_the_powers(degree, unit):
    design = np.vander(np.random.default_rng(0).uniform(size=400), degree + 1)
    units = np.resize([unit, 1], degree + 1)
    found = least_squares(design * units, design.sum(axis=1))
    assert found * units == pytest.approx(1, abs=1e-8)


def test_a_repeated_column_shares_its_coefficient():
    x = np.random.default_rng(0).normal(size=50)
    assert least_squares(np.column_stack([x, x, 0 * x]), 4 * x) == pytest.approx([2, 2, 0])
