"""The component that hosts the browser's views. Unlike `st.plotly_chart`, it updates in place."""

import hashlib
import json
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st

from manifold_core.ui.figures.theme import Figure
from manifold_core.ui.server.frames import Answer, Source

if TYPE_CHECKING:
    from manifold_core.ui.workspace import Workspace

_LOADER = (Path(__file__).parent / "loader.js").read_text(encoding="utf-8")

Handler = Callable[[Any], None]


@st.cache_resource(show_spinner=False)
def _component() -> Callable[..., Any]:
    return st.components.v2.component("manifold_lab", js=_LOADER, isolate_styles=False)


def _workspace() -> "Workspace":
    # This imports the core, which the page's first view must not wait for.
    from pages.widgets.shell import state

    return state.workspace()


def mount(
    kind: str,
    key: str,
    data: dict[str, Any],
    attachment: dict[str, Any] | None = None,
    **handlers: Handler | None,
) -> None:
    """Show a view of `kind` (see component.js). Each handler gets its event's value.

    An `attachment` is data that seldom changes. It is sent apart, and so only when it has changed.
    """
    data = {"kind": kind, **data}
    if "large" not in data:
        data["large"] = bool(_workspace().settings.get("present"))
    if attachment is not None:
        digest = hashlib.sha256(json.dumps(attachment).encode()).hexdigest()
        data["attachment"] = {"name": key, "digest": digest}
        _component()(
            key=f"unseen-{key}",
            data={"kind": "attachment", "content": attachment, **data["attachment"]},
        )

    def handle(event: str, handler: Handler) -> None:
        if sent := st.session_state[key][event]:
            visit = _workspace().visit
            visit.last_event = max(visit.last_event, sent["serial"])
            handler(sent["value"])

    callbacks = {
        f"on_{event}_change": partial(handle, event, handler)
        for event, handler in handlers.items()
        if handler
    }
    _component()(
        key=key,
        data={**data, "mounted": key, "events": [*filter(handlers.get, handlers)]},
        **callbacks,
    )


def acknowledge() -> None:
    """Tell the views which of their events the page has followed. This must end every page."""
    visit = _workspace().visit
    # The run is named, since the browser hears only of data that have changed.
    mount("answer", "unseen-answer", {"serial": visit.last_event, "run": [visit.token, visit.runs]})


def frames(key: str, answer: Answer, depends_on: Hashable = None) -> str:
    """The relative URL at which a view can call `answer` without a rerun (see assets/frames.js).

    `answer` must read no Streamlit state, and raises a `LabError` for a request that it refuses.
    The browser remembers answers by their URL, so `depends_on` must hold all else that they
    depend on: the URL changes when it does. `key` tells this visitor's functions apart.
    """
    from pages.widgets.shell import state

    source = state.remembered(f"frames {key}", depends_on, lambda: Source(answer))
    source.answer = answer
    return source.url


def chart(key: str, figure: Figure, height: str = "15rem", on_click: Handler | None = None) -> None:
    """Any figure. `on_click` gets the x, y, trace and index of the clicked point."""
    data = {"figure": figure, "height": height, "clickable": on_click is not None}
    mount("chart", key, data, click=on_click)


def linked(
    key: str,
    points: dict[str, Any],
    panels: list[dict[str, Any]],
    height: str = "26rem",
    on_select: Handler | None = None,
    on_pick: Handler | None = None,
    **options: Any,
) -> None:
    """Linked panels (see figures/scene.py). `on_pick` gets the index of a clicked point.

    The `options` are `showGraph`, `showPictures`, `unroll` (it needs a panel keyed "input"),
    `marked` (a point that stays marked), `selection` and `ringed` (lists of points).
    """
    data = {"panels": panels, "height": height, "pickable": on_pick is not None, **options}
    mount("linked", key, data, {"points": points}, select=on_select, pick=on_pick)
