"""The functions for a method's `max_axes` and `min_k`; see `Method`.

They say how many axes it can give on some data, and how many neighbours those axes need.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from manifold_core.graph.point_set import PointSet, stage
from manifold_core.graph.rows import choose_rows
from manifold_core.labels import class_numbers
from manifold_core.methods.free import free_axes
from manifold_core.solvers.linear import numerical_rank


def one_below_rows(point_set: PointSet, labels: ArrayLike | None = None) -> int:
    return point_set.n - 1


def free(point_set: PointSet, labels: ArrayLike | None = None) -> int:
    return free_axes(point_set)


def rank(point_set: PointSet, labels: ArrayLike | None = None) -> int:
    if point_set.is_table or sparse.issparse(point_set.points):
        return min(point_set.n - 1, point_set.points.shape[1])
    return _rank(point_set)


@stage("rank")
def _rank(point_set: PointSet) -> int:
    return numerical_rank(point_set.points, np.ones(point_set.n))


def rank_of_fitted(point_set: PointSet, labels: ArrayLike | None = None) -> int:
    return rank(choose_rows(point_set)[1])


def lda(point_set: PointSet, labels: ArrayLike | None) -> int:
    """LDA has one axis fewer than classes, at most the within-class rank. Without labels, 1."""
    classes = 1 if labels is None else int(class_numbers(labels, np.size(labels)).max()) + 1
    return max(1, min(classes - 1, point_set.n - classes, rank(point_set)))


def isomap(point_set: PointSet, labels: ArrayLike | None = None) -> int:
    """Path lengths are not Euclidean, so about half the eigenvalues are negative and unusable."""
    return min(rank(point_set), max(2, point_set.n // 3))


def tsne(point_set: PointSet, labels: ArrayLike | None = None) -> int:
    return min(3, rank(point_set))


def any_k(axes: int) -> int:
    return 1


def one_above_axes(axes: int) -> int:
    return axes + 1
