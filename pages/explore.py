"""Explore: one method, with its input, its embedding and its spectrum."""

from pathlib import Path

import streamlit as st

from manifold_core.methods.registry import METHODS
from pages.widgets.data import further, source
from pages.widgets.methods import advice, controls, fits
from pages.widgets.results import loadings, pictures, scores, toolbar
from pages.widgets.saving import downloads
from pages.widgets.selections import findings
from pages.widgets.shell import messages, sampling, state

OPENING = (
    "Locally Linear Embedding (**LLE**) and Locality Preserving Projections (**LPP**) flatten data "
    "but keep neighbours together."
)
HINT = "Hover over a point to see its neighbours in both views, or draw a lasso to mark a set."

with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="opening"):
    st.markdown(OPENING, width="content")
    st.page_link(Path(__file__).with_name("compare.py"), label=":primary[Compare the two]")
    st.page_link(Path(__file__).with_name("learn.py"), label=":primary[Learn how they work]")

prepared = sampling.offer(
    controls.measured(source.sidebar()), [controls.asked(state.get("method"))]
)

with st.sidebar, messages.working():
    method = state.bound(
        st.selectbox,
        "Method",
        "method",
        options=list(METHODS),
        format_func=controls.method_label,
        help=METHODS[state.get("method")].summary,
    )
    parameters = controls.Controls(prepared, [method])
    parameters.main()
    advice.button(prepared, [method])
    with st.expander("More settings"):
        parameters.more()
    settings = controls.settings(prepared, method)

with toolbar.row():
    colour = toolbar.colour_picker(prepared)
    toolbar.switches(prepared)
    axes = toolbar.axes_picker(settings.n_components)
    finder = findings.finder()
    menu = downloads.menu()

fit = fits.fit(prepared, settings)
rows = further.section(prepared)
pictures.linked(prepared, [fit], colour, axes, rows, height="clamp(18rem, 100vh - 28.5rem, 48rem)")
findings.show(finder, prepared, [fit], axes)
downloads.fill(menu, [fit], colour, axes, rows)

left, right = st.columns(2, gap="xsmall")
with left:
    scores.leading([fit])
    advice.warnings([fit])
    scores.table([fit])
    pictures.notes(prepared, [fit], [settings.method_info.summary, HINT])
with right:
    pictures.spectrum(fit)
    loadings.show(fit)
