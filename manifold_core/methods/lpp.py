"""Locality Preserving Projections (He and Niyogi, 2003)."""

from numpy.typing import ArrayLike

from manifold_core.graph.affinity import affinity_weights
from manifold_core.graph.construction import undirected_neighbours
from manifold_core.graph.edges import Graph, Weights
from manifold_core.graph.point_set import PointSet
from manifold_core.methods.linear import LinearEmbedder, Projection, linear_map
from manifold_core.solvers.linear import class_laplacian_problem, laplacian_problem


class LPP(LinearEmbedder):
    """Find the linear map that keeps joined points closest.

    With D the row sums of W, L = D − W and Z the data less their D-weighted mean, the axes are
    the smallest solutions of ZᵀLZ a = λ ZᵀDZ a.

    Parameters
    ----------
    n_neighbors : two points are joined if either is among this many nearest to the other.
    n_components : the target dimension.
    weight : "heat" weighs an edge by exp(−‖xᵢ−xⱼ‖²/t), "binary" by 1.
    t : the heat scale; None takes the median squared edge length.
    radius : join points within this distance instead of using `n_neighbors`.
    ridge : adds ridge·tr(ZᵀLZ)/rank·I to the left side.
    repair : keep far rows from spoiling the map or hiding in it. False keeps the textbook's graph.
    t_scale : multiplies t, so that the default can be widened without knowing the units.
    supervised : seek neighbours within each point's class, which `fit` takes as `y`.
    metric : "euclidean", "cosine" or "correlation".

    Attributes
    ----------
    embedding_ : the coordinates, with one row for each row of X.
    eigenvalues_ : ascending, without the trivial ones. Entry i belongs to axis i.
    weights_ : W, as a sparse n × n matrix.
    notes_ : a sentence for each thing that was adjusted, with a `kind` and a `level`.
    left_out_ : a mask of the rows that were not fitted because they hold a code for "missing".
    n_neighbors_ : the k that was used, which is lower if there are too few rows.
    t_ : the heat scale that was used.
    components_ : the axes, as rows of length 1.
    mean_ : the centre. Any rows go to `(X - mean_) @ components_.T`.

    Examples
    --------
    The axis parts two lines, where PCA's would run along them:

    >>> import numpy as np
    >>> lines = np.array([(x, y) for x in range(30) for y in (0, 5)])
    >>> abs(LPP(n_neighbors=3, n_components=1).fit(lines).components_).round(2).tolist()
    [[0.0, 1.0]]
    """

    _is_symmetric = True
    _free_form = "Laplacian Eigenmaps"

    def __init__(
        self,
        n_neighbors: int = 12,
        n_components: int = 2,
        weight: str = "heat",
        t: float | None = None,
        radius: float | None = None,
        ridge: float = 0.0,
        repair: bool = True,
        t_scale: float = 1.0,
        supervised: bool = False,
        metric: str = "euclidean",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.weight = weight
        self.t = t
        self.radius = radius
        self.ridge = ridge
        self.repair = repair
        self.t_scale = t_scale
        self.supervised = supervised
        self.metric = metric

    def neighbours(self, point_set: PointSet, y: ArrayLike | None) -> Graph:
        return undirected_neighbours(point_set, self.n_neighbors, self.radius, self.labels(y))

    def weights(self, point_set: PointSet, graph: Graph) -> Weights:
        return affinity_weights(point_set, graph, self.weight, self.t, self.t_scale)

    def solve(self, point_set: PointSet, weights: Weights) -> Projection:
        by_class = self.supervised and self.radius is None
        problem = class_laplacian_problem if by_class else laplacian_problem
        return linear_map(point_set, weights, problem, self.n_components, self.ridge)
