"""scikit-learn's methods, which are offered for comparison.

PCA, LDA and classical MDS see every row, since copies do them no harm. The others see the distinct
rows, because copies would fill each other's neighbourhoods. No graph is repaired.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from manifold_core.arrays import Floats
from manifold_core.errors import DataError, SettingError
from manifold_core.graph.classes import usable_classes
from manifold_core.graph.construction import usable_k
from manifold_core.graph.point_set import PointSet
from manifold_core.labels import class_numbers
from manifold_core.methods import axes
from manifold_core.methods.external.base import ExternalEmbedder, arrays_out, library_metric
from manifold_core.methods.linear import supervised_notes
from manifold_core.notes import remark, warning
from manifold_core.runtime.threads import one_thread
from manifold_core.solvers.spectrum import is_spike
from manifold_core.wording import counted

# These limits refuse the calls that would take minutes. MDS decomposes a dense n × n matrix.
MAX_MDS_ROWS = 4000
# A full SVD costs rows × features × the smaller of the two.
_MAX_SVD_WORK = 10**11
# This holds for Isomap, t-SNE, Hessian LLE and LTSA. The last two take more rows of few features.
MAX_ROWS = 5000
MAX_ROWS_OF_FEW_FEATURES = 10_000
_FEW_FEATURES = 5
# Hessian LLE and LTSA add up n·k² entries, and Isomap's shortest paths take about n²·k steps.
_MAX_LOCAL_CELLS = 20_000_000
_MAX_ISOMAP_STEPS = 1_000_000_000
# scikit-learn's Isomap joins every two pieces of a graph, one pair at a time.
_MAX_ISOMAP_PIECES = 50
# This is scikit-learn's default.
_PERPLEXITY = 30.0


def _fit_rows(point_set: PointSet, library: Any, labels: Any) -> Any:
    return library.fit(point_set.X, labels)


class _Projection(ExternalEmbedder):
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


class ClassicalMDS(ExternalEmbedder):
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
        model = self._fitted(point_set, library, _fit_mds)
        self.eigenvalues_ = np.maximum(model.eigenvalues_, 0)
        return model.embedding_[point_set.distinct.rows, : self.n_components]


def _fit_mds(point_set: PointSet, library: Any, labels: None) -> Any:
    X = point_set.X
    with np.errstate(invalid="ignore"):
        model = library.fit(X if point_set.is_table else X - X.mean(axis=0))
    del model.dissimilarity_matrix_  # It has rows × rows cells, which would crowd the cache.
    # Rounding can make a tiny eigenvalue negative, and its square root turns that axis into NaN.
    model.embedding_ = np.nan_to_num(model.embedding_)
    return model


class _GraphMethod(ExternalEmbedder):
    _model: Any
    _advice = "Its neighbour graph may be too thin: try a larger k."

    def __init__(self, n_neighbors: int = 12, n_components: int = 2) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components

    def _usable_k(self, point_set: PointSet) -> int:
        self.n_neighbors_ = usable_k(point_set, self.n_neighbors)
        return self.n_neighbors_

    def _count_pieces(self, point_set: PointSet, k: int, effect: str) -> int:
        self.graph_ = point_set.neighbours(k).graph()
        pieces = point_set.structure(k).pieces
        if pieces > 1:
            point_set.note(warning("pieces", f"The graph is in {pieces:,} pieces. {effect}"))
        return pieces

    def _transformed(self, X: Floats) -> Floats:
        with arrays_out(), one_thread():
            return self._model.transform(X)


class Isomap(_GraphMethod):
    """The eigenvalues are those of the doubly centred matrix of squared path lengths."""

    title = "Isomap"
    _takes_distances = True

    def _check_size(self, point_set: PointSet) -> None:
        k = min(self.n_neighbors, point_set.n - 1)
        self._require_rows(point_set.n, MAX_ROWS)
        self._require_rows(point_set.n, int((_MAX_ISOMAP_STEPS / k) ** 0.5), f" at k={k}")

    def _embed(self, point_set: PointSet, row_labels: NDArray[Any] | None) -> Floats:
        from sklearn import manifold

        k = self._usable_k(point_set)
        solved = self._axes_to_solve(
            point_set, axes.isomap(point_set), "these data support no more"
        )
        pieces = self._count_pieces(
            point_set, k, "scikit-learn joins them at their closest points."
        )
        if pieces > _MAX_ISOMAP_PIECES:
            raise DataError(
                f"Isomap would be too slow here: at k={k} the graph is in {pieces:,} pieces, and "
                "it joins every two of them. Try a larger k."
            )
        solver = "arpack" if point_set.n > 20 * solved else "dense"
        library = manifold.Isomap(
            n_neighbors=k,
            n_components=solved,
            eigen_solver=solver,
            metric=library_metric(point_set),
        )
        self._space = point_set.space
        self._model = self._fitted(point_set, library)
        self.eigenvalues_ = self._model.kernel_pca_.eigenvalues_.copy()
        return self._model.embedding_[:, : self.n_components]

    def _place(self, X: Floats) -> Floats:
        return self._transformed(self._space.as_queries(X))[:, : self.n_components]


class _LocalVariant(_GraphMethod):
    """Hessian LLE or LTSA. Their local models depend on the target dimension, so no axes nest."""

    variant: str

    @staticmethod
    def min_k(axes: int) -> int:
        raise NotImplementedError

    @classmethod
    def max_axes(cls, point_set: PointSet, labels: ArrayLike | None = None) -> int:
        highest = 1
        while highest < point_set.X.shape[1] and cls.min_k(highest + 1) < point_set.n:
            highest += 1
        return highest

    def _check_size(self, point_set: PointSet) -> None:
        k = min(self.n_neighbors, point_set.n - 1)
        # With more features the sparse factorisation fills in, and so takes longer.
        features = point_set.X.shape[1]
        limit = MAX_ROWS_OF_FEW_FEATURES if features <= _FEW_FEATURES else MAX_ROWS
        self._require_rows(point_set.n, limit, f" of {features:,} features")
        self._require_rows(point_set.n, _MAX_LOCAL_CELLS // k**2, f" at k={k}")

    def _embed(self, point_set: PointSet, row_labels: NDArray[Any] | None) -> Floats:
        from sklearn.manifold import LocallyLinearEmbedding

        k, d = self._usable_k(point_set), self.n_components
        self._require_axes(self.max_axes(point_set), "there are too few features or rows for more")
        if k < self.min_k(d):
            raise SettingError(
                f"{self.title} needs k of at least {self.min_k(d)} for target dimension {d}, "
                f"not {k}."
            )
        self._count_pieces(point_set, k, "scikit-learn solves them together, so they may collapse.")
        library = LocallyLinearEmbedding(
            n_neighbors=k, n_components=d, method=self.variant, random_state=0
        )
        self._model = self._fitted(point_set, library)
        self._space = point_set.space
        if is_spike(self._model.embedding_):
            text = "A few points have taken an axis for themselves, and the rest have collapsed."
            point_set.note(warning("spike", f"{text} A larger k may help."))
        return self._model.embedding_

    def _place(self, X: Floats) -> Floats:
        closest = self._space.nearest(1, X).indices[:, 0]
        return self._with_known_rows(self._transformed(X), X, self._space, closest)


class HessianLLE(_LocalVariant):
    title, variant = "Hessian LLE", "hessian"

    @staticmethod
    def min_k(axes: int) -> int:
        return axes * (axes + 3) // 2 + 1


class LTSA(_LocalVariant):
    title, variant = "LTSA", "ltsa"

    @staticmethod
    def min_k(axes: int) -> int:
        # Any d + 1 points lie in their own tangent space, which leaves nothing to align.
        return axes + 2


class TSNE(ExternalEmbedder):
    title = "t-SNE"
    _takes_distances, _places_new = True, False

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def _check_size(self, point_set: PointSet) -> None:
        super()._check_size(point_set)
        self._require_rows(point_set.n, MAX_ROWS)

    def _embed(self, point_set: PointSet, row_labels: NDArray[Any] | None) -> Floats:
        from sklearn import manifold

        self._require_axes(
            axes.tsne(point_set), "t-SNE gives at most 3, and no more than the data span"
        )
        perplexity = min(_PERPLEXITY, max(1.0, (point_set.n - 1) / 3))
        if perplexity < _PERPLEXITY:
            text = f"The perplexity was lowered from {_PERPLEXITY:g} to {perplexity:.3g}"
            point_set.note(
                remark("perplexity", f"{text}, as there are only {point_set.n} distinct rows.")
            )
        library = manifold.TSNE(self.n_components, perplexity=perplexity, random_state=0)
        if point_set.is_table:
            library.set_params(metric="precomputed", init="random")
        return self._fitted(point_set, library, _fit_rescaled).embedding_.astype(float)


def _fit_rescaled(point_set: PointSet, library: Any, labels: None) -> Any:
    """Centre and scale the points first, because t-SNE works in single precision."""
    X = point_set.points - (0 if point_set.is_table else point_set.points.mean(axis=0))
    with one_thread():
        return library.fit(X / X.std())
