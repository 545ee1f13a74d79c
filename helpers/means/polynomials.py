"""Polynomial mean models that stay accurate at high degree."""

import numpy as np
import pandas as pd
from numpy.polynomial import Legendre, Polynomial
from numpy.polynomial.legendre import legvander

from ..columns import as_frame, check_whole
from ..encoding import numeric_column
from ..estimate import NotIdentifiedError
from .design import Design
from .model import MeanFit

HIGHEST_DEGREE = 100


def fit_polynomial(data: pd.DataFrame, degree: int, x: str = "A", y: str = "Y") -> MeanFit:
    """Fit a polynomial in the column `x` to the mean of the column `y`, by least squares.

    High powers of `x` look so alike that rounding error swamps a fit made from them. This fit
    uses Legendre polynomials, which describe the same curves and are easy to tell apart. The
    coefficients are reported for the ordinary powers, but predict with `at` or `predict`:
    at high degree, adding up the powers yourself brings the rounding error back.

    Parameters
    ----------
    data
        One row for each person.
    degree
        The highest power, at most 100: 0 is a constant, 1 a line and 2 a parabola. The data
        must have more distinct values of `x` than this.
    x
        The name of the predictor's column.
    y
        The name of the outcome's column.

    Examples
    --------
    >>> import helpers
    >>> dose = helpers.load_data("dose")
    >>> helpers.fit_polynomial(dose, 2).at(A=90)
    197.1 (SE 25.2; 95% interval 142.8 to 251.5)
    >>> helpers.fit_polynomial(dose, 15).at(A=90)
    30077.95 (no standard error)
    """
    check_whole("degree", degree, 0, HIGHEST_DEGREE)
    data = as_frame(data)
    values, outcome = numeric_column(data, x), numeric_column(data, y)
    distinct = len(np.unique(values))
    if distinct <= degree:
        raise NotIdentifiedError(
            f"A polynomial of degree {degree} needs {degree + 1} distinct values of {x!r}, and "
            f"the data have {distinct}. The highest degree they determine is {distinct - 1}."
        )
    return MeanFit(PolynomialDesign(values, outcome, degree, x, y), data)


class PolynomialDesign(Design):
    """Legendre polynomials in `x`, rescaled so that the data run from -1 to 1."""

    def __init__(
        self, values: np.ndarray, outcome: np.ndarray, degree: int, x: str, y: str
    ) -> None:
        self._values, self.outcome = values, outcome
        self._x, self._degree = x, degree
        self._centre = (values.max() + values.min()) / 2
        self._radius = np.ptp(values) / 2 or 1.0
        powers = [str(x) if k == 1 else f"I({x} ** {k})" for k in range(1, degree + 1)]
        self.names = ["Intercept", *powers]
        shown = powers if degree <= 3 else [powers[0], "...", powers[-1]]
        self.formula = f"{y} ~ {' + '.join(shown) or 1}"
        self.matrix = self._evaluate(values)

    def rows(self, data: pd.DataFrame) -> np.ndarray:
        return self._evaluate(numeric_column(data, self._x))

    def to_parameters(self) -> np.ndarray:
        """Column k holds the k-th Legendre polynomial, written in ordinary powers of `x`."""
        domain = [self._centre - self._radius, self._centre + self._radius]
        matrix = np.zeros((self._degree + 1, self._degree + 1))
        for k in range(self._degree + 1):
            powers = Legendre.basis(k, domain).convert(kind=Polynomial).coef
            matrix[: len(powers), k] = powers
        return matrix

    def own_terms(self) -> np.ndarray:
        """The ordinary powers of `x`."""
        return np.vander(self._values, self._degree + 1, increasing=True)

    def _evaluate(self, values: np.ndarray) -> np.ndarray:
        return legvander((values - self._centre) / self._radius, self._degree)
