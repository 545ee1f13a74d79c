"""fit_mean against the textbook, against statsmodels, and on input that it must refuse."""

import pickle
import traceback

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from formulaic import model_matrix
from numpy.testing import assert_allclose

from helpers import NotIdentifiedError, fit_mean, load_data
from helpers.means.design import FormulaDesign
from helpers.means.glm import solve_glm

FAMILIES = {"log": sm.families.Poisson(), "logit": sm.families.Binomial()}


@pytest.fixture
def dose():
    return load_data("dose")


@pytest.fixture
def people():
    rng = np.random.default_rng(0)
    x, z = rng.uniform(1, 3, 200), rng.normal(size=200)
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "site": rng.choice(["north", "south", "west"], 200),
            "k": rng.integers(1, 4, 200),
            "identity": x + z + x * rng.normal(size=200),
            "log": rng.poisson(np.exp(x / 2)),
            "logit": (rng.logistic(size=200) < z).astype(int),
        },
        index=rng.permutation(200) + 1000,
    )


def test_the_textbook_line(dose):
    line = fit_mean("Y ~ A", dose)
    assert_allclose(line.coefficients.estimate, [24.5463687, 2.1371520], atol=1e-7)
    assert_allclose(
        line.coefficients.loc["Intercept", ["lower", "upper"]], [-21.2, 70.3], atol=0.05
    )
    assert_allclose(line.coefficients.loc["A", ["lower", "upper"]], [1.28, 2.99], atol=0.005)
    mean = line.at(A=90)
    assert_allclose([mean.estimate, *mean.interval()], [216.8900473, 172.1467870, 261.6333076])


def test_the_textbook_parabola(dose):
    curve = fit_mean("Y ~ A + I(A**2)", dose)
    assert_allclose(curve.coefficients.estimate, [-7.4068775, 4.1072266, -0.0203848], atol=1e-7)
    mean = curve.at(A=90)
    assert_allclose([mean.estimate, *mean.interval()], [197.1269154, 142.7686504, 251.4851805])


def test_saturated_models_give_the_sample_means():
    two = fit_mean("Y ~ A", load_data("two_levels"))
    assert_allclose(two.coefficients.estimate, [67.5, 78.75])
    four = fit_mean("Y ~ C(A)", load_data("four_levels"))
    assert_allclose(four.predict({"A": [1, 2, 3, 4]}), [70, 80, 117.5, 195])
    assert list(four.coefficients.index) == ["Intercept", "C(A)[T.2]", "C(A)[T.3]", "C(A)[T.4]"]


@pytest.mark.parametrize("sandwich", [False, True])
@pytest.mark.parametrize("link", ["identity", "log", "logit"])
@pytest.mark.parametrize("terms", ["x * z + I(x ** 2)", "site + C(k) + np.log(x) + z", "0 + x"])
def test_agrees_with_statsmodels(people, terms, link, sandwich):
    people["y"] = people.pop(link)
    formula, kind = f"y ~ {terms}", "HC0" if sandwich else "nonrobust"
    if link == "identity":
        theirs = smf.ols(formula, people).fit(cov_type=kind, use_t=True)
    else:
        theirs = smf.glm(formula, people, family=FAMILIES[link]).fit(cov_type=kind, tol=1e-13)
    ours = fit_mean(formula, people, link, sandwich)
    expected = pd.concat([theirs.params, theirs.bse, theirs.conf_int()], axis=1)
    assert_allclose(ours.coefficients.loc[expected.index], expected, rtol=1e-5)
    assert_allclose(ours.fitted, theirs.fittedvalues, atol=1e-8)
    assert ours.residual_df == theirs.df_resid

    new = people.tail(4).assign(x=2.5)
    predicted = theirs.get_prediction(new).summary_frame(alpha=0.1)
    limits = predicted[["mean", "mean_ci_lower", "mean_ci_upper"]]
    assert_allclose(ours.predict(new), limits["mean"])
    assert_allclose(ours.band(new, level=0.9), limits, rtol=1e-5)
    assert ours.band(new).index.equals(new.index)
    mean = ours.at(**new.iloc[0])
    assert_allclose([mean.estimate, *mean.interval(0.9)], limits.iloc[0], rtol=1e-5)
    assert_allclose(mean.se, predicted["mean_se"].iloc[0], rtol=1e-5)

    results = ours.results
    assert type(results) is type(theirs)
    assert_allclose(results.conf_int().loc[expected.index], theirs.conf_int(), rtol=1e-5)
    pd.testing.assert_frame_equal(results.get_prediction(new).summary_frame(0.1), predicted)
    pd.testing.assert_series_equal(results.predict(new), theirs.predict(new))
    pd.testing.assert_series_equal(results.fittedvalues, theirs.fittedvalues)
    assert_allclose(results.aic, theirs.aic)
    assert_allclose(results.pvalues[expected.index], theirs.pvalues, rtol=1e-3)
    header, their_header = (str(fit.summary().tables[0]) for fit in (results, theirs))
    assert header.splitlines()[:5] == their_header.splitlines()[:5]


