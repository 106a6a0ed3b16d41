"""Sliders that report while they are dragged; Streamlit's own wait for the release.

Draw them through `state.bound`. A release reruns the page at once, and so interrupts any run that
is under way. The values that a drag passes go to a fragment instead: Streamlit lets the current
run finish first, and keeps only the latest of the requests that arrive meanwhile.

A whole page takes the browser longer to take in than a fit takes. So where a page offers a
preview, a drag redraws only that, and the rest follows when the hand rests or lets go.
"""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from manifold_core.ui.server import limits
from pages.widgets import views

_MOST_FOLLOWED_ROWS, _MOST_FOLLOWED_CELLS = 5000, 5_000_000
_SENDING_SECONDS = 0.005
# These settings change a fit, but nothing about the page around it.
_PREVIEWED = ("k", "reg", "t", "ridge", "radius")

Preview = Callable[[], dict[str, dict[str, Any]]]
"""Gives new data for some views, by their keys."""


def follows(shape: tuple[int, ...]) -> bool:
    """Whether data of this shape are refitted quickly enough to follow a drag."""
    rows, features = shape
    return rows <= _MOST_FOLLOWED_ROWS and rows * features <= _MOST_FOLLOWED_CELLS


def slider(label: str, *, min_value: float, max_value: float, step: float = 1, **more: Any) -> None:
    """In place of `st.slider`, for one number. `more` is as for `select_slider`."""
    count = round((max_value - min_value) / step) + 1
    steps = {round(min_value + place * step, 10) for place in range(count)}
    select_slider(label, options=sorted(steps | {st.session_state[more["key"]]}), **more)


def neighbours(label: str, *, min_value: int, max_value: int, **more: Any) -> None:
    """A slider for k. Small values get more of its length, since there each step matters."""
    values = range(min_value, max_value + 1)
    select_slider(label, options=values, positions=np.log(np.add(values, 3)).tolist(), **more)


def select_slider(
    label: str,
    *,
    key: str,
    on_change: Callable[[], None],
    options: Sequence[Any],
    format_func: Callable[[Any], str] = str,
    positions: Sequence[float] | None = None,
    help: str | None = None,
    disabled: bool = False,
    follow: bool = True,
) -> None:
    """In place of `st.select_slider`. Without `follow`, it reports on release only.

    The options are evenly spaced, unless `positions` gives each one's place on any scale.
    """
    values = list(options)
    # Only a run of the whole page comes here, and it makes both of these out of date.
    st.session_state.slider_wants = st.session_state.slider_preview = None

    def move(request: dict[str, Any], dragged: bool = False) -> None:
        # A drag's last request and the release can arrive together, in either order.
        if request["serial"] < st.session_state.get("slider_request", request["serial"]):
            return
        st.session_state.slider_request = request["serial"]
        previewed = dragged and follow and key.partition("-")[0] in _PREVIEWED
        st.session_state.slider_wants = "preview" if previewed else "page"
        if request["value"] in values and not disabled:
            # JSON does not tell 1.0 from 1.
            st.session_state[key] = values[values.index(request["value"])]
            on_change()

    # The end of `state.bound`'s key changes with the options, and a new key would end the drag.
    name = f"slider-{key.rpartition('-')[0]}"
    st.session_state.setdefault("slider_moves", {})[name] = move
    data = {
        "name": name,
        "label": label,
        "help": help,
        "values": values,
        "texts": [format_func(value) for value in values],
        "positions": positions,
        "value": st.session_state[key],
        "disabled": disabled,
        "follow": follow,
    }
    views.mount("slider", name, data, move=move)


def offer_preview(preview: Preview) -> None:
    """Call this after the page's last slider."""
    st.session_state.slider_preview = preview


@st.fragment
def acknowledge() -> None:
    """Answer the sliders' last request, and take those of a drag. This must end every page."""

    def drag(request: dict[str, Any]) -> None:
        if move := st.session_state.get("slider_moves", {}).get(request["name"]):
            move(request, dragged=True)

    wants = st.session_state.pop("slider_wants", None)
    data: dict[str, Any] = {"serial": st.session_state.get("slider_request"), "previews": {}}
    if wants == "preview" and (preview := st.session_state.get("slider_preview")):
        with limits.run_turn():
            data["previews"] = preview()
    elif wants:
        # A new run discards what the last one has not yet sent.
        time.sleep(_SENDING_SECONDS)
        st.rerun()
    views.mount("answer", "unseen-answer", data, drag=drag)
