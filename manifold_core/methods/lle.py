"""Locally Linear Embedding (Roweis and Saul, 2000)."""

from typing import Any

from numpy.typing import ArrayLike

from manifold_core.arrays import Floats
from manifold_core.graph.barycentric import barycentric_weights, rebuild
from manifold_core.graph.construction import nearest_neighbours, with_groups_opened
from manifold_core.graph.edges import Graph, Weights
from manifold_core.graph.point_set import PointSet
from manifold_core.methods.free import Coordinates, FreeEmbedder, free_coordinates
from manifold_core.solvers.spectrum import reconstruction_spectrum


class LLE(FreeEmbedder):
    """Rebuild each point from its neighbours, then find coordinates that keep those weights.

    The axes are the eigenvectors of (I−W)ᵀ(I−W) that follow the constant one, scaled to zero
    mean and YᵀY/n = I.

    Parameters
    ----------
    n_neighbors : how many nearest points rebuild each point.
    n_components : the target dimension.
    reg : the share of its trace that is added to the diagonal of each local Gram matrix.
    repair : open closed groups, embed separate pieces one by one, and draw far rows apart. False
        keeps the textbook's graph.
    sample : how many rows to fit, the rest being placed; 0 fits all. None fits all unless that
        would take minutes or gigabytes.
    metric : "euclidean", "cosine" or "correlation"; "precomputed" if X holds distances.

    Attributes
    ----------
    embedding_ : the coordinates, with one row for each row of X.
    eigenvalues_ : ascending, without the trivial ones. Entry i belongs to axis i.
    weights_ : W, as a sparse n × n matrix.
    notes_ : a sentence for each thing that was adjusted, with a `kind` and a `level`.
    left_out_ : a mask of the rows that were not fitted because they hold a code for "missing".
    n_neighbors_ : the k that was used, which is lower if there are too few rows.
    pieces_ : the piece of the graph that each row was embedded with.
    added_edges_ : the pairs of rows that repair joined.

    Examples
    --------
    An arc is straightened:

    >>> import numpy as np
    >>> angle = np.linspace(0, 5, 60)
    >>> arc = np.column_stack([np.cos(angle), np.sin(angle)])
    >>> line = LLE(n_neighbors=4, n_components=1).fit_transform(arc)[:, 0]
    >>> bool(abs(np.corrcoef(line, angle)[0, 1]) > 0.99)
    True
    """

    def __init__(
        self,
        n_neighbors: int = 12,
        n_components: int = 2,
        reg: float = 1e-3,
        repair: bool = True,
        sample: int | None = None,
        metric: str = "euclidean",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.reg = reg
        self.repair = repair
        self.sample = sample
        self.metric = metric

    def neighbours(self, point_set: PointSet, y: ArrayLike | None) -> Graph:
        return self._repaired(point_set, nearest_neighbours(point_set, self.n_neighbors))

    def weights(self, point_set: PointSet, graph: Graph) -> Weights:
        return barycentric_weights(point_set, graph, self.reg)

    def solve(self, point_set: PointSet, weights: Weights) -> Coordinates:
        return free_coordinates(
            point_set, weights, reconstruction_spectrum, self.n_components, self.repair
        )

    def graph_of(self, point_set: PointSet, chosen: ArrayLike) -> Graph:
        return self._repaired(point_set, super().graph_of(point_set, chosen))

    def _repaired(self, point_set: PointSet, graph: Graph) -> Graph:
        graph, self.added_edges_ = with_groups_opened(point_set, graph, self.repair)
        return graph

    def _new_weights(self, queries: Any, graph: Graph) -> Floats:
        return rebuild(self._space, queries, graph, self.reg)[0]
