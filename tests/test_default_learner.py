"""The default learner finds what it should, ignores units, and survives awkward data."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from helpers import DefaultClassifier, DefaultRegressor
from helpers.learner import default
from helpers.learner.response import Response
from helpers.learner.search import Search
from helpers.learner.terms import Table


def draw(mean, n=1000, p=8, seed=0):
    rng = np.random.default_rng(seed)
    x, new = rng.normal(size=(2, n, p))
    return x, mean(x.T) + rng.normal(size=n), new


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


def index(x):
    return 3 * np.tanh(x[0] + x[1] - x[2]) + 3 * np.tanh(x[3] - x[4] + x[0] + 1)


@parametrize_with_checks([DefaultRegressor(), DefaultClassifier()])
def test_follows_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("mean", "terms"),
    [
        (lambda x: x[0] - x[1], {"x0", "x1"}),
        (lambda x: x[2] ** 2, {"square(x2)"}),
        (lambda x: x[0] * x[5], {"x0 × x5"}),
        (lambda x: 3.0 * (x[1] > 0.4), {"step(x1)"}),
    ],
)
def test_finds_the_true_terms_and_predicts_well(mean, terms):
    x, y, new = draw(mean)
    model = DefaultRegressor().fit(x, y)
    assert terms <= set(model.terms_)
    assert rms(model.predict(new) - mean(new.T)) < 0.25


@pytest.mark.parametrize("columns", [40, 300])
def test_finds_a_product_of_covariates_that_do_nothing_alone(columns):
    x, y, _ = draw(lambda x: x[0] + x[7] * x[21], n=600, p=columns)
    assert "x7 × x21" in DefaultRegressor().fit(x, y).terms_


@pytest.mark.parametrize(("mean", "bent"), [(lambda f: f, False), (np.tanh, True)])
def test_a_curve_in_the_fit_itself_is_noticed(mean, bent):
    x, y, _ = draw(lambda x: 2 * mean(x[0] + x[1]))
    response = Response(y, binary=False)
    response.move_to(LinearRegression().fit(x, y).predict(x))
    assert response.bends() == bent


def test_sweeping_gives_the_least_squares_coefficients():
    x, y, _ = draw(index)
    search = Search(Table(x.T), Response(y / y.std(), binary=False), None)
    design = search.table.evaluate(pool := [(), *search.lines, *search.squares])
    kept, slopes = search.stepwise(design, pool)
    assert 3 < len(kept) < len(pool)
    assert slopes == pytest.approx(np.linalg.lstsq(design[kept].T, y / y.std())[0])


def test_network_is_used_only_where_it_helps():
    x, y, new = draw(index)
    model = DefaultRegressor().fit(x, y)
    assert len(model.regression_.weights) > 0
    assert rms(model.predict(new) - index(new.T)) < 0.35
    x, y, _ = draw(lambda x: x[0] * x[1])
    assert len(DefaultRegressor().fit(x, y).regression_.weights) == 0


def test_many_weak_covariates_are_shrunk_not_dropped():
    def mean(x):
        return 0.08 * x.sum(axis=0)

    x, y, new = draw(mean, n=400, p=100)
    ours, plain = (
        rms(model.fit(x, y).predict(new) - mean(new.T))
        for model in (DefaultRegressor(), LinearRegression())
    )
    assert ours < plain < rms(mean(new.T))


def test_boosting_finds_what_the_regression_cannot(monkeypatch):
    def mean(x):
        return 2.0 * (np.sin(9 * x[0]) > 0) + x[0]

    monkeypatch.setattr(default, "REGRESSION_ROWS", 200)
    x, y, new = draw(mean, n=6000, p=3)
    model = DefaultRegressor().fit(x, y)
    boosted = rms(model.predict(new) - mean(new.T))
    model.trees_ = None
    assert boosted < 0.7 * rms(model.predict(new) - mean(new.T))


def test_boosting_is_discarded_when_it_finds_only_noise():
    x, y, _ = draw(lambda x: x[0], n=3000, p=3)
    assert DefaultRegressor().fit(x, y).trees_ is None


def test_sampling_the_common_class_keeps_probabilities_calibrated(monkeypatch):
    monkeypatch.setattr(default, "REGRESSION_ROWS", 500)
    monkeypatch.setattr(default, "BOOSTING_ROWS", np.inf)
    rng = np.random.default_rng(0)
    x = rng.normal(size=(20_000, 3))
    y = rng.binomial(1, expit(x[:, 0] - 4))
    chance = DefaultClassifier().fit(x, y).predict_proba(x)[:, 1]
    assert chance.mean() == pytest.approx(y.mean(), rel=0.15)


@pytest.mark.parametrize("mean", [index, lambda x: 3.0 * (x[1] > 0.4) + x[0] * x[2]])
def test_a_pilot_costs_little_accuracy(mean, monkeypatch):
    x, y, new = draw(mean, n=4000)
    without = rms(DefaultRegressor().fit(x, y).predict(new) - mean(new.T))
    monkeypatch.setattr(default, "PILOT_ROWS", 600)
    assert rms(DefaultRegressor().fit(x, y).predict(new) - mean(new.T)) < 1.25 * without


def test_every_row_helps_to_place_a_step_that_the_pilot_found():
    x, y, _ = draw(lambda x: 5.0 * (x[1] > 0.4), n=5000)
    search = Search(Table(x.T), Response(y / y.std(), binary=False), None)
    search.run_after(np.arange(100))
    knots = [f.knot for term in search.chosen for f in term if f.shape == "step"]
    assert knots == pytest.approx([0.4], abs=0.003)


def test_a_term_too_weak_for_the_pilot_is_found_with_every_row():
    x, y, _ = draw(lambda x: x[0] + 0.06 * x[1] * x[2], n=20_000)  # t is 8.5, or 1.3 in the pilot
    search = Search(Table(x.T), Response(y / y.std(), binary=False), None)
    search.run_after(np.arange(500))
    assert {1, 2} in [{factor.column for factor in term} for term in search.chosen]


@pytest.mark.parametrize("seed", range(3))
def test_a_slope_may_change_sign_abruptly(seed):
    def mean(x):
        return 2 * x[1] * np.sign(x[0] - 0.3)

    x, y, new = draw(mean, seed=seed)
    assert rms(DefaultRegressor().fit(x, y).predict(new) - mean(new.T)) < 0.4


@pytest.mark.parametrize("seed", range(3))
def test_no_term_is_chosen_just_to_fit_an_outlier(seed):
    x, y, _ = draw(lambda x: 3 * x[0], n=400, seed=seed)
    y[np.argmax(x[:, 0] * x[:, 1])] += 30
    assert all("×" not in term for term in DefaultRegressor().fit(x, y).terms_)


def test_outliers_still_count_towards_the_mean():
    rng = np.random.default_rng(0)
    x, costs = rng.normal(size=(2000, 3)), rng.lognormal(0, 1.5, size=2000)
    assert DefaultRegressor().fit(x, costs).predict(x).mean() == pytest.approx(costs.mean(), 0.02)


def test_an_outcome_model_shrinks_confounders_less_than_a_predictor_would():
    x, y, _ = draw(lambda x: 0.07 * x.sum(axis=0), n=500, p=40)
    x = np.c_[x, np.arange(500) % 2]
    plain, outcome = (
        np.diff(DefaultRegressor(treatment).fit(x, y).predict(np.outer([0, 1], np.r_[[1] * 40, 0])))
        for treatment in (None, -1)
    )
    assert outcome > 1.1 * plain > 0


def test_a_pilot_that_would_miss_an_arm_is_skipped(monkeypatch):
    x, y, new = draw(lambda x: x[0], p=3)
    x[:, -1] = np.arange(len(x)) == 0
    expected = DefaultClassifier(treatment=-1).fit(x, y > 0).predict_proba(new)
    monkeypatch.setattr(default, "PILOT_ROWS", 20)
    assert (DefaultClassifier(treatment=-1).fit(x, y > 0).predict_proba(new) == expected).all()


def test_a_small_treatment_effect_is_not_shrunk():
    a = np.arange(200) % 2
    x, y = a[:, None], np.random.default_rng(0).normal(size=200)
    without, with_it = DefaultRegressor(treatment=0).fit(x, y).predict([[0], [1]])
    assert with_it - without == pytest.approx(y[a == 1].mean() - y[a == 0].mean())


def test_the_effect_may_vary():
    x, y, new = draw(lambda x: (x[-1] > 0) * 2 * x[0])
    x[:, -1] = x[:, -1] > 0
    model = DefaultRegressor(treatment=-1).fit(x, y)
    without, with_it = (model.predict(np.c_[new[:, :-1], np.full(1000, a)]) for a in (0, 1))
    assert rms(with_it - without - 2 * new[:, 0]) < 0.3


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_do_not_matter(unit):
    x, y, new = draw(index)
    scales = unit ** np.linspace(-1, 1, 8)
    expected = DefaultRegressor().fit(x, y).predict(new)
    rescaled = DefaultRegressor().fit((x + 5) * scales, (y + 9) * unit).predict((new + 5) * scales)
    assert rescaled / unit - 9 == pytest.approx(expected, abs=1e-6)


def test_threads_do_not_matter():
    x, y, new = draw(index, n=2500)
    predictions = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            predictions.append(DefaultRegressor().fit(x, y).predict(new))
    assert predictions[0] == pytest.approx(predictions[1], abs=1e-6)


@pytest.mark.parametrize("seed", range(25))
def test_awkward_columns_and_tiny_samples_give_finite_predictions(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([4, 15, 60, 300]), rng.choice([1, 4, 90])
    x = rng.standard_cauchy(size=(n, p))
    a = np.arange(n) < rng.choice([1, 2, n // 2])
    x = np.c_[x, 2 * x[:, 0], np.full(n, 0.1), np.arange(n) == 3, a, a]
    y = rng.choice([0, 1]) * rng.normal(size=n) + x[:, 0] * x[:, p // 2]
    assert np.isfinite(DefaultRegressor(treatment=-1).fit(x, y).predict(100 * x)).all()
    for labels in (a, x[:, 0] > np.median(x[:, 0]), np.arange(n) == 2):
        chance = DefaultClassifier(treatment=-1).fit(x, labels).predict_proba(100 * x)
        assert ((chance > 0) & (chance < 1)).all()


def test_with_nothing_to_learn_it_predicts_the_mean():
    x, y = np.zeros((20, 2)), np.arange(20.0)
    assert DefaultRegressor().fit(x, y).predict(x) == pytest.approx(9.5)
    assert DefaultRegressor().fit(y[:, None], x[:, 0] + 0.1).predict([[50]]) == pytest.approx(0.1)
    assert DefaultClassifier().fit(x, y < 5).predict_proba(x)[:, 1] == pytest.approx(0.25)


def test_terms_take_the_names_of_columns():
    x, y, _ = draw(lambda x: x[0] * x[1], p=2)
    model = DefaultRegressor().fit(pd.DataFrame(x, columns=["age", "dose"]), y)
    assert "age × dose" in model.terms_


@pytest.mark.parametrize(
    ("treatment", "message"), [(8, "position"), ("a", "position"), (0, "0 and 1")]
)
def test_a_bad_treatment_column_is_refused(treatment, message):
    x, y, _ = draw(index, n=20)
    with pytest.raises(ValueError, match=message):
        DefaultRegressor(treatment=treatment).fit(x, y)
