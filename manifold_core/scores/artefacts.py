"""Axes that show one column, the order of the rows or their totals, and no shape in the data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from manifold_core.arrays import Floats, Integers, Mask, seeded_sample
from manifold_core.data.dataset import Dataset
from manifold_core.data.offers import Changes, Offer, offer
from manifold_core.data.prepare import Preparation
from manifold_core.wording import listed, quoted

# An axis is one column if it correlates above the first with that column, and below the second
# with every other.
_FOLLOWS, _UNRELATED = 0.9, 0.7
# Among fewer features, an axis along one of them is ordinary, as the Swiss roll's width is.
_MANY_FEATURES = 6
_FEW_VALUES = 7
_CLOCK = 0.99
# Totals are uneven if their ninth decile is this many times their first.
_UNEVEN = 2.0
# With fewer rows, chance reaches these correlations.
_FEWEST_ROWS = 10
# The check keeps up with a slider by looking at the axes that can be seen, on a sample of rows.
_AXES, _MOST_ROWS, _MOST_CELLS, _ENOUGH_ROWS = 3, 2000, 500_000, 100

_Cause = tuple[str, dict[str, Changes]]
"""What follows "Axis 1" in the note, and the remedies."""


def artefact_notes(
    dataset: Dataset, preparation: Preparation, coordinates: Floats, left_out: Mask
) -> list[Offer]:
    """A warning of the kind "artefact" for each such axis, with its remedies as choices.

    `coordinates` has a row for each row of `dataset.X`, which was fitted after `preparation`.
    The rows that were `left_out` of the fit are left out of the check.
    """
    fitted = np.flatnonzero(~left_out)
    # The true shape of a generated set may well lie along a column, or be drawn in order.
    if len(fitted) < _FEWEST_ROWS or dataset.truth is not None:
        return []
    most = min(_MOST_ROWS, max(_ENOUGH_ROWS, _MOST_CELLS // dataset.X.shape[1]))
    rows = fitted[seeded_sample(len(fitted), most)]
    X, axes = dataset.X[rows], coordinates[rows, :_AXES]
    if dataset.distances:
        X = X[:, :0]
    with_columns = _correlations(axes, np.log1p(X) if preparation.log else X)

    notes: dict[str, Offer] = {}
    for number, (axis, correlations) in enumerate(zip(axes.T, with_columns, strict=True), 1):
        cause = (
            _one_column(dataset, X, correlations)
            or _totals(dataset, preparation, X, axis)
            or _row_order(dataset, X, rows, axis)
        )
        if cause:
            text, remedies = cause
            notes.setdefault(text, offer("artefact", f"Axis {number} {text}", remedies, "warning"))
    return list(notes.values())


def _one_column(dataset: Dataset, X: Floats, correlations: Floats) -> _Cause | None:
    related = np.flatnonzero(correlations >= _UNRELATED)
    if len(related) != 1 or X.shape[1] == 1 or correlations[related[0]] <= _FOLLOWS:
        return None
    (column,) = related
    name = dataset.feature_names[column]
    text = f"shows only the column {quoted(name)} (correlation {correlations[column]:.2f})"
    values, counts = np.unique(X[:, column], return_counts=True)
    remedies = _leaving_out(dataset, [name])
    if (code := _code(values, counts)) is not None:
        text += f", in which {code:g} looks like a code for a missing value"
        if options := dataset.read_options:
            remedies[f"treat {code:g} as blank"] = {"missing": (*options.missing, code)}
    elif len(values) <= min(_FEW_VALUES, len(X) / 4):
        text += f", which has just {len(values)} values"
    elif X.shape[1] < _MANY_FEATURES:
        return None
    return f"{text}.", remedies


def _code(values: Floats, counts: Integers) -> float | None:
    """The commonest value, if it is not 0 and lies further from the rest than they spread."""
    at = int(counts.argmax())
    others = np.delete(values, at)
    if values[at] == 0 or counts[at] < 2 or len(others) < 3:
        return None
    gap = max(others[0] - values[at], values[at] - others[-1])
    if gap <= np.subtract(*np.percentile(others, [90, 10])):
        return None
    code = float(values[at])
    return int(code) if code.is_integer() else code


def _totals(dataset: Dataset, preparation: Preparation, X: Floats, axis: Floats) -> _Cause | None:
    totals = X.sum(axis=1)
    correlation = _correlations(axis[:, None], np.c_[totals, np.log1p(np.abs(totals))]).max()
    if correlation <= _FOLLOWS or X.shape[1] < _MANY_FEATURES:
        return None
    low, high = np.percentile(totals, [10, 90])
    # Only counts, or amounts of one kind, have a total.
    if high < _UNEVEN * low or dataset.X.min() < 0 or (dataset.mixed_units and np.any(X % 1)):
        return None
    text = (
        f"follows the rows' totals (correlation {correlation:.2f}), as it would with uneven "
        "depth of sequencing or uneven light."
    )
    if preparation.log and preparation.unit_rows:
        return text, {}
    return text, {"take logs and unit-length rows": {"log": True, "unit_rows": True}}


def _row_order(dataset: Dataset, X: Floats, rows: Integers, axis: Floats) -> _Cause | None:
    correlation = _correlations(axis[:, None], rows[:, None]).item()
    # In a file that is sorted by its label, the order is the label's.
    if correlation <= _FOLLOWS or _sorted_by_label(dataset):
        return None
    text = f"follows the order of the rows (correlation {correlation:.2f})"
    with_order = _correlations(rows[:, None], X)[0]
    clocks = [dataset.feature_names[column] for column in np.flatnonzero(with_order > _CLOCK)]
    if 0 < len(clocks) < X.shape[1] / 2:
        return f"{text}, and so does {listed(clocks)}.", _leaving_out(dataset, clocks)
    return f"{text}. Unless the file is sorted on purpose, it shows time or drift.", {}


def _sorted_by_label(dataset: Dataset) -> bool:
    if (labels := dataset.labels) is None:
        return False
    runs = 1 + int(np.count_nonzero(labels[1:] != labels[:-1]))
    if labels.dtype.kind == "f":
        return bool(np.all(np.diff(labels) >= 0) or np.all(np.diff(labels) <= 0))
    return 1 < runs == len(set(labels.tolist()))


def _leaving_out(dataset: Dataset, names: list[str]) -> dict[str, Changes]:
    """A built-in set has no reading to change."""
    if (options := dataset.read_options) is None:
        return {}
    return {f"leave {listed(names)} out": {"ignore": (*options.ignore, *names)}}


def _correlations(axes: NDArray[Any], columns: NDArray[Any]) -> Floats:
    """The size of the correlation of each axis with each column; 0 where one is constant."""
    axes, columns = axes - axes.mean(axis=0), columns - columns.mean(axis=0)
    lengths = [np.sqrt(np.einsum("ij,ij->j", part, part)) for part in (axes, columns)]
    scale = np.outer(*lengths)
    return np.abs(axes.T @ columns) / np.where(scale > 0, scale, np.inf)
