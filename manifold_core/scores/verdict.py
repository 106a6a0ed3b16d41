"""What is wrong with a picture, measured directly: each fault is a share of the points.

A verdict is these measurements and nothing else. Each names the rows that it counts, so that a
reader can mark them in the picture and check the sentence.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.scores.folds import cautious_graph, landmark_distances, surveyed
from manifold_core.scores.quality import MARK, all_squared_distances, only_rounding
from manifold_core.scores.sheet import sheet_of

Kind = Literal["collapse", "overlap", "tearing", "bending", "movement"]

LIMITS: dict[Kind, float] = {
    # Tight clusters hide some points in any picture. A collapse hides most of them.
    "collapse": 0.5,
    # An unrolled sheet has no overlap at all, and a fold at one end has about twice this.
    "overlap": 0.1,
    # Clear pictures of real data stay under a tenth, and pictures of noise reach a third.
    "tearing": 0.15,
    # This is about where the R² with the flat layout falls under 0.8.
    "bending": 0.1,
    # Where a third of the points move, the picture looks different.
    "movement": 1 / 3,
}
"""The share of the points from which each measurement is a fault. The gravest comes first."""
MOVED = 0.25
"""A point has moved if it lands this share of the picture's radius from its place."""

_DRAWN_NEIGHBOURS, _PILE, _TORN_AMONG, _LANDMARKS = 20, (3, 10), 5, 32
# Far is this share of the data's length, which is half the Swiss roll's width. It is also several
# neighbourhoods, since in many dimensions one neighbourhood spans much of the data.
_FAR_SHARE, _FAR_NEIGHBOURHOODS = 0.12, 3
# A point is out of place if it is off by this share of the sheet's length or width.
_OUT_OF_PLACE = 0.2

_WORDS: dict[str, tuple[str, str]] = {
    "collapse": ("has collapsed", "lie in piles, on points that the data keep apart"),
    "overlap": (
        "lays distant parts of the data on each other",
        "are drawn next to a point that is far from them along the data",
    ),
    "tearing": ("is torn", "are drawn far from their neighbours"),
    "bending": ("bends the sheet out of shape", "lie far from their places in the flat sheet"),
    "movement": ("does not hold", "move far when a tenth of the rows is left out"),
}


@dataclass(frozen=True, eq=False)
class Measurement:
    kind: Kind
    share: float
    """Of the measured points."""
    rows: Integers
    """The rows of the table that it counts."""
    lost_direction: bool = False
    """Whether an overlap flattens a direction of the data, rather than stacking separate folds."""

    @property
    def is_fault(self) -> bool:
        return self.share >= LIMITS[self.kind]

    @property
    def symptom(self) -> str:
        """What follows "the picture" if this is a fault, such as "has collapsed"."""
        return "loses a direction of the data" if self.lost_direction else _WORDS[self.kind][0]

    @property
    def evidence(self) -> str:
        """Such as "24% of the points are drawn far from their neighbours"."""
        return f"{self.share:.0%} of the points {_WORDS[self.kind][1]}"

    def __str__(self) -> str:
        return f"{self.symptom}: {self.evidence}"


@dataclass(frozen=True, eq=False)
class Verdict:
    """As text, it is what follows "the picture"."""

    measurements: dict[Kind, Measurement]

    @property
    def fault(self) -> Measurement | None:
        """The gravest measurement that reaches its limit."""
        return next((one for one in self.measurements.values() if one.is_fault), None)

    @property
    def good(self) -> bool:
        return self.fault is None

    @property
    def worst(self) -> Measurement | None:
        """The fault, or else the measurement nearest its limit. None if all are under 1%."""
        seen = [one for one in self.measurements.values() if one.share >= 0.01]
        return self.fault or max(seen, key=lambda one: one.share / LIMITS[one.kind], default=None)

    def __str__(self) -> str:
        if self.fault:
            return str(self.fault)
        if self.worst:
            return f"is good, though {self.worst.evidence}"
        return "is good: under 1% of the points overlap, pile up or lie far from their neighbours"


@dataclass(frozen=True)
class _Distances:
    """The data's side of the measurements, which is the same for every picture and every k."""

    along: NDArray[np.float32]
    """The length of the path from each point to each landmark, in units of what counts as far."""
    straight: NDArray[np.uint8]
    """Between every two points, in whole marks of the data's width."""
    length: float
    """The longest path, in units of the data's width."""
    nearest: Integers
    is_sound: Mask
    """Which of the `nearest` are no jump between folds."""


def survey(point_set: PointSet) -> None:
    """Work out the data's side of every verdict, ahead of fits that may run in other processes."""
    _distances(surveyed(point_set))
    sheet_of(point_set)


