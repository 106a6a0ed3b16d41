"""What the workbench shows for some points: two pictures, and a card for every step.

assets/workbench.js draws these frames and links their parts. It computes none of the numbers.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from manifold_core import textbook
from manifold_core.analysis.checker.ties import Ties
from manifold_core.arrays import Floats
from manifold_core.errors import DataError
from manifold_core.ui.figures import theme
from manifold_core.ui.lesson import drawing, parsing
from manifold_core.ui.lesson.worked import Example, Labels, Table, label

MOST_IN_NUMBERS = 10
"""A matrix with more columns is a heat map."""
_FAINT, _FAINT_ORANGE = drawing.grey(0.55), drawing.translucent(theme.ORANGE, 0.3)
# The script finds a point's pixel from a figure's margins and ranges, so Plotly may change neither.
_FIXED = {"fixedrange": True, "automargin": False, "constrain": "domain"}
_MARGIN = {"l": 34, "r": 8, "t": 8, "b": 26}


def first_request(points: Floats, point: int) -> dict[str, Any]:
    """The request for a frame of these points, with a square window that holds them.

    `window` is its left, bottom and side. It stays while the points are dragged.
    """
    low, side = points.min(axis=0), float(np.ptp(points, axis=0).max())
    window = [0.0, 0.0, 10.0]
    if low.min() < 0 or points.max() > 10 or 0 < side < 2:
        side = max(side, 1e-6 * abs(points).max(), 1e-9)
        window = [*((low + points.max(axis=0) - 1.2 * side) / 2).tolist(), 1.2 * side]
    return {"points": points.tolist(), "point": min(point, len(points) - 1), "window": window}


def read_request(request: Any) -> tuple[Floats, int, Floats]:
    """The points, the chosen one and the window, as the browser has sent them."""
    try:
        points = np.array(request["points"], dtype=float).reshape(len(request["points"]), 2)
        window = np.array(request["window"], dtype=float).reshape(3)
        point = range(len(points)).index(request["point"])
    except (KeyError, TypeError, ValueError, OverflowError):
        raise DataError("The request does not describe some points in the plane.") from None
    if not (abs(window).max() < 1e9 and window[2] > 0):
        raise DataError("The request's window is not a square in the plane.")
    return parsing.validate_points(points), point, window


def example_of(points: Floats, method: str, parameters: dict[str, Any]) -> Example:
    k = min(parameters["n_neighbors"], len(points) - 1)
    return Example(points, method, parameters | {"n_neighbors": k})


def frame(
    request: Any, method: str, parameters: dict[str, Any], only: Sequence[str] = ()
) -> dict[str, Any]:
    """All that the browser draws for a request: the two pictures, the cards and a note.

    `only` names the steps to show, if not all. The step "weights" holds those of the chosen point.
    """
    points, point, window = read_request(request)
    example = example_of(points, method, parameters)
    joined = textbook.edges(example.steps["neighbours"])
    tables = example.tables(around=[point])[1:]
    return {
        "plane": _plane(example, point, window),
        "edges": np.argwhere(np.triu(joined)).tolist(),
        "neighbours": example.steps["neighbours"].tolist(),
        "embedding": _embedding(example, point) if not only or "Y" in only else None,
        "cards": [_card(one, example) for one in tables if not only or _step(one) in only],
        "note": " ".join(_notes(example, connected_components(joined)[0])),
    }


def _step(table: Table) -> str:
    """The table's name without its point's number: "G" for "G3"."""
    return table.name.rstrip("0123456789")


def _card(table: Table, example: Example) -> dict[str, Any]:
    def points(labels: Labels) -> list[int | None]:
        return [None if isinstance(one, str) else one for one in labels]

    step, kept = _step(table), {"keptRows": [], "keptColumns": list(table.kept)}
    if step == "eigenvalues":  # Upright, they stand beside their vectors.
        table = replace(table, values=table.values.T, rows=table.columns, columns=table.rows)
        kept = {"keptRows": list(table.kept), "keptColumns": []}
    is_binary = example.method == "lpp" and example.parameters["weight"] == "binary"
    card: dict[str, Any] = {
        "step": step,
        "title": table.title,
        "cells": [[cell.replace("-", "−") for cell in row] for row in table.cells()],
        "rowLabels": list(map(label, table.rows)),
        "columnLabels": list(map(label, table.columns)),
        "rows": points(table.rows),
        "columns": points(table.columns),
        "around": table.around if step == "G" else None,
        "whole": step == "neighbours" or (is_binary and step in ("W", "D", "L")),
        **kept,
    }
    n = len(table.rows)
    if n == len(table.columns) > MOST_IN_NUMBERS:
        card["figure"] = drawing.matrix_figure(table.title, table.values, hoverinfo="skip")
        card["figure"]["layout"] = _layout([0.5, n + 0.5], [n + 0.5, 0.5], showgrid=False)
        for axis, labels in ("xaxis", card["columnLabels"]), ("yaxis", card["rowLabels"]):
            places = range(0, n, 1 + n // 8)
            ticks = {
                "tickvals": [at + 1 for at in places],
                "ticktext": [labels[at] for at in places],
            }
            card["figure"]["layout"][axis] |= ticks
    return card


def _layout(x: Sequence[float], y: Sequence[float], **axis: Any) -> dict[str, Any]:
    """The layout of a square plot with these fixed ranges."""
    return {
        "showlegend": False,
        "margin": _MARGIN,
        "xaxis": {"range": list(x), **_FIXED, **axis},
        "yaxis": {"range": list(y), "scaleanchor": "x", **_FIXED, **axis},
    }


def _numbered(places: Floats, point: int, size: int) -> drawing.Trace:
    colours = [theme.GREEN if row == point else theme.BLUE for row in range(len(places))]
    return drawing.dots(places, color=colours, size=size) | {
        "mode": "markers+text",
        "text": [label(row) for row in range(len(places))],
        "textfont": {"color": "white", "weight": 600},
        "cliponaxis": False,
    }


def _plane(example: Example, point: int, window: Floats) -> theme.Figure:
    points, steps, side = example.points, example.steps, window[2]
    pairs = np.argwhere(np.triu(textbook.edges(steps["neighbours"])))
    own = np.array([(point, other) for other in steps["neighbours"][point]])
    traces = [
        drawing.segments(points, pairs, "edges", _FAINT, 1.5),
        drawing.segments(points, own, "the chosen point's", theme.GREEN, 2.5),
    ]
    if example.method == "lpp" and example.is_solved:
        mean, direction = points[0] - steps["Z"][0], steps["eigenvectors"][:, 0]
        shadows = mean + np.outer(steps["Y"][:, 0], direction)
        drops = np.arange(2 * len(points)).reshape(2, -1).T
        traces += [
            drawing.segments(np.vstack([points, shadows]), drops, "drops", _FAINT_ORANGE),
            drawing.line(mean + np.outer([-2, 2], side * direction), "direction", theme.ORANGE),
            drawing.dots(shadows, "shadows", color=theme.ORANGE, size=6),
        ]
    traces.append(_numbered(points, point, 21))
    if example.method == "lle" and "W" in steps:
        rebuilt = steps["W"][[point]] @ points
        traces.append(drawing.dots(rebuilt, "rebuilt", color=theme.ORANGE, symbol="x", size=9))
    x, y = ([low - 0.05 * side, low + 1.05 * side] for low in window[:2].tolist())
    return {"data": traces, "layout": _layout(x, y)}


def _embedding(example: Example, point: int) -> dict[str, Any]:
    """The figure, and each point's place in it."""
    Y = example.steps["Y"] if example.is_solved else np.zeros((0, 1))
    reach = 1.15 * float(abs(Y).max(initial=0)) or 1.0
    layout = _layout([-reach, reach], [-reach, reach])
    if Y.shape[1] == 2:
        figure = {"data": [_numbered(Y, point, 21)], "layout": layout}
        return {"figure": figure, "places": Y.tolist(), "dimensions": 2}
    places = np.column_stack([Y, 0 * Y])
    line = drawing.line(np.array([[-reach, 0], [reach, 0]]), "line", _FAINT)
    dots = _numbered(places, point, 11) | {"mode": "markers"}
    # Points that nearly coincide share a label, and the labels take turns above and below.
    order = np.argsort(Y[:, 0], kind="stable")
    cell = np.floor((Y[order, 0] + reach) / (reach / 14) + 1e-6)
    groups = [group for group in np.split(order, np.flatnonzero(np.diff(cell)) + 1) if len(group)]
    labels = drawing.dots(
        np.array([places[g].mean(axis=0) for g in groups]).reshape(-1, 2), "numbers"
    )
    labels |= {
        "mode": "markers+text",
        "marker": {"size": 11, "opacity": 0},
        "text": [_group_label(group.tolist()) for group in groups],
        "textposition": [("top center", "bottom center")[at % 2] for at in range(len(groups))],
    }
    layout["xaxis"] |= {"showgrid": False}
    layout["yaxis"] = {"range": [-1, 1], "visible": False, **_FIXED}
    layout["margin"] = _MARGIN | {"l": 24, "r": 52}  # Room for the title Y and for Save.
    figure = {"data": [line, dots, labels], "layout": layout}
    return {"figure": figure, "places": places.tolist(), "dimensions": 1}


