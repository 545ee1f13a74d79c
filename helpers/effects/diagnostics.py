"""Tables and measures that describe an analysis. They are computed only when asked for."""

import numpy as np
import pandas as pd

from .analysis import Split
from .sample import Sample


def person_table(sample: Sample, split: Split) -> pd.DataFrame:
    """Each person's data, predictions, weight and scores."""
    predictions, weights = split.predictions, split.weights
    columns = {"fold": predictions.folds, "treated": sample.a.astype(int), "outcome": sample.y}
    if predictions.outcome is not None:
        columns["predicted_untreated"], columns["predicted_treated"] = predictions.outcome
    if weights is not None:
        columns["propensity"] = weights.propensity
        if predictions.censoring is not None:
            columns["chance_observed"] = weights.chance_observed
        columns["weight"] = weights.values
    columns["score_untreated"], columns["score_treated"] = split.scores
    columns["score"] = split.scores[1] - split.scores[0]
    return pd.DataFrame(columns, index=sample.data.index[sample.positions])


def measure(sample: Sample, split: Split) -> dict[str, float]:
    """Counts, overlap, effective sample sizes and how well each model predicts."""
    a, observed = sample.a, sample.observed
    predictions, weights = split.predictions, split.weights
    found = {"rows": len(a), "treated": a.sum(), "untreated": (~a).sum()}
    found["missing_outcomes"] = (~observed).sum()
    if predictions.outcome is not None:
        errors = (sample.y - np.where(a, *predictions.outcome[::-1]))[observed]
        found["outcome_rmse"] = np.sqrt(np.mean(errors**2))
        found["outcome_r2"] = 1 - np.mean(errors**2) / np.var(sample.y[observed])
    if weights is not None and predictions.treatment is not None:
        found["treatment_auc"] = _auc(predictions.treatment, a)
        found["min_propensity"] = predictions.treatment.min()
        found["max_propensity"] = predictions.treatment.max()
        within_limits = predictions.treatment.clip(*weights.limits)
        found["clipped"] = np.sum(predictions.treatment != within_limits)
        for name, w in [("treated", weights.values[a]), ("untreated", weights.values[~a])]:
            found[f"effective_{name}"] = w.sum() ** 2 / np.square(w).sum()  # Kish's formula
        if predictions.censoring is not None:
            found["min_chance_observed"] = predictions.censoring.min()
            found["clipped_censoring"] = np.sum(predictions.censoring != weights.chance_observed)
    return {name: np.asarray(value).item() for name, value in found.items()}


def standardized_differences(sample: Sample, weights: np.ndarray, population: str) -> pd.DataFrame:
    """Treated minus untreated means, in unweighted standard deviations of the target population.

    For everyone, that standard deviation pools the two arms' variances equally.
    """
    a = sample.a
    variances = [sample.x[arm].var(axis=0, ddof=1) for arm in (~a, a)]
    pooled = (variances[0] + variances[1]) / 2
    variance = pooled if population == "all" else np.where(variances[1] > 0, variances[1], pooled)
    spread = np.where(np.ptp(sample.x, axis=0) > 0, np.sqrt(variance), np.inf)
    table = {}
    for name, w in [("before", np.ones(len(a))), ("after", weights)]:
        with np.errstate(divide="ignore"):  # a column that is constant within each arm
            table[name] = np.where(a, w / w[a].sum(), -w / w[~a].sum()) @ sample.x / spread
    return pd.DataFrame(table, index=pd.Index(sample.names, name="covariate"))


def _auc(scores: np.ndarray, a: np.ndarray) -> float:
    """The chance that a treated person outranks an untreated one."""
    ranks = pd.Series(scores).rank().to_numpy()
    return (ranks[a].mean() - (a.sum() + 1) / 2) / (~a).sum()
