"""Reasons to doubt a result that are not grave enough to refuse it."""

from collections.abc import Iterator
from textwrap import shorten

import numpy as np

from ..columns import list_some
from ..learner.covariates import fences
from .contrasts import DIFFERENCE
from .formulas import FormulaModel
from .repeats import MOST_REPEATS
from .sample import Sample
from .scoring import Analysis, Split

FEW_EFFECTIVE = 20
FEW_CLUSTERS = 10
FEW_EVENTS = 5
MANY_CLIPPED = 0.05  # as a share of the target population
FEW_ROWS = 5  # which should not supply most of the variance
MANY_ROWS = 100  # in a smaller study they often do


def cautions(analysis: Analysis, split: Split, found: dict[str, float]) -> Iterator[str]:
    """A sentence or two for each. `found` holds the diagnostics."""
    sample = analysis.sample
    if analysis.gap:
        yield analysis.gap
    yield from _lone_levels(analysis)
    yield from _stray_values(sample)
    if sample.clusters is not None:
        fewest = min(sample.count((sample.a == arm) & sample.observed) for arm in (0, 1))
        if fewest < FEW_CLUSTERS:
            yield f"One arm has only {fewest} clusters, so the interval may be too narrow."
    if analysis.method.weighs:
        if found["clipped"] > MANY_CLIPPED * analysis.target.sum():
            yield "Many propensities were clipped. Either overlap is poor or the model overfits."
        if min(found["effective_treated"], found["effective_untreated"]) < FEW_EFFECTIVE:
            yield "One arm rests on very few people, so the interval may be too narrow."
    if split.influence is not None and len(sample.a) >= MANY_ROWS:
        yield from _dominant_rows(sample, DIFFERENCE @ split.influence)
    if sample.binary:
        counts = [np.sum(sample.y[sample.a == arm] == value) for arm in (0, 1) for value in (0, 1)]
        if min(counts) < FEW_EVENTS:
            yield "In one arm almost everyone has the same outcome. The interval may be too narrow."
        risks = split.scores.mean(axis=1).round(9)
        if risks.min() < 0 or risks.max() > 1:
            yield "A risk lies outside 0 to 1, as can happen with AIPW. tmle keeps within it."
    if analysis.has_learner and not analysis.held_out:
        yield "A learner that is scored on its own training rows can bias the result."
    if analysis.plan.repeats is None and found["repeats"] == MOST_REPEATS:
        yield "The splits disagree so much that the seed may still matter. Set more repeats=."


def _lone_levels(analysis: Analysis) -> Iterator[str]:
    sample = analysis.sample
    found: dict[object, np.ndarray] = {}
    for model in analysis.models.values():
        if isinstance(model, FormulaModel) and model.sample is sample:  # and not one fold of it
            for name in model.covariates:
                found[name] = found.get(name, False) | model.lone_levels(name)
    for name, lone in found.items():
        lone = lone & (sample.a | (analysis.plan.population == "all"))
        if lone.any():
            levels = list_some(sample.frame()[name][lone].unique().tolist())
            fate = "The effect for them is borrowed from other people."
            if not analysis.included[lone].any():
                fate = "The effect leaves them out."
            yield f"One arm has nobody whose {name!r} is {levels} ({lone.sum():,} rows). {fate}"


def _stray_values(sample: Sample) -> Iterator[str]:
    """Such as an age of 999, which is usually a code for "unknown"."""
    columns = {name: values for name, values in sample.columns.items() if name not in sample.levels}
    for name, column in (columns | {sample.outcome: sample.y[sample.observed]}).items():
        low, high = fences(column[:, None])
        stray = (column < low) | (column > high)
        if stray.any():
            values = ", ".join(f"{value:g}" for value in np.unique(column[stray]))
            rest = column[~stray]
            yield (
                f"{name!r} is {shorten(values, 50)} in {stray.sum():,} of the rows, and "
                f"otherwise from {rest.min():g} to {rest.max():g}. Check that it is a real value."
            )


def _dominant_rows(sample: Sample, influence: np.ndarray) -> Iterator[str]:
    squares = (influence - influence.mean()) ** 2
    largest = np.argsort(-squares)[:FEW_ROWS]
    running = squares[largest].cumsum()
    if running[-1] > squares.sum() / 2:
        count = np.searchsorted(running, squares.sum() / 2) + 1
        labels = list_some(sample.data.index[sample.positions[largest[:count]]].tolist())
        rows = f"row {labels}" if count == 1 else f"the rows {labels}"
        yield (
            f"{running[count - 1] / squares.sum():.0%} of the variance comes from {rows}. "
            "Check their values, and their weights in .rows."
        )
