"""Quality over a grid of k and one more parameter: `reg`, or `t_scale` for heat weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from manifold_core.analysis.series import fit_series, on_plain_graph
from manifold_core.arrays import Floats
from manifold_core.errors import LabError
from manifold_core.pipeline import Prepared, Result, Settings, cached

KS = (6, 8, 9, 10, 12, 14, 16, 18, 20, 24, 28, 32, 40)
SECOND_VALUES = {"reg": (1e-5, 1e-4, 3e-4, 1e-3, 1e-2, 0.1), "t_scale": (0.2, 0.5, 1.0, 3.0, 10.0)}
_SCORES = ("trustworthiness", "recall", "visible_recall", "class_agreement", "agreement")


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


def grid_settings(start: Settings, ks: Sequence[int], last: int = 0) -> list[Settings]:
    """Each value of the second parameter, or only its `last` few, with each k."""
    name = second_parameter(start)
    changes: list[dict[str, Any]] = (
        [{name: v} for v in SECOND_VALUES[name][-last:]] if name else [{}]
    )
    return [replace(start, n_neighbors=k, **change) for change in changes for k in ks]


def parameter_grid(prepared: Prepared, settings: Settings, ks: Sequence[int] = KS) -> ParameterGrid:
    prepared = prepared.measured(settings.metric)
    usable = usable_ks(prepared, settings, ks)
    # The grid's first cell stands for it, whatever the present k and second parameter are.
    return _grid(prepared, grid_settings(on_plain_graph(settings), usable)[0], tuple(usable))


@cached("parameter grid")
def _grid(prepared: Prepared, start: Settings, ks: tuple[int, ...]) -> ParameterGrid:
    parameter = second_parameter(start)
    values = list(SECOND_VALUES[parameter]) if parameter else [np.nan]
    found = fit_series(prepared, grid_settings(start, ks), _scores, "Trying each setting")
    if all(isinstance(one, LabError) for one in found) and isinstance(found[0], LabError):
        raise found[0]
    failed = [None] * len(_SCORES)
    scores = np.array([failed if isinstance(one, LabError) else one for one in found], float)
    return ParameterGrid(list(ks), parameter, values, *scores.T.reshape(-1, len(values), len(ks)))


def _scores(result: Result) -> list[float | None]:
    return [getattr(result.scores, name) for name in _SCORES]
