"""Models for a conditional mean: fit the parameters, then predict."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtr

from ..columns import TableLike
from ..estimate import Estimate, NotIdentifiedError, critical_value, format_beside
from ..links import Link, get_link
from .design import Design, FormulaDesign
from .solving import orthonormalize, solve

LIKELIHOODS = {"identity": "constant", "log": "Poisson", "logit": "Bernoulli"}


def fit_mean(
    formula: str, data: pd.DataFrame, link: str = "identity", sandwich: bool | None = None
) -> "MeanFit":
    """Fit a model for the mean of an outcome, given other columns.

    Parameters
    ----------
    formula
        The outcome, a tilde, and the terms: ``"Y ~ A + I(A**2)"`` is a parabola, and
        ``"Y ~ C(A)"`` gives each level of `A` its own mean. Put a name with spaces in backticks.
        A formula is run as Python code, so use only formulas that you trust.
    data
        One row for each person, with no missing value in the columns used.
    link
        The function of the mean that the terms add up to. "identity" is least squares, "log"
        keeps the mean positive, and "logit" keeps it between 0 and 1.
    sandwich
        False gives model-based standard errors, which assume the variance that goes with the
        link: constant, Poisson or Bernoulli. True gives sandwich (HC0) standard errors, which
        assume only that the mean is right, but need a large sample. The default is model-based
        for least squares, for 0/1 outcomes with the logit link, and for counts that scatter as
        Poisson counts do with the log link; otherwise the sandwich. The printed fit says which.

    Raises
    ------
    NotIdentifiedError
        If the data do not determine the parameters.

    Examples
    --------
    >>> import helpers
    >>> line = helpers.fit_mean("Y ~ A", helpers.load_data("dose"))
    >>> line.at(A=90)
    216.9 (SE 20.9; 95% interval 172.1 to 261.6)
    """
    design = FormulaDesign(formula, data)
    return MeanFit(design, design.outcome, data, link, sandwich)


class MeanFit:
    """A fitted mean model, as `fit_mean`, `fit_polynomial` and `local_line` return it.

    Intervals are for the mean, not for one new person's outcome. They use the t distribution
    for least squares, and the normal distribution on the scale of a log or logit link.

    Attributes
    ----------
    n, rank, residual_df
        The number of people, the number of parameters, and their difference.
    fitted, residuals
        Each person's fitted mean, and their outcome minus that mean.
    rss
        The residual sum of squares.

    Examples
    --------
    >>> import helpers
    >>> line = helpers.fit_mean("Y ~ A", helpers.load_data("dose"))
    >>> line.rank, line.residual_df, round(line.rss)
    (2, 14, 27218)
    >>> line.predict({"A": [80, 100]}).round(1)
    array([195.5, 238.3])
    """

    def __init__(
        self,
        design: Design,
        outcome: np.ndarray,
        data: pd.DataFrame,
        link: str = "identity",
        sandwich: bool | None = None,
    ) -> None:
        self.formula, self.link = design.formula, link
        self._design = design
        self._people, self._columns = pd.DataFrame(data).index, list(data)
        # All the algebra is done on perpendicular columns of length one, where it is stable.
        self._basis, self._to_basis = orthonormalize(design)
        self._solution = solve(self._basis, outcome, link)
        self.n, self.rank = self._basis.shape
        self.residual_df = self.n - self.rank
        self.fitted = self._link.inverse(self._basis @ self._solution)
        self.residuals = outcome - self.fitted
        self.rss = float(self.residuals @ self.residuals)
        self._df = self.residual_df if link == "identity" else math.inf
        self.sandwich = not self._has_link_variance(outcome) if sandwich is None else sandwich
        self._covariance_root = self._estimate_covariance_root()

    @property
    def _link(self) -> Link:
        return get_link(self.link)

    @property
    def coefficients(self) -> pd.DataFrame:
        """Each parameter's estimate, standard error and 95% limits (NaN if it has none)."""
        rows = self._design.to_parameters() @ self._to_basis
        estimate, se = rows @ self._solution, self._standard_errors(rows)
        margin = critical_value(0.95, self._df) * se
        limits = {"lower": estimate - margin, "upper": estimate + margin}
        return pd.DataFrame({"estimate": estimate, "se": se, **limits}, index=self._design.names)

    def at(self, /, **values: Any) -> Estimate:
        """The estimated mean among people with these values, as in ``fit.at(A=90)``."""
        row = self._one_row(values)
        mean = self._link.inverse(row[0] @ self._solution)
        se = self._standard_errors(row)[0] * self._link.slope(mean)  # the delta method
        if np.isnan(se):
            return Estimate(mean, why_no_se=self._why_no_se())
        return Estimate(mean, se, self._df, self.link if se else "identity")

    def predict(self, new_data: TableLike) -> np.ndarray:
        """The estimated mean for each row of a DataFrame, or of a dict of columns."""
        return self._link.inverse(self._design.rows(new_data) @ self._to_basis @ self._solution)

    def band(self, new_data: TableLike, level: float = 0.95) -> pd.DataFrame:
        """The `estimate` and its `lower` and `upper` confidence limits at each row, for drawing.

        The level holds at each point separately, not for the whole curve at once.
        """
        rows = self._design.rows(new_data) @ self._to_basis
        centre, se = rows @ self._solution, self._standard_errors(rows)
        if np.isnan(se).any():
            raise NotIdentifiedError(self._why_no_se())
        margin = critical_value(level, self._df) * se
        return pd.DataFrame(
            self._link.inverse(np.column_stack([centre, centre - margin, centre + margin])),
            columns=["estimate", "lower", "upper"],
            index=new_data.index if isinstance(new_data, pd.DataFrame) else None,
        )

    def weights(self, /, **values: Any) -> pd.Series:
        """Each person's weight in a prediction: ``fit.weights(A=90) @ data.Y`` is the estimate."""
        if self.link != "identity":
            raise ValueError(
                f"With the {self.link} link a prediction is not a weighted sum of the outcomes. "
                "Only link='identity' has weights."
            )
        return pd.Series(self._basis @ self._one_row(values)[0], self._people, name="weight")

    def __repr__(self) -> str:
        table = self.coefficients
        cells = [
            ["none" if np.isnan(value) else format_beside(value, row[1]) for value in row]
            for row in table.to_numpy()
        ]
        variance = "the sandwich formula" if self.sandwich else f"{LIKELIHOODS[self.link]} variance"
        note = f"95% {'t' if self.link == 'identity' else 'normal'} intervals, using {variance}."
        return (
            f"{self.formula} ({self.link} link)\n"
            f"{self.n} people, {self.residual_df} residual degrees of freedom\n"
            f"{pd.DataFrame(cells, table.index, table.columns).to_string()}\n"
            f"{self._why_no_se() if table['se'].hasnans else note}"
        )

    def _one_row(self, values: dict[str, Any]) -> np.ndarray:
        for name, value in values.items():
            if name not in self._columns:
                raise ValueError(f"The data had no column {name!r}, only {self._columns}.")
            if np.ndim(value):
                raise ValueError(f"Give one value of {name!r}. For several, use predict or band.")
        table = {name: [value] for name, value in values.items()}
        return self._design.rows(table) @ self._to_basis

    def _has_link_variance(self, outcome: np.ndarray) -> bool:
        """Whether the variance that goes with the link is a fair default for these outcomes."""
        if self.link == "identity":
            return True
        whole = bool((outcome % 1 == 0).all())
        if self.link == "logit" or not whole:
            return whole
        # Costs in whole euros look like counts, but fail Pearson's test of the Poisson variance.
        pearson = np.sum(self.residuals**2 / np.maximum(self.fitted, 1e-12))
        return bool(self.residual_df and 0.005 < chdtr(self.residual_df, pearson) < 0.995)

    def _estimate_covariance_root(self) -> np.ndarray:
        """A matrix R such that R R' is the covariance of the solution."""
        if self.link == "identity" and not self.sandwich:
            variance = self.rss / self.residual_df if self.residual_df else math.nan
            return math.sqrt(variance) * np.eye(self.rank)
        root_slope = np.sqrt(self._link.slope(self.fitted))
        root = np.linalg.inv(np.linalg.qr(self._basis * root_slope[:, None], mode="r"))
        if not self.sandwich:
            return root
        filling = np.linalg.qr(self._basis * self.residuals[:, None], mode="r")
        return root @ root.T @ np.transpose(filling)

    def _standard_errors(self, rows: np.ndarray) -> np.ndarray:
        se = np.hypot.reduce(rows @ self._covariance_root, axis=1, initial=0)
        if self.sandwich:
            # Someone who is fitted exactly whatever their outcome reveals nothing of its variance.
            alone = self._basis[(self._basis**2).sum(axis=1) > 1 - 1e-10]
            size = np.abs(rows).max(axis=1, keepdims=True)
            se[(np.abs(rows @ alone.T) > 1e-8 * size).any(axis=1)] = math.nan
        return se

    def _why_no_se(self) -> str:
        if self.residual_df:
            return (
                "There is no sandwich interval for an estimate that rests on a person who has a "
                "parameter to themselves, since their residual is always zero. Merge rare levels."
            )
        return (
            f"There is no interval: {self.rank} parameters fit {self.n} people exactly, leaving no "
            "residual degrees of freedom to measure the noise. Use fewer parameters or more people."
        )
