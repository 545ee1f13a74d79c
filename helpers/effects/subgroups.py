"""The effect within each level of a covariate, from the models that were fitted to everyone."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from ..estimate import NotIdentifiedError
from .checks.adjustment import Adjustment
from .contrasts import DIFFERENCE, as_row, contrast
from .scoring import Analysis, Split, Splits

MOST_SUBGROUPS = 50


def effect_by(analysis: Analysis, splits: Splits, name: Hashable) -> pd.DataFrame:
    """A row for each level, then for each level's difference from the first."""
    rows, gaps, clusters = {}, {}, analysis.sample.clusters
    for number, (level, members) in enumerate(_subgroups(analysis, name).items()):
        scored = Splits(analysis._replace(included=members, view="whole"), splits.predictions)
        effect = rows[str(level)] = contrast(scored, clusters, DIFFERENCE)
        if not effect.has_se:
            raise NotIdentifiedError(scored[0].why_no_se)
        effect.df = min(effect.df, analysis.sample.count(members) - 1)
        if number == 0:
            first, reference = level, scored
        else:
            gap = contrast(map(_minus, scored, reference), clusters, DIFFERENCE)
            gap.df = min(effect.df, rows[str(first)].df)
            gaps[f"{level} minus {first}"] = gap
    rows |= gaps
    return pd.DataFrame([as_row(row) for row in rows.values()], pd.Index(rows, name=name))


def _minus(one: Split, other: Split) -> Split:
    """Scores for the gap between two subgroups."""
    assert one.influence is not None and other.influence is not None
    scores, influence = one.scores - other.scores, one.influence - other.influence
    return one._replace(scores=scores, influence=influence, sensitivity=None)


def _subgroups(analysis: Analysis, name: Hashable) -> dict[Hashable, np.ndarray]:
    """Who is at each level. Refuses subgroups about which the analysis cannot speak."""
    sample, formula = analysis.sample, analysis.stacked.get("outcome")
    if name not in Adjustment(analysis).used:
        raise ValueError(
            f"{name!r} was not adjusted for, so the arms may not be comparable within its levels. "
            "Add it to the covariates, and to any formulas."
        )
    column = sample.columns[name] if name in sample.levels else sample.frame()[name]
    codes, levels = pd.factorize(column, sort=True)
    if len(levels) > MOST_SUBGROUPS:
        raise ValueError(
            f"{name!r} has {len(levels):,} values, and the limit is {MOST_SUBGROUPS}. Group them "
            "with pandas.cut, and add that column to the covariates."
        )
    groups = {level: (codes == code) & analysis.included for code, level in enumerate(levels)}
    for level, members in groups.items():
        for arm in (1, 0):
            if sample.count(members & sample.observed & (sample.a == arm)) < 2:
                raise NotIdentifiedError(
                    f"Where {name!r} is {level!r}, the arm {sample.describe_arm(arm)} has fewer "
                    "than two independent outcomes. Merge that level with another."
                )
        if formula and not analysis.method.weighs and not formula.effect_can_differ(members):
            raise ValueError(
                f"outcome_model does not let the effect differ by {name!r}, so the subgroups would "
                f"only repeat its assumptions. Add {sample.treatment}:C({name}), or use aipw."
            )
    return groups
