"""Seeded splits of labelled rows into a training part and a test part."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manifold_core.arrays import Integers
from manifold_core.data.dataset import Dataset
from manifold_core.errors import DataError, SettingError
from manifold_core.graph.classes import Classes, find_classes
from manifold_core.graph.distinct import find_distinct
from manifold_core.labels import class_numbers, is_quantity
from manifold_core.wording import counted, listed

MAX_ROWS, MAX_CLASSES = 50_000, 500
FOLDS = 3
# Tuning fits each method some fifty times, so on large data it learns from a sample of this many
# training points, and stops adding folds once they have held out enough rows to judge by.
MAX_TUNING_POINTS, ENOUGH_HELD_OUT = 2400, 500


class SmallClasses(SettingError):
    """Leaving out the classes with fewer than `needed` distinct rows would let the study run."""

    needed: int


@dataclass(frozen=True, eq=False)
class Split:
    train: Integers
    test: Integers


@dataclass(frozen=True, eq=False)
class Pool:
    """The rows that can be split. Copies of a row go together, or testing would be recall."""

    rows: Integers
    point_of: Integers
    classes: Classes
    class_of: Integers
    """For each row of the data set, an index into `names`, or -1 if it has no label."""
    notes: tuple[str, ...]

    @property
    def names(self) -> NDArray[Any]:
        return self.classes.names

    def training_sizes(self, share: float, per_class: int | None) -> Integers:
        """How many distinct rows of each class train; at least one trains and one is tested."""
        sizes = self.classes.sizes
        needed = 1 + (per_class or 1)
        if (short := np.flatnonzero(sizes < needed)).size:
            raise self._too_small(short, needed)
        if per_class:
            return np.full(len(sizes), per_class)
        return np.clip(np.floor(share * sizes + 0.5).astype(int), 1, sizes - 1)

    def split(self, sizes: Integers, seed: int, number: int) -> Split:
        # RandomState's streams are frozen across NumPy releases; Generator's are not.
        random = np.random.RandomState([seed, number])
        trains = np.zeros(len(self.classes.of_point), dtype=bool)
        for label, size in enumerate(sizes):
            members = np.flatnonzero(self.classes.of_point == label)
            trains[random.permutation(members)[:size]] = True
        return Split(self.rows[trains[self.point_of]], self.rows[~trains[self.point_of]])

    def folds(self, split: Split, seed: int) -> list[Split]:
        """Splits of the training rows, as places among them, on which to choose settings.

        The points are dealt out class by class. One that is alone in its class always trains.
        """
        point_of = self.point_of[np.searchsorted(self.rows, split.train)]
        points = np.random.RandomState(seed).permutation(np.unique(point_of))[:MAX_TUNING_POINTS]
        labels = self.classes.of_point[points]
        order = np.argsort(labels, kind="stable")
        dealt = points[order][np.bincount(labels)[labels[order]] > 1]
        folds: list[Split] = []
        for number in range(min(FOLDS, len(dealt))):
            held = np.isin(point_of, dealt[number::FOLDS])
            train = np.isin(point_of, points) & ~held
            folds.append(Split(np.flatnonzero(train), np.flatnonzero(held)))
            if sum(len(fold.test) for fold in folds) >= ENOUGH_HELD_OUT:
                break
        return folds

    def _too_small(self, short: Integers, needed: int) -> SettingError:
        smallest = int(self.classes.sizes.min())
        text = (
            f"{counted(len(short), 'class has', 'classes have')} too few members: "
            f"{listed(map(str, self.names[short]), 3)} (the smallest has "
            f"{counted(smallest, 'distinct row')}). Each needs {needed}: "
            f"{needed - 1} to train on and 1 to test."
        )
        other = (
            f"train on at most {smallest - 1:,} per class"
            if smallest > 1
            else "choose other labels"
        )
        if len(self.names) - len(short) < 2:
            return SettingError(f"{text} {other.capitalize()}.")
        error = SmallClasses(f"{text} Leave out classes below {needed} rows, or {other}.")
        error.needed = needed
        return error


def labelled_pool(dataset: Dataset, min_class: int = 0) -> Pool:
    """The rows that have a label, in the classes that have `min_class` distinct rows or more."""
    labels = dataset.labels
    if labels is None:
        raise DataError("Recognition needs class labels, and these data have none.")
    if is_quantity(labels):
        raise DataError("The labels are measurements, not classes. Choose a column of classes.")
    blank = class_numbers(labels, len(dataset.X)) < 0
    rows = np.flatnonzero(~blank)
    if len(rows) > MAX_ROWS:
        raise DataError(
            f"Recognition takes at most {MAX_ROWS:,} labelled rows; these data have {len(rows):,}."
        )
    notes = []
    if blank.any():
        notes.append(f"Left out {counted(int(blank.sum()), 'row')} without a label.")
    if not len(rows):
        raise DataError("Recognition needs class labels, and every label here is blank.")
    distinct = find_distinct(dataset.X[rows])
    classes = find_classes(labels[rows], distinct)
    small = classes.sizes < min_class
    if not 2 <= (count := int((~small).sum())) <= MAX_CLASSES:
        which = f" of {min_class:,} rows or more" if small.any() else ""
        raise DataError(
            f"Recognition needs between 2 and {MAX_CLASSES} classes; these labels have "
            f"{count:,}{which}."
        )
    if small.any():
        notes.append(
            f"Left out {counted(int(small.sum()), 'class', 'classes')} with fewer than "
            f"{min_class:,} distinct rows: {listed(map(str, classes.names[small]))}."
        )
        rows = rows[~small[classes.of_row]]
        distinct = find_distinct(dataset.X[rows])
        classes = find_classes(labels[rows], distinct)
    if distinct.repeats:
        notes.append(
            f"{counted(distinct.repeats, 'row repeats', 'rows repeat')} an earlier row. Copies "
            "stay on one side of each split, so that no test row was trained on."
        )
    class_of = np.full(len(labels), -1, dtype=np.int16)
    class_of[rows] = classes.of_row
    return Pool(rows, distinct.point_of, classes, class_of, tuple(notes))
