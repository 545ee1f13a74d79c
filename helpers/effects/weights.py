"""Inverse probability weights, from the predicted chances of treatment and of being observed."""

from typing import NamedTuple

import numpy as np

from ..estimate import NotIdentifiedError
from .crossfit import Predictions
from .models import Model
from .sample import Sample

DEFAULT_CLIP = 0.01


class Weights(NamedTuple):
    values: np.ndarray  # zero where the outcome is missing
    propensity: np.ndarray  # after clipping and pulling
    chance_observed: np.ndarray  # after clipping
    limits: tuple[float, float]  # of the propensity
    pull: float  # how far each was then moved towards the share treated, as a fraction of the way


def make_weights(
    sample: Sample,
    predictions: Predictions,
    population: str,
    clip: float | None,
    models: dict[str, Model],
) -> Weights:
    """Weight each person so that their arm stands for the whole target population.

    `models` are those that the estimator uses.
    """
    assert predictions.treatment is not None
    a, observed = sample.a, sample.observed

    def floor(role: str, happened: np.ndarray) -> float:
        if clip is not None:
            return clip
        if models[role].kind == "known":
            return 0.0
        if models[role].kind == "default":
            return happened.mean() * _largest_share(happened)
        # A rare event has small probabilities by right, so its floor is lower.
        return min(DEFAULT_CLIP, happened.mean() / 10)

    lower, upper, pull = floor("treatment", a), 1 - floor("treatment", ~a), 0.0
    learned = {role for role in models if models[role].kind == "default" and clip is None}
    if clip is None and population == "treated":
        lower = 0.0  # nothing is divided by the propensity, and tiny ones should get tiny weights
        if "treatment" in learned:  # the weights add up to the number treated
            upper = min(upper, 1 / (1 + _largest_share(a)))
    elif learned >= {"outcome", "treatment"}:
        # Steadier weights cost a bias of this fraction of what the outcome model gets wrong.
        pull = max(_largest_share(a), _largest_share(~a))
    propensity = np.clip(predictions.treatment, lower, upper)
    propensity += pull * (a.mean() - propensity)
    chance = np.ones(len(a))
    if predictions.censoring is not None:
        chance = np.clip(predictions.censoring, floor("censoring", observed), 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        if population == "all":
            values = 1 / np.where(a, propensity, 1 - propensity)
        else:
            values = np.where(a, 1, propensity / (1 - propensity))
        values = np.where(observed, values / chance, 0)
    if infinite := np.count_nonzero(~np.isfinite(values)):
        raise NotIdentifiedError(
            f"For {infinite:,} people, treatment_model or censoring_model gives probability 0 to "
            "what happened, so their weights are infinite. Use a smoother model, or clip=0.01."
        )
    if not values[~a].any():
        raise NotIdentifiedError(
            "treatment_model gives every untreated person probability 0 of treatment, so none of "
            "them can stand for the treated. Use a smoother model."
        )
    return Weights(values, propensity, chance, (lower, upper), pull)


def _largest_share(members: np.ndarray) -> float:
    """The part of an arm's weight that one person may hold, with the default learner.

    It falls to zero as the sample grows, so the estimate stays doubly robust.
    """
    return 1 / max(float(np.sqrt(members.sum())), 5)
