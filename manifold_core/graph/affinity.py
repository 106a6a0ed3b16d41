"""Heat and binary weights on an undirected graph."""

from dataclasses import replace

import numpy as np

from manifold_core.graph.edges import Graph, Weights
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.notes import remark
from manifold_core.wording import counted

# exp(-36) is the rounding error of a weight of 1.
_FAINT_EXPONENT = 36.0
VANISHING_WEIGHT = float(np.exp(-_FAINT_EXPONENT))


def default_t(graph: Graph) -> float:
    """The median squared edge length, which neither units nor an outlier can sway."""
    # This is faster than np.median, because NumPy vectorises a partition only at a single index.
    count = len(graph.squared_lengths)
    parted = np.partition(graph.squared_lengths, count // 2)
    return float(parted[: (count + 1) // 2].max() + parted[count // 2]) / 2


@stage("weights")
def affinity_weights(
    point_set: PointSet, graph: Graph, weight: str, t: float | None, t_scale: float = 1.0
) -> Weights:
    """exp(−‖xᵢ−xⱼ‖²/t) for heat weights, 1 for binary ones.

    A t at which most points' weights vanish would leave the fit to a few closest pairs, so
    the default replaces it. For the points 0, 1 and 3 with k=1 and t=1, the two edges weigh
    exp(−1) and exp(−4).
    """
    if weight == "binary":
        return graph.weighted(np.ones(len(graph.targets)))
    t = t_scale * (default_t(graph) if t is None else t)
    if graph.squared_lengths.max() > _FAINT_EXPONENT * t:
        t = _usable_t(point_set, graph, t)
    return Weights(graph, np.exp(graph.squared_lengths / -t), t)


def _usable_t(point_set: PointSet, graph: Graph, t: float) -> float:
    shortest = np.minimum.reduceat(graph.squared_lengths, graph.starts[:-1][graph.degrees > 0])
    if np.median(shortest) > _FAINT_EXPONENT * t:
        asked, t = t, default_t(graph)
        point_set.note(
            remark(
                "heat scale",
                f"At t={asked:g} most points' weights vanish, so t was raised to {t:.4g}, the "
                "median squared edge length.",
            )
        )
    if faint := int((shortest > _FAINT_EXPONENT * t).sum()):
        point_set.note(
            remark(
                "faint weights",
                f"The weights of {counted(faint, 'point')} vanish at t={t:.4g}, because even the "
                "nearest neighbour is far away. Such points are placed, but do not shape the "
                "picture.",
            )
        )
    return t


@stage("weights")
def raised_to(point_set: PointSet, weights: Weights, floor: float) -> Weights:
    if weights.values.min() >= floor:
        return weights
    return replace(weights, values=np.maximum(weights.values, floor))