def _group_label(rows: list[int]) -> str:
    return ",".join(map(label, rows[:4])) + ("…" if len(rows) > 4 else "")


def _notes(example: Example, pieces: int) -> list[str]:
    steps, notes = example.steps, []
    if example.method == "lle" and "W" not in steps:
        flat = np.linalg.matrix_rank(steps["G"]).argmin() + 1
        notes.append(f"The Gram matrix of point {flat} has no inverse. Raise reg.")
    elif not example.is_solved:
        notes.append("P a = λ Q a has no solution. Move the points apart, or raise t.")
    elif example.method == "lle":
        zeros = np.count_nonzero(steps["eigenvalues"] < textbook.ZERO * steps["eigenvalues"][-1])
        if zeros > 1:
            cause = (
                f"The graph is in {pieces} pieces"
                if pieces > 1
                else "Some groups have no neighbours outside"
            )
            notes.append(
                f"{cause}, so M has {zeros} zero eigenvalues, and Y only tells them apart."
            )
    elif pieces > 1:
        notes.append(f"The graph is in {pieces} pieces, so L has {pieces} zero eigenvalues.")
    if tied := Ties(example.points, steps["neighbours"]).rows:
        notes.append(f"Point {tied[0] + 1} has a tie among its neighbours; either choice is right.")
    return notes
