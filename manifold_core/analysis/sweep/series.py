"""Many fits of the same data from one neighbour search, and the settings that they range over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from manifold_core.arrays import Floats
from manifold_core.cache import Key
from manifold_core.errors import LabError, SettingError
from manifold_core.graph.point_set import Computed
from manifold_core.pipeline import Prepared, Result, Settings, cached, embed, prepare
from manifold_core.runtime.parallel import run_all
from manifold_core.scores.assess import Scores
from manifold_core.scores.quality import scorer_of
from manifold_core.scores.verdict import survey

T = TypeVar("T")

KS = (6, 8, 9, 10, 12, 14, 16, 18, 20, 24, 28, 32, 40)
SECOND_VALUES = {"reg": (1e-5, 1e-4, 3e-4, 1e-3, 1e-2, 0.1), "t_scale": (0.2, 0.5, 1.0, 3.0, 10.0)}
_SCORES = ("trustworthiness", "recall", "visible_recall", "class_agreement", "agreement")
_PCA_SIZES = (5, 10, 20, 50)


def on_plain_graph(settings: Settings) -> Settings:
    """The settings with k alone deciding the graph, and the picture the method's own."""
    if "n_neighbors" not in settings.method_info.parameters:
        raise SettingError(f"{settings.method_info.name} has no k to choose.")
    return replace(settings.without_unused(), radius=None, supervised=False, spread=0.0)


def second_parameter(settings: Settings) -> str | None:
    if "reg" in settings.method_info.parameters:
        return "reg"
    return (
        "t_scale"
        if "t_scale" in settings.method_info.parameters and settings.weight == "heat"
        else None
    )


def usable_ks(prepared: Prepared, settings: Settings, ks: Sequence[int]) -> list[int]:
    """Each k brought within what the method and the data allow."""
    least, most = settings.method_info.min_k(settings.n_components), prepared.point_set().n - 1
    return sorted({min(max(k, least), most) for k in ks})


def pca_sizes(prepared: Prepared, d: int) -> list[int]:
    """The numbers of components that PCA first could usefully keep."""
    if prepared.metric == "precomputed" or prepared.preparer.preparation.pca:
        return []
    return [size for size in _PCA_SIZES if 2 * d < size < 0.8 * min(prepared.X.shape)]


def after_pca(prepared: Prepared, size: int | None) -> Prepared:
    if size is None:
        return prepared
    steps = replace(prepared.preparer.preparation, pca=size)
    return prepare(prepared.dataset, steps, prepared.cache, prepared.sample).measured(
        prepared.metric
    )


def pca_scores(prepared: Prepared, d: int) -> Scores | None:
    """PCA, for scale. For a table of distances it is classical MDS, which draws the same."""
    settings = Settings(
        "mds" if prepared.metric == "precomputed" else "pca", metric=prepared.metric
    )
    most = settings.method_info.max_axes(prepared.point_set(), None)
    try:
        return embed(prepared, replace(settings, n_components=min(d, most))).scores
    except LabError:
        return None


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
    survey(point_set)
    # The same rows in every fit, or the results could not be compared.
    prepared = replace(prepared, sample=prepared.sample or 0)
    return run_all(_Task(prepared, point_set.used, measure, axes), series, activity)


@dataclass(frozen=True)
class ParameterGrid:
    """Each score has a row for each value and a column for each k; NaN where the fit failed."""

    ks: list[int]
    parameter: str | None
    values: list[float]
    trustworthiness: Floats
    recall: Floats
    visible_recall: Floats
    class_agreement: Floats
    """NaN without classes."""
    agreement: Floats
    """With the true coordinates; NaN without any."""

    def parameters(self, row: int, column: int) -> dict[str, Any]:
        second = {self.parameter: self.values[row]} if self.parameter else {}
        return {"n_neighbors": self.ks[column], **second}


def parameter_grid(prepared: Prepared, settings: Settings, ks: Sequence[int] = KS) -> ParameterGrid:
    """Quality over k and one more parameter: `reg`, or `t_scale` for heat weights."""
    prepared = prepared.measured(settings.metric)
    usable = usable_ks(prepared, settings, ks)
    # The grid's first cell stands for it, whatever the present k and second parameter are.
    return _grid(prepared, _cells(on_plain_graph(settings), usable)[0], tuple(usable))


def _cells(start: Settings, ks: Sequence[int]) -> list[Settings]:
    name = second_parameter(start)
    changes: list[dict[str, Any]] = [{name: one} for one in SECOND_VALUES[name]] if name else [{}]
    return [replace(start, n_neighbors=k, **change) for change in changes for k in ks]


@cached("parameter grid")
def _grid(prepared: Prepared, start: Settings, ks: tuple[int, ...]) -> ParameterGrid:
    parameter = second_parameter(start)
    values = list(SECOND_VALUES[parameter]) if parameter else [np.nan]
    found = fit_series(prepared, _cells(start, ks), _scores, "Trying each setting")
    if all(isinstance(one, LabError) for one in found) and isinstance(found[0], LabError):
        raise found[0]
    failed = [None] * len(_SCORES)
    scores = np.array([failed if isinstance(one, LabError) else one for one in found], float)
    return ParameterGrid(list(ks), parameter, values, *scores.T.reshape(-1, len(values), len(ks)))


def _scores(result: Result) -> list[float | None]:
    return [getattr(result.scores, name) for name in _SCORES]
