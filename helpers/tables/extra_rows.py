"""Rows that are not people: units under the header, and totals or notes at the foot."""

import re

import numpy as np
import pandas as pd

from .decimals import MISSING, NUMBER
from .layout import SAMPLE_ROWS

FOOTER_ROWS = 20
SUMMARY_ROWS = 3  # how far from the end to look for totals that have no label
CONVINCING = 3  # values beyond the first two in a sum, since 1 + 2 = 3 happens by chance


def _texts(cells: pd.Series) -> list[str]:
    """The cells that are not missing, as text."""
    return [text for text in map(str, cells.dropna()) if text not in MISSING]


def _holds_numbers(cells: pd.Series) -> bool:
    texts = _texts(cells.head(SAMPLE_ROWS))
    return bool(texts) and all(map(NUMBER.fullmatch, texts))


def refuse_second_header(table: pd.DataFrame) -> None:
    """Units or labels under the column names would turn every column of numbers into text."""
    first = _texts(table.iloc[0]) if len(table) > 2 else []
    if first and not any(re.match(r"[-+<>]?[.,]?\d", text) for text in first):
        spoiled = [
            name for name in table if _texts(table[name][:1]) and _holds_numbers(table[name][1:])
        ]
        if len(spoiled) > 1:
            raise ValueError(
                f"The row under the column names holds words, such as {table[spoiled[0]][0]!r} in "
                f"{spoiled[0]!r}, above columns of numbers. If they are units or labels, remove it."
            )


def drop_footer(table: pd.DataFrame) -> pd.DataFrame:
    """Leave out closing rows labelled Total or Source, and any mean or note under numbers."""
    end = len(table)
    while end > max(1, len(table) - FOOTER_ROWS) and table.shape[1] > 1:
        label, *others = _texts(table.iloc[end - 1]) or [""]
        if str(table.iat[end - 1, 0]) != label:
            break
        above = table.iloc[: end - 1, 0]
        is_total = re.fullmatch(r"(grand )?totals?:?|sum", label, re.I) and label not in set(above)
        is_words = not re.fullmatch(r"\S*\d\S*", label)
        is_note = (is_words and not others) or re.fullmatch(r"(mean|average|sd):?", label, re.I)
        is_marked_note = not others and re.match(r"(notes?|sources?):|\W+( |$)", label, re.I)
        if not (is_total or is_marked_note or (is_note and _holds_numbers(above.head(end // 2)))):
            break
        end -= 1
    return table.iloc[:end].copy() if end < len(table) else table


def ends_with_totals(table: pd.DataFrame) -> bool:
    """Whether the last row adds up the others, whatever its label. If in doubt, an error."""
    numeric = table.select_dtypes("number")
    numbers = numeric.to_numpy(float)
    known = np.isfinite(numbers)
    numbers = np.where(known, numbers, 0)
    for position in range(max(2, len(table) - SUMMARY_ROWS), len(table)):
        row, above, filled = numbers[position], numbers[:position], known[position]
        total, count = above.sum(axis=0), known[:position].sum(axis=0)
        sums = np.isclose(row, total, rtol=0.005, atol=0)  # it may be rounded for display
        # Values of both signs cancel, so their sum can look like one more of them.
        low, high = above.min(axis=0), above.max(axis=0)
        sums &= np.abs(row) > np.maximum(-low, high) * np.where(low * high < 0, 2, 1)
        means = filled & (count > 1) & np.isclose(row * count, total, rtol=1e-6, atol=0)
        means[means] = (above[:, means] != row[means]).all(axis=0)
        if not (sums | means).any():
            continue
        terms = np.count_nonzero(above, axis=0)
        convincing = (terms[sums] - 2).sum() >= CONVINCING
        explained = (sums | means | (terms < 2))[filled].all()
        gaps = table.iloc[position].isna() & table.iloc[:position].notna().all()
        if position == len(table) - 1 and convincing and explained and gaps.sum() + sums.sum() > 1:
            return True
        if convincing or (explained and gaps.iloc[0]):
            column = (sums | means).argmax()
            raise ValueError(
                f"A row at its foot may not be a person: its {row[column]:.10g} in "
                f"{numeric.columns[column]!r} is the sum or the mean of the values above. Delete "
                "it or, if it is a person's, move it to the top."
            )
    return False
