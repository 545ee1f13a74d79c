import gc
import tracemalloc
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import helpers
from helpers.effects import learners

N = 20_000


def test_large_training_sets_do_not_pile_up_in_reference_cycles(monkeypatch):
    training_sets, still_held = [], []

    class Cyclic:
        def fit(self, X, y):
            still_held.append(sum(reference() is not None for reference in training_sets))
            training_sets.append(weakref.ref(X))
            cycle = [X]
            cycle.append(cycle)

        def predict(self, X):
            return np.zeros(len(X))

    monkeypatch.setattr(learners, "MANY_VALUES", 0)
    data = helpers.draw_confounded(np.random.default_rng(0), 100)
    models = {"outcome_model": Cyclic(), "treatment_model": 0.5}
    gc.disable()
    try:
        helpers.aipw(data, "A", "Y", ["X"], **models, folds=2, n_jobs=1)
    finally:
        gc.enable()
    assert still_held == [0] * 4


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    columns = {"two": 2, "forty": 40, "A": 2, "Y": 100}
    return pd.DataFrame({name: rng.integers(count, size=N) for name, count in columns.items()})


def fit(data, repeats):
    models = {"outcome_model": LinearRegression(), "treatment_model": 0.5}
    return helpers.aipw(data, "A", "Y", ["two", "forty"], **models, repeats=repeats, n_jobs=1)


def bytes_per_row(call, *arguments):
    """What the call's result keeps, and the most that was held on the way."""
    tracemalloc.start()
    try:
        _result = call(*arguments)
        return np.array(tracemalloc.get_traced_memory()) / N
    finally:
        tracemalloc.stop()


def test_a_further_split_keeps_only_its_predictions(data):
    fit(data, 1)  # so that imports are not counted
    kept, _ = (bytes_per_row(fit, data, 11) - bytes_per_row(fit, data, 1)) / 10
    assert kept < 4 * 8  # two outcomes, a propensity and a fold


def test_a_further_subgroup_keeps_no_scores(data):
    effect = fit(data, 3)
    _, peak = (bytes_per_row(effect.by, "forty") - bytes_per_row(effect.by, "two")) / 38
    assert peak < 8
