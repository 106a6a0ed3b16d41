"""The visitor's settings: one store that outlives pages, and that the link mirrors.

Widgets only show and change the store. So a setting survives while its widget is away, and a
value that some data cannot allow comes back when they can.
"""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from manifold_core.ui.link import FIELDS, read_link
from manifold_core.ui.server import visitors

T = TypeVar("T")

# A run reads hundreds of settings, and the session's state is slow. Each run has its own thread.
_this_run = threading.local()


def values() -> dict[str, Any]:
    """The settings that were given, by their names in `FIELDS`."""
    if not hasattr(_this_run, "settings"):
        if "settings" not in st.session_state:
            st.session_state.settings, st.session_state.link_notes = read_link(st.query_params)
        _this_run.settings = st.session_state.settings
    settings: dict[str, Any] = _this_run.settings
    return settings


def get(name: str, panel: int | None = None) -> Any:
    """A setting. A panel of Compare has its own value where one was set."""
    own = None if panel is None else values().get(f"{name}_{panel}")
    shared = values().get(name)
    return own if own is not None else FIELDS[name].default if shared is None else shared


def put(panel: int | None = None, **changes: Any) -> None:
    values().update({name_of(name, panel): value for name, value in changes.items()})


def name_of(name: str, panel: int | None) -> str:
    """The name in `FIELDS` of a panel's own value."""
    return name if panel is None else f"{name}_{panel}"


def forget(*names: str) -> None:
    """Back to the defaults, in every panel."""
    for name in list(values()):
        if name in names or name.rstrip("_1234") in names:
            del values()[name]


def bound(
    widget: Callable[..., Any],
    label: str,
    name: str,
    *,
    panel: int | None = None,
    shown: Any = None,
    store: Callable[[Any], None] | None = None,
    variant: object = None,
    **options: Any,
) -> Any:
    """Draw a widget for the setting `name`, and return the value that it shows.

    `shown` replaces the stored value, say with one clamped to the widget's range. `store`
    replaces the plain `put` of a new value. A change of `variant` makes the widget anew.
    """
    value = get(name, panel) if shown is None else shown
    # A widget forgets its value when its page or range changes, so each gets a key of its own.
    extent = [
        st.session_state.page,
        variant,
        *map(options.get, ("min_value", "max_value", "options")),
    ]
    key = f"{name}-{panel}-{hash(repr(extent)) % 10**9}"
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def changed() -> None:
        new = st.session_state[key]
        if store:
            store(new)
        else:
            put(panel, **{name: tuple(new) if isinstance(new, list) else new})

    widget(label, key=key, on_change=changed, **options)
    return value


def kept() -> dict[str, Any]:
    """This visitor's own store. On a personal server, it outlasts a reload and a long sleep."""
    if "kept" not in st.session_state:
        st.session_state.kept = visitors.store(st.context.cookies, st.context.headers.get("host"))
    store: dict[str, Any] = st.session_state.kept
    return store


def remembered(name: str, depends_on: Hashable, compute: Callable[[], T]) -> T:
    """This visitor's last value of `compute`, for as long as `depends_on` stays equal.

    Outside a run, as in a frame of a drag, no visitor is known and so nothing is remembered.
    """
    if get_script_run_ctx(suppress_warning=True) is None:
        return compute()
    held: tuple[Hashable, T] | None = st.session_state.get(f"remembered {name}")
    if held is None or held[0] != depends_on:
        held = st.session_state[f"remembered {name}"] = (depends_on, compute())
    return held[1]
