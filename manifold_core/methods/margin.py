"""Where far rows that were not fitted are drawn: beside the picture, and never in it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from manifold_core.arrays import Floats, Integers, scattered
from manifold_core.graph.point_set import PointSet
from manifold_core.graph.rows import Rows, gaps_to
from manifold_core.graph.spaces import Space
from manifold_core.solvers.pieces import classical_scaling

# These are shares of the picture's width: from its edge to the margin, and between two groups.
_GAP, _BETWEEN = 0.18, 0.1
# A group of all the rows would be this wide, and a smaller one has an area in proportion.
_FULL_WIDTH = 0.5
# A group's shape is found from the distances to this many of its rows, which keeps the time linear.
_LANDMARKS = 50


@dataclass(frozen=True)
class Margin:
    """The rows that were set apart, one of each set of copies, and where they are drawn."""

    rows: Integers
    space: Space
    fitted: Space
    offsets: Floats
    """Each row's offset from the picture's upper right corner, as shares of its two sides."""
    picture: Floats

    def beside(self, coordinates: Floats) -> "Margin":
        """The same margin, next to these coordinates of the fitted points."""
        offsets = np.full((len(self.rows), coordinates.shape[1]), _GAP)
        if coordinates.shape[1] == 1:
            offsets[:, 0] = self.offsets[:, 0] + (_GAP + _FULL_WIDTH - self.offsets[:, 1]) / 2
        else:
            offsets[:, :2] = self.offsets
        picture = coordinates.max(axis=0) + offsets * np.ptp(coordinates, axis=0)
        return replace(self, picture=picture)

    def take_in(self, X: Any, placed: Floats) -> Floats:
        """Give a row of X the position of its nearest margin row, if no fitted point is nearer."""
        found = self.space.nearest_to(X)
        nearer = found.squared_distances[:, 0] < gaps_to(self.fitted, X) ** 2
        placed[nearer] = self.picture[found.indices[nearer, 0]]
        return placed


def margin_for(points: PointSet, rows: Rows, coordinates: Floats) -> Margin:
    """Lay the far groups out in columns, from the upper right corner down, each in its shape."""
    is_first = np.zeros(len(rows.apart), dtype=bool)
    is_first[rows.distinct.rows] = True
    groups, offsets = rows.groups(rows.apart & is_first), []
    left, top, widest = _GAP, None, 0.0
    for group in groups:
        width = _FULL_WIDTH * np.sqrt((len(group) - 1) / len(rows.distinct.rows))
        if top is not None and top - width < -1:
            left, top, widest = left + widest + _BETWEEN, None, 0.0
        top = _GAP + width if top is None else top
        offsets.append([left, top - width] + width * _shape(points.table, group))
        top, widest = top - width - _BETWEEN, max(widest, width)
    apart = np.concatenate(groups)
    margin = Margin(apart, points.table.take(apart), points.space, np.vstack(offsets), coordinates)
    return margin.beside(coordinates)


def _shape(table: Space, group: Integers) -> Floats:
    """The group's two principal coordinates, within the unit square."""
    if len(group) == 1:
        return np.zeros((1, 2))
    landmarks = group[scattered(len(group), _LANDMARKS)]
    known = table.take(landmarks)
    queries = known.as_queries(table.points[np.concatenate([landmarks, group])])
    flat = classical_scaling(np.sqrt(known.squared_distances(queries)))[len(landmarks) :]
    return (flat - flat.min(axis=0)) / (np.ptp(flat, axis=0).max() or 1.0)
