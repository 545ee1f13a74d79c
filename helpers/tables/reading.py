"""Open a data file as people really save it."""

import csv
from pathlib import Path

import pandas as pd

from .decimals import read_numbers
from .delimited import read_delimited
from .extra_rows import drop_footer, ends_with_totals, refuse_second_header
from .layout import cell_text, name_columns, trimmed
from .programs import read_stata_or_sas, read_workbook


def read_table(
    path: str | Path,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    as_text: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Stata or SAS file into a DataFrame.

    The separator (a comma, semicolon, tab, bar or spaces) and the decimal mark are worked out from
    the file. Titles above the table are left out, and so are notes and a row of totals below it,
    labelled or not. Where a file could be read in two ways, an error says how to settle it.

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
        Keep every cell as text, with "" for an empty one. Nothing is added up, so a row of totals
        is known only by its label.

    Examples
    --------
    For your own file, the call is `helpers.read_table("trial.csv")`. This reads one of ours.

    >>> import helpers
    >>> from importlib.resources import files
    >>> helpers.read_table(files("helpers") / "data/dose.csv").shape
    (16, 2)
    """
    path = Path(path).expanduser()
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    if not path.is_file():
        raise ValueError(f"There is no file {path.resolve()}. Check its name and folder.")
    suffix, separator = path.suffix.lower(), None
    try:
        if suffix in (".dta", ".sas7bdat", ".xpt"):
            table = read_stata_or_sas(path, suffix)
            return table.astype(object).map(cell_text) if as_text else table
        if suffix in (".xlsx", ".xlsm", ".xls"):
            names, table = read_workbook(path, sheet, header_row)
        else:
            names, table, separator = read_delimited(path, header_row, as_text)
        for column in table.select_dtypes(exclude="number"):
            cells = map(cell_text if as_text else trimmed, table[column].tolist())
            table[column] = pd.Series(list(cells), table.index, dtype=object)
        table = drop_footer(name_columns(table, list(map(cell_text, names))))
        if as_text:
            return table
        refuse_second_header(table)
        result = read_numbers(table, decimal, separator)
        # Read it afresh, since a label or a gap in the totals would have changed a column's type.
        return read_numbers(table[:-1], decimal, separator) if ends_with_totals(result) else result
    except (ValueError, csv.Error) as error:
        raise ValueError(f"Cannot read {path.name}. {str(error).strip()}") from None
