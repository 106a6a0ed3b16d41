"""How the input is shown: which rows are drawn, its three axes, and a linear method's plane."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from manifold_core.arrays import Floats, Integers, Mask, seeded_sample
from manifold_core.data.prepare import principal_axes
from manifold_core.pipeline import Prepared, cached
from manifold_core.ui.figures import theme

# A browser draws this many points smoothly, so larger data are drawn as a sample.
MAX_DRAWN = 10_000
# At most this many far rows are added to the sample. More would overstate the size of their group.
_MOST_ADDED = 200


@dataclass(frozen=True)
class InputView:
    """The prepared data in at most three dimensions: `(X - centre) @ axes.T`."""

    coordinates: Floats
    names: list[str]
    axes: Floats
    centre: Floats
    projected: bool
    """Whether the axes are principal components of more than three dimensions."""
    far: Mask
    """The rows that lie far from all the rest, or hold a code for "missing"."""
    drawn: Integers


def drawn_rows(prepared: Prepared) -> Integers:
    """A seeded sample of the rows, in order. Far rows are in it, since chance would miss a few."""
    return input_view(prepared).drawn


@cached("input view")
def input_view(prepared: Prepared) -> InputView:
    X, features, rows = prepared.X, prepared.X.shape[1], prepared.rows()
    drawn = _sample_with(rows.far)
    if features <= 3:
        names = prepared.feature_names()
        return InputView(X, names, np.eye(features), np.zeros(features), False, rows.far, drawn)
    # Far groups are real data and count towards the axes. Rows with a code for "missing" do not.
    sample = X[drawn[rows.codes[drawn] == 0]]
    centre = sample.mean(axis=0)
    axes, shares = principal_axes(sample - centre, 3)
    names = [f"PC {i + 1} ({share:.0%})" for i, share in enumerate(shares)]
    return InputView(X @ axes.T - centre @ axes.T, names, axes, centre, True, rows.far, drawn)


def _sample_with(far: Mask) -> Integers:
    drawn = seeded_sample(len(far), MAX_DRAWN)
    missed = np.setdiff1d(np.flatnonzero(far), drawn)
    if not len(missed):
        return drawn
    missed, ordinary = missed[seeded_sample(len(missed), _MOST_ADDED)], drawn[~far[drawn]]
    return np.union1d(
        np.setdiff1d(drawn, ordinary[seeded_sample(len(ordinary), len(missed))]), missed
    )


def plane_traces(
    name: str, directions: Floats, ranges: Floats, *, projected: bool
) -> list[dict[str, Any]]:
    """One or two axes and their plane, through the centre of the box that `ranges` gives."""
    directions = directions / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-300)
    centre, half = ranges.mean(axis=1), np.diff(ranges)[:, 0] / 2

    def within_box(offsets: Floats) -> Floats:
        return centre + 0.97 * offsets / max(float(np.abs(offsets / half).max()), 1e-300)

    def trace(points: Floats, **style: Any) -> dict[str, Any]:
        x, y, z = points.T.tolist()
        return {"x": x, "y": y, "z": z, **style}

    line = {"color": theme.ORANGE, "width": 2}
    traces = [
        trace(
            np.array([centre, within_box(direction)]),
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
        corners = within_box(np.array([[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]]) @ sides)
        label = f"{name}'s plane" + (", projected" if projected else "")
        # The suffix 33 makes the fill 20% opaque.
        fill = {"fill": "toself", "fillcolor": f"{theme.ORANGE}33", "line": line | {"width": 1}}
        traces.append(trace(corners, mode="lines", name=label, showlegend=True, **fill))
    return traces
