"""Finds copies, near copies and replicates, all of which fill each other's neighbourhoods.

The harm of near copies does not shrink with their jitter. Close pairs also occur by chance, and
merging those would leave the textbook's result, so the distance below which rows count as copies
is chosen for the data as a whole.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from manifold_core.arrays import Floats, Integers, chunks, scattered
from manifold_core.graph.search import Neighbours
from manifold_core.graph.spaces import DistanceTable, Space, SparsePoints
from manifold_core.pickling import Versioned

_STEP, _SURE_STEP = 10.0, 1e4
_MOST_COPIES, _MOST_SURE_COPIES = 24, 64
# Fewer groups than this are clusters, whose insides a picture should show.
_FEWEST_GROUPS, _FEWEST_SURE_GROUPS = 20, 4
_SHARE = 0.25
# Along a curve, chance alone puts half of the points in such groups.
_MOST_POINTS = 0.7
# A fit looks at a sample of the points. Splits use a lower bar, so as not to miss what it saw.
_NEARLY_MOST_POINTS = 0.65
_FIRST_PROBES = 24
_ROUNDING, _CHANCE = 3e-6, 1e-4


@dataclass(frozen=True)
class Distinct(Versioned):
    """Row i of the table is distinct point `point_of[i]`; point j first stands in `rows[j]`."""

    rows: Integers
    point_of: Integers
    near: int = 0
    """How many of the repeats are not exact."""
    tolerance: float = 0.0
    """The largest distance between a row and its point."""

    @classmethod
    def of_firsts(cls, first: Integers) -> "Distinct":
        """`first[i]` is the earliest row that row i is a copy of, or else i."""
        is_first = first == np.arange(len(first))
        return cls(np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[first])

    @property
    def repeats(self) -> int:
        return len(self.point_of) - len(self.rows)

    def then(self, merged: "Distinct") -> "Distinct":
        """The rows' points after some of those points were merged."""
        point_of = merged.point_of[self.point_of]
        return Distinct(self.rows[merged.rows], point_of, merged.near, merged.tolerance)

    def on_all_rows(self, weights: sparse.csr_array, *, copy: bool) -> sparse.csr_array:
        """Index weights by the table's rows. A repeat gets its original's row, or none."""
        if not self.repeats:
            return weights
        n = len(self.point_of)
        place = sparse.csr_array(
            (np.ones(len(self.rows)), (np.arange(len(self.rows)), self.rows)),
            shape=(len(self.rows), n),
        )
        spread = weights @ place
        if not copy:
            return sparse.csr_array(place.T @ spread)
        # A row that was not fitted has point -1, and so takes the empty row at the end.
        return sparse.vstack([spread, sparse.csr_array((1, n))], format="csr")[self.point_of]


def find_copies(space: Space) -> Distinct:
    """The points that are left when exact copies are merged, and then near ones."""
    if isinstance(space, DistanceTable):
        exact = joined(space.n, *space.close_pairs(0, space.n), most=space.n)
    elif isinstance(space, SparsePoints):
        X, seen = space.points, dict[bytes, int]()
        rows = (X.indices[a:b].tobytes() + X.data[a:b].tobytes() for a, b in pairwise(X.indptr))
        exact = Distinct.of_firsts(
            np.array([seen.setdefault(row, i) for i, row in enumerate(rows)])
        )
    else:
        exact = find_distinct(space.points)
    merged = _merge_near_copies(space.take(exact.rows) if exact.repeats else space)
    return exact if merged is None else exact.then(merged)


def find_distinct(X: Floats) -> Distinct:
    """The distinct rows of X, in the order in which they first appear."""
    first = np.arange(len(X))
    # A few columns tell most wide rows apart.
    suspects = _sharing_a_hash(X[:, :: max(1, X.shape[1] // 32)])
    if len(suspects) and X.shape[1] >= 64:
        suspects = suspects[_sharing_a_hash(X[suspects])]
    if not len(suspects):
        return Distinct(first, first)
    as_bytes = np.ascontiguousarray(X[suspects] + 0.0).view(f"V{X.itemsize * X.shape[1]}")
    _, earliest, group = np.unique(as_bytes.ravel(), return_index=True, return_inverse=True)
    first[suspects] = suspects[earliest][group]
    return Distinct.of_firsts(first)


def joined(n: int, first: Integers, second: Integers, most: int) -> Distinct:
    """Take each chain of these pairs for one point, unless it has more than `most` members."""
    pairs = sparse.coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(n, n))
    group = connected_components(pairs, directed=False)[1]
    _, earliest, sizes = np.unique(group, return_index=True, return_counts=True)
    return Distinct.of_firsts(np.where(sizes[group] <= most, earliest[group], np.arange(n)))


def _sharing_a_hash(X: Floats) -> Integers:
    # Integer arithmetic, because BLAS may round equal rows differently.
    factors = np.random.default_rng(0).integers(1 << 63, size=X.shape[1], dtype=np.uint64) * 2 + 1
    hashes = np.empty(len(X), dtype=np.uint64)
    for rows in chunks(*X.shape):
        bits = (X[rows] + 0.0).view(np.uint64)  # Adding zero turns -0.0 into 0.0.
        bits ^= bits >> 32
        hashes[rows] = np.einsum("ij,j->i", bits, factors)
    ordered = np.sort(hashes)
    return np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]]))