def verdict_on(point_set: PointSet, coordinates: Floats) -> Verdict:
    """Measure a picture that has a row for each row of the table. Far rows take no part."""
    points = surveyed(point_set)
    data, picture = _distances(points), coordinates[points.in_table.rows]
    span = np.where(only_rounding(picture), np.inf, np.ptp(picture, axis=0))
    framed = (picture - picture.min(axis=0)) / span
    # Few points leave gaps, and the eye then takes a wider ring for one place.
    reach = max(2 * MARK, 0.45 / points.n**0.5)
    count = min(_DRAWN_NEIGHBOURS, points.n - 1) + 1
    gaps, drawn = KDTree(framed).query(framed, count, distance_upper_bound=reach)
    drawn = np.where(np.isfinite(gaps), drawn, np.arange(points.n)[:, None])
    marks_apart = np.take_along_axis(data.straight, drawn, axis=1)

    def measured(kind: Kind, counted: Mask, lost_direction: bool = False) -> Measurement:
        rows = np.flatnonzero(np.append(counted, False)[points.in_table.point_of])
        return Measurement(kind, float(counted.mean()), rows, lost_direction)

    found = [
        measured("collapse", _piled(gaps, marks_apart >= data.length, reach, picture.shape[1])),
        measured("overlap", *_overlapping(data, drawn, marks_apart * MARK > reach)),
        measured("tearing", _torn(data, picture)),
    ]
    sheet = sheet_of(point_set)
    # A curve may be drawn in any shape, and data that are flat already need no unrolling.
    if sheet and sheet.layout.shape[1] == picture.shape[1] == 2 < point_set.points.shape[1]:
        bent = sheet.rows[sheet.misplacement(coordinates) > _OUT_OF_PLACE]
        found.append(measured("bending", np.isin(points.in_table.rows, bent)))
    return Verdict({one.kind: one for one in found})


def movement(moved: Floats) -> Measurement:
    """From how far each row moves under resampling, in radii of the picture."""
    rows = np.flatnonzero(moved > MOVED)
    return Measurement("movement", len(rows) / len(moved), rows)


def _piled(gaps: Floats, is_apart: Mask, reach: float, axes: int) -> Mask:
    """The points that lie under a pile of others, a mark away or more in the unrolled data."""
    # One axis is drawn with a random spread, so its points must be far closer to hide each other.
    covers = gaps <= min(reach / 4, MARK) ** (2 / min(axes, 2))
    # Among few points, a small pile already hides a large share.
    return (covers & is_apart).sum(axis=1) >= np.clip(len(gaps) // 60, *_PILE)


def _overlapping(data: _Distances, drawn: Integers, is_apart: Mask) -> tuple[Mask, bool]:
    """The points that are drawn next to a far one, and whether a direction is lost.

    Two points' paths to a landmark differ by no more than the path between them.
    """
    point, place = np.nonzero(is_apart)
    along = np.abs(data.along[point] - data.along[drawn[point, place]]).max(axis=1)
    overlaps = np.bincount(point[along > 1], minlength=len(drawn)) > 0
    # Stacked folds bring only near and far points together. A lost direction brings all between.
    halfway = np.bincount(point[(along > 0.5) & (along <= 1)], minlength=len(drawn)) > 0
    return overlaps, bool((halfway & overlaps).sum() > 2 / 3 * overlaps.sum())


def _torn(data: _Distances, picture: Floats) -> Mask:
    """The points with two of their nearest neighbours drawn over the picture's radius away."""
    lengths = np.linalg.norm(picture[data.nearest] - picture[:, None], axis=2) * data.is_sound
    second = np.sort(lengths, axis=1)[:, -min(2, lengths.shape[1])]
    torn: Mask = second > np.sqrt(picture.var(axis=0).sum())
    # A point in a thin tail is far from all others, so its neighbours must also be passed by many.
    if torn.any():
        count = min(2 * _TORN_AMONG, len(picture) - 1) + 1
        torn[torn] = second[torn] > 1.5 * KDTree(picture).query(picture[torn], count)[0][:, -1]
    return torn


@stage("distances along the data")
def _distances(points: PointSet) -> _Distances:
    graph, neighbours, jumps = cautious_graph(points)
    paths = landmark_distances(graph, _LANDMARKS)[1].T
    straight = np.sqrt(np.maximum(all_squared_distances(points, np.arange(points.n)), 0))
    length = max(paths[np.isfinite(paths)].max(), straight.max())
    neighbourhood = np.sqrt(np.median(neighbours.first(2 * _TORN_AMONG).squared_distances[:, -1]))
    far = max(_FAR_SHARE * length, _FAR_NEIGHBOURHOODS * neighbourhood)
    # A point in another piece of the graph is far, wherever it lies.
    along = np.where(np.isfinite(paths), paths / far, length / far + 2)
    width = straight.max()
    straight /= MARK * width
    return _Distances(
        np.ascontiguousarray(along, dtype=np.float32),
        straight.astype(np.uint8),
        length / width,
        neighbours.indices[:, :_TORN_AMONG],
        ~jumps[:, :_TORN_AMONG],
    )
