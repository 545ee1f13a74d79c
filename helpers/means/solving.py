"""Have statsmodels fit a mean model, or say why the data do not determine its parameters."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtr
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM, GLMResults, GLMResultsWrapper
from statsmodels.regression.linear_model import OLS, OLSResults, RegressionResultsWrapper
from statsmodels.tools.sm_exceptions import PerfectSeparationWarning

from ..columns import as_frame
from ..estimate import NotIdentifiedError
from ..links import check_range
from .design import Design
from .glm import decompose

FAMILIES = {"log": families.Poisson, "logit": families.Binomial}
TOLERANCE = 1e-12  # the relative change in the deviance at which a GLM has converged
STILL_MOVING = 0.01  # under separation, each further step moves some predictor by about 1


def change_of_basis(design: Design) -> np.ndarray:
    """The matrix that takes the design's columns to orthonormal ones with the same span."""
    n, p = design.matrix.shape
    if p > n:
        raise NotIdentifiedError(
            f"{design.formula!r} has {p} parameters, which {n} people cannot determine. "
            "Use fewer terms."
        )
    to_basis, vanishing = decompose(design.matrix)
    if (rank := to_basis.shape[1]) < p:
        shares = np.abs(vanishing).max(axis=1) * np.abs(design.matrix).max(axis=0)
        involved = np.flatnonzero((shares > 1e-6 * shares.max()) | ~design.matrix.any(axis=0))
        raise NotIdentifiedError(
            f"The design of {design.formula!r} has {p} columns but rank {rank}: these data cannot "
            f"tell apart the terms {[design.names[j] for j in involved[:8]]}, or not within "
            "rounding error. Look for a redundant term, a constant column or a combination of "
            "levels that nobody has. For high powers, use fit_polynomial or poly(A, degree)."
        )
    return to_basis


def fit_model(basis: np.ndarray, outcome: np.ndarray, link: str, sandwich: bool | None) -> Any:
    """statsmodels' result for the regression of the outcome on these columns."""
    check_range(outcome, link)
    if link == "identity":
        model = OLS(outcome, basis, hasconst=False)
        return model.fit(cov_type="HC0" if sandwich else "nonrobust", use_t=True)
    if outcome.max() > 0 and (link == "log" or outcome.min() < 1):
        model = GLM(outcome, basis, FAMILIES[link](), hasconst=False)
        # statsmodels' own warning misses partial separation, and mistakes an exact fit for it.
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore", PerfectSeparationWarning)
            fit = model.fit(rtol=TOLERANCE, atol=TOLERANCE * outcome.sum())
            next_step = basis @ (fit.cov_params() @ model.score(fit.params))
            if np.abs(next_step).max() < STILL_MOVING:
                if sandwich is None:
                    sandwich = not _has_link_variance(fit, link)
                return model.fit(fit.params, maxiter=1, cov_type="HC0") if sandwich else fit
    raise NotIdentifiedError(
        "No finite coefficients fit these data, because of separation: the terms pick out people "
        f"whose outcomes are all 0{' or all 1' if link == 'logit' else ''}, a mean that the "
        f"{link} link never reaches. Merge rare levels or use fewer terms."
    )


def _has_link_variance(fit: Any, link: str) -> bool:
    """Whether the variance that goes with the link is a fair default for these outcomes."""
    whole = bool((fit.model.endog % 1 == 0).all())
    if link == "logit" or not whole:
        return whole
    # Costs in whole euros look like counts, but fail Pearson's test of the Poisson variance.
    return bool(fit.df_resid and 0.005 < chdtr(fit.df_resid, fit.pearson_chi2) < 0.995)


def restate(fit: Any, design: Design, to_basis: np.ndarray, people: pd.Index) -> Any:
    """A fit on the orthonormal columns, as statsmodels' result for the design's own terms.

    Fitting those terms afresh would bring back the rounding error that the basis avoids.
    """
    change = design.to_parameters() @ to_basis
    outcome = pd.Series(design.outcome, people, name=design.formula.partition("~")[0].strip())
    terms = pd.DataFrame(design.own_terms(), people, design.names)
    params, unscaled = change @ fit.params, change @ fit.normalized_cov_params @ change.T
    linear = isinstance(fit.model, OLS)
    model = OLS(outcome, terms) if linear else GLM(outcome, terms, fit.family)
    # statsmodels would take these from the terms' rank, which it misjudges in odd units.
    model.df_resid = fit.df_resid
    model.df_model = len(params) - model.k_constant if linear else fit.df_model
    if linear:
        model.rank, model.pinv_wexog = len(params), change @ fit.model.pinv_wexog
        own = OLSResults(model, params, unscaled, cov_type=fit.cov_type, use_t=True)
    else:
        own = GLMResults(model, params, unscaled, fit.scale, cov_type=fit.cov_type)
        own.method, own.fit_history, own.converged = fit.method, fit.fit_history, True
    if fit.cov_type != "nonrobust":
        own.cov_params_default = change @ fit.cov_params() @ change.T
    results = RegressionResultsWrapper(own) if linear else GLMResultsWrapper(own)
    results.predict = partial(_for_table, fit.predict, own.predict, design, to_basis)
    results.get_prediction = partial(
        _for_table, fit.get_prediction, own.get_prediction, design, to_basis
    )
    return results


def _for_table(
    on_basis: Callable[..., Any],
    on_terms: Callable[..., Any],
    design: Design,
    to_basis: np.ndarray,
    /,
    exog: Any = None,
    transform: bool = True,
    **options: Any,
) -> Any:
    """Evaluate the formula for statsmodels, which would read it in another dialect."""
    if exog is None or not transform:
        return on_terms(exog, **options)
    rows = pd.DataFrame(design.rows(as_frame(exog)) @ to_basis, getattr(exog, "index", None))
    return on_basis(rows, **options)
