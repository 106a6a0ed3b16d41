"""Controls for a registered method's own parameters."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from manifold_core.errors import SettingError
from manifold_core.methods.registry import METHODS
from manifold_core.parameters import Parameter
from manifold_core.ui.link import own_text, own_value
from pages.widgets.shell import messages, state

_SHOWN_AT_ONCE = 4


def values(method: str, panel: int | None = None) -> dict[str, Any]:
    stored = map(own_value, state.get("own", panel))
    return {name: value for key, name, value in stored if key == method}


def draw(method: str, panel: int | None = None) -> None:
    own, chosen = METHODS[method].own, values(method, panel)
    if not own:
        return
    title = f"Settings of {messages.literal(METHODS[method].name)}"
    with st.expander(title, expanded=len(own) <= _SHOWN_AT_ONCE):
        for parameter in own:
            widget, options = _widget(parameter)
            value = chosen.get(parameter.name, parameter.default)
            state.bound(
                widget,
                parameter.label,
                f"own {method} {parameter.name}",
                panel=panel,
                shown=str(value) if widget is st.text_input else value,
                store=partial(_store, method, parameter, panel),
                help=parameter.help or f"By default, {parameter.default}.",
                **options,
            )


def _widget(parameter: Parameter) -> tuple[Callable[..., Any], dict[str, Any]]:
    if parameter.kind is bool:
        return st.toggle, {}
    if parameter.choices:
        return st.selectbox, {"options": parameter.choices}
    # A number gets a text box, since its useful range and step are unknown and it may be None.
    return st.text_input, {}


def _store(method: str, parameter: Parameter, panel: int | None, entered: Any) -> None:
    try:
        value = parameter.parse(str(entered).strip() or str(parameter.default))
    except SettingError as error:
        st.toast(messages.literal(error), icon=":material/error:")
        return
    kept = [
        text for text in state.get("own", panel) if own_value(text)[:2] != (method, parameter.name)
    ]
    if value != parameter.default or panel is not None:
        kept.append(own_text(method, parameter.name, value))
    state.put(panel, own=tuple(kept))
