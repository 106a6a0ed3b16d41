"""A linear method's plane, drawn in the three-dimensional input."""

from typing import Any

import numpy as np

from manifold_core.arrays import Floats
from manifold_core.ui.figures import theme


def plane_traces(
    name: str, directions: Floats, ranges: Floats, *, projected: bool
) -> list[dict[str, Any]]:
    """One or two axes and their plane, through the centre of the box that `ranges` gives."""
    directions = directions / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-300)
    centre, half = ranges.mean(axis=1), np.diff(ranges)[:, 0] / 2

    def reach(offsets: Floats) -> Floats:
        return centre + 0.97 * offsets / max(float(np.abs(offsets / half).max()), 1e-300)

    def trace(points: Floats, **style: Any) -> dict[str, Any]:
        x, y, z = points.T.tolist()
        return {"x": x, "y": y, "z": z, **style}

    line = {"color": theme.ORANGE, "width": 2}
    traces = [
        trace(
            np.array([centre, reach(direction)]),
            mode="lines+text",
            line=line,
            text=["", f"{name} {axis + 1}"],
            textposition="top center",
            name=f"{name} axis {axis + 1}",
        )
        for axis, direction in enumerate(directions)
    ]
    if len(directions) == 2:
        # Sides along the box's own edges give the largest rectangle that fits in it.
        basis = np.linalg.qr(directions.T)[0]
        edges = np.argsort(np.linalg.norm(basis, axis=1))[1:]
        sides = half[edges, None] * np.linalg.inv(basis[edges]).T @ basis.T
        corners = reach(np.array([[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]]) @ sides)
        label = f"{name}'s plane" + (", projected" if projected else "")
        # A fifth of the way from clear to opaque.
        fill = {"fill": "toself", "fillcolor": f"{theme.ORANGE}33", "line": line | {"width": 1}}
        traces.append(trace(corners, mode="lines", name=label, showlegend=True, **fill))
    return traces
