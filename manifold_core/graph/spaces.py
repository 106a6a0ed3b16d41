"""Points as the graph sees them: through their distances.

They may be dense rows, sparse rows or a table of distances. Queries are rows in the same form as
`points`, whether they are new or some of the points.

Cosine and correlation distances become Euclidean distances between rescaled rows: between rows of
length 1, ‖x − y‖² = 2(1 − cos θ). With their means removed first, it is 2(1 − r).
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from manifold_core.arrays import Floats, Integers, chunks
from manifold_core.errors import DataError, SettingError
from manifold_core.graph.brute_force import squared_norms
from manifold_core.graph.edges import Graph
from manifold_core.graph.search import (
    DIMENSION_NEIGHBOURS,
    MAX_EDGES,
    Neighbours,
    intrinsic_dimension,
    nearest,
    nearest_in_table,
    probed_dimension,
    probes,
    within,
)
from manifold_core.graph.ties import TIE_TOLERANCE
from manifold_core.wording import counted

DENSE_CELLS = 10_000_000
"""Sparse data of up to this many cells are made dense, which is faster."""
GRAM_RANGE = 1e-10
"""An eigenvalue of a Gram matrix below this share of the largest holds mostly rounding."""
MAX_SIDE = 6000
"""The largest side of a dense Gram matrix of sparse data, which then takes about 300 MB."""
REDUCE_FIRST = "Reduce the features first, as with scikit-learn's TruncatedSVD."
# Correlation makes sparse data dense, and this many cells take 800 MB.
_CORRELATION_CELLS = 100_000_000
# A random projection onto this many directions keeps distances roughly, and makes them cheap.
_SKETCH_FEATURES = 16
# Squares of numbers beyond this range overflow or underflow.
_LARGEST, _SMALLEST = 1e140, 1e-140
# Tables of distances are often saved with few digits, so errors up to this share of the largest
# value are evened out, and not refused.
_TABLE_ROUNDING = 1e-3


@dataclass(frozen=True)
class Space:
    """Points with coordinates, in a dense array. Subclasses hold other kinds of input."""

    points: Any

    @property
    def n(self) -> int:
        return int(self.points.shape[0])

    def take(self, indices: Integers) -> "Space":
        return replace(self, points=self.points[indices])

    def as_queries(self, X: Any) -> Any:
        """Rows that have the table's columns, in the form of `points`."""
        return X

    def squared_distances(self, queries: Any) -> Floats:
        """From each query to every point."""
        if self.n == 1:  # SciPy's inner loop runs over its second argument.
            return cdist(self.points, queries, "sqeuclidean").T
        return cdist(queries, self.points, "sqeuclidean")

    def offsets(self, queries: Any, targets: Integers) -> Floats:
        """Entry (i, j) is the vector from query i to point `targets[i, j]`, in any one frame."""
        offsets: Floats = self.points.take(targets, axis=0)
        offsets -= queries[:, None]
        return offsets

    def offset_width(self, k: int) -> int:
        """About how many numbers are held for each of k offsets. It sets the size of a batch."""
        return int(self.points.shape[1])

    def paired_squared_distances(self, queries: Any, targets: Integers) -> Floats:
        """From query i to point `targets[i]`, and exactly 0 between equal rows."""
        squared = np.empty(len(targets))
        for part in chunks(*queries.shape):
            offsets = self.offsets(queries[part], targets[part, None])
            squared[part] = np.einsum("ijk,ijk->i", offsets, offsets)
        return squared

    def between(self, first: Integers, second: Integers) -> Floats:
        """The squared distance within each pair of points."""
        squared = np.empty(len(first))
        for part in chunks(len(first), self.offset_width(1)):
            squared[part] = self.paired_squared_distances(self.points[first[part]], second[part])
        return squared

    def sketch(self) -> "Space":
        """A random projection of the points, in which distances are roughly right and cheap."""
        features = self.points.shape[1]
        if features <= _SKETCH_FEATURES and isinstance(self.points, np.ndarray):
            return self
        directions = np.random.default_rng(0).uniform(-1, 1, (features, _SKETCH_FEATURES))
        return Space(self.points @ directions * np.sqrt(3 / _SKETCH_FEATURES))

    def close_pairs(self, radius: float, most: int) -> tuple[Integers, Integers]:
        """Each point with up to `most` of the others that are within a small `radius`."""
        direction = np.cos(np.arange(self.points.shape[1]))
        along = self.points @ (direction / np.linalg.norm(direction))
        order = np.argsort(along)
        # Close points are close in any one direction, which rules out most.
        tight = np.flatnonzero(np.diff(along[order]) <= radius)
        if not len(tight):
            return tight, tight
        suspects = order[np.union1d(tight, tight + 1)]
        tree, firsts, seconds = KDTree(self.points[suspects]), [tight[:0]], [tight[:0]]
        bound = {"distance_upper_bound": radius}
        paired = np.flatnonzero(tree.query(tree.data, 2, **bound)[1][:, 1] < tree.n)
        for part in chunks(len(paired), most):
            found = tree.query(tree.data[paired[part]], most + 1, **bound)[1]
            row, place = np.nonzero((found < tree.n) & (found != paired[part, None]))
            firsts.append(paired[part][row])
            seconds.append(found[row, place])
        return suspects[np.concatenate(firsts)], suspects[np.concatenate(seconds)]

    def nearest(self, k: int, queries: Any = None) -> Neighbours:
        return nearest(self.points, k, queries)

    def nearest_to(self, X: Any, k: int = 1) -> Neighbours:
        """The k points nearest to each of some rows that have the table's columns."""
        return self.nearest(k, self.as_queries(X))

    def within(self, radius: float) -> Graph:
        return within(self.points, radius)

    def dimension(self, count: int) -> float | None:
        """The intrinsic dimension, from the neighbours of `count` points."""
        return probed_dimension(self.points, count)


