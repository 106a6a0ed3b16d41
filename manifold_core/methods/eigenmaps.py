"""Laplacian Eigenmaps (Belkin and Niyogi, 2003)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from manifold_core.arrays import Floats, Integers
from manifold_core.graph.affinity import VANISHING_WEIGHT, affinity_weights, raised_to
from manifold_core.graph.construction import undirected_neighbours, with_lone_points_joined
from manifold_core.graph.edges import Graph, Weights
from manifold_core.graph.point_set import PointSet
from manifold_core.methods.free import Coordinates, FreeEmbedder, free_coordinates, piece_spectra
from manifold_core.notes import remark, warning
from manifold_core.solvers.spectrum import Spectrum, is_spike, laplacian_spectrum
from manifold_core.wording import counted

# Where points hang on by faint weights and collapse the picture, repair raises weights to this.
FIRM_WEIGHT = 0.2
# Placing a new row divides by 1 − λ, which would magnify noise as λ nears 1. So λ is capped here.
_MOST_SHRINKAGE = 0.8


class LaplacianEigenmaps(FreeEmbedder):
    """Find the coordinates that keep joined points closest.

    With D the row sums of W and L = D − W, the axes are the solutions of L y = λ D y that follow
    the constant one, scaled to zero mean and unit variance under the weights D.

    Parameters
    ----------
    n_neighbors : two points are joined if either is among this many nearest to the other.
    n_components : the target dimension.
    weight : "heat" weighs an edge by exp(−‖xᵢ−xⱼ‖²/t), "binary" by 1.
    t : the heat scale; None takes the median squared edge length.
    radius : join points within this distance instead of using `n_neighbors`.
    repair : embed separate pieces one by one, and tie in points that would fly off. False keeps
        the textbook's graph.
    t_scale : multiplies t, so that the default can be widened without knowing the units.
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
    t_ : the heat scale that was used.
    pieces_ : the piece of the graph that each row was embedded with.

    Examples
    --------
    An arc is straightened:

    >>> import numpy as np
    >>> angle = np.linspace(0, 5, 60)
    >>> arc = np.column_stack([np.cos(angle), np.sin(angle)])
    >>> line = LaplacianEigenmaps(n_neighbors=4, n_components=1).fit_transform(arc)[:, 0]
    >>> bool(abs(np.corrcoef(line, angle)[0, 1]) > 0.99)
    True
    """

    _is_symmetric = True

    def __init__(
        self,
        n_neighbors: int = 12,
        n_components: int = 2,
        weight: str = "heat",
        t: float | None = None,
        radius: float | None = None,
        repair: bool = True,
        t_scale: float = 1.0,
        sample: int | None = None,
        metric: str = "euclidean",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.weight = weight
        self.t = t
        self.radius = radius
        self.repair = repair
        self.t_scale = t_scale
        self.sample = sample
        self.metric = metric

    def neighbours(self, point_set: PointSet, y: ArrayLike | None) -> Graph:
        graph = undirected_neighbours(point_set, self.n_neighbors, self.radius)
        return with_lone_points_joined(point_set, graph) if self.repair else graph

    def weights(self, point_set: PointSet, graph: Graph) -> Weights:
        weights = affinity_weights(point_set, graph, self.weight, self.t, self.t_scale)
        return _with_faint_weights_raised(point_set, weights, self.n_components, self.repair)

    def solve(self, point_set: PointSet, weights: Weights) -> Coordinates:
        return free_coordinates(point_set, weights, _spectrum, self.n_components, self.repair)

    def _new_weights(self, queries: Any, graph: Graph) -> Floats:
        sources, lengths = graph.sources, graph.squared_lengths
        # Lengths are taken relative to the shortest, so that a far row's weights cannot all vanish.
        beyond_nearest = lengths - np.minimum.reduceat(lengths, graph.starts[:-1])[sources]
        weights = np.exp(beyond_nearest / -(self.t_ or np.inf))
        return weights / np.bincount(sources, weights)[sources]

    def _keep(self, point_set: PointSet, solution: tuple[Any, ...]) -> Floats:
        """Also keep each piece's centre and eigenvalues, for the Nyström extension to new rows.

        The weighted mean of a point's neighbours is only 1 − λ times as far from the centre as
        the point is, and `_from_averages` undoes that.
        """
        coordinates, pieces = super()._keep(point_set, solution), Coordinates(*solution).pieces
        members = pieces.members if pieces else [np.arange(point_set.n)]
        values = [one.values for one in pieces.spectra] if pieces else [self.eigenvalues_]
        degrees = np.maximum(self.weights_.sum(axis=1)[self.distinct_.rows], VANISHING_WEIGHT)
        self._centres = np.array([np.average(coordinates[m], 0, degrees[m]) for m in members])
        self._shrinkage = np.zeros_like(self._centres)
        for row, own in zip(self._shrinkage, values, strict=True):
            row[: len(own)] = np.minimum(own[: len(row)], _MOST_SHRINKAGE)
        return coordinates

    def _from_averages(self, averages: Floats, piece: Integers) -> Floats:
        centres = self._centres[piece]
        return centres + (averages - centres) / (1 - self._shrinkage[piece])


def _spectrum(weights: sparse.csr_array, group_of: Integers, axes: int) -> Spectrum:
    # At least two axes are solved, so that a spike is judged alike at every target dimension.
    return laplacian_spectrum(weights, max(axes, 2))


def _with_faint_weights_raised(
    point_set: PointSet, weights: Weights, axes: int, repair: bool
) -> Weights:
    """Keep every degree above zero, and raise faint weights if they make the picture collapse."""
    weights = raised_to(point_set, weights, VANISHING_WEIGHT)
    faint = int((weights.values < FIRM_WEIGHT).sum()) // 2
    if not faint or axes >= point_set.n:
        return weights
    spectra = piece_spectra(
        point_set, weights, _spectrum, repair, max(axes, point_set.axes)
    ).spectra
    # With repair each piece is connected, so a zero eigenvalue can only come from faint weights.
    if not any(is_spike(one.vectors) or (repair and one.values[0] <= one.zero) for one in spectra):
        return weights
    cause = "Some points hang on by faint weights and take an axis for themselves, so"
    if not repair:
        point_set.note(
            warning("faint weights", f"{cause} with repair off the picture collapses to spikes.")
        )
        return weights
    raised = counted(faint, "weight was", "weights were")
    point_set.note(remark("faint weights", f"{cause} {raised} raised to {FIRM_WEIGHT:g}."))
    return raised_to(point_set, weights, FIRM_WEIGHT)
