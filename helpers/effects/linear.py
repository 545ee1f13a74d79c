"""A short cut for scikit-learn's two plain regressions.

Their `fit` and `predict` spend most of their time checking input that we have already checked. So
we hand the same problem to the same solver directly, and the predictions agree to rounding error.
"""

from collections.abc import Callable
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

# From training rows, their target and new rows, to predictions; or None to ask scikit-learn.
ShortCut = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray | None]

RANK_UNCLEAR = (1e-14, 1e-6)  # scikit-learn's versions differ on whether such directions count
MOST_STEPS = 40  # a longer search magnifies rounding errors, and may deserve scikit-learn's warning
UNSCALED = 10  # a column whose values are typically larger makes for a long search


def find_short_cut(learner: Any) -> ShortCut | None:
    """The short cut for a `LinearRegression` or `LogisticRegression` with ordinary settings."""
    kind = type(learner)
    if not kind.__module__.startswith("sklearn.linear_model."):
        return None
    if kind.__name__ == "LinearRegression" and not _changed(learner):
        return _least_squares
    if kind.__name__ == "LogisticRegression" and _changed(learner) <= {"C", "max_iter"}:
        inverse_penalty, steps = learner.C, learner.max_iter
        numbers = isinstance(inverse_penalty, Real) and isinstance(steps, Integral)
        if numbers and inverse_penalty > 0 and steps > MOST_STEPS:
            return partial(_logistic, 1 / float(inverse_penalty), learner.tol)
    return None


def _changed(learner: Any) -> set[str]:
    """The settings that are not at their defaults. Neither regression uses its seed."""
    defaults = vars(type(learner)())
    return {name for name in defaults if getattr(learner, name) != defaults[name]} - {
        "random_state"
    }


def _least_squares(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray | None:
    centre = np.ones(len(x)) @ x / len(x)
    slopes, _, _, sizes = np.linalg.lstsq(x - centre, y - y.mean(), rcond=RANK_UNCLEAR[1])
    if ((sizes > RANK_UNCLEAR[0] * sizes[0]) & (sizes <= RANK_UNCLEAR[1] * sizes[0])).any():
        return None
    return new @ slopes + (y.mean() - centre @ slopes)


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
