"""Sparsity Preserving Projections (Qiao, Chen and Tan, 2010)."""

from numpy.typing import ArrayLike

from manifold_core.graph.edges import Graph, Weights
from manifold_core.graph.point_set import PointSet
from manifold_core.graph.sparse_weights import sparse_weights
from manifold_core.methods.linear import LinearEmbedder, Projection, linear_map
from manifold_core.solvers.linear import reconstruction_problem


class SPP(LinearEmbedder):
    """Rebuild each point sparsely from all the others, and find the map that keeps those weights.

    The map is NPE's; the weights need no k. It is meant for high-dimensional data: in few
    dimensions most points lie among the others and are rebuilt exactly, which says nothing.

    Parameters
    ----------
    n_components : the target dimension.
    reg : the price of the weights' squared L1 norm, as a share of the mean squared distance
        between points. More allows a larger error and uses fewer points.
    ridge : adds ridge·tr(ZᵀMZ)/rank·I to the left side.
    repair : keep far rows from spoiling the map or hiding in it.
    metric : "euclidean", "cosine" or "correlation".

    Attributes
    ----------
    embedding_ : the coordinates, with one row for each row of X.
    eigenvalues_ : ascending, without the trivial ones. Entry i belongs to axis i.
    weights_ : W, as a sparse n × n matrix.
    notes_ : a sentence for each thing that was adjusted, with a `kind` and a `level`.
    left_out_ : a mask of the rows that were not fitted because they hold a code for "missing".
    components_ : the axes, as rows of length 1.
    mean_ : the centre. Any rows go to `(X - mean_) @ components_.T`.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(40, 8))
    >>> SPP().fit(X[:30]).transform(X[30:]).shape
    (10, 2)
    """

    def __init__(
        self,
        n_components: int = 2,
        reg: float = 1e-3,
        ridge: float = 0.0,
        repair: bool = True,
        metric: str = "euclidean",
    ) -> None:
        self.n_components = n_components
        self.reg = reg
        self.ridge = ridge
        self.repair = repair
        self.metric = metric

    def neighbours(self, point_set: PointSet, y: ArrayLike | None) -> Graph:
        """Join each point to those that its sparse weights use. One cached stage finds both."""
        return sparse_weights(point_set, self.reg).graph

    def weights(self, point_set: PointSet, graph: Graph) -> Weights:
        return sparse_weights(point_set, self.reg)

    def solve(self, point_set: PointSet, weights: Weights) -> Projection:
        return linear_map(point_set, weights, reconstruction_problem, self.n_components, self.ridge)
