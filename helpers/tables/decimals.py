"""Turn a table's text into numbers, whichever decimal mark its author uses."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

MISSING = {"", ".", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"}
NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")  # roughly, with either decimal mark
_SPACES = " \u00a0\u202f'’"  # which can also group thousands
_CODE = re.compile(r"0\d+|\d{16,}")  # labels that would not survive as numbers
_PLAIN = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?")


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}([{thousands}{_SPACES}]\d{{3}})+"
    return re.compile(rf"[-+−]?((({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?|[iI]nf)")


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans("−", "-", "," + _SPACES),
    ",": str.maketrans("−,", "-.", "." + _SPACES),
}


def is_plain_number(cells: Iterable[str], separator: str) -> bool:
    """Whether these cells of a comma-separated file are numbers that need no interpreting."""
    present = [cell for cell in cells if cell not in MISSING]
    return separator == "," and bool(present) and all(map(_PLAIN.fullmatch, present))


def read_numbers(table: pd.DataFrame, decimal: str | None, separator: str | None) -> pd.DataFrame:
    """Convert each column whose text is all numbers. The others keep their text."""
    table = table.copy(deep=False)
    words = {
        name: {cell for cell in table[name].unique() if isinstance(cell, str)} - MISSING
        for name in table.select_dtypes(exclude="number")
    }
    possible = {
        name: {mark for mark, spelling in _SPELLINGS.items() if all(map(spelling.fullmatch, cells))}
        for name, cells in words.items()
        if not any(map(_CODE.fullmatch, cells))
    }
    # A column that can be read in only one way shows which mark the file uses.
    shown = {mark for marks in possible.values() if len(marks) == 1 for mark in marks}
    if separator and any((table[name] % 1 > 0).any() for name in table if name not in words):
        shown.add(".")
    for name, cells in words.items():
        column = table[name].astype(object)
        column = column.mask(column.isin(MISSING) | column.isna(), np.nan)
        if marks := possible.get(name):
            mark = (
                min(marks) if len(marks) == 1 else decimal or _mark(name, cells, shown, separator)
            )
            numbers = {cell: _number(cell, mark) for cell in cells}
            column = pd.Series([numbers.get(cell, cell) for cell in column], dtype=object)
        elif name in possible and all(
            any(spelling.fullmatch(cell) for spelling in _SPELLINGS.values()) for cell in cells
        ):
            raise ValueError(f"Column {name!r} mixes decimal points and commas. Use one of them.")
        table[name] = column.infer_objects()
    return table


def _number(cell: str, mark: str) -> float:
    plain = cell.translate(_TO_PYTHON[mark])
    return int(plain) if plain.lstrip("+-").isdigit() else float(plain)


def _mark(name: str, cells: set[str], shown: set[str], separator: str | None) -> str:
    """The decimal mark of a column that could be read with either."""
    if len(shown) == 1:
        return min(shown)
    # Semicolons separate cells in the countries where 1.234 is more than a thousand.
    doubtful = sorted(cell for cell in cells if "," in cell or (separator == ";" and "." in cell))
    if doubtful:
        raise ValueError(
            f"In column {name!r}, {doubtful[0]} could be a decimal or a number in the thousands. "
            'Say which mark is the decimal one, with decimal="." or decimal=",".'
        )
    return "."
