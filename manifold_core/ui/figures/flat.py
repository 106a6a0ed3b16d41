"""A panel's points and traces on a flat page, for the figures that no browser lays out."""

import numpy as np

from manifold_core.arrays import Floats
from manifold_core.ui.figures.scene import Panel, Trace
from manifold_core.ui.figures.theme import unpacked

AZIMUTH, ELEVATION = -70, 15
"""In degrees: from where three-dimensional panels are first seen, as in assets/camera.js."""


class Camera:
    """Called with points, it gives their places across, up and, if they have depth, towards us."""

    def __init__(
        self, panel: Panel, azimuth: float = AZIMUTH, elevation: float = ELEVATION
    ) -> None:
        ranges = np.array(panel["ranges"])
        self.solid = len(ranges) == 3
        self.centre, self.half = ranges.mean(axis=1), np.diff(ranges)[:, 0] / 2
        self.unit = self.half.max() if panel["equal"] else self.half
        turn, tilt = np.radians([azimuth, elevation])
        across = np.array([-np.sin(turn), np.cos(turn), 0])
        eye = np.array([np.cos(tilt) * np.cos(turn), np.cos(tilt) * np.sin(turn), np.sin(tilt)])
        self.basis = np.array([across, np.cross(eye, across), eye])

    def __call__(self, points: Floats) -> Floats:
        return (points - self.centre) / self.unit @ self.basis.T if self.solid else points

    def in_box(self, shares: Floats) -> Floats:
        """The same for places that are given in shares of the box's sides."""
        return self(self.centre + (2 * shares - 1) * self.half)


def coordinates_of(panel: Panel) -> Floats:
    """Far points that are out of view stand at its edge."""
    places = np.column_stack([unpacked(column) for column in panel["coordinates"]]).astype(float)
    if panel.get("beyond"):
        far, (low, high) = unpacked(panel["far"]["points"]), np.transpose(panel["ranges"])
        places[far] = np.clip(places[far], low + (high - low) / 60, high - (high - low) / 60)
    return places


def overlays(panel: Panel) -> list[Trace]:
    """All that is drawn over the points, from the bottom up."""
    return [*panel.get("traces", ()), *panel.get("edges", ()), *filter(None, [panel.get("far")])]


def places_of(trace: Trace, points: Floats) -> Floats:
    """A row for each of a trace's places, with NaN at a gap. `points` are the panel's own."""
    if "points" in trace:
        return points[unpacked(trace["points"])]
    if "pairs" not in trace:
        return np.column_stack([unpacked(trace[axis]) for axis in "xyz" if axis in trace])
    pairs = unpacked(trace["pairs"]).reshape(-1, 2)
    ends = np.full((len(pairs), 3, points.shape[1]), np.nan)
    ends[:, :2] = points[pairs]
    return ends.reshape(-1, points.shape[1])
