"""The wait in a new Python process: for the import, and for the first estimate."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from .race import Agreement, Race, within

DATA = """
import numpy as np, pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
x, u, e = np.random.default_rng(0).normal(size=(3, 500))
data = pd.DataFrame({"x": x, "a": 1 * (u < x / 2), "y": x + (u < x / 2) + e})
g, m, folds = LinearRegression(), LogisticRegression(), np.arange(500) % 5
"""
OURS = """
import helpers
effect = helpers.aipw(data, "a", "y", ["x"], outcome_model=g, treatment_model=m, folds=folds)
print(effect.estimate)
"""
THEIRS = """
from doubleml import DoubleMLData, DoubleMLIRM
model = DoubleMLIRM(DoubleMLData(data, "y", "a"), g, m, draw_sample_splitting=False)
splits = [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(5)]
print(model.set_sample_splitting(splits).fit().coef[0])
"""


def python(*arguments: object) -> str:
    """Run a new Python process, and return what it printed."""
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode(errors="replace"))
    return done.stdout.decode(errors="replace")


def imports() -> Iterator[Race]:
    for warm, statement in enumerate(["import helpers", "from helpers import aipw"]):
        yield Race(
            f"`{statement}`",
            partial(python, "-c", statement),
            {"`import doubleml`": partial(python, "-c", "import doubleml")},
            lambda one, other: Agreement(True, "nothing to compare"),
            target=2,
            warm=bool(warm),
        )
    yield Race(
        "from starting Python to a first `aipw`, scikit-learn learners",
        partial(python, "-c", DATA + OURS),
        {"DoubleML": partial(python, "-c", DATA + THEIRS)},
        lambda one, other: within(float(one) - float(other), 1e-6),
        target=None,
        rounds=2,
        warm=True,
    )
