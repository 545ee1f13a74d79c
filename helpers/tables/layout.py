"""Where the table lies in a file: its separator, its header, and its rows and columns."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import pandas as pd

from .decimals import MISSING

SAMPLE_ROWS = 1000
_NUMBER = re.compile(r"[-+]?[\d.,]*\d")


def find_separator(text: str) -> str:
    """The separator that gives the most rows the same number of cells."""
    if declared := re.match(r'"?sep=(.)"?\s', text):
        return declared[1]
    start = text[:1_000_000]
    if all(re.fullmatch(r"-?\d+(,\d+)?|", line) for line in start.splitlines()[1:]) and (
        not re.match(r".*[,;\t|]", start)
    ):
        return ";"  # a single column, perhaps with decimal commas

    def agreement(separator: str) -> int:
        rows = csv.reader(io.StringIO(start, newline=None), delimiter=separator)
        try:
            widths = [len(row) for row in islice(rows, 100) if any(row)]
        except csv.Error:
            return 0
        width, count = Counter(widths).most_common(1)[0] if widths else (0, 0)
        return count if width > 1 else 0

    scores = {separator: agreement(separator) for separator in "\t;|,"}  # ties go to the first
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def find_header(rows: list[list[str]], header_row: int | None) -> int:
    """The position of the first row that is as wide as the table below it."""
    filled = [{column for column, cell in enumerate(row) if cell} for row in rows]
    if not any(filled):
        raise ValueError("It is empty.")
    if header_row is not None:
        if not (1 <= header_row <= len(rows) and filled[header_row - 1]):
            raise ValueError(f"Row {header_row} holds no column names. Rows count from 1.")
        return header_row - 1
    uses = Counter(column for columns in filled for column in columns)
    half = sum(map(bool, filled)) / 2
    # Row labels, as R and pandas write them, make a first column with no name.
    need_names = {column for column in uses if uses[column] > half} - {min(uses)}
    widest = max(map(len, filled))
    for position, columns in enumerate(filled):
        cells = [cell for cell in rows[position] if cell]
        if not cells or cells[0].endswith(":"):
            continue
        if need_names <= columns and (need_names or len(cells) > widest / 2):
            if all(_NUMBER.fullmatch(cell) for cell in cells):
                raise ValueError(
                    f"Row {position + 1} holds numbers where column names should be. Add a row of "
                    f"names or, if these are the names, use the option header_row={position + 1}."
                )
            return position
        set_apart = cells[0].startswith("#") or not any(filled[position + 1 : position + 2])
        if len(cells) > widest / 2 and not set_apart:
            break
    raise ValueError(
        "It is unclear which row holds the column names. Give every column a name and remove the "
        "rows above them, or use the `header_row` option."
    )


def name_columns(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Name the columns. Drop empty rows, repeats of the header, and empty unnamed columns."""
    width = max(table.shape[1], len(names))
    table, names = table.reindex(columns=range(width)), names + [""] * (width - len(names))
    blank = table.isna() | table.eq("")
    keep = ~blank.all(axis=1) & ~(table.eq(names) | (blank & [not n for n in names])).all(axis=1)
    labels: dict[str, int] = {}
    for position, name in enumerate(names):
        if name or not blank.loc[keep, position].all():
            label, copies = name or f"Unnamed: {position}", 0
            while label in labels or (copies and label in names):
                copies += 1
                label = f"{name}.{copies}"
            labels[label] = position
    table = table.loc[keep, list(labels.values())]
    return table.set_axis(list(labels), axis=1).reset_index(drop=True)


def _texts(cells: pd.Series) -> list[str]:
    """The cells that are not missing, as text."""
    return [text for text in map(str, cells.dropna()) if text not in MISSING]


def _holds_numbers(cells: pd.Series) -> bool:
    texts = _texts(cells.head(SAMPLE_ROWS))
    return bool(texts) and all(map(_NUMBER.fullmatch, texts))


def drop_footer(table: pd.DataFrame) -> pd.DataFrame:
    """Leave out a closing row of totals, and means or notes under a first column of numbers."""
    end = len(table)
    while end > max(1, len(table) - 20) and table.shape[1] > 1:
        label, *others = _texts(table.iloc[end - 1]) or [""]
        if str(table.iat[end - 1, 0]) != label:
            break
        above = table.iloc[: end - 1, 0]
        is_total = re.fullmatch(r"(grand )?totals?:?|sum", label, re.I) and label not in set(above)
        is_words = not re.fullmatch(r"\S*\d\S*", label)
        is_note = (is_words and not others) or re.fullmatch(r"(mean|average|sd):?", label, re.I)
        if not (is_total or (is_note and _holds_numbers(above.head(end // 2)))):
            break
        end -= 1
    return table.iloc[:end].copy() if end < len(table) else table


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
