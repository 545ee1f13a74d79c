"""Tables and measures that describe an analysis. They are computed only when asked for."""

import numpy as np
import pandas as pd

from .sample import Sample
from .scoring import Analysis, Split
from .weights import effective_size


def person_table(analysis: Analysis, split: Split) -> pd.DataFrame:
    """Each person's data, predictions, weight and scores."""
    sample, predicted, weights = analysis.sample, split.predictions, split.weights
    fold = predicted["fold"] if analysis.plan.own_folds else predicted["fold"].astype(int)
    columns = {"fold": fold, "treated": sample.a.astype(int), "outcome": sample.y}
    if "outcome" in predicted:
        columns["predicted_untreated"], columns["predicted_treated"] = predicted["outcome"]
    if weights is not None:
        columns["propensity"] = weights.propensity
        if "censoring" in predicted:
            columns["chance_observed"] = weights.chance_observed
        columns["weight"] = weights.values * analysis.included
    columns["score_untreated"], columns["score_treated"] = split.scores
    columns["score"] = split.scores[1] - split.scores[0]
    return pd.DataFrame(columns, index=sample.data.index[sample.positions])


def measure(sample: Sample, split: Split) -> dict[str, float]:
    """Counts, overlap, effective sample sizes and how well each model predicts."""
    a, observed = sample.a, sample.observed
    predicted, weights = split.predictions, split.weights
    found = {"rows": len(a), "treated": a.sum(), "untreated": (~a).sum()}
    found["missing_outcomes"] = (~observed).sum()
    if "outcome" in predicted:
        untreated, treated = predicted["outcome"]
        errors = (sample.y - np.where(a, treated, untreated))[observed]
        found["outcome_rmse"] = np.sqrt(np.mean(errors**2))
        found["outcome_r2"] = 1 - np.mean(errors**2) / np.var(sample.y[observed])
    if weights is not None:
        propensity = predicted["treatment"]
        found["treatment_auc"] = _auc(propensity, a)
        found["min_propensity"], found["max_propensity"] = propensity.min(), propensity.max()
        found["clipped"] = np.sum(propensity != weights.propensity)
        found["effective_treated"] = effective_size(weights.values[a])
        found["effective_untreated"] = effective_size(weights.values[~a])
        if "censoring" in predicted:
            found["min_chance_observed"] = predicted["censoring"].min()
            found["clipped_censoring"] = np.sum(predicted["censoring"] != weights.chance_observed)
    return {name: np.asarray(value).item() for name, value in found.items()}


def balance(sample: Sample, weights: np.ndarray, population: str) -> pd.DataFrame:
    """The arms' means, and their differences in standard deviations of the target population.

    That standard deviation is unweighted. For everyone, it pools the arms' variances equally.
    """
    a = sample.a
    variances = [sample.x[arm].var(axis=0, ddof=1) for arm in (~a, a)]
    pooled = (variances[0] + variances[1]) / 2
    variance = pooled if population == "all" else np.where(variances[1] > 0, variances[1], pooled)
    spread = np.where(np.ptp(sample.x, axis=0) > 0, np.sqrt(variance), np.inf)
    differences = {}
    means: dict[str, np.ndarray] = {}
    for when, w in [("before", np.ones(len(a))), ("after", weights)]:
        treated, untreated = ((w * arm) @ sample.x / (w @ arm) for arm in (a, ~a))
        means |= {f"treated_{when}": treated, f"untreated_{when}": untreated}
        with np.errstate(divide="ignore"):  # a column that is constant within each arm
            differences[when] = (treated - untreated) / spread
    return pd.DataFrame(differences | means, index=pd.Index(sample.names, name="covariate"))


def _auc(scores: np.ndarray, a: np.ndarray) -> float:
    """The chance that a treated person outranks an untreated one."""
    ranks = pd.Series(scores).rank().to_numpy()
    return (ranks[a].mean() - (a.sum() + 1) / 2) / (~a).sum()
