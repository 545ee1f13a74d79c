"""`aipw` and `simulate`, beside DoubleML, EconML and the bare fits."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from doubleml import DoubleMLData, DoubleMLIRM
from econml.dr import LinearDRLearner
from sklearn import ensemble
from sklearn.base import clone
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import helpers

from .inputs import roles, study
from .race import Agreement, Race, within

CLIP = 0.01  # DoubleML's default, which everyone is given
Answer = tuple[float, float]  # an estimate and its standard error
Learners = tuple[Any, Any]  # for the outcome and for the treatment


def fold_labels(rows: int) -> np.ndarray:
    """The same five folds for everyone. The rows are already in random order."""
    return np.arange(rows) % 5


def splits(rows: int) -> list[tuple[np.ndarray, np.ndarray]]:
    labels = fold_labels(rows)
    return [(np.flatnonzero(labels != k), np.flatnonzero(labels == k)) for k in range(5)]


def arrays(data: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return data.iloc[:, :-2].to_numpy(), data["y"].to_numpy(), data["a"].to_numpy()


def ours(data: pd.DataFrame, learners: Learners, n_jobs: int | None = 1) -> Answer:
    effect = helpers.aipw(
        data,
        **roles(data),
        outcome_model=learners[0],
        treatment_model=learners[1],
        folds=fold_labels(len(data)),
        clip=CLIP,
        n_jobs=n_jobs,
    )
    return effect.estimate, effect.se


def double_ml(data: pd.DataFrame, learners: Learners, y: str = "y", a: str = "a") -> Answer:
    model = DoubleMLIRM(DoubleMLData(data, y, a), *learners, draw_sample_splitting=False)
    model.set_sample_splitting(splits(len(data))).fit()
    return model.coef[0], model.se[0]


def econ_ml(data: pd.DataFrame, learners: Learners) -> Answer:
    """EconML fits one outcome model to both arms, so it makes 10 fits where the others make 15."""
    x, y, a = arrays(data)
    model = LinearDRLearner(
        model_regression=learners[0],
        model_propensity=learners[1],
        cv=splits(len(data)),
        min_propensity=CLIP,
    )
    answer = model.fit(y, a, W=x).intercept__inference(1)
    return np.asarray(answer.point_estimate).item(), np.asarray(answer.stderr).item()


def bare_fits(data: pd.DataFrame, learners: Learners) -> Answer:
    """The fifteen fits and their predictions, and the one line of arithmetic that follows."""
    x, y, a = arrays(data)
    b, p = np.empty((2, len(y))), np.empty(len(y))
    for train, test in splits(len(y)):
        for arm in (0, 1):
            rows = train[a[train] == arm]
            b[arm, test] = clone(learners[0]).fit(x[rows], y[rows]).predict(x[test])
        p[test] = clone(learners[1]).fit(x[train], a[train]).predict_proba(x[test])[:, 1]
    p = p.clip(CLIP, 1 - CLIP)
    scores = b[1] - b[0] + a * (y - b[1]) / p - (1 - a) * (y - b[0]) / (1 - p)
    return scores.mean(), scores.std(ddof=1) / np.sqrt(len(y))


def close(limit: float, one: Answer, other: Answer) -> Agreement:
    """Whether two estimates are within `limit` of the larger standard error."""
    return within((one[0] - other[0]) / max(one[1], other[1]), limit, " SE")


def linear() -> Iterator[Race]:
    plain = LinearRegression(), LogisticRegression()
    scaled = make_pipeline(StandardScaler(), Ridge()), make_pipeline(StandardScaler(), plain[1])
    for name, learners, design, rows, columns in [
        ("linear learners", plain, "small linear", 500, 10),
        ("linear learners", plain, "small linear", 10_000, 10),
        ("linear learners", plain, "small linear", 200_000, 10),
        ("scaled ridge and logistic", scaled, "survey", 3000, 30),
        ("lasso and logistic", (Lasso(alpha=0.01), plain[1]), "small linear", 2000, 10),
    ]:
        data = study(design, rows, columns)
        peers = [("DoubleML", double_ml, 1e-3, 1.0), ("EconML", econ_ml, 0.5, 1.0)]
        if rows >= 10_000:
            peers.append(("the bare fits", bare_fits, 1e-6, 1 / 1.15))
        for peer_name, peer, limit, target in peers:
            yield Race(
                f"`aipw`, {name}, {rows:,} × {columns}",
                partial(ours, data, learners),
                {peer_name: partial(peer, data, learners)},
                partial(close, limit),
                target=target,
            )


def slow() -> Iterator[Race]:
    learners = (
        ensemble.RandomForestRegressor(min_samples_leaf=5, random_state=0),
        ensemble.RandomForestClassifier(min_samples_leaf=5, random_state=0),
    )
    data = study("curved", 3000, 10)
    bare_fits(data.head(100), learners), ours(data.head(100), learners)  # the warm-up
    for cores, n_jobs, target, rounds in [
        ("one core", 1, 1 / 1.05, 3),
        ("two cores, no workers yet", None, None, 1),
        # On a quick machine the default starts no workers for this job, so n_jobs=2 must go first.
        ("two cores, workers running, `n_jobs=2`", 2, 1.8, 3),
        ("two cores, workers running", None, 1.8, 3),
    ]:
        yield Race(
            f"`aipw`, random forests, 3,000 × 10, {cores}",
            partial(ours, data, learners, n_jobs),
            {"the bare fits, one core": partial(bare_fits, data, learners)},
            partial(close, 1e-6),
            target,
            rounds,
            warm=True,
        )


def default() -> Iterator[Race]:
    boosting = {
        "DoubleML, histogram boosting": (
            ensemble.HistGradientBoostingRegressor(random_state=0),
            ensemble.HistGradientBoostingClassifier(random_state=0),
        ),
        "DoubleML, classic boosting": (
            ensemble.GradientBoostingRegressor(random_state=0),
            ensemble.GradientBoostingClassifier(random_state=0),
        ),
    }
    for rows, columns in [(500, 12), (5000, 30), (12_000, 12), (50_000, 12)]:
        data = study("smooth index", rows, columns)
        names = list(boosting)[: 2 if rows < 1000 else 1]  # classic boosting falls far behind
        yield Race(
            f"`aipw`, default learner, {rows:,} × {columns}",
            partial(ours, data, (None, None)),
            {name: partial(double_ml, data, boosting[name]) for name in names},
            partial(close, 3),
            target=2,
            warm=rows > 500,
        )


def simulate() -> Iterator[Race]:
    def draw(rng: np.random.Generator) -> pd.DataFrame:
        return helpers.draw_confounded(rng, 500)

    def estimate(data: pd.DataFrame) -> helpers.Estimate:
        formulas: dict[str, Any] = {
            "outcome_model": "X + I(X**2)",
            "treatment_model": "X + I(X**2)",
        }
        return helpers.aipw(data, "A", "Y", ["X"], **formulas, folds=fold_labels(500), clip=CLIP)

    def simulation() -> np.ndarray:
        done = helpers.simulate(draw, {"aipw": estimate}, truth=1, replicates=1000, n_jobs=1)
        return done.results[["estimate", "se"]].to_numpy()

    def loop() -> np.ndarray:
        learners = LinearRegression(), LogisticRegression(solver="newton-cholesky")
        answers = []
        for rng in np.random.default_rng(0).spawn(100):  # the same first 100 data sets
            data = draw(rng)
            data.insert(1, "square", data["X"] ** 2)
            data[["X", "square"]] *= 1e4  # which leaves next to no penalty
            answers.append(double_ml(data, learners, "Y", "A"))
        return np.array(answers)

    def agree(one: np.ndarray, other: np.ndarray) -> Agreement:
        return within(np.abs((one[:100, 0] - other[:, 0]) / other[:, 1]).max(), 0.05, " SE")

    work = "`simulate`, 1,000 cross-fit estimates, formulas, 500 rows"
    yield Race(work, simulation, {"a loop over DoubleML": loop}, agree, 10, rounds=3, share=0.1)
