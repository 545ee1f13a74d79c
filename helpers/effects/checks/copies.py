"""Refuse a table whose rows are copies of one another, since copies are not new evidence."""

import numpy as np
import pandas as pd

from ..sample import Sample

MOSTLY_COPIES = 0.45  # doubling every row gives 0.5
MIN_ORIGINALS = 10
MANY_LEVELS = 20


def refuse_copies(sample: Sample) -> None:
    """Raise if about half the rows repeat another row, down to a continuous measurement."""
    n = len(sample.y)
    if sample.clusters is not None or _count_distinct(sample.y) > (1 - MOSTLY_COPIES) * n:
        return
    columns = [np.nan_to_num(sample.y), *sample.x.T]
    hashes = sample.a.astype(np.uint64)
    for column in columns:
        hashes = hashes * np.uint64(1_000_003) + pd.util.hash_array(column)
    _, first, repeats = np.unique(hashes, return_index=True, return_counts=True)
    if len(first) > (1 - MOSTLY_COPIES) * n:
        return
    for name, column in zip([sample.outcome, *sample.sources], columns, strict=True):
        own = _has_own_value(column[first])
        many = own.sum() >= max(MIN_ORIGINALS, len(first) / 2)
        if many and (1 - MOSTLY_COPIES) * repeats[own].sum() >= own.sum():
            _refuse(n, len(first), name)
        # Rounded measurements tie by chance, but chance does not repeat every row k times over.
        if np.gcd.reduce(repeats) > 1 and _count_distinct(column[first]) >= MANY_LEVELS:
            _refuse(n, len(first), name)


def _count_distinct(values: np.ndarray) -> int:
    ordered = np.sort(values)  # missing values come last, and add nothing
    return 1 + int(np.count_nonzero(ordered[1:] > ordered[:-1]))


def _refuse(rows: int, originals: int, name: object) -> None:
    raise ValueError(
        f"The {rows:,} rows are copies of only {originals:,} different ones, matching even on "
        f"{name!r}. Counting copies as new people makes intervals too narrow. Remove them with "
        "data.drop_duplicates(), or name the column that identifies a person with cluster=."
    )


def _has_own_value(values: np.ndarray) -> np.ndarray:
    """Which rows have a value all to themselves, on a scale too fine for ties to be chance."""
    levels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    gaps = np.diff(levels)
    fine = len(gaps) > 0 and np.median(gaps) > 2.5 * gaps.min()
    return (counts[codes] == 1) & fine
