"""The format of shared links: every setting of the app, as a query string.

People keep links for years. A link leaves out what is at its default, so within a version no
name, meaning or default here may change; docs/links.md lists them.
"""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from manifold_core.analysis.recognition.protocol import linked_setting
from manifold_core.data.builtin import BUILTINS
from manifold_core.methods.registry import METHODS, method_named, recognition_entries
from manifold_core.parameters import MAX_AXES, MAX_K, PARAMETERS, Parameter
from manifold_core.ui.lesson import contents
from manifold_core.wording import quoted

VERSIONS = ("1", "2")
"""They differ only in how Modified LLE is oriented, so every other link is still written as 1."""
VERSION_1_SIGNS = "version 1 signs"
"""Among the values that are read: whether `flip` counts from those of `old_links.py`."""
VERSION_1_SWEEP = "version 1 sweep"
"""The same for `sweep_flip`, until the sweep has been fitted."""
NO_VERSION = "no version"
"""Among the values that are read: the address is not a stored link, as it has no `v`."""
UPLOAD = "upload"
MAX_PANELS = 4


@dataclass(frozen=True)
class Field:
    default: Any
    parse: Callable[[str], Any]
    """Raises ValueError for a text that is not allowed."""


def _number(kind: type, low: float, high: float) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        value = kind(text)
        if not (low <= value <= high and math.isfinite(value)):
            raise ValueError(text)
        return value

    return parse


def _word(allowed: Collection[str]) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text not in allowed:
            raise ValueError(text)
        return text

    return parse


def _switch(text: str) -> bool:
    return _word(("0", "1"))(text) == "1"


def _list(item: Callable[[str], Any], fewest: int, most: int) -> Callable[[str], tuple[Any, ...]]:
    def parse(text: str) -> tuple[Any, ...]:
        parts = text.split(",") if text else []
        if not fewest <= len(parts) <= most:
            raise ValueError(text)
        return tuple(map(item, parts))

    return parse


def _of_table(parameter: Parameter) -> Field:
    if parameter.kind is bool:
        return Field(parameter.default, _switch)
    if parameter.app_range is None:
        # A table of distances is known by its file, so no link asks for one.
        return Field(parameter.default, _word(set(parameter.choices) - {"precomputed"}))
    default = parameter.kind() if parameter.default is None else parameter.default
    return Field(default, _number(parameter.kind, *parameter.app_range))


def _bench(text: str) -> tuple[float, ...]:
    fewest, most = contents.BENCH_POINTS
    coordinate = _number(float, -contents.BENCH_REACH, contents.BENCH_REACH)
    numbers = _list(coordinate, 2 * fewest, 2 * most)(text)
    if len(numbers) % 2:
        raise ValueError(text)
    return numbers


def _judged(text: str) -> str:
    return _word(recognition_entries())(text)


def _own(text: str) -> str:
    own_value(text)
    return text


def own_text(key: str, name: str, value: object) -> str:
    """A value of a registered method's own parameter, as in `kpca.gamma:0.1`."""
    return f"{key}.{name}:{_text(value)}"


def own_value(text: str) -> tuple[str, str, Any]:
    """The method's key, the parameter's name and the value, from `own_text`."""
    place, _, value = text.partition(":")
    key, _, name = place.partition(".")
    return key, name, method_named(key).own_parameter(name).parse(value)


