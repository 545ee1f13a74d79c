"""What an analysis really adjusts for, which may be less than its list of covariates."""

import textwrap
from typing import Any

import pandas as pd

from ..scoring import Analysis

MOST_UNSEEN = 0.2  # the share of rows whose level may be found in no other cluster


class Adjustment:
    """The covariates that one estimator's outcome and treatment models use.

    The censoring model does not count, since it does nothing about confounding.
    """

    def __init__(self, analysis: Analysis) -> None:
        sample, models = analysis.sample, analysis.models
        self.by_role = {role: models[role].covariates for role in models if role != "censoring"}
        anywhere = set().union(*self.by_role.values())
        self.used = [name for name in sample.covariates if name in anywhere]
        self.unused = [name for name in sample.covariates if name not in anywhere]

    def describe(self) -> str:
        """Such as "age, sex (the treatment model omits sex)"."""
        omissions = [
            f"the {role} model omits {shorten(omitted)}"
            for role, names in self.by_role.items()
            if (omitted := [name for name in self.used if name not in names])
        ]
        return (shorten(self.used) or "nothing") + (
            f" ({'; '.join(omissions)})" if omissions else ""
        )

    def describe_unused(self) -> str:
        """Such as "sex, which no outcome or treatment model uses"."""
        return f"{shorten(self.unused)}, which no {' or '.join(self.by_role)} model uses"


def check_diagram(analysis: Analysis) -> None:
    """The covariates in use must be a valid set, and so must those of at least one model."""
    diagram: Any = analysis.plan.diagram
    if diagram is None:
        return
    if not hasattr(diagram, "check"):
        raise ValueError('diagram must be a Diagram, such as helpers.Diagram("L -> A; A -> Y").')
    adjustment = Adjustment(analysis)
    roles = analysis.sample.treatment, analysis.sample.outcome
    hint = f"diagram.adjustment_sets({roles[0]!r}, {roles[1]!r}) lists valid sets."
    if not (verdict := diagram.check(*roles, adjust=adjustment.used)):
        if adjustment.unused:
            hint = f"Not adjusted for: {adjustment.describe_unused()}. {hint}"
        raise ValueError(f"The diagram rules out these covariates. {verdict}\n{hint}")
    if not any(diagram.check(*roles, adjust=names) for names in adjustment.by_role.values()):
        raise ValueError(
            "The diagram rules out these covariates, because neither model has a valid set of "
            f"its own: {adjustment.describe()}. Put a whole set into both formulas.\n{hint}"
        )


def refuse_cluster_labels(analysis: Analysis) -> None:
    """A model learns nothing about a label that is held out whenever its one cluster is."""
    sample = analysis.sample
    if sample.clusters is None:
        return
    split = [model for model in analysis.models.values() if analysis.plan.splits(model.is_learner)]
    for name in [n for m in split for n in m.covariates if n in [*m.labels, sample.cluster]]:
        codes = pd.factorize(sample.columns[name])[0]
        clusters_per_level = pd.Series(sample.clusters).groupby(codes).transform("nunique")
        if (share := (clusters_per_level == 1).mean()) > MOST_UNSEEN:
            cause = f"For {share:.0%} of the rows, its level is found in only one cluster."
            raise ValueError(
                f"The covariate {name!r} cannot be adjusted for with cluster={sample.cluster!r}. "
                + ("It names the clusters." if name == sample.cluster else cause)
                + " Whole clusters are held out, so the models never see the level that they must "
                "predict for. Either keep cluster= and replace this covariate with features that "
                "several clusters share, such as size or region; or, if each level has both "
                "treatments, keep it as a category and drop cluster=, or use formulas, unsplit."
            )


def shorten(names: list) -> str:
    """A list for the summary, cut off after a few lines."""
    return textwrap.shorten(", ".join(map(str, names)), 300)