@pytest.mark.parametrize("link", ["identity", "log"])
def test_statsmodels_result_is_as_accurate_as_the_fit(dose, link):
    fit = fit_mean("Y ~ A + I(A**2) + I(A**3)", dose.assign(A=dose.A + 1920), link)
    results = pickle.loads(pickle.dumps(fit.results))
    assert_allclose(results.conf_int(), fit.coefficients[["lower", "upper"]])
    predicted = results.get_prediction({"A": [2010]})
    assert_allclose(predicted.conf_int()[0], fit.at(A=2010).interval())
    assert results.df_resid == 12 and "I(A ** 3)" in str(results.summary())


@pytest.mark.parametrize("link", ["log", "logit"])
def test_the_small_solver_agrees_with_statsmodels(people, link):
    design = sm.add_constant(people[["x", "z"]].to_numpy())
    theirs = sm.GLM(people[link], design, FAMILIES[link]).fit()
    ours = solve_glm(design, people[link].to_numpy(), link)
    assert_allclose(ours, theirs.params, atol=1e-7)


@pytest.mark.parametrize(
    "terms",
    [
        "1",
        "x",
        "z:x + x - 1",
        "(x + z + k)**2",
        "I(x * z - 1):k + I(x / 2.5) + {x**3}",
        "2:x",
        "poly(x, 3) + bs(z, df=4)",
        "I(center(x)**2) + abs(z)",
        "C(k, contr.treatment(base=2)) + I(site == 'west')",
    ],
)
def test_the_design_is_formulaic_s(people, terms):
    design = FormulaDesign(f"identity ~ {terms}", people)
    expected = model_matrix(terms, people)
    assert design.names == list(expected)
    assert_allclose(design.matrix, expected, atol=1e-12)
    assert_allclose(design.rows(people.tail(3)), expected.tail(3), atol=1e-12)


def test_weights_make_the_prediction(dose):
    dose.index = dose.index[::-1] + 100
    weights = fit_mean("Y ~ A", dose).weights(A=90)
    centred = dose.A - dose.A.mean()
    assert_allclose(weights, 1 / 16 + centred * (90 - dose.A.mean()) / (centred**2).sum())
    assert weights @ dose.Y == pytest.approx(216.8900473)
    with pytest.raises(ValueError, match="not a weighted sum"):
        fit_mean("Y ~ A", dose, "log").weights(A=90)


@pytest.mark.parametrize("link", ["identity", "log"])
@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_units_do_not_matter(dose, unit, link):
    usual = fit_mean("Y ~ A + I(A**2)", dose, link, sandwich=True).at(A=90)
    other = fit_mean("Y ~ A + I(A**2)", dose * [unit, 1 / unit], link, sandwich=True)
    assert_allclose(np.multiply(other.at(A=90 * unit).interval(), unit), usual.interval())


@pytest.mark.parametrize(
    ("link", "outcome", "variance"),
    [
        ("identity", lambda d: d.identity, "constant"),
        ("log", lambda d: d.log, "Poisson"),
        ("log", lambda d: d.log / 7, "sandwich"),
        ("log", lambda d: d.log * 100, "sandwich"),  # whole numbers, but not counts
        ("log", lambda d: d.logit, "sandwich"),
        ("logit", lambda d: d.logit, "Bernoulli"),
        ("logit", lambda d: d.x / 3, "sandwich"),
    ],
)
def test_the_default_errors_suit_the_outcome(people, link, outcome, variance):
    data = people.assign(y=outcome)
    fit = fit_mean("y ~ x", data, link)
    assert variance in repr(fit)
    assert_allclose(
        fit.coefficients, fit_mean("y ~ x", data, link, variance == "sandwich").coefficients
    )


@pytest.mark.parametrize("unit", [1e-3, 1000])
def test_default_log_link_errors_ignore_the_outcome_s_units(dose, unit):
    usual, other = (fit_mean("Y ~ A", dose * [1, k], "log") for k in (1, unit))
    assert_allclose(other.coefficients.se, usual.coefficients.se)
    assumed = fit_mean("Y ~ A", dose * [1, unit], "log", sandwich=False)
    assert "Poisson variance" in repr(assumed)


def test_a_syntax_error_is_marked_in_plain_text(dose):
    with pytest.raises(ValueError, match=r"Y ~ A >>\+\*<< 2") as caught:
        fit_mean("Y ~ A +* 2", dose)
    assert "\x1b" not in "".join(traceback.format_exception(caught.value))


