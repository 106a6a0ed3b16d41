"""A panel's points and traces on a flat page, for the figures that no browser lays out."""

import numpy as np

from manifold_core.arrays import Floats, Integers
from manifold_core.ui.figures.scene import Panel, Trace
from manifold_core.ui.figures.theme import unpacked

AZIMUTH, ELEVATION = -70, 15
"""The angles in degrees from which 3-D panels are first seen, as in assets/camera.js."""
# Far points stand this share of the way from the picture's centre to its frame, as in camera.js.
_RIM = 0.95


class Camera:
    """Projects a panel onto the page. Its axes run across, up and, in 3-D, towards the viewer."""

    def __init__(
        self, panel: Panel, azimuth: float = AZIMUTH, elevation: float = ELEVATION
    ) -> None:
        ranges = np.array(panel["ranges"])
        self.is_3d = len(ranges) == 3
        self.centre, self.half = ranges.mean(axis=1), np.diff(ranges)[:, 0] / 2
        self.unit = self.half.max() if panel["equal"] else self.half
        turn, tilt = np.radians([azimuth, elevation])
        across = np.array([-np.sin(turn), np.cos(turn), 0])
        eye = np.array([np.cos(tilt) * np.cos(turn), np.cos(tilt) * np.sin(turn), np.sin(tilt)])
        self.basis = np.array([across, np.cross(eye, across), eye])
        columns = [unpacked(column) for column in panel["coordinates"]]
        self.points = self._flattened(np.column_stack(columns).astype(float))
        """Where the panel's points are drawn."""
        if beyond := panel.get("beyond"):
            self._move_to_the_edge(unpacked(beyond["points"]))

    def _flattened(self, points: Floats) -> Floats:
        return (points - self.centre) / self.unit @ self.basis.T if self.is_3d else points

    def _move_to_the_edge(self, far: Integers) -> None:
        """Move far points to the frame: inwards if they lie outside it, or else straight down."""
        centre, half = self._flattened(self.centre)[:2], self.half
        if self.is_3d:
            half = np.abs(self.basis[:2]) @ (self.half / self.unit)
        rays = (self.points[far, :2] - centre) / (_RIM * half)
        lengths = np.abs(rays).max(axis=1, keepdims=True)
        rays[lengths[:, 0] < 1, 1] = -1
        self.points[far, :2] = centre + _RIM * half * rays / np.maximum(lengths, 1)

    def in_box(self, shares: Floats) -> Floats:
        """Project positions that are given as shares of the box's sides."""
        return self._flattened(self.centre + (2 * shares - 1) * self.half)

    def places(self, trace: Trace) -> Floats:
        """A row for each of a trace's places, with NaN at a gap."""
        if "points" in trace:
            return self.points[unpacked(trace["points"])]
        if "pairs" not in trace:
            return self._flattened(own_places(trace))
        pairs = unpacked(trace["pairs"]).reshape(-1, 2)
        ends = np.full((len(pairs), 3, self.points.shape[1]), np.nan)
        ends[:, :2] = self.points[pairs]
        return ends.reshape(-1, self.points.shape[1])


def overlays(panel: Panel) -> list[Trace]:
    """All that is drawn over the points, from the bottom up."""
    return [*panel.get("traces", ()), *panel.get("edges", ()), *filter(None, [panel.get("far")])]


def own_places(trace: Trace) -> Floats:
    return np.column_stack([unpacked(trace[axis]) for axis in "xyz" if axis in trace])
