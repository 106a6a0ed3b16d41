"""The cases of "Where it breaks". Each is a link, so Explore and Compare can open it too."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from manifold_core.parameters import PARAMETERS
from manifold_core.pipeline import Result, Settings, embed
from manifold_core.ui.lesson.roll import generated

Values = Mapping[str, Any]
"""Settings by their names in links. What is absent is at its default."""
DEFAULTS: Values = {
    **{"data": "swiss-roll", "n": 2000, "noise": 0.0, "seed": 0, "method": "lle"},
    **{name: PARAMETERS[name].default for name in ("reg", "ridge", "repair")},
    "k": PARAMETERS["n_neighbors"].default,
}


@dataclass(frozen=True)
class Case:
    values: Values
    """The case as it opens. It shows its `methods`, or else its one `method`."""
    varied: str
    """The one setting that the student can move."""
    notches: tuple[Any, ...]
    """Links hold a place in this list, counted from 1, so it must never be reordered."""
    spectra: bool = False
    shortcuts: bool = False

    @property
    def first_notch(self) -> int:
        return self.notches.index(setting(self.values, self.varied)) + 1

    def at(self, notch: int) -> dict[str, Any]:
        return {**self.values, self.varied: self.notches[notch - 1]}


_BOTH = ("lle", "lpp")
_REGS = (1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3)

CASES = {
    "small-k": Case(
        {
            "seed": 41,
            "k": 5,
            "repair": False,
            "methods": ("lle", "lle"),
            "each": True,
            "repair_2": True,
        },
        "k",
        (4, 5, 6, 8, 10, 12),
        spectra=True,
    ),
    "large-k": Case({"k": 60}, "k", (12, 20, 30, 40, 60, 100), shortcuts=True),
    "sphere": Case(
        {"data": "closed-sphere", "colour": "y"}, "data", ("closed-sphere", "punctured-sphere")
    ),
    "uneven": Case({"data": "uneven-roll"}, "n", (1000, 2000, 3000, 5000), shortcuts=True),
    "noise": Case({"noise": 1.0}, "noise", (0.0, 0.1, 0.3, 0.5, 0.8, 1.0, 1.5), shortcuts=True),
    "much-reg": Case({"reg": 0.1}, "reg", (1e-3, 2e-3, 3e-3, 1e-2, 0.1, 1.0)),
    "little-reg": Case({"reg": 1e-9}, "reg", _REGS, spectra=True),
    "lpp-roll": Case({"methods": ("lpp", "lle")}, "k", (6, 8, 12, 20, 30)),
    "new-points": Case({"methods": _BOTH}, "k", (8, 12, 20, 30)),
    "wide": Case(
        {"data": "turning-shape", "n": 550, "noise": 1.0, "methods": ("lpp", "eigenmaps")},
        "ridge",
        (0.0, 1e-3, 1e-2, 0.1, 1.0),
    ),
}


def setting(values: Values, name: str, panel: int | None = None) -> Any:
    return values.get(f"{name}_{panel}", values.get(name, DEFAULTS[name]))


def fit_case(values: Values) -> list[Result]:
    prepared = generated(*(setting(values, name) for name in ("data", "n", "noise", "seed")))
    return [
        embed(prepared, _settings(values, method, panel))
        for panel, method in enumerate(_methods(values), 1)
    ]


def _settings(values: Values, method: str, panel: int) -> Settings:
    k, reg, ridge, repair = (
        setting(values, name, panel) for name in ("k", "reg", "ridge", "repair")
    )
    return Settings(method, n_neighbors=k, reg=reg, ridge=ridge, repair=repair)


def link_values(values: Values) -> dict[str, Any]:
    """The case as settings for the other pages. Explore shows its first panel, and Compare all."""
    return {**values, "method": _methods(values)[0]}


def _methods(values: Values) -> tuple[str, ...]:
    return tuple(values.get("methods", [setting(values, "method")]))
