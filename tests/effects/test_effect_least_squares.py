"""The quick route to least squares gives way before it loses accuracy."""

import numpy as np
import pytest
from scipy.special import expit

from helpers.links import get_link
from helpers.means.glm import least_squares, solve_glm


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


def test_newton_s_method_recovers_from_a_bad_start_and_honours_a_penalty():
    rng = np.random.default_rng(0)
    design = np.column_stack([np.ones(200), rng.normal(size=200)])
    y, penalty = 1.0 * (rng.logistic(size=200) < design[:, 1]), np.array([0, 5])
    found = solve_glm(design, y, "logit", np.array([5.0, -5.0]), penalty)
    assert design.T @ (y - expit(design @ found)) == pytest.approx(penalty * found, abs=1e-6)


@pytest.mark.parametrize("link", ["log", "logit"])
def test_a_group_with_no_events_gets_a_mean_of_zero_and_spoils_no_other(link):
    group = np.arange(200) < 20
    y = 1.0 * (np.arange(200) % 2) * ~group
    design = np.column_stack([np.ones(200), group])
    means = get_link(link).inverse(design @ solve_glm(design, y, link))
    assert means == pytest.approx(0.5 * ~group, abs=1e-8)


@pytest.mark.parametrize("overlap", [0.1, 0.5, 1])
def test_many_columns_that_are_collinear_only_together_are_solved_accurately(overlap):
    independent = np.random.default_rng(0).normal(size=(400, 20))
    design = independent @ (np.eye(20) - overlap * np.tri(20, k=-1).T)
    assert least_squares(design, design.sum(axis=1)) == pytest.approx(1, abs=1e-8)
