"""A method's own graph, laid out with repulsion (Böhm, Berens and Kobak, 2022)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.linalg import orthogonal_procrustes
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from manifold_core.arrays import Floats, Mask, chunks
from manifold_core.errors import SettingError
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.graph.search import Neighbours
from manifold_core.methods.free import FreeEmbedder
from manifold_core.notes import remark
from manifold_core.parameters import PARAMETERS
from manifold_core.pickling import Versioned
from manifold_core.solvers.repulsion import MAX_AXES, repelled

# Attraction is multiplied by this as the strength nears 0, and by 1 at full strength, as in t-SNE.
_MOST_EXAGGERATION = 16.0
# Strong attraction gives the picture of Laplacian Eigenmaps, whatever the method. Below this
# strength the layout is blended with the method's own picture, so that the slider has no jump.
_BLENDED_BELOW = 0.3
# A new row goes to the geometric median of some neighbours, found by Weiszfeld's iteration.
_MEDIAN_NEIGHBOURS, _MEDIAN_STEPS = 10, 10
# These attributes are copied from the fitted method.
_SHARED = (
    "weights_",
    "graph_",
    "rows_",
    "distinct_",
    "pieces_",
    "added_edges_",
    "left_out_",
    "n_neighbors_",
)


class Spread(Versioned, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Open a method's spikes into clusters, by adding the repulsion that its eigenproblem lacks.

    The method's |W|, with rows scaled to sum to 1 and then made symmetric, is laid out under
    t-SNE's objective, starting from the method's picture. The result has no spectrum, and its
    gaps and cluster sizes mean little.

    Parameters
    ----------
    estimator : a method with free coordinates, such as `LLE()` or `LaplacianEigenmaps()`.
    strength : from 0, the method's own picture, to 1. Attraction is multiplied by 16¹⁻ˢ.
    random_state : seeds the nudge that parts points which start on the same spot.

    Attributes
    ----------
    embedding_ : the coordinates, with one row for each row of X.
    estimator_ : the fitted method, with its own picture and eigenvalues.
    eigenvalues_ : the method's, and only at the strength 0.
    weights_, left_out_, n_neighbors_, pieces_, added_edges_ : those of the fitted method.
    notes_ : a sentence for each thing that was adjusted, with a `kind` and a `level`.

    Examples
    --------
    >>> from manifold_core import LLE
    >>> X = np.random.default_rng(0).normal(size=(40, 5))
    >>> Spread(LLE(), strength=0.5).fit_transform(X).shape
    (40, 2)
    """

    def __init__(self, estimator: Any, strength: float = 1.0, random_state: int = 0) -> None:
        self.estimator = estimator
        self.strength = strength
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Embed the rows of X."""
        estimator = self._unfitted()
        rows = self._rows(X, reset=True)
        return self.fit_point_set(PointSet(rows.copy(), metric=estimator.metric), y)

    def fit_point_set(self, point_set: PointSet, y: ArrayLike | None = None) -> Self:
        """Like `fit`, but reusing every stage that `point_set` has already computed."""
        self.estimator_ = own = self._unfitted().fit_point_set(point_set, y)
        self.n_features_in_, self._n_features_out = own.n_features_in_, own.n_components
        self.__dict__.update({name: value for name, value in vars(own).items() if name in _SHARED})
        if not self.strength:
            self.embedding_, self.eigenvalues_ = own.embedding_, own.eigenvalues_
            self.notes_ = own.notes_
            return self

        rows, point_of = own.distinct_.rows, own.distinct_.point_of
        weights, start = own.weights_[rows][:, rows], own.embedding_[rows]
        self._coordinates = _laid_out(point_set, weights, start, self.strength, self.random_state)
        self._margin = own._margin and own._margin.beside(self._coordinates)
        self.embedding_ = self._coordinates[point_of]
        if len(rest := np.flatnonzero(point_of < 0)):
            self.embedding_[rest] = self._place(point_set.table.points[rest])
        self.__dict__.pop("eigenvalues_", None)
        text = (
            "Spread has laid the method's graph out with repulsion, as t-SNE does. The picture is "
            "no longer the method's own, and its gaps and cluster sizes mean little."
        )
        self.notes_ = [remark("spread", text), *own.notes_]
        return self

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Floats:
        """Embed the rows of X and return their coordinates."""
        return self.fit(X, y).embedding_.copy()

    def transform(self, X: ArrayLike) -> Floats:
        """Place rows among their nearest fitted rows. A training row gets its own coordinates."""
        rows = self._rows(X)
        if not self.strength:
            return np.asarray(self.estimator_.transform(rows))
        return np.concatenate([self._place(block) for block in self.estimator_._new_rows(rows)])

    def far_rows(self, X: ArrayLike) -> Mask:
        """The rows that lie too far from the fitted data for their place to mean anything."""
        rows = self._rows(X)
        return self.estimator_.far_rows(rows)

    def _rows(self, X: ArrayLike, *, reset: bool = False) -> Any:
        if not reset:
            check_is_fitted(self, "embedding_")
        return validate_data(self, X, reset=reset, dtype=np.float64, accept_sparse="csr")

    def _unfitted(self) -> Any:
        if not PARAMETERS["spread"].allows(self.strength):
            raise SettingError(f"strength must be a number from 0 to 1, not {self.strength!r}.")
        if not isinstance(self.estimator, FreeEmbedder):
            raise SettingError(
                "Spread needs a method that gives each point free coordinates from a graph, such "
                f"as LLE() or LaplacianEigenmaps(), not {self.estimator!r}."
            )
        if self.strength and self.estimator.n_components > MAX_AXES:
            raise SettingError(
                f"Spread lays out at most {MAX_AXES} axes, not {self.estimator.n_components}."
            )
        return clone(self.estimator)

    def _place(self, X: Any) -> Floats:
        found = self.estimator_.nearest_fitted(X, _MEDIAN_NEIGHBOURS)
        placed = _among_neighbours(found, self._coordinates)
        return placed if self._margin is None else self._margin.take_in(X, placed)


@stage("spread")
def _laid_out(
    point_set: PointSet, weights: sparse.csr_array, start: Floats, strength: float, seed: int
) -> Floats:
    start = start - start.mean(axis=0)
    layout = repelled(weights, start, _MOST_EXAGGERATION ** (1 - strength), seed)
    layout = layout @ orthogonal_procrustes(layout, start)[0]
    share = min(1.0, strength / _BLENDED_BELOW)
    return share * layout / layout.std() + (1 - share) * start / (start.std() or 1.0)


def _among_neighbours(found: Neighbours, points: Floats) -> Floats:
    """The geometric median of each row's neighbours, weighted by their nearness in the input.

    A mean would put a row whose neighbours lie in two clusters into the gap between them.
    """
    placed = points[found.indices[:, 0]]
    new = np.flatnonzero(found.squared_distances[:, 0] > 0)
    for part in chunks(len(new), found.k * points.shape[1]):
        rows = new[part]
        around, squared = points[found.indices[rows]], found.squared_distances[rows]
        nearness = (squared[:, :1] / squared) ** 2
        weights = nearness
        for _ in range(_MEDIAN_STEPS):
            at = np.einsum("ij,ijk->ik", weights, around) / weights.sum(axis=1, keepdims=True)
            weights = nearness / (np.linalg.norm(around - at[:, None], axis=2) + 1e-3)
        placed[rows] = at
    return placed
