"""The five methods on one chart: a row for each kind of weights, a column for each solver."""

from typing import Any

import numpy as np

from manifold_core.arrays import seeded_sample
from manifold_core.pipeline import CACHE, Result, Settings, embed
from manifold_core.ui.figures import theme
from manifold_core.ui.figures.colouring import colouring
from manifold_core.ui.lesson import drawing
from manifold_core.ui.lesson.contents import FAMILY_SETS
from manifold_core.ui.lesson.roll import generated

SOLVERS = ("Free coordinates", "Linear map")
GRID = {
    "Barycentric": ("lle", "npe"),
    "Heat or binary": ("eigenmaps", "lpp"),
    "Sparse": (None, "spp"),
}
MAX_DRAWN = 700


def family_results(name: str) -> dict[str, Result]:
    prepared = generated(name, FAMILY_SETS[name])
    return {key: embed(prepared, Settings(key)) for row in GRID.values() for key in row if key}


@CACHE.memoised
def family_figure(name: str) -> theme.Figure:
    results = family_results(name)
    dataset = results["lle"].prepared.dataset
    drawn, colour = seeded_sample(len(dataset.X), MAX_DRAWN), colouring(dataset)
    scale = theme.colour_scale(theme.CLASSES[:2] if colour.classes else theme.SEQUENTIAL)
    paint = {"size": 5, "color": theme.packed(colour.values[drawn]), "colorscale": scale}
    layout: dict[str, Any] = {"margin": {"l": 52, "r": 8, "t": 36, "b": 28}, "showlegend": False}
    traces: list[drawing.Trace] = []
    frames, labels = [], []
    for row, (weights, methods) in enumerate(GRID.items()):
        bottom, top = (2 - row) / 3 + 0.008, (3 - row) / 3 - 0.008
        middle = (bottom + top) / 2
        labels.append(
            _label(f"<b>{weights}<br>weights</b>", 0, middle, xanchor="right", textangle=-90)
        )
        for column, key in enumerate(methods):
            left, right = column / 2 + 0.006, (column + 1) / 2 - 0.006
            centre = (left + right) / 2
            if row == 0:
                labels.append(_label(f"<b>{SOLVERS[column]}</b>", centre, 1, yanchor="bottom"))
            frames.append(_frame(left, right, bottom, top))
            if key is None:
                labels.append(_label("No such method<br>in the Lab", centre, middle, opacity=0.7))
                continue
            result, cell = results[key], str(len(traces) + 1).removeprefix("1")
            dots = drawing.dots(result.coordinates[drawn], key, **paint)
            traces.append(dots | {"xaxis": f"x{cell}", "yaxis": f"y{cell}"})
            for axis, domain in ("x", [left + 0.02, right - 0.02]), ("y", [bottom, top - 0.045]):
                layout[f"{axis}axis{cell}"] = {**drawing.HIDDEN_AXIS, "domain": domain}
            labels.append(_label(_caption(result), left + 0.01, top, xanchor="left", yanchor="top"))
    return {"data": traces, "layout": layout | {"shapes": frames, "annotations": labels}}


def _caption(result: Result) -> str:
    pieces = 1 if result.pieces is None else int(np.max(result.pieces)) + 1
    name = f"<b>{result.settings.method_info.name}</b>"
    return f"{name}, {pieces} pieces" if pieces > 1 else name


def _label(text: str, x: float, y: float, **style: Any) -> dict[str, Any]:
    place = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "middle"}
    return {"text": text, "x": x, "y": y, "showarrow": False, **place, **style}


def _frame(x0: float, x1: float, y0: float, y1: float) -> dict[str, Any]:
    box = {"type": "rect", "xref": "paper", "yref": "paper", "x0": x0, "x1": x1, "y0": y0, "y1": y1}
    return box | {"fillcolor": drawing.grey(0.09), "line": {"width": 0}, "layer": "below"}
