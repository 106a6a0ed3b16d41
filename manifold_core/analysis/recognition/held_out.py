"""Whether the classes of a supervised picture also separate in rows that the fit never saw."""

from dataclasses import dataclass, replace

import numpy as np

from manifold_core.analysis.recognition import Protocol, classify
from manifold_core.analysis.recognition.splits import one_of_each, split_groups
from manifold_core.arrays import Integers
from manifold_core.cache import StageCache
from manifold_core.errors import LabError
from manifold_core.labels import class_numbers
from manifold_core.pipeline import Prepared, Settings, cached, embed
from manifold_core.runtime.progress import report
from manifold_core.scores.quality import SCORED_NEIGHBOURS, nearest_in_picture

# Each fold is a fit of its own, so larger data are tested on a sample of this many rows.
FOLDS, MAX_ROWS = 5, 5000
# Fitted rows always score a little better than held-out ones. A wider gap than this misleads.
_MUCH_BETTER = 0.15


@dataclass(frozen=True)
class HeldOut:
    """The accuracy of a vote among the nearest fitted rows, for fitted and for held-out rows."""

    in_picture: float
    held_out: float
    chance: float
    """The accuracy of always naming the largest class."""

    @property
    def misleads(self) -> bool:
        return self.in_picture - self.held_out > _MUCH_BETTER


def held_out(prepared: Prepared, settings: Settings) -> HeldOut | None:
    """Cross-validates the picture. None where the method or the classes allow no such test."""
    if not settings.method_info.places_new or prepared.dataset.labels is None:
        return None
    return _cross_validate(prepared, settings.without_unused())


@cached("held out")
def _cross_validate(prepared: Prepared, settings: Settings) -> HeldOut | None:
    # Only one row of each group of copies or replicates is used. Otherwise a held-out row could
    # have its twin in the fit.
    point_set = prepared.point_set().sampled(MAX_ROWS)
    classes = class_numbers(np.asarray(prepared.dataset.labels), prepared.n_rows)
    rows = point_set.in_table.rows[point_set.distinct.point_of]
    groups, _ = split_groups(classes[rows], [point_set.inseparable(), point_set.distinct])
    rows = rows[one_of_each(groups)]
    rows = rows[classes[rows] >= 0]
    if len(rows) < 2 * FOLDS:
        return None
    sizes = np.bincount(classes[rows])
    if sizes.max() < 2:
        return None
    # The voters are few enough that a class of typical size can win the vote.
    voters = int(np.clip(np.median(sizes[sizes > 0]) // 2, 1, SCORED_NEIGHBOURS))
    fold_of, right = _folds(classes[rows]), 0
    for fold in range(FOLDS):
        report("Placing held-out rows", fold / FOLDS)
        train, test = rows[fold_of != fold], rows[fold_of == fold]
        part = prepared.only(train, StageCache(), labelled=True)
        try:
            result = embed(part, _with_available_axes(part, settings), axes=1)
            placed = result.place(prepared.X[test])
        except LabError:
            return None
        voted = classify(result.coordinates, classes[train], placed, Protocol(voters=voters))
        right += int((voted == classes[test]).sum())

    votes = classes[rows][nearest_in_picture(embed(prepared, settings).coordinates[rows], voters)]
    support = (votes[:, :, None] == votes[:, None, :]).sum(axis=2)
    shown = votes[np.arange(len(rows)), support.argmax(axis=1)] == classes[rows]
    return HeldOut(float(shown.mean()), right / len(rows), float(sizes.max() / len(rows)))


def _with_available_axes(part: Prepared, settings: Settings) -> Settings:
    """Lower the target dimension if need be: a fold that lacks a class may have an axis fewer."""
    most = settings.method_info.max_axes(part.point_set(), part.dataset.labels)
    return replace(settings, n_components=max(1, min(settings.n_components, most)))


def _folds(classes: Integers) -> Integers:
    """Deals the rows out class by class, so that every fold has its share of each."""
    order = np.lexsort([np.random.RandomState(0).permutation(len(classes)), classes])
    return np.argsort(order) % FOLDS
