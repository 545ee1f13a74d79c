"""What the user asked for: an estimator's arguments, checked."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from ..diagrams.diagram import Diagram

DEFAULT_FOLDS = 5
MAX_REPEATS = 1000


class Learner(Protocol):
    """Such as any scikit-learn regressor or classifier."""

    def fit(self, X: Any, y: Any, /) -> Any: ...


OutcomeModel: TypeAlias = str | Learner | None
ChanceModel: TypeAlias = str | Learner | ArrayLike | Callable[[pd.DataFrame], ArrayLike] | None
Population: TypeAlias = Literal["all", "treated"]
Folds: TypeAlias = int | ArrayLike | None


@dataclass(frozen=True)
class Plan:
    """The arguments of `helpers.aipw`, which describes them."""

    data: pd.DataFrame
    treatment: Hashable
    outcome: Hashable
    covariates: Iterable[Hashable]
    outcome_model: OutcomeModel
    treatment_model: ChanceModel
    censoring_model: ChanceModel
    treated: Hashable
    untreated: Hashable
    population: Population
    cluster: Hashable
    folds: Any
    repeats: int | None
    clip: float | None
    diagram: "Diagram | None"
    check_overlap: bool
    seed: int
    n_jobs: int | None

    def __post_init__(self) -> None:
        if self.population not in ("all", "treated"):
            raise ValueError(f"population must be 'all' or 'treated', not {self.population!r}.")
        if not (self.folds is None or self.own_folds or _is_whole(self.folds, 1)):
            raise ValueError(
                f"folds must be a whole number from 1, or a label for each row, not {self.folds!r}."
            )
        if not (self.repeats is None or _is_whole(self.repeats, 1, MAX_REPEATS)):
            raise ValueError(f"repeats must be a whole number from 1 to {MAX_REPEATS:,}.")
        if self.repeats not in (None, 1) and (self.own_folds or self.folds == 1):
            raise ValueError("repeats draws new folds each time, so folds must be 2 or more.")
        if self.clip is not None and not (isinstance(self.clip, Real) and 0 <= self.clip < 0.5):
            raise ValueError(f"clip must be at least 0 and below 0.5, not {self.clip!r}.")
        if not _is_whole(self.seed, 0):
            raise ValueError(f"seed must be a whole number, 0 or more, not {self.seed!r}.")

    @property
    def own_folds(self) -> bool:
        """Whether the user has given each row's fold."""
        return np.ndim(self.folds) > 0

    def splits(self, is_learner: bool) -> bool:
        """Whether a model is cross-fitted. A learner needs that; a formula gets it on request."""
        if self.folds is None:
            return is_learner or self.repeats not in (None, 1)
        return self.own_folds or self.folds > 1

    def fold_count(self, has_learner: bool) -> int:
        """How many folds to deal at random."""
        dealt = self.splits(has_learner) and not self.own_folds
        return (self.folds or DEFAULT_FOLDS) if dealt else 1


def _is_whole(value: Any, least: int, most: float = np.inf) -> bool:
    return isinstance(value, Integral) and least <= int(value) <= most
