"""The course's data sets, which ship with the package. `data/README.md` credits them."""

from pathlib import Path

import pandas as pd

FILES = {path.name.split(".")[0]: path for path in Path(__file__).parent.glob("data/*.csv*")}


def load_data(name: str) -> pd.DataFrame:
    """Load a fresh copy of one of the course's data sets, with no network.

    Parameters
    ----------
    name
        "two_levels", "four_levels" or "dose": the textbook's three samples of 16 people, with
        treatment `A` and CD4 count `Y`. "nhefs": 1,629 smokers, of whom some quit (`qsmk`),
        with their weight gain (`wt82_71`). "lalonde": a job-training experiment and a survey
        of untrained men, told apart by `sample`, with training `treat` and earnings `re78`.
        "rhc": 5,735 critically ill patients, of whom some had right heart catheterization
        (`swang1`), with death within 30 days (`dth30`).

    Examples
    --------
    >>> import helpers
    >>> helpers.load_data("dose").shape
    (16, 2)
    """
    if name not in FILES:
        raise ValueError(f"There is no data set named {name!r}. Choose from {sorted(FILES)}.")
    return pd.read_csv(FILES[name])
