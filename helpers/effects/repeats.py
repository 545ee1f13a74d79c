"""How many random splits it takes for the estimate not to depend on the seed."""

import math
import statistics
from itertools import pairwise

import numpy as np

from .contrasts import DIFFERENCE, contrast, variance_of_mean
from .crossfit import cross_fit
from .sample import Sample
from .scores import METHODS
from .scoring import Analysis, Splits
from .weights import effective_size

TOLERATED = 0.25  # how far the seed may move the estimate, in standard errors
# A split's variance is half that of the change between two if people's scores change
# independently, and all of it if their changes come in matching pairs.
SHARE_OF_CHANGE = 0.75
MEDIAN_VARIANCE = math.pi / 2  # a median of several draws is this much noisier than their mean
MOST_REPEATS = 25
FEW_PEOPLE, FEW_SHARE = 100, 0.1  # an arm's effective size that is few, and few among many
REPEATS_IF_FEW = 7


def repeat_until_settled(analysis: Analysis, rng: np.random.Generator) -> Splits:
    """One split, unless the folds' models disagree, or so few people matter that luck counts."""
    sample, aipw = analysis.sample, analysis._replace(method=METHODS["aipw"])
    splits = Splits(aipw, cross_fit(aipw, rng, 1, opinions=2))
    weights = splits.first.weights
    assert weights is not None
    fewest = min(effective_size(weights.values[sample.a == arm]) for arm in (0, 1))
    if fewest < min(FEW_PEOPLE, FEW_SHARE * len(sample.a)):
        wanted = REPEATS_IF_FEW
    else:
        wanted = 3 if _seed_noise(sample, splits) > TOLERATED else 1
    splits.predictions.pop()  # the second opinion, which is no split of its own
    while (done := len(splits.predictions)) < wanted:
        splits.predictions += cross_fit(aipw, rng, wanted - done)
        needed = math.ceil(MEDIAN_VARIANCE * (_seed_noise(sample, splits) / TOLERATED) ** 2)
        wanted = min(needed if needed % 2 else needed + 1, MOST_REPEATS)  # odd, to have a middle
    return splits if analysis.method is aipw.method else Splits(analysis, splits.predictions)


def _seed_noise(sample: Sample, splits: Splits) -> float:
    """The spread of the estimate between splits, in standard errors.

    Two splits are enough to tell, because every person's change of score is evidence.
    """
    scores = [DIFFERENCE @ split.scores for split in splits]
    changes = [variance_of_mean(two - one, sample.clusters) for one, two in pairwise(scores)]
    between_splits = np.var(np.mean(scores, axis=1), ddof=1) if len(scores) > 2 else 0
    se = statistics.median(contrast([split], sample.clusters, DIFFERENCE).se for split in splits)
    by_person = SHARE_OF_CHANGE * statistics.median(changes)
    return math.sqrt(max(by_person, between_splits)) / se if se else 0
