"""Sliders that report while they are dragged; Streamlit's own wait for the release.

Draw them through `state.bound`. While one is dragged, the browser asks for frames without a rerun
(see `pictures.linked`). The page itself is rerun when the hand rests or lets go.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from pages.widgets.shell import state, views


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
    setting: str | None = None,
) -> None:
    """In place of `st.select_slider`. Without `follow`, it reports on release only.

    The options are evenly spaced, unless `positions` gives each one's place on any scale.
    `setting` is its name in the requests for frames. Without one, a drag reruns the page.
    """
    values = list(options)

    def move(value: Any) -> None:
        state.workspace().visit.after_drag = bool(follow and setting)
        if value in values and not disabled:
            # JSON does not tell 1.0 from 1.
            st.session_state[key] = values[values.index(value)]
            on_change()

    # The end of `state.bound`'s key changes with the options, and a new key would end the drag.
    name = f"slider-{key.rpartition('-')[0]}"
    data = {
        "label": label,
        "help": help,
        "values": values,
        "texts": [format_func(value) for value in values],
        "positions": positions,
        "value": st.session_state[key],
        "disabled": disabled,
        "follow": follow,
        "setting": setting if follow else None,
    }
    views.mount("slider", name, data, move=move)
