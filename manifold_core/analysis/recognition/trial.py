"""One trial: learn from some rows, then classify others. Their labels are never seen here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from manifold_core.analysis.recognition.protocol import Protocol, Reduction
from manifold_core.analysis.recognition.splits import Split
from manifold_core.arrays import Floats, Integers
from manifold_core.data.dataset import Dataset
from manifold_core.data.prepare import Preparation, Preparer, principal_axes
from manifold_core.errors import LabError
from manifold_core.graph.point_set import PointSet
from manifold_core.graph.search import nearest
from manifold_core.methods.base import TooManyAxes
from manifold_core.pipeline import fitted
from manifold_core.runtime.progress import report

_DIMENSIONS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200)


@dataclass(frozen=True)
class Outcome:
    """What one reduction made of one trial."""

    predicted: dict[int, Integers] = field(default_factory=dict)
    """The class given to each test row, by dimension."""
    notes: tuple[str, ...] = ()
    problem: str = ""

    def reached(self, dimension: int) -> int:
        """The highest dimension that was tried up to this one, or else the lowest of all."""
        return max((d for d in self.predicted if d <= dimension), default=min(self.predicted))

    def at(self, dimension: int) -> Integers:
        return self.predicted[self.reached(dimension)]


@dataclass(eq=False)
class Trial:
    """Prepared training and test rows. All fits on them share their PCA and neighbour searches."""

    train: Floats
    train_classes: Integers
    test: Floats
    protocol: Protocol
    codes: Floats
    """For each training row, its code for "missing" or 0, which prepared rows no longer show."""
    notes: tuple[str, ...] = ()
    is_fold: bool = False
    _point_sets: dict[tuple[int | None, str], PointSet] = field(default_factory=dict)

    @classmethod
    def of(cls, dataset: Dataset, class_of: Integers, split: Split, protocol: Protocol) -> "Trial":
        """The rows of a split. The preparation is learnt from its training rows alone."""
        train, test = dataset.X[split.train], dataset.X[split.test]
        if dataset.filled is not None:
            from sklearn.impute import SimpleImputer

            # The reader filled the blanks from all rows, test rows included.
            train[dataset.filled[split.train]] = test[dataset.filled[split.test]] = np.nan
            filler = SimpleImputer(strategy="median", keep_empty_features=True).fit(train)
            train, test = filler.transform(train), filler.transform(test)
        steps = protocol.preparation or Preparation(standardise=dataset.mixed_units)
        preparer = Preparer(steps).fit(train)
        return cls(
            preparer.transform(train),
            class_of[split.train],
            preparer.transform(test),
            protocol,
            preparer.codes_,
            tuple(preparer.notes_),
        )

    def within(self, fold: Split) -> "Trial":
        """A trial among the training rows."""
        train, test = self.train[fold.train], self.train[fold.test]
        train_classes, codes = self.train_classes[fold.train], self.codes[fold.train]
        return Trial(train, train_classes, test, self.protocol, codes, is_fold=True)

    def run(self, reduction: Reduction, wanted: Sequence[int], nested: bool = False) -> Outcome:
        """Classify at the `wanted` dimensions, in rising order, or at as many as there are.

        `nested` lets one fit serve them all, even if the method does not promise that.
        """
        if reduction.settings is None:
            given = classify(self.train, self.train_classes, self.test, self.protocol)
            return Outcome({self.train.shape[1]: given}, self.notes)
        predicted: dict[int, Integers] = {}
        try:
            for model, served in self._fits(reduction, wanted, nested):
                with reduction.settings.method_info.wrapping_errors():
                    old = model.embedding_
                    new = np.asarray(model.transform(self._rows(reduction.pca)[1]))
                predicted.update(self._classified(old, new, served))
        except LabError as error:
            return Outcome(problem=str(error))
        return Outcome(predicted, tuple(model.notes_))

    def is_nested(self, reduction: Reduction, top: int) -> bool:
        """Whether the method's first axes stay as they are when it is asked for `top`."""
        assert reduction.settings is not None
        if reduction.settings.method_info.nested:
            return True
        top = min(top, *(size - 1 for size in self._rows(reduction.pca)[0].shape))
        if top < 2 or not reduction.settings.method_info.registration:
            return False
        try:
            few, many = (np.abs(self._fit(reduction, d).embedding_) for d in (top // 2, top))
        except LabError:
            return False
        return np.allclose(few, many[:, : top // 2], atol=1e-4 * few.max())

    def _classified(
        self, train: Floats, test: Floats, served: list[int]
    ) -> Iterator[tuple[int, Integers]]:
        """The test rows' classes by the first d axes, for each d that is `served`."""
        if not (self.is_fold and self.protocol.classifier_name == "1-NN"):
            for d in served:
                yield d, classify(train[:, :d], self.train_classes, test[:, :d], self.protocol)
            return
        # Tuning classifies a fold thousands of times, so the distances are summed axis by axis.
        report("Classifying")
        squared = np.zeros((len(test), len(train)))
        for done, d in pairwise([0, *served]):
            squared += cdist(test[:, done:d], train[:, done:d], "sqeuclidean")
            yield d, self.train_classes[squared.argmin(axis=1)]

    def _fits(
        self, reduction: Reduction, wanted: Sequence[int], nested: bool
    ) -> Iterator[tuple[Any, list[int]]]:
        """Fitted models, each with the dimensions that it serves."""
        assert reduction.settings is not None
        promised = reduction.settings.method_info.nested
        wanted = _up_to(wanted, self._rows(reduction.pca)[0].shape[1])
        if promised or nested:
            try:
                model = self._fit_up_to(reduction, wanted[-1])
            except LabError:
                # A plugin may refuse too many axes with an error of its own; fewer are tried below.
                if promised:
                    raise
            else:
                yield model, _up_to(wanted, model.n_components)
                return
        for axes in wanted:
            try:
                model = self._fit(reduction, axes)
            except LabError:
                if axes == wanted[0]:
                    raise
                return
            yield model, [axes]

    def _fit_up_to(self, reduction: Reduction, axes: int) -> Any:
        try:
            return self._fit(reduction, axes)
        except TooManyAxes as error:
            # The solved stage is in the point set, so this does not fit again.
            return self._fit(reduction, error.available)

    def _fit(self, reduction: Reduction, axes: int) -> Any:
        assert reduction.settings is not None
        key = pca, metric = reduction.pca, reduction.settings.metric
        if key not in self._point_sets:
            self._point_sets[key] = PointSet(self._rows(pca)[0], metric=metric, codes=self.codes)
        settings = replace(reduction.settings, n_components=axes, spread=0)
        return fitted(settings, self._point_sets[key], self.train_classes)

    def _rows(self, pca: int | None) -> tuple[Floats, Floats]:
        """The training and the test rows after a PCA step."""
        if pca is None:
            return self.train, self.test
        train, test = self._components
        return np.ascontiguousarray(train[:, :pca]), test[:, :pca]

    @cached_property
    def _components(self) -> tuple[Floats, Floats]:
        without_codes = self.train[self.codes == 0]
        mean = without_codes.mean(axis=0)
        axes = principal_axes(without_codes - mean, min(without_codes.shape))[0].T
        return (self.train - mean) @ axes, (self.test - mean) @ axes


def dimensions(highest: int, classes: int) -> list[int]:
    """The dimensions to try. Supervised maps tend to peak at one below the number of classes."""
    return sorted(d for d in {*_DIMENSIONS, classes - 1, highest} if 1 <= d <= highest)


def classify(train: Floats, train_classes: Integers, test: Floats, protocol: Protocol) -> Integers:
    """The class of each test row. A tied k-NN vote goes to the class with the nearest voter."""
    report("Classifying")
    if protocol.classifier == "svm":
        from sklearn.svm import SVC

        # Its kernel width follows the variance of all cells, which a far origin would swell.
        centre = train.mean(axis=0)
        return (
            SVC(C=10)
            .fit(train - centre, train_classes)
            .predict(test - centre)
            .astype(train_classes.dtype)
        )
    found = nearest(np.ascontiguousarray(train), min(protocol.voters, len(train)), test)
    votes = train_classes[found.indices]
    support = np.column_stack([(votes == vote[:, None]).sum(axis=1) for vote in votes.T])
    return votes[np.arange(len(test)), support.argmax(axis=1)]


def _up_to(wanted: Sequence[int], most: int) -> list[int]:
    return sorted({min(d, most) for d in wanted})