def test_calendar_years_can_be_cubed(dose):
    cubic = "Y ~ A + I(A**2) + I(A**3)"
    years = fit_mean(cubic, dose.assign(A=dose.A + 1920)).at(A=2010)
    assert_allclose(years.interval(), fit_mean(cubic, dose).at(A=90).interval())


@pytest.mark.parametrize("degree", range(1, 16))
def test_raw_powers_are_right_or_refused(dose, degree):
    formula = "Y ~ " + " + ".join(f"I(A**{k})" for k in range(1, degree + 1))
    try:
        ours = fit_mean(formula, dose).at(A=90).estimate
    except NotIdentifiedError as error:
        assert degree > 11 and "fit_polynomial" in str(error)
    else:
        assert ours == pytest.approx(np.polynomial.Chebyshev.fit(dose.A, dose.Y, degree)(90))


@pytest.mark.parametrize("kind", [str, object, "category"])
def test_an_empty_level_has_no_mean(people, kind):
    people["site"] = people.site.astype(kind)
    fit = fit_mean("identity ~ site", people[people.site != "north"])
    assert fit.at(site="west").estimate == pytest.approx(
        people.identity[people.site == "west"].mean()
    )
    with pytest.raises(NotIdentifiedError, match=r"Nobody .* 'north'"):
        fit.predict(people)


@pytest.mark.parametrize("formula", ["Y ~ C(A)", "Y ~ 0 + C(A)", "Y ~ C(A // 3)"])
def test_an_empty_dose_has_no_mean(dose, formula):
    with pytest.raises(NotIdentifiedError, match=r"is at level [39]0,"):
        fit_mean(formula, dose).at(A=90)


def test_a_rank_deficient_design_is_refused(people):
    with pytest.raises(NotIdentifiedError, match=r"rank 3.*\['x', 'I\(2 \* x\)'\]"):
        fit_mean("identity ~ z + x + I(2 * x)", people)
    with pytest.raises(NotIdentifiedError, match="9 columns but rank 8"):
        fit_mean("identity ~ site * C(k)", people.query("site != 'west' or k != 2"))
    with pytest.raises(NotIdentifiedError, match="3 parameters, which 2 people"):
        fit_mean("identity ~ x + z", people.head(2))


@pytest.mark.parametrize(
    ("link", "outcome"),
    [
        ("logit", lambda d: d.z > 0),
        ("logit", lambda d: d.logit.where(d.site != "west", 1)),
        ("logit", lambda d: d.logit.where(d.site != "north", 0)),
        ("logit", lambda d: 1),
        ("log", lambda d: d.log.where(d.site != "west", 0)),
        ("log", lambda d: 0),
    ],
)
def test_separation_is_refused(people, link, outcome):
    with pytest.raises(NotIdentifiedError, match="separation"):
        fit_mean("y ~ z + site", people.assign(y=outcome), link)


def test_a_steep_curve_is_not_mistaken_for_separation():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    data = pd.DataFrame({"x": x, "y": (rng.logistic(size=2000) < 20 * x).astype(int)})
    fit = fit_mean("y ~ x", data, "logit")
    assert_allclose(fit.coefficients.estimate, smf.logit("y ~ x", data).fit(disp=False).params)
    lower, upper = fit.at(x=3).interval()
    assert 0.999 < lower <= upper <= 1


@pytest.mark.parametrize("sandwich", [False, True])
def test_an_exact_fit_has_estimates_but_no_interval(dose, sandwich):
    fit = fit_mean("Y ~ C(A)", dose, sandwich=sandwich)
    assert fit.at(A=83).estimate == pytest.approx(140)
    assert fit.coefficients.se.isna().all()
    assert "no residual degrees of freedom" in repr(fit)
    for ask in (fit.at(A=83).interval, lambda: fit.band(dose)):
        with pytest.raises(NotIdentifiedError, match="no residual degrees of freedom"):
            ask()


def test_a_lone_person_gets_no_sandwich_interval():
    fit = fit_mean("Y ~ C(A)", load_data("four_levels").head(13), sandwich=True)
    assert fit.at(A=1).se == pytest.approx(np.std([110, 80, 50, 40]) / 2)
    with pytest.raises(NotIdentifiedError, match="parameter to themselves"):
        fit.at(A=4).interval()


