"""Many fits of the same data, from one neighbour search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from manifold_core.cache import Key
from manifold_core.errors import LabError, SettingError
from manifold_core.graph.point_set import Computed
from manifold_core.pipeline import Prepared, Result, Settings, embed
from manifold_core.runtime.parallel import run_all
from manifold_core.scores.quality import scorer_of

T = TypeVar("T")


def on_plain_graph(settings: Settings) -> Settings:
    """The settings with k alone deciding the graph, and the picture the method's own."""
    if "n_neighbors" not in settings.method_info.parameters:
        raise SettingError(f"{settings.method_info.name} has no k to choose.")
    return replace(settings.without_unused(), radius=None, supervised=False, spread=0.0)


@dataclass(frozen=True)
class _Task(Generic[T]):
    prepared: Prepared
    shared: dict[Key, Computed]
    measure: Callable[[Result], T]
    axes: int

    def __call__(self, settings: Settings) -> T | LabError:
        # In another process the cache starts empty, so the shared stages are put back.
        self.prepared.cache.adopt(self.shared)
        try:
            return self.measure(embed(self.prepared, settings, self.axes))
        except LabError as error:
            return error.with_traceback(None)


def fit_series(
    prepared: Prepared,
    series: Sequence[Settings],
    measure: Callable[[Result], T],
    activity: str,
    axes: int = 1,
) -> list[T | LabError]:
    """`measure` of each fit, or the reason why that fit failed."""
    point_set = prepared.point_set()
    widest = max(Settings.n_neighbors, *(settings.n_neighbors for settings in series))
    point_set.neighbours(min(widest, point_set.n - 1))
    scorer_of(point_set)
    # The same rows in every fit, or the results could not be compared.
    prepared = replace(prepared, sample=prepared.sample or 0)
    return run_all(_Task(prepared, point_set.used, measure, axes), series, activity)
