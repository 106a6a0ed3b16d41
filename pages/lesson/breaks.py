"""Where it breaks: one live case at a time, with a question and a hidden answer."""

from typing import Any

import streamlit as st

from manifold_core.data.builtin import BUILTINS
from manifold_core.ui.lesson.case_exhibits import case_exhibit
from manifold_core.ui.lesson.cases import CASES, link_values
from manifold_core.ui.lesson.contents import CASE_TITLES
from pages.lesson import prose
from pages.lesson.navigation import open_page
from pages.widgets.shell import messages, sliders, state, views

_SLIDER_LABELS = {
    "k": "Neighbours, k",
    "n": "Points",
    "noise": "Noise",
    "reg": "Regularisation, reg",
    "ridge": "Ridge",
    "data": "Shape",
}


def open_case(key: str | None) -> None:
    # A second click on the open case would leave none.
    state.put(case=key or state.get("case"), notch=None)


def chapter() -> None:
    prose.Text("breaks").show("opening")
    with prose.column("cases"):
        key = state.bound(
            st.pills,
            "Case",
            "case",
            options=list(CASES),
            format_func=CASE_TITLES.get,
            store=open_case,
            label_visibility="collapsed",
        )
    case, text = CASES[key], prose.Text(f"cases/{key}")
    with messages.working():
        # The prose is about the case as it opens; only the readout follows the slider.
        opening = case_exhibit(key, case.first_notch).quoted_values
    prose.column("case-title").subheader(CASE_TITLES[key], anchor=False)
    text.show("setting", opening)
    with prose.exhibit("case"):
        notch = _slider(key)
        with messages.working():
            shown = case_exhibit(key, notch)
        prose.linked("case", shown.points, shown.panels, "23rem")
        text.readout("readout", shown.quoted_values)
    if shown.spectra:
        with prose.exhibit("spectra"):
            for place, cell in enumerate(prose.side_by_side("spectra", len(shown.spectra))):
                with cell:
                    views.chart(f"lesson-spectra-{place}", shown.spectra[place], "14rem")
    text.show("question", opening)
    text.fold("answer", opening, icon="lightbulb")
    with prose.column("onward", horizontal=True):
        if st.button("Go on in Explore", icon=":material/3d_rotation:"):
            open_page("explore", link_values(case.at(notch)))
        if st.button("Go on in Compare", icon=":material/compare:"):
            open_page("compare", link_values(case.at(notch)))
    prose.Text("breaks").fold("scores", icon="straighten")


def _slider(key: str) -> int:
    case, notch = CASES[key], state.get("notch")
    notches = list(range(1, len(case.notches) + 1))

    def label(notch: int) -> str:
        value: Any = case.notches[notch - 1]
        return BUILTINS[value].title if case.varied == "data" else prose.number(value, ",g")

    with prose.column("case-slider"):
        chosen: int = state.bound(
            sliders.select_slider,
            _SLIDER_LABELS[case.varied],
            "notch",
            shown=notch if notch in notches else case.first_notch,
            options=notches,
            format_func=label,
            variant=key,
        )
    return chosen
