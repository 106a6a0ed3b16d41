"""LLE in three steps."""

from typing import Any

import streamlit as st

from manifold_core.parameters import MAX_AXES
from manifold_core.ui.figures.scene import Panel
from manifold_core.ui.lesson import eigenvectors, patch, roll
from manifold_core.ui.lesson.contents import MOST_NEIGHBOURS, ROLL_SIZE
from pages.lesson import prose, workbench
from pages.widgets.shell import sliders, state, views

_MOST_IN_A_PATCH = 20


def neighbours() -> None:
    text = prose.Text("lle-neighbours")
    text.show("opening", {"n": ROLL_SIZE})
    with prose.exhibit("neighbours"):
        point, k = _point_and_k(MOST_NEIGHBOURS)
        _picker("neighbours", roll.neighbour_panels(k), point, "25rem")
        text.readout("readout", roll.neighbour_values(point, k))
    text.show("closing")


def weights() -> None:
    text = prose.Text("lle-weights")
    text.show("opening")
    workbench.small_view("gram", "lle", ("neighbours", "G", "weights"), "17rem")
    text.show("solution")
    text.fold("derivation")
    text.show("roll")
    with prose.exhibit("patch"):
        point, k = _point_and_k(_MOST_IN_A_PATCH)
        local = patch.patch_at(point, k, state.get("lle_reg"))
        quoted = local.quoted_values()
        left, right = prose.side_by_side("patch", 2)
        with left:
            _picker("weights", roll.neighbour_panels(k)[1:], point, "21rem")
        with right:
            prose.chart("patch", patch.patch_figure(local), "21rem", prose.BESIDE_PANELS)
        text.readout("readout", quoted)
    with prose.exhibit("roll-gram"), prose.column("roll-gram"):
        prose.chart("roll-gram", patch.gram_figure(local), "28rem", beside=5)
    text.show("regularisation")
    with prose.exhibit("reg"):
        prose.slider(
            "Regularisation, reg", "lle_reg", patch.REGS, lambda reg: prose.number(reg, ".12g")
        )
        figures = (
            patch.eigenvalue_figure(local),
            patch.weights_figure(local),
            patch.error_figure(local),
        )
        prose.charts("reg", *figures)
        text.readout("floored" if local.floored else "regularised", quoted)
    text.show("closing")


def embedding() -> None:
    text, index = prose.Text("lle-embedding"), state.get("eigenvector")
    quoted = eigenvectors.quoted_values(index)
    text.show("opening", quoted)
    workbench.small_view("matrices", "lle", ("W", "M"), "23rem")
    text.readout("matrices", quoted)
    text.show("eigenvectors")
    with prose.exhibit("painted"):
        with prose.column("eigenvector"):
            state.bound(
                sliders.slider, "Eigenvector", "eigenvector", min_value=0, max_value=MAX_AXES
            )
        prose.linked("painted", roll.roll_points(), eigenvectors.painted_panels(index), "22rem")
        text.readout("painted" if index else "constant", quoted)
    text.show("picture", quoted)
    with prose.exhibit("result"):
        left, right = prose.side_by_side("result", 2)
        with left:
            views.chart("lesson-spectrum", eigenvectors.spectrum(index), "20rem", _paint)
        with right:
            prose.linked("result", roll.roll_points(), eigenvectors.embedding_panels(), "20rem")
    text.show("closing", quoted)
    text.fold("derivation")


def _paint(click: dict[str, Any]) -> None:
    if click.get("x") in range(MAX_AXES + 1):
        state.put(eigenvector=int(click["x"]))


def _point_and_k(most: int) -> tuple[int, int]:
    """The picked point, counted from 0, and the number of its neighbours."""
    with prose.column("point-and-k", horizontal=True, gap="medium"):
        point = state.bound(
            st.number_input, "Point", "point", min_value=1, max_value=ROLL_SIZE, width=150
        )
        shown = min(state.get("lle_k"), most)
        k = state.bound(
            sliders.neighbours, "Neighbours, k", "lle_k", shown=shown, min_value=2, max_value=most
        )
    return point - 1, k


def _picker(key: str, panels: list[Panel], point: int, height: str) -> None:
    def pick(index: int) -> None:
        if index in range(ROLL_SIZE):
            state.put(point=int(index) + 1)

    prose.linked(key, roll.roll_points(), panels, height, on_pick=pick, marked=point)
