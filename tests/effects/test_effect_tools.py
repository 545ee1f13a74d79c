"""The result's tables and plots, compare, the bootstrap, and parallel fits."""

import joblib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score, roc_auc_score

import helpers
from helpers.effects.folds import deal_folds
from helpers.effects.resampling import resample

FORMULAS = {"outcome_model": "X + I(X**2)", "treatment_model": "X"}


@pytest.fixture
def data():
    return helpers.draw_confounded(np.random.default_rng(1), 300)


@pytest.fixture
def ax():
    figure, ax = plt.subplots()
    yield ax
    plt.close(figure)


def test_diagnostics_and_balance(data):
    effect = helpers.aipw(data, "A", "Y", ["X"], **FORMULAS)
    rows, found, a = effect.rows, effect.diagnostics, data.A == 1
    assert found["treatment_auc"] == pytest.approx(roc_auc_score(a, rows.propensity))
    fitted = rows.predicted_treated.where(a, rows.predicted_untreated)
    assert found["outcome_r2"] == pytest.approx(r2_score(data.Y, fitted))
    w1, w0 = 1 / rows.propensity[a], 1 / (1 - rows.propensity[~a])
    assert found["effective_treated"] == pytest.approx(w1.sum() ** 2 / (w1**2).sum())
    gap = np.average(data.X[a], weights=w1) - np.average(data.X[~a], weights=w0)
    spread = data.groupby("A").X.var().mean() ** 0.5
    assert effect.balance().loc["X", "after"] == pytest.approx(gap / spread)


def test_the_summary_names_the_arms_and_keeps_names_as_text(data):
    data = data.assign(A=data.A.map({0: "none", 1: "<b>drug"}))
    effect = helpers.aipw(data, "A", "Y", ["X"], treated="<b>drug", **FORMULAS)
    assert f"A = <b>drug ({(data.A != 'none').sum()} rows) with A = none" in repr(effect)
    assert max(map(len, repr(effect).splitlines())) <= 80
    assert "&lt;b&gt;drug" in effect._repr_html_()
    assert "<b>" not in effect._repr_html_()


def test_plots_show_the_results(data, ax):
    effect = helpers.aipw(data.assign(**{"$^$": data.X**2}), "A", "Y", ["X", "$^$"], **FORMULAS)
    heights = np.array([bar.get_height() for bar in effect.plot_overlap(ax).patches])
    assert (heights[heights > 0].sum(), heights[heights < 0].sum()) == pytest.approx((100, -100))
    ax.clear()
    drawn = effect.plot_balance(ax).lines[-1].get_xdata()
    assert sorted(drawn) == sorted(effect.balance().after)
    ax.figure.canvas.draw()  # which fails if the name is read as mathematics


def test_ratios_refuse_outcomes_that_have_none(data):
    effect = helpers.aipw(data.assign(Y=data.Y - 1.5), "A", "Y", ["X"], **FORMULAS)
    for ratio in [effect.ratio, effect.odds_ratio]:
        with pytest.raises(helpers.NotIdentifiedError, match="Report the difference"):
            ratio()


def test_compare_equals_the_separate_calls(data, ax):
    learners = {"linear": (LinearRegression(), LogisticRegression())}
    sets = {"X": ["X"], "none": [], "a copy of A": ["B"]}
    data = data.assign(B=data.A)
    comparison = helpers.compare(data, "A", "Y", sets, learners=learners, folds=2, seed=3)
    assert (len(comparison.effects), len(comparison.refused)) == (8, 4)
    for name, learner, estimator in comparison.effects:
        models = dict(zip(FORMULAS, learners[learner], strict=True))
        alone = getattr(helpers, estimator)(data, "A", "Y", sets[name], folds=2, seed=3, **models)
        row = comparison.table.loc[name, learner, estimator]
        assert (row.estimate, np.isfinite(row.se)) == (alone.estimate, alone.has_se)
    assert "do not overlap" in repr(comparison)
    assert len(comparison.plot(ax).collections[0].get_segments()) == 4


@pytest.mark.parametrize("estimators", [["standardize", "ip_weight"], ["tmle", "standardize"]])
@pytest.mark.parametrize("outcome_model", ["X + I(X**2)", LinearRegression()])
def test_sharing_fits_changes_no_estimators_table(data, estimators, outcome_model):
    data = data.assign(Y=data.Y.mask(data.index % 7 == 0))
    models = {"outcome_model": outcome_model, "treatment_model": "X", "censoring_model": "A + X"}
    comparison = helpers.compare(data, "A", "Y", ["X"], estimators=estimators, **models)
    for name in estimators:
        shared = comparison.effects["given", "given", name]
        alone = getattr(helpers, name)(data, "A", "Y", ["X"], **models)
        assert_frame_equal(shared.table(), alone.table())


