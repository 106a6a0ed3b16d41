"""Sensitivity: drag through k, and see where and why the picture breaks."""

from dataclasses import replace

import streamlit as st

from manifold_core.analysis.sweep.frames import set_aside, sweep
from manifold_core.analysis.sweep.series import on_plain_graph
from manifold_core.methods.registry import METHODS
from manifold_core.ui.figures.sweep.frames import scrubber
from manifold_core.ui.link import MAX_PANELS
from pages.widgets.data import source
from pages.widgets.methods import advice, controls, fits
from pages.widgets.results import pictures, toolbar
from pages.widgets.saving import take_away
from pages.widgets.selections import selection
from pages.widgets.sensitivity import landscape, resampling
from pages.widgets.shell import messages, sampling, state, views, work

WITH_K = [key for key, method in METHODS.items() if method.reads("n_neighbors")]

low, high = sorted(state.get("range"))
methods = [key for key in dict.fromkeys(state.get("sweep")) if key in WITH_K] or WITH_K[:2]
typical = [
    replace(on_plain_graph(controls.asked(key)), n_neighbors=(low + high) // 2) for key in methods
]
prepared = sampling.offer(controls.measured(source.sidebar()), typical, fits=high - low + 1)

with st.sidebar, messages.working():
    state.bound(
        st.multiselect,
        "Methods",
        "sweep",
        shown=methods,
        options=WITH_K,
        format_func=controls.method_label,
        max_selections=MAX_PANELS,
        store=lambda chosen: state.put(sweep=tuple(chosen) or None),
        help="Any that have a k. Recommend follows the first.",
    )
    ks = controls.range_slider(prepared)
    parameters = controls.Controls(prepared, methods, live=False)
    parameters.main(without=["n_neighbors"])
    advice.button(prepared, methods[:1], plain=True)
    with st.expander("More settings"):
        parameters.more(without=["radius", "supervised", "spread"])
    in_force = [controls.settings(prepared, method) for method in methods]
    settings = [on_plain_graph(one) for one in in_force]

with toolbar.row():
    colour = toolbar.colour_picker(prepared)
    toolbar.switches(prepared)
    slot = st.empty()

subject = (prepared, *(replace(one, n_neighbors=0) for one in settings), ks)
cost = work.cost(prepared, typical, fits=len(ks))
swept = state.remembered(
    "sweep",
    subject,
    lambda: fits.oriented(prepared, work.run(sweep, prepared, settings, ks, cost=cost)),
)
frames = state.remembered("frames", (*subject, colour), lambda: scrubber(prepared, swept, colour))

look = {"k": state.get("k"), "showGraph": state.get("graph"), "showPictures": state.get("pictures")}
height = "clamp(15rem, 100vh - 31rem, 40rem)"
selection.update(prepared, swept.rows, pictures.colours(prepared, colour), {})
chosen = {
    "selection": selection.among(swept.rows, selection.rows(prepared)),
    "ringed": selection.among(swept.rows, selection.second(prepared)),
}
views.mount(
    "scrubber",
    "sweep",
    {**look, **chosen, "height": height},
    frames,
    k=lambda k: state.put(k=k),
    select=selection.remember,
)
take_away.button(slot, prepared, swept, colour, **look)

two_of_more = (
    ["The pictures show the first two axes; the scores use all."] if state.get("d") > 2 else []
)
messages.notes(
    set_aside(in_force),
    [
        *prepared.notes,
        *swept.notes,
        *prepared.scoring_notes(state.get("proportions")),
        *two_of_more,
    ],
)
landscape.sections(prepared, settings, swept, colour)
resampling.section(prepared, swept)
