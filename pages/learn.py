"""Learn: why to reduce, both methods step by step, and how they fare on real data."""

from typing import Any

import streamlit as st

from manifold_core.ui.lesson.contents import CASE_TITLES, CHAPTERS
from manifold_core.ui.link import LESSON_FIELDS, NO_VERSION
from pages.lesson import (
    breaks,
    exercises,
    family,
    lle,
    lpp,
    prose,
    real_data,
    why_reduce,
    workbench,
    write_it,
)
from pages.widgets.shell import state, views

SHOW = {
    "why-reduce": why_reduce.chapter,
    "lle-neighbours": lle.neighbours,
    "lle-weights": lle.weights,
    "lle-embedding": lle.embedding,
    "lpp-graph": lpp.graph,
    "lpp-weights": lpp.weights,
    "lpp-projection": lpp.projection,
    "workbench": workbench.chapter,
    "exercises": exercises.chapter,
    "write-it": write_it.chapter,
    "family": family.chapter,
    "breaks": breaks.chapter,
    "real-data": real_data.chapter,
}

# Back and Next stop at every chapter, and at every case of "Where it breaks".
STOPS = [
    (chapter, case)
    for chapter in CHAPTERS
    for case in (CASE_TITLES if chapter == "breaks" else [""])
]


def turn_to(chapter: str, case: str) -> None:
    state.put(chapter=chapter)
    if case:
        breaks.open_case(case)
    state.remember("lesson turns", (state.recall("lesson turns") or 0) + 1)


def turn_button(word: str, stop: tuple[str, str], **look: Any) -> None:
    other, case = stop
    title = CASE_TITLES[case] if case and other == chapter else CHAPTERS[other]
    st.button(f"{word} · {title}", on_click=turn_to, args=stop, **look)


if NO_VERSION in state.values() and not state.values().keys() & LESSON_FIELDS:
    state.put(chapter=next(iter(CHAPTERS)))

st.html(prose.styles())
with st.sidebar:
    chapter = state.bound(
        st.radio, "Chapter", "chapter", options=list(CHAPTERS), format_func=CHAPTERS.get
    )
turns = state.recall("lesson turns")
views.mount("bookmark", "unseen-bookmark", {"place": f"{chapter} {turns}"})

with st.container(key="lesson"):
    st.container(key="lesson-title").title(CHAPTERS[chapter], anchor=False)
    with st.container(key=f"chapter-{chapter}"):
        SHOW[chapter]()
    place = STOPS.index((chapter, state.get("case") if chapter == "breaks" else ""))
    with prose.column("turn", horizontal=True, horizontal_alignment="distribute"):
        if place > 0:
            turn_button("Back", STOPS[place - 1])
        if place + 1 < len(STOPS):
            turn_button("Next", STOPS[place + 1], type="primary")
