"""Refuse an effect that the data cannot reach, and describe the smaller gaps."""

from collections.abc import Iterable

import numpy as np

from ...columns import list_some
from ...estimate import NotIdentifiedError
from ..sample import Sample
from .gaps import Gap, GapSearch

ROWS_PER_ARM = 2000  # every analysis pays for this look
CLOSER_LOOK = 2_000_000  # values per arm, when someone reads the summary
OVERRIDE = "To see what goes wrong without overlap, pass check_overlap=False."


class OverlapCheck:
    """Judges a sample's overlap in the population "all" or "treated"."""

    def __init__(self, sample: Sample, population: str, closely: bool = False) -> None:
        self.sample, self.everyone = sample, population == "all"
        self.target = sample.a | self.everyone
        self.rows = max(ROWS_PER_ARM, closely * CLOSER_LOOK // max(len(sample.names), 10))
        self.arms = GapSearch(sample, ~sample.a, self.target, self.everyone, self.rows)

    def check_covariates(self) -> None:
        """Before any model is fitted: everyone needs a match, with an outcome, in each arm."""
        self._refuse(_widest(self.arms.in_covariates()))
        for arm, gap in self._unobserved():
            if gap.decisive:
                raise NotIdentifiedError(
                    f"{self._describe(gap, arm)} No model can recover those outcomes. Restrict the "
                    "data, by their covariates, to people whose outcome could have been recorded, "
                    f"or leave out a covariate that only marks who was followed up. {OVERRIDE}"
                )

    def check_propensities(self, held_out: np.ndarray) -> None:
        """Try the treatment model's own ranking, which may have found a subtler rule."""
        self._refuse(_widest(self.arms.in_ranking(held_out)))

    def caution(self, held_out: np.ndarray | None) -> str | None:
        """A sentence for the summary about the widest gap, if there is one."""
        gaps = list(self.arms.in_covariates())
        gaps += [] if held_out is None else self.arms.in_ranking(held_out)
        if gap := _widest(gaps):
            text = self._describe(gap)
        elif unobserved := self._unobserved():
            arm, gap = max(unobserved, key=lambda pair: pair[1].share)
            text = self._describe(gap, arm)
        else:
            return None
        return f"{text} For them the estimate is an extrapolation, which the interval ignores."

    def _unobserved(self) -> list[tuple[int, Gap]]:
        """For each arm, the widest gap that missing outcomes leave in it."""
        sample, found = self.sample, []
        for arm in (1, 0):
            members = sample.a == arm
            if not sample.observed[members].all():
                search = GapSearch(sample, members & sample.observed, self.target, False, self.rows)
                found += [(arm, gap)] if (gap := _widest(search.in_covariates())) else []
        return found

    def _refuse(self, gap: Gap | None) -> None:
        if gap and gap.decisive:
            raise NotIdentifiedError(
                f"The arms do not overlap. {self._describe(gap)} Leave out any covariate that is "
                "an identifier or a consequence of treatment, or restrict the data to people who "
                "could have had either treatment"
                + (', or try population="treated". ' if self.everyone else ". ")
                + OVERRIDE
            )

    def _describe(self, gap: Gap, unobserved_arm: int | None = None) -> str:
        sample = self.sample
        lacking = f"in the other arm of {sample.treatment!r}"
        if unobserved_arm is not None:
            lacking = f"with {sample.describe_arm(unobserved_arm)} and a known {sample.outcome!r}"
        share = f"About {gap.share:.0%} of the {'people' if self.everyone else 'treated'}"
        if who := _who(sample, gap):
            return f"{share}, {who}, have almost nobody like them {lacking}."
        columns = f"column{'s' * (len(gap.covariates) > 1)} {list_some(gap.covariates)}"
        return f"{share} have almost nobody like them {lacking}, judging by the {columns}."


def _widest(gaps: Iterable[Gap]) -> Gap | None:
    """The first gap, and so the simplest, that is about as wide as any. Decisive ones win."""
    gaps = list(gaps)
    gaps = [gap for gap in gaps if gap.decisive] or gaps
    widest = max((gap.share for gap in gaps), default=0)
    return next((gap for gap in gaps if gap.share >= 0.8 * widest), None)


def _who(sample: Sample, gap: Gap) -> str | None:
    """The values that mark out a gap, if they can be listed."""
    name, *others = gap.covariates
    if not others and gap.share < 0.9:
        if name in sample.categories:
            return (
                f"those whose {name!r} is {list_some(sample.categories[name][gap.rows].unique())}"
            )
        values = sample.x[:, sample.numeric[name]]
        low, high = values[gap.rows].min(), values[gap.rows].max()
        one_end = low > np.quantile(values, 0.001) or high < np.quantile(values, 0.999)
        if one_end and sample.data[name].dtype.kind in "biuf":
            span = f"{low:g}" if low == high else f"from {low:g} to {high:g}"
            return f"those whose {name!r} is {span}"
    return None
