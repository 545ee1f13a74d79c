"""How a Study prints, in a terminal and in a notebook."""

import math
import re
from html import escape

import pandas as pd

HEADINGS = {
    "bias": "bias",
    "sd": "SD",
    "mean_se": "mean SE",
    "rmse": "RMSE",
    "coverage": "coverage",
}


def as_text(summary: pd.DataFrame, results: pd.DataFrame) -> str:
    """The measures with their Monte Carlo errors, above a note on the replicates."""
    return f"{_cells(summary).to_string()}\n{_note(results)}"


def as_html(summary: pd.DataFrame, results: pd.DataFrame) -> str:
    """The same for a notebook."""
    table = _cells(summary).to_html(border=0, classes="study")
    table = re.sub(r"± ([\d.]+)</td>", r"<small>±&nbsp;\1</small></td>", table)
    return f"{table}<p><small>{escape(_note(results))}</small></p>"


def _cells(summary: pd.DataFrame) -> pd.DataFrame:
    summary = summary.rename_axis(None)
    table = pd.DataFrame(index=summary.index)
    for measure, heading in HEADINGS.items():
        if summary[measure].notna().any():
            table[heading] = _with_errors(summary, measure)
    return table.assign(failed=summary["failed"]) if summary["failed"].any() else table


def _note(results: pd.DataFrame) -> str:
    errors = results["error"].dropna()
    note = f"{results['replicate'].nunique():,} replicates; ± one Monte Carlo error."
    if len(errors):
        return f"{note} Failures are left out. The commonest was {errors.mode()[0]}"
    return note


def _with_errors(summary: pd.DataFrame, measure: str) -> list[str]:
    """Format a column, to the decimal place at which a typical Monte Carlo error begins."""
    typical = summary["bias_mcse"][summary["sd"] > 1e-9 * summary["mean"].abs()].median()
    places = 3
    if measure != "coverage" and typical > 0:
        places = max(0, -math.floor(math.log10(typical / 2)))
    return [
        "" if math.isnan(value) else f"{value:z.{places}f} ± {error:.{places}f}"
        for value, error in zip(summary[measure], summary[f"{measure}_mcse"], strict=True)
    ]
