"""What an Effect says about itself, in a terminal and in a notebook."""

import textwrap
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from ..estimate import Estimate
from .checks.overlap import OverlapCheck

if TYPE_CHECKING:
    from .result import Effect

Line = tuple[str, str]

FEW_EFFECTIVE = 20
FEW_CLUSTERS = 10
FEW_EVENTS = 5
MANY_CLIPPED = 0.05
ERRORS = {
    "scores": "from the spread of the scores",
    "one fold": "from the spread of the scores in this one fold",
    "stacked": "sandwich, allowing for any fitted coefficients",
    "naive": "naive: treats the fitted models as known",
    "none": "none is valid with machine learning; use aipw or tmle",
}


def describe(effect: "Effect") -> tuple[str, list[Line]]:
    """A title and labelled lines."""
    sample = effect._sample
    title = f"{effect._method.title}: effect of {sample.treatment} on {sample.outcome}"
    lines = [*_results(effect), *_design(effect), *_fit(effect)]
    return title, lines + [("Caution", text) for text in _cautions(effect)]


def as_text(title: str, lines: list[Line]) -> str:
    """Two columns that fit a terminal."""
    width = max(len(label) for label, _ in lines) + 4
    wrapped = (
        textwrap.fill(
            text, 80, initial_indent=f"  {label}".ljust(width), subsequent_indent=" " * width
        )
        for label, text in lines
    )
    return "\n".join([title, *wrapped])


def as_html(title: str, lines: list[Line]) -> str:
    """A table for a notebook. The classes stop MathJax from reading a $ in a column's name."""
    left = 'style="text-align: left; white-space: normal"'
    heading = 'scope="row" style="text-align: left; vertical-align: top; white-space: nowrap"'
    rows = "".join(
        f"<tr><th {heading}>{escape(label)}</th><td {left}>{escape(text)}</td></tr>"
        for label, text in lines
    )
    return (
        '<table class="dataframe tex2jax_ignore mathjax_ignore">'
        f'<thead><tr><th colspan="2" {left}>{escape(title)}</th></tr></thead>'
        f"<tbody>{rows}</tbody></table>"
    )


def _results(effect: "Effect") -> Iterator[Line]:
    word = "Risk" if effect._sample.binary else "Mean"
    for label, value in [
        (f"{word} difference", effect),
        (f"{word} if treated", effect.means.treated),
        (f"{word} if untreated", effect.means.untreated),
    ]:
        yield label, Estimate.__repr__(value) if value.has_se else f"{value.estimate:.4g}"


def _design(effect: "Effect") -> Iterator[Line]:
    sample, plan, found = effect._sample, effect._plan, effect.diagnostics
    treated = f"{sample.describe_arm(1)} ({found['treated']:,} rows)"
    yield "Compared", f"{treated} with {sample.describe_arm(0)} ({found['untreated']:,} rows)"
    population = "everyone in the rows used" if plan.population == "all" else "the treated"
    yield "Population", population
    rows = f"{found['rows']:,} of {len(sample.data):,}"
    if sample.clusters is not None:
        rows += f", in {sample.clusters.max() + 1:,} clusters"
    if found["rows"] < len(sample.data) and effect._errors != "one fold":
        rows += f"; the rest had other values of {sample.treatment}"
    yield "Rows used", rows
    if found["missing_outcomes"]:
        how = "weighted for by the censoring model" if effect._method.weighs else "predicted"
        assuming = "assuming they are missing at random given treatment and covariates"
        yield "Missing outcomes", f"{found['missing_outcomes']:,}, {how}, {assuming}"
    yield "Adjusted for", effect._adjustment.describe()
    if effect._adjustment.unused:
        yield "Not adjusted for", effect._adjustment.describe_unused()
    count = len(np.unique(effect._typical_split.predictions.folds))
    folds = f"{count}, cross-fitted" if plan.held_out else "none: models saw every row"
    if effect._errors == "one fold":
        folds = "one, with models trained on the others"
    yield "Folds", folds + (f"; median of {plan.repeats} repeats" if plan.repeats > 1 else "")
    clustered = sample.clusters is not None and effect.has_se
    by_cluster = f"; clustered by {sample.cluster}" if clustered else ""
    yield "Standard error", ERRORS[effect._errors] + by_cluster


def _fit(effect: "Effect") -> Iterator[Line]:
    found, models, weights = effect.diagnostics, effect._models, effect._typical_split.weights
    kind = "held-out" if effect._plan.held_out else "in-sample"
    if "outcome" in models:
        yield "Outcome model", f"{models['outcome']}; {kind} R² {found['outcome_r2']:z.2f}"
    if weights is None:
        return
    yield "Treatment model", f"{models['treatment']}; {kind} AUC {found['treatment_auc']:.2f}"
    if "censoring" in models:
        lowest = f"lowest chance of being observed {found['min_chance_observed']:.2f}"
        yield (
            "Censoring model",
            f"{models['censoring']}; {lowest}, {found['clipped_censoring']:,} clipped",
        )
    span = f"propensities {found['min_propensity']:z.3f} to {found['max_propensity']:z.3f}"
    limits = f" to [{weights.limits[0]:.3g}, {weights.limits[1]:.4g}]" if found["clipped"] else ""
    yield "Overlap", f"{span}; {found['clipped']:,} clipped{limits}"
    sizes = (f"{found[f'effective_{arm}']:,.0f} {arm}" for arm in ("treated", "untreated"))
    yield "Effective size", ", ".join(sizes)


def overlap_caution(effect: "Effect") -> str | None:
    """Who, if anyone, the data say almost nothing about."""
    propensity = effect._typical_split.predictions.treatment if effect._plan.held_out else None
    return OverlapCheck(effect._sample, effect._plan.population, closely=True).caution(propensity)


def _cautions(effect: "Effect") -> Iterator[str]:
    found, sample = effect.diagnostics, effect._sample
    if gap := overlap_caution(effect):
        yield gap
    if sample.clusters is not None:
        fewest = min(sample.count((sample.a == arm) & sample.observed) for arm in (0, 1))
        if fewest < FEW_CLUSTERS:
            yield f"One arm has only {fewest} clusters, so the interval may be too narrow."
    if effect._method.weighs:
        if found["clipped"] > MANY_CLIPPED * found["rows"]:
            yield "Many propensities were clipped. Either overlap is poor or the model overfits."
        if min(found["effective_treated"], found["effective_untreated"]) < FEW_EFFECTIVE:
            yield "One arm rests on very few people, so the interval may be too narrow."
    if sample.binary:
        counts = [np.sum(sample.y[sample.a == arm] == value) for arm in (0, 1) for value in (0, 1)]
        if min(counts) < FEW_EVENTS:
            yield "In one arm almost everyone has the same outcome. The interval may be too narrow."
        if not all(-1e-9 < mean.estimate < 1 + 1e-9 for mean in effect.means):
            yield "A risk lies outside 0 to 1, as can happen with AIPW. tmle keeps within it."
    learners = [text for text in effect._models.values() if "formula" not in text]
    if not effect._plan.held_out and set(learners) - {"known probabilities"}:
        yield "A learner that is scored on its own training rows can bias the result."
