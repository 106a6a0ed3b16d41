"""Frozen settings in, a result with its notes out, with every stage cached."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.data.dataset import Dataset
from manifold_core.data.offers import Offer
from manifold_core.errors import DataError, SettingError
from manifold_core.graph.edges import Graph
from manifold_core.graph.point_set import PointSet
from manifold_core.graph.rows import Rows
from manifold_core.methods.spread import Spread
from manifold_core.notes import warning, with_level
from manifold_core.parameters import MAX_AXES
from manifold_core.prepared import CACHE as CACHE
from manifold_core.prepared import Prepared as Prepared
from manifold_core.prepared import cached as cached
from manifold_core.prepared import prepare as prepare
from manifold_core.scores.artefacts import artefact_notes
from manifold_core.scores.assess import Scores, score_picture, visible_trust_and_recall
from manifold_core.scores.proportions import correction_for
from manifold_core.scores.quality import (
    SCORED_NEIGHBOURS,
    local_error,
)
from manifold_core.settings import Settings as Settings
from manifold_core.wording import counted, listed


@dataclass(frozen=True, eq=False)
class Result:
    """A fit, with its `coordinates`, `eigenvalues`, `notes` and `scores`."""

    prepared: Prepared
    settings: Settings
    estimator: Any
    correction: Floats
    """Takes the estimator's coordinates to those shown: signs, and true proportions."""
    seconds: float
    """What the stages of this fit took when they were computed."""

    def __repr__(self) -> str:
        (rows, d), dataset = self.coordinates.shape, self.prepared.dataset
        arguments = self.settings.arguments()
        del arguments["method"]
        lines = [
            f"{self.title} of {dataset.name}: {rows:,} × {dataset.X.shape[1]:,} → {rows:,} × {d}",
            ", ".join(f"{name}={value!r}" for name, value in arguments.items()),
        ]
        if self.eigenvalues is not None:
            lines.append(f"Eigenvalues: {', '.join(f'{one:.3g}' for one in self.eigenvalues[:d])}")
        return "\n  ".join([*lines, *map(with_level, self.notes)])

    @property
    def title(self) -> str:
        return self.settings.title

    @cached_property
    def coordinates(self) -> Floats:
        """One row for each row of the data."""
        return self.estimator.embedding_ @ self.correction

    @property
    def notes(self) -> list[str]:
        return [*self._artefacts, *self.estimator.notes_]

    @cached_property
    def _artefacts(self) -> list[Offer]:
        dataset, steps = self.prepared.dataset, self.prepared.preparer.preparation
        return artefact_notes(dataset, steps, self.coordinates, self.rows.apart)

    @property
    def eigenvalues(self) -> Floats | None:
        return getattr(self.estimator, "eigenvalues_", None)

    @property
    def projection(self) -> Floats | None:
        """A linear method's axes, as rows in the prepared space."""
        if not self.settings.method_info.linear:
            return None
        return self.correction.T @ self.estimator.components_

    @property
    def graph(self) -> Graph | None:
        return getattr(self.estimator, "graph_", None)

    @property
    def node_of(self) -> Integers:
        """Each row's node in `graph`, or -1 if it was placed after the fit."""
        return self.rows.fitted.point_of

    @property
    def pieces(self) -> Integers | None:
        return getattr(self.estimator, "pieces_", None)

    @cached_property
    def rows(self) -> Rows:
        """What the fit did with each row."""
        # Coordinates from elsewhere come without a fit.
        return getattr(self.estimator, "rows_", None) or self.prepared.rows()

    @property
    def left_out(self) -> Mask:
        """The rows that took no part in the fit, because they hold a code for "missing"."""
        return self.rows.left_out

    @property
    def far(self) -> Mask:
        """The rows that lie far from all the others, with or without such a code."""
        return self.rows.far

    def flipped(self, signs: Floats) -> "Result":
        """The same result with axis i multiplied by `signs[i]`."""
        mirrored = replace(self, correction=self.correction * signs)
        # A mirror changes no distance, so what has been measured still holds.
        measured = vars(self).keys() & {"scores", "visible_recall", "local_error", "_artefacts"}
        vars(mirrored).update({name: vars(self)[name] for name in measured})
        return mirrored

    @cached_property
    def scores(self) -> Scores:
        dataset, point_set = self.prepared.dataset, self.prepared.point_set()
        return score_picture(point_set, self.coordinates, dataset.labels, dataset.truth, self.far)

    @cached_property
    def visible_recall(self) -> float:
        """The leading score, without waiting for the others."""
        point_set = self.prepared.point_set()
        return visible_trust_and_recall(point_set, self.coordinates, self.far)[1]

    @cached_property
    def local_error(self) -> Floats:
        """The share of each row's nearest neighbours that the picture loses; NaN if placed."""
        point_set = self.prepared.point_set()
        near = point_set.neighbours(min(SCORED_NEIGHBOURS, point_set.n - 1))
        lost = local_error(self.coordinates[point_set.in_table.rows], near)
        return np.append(lost, np.nan)[point_set.in_table.point_of]

    def place(self, X: Any) -> Floats:
        """Coordinates for further rows, given in the data set's own units.

        The columns of a DataFrame or a loaded data set are matched by name, and others by position.
        """
        rows = self._prepared_rows(X)
        with self.settings.method_info.wrapping_errors():
            return np.asarray(self.estimator.transform(rows)) @ self.correction

    def far_rows(self, X: Any) -> Mask:
        """Which further rows lie too far from the fitted ones for their place to mean anything."""
        return self.estimator.far_rows(self._prepared_rows(X))

    def _prepared_rows(self, X: Any) -> Floats:
        return self.prepared.preparer.transform(_in_features_of(self.prepared.dataset, X))

    def far_notes(self, X: Any) -> list[str]:
        far = np.flatnonzero(self.far_rows(X)) + 1
        if not len(far):
            return []
        text = (
            f"{counted(len(far), 'row lies', 'rows lie')} too far from the fitted data to be "
            f"placed reliably (first: row {far[0]:,}). Check the units."
        )
        return [warning("far new rows", text)]


