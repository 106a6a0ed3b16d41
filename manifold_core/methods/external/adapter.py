"""Runs any scikit-learn style transformer through its public methods alone.

It also finds which of the transformer's parameters a control, a flag or a link may set.
"""

import math
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import get_tags

from manifold_core.arrays import Floats
from manifold_core.errors import DataError
from manifold_core.graph.point_set import PointSet
from manifold_core.methods.base import Embedder
from manifold_core.methods.external.base import ExternalEmbedder, library_fit
from manifold_core.notes import as_note
from manifold_core.parameters import PARAMETERS, Parameter
from manifold_core.runtime.progress import report
from manifold_core.runtime.threads import one_thread

# These parameters control how a fit runs, not its result. A visitor must not set them on a server.
_RUNNING = ("n_jobs", "verbose", "copy", "copy_X", "warm_start", "low_memory", "sample")


def needs_labels(estimator: Any) -> bool:
    """Whether it requires `y`. No other estimator gets labels, as UMAP would quietly use them."""
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).target_tags.required


def adapted(prototype: Any, n_components: int, **parameters: Any) -> "Adapter":
    """A copy of a user's transformer, with these parameters, as one of our estimators."""
    library, given = clone(prototype).set_params(**parameters), prototype.get_params(deep=False)
    if "n_components" in given:
        library.set_params(n_components=n_components)
    # Unset seeds are fixed, because a link must draw the same picture each time.
    deep = library.get_params()
    seeds = [name for name in deep if name.endswith("random_state") and deep[name] is None]
    library.set_params(**dict.fromkeys(seeds, 0))
    return Adapter(library, n_components)


class Adapter(ExternalEmbedder):
    """`library` is fitted to the distinct rows. Only its first `n_components` columns are kept."""

    def __init__(self, library: Any, n_components: int = 2) -> None:
        self.library = library
        self.n_components = n_components

    @property
    def title(self) -> str:  # type: ignore[override]
        return type(self.library).__name__

    @property
    def supervised(self) -> bool:  # type: ignore[override]
        return needs_labels(self.library)

    @property
    def _places_new(self) -> bool:  # type: ignore[override]
        return hasattr(self.library, "transform")

    def _embed(self, point_set: PointSet, row_labels: NDArray[Any] | None) -> Floats:
        labels = np.ravel(np.asarray(point_set.labels).tolist()) if self.supervised else None
        report(f"Running {self.title}")
        # Errors are not caught here, because the transformer's author needs to read them.
        self._model, Y = library_fit(point_set, _run, self.library, labels)
        self._require_axes(Y.shape[1], f"{self.title} gives no more")
        point_set.note(*map(as_note, getattr(self._model, "notes_", ())))
        values = np.asarray(getattr(self._model, "eigenvalues_", np.nan))
        if values.ndim == 1 and len(values) >= self.n_components and np.isfinite(values).all():
            self.eigenvalues_ = values.astype(float)
        return Y[:, : self.n_components]

    def _place(self, X: Floats) -> Floats:
        if not self._places_new:
            return super()._place(X)
        with one_thread():
            placed = self._model.transform(X.copy())
        return _checked(self._model, placed, len(X))[:, : self.n_components]


def _run(point_set: PointSet, library: Any, labels: NDArray[Any] | None) -> tuple[Any, Floats]:
    # The transformer gets a copy of the points, since it may write into its input.
    model, X = clone(library), point_set.points.copy()
    given = (X,) if labels is None else (X, labels)
    with one_thread():
        if hasattr(model, "fit_transform"):
            return model, _checked(model, model.fit_transform(*given), len(X))
        model.fit(*given)
        return model, _checked(model, model.transform(point_set.points.copy()), len(X))


def _checked(model: Any, output: Any, rows: int) -> Floats:
    name = type(model).__name__
    Y = np.array(output.toarray() if sparse.issparse(output) else output, dtype=float)
    if Y.ndim != 2 or len(Y) != rows or not Y.size:
        raise DataError(f"{name} returned an array of shape {Y.shape} for {rows:,} rows.")
    if not np.isfinite(Y).all():
        raise DataError(f"{name} returned coordinates that are not finite.")
    return Y


def own_parameter(estimator: Any, name: str) -> Parameter | None:
    """Describe a parameter that is a switch, a number or a choice of words; otherwise None.

    Free text is never offered, since it could name a file on the server.
    """
    value: Any = estimator.get_params(deep=False)[name]
    if name in _RUNNING:
        return None
    plain = Parameter(name, type(value), value, name, lowest=-math.inf)
    if isinstance(estimator, Embedder) and name in PARAMETERS and PARAMETERS[name].allows(value):
        return replace(PARAMETERS[name], default=value)
    # scikit-learn's estimators declare their choices and ranges here. Others need not.
    declared = getattr(estimator, "_parameter_constraints", {}).get(name, [])
    rules = declared if isinstance(declared, list) else []
    if isinstance(value, bool):
        return plain
    if isinstance(value, str):
        words = {word for rule in rules for word in getattr(rule, "options", ())}
        choices = sorted(word for word in words - {"precomputed"} if isinstance(word, str))
        return replace(plain, choices=tuple(choices)) if value in choices else None
    if value is not None and not _is_number(value):
        return None
    intervals = [rule for rule in rules if hasattr(rule, "closed")]
    if len(intervals) != 1:
        kind: type = int if isinstance(value, Integral) else float
        return None if value is None else replace(plain, kind=kind, default=kind(value))
    (interval,) = intervals
    kind = int if interval.type is Integral else float
    return replace(
        plain,
        kind=kind,
        default=None if value is None else kind(value),
        lowest=-math.inf if interval.left is None else interval.left,
        highest=math.inf if interval.right is None else interval.right,
        above_lowest=interval.closed in ("right", "neither"),
    )


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)
