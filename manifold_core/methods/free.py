"""The base of the methods that give each point free coordinates, and their solving step."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from manifold_core.arrays import Floats, Integers, scattered
from manifold_core.graph.connectivity import WIDEST_SEARCH
from manifold_core.graph.construction import replicate_notes
from manifold_core.graph.edges import Graph, Weights
from manifold_core.graph.point_set import PointSet, stage, structure_of
from manifold_core.graph.rows import Rows
from manifold_core.graph.search import Neighbours
from manifold_core.methods.base import Embedder, require_axes
from manifold_core.notes import warning
from manifold_core.solvers.linear import numerical_rank
from manifold_core.solvers.pieces import PieceSpectra, solve_pieces
from manifold_core.solvers.spectrum import Spectrum, tie_notes

Solver = Callable[[sparse.csr_array, Integers, int], Spectrum]
"""Takes one piece's block of `Weights.matrix()`, its points' closed groups and a number of axes."""

# Data do not lie on a line if, among a few rows, the second principal axis is at least this share
# as wide as the first. That spares most data a computation of their rank.
_PROBES, _THIN = 16, 0.05


class Coordinates(NamedTuple):
    """What a free method's `solve` returns. A plain pair of the first two will do."""

    eigenvalues: Floats
    coordinates: Floats
    pieces: PieceSpectra | None = None


def free_coordinates(
    point_set: PointSet, weights: Weights, solver: Solver, n_components: int, repair: bool
) -> Coordinates:
    """The bottom eigenvectors. With `repair`, each piece of the graph is solved by itself."""
    require_free_axes(point_set, n_components)
    solved = piece_spectra(point_set, weights, solver, repair, max(n_components, point_set.axes))
    spectrum = solved.spectra[0]
    # Without repair, several zero eigenvalues mean a collapse, which another note reports.
    point_set.note(*tie_notes(spectrum, n_components, zeros=repair))
    if len(solved.spectra) == 1:
        return Coordinates(spectrum.values, spectrum.vectors[:, :n_components], solved)
    coordinates = solved.coordinates(n_components, point_set.points, table=point_set.is_table)
    return Coordinates(spectrum.values, coordinates, solved)


@stage("spectrum", serves=PieceSpectra.serves)
def piece_spectra(
    point_set: PointSet, weights: Weights, solver: Solver, apart: bool, axes: int
) -> PieceSpectra:
    """The spectrum of each piece if they are solved `apart`, or else one for the whole graph."""
    structure = structure_of(point_set, weights.graph)
    if not apart or structure.pieces == 1:
        spectrum = solver(weights.matrix(), structure.group_of, axes)
        return PieceSpectra([np.arange(point_set.n)], [spectrum])
    return solve_pieces(
        weights.matrix(),
        structure.piece_of,
        lambda block, members: solver(block, structure.group_of[members], axes),
    )


def require_free_axes(point_set: PointSet, asked: int) -> None:
    most, reason = free_axes(point_set), f"there are {point_set.n} distinct rows"
    if most < point_set.n - 1:
        reason = f"the data span 1 dimension (n_features={point_set.points.shape[1]})"
    require_axes(asked, most, reason)


@stage("free axes")
def free_axes(point_set: PointSet) -> int:
    """The most axes to give. Points on a line get one, as a second would only bend the first."""
    points, most = point_set.points, point_set.n - 1
    if point_set.is_table or sparse.issparse(points):
        return most
    some = points[scattered(point_set.n, _PROBES)] - points[0]
    squares = np.linalg.eigvalsh(some @ some.T)
    if squares[-2] > _THIN**2 * squares[-1]:
        return most
    return most if numerical_rank(points, np.ones(point_set.n)) > 1 else 1


