"""The outcome, treatment and censoring models, behind one interface: `fit_predict`."""

from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from ..links import get_link
from ..means.glm import least_squares, solve_glm
from .designs import TreatmentDesign, build_design
from .folds import by_row
from .sample import Sample

ModelKind = Literal["formula", "known", "learner", "default"]

CERTAIN = 40.0  # log odds that round to a probability of one


class Job(NamedTuple):
    """What a model must predict, and from whom it may learn."""

    role: str  # "outcome", "treatment" or "censoring"
    target: np.ndarray
    usable: np.ndarray
    binary: bool

    @property
    def argument(self) -> str:
        return f"{self.role}_model"


class Model(Protocol):
    job: Job
    kind: ModelKind
    description: str  # for the summary only
    covariates: list  # those that it can use

    def fit_predict(self, train: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
        """Learn from the rows `train` and predict for the rows `test`.

        An outcome model returns two rows of predictions: without treatment, then with it.
        """


def make_job(role: str, sample: Sample) -> Job:
    """The prediction problem that goes with a role."""
    if role == "outcome":
        return Job(role, sample.y, sample.observed, sample.binary)
    target = sample.a if role == "treatment" else sample.observed
    return Job(role, target.astype(float), np.ones(len(target), dtype=bool), True)


def make_model(given: Any, job: Job, sample: Sample, designs: dict[str, Any]) -> Model:
    """Wrap whatever the user passed for this job. Jobs with one formula share its design."""
    if isinstance(given, str):
        if given not in designs:
            designs[given] = build_design(given, sample, job.argument)
        return FormulaModel(given, job, sample, *designs[given])
    if given is None or hasattr(given, "fit"):
        from .learners import DefaultModel, LearnerModel  # scikit-learn is slow to import

        return DefaultModel(job, sample) if given is None else LearnerModel(given, job, sample)
    if job.role == "outcome":
        raise ValueError(
            "outcome_model must be a formula, a scikit-learn estimator, or None for the default."
        )
    return KnownModel(given, job, sample)


class FormulaModel:
    """Least squares, or logistic regression if the target is binary."""

    kind: ModelKind = "formula"

    def __init__(
        self, formula: str, job: Job, sample: Sample, design: TreatmentDesign, covariates: list
    ) -> None:
        if job.role == "treatment" and len(design.changing):
            raise ValueError(
                f"treatment_model predicts {sample.treatment!r}, so it cannot use it. Remove it."
            )
        self.job, self.a = job, sample.a
        self.link = "logit" if job.binary else "identity"
        self.formula, self.design, self.covariates = formula, design, covariates
        self.in_each_arm = job.role == "outcome" and not len(self.design.changing)
        self.description = f"{'logistic' if job.binary else 'linear'} formula"
        self.description += ", in each arm" if self.in_each_arm else ""

    def fit_predict(self, train: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
        actual, changing, change = self.design
        inverse = get_link(self.link).inverse
        if self.in_each_arm:
            pair = np.array([self._fit(train[self.a[train] == arm]) for arm in (0, 1)])
            return inverse(pair @ actual.take(test, axis=0).T)
        coefficients = self._fit(train)
        predictor = actual.take(test, axis=0) @ coefficients
        if self.job.role == "outcome":
            gap = change[test] @ coefficients[changing]
            predictor = predictor + np.array([[0], [1]]) * gap - self.a[test] * gap
        return inverse(predictor)

    def _fit(self, rows: np.ndarray) -> np.ndarray:
        design, target = self.design.actual.take(rows, axis=0), self.job.target[rows]
        if len(design) < design.shape[1]:
            raise ValueError(
                f"{self.job.argument} has {design.shape[1]:,} coefficients but only "
                f"{len(design):,} rows to learn from. Use fewer terms, or the default learner."
            )
        if not self.job.binary:
            return least_squares(design, target)
        if (target == target[0]).all():  # an arm with no events has infinite log odds
            return least_squares(design, CERTAIN * (2 * target - 1))
        return solve_glm(design, target, self.link).coefficients


class KnownModel:
    """Probabilities that are given, as in a randomized trial or a simulation."""

    kind: ModelKind = "known"
    description = "known probabilities"

    def __init__(self, given: Any, job: Job, sample: Sample) -> None:
        values = given(sample.data.copy(deep=False)) if callable(given) else given
        if np.ndim(values) == 0:
            values = np.full(len(sample.data), values)
        values = by_row(sample, values, job.argument)
        if values.dtype.kind not in "iuf" or not ((values >= 0) & (values <= 1)).all():
            raise ValueError(
                f"{job.argument} must be a formula, a scikit-learn estimator, or known "
                "probabilities between 0 and 1."
            )
        self.job, self.values = job, values.astype(float)
        # If they vary, we must take it on trust that they follow the covariates.
        self.covariates = sample.covariates if np.ptp(self.values) else []

    def fit_predict(self, train: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
        return self.values[test]
