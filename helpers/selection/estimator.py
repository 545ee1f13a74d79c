"""The scikit-learn estimator that `BestSubset` and `Stepwise` share: tables in, predictions out."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from ..links import get_link
from .encoding import Columns
from .fits import Fit, LinearFits, Subset
from .logistic import LogisticFits
from .search import SubsetSearch


class SubsetRegression(RegressorMixin, BaseEstimator, ABC):
    """A linear or logistic regression on the variables that a subclass's `_search` picks."""

    def __init__(
        self,
        criterion: str = "aic",
        keep: Sequence[str | int] | str | None = None,
        max_variables: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.keep = keep
        self.max_variables = max_variables

    @abstractmethod
    def _search(self, search: SubsetSearch) -> list[Fit]:
        """The models that the search went through, ending with its choice."""

    def fit(self, X: Any, y: Any) -> Self:
        """Choose among the columns of `X` and fit the chosen model to the outcome `y`."""
        if self.criterion not in ("aic", "bic"):
            raise ValueError(f"criterion must be 'aic' or 'bic', not {self.criterion!r}.")
        limit = self.max_variables
        if limit is not None and not (isinstance(limit, Integral) and limit >= 0):
            raise ValueError(f"max_variables must be None or a whole number, not {limit!r}.")
        table = self._table(X, y=y, reset=True)
        outcome = self._outcome(y)
        check_consistent_length(table, outcome)
        self._columns = Columns(table)

        columns = self._columns.design(table, np.arange(table.shape[1]))
        columns, centres, scales = _standardize(columns)
        constant = len(outcome) ** -0.5
        design = np.column_stack([np.full(len(outcome), constant), columns])
        logistic = self.link_ == "logit"
        outcome, level, unit = (outcome, 0, 1) if logistic else _standardize(outcome)
        owner = np.r_[-1, self._columns.owner]
        fits = (LogisticFits if logistic else LinearFits)(design, owner, outcome)
        penalty = 2 if self.criterion == "aic" else np.log(len(outcome))
        search = SubsetSearch(fits, penalty, self._kept(self._columns.names), limit)
        path = self._search(search)

        coefficients = np.zeros(design.shape[1])
        coefficients[path[-1].columns] = path[-1].coefficients * unit
        self.coef_ = coefficients[1:] / scales
        self.intercept_ = float(level + coefficients[0] * constant - centres @ self.coef_)
        self.models_fitted_ = fits.count
        scores = [search.score(fit) + 2 * len(outcome) * np.log(unit) for fit in path]
        self._describe(self._columns.names, path, scores)
        if logistic and path[-1].deviance < 1e-6:
            warnings.warn(
                f"The variables {self.selected_} separate the two outcomes perfectly, so the "
                "fitted probabilities are 0 or 1 and the coefficients' sizes mean nothing. Check "
                "that no column restates the outcome, or allow fewer with max_variables.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The fitted mean outcome. For two text labels, the probability of `classes_[1]`."""
        mean = self._mean(X)
        if self.link_ == "logit" and self.classes_.dtype.kind in "iuf":
            return self.classes_[0] * (1 - mean) + self.classes_[1] * mean
        return mean

    @available_if(lambda self: hasattr(self, "classes_"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Once fitted to a two-valued outcome, the probability of each value in `classes_`."""
        risk = self._mean(X)
        return np.column_stack([1 - risk, risk])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R², the share of the outcome's variance that the fitted means explain."""
        check_is_fitted(self)
        if self.link_ == "logit" and self.classes_.dtype.kind not in "iuf":
            y = np.asarray(y) == self.classes_[1]
        return super().score(X, y, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        # Scorers such as "roc_auc" read probabilities properly only from a classifier.
        tags = super().__sklearn_tags__()
        if hasattr(self, "classes_"):
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def _mean(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "coef_")
        table = self._table(X, reset=False)
        design = self._columns.design(table, np.flatnonzero(self.support_))
        predictor = self.intercept_ + design @ self.coef_[self.support_[self._columns.owner]]
        return get_link(self.link_).inverse(predictor)

    def _table(self, X: Any, **checks: Any) -> pd.DataFrame:
        """`X` as a DataFrame, whose columns are x0, x1, ... if it had no names."""
        table = X
        if not isinstance(X, pd.DataFrame):
            values = check_array(X, dtype=float, estimator=self)
            table = pd.DataFrame(values, columns=[f"x{j}" for j in range(values.shape[1])])
        validate_data(self, X, skip_check_array=True, **checks)
        if table.empty:
            raise ValueError(f"X needs at least one row and one column, but has shape {X.shape}.")
        return table.infer_objects()

    def _outcome(self, y: Any) -> np.ndarray:
        """Choose the link, and return the outcome as numbers: 0 and 1 if it has two values."""
        values = pd.Series(column_or_1d(y, warn=True)).infer_objects()
        if values.isna().any() or values.isin([np.inf, -np.inf]).any():
            raise ValueError("The outcome y has NaN or infinite values. Drop those rows first.")
        if pd.api.types.infer_dtype(values).startswith("mixed"):
            raise ValueError("The outcome y mixes text and numbers. Recode it as one or the other.")
        distinct = np.unique(values)
        self.link_ = "logit" if len(distinct) == 2 else "identity"
        self.__dict__.pop("classes_", None)  # left by an earlier fit
        if self.link_ == "logit":
            self.classes_ = distinct
            return (values == distinct[1]).to_numpy(float)
        if not pd.api.types.is_numeric_dtype(values):
            raise ValueError(
                f"The outcome y has {len(distinct)} text labels, such as {distinct[0]!r}. "
                "Recode it as numbers or as two labels."
            )
        return values.to_numpy(float)

    def _kept(self, names: list[Any]) -> Subset:
        """The positions of the columns in `keep`."""
        keep = () if self.keep is None else [self.keep] if np.isscalar(self.keep) else self.keep
        positions = dict(enumerate(range(len(names)))) | {name: j for j, name in enumerate(names)}
        for name in keep:
            if isinstance(name, bool | np.bool_) or name not in positions:
                raise ValueError(
                    f"keep has {name!r}, which is not a column's name or position. "
                    f"The columns are {', '.join(map(str, names))}."
                )
        return frozenset(positions[name] for name in keep)

    def _describe(self, names: list[Any], path: list[Fit], scores: list[float]) -> None:
        """Put the search and its result in terms of the columns' names."""
        self.support_ = np.isin(np.arange(len(names)), list(path[-1].subset))
        self.selected_ = [names[j] for j in sorted(path[-1].subset)]
        self.criterion_value_ = float(scores[-1])
        subsets = [fit.subset for fit in path]
        changes = [
            ", ".join(f"{'+' if j in new else '-'} {names[j]}" for j in sorted(old ^ new))
            for old, new in pairwise(subsets)
        ]
        self.path_ = pd.DataFrame(
            {
                "change": ["start", *changes],
                "variables": [[names[j] for j in sorted(subset)] for subset in subsets],
                self.criterion: scores,
            }
        ).rename_axis("step")
        used = self.support_[self._columns.owner]
        self.coefficients_ = pd.Series(
            [self.intercept_, *self.coef_[used]], ["Intercept", *self._columns.labels[used]]
        )


def _standardize(values: np.ndarray) -> tuple[np.ndarray, Any, Any]:
    """Centre each column and scale it to length 1. One that varies only by rounding becomes 0."""
    centres = values.mean(axis=0)
    spread = np.ptp(values, axis=0)
    varies = spread > 1e-14 * np.abs(centres)
    spread = np.where(varies, spread, 1)
    centred = values - centres
    centred *= varies / spread  # squaring raw values could overflow
    centred -= centred.mean(axis=0)
    lengths = np.where(varies, np.sqrt(np.einsum("i...,i...", centred, centred)), 1)
    centred /= lengths
    return centred, centres, spread * lengths
