"""The values that are tried for each setting, in tuning and when a setting is varied."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from manifold_core.analysis.recognition.protocol import PCA_STEP, Entry, Protocol
from manifold_core.parameters import PARAMETERS, Parameter
from manifold_core.settings import Settings


@dataclass(frozen=True)
class Range:
    steps: tuple[Any, ...]
    """Every value that may be tried, in order."""
    first: tuple[Any, ...]
    """The values that are always tried. The others are reached by stepping on from the best."""

    def beside(self, value: Any) -> tuple[Any, ...]:
        place = self.steps.index(value)
        return self.steps[max(place - 1, 0) : place + 2]


# They are searched in this order, which puts the settings that matter most first.
_RANGES = {
    "pca": Range(
        (2, 3, 5, 10, 20, 30, 40, 60, 80, 120, 200, 400, 800, None), (10, 20, 40, 80, None)
    ),
    "n_neighbors": Range((1, 2, 3, 5, 8, 12, 20, 30, 50, 80, 120, 200), (3, 5, 8, 12, 20)),
    "class_gap": Range((0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0), (0.05, 0.2, 1.0)),
    "reg": Range((1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0), (1e-3, 0.01, 0.1, 1.0)),
    "ridge": Range((0.0, 1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0), (0.0, 0.01, 0.1, 1.0)),
    "t_scale": Range((0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0), (0.1, 0.3, 1.0, 3.0)),
    "kernel_width": Range((0.25, 1.0, 4.0, 16.0, 64.0, 256.0, 1024.0, 4096.0), (4.0, 16.0, 64.0)),
}
# A plugin's parameters with these names only steer its solver, so they are not tuned.
_SOLVER = re.compile(r"(^|_)(random_state|seed|tol|tolerance|iters?|epochs|init|batch|leaf)($|_)")
_FACTORS = (1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)
_WHOLE_FACTORS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16)


def tunable_parameters(settings: Settings | None) -> list[Parameter]:
    """The settings that tuning chooses for a method, apart from the dimension."""
    if settings is None:
        return []
    method = settings.method_info
    ours = [PARAMETERS[name] for name in (*_RANGES, "weight") if name in method.parameters]
    own = [one for one in method.own if one.kind in (int, float) and not _SOLVER.search(one.name)]
    return [*ours, *own] if method.key == "pca" else [PCA_STEP, *ours, *own]


def searched_names(entry: Entry, protocol: Protocol) -> list[str]:
    """The names of the settings that a study searches, apart from the dimension."""
    names = (
        [one.name for one in tunable_parameters(entry.settings)] if protocol.tune is True else []
    )
    held = {*entry.fixed, "dimension"}
    if entry.fixed.get("weight") == "binary":
        held.add("t_scale")
    if "t_scale" in entry.fixed:
        held.add("weight")
    return [name for name in dict.fromkeys([*names, *entry.ranges]) if name not in held]


def range_of(
    parameter: Parameter, start: Any, shape: tuple[int, ...], given: Sequence[Any] = ()
) -> Range:
    """The values for training rows of this `shape`, with `start` among them.

    Values that are `given` replace the usual ones between their ends, and are tried first.
    """
    if parameter.kind not in (int, float):
        values = tuple(given or parameter.choices or (False, True))
        return Range(values, values)
    # A plugin's `reg` need not mean what ours does. Its label is just its name, which tells them
    # apart.
    ours = parameter.name in _RANGES and parameter.label != parameter.name
    usual = _RANGES[parameter.name] if ours else _around(parameter)
    limit = {"pca": min(shape[0] - 1, shape[1]), "n_neighbors": shape[0] - 1}.get(parameter.name)
    steps = [one for one in usual.steps if limit is None or one is None or one < limit]
    if given:
        low, high = min(map(_order, given)), max(map(_order, given))
        steps = [one for one in steps if not low <= _order(one) <= high]
    first = [start, *(given or (one for one in usual.first if one in steps))]
    return Range(tuple(sorted({*steps, *first}, key=_order)), tuple(dict.fromkeys(first)))


def _around(parameter: Parameter) -> Range:
    """Multiples of a plugin's own value, or of 1 if that is 0 or None."""
    base = parameter.default or 1
    if parameter.kind is int:
        steps = [round(base * factor) or 1 for factor in _WHOLE_FACTORS]
        first = steps[2:-2]
    else:
        steps = [float(f"{base * factor:.3g}") for factor in _FACTORS]
        first = steps[4:-4] if parameter.default else steps[:-4:2]
    ends = [
        parameter.kind(end) for end in (parameter.lowest, parameter.highest) if math.isfinite(end)
    ]
    return Range(tuple(filter(parameter.allows, [*steps, *ends])), tuple(first))


def _order(value: Any) -> Any:
    """None sorts last: without a PCA step, all components are kept."""
    return math.inf if value is None else value
