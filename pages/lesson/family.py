"""The five methods as three kinds of weights and two solvers."""

import streamlit as st

from manifold_core.data.builtin import BUILTINS
from manifold_core.ui.lesson.contents import FAMILY_SETS
from manifold_core.ui.lesson.family import MAX_DRAWN, family_figure
from pages.lesson import prose
from pages.widgets.shell import messages, state


def chapter() -> None:
    text = prose.Text("family")
    text.show("opening")
    with prose.exhibit("family"):
        with prose.column("family-data"):
            name = state.bound(
                st.radio,
                "Data",
                "family",
                options=list(FAMILY_SETS),
                format_func=lambda key: BUILTINS[key].title,
                horizontal=True,
            )
        with messages.working():
            figure = family_figure(name)
        with prose.column("family-chart"):
            prose.chart("family", figure, "40rem")
    text.readout(name, {"n": FAMILY_SETS[name], "drawn": MAX_DRAWN})
    text.show("closing")