@dataclass(frozen=True)
class DistanceTable(Space):
    """`points[i, j]` is the distance between points i and j. A query is one more such row."""

    columns: Integers
    """Each point's column in the table that was fitted."""

    def take(self, indices: Integers) -> "DistanceTable":
        return DistanceTable(self.points[np.ix_(indices, indices)], self.columns[indices])

    def as_queries(self, X: Any) -> Floats:
        return X[:, self.columns]

    def squared_distances(self, queries: Floats) -> Floats:
        return queries**2

    def offsets(self, queries: Floats, targets: Integers) -> Floats:
        """By the law of cosines, offsets a and b have the product (|a|² + |b|² − |a − b|²)/2."""
        own = np.take_along_axis(queries, targets, axis=1) ** 2
        between = self.points[targets[:, :, None], targets[:, None]] ** 2
        return offsets_with_gram((own[:, :, None] + own[:, None] - between) / 2)

    def offset_width(self, k: int) -> int:
        return max(k, self.n // k)

    def paired_squared_distances(self, queries: Floats, targets: Integers) -> Floats:
        return queries[np.arange(len(targets)), targets] ** 2

    def between(self, first: Integers, second: Integers) -> Floats:
        return self.points[first, second] ** 2

    def sketch(self) -> Space:
        return self

    def close_pairs(self, radius: float, most: int) -> tuple[Integers, Integers]:
        first, second = np.nonzero(self.points <= radius)
        return first[first != second], second[first != second]

    def nearest(self, k: int, queries: Floats | None = None) -> Neighbours:
        return nearest_in_table(self.points, k, queries)

    def within(self, radius: float) -> Graph:
        first, second = self.close_pairs(radius * (1 + TIE_TOLERANCE), self.n)
        if not 0 < len(first) <= MAX_EDGES:
            raise SettingError(
                f"radius={radius:g} joins {len(first):,} pairs, and must join between 1 and "
                f"{MAX_EDGES:,}."
            )
        return Graph.of_edges(self.n, first, second, self.between(first, second))

    def dimension(self, count: int) -> float | None:
        if self.n <= DIMENSION_NEIGHBOURS:
            return None
        found = self.nearest(DIMENSION_NEIGHBOURS + 1, probes(self.points, count))
        return intrinsic_dimension(found.squared_distances[:, 1:])


@dataclass(frozen=True)
class SparsePoints(Space):
    """`points` is a `csr_array` from `canonical`."""

    def squared_distances(self, queries: sparse.csr_array) -> Floats:
        squared: Floats = -2 * (self.points @ queries.T).T.toarray()
        squared += squared_norms(queries)[:, None]
        squared += squared_norms(self.points)
        return np.maximum(squared, 0)

    def offsets(self, queries: sparse.csr_array, targets: Integers) -> Floats:
        count, k = targets.shape
        offsets = self.points[targets.ravel()] - queries[np.repeat(np.arange(count), k)]
        # Each query's offsets get columns of their own, so that one product gives every block.
        owner = np.repeat(np.arange(count * k) // k, np.diff(offsets.indptr))
        columns = np.unique(owner * offsets.shape[1] + offsets.indices, return_inverse=True)[1]
        apart = sparse.csr_array(
            (offsets.data, columns, offsets.indptr), shape=(count * k, len(columns) + 1)
        )
        products, gram = (apart @ apart.T).tocoo(), np.zeros((count * k, k))
        gram[products.row, products.col % k] = products.data
        return offsets_with_gram(gram.reshape(count, k, k))

    def offset_width(self, k: int) -> int:
        return max(k, 4 * int(self.points.nnz) // self.n)

    def paired_squared_distances(self, queries: sparse.csr_array, targets: Integers) -> Floats:
        return squared_norms(queries - self.points[targets])

    def within(self, radius: float) -> Graph:
        raise SettingError("A radius needs dense data. On large sparse data, use n_neighbors.")

    def coordinates(self) -> Floats:
        """The centred points in a basis of their own span, as a dense n × rank array.

        The columns are orthogonal: they are the principal components.
        """
        if self.n > MAX_SIDE:
            raise DataError(
                f"On large sparse data this method takes at most {MAX_SIDE:,} distinct rows, and "
                f"these have {self.n:,}. {REDUCE_FIRST}"
            )
        gram = (self.points @ self.points.T).toarray()
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
        squares, vectors = np.linalg.eigh(gram)
        kept = squares > GRAM_RANGE * squares[-1]
        return vectors[:, kept] * np.sqrt(squares[kept])


def canonical(X: Any) -> sparse.csr_array:
    """A copy in which equal rows are stored alike."""
    X = sparse.csr_array(X, dtype=np.float64, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    return X


def space_of(X: Any, metric: str) -> Space:
    # A view, so that the cache can make it read-only without touching the caller's array.
    X = from_sparse(X, metric) if sparse.issparse(X) else np.ascontiguousarray(X, float).view()
    if metric == "precomputed":
        return distance_table(X)
    X = in_metric(X, metric)
    return SparsePoints(X) if sparse.issparse(X) else Space(X)


def in_metric(X: Any, metric: str) -> Any:
    """Rows whose Euclidean distances order them as `metric` orders the rows of X."""
    if metric not in ("cosine", "correlation"):
        return X
    check_size(X)
    if metric == "correlation":
        # Subtracting a cell first makes a constant row exactly zero.
        X = X - X[:, :1]
        X -= X.mean(axis=1, keepdims=True)
    lengths = np.sqrt(squared_norms(X))
    if not lengths.all():
        raise DataError(
            f"{counted(int((lengths == 0).sum()), 'row is', 'rows are')} "
            f"{'all zeros' if metric == 'cosine' else 'constant'} (first: row "
            f"{lengths.argmin() + 1:,}), and such a row has no {metric} with any other. Remove "
            "such rows, or use the Euclidean distance."
        )
    return canonical(X / lengths[:, None]) if sparse.issparse(X) else X / lengths[:, None]


def check_size(X: Any) -> None:
    size = max(X.max(), -X.min())
    if size > _LARGEST or 0 < size < _SMALLEST:
        raise DataError(
            f"The largest value has size {size:.3g}; it must be between {_SMALLEST:g} and "
            f"{_LARGEST:g}. Rescale the data."
        )


def from_sparse(X: Any, metric: str) -> Any:
    """The matrix, made dense unless it is large."""
    cells = X.shape[0] * X.shape[1]
    if metric == "precomputed":
        raise DataError("A table of distances must be dense: a cell that is left out is not 0.")
    if metric == "correlation" and cells > _CORRELATION_CELLS:
        raise DataError(
            f"Correlation subtracts each row's mean, which would fill all {cells:,} cells of this "
            f'sparse matrix; the limit is {_CORRELATION_CELLS:,}. metric="cosine" keeps it sparse.'
        )
    X = canonical(X)
    return X.toarray() if cells <= DENSE_CELLS or metric == "correlation" else X


def distance_table(X: Floats) -> DistanceTable:
    """Refuse what is not a table of distances, and even out the rounding of one that is."""
    if X.shape[0] != X.shape[1]:
        raise DataError(
            f'With metric="precomputed", X must be a square table of distances, not '
            f"{X.shape[0]:,} × {X.shape[1]:,}."
        )
    slack = _TABLE_ROUNDING * np.abs(X).max()
    if X.min() < -slack or X.diagonal().max() > slack:
        raise DataError(
            "A table of distances has no negative values, and zeros on its diagonal. If these are "
            "similarities, turn them into distances first."
        )
    if not np.array_equal(X, X.T) or X.diagonal().any() or X.min() < 0:
        row, column = np.unravel_index((X - X.T).argmax(), X.shape)
        if X[row, column] - X[column, row] > slack:
            raise DataError(
                f"A table of distances is symmetric, but row {row + 1} holds {X[row, column]:g} in "
                f"column {column + 1}, and row {column + 1} holds {X[column, row]:g} in column "
                f"{row + 1}."
            )
        X = np.maximum(X + X.T, 0) / 2
        np.fill_diagonal(X, 0)
    return DistanceTable(X, np.arange(len(X)))


def offsets_with_gram(gram: Floats) -> Floats:
    """Vectors with these inner products, or with the nearest that any vectors can have."""
    squares, vectors = np.linalg.eigh(gram)
    return vectors * np.sqrt(np.maximum(squares, 0))[:, None]
