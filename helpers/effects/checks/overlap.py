"""Refuse an effect that the data cannot reach, and describe the smaller gaps."""

from collections.abc import Iterable

import numpy as np

from ...columns import list_some
from ...estimate import NotIdentifiedError
from ..sample import Sample
from .gaps import Gap, GapSearch

OVERRIDE = "To see what goes wrong without overlap, pass check_overlap=False."


class OverlapCheck:
    """Everyone in the target population needs a match, with a known outcome, in each arm.

    The covariates are searched at once, before any model is fitted.
    """

    def __init__(self, sample: Sample, population: str, refuse: bool) -> None:
        self.sample, self.everyone, self.refuse = sample, population == "all", refuse
        target = sample.a | self.everyone
        self.arms = GapSearch(sample, ~sample.a, target, mutual=self.everyone)
        self.gaps = list(self.arms.in_covariates())
        self._refuse_if_decisive()
        self.unobserved: list[tuple[Gap, int]] = []  # with the arm whose outcomes are missing
        for arm in (1, 0):
            members = sample.a == arm
            if sample.observed[members].all():
                continue
            search = GapSearch(sample, members & sample.observed, target, mutual=False)
            if not (gap := _widest(search.in_covariates())):
                continue
            self.unobserved.append((gap, arm))
            if refuse and gap.decisive:
                raise NotIdentifiedError(
                    f"{self._describe(gap, arm)} No model can recover those outcomes. Restrict the "
                    "data, by their covariates, to people whose outcome could have been recorded, "
                    f"or leave out a covariate that only marks who was followed up. {OVERRIDE}"
                )

    def check_propensities(self, held_out: np.ndarray) -> None:
        """Try the treatment model's own ranking, which may have found a subtler rule."""
        self.gaps += self.arms.in_ranking(held_out)
        self._refuse_if_decisive()

    def caution(self) -> str | None:
        """A sentence for the summary about the widest gap, if there is one."""
        if gap := _widest(self.gaps):
            text = self._describe(gap)
        elif self.unobserved:
            text = self._describe(*max(self.unobserved, key=lambda pair: pair[0].share))
        else:
            return None
        return f"{text} For them the estimate is an extrapolation, which the interval ignores."

    def _refuse_if_decisive(self) -> None:
        if self.refuse and (gap := _widest(self.gaps)) and gap.decisive:
            or_treated = ', or try population="treated"' if self.everyone else ""
            raise NotIdentifiedError(
                f"The arms do not overlap. {self._describe(gap)} Leave out any covariate that is "
                "an identifier or a consequence of treatment, or restrict the data to people who "
                f"could have had either treatment{or_treated}. {OVERRIDE}"
            )

    def _describe(self, gap: Gap, unobserved_arm: int | None = None) -> str:
        sample = self.sample
        gap = gap._replace(covariates=gap.covariates or self.arms.drivers(gap))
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
        values = sample.columns[name]
        if name in sample.levels:
            return f"those whose {name!r} is {list_some(values[gap.rows].unique())}"
        low, high = values[gap.rows].min(), values[gap.rows].max()
        one_end = low > np.quantile(values, 0.001) or high < np.quantile(values, 0.999)
        if one_end and sample.data[name].dtype.kind in "biuf":
            span = f"{low:g}" if low == high else f"from {low:g} to {high:g}"
            return f"those whose {name!r} is {span}"
    return None
