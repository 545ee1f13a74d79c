"""Refuse copies, of rows or of the outcome, which would pass for new evidence."""

import numpy as np
import pandas as pd

from ..sample import Sample

MOSTLY_COPIES = 0.45  # doubling every row gives 0.5
MIN_ORIGINALS = 10
MANY_LEVELS = 20
FEW_ROWS = 30  # in fewer rows than this, two columns may agree by chance
FEW_ONES = 5  # as may two that are nearly all zeros
FEW_STEPS = 8  # or two that rise together only this many times
SCREENED_ROWS = 200
WIDE_GAP = 5  # times its neighbour: between clusters of outcomes, and not at a point of rounding


def refuse_copied_rows(sample: Sample) -> None:
    """Raise if about half the rows repeat another row, down to a continuous measurement."""
    enough = (1 - MOSTLY_COPIES) * len(sample.y)
    if sample.clusters is not None or len(np.unique(sample.y)) > enough:
        return
    columns = [np.nan_to_num(sample.y), *sample.x.T]
    hashes = sample.a.astype(np.uint64)
    for column in columns:
        hashes = hashes * np.uint64(1_000_003) + pd.util.hash_array(column)
    _, first, repeats = np.unique(hashes, return_index=True, return_counts=True)
    if len(first) > enough:
        return
    for name, column in zip([sample.outcome, *sample.sources], columns, strict=True):
        levels, codes, counts = np.unique(column[first], return_inverse=True, return_counts=True)
        # Who has a value all to themselves, on a scale too fine for ties to be chance.
        gaps = np.diff(levels)
        own = (counts[codes] == 1) & (len(gaps) > 0 and np.median(gaps) > 2.5 * gaps.min())
        many = own.sum() >= max(MIN_ORIGINALS, len(first) / 2)
        copied = many and (1 - MOSTLY_COPIES) * repeats[own].sum() >= own.sum()
        # Rounded measurements tie by chance, but chance does not repeat every row k times over.
        if copied or (np.gcd.reduce(repeats) > 1 and len(levels) >= MANY_LEVELS):
            raise ValueError(
                f"The {len(hashes):,} rows are copies of only {len(first):,} different ones, "
                f"matching even on {name!r}. Counting copies as new people makes intervals too "
                "narrow. Remove them with data.drop_duplicates(), or name the column that "
                "identifies a person with cluster=."
            )


def check_outcome(sample: Sample) -> None:
    """The outcome must vary, and must not be among the covariates under another name."""
    rows = np.flatnonzero(sample.observed)
    y = sample.y[rows]
    if y.min() == y.max():
        raise ValueError(
            f"The outcome {sample.outcome!r} is the same for everyone, so there is nothing to "
            "compare. Check that it is the right column."
        )
    if len(y) < FEW_ROWS or (sample.binary and min(y.sum(), len(y) - y.sum()) < FEW_ONES):
        return
    # In order of outcome, a copy never both rises and falls. A few rows rule out most columns.
    some = rows[y.argsort()][:: max(1, len(y) // SCREENED_ROWS)]
    steps = np.diff(sample.x[some], axis=0)[np.diff(sample.y[some]) > 0]
    rises, falls = (steps > 0).any(axis=0), (steps < 0).any(axis=0)
    for j in np.flatnonzero(rises != falls if len(steps) else ~rises):
        if _is_copy(y, sample.x[rows, j]) or _is_copy(y, -sample.x[rows, j]):
            raise ValueError(
                f"The covariate {sample.sources[j]!r} is a copy of the outcome {sample.outcome!r}, "
                "perhaps in other units or rounded. Remove it from the covariates."
            )


def _is_copy(y: np.ndarray, x: np.ndarray) -> bool:
    """Whether x puts the rows in the order that y does, but for ties that rounding would make."""
    order = np.lexsort([x, y])
    gaps, steps = np.diff(y[order]), np.diff(x[order])
    if (steps < 0).any():
        return False
    if ((gaps > 0) == (steps > 0)).all():
        return True
    # A covariate with a huge effect also keeps the order, but it leaves gaps between outcomes.
    gaps, together = gaps[gaps > 0], steps[gaps > 0] > 0
    widening = (gaps / np.roll(gaps, 1))[together]
    return len(widening) >= FEW_STEPS and bool(np.median(widening) < WIDE_GAP)
