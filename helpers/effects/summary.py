"""What an Effect says about itself, in a terminal and in a notebook."""

import textwrap
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from ..estimate import Estimate
from .analysis import SEKind
from .checks.overlap import OverlapCheck

if TYPE_CHECKING:
    from .result import Effect

Line = tuple[str, str]

FEW_EFFECTIVE = 20
FEW_CLUSTERS = 10
FEW_EVENTS = 5
MANY_CLIPPED = 0.05
SE_KINDS: dict[SEKind, str] = {
    "scores": "from the spread of the scores",
    "one fold": "from the spread of the scores in this one fold",
    "stacked": "sandwich, allowing for any fitted coefficients",
    "naive": "naive: treats the fitted models as known",
    "none": "none is valid with machine learning; use aipw or tmle",
}


def describe(effect: "Effect") -> tuple[str, list[Line]]:
    """A title and labelled lines."""
    analysis = effect._analysis
    sample = analysis.sample
    title = f"{analysis.method.title}: effect of {sample.treatment} on {sample.outcome}"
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
    word = "Risk" if effect._analysis.sample.binary else "Mean"
    for label, value in [
        (f"{word} difference", effect),
        (f"{word} if treated", effect.means.treated),
        (f"{word} if untreated", effect.means.untreated),
    ]:
        yield label, Estimate.__repr__(value) if value.has_se else f"{value.estimate:.4g}"


def _design(effect: "Effect") -> Iterator[Line]:
    analysis, found = effect._analysis, effect.diagnostics
    sample, plan = analysis.sample, analysis.plan
    treated = f"{sample.describe_arm(1)} ({found['treated']:,} rows)"
    yield "Compared", f"{treated} with {sample.describe_arm(0)} ({found['untreated']:,} rows)"
    population = "everyone in the rows used" if plan.population == "all" else "the treated"
    yield "Population", population
    rows = f"{found['rows']:,} of {len(sample.data):,}"
    if sample.clusters is not None:
        rows += f", in {sample.clusters.max() + 1:,} clusters"
    if found["rows"] < len(sample.data) and analysis.se_kind != "one fold":
        rows += f"; the rest had other values of {sample.treatment}"
    yield "Rows used", rows
    if found["missing_outcomes"]:
        how = "weighted for by the censoring model" if analysis.method.weighs else "predicted"
        assuming = "assuming they are missing at random given treatment and covariates"
        yield "Missing outcomes", f"{found['missing_outcomes']:,}, {how}, {assuming}"
    yield "Adjusted for", analysis.adjustment.describe()
    if analysis.adjustment.unused:
        yield "Not adjusted for", analysis.adjustment.describe_unused()
    count = len(np.unique(effect._typical_split.predictions.folds))
    folds = (
        f"{count}, cross-fitted" if plan.held_out else "not used: models were fitted to all rows"
    )
    if analysis.se_kind == "one fold":
        folds = "one, with models trained on the others"
    yield "Folds", folds + (f"; median of {plan.repeats} repeats" if plan.repeats > 1 else "")
    clustered = sample.clusters is not None and effect.has_se
    by_cluster = f"; clustered by {sample.cluster}" if clustered else ""
    yield "Standard error", SE_KINDS[analysis.se_kind] + by_cluster


def _fit(effect: "Effect") -> Iterator[Line]:
    analysis, found = effect._analysis, effect.diagnostics
    models, weights = analysis.models, effect._typical_split.weights
    kind = "held-out" if analysis.plan.held_out else "in-sample"
    if "outcome" in models:
        yield "Outcome model", f"{models['outcome']}; {kind} R² {found['outcome_r2']:z.2f}"
    if weights is None:
        return
    yield "Treatment model", f"{models['treatment']}; {kind} AUC {found['treatment_auc']:.2f}"
    if "censoring" in models:
        lowest = (
            f"the lowest chance of having a known outcome is {found['min_chance_observed']:.2f}"
        )
        if found["clipped_censoring"]:
            lowest += f"; {found['clipped_censoring']:,} of these chances clipped"
        yield "Censoring model", f"{models['censoring']}; {lowest}"
    span = f"propensities from {found['min_propensity']:z.3f} to {found['max_propensity']:z.3f}"
    yield "Overlap", f"{span}; {_clipping(found['clipped'], *weights.limits)}"
    if weights.pull:
        yield "Steadying", f"propensities moved {weights.pull:.1%} of the way to the share treated"
    sizes = (f"{found[f'effective_{arm}']:,.0f} {arm}" for arm in ("treated", "untreated"))
    yield "Effective sample size", ", ".join(sizes)


def _clipping(count: float, lower: float, upper: float) -> str:
    if not count:
        return "none clipped"
    limits = f"between {lower:.3g} and {upper:.4g}" if lower else f"at or below {upper:.4g}"
    return f"{count:,} clipped, to keep all {limits}"


def overlap_caution(effect: "Effect") -> str | None:
    """Who, if anyone, the data say almost nothing about."""
    sample, plan = effect._analysis.sample, effect._analysis.plan
    propensity = effect._typical_split.predictions.treatment if plan.held_out else None
    return OverlapCheck(sample, plan.population, closely=True).caution(propensity)


def _cautions(effect: "Effect") -> Iterator[str]:
    analysis, found = effect._analysis, effect.diagnostics
    sample = analysis.sample
    if gap := overlap_caution(effect):
        yield gap
    if sample.clusters is not None:
        fewest = min(sample.count((sample.a == arm) & sample.observed) for arm in (0, 1))
        if fewest < FEW_CLUSTERS:
            yield f"One arm has only {fewest} clusters, so the interval may be too narrow."
    if analysis.method.weighs:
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
    if analysis.machine_learning and not analysis.plan.held_out:
        yield "A learner that is scored on its own training rows can bias the result."
