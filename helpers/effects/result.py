"""Scores become estimates: the two means, their difference and their ratios."""

import math
import statistics
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from ..estimate import Estimate, NotIdentifiedError
from ..links import get_link
from . import summary
from .analysis import Analysis, Split
from .diagnostics import measure, person_table, standardized_differences
from .split_sample import keep_one_fold

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NO_VALID_SE = (
    "With machine-learning models, this estimator has no valid standard error: its bias can be as "
    "large as its spread. Use helpers.aipw or helpers.tmle, or formula models. For a lesson, "
    ".naive() gives the standard error that treats the fitted models as known."
)


class Means(NamedTuple):
    """The mean outcome under each treatment, so that `means[a]` estimates E[Y^a]."""

    untreated: Estimate
    treated: Estimate

    def __repr__(self) -> str:
        return f"untreated: {self.untreated}\ntreated:   {self.treated}"


class Ratio(Estimate):
    """An Estimate that says what it divides, so that it is not read as a difference."""

    def __init__(self, estimate: float, se: float | None, df: float, of: str) -> None:
        super().__init__(estimate, se, df, "log", NO_VALID_SE)
        self._of = of

    def __repr__(self) -> str:
        return f"{super().__repr__()}, a ratio of {self._of}"


class Effect(Estimate):
    """The mean outcome if everyone were treated, minus the mean if nobody were.

    `aipw`, `tmle`, `standardize` and `ip_weight` return one. It is an `Estimate`, with
    `.estimate`, `.se` and `.interval()`, and it prints a summary of the analysis.

    Examples
    --------
    >>> import helpers, numpy as np
    >>> data = helpers.draw_confounded(np.random.default_rng(0), 2000)
    >>> models = dict(outcome_model="X + I(X**2)", treatment_model="X")
    >>> effect = helpers.aipw(data, "A", "Y", ["X"], **models)
    >>> untreated, treated = effect.means
    >>> round(treated.estimate, 1), round(untreated.estimate, 1)
    (2.0, 1.0)
    >>> bool(np.isclose(effect.rows["score"].mean(), effect.estimate))
    True
    """

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        sample, splits = analysis.sample, analysis.splits
        self._split_means = np.array([split.scores.mean(axis=1) for split in splits])
        # The middle split, or middle two, give the median difference and means that match it.
        order = np.argsort(self._split_means @ [-1, 1])
        self._middle = order[(len(order) - 1) // 2 : len(order) // 2 + 1]
        self._means = self._split_means[self._middle].mean(axis=0)
        df = math.inf if sample.clusters is None else int(sample.clusters.max())
        super().__init__(*self._contrast([-1, 1]), df, why_no_se=NO_VALID_SE)

    @cached_property
    def means(self) -> Means:
        """The two means, as the Estimates `.untreated` and `.treated`."""
        pairs = (self._contrast(signs) for signs in ([1, 0], [0, 1]))
        return Means(*(Estimate(*pair, self.df, why_no_se=NO_VALID_SE) for pair in pairs))

    def ratio(self) -> Estimate:
        """The ratio of the means, which for a binary outcome is the risk ratio."""
        if not (self._split_means > 0).all():
            raise NotIdentifiedError(
                f"A ratio needs both means of {self._analysis.sample.outcome!r} to be above zero. "
                "Report the difference."
            )
        return self._ratio("log")

    def odds_ratio(self) -> Estimate:
        """The marginal odds ratio: it compares two whole populations, not people within strata."""
        inside = (self._split_means > 0) & (self._split_means < 1)
        if not (self._analysis.sample.binary and inside.all()):
            raise NotIdentifiedError(
                f"An odds ratio needs {self._analysis.sample.outcome!r} to be 0/1 or yes/no, with "
                "both risks strictly between 0 and 1. Report the difference."
            )
        return self._ratio("logit")

    def naive(self) -> "Effect":
        """The same estimate, with standard errors that treat the fitted models as known.

        For `ip_weight` this is the textbook's "robust" standard error. For `standardize` it
        ignores the noise in the outcome altogether, and serves only to show that failure.
        """
        splits = [split._replace(influence=split.scores) for split in self._analysis.splits]
        return Effect(self._analysis._replace(splits=splits, se_kind="naive"))

    def split_sample(self, fold: Any = 0) -> "Effect":
        """The single split-sample estimate: one fold's scores, from models trained on the rest."""
        sample, split = keep_one_fold(self._analysis, fold)
        return Effect(self._analysis._replace(sample=sample, splits=[split], se_kind="one fold"))

    @cached_property
    def rows(self) -> pd.DataFrame:
        """A row for each person, under the data's own index. The mean `score` is the estimate.

        The columns are `fold`, `treated`, `outcome`, `predicted_untreated`, `predicted_treated`,
        `propensity` and `chance_observed` (both as used), `weight`, `score_untreated`,
        `score_treated` and `score`, less any that the estimator does not use. With `repeats`, each
        person has a row for each `repeat`, and the estimate is the median of the repeats' means.
        """
        tables = [person_table(self._analysis.sample, split) for split in self._analysis.splits]
        if len(tables) == 1:
            return tables[0]
        return pd.concat([table.assign(repeat=number) for number, table in enumerate(tables)])

    @cached_property
    def diagnostics(self) -> dict[str, float]:
        """The numbers behind the summary, by name, less any that the estimator does not use.

        - `rows`, `treated`, `untreated` and `missing_outcomes` count the rows used.
        - `outcome_r2` and `outcome_rmse` say how well the outcome model predicts, and
          `treatment_auc` how well the treatment model does.
        - `min_propensity` and `max_propensity` are before clipping, and `clipped` counts the
          propensities that it moved.
        - `effective_treated` and `effective_untreated` are the arms' effective sample sizes.
        - `min_chance_observed` and `clipped_censoring` are the censoring model's lowest
          probability before clipping, and the number clipped.
        """
        return measure(self._analysis.sample, self._typical_split)

    def balance(self) -> pd.DataFrame:
        """Each covariate's standardized difference between arms, `before` and `after` weighting.

        Weights that work bring every difference near zero; within 0.1 is the usual rule of thumb.
        """
        weights = self._weighted_split().weights
        assert weights is not None
        return standardized_differences(
            self._analysis.sample, weights.values, self._analysis.plan.population
        )

    def plot_overlap(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the propensities of the treated above those of the untreated."""
        from .plots import plot_overlap

        propensity = self._weighted_split().predictions.treatment
        assert propensity is not None
        return plot_overlap(self._analysis.sample, propensity, ax)

    def plot_balance(self, ax: "Axes | None" = None) -> "Axes":
        """Draw `balance()`, for the 25 covariates that are furthest out of balance."""
        from .plots import plot_balance

        return plot_balance(self.balance(), ax)

    @property
    def _typical_split(self) -> Split:
        return self._analysis.splits[self._middle[0]]

    def _weighted_split(self) -> Split:
        if not self._analysis.method.weighs:
            raise ValueError("standardize fits no treatment model. Use aipw, tmle or ip_weight.")
        return self._typical_split

    def _ratio(self, link: str) -> Estimate:
        sample = self._analysis.sample
        for arm in (0, 1):  # the models would put such a risk near the edge, with a tiny error
            seen = sample.y[(sample.a == arm) & sample.observed]
            if not seen.any() or (link == "logit" and seen.all()):
                raise NotIdentifiedError(
                    f"{sample.outcome!r} is {seen[0]:g} for everyone with "
                    f"{sample.describe_arm(arm)}, so this ratio has no finite interval. "
                    "Report the difference."
                )
        logarithm, se = self._contrast([-1, 1], link)
        ratio = math.exp(logarithm)
        of = "odds" if link == "logit" else "risks" if sample.binary else "means"
        return Ratio(ratio, se and ratio * se, self.df, of)

    def _contrast(self, signs: list[int], link: str = "identity") -> tuple[float, float | None]:
        """A signed sum of the means on a link's scale, with its standard error.

        Over repeats, the variance is the median of (a split's variance + its squared deviation).
        """
        forward, _, slope = get_link(link)
        estimate = float(forward(self._means) @ signs)
        variances = []
        for split, means in zip(self._analysis.splits, self._split_means, strict=True):
            if split.influence is None:
                return estimate, None
            variance = _variance_of_mean(
                signs / slope(means) @ split.influence, self._analysis.sample.clusters
            )
            variances.append(variance + (forward(means) @ signs - estimate) ** 2)
        return estimate, math.sqrt(statistics.median(variances))

    def __repr__(self) -> str:
        return summary.as_text(*summary.describe(self))

    def _repr_html_(self) -> str:
        return summary.as_html(*summary.describe(self))


def _variance_of_mean(scores: np.ndarray, clusters: np.ndarray | None) -> float:
    deviations = (scores - scores.mean()) / len(scores)
    if clusters is None:
        return float(np.square(deviations).sum())
    totals = np.bincount(clusters, deviations)
    return float(np.square(totals).sum()) * len(totals) / (len(totals) - 1)
