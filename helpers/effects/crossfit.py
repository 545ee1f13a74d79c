"""Predict for each fold from models fitted on the others."""

from typing import NamedTuple

import numpy as np

from ..parallel import run_tasks
from .folds import deal_folds, read_folds
from .models import Model, Predictions
from .scoring import Analysis

LARGE_DATA = 200e6  # bytes; each worker would hold a training set of its own


class Fit(NamedTuple):
    """One model on one fold of one split."""

    model: Model
    split: int
    labels: np.ndarray  # each person's fold
    folds: list  # to predict for; the first is held out, unless it is everyone
    seed: int

    def run(self) -> list[np.ndarray]:
        rows = [(self.labels == fold).nonzero()[0] for fold in self.folds]
        size = len(rows[0])
        held_out = rows[0] if size < len(self.labels) else []
        values = self.model.predict(held_out, np.concatenate(rows), self.seed)
        return [values[..., :size], values[..., size:]]


def cross_fit(
    analysis: Analysis, rng: np.random.Generator, repeats: int, opinions: int = 1
) -> list[Predictions]:
    """Fit once any models that need no split, and the rest for each fold of `repeats` new splits.

    With two `opinions`, each split is followed by other predictions, in which every fold is
    predicted by a model other than its own. That shows how much the fits disagree.
    """
    sample, plan, models = analysis.sample, analysis.plan, analysis.models.values()
    n = len(sample.a)
    # With folds=1 a learner is still a task, which gives it a seed and one thread.
    by_fold = [m for m in models if m.is_learner or plan.splits(is_learner=False)]
    unsplit = {m.role: m.predict([], np.arange(n), 0) for m in models if m not in by_fold}
    if not by_fold:
        return [unsplit | {"fold": np.zeros(n, dtype=int)}]
    if plan.own_folds:
        splits = [read_folds(sample, plan.folds)]
    else:
        splits = [deal_folds(sample, analysis.fold_count, rng) for _ in range(repeats)]

    fits = []
    for split, labels in enumerate(splits):
        folds = np.unique(labels)
        # Seeds are drawn here, in order, so that it does not matter which worker does a fit.
        for k, seed in enumerate(rng.integers(2**31, size=len(folds)).tolist()):
            wanted = [folds[k], folds[k - 1]]
            fits += [Fit(model, split, labels, wanted[:opinions], seed) for model in by_fold]
    # Outcome models are slowest, so they go early. But the first task runs alone, as a trial.
    trial = fits.pop()
    fits = [trial, *sorted(fits, key=lambda fit: fit.model.role != "outcome")]
    n_jobs = 1 if plan.n_jobs is None and sample.x.nbytes > LARGE_DATA else plan.n_jobs
    results = run_tasks(Fit.run, fits, n_jobs, "Fitting models")

    found = [unsplit | {"fold": labels} for labels in splits for _ in range(opinions)]
    for fit, parts in zip(fits, results, strict=True):
        role = fit.model.role
        for opinion, fold in enumerate(fit.folds):
            blank = np.empty((2, n) if role == "outcome" else n)
            whole = found[opinions * fit.split + opinion].setdefault(role, blank)
            whole[..., (fit.labels == fold).nonzero()[0]] = parts[opinion]
    return found
