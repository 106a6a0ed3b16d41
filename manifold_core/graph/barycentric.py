"""Weights that rebuild each point from its neighbours."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np

from manifold_core.arrays import CHUNK_CELLS, Floats, Integers, chunks
from manifold_core.graph.edges import Graph, Weights
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.graph.spaces import Space
from manifold_core.notes import remark
from manifold_core.runtime.progress import report
from manifold_core.runtime.threads import in_threads
from manifold_core.wording import counted

T = TypeVar("T")

# Roweis and Saul's value for a singular Gram matrix. Much less, and LLE only projects.
FLOOR_REG = 1e-3
_SINGULAR = 1e-12
_POINTS_PER_TASK, _TASKS_AT_ONCE = 1000, 16


@stage("weights")
def barycentric_weights(point_set: PointSet, graph: Graph, reg: float) -> Weights:
    """The weights, summing to 1, that best rebuild each point from its neighbours.

    With G the Gram matrix of the offsets from a point to its neighbours, solve
    (G + reg·tr(G)·I) w = 1 and scale w to sum to 1. Where that matrix is singular, and only
    there, `reg` becomes FLOOR_REG. For the point 0 between -1 and 3, w tends to (3/4, 1/4).
    """
    values, floored = rebuild(point_set.space, point_set.points, graph, reg)
    if floored:
        point_set.note(
            remark(
                "reg",
                f"With reg={reg:g} the local Gram matrix is singular at {counted(floored, 'point')}"
                f", where k is above the local rank. There, reg={FLOOR_REG:g} was used.",
            )
        )
    return graph.weighted(values)


def rebuild(space: Space, queries: Any, graph: Graph, reg: float) -> tuple[Floats, int]:
    """A weight for each edge from a query to a point, and how often `reg` was floored."""
    weights = np.empty(len(graph.targets))
    floored = 0
    batches = for_neighbourhoods(partial(local_weights, reg=reg), space, queries, graph)
    for edges, (values, count) in batches:
        weights[edges] = values
        floored += count
    return weights, floored


def for_neighbourhoods(
    task: Callable[[Floats], T], space: Space, queries: Any, graph: Graph
) -> Iterator[tuple[Integers, T]]:
    """Batches of queries with equally many edges: those edges' numbers, and `task(offsets)`."""

    def run(members: Integers, k: int) -> tuple[Integers, T]:
        edges = graph.starts[members, None] + np.arange(k)
        return edges, task(space.offsets(queries[members], graph.targets[edges]))

    for members, k in graph.by_degree():
        cells = k * max(k, space.offset_width(k))
        parts = chunks(len(members), cells, min(CHUNK_CELLS, _POINTS_PER_TASK * cells))
        batches = [members[part] for part in parts]
        for some in chunks(len(batches), 1, _TASKS_AT_ONCE):
            report("Solving for the weights", some.start / len(batches))
            yield from in_threads(partial(run, k=k), batches[some])


def local_weights(offsets: Floats, reg: float) -> tuple[Floats, int]:
    """Solve a batch of local systems; `offsets` is points × neighbours × features."""
    batch, k, features = offsets.shape
    transposed = offsets.transpose(0, 2, 1)
    few_features = features < k
    gram = transposed @ offsets if few_features else offsets @ transposed
    trace = np.einsum("ijj->i", gram)
    trace[trace == 0] = 1

    singular = np.zeros(batch, dtype=bool)
    if reg < _SINGULAR:
        singular[:] = few_features or np.linalg.eigvalsh(gram)[:, 0] < _SINGULAR * trace
    np.einsum("ijj->ij", gram)[:] += (np.where(singular, FLOOR_REG, reg) * trace)[:, None]

    if few_features:
        # Push-through: (ZZᵀ + εI)⁻¹1 is proportional to 1 − Z(ZᵀZ + εI)⁻¹Zᵀ1, a smaller system.
        shift = np.linalg.solve(gram, np.einsum("ijk->ik", offsets)[..., None])
        weights = 1 - (offsets @ shift)[..., 0]
    else:
        weights = np.linalg.solve(gram, np.ones((batch, k, 1)))[..., 0]
    return weights / weights.sum(axis=1, keepdims=True), int(singular.sum())
