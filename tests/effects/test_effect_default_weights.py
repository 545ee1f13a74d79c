"""How the default learner's propensities become weights."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import helpers

QUESTION = {"treatment": "a", "outcome": "y", "covariates": ["x"]}


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1500)
    a = rng.binomial(1, expit(2 * x - 2))
    return pd.DataFrame({"x": x, "a": a, "y": a + x + rng.normal(size=1500)})


def test_propensities_are_clipped_and_then_moved_towards_the_share_treated(data):
    fitted = helpers.aipw(data, **QUESTION, clip=0, check_overlap=False).rows.propensity
    effect = helpers.aipw(data, **QUESTION, check_overlap=False)
    m, n = data.a.sum(), len(data)
    clipped = fitted.clip(np.sqrt(m) / n, 1 - np.sqrt(n - m) / n)
    assert effect.rows.propensity.to_numpy() == pytest.approx(
        clipped + (m / n - clipped) / np.sqrt(m)
    )
    assert 0 < effect.diagnostics["clipped"] == (fitted != clipped).sum()
    assert f"moved {m**-0.5:.1%} of the way" in repr(effect)


@pytest.mark.parametrize(
    ("estimator", "options"), [(helpers.ip_weight, {}), (helpers.aipw, {"outcome_model": "a"})]
)
def test_they_are_not_moved_if_the_weights_may_have_to_do_all_the_work(data, estimator, options):
    effect = estimator(data, **QUESTION, **options, check_overlap=False)
    assert effect.rows.propensity.min() == pytest.approx(np.sqrt(data.a.sum()) / len(data))
    assert "moved" not in repr(effect)


def test_no_untreated_person_stands_for_more_than_the_root_of_the_number_treated(data):
    data = data.copy()
    data.loc[data.x.idxmax(), "a"] = 0
    rows = helpers.aipw(data, **QUESTION, population="treated", check_overlap=False).rows
    assert rows.weight.max() == pytest.approx(np.sqrt(data.a.sum()))
    assert rows.propensity.min() < 0.002
