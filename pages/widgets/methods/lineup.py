"""Compare's line-up: which methods stand side by side."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from manifold_core.methods.registry import METHODS
from manifold_core.parameters import PARAMETERS
from manifold_core.ui.link import MAX_PANELS, PER_PANEL
from pages.widgets.methods.fits import Fit, forget_pictures
from pages.widgets.shell import state

_NONE = "none"


def method_pickers() -> list[str]:
    methods = list(state.get("methods"))

    def choose(place: int, method: str) -> None:
        chosen = [*methods[:place], method, *methods[place + 1 :]]
        chosen = [key for key in chosen if key != _NONE]
        if method == _NONE:
            _close_gap(place + 1)
        # A method that is chosen twice needs two settings, so each panel then gets its own.
        state.put(methods=tuple(chosen), each=state.get("each") or len(set(chosen)) < len(chosen))

    cells = [cell for _ in range(MAX_PANELS // 2) for cell in st.columns(2, gap="xsmall")]
    for place, cell in enumerate(cells):
        with cell:
            state.bound(
                st.selectbox,
                "Methods" if place == 0 else f"Method {place + 1}",
                f"method {place}",
                shown=methods[place] if place < len(methods) else _NONE,
                options=[_NONE, *METHODS] if place >= 2 else list(METHODS),
                format_func=lambda key: "—" if key == _NONE else METHODS[key].name,
                store=partial(choose, place),
                label_visibility=("visible", "hidden", "collapsed")[min(place, 2)],
                help="Up to four. Choose one method twice to see it at two settings.",
            )
    return methods


def _close_gap(removed: int) -> None:
    """The panels after a removed one move up, and take their settings along."""
    stored = state.values()
    for panel in range(removed, MAX_PANELS + 1):
        state.put(panel, **{name: stored.get(f"{name}_{panel + 1}") for name in PER_PANEL})
    forget_pictures()


def with_distinct_names(panels: Sequence[Fit]) -> list[Fit]:
    """Make repeated titles distinct, by the settings that differ or else the panel's number."""

    def named(number: int, fit: Fit) -> Fit:
        twins = [other.settings for other in panels if other.name == fit.name]
        differing = [
            f"{_short_name(name)}={value}"
            for name, value in fit.settings.differences(twins).items()
        ]
        if sum(not fit.settings.differences([twin]) for twin in twins) > 1:
            differing.append(f"panel {number}")
        return replace(fit, name=", ".join([fit.name, *differing]))

    return [named(number, fit) for number, fit in enumerate(panels, 1)]


def _short_name(name: str) -> str:
    return (PARAMETERS[name].link if name in PARAMETERS else None) or name
