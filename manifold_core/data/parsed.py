"""What a reader makes of a file, before any column has a role."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal
from unicodedata import normalize

import pandas as pd
from numpy.typing import NDArray

from manifold_core.data.dataset import Features
from manifold_core.data.options import PARSE_OPTIONS, ReadOptions

Declared = Literal["measure", "vector", "label", "text", "annotation", "other"]
"""A "vector" is one item of a column of long vectors. An "annotation" describes the samples."""


@dataclass(frozen=True, eq=False)
class Parsed:
    """A file's cells, laid out as the file has them."""

    format: str
    table: pd.DataFrame
    """Columns of numbers or text under distinct names. With a `matrix`, they annotate its rows."""
    options: ReadOptions = field(default_factory=ReadOptions)
    """The parsing decisions that this format has, and `samples_in` where it fixes that."""
    name: str = ""
    notes: list[str] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    named: bool = True
    """Whether the column names come from the file."""
    matrix: Features | None = None
    """The features, where the format keeps them apart from what describes the samples."""
    declared: dict[str, Declared] = field(default_factory=dict)
    """What the format says that a column of `table` is."""
    captions: list[list[str]] = field(default_factory=list)
    """Rows of text under the header: units, or the classes of samples in columns."""
    array: NDArray[Any] | None = None
    """Array formats: the chosen variable, in its own shape."""
    others: dict[str, NDArray[Any]] = field(default_factory=dict)
    """Array formats: the other variables, which may be labels or names."""
    picture_shape: tuple[int, ...] = ()
    """Image files: the shape of each picture."""
    extras: dict[str, Any] = field(default_factory=dict)
    """Fields of the data set that only this format has."""
    verbatim: Callable[[], pd.DataFrame] | None = None
    """Text files: gives `table` with every cell as it is spelled."""

    @property
    def applies(self) -> tuple[str, ...]:
        return tuple(name for name in PARSE_OPTIONS if getattr(self.options, name) is not None)


def numbered(count: int, word: str = "Column") -> list[str]:
    return [f"{word} {number}" for number in range(1, count + 1)]


def distinct_names(names: Iterable[object]) -> list[str]:
    """Tidy column names: an empty one is numbered, and a second "a" becomes "a (2)"."""
    taken: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for number, given in enumerate(names, 1):
        name = stem = normalize("NFC", str(given)).strip() or f"Column {number}"
        while name in taken:
            copies[stem] += 1
            name = f"{stem} ({copies[stem] + 1})"
        taken[name] = None
    return list(taken)


def beside(left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    """Two tables of the same rows as one, without copying them."""
    if right.shape[1] == 0:
        return left
    joined = pd.concat([left, right.set_axis(left.index)], axis=1)
    return joined.set_axis(distinct_names(joined.columns.tolist()), axis=1)
