"""Read the files of Stata, SAS and SPSS, which name their own columns and types."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyreadstat

READERS: dict[str, Callable] = {
    ".dta": pyreadstat.read_dta,
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
    ".sav": pyreadstat.read_sav,
    ".zsav": pyreadstat.read_sav,
}
# Ways of displaying a date that pyreadstat would leave as a count of days or seconds.
DATE_FORMAT = re.compile(r"%-?t?d|MONYY|MMYY|YYMM|YYMON|YYQ|YEAR|WORDDAT|WEEKDAT|JULIAN|QYR|MOYR")
STATA_PERIODS_IN_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2}  # %tw to %th count these from 1960


def read_statistical(path: Path, encoding: str | None) -> pd.DataFrame:
    """The table, with 64-bit numbers, real dates, and a category where every value has a label."""
    read = READERS[path.suffix.lower()]
    try:
        formats = read(path, encoding=encoding, metadataonly=True)[1].original_variable_types
        table, about = read(
            path,
            encoding=encoding,
            dates_as_pandas_datetime=True,
            extra_date_formats=[f for f in formats.values() if DATE_FORMAT.match(f or "")],
            extra_datetime_formats=[f for f in formats.values() if re.match("%-?t[cC]", f or "")],
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise ValueError(
            f"It is damaged, not really a {path.suffix} file, or needs an encoding, such as "
            f'encoding="cp1252" ({error}).'
        ) from None
    for name, column in table.infer_objects().items():  # whole numbers with gaps become floats
        if about.readstat_variable_types[name] == "string":
            column = column.mask(column.astype(str).str.strip() == "")
        labels = about.variable_value_labels.get(name, {})
        if period := re.match("%-?t([wmqh])", formats[name] or ""):
            column = _period_starts(column, STATA_PERIODS_IN_YEAR[period[1]])
        elif labels and (codes := set(column.dropna())) and codes <= labels.keys():
            levels = list(dict.fromkeys(labels[code] for code in sorted(codes)))
            column = column.map(labels).astype(pd.CategoricalDtype(levels, ordered=True))
        table[name] = column
    return table


def _period_starts(counts: pd.Series, in_year: int) -> pd.Series:
    years, periods = divmod(counts.dropna().astype(int), in_year)
    months, days = (0, 7 * periods) if in_year == 52 else (periods * 12 // in_year, 0)
    first = pd.to_datetime(pd.DataFrame({"year": 1960 + years, "month": 1 + months, "day": 1}))
    return (first + pd.to_timedelta(days, "D")).reindex(counts.index)
