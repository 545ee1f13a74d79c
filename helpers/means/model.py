"""Models for a conditional mean: fit the parameters, then predict."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..columns import TableLike, as_frame
from ..estimate import Estimate, NotIdentifiedError, critical_value, format_beside
from ..links import get_link
from .design import Design, FormulaDesign
from .solving import change_of_basis, fit_model, restate

LIKELIHOODS = {"identity": "constant", "log": "Poisson", "logit": "Bernoulli"}
OLS_COPIES, GLM_COPIES = 6, 11  # of the design, at the height of a fit
ROUNDING = 1e-8  # of a leverage, which runs from 0 to 1


def fit_mean(
    formula: str, data: pd.DataFrame, link: str = "identity", sandwich: bool | None = None
) -> "MeanFit":
    """Fit a model for the mean of an outcome, given other columns, with statsmodels.

    Parameters
    ----------
    formula
        The outcome, a tilde, and the terms: ``"Y ~ A + I(A**2)"`` is a parabola, and
        ``"Y ~ C(A)"`` gives each level of `A` its own mean. Put a name with spaces in backticks.
        A formula is run as Python code, so use only formulas that you trust. One that would lose
        a term, such as ``"Y ~ A + A^2"``, is refused.
    data
        One row for each person, with no missing value in the columns used. Text and categories
        are labels, unless the text is a measurement. Dates are days since 1970.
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
    if not isinstance(formula, str):
        raise ValueError("The formula comes first, as text: fit_mean('Y ~ A', data).")
    data = as_frame(data)
    copies = OLS_COPIES if link == "identity" else GLM_COPIES
    return MeanFit(FormulaDesign(formula, data, copies), data, link, sandwich)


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
    >>> line.results.conf_int().loc["A"].round(2).tolist()
    [1.28, 2.99]
    """

    def __init__(
        self,
        design: Design,
        data: pd.DataFrame,
        link: str = "identity",
        sandwich: bool | None = None,
    ) -> None:
        self.formula, self.link, self._design = design.formula, link, design
        self._people, self._columns = data.index, list(data)
        # statsmodels gets perpendicular columns of length one, on which its algebra is stable.
        self._to_basis = change_of_basis(design)
        self._fit = fit_model(design.matrix @ self._to_basis, design.outcome, link, sandwich)
        self.n, self.rank = design.matrix.shape
        self.residual_df = self.n - self.rank
        self.fitted = self._fit.fittedvalues
        self.residuals = design.outcome - self.fitted
        self.rss = float(self.residuals @ self.residuals)
        self.sandwich = self._fit.cov_type == "HC0"
        self._df = self.residual_df if link == "identity" else math.inf

    @cached_property
    def results(self) -> Any:
        """statsmodels' own result, with `summary()`, `conf_int()`, `get_prediction(table)` etc.

        It is what `OLS` or `GLM` returns, with a coefficient for each term of the formula.
        """
        return restate(self._fit, self._design, self._to_basis, self._people)

    @property
    def coefficients(self) -> pd.DataFrame:
        """Each parameter's estimate, standard error and 95% limits (NaN if it has none)."""
        rows = self._design.to_parameters() @ self._to_basis
        return pd.DataFrame(self._intervals(rows, 0.95), self._design.names)

    def at(self, /, **values: Any) -> Estimate:
        """The estimated mean among people with these values, as in ``fit.at(A=90)``."""
        row, link = self._one_row(values), get_link(self.link)
        mean = link.inverse(row[0] @ self._fit.params)
        se = self._standard_errors(row)[0] * link.slope(mean)  # the delta method
        if np.isnan(se):
            return Estimate(mean, why_no_se=self._why_no_se())
        return Estimate(mean, se, self._df, self.link if se else "identity")

    def predict(self, new_data: TableLike) -> np.ndarray:
        """The estimated mean for each row of a DataFrame, or of a dict of columns."""
        return self._fit.predict(self._rows(new_data))

    def band(self, new_data: TableLike, level: float = 0.95) -> pd.DataFrame:
        """The `estimate` and its `lower` and `upper` confidence limits at each row, for drawing.

        The level holds at each point separately, not for the whole curve at once.
        """
        columns = self._intervals(self._rows(new_data), level)
        if np.isnan(columns.pop("se")).any():
            raise NotIdentifiedError(self._why_no_se())
        index = new_data.index if isinstance(new_data, pd.DataFrame) else None
        return get_link(self.link).inverse(pd.DataFrame(columns, index))

    def weights(self, /, **values: Any) -> pd.Series:
        """Each person's weight in a prediction: ``fit.weights(A=90) @ data.Y`` is the estimate."""
        if self.link != "identity":
            raise ValueError(
                f"With the {self.link} link a prediction is not a weighted sum of the outcomes. "
                "Only link='identity' has weights."
            )
        weights = self._one_row(values)[0] @ self._fit.model.pinv_wexog
        return pd.Series(weights, self._people, name="weight")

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
        return self._rows(pd.DataFrame([values]))

    def _rows(self, new_data: TableLike) -> np.ndarray:
        return self._design.rows(as_frame(new_data)) @ self._to_basis

    def _intervals(self, rows: np.ndarray, level: float) -> dict[str, np.ndarray]:
        """The estimate for each row, with its error and limits, on the scale of the link."""
        centre, se = rows @ self._fit.params, self._standard_errors(rows)
        margin = critical_value(level, self._df) * se
        return {"estimate": centre, "se": se, "lower": centre - margin, "upper": centre + margin}

    def _standard_errors(self, rows: np.ndarray) -> np.ndarray:
        if not self.residual_df and (self.link == "identity" or self.sandwich):
            return np.full(len(rows), math.nan)
        se = np.sqrt(np.maximum((rows @ self._fit.cov_params() * rows).sum(axis=1), 0))
        if self.sandwich:
            # Someone who is fitted exactly whatever their outcome reveals nothing of its variance.
            basis = self._fit.model.exog
            alone = basis[(basis**2).sum(axis=1) > 1 - ROUNDING]
            size = np.abs(rows).max(axis=1, keepdims=True)
            se[(np.abs(rows @ alone.T) > ROUNDING * size).any(axis=1)] = math.nan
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
