"""Finding the measurements among a table's numbers: a block of like columns, and no clock."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from manifold_core.arrays import Floats, Mask
from manifold_core.data.infer.vocabulary import name_pattern, words_of

_SMALLEST_FAMILY, _SMALLEST_BLOCK = 5, 8
# The columns beside a block must be few, both in number and as a share of it.
_MOST_BESIDE, _SHARE_BESIDE = 25, 0.25
# A clock takes this share of its steps at its usual pace, to within the jitter.
_EVEN_STEPS, _JITTER, _FEWEST_TICKS = 0.8, 0.1, 10


def like_named(names: Sequence[str]) -> list[list[str]]:
    """Families of names that differ only in their numbers, or share a first or a last word.

    >>> like_named(["age", "400 nm", "402.5 nm", "405 nm", "407.5 nm", "410 nm"])
    [['400 nm', '402.5 nm', '405 nm', '407.5 nm', '410 nm']]
    """
    families: dict[tuple[int, str], list[str]] = {}
    for way, key_of in enumerate((name_pattern, _first_word, _last_word)):
        keys = dict(zip(names, map(key_of, names), strict=True))
        sizes = Counter(keys.values())
        for name, key in keys.items():
            if sizes[key] >= _SMALLEST_FAMILY:
                families.setdefault((way, key), []).append(name)
        names = [name for name, key in keys.items() if sizes[key] < _SMALLEST_FAMILY]
    return list(families.values())


def _first_word(name: str) -> str:
    return words_of(name)[0]


def _last_word(name: str) -> str:
    return words_of(name)[-1]


def block_among(table: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """The like-named ones of the columns `names`, if only a few are unlike them; else all."""
    families = like_named(names)
    if not (families and 0 < len(names) - sum(map(len, families)) <= _MOST_BESIDE):
        return list(names)
    # Names that share several words, as in rain_min, wind_min and wind_max, make a mixed table.
    if sum(len(set(map(name_pattern, family))) > 1 for family in families) > 1:
        return list(names)
    some = sampled_numbers(table, names)
    alike = {name for one in families if not _are_dummies(some[one]) for name in one}
    beside = [name for name in names if name not in alike]
    if len(alike) < _SMALLEST_BLOCK or len(beside) > _SHARE_BESIDE * len(alike):
        return list(names)
    # Several columns on the block's own scale differ only in name, as genes with a symbol do.
    sizes = some.abs().mean()
    if len(beside) > 1 and sizes[beside].between(*sizes.drop(beside).quantile([0.02, 0.98])).all():
        return list(names)
    return [name for name in names if name in alike]


def sampled_numbers(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Enough rows of the columns `names` to judge by, with NaN for text."""
    some = table.iloc[:: 1 + len(table) // 500][list(names)]
    for name in some.select_dtypes(exclude="number"):
        some[name] = pd.to_numeric(some[name], errors="coerce")
    return some.astype(float)


def _are_dummies(columns: pd.DataFrame) -> bool:
    """Whether the columns spell out one category in ones and zeros, and so count as one."""
    values = columns.to_numpy()
    return bool(np.isin(values, (0, 1)).all() and values.sum(axis=1).max() <= 1)


def restarts_of(values: Floats) -> Mask | None:
    """For a clock or a counter, whether it goes back after each row; None for other columns.

    >>> restarts_of(np.r_[1:9, 1:6]).nonzero()[0].tolist(), restarts_of(np.arange(12) ** 2)
    ([7], None)
    """
    if len(values) < _FEWEST_TICKS:
        return None
    steps = np.diff(values.astype(np.float64))
    pace = np.median(steps)
    if not pace > 0 or np.mean(np.abs(steps - pace) <= _JITTER * pace) < _EVEN_STEPS:
        return None
    # A counter goes back to its start, and the age of each person in a panel does not.
    starts = values[1:][steps < 0]
    return None if len(starts) and np.median(starts) > values.min() + pace else steps < 0
