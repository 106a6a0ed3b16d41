"""The parameters of someone else's estimator that a control, a flag or a link may set."""

import math
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from manifold_core.methods.base import Embedder
from manifold_core.parameters import PARAMETERS, Parameter

# These say how to run, not what to compute, and a visitor must not choose them for the server.
_RUNNING = ("n_jobs", "verbose", "copy", "copy_X", "warm_start", "low_memory", "sample")


def own_parameter(estimator: Any, name: str) -> Parameter | None:
    """A switch, a number or a choice of words. Free text could name a file, so it is left out."""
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
