"""Open a data file as people really save it."""

import csv
import io
import re
import struct
import unicodedata
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import charset_normalizer
import pandas as pd

from .decimals import MISSING, is_plain_number, read_numbers
from .layout import (
    SAMPLE_ROWS,
    drop_footer,
    find_header,
    find_separator,
    name_columns,
    refuse_second_header,
)

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Excel writes


def read_table(
    path: str | Path,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    as_text: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Stata or SAS file into a DataFrame.

    The separator and the decimal mark are worked out from the file. Titles above the table, and a
    row of totals or notes below it, are left out. Where a file could be read in two ways, an error
    says how to settle it.

    Empty cells, `NA`, `N/A`, `NaN`, `NULL` and `.` are missing, but `None` is a word like any
    other. Codes with leading zeros stay text, and so does a column that mixes numbers with words.
    Stata's value labels replace its codes. Dates in a text file stay text.

    Parameters
    ----------
    path
        A `.xlsx`, `.xls`, `.dta`, `.sas7bdat` or `.xpt` file, or delimited text in UTF-8, UTF-16
        or Windows-1252.
    sheet
        The sheet's name, where a workbook has several.
    header_row
        The row that holds the column names, counting from 1 as a spreadsheet does.
    decimal
        "." or ",", where a value such as 1,234 could mean two things.
    as_text
        Keep every cell as text, with "" for an empty one.

    Examples
    --------
    >>> import helpers, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "trial.csv")
    ...     _ = file.write_text("Our trial\\nid;dose\\n007;2,5\\n008;NA\\n", encoding="utf-8")
    ...     helpers.read_table(file)
        id  dose
    0  007   2.5
    1  008   NaN
    """
    path = Path(path).expanduser()
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    if not path.is_file():
        raise ValueError(f"There is no file {path.resolve()}. Check its name and folder.")
    suffix, separator = path.suffix.lower(), None
    try:
        if suffix in (".dta", ".sas7bdat", ".xpt"):
            table = _read_stata_or_sas(path, suffix)
            return table.astype(object).map(_as_text) if as_text else table
        if suffix in (".xlsx", ".xlsm", ".xls"):
            rows = _read_sheet(path, suffix, sheet)
            start = find_header(
                [list(map(_as_text, row)) for row in rows[:SAMPLE_ROWS]], header_row
            )
            width = max(map(len, rows))
            body = [row + [None] * (width - len(row)) for row in rows[start + 1 :]]
            names, table = rows[start], pd.DataFrame(body, dtype=object)
        else:
            names, table, separator = _read_delimited(path, header_row, as_text)
        for column in table.select_dtypes(exclude="number"):
            cells = map(_as_text if as_text else _trimmed, table[column].tolist())
            table[column] = pd.Series(list(cells), table.index, dtype=object)
        table = drop_footer(name_columns(table, list(map(_as_text, names))))
        if as_text:
            return table
        refuse_second_header(table)
        return read_numbers(table, decimal, separator)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"Cannot read {path.name}. {str(error).strip()}") from None


def _trimmed(cell: Any) -> Any:
    return unicodedata.normalize("NFC", cell.strip()) if isinstance(cell, str) else cell


def _as_text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    return _trimmed(str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell))


def _read_delimited(
    path: Path, header_row: int | None, as_text: bool
) -> tuple[list[str], pd.DataFrame, str]:
    match = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=100).best()
    text = str(match) if match is not None else "\0"
    if "\0" in text:
        raise ValueError('It is not plain text in a known encoding. Save it as "CSV UTF-8".')
    separator = find_separator(text)
    stream = io.StringIO(text, newline=None)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    sample = [[cell.strip() for cell in row] for row in islice(reader, SAMPLE_ROWS)]
    start = find_header(sample, header_row)
    names, body = sample[start], sample[start + 1 :]
    for number, row in enumerate(body, start + 2):
        if any(row[len(names) :]):
            raise ValueError(
                f"Row {number} has {len(row)} cells, but the header has {len(names)}. Name every "
                f"column, and put quotes round any value that contains {separator!r}."
            )
    # In a long file, columns that begin with ordinary numbers are left to pandas, which is quick.
    is_long = len(sample) == SAMPLE_ROWS and not as_text
    width = max(map(len, sample[start:]))
    texts = [
        column
        for column in range(width)
        if not (is_long and is_plain_number([r[column] for r in body if r[column:]], separator))
    ]
    stream.seek(0)
    table = pd.read_csv(
        stream,
        sep=separator,
        names=range(width),
        skiprows=start + 1,
        skipinitialspace=True,
        dtype=dict.fromkeys(texts, object),
        keep_default_na=False,
        na_values={column: MISSING for column in range(width) if column not in texts},
        low_memory=False,
    )
    return names, table, separator


def _read_sheet(path: Path, suffix: str, sheet: str | None) -> list[list[Any]]:
    import openpyxl
    import xlrd

    try:
        if suffix == ".xls":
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
        name: max((sum(map(bool, map(_as_text, row))) for row in rows[:SAMPLE_ROWS]), default=0)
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


def _read_stata_or_sas(path: Path, suffix: str) -> pd.DataFrame:
    try:
        if suffix == ".dta":
            return pd.read_stata(path)
        if suffix == ".sas7bdat":
            return pd.read_sas(path, format="sas7bdat", encoding="infer")
        # pandas decodes a transport file's zero as the format's smallest number.
        return pd.read_sas(path, format="xport", encoding="latin-1").replace(16.0**-65, 0.0)
    except (struct.error, EOFError, IndexError, StopIteration):
        raise ValueError(f"It is damaged or not really a {suffix} file. Export it again.") from None
