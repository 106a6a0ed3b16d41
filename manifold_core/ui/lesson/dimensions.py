"""Why reduce: distances lose contrast as dimensions grow, unless the data lie on a manifold."""

from functools import cache
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist, squareform

from manifold_core.arrays import Floats
from manifold_core.pipeline import Prepared, Settings, embed
from manifold_core.ui.figures import scene, theme
from manifold_core.ui.lesson import drawing, roll
from manifold_core.ui.lesson.contents import DIMENSIONS

POINTS = 200
_BINS = np.linspace(0, 2.5, 76)


@cache
def random_distances(dimensions: int) -> Floats:
    """Between every two of some points that are spread evenly through a cube."""
    return pdist(np.random.RandomState(0).uniform(size=(POINTS, dimensions)))


def contrast(distances: Floats) -> float:
    """How many times as far a typical point's farthest point is as its nearest."""
    ordered = np.sort(squareform(distances), axis=1)
    return float(np.median(ordered[:, -1] / ordered[:, 1]))


def cube_figures(dimensions: int) -> list[theme.Figure]:
    relative = random_distances(dimensions) / random_distances(dimensions).mean()
    bars = {
        "type": "bar",
        "x": theme.packed((_BINS[1:] + _BINS[:-1]) / 2),
        "y": theme.packed(np.histogram(relative, _BINS)[0] / len(relative)),
        "marker": {"color": theme.BLUE},
        "hoverinfo": "skip",
    }
    curve = _contrast_curve()
    now = np.array([[dimensions, contrast(random_distances(dimensions))]])
    return [
        drawing.figure(
            "Distances between random points",
            [bars],
            xaxis=theme.axis("Distance ÷ mean distance", range=[0, _BINS[-1]]),
            yaxis=theme.axis("Share of pairs", tickformat="~%"),
            bargap=0.05,
        ),
        drawing.figure(
            "Farthest ÷ nearest",
            [drawing.line(curve, "contrast", theme.GREY), drawing.dots(now, color=theme.ORANGE)],
            xaxis=theme.axis("Dimensions", type="log", dtick=1),
            yaxis=theme.axis("Ratio", type="log", dtick=1, range=[0, 2.9]),
        ),
    ]


@cache
def _contrast_curve() -> Floats:
    return np.array([[count, contrast(random_distances(count))] for count in DIMENSIONS])


def cube_values(dimensions: int) -> drawing.QuotedValues:
    distances = random_distances(dimensions)
    return {
        "n": POINTS,
        "dimensions": dimensions,
        "contrast": contrast(distances),
        "deviation": distances.std() / distances.mean(),
    }


def pictures() -> Prepared:
    return roll.generated("turning-shape", POINTS)


@cache
def picture_views() -> tuple[dict[str, Any], list[scene.Panel]]:
    prepared, rows = pictures(), np.arange(POINTS)
    circle = scene.embedding_panel("circle", "LLE", embed(prepared, Settings()), rows, [0, 1])
    panels = [scene.input_panel(prepared, rows), circle | {"subtitle": "from the pixels alone"}]
    return roll.shared_points(prepared, "pictures"), panels


@cache
def picture_values() -> drawing.QuotedValues:
    prepared = pictures()
    pixels = prepared.X.shape[1]
    return {
        "n": POINTS,
        "pixels": pixels,
        "contrast": contrast(pdist(prepared.X)),
        "random_contrast": contrast(random_distances(pixels)),
        "agreement": embed(prepared, Settings()).scores.agreement,
    }
