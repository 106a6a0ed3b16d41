"""Whether a picture has collapsed to dots or spikes, and what in the data explains that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from manifold_core.arrays import Floats, Integers
from manifold_core.graph.point_set import PointSet
from manifold_core.scores.quality import MARK, has_features, scorer_of
from manifold_core.scores.sheet import sheet_of
from manifold_core.wording import counted, listed

Cause = Literal["sheet", "features", "clusters", "outliers", "unknown"]

# A curve, or many small clusters, also cover few marks, but their visible neighbours are true.
_LEAST_COVER, _TRUSTED, _AMPLE_RECALL = 0.35, 0.97, 0.55
_MOST_LEVELS, _MOST_FEATURES, _EXPLAINED = 8, 3, 0.9
_NARROW_CUT, _SMALL_GROUP = 0.1, 0.02


@dataclass(frozen=True)
class Collapse:
    points: int
    marks: int
    """How many places, each as wide as a drawn point, hold a point."""
    cause: Cause
    sampled: bool
    """Whether the points are only a sample of the picture's."""
    features: tuple[int, ...] = ()
    """The discrete columns that make up an axis."""

    @property
    def symptom(self) -> str:
        points = f"{self.points:,} {'sampled points' if self.sampled else 'points'}"
        return f"{points} lie on about {counted(self.marks, 'mark')}"

    def explanation(self, feature_names: Sequence[str] = ()) -> str:
        names = [feature_names[i] if feature_names else f"column {i + 1}" for i in self.features]
        return {
            "sheet": "The data look like a sheet or a curve, which the picture squeezes together.",
            "features": f"An axis shows only {listed(names)}, with few distinct values.",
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
    if has_features(point_set) and (features := _discrete_axis(point_set, scorer.sample, picture)):
        return found("features", features=features)
    crossing, share = min(_narrowest_cut(scorer.nearest, axis) for axis in picture.T)
    if crossing > _NARROW_CUT:
        return found("unknown")
    return found("outliers" if share < _SMALL_GROUP else "clusters")


def _discrete_axis(point_set: PointSet, sample: Integers, picture: Floats) -> tuple[int, ...]:
    """A few columns of few values that, chosen greedily, explain nearly all of some axis."""
    rows = point_set.distinct.rows[sample]

    def discrete() -> Integers:
        steps = np.count_nonzero(np.diff(np.sort(point_set.X[rows], axis=0), axis=0), axis=0)
        return np.flatnonzero((steps > 0) & (steps < _MOST_LEVELS))

    columns = point_set.stage(("discrete columns",), discrete)
    if not len(columns):
        return ()
    values = point_set.X[np.ix_(rows, columns)]
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    for axis in (picture - picture.mean(axis=0)).T:
        left = axis
        chosen: list[int] = []
        while len(chosen) < min(_MOST_FEATURES, len(columns)):
            chosen.append(int(np.abs(left @ values).argmax()))
            left = axis - values[:, chosen] @ np.linalg.lstsq(values[:, chosen], axis)[0]
            if left @ left < (1 - _EXPLAINED) * (axis @ axis):
                return tuple(sorted(columns[chosen].tolist()))
    return ()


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
