"""Seeded splits of labelled rows into a training part and a test part."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manifold_core.arrays import Integers, Mask
from manifold_core.data.dataset import Dataset
from manifold_core.data.prepare import Preparation
from manifold_core.errors import DataError, SettingError
from manifold_core.graph.classes import find_classes
from manifold_core.graph.distinct import Distinct, find_distinct
from manifold_core.labels import class_numbers, is_quantity
from manifold_core.prepared import prepare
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
class LabelledRows:
    """The rows that can be split, in groups that stay on one side. Most groups are one row."""

    rows: Integers
    group_of: Integers
    """For each of `rows`, the number of its group."""
    group_class: Integers
    """The class among which each group is drawn."""
    names: NDArray[Any]
    class_of: Integers
    """For each row of the data set, an index into `names`, or -1 if it takes no part."""
    notes: tuple[str, ...]

    @property
    def sizes(self) -> Integers:
        """The number of groups in each class."""
        return np.bincount(self.group_class, minlength=len(self.names))

    def training_sizes(self, share: float, per_class: int | None) -> Integers:
        """How many groups of each class train; at least one trains and one is tested."""
        sizes = self.sizes
        needed = 1 + (per_class or 1)
        if (short := np.flatnonzero(sizes < needed)).size:
            raise self._too_small(short, needed)
        if per_class:
            return np.full(len(sizes), per_class)
        return np.clip(np.floor(share * sizes + 0.5).astype(int), 1, sizes - 1)

    def split(self, sizes: Integers, seed: int, number: int) -> Split:
        # RandomState's streams are frozen across NumPy releases; Generator's are not.
        random = np.random.RandomState([seed, number])
        trains = np.zeros(len(self.group_class), dtype=bool)
        for label, size in enumerate(sizes):
            members = np.flatnonzero(self.group_class == label)
            trains[random.permutation(members)[:size]] = True
        return Split(self.rows[trains[self.group_of]], self.rows[~trains[self.group_of]])

    def folds(self, split: Split, seed: int) -> list[Split]:
        """Splits of the training rows, as places among them, on which to choose settings.

        The groups are dealt out class by class. One that is alone in its class always trains.
        """
        group_of = self.group_of[np.searchsorted(self.rows, split.train)]
        groups = np.random.RandomState(seed).permutation(np.unique(group_of))[:MAX_TUNING_POINTS]
        labels = self.group_class[groups]
        order = np.argsort(labels, kind="stable")
        dealt = groups[order][np.bincount(labels)[labels[order]] > 1]
        folds: list[Split] = []
        for number in range(min(FOLDS, len(dealt))):
            held = np.isin(group_of, dealt[number::FOLDS])
            train = np.isin(group_of, groups) & ~held
            folds.append(Split(np.flatnonzero(train), np.flatnonzero(held)))
            if sum(len(fold.test) for fold in folds) >= ENOUGH_HELD_OUT:
                break
        return folds

    def _too_small(self, short: Integers, needed: int) -> SettingError:
        smallest = int(self.sizes.min())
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


def labelled_rows(
    dataset: Dataset, min_class: int = 0, preparation: Preparation | None = None
) -> LabelledRows:
    """The rows that have a label, in the classes that have `min_class` groups or more."""
    labels, rows = _labels_and_rows(dataset)
    notes = []
    if blank := len(labels) - len(rows):
        notes.append(f"Left out {counted(blank, 'row')} without a label.")
    X = dataset.X[rows] if blank else dataset.X
    copies = find_distinct(X)
    classes = find_classes(labels[rows], copies)
    _require_class_count(len(classes.names))
    # Replicates are sought among the rows as the methods will see them.
    bare = Dataset("", X, [], [], mixed_units=dataset.mixed_units)
    points = prepare(bare, preparation).point_set()
    groups, clusters = split_groups(classes.of_row, [points.inseparable(), points.distinct, copies])
    group_class = classes.of_point[copies.point_of[one_of_each(groups)]]

    kept = np.bincount(group_class, minlength=len(classes.names)) >= min_class
    if not kept.all():
        _require_class_count(int(kept.sum()), f" of {min_class:,} rows or more")
        notes.append(
            f"Left out {counted(int((~kept).sum()), 'class', 'classes')} with fewer than "
            f"{min_class:,} distinct rows: {listed(map(str, classes.names[~kept]))}."
        )
    taking_part = kept[classes.of_row] & kept[group_class[groups.point_of]]
    left, group_of = np.unique(groups.point_of[taking_part], return_inverse=True)
    if repeats := len(group_of) - len(left):
        notes.append(
            f"{counted(repeats, 'row is a copy or replicate', 'rows are copies or replicates')} "
            "of an earlier row. Each such group counts as one row, and stays on one side of every "
            "split, so that no test row was trained on."
        )
    if (clusters := clusters & kept).any():
        notes.append(
            f"In {counted(int(clusters.sum()), 'class', 'classes')}, the rows lie close together "
            "and were taken as separate samples. If they are repeated measurements of one "
            f"specimen, their scores are too high: {listed(map(str, classes.names[clusters]), 3)}."
        )
    number = np.cumsum(kept) - 1
    class_of = np.full(len(labels), -1, dtype=np.int16)
    class_of[rows[taking_part]] = number[classes.of_row[taking_part]]
    return LabelledRows(
        rows[taking_part],
        group_of,
        number[group_class[left]],
        classes.names[kept],
        class_of,
        tuple(notes),
    )


def split_groups(class_of: Integers, groupings: Sequence[Distinct]) -> tuple[Distinct, Mask]:
    """The groups of rows that no split may part, and the classes that were taken for clusters.

    `groupings` run from the widest groups to the narrowest. A group that holds a whole class is
    that class's cluster, not its replicates, so its rows take the next grouping. If that is so for
    most rows, the other groups are parts of clusters, and all rows take the next.
    """
    first_row = groupings[0].rows[groupings[0].point_of]
    clusters = np.zeros(class_of.max() + 1, dtype=bool)
    for narrower in groupings[1:]:
        pairs = np.unique(np.c_[class_of, first_row][class_of >= 0], axis=0)
        is_whole = np.bincount(pairs[:, 0], minlength=len(clusters)) == 1
        parted = np.isin(first_row, pairs[is_whole[pairs[:, 0]], 1])
        parted |= parted.mean() > 0.5
        new = np.where(parted, narrower.rows[narrower.point_of], first_row)
        clusters[class_of[(new != first_row) & (class_of >= 0)]] = True
        first_row = new
    _, earliest, group = np.unique(first_row, return_index=True, return_inverse=True)
    return Distinct.of_firsts(earliest[group]), clusters


def one_of_each(groups: Distinct) -> Integers:
    """A random row of each group. The first rows of "before, after" pairs would share a class."""
    shuffled = np.random.RandomState(0).permutation(len(groups.point_of))
    return shuffled[np.unique(groups.point_of[shuffled], return_index=True)[1]]


def _labels_and_rows(dataset: Dataset) -> tuple[NDArray[Any], Integers]:
    """The labels, if they name classes, and the rows that have one."""
    labels = dataset.labels
    if dataset.distances:
        raise DataError("Recognition needs features to classify, and these data are distances.")
    if labels is None:
        raise DataError("Recognition needs class labels, and these data have none.")
    if is_quantity(labels):
        raise DataError("The labels are measurements, not classes. Choose a column of classes.")
    rows = np.flatnonzero(class_numbers(labels, len(dataset.X)) >= 0)
    if not len(rows):
        raise DataError("Recognition needs class labels, and every label here is blank.")
    if len(rows) > MAX_ROWS:
        raise DataError(
            f"Recognition takes at most {MAX_ROWS:,} labelled rows; these data have {len(rows):,}."
        )
    return labels, rows


def _require_class_count(count: int, which: str = "") -> None:
    if not 2 <= count <= MAX_CLASSES:
        raise DataError(
            f"Recognition needs between 2 and {MAX_CLASSES} classes; these labels have "
            f"{count:,}{which}."
        )
