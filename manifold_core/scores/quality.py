"""How well an embedding keeps neighbourhoods."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from manifold_core.arrays import Floats, Integers, Mask, chunks
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.graph.search import Neighbours

SCORED_NEIGHBOURS = 10
MAX_SCORED = 2000
MARK = 0.01
"""About the width of a drawn point, as a share of an axis."""
_BLOCK = 64


@dataclass(frozen=True)
class Scorer:
    """The input's side of the scores, worked out once for all embeddings of it.

    With r(i, j) the rank of j by distance from i, trustworthiness is 1 less the scaled sum of
    r − K, in the input, over each point's K nearest in the picture (Venna and Kaski, 2001).
    Continuity swaps the two spaces. Recall is the share of the K nearest that both agree on.
    """

    sample: Integers
    """The distinct points that are scored: all, or a seeded sample that stands for them."""
    ranks: Integers
    nearest: Integers
    draws: Integers
    """Which random move each point gets. It follows the point, whatever the order of the rows."""

    @property
    def k(self) -> int:
        return int(self.nearest.shape[1])

    def trust_and_recall(self, coordinates: Floats) -> tuple[float, float]:
        """`coordinates` has one row for each distinct point."""
        return self._trust_and_recall(coordinates[self.sample])

    def visible_trust_and_recall(self, coordinates: Floats, span: Floats) -> tuple[float, float]:
        """The same, once each point has moved at random by up to `MARK` of each axis's `span`.

        Points a millionth apart still have an order, but nobody can see it.
        """
        picture = coordinates[self.sample] - coordinates[self.sample].mean(axis=0)
        # The moves are mirrored with the picture, so that flipping an axis changes nothing.
        signs = np.where(((picture / span) ** 3).sum(axis=0) < 0, -1, 1)
        moves = np.random.RandomState(0).uniform(-MARK, MARK, picture.shape)[self.draws]
        return self._trust_and_recall(picture * signs + moves * span)

    def _trust_and_recall(self, picture: Floats) -> tuple[float, float]:
        ranks = np.take_along_axis(self.ranks, nearest_in_picture(picture, self.k), axis=1)
        return self._score(ranks), float(np.mean(ranks <= self.k))

    def continuity(self, coordinates: Floats) -> float:
        """Points that coincide in the picture all take the last of their ranks."""
        picture = coordinates[self.sample]
        ranks = np.empty(self.nearest.shape, dtype=np.intp)
        reach = np.linalg.norm(picture[self.nearest] - picture[:, None], axis=2).max(axis=1)
        reach = reach[:, None] * (1 + 1e-6) + np.spacing(np.abs(picture))
        lowest, highest, columns = picture - reach, picture + reach, picture.T.copy()
        order = KDTree(picture, leafsize=_BLOCK).indices
        for part in chunks(len(order), 1, _BLOCK):
            # Only points near this block can come before one of its true neighbours.
            rows = order[part]
            low, high = lowest[rows].min(axis=0)[:, None], highest[rows].max(axis=0)[:, None]
            near = np.flatnonzero(((columns >= low) & (columns <= high)).all(axis=0))
            squared = cdist(picture[rows], picture[near], "sqeuclidean")
            limits = np.take_along_axis(squared, np.searchsorted(near, self.nearest[rows]), axis=1)
            closer = np.packbits(squared[:, None] <= limits[:, :, None], axis=2)
            ranks[rows] = np.bitwise_count(closer).sum(axis=2, dtype=np.intp) - 1
        return max(0.0, self._score(ranks))

    def _score(self, ranks: Integers) -> float:
        n, k = ranks.shape
        excess = np.maximum(ranks.astype(np.int64) - k, 0).sum()
        return 1.0 - float(2 * excess / (n * k * (2 * n - 3 * k - 1))) if excess else 1.0


@stage("scorer")
def scorer_of(point_set: PointSet) -> Scorer:
    sample = point_set.in_table.point_of[point_set.sampled(MAX_SCORED).in_table.rows]
    squared, n = all_squared_distances(point_set, sample), len(sample)
    draws = np.argsort(np.argsort(squared.sum(axis=1)))
    np.fill_diagonal(squared, -np.inf)
    ranks = np.empty((n, n), dtype=np.int16)
    nearest = np.empty((n, max(1, min(SCORED_NEIGHBOURS, (n - 1) // 2))), dtype=np.int32)
    for rows in chunks(n, n):
        order = np.argsort(squared[rows], axis=1)
        np.put_along_axis(ranks[rows], order, np.arange(n, dtype=np.int16)[None], axis=1)
        nearest[rows] = order[:, 1 : nearest.shape[1] + 1]
    return Scorer(sample, ranks, nearest, draws)


def only_rounding(coordinates: Floats) -> Mask:
    """The axes along which these points differ by no more than the rounding of a fit."""
    return np.ptp(coordinates, axis=0) <= 1e-9 * np.abs(coordinates).max(axis=0)


def has_features(point_set: PointSet) -> bool:
    """Whether its points are rows of a dense table, and not distances or a sparse matrix."""
    return point_set.metric != "precomputed" and isinstance(point_set.points, np.ndarray)


def all_squared_distances(point_set: PointSet, sample: Integers) -> Floats:
    """Between every two points of the sample."""
    if not has_features(point_set):
        return np.array(point_set.squared_distances(sample))
    # One matrix product, which for many features is far quicker than exact differences.
    chosen = point_set.points[sample]
    chosen -= np.median(chosen[:: max(1, len(sample) // 32)], axis=0)
    norms = np.einsum("ij,ij->i", chosen, chosen)
    squared: Floats = chosen @ chosen.T
    squared *= -2
    squared += norms
    squared += norms[:, None]
    return squared


def nearest_in_picture(coordinates: Floats, k: int) -> Integers:
    """Each point's k nearest others. A collapsed picture has ties, which fall as they may."""
    found = KDTree(coordinates, balanced_tree=False).query(coordinates, k + 1)[1]
    is_self = found == np.arange(len(found))[:, None]
    is_self[~is_self.any(axis=1), -1] = True
    return found[~is_self].reshape(len(found), k)


