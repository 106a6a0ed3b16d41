"""A data set made ready to fit: scaled, keyed for the cache, and perhaps sampled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from manifold_core.arrays import Floats, seeded_sample
from manifold_core.cache import StageCache, digest
from manifold_core.data.dataset import Dataset
from manifold_core.data.prepare import Preparation, Preparer
from manifold_core.errors import SettingError
from manifold_core.graph.point_set import PointSet
from manifold_core.methods.fitted_rows import automatic_sample
from manifold_core.parameters import MAX_AXES
from manifold_core.runtime.cost import CostEstimate
from manifold_core.scores.quality import (
    MAX_SCORED,
)
from manifold_core.settings import Settings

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
    def truth_key(self) -> str | None:
        return None if self.dataset.truth is None else digest(self.dataset.truth)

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
        width = min(_WIDE_SEARCH, _WIDE_SEARCH_CELLS // len(self.X))
        whole = PointSet(
            self.X,
            self.cache,
            key=self.key,
            axes=axes,
            width=width,
            metric=self.metric,
            unprepared=self.dataset.X,
        )
        return whole.sampled(self.sample)

    def typical_radius(self) -> float:
        """The median distance to the tenth neighbour, over a few points, as all may be many."""
        point_set = self.point_set()
        space = point_set.space

        def measure() -> float:
            probes = space.points[seeded_sample(space.n, _RADIUS_PROBES)]
            found = space.nearest(min(11, space.n), probes)  # Each finds itself first.
            return float(np.sqrt(np.median(found.squared_distances[:, -1])))

        return point_set.stage(("typical radius",), measure)

    def cost_estimate(self, settings: Sequence[Settings], fits: int = 1) -> CostEstimate:
        """What fitting every row with each of `settings`, `fits` times over, would involve."""
        k = max(one.method_info.costs_like(one.n_neighbors) for one in settings)
        free = any(one.method_info.factors for one in settings)
        whole = replace(self, sample=0).point_set()
        return CostEstimate(whole.n, whole.X.shape[1], whole.dimension, k, free, fits)

    def affordable(self, settings: Sequence[Settings], fits: int = 1) -> "Prepared":
        """With a sample, if nobody has decided and a free method's factor would be too large."""
        if self.sample is not None or not all(one.method_info.places_new for one in settings):
            return self
        sample = automatic_sample(self.cost_estimate(settings, fits))
        return replace(self, sample=sample) if sample else self


def prepare(
    dataset: Any,
    preparation: Preparation | None = None,
    cache: StageCache = CACHE,
    sample: int | None = None,
) -> Prepared:
    """Takes a data set, or anything that `load` takes, such as a DataFrame or an array.

    Without a `preparation`, data in mixed units are standardised and others left alone.
    """
    if not isinstance(dataset, Dataset):
        from manifold_core.data.load import load

        dataset = load(dataset)
    steps = preparation or Preparation(standardise=dataset.mixed_units)
    key = digest(dataset.X)
    if steps == Preparation():
        metric = "precomputed" if dataset.distances else "euclidean"
        preparer = Preparer(steps).fit(dataset.X)
        return Prepared(dataset, preparer, dataset.X, key, cache, sample, metric)
    if dataset.distances:
        raise SettingError("These data are distances, not features, so they take no preparation.")

    def apply() -> tuple[Preparer, Floats]:
        preparer = Preparer(steps).fit(dataset.X)
        return preparer, preparer.transform(dataset.X)

    return Prepared(dataset, *cache.get(("preparation", key, steps), apply), key, cache, sample)