@pytest.mark.parametrize("formula", ["Y ~ A", "Y ~ C(A)", "Y ~ poly(A, 2)", "A ~ Y"])
def test_missing_values_are_never_dropped(dose, formula):
    fit = fit_mean(formula, dose.assign(unused=np.nan))
    holed = dose.astype("Int64").mask(dose.A == 3)
    with pytest.raises(ValueError, match="missing in 1 of 16 rows"):
        fit_mean(formula, holed)
    with pytest.raises(ValueError, match="missing in 1 of 16 rows"):
        fit.predict(holed)


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("daily dose", "`daily dose` + I(`daily dose`**2)"),
        ("daily dose", "Q('daily dose') + I(Q('daily dose')**2)"),
        ("dose.mg", "dose.mg + I(`dose.mg`**2)"),
        ("center", "center + I(center**2)"),
        ("self", "poly(self, degree=2)"),
    ],
)
def test_awkward_column_names(dose, name, terms):
    fit = fit_mean(f"Y ~ {terms}", dose.rename(columns={"A": name}))
    assert fit.at(**{name: 90}).estimate == pytest.approx(197.1269154)


@pytest.mark.parametrize("kind", [bool, "boolean", "Int8", "category", object])
def test_any_coding_of_two_levels(kind):
    two = load_data("two_levels").astype({"A": kind})
    assert fit_mean("Y ~ A", two).at(A=1).estimate == pytest.approx(146.25)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: fit_mean("A", d), "outcome ~ terms"),
        (lambda d: fit_mean("Y ~ A +* 2", d), "cannot be used"),
        (lambda d: fit_mean("Y ~ B", d), "no column named 'B'"),
        (lambda d: fit_mean("Y ~ I(B**2)", d), "'B' is not defined"),
        (lambda d: fit_mean("Y ~ A", d.head(0)), "no rows"),
        (lambda d: fit_mean("Y ~ A", d.to_numpy()), "DataFrame"),
        (lambda d: fit_mean(d, "Y ~ A"), "formula comes first"),
        (lambda d: fit_mean("Y ~ A", d[["A", "A", "Y"]]), "2 columns"),
        (lambda d: fit_mean("Y ~ A", d.assign(Y="high")), "numbers"),
        (lambda d: fit_mean("Y ~ np.log(A - 3)", d), "infinite"),
        (lambda d: fit_mean("Y ~ I(1 / A)", d).at(A=0), "infinite"),
        (lambda d: fit_mean("Y ~ A", d, "probit"), "link must be"),
        (lambda d: fit_mean("Y ~ A", d, "logit"), "from 0 to 1"),
        (lambda d: fit_mean("Y ~ A", -d, "log"), "from 0 to"),
        (lambda d: fit_mean("Y ~ A", d).at(), "no column named 'A'"),
        (lambda d: fit_mean("Y ~ A", d).at(a=90), "no column 'a'"),
        (lambda d: fit_mean("Y ~ A", d).at(A="ninety"), "must hold numbers"),
        (lambda d: fit_mean("Y ~ A", d).at(A=[80, 90]), "use predict"),
        (lambda d: fit_mean("Y ~ A", d).band(d, level=95), "level"),
        (lambda d: fit_mean("Y ~ I(A - A.mean())", d).at(A=90), "who else is in the table"),
    ],
)
def test_bad_input_is_explained(dose, call, message):
    with pytest.raises(ValueError, match=message):
        call(dose)


@pytest.mark.parametrize("link", ["identity", "log", "logit"])
@pytest.mark.parametrize("terms", ["x", "site + poly(x, 2)"])
def test_a_fit_can_be_saved_and_outlives_changes_to_its_data(people, terms, link):
    people["y"] = people.pop(link)
    fit = fit_mean(f"y ~ {terms}", people, link)
    before = fit.at(x=2, site="west").interval()
    people.loc[:, ["x", "y"]] = 0
    assert pickle.loads(pickle.dumps(fit)).at(x=2, site="west").interval() == before


@pytest.mark.parametrize("terms", ["text", "C(number)"])
def test_thousands_of_levels_are_refused(terms):
    data = pd.DataFrame(
        {"number": range(5000), "text": [f"n{i % 2001}" for i in range(5000)], "y": 1.0}
    )
    with pytest.raises(ValueError, match=r"too large|2,001 different"):
        fit_mean(f"y ~ {terms}", data)


def test_printed_form(dose):
    assert repr(fit_mean("Y ~ A", dose)).splitlines() == [
        "Y ~ A (identity link)",
        "16 people, 14 residual degrees of freedom",
        "          estimate     se  lower  upper",
        "Intercept     24.5   21.3  -21.2   70.3",
        "A            2.137  0.400  1.280  2.994",
        "95% t intervals, using constant variance.",
    ]


def test_a_model_with_no_terms_predicts_once_for_each_row(dose):
    fit = fit_mean("Y ~ 1", dose)
    assert [len(fit.predict(dose[:rows])) for rows in (0, 1, 5)] == [0, 1, 5]
    assert fit.at().estimate == pytest.approx(dose.Y.mean())
