"""scikit-learn's PCA, LDA and classical MDS. Repeats do them no harm, so they see every row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from manifold_core.arrays import Floats
from manifold_core.errors import DataError
from manifold_core.graph.classes import usable_classes
from manifold_core.graph.point_set import PointSet
from manifold_core.labels import class_numbers
from manifold_core.methods import axes
from manifold_core.methods.linear import supervised_notes
from manifold_core.methods.reference import Reference, library_metric
from manifold_core.wording import counted

MAX_MDS_ROWS = 4000
# Rows × features × the smaller of the two, which is what a full SVD costs.
_MAX_SVD_WORK = 10**11


def _fit_rows(point_set: PointSet, library: Any, labels: Any) -> Any:
    return library.fit(point_set.X, labels)


class _Projection(Reference):
    _is_linear, _factors, _merges_copies, _keeps_points = True, False, False, False
    components_: Floats
    mean_: Floats

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def _place(self, X: Floats) -> Floats:
        return (X - self.mean_) @ self.components_.T

    def _check_size(self, point_set: PointSet) -> None:
        rows, features = point_set.X.shape
        limit = max(_MAX_SVD_WORK // features**2, int(np.sqrt(_MAX_SVD_WORK / features)))
        self._require_rows(rows, limit, f" of {features:,} features")


class PCA(_Projection):
    """The eigenvalues are the variances along the axes."""

    title = "PCA"

    def _embed(self, point_set: PointSet, row_labels: NDArray[Any] | None) -> Floats:
        from sklearn import decomposition

        rank = axes.rank(point_set)
        self._require_axes(rank, f"the data span {counted(rank, 'dimension')}")
        model = self._fitted(point_set, decomposition.PCA(rank, svd_solver="full"), _fit_rows)
        self.eigenvalues_ = model.explained_variance_.copy()
        self.components_ = model.components_[: self.n_components].copy()
        self.mean_ = model.mean_.copy()
        return self._place(point_set.points)


class LDA(_Projection):
    """The eigenvalues are each axis's share of the variance between classes."""

    title, supervised = "LDA", True
    _advice = "It needs rows that vary within their classes, and classes that differ."

    def _embed(self, point_set: PointSet, row_labels: NDArray[Any] | None) -> Floats:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        assert point_set.labels is not None and row_labels is not None
        count = int(usable_classes(point_set.labels, point_set.n).max()) + 1
        if count == 1:
            raise DataError("LDA needs at least two classes, and all rows have the same label.")
        labels = row_labels if point_set.whole is None else point_set.labels
        classes = class_numbers(labels, len(labels))
        model = self._fitted(point_set, LinearDiscriminantAnalysis(), _fit_rows, classes)
        available = model.scalings_.shape[1]
        if not available:
            raise self._failure()
        self._require_axes(
            min(available, count - 1), f"LDA finds no more axes between these {count:,} classes"
        )
        point_set.note(*supervised_notes(*point_set.points.shape))
        self.eigenvalues_ = model.explained_variance_ratio_.copy()
        self.components_ = model.scalings_[:, : self.n_components].T.copy()
        self.mean_ = model.xbar_.copy()
        return self._place(point_set.points)


class ClassicalMDS(Reference):
    """The eigenvalues are those of the doubly centred matrix of squared distances."""

    title = "Classical MDS"
    _takes_distances = True
    _merges_copies = _places_new = False

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def _check_size(self, point_set: PointSet) -> None:
        super()._check_size(point_set)
        self._require_rows(len(point_set.X), MAX_MDS_ROWS)

    def _embed(self, point_set: PointSet, row_labels: NDArray[Any] | None) -> Floats:
        from sklearn import manifold

        rank = axes.rank(point_set)
        solved = self._axes_to_solve(point_set, rank, f"the data span {counted(rank, 'dimension')}")
        library = manifold.ClassicalMDS(solved, metric=library_metric(point_set))
        model = self._fitted(point_set, library, _fit_scaling)
        self.eigenvalues_ = np.maximum(model.eigenvalues_, 0)
        return model.embedding_[point_set.distinct.rows, : self.n_components]


def _fit_scaling(point_set: PointSet, library: Any, labels: None) -> Any:
    X = point_set.X
    with np.errstate(invalid="ignore"):
        model = library.fit(X if point_set.is_table else X - X.mean(axis=0))
    del model.dissimilarity_matrix_  # It has rows × rows cells, which would crowd the cache.
    # An axis too faint for squared distances gets the root of a negative value.
    model.embedding_ = np.nan_to_num(model.embedding_)
    return model
