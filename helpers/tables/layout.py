"""Where the table lies in a file: its header, and its rows and columns."""

import unicodedata
from collections import Counter
from typing import Any

import pandas as pd

from .decimals import NUMBER

SAMPLE_ROWS = 1000


def trimmed(cell: Any) -> Any:
    """Text without outer spaces, and with one spelling of each accent."""
    return unicodedata.normalize("NFC", cell.strip()) if isinstance(cell, str) else cell


def cell_text(cell: Any) -> str:
    """Any cell as text, where 7.0 is "7" and an empty cell is blank."""
    if pd.isna(cell):
        return ""
    return trimmed(str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell))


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
            if all(NUMBER.fullmatch(cell) for cell in cells):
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
