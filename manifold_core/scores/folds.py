"""Short circuits: edges that are short in space but join places far apart on the manifold."""

import numpy as np
from scipy.sparse import csgraph

from manifold_core.arrays import Floats, Integers, Mask, chunks
from manifold_core.graph.edges import Graph, find_pieces
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.graph.rows import choose_rows
from manifold_core.graph.search import Neighbours
from manifold_core.scores.quality import MAX_SCORED

_TRUE_DETOUR, _TRUE_SHARE = 3.0, 0.1
# Paths in a sparse graph wander, so an estimate must be further out to count.
_ESTIMATED_DETOUR, _ESTIMATED_SHARE = 4.5, 0.2
_SKELETON_K, _WIDEST_SKELETON = 5, 12
_LANDMARKS, _ROUNDS = 24, 8
# With fewer neighbours, paths through the graph zigzag and come out too long.
_CAUTIOUS_K = 16


def surveyed(point_set: PointSet) -> PointSet:
    """The points whose paths are measured: all or a seeded sample, less the far rows."""
    sample = (point_set.whole or point_set).sampled(min(point_set.n, MAX_SCORED))
    return sample.without(choose_rows(sample)[0].far)


@stage("cautious graph")
def cautious_graph(point_set: PointSet) -> tuple[Graph, Neighbours, Mask]:
    """The graph without edges between folds, with all its neighbours and those that jump."""
    neighbours = point_set.neighbours(min(_CAUTIOUS_K, point_set.n - 1))
    jumps = estimated_short_circuits(neighbours)
    return without_jumps(neighbours, jumps), neighbours, jumps


def true_short_circuits(indices: Integers, points: Floats, intrinsic: Floats) -> Mask:
    """Edges whose ends are over three times as far apart in the true coordinates.

    They must also be a tenth of the manifold apart, or noise would turn short edges into jumps.
    """

    def lengths(space: Floats) -> Floats:
        squared = np.empty(indices.shape)
        for rows in chunks(len(space), indices.shape[1] * space.shape[1]):
            squared[rows] = ((space[indices[rows]] - space[rows, None]) ** 2).sum(axis=2)
        return squared

    edges, extent = Neighbours(indices, lengths(points)), np.ptp(intrinsic, axis=0).max()
    return _jumps(edges, np.sqrt(lengths(intrinsic)), _TRUE_DETOUR, _TRUE_SHARE * extent)


def estimated_short_circuits(neighbours: Neighbours) -> Mask:
    """Edges whose ends are far apart along a skeleton of only the shortest edges.

    Two points' distances to a landmark differ by no more than their own distance, which gives a
    lower bound without comparing all pairs.
    """
    skeleton, near = _skeleton(neighbours), neighbours.first(_WIDEST_SKELETON)
    doubted = np.inf
    # A sparse skeleton has cracks. Admitting the edges that pass zips them shut, round by round.
    for _ in range(_ROUNDS):
        distances = landmark_distances(skeleton, _LANDMARKS)[1]
        jumps = _far_apart(near, distances)
        if jumps.sum() >= doubted:
            break
        doubted = jumps.sum()
        skeleton = without_jumps(near, jumps)
    return _far_apart(neighbours, distances)


def without_jumps(neighbours: Neighbours, jumps: Mask) -> Graph:
    sound = ~jumps[:, : neighbours.k]
    starts = np.concatenate([[0], np.cumsum(sound.sum(axis=1))]).astype(np.int32)
    return Graph(starts, neighbours.indices[sound], neighbours.squared_distances[sound])


def landmark_distances(graph: Graph, count: int) -> tuple[list[int], Floats]:
    """Landmarks, each as far as can be from those before, and path lengths from them."""
    lengths = graph.undirected().matrix().sqrt()
    landmarks, distances = [], np.empty((min(count, graph.n), graph.n))
    # Larger pieces come first, since an unreached point counts as only so far away.
    nearest = np.finfo(float).max / (1.0 + find_pieces(graph))
    for row in distances:
        landmarks.append(int(nearest.argmax()))
        row[:] = csgraph.dijkstra(lengths, indices=landmarks[-1])
        np.minimum(nearest, row, out=nearest)
    return landmarks, distances


def _skeleton(neighbours: Neighbours) -> Graph:
    """Edges between points that are near each other both ways, joined up by a spanning tree.

    A stray point between two folds counts both as near, but neither returns the favour.
    """
    near = neighbours.first(_WIDEST_SKELETON).graph().matrix()
    closest = neighbours.first(_SKELETON_K).graph().matrix()
    mutual = closest.minimum(near.T)
    return Graph.of_matrix(mutual.maximum(csgraph.minimum_spanning_tree(near)))


def _far_apart(neighbours: Neighbours, distances: Floats) -> Mask:
    apart = np.zeros(neighbours.indices.shape)
    for from_landmark in np.where(np.isfinite(distances), distances, np.nan):
        np.fmax(
            apart, np.abs(from_landmark[neighbours.indices] - from_landmark[:, None]), out=apart
        )
    extent = distances[np.isfinite(distances)].max()
    return _jumps(neighbours, apart, _ESTIMATED_DETOUR, _ESTIMATED_SHARE * extent)


def _jumps(neighbours: Neighbours, apart: Floats, detour: float, least: float) -> Mask:
    return (apart > least) & (apart**2 > detour**2 * neighbours.squared_distances)
