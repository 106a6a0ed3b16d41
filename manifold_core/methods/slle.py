"""Supervised LLE (de Ridder, Kouropteva, Okun, Pietikäinen and Duin, 2003)."""

import numpy as np
from numpy.typing import ArrayLike

from manifold_core.arrays import Floats, Integers
from manifold_core.graph.classes import class_graph, usable_classes
from manifold_core.graph.construction import usable_k
from manifold_core.graph.edges import Graph, Weights
from manifold_core.graph.point_set import PointSet, stage, structure_of
from manifold_core.methods.free import Coordinates, piece_spectra, require_free_axes
from manifold_core.methods.lle import LLE
from manifold_core.solvers.pieces import PieceSpectra
from manifold_core.solvers.spectrum import orientation, reconstruction_spectrum

# The diameter is estimated by this many hops to the farthest point, each a pass over the data.
_SWEEPS = 4


class SupervisedLLE(LLE):
    """LLE whose neighbours are found after every distance between two classes has been lengthened.

    A class whose neighbours all lie inside it has a zero eigenvalue, and is drawn as one dot. That
    is the method's aim: C such classes fill the first C − 1 axes, which are ordered so that the
    first show the most of the distances among the classes. A new row has no label, and is placed by
    its nearest rows of any class.

    Parameters
    ----------
    n_neighbors : how many nearest points rebuild each point.
    n_components : the target dimension.
    reg : the share of its trace that is added to the diagonal of each local Gram matrix.
    class_gap : the paper's α. This share of the data's diameter is added between classes.
    repair : set far rows apart.
    sample : how many rows to fit, the rest being placed; 0 fits all. None fits all unless that
        would take minutes or gigabytes.
    metric : "euclidean", "cosine" or "correlation".

    Attributes
    ----------
    embedding_ : the coordinates, with one row for each row of X.
    eigenvalues_ : ascending, without the trivial ones. Entry i belongs to axis i.
    weights_ : W, as a sparse n × n matrix.
    notes_ : a sentence for each thing that was adjusted, with a `kind` and a `level`.
    left_out_ : a mask of the rows that were not fitted because they hold a code for "missing".
    n_neighbors_ : the k that was used, which is lower if there are too few rows.
    pieces_, added_edges_ : as in `LLE`, but the graph is never cut up or joined.

    Examples
    --------
    Three classes become three dots:

    >>> X = np.random.default_rng(0).normal(size=(60, 4))
    >>> Y = SupervisedLLE(5, class_gap=1).fit_transform(X, np.arange(60) % 3)
    >>> len(np.unique(Y.round(6), axis=0))
    3
    """

    supervised, _takes_distances = True, False

    def __init__(
        self,
        n_neighbors: int = 12,
        n_components: int = 2,
        reg: float = 1e-3,
        class_gap: float = 0.2,
        repair: bool = True,
        sample: int | None = None,
        metric: str = "euclidean",
    ) -> None:
        super().__init__(n_neighbors, n_components, reg, repair, sample, metric)
        self.class_gap = class_gap

    def neighbours(self, point_set: PointSet, y: ArrayLike | None) -> Graph:
        assert y is not None
        class_of, k = usable_classes(y, point_set.n), usable_k(point_set, self.n_neighbors)
        self.added_edges_ = np.empty((0, 2), dtype=np.intp)
        return _graph_with_gap(point_set, class_of, k, self.class_gap)

    def solve(self, point_set: PointSet, weights: Weights) -> Coordinates:
        require_free_axes(point_set, self.n_components)
        zeros = structure_of(point_set, weights.graph).groups - 1
        axes = max(self.n_components, point_set.axes, zeros)
        (spectrum,) = piece_spectra(
            point_set, weights, reconstruction_spectrum, False, axes
        ).spectra
        dots = _widest_first(spectrum.vectors[:, :zeros], point_set)
        return Coordinates(spectrum.values, np.hstack([dots, spectrum.vectors[:, zeros:]]))

    def _note_pieces(self, point_set: PointSet, count: int, solved: PieceSpectra | None) -> None:
        """Add no warning, since this method means to part the graph into its classes."""


@stage("class graph")
def _graph_with_gap(point_set: PointSet, class_of: Integers, k: int, class_gap: float) -> Graph:
    """Join each point to its k nearest, with distances between classes lengthened by the gap.

    Those neighbours are all among the k nearest of its class or the k nearest of all points, so
    two ordinary searches find them.
    """
    near = point_set.directed_graph(k)
    across = near.only(class_of[near.sources] != class_of[near.targets])
    within = class_graph(point_set.copy(), class_of, k)
    graph = within.with_edges(across.sources, across.targets, across.squared_lengths)
    crosses = class_of[graph.sources] != class_of[graph.targets]
    lengths = np.sqrt(graph.squared_lengths) + crosses * class_gap * _diameter(point_set)
    order = np.lexsort((lengths, graph.sources))
    chosen = order[np.arange(len(order)) - graph.starts[graph.sources] < k]
    return Graph.of_edges(
        graph.n, graph.sources[chosen], graph.targets[chosen], graph.squared_lengths[chosen]
    )


def _diameter(point_set: PointSet) -> float:
    """Estimate the largest distance between two points, by hopping to the farthest a few times."""
    point = int(point_set.neighbours(1).squared_distances.argmax())
    for _ in range(_SWEEPS):
        squared = point_set.space.squared_distances(point_set.points[[point]])[0]
        point = int(squared.argmax())
    return float(np.sqrt(squared[point]))


def _widest_first(dots: Floats, point_set: PointSet) -> Floats:
    """Rotate the axes with zero eigenvalues, so that the first show the most variance.

    Any rotation of them solves the eigenproblem equally well.
    """
    if not dots.size:
        return dots
    covariance = dots.T @ point_set.points
    turned = dots @ np.linalg.eigh(covariance @ covariance.T)[1][:, ::-1]
    return turned @ orientation(turned, [slice(axis, axis + 1) for axis in range(dots.shape[1])])
