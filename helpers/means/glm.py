"""Coefficients of a generalized linear model, for loops that fit thousands of them."""

import numpy as np
from scipy.linalg import lapack, lstsq

from ..links import get_link

MAX_STEPS = 50
LARGEST_CONDITION = 1e10  # rounding error is about 1e-16 times this, which leaves six digits
COLLINEAR = 1e-11  # a direction this much smaller than the largest is taken to be rounding
MOST_INFLATION = 1e5  # a sum of variance inflation factors at which X'X leaves about ten digits
SETTLED = 1e-4  # Newton's method squares its error, so a step this small leaves a few times 1e-9


def least_squares(design: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """Minimize the residual sum of squares. Collinear columns share their coefficient."""
    products = design.T.dot(design)  # on small arrays, dot is quicker than @
    factor, solution, failed = lapack.dposv(products, outcome.dot(design))
    inverse, _ = lapack.dpotri(factor)
    if not failed and inverse.diagonal().dot(products.diagonal()) < MOST_INFLATION:
        return solution  # the normal equations are quickest, but need far from collinear columns
    scale = np.sqrt(products.diagonal())  # so that units do not matter
    scale[scale == 0] = 1
    return lstsq(design / scale, outcome, COLLINEAR, lapack_driver="gelsy")[0] / scale


def decompose(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two sets of combinations of the columns: those that are orthonormal, and those that vanish.

    The first, times its transpose, is (X'X)⁻¹. The data say nothing about the second.
    """
    triangle = np.linalg.qr(design, mode="r")
    scale = np.abs(triangle).max(axis=0)  # so that units do not matter
    scale[scale == 0] = 1
    _, singular, directions = np.linalg.svd(triangle / scale)
    rank = np.count_nonzero(singular > singular[0] / LARGEST_CONDITION)
    combinations = directions.T / scale[:, None]
    return combinations[:, :rank] / singular[:rank], combinations[:, rank:]


def log_likelihood(predictor: np.ndarray, outcome: np.ndarray, link: str) -> float:
    """The Poisson or Bernoulli log likelihood, less any part that no coefficient affects."""
    if link == "log":
        cumulant = np.exp(np.minimum(predictor, 300))
    else:  # log(1 + exp(predictor)), without overflow
        cumulant = np.maximum(predictor, 0) + np.log1p(np.exp(-np.abs(predictor)))
    return float((outcome * predictor - cumulant).sum())


def solve_glm(
    design: np.ndarray,
    outcome: np.ndarray,
    link: str = "identity",
    start: np.ndarray | None = None,
    penalty: np.ndarray | None = None,
) -> np.ndarray:
    """Solve sum(x * (outcome - mean)) = 0 by Newton's method, as reweighted least squares.

    `start` is a guess at the coefficients. `penalty` adds its multiple of each squared
    coefficient to the deviance, as ridge regression does. Under separation no finite solution
    exists, and the search stops once the fitted means have settled.
    """
    forward, inverse, slope = get_link(link)
    average, design = outcome.sum() / len(outcome), np.asfortranarray(design)
    least_variance, least_gain = 1e-12 * slope(average), 1e-9 * slope(average)

    def deviance(trial: np.ndarray) -> float:
        ridge = 0 if penalty is None else penalty @ trial**2
        return ridge - 2 * log_likelihood(design.dot(trial), outcome, link)

    predictor = forward((outcome + average) / 2) if start is None else design.dot(start)
    for _ in range(MAX_STEPS):
        mean = inverse(predictor)
        variance = np.maximum(slope(mean), least_variance)  # which is also each person's weight
        root = np.sqrt(variance)
        weighted, working = design * root[:, None], predictor * root + (outcome - mean) / root
        if penalty is None:
            coefficients = least_squares(weighted, working)
        else:
            products = weighted.T @ weighted + np.diag(penalty)
            coefficients = np.linalg.solve(products, working @ weighted)
        move = design.dot(coefficients) - predictor
        furthest = np.abs(move).max()
        if link == "identity" or furthest < SETTLED or (move * move).dot(variance) < least_gain:
            break
        # Only a step that moves some predictor by more than 1 can overshoot.
        while start is not None and furthest > 1 and deviance(coefficients) > deviance(start):
            coefficients, move, furthest = (start + coefficients) / 2, move / 2, furthest / 2
        start, predictor = coefficients, predictor + move
    return coefficients
