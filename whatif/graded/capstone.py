"""The capstone: one observational study, from its diagram to its write-up."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit

import helpers
from helpers.course.problems import AdjustmentSet, Number, Written, problem
from helpers.means.glm import least_squares, solve_glm

from .adjustment import letters, spell

FIND_CONFOUNDERS = """
        diagram = helpers.Diagram(cohort_arrows, unmeasured=["U1", "U2"])
        confounders = sorted(diagram.adjustment_sets("A", "Y")[0])
        terms = " + ".join(confounders)"""


def draw_cohort(rng: Generator) -> dict[str, Any]:
    names, n = letters(rng, 5), 1000
    first, second, instrument, collider, mediator = names
    x1, x2, z, u1, u2 = rng.uniform(-1.7, 1.7, (5, n))
    a = rng.binomial(1, expit(0.6 * x1 + 0.4 * x2 + 0.4 * z + 1.3 * u1))
    m = rng.uniform(1.5, 2.5) * a + rng.normal(size=n)
    effect = -rng.uniform(0, 10) - rng.uniform(2, 4) * x1
    y = rng.uniform(125, 175) + 6 * x1 + 3 * x2 + effect * a - 2 * m + 5 * u2 + rng.normal(size=n)
    covariates = [x1, x2, z, u1 + u2 + rng.normal(0, 0.3, n), m]
    arrows = [(cause, effect) for cause in (first, second) for effect in "AY"]
    arrows += [(instrument, "A"), ("U1", "A"), ("U1", collider), ("U2", collider), ("U2", "Y")]
    arrows += [("A", mediator), (mediator, "Y"), ("A", "Y")]
    columns = dict(sorted(zip(names, covariates, strict=True))) | {"A": a, "Y": y}
    return {"cohort": pd.DataFrame(columns).round(2), "cohort_arrows": spell(arrows)}


def _diagram(arrows: str) -> Any:
    return helpers.Diagram(arrows, unmeasured=["U1", "U2"])


def _sets(arrows: str) -> tuple[list[str], dict[str, list[str]]]:
    """The confounders, and the tempting wrong sets with their feedback."""
    graph = _diagram(arrows).graph
    right = sorted(set(graph.pred["A"]) & set(graph.pred["Y"]))
    collider, mediator = set(graph.succ["U1"]) - {"A"}, set(graph.succ["A"]) - {"Y"}
    return right, {
        "You did not adjust for the confounders.": [],
        "You adjusted for the mediator, which removes part of the effect.": [*right, *mediator],
        "You adjusted for the collider between U1 and U2.": [*right, *collider],
    }


def _fit(cohort: pd.DataFrame, adjust: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Everyone's predicted outcome, and chance of being, in the treated arm and then the other."""
    design = np.column_stack([np.ones(len(cohort)), cohort[adjust]])
    a, y = cohort.A.to_numpy(), cohort.Y.to_numpy()
    b = [design @ least_squares(design[a == arm], y[a == arm]) for arm in (1, 0)]
    p = expit(design @ solve_glm(design, a, "logit"))
    return np.array(b), np.array([p, 1 - p])


def _in_arm(cohort: pd.DataFrame) -> np.ndarray:
    return np.array([cohort.A, 1 - cohort.A])


@problem(
    "study-covariates",
    title="Choose the covariates",
    points=2,
    draw=draw_cohort,
    solution=f"""
        # The path through U1 and U2 is already closed, and the instrument opens no backdoor.\
{FIND_CONFOUNDERS}
        answer = confounders
    """,
)
def study_covariates(cohort_arrows: str) -> AdjustmentSet:
    """The table `cohort` follows 1,000 adults with high blood pressure. Some joined an exercise
    programme (`A` = 1), and `Y` is systolic pressure a year later, in mmHg. The other columns are
    clinical scores under coded names. The investigators believe this diagram, in which U1 and U2
    are unmeasured.

    `{{cohort_arrows}}`

    Give the smallest valid adjustment set for the total effect of the programme.
    """
    return AdjustmentSet(_diagram(cohort_arrows), "A", "Y", True, _sets(cohort_arrows)[1])


@problem(
    "study-standardize",
    title="Standardize",
    points=2,
    draw=draw_cohort,
    solution=f"""{FIND_CONFOUNDERS}
        fit = helpers.fit_mean(f"Y ~ A * ({{terms}})", cohort)
        # Predict everyone twice, whatever they really did, and average.
        answer = [fit.predict(cohort.assign(A=a)).mean() for a in (1, 0)]
    """,
)
def study_standardize(cohort: pd.DataFrame, cohort_arrows: str) -> Number:
    """In `cohort`, use the smallest valid adjustment set for the diagram in `cohort_arrows`. Fit a
    linear model for `Y` in which each covariate has its own slope in each arm of `A`. By
    standardization, estimate the mean pressure had everyone joined, and had nobody joined.
    """
    right, wrong = _sets(cohort_arrows)
    mistakes = {text: _fit(cohort, adjust)[0].mean(axis=1) for text, adjust in wrong.items()}
    b = _fit(cohort, right)[0]
    mistakes["You averaged over the treated only."] = b[:, cohort.A == 1].mean(axis=1)
    return Number(b.mean(axis=1), tolerance=0.06, mistakes=mistakes)


