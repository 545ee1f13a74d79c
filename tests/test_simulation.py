import re

import joblib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info

import helpers
from helpers.parallel import run_tasks


def run(estimators=None, **options):
    options = {"truth": 5, "replicates": 200, **options}
    estimators = estimators or {"mean": helpers.sample_mean}
    return helpers.simulate(lambda rng: rng.normal(5, 2, 16), estimators, **options)


def test_the_summary_and_its_errors_match_normal_theory():
    row = run(replicates=4000).summary.loc["mean"]
    for measure, value, error in [
        ("bias", 0, 0.5 / np.sqrt(4000)),
        ("sd", 0.5, 0.5 / np.sqrt(8000)),
        ("rmse", 0.5, 0.5 / np.sqrt(8000)),
        ("coverage", 0.95, np.sqrt(0.95 * 0.05 / 4000)),
    ]:
        assert row[measure] == pytest.approx(value, abs=4 * error)
        assert row[f"{measure}_mcse"] == pytest.approx(error, rel=0.15)


def test_results_depend_on_the_seed_and_not_on_the_workers():
    pd.testing.assert_frame_equal(run(n_jobs=1).results, run(n_jobs=2).results, check_exact=True)
    assert not run(seed=1).results.equals(run().results)


def test_workers_use_one_thread_each():
    def threads(_):
        return max(pool["num_threads"] for pool in threadpool_info())

    for n_jobs in (1, 2):
        assert run_tasks(threads, range(4), n_jobs, "Counting") == [1] * 4


def test_studies_and_folds_run_unchanged_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    from sklearn.ensemble import RandomForestRegressor

    def work():
        data = helpers.draw_confounded(np.random.default_rng(0), 300)
        roles = {"treatment": "A", "outcome": "Y", "covariates": ["X"]}
        effect = helpers.aipw(data, **roles, outcome_model=RandomForestRegressor(5))
        return run().results, effect.rows

    with distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        with joblib.parallel_config(backend="dask"):
            on_cluster = work()
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert all(executed.values())
    for theirs, ours in zip(on_cluster, work(), strict=True):
        pd.testing.assert_frame_equal(theirs, ours, check_exact=True)


def test_failures_are_counted_and_shown():
    def fragile(values):
        if values[0] < 3:
            raise RuntimeError("too <small>")
        return {"first": values[0], "second": values[1]}

    study = run(
        {"pair": fragile, "nan": lambda v: np.nan if v[0] < 3 else 1.0, "all": lambda v: v[0]}
    )
    expected = (study.runs("all")["estimate"] < 3).sum()
    assert expected > 0
    assert study.summary["failed"].tolist() == [expected] * 3 + [0]
    assert "failed" in repr(study) and "too &lt;small&gt;" in study._repr_html_()


def test_an_estimator_cannot_spoil_the_data_for_the_next():
    def spoil(values):
        values[:] = 0
        return 0

    assert run({"spoil": spoil, "mean": np.mean}).summary["mean"]["mean"] > 4


@pytest.mark.parametrize(
    "pack, key", [(lambda y: (y,), 0), (lambda y: [y], 0), (lambda y: {"y": y}, "y")]
)
def test_nor_can_it_spoil_the_arrays_inside_a_container(pack, key):
    def spoil(data):
        data[key][:] = 0
        return 0

    estimators = {"spoil": spoil, "mean": lambda data: data[key].mean()}
    study = helpers.simulate(lambda rng: pack(rng.normal(5, 2, 16)), estimators, 5, 20)
    assert study.summary["mean"]["mean"] > 4


def test_a_generator_that_is_handed_on_gives_each_estimator_fresh_numbers():
    estimators = dict.fromkeys("ab", lambda pair: pair[1].normal())
    means = helpers.simulate(lambda rng: (0, rng), estimators, 0, 20).summary["mean"]
    assert means["a"] != means["b"]


@pytest.mark.parametrize("se, text", [(1e-3, "0.000 (0 of 30)"), (1e3, "1.000 (30 of 30)")])
def test_a_coverage_of_none_or_all_is_given_as_a_count(se, text):
    study = run({"mean": lambda v: helpers.Estimate(v.mean() + 9, se)}, replicates=30)
    assert text in repr(study)
    assert text in re.sub("</?small>", "", study._repr_html_()).replace("&nbsp;", " ")
    assert text[7:-1] in study.plot_intervals("mean").get_title()


def test_no_error_is_printed_as_zero():
    estimators = {
        "steady se": lambda v: helpers.Estimate(v.mean(), 0.5 + v[0] / 1000),
        "fixed se": lambda v: helpers.Estimate(v.mean(), 0.7),
        "constant": lambda v: 5.1,
    }
    text = repr(run(estimators))
    assert re.search(r" 0\.5[01]  ", text) and re.search(r" 0\.70  ", text)
    assert all(float(error) > 0 for error in re.findall(r"± ([\d.]+)", text))


@pytest.mark.parametrize(
    "options, message",
    [
        ({"estimators": {"broken": lambda values: values.nope}}, "'broken' failed in every.*nope"),
        ({"truth": {"other": 1}}, "no value for 'mean'"),
        ({"replicates": 10**9}, "replicates must be"),
        ({"estimators": [np.mean]}, "must be a dict"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        run(**options)


def test_the_interval_plot_marks_exactly_the_misses():
    study = run(truth=5.5)
    first = study.runs("mean").head(100)
    crosses = study.plot_intervals("mean").lines[1]
    assert len(crosses.get_xdata()) == ((first.lower > 5.5) | (first.upper < 5.5)).sum() > 0
    plt.close()
