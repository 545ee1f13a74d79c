"""The four estimators of a treatment effect: their arguments and their documentation.

`aipw` and the others below have a docstring and no body, because all four do the same thing with
a different score. `@_estimator` gives each the one body that they share. The steps are in
`pipeline.py`, and the formulas that tell the four apart are in `scores.py`.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import pandas as pd

from .analysis import METHODS, Plan
from .pipeline import run_analysis
from .result import Effect
from .sample import read_sample


def _estimator(documented: Callable[[], None]) -> Callable[..., Effect]:
    """Give a named and documented estimator the signature that all four share."""

    def estimator(
        data: pd.DataFrame,
        treatment: Hashable,
        outcome: Hashable,
        covariates: Iterable[Hashable],
        *,
        outcome_model: Any = None,
        treatment_model: Any = None,
        censoring_model: Any = None,
        treated: Any = None,
        untreated: Any = None,
        population: str = "all",
        cluster: Hashable | None = None,
        folds: Any = 5,
        repeats: int = 1,
        clip: float | None = None,
        diagram: Any = None,
        check_overlap: bool = True,
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> Effect:
        models = (outcome_model, treatment_model, censoring_model)
        plan = Plan(*models, population, folds, repeats, clip, seed, n_jobs)
        sample = read_sample(data, treatment, outcome, covariates, treated, untreated, cluster)
        method = METHODS[documented.__name__]
        return run_analysis(sample, plan, [method], diagram, check_overlap)[0]

    estimator.__name__ = estimator.__qualname__ = documented.__name__
    estimator.__doc__ = documented.__doc__
    return estimator


@_estimator
def aipw() -> None:
    """Estimate a treatment's average effect by cross-fit augmented IP weighting.

    An outcome model predicts each person's outcome with and without treatment, and a treatment
    model weights the errors of those predictions to correct them. The result is doubly robust:
    it is consistent if either model is. Its interval needs both to be nearly right. It is a
    causal effect only if the covariates account for all confounding.

    Parameters
    ----------
    data
        A table with a row for each person. It is never changed.
    treatment
        The treatment column: 0/1, true/false or yes/no. For other codings, give `treated`.
    outcome
        The outcome column: numbers, true/false or yes/no. It may have missing values.
    covariates
        The columns to adjust for, numeric or categorical, with no missing values. A formula
        adjusts only for those that it names, and the summary lists any that are left unused.
    outcome_model
        None for the default learner; or a scikit-learn estimator, which is fitted in each arm
        separately; or the right-hand side of a formula, fitted by least squares, or by logistic
        regression if the outcome is binary. A formula that names the treatment, such as
        "qsmk + age", is one model for both arms. One that does not is fitted in each arm.
    treatment_model
        None, a scikit-learn estimator or a logistic formula. It may also give known propensities:
        one number, one for each row, or a function of `data`.
    censoring_model
        Likewise, for the chance that the outcome is observed, given the covariates and treatment.
        It is used only if some outcomes are missing.
    treated
        The value of the treatment column that counts as treated.
    untreated
        The value to compare it with, if the column has more than two. The effect is then among the
        people who had one or the other.
    population
        "all" for the effect in everyone, or "treated" for the effect in the treated.
    cluster
        A column that groups dependent rows, such as clinics or one patient's visits. Clusters
        stay whole in the folds, and the standard error allows for them. With folds, neither this
        column nor a category nested within it can be a covariate.
    folds
        The number of folds, or a fold label for each row. 1 fits and predicts on the full sample.
    repeats
        Split this many times and report the median, with an error that includes the splits' spread.
    clip
        Keep propensities between `clip` and 1 - `clip`. The default is 0.01, but less if an arm is
        rare, and it leaves alone known propensities and, in the effect in the treated, small ones.
        With the default learner, the limits let nobody hold over 1/√m of the weight of an arm of m
        people. If it is also the outcome model, then for the effect in everyone each propensity
        moves 1/√m of the way to the share treated. Giving `clip` turns all of that off.
    diagram
        A `Diagram` against which to check the covariates that the models use.
    check_overlap
        False goes ahead even if the covariates all but determine treatment, to show what happens.
    seed
        Fixes the folds, and every learner that has no seed of its own.
    n_jobs
        The number of worker processes. By default slow fits use every core, unless the covariates
        fill more than 200 MB. The results are the same for any number.

    Returns
    -------
    Effect
        The difference in means, with the means themselves, ratios, diagnostics and plots.

    Examples
    --------
    The true effect here is 1.

    >>> import helpers, numpy as np
    >>> data = helpers.draw_confounded(np.random.default_rng(0), 2000)
    >>> effect = helpers.aipw(
    ...     data, treatment="A", outcome="Y", covariates=["X"]
    ... )
    >>> lower, upper = effect.interval()
    >>> lower < 1 < upper
    True
    """


@_estimator
def tmle() -> None:
    """Estimate a treatment's average effect by cross-fit targeted maximum likelihood.

    It takes the arguments of `aipw` and fits the same models. Instead of adding a correction, it
    shifts the predicted outcomes until none is needed, so its means stay in the outcome's range.

    Returns
    -------
    Effect
        As for `aipw`.

    Examples
    --------
    >>> import helpers, numpy as np
    >>> data = helpers.draw_confounded(np.random.default_rng(0), 2000)
    >>> models = dict(outcome_model="X + I(X**2)", treatment_model="X")
    >>> effect = helpers.tmle(data, "A", "Y", ["X"], **models)
    >>> round(effect.estimate, 1)
    1.0
    """


@_estimator
def standardize() -> None:
    """Estimate a treatment's average effect by predicting everyone's outcome under each treatment.

    This is the plug-in g-formula. It takes the arguments of `aipw` and uses only `outcome_model`.
    With a formula, the standard error allows for the fitted coefficients. With machine learning no
    valid one is known, so `.se` refuses; `.naive()` gives the invalid one, for lessons.

    Returns
    -------
    Effect
        As for `aipw`.

    Examples
    --------
    >>> import helpers, numpy as np
    >>> data = helpers.draw_confounded(np.random.default_rng(0), 2000)
    >>> effect = helpers.standardize(
    ...     data, "A", "Y", ["X"], outcome_model="A*X + I(X**2)", folds=1
    ... )
    >>> round(effect.estimate, 1)
    1.0
    """


@_estimator
def ip_weight() -> None:
    """Estimate a treatment's average effect by inverse probability weighting.

    Each arm's mean is a weighted average, with weights scaled to sum to one. It takes the arguments
    of `aipw` and does not use `outcome_model`. With formulas or known probabilities, the standard
    error allows for any fitted coefficients; `.naive()` gives the textbook's "robust" one, which
    treats the weights as known. With machine learning no valid one is known, so `.se` refuses.

    Returns
    -------
    Effect
        As for `aipw`.

    Examples
    --------
    >>> import helpers, numpy as np
    >>> data = helpers.draw_confounded(np.random.default_rng(0), 2000)
    >>> effect = helpers.ip_weight(
    ...     data, "A", "Y", ["X"], treatment_model="X", folds=1
    ... )
    >>> round(effect.estimate, 1), effect.se < effect.naive().se
    (1.0, True)
    """
