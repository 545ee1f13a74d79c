"""Predict for each fold from models fitted on the others."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..parallel import run_tasks
from .models import Job, KnownModel, Model


@dataclass(frozen=True)
class Predictions:
    """What the models say about each person, from one split into folds."""

    folds: np.ndarray
    outcome: np.ndarray | None = None  # two rows: without treatment, then with it
    treatment: np.ndarray | None = None
    censoring: np.ndarray | None = None  # the chance that the outcome is observed


def cross_fit(
    models: list[tuple[Job, Model]],
    splits: list[np.ndarray],
    rng: np.random.Generator,
    n_jobs: int | None,
) -> list[Predictions]:
    """Fit every model for every fold of every split. A lone fold is its own training set."""
    members = [[np.flatnonzero(labels == fold) for fold in np.unique(labels)] for labels in splits]
    # Seeds are drawn here, in order, so that it does not matter which worker does which fit.
    seeds = [rng.integers(2**31, size=len(folds)).tolist() for folds in members]
    tasks = [
        (split, fold, index, seed)
        for index in range(len(models))
        for split in range(len(splits))
        for fold, seed in enumerate(seeds[split])
    ]
    # Outcome models are slowest, so they go early. But the first task runs alone, as a trial.
    tasks.insert(0, tasks.pop())
    results = run_tasks(partial(_fit_fold, models, members), tasks, n_jobs, "Fitting models")

    n = len(splits[0])
    filled = [
        {job.role: np.empty((2, n) if job.role == "outcome" else n) for job, _ in models}
        for _ in splits
    ]
    for (split, fold, index, _), values in zip(tasks, results, strict=True):
        filled[split][models[index][0].role][..., members[split][fold]] = values
    return [Predictions(labels, **roles) for labels, roles in zip(splits, filled, strict=True)]


def _fit_fold(
    models: list[tuple[Job, Model]],
    members: list[list[np.ndarray]],
    task: tuple[int, int, int, int],
) -> np.ndarray:
    split, fold, index, seed = task
    job, model = models[index]
    test, usable = members[split][fold], job.usable.copy()
    if len(members[split]) > 1:
        usable[test] = False
    train = usable.nonzero()[0]
    target = job.target[train]
    if (target == target[0]).all() and not isinstance(model, KnownModel):
        return target[0]  # such as a training set with no missing outcome
    try:
        values = model.fit_predict(train, test, seed)
    except ValueError as error:
        if job.argument in str(error):
            raise
        raise ValueError(
            f"{job.argument} ({model.description}) failed on {len(train):,} training rows. {error}"
        ) from error
    if not np.isfinite(values).all():
        raise ValueError(
            f"{job.argument} ({model.description}) predicted missing or infinite values. "
            "Choose another model."
        )
    return values
