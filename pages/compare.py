"""Compare: up to four methods, or one method at several settings, on the same points."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from manifold_core.methods.registry import METHODS
from pages.widgets.data import further, source
from pages.widgets.methods import advice, controls, fits, lineup
from pages.widgets.results import elsewhere, loadings, pictures, scores, toolbar
from pages.widgets.saving import downloads
from pages.widgets.selections import findings
from pages.widgets.shell import messages, sampling, state

PLANE = (
    "A linear map can only flatten the input onto a plane, drawn in orange. "
    "Whatever lies at right angles to it is lost."
)

asked = [
    controls.asked(method, panel if state.get("each") else None)
    for panel, method in enumerate(state.get("methods"), 1)
]
prepared = sampling.offer(controls.measured(source.sidebar()), asked)

with st.sidebar, messages.working():
    methods = lineup.method_pickers()
    each, panels = state.get("each"), range(1, len(methods) + 1)
    if each:
        tabs: list[DeltaGenerator] = [
            *st.tabs([f"{panel}: {METHODS[methods[panel - 1]].name}" for panel in panels])
        ]
        groups = [controls.Controls(prepared, [methods[panel - 1]], panel) for panel in panels]
    else:
        tabs, groups = [st.container()], [controls.Controls(prepared, methods)]
    for tab, parameters in zip(tabs, groups, strict=True):
        with tab:
            parameters.main()
            with st.expander("More settings"):
                parameters.more()
    state.bound(
        st.toggle, "Settings per side", "each", help="Give each panel its own k and weights."
    )
    advice.button(prepared, methods, per_panel=True)
    if each:
        controls.proportions_switch()
        controls.metric_picker(prepared)
    settings = [controls.settings(prepared, methods[p - 1], p if each else None) for p in panels]

with toolbar.row():
    colour = toolbar.colour_picker(prepared)
    toolbar.switches(prepared)
    axes = toolbar.axes_picker(max(one.n_components for one in settings))
    finder = findings.finder()
    menu = downloads.menu()

fitted = lineup.with_distinct_names(
    [fits.fit(prepared, settings[panel - 1], panel) for panel in panels]
)
fitted += elsewhere.section(prepared, fitted)
rows = further.section(prepared)
pictures.linked(prepared, fitted, colour, axes, rows)
findings.show(finder, prepared, fitted, axes)
downloads.fill(menu, fitted, colour, axes, rows)

has_plane = prepared.X.shape[1] > 2 and any(
    fit.result and fit.settings.method_info.linear for fit in fitted
)
# Up to three spectra stand under their pictures. More take a second row, as the pictures do.
across = 4 if len(fitted) == 3 else 3
cells = [
    cell for _ in range(0, len(fitted) + 1, across) for cell in st.columns(across, gap="xsmall")
]
with cells[0]:
    scores.leading(fitted)
    advice.warnings(fitted[: len(panels)])
    scores.table(fitted)
    pictures.notes(prepared, fitted, [PLANE] if has_plane else [])
for cell, fit in zip(cells[1:], fitted, strict=False):
    with cell:
        pictures.spectrum(fit)
        loadings.show(fit)
