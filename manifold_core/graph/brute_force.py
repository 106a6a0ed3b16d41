"""Candidates for a point's neighbours, found by comparing it with every point.

In many dimensions this is faster than a tree. |x|² − 2x·y + |y|², less all that rounding could
have added to it, is a lower bound on the squared distance in any precision. So the first try can
be in single precision, which is twice as fast. Lengths that rounding could have spoilt are then
measured directly.
"""

from contextlib import nullcontext
from itertools import combinations_with_replacement, pairwise
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from scipy import sparse

from manifold_core.arrays import Floats, Integers, chunks
from manifold_core.runtime.progress import report
from manifold_core.runtime.threads import in_threads, one_thread

Points: TypeAlias = Floats | sparse.csr_array

SEARCHING = "Finding neighbours"
# Up to this many smallest values are found faster by repeated `argmin` than by a partition.
_FEW = 10
# Single precision halves the time of the products, but its candidates must be measured again. That
# pays if there are this many points for each candidate. A few spare ones make a retry rare.
_POINTS_PER_CANDIDATE, _SPARE_CANDIDATES = 100, 3
# A squared length above this many rounding errors is accurate enough, and is not measured again.
_TRUSTED_LENGTH = 1e10
# With this many features the products take most of the time, so each pair is computed only once, in
# square tiles of this side.
_TILE, _FEATURES_FOR_TILES = 4096, 200
# Threads pay from this many pairs. Progress is reported after each group of blocks.
_PAIRS_FOR_THREADS, _BLOCKS_AT_ONCE = 1 << 24, 16


class Candidates(NamedTuple):
    """Some points for each query, nearest first. No other point is nearer than its `floor`."""

    indices: Integers
    squared_distances: Floats
    floor: Floats


class Search(Protocol):
    def find(self, rows: Integers, width: int, *, rough: bool) -> Candidates:
        """At least `width` candidates for these queries. `rough` allows a lower floor."""


