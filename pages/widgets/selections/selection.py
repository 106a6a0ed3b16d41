"""The rows that the visitor has lassoed or found. The browser shows what is held here."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from manifold_core.analysis.groups import rows_of_X, table_rows
from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.pipeline import Prepared
from manifold_core.ui.figures.colouring import Colouring
from pages.widgets.selections import groups
from pages.widgets.shell import state


def remember(event: dict[str, Any]) -> None:
    state.workspace().visit.selection_event = event


def update(
    prepared: Prepared, drawn: Integers, colour: Colouring, pictures: Mapping[str, Floats]
) -> None:
    """Turn the last event into rows. A lasso also catches the rows that are not drawn."""
    visit = state.workspace().visit
    event, visit.selection_event = visit.selection_event, None
    if event is None or not event["identity"].startswith(prepared.data_key):
        return
    rows = drawn[np.array(event["points"], dtype=int)]
    if len(drawn) < len(prepared.X) and "classIndex" in event:
        rows = np.flatnonzero(colour.values == event["classIndex"])
    elif len(drawn) < len(prepared.X) and event.get("panel") in pictures:
        lasso = np.column_stack([event["lasso"]["x"], event["lasso"]["y"]])
        caught = np.flatnonzero(inside(pictures[event["panel"]], lasso))
        # Only the browser knows about drawn points, as it shows far ones at the picture's edge.
        rows = np.union1d(rows, np.setdiff1d(caught, drawn))
    groups.current().selected = np.sort(table_rows(prepared.dataset)[rows])


def rows(prepared: Prepared) -> Integers:
    """Rows of the data set's X, in order; none if nothing is selected in these data."""
    return rows_of_X(prepared.dataset, groups.current().selected)


def second(prepared: Prepared) -> Integers:
    """The rows of the selection that is kept for comparison."""
    return rows_of_X(prepared.dataset, groups.current().second)


def found(prepared: Prepared) -> int | None:
    """The row of the sample that was found by its name."""
    row = rows_of_X(prepared.dataset, groups.current().found)
    return int(row[0]) if len(row) else None


def among(drawn: Integers, wanted: ArrayLike) -> list[int]:
    """Which of the drawn points stand for the `wanted` rows."""
    points: list[int] = np.flatnonzero(np.isin(drawn, wanted)).tolist()
    return points


def inside(points: Floats, polygon: Floats) -> Mask:
    """By the even-odd rule, as Plotly's lasso."""
    x, y = points.T
    odd = np.zeros(len(points), dtype=bool)
    for (x0, y0), (x1, y1) in zip(polygon, np.roll(polygon, -1, axis=0), strict=True):
        if y0 != y1:
            odd ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return odd
