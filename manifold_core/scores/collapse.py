"""Whether a picture has collapsed to dots or spikes, and what in the data explains that."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from manifold_core.arrays import Floats, Integers
from manifold_core.graph.point_set import PointSet
from manifold_core.scores.quality import MARK, scorer_of
from manifold_core.scores.sheet import sheet_of
from manifold_core.wording import counted

Cause = Literal["sheet", "clusters", "outliers", "unknown"]

# A curve, or many small clusters, also cover few marks, but their visible neighbours are true.
_LEAST_COVER, _TRUSTED, _AMPLE_RECALL = 0.35, 0.97, 0.55
_NARROW_CUT, _SMALL_GROUP = 0.1, 0.02


@dataclass(frozen=True)
class Collapse:
    points: int
    marks: int
    """How many places, each as wide as a drawn point, hold a point."""
    cause: Cause
    sampled: bool
    """Whether the points are only a sample of the picture's."""

    @property
    def symptom(self) -> str:
        points = f"{self.points:,} {'sampled points' if self.sampled else 'points'}"
        return f"{points} lie on about {counted(self.marks, 'mark')}"

    def explanation(self) -> str:
        return {
            "sheet": "The data look like a sheet or a curve, which the picture squeezes together.",
            "clusters": "The data fall into nearly separate clusters. Telling them apart uses up "
            "the axes, so each shrinks to a dot or a spike.",
            "outliers": "A few points that hang loosely on the rest take an axis for themselves.",
            "unknown": "Nothing in the picture keeps points apart that are not neighbours.",
        }[self.cause]


def find_collapse(
    point_set: PointSet, coordinates: Floats, span: Floats, visible: tuple[float, float]
) -> Collapse | None:
    """Collapsed means about a third of the marks that evenly scattered points cover, or fewer.

    `visible` is the picture's visible trustworthiness and recall.
    """
    scorer = scorer_of(point_set)
    picture = coordinates[scorer.sample, :3]
    n, axes = picture.shape
    cells = (picture - np.median(picture, axis=0)) / (MARK * span[:axes])
    marks = len(np.unique(np.round(cells), axis=0))
    even = MARK**-axes * -np.expm1(-n * MARK**axes)
    trust, recall = visible
    if marks >= _LEAST_COVER * even or trust >= _TRUSTED or recall >= _AMPLE_RECALL:
        return None
    found = partial(Collapse, n, marks, sampled=n < len(coordinates))
    if sheet_of(point_set) is not None:
        return found("sheet")
    crossing, share = min(_narrowest_cut(scorer.nearest, axis) for axis in picture.T)
    if crossing > _NARROW_CUT:
        return found("unknown")
    return found("outliers" if share < _SMALL_GROUP else "clusters")


def _narrowest_cut(nearest: Integers, axis: Floats) -> tuple[float, float]:
    """Of all cuts across an axis: the fewest edges cut per edge end on the smaller side, and
    that side's share of the points."""
    n, k = nearest.shape
    place = np.argsort(np.argsort(axis))
    ends = place[nearest], np.broadcast_to(place[:, None], nearest.shape)
    opened, closed = (
        np.bincount(end(*ends).ravel(), minlength=n) for end in (np.minimum, np.maximum)
    )
    smaller = np.minimum(np.arange(1, n), np.arange(n - 1, 0, -1))
    crossing = np.cumsum(opened - closed)[:-1] / (2 * k * smaller)
    return float(crossing.min()), float(smaller[crossing.argmin()] / n)
