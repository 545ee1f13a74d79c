"""Generalized additive models: a smooth curve for each column, added up on the link's scale."""

import warnings
from collections.abc import Callable
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from ..estimate import NotIdentifiedError
from ..links import get_link
from .backfitting import Backfitter
from .splines import ColumnBasis

MAX_STEPS = 100
TUNING_STEPS = 15  # smoothness is then held fixed, so that it cannot flip to and fro

# The working log-likelihood of an outcome y is y * predictor - cumulant(predictor).
CUMULANTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "identity": lambda predictor: predictor**2 / 2,
    "log": lambda predictor: np.exp(np.minimum(predictor, 300)),
    "logit": lambda predictor: np.logaddexp(0, predictor),
}


class AdditiveModel(RegressorMixin, BaseEstimator):
    """Fit link(mean) = intercept + f1(x1) + f2(x2) + ..., with each f a smooth curve.

    Each curve is a penalized cubic spline, fitted by backfitting and as smooth as the data
    suggest. A column with two values gets a line. Beyond the range of the training data, a
    curve stays level. Columns never interact: add their product as a column if they should.

    Parameters
    ----------
    link
        "identity" for any outcome, "log" for counts and other outcomes that are never negative,
        or "logit" for outcomes from 0 to 1. Predictions are always means: with "logit", risks.

    Attributes
    ----------
    intercept_
        The average of link(mean) over the people fitted.
    degrees_of_freedom_
        Roughly how many parameters each column's curve is worth: 1 for a straight line.

    Examples
    --------
    >>> import helpers, numpy as np
    >>> X = np.random.default_rng(0).uniform(-1, 1, size=(500, 2))
    >>> model = helpers.AdditiveModel().fit(X, 2 * X[:, 0] + X[:, 1] ** 2)
    >>> model.predict([[0.5, 0.5]]).round(2)
    array([1.25])
    >>> model.components([[0.5, 0.5]]).shape
    (1, 2)
    """

    def __init__(self, link: str = "identity") -> None:
        self.link = link

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit a curve to each column of `X` (a row for each person) to predict `y`."""
        get_link(self.link)
        rows, outcome = validate_data(self, X, y, dtype=float, y_numeric=True)
        varies = np.ptp(rows, axis=0) > 0
        if varies.sum() >= len(rows):
            raise NotIdentifiedError(
                f"{len(rows)} people cannot determine an intercept and a curve for each of "
                f"{varies.sum()} columns. Use fewer columns."
            )
        outcome, shift, stretch = _remove_units(outcome.astype(float), self.link)
        self._bases = [ColumnBasis(column) for column in rows.T]
        backfitter = Backfitter([basis.size for basis in self._bases])

        design = np.ones((len(rows), len(backfitter.penalty)))
        curves = design[:, backfitter.lines :]
        for j, basis in enumerate(self._bases):
            design[:, 1 + j] = basis.line(rows[:, j])
            if basis.size:
                curves[:, backfitter.blocks[j]] = basis.curves(rows[:, j])
        centres = design.mean(axis=0)
        design[:, 1:] -= centres[1:]

        coefficients = stretch * _local_scoring(design, outcome, self.link, backfitter)
        self.intercept_ = float(shift + coefficients[0])
        self.degrees_of_freedom_ = backfitter.curve_df + varies
        splits = np.cumsum([basis.size for basis in self._bases])[:-1]
        self._slopes = coefficients[1 : backfitter.lines]
        self._curves = np.split(coefficients[backfitter.lines :], splits)
        self._centres = self._uncentred(rows).mean(axis=0)
        return self

    def components(self, X: ArrayLike) -> pd.DataFrame:
        """Each column's fitted curve at each row of `X`, on the link's scale.

        A curve averages zero over the people fitted. A row's sum plus `intercept_` is the link
        of its prediction.
        """
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=float, reset=False)
        return pd.DataFrame(
            self._uncentred(rows) - self._centres,
            index=X.index if isinstance(X, pd.DataFrame) else None,
            columns=getattr(self, "feature_names_in_", None),
        )

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The estimated mean outcome at each row of `X`."""
        total = self.components(X).to_numpy().sum(axis=1)
        return get_link(self.link).inverse(self.intercept_ + total)

    def _uncentred(self, rows: np.ndarray) -> np.ndarray:
        parts = zip(self._bases, rows.T, self._slopes, self._curves, strict=True)
        return np.column_stack(
            [slope * basis.line(x) + basis.curves(x) @ curve for basis, x, slope, curve in parts]
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.link != "identity"
        return tags


def _remove_units(outcome: np.ndarray, link: str) -> tuple[np.ndarray, float, float]:
    """A unit-free outcome, and the shift and stretch that give its predictor the units back."""
    mean = outcome.mean()
    if link == "identity":
        scale = outcome.std() if np.ptp(outcome) else 1.0
        return (outcome - mean) / scale, mean, scale
    found = f"but y runs from {outcome.min():g} to {outcome.max():g}"
    if link == "log":
        if outcome.min() < 0 or mean == 0:
            raise ValueError(
                f"The log link needs outcomes of 0 or more, not all 0, {found}. "
                "Use link='identity'."
            )
        return outcome / mean, np.log(mean), 1.0
    if outcome.min() < 0 or outcome.max() > 1 or mean in (0, 1):
        raise ValueError(
            f"The logit link needs outcomes from 0 to 1, not all 0 or all 1, {found}. "
            "Code a binary outcome as 0 and 1, or use link='identity'."
        )
    return outcome, 0.0, 1.0


def _local_scoring(
    design: np.ndarray, outcome: np.ndarray, link: str, backfitter: Backfitter
) -> np.ndarray:
    """Linearize the link around the current fit, backfit with weights, and repeat."""
    forward, inverse, slope = get_link(link)
    is_binary = link == "logit" and np.isin(outcome, (0, 1)).all()
    coefficients = np.zeros(design.shape[1])
    coefficients[0] = forward(outcome.mean())

    def loss(trial: np.ndarray, noise: float) -> float:
        predictor = design @ trial
        misfit = (CUMULANTS[link](predictor) - outcome * predictor).sum()
        return (2 * misfit + backfitter.penalty @ trial**2) / noise

    tune = True
    for step in range(MAX_STEPS):
        mean = inverse(design @ coefficients)
        weights = np.maximum(slope(mean), 1e-10)
        if step == 0 or link != "identity":
            gram = _weighted_gram(design, weights)
        if tune:
            spare = max(len(outcome) - backfitter.line_df - backfitter.curve_df.sum(), 1)
            variance = ((outcome - mean) ** 2).sum() / spare / weights.mean()
            noise = 1.0 if is_binary else max(variance, 1e-8)
        # X'Wz for the working outcome z = predictor + (outcome - mean) / weights.
        target = gram @ coefficients + design.T @ (outcome - mean)
        change = backfitter.solve(gram, target, coefficients, noise, tune) - coefficients
        settled = step > 0 and change @ gram @ change < 1e-3 * noise  # far below a standard error
        if settled and not tune:
            return coefficients + change
        tune = tune and not settled and step < TUNING_STEPS
        current = loss(coefficients, noise)
        while loss(coefficients + change, noise) > current:  # the linear guess overshot
            change /= 2
        coefficients = coefficients + change
    warnings.warn(
        "The additive model was still changing when it stopped. Remove columns that nearly "
        "duplicate others or that predict the outcome perfectly.",
        ConvergenceWarning,
        stacklevel=3,
    )
    return coefficients


def _weighted_gram(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """X'WX, in batches so that the design is never copied whole."""
    gram = np.zeros((design.shape[1], design.shape[1]))
    for batch in gen_batches(len(design), 4096):
        weighted = design[batch] * np.sqrt(weights[batch, None])
        gram += weighted.T @ weighted
    return gram
