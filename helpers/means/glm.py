"""Coefficients of a generalized linear model, for loops that fit thousands of them."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..links import get_link

MAX_STEPS = 50
COLLINEAR = 1e-11  # a direction this much smaller than the largest is taken to be rounding
WELL_CONDITIONED = 1e-5  # a determinant of X'X, with unit columns, that leaves about ten digits


class Solution(NamedTuple):
    """`converged` is false when no finite solution exists, as under logistic separation."""

    coefficients: np.ndarray
    converged: bool


def least_squares(design: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """Minimize the residual sum of squares. Collinear columns share their coefficient."""
    products = design.T.dot(design)  # on small arrays, dot is quicker than @
    factor, solution, failed = lapack.dposv(products, outcome.dot(design))
    squares = zip(factor.diagonal().tolist(), products.diagonal().tolist(), strict=True)
    if not failed and math.prod([left**2 / whole for left, whole in squares]) > WELL_CONDITIONED:
        return solution  # the normal equations are quickest, but need far from collinear columns
    scale = np.sqrt(products.diagonal())  # so that units do not matter
    scale[scale == 0] = 1
    # This is scipy.linalg.lstsq without its checks, which take longer than a small fit does.
    rows, columns = design.shape
    room = int(lapack.dgelsy_lwork(rows, columns, 1, COLLINEAR)[0])
    padded = outcome if rows >= columns else np.pad(outcome, (0, columns - rows))
    scaled, pivots = np.divide(design, scale, order="F"), np.zeros(columns, dtype=np.int32)
    solution = lapack.dgelsy(scaled, padded, pivots, COLLINEAR, room, overwrite_a=True)[1]
    return solution[:columns] / scale


def solve_glm(design: np.ndarray, outcome: np.ndarray, link: str = "identity") -> Solution:
    """Solve sum(x * (outcome - mean)) = 0 by iteratively reweighted least squares."""
    forward, inverse, slope = get_link(link)
    average, design = outcome.sum() / len(outcome), np.asfortranarray(design)
    mean = (outcome + average) / 2
    predictor, least_variance = forward(mean), 1e-12 * slope(average)
    for step in range(MAX_STEPS):
        root = np.sqrt(np.maximum(slope(mean), least_variance))  # of each person's weight
        working = predictor * root + (outcome - mean) / root
        coefficients = least_squares(design * root[:, None], working)
        previous, predictor = predictor, design.dot(coefficients)
        # Newton's method squares its error, so a step of 1e-4 leaves a few times 1e-9.
        if link == "identity" or np.abs(predictor - previous).max() < 1e-4:
            return Solution(coefficients, True)
        mean = inverse(predictor)
        if step > 5 and link == "logit" and np.abs(outcome - mean).max() < 1e-8:
            break  # separation
    return Solution(coefficients, False)
