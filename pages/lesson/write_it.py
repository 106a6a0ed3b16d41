"""Write it yourself: the textbook's code beside its formulas, then the classic slips."""

import streamlit as st

from manifold_core.export.spreadsheet import csv_bytes
from manifold_core.export.tables import prepared_table
from manifold_core.ui.lesson import slips
from manifold_core.ui.lesson.contents import SLIP_NEIGHBOURS, SLIPS
from pages.lesson import navigation, prose
from pages.widgets.saving import downloads
from pages.widgets.shell import sliders, state


def chapter() -> None:
    text, cells = prose.Text("write-it"), slips.cells()
    text.show("opening", dict(zip(("n", "genes"), cells.X.shape, strict=True)))
    with prose.column("download"):
        downloads.button(
            "Download the cells",
            "cells.csv",
            lambda: csv_bytes(prepared_table(cells)),
            width="content",
        )
    for passage, source in slips.CODE.items():
        text.show(passage)
        prose.code(passage, source)
    text.show("check")
    with prose.column("check", horizontal=True):
        if st.button("Check yours on Compare", icon=":material/compare:"):
            navigation.open_page("compare", {"data": "cells", "n": slips.CELLS})
        program = slips.program().encode
        downloads.button("Download our program", "my_lle.py", program, width="content")
    _slips(text)
    text.show("lpp")
    with prose.column("lpp-code").expander("LPP's code", icon=":material/code:"):
        st.code(slips.LPP_CODE, wrap_lines=True)


def _slips(text: prose.Text) -> None:
    text.show("slips")
    with prose.exhibit("slip"):
        with prose.column("slip"):
            slip = state.bound(
                st.radio,
                "Slip",
                "slip",
                options=list(SLIPS),
                format_func=SLIPS.get,
                horizontal=True,
                label_visibility="collapsed",
            )
            fewest, most = SLIP_NEIGHBOURS
            k = state.bound(
                sliders.neighbours, "Neighbours, k", "slip_k", min_value=fewest, max_value=most
            )
        prose.linked("slip", *slips.views(slip, k), "22rem")
    text.readout(slip, slips.quoted_values(slip, k))
