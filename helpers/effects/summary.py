"""What an Effect says about itself, in a terminal and in a notebook."""

import textwrap
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

import numpy as np

from ..estimate import Estimate
from ..figures.html import as_text_only
from .cautions import cautions
from .checks.adjustment import Adjustment, shorten
from .formulas import FormulaModel
from .scoring import Analysis, Split

Line = tuple[str, str]


class Summary(NamedTuple):
    title: str
    lines: list[Line]

    def as_text(self) -> str:
        """Two columns that fit a terminal."""
        indent = " " * (max(len(label) for label, _ in self.lines) + 4)
        wrapped = [self.title]
        for label, text in self.lines:
            heading = f"  {label}".ljust(len(indent))
            wrapped += textwrap.wrap(text, 80, initial_indent=heading, subsequent_indent=indent)
        return "\n".join(wrapped)

    def as_html(self) -> str:
        """A table for a notebook."""
        left = 'style="text-align: left; white-space: normal"'
        heading = 'scope="row" style="text-align: left; vertical-align: top; white-space: nowrap"'
        rows = "".join(
            f"<tr><th {heading}>{escape(label)}</th><td {left}>{escape(text)}</td></tr>"
            for label, text in self.lines
        )
        title = f'<thead><tr><th colspan="2" {left}>{escape(self.title)}</th></tr></thead>'
        return as_text_only(f'<table class="dataframe">{title}<tbody>{rows}</tbody></table>')


def describe(
    analysis: Analysis,
    split: Split,
    difference: Estimate,
    means: tuple[Estimate, Estimate],
    found: dict[str, float],
) -> Summary:
    """The results, the design, the fit and any cautions. `found` holds the diagnostics."""
    sample = analysis.sample
    word = "Risk" if sample.binary else "Mean"
    results = {"difference": difference, "if treated": means[1], "if untreated": means[0]}
    lines = [
        (f"{word} {name}", Estimate.__repr__(value) if value.has_se else f"{value.estimate:.4g}")
        for name, value in results.items()
    ]
    lines += _people(analysis, found)
    lines += [
        ("Folds", _folds(analysis, split, found["repeats"])),
        ("Standard error", _error(analysis, split)),
    ]
    lines += _models(analysis, split, found)
    lines += [("Caution", text) for text in cautions(analysis, split, found)]
    title = f"{analysis.method.title}: effect of {sample.treatment} on {sample.outcome}"
    return Summary(title, lines)


def _people(analysis: Analysis, found: dict[str, float]) -> Iterator[Line]:
    sample, plan, method, *_ = analysis
    treated = f"{sample.describe_arm(1)} ({found['treated']:,} rows)"
    yield "Compared", f"{treated} with {sample.describe_arm(0)} ({found['untreated']:,} rows)"
    population = "everyone in the rows used" if plan.population == "all" else "the treated"
    whole = found["rows"] if plan.population == "all" else found["treated"]
    if unreachable := whole - analysis.target.sum():
        population += f", except {unreachable:,} at levels that one arm lacks"
    yield "Population", population
    rows = f"{found['rows']:,} of {len(sample.data):,}"
    if sample.clusters is not None:
        rows += f", in {sample.clusters.max() + 1:,} clusters"
    if found["rows"] < len(sample.data) and analysis.view != "one fold":
        rows += f"; the rest had other values of {sample.treatment}"
    yield "Rows used", rows
    if found["missing_outcomes"]:
        how = "weighted for by the censoring model" if method.weighs else "predicted"
        assuming = "assuming they are missing at random given treatment and covariates"
        yield "Missing outcomes", f"{found['missing_outcomes']:,}, {how}, {assuming}"
    adjustment = Adjustment(analysis)
    yield "Adjusted for", adjustment.describe()
    if adjustment.unused:
        yield "Not adjusted for", adjustment.describe_unused()
    if labels := [name for name in adjustment.used if name in sample.levels]:
        levels = [f"{name} ({len(sample.levels[name])} levels)" for name in labels]
        yield "Taken as labels", shorten(levels)


def _folds(analysis: Analysis, split: Split, repeats: float) -> str:
    if analysis.view == "one fold":
        return "one, with models trained on the others"
    if not analysis.held_out:
        return "not used: models were fitted to all rows"
    text = f"{len(np.unique(split.predictions['fold']))}, cross-fitted"
    return f"{text}; median of {repeats} repeats" if repeats > 1 else text


def _error(analysis: Analysis, split: Split) -> str:
    if split.influence is None:
        if analysis.has_learner and not analysis.method.doubly_robust:
            return "none is valid with machine learning; use aipw or tmle"
        return "none is valid, because the outcome formula separates the outcomes"
    text = "from the spread of the scores"
    if analysis.view == "naive":
        text = "naive: treats the fitted models as known"
    elif analysis.view == "one fold":
        text += " in this one fold"
    elif analysis.floored:
        text += ", and no less than the weights predict"
    elif analysis.stacked:
        text = "sandwich, allowing for the fitted coefficients"
    if analysis.sample.clusters is not None:
        text += f"; clustered by {analysis.sample.cluster}"
    return text


def _models(analysis: Analysis, split: Split, found: dict[str, float]) -> Iterator[Line]:
    for role, model in analysis.models.items():
        rows = "held-out" if analysis.plan.splits(model.is_learner) else "in-sample"
        if role == "outcome":
            fit = f"{rows} R² {found['outcome_r2']:z.2f}"
        elif role == "treatment":
            fit = f"{rows} AUC {found['treatment_auc']:.2f}"
        else:
            fit = f"the lowest chance of a known outcome is {found['min_chance_observed']:.2f}"
            if found["clipped_censoring"]:
                fit += f"; {found['clipped_censoring']:,} of these chances clipped"
        yield f"{role.title()} model", f"{model.description}; {fit}"
        if isinstance(model, FormulaModel):
            yield f"  its {len(model.terms):,} terms", shorten(model.terms)
    if split.weights is not None:
        span = f"propensities from {found['min_propensity']:z.3f} to {found['max_propensity']:z.3f}"
        yield "Overlap", f"{span}; {_clipping(found['clipped'], *split.weights.limits)}"
        sizes = (f"{found[f'effective_{arm}']:,.0f} {arm}" for arm in ("treated", "untreated"))
        yield "Effective sample size", ", ".join(sizes)


def _clipping(count: float, lower: float, upper: float) -> str:
    if not count:
        return "none clipped"
    limits = f"between {lower:.3g} and {upper:.4g}" if lower else f"at or below {upper:.4g}"
    return f"{count:,} clipped, to keep all {limits}"
