"""Chapter 11: smoothing, link functions, bias and variance, and credible intervals."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import betaincinv, expit, ndtr

from helpers.course.problems import Number, problem
from helpers.means.glm import solve_glm

from .lines import weights_at


def draw_visits(rng: Generator) -> dict[str, Any]:
    week = np.sort(rng.uniform(0, 52, 30)).round(1)
    wave = rng.uniform(60, 120) * np.sin(week / 6 + rng.uniform(0, 6))
    count = rng.normal(rng.uniform(250, 650) + wave, 25).round().astype(int)
    return {
        "visits": pd.DataFrame({"week": week, "Y": count}),
        "week": int(rng.integers(12, 41)),
        "bandwidth": int(rng.integers(4, 8)),
    }


@problem(
    "kernel-or-window",
    title="Two ways to borrow from neighbours",
    points=2,
    draw=draw_visits,
    solution="""
        distance = visits.week - week
        kernel = np.average(visits.Y, weights=np.exp(-((distance / bandwidth) ** 2) / 2))
        # The window is a restriction too: the mean is straight, but only nearby.
        window = visits[distance.abs() <= 2 * bandwidth]
        answer = [kernel, helpers.fit_mean("Y ~ week", window).at(week=week).estimate]
    """,
)
def kernel_or_window(visits: pd.DataFrame, week: int, bandwidth: int) -> Number:
    """Each person in `visits` had one CD4 count `Y`, taken in a different `week` of treatment.
    Estimate the mean count at week {{week}} in two ways. First use kernel regression, whose weights
    follow a normal curve with a standard deviation of {{bandwidth}} weeks. Then fit a straight line
    to the people no more than twice that many weeks away, and predict from it.
    """
    distance, y = visits.week.to_numpy() - week, visits.Y.to_numpy()
    near = np.abs(distance) <= 2 * bandwidth

    def kernel(variance: float) -> float:
        return np.average(y, weights=np.exp(-(distance**2) / (2 * variance)))

    smooth, line = kernel(bandwidth**2), np.polyfit(distance[near], y[near], 1)[1]
    return Number(
        [smooth, line],
        tolerance=0.5,
        mistakes={
            "You used the bandwidth as the kernel's variance.": [kernel(bandwidth), line],
            "The normal curve's exponent needs a factor of 1/2.": [kernel(bandwidth**2 / 2), line],
            "You averaged the window. Fit a line within it.": [smooth, y[near].mean()],
            "You fitted the line to everyone.": [smooth, np.polyfit(distance, y, 1)[1]],
        },
    )


def draw_toxicity(rng: Generator) -> dict[str, Any]:
    dose = rng.integers(0, 101, 120)
    risk = expit(rng.uniform(0.03, 0.07) * (dose - rng.uniform(35, 75)))
    toxicity = pd.DataFrame({"A": dose, "nausea": rng.binomial(1, risk)})
    return {
        "toxicity": toxicity,
        "low": int(rng.integers(10, 40)),
        "high": int(rng.integers(60, 90)),
    }


@problem(
    "risk-from-logit",
    title="From a logit to a risk",
    points=2,
    draw=draw_toxicity,
    solution="""
        # The coefficient is a log odds ratio. For a risk ratio, predict both risks first.
        fit = helpers.fit_mean("nausea ~ A", toxicity, link="logit")
        at_low, at_high = fit.predict({"A": [low, high]})
        answer = [at_high, at_high / at_low]
    """,
)
def risk_from_logit(toxicity: pd.DataFrame, low: int, high: int) -> Number:
    """In `toxicity`, model the risk of `nausea` with a logit link and a linear term in dose `A`.
    Give the estimated risk at {{high}} mg/day, as a proportion, and the risk ratio that compares
    {{high}} with {{low}} mg/day.
    """
    design, y = np.vander(toxicity.A, 2).astype(float), toxicity.nausea.to_numpy()
    logits = np.polyval(solve_glm(design, y, "logit"), [low, high])
    risks, line = expit(logits), np.polyval(np.polyfit(toxicity.A, y, 1), [low, high])
    ratio, odds_ratio = risks[1] / risks[0], np.exp(logits[1] - logits[0])
    return Number(
        [risks[1], ratio],
        tolerance=[0.005, 0.01 * ratio],
        mistakes={
            "That is the odds ratio, which exaggerates a common outcome.": [risks[1], odds_ratio],
            "Those are odds. The inverse of the logit is expit, not exp.": [
                np.exp(logits[1]),
                odds_ratio,
            ],
            "You fitted the identity link, not the logit.": [line[1], line[1] / line[0]],
        },
    )


def draw_design(rng: Generator) -> dict[str, Any]:
    return {
        "planned": sorted(rng.choice(80, 14, replace=False).tolist()),
        "bend": round(rng.uniform(0.008, 0.04), 4),
        "noise": int(rng.integers(20, 61)),
        "goal": int(rng.integers(80, 101)),
        "copies": int(rng.integers(2, 6)),
    }


def _bias_and_sd(planned: list[int], bend: float, noise: int, goal: int) -> tuple[float, float]:
    weights = weights_at(planned, goal, 1)
    return bend * (goal**2 - weights @ np.square(planned)), noise * float(np.linalg.norm(weights))


@problem(
    "wrong-line",
    title="The error of a wrong line",
    points=3,
    draw=draw_design,
    solution="""
        # The prediction is linear in the outcomes, so fitting their true means gives its mean.
        plan = pd.DataFrame({"A": planned}).eval(f"Y = 100 + 5 * A - {bend} * A**2")
        fit = helpers.fit_mean("Y ~ A", plan)
        bias = fit.at(A=goal).estimate - (100 + 5 * goal - bend * goal**2)
        sd = noise * np.sqrt((fit.weights(A=goal) ** 2).sum())
        answer = [bias, sd, np.sqrt(bias**2 + sd**2)]
    """,
)
def wrong_line(planned: list[int], bend: float, noise: int, goal: int) -> Number:
    """A trial will give each dose in the list `planned` to one person. The true mean at dose $a$ is
    $100 + 5a - {{bend}} a^2$, and the errors are normal with standard deviation {{noise}}. The
    analyst will fit a straight line and predict the mean at dose {{goal}}. Give that estimator's
    bias, its standard deviation and its root mean squared error. Work exactly, or simulate at least
    10,000 trials.
    """
    bias, sd = _bias_and_sd(planned, bend, noise, goal)
    rmse = np.hypot(bias, sd)
    return Number(
        [bias, sd, rmse],
        tolerance=4.5 * sd / 10_000**0.5,
        mistakes={
            "Bias is the estimator's mean minus the truth, not the reverse.": [-bias, sd, rmse],
            "Bias and standard deviation add as squares.": [bias, sd, bias + sd],
            "That is the mean squared error. Take its square root.": [bias, sd, rmse**2],
            "Least squares is unbiased only if the model is right.": [0, sd, sd],
        },
    )


@problem(
    "bigger-trial",
    title="Does a bigger trial help?",
    points=2,
    draw=draw_design,
    solution="""
        from scipy.stats import norm

        plan = pd.DataFrame({"A": planned}).eval(f"Y = 100 + 5 * A - {bend} * A**2")
        fit = helpers.fit_mean("Y ~ A", plan)
        bias = fit.at(A=goal).estimate - (100 + 5 * goal - bend * goal**2)
        sd = noise * np.sqrt((fit.weights(A=goal) ** 2).sum())
        # More people shrink the standard deviation and leave the bias as it was.
        shift = bias / (sd / np.sqrt([1, copies]))
        answer = norm.cdf(1.96 - shift) - norm.cdf(-1.96 - shift)
    """,
)
def bigger_trial(planned: list[int], bend: float, noise: int, goal: int, copies: int) -> Number:
    """A trial uses the doses in `planned`. The true mean is $100 + 5a - {{bend}} a^2$, the normal
    errors have standard deviation {{noise}}, and a straight line predicts the mean at dose
    {{goal}}. The interval is that prediction plus or minus 1.96 times its true standard deviation.
    What proportion of intervals contain the true mean if each dose is given to one person? And if
    each is given to {{copies}} people? Calculate these from the normal distribution.
    """
    bias, sd = _bias_and_sd(planned, bend, noise, goal)

    def coverage(*shrinkage: float) -> np.ndarray:
        shift = bias / sd * np.array(shrinkage)
        return ndtr(1.96 - shift) - ndtr(-1.96 - shift)

    return Number(
        coverage(1, copies**0.5),
        tolerance=0.005,
        mistakes={
            "An interval covers 95% of the time only if it is centred on the truth.": [0.95, 0.95],
            "More people shrink the standard deviation, but not the bias.": coverage(1, 1),
            "The standard deviation falls with the square root of the size.": coverage(1, copies),
        },
    )


def draw_pilot(rng: Generator) -> dict[str, Any]:
    size = int(rng.integers(12, 41))
    return {
        "enrolled": size,
        "responded": int(rng.integers(3, size - 2)),
        "prior_a": int(rng.integers(2, 13)),
        "prior_b": int(rng.integers(2, 13)),
    }


@problem(
    "pilot-posterior",
    title="A credible interval from a pilot study",
    points=2,
    draw=draw_pilot,
    solution="""
        from scipy.stats import beta

        # The prior acts like earlier responders and non-responders, added to those observed.
        answer = beta(prior_a + responded, prior_b + enrolled - responded).interval(0.95)
    """,
)
def pilot_posterior(enrolled: int, responded: int, prior_a: int, prior_b: int) -> Number:
    """In a pilot study, {{responded}} of {{enrolled}} people responded to treatment. Your prior for
    the probability of response is Beta({{prior_a}}, {{prior_b}}). Give the two limits between which
    that probability lies with posterior probability 95%, leaving equal tails.
    """
    failed, share = enrolled - responded, responded / enrolled
    a, b, tails = prior_a + responded, prior_b + failed, [0.025, 0.975]
    margin = 1.96 * (share * (1 - share) / enrolled) ** 0.5
    return Number(
        betaincinv(a, b, tails),
        tolerance=0.005,
        mistakes={
            "That is a confidence interval, which ignores the prior.": [
                share - margin,
                share + margin,
            ],
            "You used a uniform prior, not the one given.": betaincinv(
                1 + responded, 1 + failed, tails
            ),
            "The second parameter gains the non-responders, not everyone.": betaincinv(
                a, prior_b + enrolled, tails
            ),
            "Tails of 5% each leave a 90% interval.": betaincinv(a, b, [0.05, 0.95]),
        },
    )
