"""Labels as classes: which rows have none, and when a column is a quantity instead."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from manifold_core.arrays import Integers
from manifold_core.errors import DataError

NO_LABEL = "(blank)"
"""What a column of text holds for a row without a label."""
# A few fractions can name classes, such as the doses 0.5, 1 and 2.
_MOST_FRACTIONS = 10
# Whole numbers are a quantity only if they are many, leave gaps, and often stand alone.
_MOST_WHOLE_NUMBERS, _GAPS, _SHARE_ALONE = 20, 1.25, 1 / 3


def label_column(labels: ArrayLike, rows: int) -> NDArray[Any]:
    """The labels as a flat array, if there is one for each row."""
    column = np.asarray(labels)
    if column.shape not in ((rows,), (rows, 1)):
        raise DataError(
            f"There must be one label for each of the {rows:,} rows, but the labels have shape "
            f"{column.shape}."
        )
    return column.ravel()


def class_numbers(labels: ArrayLike, rows: int) -> Integers:
    """Each row's class, counted in the order of the labels, or -1 where it has no label.

    >>> class_numbers(["b", None, "a", NO_LABEL, "b"], 5).tolist()
    [1, -1, 0, -1, 1]
    """
    import pandas as pd

    numbers, names = pd.factorize(label_column(labels, rows), sort=True)
    named = np.append(~pd.Series(names).isin([NO_LABEL, ""]), False)
    return np.where(named, np.cumsum(named) - 1, -1)[numbers]


def is_quantity(labels: ArrayLike) -> bool:
    """Whether the labels measure something, as a price does, and so name no classes.

    >>> is_quantity(np.linspace(0, 1, 50)), is_quantity([0.5, 1.0, 2.0] * 20)
    (True, False)
    """
    import pandas as pd

    column = pd.Series(np.ravel(labels)).replace(NO_LABEL, None).dropna()
    numbers = pd.to_numeric(column, errors="coerce")
    if numbers.isna().any():
        return False
    values, counts = np.unique(numbers.to_numpy(float), return_counts=True)
    if (values != np.round(values)).any():
        return len(values) > _MOST_FRACTIONS
    return bool(
        len(values) > _MOST_WHOLE_NUMBERS
        and np.ptp(values) > _GAPS * len(values)
        and np.mean(counts == 1) > _SHARE_ALONE
    )
