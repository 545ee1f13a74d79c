"""The one path that every estimator takes: table, sample, folds, predictions, scores."""

from functools import cache

import numpy as np

from .checks.adjustment import Adjustment, refuse_cluster_labels
from .checks.copies import check_outcome, refuse_copied_rows
from .checks.overlap import OverlapCheck
from .crossfit import Predictor
from .designs import TreatmentDesign
from .folds import check_arms
from .formulas import FormulaModel
from .models import KnownModel, Model
from .plan import Plan
from .repeats import repeat_until_settled
from .sample import Sample
from .scores import METHODS, Method
from .scoring import Analysis, Split, score_split

ROWS_PER_TERM = 20  # with this many in the smaller arm, a formula cannot memorize who was treated


def analyse(plan: Plan, methods: list[Method]) -> list[tuple[Analysis, list[Split]]]:
    """Check that the question can be answered, fit the models once, and apply each method."""
    sample = Sample(plan)
    analyses = prepare(sample, plan, methods)
    check_outcome(sample)
    for analysis in analyses:
        if plan.diagram is not None:
            Adjustment(analysis).check(plan.diagram, sample)
        refuse_cluster_labels(analysis)
    refuse_copied_rows(sample)
    overlap = OverlapCheck(sample, plan.population, refuse=plan.check_overlap)

    results = list(zip(analyses, fit_and_score(analyses), strict=True))

    for analysis, splits in results:
        if analysis.method.weighs and _cannot_memorize(analysis.models["treatment"], plan):
            overlap.check_propensities(splits[0].predictions["treatment"])
            break
    gap = overlap.caution()
    return [(analysis._replace(gap=gap), splits) for analysis, splits in results]


def prepare(sample: Sample, plan: Plan, methods: list[Method]) -> list[Analysis]:
    """Give each method the models that it needs. Methods share models, and formulas designs."""
    design = cache(TreatmentDesign)

    @cache
    def model(role: str) -> Model:
        given = getattr(plan, f"{role}_model")
        if given is None or hasattr(given, "fit"):
            from .learners import LearnerModel  # scikit-learn is slow to import

            return LearnerModel(given, role, sample)
        if not isinstance(given, str):
            return KnownModel(given, role, sample)
        try:
            return FormulaModel(design(given, sample), role, sample)
        except ValueError as error:
            name, treated = str(sample.treatment), sample.labels[1]
            coding = f"\nIn a formula, {name} is 1 for {treated!r}, and otherwise 0."
            recoded = sample.labels != (0, 1) and name in given
            raise ValueError(f"{role}_model: {error}{coding if recoded else ''}") from None

    analyses = []
    for method in methods:
        needs = {"outcome": method.predicts, "treatment": method.weighs}
        needs["censoring"] = method.weighs and not sample.observed.all()
        models = {role: model(role) for role in needs if needs[role]}
        analyses.append(Analysis(sample, plan, method, models, _reachable(sample, models)))
    check_arms(sample, plan.fold_count(any(analysis.has_learner for analysis in analyses)))
    return analyses


def fit_and_score(analyses: list[Analysis]) -> list[list[Split]]:
    """Each analysis's scores on each split. There are more splits if the seed would matter."""
    sample, plan = analyses[0].sample, analyses[0].plan
    models = {role: model for each in analyses for role, model in each.models.items()}
    predict = Predictor(sample, plan, list(models.values()))
    robust = next((each for each in analyses if each.method.doubly_robust), None)
    if not (robust and robust.has_learner and predict.fold_count > 1 and plan.repeats is None):
        predictions = predict(plan.repeats or 1)
        return [[score_split(each, split) for split in predictions] for each in analyses]

    splits = repeat_until_settled(robust._replace(method=METHODS["aipw"]), predict)
    results = []
    for each in analyses:
        # An estimator with no valid standard error has nothing to measure the seed against.
        kept = splits if each.method.doubly_robust else splits[:1]
        is_scored = each.method is METHODS["aipw"]
        results.append(kept if is_scored else [score_split(each, s.predictions) for s in kept])
    return results


def _reachable(sample: Sample, models: dict[str, Model]) -> np.ndarray:
    """Everyone, except at levels that one arm lacks and that no outcome model can predict for.

    No weight can stand in for a missing arm. Keeping such a level's people in the other arm alone
    would compare two different populations.
    """
    reachable = np.ones(len(sample.a), dtype=bool)
    predictable = models["outcome"].covariates if "outcome" in models else []
    if isinstance(model := models.get("treatment"), FormulaModel):
        for name in set(model.covariates) - set(predictable):
            reachable &= ~model.lone_levels(name)
    arms_left = np.unique(sample.a[reachable & sample.observed])
    return reachable if len(arms_left) == 2 else np.ones(len(sample.a), dtype=bool)


def _cannot_memorize(model: Model, plan: Plan) -> bool:
    """Whether the propensities are a fair ranking of the people in the sample."""
    if plan.splits(model.is_learner):
        return True
    if isinstance(model, FormulaModel):
        return ROWS_PER_TERM * len(model.terms) <= min(model.a.sum(), (~model.a).sum())
    return not model.is_learner
