"""Sparse weights: each point rebuilt from a few of all the others."""

import numpy as np
from scipy.optimize import nnls

from manifold_core.arrays import Floats, Integers
from manifold_core.errors import DataError
from manifold_core.graph.edges import Graph, Weights
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.graph.spaces import SparsePoints
from manifold_core.notes import remark
from manifold_core.runtime.progress import report
from manifold_core.runtime.threads import one_thread

# Every row is weighed against all the others, so the time grows with the square of their number.
MAX_ROWS = 20_000
# With a smaller `reg`, rounding would decide which points are used.
SMALLEST_REG = 1e-6
# Each round of the active-set method adds up to this many candidates, to keep its systems small.
_NEWCOMERS = 40
_TOLERANCE = 1e-12


@stage("weights")
@one_thread()
def sparse_weights(point_set: PointSet, reg: float) -> Weights:
    """Rebuild each point from a few of all the others.

    The weights minimise ‖xᵢ − Σⱼwⱼxⱼ‖² + reg·s·‖w‖₁² and sum to 1, where s is the mean squared
    distance between two points. No weights with as small an error have a smaller L1 norm.
    For the point 0 beside 1 and 2, w tends to (2, −1) as `reg` falls, and to (1, 0) as it grows.
    """
    n = point_set.n
    if n > MAX_ROWS:
        raise DataError(
            f"SPP weighs every row against all the others, so it takes at most {MAX_ROWS:,} "
            f"distinct rows; these data have {n:,}. NPE has no such limit."
        )
    if reg < SMALLEST_REG:
        point_set.note(
            remark(
                "reg",
                f"reg was raised from {reg:g} to {SMALLEST_REG:g}: if points are rebuilt without "
                "any error, every axis is as good as any other.",
            )
        )
    space = point_set.space
    points = space.coordinates() if isinstance(space, SparsePoints) else space.points
    centred = points - points[0]
    centred -= centred.mean(axis=0)
    scale = 2 * np.einsum("ij,ij->", centred, centred) / (n - 1)
    centred /= np.sqrt(scale)
    if centred.shape[1] > n:
        centred = np.asarray(np.linalg.qr(centred.T, mode="r")).T.copy()
    norms = np.einsum("ij,ij->i", centred, centred)

    targets, weights, squared = [], [], []
    for point in range(n):
        report("Solving for the sparse weights", point / n)
        used, values = _rebuild(centred, norms, point, max(reg, SMALLEST_REG))
        targets.append(used)
        weights.append(values)
        squared.append(scale * ((centred[used] - centred[point]) ** 2).sum(axis=1))
    sources = np.repeat(np.arange(n), [len(used) for used in targets])
    graph = Graph.of_edges(n, sources, np.concatenate(targets), np.concatenate(squared))
    return graph.weighted(np.concatenate(weights))


def _rebuild(points: Floats, norms: Floats, point: int, reg: float) -> tuple[Integers, Floats]:
    """One point's neighbours and weights, by an active-set method.

    It solves among the nearest points, and then adds any that would lower the cost, until none
    would. With a sign fixed for each candidate, the cost is a sum of squares in the weights' sizes.
    It is homogeneous, so adding (Σw − 1)² only rescales the answer. That makes each round a
    non-negative least-squares problem.
    """
    own = points[point]
    distances = norms - 2 * (points @ own)
    distances[point] = np.inf
    used = _lowest(distances, min(_NEWCOMERS, len(points) - 1))
    signs = np.ones(len(used))
    target = np.append(np.zeros(points.shape[1] + 1), 1)
    for _ in range(len(points) + _NEWCOMERS):
        offsets = (points[used] - own).T * signs
        system = np.vstack([offsets, np.full(len(used), np.sqrt(reg)), signs])
        sizes = nnls(system, target, maxiter=50 * len(used))[0]
        error = offsets @ sizes
        used, signs, sizes = used[sizes > 0], signs[sizes > 0], sizes[sizes > 0]
        best = used, signs * sizes / (signs @ sizes)
        slope = points @ error - own @ error + signs @ sizes - 1
        # SciPy's solver can stop short on coplanar points, so its own optimum is checked too.
        settled = np.abs(signs * slope[used] + reg * sizes.sum()).max() <= _TOLERANCE
        slope[used] = slope[point] = 0
        wanted = np.flatnonzero(np.abs(slope) > reg * sizes.sum() + _TOLERANCE)
        if settled and not len(wanted):
            break
        wanted = wanted[_lowest(-np.abs(slope[wanted]), min(_NEWCOMERS, len(wanted)))]
        used, signs = np.append(used, wanted), np.append(signs, -np.sign(slope[wanted]))
    return best


def _lowest(values: Floats, count: int) -> Integers:
    return np.argpartition(values, count - 1)[:count]
