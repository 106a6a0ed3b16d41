"""The box around a three-dimensional panel, on paper."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from manifold_core.arrays import Floats
from manifold_core.export.paper.style import RULE
from manifold_core.export.paper.text import printable
from manifold_core.ui.figures.flat import Camera

_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


def draw_box(axes: Axes, camera: Camera, names: Sequence[str]) -> Floats:
    """Draw the three far walls and the axes' names. Returns the range across and up."""
    corners = camera.in_box((_CORNERS + 1) / 2)[:, :2]
    for axis, name in enumerate(names):
        far = _CORNERS[:, axis] == (-1 if camera.basis[2, axis] > 0 else 1)
        wall = corners[far][[0, 1, 3, 2]]
        axes.add_patch(Polygon(wall, fc="#f7f8fa", ec=RULE, lw=0.5, zorder=0))
        # Of the four edges along this axis, the lowest is named; of the upright, the leftmost.
        starts, ends = corners[_CORNERS[:, axis] < 0], corners[_CORNERS[:, axis] > 0]
        run = ends[0] - starts[0]
        angle = 90.0 if axis == 2 else np.degrees(np.arctan(run[1] / (run[0] or 1e-9)))
        normal = np.array([np.sin(np.radians(angle)), -np.cos(np.radians(angle))])
        outwards = -normal if axis == 2 else normal
        middle = max((starts + ends) / 2, key=lambda place: place @ outwards)
        axes.annotate(
            printable(name),
            middle,
            tuple(2 * outwards),
            textcoords="offset points",
            rotation=angle,
            rotation_mode="anchor",
            ha="center",
            va="bottom" if axis == 2 else "top",
        )
    return np.column_stack([corners.min(axis=0), corners.max(axis=0)]) * 1.02
