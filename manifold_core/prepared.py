"""A data set made ready to fit: scaled, keyed for the cache, and perhaps sampled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import check_array

from manifold_core.arrays import Floats, Integers, seeded_sample
from manifold_core.cache import Key, StageCache, digest
from manifold_core.data.dataset import Dataset
from manifold_core.data.prepare import Preparation, Preparer
from manifold_core.errors import SettingError
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.graph.rows import Rows, choose_rows
from manifold_core.graph.spaces import from_sparse
from manifold_core.labels import class_numbers, label_column
from manifold_core.parameters import MAX_AXES
from manifold_core.runtime.cost import CostEstimate
from manifold_core.scores.quality import MAX_SCORED
from manifold_core.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

# Small data are searched wide at once, so that no move of the k slider searches again.
_WIDE_SEARCH, _WIDE_SEARCH_CELLS = 100, 1_000_000
_RADIUS_PROBES = 200

CACHE = StageCache()
"""Shared by all visitors. Keys hold a digest of the data, so only its owner can reach an entry."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """A data set, ready to fit."""

    dataset: Dataset
    preparer: Preparer
    X: Floats
    data_key: str
    """The digest of the data as they were before preparation."""
    cache: StageCache
    sample: int | None = None
    """How many rows to fit, the rest being placed; 0 for all. None leaves it to `embed`."""
    metric: str = "euclidean"
    """How the distance between two rows of X is measured, in fits and scores alike."""

    @property
    def key(self) -> str:
        return f"{self.data_key} {self.preparer.preparation} {self.metric}"

    def measured(self, metric: str) -> "Prepared":
        """The same data under `metric`. A table of distances needs none, and keeps its own."""
        if self.dataset.distances and metric not in ("euclidean", "precomputed"):
            raise SettingError(f"These data are distances already, so {metric} does not apply.")
        if self.dataset.distances or metric == self.metric:
            return self
        return replace(self, metric=metric)

    @cached_property
    def whole_key(self) -> Key:
        """All that a scored fit depends on, apart from its settings."""
        labels, truth = self.dataset.labels, self.dataset.truth
        classes = None if labels is None else digest(class_numbers(labels, len(labels)))
        return self.key, self.sample, None if truth is None else digest(truth), classes

    @property
    def n_rows(self) -> int:
        return int(self.X.shape[0])

    @property
    def notes(self) -> list[str]:
        return [*self.dataset.notes, *self.preparer.notes_]

    def feature_names(self, component: str = "PC") -> list[str]:
        """A name for each column of X."""
        names, kept = self.dataset.feature_names, self.preparer.columns_
        if self.preparer.axes_ is not None:
            return [f"{component} {axis + 1}" for axis in range(self.X.shape[1])]
        return names if kept is None else [names[column] for column in kept]

    def scoring_notes(self, true_proportions: bool) -> list[str]:
        """What a reader of the scores should know."""
        notes = []
        if self.preparer.preparation.standardise:
            notes.append("The features are standardised.")
        if self.point_set().n > MAX_SCORED:
            notes.append(f"Scores are measured on a seeded sample of {MAX_SCORED:,} points.")
        if self.metric in ("cosine", "correlation"):
            notes.append(f"Neighbours and scores use the {self.metric} distance.")
        if true_proportions:
            notes.append("Pictures and scores are in true proportions.")
        return notes

    def point_set(self, axes: int = MAX_AXES) -> PointSet:
        """The points that are fitted."""
        width = min(_WIDE_SEARCH, _WIDE_SEARCH_CELLS // self.n_rows)
        codes = self.preparer.codes_
        whole = PointSet(
            self.X,
            self.cache,
            key=self.key,
            axes=axes,
            width=width,
            metric=self.metric,
            codes=codes,
        )
        return whole if self.sample is None else whole.sampled(self.sample)

    def rows(self) -> Rows:
        """The copies, codes and far groups, with nothing left out or set apart."""
        return choose_rows(self.point_set(), repair=False)[0]

    def only(self, rows: Integers, cache: StageCache, *, labelled: bool = False) -> "Prepared":
        """Some prepared rows, without true coordinates, and without labels unless asked."""
        distances = self.metric == "precomputed"
        X = self.X[rows][:, rows] if distances else self.X[rows]
        labels = self.dataset.labels if labelled else None
        bare = Dataset("", X, [], [], None if labels is None else labels[rows], distances=distances)
        # In prepared rows, a code no longer shows, and a true zero may look like one.
        preparer = Preparer(Preparation()).fit(X, codes=self.preparer.codes_[rows])
        return Prepared(bare, preparer, X, digest(X), cache, metric=self.metric)

    def typical_radius(self) -> float:
        """The median distance to the tenth neighbour, over a few points, as all may be many."""
        return _typical_radius(self.point_set())

    def cost_estimate(self, settings: Sequence[Settings], fits: int = 1) -> CostEstimate:
        """What fitting every row with each of `settings`, `fits` times over, would involve."""
        k = max(one.method_info.costs_like(one.n_neighbors) for one in settings)
        free = any(one.method_info.factors for one in settings)
        whole = replace(self, sample=0).point_set()
        return CostEstimate(whole.n, whole.X.shape[1], whole.dimension, k, free, fits)

    def affordable(self, settings: Sequence[Settings], fits: int = 1) -> "Prepared":
        """With the smallest sample that any of these methods would take, if nobody has decided."""
        if self.sample is not None or not all(one.method_info.places_new for one in settings):
            return self
        whole = self.point_set()
        sizes = [size for one in settings if (size := one.estimator().sample_size(whole, fits))]
        return replace(self, sample=min(sizes)) if sizes else self


@stage("typical radius")
def _typical_radius(point_set: PointSet) -> float:
    space = point_set.space
    probes = space.points[seeded_sample(space.n, _RADIUS_PROBES)]
    found = space.nearest(min(11, space.n), probes)  # Each finds itself first.
    return float(np.sqrt(np.median(found.squared_distances[:, -1])))


def cached(
    name: str,
) -> Callable[[Callable[Concatenate[Prepared, P], T]], Callable[Concatenate[Prepared, P], T]]:
    """As `@stage`, for a function of prepared data and of hashable, positional arguments."""

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        @wraps(function)
        def with_cache(prepared: Prepared, /, *args: Any) -> T:
            key = name, with_cache, prepared.whole_key, args
            return prepared.cache.get(key, lambda: function(prepared, *args))

        return with_cache

    return decorate


def prepare(
    dataset: Any,
    preparation: Preparation | None = None,
    cache: StageCache = CACHE,
    sample: int | None = None,
) -> Prepared:
    """Scale the data, and key them for the cache.

    Parameters
    ----------
    dataset : a data set, or anything that `load` takes, such as a DataFrame or an array.
    preparation : the steps. Without any, data in mixed units are standardised.
    cache : where the stages of its fits are kept; by default, one cache for the whole process.
    sample : how many rows to fit, the rest being placed; 0 fits all. None fits all unless that
        would take minutes or gigabytes.

    Examples
    --------
    >>> prepare(np.eye(5), Preparation(pca=3)).X.shape
    (5, 3)
    """
    if not isinstance(dataset, Dataset):
        from manifold_core.data.load import load

        dataset = load(dataset)
    steps = preparation or Preparation(standardise=dataset.mixed_units)
    if dataset.distances and steps != Preparation():
        raise SettingError("These data are distances, not features, so they take no preparation.")
    key, metric = digest(dataset.X), "precomputed" if dataset.distances else "euclidean"

    def apply() -> tuple[Preparer, Floats | None]:
        no_codes = np.zeros(len(dataset.X)) if dataset.distances else None
        preparer = Preparer(steps).fit(dataset.X, codes=no_codes)
        # The data themselves take no room in the cache.
        return preparer, None if steps == Preparation() else preparer.transform(dataset.X)

    preparer, X = cache.get(("preparation", key, steps, metric), apply)
    return Prepared(dataset, preparer, dataset.X if X is None else X, key, cache, sample, metric)


def as_given(X: ArrayLike, metric: str, labels: ArrayLike | None = None) -> Prepared:
    """Whatever an estimator's `fit` takes, unscaled and with a cache of its own."""
    rows = check_array(X, "csr", dtype=np.float64, ensure_min_samples=2)
    if sparse.issparse(rows):
        rows = from_sparse(rows, metric)
    column = None if labels is None else label_column(labels, rows.shape[0])
    dataset = Dataset("", rows, [], [], column, distances=metric == "precomputed")
    return prepare(dataset, cache=StageCache()).measured(metric)
