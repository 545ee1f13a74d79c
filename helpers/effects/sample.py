"""The user's table, checked and encoded once."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..columns import check_names, refuse_missing
from .encoding import encode_covariate, encode_outcome, encode_treatment

FIRST_ROWS = 30  # in fewer rows than this, two columns may agree by chance
FEW_ONES = 5  # as may two that are nearly all zeros


@dataclass(frozen=True)
class Sample:
    """The people being compared. Every array has one entry, or row, for each of them."""

    data: pd.DataFrame  # the whole table as given
    treatment: Any
    outcome: Any
    covariates: list
    cluster: Any
    labels: tuple  # the values that mean untreated and treated
    positions: np.ndarray  # where in `data` each person is
    a: np.ndarray  # true for the treated
    y: np.ndarray  # NaN where missing
    x: np.ndarray  # the covariates, with categories as indicator columns
    names: list[str]  # of the columns of x
    sources: list  # the covariate behind each column of x
    numeric: dict[Any, int]  # the column of x that holds each numeric covariate
    categories: dict[Any, pd.Categorical]  # the other covariates
    clusters: np.ndarray | None  # numbered from 0

    @cached_property
    def observed(self) -> np.ndarray:
        """True where the outcome is known."""
        return ~np.isnan(self.y)

    @cached_property
    def binary(self) -> bool:
        """Whether every known outcome is 0 or 1."""
        return bool(((self.y == 0) | (self.y == 1) | np.isnan(self.y)).all())

    def count(self, people: np.ndarray) -> int:
        """How many independent units, rows or else clusters, these people make."""
        return int(people.sum()) if self.clusters is None else len(np.unique(self.clusters[people]))

    def describe_arm(self, arm: int) -> str:
        """Such as "qsmk = 1"."""
        return f"{self.treatment} = {self.labels[arm]}"

    def frame(self) -> pd.DataFrame:
        """The covariates as the user gave them."""
        return self.data[self.covariates].iloc[self.positions].reset_index(drop=True)

    def take(self, rows: np.ndarray, clusters: np.ndarray | None) -> Self:
        """The sample made of these rows, which may repeat, grouped into new clusters."""
        arrays = {name: getattr(self, name)[rows] for name in ("positions", "a", "y", "x")}
        categories = {name: values[rows] for name, values in self.categories.items()}
        return replace(self, **arrays, categories=categories, clusters=clusters)


def read_sample(
    data: pd.DataFrame,
    treatment: Hashable,
    outcome: Hashable,
    covariates: Iterable[Hashable],
    treated: Any,
    untreated: Any,
    cluster: Hashable | None,
) -> Sample:
    """Check each column's role and contents, and encode them."""
    covariates = _as_names(covariates)
    _check_roles(data, treatment, outcome, covariates, cluster)
    arms, labels = encode_treatment(data[treatment], treated, untreated)
    positions = np.flatnonzero(arms >= 0)
    used = data if len(positions) == len(data) else data.iloc[positions]

    columns: list[np.ndarray] = []
    names: list[str] = []
    sources, numeric, categories = [], {}, {}
    for name in covariates:
        values = encode_covariate(used[name])
        if isinstance(values, pd.Categorical):
            categories[name], levels = values, enumerate(values.categories)
            parts = {f"{name}={level}": values.codes == code for code, level in levels}
            parts = dict(list(parts.items())[len(parts) == 2 :])  # two levels need one column
        else:
            numeric[name], parts = len(columns), {str(name): values}
        columns += parts.values()
        names += parts
        sources += [name] * len(parts)
    x = np.array(columns, dtype=float).reshape(len(columns), len(used)).T.copy()

    clusters = None
    if cluster is not None:
        clusters = pd.factorize(used[cluster])[0]
        refuse_missing(cluster, clusters < 0)
    return Sample(
        data=data.copy(deep=False),
        treatment=treatment,
        outcome=outcome,
        covariates=covariates,
        cluster=cluster,
        labels=labels,
        positions=positions,
        a=arms[positions] == 1,
        y=encode_outcome(used[outcome]),
        x=x,
        names=names,
        sources=sources,
        numeric=numeric,
        categories=categories,
        clusters=clusters,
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
    if len(y) < FIRST_ROWS or (sample.binary and min(y.sum(), len(y) - y.sum()) < FEW_ONES):
        return
    for j in _in_step(y[:FIRST_ROWS], sample.x[rows[:FIRST_ROWS]]):
        if len(_in_step(y, sample.x[rows, j][:, None])):
            raise ValueError(
                f"The covariate {sample.sources[j]!r} is a copy of the outcome {sample.outcome!r}, "
                "perhaps in other units. Remove it from the covariates."
            )


def _in_step(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The columns of x that put the rows in exactly the order that y does, or in its reverse."""
    order = y.argsort()
    y, x = y[order, None], x[order]
    rises, steps = np.sign(y[1:] - y[:-1]), np.sign(x[1:] - x[:-1])
    return ((steps == rises).all(axis=0) | (steps == -rises).all(axis=0)).nonzero()[0]


def _as_names(covariates: Any) -> list:
    """A list of column names, from one name or any collection of them."""
    if isinstance(covariates, str):
        return [covariates]
    if not isinstance(covariates, Iterable):
        raise ValueError("covariates must be a list of column names. For none, pass [].")
    if isinstance(covariates, set | frozenset):  # whose order changes from run to run
        return sorted(covariates, key=str)
    return list(dict.fromkeys(covariates))


def _check_roles(data: Any, treatment: Any, outcome: Any, covariates: list, cluster: Any) -> None:
    if not isinstance(data, pd.DataFrame):
        raise ValueError(
            f"data must be a pandas DataFrame, not a {type(data).__name__}. "
            "helpers.read_table reads one from a file."
        )
    if data.empty:
        raise ValueError("data has no rows. Check how it was read or filtered.")
    roles = [("treatment", treatment), ("outcome", outcome)]
    roles += [("covariate", name) for name in covariates]
    roles += [("cluster", cluster)] if cluster is not None else []
    for role, name in roles:
        if not isinstance(name, Hashable):
            raise ValueError(f"The {role} must be the name of one column of data.")
    check_names(data, [name for _, name in roles])
    if treatment == outcome:
        raise ValueError(f"{treatment!r} cannot be both the treatment and the outcome.")
    for role, name in roles[:2]:
        if name in covariates:
            raise ValueError(f"The {role} {name!r} is also among the covariates. Remove it there.")