@problem(
    "study-weight",
    title="Weight",
    points=2,
    draw=draw_cohort,
    solution=f"""{FIND_CONFOUNDERS}
        p = helpers.fit_mean(f"A ~ {{terms}}", cohort, link="logit").fitted
        # Each person is weighted by the chance of the treatment that they really had.
        weights = [cohort.A / p, (1 - cohort.A) / (1 - p)]
        answer = [np.average(cohort.Y, weights=w) for w in weights]
    """,
)
def study_weight(cohort: pd.DataFrame, cohort_arrows: str) -> Number:
    """In `cohort`, fit a logistic model for `A` that is linear in the smallest valid adjustment set
    for `cohort_arrows`. Estimate the mean of `Y` had everyone joined, and had nobody joined, by an
    inverse probability weighted average in each arm, dividing by the sum of the weights.
    """

    def means(weights: np.ndarray) -> np.ndarray:
        return weights @ cohort.Y.to_numpy() / weights.sum(axis=1)

    (right, wrong), arm = _sets(cohort_arrows), _in_arm(cohort)
    mistakes = {text: means(arm / _fit(cohort, adjust)[1]) for text, adjust in wrong.items()}
    chance = _fit(cohort, right)[1]
    mistakes["The untreated need the weight 1/(1 - p), not 1/p."] = means(arm / chance[0])
    return Number(means(arm / chance), tolerance=0.06, mistakes=mistakes)


@problem(
    "study-treated",
    title="The effect in those who joined",
    points=2,
    draw=draw_cohort,
    solution=f"""{FIND_CONFOUNDERS}
        # What happened to the joiners is observed. Only the alternative needs a model.
        joined, others = cohort[cohort.A == 1], cohort[cohort.A == 0]
        without = helpers.fit_mean(f"Y ~ {{terms}}", others).predict(joined).mean()
        answer = [without, joined.Y.mean() - without]
    """,
)
def study_treated(cohort: pd.DataFrame, cohort_arrows: str) -> Number:
    """The programme's funder asks what it did for the people in `cohort` who joined. Standardize
    with a linear model in each arm and the smallest valid adjustment set for `cohort_arrows`.
    Estimate the mean pressure that the joiners would have had without it, and the average effect
    among them.
    """

    def contrast(adjust: list[str], among: Any) -> list[float]:
        treated, untreated = _fit(cohort, adjust)[0][:, among].mean(axis=1)
        return [untreated, treated - untreated]

    right, wrong = _sets(cohort_arrows)
    mistakes = {text: contrast(adjust, cohort.A == 1) for text, adjust in wrong.items()}
    mistakes["That is for everyone. Average over the joiners only."] = contrast(
        right, cohort.A >= 0
    )
    return Number(contrast(right, cohort.A == 1), tolerance=0.06, mistakes=mistakes)


def _aipw(cohort: pd.DataFrame, adjust: list[str]) -> tuple[np.ndarray, float]:
    """The untreated mean and the effect, and the effect's standard error."""
    b, chance = _fit(cohort, adjust)
    treated, untreated = b + _in_arm(cohort) * (cohort.Y.to_numpy() - b) / chance
    effect = treated - untreated
    return np.array([untreated.mean(), effect.mean()]), effect.std(ddof=1) / len(effect) ** 0.5


@problem(
    "study-aipw",
    title="A doubly robust analysis of your own",
    points=3,
    draw=draw_cohort,
    solution=f"""{FIND_CONFOUNDERS}
        # Any learners that fit well agree to within sampling error. A wrong set does not.
        effect = helpers.aipw(
            cohort, "A", "Y", confounders, outcome_model=terms, treatment_model=terms
        )
        answer = [effect.means.untreated.estimate, effect.estimate]
    """,
)
def study_aipw(cohort: pd.DataFrame, cohort_arrows: str) -> Number:
    """Now choose the models yourself. With the smallest valid adjustment set for `cohort_arrows`,
    use cross-fit AIPW to estimate the mean pressure in `cohort` had nobody joined, and the average
    effect of joining. Any well-tuned learners and any folds will do, but look at the overlap and at
    the held-out fit before you trust yours. An untuned forest, whose propensities reach 0 and 1,
    will often miss.
    """
    right, wrong = _sets(cohort_arrows)
    estimates, se = _aipw(cohort, right)
    mistakes = {text: _aipw(cohort, adjust)[0] for text, adjust in wrong.items()}
    return Number(estimates, tolerance=2 * se, mistakes=mistakes)


@problem("study-report", title="Write it up", points=4, draw=draw_cohort)
def study_report(cohort: pd.DataFrame, cohort_arrows: str) -> Written:
    """In about 200 words, report your analysis of `cohort` to a clinical journal: the question, the
    covariates and why you chose them, the result, and what it rests on. A referee has remarked
    that "three methods agree, so there can be no confounding left". Answer that too.
    """
    right = _sets(cohort_arrows)[0]
    (_, effect), se = _aipw(cohort, right)
    return Written(
        [
            "States the estimand, and gives an estimate with its units and an interval.",
            "Justifies the covariates from the diagram, including those left out.",
            "Names exchangeability, positivity and consistency, and reports on overlap.",
            "Agreement speaks to the models only: all three share one adjustment set and its bias.",
        ],
        "We estimated the change in mean systolic pressure had everyone, rather than nobody, "
        f"joined the programme. We adjusted for {' and '.join(right)}, the common causes in our "
        "diagram. We left out a mediator, which carries part of the effect; a collider, which "
        "would open a path between two unmeasured causes; and an instrument, which would only "
        f"add variance. AIPW gave {effect:.1f} mmHg (95% interval {effect - 1.96 * se:.1f} to "
        f"{effect + 1.96 * se:.1f}). This is causal if the groups are exchangeable given those "
        "covariates, if everyone could have joined or not, as the overlapping propensities "
        "suggest, and if the programme is well defined. That three methods agree shows that the "
        "models matter little. They share one adjustment set, so a missing confounder would bias "
        "all alike.",
    )
