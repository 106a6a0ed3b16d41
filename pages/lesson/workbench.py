"""The workbench: a few points of one's own, with every step beside them in numbers."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from numpy.typing import ArrayLike

from manifold_core.arrays import Floats
from manifold_core.errors import DataError
from manifold_core.ui.lesson import documents, parsing, workbench, worked
from manifold_core.ui.lesson.contents import BENCH_NEIGHBOURS, BENCH_POINTS, BY_HAND, PRESETS
from pages.lesson import prose
from pages.widgets.saving import downloads
from pages.widgets.shell import messages, sliders, state, views

_REGS = (0.0, 1e-3, 1e-2, 0.1, 1.0)
_TS = (0.0, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0)


def chapter() -> None:
    text, points = prose.Text("workbench"), np.reshape(state.get("bench"), (-1, 2)) * 1.0
    text.show("opening")
    with prose.exhibit("bench"):
        method = _choices(points)
        parameters = _parameters(method, len(points))
        point = state.get("bench_point") - 1
        view("workbench", points, point, method, parameters, "40rem", on_edit=_edited)
    example = workbench.example_of(points, method, parameters)
    with prose.column("bench-files", horizontal=True):
        latex = partial(documents.as_latex, [example.page()])
        downloads.button(
            "Save as LaTeX", f"{method}.tex", lambda: latex().encode(), width="content"
        )
        table = partial(documents.as_csv, ["example", method, example.settings], example.tables())
        downloads.button("Save as CSV", f"{method}.csv", table, width="content")
    text.show(method)
    text.fold("keys", icon="keyboard")


def view(
    key: str,
    points: Floats,
    point: int,
    method: str,
    parameters: dict[str, Any],
    height: str,
    only: Sequence[str] = (),
    on_edit: views.Handler | None = None,
) -> None:
    """Show the points beside their steps, or beside those that `only` names.

    `on_edit` gets the points after each change. Without it, changes stay in the browser.
    """
    answer = partial(workbench.frame, method=method, parameters=parameters, only=only)
    opening, (fewest, most) = workbench.first_request(points, point), BENCH_POINTS
    data = {
        "url": views.frames(key, answer, (method, *parameters.values())),
        "state": opening,
        "revision": _revision(),
        "frame": answer(opening),
        "height": prose.capped_height(height),
        "hint": "Drag a point, click to add one, or point at a cell or an edge.",
        "fewest": fewest,
        "most": most,
    }
    views.mount("workbench", f"lesson-{key}", data, edit=on_edit)


def small_view(key: str, method: str, only: Sequence[str], height: str) -> None:
    """Show the arc in a chapter, with `only` the steps that the chapter has reached."""
    parameters = {"n_neighbors": 2, "n_components": 1, "reg": 1e-3, "weight": "binary"}
    with prose.exhibit(key):
        view(key, np.reshape(PRESETS["Arc"], (-1, 2)) * 1.0, 2, method, parameters, height, only)


def open_example(example: worked.Example) -> None:
    """Turn to the workbench, with the points and settings of `example`."""
    given = example.parameters
    _replace_points(example.points)
    state.put(chapter="workbench", bench_method=example.method, bench_reg=given.get("reg"))
    state.put(bench_k=given["n_neighbors"], bench_d=given["n_components"])
    state.put(bench_weight=given.get("weight"))


def _revision() -> int:
    """How often the page has replaced the points. The browser takes them over when this changes."""
    return state.recall("bench revision") or 0


def _replace_points(points: ArrayLike) -> None:
    state.put(bench=tuple(np.ravel(points).tolist()))
    state.remember("bench revision", _revision() + 1)


def _edited(request: Any) -> None:
    try:
        points, point, _ = workbench.read_request(request)
    except DataError as error:
        state.notify("bench", str(error))
    else:
        state.put(bench=tuple(points.ravel().tolist()), bench_point=point + 1)


def _use_text(text: str) -> None:
    try:
        _replace_points(parsing.parse_points(text))
    except DataError as error:
        state.notify("bench", f"The points were not changed. {error}")


def _start_from(preset: str | None) -> None:
    if preset:
        _replace_points(PRESETS[preset])
        state.put(bench_point=None)


def _choices(points: Floats) -> str:
    preset = next((name for name, one in PRESETS.items() if one == state.get("bench")), None)
    with st.container(key="bench-choices", horizontal=True, vertical_alignment="center"):
        method: str = prose.switch("Method", "bench_method", BY_HAND)
        # It is not bound to a setting, since no preset is chosen once a point has moved.
        st.session_state["bench preset"] = preset
        st.pills(
            "Start from",
            list(PRESETS),
            key="bench preset",
            on_change=lambda: _start_from(st.session_state["bench preset"]),
            label_visibility="collapsed",
        )
        with st.popover("Type or paste"), st.form("bench points", border=False):
            lines = "\n".join(f"{x:.12g}, {y:.12g}" for x, y in points)
            # The key follows the points, so that a text with a mistake stays there to be mended.
            key = f"bench text {hash(lines)}"
            st.text_area("One point in each line, as x, y", lines, 220, 20_000, key)
            st.form_submit_button(
                "Use these points", on_click=lambda: _use_text(st.session_state[key])
            )
            if problem := state.notice("bench"):
                messages.problem(problem)
    return method


def _parameters(method: str, n: int) -> dict[str, Any]:
    most = min(BENCH_NEIGHBOURS, n - 1)
    with st.container(key="bench-parameters", horizontal=True, vertical_alignment="center"):
        k = min(state.get("bench_k"), most)
        state.bound(
            sliders.slider, "Neighbours, k", "bench_k", shown=k, min_value=1, max_value=most
        )
        d = prose.switch("Dimension", "bench_d", {1: "d = 1", 2: "d = 2"})
        parameters = {"n_neighbors": k, "n_components": d}
        if method == "lle":
            reg = prose.slider("Regularisation, reg", "bench_reg", _REGS)
            return parameters | {"reg": reg}
        weight = prose.switch("Weights", "bench_weight", {"binary": "Binary", "heat": "Heat"})
        t = prose.slider(
            "Heat scale, t",
            "bench_t",
            _TS,
            lambda t: f"{t:g}" if t else "median",
            disabled=weight == "binary",
        )
    return parameters | {"weight": weight, "t": t or None}
