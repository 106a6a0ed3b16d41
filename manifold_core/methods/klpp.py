"""Kernel LPP (He and Niyogi, 2003), on landmarks instead of the whole kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse

from manifold_core.arrays import Floats, Integers, chunks
from manifold_core.errors import SettingError
from manifold_core.graph.affinity import affinity_weights, default_t, raised_to
from manifold_core.graph.construction import undirected_neighbours
from manifold_core.graph.edges import Graph, Weights
from manifold_core.graph.point_set import PointSet, stage, structure_of
from manifold_core.graph.spaces import Space
from manifold_core.graph.ties import TIE_TOLERANCE, tie_ranks
from manifold_core.methods.base import Embedder, require_axes
from manifold_core.methods.eigenmaps import FIRM_WEIGHT
from manifold_core.methods.free import require_free_axes
from manifold_core.notes import remark, warning
from manifold_core.runtime.progress import report
from manifold_core.solvers.eigen import tied_runs
from manifold_core.solvers.pieces import PieceSpectra, solve_pieces
from manifold_core.solvers.spectrum import Spectrum, is_spike, orientation, tie_notes
from manifold_core.wording import counted

# The fit solves a dense eigenproblem with a row for each landmark.
MAX_LANDMARKS = 5000
# Beyond this many rows × landmarks, which take 800 MB, a sample is fitted.
_MOST_FEATURE_CELLS = 100_000_000
# Wide Gaussians are nearly dependent, and would get huge coefficients without a ridge. It is this
# share of their variance.
_RIDGE = 1e-11
# The eigenvalues lie between 0 and 2, so one below this is rounding.
_ZERO = 1e-12
# Edges shorten as rows are added, until the Gaussians no longer overlap. So the width is at least
# this many times the median squared distance from a point to its nearest landmark.
_LEAST_OVERLAP = 12.0


class KernelLPP(Embedder):
    """LPP on Gaussian features, which can unroll a curved sheet and still has a formula.

    Row x has the feature φⱼ(x) = exp(−‖x − lⱼ‖²/width) for each landmark lⱼ. With Φ the features
    less their D-weighted mean, the coefficients are the smallest solutions of ΦᵀLΦ a = λ ΦᵀDΦ a,
    scaled to unit variance under D. Old and new rows alike go to `(φ(x) - mean_) @ coefficients_`.

    Parameters
    ----------
    n_neighbors : two points are joined if either is among this many nearest to the other.
    n_components : the target dimension.
    kernel_width : the width, as a multiple of the median squared edge length. It is raised where
        the Gaussians would not reach from one landmark to the next.
    landmarks : how many points get a feature. Each is the point farthest from those before it.
    weight : "heat" weighs an edge by exp(−‖xᵢ−xⱼ‖²/t), "binary" by 1.
    t : the heat scale; None takes the median squared edge length.
    repair : set far rows apart, tie in points that would fly off, and keep the pieces of a graph
        from collapsing to dots.
    t_scale : multiplies t, so that the default can be widened without knowing the units.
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
    landmarks_ : the rows lⱼ.
    width_ : the width that was used.
    mean_, coefficients_ : the other terms of the formula.

    Examples
    --------
    An arc is straightened:

    >>> angle = np.linspace(0, 5, 60)
    >>> arc = np.column_stack([np.cos(angle), np.sin(angle)])
    >>> line = KernelLPP(n_neighbors=4, n_components=1).fit_transform(arc)[:, 0]
    >>> bool(abs(np.corrcoef(line, angle)[0, 1]) > 0.99)
    True
    """

    _is_symmetric, _keeps_points = True, False

    def __init__(
        self,
        n_neighbors: int = 12,
        n_components: int = 2,
        kernel_width: float = 16.0,
        landmarks: int = 400,
        weight: str = "heat",
        t: float | None = None,
        repair: bool = True,
        t_scale: float = 1.0,
        metric: str = "euclidean",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.kernel_width = kernel_width
        self.landmarks = landmarks
        self.weight = weight
        self.t = t
        self.repair = repair
        self.t_scale = t_scale
        self.metric = metric

    def neighbours(self, point_set: PointSet, y: ArrayLike | None) -> Graph:
        return undirected_neighbours(point_set, self.n_neighbors)

    def weights(self, point_set: PointSet, graph: Graph) -> Weights:
        weights = affinity_weights(point_set, graph, self.weight, self.t, self.t_scale)
        if not (self.repair and (faint := int((weights.values < FIRM_WEIGHT).sum()) // 2)):
            return weights
        # This is only a trial, so its notes go to a copy. Its result stays in the cache.
        if not self.solve(point_set.copy(), weights)[1].collapsed:
            return weights
        raised = f"{counted(faint, 'faint weight was', 'faint weights were')} raised"
        point_set.note(
            remark("faint weights", f"A few points took an axis, so {raised} to {FIRM_WEIGHT:g}.")
        )
        return raised_to(point_set, weights, FIRM_WEIGHT)

    def solve(self, point_set: PointSet, weights: Weights) -> tuple[Floats, "KernelMap"]:
        require_free_axes(point_set, self.n_components)
        return kernel_map(
            point_set, weights, self.kernel_width, self.landmarks, self.n_components, self.repair
        )

    def sample_size(self, point_set: PointSet, fits: int = 1) -> int:
        most = _MOST_FEATURE_CELLS // min(self.landmarks, MAX_LANDMARKS)
        return most if point_set.n > most else 0

    def _keep(self, point_set: PointSet, solution: tuple[Any, ...]) -> Floats:
        found: KernelMap = solution[1]
        self._landmarks, self.width_ = found.landmarks, found.width
        self.landmarks_ = found.landmarks.points.copy()
        self.mean_, self.coefficients_ = found.mean.copy(), found.coefficients.copy()
        return found.coordinates

    def _place(self, X: Any) -> Floats:
        placed = np.empty((X.shape[0], self.coefficients_.shape[1]))
        for part in chunks(len(placed), len(self.mean_)):
            report("Placing rows", part.start / len(placed))
            placed[part] = (
                _gaussians(self._landmarks, X[part], self.width_) - self.mean_
            ) @ self.coefficients_
        return placed


@dataclass(frozen=True)
class KernelMap:
    landmarks: Space
    width: float
    mean: Floats
    coefficients: Floats
    coordinates: Floats
    collapsed: bool
    """Whether a few points have taken an axis, of the picture or of one of its pieces."""


@stage("spectrum")
def kernel_map(
    point_set: PointSet, weights: Weights, kernel_width: float, count: int, axes: int, repair: bool
) -> tuple[Floats, KernelMap]:
    chosen, gap = farthest_points(point_set, min(count, point_set.n))
    landmarks, edge = point_set.space.take(chosen), default_t(weights.graph)
    width = max(kernel_width * edge, _LEAST_OVERLAP * gap)
    if width > kernel_width * edge:
        text = f"The kernel width was raised from {kernel_width:g} to {width / edge:.3g}"
        point_set.note(
            remark("kernel width", f"{text}, to span the gaps between {len(chosen):,} landmarks.")
        )
    W, features = weights.matrix(), np.empty((point_set.n, len(chosen)))
    for part in chunks(*features.shape):
        report("Computing the kernel features", part.start / point_set.n)
        features[part] = _gaussians(landmarks, point_set.points[part], width)

    piece_of = structure_of(point_set, weights.graph).piece_of
    if repair and piece_of.any():
        require_axes(axes, min(len(chosen), point_set.n - 1), f"there are {len(chosen)} landmarks")
        solved = _piece_by_piece(features, W, piece_of, piece_of[chosen], axes)
        mean, coefficients = _regression(features, solved.coordinates(axes, point_set.points))
        values, parts = solved.spectra[0].values, [piece.vectors for piece in solved.spectra]
    else:
        spectrum, mean = _solve_on_features(features, W, axes)
        values, coefficients = spectrum.values, spectrum.vectors[:, :axes]
        require_axes(axes, len(values), "the landmarks' features span no more")
        point_set.note(*tie_notes(spectrum, axes))
        parts = [features @ spectrum.vectors]
    if piece_of.any():
        point_set.note(_pieces_note(int(piece_of.max()) + 1, repair))
    collapsed = any(is_spike(part) for part in parts if part.size)
    coordinates = features @ coefficients
    values = values[: max(axes, point_set.axes) + 1]
    return values, KernelMap(landmarks, width, mean, coefficients, coordinates, collapsed)


@stage("landmarks")
def farthest_points(point_set: PointSet, count: int) -> tuple[Integers, float]:
    """Choose landmarks by farthest-point sampling.

    Also return the median squared distance from a point to its nearest landmark.
    """
    if count > MAX_LANDMARKS:
        raise SettingError(f"landmarks must be between 2 and {MAX_LANDMARKS:,}, not {count:,}.")
    ranks, nearest = tie_ranks(point_set.points), np.full(point_set.n, np.inf)
    chosen: list[int] = []
    while len(chosen) < count:
        report("Choosing the landmarks", len(chosen) / count)
        farthest = np.flatnonzero(nearest >= nearest.max() * (1 - TIE_TOLERANCE))
        chosen.append(farthest[ranks[farthest].argmin()])
        nearest = np.minimum(
            nearest, point_set.space.squared_distances(point_set.points[chosen[-1:]])[0]
        )
    return np.array(chosen), float(np.median(nearest))


def _gaussians(landmarks: Space, X: Any, width: float) -> Floats:
    # Tiny values are as good as zero, and would slow the products down when they underflow.
    return np.exp(np.maximum(landmarks.squared_distances(landmarks.as_queries(X)) / -width, -100))


def _solve_on_features(features: Floats, W: sparse.csr_array, axes: int) -> tuple[Spectrum, Floats]:
    """Solve LPP on the features, which are centred in place. Also return their weighted mean."""
    degrees = np.maximum(W.sum(axis=1), np.finfo(float).tiny)
    mean = degrees @ features / degrees.sum()
    features -= mean
    covariance, roughness = np.zeros((2, len(mean), len(mean)))
    for part in chunks(len(features), len(mean), 1 << 21):
        report("Finding the projection", part.start / len(features))
        weighted = degrees[part, None] * features[part]
        covariance += features[part].T @ weighted
        roughness += features[part].T @ (weighted - W[part] @ features)
    # The two sides are exchanged, which gives 1/λ, because the covariance is nearly singular.
    reciprocals, vectors = linalg.eigh(covariance, roughness + _ridge(covariance))
    # No function on a graph has λ above 2, so such solutions come from the ridge and are dropped.
    real = np.flatnonzero(reciprocals > 1 / 2.1)[::-1]
    values, vectors = 1 / reciprocals[real], vectors[:, real]
    # At least two axes are kept, so that a spike is judged alike at every target dimension.
    runs = [run for run in tied_runs(values, _ZERO) if run.start < max(axes, 2)]
    vectors = (vectors * np.sqrt(values * degrees.sum()))[:, : runs[-1].stop if runs else 0]
    return Spectrum(values, vectors @ orientation(features @ vectors, runs), _ZERO), mean


def _piece_by_piece(
    features: Floats, W: sparse.csr_array, piece_of: Integers, of_landmarks: Integers, axes: int
) -> PieceSpectra:
    """Solve each piece on its own landmarks. One that has none becomes a dot."""

    def solve(block: sparse.csr_array, members: Integers) -> Spectrum:
        own = features[np.ix_(members, of_landmarks == piece_of[members[0]])]
        if not own.size:
            return Spectrum(np.empty(0), own, _ZERO)
        spectrum = _solve_on_features(own, block, axes)[0]
        return Spectrum(spectrum.values, own @ spectrum.vectors, _ZERO)

    return solve_pieces(W, piece_of, solve)


def _regression(features: Floats, picture: Floats) -> tuple[Floats, Floats]:
    """The mean and the coefficients that best draw `picture`. Features are centred in place."""
    mean = features.mean(axis=0)
    features -= mean
    gram = features.T @ features
    return mean, np.linalg.solve(gram + _ridge(gram), features.T @ picture)


def _ridge(covariance: Floats) -> Floats:
    return _RIDGE * (np.trace(covariance) or 1.0) * np.eye(len(covariance))


def _pieces_note(count: int, repair: bool) -> str:
    effect = (
        "Each is embedded by itself, and one formula is fitted to them all; the gaps have no scale."
        if repair
        else "With repair off they collapse to dots."
    )
    return warning(
        "pieces", f"The graph is in {count:,} pieces. {effect} A larger k may join them."
    )
