"""Whether the data are a sheet, and its flat layout: a stand-in for true coordinates."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu
from scipy.spatial.distance import cdist

from manifold_core.arrays import Floats, Integers
from manifold_core.graph.edges import Graph, find_pieces
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.runtime.progress import report
from manifold_core.scores.folds import cautious_graph, landmark_distances, surveyed
from manifold_core.scores.quality import agreement, residuals

Shape = Literal["sheet", "closed", "solid"]
"""A curve or surface that lies flat; one that does not, such as a sphere; or any thicker data."""

_LANDMARKS, _STEPS, _MOMENTUM = 60, 120, 0.85
_SMALLEST_PIECE, _LEAST_COVERED = 30, 0.95
# Distortion is the relative error of the layout's distances, against paths through the graph.
_CURVE_DISTORTION, _FLAT_DISTORTION, _HILLY_DISTORTION, _BOWL_DISTORTION = 0.045, 0.06, 0.16, 0.25
_THIN_DIMENSION, _THIN_STRAIN, _SOLID_DIMENSION = 2.3, 0.15, 3.2
_EDGES_ACROSS, _EVEN_SPACING, _UNEVEN_SPACING = 8.0, 2.2, 4.0


@dataclass(frozen=True)
class Sheet:
    """A curve or a surface, or several separate ones, laid flat."""

    rows: Integers
    """The rows of the table that were laid out."""
    layout: Floats
    """One column for curves and two for surfaces, along each piece's principal axes."""
    piece_of: Integers

    def agreement(self, coordinates: Floats) -> float:
        """The worst R² of an affine map onto the layout, from a picture of all the table's rows."""
        return agreement(coordinates[self.rows], self.layout, self.piece_of)

    def misplacement(self, coordinates: Floats) -> Floats:
        """How far that map leaves each of `rows` from its place, in shares of its piece's sides."""
        misplaced = np.empty(len(self.rows))
        for piece in np.unique(self.piece_of):
            own = self.piece_of == piece
            errors = residuals(coordinates[self.rows[own]], self.layout[own])
            misplaced[own] = np.abs(errors / np.ptp(self.layout[own], axis=0)).max(axis=1)
        return misplaced


def sheet_of(point_set: PointSet) -> Sheet | None:
    """None unless the graph, without its edges between folds, lies flat."""
    return _find_sheet(surveyed(point_set))


def shape_of(point_set: PointSet) -> Shape:
    if sheet_of(point_set) is not None:
        return "sheet"
    return "closed" if (point_set.dimension() or np.inf) < _THIN_DIMENSION else "solid"


@stage("sheet")
def _find_sheet(point_set: PointSet) -> Sheet | None:
    if point_set.n < _SMALLEST_PIECE:
        return None
    report("Laying the graph flat")
    graph = cautious_graph(point_set)[0]
    piece_of, lengths = find_pieces(graph), graph.matrix()
    sizes = np.bincount(piece_of)
    members = [np.flatnonzero(piece_of == one) for one in np.flatnonzero(sizes >= _SMALLEST_PIECE)]
    if sum(map(len, members)) < _LEAST_COVERED * point_set.n:
        return None
    layouts = []
    for points in members:
        layout = flatten(
            Graph.of_matrix(lengths[points][:, points]), point_set.dimension() or np.inf
        )
        if layout is None:
            return None
        layouts.append(layout)
    axes, laid = min(layout.shape[1] for layout in layouts), np.concatenate(members)
    together = np.vstack([layout[:, :axes] for layout in layouts])
    return Sheet(point_set.in_table.rows[laid], together, piece_of[laid])


def flatten(graph: Graph, dimension: float) -> Floats | None:
    """A connected graph on a line or a plane, or None if it fits on neither."""
    landmarks, paths = landmark_distances(graph, _LANDMARKS)
    thin = dimension < _THIN_DIMENSION
    allowed = _allowed_with_noise(graph, paths, dimension)
    if not (thin or allowed):
        return None

    def distortion(layout: Floats) -> float:
        straight = cdist(layout[landmarks], layout)
        scale = np.sum(paths * straight) / np.sum(straight**2)
        return float(np.linalg.norm(scale * straight - paths) / np.linalg.norm(paths))

    start = _classical_scaling(landmarks, paths)
    if distortion(start[:, :1]) < _CURVE_DISTORTION:
        return start[:, :1]
    layout, strain = _relaxed(graph.undirected(), start)
    if distortion(layout) > (_BOWL_DISTORTION if thin and strain < _THIN_STRAIN else allowed):
        return None
    layout -= layout.mean(axis=0)
    return layout @ np.linalg.svd(layout, full_matrices=False)[2].T


def _allowed_with_noise(graph: Graph, paths: Floats, dimension: float) -> float:
    """The distortion up to which data that are thick close up still count as a sheet.

    Clusters strung along branches also lie roughly flat. They are told from a noisy sheet by
    their many dimensions, or by how much the spacing of their points varies.
    """
    if np.mean(paths**2) < _EDGES_ACROSS**2 * np.mean(graph.squared_lengths):
        return 0.0
    longest = graph.matrix().max(axis=1).toarray()
    crowded, roomy = np.sqrt(np.quantile(longest, [0.05, 0.95]))
    if dimension < _SOLID_DIMENSION and roomy < _EVEN_SPACING * crowded:
        return _HILLY_DISTORTION
    return _FLAT_DISTORTION if roomy < _UNEVEN_SPACING * crowded else 0.0


def _classical_scaling(landmarks: list[int], paths: Floats) -> Floats:
    """Two axes from the path lengths to landmarks. Right overall, but it swells holes."""
    squared = paths**2
    among = squared[:, landmarks]
    means = among.mean(axis=0)
    values, vectors = np.linalg.eigh((means + means[:, None] - among - means.mean()) / 2)
    leading = np.maximum(values[:-3:-1], 1e-9 * values[-1])
    return (means - squared.T) @ vectors[:, :-3:-1] / (2 * np.sqrt(leading))


def _relaxed(graph: Graph, layout: Floats) -> tuple[Floats, float]:
    """Treat edges as springs, by stress majorisation; also return their remaining strain."""
    once = graph.sources < graph.targets
    lengths = np.sqrt(graph.squared_lengths[once])
    ends = sparse.eye_array(graph.n, format="csr")
    difference = ends[graph.sources[once]] - ends[graph.targets[once]]
    laplacian = csgraph.laplacian(graph.matrix(np.ones(len(once)))) + 1e-9 * ends
    solve = splu(laplacian.tocsc(), "MMD_AT_PLUS_A", options={"SymmetricMode": True}).solve
    previous = layout
    for _ in range(_STEPS):
        offsets = difference @ (layout + _MOMENTUM * (layout - previous))
        actual = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        wanted = offsets * (lengths / np.maximum(actual, 1e-12 * lengths))[:, None]
        previous, layout = layout, solve(difference.T @ wanted)
    return layout, float(np.linalg.norm(actual - lengths) / np.linalg.norm(lengths))
