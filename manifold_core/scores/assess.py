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
from manifold_core.scores.quality import (
    MAX_SCORED,
    agreement,
    class_agreement,
    only_rounding,
    scorer_of,
)
from manifold_core.scores.sheet import sheet_of
from manifold_core.scores.verdict import Measurement, Verdict, verdict_on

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
    verdict: Verdict = field(repr=False, compare=False)
    """What is wrong with the picture, and at which rows."""
    class_agreement: float | None = None
    """The share of points whose neighbours in the picture vote for their class."""
    agreement: float | None = None
    """With the true coordinates, where there are any."""
    flatness: float | None = field(default=None, repr=False, compare=False)
    """Agreement with the flat layout, where the data are a sheet."""
    sampled: bool = field(default=False, repr=False)

    @property
    def collapse(self) -> Measurement | None:
        piles = self.verdict.measurements["collapse"]
        return piles if piles.is_fault else None

    @property
    def notes(self) -> list[Note]:
        notes = []
        if fault := self.verdict.fault:
            notes.append(warning(fault.kind, f"The picture {fault}."))
        if self.sampled:
            said = f"Scores are measured on a seeded sample of {MAX_SCORED:,} points."
            notes.append(remark("scored sample", said))
        return notes


def assess(
    X: ArrayLike, Y: ArrayLike, labels: ArrayLike | None = None, *, metric: str = "euclidean"
) -> Scores:
    """Score Y as a picture of X, and measure what is wrong with it.

    Parameters
    ----------
    X : the data, as an array or a sparse matrix; distances if `metric` is "precomputed".
    Y : the picture, with a row for each row of X.
    labels : a class for each row, for `class_agreement`.
    metric : how X is measured, as for the estimators.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(size=(50, 2))
    >>> scores = assess(X, 3 * X)
    >>> scores.recall, scores.verdict.good
    (1.0, True)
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


def flatness(point_set: PointSet, coordinates: Floats) -> float | None:
    """The picture's R² with the flat layout. None unless the data are a sheet that it can hold."""
    sheet = sheet_of(point_set)
    # Given three axes, any bend of a sheet agrees with its layout.
    if sheet is None or not sheet.layout.shape[1] <= coordinates.shape[1] <= 2:
        return None
    return sheet.agreement(coordinates)


def in_view(coordinates: Floats, far: Mask) -> Mask:
    """The rows that a picture is framed on: all but the `far` ones that would shrink the rest."""
    if not far.any() or far.all():
        return np.ones(len(far), dtype=bool)
    low, high = coordinates[~far].min(axis=0), coordinates[~far].max(axis=0)
    # An axis that only tells the far rows from the others is shown as that, and not magnified.
    room = np.where(only_rounding(coordinates[~far]), np.inf, _FRAMED_WIDTHS * (high - low))
    near = ((coordinates >= low - room) & (coordinates <= high + room)).all(axis=1)
    # The other axes may have cut off every row that gives such an axis a width.
    return near | (only_rounding(coordinates[near]) & ~only_rounding(coordinates)).any()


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
    return Scores(
        _visible(point_set, points, span)[1],
        trust,
        scorer.continuity(points),
        recall,
        verdict_on(point_set, coordinates),
        None if classes is None else class_agreement(coordinates[scored], classes[scored]),
        None if truth is None else agreement(coordinates, truth, classes),
        flatness(point_set, coordinates),
        sampled=len(scored) < point_set.n,
    )


@stage("visible scores")
def _visible(point_set: PointSet, points: Floats, span: Floats) -> tuple[float, float]:
    return scorer_of(point_set).visible_trust_and_recall(points, span)