_K, _AXIS = _number(int, 1, MAX_K), _number(int, 1, MAX_AXES)
_PARAMETERS = {one.link: _of_table(one) for one in PARAMETERS.values() if one.link}
PER_PANEL = {
    **{
        one.link: _of_table(one) for one in PARAMETERS.values() if one.link and one.place != "apart"
    },
    "own": Field((), _list(_own, 0, 100)),
    "flip": Field((), _list(_AXIS, 0, MAX_AXES)),
}
LESSON_FIELDS = {
    "chapter": Field("lle-neighbours", _word(contents.CHAPTERS)),
    "case": Field("small-k", _word(contents.CASE_TITLES)),
    "notch": Field(None, _number(int, 1, 9)),
    "point": Field(1441, _number(int, 1, contents.ROLL_SIZE)),
    "lle_k": Field(12, _number(int, 2, contents.MOST_NEIGHBOURS)),
    "lle_reg": Field(1e-3, _number(float, 0, 10)),
    "eigenvector": Field(0, _number(int, 0, 10)),
    "lpp_k": Field(4, _number(int, 1, 12)),
    "lpp_radius": Field(1.0, _number(float, 0.3, 4)),
    "lpp_t": Field(1.0, _number(float, 0.03, 100)),
    "angle": Field(70.0, _number(float, 0, 180)),
    "family": Field("swiss-roll", _word(contents.FAMILY_SETS)),
    "dimensions": Field(2, _number(int, 1, max(contents.DIMENSIONS))),
    "slip": Field("rows", _word(contents.SLIPS)),
    "slip_k": Field(12, _number(int, *contents.SLIP_NEIGHBOURS)),
    "lesson_spread": _PARAMETERS["spread"],
    "gap": Field(1, _number(int, 1, max(contents.GAPS))),
    "noise_features": Field(5, _number(int, 2, max(contents.NOISE_FEATURES))),
    "bench": Field(contents.PRESETS["Arc"], _bench),
    "bench_method": Field("lle", _word(contents.BY_HAND)),
    "bench_k": Field(2, _number(int, 1, contents.BENCH_NEIGHBOURS)),
    "bench_d": Field(1, _number(int, 1, 2)),
    "bench_reg": Field(1e-3, _number(float, 0, 10)),
    "bench_weight": Field("binary", _word(("heat", "binary"))),
    "bench_t": Field(0.0, _number(float, 0, contents.BENCH_REACH)),
    "bench_point": Field(3, _number(int, 1, max(contents.BENCH_POINTS))),
    "exercise": Field("lle", _word(contents.BY_HAND)),
    "exercise_seed": Field(None, _number(int, 1, contents.MAX_EXERCISE_SEED)),
}
FIELDS = {
    **LESSON_FIELDS,
    "data": Field("swiss-roll", _word((*BUILTINS, UPLOAD))),
    "n": Field(2000, _number(int, 20, 1_000_000)),
    "noise": Field(0.0, _number(float, 0, 2)),
    "seed": Field(0, _number(int, 0, 2**32 - 1)),
    "standardise": Field(None, _switch),
    "log": Field(False, _switch),
    "unit_rows": Field(False, _switch),
    "most_variable": Field(0, _number(int, 0, 1_000_000)),
    "pca": Field(0, _number(int, 0, 10_000)),
    "method": Field("lle", _word(METHODS)),
    "methods": Field(("lle", "lpp"), _list(_word(METHODS), 2, MAX_PANELS)),
    "each": Field(False, _switch),
    **_PARAMETERS,
    **PER_PANEL,
    # None: the panel follows the shared setting.
    **{
        f"{name}_{panel}": replace(field, default=None)
        for panel in range(1, MAX_PANELS + 1)
        for name, field in PER_PANEL.items()
    },
    "sample": Field(None, lambda text: 0 if text == "0" else _number(int, 2, 1_000_000)(text)),
    "axes": Field((), _list(_AXIS, 0, 3)),
    "colour": Field(None, str),
    "graph": Field(False, _switch),
    "pictures": Field(True, _switch),
    "present": Field(False, _switch),
    "sweep": Field(("lle", "lpp"), _list(_word(METHODS), 1, MAX_PANELS)),
    "sweep_flip": PER_PANEL["flip"],
    "range": Field((4, 40), _list(_K, 2, 2)),
    "grid": Field((), _list(_K, 0, 8)),
    "score": Field(
        None, _word(("trustworthiness", "recall", "agreement", "visible_recall", "class_agreement"))
    ),
    "judged": Field(
        ("lle", "lpp", "lpp-supervised", "npe-supervised", "pca", "lda"),
        _list(_judged, 0, 50),
    ),
    "judged_ridge": Field(0.01, _number(float, 0, 10)),
    "split_by": Field("share", _word(("share", "count"))),
    "share": Field(50, _number(int, 5, 95)),
    "per_class": Field(5, _number(int, 1, 50_000)),
    "splits": Field(5, _number(int, 1, 50)),
    "split_seed": Field(0, _number(int, 0, 2**32 - 1)),
    "classifier": Field("knn", _word(("knn", "svm"))),
    "voters": Field(1, _number(int, 1, 15)),
    "top": Field(40, _number(int, 1, 200)),
    "zoom": Field(True, _switch),
    "choose": Field(None, _word(("tuned", "fixed", "test"))),
    "judged_set": Field((), _list(linked_setting, 0, 200)),
    "judged_score": Field("accuracy", _word(("accuracy", "average_accuracy", "kappa"))),
    "vary": Field(("dimension",), _list(str, 1, 2)),
    "judged_against": Field(None, _judged),
    "min_class": Field(0, _number(int, 0, 50_001)),
}


def read_link(query: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """The settings that a link holds, and a note for each value that was not allowed."""
    values: dict[str, Any] = {}
    notes = []
    version = query.get("v", "1")
    if version not in VERSIONS:
        notes.append("This link comes from a newer Manifold Lab, so it may not open as it was.")
    for name, text in query.items():
        if name in FIELDS:
            try:
                values[name] = FIELDS[name].parse(text)
            except ValueError:
                notes.append(
                    f"The link's {name}={quoted(text)} is not allowed; the default is used."
                )
    if "v" not in query:
        values[NO_VERSION] = True
    if version == "1" and _shows_modified_lle(values):
        values[VERSION_1_SIGNS] = True
    if version == "1" and "mlle" in values.get("sweep", ()):
        values[VERSION_1_SWEEP] = True
    return values, notes


def write_link(values: Mapping[str, Any]) -> str:
    """The query string for these settings. Nothing from an upload is in it, not even a name."""
    private = ("colour",) if values.get("data") == UPLOAD else ()
    changed = {
        name: _text(values[name])
        for name, field in FIELDS.items()
        if values.get(name) not in (None, field.default) and name not in private
    }
    version = "2" if _shows_modified_lle(values) or "mlle" in (values.get("sweep") or ()) else "1"
    return urlencode({"v": version, **changed}, safe=",")


def _shows_modified_lle(values: Mapping[str, Any]) -> bool:
    return "mlle" in (values.get("method"), *(values.get("methods") or ()))


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_text, value))
    return str(int(value) if isinstance(value, bool) else value)
