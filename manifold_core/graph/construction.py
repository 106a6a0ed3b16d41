"""The first step of every recipe: which points are joined, with the repairs and their notes."""

import numpy as np
from numpy.typing import ArrayLike

from manifold_core.arrays import Integers
from manifold_core.errors import SettingError
from manifold_core.graph.classes import class_graph, usable_classes, within_classes
from manifold_core.graph.connectivity import open_groups
from manifold_core.graph.distinct import replicate_size
from manifold_core.graph.edges import Graph
from manifold_core.graph.point_set import PointSet, stage, structure_of, undirected
from manifold_core.graph.search import MAX_EDGES
from manifold_core.notes import remark, warning
from manifold_core.wording import counted

# A few ties hardly change a picture, so only a larger share of tied neighbourhoods gets a warning.
_MANY_TIES = 0.25


def nearest_neighbours(point_set: PointSet, k: int, labels: ArrayLike | None = None) -> Graph:
    """An edge from each point to its k nearest; with `labels`, to the nearest of its class."""
    k = usable_k(point_set, k)
    if labels is not None:
        return class_graph(point_set, usable_classes(labels, point_set.n), k)
    point_set.note(*replicate_notes(point_set, k), *_tie_notes(point_set, k))
    return point_set.directed_graph(k)


def chosen_neighbours(point_set: PointSet, chosen: ArrayLike) -> Graph:
    """An edge from each point to each of the points in its row of `chosen`."""
    targets, n = np.asarray(chosen), point_set.n
    if targets.ndim != 2 or len(targets) != n or targets.dtype.kind not in "iu" or not targets.size:
        raise SettingError(
            f"The neighbours must be whole numbers, in a row for each of the {n:,} points. These "
            f"have the shape {targets.shape} and the type {targets.dtype}."
        )
    own = np.arange(n)[:, None]
    ordered = np.sort(np.hstack([own, targets]), axis=1)
    wrong = (ordered[:, 0] < 0) | (ordered[:, -1] >= n) | (np.diff(ordered) == 0).any(axis=1)
    if wrong.any():
        raise SettingError(
            f"A point's neighbours must be other points, from 0 to {n - 1:,} and each once. Point "
            f"{wrong.argmax():,} has {targets[wrong.argmax()].tolist()}."
        )
    sources, targets = np.repeat(own, targets.shape[1]), targets.ravel()
    return Graph.of_edges(n, sources, targets, point_set.space.between(sources, targets))


def replicate_notes(point_set: PointSet, k: int) -> list[str]:
    size = replicate_size(point_set.neighbours(k))
    if size is None:
        return []
    text = (
        f"Most rows sit in tight groups of about {size}, as replicates do, but differ too much to "
        "be merged as copies. Replicates fill each other's neighbourhoods, which can distort the "
        "picture or break the graph. Average each group, or multiply k by its size."
    )
    return [warning("replicates", text)]


def _tie_notes(point_set: PointSet, k: int) -> list[str]:
    share = point_set.neighbours(k).tied_share
    if share <= _MANY_TIES:
        return []
    text = (
        f"For {share:.0%} of the rows, the last of the {k} neighbours is tied with a row that was "
        "left out, as happens with ratings, counts and grids. A fixed rule chose among them, "
        "whatever the order of the rows, but another choice could give another picture."
    )
    return [warning("ties", text)]


def undirected_neighbours(
    point_set: PointSet, k: int, radius: float | None = None, labels: ArrayLike | None = None
) -> Graph:
    """Join two points if either is among the other's k nearest, or if they are within `radius`."""
    if radius is None:
        return undirected(point_set, nearest_neighbours(point_set, k, labels))
    graph = point_set.undirected_graph(k, radius)
    if labels is not None:
        return within_classes(point_set, graph, usable_classes(labels, point_set.n))
    return graph


def usable_k(point_set: PointSet, asked: int) -> int:
    """The k that was asked for, lowered with a note if there are too few points."""
    n = point_set.n
    k = min(int(asked), n - 1)
    if k * n > MAX_EDGES:
        raise SettingError(
            f"n_neighbors must be between 1 and {MAX_EDGES // n:,} for {n:,} rows, not "
            f"{asked:,}: the limit is {MAX_EDGES:,} edges."
        )
    if k < asked:
        point_set.note(
            remark("k", f"k was lowered from {asked} to {k}, as there are only {n} distinct rows.")
        )
    return k


def with_groups_opened(point_set: PointSet, graph: Graph, repair: bool) -> tuple[Graph, Integers]:
    """The graph with one closed group in each piece, and the pairs of rows that this joined."""
    found = structure_of(point_set, graph)
    added: Integers = np.empty((0, 2), dtype=np.intp)
    if found.groups == found.pieces:
        return graph, added
    cause = f"The graph has {found.groups:,} closed groups, whose neighbours all lie inside."
    if not repair:
        effect = "Each has its own zero eigenvalue, so with repair off the picture collapses"
        point_set.note(warning("closed groups", f"{cause} {effect} to spikes."))
        return graph, added
    graph, added = _opened(point_set, graph)
    effect = f"{counted(len(added), 'short edge was', 'short edges were')} added to open them."
    point_set.note(remark("closed groups", f"{cause} {effect}"))
    return graph, point_set.in_table.rows[added]


@stage("repair")
def _opened(point_set: PointSet, graph: Graph) -> tuple[Graph, Integers]:
    found = structure_of(point_set, graph)
    opened, _, added = open_groups(graph, found, point_set.points, table=point_set.is_table)
    return opened, added


def with_lone_points_joined(point_set: PointSet, graph: Graph) -> Graph:
    lone = np.flatnonzero(graph.degrees == 0)
    if not len(lone):
        return graph
    point_set.note(lone_points_note(len(lone), "Each was joined to its nearest point."))
    found = point_set.neighbours(1)
    return graph.with_edges(
        lone, found.indices[lone, 0], found.squared_distances[lone, 0]
    ).undirected()


def lone_points_note(count: int, effect: str) -> str:
    lone = counted(count, "point has", "points have")
    return remark("lone points", f"{lone} no neighbour within the radius. {effect}")
