"""The one path that every estimator takes, from a sample to an Effect."""

from typing import Any

from .analysis import Method, Plan, apply_method, fit_models, make_models, roles_of
from .checks.adjustment import Adjustment, refuse_cluster_labels
from .checks.copies import refuse_copies
from .checks.overlap import OverlapCheck
from .folds import check_arms
from .models import FormulaModel, Model
from .result import Effect
from .sample import Sample, check_outcome


def run_analysis(
    sample: Sample, plan: Plan, methods: list[Method], diagram: Any, check_overlap: bool
) -> list[Effect]:
    """Check that the question can be answered, fit the models once, and apply each method."""
    check_arms(sample, plan.folds)
    check_outcome(sample)
    models = make_models(sample, plan, methods)
    needed = [{role: models[role] for role in roles_of(method, sample)} for method in methods]
    adjustments = [Adjustment(sample, used) for used in needed]
    if diagram is not None:
        for adjustment in adjustments:
            adjustment.check(diagram, sample)
    if plan.held_out:
        refuse_cluster_labels(sample, models)
    refuse_copies(sample)
    overlap = OverlapCheck(sample, plan.population) if check_overlap else None
    if overlap:
        overlap.check_covariates()
    predictions = fit_models(sample, plan, models)
    propensity = predictions[0].treatment
    if overlap and propensity is not None and _cannot_memorize(models["treatment"], sample, plan):
        overlap.check_propensities(propensity)

    return [
        Effect(apply_method(sample, plan, method, used, adjustment, predictions))
        for method, used, adjustment in zip(methods, needed, adjustments, strict=True)
    ]


def _cannot_memorize(model: Model, sample: Sample, plan: Plan) -> bool:
    """Whether this model's propensities are a fair ranking of the people in the sample."""
    if isinstance(model, FormulaModel) and not plan.held_out:
        return 20 * model.design.actual.shape[1] <= min(sample.a.sum(), (~sample.a).sum())
    return plan.held_out or model.kind == "known"
