"""A table's distinct rows, and the cached stages of work that methods share on them.

`@stage` caches a function of a point set under a key that nobody has to write: the function itself
and its arguments. An argument that an earlier stage returned stands for that stage's key, and any
other for its contents. A stage is a plain function that cannot see the estimator, so nothing that
it depends on can be left out.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import fields, is_dataclass, replace
from functools import wraps
from inspect import isfunction, signature
from time import perf_counter
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from manifold_core.arrays import Floats, Integers, Mask, seeded_sample
from manifold_core.cache import Key, StageCache, digest
from manifold_core.errors import DataError
from manifold_core.graph.connectivity import WIDEST_SEARCH, smallest_connecting_k
from manifold_core.graph.distinct import Distinct, find_copies, find_replicates
from manifold_core.graph.edges import Graph, Structure, find_structure
from manifold_core.graph.search import Neighbours
from manifold_core.graph.spaces import Space, check_size, space_of
from manifold_core.parameters import check

P = ParamSpec("P")
T = TypeVar("T")

Known = dict[int, tuple[Hashable, object]]
"""Maps the `id` of each result in use to its key, and to the result so that no `id` is reused."""

# The estimate of the intrinsic dimension compares about this many pairs, to keep it quick.
_PROBED_PAIRS = 4_000_000


class Computed(NamedTuple):
    """What the cache holds for one stage."""

    result: Any
    notes: list[str]
    seconds: float
    earlier_keys: dict[int, Hashable]
    """The keys of the result's parts that an earlier stage made, such as the weights' graph."""


class PointSet:
    """The distinct rows of X. Fits that are given one point set, or one cache, share their stages.

    `axes` and `width` ask for more eigenvectors and neighbours than a fit needs, so that the
    next setting finds them ready. `codes` are those of `find_codes`, for an X that has been
    prepared so that it no longer shows them.
    """

    def __init__(
        self,
        X: Any,
        cache: StageCache | None = None,
        *,
        key: str | None = None,
        axes: int = 1,
        width: int = 1,
        metric: str = "euclidean",
        codes: Floats | None = None,
    ) -> None:
        check("metric", metric)
        self.key: Hashable = () if cache is None else (key or _fingerprint(X, {}), metric)
        self.cache, self.axes, self.width, self.metric = cache, axes, width, metric
        self.given, self.codes = X, codes
        self.used: dict[Key, Computed] = {}
        """The stages that were asked for. Without a cache, they are kept only here."""
        self.known: Known = {}
        self.notes: list[str] = []
        """The notes of the fit that is under way."""
        self.labels: NDArray[Any] | None = None
        """During a fit that was given `y`: the label of each point."""
        self.far_groups: list[Integers] = []
        """During a fit with repair: the table's rows in each group that must stand apart."""
        self.sample: int | None = None
        """The number of points to fit, or 0 for all, once that has been decided."""

        is_plain = metric == "euclidean" and isinstance(X, np.ndarray)
        self.space = space_of(X, metric) if is_plain else _in_metric(self)
        self.X = self.space.points
        """Every row, as the metric has rescaled it."""
        self.table, self.whole = self.space, None
        self.distinct = self.in_table = _distinct(self)
        if self.distinct.repeats:
            self.space = _without_copies(self)
        if self.n < 2:
            raise DataError(
                "All rows are equal, which leaves 1 sample; an embedding needs at least 2."
            )

    table: Space
    """Every row of the whole table, even if this point set is a sample or another part of it."""
    whole: "PointSet | None"
    """The point set that this is a part of."""
    in_table: Distinct
    """Maps the points to the whole table's rows, and back. A row outside this part has point -1."""

    @property
    def points(self) -> Any:
        """One row for each distinct point: its coordinates, or its distances to the others."""
        return self.space.points

    @property
    def n(self) -> int:
        return self.space.n

    @property
    def is_table(self) -> bool:
        """Whether `points` are distances."""
        return self.metric == "precomputed"

    @property
    def seconds(self) -> float:
        """The total time of the stages in use. A cached stage counts with its original time."""
        return sum(computed.seconds for computed in self.used.values())

    def note(self, *notes: str) -> None:
        """Add to the fit's `notes_`. A stage that is reused adds its notes again."""
        self.notes.extend(note for note in notes if note not in self.notes)

    def copy(self) -> "PointSet":
        """The same points and stages, with notes of its own."""
        twin = object.__new__(PointSet)
        vars(twin).update(vars(self), notes=[])
        return twin

    def sampled(self, size: int) -> "PointSet":
        """A seeded sample of the points, or all of them for 0."""
        sample = self._part(_sample(self, size)) if 0 < size < self.n else self.copy()
        sample.sample = size
        return sample

    def without(self, rows: Mask) -> "PointSet":
        """Drop the points of these rows of the whole table, unless fewer than two would be left."""
        gone = rows[self.in_table.rows]
        return self._part(np.flatnonzero(~gone)) if 0 < gone.sum() <= self.n - 2 else self

    def dimension(self) -> float | None:
        """An estimate of the intrinsic dimension."""
        return _dimension(self)

    def neighbours(self, k: int) -> Neighbours:
        """Each point's k nearest. One search at the largest k so far serves every smaller k."""
        return _search(self, k).first(k)

    def directed_graph(self, k: int) -> Graph:
        """An edge from each point to each of its k nearest."""
        # The graph is a view of the cached neighbours. It needs a key, but no entry of its own.
        graph = self.neighbours(k).graph()
        for array in graph.starts, graph.targets, graph.squared_lengths:
            array.flags.writeable = False
        self.known[id(graph)] = (PointSet.directed_graph, k), graph
        return graph

    def undirected_graph(self, k: int, radius: float | None = None) -> Graph:
        if radius is not None:
            return _radius_graph(self, radius)
        return undirected(self, self.directed_graph(k))

    def structure(self, k: int) -> Structure:
        return structure_of(self, self.directed_graph(k))

    def squared_distances(self, among: Integers) -> Floats:
        """The squared distance between every two of these points, in the metric."""
        some = self.space.take(among)
        return some.squared_distances(some.points)

    def connecting_k(self) -> int | None:
        return _connecting_k(self)

    def inseparable(self) -> Distinct:
        """The groups of rows that a train-test split must keep together: copies and replicates."""
        replicates = find_replicates(self.neighbours(min(WIDEST_SEARCH, self.n - 1)))
        return self.distinct if replicates is None else self.distinct.then(replicates)

    def _part(self, chosen: Integers) -> "PointSet":
        part = self.copy()
        part.space, part.in_table = _cut(self, chosen)
        part.key, part.known = (self.key, _fingerprint(chosen, self.known)), {}
        part.X, part.distinct = part.points, Distinct(np.arange(part.n), np.arange(part.n))
        part.whole = self.whole or self
        return part

    def _computed(
        self, key: Key, compute: Callable[[], Computed], enough: Callable[[Computed], bool]
    ) -> Computed:
        if key not in self.used or not enough(self.used[key]):
            self.used[key] = self.cache.get(key, compute, enough) if self.cache else compute()
        return self.used[key]


