"""LPP's first two steps: which points are joined, and what each edge weighs."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

import numpy as np

from manifold_core import textbook
from manifold_core.arrays import Floats
from manifold_core.graph.edges import find_pieces
from manifold_core.graph.point_set import PointSet
from manifold_core.pipeline import CACHE
from manifold_core.ui.figures import theme
from manifold_core.ui.lesson import drawing

FOUR_POINTS = (1.0, 2.0, 10.0, 11.0)


@cache
def two_densities() -> Floats:
    """A crowded patch beside a sparse one."""
    random = np.random.RandomState(3)
    crowd = random.randn(45, 2) * 0.75 + [-3, 0]
    grid = np.array([(x, y) for x in range(5) for y in range(5)]) * 1.5 + [-0.6, -3]
    return np.vstack([crowd, grid + random.uniform(-0.55, 0.55, grid.shape)])


@lru_cache(maxsize=64)
def neighbour_graph(
    k: int = 0, radius: float | None = None
) -> tuple[theme.Figure, drawing.QuotedValues]:
    """The graph of the k nearest or, given a radius, of all within it."""
    points = two_densities()
    graph = PointSet(points, CACHE).undirected_graph(k, radius)
    pairs, alone = drawing.edge_pairs(graph), graph.degrees == 0
    traces = [
        drawing.segments(points, pairs[pairs[:, 0] < pairs[:, 1]], "edges", drawing.grey(0.6)),
        drawing.dots(points[~alone], "joined", color=theme.BLUE),
        drawing.dots(points[alone], "alone", color=theme.RED, symbol="x", size=8),
    ]
    quoted = {
        "fewest": graph.degrees.min(),
        "most": graph.degrees.max(),
        "alone": alone.sum(),
        "pieces": find_pieces(graph).max() + 1,
        "longest": np.sqrt(graph.squared_lengths.max()),
    }
    title = f"The {k} nearest" if radius is None else f"All within {radius:g}"
    return drawing.map_figure(title, traces), quoted


@dataclass(frozen=True)
class LineGraph:
    """Points on a line, with the weights that LPP gives them at k = 2."""

    places: Floats
    W: Floats
    D: Floats
    L: Floats
    t: float


@lru_cache(maxsize=64)
def line_graph(
    weight: Literal["heat", "binary"], t_scale: float = 1.0, places: tuple[float, ...] = FOUR_POINTS
) -> LineGraph:
    X = np.array(places)[:, None]
    joined = textbook.edges(textbook.nearest_neighbours(X, 2))
    t = t_scale * float(np.median((X - X.T)[joined] ** 2))
    steps = textbook.steps(X, "lpp", 2, 1, weight=weight, t=t)
    return LineGraph(X[:, 0], steps["W"], steps["D"], steps["L"], t)


def arc_figure(title: str, graph: LineGraph) -> theme.Figure:
    """Each edge as an arc, as thick as it is heavy. Arcs that skip a point hang below."""
    turn, traces, labels = np.linspace(0, np.pi, 40), [], []
    for i, j in np.argwhere(np.triu(graph.W)):
        middle, half = graph.places[[i, j]].mean(), (graph.places[j] - graph.places[i]) / 2
        height = np.sqrt(half) * (1 if j == i + 1 else -0.65 - 0.5 * i)
        arc = np.column_stack([middle + half * np.cos(turn), height * np.sin(turn)])
        traces.append(drawing.line(arc, "edge", theme.ORANGE, 0.4 + 7 * graph.W[i, j]))
        label = {"text": f"{graph.W[i, j]:.2f}", "x": middle, "y": height, "showarrow": False}
        labels.append(label | {"yshift": 13 * np.sign(height)})
    points = drawing.dots(
        np.column_stack([graph.places, 0 * graph.places]), color=theme.BLUE, size=13
    )
    xaxis = theme.axis("Position", tickvals=graph.places.tolist(), range=[0, 12])
    yaxis = drawing.HIDDEN_AXIS | {"range": [-3.3, 2.9]}
    return drawing.figure(title, [*traces, points], xaxis=xaxis, yaxis=yaxis, annotations=labels)


def kernel_figure(graph: LineGraph) -> theme.Figure:
    lengths, (i, j) = np.linspace(0, 12, 121), np.nonzero(np.triu(graph.W))
    curve = np.column_stack([lengths, np.exp(-(lengths**2) / graph.t)])
    edges = np.column_stack([graph.places[j] - graph.places[i], graph.W[i, j]])
    traces = [
        drawing.line(np.array([[0, 1], [12, 1]]), "binary", theme.GREY, dash="dot"),
        drawing.line(curve, "heat", theme.ORANGE),
        drawing.dots(edges, "edges", color=theme.ORANGE, size=11) | {"showlegend": False},
    ]
    axes = {"xaxis": theme.axis("Length of the edge"), "yaxis": {"range": [-0.06, 1.08]}}
    return drawing.figure("Weight", traces, showlegend=True, **axes)
