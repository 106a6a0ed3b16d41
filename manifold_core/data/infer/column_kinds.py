"""What each column looks like, from its name and its values."""

import re
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from manifold_core.arrays import Floats
from manifold_core.data.cells import TRUTH, is_number, is_whole, to_numbers
from manifold_core.data.infer.blocks import block_among, restarts_of
from manifold_core.data.infer.vocabulary import (
    DESIGN_NAMES,
    ID_NAMES,
    ID_WORDS,
    YEAR_WORDS,
    class_rank,
    words_of,
)
from manifold_core.data.parsed import Declared
from manifold_core.wording import quoted

WIDE = 200
"""In a table with more columns, only the first and last few are judged by their values."""
# With fewer other measurements, even steps are more likely the coordinates of a curve or a grid.
_FEWEST_BESIDE_A_CLOCK = 3
_TICKED = re.compile(r"\d+([,;] ?\d+)+")


class ColumnKind(NamedTuple):
    """What a column looks like, whatever role the user may give it."""

    kind: Literal["measure", "label", "class", "name", "counter", "quantity", "other"]
    reason: str
    numeric: bool = True


MEASURE = ColumnKind("measure", "It holds numbers.")
MAYBE_CLASS = ColumnKind("measure", "It holds a few whole numbers, which may be classes.")
_DECLARED = {
    "measure": MEASURE,
    "label": ColumnKind("label", "The file declares it as the class."),
    "other": ColumnKind("other", "It is declared not to be a feature."),
}


def column_kinds(
    table: pd.DataFrame,
    decimal: str,
    data_columns: range,
    all_measurements: bool,
    declared: dict[str, Declared],
) -> dict[str, ColumnKind]:
    """Only `data_columns` can be measurements. With `all_measurements`, all of them are."""
    kinds = {}
    examined: dict[str, Floats] = {}
    for at, (name, dtype) in enumerate(zip(table.columns.tolist(), table.dtypes, strict=True)):
        inner = len(data_columns) > WIDE and 5 <= at < data_columns.stop - 5 and dtype.kind in "iuf"
        plain = inner and name not in declared and class_rank(name) is None
        if at in data_columns and (all_measurements or plain or declared.get(name) == "vector"):
            kinds[name] = MEASURE
            continue
        column = table[name]
        values = None if declared.get(name) == "text" else mostly_numbers(column, decimal, at == 0)
        if column.isna().all():
            kinds[name] = ColumnKind("other", "It has no values.", numeric=False)
        elif declared.get(name) in _DECLARED:
            kinds[name] = _DECLARED[declared[name]]._replace(numeric=values is not None)
        elif values is None:
            kinds[name] = _of_text(column)
        elif at == 0 and _are_row_names(table, values):
            kinds[name] = ColumnKind("counter", "It numbers the rows.")
        elif name.lower() == "y" and {"x", "X"} & set(table.columns) and at in data_columns:
            kinds[name] = MEASURE
        elif (kind := _of_numbers(name, _finite(values), at, len(table))) != MEASURE:
            kinds[name] = kind
        elif at in data_columns and declared.get(name) != "annotation":
            kinds[name], examined[name] = MEASURE, values
        else:
            kinds[name] = _of_annotation(name, _finite(values))
    if all_measurements:
        return kinds
    kinds |= _clocks(kinds, examined)
    kinds |= _beside_the_block(table, decimal, kinds, declared)
    examined = {name: values for name, values in examined.items() if kinds[name] == MEASURE}
    return kinds | _numbered_classes(table, examined, kinds)


def _clocks(kinds: dict[str, ColumnKind], examined: dict[str, Floats]) -> dict[str, ColumnKind]:
    """A clock stands before the measurements, or after the column that numbers its runs."""
    measures = [name for name in kinds if kinds[name] == MEASURE]
    leading = [name for name in measures[:2] if name in examined]
    for at, name in enumerate(leading):
        restarts = restarts_of(examined[name])
        if restarts is None or len(measures) - at - 1 < _FEWEST_BESIDE_A_CLOCK:
            continue
        clock = {name: ColumnKind("other", "It goes up in even steps, as a clock or counter does.")}
        if name == measures[0]:
            return clock
        if restarts.any() and np.array_equal(np.diff(examined[leading[0]]) != 0, restarts):
            runs = ColumnKind("class", f"It changes just where {quoted(name)} starts again.")
            return {leading[0]: runs} | clock
    return {}