def stage(
    name: str, serves: Callable[[Any, int], bool] | None = None
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Cache a function whose first argument is a `PointSet`. Its result becomes read-only.

    `name` is only for `StageCache.computed`. With `serves`, the last argument is a size that is
    no part of the key: a result is reused if it serves that size.
    """

    def decorate(function: Callable[..., T]) -> Callable[P, T]:
        parameters = signature(function)

        @wraps(function)
        def cached(*args: Any, **kwargs: Any) -> T:
            if len(args) < len(parameters.parameters):
                given = parameters.bind(*args, **kwargs)
                given.apply_defaults()
                args = tuple(given.arguments.values())
            point_set, known = args[0], args[0].known
            key = name, cached, _fingerprint(args[1 : -1 if serves else None], known), point_set.key

            def compute() -> Computed:
                own, start, earlier_keys = point_set.copy(), perf_counter(), {}
                result = function(own, *args[1:])
                for place, part in enumerate(_parts(result)):
                    if isinstance(part, np.ndarray):
                        part.flags.writeable = False
                    elif id(part) in known:
                        earlier_keys[place] = known[id(part)][0]
                return Computed(result, own.notes, perf_counter() - start, earlier_keys)

            computed = point_set._computed(
                key, compute, lambda held: serves is None or serves(held.result, args[-1])
            )
            if serves is None:
                for place, part in enumerate(_parts(computed.result)):
                    known[id(part)] = computed.earlier_keys.get(place, (key, place)), part
            point_set.note(*computed.notes)
            return computed.result

        return cached

    return decorate


def _fingerprint(value: Any, known: Known) -> Hashable:
    """A cache key for a value. One that cannot be inspected gets a key that matches no other."""
    if value is None or isinstance(value, str | int | float | np.generic | type):
        return value
    if id(value) in known:
        return known[id(value)][0]
    if isinstance(value, np.ndarray):
        return _fingerprint(value.tolist(), known) if value.dtype == object else digest(value)
    if isinstance(value, list | tuple):
        return tuple(_fingerprint(part, known) for part in value)
    if isinstance(value, dict):
        # 1, 1.0 and True are equal as keys, and may mean three things to a library.
        return _fingerprint([(name, type(part), part) for name, part in value.items()], known)
    if sparse.issparse(value):
        return digest(value)
    if is_dataclass(value):
        return _fingerprint([type(value), _fields(value)], known)
    if hasattr(value, "get_params"):
        return _fingerprint([type(value), value.get_params(deep=False)], known)
    return value if isfunction(value) and not value.__closure__ else object()


def _fields(value: Any) -> list[Any]:
    return [getattr(value, field.name) for field in fields(value)]


def _parts(value: Any) -> Iterator[Any]:
    """The arrays and dataclasses in a result."""
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _parts(item)
    elif is_dataclass(value):
        yield value
        yield from _parts(_fields(value))


@stage("metric")
def _in_metric(point_set: PointSet) -> Space:
    return space_of(point_set.given, point_set.metric)


@stage("distinct")
def _distinct(point_set: PointSet) -> Distinct:
    check_size(point_set.X)
    return find_copies(point_set.table)


@stage("points")
def _without_copies(point_set: PointSet) -> Space:
    return point_set.table.take(point_set.distinct.rows)


@stage("sample")
def _sample(point_set: PointSet, size: int) -> Integers:
    # This draw must never change, because stored links name a sample only by its size.
    return seeded_sample(point_set.n, size)


@stage("part")
def _cut(point_set: PointSet, chosen: Integers) -> tuple[Space, Distinct]:
    place, in_table = np.full(point_set.n + 1, -1), point_set.in_table
    place[chosen] = np.arange(len(chosen))
    cut = replace(in_table, rows=in_table.rows[chosen], point_of=place[in_table.point_of])
    return point_set.space.take(chosen), cut


@stage("dimension")
def _dimension(point_set: PointSet) -> float | None:
    return point_set.space.dimension(int(np.clip(_PROBED_PAIRS // point_set.n, 100, 2000)))


@stage("neighbours", serves=lambda found, k: found.k >= k)
def _search(point_set: PointSet, k: int) -> Neighbours:
    return point_set.space.nearest(min(max(k, point_set.width), point_set.n - 1))


@stage("connecting k")
def _connecting_k(point_set: PointSet) -> int | None:
    return smallest_connecting_k(point_set.points, point_set.neighbours, table=point_set.is_table)


@stage("structure")
def structure_of(point_set: PointSet, graph: Graph) -> Structure:
    return find_structure(graph)


@stage("undirected graph")
def undirected(point_set: PointSet, graph: Graph) -> Graph:
    return graph.undirected()


@stage("radius graph")
def _radius_graph(point_set: PointSet, radius: float) -> Graph:
    return point_set.space.within(radius)