def test_compare_holds_each_estimator_to_the_diagram(data):
    diagram = helpers.Diagram("A <- X -> Y; A -> Y")
    options = {"outcome_model": "1", "treatment_model": "X", "diagram": diagram}
    valid = helpers.compare(data, "A", "Y", ["X"], estimators=["ip_weight", "aipw"], **options)
    assert len(valid.effects) == 2
    with pytest.raises(ValueError, match="no outcome model uses"):
        helpers.compare(data, "A", "Y", ["X"], estimators=["standardize", "aipw"], **options)


@pytest.mark.parametrize(
    "options", [{"estimators": ["ols"]}, {"learners": {"a": LinearRegression()}}]
)
def test_compare_explains_its_arguments(data, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        helpers.compare(data, "A", "Y", ["X"], **options)


def test_the_bootstrap_agrees_with_the_sandwich(data):
    effect = helpers.ip_weight(data, "A", "Y", ["X"], treatment_model="X", folds=1)
    result = helpers.bootstrap(effect, replicates=400, n_jobs=1)
    assert result.estimate == effect.estimate
    assert result.se == pytest.approx(effect.se, rel=4 / np.sqrt(2 * 400))
    assert result.means.treated.se == pytest.approx(effect.means.treated.se, rel=0.15)
    assert result.percentile_interval(0.8) == pytest.approx(
        np.quantile(result.estimates, [0.1, 0.9])
    )


@pytest.mark.parametrize("cluster", [None, "site"])
def test_copies_share_a_fold_and_clusters_are_drawn_whole(data, cluster):
    rng = np.random.default_rng(0)
    data = data.assign(site=data.index // 10)
    effect = helpers.aipw(data, "A", "Y", ["X"], cluster=cluster, **FORMULAS)
    drawn = resample(effect.analysis.sample, rng)
    units = drawn.positions // (10 if cluster else 1)
    assert len(set(drawn.positions)) < len(drawn.positions) == 300
    assert len(set(zip(units, deal_folds(drawn, 5, rng), strict=True))) == len(set(units))
    if cluster:
        assert not np.ptp(np.bincount(drawn.positions, minlength=300).reshape(30, 10), axis=1).any()


def test_the_bootstrap_refuses_when_many_resamples_lose_an_arm(data):
    effect = helpers.ip_weight(
        data.assign(A=data.index < 2), "A", "Y", [], treatment_model="1", folds=1
    )
    with pytest.raises(helpers.NotIdentifiedError, match="could not be analysed"):
        helpers.bootstrap(effect, replicates=20)


def forest_rows(data, **options):
    models = {"outcome_model": RandomForestRegressor(3), "treatment_model": "X"}
    return helpers.aipw(data, "A", "Y", ["X"], folds=2, repeats=2, **models, **options).rows


def test_workers_give_identical_results(data):
    assert forest_rows(data, n_jobs=2).equals(forest_rows(data, n_jobs=1))


def test_a_dask_cluster_gives_identical_results(data):
    distributed = pytest.importorskip("distributed")
    local = {"n_workers": 2, "processes": False, "dashboard_address": None}
    with distributed.Client(**local) as client, joblib.parallel_config("dask"):
        with distributed.get_task_stream(client) as stream:
            remote = forest_rows(data)
        assert stream.data
    assert remote.equals(forest_rows(data, n_jobs=1))


def test_the_overlap_legend_is_clear_of_the_bars(data, ax):
    helpers.aipw(data, "A", "Y", ["X"], **FORMULAS).plot_overlap(ax).figure.canvas.draw()
    assert not ax.get_legend().get_window_extent().overlaps(ax.bbox)


def test_a_forest_plot_names_the_estimators_in_words(data):
    ax = helpers.compare(data, "A", "Y", ["X"], **FORMULAS).plot()
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert names == ["Standardization", "IP weighting", "AIPW", "TMLE"]


def test_a_ratio_says_what_it_divides(data):
    assert "ratio of means" in repr(helpers.aipw(data, "A", "Y", ["X"], **FORMULAS).ratio())
    effect = helpers.aipw(data.assign(Y=data.Y > 1), "A", "Y", ["X"], **FORMULAS)
    assert "ratio of risks" in repr(effect.ratio())
    assert "ratio of odds" in repr(effect.odds_ratio())


def test_the_caution_about_training_rows_does_not_depend_on_a_learners_name(data):
    def cautioned(model):
        effect = helpers.aipw(
            data, "A", "Y", ["X"], outcome_model=model, treatment_model=0.5, folds=1
        )
        return "A learner that" in repr(effect)

    assert cautioned(type("my_formula", (LinearRegression,), {})())
    assert not cautioned("X")
