"""The short cut for plain regressions gives scikit-learn's own answers, or stands aside."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import helpers
from helpers.effects.linear import find_short_cut

COLUMNS = {
    "ordinary": lambda x: x,
    "correlated": lambda x: x.cumsum(axis=1),
    "constant and repeated": lambda x: np.column_stack([x, x[:, 0], np.full(len(x), 0.1)]),
    "a level unseen in training": lambda x: np.column_stack([x, np.arange(len(x)) == len(x) - 1]),
    "all indicators": lambda x: np.eye(3)[x[:, :3].argmax(axis=1)],
    "only a constant": lambda x: 0 * x[:, :1],
    "wide": lambda x: np.sin(x @ np.random.default_rng(1).normal(size=(6, 300))) / 10,
}


def draw(columns=COLUMNS["ordinary"]):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(250, 6))
    y = x[:, 0] - x[:, 1] + rng.normal(size=250)
    return columns(x)[:200], y[:200], columns(x)[200:]


@pytest.mark.parametrize("kind", COLUMNS)
def test_least_squares_predicts_as_scikit_learn_does(kind):
    x, y, new = draw(COLUMNS[kind])
    expected = LinearRegression().fit(x, y).predict(new)
    assert find_short_cut(LinearRegression())(x, y, new) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("kind", COLUMNS)
@pytest.mark.parametrize("settings", [{}, {"C": 0.05, "max_iter": 1000, "random_state": 3}])
def test_logistic_regression_stops_where_scikit_learn_does(kind, settings):
    x, y, new = draw(COLUMNS[kind])
    learner = LogisticRegression(**settings)
    found = find_short_cut(learner)(x, 1.0 * (y > 0.5), new)
    assert found == pytest.approx(learner.fit(x, y > 0.5).predict_proba(new)[:, 1], abs=1e-9)


@pytest.mark.parametrize("kind", [kind for kind in COLUMNS if kind != "wide"])
def test_ridge_predicts_as_scikit_learn_does(kind):
    x, y, new = draw(COLUMNS[kind])
    expected = Ridge(alpha=30).fit(x, y).predict(new)
    assert find_short_cut(Ridge(alpha=30))(x, y, new) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("last", [LinearRegression(), Ridge(), LogisticRegression()], ids=repr)
def test_a_scaler_may_come_first(last):
    x, y, new = draw(lambda x: (x + 3) * [1e8, 1e-8, 1, 1, 1, 0])
    y, pipeline = 1.0 * (y > 0), make_pipeline(StandardScaler(), last)
    found = find_short_cut(pipeline)(x, y, new)
    pipeline.fit(x, y)
    binary = hasattr(last, "predict_proba")
    expected = pipeline.predict_proba(new)[:, 1] if binary else pipeline.predict(new)
    assert found == pytest.approx(expected, abs=1e-9)


def test_scaling_a_column_that_is_constant_but_for_rounding_is_left_to_scikit_learn():
    x, y, new = draw(COLUMNS["constant and repeated"])
    assert find_short_cut(make_pipeline(StandardScaler(), Ridge()))(x, y, new) is None


class OwnRegression(LinearRegression):
    pass


@pytest.mark.parametrize(
    "learner",
    [
        Lasso(),
        Ridge(alpha=0),
        Ridge(solver="sag"),
        make_pipeline(StandardScaler(with_mean=False), Ridge()),
        make_pipeline(StandardScaler(), PolynomialFeatures(), Ridge()),
        OwnRegression(),
        LinearRegression(fit_intercept=False),
        LinearRegression(positive=True),
        LogisticRegression(class_weight="balanced"),
        LogisticRegression(solver="liblinear"),
        LogisticRegression(max_iter=3),
        LogisticRegression(C=-1),
        LogisticRegression(C="large"),
    ],
    ids=repr,
)
def test_any_other_learner_is_left_to_scikit_learn(learner):
    assert find_short_cut(learner) is None


@pytest.mark.parametrize("learner", [LinearRegression(), Ridge(), LogisticRegression()], ids=repr)
def test_badly_scaled_columns_are_left_to_scikit_learn(learner):
    x, y, new = draw(lambda x: x * [1e8, 1, 1, 1, 1, 1])
    assert find_short_cut(learner)(x, 1.0 * (y > 0), new) is None


def test_a_search_that_does_not_converge_still_warns():
    x, y, _ = draw(lambda x: np.vander(x[:, 0] / 2 + 1, 7) / 4)
    data = pd.DataFrame(x).add_prefix("x").assign(a=y > 0, y=y)
    learner = LogisticRegression(C=1e9, max_iter=41)
    with pytest.warns(ConvergenceWarning):
        helpers.ip_weight(
            data, "a", "y", data.columns[:-2], treatment_model=learner, check_overlap=False
        )


def test_the_effect_is_the_same_with_and_without_it():
    data = helpers.draw_confounded(np.random.default_rng(0), 400, irrelevant=3)
    quick, slow = (
        helpers.aipw(
            data, "A", "Y", ["X", "Z1", "Z2", "Z3"],
            outcome_model=wrap(LinearRegression()), treatment_model=wrap(LogisticRegression()),
        )
        for wrap in (lambda learner: learner, make_pipeline)
    )  # fmt: skip
    assert (quick.estimate, quick.se) == pytest.approx((slow.estimate, slow.se), rel=1e-10)
