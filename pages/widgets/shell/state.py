"""This tab's workspace, which is all that the pages read and change.

Widgets only show and change it. So a setting survives while its widget is away, and a value that
some data cannot allow comes back when they can.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from manifold_core.ui.link import FIELDS
from manifold_core.ui.server import visitors
from manifold_core.ui.workspace import Workspace, opened, token_in

T = TypeVar("T")

# A run reads hundreds of settings, and the session's state is slow. Each run has its own thread.
_this_run = threading.local()


def workspace() -> Workspace:
    if not hasattr(_this_run, "workspace"):
        if "workspace" not in st.session_state:
            browser = visitors.browser(st.context.cookies, st.context.headers.get("host"))
            query = st.query_params.to_dict()
            st.session_state.workspace = opened(query, visitors.kept(browser, token_in(query)))
            st.session_state.workspace.visit.browser = browser
        _this_run.workspace = st.session_state.workspace
    current: Workspace = _this_run.workspace
    return current


def page() -> str:
    """The title of the page that is shown."""
    return workspace().visit.page


def values() -> dict[str, Any]:
    """The settings that were given, by their names in `FIELDS`."""
    return workspace().settings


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
    extent = [page(), variant, *map(options.get, ("min_value", "max_value", "options"))]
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


def remembered(name: str, depends_on: object, compute: Callable[[], T]) -> T:
    """This tab's last value of `compute`, for as long as `depends_on` stays equal.

    Outside a run, as in a frame of a drag, no tab is known and so nothing is remembered.
    """
    if get_script_run_ctx(suppress_warning=True) is None:
        return compute()
    # If a file is removed meanwhile, the value goes to the old store and is freed with it.
    store = workspace().visit.remembered
    if name not in store or store[name][0] != depends_on:
        store[name] = (depends_on, compute())
    value: T = store[name][1]
    return value


def remember(name: str, value: object, subject: object = None) -> None:
    """Hold a value for `recall`, until the tab is reloaded or a file is removed."""
    workspace().visit.remembered[name] = (subject, value)


def recall(name: str, subject: object = None) -> Any:
    """The last value that was remembered by this name, or None if it had another `subject`."""
    about, value = workspace().visit.remembered.get(name, (None, None))
    return value if about == subject else None


def notify(place: str, sentence: str) -> None:
    """Leave a sentence for `notice`, as a callback must, since it runs before the page is drawn."""
    workspace().visit.notices[place] = sentence


def notice(place: str) -> str | None:
    """The sentence that was left for this place on the page. It is given only once."""
    return workspace().visit.notices.pop(place, None)
