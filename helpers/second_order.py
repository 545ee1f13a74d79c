"""A test for the bias left in a doubly robust estimate, and a correction for it.

The bias of AIPW is the mean of a product of two errors. Each person's residuals are a noisy
glimpse of those errors, so multiplying one person's outcome residual by *another* person's
treatment residual, over all pairs, estimates the product without the noise. The method is
that of Liu, Mukherjee and Robins (2020), arXiv:1904.04276.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .estimate import Estimate, NotIdentifiedError

MIN_PEOPLE = 4  # the variance of an average over pairs involves pairs of pairs


@dataclass(frozen=True, repr=False)
class SecondOrderBias:
    """What `second_order_bias` found.

    Attributes
    ----------
    original
        The AIPW estimate of the mean outcome under treatment.
    bias
        The part of its bias that the basis can see.
    corrected
        The original estimate minus that bias.
    """

    original: Estimate
    bias: Estimate
    corrected: Estimate

    def rejects(self, tolerance: float = 0.0, level: float = 0.95) -> bool:
        """Whether the bias is shown to exceed `tolerance` standard errors of the original.

        It is when the whole interval for the bias lies further than that from zero. False
        certifies nothing: the test may lack power, or the bias may lie outside the basis.
        """
        if not tolerance >= 0:
            raise ValueError(f"tolerance must be zero or more, such as 0.5, not {tolerance!r}.")
        lower, upper = self.bias.interval(level)
        return max(lower, -upper) > tolerance * self.original.se

    def __repr__(self) -> str:
        return f"original:  {self.original}\nbias:      {self.bias}\ncorrected: {self.corrected}"


def second_order_bias(
    treatment: ArrayLike,
    outcome: ArrayLike,
    predicted_outcome: ArrayLike,
    propensity: ArrayLike,
    basis: ArrayLike,
    omega: ArrayLike,
) -> SecondOrderBias:
    """Estimate, test and remove the product bias of a split-sample AIPW estimate.

    The estimand is the mean outcome if everyone were treated. For the mean if nobody were, pass
    one minus the treatment, one minus the propensity, and that arm's predictions and `omega`.

    The first five arguments have one row for each person in the estimation sample, matched by
    position. The predictions, the choice of basis and `omega` must all come from *other* people,
    the training sample. Cross-fitted predictions pooled over folds do not qualify.

    Parameters
    ----------
    treatment
        1 for the treated and 0 for the untreated.
    outcome
        The observed outcome. It is not used, and may be missing, for the untreated.
    predicted_outcome
        The predicted outcome under treatment, b(X).
    propensity
        The predicted probability of treatment, π(X).
    basis
        A table z(X) of k functions of the covariates, such as polynomials or splines. Include a
        constant. Only the bias that these functions can describe is found.
    omega
        The k by k matrix E[A z zᵀ], known or averaged over the training sample. An average needs
        many treated people for each column; with too few, the correction overshoots.

    Returns
    -------
    SecondOrderBias
        The estimates `original`, `bias` and `corrected`, and the test `rejects`.

    Examples
    --------
    Both predictions here are badly wrong, and the truth is 2.

    >>> import helpers, numpy as np
    >>> rng = np.random.default_rng(0)
    >>> training = helpers.draw_confounded(rng, 4000)
    >>> rest = helpers.draw_confounded(rng, 4000)
    >>> z = np.vander(training.X[training.A == 1], 3)
    >>> check = helpers.second_order_bias(
    ...     rest.A, rest.Y,
    ...     predicted_outcome=np.full(4000, 2.0), propensity=np.full(4000, 0.5),
    ...     basis=np.vander(rest.X, 3), omega=z.T @ z / len(training),
    ... )
    >>> check.rejects()
    True
    >>> round(check.original.estimate, 1), round(check.corrected.estimate, 1)
    (2.5, 2.0)
    """
    treated = _numbers("treatment", treatment)
    n = len(treated)
    if not np.isin(treated, (0, 1)).all():
        raise ValueError("treatment must be 1 for the treated and 0 for the untreated.")
    if n < MIN_PEOPLE or not treated.any():
        raise ValueError(f"The test needs at least {MIN_PEOPLE} people, some of them treated.")
    observed = _numbers("outcome", outcome, n, unused=treated == 0)
    predicted = _numbers("predicted_outcome", predicted_outcome, n)
    probability = _numbers("propensity", propensity, n)
    if not ((probability > 0) & (probability <= 1)).all():
        raise ValueError("propensity must hold probabilities above 0 and no greater than 1.")
    z = _whiten(_numbers("basis", basis, n, ndim=2), _numbers("omega", omega, ndim=2))

    residual = treated * (observed - predicted)
    scores = predicted + residual / probability
    pairs = _average_over_pairs(residual[:, None] * z, (treated / probability - 1)[:, None] * z)
    # The spread of the people's shares counts the pairs' own noise twice, so remove it once.
    corrected_variance = np.var(scores - 2 * pairs.shares, ddof=1) / n - pairs.noise
    # Either variance estimate can fall below that noise, or even below zero, by chance.
    return SecondOrderBias(
        original=Estimate(scores.mean(), scores.std(ddof=1) / np.sqrt(n)),
        bias=Estimate(pairs.mean, np.sqrt(max(pairs.variance, pairs.noise))),
        corrected=Estimate(
            scores.mean() - pairs.mean, np.sqrt(max(corrected_variance, pairs.noise))
        ),
    )


class _PairAverage(NamedTuple):
    mean: float
    variance: float  # an unbiased estimate of the variance of `mean`
    noise: float  # the variance that `mean` has when both models are right
    shares: np.ndarray  # each person's average over the pairs that they belong to


def _average_over_pairs(u: np.ndarray, v: np.ndarray) -> _PairAverage:
    """Average h(i, j) = (uᵢ·vⱼ + uⱼ·vᵢ) / 2 over i ≠ j, without forming the n by n table of h."""
    n = len(u)
    count = n * (n - 1)
    diagonal = np.einsum("ij,ij->i", u, v)
    row_sums = (u @ v.sum(axis=0) + v @ u.sum(axis=0)) / 2 - diagonal
    total = row_sums.sum()
    cross = u.T @ v
    squares = (np.sum((u.T @ u) * (v.T @ v)) + np.sum(cross * cross.T)) / 2 - diagonal @ diagonal
    # Two pairs with nobody in common are independent, so their product estimates the squared mean.
    disjoint = (total**2 - 4 * row_sums @ row_sums + 2 * squares) / (count * (n - 2) * (n - 3))
    return _PairAverage(
        mean=total / count,
        variance=(total / count) ** 2 - disjoint,
        noise=2 * max(squares, 0.0) / count**2,
        shares=row_sums / (n - 1),
    )


def _whiten(basis: np.ndarray, omega: np.ndarray) -> np.ndarray:
    """Recombine the columns of the basis so that their omega is the identity matrix."""
    k = basis.shape[1]
    if k == 0 or omega.shape != (k, k):
        raise ValueError(
            f"basis needs at least one column, and omega a row and a column for each. "
            f"basis has {k}, but omega is {omega.shape[0]} by {omega.shape[1]}."
        )
    scale = np.sqrt(np.abs(np.diag(omega)))  # so that units do not matter
    scale[scale == 0] = 1
    unitless = omega / np.outer(scale, scale)
    if not np.allclose(unitless, unitless.T):
        raise ValueError("omega must be symmetric: it is the mean of A z zᵀ.")
    values, vectors = np.linalg.eigh(unitless)
    if values[0] <= 1e-12 * values[-1]:
        raise NotIdentifiedError(
            "omega is singular: among the treated, some columns of basis are zero or repeat "
            "others. Use fewer columns, or a larger training sample."
        )
    return (basis / scale) @ (vectors / np.sqrt(values))


def _numbers(
    name: str,
    values: ArrayLike,
    rows: int | None = None,
    ndim: int = 1,
    unused: np.ndarray | bool = False,
) -> np.ndarray:
    """Check that an argument is a column or a table of finite numbers. Unused ones become 0."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers only.") from error
    if array.ndim != ndim:
        shape = "a single column" if ndim == 1 else "a table with rows and columns"
        raise ValueError(f"{name} must be {shape}, but its shape is {array.shape}.")
    if rows is not None and len(array) != rows:
        raise ValueError(f"{name} has {len(array)} rows but treatment has {rows}. They must match.")
    array = np.where(unused, 0.0, array)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} has missing or infinite values. Fill them in or drop those rows.")
    return array
