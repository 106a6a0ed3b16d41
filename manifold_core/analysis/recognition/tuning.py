"""Chooses a method's settings and dimension by folds of the training rows.

One setting moves at a time, with the others held, until none can gain. So the work grows with the
sum of the ranges and not with their product, and a plugin may bring any number of parameters.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from manifold_core.analysis.recognition.protocol import Entry, Reduction, parameter_of
from manifold_core.analysis.recognition.ranges import range_of, searched_names
from manifold_core.analysis.recognition.splits import Split
from manifold_core.analysis.recognition.trial import Trial, dimensions
from manifold_core.arrays import Mask

# A setting is changed only for a gain of this many standard errors. Among many settings on few
# rows, the best is often only the luckiest.
_CLEAR_GAIN = 1.0
# For the same reason, a dimension is judged together with the two beside it.
_SMOOTHING = (0.25, 0.5, 0.25)
# A best dimension above this share of the highest one is at the edge of its range.
_EDGE = 0.75
_MAX_ROUNDS = 3


@dataclass(frozen=True)
class Validation:
    """How a reduction did on the held-out rows of all the folds, at its best dimension."""

    dimension: int
    right: Mask
    tried: tuple[int, ...] = ()
    """The dimensions that it was tried at."""

    def clearly_beats(self, other: "Validation") -> bool:
        """McNemar's test: only the rows on which the two differ are evidence."""
        gain = int(self.right.sum()) - int(other.right.sum())
        return gain > _CLEAR_GAIN * math.sqrt((self.right != other.right).sum())


class Search:
    """The search for one method's settings among the training rows of one `trial`."""

    def __init__(self, trial: Trial, folds: list[Split], entry: Entry) -> None:
        self.entry, self.protocol, self.rows = entry, trial.protocol, len(trial.train)
        self.folds = [trial.within(fold) for fold in folds]
        self.truth = np.concatenate([trial.train_classes[fold.test] for fold in folds])
        self.classes = int(trial.train_classes.max()) + 1
        given = dict(entry.given).get("dimension")
        self.dimensions = sorted(given or dimensions(self.protocol.max_dimension, self.classes))
        self.nested = self.folds[0].is_nested(entry.start, self.dimensions[-1])
        self.tried: dict[Reduction, Validation] = {}

    def best(self) -> Reduction:
        best = self.entry.start
        for number in range(_MAX_ROUNDS):
            before = best
            for name in searched_names(self.entry, self.protocol):
                rival = self._best_along(name, best, broad=number == 0)
                if self._validated(rival).clearly_beats(self._validated(best)):
                    best = rival
            if best == before:
                break
        return replace(best, dimension=best.dimension or self._validated(best).dimension)

    def _best_along(self, name: str, start: Reduction, broad: bool) -> Reduction:
        """Try the whole first range if `broad`, then step on from the best while that gains.

        So a best value at the edge of the range widens it, and one inside makes it finer.
        """
        parameter = parameter_of(start.settings, name)
        assert parameter is not None
        shape, given = self.folds[0].train.shape, self.entry.ranges.get(name, ())
        values = range_of(parameter, start.value(name), shape, given)
        right: dict[object, int] = {}
        untried = [start.value(name), *(values.first if broad else ())]
        while untried:
            for value in untried:
                right[value] = int(self._validated(start.with_value(name, value)).right.sum())
            best = max(right, key=right.__getitem__)
            untried = [value for value in values.beside(best) if value not in right]
        return start.with_value(name, best)

    def _validated(self, reduction: Reduction) -> Validation:
        if reduction not in self.tried:
            self.tried[reduction] = self._validate(reduction)
        return self.tried[reduction]

    def _validate(self, reduction: Reduction) -> Validation:
        top = self.dimensions[-1]
        outcomes = []
        for fold in self.folds:
            outcomes.append(fold.run(reduction, self.dimensions, self.nested))
            if outcomes[-1].problem:
                return Validation(top, np.zeros(len(self.truth), dtype=bool))
        most = max(max(outcome.predicted) for outcome in outcomes)
        tried = tuple(sorted({min(d, most) for d in self.dimensions}))
        right = (
            np.array([np.concatenate([one.at(d) for one in outcomes]) for d in tried]) == self.truth
        )
        padded = np.pad(right.sum(axis=1), 1, mode="edge")
        place = int(np.convolve(padded, _SMOOTHING, "valid").argmax())
        best = tried[place]
        if most == top and best > _EDGE * top and not reduction.dimension:
            self.dimensions += [d for d in dimensions(2 * top, self.classes) if d > top]
            return self._validate(reduction)
        if best == most != reduction.pca:
            # The folds have no more axes, but all the training rows may have more in proportion.
            best = math.ceil(most * self.rows / len(self.folds[0].train))
        return Validation(best, right[place], tried)


def choose(trial: Trial, folds: list[Split], entry: Entry) -> Reduction:
    """The entry's settings and dimension for this trial. Its test rows play no part."""
    start = entry.start
    if start.settings is None or (start.dimension and not searched_names(entry, trial.protocol)):
        return start
    if not folds:
        return replace(start, dimension=start.dimension or trial.protocol.max_dimension)
    return Search(trial, folds, entry).best()