def _beside_the_block(
    table: pd.DataFrame, decimal: str, kinds: dict[str, ColumnKind], declared: dict[str, Declared]
) -> dict[str, ColumnKind]:
    """Where a block of like columns is the measurement, the other numbers describe the samples."""
    measures = [name for name in kinds if kinds[name] == MEASURE]
    vectors = [name for name in measures if declared.get(name) == "vector"]
    block = vectors or block_among(table, measures)
    reason = f"It stands beside a block of {len(block):,} like columns."
    found = {}
    for name in set(measures).difference(block, declared):
        values = mostly_numbers(table[name], decimal)
        kind = _of_annotation(name, _finite(values)).kind if values is not None else "other"
        found[name] = ColumnKind(kind, reason)
    return found


def mostly_numbers(column: pd.Series, decimal: str, first: bool = False) -> Floats | None:
    """The column as numbers, if it is one of measurements with at most some stray text."""
    if column.dtype.kind in "iuf":
        # Whole numbers stay as they are stored: converting them took longer than parsing them.
        return column.to_numpy(None if isinstance(column.dtype, np.dtype) else np.float64)
    filled = column.dropna().astype("str")
    if not any(map(is_number, filled.iloc[:: max(1, len(filled) // 50)])):
        return None
    # Leading zeros mark codes such as 007. A single one among varying widths is a typing error.
    padded = filled.str.fullmatch(r"0\d+|\d{16,}")
    if padded.any() and (first or padded.sum() > 1 or filled.str.len().nunique() == 1):
        return None
    values, strays = to_numbers(column, decimal)
    count = np.isfinite(values).sum()
    if len(strays) > 1 and all(map(_TICKED.fullmatch, strays)) and is_whole(_finite(values)):
        return None
    repeated_mark = len(set(strays)) <= 2 and (len(strays) < count or len(np.unique(values)) > 5)
    return values if count > 1 and (len(strays) <= max(1, count / 4) or repeated_mark) else None


def _of_text(column: pd.Series) -> ColumnKind:
    distinct, filled = column.nunique(), column.count()
    name = str(column.name)
    some = column.dropna().iloc[:20].astype("str")
    numeric = all(is_number(cell) or cell.lower() in TRUTH for cell in some)
    if class_rank(name) is not None and distinct < max(0.8 * filled, 20):
        return ColumnKind("class", "It is named like a class.", numeric)
    if distinct > 0.8 * len(column) or ("name" in words_of(name) and distinct > filled / 2):
        return ColumnKind("name", "It holds text that differs from row to row.", numeric)
    if 1 < distinct <= max(filled / 2, min(filled - 1, 10)):
        return ColumnKind("class", "It holds categories.", numeric)
    return ColumnKind("other", "It holds text.", numeric)


def _of_numbers(name: str, values: Floats, at: int, rows: int) -> ColumnKind:
    words = words_of(name)
    phrase = " ".join(words)
    if len(values) == 0:
        return ColumnKind("other", "It has no finite values.", numeric=False)
    if len(values) < rows / 10:
        return ColumnKind("other", "It is nearly empty.")
    if phrase in ("label", "target", "class"):
        return ColumnKind("class", "It is named like a class.")
    if not is_whole(values):
        return MEASURE
    distinct = cache(lambda: len(pd.unique(values)))  # Slow, and seldom needed.
    most = min(50, rows / 2) if phrase == "y" else rows / 2
    if class_rank(name) is not None and distinct() <= most:
        return ColumnKind("class", "It holds whole numbers, and is named like a class.")
    low, high = float(values.min()), float(values.max())
    if high - low + 1 == rows == distinct():
        # Elsewhere, a run such as 18, 19, 20 is an age or a setting.
        first = at == 0 and rows >= 3 and np.all(np.diff(values) == 1)
        if first or (rows >= 8 and low in (0, 1)):
            return ColumnKind("counter", "It counts the rows.")
    if phrase in DESIGN_NAMES or (YEAR_WORDS & set(words) and 1000 <= low <= high <= 2200):
        return ColumnKind("other", "It says when or where a sample was taken.")
    # "Body mass index" and "number" may be measurements, so the vaguer words need more.
    numbers = words[-1] in ID_WORDS
    identifies = words[-1] == "id" or phrase in ID_NAMES or (numbers and words[0] in ID_NAMES)
    if (identifies or (numbers and at == 0)) and distinct() > 0.9 * rows:
        return ColumnKind("counter", "It holds identifiers.")
    return ColumnKind("class", "It holds identifiers.") if identifies else MEASURE


def _are_row_names(table: pd.DataFrame, values: Floats) -> bool:
    """Whether a first column without a name holds row numbers or case numbers."""
    if table.columns[0] != "Column 1" or table.shape[1] < 2 or not is_whole(values):
        return False
    if len(pd.unique(values)) < 0.9 * len(values):
        return False
    if table.columns[1] != "Column 2":
        return True  # The header's empty corner.
    others = table.iloc[:100, 1:20].select_dtypes("number").astype(float).abs().median().max()
    return len(values) >= 20 and bool(np.median(values) > max(1e5, 100 * others))


def _of_annotation(name: str, values: Floats) -> ColumnKind:
    if class_rank(name) is not None:
        return ColumnKind("class", "It is named like a class.")
    if is_whole(values) and 1 < len(np.unique(values)) <= len(values) / 2:
        return ColumnKind("class", "It holds one whole number for each sample.")
    return ColumnKind("quantity", "It describes the samples, and is not part of the matrix.")


def _finite(values: Floats) -> Floats:
    finite = np.isfinite(values)
    return values if finite.all() else values[finite]


def _numbered_classes(
    table: pd.DataFrame, examined: dict[str, Floats], kinds: dict[str, ColumnKind]
) -> dict[str, ColumnKind]:
    """A few whole numbers may be a count. They stay a feature unless the evidence is strong."""
    levels = {
        name: np.unique(_finite(values[:: 1 + len(values) // 1000]))
        for name, values in examined.items()
    }
    usual = np.median([len(values) for values in levels.values()] or 0)
    coded = [
        name
        for name, values in levels.items()
        if 1 < len(values) <= min(0.7 * usual, len(table) / 3)
        and is_whole(values)
        and -1 <= values[0] <= values[-1] <= 3 + 1.5 * len(values)
    ]
    classes = [name for name in kinds if kinds[name].kind in ("class", "label")]
    # A numbered copy of the label would give it away. A copy of another category may stay.
    labels = [name for name in classes if len(classes) == 1 or class_rank(name) is not None]
    copies = [n for n in coded if any(_same_groups(table[n], table[c]) for c in labels[:5])]
    if copies or classes or len(examined) < 3:
        return dict.fromkeys(
            copies, ColumnKind("other", "It numbers the classes of another column.")
        )
    first, *_, last = examined
    ends = [name for name in (last, first) if name in coded]
    for name in ends:
        if name.startswith("Column ") and _separates_groups(table[name], examined):
            return {name: ColumnKind("class", "It has no name, and its numbers set groups apart.")}
    # In a wide table of counts, as of species, a few small numbers are nothing special.
    counts = len(kinds) > 20 and all(map(is_whole, levels.values()))
    return {} if counts else dict.fromkeys(ends[:1], MAYBE_CLASS)


def _separates_groups(codes: pd.Series, columns: dict[str, Floats]) -> bool:
    """Whether its groups are of similar sizes, and lie in runs or differ much in a measurement."""
    sizes = codes.value_counts()
    others = pd.DataFrame({n: v for n, v in columns.items() if n != codes.name}, dtype=float)
    explained = others.groupby(codes).transform("mean").var() / others.var()
    differ = explained.max() > 0.3 and sizes.mean() >= 10  # Small groups differ by chance.
    in_runs = codes.ne(codes.shift()).sum() <= len(sizes)
    return bool(sizes.min() >= sizes.mean() / 4 and (in_runs or differ))


def _same_groups(one: pd.Series, other: pd.Series) -> bool:
    pairs = pd.DataFrame({"one": one, "other": other}).drop_duplicates()
    return bool(pairs["one"].is_unique and pairs["other"].is_unique)
