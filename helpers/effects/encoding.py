"""Turn one column of a user's table into numbers, or say why it cannot be done."""

from typing import Any

import numpy as np
import pandas as pd

from ..columns import list_some, refuse_infinite, refuse_missing

MAX_LEVELS = 1000
MANY_NUMBERS = 10  # text with more distinct numbers than this is a measurement, not a code
YES_NO = {"yes": 1, "y": 1, "true": 1, "1": 1, "no": 0, "n": 0, "false": 0, "0": 0}


def encode_treatment(column: pd.Series, treated: Any, untreated: Any) -> tuple[np.ndarray, tuple]:
    """Code the treated 1, the untreated 0 and any other level -1. Also return the two labels."""
    name = column.name
    codes, distinct = pd.factorize(_values(column))
    keys = [_key(value) for value in distinct]
    refuse_missing(name, np.array([key == "" for key in keys] + [True])[codes])
    labels = dict(zip(keys, distinct.tolist(), strict=True))
    found = list_some(sorted(labels.values(), key=str))
    if len(labels) < 2:
        raise ValueError(
            f"The treatment {name!r} takes only the value {found}. Both arms are needed."
        )
    for argument, value in [("treated", treated), ("untreated", untreated)]:
        if value is not None and _key(value) not in labels:
            raise ValueError(f"{argument}={value!r} is not a value of {name!r}, which has {found}.")
    if len(labels) > 2 and (treated is None or untreated is None):
        raise ValueError(
            f"The treatment {name!r} has {len(labels):,} values: {found}. Choose two to compare "
            "with treated= and untreated=, or recode it into two groups."
        )
    if treated is None and untreated is None:
        if labels.keys() != {0, 1}:
            raise ValueError(
                f"The treatment {name!r} is coded {found}. Say which means treated with treated=."
            )
        treated = 1
    one = _key(treated) if treated is not None else (labels.keys() - {_key(untreated)}).pop()
    zero = _key(untreated) if untreated is not None else (labels.keys() - {one}).pop()
    if one == zero:
        raise ValueError(f"treated= and untreated= must be different values of {name!r}.")
    arms = np.array([1 if key == one else 0 if key == zero else -1 for key in keys])
    return arms[codes], (labels[zero], labels[one])


def encode_outcome(column: pd.Series) -> np.ndarray:
    """The outcome as floats, with NaN where it is missing."""
    values = _values(column)
    if values.dtype.kind not in "biuf":
        codes, distinct = pd.factorize(values)
        keys = [np.nan if key == "" else key for key in map(_key, distinct)]
        if text := [v for v, key in zip(distinct, keys, strict=True) if isinstance(key, str)]:
            raise ValueError(
                f"The outcome {column.name!r} must hold numbers or yes/no, but it has "
                f"{list_some(text)}. Recode those values, or leave them empty if they are missing."
            )
        values = np.array([*keys, np.nan])[codes]
    values = values.astype(float)
    refuse_infinite(column.name, values)
    return values


def encode_covariate(column: pd.Series) -> np.ndarray | pd.Categorical:
    """A covariate as finite numbers, or as a category."""
    values, declared = _values(column), isinstance(column.dtype, pd.CategoricalDtype)
    if values.dtype.kind in "biuf" and not declared:
        refuse_missing(column.name, np.isnan(values))
        refuse_infinite(column.name, values)
        return values
    try:
        codes, distinct = pd.factorize(values)
    except TypeError:
        raise ValueError(
            f"The covariate {column.name!r} holds lists or other collections. Give each row one "
            "number or label."
        ) from None
    text = pd.Series(distinct, dtype=object).astype(str).str.strip()
    refuse_missing(column.name, np.append(text == "", True)[codes])
    if declared:
        category = pd.Categorical(column).remove_unused_categories()
    else:
        numbers = pd.to_numeric(text, errors="coerce").to_numpy(float)
        is_number = np.isfinite(numbers)
        many, share = is_number.sum() > MANY_NUMBERS, is_number[codes].mean()
        if share == 1 and (many or column.infer_objects().dtype.kind in "iuf"):
            return numbers[codes]
        if (0.5 if many else 0.9) < share < 1:
            raise ValueError(
                f"The covariate {column.name!r} holds numbers mixed with the text "
                f"{list_some(text[~is_number])}. Correct those values, or if they are all labels "
                'convert the column with .astype("category").'
            )
        category = pd.Categorical(text).take(codes)
    levels = len(category.categories)
    if levels > min(MAX_LEVELS, max(20, len(column) / 2)):
        raise ValueError(
            f"The covariate {column.name!r} has {levels:,} different labels, such as "
            f"{list_some(text)}. If it is an identifier, leave it out. If it is a measurement, "
            "convert it to numbers. Otherwise merge its levels."
        )
    return category


def _values(column: pd.Series) -> np.ndarray:
    """A plain array. Nullable numbers become floats, and dates and durations become days."""
    kind = column.dtype.kind
    if kind in "mM":
        column = (column - column.min() if kind == "M" else column) / pd.Timedelta(days=1)
    elif kind in "biuf" and not isinstance(column.dtype, np.dtype) and column.hasnans:
        return column.to_numpy(float, na_value=np.nan)
    return column.to_numpy()


def _key(value: Any) -> float | str:
    """What a value means, so that True, 1.0, "1" and " YES" are all the same."""
    text = str(value).strip().casefold()
    try:
        number = float(YES_NO.get(text, text))
    except ValueError:
        return text
    return "" if np.isnan(number) else number
