"""What other libraries' methods share here: the cache, a limit on their work, and plain errors."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import config_context

from manifold_core.errors import DataError
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.methods.base import Embedder, require_axes
from manifold_core.runtime.progress import report
from manifold_core.runtime.threads import one_thread

Run = Callable[[PointSet, Any, Any], Any]
"""A plain function that fits a library's estimator to a point set and some labels."""


def fit_points(point_set: PointSet, library: Any, labels: None) -> Any:
    # scikit-learn's neighbour search sets and restores the process's limit on BLAS threads. Outside
    # `one_thread`, it could restore a limit that another thread had set for a moment.
    with one_thread():
        return library.fit(point_set.points)


@stage("reference")
def library_fit(point_set: PointSet, run: Run, library: Any, labels: Any) -> Any:
    """What `run` returns, cached by the library's class and parameters."""
    with arrays_out():
        return run(point_set, library, labels)


class ExternalEmbedder(Embedder):
    """The base of the methods that a library computes.

    A library call reports no progress and cannot be stopped, so `_check_size` refuses data that
    would take minutes.
    """

    title: str
    _factors, _takes_sparse = True, False
    _advice = ""
    """What to try when the library fails."""

    @property
    def _title(self) -> str:
        return self.title

    def _fitted(
        self, point_set: PointSet, library: Any, run: Run = fit_points, labels: Any = None
    ) -> Any:
        report(f"Running {self.title}")
        try:
            model = library_fit(point_set, run, library, labels)
        except (ValueError, RuntimeError, IndexError) as error:
            raise self._failure() from error
        if not np.isfinite(getattr(model, "embedding_", 0)).all():
            raise self._failure()
        return model

    def _require_axes(self, available: int, reason: str) -> None:
        require_axes(self.n_components, available, reason)

    def _axes_to_solve(self, point_set: PointSet, available: int, reason: str) -> int:
        self._require_axes(available, reason)
        return min(available, max(self.n_components, point_set.axes))

    def _require_rows(self, rows: int, limit: int, condition: str = "") -> None:
        if rows > limit:
            raise DataError(
                f"{self.title} would be too slow here: it is offered for up to {limit:,} rows"
                f"{condition}, and these data have {rows:,}."
            )

    def _failure(self) -> DataError:
        return DataError(
            f"scikit-learn's {self.title} found no solution for these data. {self._advice}".strip()
        )


def library_metric(point_set: PointSet) -> str:
    """The `metric` to pass on. For cosine and correlation, the rows are already rescaled."""
    return "precomputed" if point_set.metric == "precomputed" else "euclidean"


def arrays_out() -> Any:
    """A context in which scikit-learn returns arrays, even if the user asked it for DataFrames."""
    return config_context(transform_output="default")
