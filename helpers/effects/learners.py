"""Machine-learning models: the default learner, or any scikit-learn estimator."""

import gc
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils import gen_batches

from ..learner.default import BLOCK, DefaultClassifier, DefaultRegressor
from .linear import find_short_cut
from .models import Job, ModelKind
from .sample import Sample

ENCODERS = {"ColumnTransformer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder"}
ARRAY_LIBRARIES = {"sklearn", "lightgbm", "xgboost", "catboost"}
ORDINARY_SPREAD = (1e-5, 1e7)  # beyond this, learners' built-in tolerances spoil their fits
MANY_VALUES = 10_000_000  # so many that a leftover copy matters more than collecting it


class DefaultModel:
    """The default learner. One outcome model serves both arms, with treatment as last column."""

    kind: ModelKind = "default"
    description = "default learner"

    def __init__(self, job: Job, sample: Sample) -> None:
        self.job, self.x, self.a = job, _never_empty(sample.x), sample.a
        self.covariates = sample.covariates

    def fit_predict(self, train: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
        role, target = self.job.role, self.job.target[train]
        kind = DefaultClassifier if self.job.binary else DefaultRegressor
        learner = kind(treatment=-1 if role == "outcome" else None, random_state=seed)
        if role == "treatment":
            return _predict(learner.fit(self.x[train], target), self.x[test])
        x = np.empty((len(train), self.x.shape[1] + 1))
        for block in gen_batches(len(train), BLOCK):  # so that the rows are copied only once
            x[block] = np.column_stack([self.x[train[block]], self.a[train[block]]])
        learner.fit(x, target)
        settings = [self.a[test]] if role == "censoring" else np.outer([0, 1], np.ones(len(test)))
        return np.array([_predict(learner, np.column_stack([self.x[test], a])) for a in settings])


class LearnerModel:
    """Fresh copies of the user's estimator. An outcome model is fitted in each arm separately."""

    kind: ModelKind = "learner"

    def __init__(self, learner: Any, job: Job, sample: Sample) -> None:
        _check_learner(learner, job, sample)
        self.learner, self.job, self.a = clone(learner, safe=False), job, sample.a
        self.covariates = sample.covariates
        settings = [self.learner, *_parameters(self.learner).values()]
        self.x = _features(settings, job, sample)
        self.unseeded = [part for part in settings if getattr(part, "random_state", 0) is None]
        self.alone = not any(hasattr(part, "fit") for part in settings[1:])
        self.has_run = False
        self.short_cut = find_short_cut(learner) if isinstance(self.x, np.ndarray) else None
        self.description = type(
            learner.steps[-1][1] if hasattr(learner, "steps") else learner
        ).__name__
        self.description += ", in each arm" if job.role == "outcome" else ""
        spread = float(np.nanstd(job.target))
        ordinary = spread == 0 or ORDINARY_SPREAD[0] < spread < ORDINARY_SPREAD[1]
        self.unit = 1.0 if ordinary else spread

    def fit_predict(self, train: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
        outcome = self.job.role == "outcome"
        groups = [train[~self.a[train]], train[self.a[train]]] if outcome else [train]
        predictions = np.empty((len(groups), len(test)))
        for row, group in zip(predictions, groups, strict=True):
            target = self.job.target[group] / self.unit
            if target.min() == target.max():  # which a classifier would refuse
                row[:] = target[0]
                continue
            x, new = self.x.take(group, axis=0), self.x.take(test, axis=0)
            quick = self.short_cut(x, target, new) if self.short_cut else None
            row[:] = self._ask_learner(x, target, new, seed) if quick is None else quick
            del x, new
            if self.x.size > MANY_VALUES:
                gc.collect()  # SciPy's optimizers can hold the training rows in a reference cycle
        return predictions * self.unit

    def _ask_learner(self, x: Any, target: np.ndarray, new: Any, seed: int) -> np.ndarray:
        learner, unseeded = deepcopy((self.learner, self.unseeded))
        for part in unseeded:
            part.random_state = seed
        # Skip checks that would be repeats. A pipeline's steps can make new missing values.
        with (
            config_context(assume_finite=self.alone, skip_parameter_validation=self.has_run),
            parallel_config("sequential"),  # a forest's own threads would change the rounding
        ):
            learner.fit(x, target)
            self.has_run = True
            return _predict(learner, new)


def _predict(learner: Any, x: Any) -> np.ndarray:
    if hasattr(learner, "predict_proba"):
        return learner.predict_proba(x)[:, 1]
    return np.ravel(learner.predict(x))


def _check_learner(learner: Any, job: Job, sample: Sample) -> None:
    if isinstance(learner, type):
        raise ValueError(f"{job.argument} is a class. Add brackets: {learner.__name__}().")
    name = type(learner).__name__
    tags = learner.__sklearn_tags__() if hasattr(learner, "get_metadata_routing") else None
    gives_probabilities = hasattr(learner, "predict_proba")
    if not gives_probabilities and tags and tags.estimator_type == "classifier":
        raise ValueError(
            f"{job.argument} ({name}) predicts labels but not probabilities. Choose a classifier "
            "with predict_proba, or wrap this one in CalibratedClassifierCV."
        )
    if not gives_probabilities and not hasattr(learner, "predict"):
        raise ValueError(f"{job.argument} ({name}) cannot predict. Use a regressor or classifier.")
    if gives_probabilities and not job.binary:
        raise ValueError(
            f"{job.argument} ({name}) is a classifier, but the outcome {sample.outcome!r} is not "
            "0/1 or yes/no. Use a regressor, or recode the outcome."
        )


def _features(settings: list, job: Job, sample: Sample) -> Any:
    """The covariates in the form that this learner needs. Arrays are the quickest.

    One that does its own encoding gets the columns as they were given. One that might look up a
    column by name gets the encoded columns, named.
    """
    parts = [type(part) for part in settings if hasattr(part, "fit")]
    kinds = {part.__name__ for part in parts}
    words = [word for value in settings if isinstance(value, list | tuple | dict) for word in value]
    foreign = any(part.__module__.partition(".")[0] not in ARRAY_LIBRARIES for part in parts)
    words += settings if foreign else []  # such as Stepwise(keep="sex")
    own_encoding = bool(kinds & ENCODERS) or any(
        isinstance(word, str) and word in sample.covariates and word not in sample.numeric
        for word in words
    )
    by_name = (
        "FunctionTransformer" in kinds
        or foreign
        or any(isinstance(word, str) and word in sample.numeric for word in words)
    )
    censoring = job.role == "censoring"
    if not sample.names or not (own_encoding or by_name):
        return np.column_stack([sample.x, sample.a]) if censoring else _never_empty(sample.x)
    frame = (
        sample.frame() if own_encoding else pd.DataFrame(sample.x, None, sample.names, copy=False)
    )
    return frame.assign(**{str(sample.treatment): sample.a.astype(int)}) if censoring else frame


def _parameters(learner: Any) -> dict[str, Any]:
    return learner.get_params() if hasattr(learner, "get_params") else {}


def _never_empty(x: np.ndarray) -> np.ndarray:
    """With no covariates, a constant column lets any learner estimate a mean."""
    return x if x.shape[1] else np.zeros((len(x), 1))
