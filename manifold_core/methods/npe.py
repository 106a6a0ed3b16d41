"""Neighborhood Preserving Embedding (He, Cai, Yan and Zhang, 2005)."""

from numpy.typing import ArrayLike

from manifold_core.graph.barycentric import barycentric_weights
from manifold_core.graph.construction import nearest_neighbours
from manifold_core.graph.edges import Graph, Weights
from manifold_core.graph.point_set import PointSet
from manifold_core.methods.linear import LinearEmbedder, Projection, linear_map
from manifold_core.solvers.linear import reconstruction_problem


class NPE(LinearEmbedder):
    """Find the linear map that best keeps the weights that rebuild each point: linear LLE.

    With M = (I−W)ᵀ(I−W) and Z the centred data, the axes are the smallest solutions of
    ZᵀMZ a = λ ZᵀZ a.

    Parameters
    ----------
    n_neighbors : how many nearest points rebuild each point.
    n_components : the target dimension.
    reg : the share of its trace that is added to the diagonal of each local Gram matrix.
    ridge : adds ridge·tr(ZᵀMZ)/rank·I to the left side.
    supervised : seek neighbours within each point's class, which `fit` takes as `y`.
    repair : keep far rows from spoiling the map or hiding in it. False keeps the textbook's graph.
    metric : "euclidean", "cosine" or "correlation".

    Attributes
    ----------
    embedding_ : the coordinates, with one row for each row of X.
    eigenvalues_ : ascending, without the trivial ones. Entry i belongs to axis i.
    weights_ : W, as a sparse n × n matrix.
    notes_ : a sentence for each thing that was adjusted, with a `kind` and a `level`.
    left_out_ : a mask of the rows that were not fitted because they hold a code for "missing".
    n_neighbors_ : the k that was used, which is lower if there are too few rows.
    components_ : the axes, as rows of length 1.
    mean_ : the centre. Any rows go to `(X - mean_) @ components_.T`.

    Examples
    --------
    The axis parts two lines, where PCA's would run along them:

    >>> import numpy as np
    >>> lines = np.array([(x, y) for x in range(30) for y in (0, 5)])
    >>> abs(NPE(n_neighbors=3, n_components=1).fit(lines).components_).round(2).tolist()
    [[0.0, 1.0]]
    """

    _free_form = "LLE"

    def __init__(
        self,
        n_neighbors: int = 12,
        n_components: int = 2,
        reg: float = 1e-3,
        ridge: float = 0.0,
        supervised: bool = False,
        repair: bool = True,
        metric: str = "euclidean",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.reg = reg
        self.ridge = ridge
        self.supervised = supervised
        self.repair = repair
        self.metric = metric

    def neighbours(self, point_set: PointSet, y: ArrayLike | None) -> Graph:
        return nearest_neighbours(point_set, self.n_neighbors, self.labels(y))

    def weights(self, point_set: PointSet, graph: Graph) -> Weights:
        return barycentric_weights(point_set, graph, self.reg)

    def solve(self, point_set: PointSet, weights: Weights) -> Projection:
        return linear_map(point_set, weights, reconstruction_problem, self.n_components, self.ridge)
