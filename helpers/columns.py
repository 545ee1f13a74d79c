"""Taking one column from a table, with a clear error if it cannot be used."""

from collections import Counter
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

TableLike: TypeAlias = pd.DataFrame | Mapping[str, Any]


def complete_column(data: TableLike, name: str) -> pd.Series:
    """One column, which must exist, once, and have no missing value."""
    if not isinstance(data, pd.DataFrame | Mapping):
        raise ValueError(f"The data must be a pandas DataFrame, not {type(data).__name__}.")
    check_names(data, [name])
    column = data[name]
    if np.ndim(column) > 1:
        raise ValueError(f"{name!r} must be a single column, with one value for each row.")
    column = column if isinstance(column, pd.Series) else pd.Series(column)
    if column.empty:
        raise ValueError("The data have no rows.")
    refuse_missing(name, pd.isna(column.array))
    return column


def numeric_column(data: TableLike, name: str) -> np.ndarray:
    """A complete column as finite floats, since high powers of integers overflow silently."""
    column = complete_column(data, name)
    if column.dtype.kind not in "biuf":
        raise ValueError(
            f"{name!r} must hold numbers, but its type is {column.dtype}. "
            "Recode it, or convert it with pandas.to_numeric."
        )
    values = column.to_numpy(dtype=float, copy=True)
    refuse_infinite(name, values)
    return values


def check_names(data: TableLike, names: Iterable[Any]) -> None:
    """Each name must belong to exactly one column."""
    present = Counter(data.columns.tolist() if isinstance(data, pd.DataFrame) else list(data))
    for name in names:
        if not present[name]:
            spellings = {str(column).casefold(): column for column in present}
            close = get_close_matches(str(name).casefold(), spellings)
            hint = f"There are {list_some(present, 12) or 'none'}."
            hint = f"Did you mean {spellings[close[0]]!r}?" if close else hint
            raise ValueError(f"There is no column named {name!r}. {hint}")
        if present[name] > 1:
            raise ValueError(f"There are {present[name]} columns named {name!r}. Keep only one.")


def refuse_missing(name: Any, missing: np.ndarray) -> None:
    """Nobody is left out of an analysis unless the user says so."""
    if missing.any():
        raise ValueError(
            f"{name!r} is missing in {missing.sum():,} of {len(missing):,} rows. Fill them in, "
            f"or leave those people out on purpose with data.dropna(subset=[{name!r}])."
        )


def refuse_infinite(name: Any, values: np.ndarray) -> None:
    """An infinite value would spoil every average that it entered."""
    if infinite := np.count_nonzero(np.isinf(values)):
        raise ValueError(
            f"{name!r} is infinite in {infinite:,} of {len(values):,} rows. Correct or remove them."
        )


def list_some(values: Any, most: int = 6) -> str:
    """The first few values, for a message."""
    values = list(values)
    return ", ".join(map(repr, values[:most])) + (" and more" if len(values) > most else "")
