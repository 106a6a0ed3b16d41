"""The one path of every fit: choose the rows, run the method's three steps, put every row back."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from manifold_core.arrays import Floats, Integers, Mask, chunks, scattered
from manifold_core.errors import DataError, SettingError
from manifold_core.graph.classes import supervision
from manifold_core.graph.construction import chosen_neighbours, usable_k
from manifold_core.graph.edges import Graph, Weights
from manifold_core.graph.point_set import PointSet
from manifold_core.graph.rows import Rows, choose_rows, gaps_to, row_notes
from manifold_core.graph.spaces import DENSE_CELLS, REDUCE_FIRST, Space, canonical, in_metric
from manifold_core.methods.margin import Margin, margin_for
from manifold_core.parameters import PARAMETERS, check
from manifold_core.pickling import Versioned
from manifold_core.runtime.cost import CostEstimate

# A model that places new rows by a formula keeps only this many fitted rows, for `far_rows`.
_REMEMBERED_ROWS = 1000
# Far new rows often share a cause, such as other units, so each is judged as if it were in a group
# of this size. A group counts as far at a smaller gap than a lone row does.
_NEW_GROUP = 3


class TooManyAxes(SettingError):
    """The target dimension exceeds the `available` axes, whose number a fit may only then find."""

    available: int


def require_axes(asked: int, available: int, reason: str) -> None:
    if asked > available:
        error = TooManyAxes(
            f"n_components must be between 1 and {available}, not {asked}: {reason}."
        )
        error.available = available
        raise error


class Embedder(Versioned, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A method in three steps: `neighbours`, `weights` and `solve`. A subclass may replace any.

    The steps themselves are never cached, only the stages that they call, so an override always
    runs and its result is always used.
    """

    # These are the values for a method that does not take them as parameters.
    n_components: int
    n_neighbors: int = 0
    radius: float | None = None
    metric: str = "euclidean"
    repair: bool = False
    sample: int | None = None
    supervised: bool = False

    _factors = False
    """Whether it solves with an n × n matrix, which makes large data slow."""
    _takes_distances, _takes_sparse = False, True
    """Whether it copes with a `DistanceTable`, and with `SparsePoints`."""
    _merges_copies = True
    """Whether it fits the distinct points, and not every row."""
    _is_symmetric = False
    """Whether its graph and W are symmetric. A copy of a row then has no weights of its own."""
    _keeps_points = True
    """Whether it places new rows by the fitted ones, so that `fit` must copy them."""
    _places_new = True
    """Whether it can place rows that it was not fitted on."""
    _is_linear = False
    """Whether it is a linear map, which projects far rows. Other methods draw them in a margin."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        table = self.metric == "precomputed"
        tags.input_tags.pairwise = tags.input_tags.positive_only = table
        tags.input_tags.sparse = not table
        tags.target_tags.required = bool(self.supervised)
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Embed the rows of X. Only a supervised method looks at `y`."""
        self._check_metric(self.metric)
        rows = validate_data(
            self,
            X,
            accept_sparse="csr",
            dtype=np.float64,
            ensure_min_samples=2,
            copy=self._keeps_points,
        )
        return self.fit_point_set(PointSet(rows, metric=self.metric), y)

    def fit_point_set(self, point_set: PointSet, y: ArrayLike | None = None) -> Self:
        """Like `fit`, but reusing every stage that `point_set` has already computed."""
        whole = point_set.whole or point_set
        self._check(whole)

        # Choose the rows.
        if point_set.sample is None:
            point_set = point_set.sampled(self.sample_size(point_set))
        self._check_size(point_set)
        labels, unlabelled, label_notes = self._labels(y, whole)
        rows, points = choose_rows(
            point_set,
            usable_k(point_set.copy(), self._k),
            searches=bool(self.n_neighbors) and self.radius is None and not self.supervised,
            repair=self.repair,
            linear=self._is_linear,
            unlabelled=unlabelled,
        )
        points = points.copy()
        points.labels = None if labels is None else labels[rows.fitted.rows]
        points.far_groups = rows.groups((rows.codes == 0) & self.repair)
        points.note(*row_notes(rows, merges_copies=self._merges_copies, fate=self._far_fate()))
        points.note(*label_notes)

        # Run the recipe on them.
        self.rows_, self.distinct_, self.left_out_ = rows, rows.fitted, rows.left_out
        self._coordinates = self._embed(points, labels)

        # Put every row back.
        self.embedding_ = self._on_all_rows(points, rows)
        self._fitted_rows = self._remembered(points, rows)
        self.notes_, self._n_features_out = points.notes, self.n_components
        return self

    def neighbours(self, point_set: PointSet, y: ArrayLike | None) -> Graph:
        """Which points are joined. `y` has one label for each point, as `point_set.labels` has."""
        raise NotImplementedError

    def graph_of(self, point_set: PointSet, chosen: ArrayLike) -> Graph:
        """The method's graph, if row i of `chosen` lists the numbers of point i's neighbours."""
        graph = chosen_neighbours(point_set, chosen)
        return graph.undirected() if self._is_symmetric else graph

    def weights(self, point_set: PointSet, graph: Graph) -> Weights:
        """A weight for each edge, as from `graph.weighted(values)`."""
        raise NotImplementedError

    def solve(self, point_set: PointSet, weights: Weights) -> tuple[Any, ...]:
        """The eigenvalues, and then the free coordinates or the linear map."""
        raise NotImplementedError

    def _embed(self, points: PointSet, row_labels: NDArray[Any] | None) -> Floats:
        """The coordinates of the points. Another library's method replaces all of this."""
        graph = self.neighbours(points, points.labels)
        weights = self.weights(points, graph)
        solution = self.solve(points, weights)

        self.graph_, self.eigenvalues_, self.t_ = weights.graph, np.array(solution[0]), weights.t
        self.weights_ = points.in_table.on_all_rows(weights.matrix(), copy=not self._is_symmetric)
        if self.n_neighbors:
            self.n_neighbors_ = min(self.n_neighbors, points.n - 1)
        return self._keep(points, solution)

    def _keep(self, point_set: PointSet, solution: tuple[Any, ...]) -> Floats:
        """Keep what `transform` needs, and return the points' coordinates."""
        raise NotImplementedError

    def _on_all_rows(self, points: PointSet, rows: Rows) -> Floats:
        """The coordinates of every row of the table, from those of the fitted points.

        Copies share a position, and far rows that were set apart go in a margin. Rows outside a
        sample, or without a label, are placed as new rows would be.
        """
        self._margin: Margin | None = None
        picture = self._coordinates[rows.fitted.point_of]
        if points.whole is None:
            return picture
        firsts = rows.distinct.rows
        rest = firsts[rows.fitted.point_of[firsts] < 0]
        if not self._is_linear and rows.apart.any():
            self._margin = margin_for(points, rows, self._coordinates)
            picture[self._margin.rows], rest = self._margin.picture, rest[~rows.apart[rest]]
        if len(rest):
            picture[rest] = self._moved_to_margin(
                points.table.points[rest], self._place_rest(points, rest)
            )
        return picture[firsts][rows.distinct.point_of]

    def sample_size(self, point_set: PointSet, fits: int = 1) -> int:
        """How many points to fit, or 0 for all. Every automatic sample is decided here."""
        if self.sample is not None or not (self._factors and self._places_new):
            return self.sample or 0
        (n, features), k = point_set.points.shape, self.costs_like(self._k)
        estimate = CostEstimate(n, features, point_set.dimension, k, free=True, fits=fits)
        return estimate.sample if estimate.too_large else 0

    @staticmethod
    def costs_like(k: int) -> int:
        """The k at which LLE takes about as long as this method does at `k`."""
        return k

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Floats:
        """Embed the rows of X and return their coordinates."""
        return self.fit(X, y).embedding_.copy()

    def transform(self, X: ArrayLike) -> Floats:
        """Place rows in the fitted embedding. A training row gets its own coordinates."""
        return np.concatenate(
            [self._moved_to_margin(rows, self._place(rows)) for rows in self._new_rows(X)]
        )

    def far_rows(self, X: ArrayLike) -> Mask:
        """Which rows lie too far from the fitted data for their place to mean anything."""
        gaps = [gaps_to(self._fitted_rows, rows) for rows in self._new_rows(X)]
        return np.concatenate(gaps) > self.rows_.scale.far_gap(_NEW_GROUP)

    def _place(self, X: Any) -> Floats:
        raise self._cannot_place()

    def _place_rest(self, points: PointSet, rows: Integers) -> Floats:
        """Place those `rows` of the table that were not fitted."""
        return self._place(points.table.points[rows])

    def _moved_to_margin(self, X: Any, placed: Floats) -> Floats:
        """`placed`, but with the rows of X that belong with a far group moved to the margin."""
        return placed if self._margin is None else self._margin.take_in(X, placed)

    def _new_rows(self, X: ArrayLike) -> Iterator[Any]:
        """Check X, and yield it in blocks, in the fitted metric. Only a sparse fit stays sparse."""
        check_is_fitted(self, "embedding_")
        table = self._metric == "precomputed"
        rows = validate_data(
            self,
            X,
            accept_sparse=False if table else "csr",
            dtype=np.float64,
            reset=False,
            ensure_non_negative=table,
        )
        if self._sparse:
            yield in_metric(canonical(rows), self._metric)
        elif sparse.issparse(rows):
            for part in chunks(rows.shape[0], rows.shape[1], DENSE_CELLS):
                yield in_metric(rows[part].toarray(), self._metric)
        else:
            yield in_metric(rows, self._metric)

    def _with_known_rows(self, placed: Floats, X: Any, space: Space, closest: Integers) -> Floats:
        """Give each row of X that copies its `closest` fitted point that point's coordinates."""
        known = self._copies(X, space, closest)
        placed[known] = self._coordinates[closest[known]]
        return placed

    def _copies(self, X: Any, space: Space, closest: Integers) -> Mask:
        tolerance = self.distinct_.tolerance * (1 + 1e-9)
        return space.paired_squared_distances(X, closest) <= tolerance**2

    def _remembered(self, points: PointSet, rows: Rows) -> Space:
        """The rows that `far_rows` measures from. Far groups count, and missing codes do not."""
        if self._keeps_points and not rows.far.any():
            return points.space
        some = rows.fitted.rows[
            scattered(points.n, points.n if self._keeps_points else _REMEMBERED_ROWS)
        ]
        some = np.concatenate([some, np.flatnonzero(rows.far)])
        return points.table.take(some[rows.codes[some] == 0])

    def _labels(
        self, y: ArrayLike | None, whole: PointSet
    ) -> tuple[NDArray[Any] | None, Mask | None, list[str]]:
        """A label for each row and, in a supervised fit, the rows without one and the notes."""
        if self.supervised:
            if y is None:
                # The last clause is the one that scikit-learn's checks look for.
                raise DataError(
                    f"{self._title} needs class labels, and these data have none: it requires y to "
                    "be passed, but the target y is None."
                )
            return supervision(y, whole.distinct, merged=self._merges_copies)
        # scikit-learn may pass any y to an unsupervised fit, so one that is no column of labels is
        # ignored. Only a subclass's own `neighbours` would read it.
        try:
            labels = np.asarray(y)
        except ValueError:
            return None, None, []
        return labels if labels.shape[:1] == (whole.table.n,) else None, None, []

    def _far_fate(self) -> str:
        """The sentence that tells the user what this method does with far rows."""
        if not self.repair:
            return "Such rows may take an axis, and squeeze the others together."
        if self._is_linear:
            return "They may be a finding or a fault, so they were kept."
        return "They may be a finding or a fault, so they are drawn apart; the gap has no scale."

    @property
    def _k(self) -> int:
        """The k by which far rows and costs are judged: the default, for a method without one."""
        return self.n_neighbors or int(PARAMETERS["n_neighbors"].default)

    @property
    def _title(self) -> str:
        return type(self).__name__

    def _check(self, whole: PointSet) -> None:
        for name, value in self.get_params().items():
            check(name, value)
        self._check_metric(whole.metric)
        self.n_features_in_, self._metric = whole.X.shape[1], whole.metric
        self._sparse = sparse.issparse(whole.X)
        if self._sparse and not self._takes_sparse:
            raise DataError(
                f"This method needs dense data, and these are too large. {REDUCE_FIRST}"
            )

    def _check_size(self, point_set: PointSet) -> None:
        """Refuse, before any work, points that the method cannot take."""
        if point_set.whole is not None and not self._places_new:
            raise self._cannot_place()

    def _cannot_place(self) -> SettingError:
        return SettingError(
            f"{self._title} cannot place rows after a fit, so it needs all of them."
        )

    def _check_metric(self, metric: str) -> None:
        if self.metric not in ("euclidean", metric):
            raise SettingError(f"The points were prepared for metric={metric!r}.")
        if metric == "precomputed" and not self._takes_distances:
            raise SettingError(
                f"{self._title} needs features, not a table of distances. LLE, Modified LLE and "
                "Laplacian Eigenmaps take distances."
            )