def _merge_near_copies(space: Space) -> Distinct | None:
    """How the points stand to those that are left after merging, or None if all are left."""
    most = min(_MOST_SURE_COPIES, space.n // _FEWEST_SURE_GROUPS)
    if most < 2:
        return None
    sketch = space.sketch()
    lengths = _first_look(sketch, most)
    # A sketch can halve a step.
    suspicious = len(_steps(lengths, space.n, leniency=1.25 if sketch is space else 2)[0]) >= 2
    radius = (suspicious and _below_common_step(space, most)) or _below_chance(lengths, space.n)
    first, second = sketch.close_pairs(radius if sketch is space else 2 * radius, most)
    if not len(first):
        return None
    close = space.between(first, second) <= radius**2
    merged = joined(space.n, first[close], second[close], most)
    if not merged.repeats:
        return None
    copies = np.flatnonzero(merged.rows[merged.point_of] != np.arange(space.n))
    spread = space.between(copies, merged.rows[merged.point_of[copies]]).max()
    return Distinct(merged.rows, merged.point_of, merged.repeats, float(np.sqrt(spread)))


def _first_look(sketch: Space, most: int) -> Floats:
    """The sorted distances from a few points to their `most` nearest."""
    some, rows = sketch.points[scattered(sketch.n, _FIRST_PROBES)], []
    for part in chunks(len(some), sketch.n):
        squared = sketch.squared_distances(some[part])
        squared.partition(most, axis=1)
        rows.append(np.sort(squared[:, : most + 1], axis=1)[:, 1:])
    return np.sqrt(np.vstack(rows))


def _steps(lengths: Floats, n: int, leniency: float = 1) -> tuple[Floats, Floats]:
    """For each point whose distances take a step: those before and after its largest."""
    sizes = np.arange(2, lengths.shape[1] + 1)
    needed = np.where(sizes <= min(_MOST_COPIES, n // _FEWEST_GROUPS), _STEP, _SURE_STEP)
    # Distances below the rounding of the search are all alike.
    lengths = np.maximum(lengths, 1e-12 * lengths[:, -1:] + 1e-300)
    ratios = lengths[:, 1:] / lengths[:, :-1]
    ratios[ratios < needed / leniency] = 0
    rows = np.flatnonzero(ratios.any(axis=1))
    place = ratios[rows].argmax(axis=1)
    return lengths[rows, place], lengths[rows, place + 1]


def _below_common_step(space: Space, most: int) -> float | None:
    """A distance inside the step that over a quarter of the points have, if they do."""
    for count, share in (200, 0.6 * _SHARE), (2000, _SHARE):
        found = space.nearest(most + 1, space.points[scattered(space.n, count)])
        inner, outer = _steps(np.sqrt(found.squared_distances[:, 1:]), space.n)
        if len(inner) <= share * len(found.indices):
            return None
    return float(np.median(inner) ** (2 / 3) * np.median(outer) ** (1 / 3))


def _below_chance(lengths: Floats, n: int) -> float:
    """A distance at the level of rounding, which chance would hardly give to any of n points."""
    k = lengths.shape[1]
    middle, last = np.sort(lengths[:, [k // 2 - 1, -1]], axis=0)[len(lengths) // 2]
    if middle == 0:
        return 0.0
    # In m dimensions the number of neighbours within r grows as rᵐ.
    one_over_m = min(1, np.log2(last / middle))
    return float(last * min(_ROUNDING, (_CHANCE / (n * k)) ** one_over_m))


def replicate_size(found: Neighbours) -> int | None:
    """If most points sit in small groups that stand well apart, the typical size of a group."""
    sizes = _tight_group_sizes(found, scattered(len(found.indices), 300))
    return int(np.median(sizes[sizes > 0])) if sizes.any() else None


def find_replicates(found: Neighbours) -> Distinct | None:
    """The groups of replicates, each taken for one point, or None if the data have none."""
    n = len(found.indices)
    sizes = _tight_group_sizes(found, np.arange(n), share=_NEARLY_MOST_POINTS)
    if not sizes.any():
        return None
    # Where two groups touch, neither stands apart. Their members are told by the usual width.
    grouped = np.flatnonzero(sizes)
    width = np.quantile(found.squared_distances[grouped, sizes[grouped] - 2], 0.9)
    place, usual = np.arange(found.k), int(np.quantile(sizes[grouped], 0.9))
    within = np.where(
        sizes[:, None] > 0,
        place < sizes[:, None] - 1,
        (place < usual - 1) & (found.squared_distances <= width),
    )
    return joined(n, within.nonzero()[0], found.indices[within], most=n)


def _tight_group_sizes(found: Neighbours, rows: Integers, share: float = _MOST_POINTS) -> Integers:
    """The size of each row's group that stands apart, or 0. All are 0 unless a `share` has one."""
    sizes = np.zeros(len(rows), dtype=int)
    k = min(found.k, len(found.indices) // _FEWEST_GROUPS)
    if k < 2:
        return sizes
    squared = np.maximum(found.squared_distances[rows, :k], 1e-300)
    # Chance leaves a pair on its own far more often than a larger group.
    apart = squared[:, 1:] > squared[:, :-1] * np.where(np.arange(k - 1), 1.5, 3) ** 2
    row, last = apart.nonzero()
    if len(row) <= share * len(rows):
        return sizes

    def groups(points: Integers) -> Integers:
        members = np.where(np.arange(k) <= last[:, None], found.indices[points, :k], -1)
        return np.sort(np.column_stack([points, members]), axis=1)

    closed = (groups(rows[row]) == groups(found.indices[rows[row], last])).all(axis=1)
    np.maximum.at(sizes, row[closed], last[closed] + 2)
    return sizes * ((sizes > 0).mean() > share)
