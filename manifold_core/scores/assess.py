"""All the scores of one picture, whoever drew it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.errors import DataError
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.labels import class_numbers
from manifold_core.notes import Note, remark, warning
from manifold_core.scores.collapse import Collapse, find_collapse
from manifold_core.scores.quality import MAX_SCORED, agreement, class_agreement, scorer_of

# A far row stays in view while it is within this many widths of the others.
_FRAMED_WIDTHS = 2


@dataclass(frozen=True)
class Scores:
    """Each is 1 at best, and is taken over the 10 nearest neighbours of each distinct point."""

    visible_recall: float
    """Recall among marks of finite width, which a collapsed picture cannot fake."""
    trustworthiness: float
    continuity: float
    recall: float
    class_agreement: float | None = None
    """The share of points whose neighbours in the picture vote for their class."""
    agreement: float | None = None
    """With the true coordinates, where there are any."""
    collapse: Collapse | None = field(default=None, repr=False)
    sampled: bool = field(default=False, repr=False)

    @property
    def notes(self) -> list[Note]:
        notes = []
        if self.collapse:
            said = f"{self.collapse.symptom}. {self.collapse.explanation()}"
            notes.append(warning("collapse", f"The picture has collapsed: {said}"))
        if self.sampled:
            said = f"Scores are measured on a seeded sample of {MAX_SCORED:,} points."
            notes.append(remark("scored sample", said))
        return notes


def assess(
    X: ArrayLike, Y: ArrayLike, labels: ArrayLike | None = None, *, metric: str = "euclidean"
) -> Scores:
    """Score Y as a picture of X. `metric` measures X, as it does for the estimators.

    >>> X = np.random.default_rng(0).uniform(size=(50, 2))
    >>> assess(X, 3 * X).recall
    1.0
    """
    rows = check_array(
        X, "csr", dtype=[np.float64, np.float32], ensure_min_samples=2, input_name="X"
    )
    picture = check_array(Y, dtype=np.float64, ensure_2d=False, input_name="Y")
    if len(picture) != rows.shape[0]:
        raise DataError(f"X has {rows.shape[0]:,} rows, but its picture Y has {len(picture):,}.")
    return score_picture(PointSet(rows, metric=metric), picture.reshape(len(picture), -1), labels)


def score_picture(
    point_set: PointSet,
    coordinates: Floats,
    labels: ArrayLike | None = None,
    truth: Floats | None = None,
    far: Mask | None = None,
) -> Scores:
    """Every argument has one entry for each row of the table. The result is cached.

    Those `far` rows that lie outside the view do not widen its span.
    """
    classes = None if labels is None else class_numbers(labels, len(coordinates))
    return _scores(point_set, _unflipped(coordinates), span_of(coordinates, far), classes, truth)


def visible_trust_and_recall(
    point_set: PointSet, coordinates: Floats, far: Mask | None = None
) -> tuple[float, float]:
    """A fifth of the work of all the scores, for a picture that must keep up with a slider."""
    points = _unflipped(coordinates)[point_set.in_table.rows]
    return _visible(point_set, points, span_of(coordinates, far))


def in_view(coordinates: Floats, far: Mask) -> Mask:
    """The rows that a picture is framed on: all but the `far` ones that would shrink the rest."""
    if not far.any() or far.all():
        return np.ones(len(far), dtype=bool)
    low, high = coordinates[~far].min(axis=0), coordinates[~far].max(axis=0)
    room = _FRAMED_WIDTHS * (high - low)
    return ((coordinates >= low - room) & (coordinates <= high + room)).all(axis=1)


def span_of(coordinates: Floats, far: Mask | None = None) -> Floats:
    """How far the view reaches along each axis. A constant axis is as long as the longest."""
    span = np.ptp(coordinates if far is None else coordinates[in_view(coordinates, far)], axis=0)
    return np.where(span > 0, span, span.max() or 1.0)


def _unflipped(coordinates: Floats) -> Floats:
    """Flipping an axis changes no score, so a flipped picture should find the cached ones."""
    return coordinates * np.where(coordinates[0] < 0, -1, 1)


@stage("scores")
def _scores(
    point_set: PointSet,
    coordinates: Floats,
    span: Floats,
    classes: Integers | None,
    truth: Floats | None,
) -> Scores:
    scorer, rows = scorer_of(point_set), point_set.in_table.rows
    points, scored = coordinates[rows], rows[scorer.sample]
    trust, recall = scorer.trust_and_recall(points)
    visible = _visible(point_set, points, span)
    return Scores(
        visible[1],
        trust,
        scorer.continuity(points),
        recall,
        None if classes is None else class_agreement(coordinates[scored], classes[scored]),
        None if truth is None else agreement(coordinates, truth, classes),
        find_collapse(point_set, points, span, visible),
        sampled=len(scored) < point_set.n,
    )


@stage("visible scores")
def _visible(point_set: PointSet, points: Floats, span: Floats) -> tuple[float, float]:
    return scorer_of(point_set).visible_trust_and_recall(points, span)
