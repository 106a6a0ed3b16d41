"""The neighbour graph, the weights on its edges, and its pieces and closed groups.

A closed group is a smallest set of points whose neighbours all lie inside it. Every piece has
at least one, and LLE has one zero eigenvalue for each.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.pickling import Versioned
from manifold_core.runtime.progress import report


@dataclass(frozen=True)
class Graph(Versioned):
    """Directed edges by source: those of point i are `starts[i]:starts[i + 1]`.

    It is not a SciPy matrix, because those sort themselves in place and threads share a graph.
    """

    starts: Integers
    targets: Integers
    squared_lengths: Floats

    @classmethod
    def of_matrix(cls, squared_lengths: sparse.sparray) -> "Graph":
        matrix = sparse.csr_array(squared_lengths)
        return cls(matrix.indptr, matrix.indices, matrix.data)

    @classmethod
    def of_edges(cls, n: int, sources: Integers, targets: Integers, squared: Floats) -> "Graph":
        order = np.argsort(sources, kind="stable")
        starts = np.concatenate([[0], np.cumsum(np.bincount(sources, minlength=n))])
        return cls(starts.astype(np.int32), targets[order].astype(np.int32), squared[order])

    @property
    def n(self) -> int:
        return len(self.starts) - 1

    @property
    def degrees(self) -> Integers:
        return np.diff(self.starts)

    @property
    def sources(self) -> Integers:
        return np.repeat(np.arange(self.n, dtype=np.int32), self.degrees)

    def matrix(self, values: Floats | None = None) -> sparse.csr_array:
        """One value for each edge, by default its squared length, as a new matrix."""
        data = self.squared_lengths if values is None else values
        return sparse.csr_array((data, self.targets, self.starts), (self.n, self.n), copy=True)

    def weighted(self, values: Floats) -> "Weights":
        """The graph with one weight for each edge."""
        return Weights(self, values)

    def undirected(self) -> "Graph":
        """Join i and j if either points to the other."""
        # `maximum` does not sort its operands, so they need no copy.
        matrix = sparse.csr_array((self.squared_lengths, self.targets, self.starts), (self.n,) * 2)
        return Graph.of_matrix(matrix.maximum(matrix.T))

    def with_edges(self, sources: Integers, targets: Integers, squared: Floats) -> "Graph":
        return Graph.of_edges(
            self.n,
            np.concatenate([self.sources, sources]),
            np.concatenate([self.targets, targets]),
            np.concatenate([self.squared_lengths, squared]),
        )

    def only(self, edges: Mask) -> "Graph":
        return Graph.of_edges(
            self.n, self.sources[edges], self.targets[edges], self.squared_lengths[edges]
        )

    def by_degree(self) -> Iterator[tuple[Integers, int]]:
        """The points that have edges, in batches with equally many."""
        degrees = self.degrees
        for degree in np.flatnonzero(np.bincount(degrees)[1:]) + 1:
            yield np.flatnonzero(degrees == degree), int(degree)


@dataclass(frozen=True)
class Weights:
    graph: Graph
    values: Floats
    """One for each edge."""
    t: float | None = None
    """The heat scale, if they are heat weights."""

    def matrix(self) -> sparse.csr_array:
        """W, as a new matrix."""
        return self.graph.matrix(self.values)


@dataclass(frozen=True)
class Structure:
    """Each point's piece and its closed group (-1 for none), numbered from the largest."""

    piece_of: Integers
    group_of: Integers

    @property
    def pieces(self) -> int:
        return int(self.piece_of.max()) + 1

    @property
    def groups(self) -> int:
        return int(self.group_of.max()) + 1


def find_pieces(graph: Graph) -> Integers:
    """Each point's piece, numbered from the largest."""
    matrix, reached = graph.matrix(), np.zeros(graph.n, dtype=bool)
    # One breadth-first search shows most graphs to be connected, in a quarter of the time that
    # labelling components takes. A point that it misses is connected if it has an edge to one
    # that was reached.
    reached[csgraph.breadth_first_order(matrix, 0, return_predecessors=False)] = True
    rest = np.flatnonzero(~reached)
    if graph.degrees[rest].all() and reached[graph.targets[graph.starts[rest + 1] - 1]].all():
        return np.zeros(graph.n, dtype=np.int32)
    return largest_first(csgraph.connected_components(matrix, directed=False)[1])


def find_structure(graph: Graph) -> Structure:
    report("Checking the graph")
    count, component = csgraph.connected_components(graph.matrix(), connection="strong")
    if count == 1:
        return Structure(component, component)
    source = np.repeat(component, graph.degrees)
    leaks = np.zeros(count, dtype=bool)
    leaks[source[source != component[graph.targets]]] = True
    closed = ~leaks[component]
    group_of = np.full(graph.n, -1, dtype=np.int32)
    group_of[closed] = largest_first(component[closed])
    one_group = group_of.max() == 0
    return Structure(np.zeros_like(group_of) if one_group else find_pieces(graph), group_of)


def largest_first(labels: Integers) -> Integers:
    """The same groups, numbered from the largest."""
    _, first, compact, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes))).astype(np.int32)[compact]