def embed(prepared: Prepared, settings: Settings, axes: int = MAX_AXES) -> Result:
    """Fit a method, reusing the stages that earlier fits of these data have computed.

    Parameters
    ----------
    prepared : the data, from `prepare`.
    settings : the method and its parameters.
    axes : how many axes to solve for at once, so that another target dimension refits nothing.

    Examples
    --------
    >>> from manifold_core.data.builtin import builtin
    >>> result = embed(prepare(builtin("s-curve", 300)), Settings("lpp", n_neighbors=8))
    >>> result.coordinates.shape
    (300, 2)
    """
    prepared = prepared.measured(settings.metric).affordable([settings])
    point_set = prepared.point_set(axes)
    estimator = fitted(settings, point_set, prepared.dataset.labels)
    seconds = point_set.seconds
    correction: Floats = np.eye(estimator.embedding_.shape[1])
    if settings.true_proportions:
        correction = correction_for(estimator.embedding_, point_set.without(estimator.rows_.far))
    return Result(prepared, settings, estimator, correction, seconds)


def fitted(settings: Settings, point_set: PointSet, labels: ArrayLike | None) -> Any:
    """The estimator that `settings` describe, fitted under the point set's metric."""
    method, estimator = settings.method_info, settings.estimator()
    if settings.supervised and not settings.uses_labels:
        raise SettingError(
            f"{method.name} cannot be supervised. {method.why_ignored('supervised')}"
        )
    with method.wrapping_errors():
        if settings.spreads:
            estimator = Spread(estimator, settings.spread)
        return estimator.fit_point_set(point_set, labels)


def _in_features_of(fitted: Dataset, X: Any) -> Floats:
    """Further rows as an array whose columns are the fitted data's features, in their order."""
    wanted = fitted.feature_names
    if isinstance(X, Dataset):
        import pandas as pd

        X = pd.DataFrame(X.X, columns=X.feature_names if X.named_features else None, copy=False)
    columns = list(getattr(X, "columns", ()))
    place = {str(name).strip(): place for place, name in enumerate(columns)}
    # Columns that are only numbered, as those of DataFrame(array) are, have no names to match.
    is_numbered = columns == list(range(len(columns))) and not place.keys() >= set(wanted)
    if wanted and fitted.named_features and not is_numbered:
        if missing := [name for name in wanted if name not in place]:
            raise DataError(
                f"The new rows lack {counted(len(missing), 'column')} of the fitted data: "
                f"{listed(missing, 10)}."
            )
        X = X[[columns[place[name]] for name in wanted]]
    rows = check_array(X, "csr", dtype=np.float64, input_name="X")
    if rows.shape[1] != fitted.X.shape[1]:
        raise DataError(
            f"The new rows have {counted(rows.shape[1], 'column')}, and the fitted data have "
            f"{fitted.X.shape[1]:,}."
        )
    return rows