class FreeEmbedder(Embedder):
    """Places a new row by weights on its nearest fitted points."""

    _factors = _takes_distances = True

    def nearest_fitted(self, X: Any, k: int) -> Neighbours:
        """The k nearest points to rows in the fitted metric. A copy is at the distance 0."""
        queries = self._space.as_queries(X)
        found = self._space.nearest(min(k, self._space.n), queries)
        found.squared_distances[self._copies(queries, self._space, found.indices[:, 0]), 0] = 0
        return found

    def _keep(self, point_set: PointSet, solution: tuple[Any, ...]) -> Floats:
        _, coordinates, pieces = Coordinates(*solution)
        self._note_pieces(point_set, structure_of(point_set, self.graph_).pieces, pieces)
        self._space, self._piece_of = point_set.space, np.zeros(point_set.n, dtype=np.int32)
        for piece, members in enumerate(pieces.members if pieces else []):
            self._piece_of[members] = piece
        self.pieces_ = self._piece_of[point_set.in_table.point_of]
        return np.array(coordinates, dtype=float)[:, : self.n_components]

    def _on_all_rows(self, points: PointSet, rows: Rows) -> Floats:
        picture = super()._on_all_rows(points, rows)
        if points.whole is not None:
            self.pieces_ = self.pieces_[rows.distinct.rows][rows.distinct.point_of]
            for piece, group in enumerate(rows.groups(rows.apart), self._piece_of.max() + 1):
                self.pieces_[group] = piece
        return picture

    def _note_pieces(self, point_set: PointSet, count: int, solved: PieceSpectra | None) -> None:
        if count == 1:
            return
        if self.radius is not None:
            remedy = "A larger radius would connect it."
        elif (k := point_set.connecting_k()) is None:
            remedy = f"No k up to {WIDEST_SEARCH} connects it."
        else:
            remedy = f"The smallest k that connects it is {k:,}."
        if self.radius is None:
            # Groups of more than k replicates show only in a wider search.
            point_set.note(*replicate_notes(point_set, min(WIDEST_SEARCH, point_set.n - 1)))
        effect = (
            "Each is embedded by itself, and pieces that are near in the data are set near each "
            "other, but the gaps have no scale. The eigenvalues are the largest piece's."
            if solved and len(solved.members) > 1
            else "Each has its own zero eigenvalue, so with repair off they collapse to dots."
        )
        point_set.note(warning("pieces", f"The graph is in {count:,} pieces. {effect} {remedy}"))

    def _place(self, X: Any) -> Floats:
        queries = self._space.as_queries(X)
        return self._place_among(queries, self._space.nearest(self.n_neighbors_, queries))

    def _place_rest(self, points: PointSet, rows: Integers) -> Floats:
        found = _nearest_fitted(points, rows, self.n_neighbors_).first(self.n_neighbors_)
        self.pieces_[rows] = self._piece_of[found.indices[:, 0]]
        return self._place_among(points.space.as_queries(points.table.points[rows]), found)

    def _place_among(self, queries: Any, found: Neighbours) -> Floats:
        # Gaps between pieces are arbitrary, so only neighbours in the nearest one's piece count.
        piece = self._piece_of[found.indices]
        usable = piece == piece[:, :1]
        starts = np.concatenate([[0], np.cumsum(usable.sum(axis=1))])
        graph = Graph(starts, found.indices[usable], found.squared_distances[usable])
        weights = sparse.csr_array(
            (self._new_weights(queries, graph), graph.targets, starts), (graph.n, self._space.n)
        )
        placed = self._from_averages(weights @ self._coordinates, piece[:, 0])
        return self._with_known_rows(placed, queries, self._space, found.indices[:, 0])

    def _new_weights(self, queries: Any, graph: Graph) -> Floats:
        """One weight for each edge from a new row to a fitted point."""
        raise NotImplementedError

    def _from_averages(self, averages: Floats, piece: Integers) -> Floats:
        """New rows' coordinates, from the weighted means of their neighbours in `piece`."""
        return averages


@stage("neighbours of the rest", serves=lambda found, k: found.k >= k)
def _nearest_fitted(part: PointSet, rows: Integers, k: int) -> Neighbours:
    return part.space.nearest_to(part.table.points[rows], min(max(k, part.width), part.n))
