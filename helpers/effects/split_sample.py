"""The split-sample estimator, which averages over one fold only."""

from typing import Any

import numpy as np

from ..columns import list_some
from .analysis import Analysis, Split, ingredients
from .crossfit import Predictions
from .sample import Sample


def keep_one_fold(analysis: Analysis, fold: Any) -> tuple[Sample, Split]:
    """One fold's people, scored afresh from the predictions already made for them."""
    sample, plan, method, splits = analysis.sample, analysis.plan, analysis.method, analysis.splits
    if not plan.held_out or len(splits) > 1 or not (method.predicts and method.weighs):
        raise ValueError("split_sample needs aipw or tmle with two or more folds and repeats=1.")
    whole, weights = splits[0].predictions, splits[0].weights
    assert weights is not None
    rows = np.flatnonzero(whole.folds == fold)
    if not len(rows):
        labels = list_some(np.unique(whole.folds).tolist())
        raise ValueError(f"There is no fold {fold!r}. The folds are {labels}.")
    clusters = sample.clusters
    if clusters is not None:
        clusters = np.unique(clusters[rows], return_inverse=True)[1]
    sample = sample.take(rows, clusters)
    if len(set(sample.a[sample.observed])) < 2 or sample.count(sample.observed) < 2:
        raise ValueError(f"Fold {fold!r} is too small to compare the arms. Use fewer folds.")
    kept: dict[str, Any] = {k: v if v is None else v[..., rows] for k, v in vars(whole).items()}
    predictions = Predictions(**kept)
    weights = weights._replace(
        values=weights.values[rows],
        propensity=weights.propensity[rows],
        chance_observed=weights.chance_observed[rows],
    )
    scores = method.score(ingredients(sample, plan, predictions, weights))
    return sample, Split(predictions, weights, scores, scores)
