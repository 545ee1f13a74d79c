"""A table's variables as columns of numbers, with a record of which variable owns each column."""

import numpy as np
import pandas as pd

from ..estimate import NotIdentifiedError

MAX_LEVELS = 500
NUMERIC = "biuf"  # NumPy's kinds for booleans, integers and floats


class Columns:
    """A numeric variable owns one column. Any other owns an indicator for each later level."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.names = table.columns.tolist()
        self.levels = {
            j: _levels(table.iloc[:, j])
            for j, dtype in enumerate(table.dtypes)
            if dtype.kind not in NUMERIC
        }
        labels = [[name] for name in self.names]
        for j, levels in self.levels.items():
            # A variable with one level keeps a column of zeros, like any other constant.
            labels[j] = [f"{self.names[j]}[{level}]" for level in levels[1:]] or labels[j]
        self.labels = pd.Index([label for group in labels for label in group])
        self.owner = np.repeat(np.arange(len(labels)), [len(group) for group in labels])

    def design(self, table: pd.DataFrame, variables: np.ndarray) -> np.ndarray:
        """The columns of these variables, whose positions must be in increasing order."""
        owner = self.owner[np.isin(self.owner, variables)]
        design = np.empty((len(table), len(owner)), order="F")
        numeric = [j for j in variables.tolist() if j not in self.levels]
        numbers = table.iloc[:, numeric]
        for name, dtype in numbers.dtypes.items():
            if dtype.kind not in NUMERIC:
                raise ValueError(
                    f"Column {name!r} held numbers in training. Convert it to numbers."
                )
        design[:, np.isin(owner, numeric)] = numbers.to_numpy(float, na_value=np.nan)
        for j in self.levels.keys() & variables.tolist():
            design[:, owner == j] = _indicators(table.iloc[:, j], self.levels[j])
        if len(incomplete := owner[~np.isfinite(design).all(axis=0)]):
            raise ValueError(
                f"Column {self.names[incomplete[0]]!r} has missing (NaN) or infinite values. "
                "Fill them in, or leave out those rows or the column."
            )
        return design


def _levels(column: pd.Series) -> pd.Index:
    """The levels that occur in a categorical or text column."""
    if column.dtype.kind in "mMc":
        raise ValueError(f"Column {column.name!r} holds {column.dtype}. Convert it to numbers.")
    levels = pd.Categorical(column).remove_unused_categories().categories
    if len(levels) > MAX_LEVELS:
        raise ValueError(
            f"Column {column.name!r} has {len(levels):,} levels, and the limit is {MAX_LEVELS}. "
            "Leave it out if it is an identifier, or convert it if it holds numbers."
        )
    return levels


def _indicators(column: pd.Series, levels: pd.Index) -> np.ndarray:
    """An indicator of each level but the first, with NaN where the level is missing."""
    codes = levels.get_indexer(pd.Index(column))
    if len(unseen := column[codes < 0].dropna().tolist()):
        raise NotIdentifiedError(
            f"Nobody in the training data had {column.name} = {unseen[0]!r}, so the model cannot "
            "predict for that level. Merge rare levels before fitting."
        )
    return np.where(codes[:, None] < 0, np.nan, codes[:, None] == np.arange(1, max(len(levels), 2)))
