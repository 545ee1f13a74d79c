"""The parts of an analysis: its plan, and the steps from a checked sample to scores."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from . import scores
from .checks.adjustment import Adjustment
from .crossfit import Predictions, cross_fit
from .folds import deal_folds, read_folds
from .models import Model, make_job, make_model
from .sample import Sample
from .stacking import influence_through_models
from .weights import Weights, make_weights

MAX_REPEATS = 1000
LARGE_DATA = 200e6  # bytes; each worker would hold a training set of its own

# Where a standard error comes from. `summary.SE_KINDS` puts each in words.
SEKind = Literal["scores", "one fold", "stacked", "naive", "none"]


class Method(NamedTuple):
    title: str
    score: Any
    predicts: bool  # uses an outcome model
    weighs: bool  # uses a treatment model


METHODS = {
    "standardize": Method("Standardization", scores.standardize, True, False),
    "ip_weight": Method("IP weighting", scores.ip_weight, False, True),
    "aipw": Method("AIPW", scores.aipw, True, True),
    "tmle": Method("TMLE", scores.tmle, True, True),
}


@dataclass(frozen=True)
class Plan:
    """The user's choices, as `helpers.aipw` describes them."""

    outcome_model: Any
    treatment_model: Any
    censoring_model: Any
    population: str
    folds: Any
    repeats: int
    clip: float | None
    seed: int
    n_jobs: int | None

    def __post_init__(self) -> None:
        if self.population not in ("all", "treated"):
            raise ValueError(f"population must be 'all' or 'treated', not {self.population!r}.")
        if np.ndim(self.folds) == 0 and not (
            isinstance(self.folds, int | np.integer) and self.folds >= 1
        ):
            raise ValueError(
                f"folds must be a whole number from 1, or a label for each row, not {self.folds!r}."
            )
        if not (isinstance(self.repeats, int | np.integer) and 1 <= self.repeats <= MAX_REPEATS):
            raise ValueError(f"repeats must be a whole number from 1 to {MAX_REPEATS:,}.")
        if self.repeats > 1 and (np.ndim(self.folds) or self.folds == 1):
            raise ValueError("repeats draws new folds each time, so folds must be 2 or more.")
        if self.clip is not None and not (isinstance(self.clip, Real) and 0 <= self.clip < 0.5):
            raise ValueError(f"clip must be at least 0 and below 0.5, not {self.clip!r}.")
        if not (isinstance(self.seed, int | np.integer) and self.seed >= 0):
            raise ValueError(f"seed must be a whole number, 0 or more, not {self.seed!r}.")

    @property
    def held_out(self) -> bool:
        """Whether each person's predictions come from other people."""
        return bool(np.ndim(self.folds) or self.folds > 1)


class Split(NamedTuple):
    """Everything computed from one split into folds."""

    predictions: Predictions
    weights: Weights | None
    scores: np.ndarray
    influence: np.ndarray | None  # for the standard error; None if no valid one is known


class Analysis(NamedTuple):
    """The record of what was done, from which an Effect computes everything that it reports."""

    sample: Sample
    plan: Plan
    method: Method
    models: dict[str, str]  # descriptions, by role; the models themselves hold copies of the data
    machine_learning: bool  # whether any of them is a learner
    adjustment: Adjustment
    splits: list[Split]
    se_kind: SEKind


def make_models(sample: Sample, plan: Plan, methods: list[Method]) -> dict[str, Model]:
    """The models that these methods need, by role, ready to be fitted."""
    roles = dict.fromkeys(role for method in methods for role in roles_of(method, sample))
    jobs = [make_job(role, sample) for role in roles]
    designs: dict[str, Any] = {}
    return {job.role: make_model(getattr(plan, job.argument), job, sample, designs) for job in jobs}


def fit_models(sample: Sample, plan: Plan, models: dict[str, Model]) -> list[Predictions]:
    """Cross-fit the models on each split."""
    rng = np.random.default_rng(plan.seed)
    if np.ndim(plan.folds):
        splits = [read_folds(sample, plan.folds)]
    else:
        splits = [deal_folds(sample, plan.folds, rng) for _ in range(plan.repeats)]
    n_jobs = 1 if plan.n_jobs is None and sample.x.nbytes > LARGE_DATA else plan.n_jobs
    return cross_fit([(model.job, model) for model in models.values()], splits, rng, n_jobs)


def roles_of(method: Method, sample: Sample) -> list[str]:
    """Which models a method needs on this sample."""
    needs = {
        "outcome": method.predicts,
        "treatment": method.weighs,
        "censoring": method.weighs and not sample.observed.all(),
    }
    return [role for role, needed in needs.items() if needed]


def apply_method(
    sample: Sample,
    plan: Plan,
    method: Method,
    models: dict[str, Model],
    adjustment: Adjustment,
    predictions: list[Predictions],
) -> Analysis:
    """Score every split by one method, given the models that it uses."""
    splits = [score_split(sample, plan, method, models, split) for split in predictions]
    se_kind: SEKind = "scores"
    if not (method.predicts and method.weighs):
        se_kind = "none" if splits[0].influence is None else "stacked"
    descriptions = {role: model.description for role, model in models.items()}
    learned = any(model.kind in ("learner", "default") for model in models.values())
    return Analysis(sample, plan, method, descriptions, learned, adjustment, splits, se_kind)


def score_split(
    sample: Sample, plan: Plan, method: Method, models: dict[str, Model], predictions: Predictions
) -> Split:
    """Turn one split's predictions into scores."""
    weights = None
    if method.weighs:
        weights = make_weights(sample, predictions, plan.population, plan.clip, models)
    parts = ingredients(sample, plan, predictions, weights)
    values = method.score(parts)
    if method.predicts and method.weighs:  # errors in the two models matter only as a product
        return Split(predictions, weights, values, values)
    extra = influence_through_models(models, sample.a, plan.population, parts, predictions, weights)
    return Split(predictions, weights, values, None if extra is None else values + extra)


def ingredients(
    sample: Sample, plan: Plan, predictions: Predictions, weights: Weights | None
) -> scores.Ingredients:
    """Lay out what the scores are made from."""
    a, observed, unused = sample.a, sample.observed, np.empty(0)
    return scores.Ingredients(
        y=np.where(observed, sample.y, 0),
        observed=observed,
        target=np.ones(len(a)) if plan.population == "all" else a.astype(float),
        b=unused if predictions.outcome is None else predictions.outcome,
        w=unused if weights is None else np.array([~a, a]) * weights.values,
    )
