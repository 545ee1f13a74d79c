"""Pictures of a simulation study."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..figures.style import COLORS


def plot_distributions(runs: dict[str, pd.DataFrame], ax: Axes | None) -> Axes:
    """A histogram for each estimator, with its mean and two Monte Carlo errors either side."""
    ax = ax or plt.subplots(figsize=(6.4, 1.5 + 0.65 * len(runs)))[1]
    everything = pd.concat(runs.values())
    edges = np.histogram_bin_edges(everything["estimate"], bins=60)
    for position, run in enumerate(runs.values()):
        floor, estimates = -position, run["estimate"]
        counts, _ = np.histogram(estimates, edges)
        heights = floor + 0.8 * counts / counts.max()
        ax.stairs(heights, edges, baseline=floor, fill=True, color=COLORS.sky)
        truth = ax.vlines(run["truth"].iloc[0], floor - 0.1, floor + 0.9, COLORS.truth, "--")
        mean = ax.errorbar(
            estimates.mean(), floor, xerr=2 * estimates.sem(), fmt="o", ms=5, color=COLORS.red
        )
    ax.set_yticks(0.3 - np.arange(len(runs)), labels=list(runs), parse_math=False)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.set_xlabel("Estimate")
    labels = ["Truth", "Mean ± 2 Monte Carlo errors"]
    ax.legend([truth, mean], labels, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, fontsize=9)
    return ax


def plot_intervals(
    name: str, run: pd.DataFrame, first: int, summary: pd.Series, ax: Axes | None
) -> Axes:
    """The first intervals side by side, under the coverage over all the replicates."""
    shown = run.dropna(subset="se").head(first)
    if shown.empty:
        raise ValueError(f"{name!r} gave no intervals. Make it return an Estimate with an se.")
    ax = ax or plt.subplots()[1]
    missed = (shown["lower"] > shown["truth"]) | (shown["upper"] < shown["truth"])
    for rows, color, marker in [
        (shown[~missed], COLORS.sky, "."),
        (shown[missed], COLORS.red, "x"),
    ]:
        ax.vlines(rows["replicate"] + 1, rows["lower"], rows["upper"], color, linewidth=1.2)
        ax.plot(rows["replicate"] + 1, rows["estimate"], marker, color=color, markersize=4)
    ax.axhline(shown["truth"].iloc[0], color=COLORS.truth, linestyle="--", linewidth=1.2)
    coverage = f"{summary['coverage']:.1%} ± {summary['coverage_mcse']:.1%}"
    if summary["coverage"] in (0, 1):  # an estimated error of zero would claim certainty
        count = run["se"].count()
        coverage = f"{summary['coverage'] * count:,.0f} of {count:,}"
    ax.set_title(f"{name}\n{coverage} cover the truth", parse_math=False)
    ax.set(xlabel="Replicate (× misses the dashed truth)", ylabel="Estimate and 95% interval")
    return ax
