"""Simulation studies: draw many data sets, estimate on each, and compare with the truth."""

import math
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..columns import check_whole
from ..estimate import Estimate
from ..parallel import run_tasks
from .study import Study

MAX_REPLICATES = 1_000_000
NUMBERS = ["estimate", "se", "lower", "upper"]

Estimators = Mapping[str, Callable[[Any], Any]]


def simulate(
    draw: Callable[[np.random.Generator], Any],
    estimators: Estimators,
    truth: float | Mapping[str, float],
    replicates: int = 1000,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Study:
    """Repeat a study many times, to see how its estimators behave.

    Parameters
    ----------
    draw
        A function that takes a NumPy random generator and returns one data set: a table, an array,
        or a tuple or dict of them. Each estimator gets its own copy.
    estimators
        Names and functions. Each function takes the data set and returns an `Estimate` or a plain
        number. One that shares a fit among several estimates can return a dict of them, by name.
    truth
        The value that they aim at, or a dict with a value for each name.
    replicates
        How many data sets to draw, at most a million.
    seed
        Fixes every draw. Each replicate has its own stream of random numbers, so the results
        are the same for any number of workers.
    n_jobs
        The number of worker processes. By default a slow study uses every core.

    Returns
    -------
    Study
        It prints each estimator's bias, spread and coverage, and has `.summary` and `.plot()`.

    Examples
    --------
    >>> import helpers
    >>> def draw(rng):
    ...     return rng.normal(100, 40, size=16)
    >>> estimators = {"average": helpers.sample_mean}
    >>> study = helpers.simulate(draw, estimators, truth=100)
    >>> study.summary[["sd", "coverage"]].round(2)
                  sd  coverage
    estimator
    average    9.94      0.95
    """
    if not isinstance(estimators, Mapping) or not estimators:
        raise ValueError("estimators must be a dict of names and functions, such as {'mean': f}.")
    check_whole("replicates", replicates, 2, MAX_REPLICATES)
    entropy = np.random.SeedSequence(seed).entropy
    task = partial(_run_replicate, draw, estimators, entropy)
    rows = [
        row for rows in run_tasks(task, range(replicates), n_jobs, "Simulating") for row in rows
    ]
    results = pd.DataFrame(rows, columns=["replicate", "function", "estimator", *NUMBERS, "error"])
    results = _share_failures(results)
    results["truth"] = results["estimator"].map(truth) if isinstance(truth, Mapping) else truth
    if len(unknown := results.loc[results["truth"].isna(), "estimator"]):
        raise ValueError(f"truth has no value for {unknown.iloc[0]!r}.")
    return Study(results)


def _run_replicate(
    draw: Callable[[np.random.Generator], Any], estimators: Estimators, entropy: Any, number: int
) -> list[tuple]:
    rng = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=[number]))
    data = draw(rng)
    rows = []
    for name, estimator in estimators.items():
        try:
            # A copy, so that an estimator that changes its data cannot affect the next. The
            # generator, if `draw` handed it on, is left to go on giving fresh numbers.
            answer = estimator(deepcopy(data, {id(rng): rng}))
            answers = answer if isinstance(answer, Mapping) else {name: answer}
            rows += [(number, name, key, *_numbers(value), None) for key, value in answers.items()]
        except Exception as error:  # recorded, counted and shown
            rows.append((number, name, None, *[math.nan] * 4, f"{type(error).__name__}: {error}"))
    return rows


def _numbers(answer: Estimate | float) -> tuple[float, ...]:
    if isinstance(answer, Estimate) and answer.has_se:
        numbers: tuple[float, ...] = (answer.estimate, answer.se, *answer.interval())
    else:
        numbers = (float(answer),)
    if not all(map(math.isfinite, numbers)):
        raise ValueError("the estimate or its interval is not a finite number")
    return numbers + (math.nan,) * (4 - len(numbers))


def _share_failures(results: pd.DataFrame) -> pd.DataFrame:
    """Count a function's failure against every estimate that it gives when it succeeds."""
    failed = results["error"].notna()
    names = results.loc[~failed, ["function", "estimator"]].drop_duplicates()
    hopeless = results[~results["function"].isin(names["function"])]
    if len(hopeless):
        first = hopeless.iloc[0]
        raise ValueError(f"{first['function']!r} failed in every replicate. {first['error']}")
    if len(shared := names.loc[names["estimator"].duplicated(), "estimator"]):
        raise ValueError(f"Two functions return an estimate named {shared.iloc[0]!r}. Rename one.")
    failures = results[failed].drop(columns="estimator").reset_index().merge(names, on="function")
    results = pd.concat([results[~failed], failures.set_index("index")]).sort_index(kind="stable")
    return results.drop(columns="function").reset_index(drop=True)
