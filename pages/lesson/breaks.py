"""Where it breaks: one live case at a time, with a question and a hidden answer."""

from typing import Any

import streamlit as st

from manifold_core.data.builtin import BUILTINS
from manifold_core.ui.lesson.cases import CASES, onward
from manifold_core.ui.lesson.contents import CASE_TITLES
from manifold_core.ui.lesson.evidence import evidence
from pages.lesson import prose
from pages.lesson.onward import go_on
from pages.widgets import messages, sliders, state, views

_DIALS = {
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


def cases() -> None:
    prose.Text("breaks").say("opening")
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
        # The prose is about the case as it opens; only the readout follows the dial.
        opening = evidence(key, case.first_notch).quoted_values
    prose.column("case-title").subheader(CASE_TITLES[key], anchor=False)
    text.say("setting", opening)
    with prose.exhibit("case"):
        notch = _dial(key)
        with messages.working():
            shown = evidence(key, notch)
        prose.linked("case", shown.points, shown.panels, "23rem")
        text.readout("readout", shown.quoted_values)
    if shown.spectra:
        with prose.exhibit("spectra"):
            for place, cell in enumerate(prose.side_by_side("spectra", len(shown.spectra))):
                with cell:
                    views.chart(f"lesson-spectra-{place}", shown.spectra[place], "14rem")
    text.say("question", opening)
    text.fold("answer", opening, icon="lightbulb")
    with prose.column("onward", horizontal=True):
        if st.button("Go on in Explore", icon=":material/3d_rotation:"):
            go_on("explore", onward(case.at(notch)))
        if st.button("Go on in Compare", icon=":material/compare:"):
            go_on("compare", onward(case.at(notch)))
    prose.Text("breaks").fold("scores", icon="straighten")


def _dial(key: str) -> int:
    case, notch = CASES[key], state.get("notch")
    notches = list(range(1, len(case.notches) + 1))

    def label(notch: int) -> str:
        value: Any = case.notches[notch - 1]
        return BUILTINS[value].title if case.dial == "data" else prose.number(value, ",g")

    with prose.column("dial"):
        chosen: int = state.bound(
            sliders.select_slider,
            _DIALS[case.dial],
            "notch",
            shown=notch if notch in notches else case.first_notch,
            options=notches,
            format_func=label,
            variant=key,
        )
    return chosen
