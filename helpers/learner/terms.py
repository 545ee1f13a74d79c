"""The vocabulary of the regression: shapes of one covariate, and products of those shapes."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

SHAPES = {  # of a standardized covariate x; the log is shifted to be finite at the lowest x
    "line": lambda x, knot: x,
    "square": lambda x, knot: x * x,
    "cube": lambda x, knot: x * x * x,
    "log": lambda x, knot: np.log(np.maximum(x - knot, 0) + 0.1),
    "plateau": lambda x, knot: np.tanh(1.2 * x),
    "bend": lambda x, knot: np.maximum(x - knot, 0),
    "step": lambda x, knot: 1.0 * (x > knot),
    "level": lambda x, knot: 1.0 * (x == knot),
}
REACH = 3  # a curve is followed this many standard deviations beyond the training data
TIE = 1e-7  # scores that differ by a smaller fraction than this differ only by rounding


class Factor(NamedTuple):
    """One shape of one covariate."""

    column: int
    shape: str = "line"
    knot: float = 0.0


Term = tuple[Factor, ...]  # a product of factors, in sorted order; () is the intercept


class Table:
    """Standardized covariates, one to a row of `x`, that can evaluate any term.

    A curve is centred and scaled when first used. New data borrow the training data's `scales`.
    """

    def __init__(self, x: np.ndarray, scales: dict[Factor, tuple] | None = None) -> None:
        self.x, self.scales = x, {} if scales is None else scales
        self._values = {Factor(column): values for column, values in enumerate(x)}

    def evaluate(self, terms: Sequence[Term]) -> np.ndarray:
        """The design matrix, with a row for each term."""
        design = np.ones((len(terms), self.x.shape[1]))
        for row, term in zip(design, terms, strict=True):
            for factor in term:
                row *= self._values[factor] if factor in self._values else self._curve(factor)
        return design

    def _curve(self, factor: Factor) -> np.ndarray:
        x, shape = self.x[factor.column], SHAPES[factor.shape]
        indicator = factor.shape in ("step", "level")
        if factor not in self.scales:
            values = shape(x, factor.knot)
            centred = values - values.mean()
            spread = 0.5 if indicator else np.sqrt(centred @ centred / len(x)) + 1e-6
            self.scales[factor] = values.mean(), spread, x.min() - REACH, x.max() + REACH
        centre, spread, low, high = self.scales[factor]
        values = shape(x if indicator else x.clip(low, high), factor.knot)
        self._values[factor] = (values - centre) * (1 / spread)
        return self._values[factor]


def product(*factors: Factor) -> Term:
    return tuple(sorted(factors))


def unique(terms: list[Term]) -> list[Term]:
    return list(dict.fromkeys(terms))


def columns(*terms: Term) -> set[int]:
    return {factor.column for term in terms for factor in term}


def parts(terms: Iterable[Term]) -> list[Term]:
    """The single factors and the pairs inside these terms."""
    return [part for term in terms for size in (1, 2) for part in combinations(term, size)]


def spline(column: int, shape: str, ordered: np.ndarray, count: int) -> list[Term]:
    """Bends or steps, with knots at quantiles of a covariate's sorted values."""
    knots = np.unique(ordered[len(ordered) * np.arange(1, count + 1) // (count + 1)])
    return [(Factor(column, shape, knot),) for knot in knots if ordered[0] < knot < ordered[-1]]


def untied(scores: np.ndarray) -> np.ndarray:
    """Favour earlier scores very slightly, so that rounding error never decides a tie."""
    return scores * (1 - TIE * np.arange(len(scores)))


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """Positions of the highest scores, highest first."""
    return np.argsort(-untied(scores), kind="stable")[:count]
