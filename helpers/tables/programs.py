"""Read the files of Excel, Stata and SAS."""

import io
import re
import struct
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd

from .layout import SAMPLE_ROWS, cell_text, find_header


def read_workbook(
    path: Path, sheet: str | None, header_row: int | None
) -> tuple[list[Any], pd.DataFrame]:
    """The column names on one sheet, and the cells below them."""
    rows = _read_sheet(path, sheet)
    start = find_header([list(map(cell_text, row)) for row in rows[:SAMPLE_ROWS]], header_row)
    width = max(map(len, rows))
    body = [row + [None] * (width - len(row)) for row in rows[start + 1 :]]
    return rows[start], pd.DataFrame(body, dtype=object)


def _read_sheet(path: Path, sheet: str | None) -> list[list[Any]]:
    import openpyxl
    import xlrd

    try:
        if path.suffix.lower() == ".xls":
            tables = pd.read_excel(path, None, header=None, dtype=object, keep_default_na=False)
            sheets = {name: table.to_numpy().tolist() for name, table in tables.items()}
        else:
            book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), True, data_only=True)
            sheets = {}
            for page in book.worksheets:
                if page.title == sheet or (sheet is None and page.sheet_state == "visible"):
                    page.reset_dimensions()  # some programs record the wrong size
                    sheets[page.title] = [list(map(_shown, row)) for row in page.iter_rows()]
                else:
                    sheets[page.title] = []
    except (BadZipFile, KeyError, SyntaxError, ValueError, xlrd.XLRDError):
        raise ValueError(
            "It is damaged, locked or not really a workbook. Open it and save it as .xlsx or .csv."
        ) from None
    widths = {
        name: max((sum(map(bool, map(cell_text, row))) for row in rows[:SAMPLE_ROWS]), default=0)
        for name, rows in sheets.items()
    }
    # Beside a wider sheet, a single column of text is taken to be notes.
    used = [n for n in sheets if widths[n] > 1] or [n for n in sheets if widths[n]]
    if sheet is None and len(used) <= 1:
        return sheets[used[0]] if used else []
    if sheet not in sheets:
        raise ValueError(f"Choose one of its sheets with the `sheet` option: {list(sheets)}.")
    return sheets[sheet]


def _shown(cell: Any) -> Any:
    """A cell's value, with the leading zeros that a format such as 000000 displays."""
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value


def read_stata_or_sas(path: Path, suffix: str) -> pd.DataFrame:
    """These files name their own columns and types, so nothing need be worked out."""
    try:
        if suffix == ".dta":
            return pd.read_stata(path)
        if suffix == ".sas7bdat":
            return pd.read_sas(path, format="sas7bdat", encoding="infer")
        # pandas decodes a transport file's zero as the format's smallest number.
        return pd.read_sas(path, format="xport", encoding="latin-1").replace(16.0**-65, 0.0)
    except (struct.error, EOFError, IndexError, StopIteration):
        raise ValueError(f"It is damaged or not really a {suffix} file. Export it again.") from None
