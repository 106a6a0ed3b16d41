"""The parts from which the lesson's figures are built."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from manifold_core.arrays import Floats, Integers
from manifold_core.graph.edges import Graph
from manifold_core.ui.figures import scene, theme

Trace = dict[str, Any]
QuotedValues = dict[str, Any]
"""The numbers that a passage quotes, by the names that it uses for them."""

HIDDEN_AXIS = {"visible": False}


@dataclass
class Exhibit:
    """Linked panels over shared points, with the numbers that their text quotes."""

    points: dict[str, Any]
    panels: list[scene.Panel]
    quoted_values: QuotedValues
    spectra: list[theme.Figure] = field(default_factory=list)


def grey(opacity: float) -> str:
    """A grey that suits both the light and the dark theme."""
    return translucent(theme.GREY, opacity)


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def dots(points: Floats, name: str = "points", **marker: Any) -> Trace:
    return _trace(points, name, mode="markers", marker={"size": 7, **marker})


def line(points: Floats, name: str, colour: str, width: float = 2, **style: Any) -> Trace:
    return _trace(points, name, mode="lines", line={"color": colour, "width": width, **style})


def segments(points: Floats, pairs: Integers, name: str, colour: str, width: float = 1) -> Trace:
    broken = np.full((len(pairs), 3, points.shape[1]), np.nan)
    broken[:, :2] = points[pairs]
    return line(broken.reshape(-1, points.shape[1]), name, colour, width)


def _trace(points: Floats, name: str, **style: Any) -> Trace:
    columns = dict(zip("xyz", map(theme.packed, points.T), strict=False))
    kind = "scatter3d" if len(columns) == 3 else "scatter"
    return {"type": kind, "name": name, "hoverinfo": "skip", **columns, **style}


def edge_pairs(graph: Graph) -> Integers:
    return np.column_stack([graph.sources, graph.targets])


def figure(title: str, traces: list[Trace], **layout: Any) -> theme.Figure:
    return {"data": traces, "layout": {"title": {"text": title}, "showlegend": False, **layout}}


def map_figure(title: str, traces: list[Trace], **layout: Any) -> theme.Figure:
    """Points in the plane, with one scale for both directions and no axes."""
    return figure(
        title, traces, xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS | {"scaleanchor": "x"}, **layout
    )


def matrix_figure(title: str, cells: Floats, **style: Any) -> theme.Figure:
    """Positive entries in red and negative ones in blue; zeros are left clear."""
    size, largest = len(cells), float(np.abs(cells).max())
    # The colour rises steeply from 0, or a few large entries would leave the rest unseen.
    scale = [
        (0, theme.BLUE),
        (0.47, translucent(theme.BLUE, 0.4)),
        (0.5, grey(0.08)),
        (0.53, translucent(theme.RED, 0.4)),
        (1, theme.RED),
    ]
    heatmap = {
        "type": "heatmap",
        "z": {**theme.packed(cells), "shape": f"{size},{size}"},
        **{"x0": 1, "y0": 1, "zmin": -largest, "zmax": largest},
        **{"colorscale": scale, "showscale": False, **style},
    }
    axis = {"showgrid": False, "constrain": "domain", "nticks": 7}
    rows = {"autorange": "reversed", "scaleanchor": "x"}
    return figure(title, [heatmap], xaxis=axis, yaxis=axis | rows)


def enlarged(figure: theme.Figure, factor: float) -> theme.Figure:
    """A copy with larger dots and thicker lines."""
    traces = [dict(trace) for trace in figure["data"]]
    for trace in traces:
        for part, measure in ("marker", "size"), ("line", "width"):
            if measure in trace.get(part, {}):
                larger = np.multiply(trace[part][measure], factor).tolist()
                trace[part] = trace[part] | {measure: larger}
    return figure | {"data": traces}


def sign_colours(values: ArrayLike) -> list[str]:
    return [theme.BLUE if value < 0 else theme.RED for value in np.asarray(values)]