def local_error(coordinates: Floats, neighbours: Neighbours) -> Floats:
    """For each point, the share of its nearest neighbours that the picture loses."""
    truly = neighbours.first(SCORED_NEIGHBOURS).indices
    shown = nearest_in_picture(coordinates, truly.shape[1])
    return 1 - (truly[:, :, None] == shown[:, None, :]).any(axis=2).mean(axis=1)


def class_agreement(coordinates: Floats, classes: Integers) -> float | None:
    """The share of points whose class is the commonest among their nearest in the picture.

    A class that ties with others for the most votes gets its share of the point. Points of class
    -1 are passed over. None if there is one class, or if no two points share one.
    """
    coordinates, classes = coordinates[classes >= 0], classes[classes >= 0]
    if not 1 < len(np.unique(classes)) < len(classes):
        return None
    k = min(SCORED_NEIGHBOURS, (len(classes) - 1) // 2)
    voters = classes[nearest_in_picture(coordinates, k)]
    votes = (voters[:, :, None] == voters[:, None, :]).sum(axis=2)
    winning = votes == votes.max(axis=1, keepdims=True)
    return float(
        np.mean((winning & (voters == classes[:, None])).sum(axis=1) / winning.sum(axis=1))
    )


def agreement(coordinates: Floats, truth: Floats, sheet_of: NDArray[Any] | None = None) -> float:
    """The worst R², over the true coordinates, of an affine map from the picture onto them.

    Separate sheets have coordinates of their own, so each gets a map of its own. A sheet of so few
    points that any picture would fit it exactly is passed over.
    """
    if sheet_of is not None:
        sheets = (sheet_of == sheet for sheet in np.unique(sheet_of))
        telling = (rows for rows in sheets if rows.sum() > coordinates.shape[1] + 1)
        return min((agreement(coordinates[rows], truth[rows]) for rows in telling), default=1.0)
    unexplained, variance = np.mean(residuals(coordinates, truth) ** 2, axis=0), truth.var(axis=0)
    return float(1 - np.max(unexplained / np.where(variance > 0, variance, 1)))


def residuals(coordinates: Floats, truth: Floats) -> Floats:
    """What the best affine map from the picture leaves of each point's true coordinates."""
    picture, target = coordinates - coordinates.mean(axis=0), truth - truth.mean(axis=0)
    return target - picture @ np.linalg.lstsq(picture, target, rcond=1e-10)[0]
