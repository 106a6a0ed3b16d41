"""The order that settles ties between equally distant points."""

import numpy as np

from manifold_core.arrays import Floats, Integers
from manifold_core.graph.brute_force import Points, centred_on, squared_norms

# Squared distances this close are tied. Rounding after a shift by 10⁶ stays well within it.
TIE_TOLERANCE = 1e-7
# Scores are about 1, so those this close differ only by rounding.
_EQUAL_SCORES = 1e-8
# The weight is irrational, so that on whole-number data the two terms of a score never cancel.
_SKEW_WEIGHT = 0.1 / np.e


def tie_ranks(points: Points, *, table: bool = False) -> Integers:
    """Each point's place in an order that starts near the mean. The lower rank wins a tie.

    The score is the squared distance from the mean, plus a little of the position along the
    data's skew. Neither row order, column order, units nor a rotation can change it. Only points
    that a symmetry of the data exchanges score alike, and a fixed direction orders those.
    With `table`, `points` are their distances, and get the order that their coordinates would.

    >>> tie_ranks(np.array([[0.0], [1.0], [2.0], [9.0]])).tolist()
    [2, 1, 0, 3]
    """
    n, features = points.shape
    if not table:
        points = centred_on(points, np.ones(n) @ points / n)
    score = _scores_in_table(points) if table else _scores(points)
    order = np.argsort(score)
    level = np.concatenate([[0], np.cumsum(np.diff(score[order]) > _EQUAL_SCORES)])
    shared = np.bincount(level)[level] > 1
    alike = order[shared]
    along = points[alike] @ np.sqrt(np.arange(features) + np.pi)
    order[shared] = alike[np.lexsort((alike, along, level[shared]))]
    ranks = np.empty(n, dtype=np.int32)
    ranks[order] = np.arange(n)
    return ranks


def _scores(points: Points) -> Floats:
    n = points.shape[0]
    mean = np.ones(n) @ points / n  # Sparse points are not centred.
    squared = squared_norms(points) - 2 * (points @ mean) + mean @ mean
    variance = squared.mean() or 1.0
    squared /= variance
    skew = (squared - squared.mean()) @ points / n
    return squared + _SKEW_WEIGHT * (points @ skew) / variance


def _scores_in_table(distances: Floats) -> Floats:
    """`_scores` up to a constant, from distances alone: x·y = (|x|² + |y|² − |x − y|²)/2."""
    n = len(distances)
    mean_squared = squared_norms(distances) / n
    variance = mean_squared.mean() / 2 or 1.0
    excess = (mean_squared - mean_squared.mean()) / variance
    along_skew = np.einsum("ij,ij,j->i", distances, distances, excess) / (-2 * n)
    return excess + _SKEW_WEIGHT * along_skew / variance
