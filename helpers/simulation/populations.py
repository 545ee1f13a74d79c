"""Made-up populations whose truth is known, shared by the course's simulations."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..datasets import load_data

TEXTBOOK_DOSES = load_data("dose")["A"].to_numpy()


def straight_mean(dose: Any) -> Any:
    """Mean CD4 count in the straight population: 25 + 2 dose, which is 205 at dose 90."""
    return 25 + 2 * dose


def curved_mean(dose: Any) -> Any:
    """Mean CD4 count in the curved population: a parabola that reaches 200 at dose 90."""
    return -7 + 4.1 * dose - 0.02 * dose**2


def draw_doses(
    rng: np.random.Generator, mean: Callable[[Any], Any], copies: int = 1
) -> pd.DataFrame:
    """Give each of the textbook's 16 doses `A` to `copies` people, and draw their outcomes.

    The outcome `Y` is `mean(A)` plus normal noise with standard deviation 40.

    Examples
    --------
    >>> import helpers, numpy as np
    >>> rng = np.random.default_rng(0)
    >>> helpers.draw_doses(rng, helpers.curved_mean, copies=10).shape
    (160, 2)
    """
    doses = np.tile(TEXTBOOK_DOSES, copies)
    return pd.DataFrame({"A": doses, "Y": mean(doses) + 40 * rng.standard_normal(len(doses))})


def draw_confounded(rng: np.random.Generator, n: int, irrelevant: int = 0) -> pd.DataFrame:
    """Draw `n` people whose treatment `A` and outcome `Y` both depend on a covariate `X`.

    `X` is uniform on (0, 1), the chance of treatment is 0.2 + 0.6 X, and Y = 3 X² + 2 A X plus
    standard normal noise. So the mean outcome is 2 if everyone is treated and 1 if nobody is.
    The `irrelevant` further uniform columns `Z1`, `Z2`, ... affect nothing.

    Examples
    --------
    >>> import helpers, numpy as np
    >>> rng = np.random.default_rng(0)
    >>> list(helpers.draw_confounded(rng, 100, irrelevant=2))
    ['X', 'Z1', 'Z2', 'A', 'Y']
    """
    x = rng.uniform(size=n)
    treated = (rng.uniform(size=n) < 0.2 + 0.6 * x).astype(int)
    outcome = 3 * x**2 + 2 * treated * x + rng.standard_normal(n)
    others = {f"Z{j + 1}": rng.uniform(size=n) for j in range(irrelevant)}
    return pd.DataFrame({"X": x, **others, "A": treated, "Y": outcome})
