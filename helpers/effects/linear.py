"""A short cut for scikit-learn's three plain regressions, alone or after a `StandardScaler`.

Their `fit` and `predict` spend most of their time checking input that we have already checked. So
we hand the same problem to the same solver directly, and the predictions agree to rounding error.
"""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

# From training rows, their target and new rows, to predictions; or None to ask scikit-learn.
ShortCut = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray | None]

# Where rounding errors could tell, we stand aside.
NEARLY_CONSTANT = 1e-6  # a column's spread, relative to its mean
WEAK_PENALTY = 1e9  # the columns' sum of squares, relative to a ridge penalty
RANK_UNCLEAR = (1e-14, 1e-6)  # scikit-learn's versions differ on whether such directions count
MOST_STEPS = 40  # a longer search magnifies rounding errors, and may deserve scikit-learn's warning
UNSCALED = 10  # a column whose values are typically larger makes for a long search


def find_short_cut(learner: Any) -> ShortCut | None:
    """The short cut for this learner, if it has one and its settings are ordinary."""
    if _is(learner, "LinearRegression"):
        return _least_squares
    if _is(learner, "Ridge", "alpha") and _positive(learner.alpha):
        return partial(_ridge, learner.alpha)
    if _is(learner, "LogisticRegression", "C", "max_iter") and _positive(learner.C):
        patient = isinstance(learner.max_iter, int) and learner.max_iter > MOST_STEPS
        return partial(_logistic, 1 / learner.C, learner.tol) if patient else None
    if _is(learner, "Pipeline", "steps") and len(learner.steps) == 2:
        (_, first), (_, last) = learner.steps
        if _is(first, "StandardScaler") and (short_cut := find_short_cut(last)):
            return partial(_after_scaling, short_cut)
    return None


def _is(learner: Any, name: str, *free: str) -> bool:
    """Whether it is scikit-learn's own class, at its defaults but for the `free` settings."""
    kind = type(learner)
    if kind.__name__ != name or not kind.__module__.startswith("sklearn."):
        return False
    settings = signature(kind).parameters
    fixed = settings.keys() - {*free, "random_state"}  # none of these fits is random
    return all(getattr(learner, setting) == settings[setting].default for setting in fixed)


def _positive(value: Any) -> bool:
    return isinstance(value, int | float) and value > 0


def _after_scaling(
    short_cut: ShortCut, x: np.ndarray, y: np.ndarray, new: np.ndarray
) -> np.ndarray | None:
    x, new, centre = _centred(x, new)
    spread = np.sqrt(np.einsum("ij,ij->j", x, x) / len(x))
    if (spread < NEARLY_CONSTANT * np.abs(centre)).any():
        return None
    spread[spread == 0] = 1
    x /= spread
    return short_cut(x, y, new / spread)


def _centred(x: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    centre = np.ones(len(x)) @ x / len(x)
    return x - centre, new - centre, centre


def _least_squares(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray | None:
    x, new, _ = _centred(x, new)
    slopes, _, _, sizes = np.linalg.lstsq(x, y - y.mean(), rcond=RANK_UNCLEAR[1])
    if ((sizes > RANK_UNCLEAR[0] * sizes[0]) & (sizes <= RANK_UNCLEAR[1] * sizes[0])).any():
        return None
    return y.mean() + new @ slopes


def _ridge(penalty: float, x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray | None:
    if x.shape[1] > len(x):
        return None  # scikit-learn has a quicker way for wide data
    x, new, _ = _centred(x, new)
    products = x.T @ x + penalty * np.eye(x.shape[1])
    if products.trace() > WEAK_PENALTY * penalty:
        return None
    return y.mean() + new @ np.linalg.solve(products, (y - y.mean()) @ x)


def _logistic(
    penalty: float, tolerance: float, x: np.ndarray, y: np.ndarray, new: np.ndarray
) -> np.ndarray | None:
    if np.abs(x[:100]).mean(axis=0).max() > UNSCALED:
        return None

    def loss_and_gradient(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = coefficients[:-1]
        log_odds = x @ slopes + coefficients[-1]
        likelier = 1 / (1 + np.exp(-np.abs(log_odds)))  # the chance of the likelier class
        errors = 0.5 + np.copysign(likelier - 0.5, log_odds) - y
        loss = ((log_odds > 0) - y) @ log_odds - np.log(likelier).sum()
        loss += penalty * (slopes @ slopes) / 2
        return loss / len(y), np.append(errors @ x + penalty * slopes, errors.sum()) / len(y)

    options = {"maxiter": MOST_STEPS, "maxls": 50, "gtol": tolerance, "ftol": 2.0**-46}
    start = np.zeros(x.shape[1] + 1)
    found = minimize(loss_and_gradient, start, method="L-BFGS-B", jac=True, options=options)
    return expit(new @ found.x[:-1] + found.x[-1]) if found.success else None