class ProductSearch:
    def __init__(self, points: Points, queries: Points) -> None:
        self._points, self._queries = points, queries
        self._dense = not sparse.issparse(points)
        some = points[:: max(1, points.shape[0] // 32)]
        self._centre = np.median(some, axis=0) if self._dense else np.zeros(0)
        # In these units no value exceeds 2, so single precision cannot overflow.
        tables = [points] if queries is points else [points, queries]
        self._unit = max(max(table.max(), -table.min()) for table in tables) or 1.0
        self._extended_points: dict[type, tuple[Points, Floats]] = {}
        self._of_all_pairs: dict[type, tuple[Integers, Floats]] = {}
        self._retried = self._tried = 0

    def find(self, rows: Integers, width: int, *, rough: bool) -> Candidates:
        n, features = self._points.shape
        single = rough and self._dense and n >= _POINTS_PER_CANDIDATE * width
        # Single precision is given up once most of its queries have had to be tried again.
        single &= 2 * self._retried <= self._tried
        self._tried += len(rows) * rough
        self._retried += len(rows) * (not rough)
        precision = np.float32 if single else np.float64
        width += _SPARE_CANDIDATES * single

        if precision not in self._extended_points:
            self._extended_points[precision] = self._extended(self._points, precision)
        points, norms = self._extended_points[precision]
        if self._queries is not self._points:
            queries, own = self._extended(self._queries[rows], precision)
            found, bounds = _lowest_bounds(queries, points, width)
        elif rough and self._dense and features >= _FEATURES_FOR_TILES:
            if precision not in self._of_all_pairs:
                self._of_all_pairs[precision] = _lowest_of_all_pairs(points, width)
            found, bounds = self._of_all_pairs[precision]
            found, bounds, own = found[rows], bounds[rows], norms[rows]
        else:
            (found, bounds), own = _lowest_bounds(points[rows], points, width), norms[rows]

        rounding, underflow = np.finfo(precision).eps, features * np.finfo(precision).tiny
        sizes = own[:, None] + norms[found]
        lengths = bounds + _slack(features, precision) * sizes
        doubtful = np.nonzero(lengths <= _TRUSTED_LENGTH * (rounding * sizes + underflow))
        lengths *= self._unit**2
        lengths[doubtful] = self._exact_lengths(rows[doubtful[0]], found[doubtful])
        floor = np.maximum(bounds.max(axis=1) - underflow, 0) * self._unit**2
        return in_order(found, lengths, floor)

    def _extended(self, points: Points, precision: type) -> tuple[Points, Floats]:
        """Each point y as the row (y, a little under |y|², 1), and |y|² itself."""
        n, features = points.shape
        kept = 1 - _slack(features, precision)
        if not self._dense:
            scaled = points / self._unit
            norms = squared_norms(scaled)
            tail = np.column_stack([kept * norms, np.ones(n)])
            return sparse.hstack([scaled, sparse.csr_array(tail)], format="csr"), norms
        extended, norms = np.empty((n, features + 2), dtype=precision), np.empty(n)
        for part in chunks(n, features, 1 << 16):
            scaled = points[part] - self._centre
            scaled *= 1 / self._unit
            extended[part, :-2], norms[part] = scaled, squared_norms(scaled)
        extended[:, -2], extended[:, -1] = kept * norms, 1
        return extended, norms

    def _exact_lengths(self, rows: Integers, columns: Integers) -> Floats:
        lengths = np.empty(len(rows))
        for part in chunks(len(rows), self._points.size // self._points.shape[0], 1 << 16):
            lengths[part] = squared_norms(self._points[columns[part]] - self._queries[rows[part]])
        return lengths


def _slack(features: int, precision: type) -> float:
    """The most that rounding moves a sum of this many products, as a share of |x|² + |y|²."""
    return (features + 8) * float(np.finfo(precision).eps)


def _bounds(queries: Points, points: Points) -> Floats:
    """(−2x, 1, |x|²) · (y, |y|², 1) for every two extended rows."""
    if sparse.issparse(queries):
        swapped = sparse.hstack([-2 * queries[:, :-2], queries[:, [-1, -2]]], format="csr")
        return np.ascontiguousarray((points @ swapped.T).toarray().T)
    swapped = -2 * queries
    swapped[:, -2:] = queries[:, [-1, -2]]
    return swapped @ points.T


def _bounds_among(points: Floats) -> Floats:
    """`_bounds(points, points)`, by a symmetric product that takes half the time."""
    bounds = points[:, :-2] @ points[:, :-2].T
    bounds *= -2
    bounds += points[:, -2]
    bounds += points[:, -2:-1]
    return bounds


def _lowest_bounds(queries: Points, points: Points, width: int) -> tuple[Integers, Floats]:
    (n, features), count = points.shape, queries.shape[0]
    found, bounds = np.empty((count, width), dtype=np.intp), np.empty((count, width))
    # With few features a block should fit the processor's cache. With many, BLAS needs more rows.
    blocks = list(chunks(count, n, min(1 << 24, max(1 << 20, features * n))))

    def search(part: slice) -> None:
        found[part], bounds[part] = smallest(_bounds(queries[part], points), width)

    # Selecting the smallest takes as long as multiplying, and BLAS's threads would speed up only
    # the multiplying. So whole blocks go to threads of our own.
    shared = count * n >= _PAIRS_FOR_THREADS and features < _FEATURES_FOR_TILES
    with one_thread() if shared else nullcontext():
        for group in chunks(len(blocks), 1, _BLOCKS_AT_ONCE if shared else 1):
            report(SEARCHING)
            in_threads(search, blocks[group])
    return found, bounds


def _lowest_of_all_pairs(points: Floats, width: int) -> tuple[Integers, Floats]:
    """`_lowest_bounds` of points among themselves. A tile serves its rows and its columns."""
    n = len(points)
    found, bounds = np.zeros((n, width), dtype=np.intp), np.full((n, width), np.inf)

    def merge(rows: slice, tile: Floats, first_column: int) -> None:
        columns, values = smallest(tile, width)
        chosen, bounds[rows] = smallest(np.hstack([bounds[rows], values]), width)
        found[rows] = np.take_along_axis(
            np.hstack([found[rows], columns + first_column]), chosen, 1
        )

    edges = np.linspace(0, n, -(-n // max(_TILE, 2 * width)) + 1).astype(int)
    tiles = list(combinations_with_replacement([slice(*ends) for ends in pairwise(edges)], 2))
    for done, (rows, columns) in enumerate(tiles):
        report(SEARCHING, done / len(tiles))
        if rows == columns:
            merge(rows, _bounds_among(points[rows]), rows.start)
        else:
            tile = _bounds(points[rows], points[columns])
            merge(rows, tile, columns.start)
            merge(columns, tile.T, rows.start)
    return found, bounds


class TableSearch:
    """Row i of `distances` holds those from query i to every point."""

    def __init__(self, distances: Floats) -> None:
        self._distances = distances

    def find(self, rows: Integers, width: int, *, rough: bool) -> Candidates:
        found, lengths = np.empty((len(rows), width), dtype=np.intp), np.empty((len(rows), width))
        for part in chunks(len(rows), self._distances.shape[1]):
            found[part], lengths[part] = smallest(self._distances[rows[part]], width)
        return in_order(found, lengths**2, lengths.max(axis=1) ** 2)


def squared_norms(points: Points) -> Floats:
    if sparse.issparse(points):
        return (points * points).sum(axis=1)
    return np.einsum("ij,ij->i", points, points)


def centred_on(points: Points, centre: Floats) -> Points:
    """Dense points less `centre`. Sparse points stay where they are, as they would fill in."""
    return points if sparse.issparse(points) else points - centre


def smallest(values: Floats, width: int) -> tuple[Integers, Floats]:
    """The columns of each row's `width` smallest values, and those values, in no order.

    A minimum is much faster than a partition, so the columns are dealt into groups, and only the
    groups with the smallest minima are looked into.
    """
    count, n = values.shape
    size = int(np.sqrt(n / width) / 1.5)
    if size < 3:
        columns = np.argpartition(values, width - 1, axis=1)[:, :width]
        return columns, np.take_along_axis(values, columns, axis=1)
    if width <= _FEW and values.flags.c_contiguous:
        return _one_by_one(values, width)
    groups = n // size
    minima = values[:, : groups * size].reshape(count, size, groups).min(axis=1)
    best = np.argpartition(minima, width - 1, axis=1)[:, :width]
    members = (best[:, None] + groups * np.arange(size)[:, None]).reshape(count, -1)
    left_over = np.broadcast_to(np.arange(groups * size, n), (count, n % size))
    columns = np.hstack([members, left_over])
    values = np.take_along_axis(values, columns, axis=1)
    chosen = np.argpartition(values, width - 1, axis=1)[:, :width]
    return np.take_along_axis(columns, chosen, axis=1), np.take_along_axis(values, chosen, axis=1)


def _one_by_one(values: Floats, width: int) -> tuple[Integers, Floats]:
    """`smallest` by a few passes of the vectorised `argmin`, each hiding what it found."""
    rows = np.arange(len(values))
    columns, found = np.empty((len(rows), width), dtype=np.intp), np.empty((len(rows), width))
    for place in range(width):
        columns[:, place] = best = values.argmin(axis=1)
        found[:, place], values[rows, best] = values[rows, best], np.inf
    np.put_along_axis(values, columns, found, axis=1)
    return columns, found


def in_order(found: Integers, lengths: Floats, floor: Floats) -> Candidates:
    order = np.argsort(lengths, axis=1)
    return Candidates(
        np.take_along_axis(found, order, axis=1), np.take_along_axis(lengths, order, axis=1), floor
    )
