"""Exact nearest neighbours. Ties are settled alike at every k, in any row order and any units."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from manifold_core.arrays import Floats, Integers, Mask, chunks
from manifold_core.errors import SettingError
from manifold_core.graph.brute_force import (
    SEARCHING,
    Candidates,
    Points,
    ProductSearch,
    Search,
    TableSearch,
)
from manifold_core.graph.edges import Graph
from manifold_core.graph.ties import TIE_TOLERANCE, tie_ranks
from manifold_core.runtime.cost import prefers_tree
from manifold_core.runtime.progress import report
from manifold_core.runtime.threads import in_threads

MAX_EDGES = 50_000_000
DIMENSION_NEIGHBOURS = 12
_BATCH_CELLS, _QUERIES_PER_TASK = 1 << 21, 500


@dataclass(frozen=True)
class Neighbours:
    """Row i lists the points nearest to point i, nearest first; `tie_ranks` settles ties."""

    indices: Integers
    squared_distances: Floats
    cut_in_tie: Mask | None = None
    """The rows whose last neighbour is no nearer than a point that was left out."""

    @property
    def k(self) -> int:
        return int(self.indices.shape[1])

    @property
    def tied_share(self) -> float:
        """The share of the neighbourhoods that the distances alone do not decide."""
        return 0.0 if self.cut_in_tie is None else float(self.cut_in_tie.mean())

    def first(self, k: int) -> "Neighbours":
        if k >= self.k:
            return self
        tied = ~_steps(self.squared_distances[:, k - 1 : k + 1])[:, 0]
        return Neighbours(self.indices[:, :k], self.squared_distances[:, :k], tied)

    def graph(self) -> Graph:
        starts = np.arange(len(self.indices) + 1, dtype=np.int32) * self.k
        return Graph(starts, self.indices.ravel(), self.squared_distances.ravel())


class TreeSearch:
    def __init__(self, points: Floats, queries: Floats) -> None:
        self.tree, self._queries = KDTree(points, leafsize=16, balanced_tree=False), queries

    def find(self, rows: Integers, width: int, *, rough: bool) -> Candidates:
        found, lengths = np.empty((len(rows), width), np.int32), np.empty((len(rows), width))

        def query(part: slice) -> None:
            distances, found[part] = self.tree.query(self._queries[rows[part]], range(1, width + 1))
            np.square(distances, out=lengths[part])

        # Not SciPy's `workers`: after Ctrl-C, those go on writing to arrays that were freed.
        in_threads(query, list(chunks(len(rows), 1, _QUERIES_PER_TASK)))
        return Candidates(found, lengths, lengths[:, -1].copy())


def nearest(points: Points, k: int, queries: Points | None = None) -> Neighbours:
    """The k points nearest to each query or, without queries, to each point but itself.

    Sparse points stay sparse.

    >>> nearest(np.array([[0.0], [1.0], [3.0]]), 1).indices.tolist()
    [[1], [0], [1]]
    """
    among_themselves = queries is None
    points = _like(points, points)
    queries = points if queries is None else _like(queries, points)
    n, features = points.shape
    search: Search
    order: Integers = np.arange(queries.shape[0])
    if not sparse.issparse(points) and prefers_tree(
        n, features, lambda: probed_dimension(points, 50)
    ):
        search = TreeSearch(points, queries)
        if among_themselves:
            order = search.tree.indices  # Successive queries then touch the same memory.
    else:
        search = ProductSearch(points, queries)
    return _settled(search, points, k, order, among_themselves)


def nearest_in_table(distances: Floats, k: int, queries: Floats | None = None) -> Neighbours:
    """`nearest` for a square table of distances. Each query lists its distance to every point."""
    table = distances if queries is None else queries
    return _settled(TableSearch(table), distances, k, np.arange(len(table)), queries is None)


def probed_dimension(points: Points, count: int) -> float | None:
    """The intrinsic dimension from `count` points' neighbours, without a whole search."""
    n, features = points.shape
    if n <= DIMENSION_NEIGHBOURS:
        return None
    rows = np.arange(0, n, -(-n // count))
    found = ProductSearch(points, points).find(rows, DIMENSION_NEIGHBOURS + 1, rough=False)
    estimate = intrinsic_dimension(found.squared_distances[:, 1:])
    return estimate and min(estimate, features)


def probes(points: Floats, most: int) -> Floats:
    return points[:: -(-len(points) // most)]


def intrinsic_dimension(squared_distances: Floats) -> float | None:
    """Levina and Bickel's maximum-likelihood estimate, pooled over some points' neighbours.

    In m dimensions the number of points within r grows as rᵐ, so the mean of log(rₖ/rⱼ) over
    the nearer neighbours j is 1/m. Noise raises the estimate; few rows lower it.
    """
    squared = squared_distances[squared_distances[:, 0] > 0]
    growth = np.log(squared[:, -1:] / squared[:, :-1]).sum() / 2
    return float(squared[:, :-1].size / growth) if growth > 1e-6 else None


def within(points: Floats, radius: float) -> Graph:
    """Join every two points that are at most `radius` apart."""
    report(SEARCHING)
    tree = KDTree(points)
    reach = radius * (1 + TIE_TOLERANCE)
    some = probes(points, 500)
    expected = tree.query_ball_point(some, reach, return_length=True).mean() * len(points)
    if expected > MAX_EDGES:
        raise SettingError(
            f"radius={radius:g} joins about {expected:,.0f} pairs, and the limit is "
            f"{MAX_EDGES:,}. Choose a smaller radius."
        )
    pairs = tree.sparse_distance_matrix(tree, reach, output_type="ndarray")
    pairs = pairs[pairs["i"] != pairs["j"]]
    if not len(pairs):
        closest = np.sqrt(nearest(points, 1).squared_distances.min())
        raise SettingError(
            f"No two rows are within radius={radius:g}. It must be at least {closest:.4g}."
        )
    return Graph.of_edges(len(points), pairs["i"], pairs["j"], pairs["v"] ** 2)


def _like(rows: Points, points: Points) -> Points:
    """`rows` in double precision, and sparse just if `points` are."""
    if sparse.issparse(points):
        return sparse.csr_array(rows, dtype=np.float64)
    return np.asarray(rows.toarray() if isinstance(rows, sparse.csr_array) else rows, np.float64)


def _settled(
    search: Search, points: Points, k: int, order: Integers, among_themselves: bool
) -> Neighbours:
    """Widen each query's search until no unseen point can be nearer than its kth, or tie it."""
    n, count = points.shape[0], len(order)
    per_row = points.size // n
    ranks = cache(partial(tie_ranks, points, table=isinstance(search, TableSearch)))
    indices, squared = np.empty((count, k), dtype=np.int32), np.empty((count, k))
    cut_in_tie = np.zeros(count, dtype=bool)

    narrowest, done = min(k + among_themselves + 1, n), 0
    waiting = [(order[part], narrowest) for part in chunks(count, k + per_row, _BATCH_CELLS)]
    while waiting:
        report(SEARCHING, done / count)
        rows, width = waiting.pop()
        found, lengths, floor = search.find(rows, width, rough=width == narrowest)
        if among_themselves:
            found, lengths = _without_self(found, lengths, rows)
        sure = _steps(np.minimum(lengths[:, k - 1 :], floor[:, None])).any(axis=1)
        if width < n and not sure.all():
            unsure, wider = rows[~sure], min(3 * width, n)
            waiting += [(unsure[part], wider) for part in chunks(len(unsure), wider, _BATCH_CELLS)]
            rows, found, lengths = rows[sure], found[sure], lengths[sure]
        steps = _steps(lengths)
        _order_ties(found, lengths, steps, ranks)
        indices[rows], squared[rows] = found[:, :k], lengths[:, :k]
        cut_in_tie[rows] = ~steps[:, k - 1 : k].all(axis=1)
        done += len(rows)
    return Neighbours(indices, squared, cut_in_tie)


def _steps(lengths: Floats) -> Mask:
    """Where the next length in a row is truly longer."""
    return lengths[:, 1:] > lengths[:, :-1] * (1 + TIE_TOLERANCE)


def _without_self(found: Integers, lengths: Floats, rows: Integers) -> tuple[Integers, Floats]:
    if np.array_equal(found[:, 0], rows):
        return found[:, 1:], lengths[:, 1:]
    # Points that coincide can push a point down its own list, or off it.
    keep = np.ones(found.shape, dtype=bool)
    is_self = found == rows[:, None]
    keep[np.arange(len(rows)), np.where(is_self.any(axis=1), is_self.argmax(axis=1), -1)] = False
    return found[keep].reshape(len(rows), -1), lengths[keep].reshape(len(rows), -1)


def _order_ties(
    found: Integers, lengths: Floats, steps: Mask, ranks: Callable[[], Integers]
) -> None:
    """Put each run of tied points in order of rank, in place."""
    if not steps.all():
        tied = np.flatnonzero(~steps.all(axis=1))
        level = np.pad(np.cumsum(steps[tied], axis=1), ((0, 0), (1, 0)))
        order = np.argsort((level << 32) + ranks()[found[tied]], axis=1)
        found[tied] = np.take_along_axis(found[tied], order, axis=1)
        lengths[tied] = np.take_along_axis(lengths[tied], order, axis=1)
