"""The results of a simulation study, and the measures of an estimator's performance."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from . import table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Study:
    """What `simulate` found. It prints each measure with its Monte Carlo standard error.

    Attributes
    ----------
    results
        A row for each replicate and estimator: `estimate`, `se`, `lower`, `upper`, `truth`, and
        the `error` message if it failed.
    """

    def __init__(self, results: pd.DataFrame) -> None:
        self.results = results

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each estimator, over the replicates in which it succeeded.

        The columns are `mean`, `bias`, `sd`, `mean_se`, `rmse` and `coverage` (of 95% intervals),
        their Monte Carlo standard errors (`bias_mcse` and so on), and the number that `failed`.
        A coverage of exactly 0 or 1 has an estimated error of 0, which understates the doubt, so
        the printed table gives the count instead.
        """
        groups = self.results.groupby("estimator", sort=False)
        rows = {name: dict(_measures(runs)) for name, runs in groups}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("estimator")

    def runs(self, name: str) -> pd.DataFrame:
        """One estimator's successful replicates."""
        if name not in self.summary.index:
            raise ValueError(f"No estimator is named {name!r}. There are {[*self.summary.index]}.")
        return self.results[(self.results["estimator"] == name) & self.results["error"].isna()]

    def plot(self, names: list[str] | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw each estimator's sampling distribution, one above another, against the truth."""
        from .plots import plot_distributions

        return plot_distributions(
            {name: self.runs(name) for name in names or self.summary.index}, ax
        )

    def plot_intervals(self, name: str, first: int = 100, ax: "Axes | None" = None) -> "Axes":
        """Draw one estimator's first intervals, marking those that miss the truth."""
        from .plots import plot_intervals

        return plot_intervals(name, self.runs(name), first, self.summary.loc[name], ax)

    def __repr__(self) -> str:
        return table.as_text(self.summary, self.results)

    def _repr_html_(self) -> str:
        return table.as_html(self.summary, self.results)


def _measures(runs: pd.DataFrame) -> Iterator[tuple[str, float]]:
    """Performance measures. Each is a mean or the root of one, which gives its error."""
    good = runs[runs["error"].isna()]
    error = good["estimate"] - good["truth"]
    covered = (good["lower"] <= good["truth"]) & (good["truth"] <= good["upper"])
    yield "mean", good["estimate"].mean()
    for name, value, terms, is_root in [
        ("bias", error.mean(), error, False),
        ("sd", error.std(), (error - error.mean()) ** 2, True),
        ("mean_se", good["se"].mean(), good["se"], False),
        ("rmse", (error**2).mean() ** 0.5, error**2, True),
        ("coverage", covered[good["se"].notna()].mean(), covered[good["se"].notna()], False),
    ]:
        yield name, value
        yield f"{name}_mcse", terms.sem() / (2 * value if is_root and value else 1)
    yield "failed", len(runs) - len(good)
