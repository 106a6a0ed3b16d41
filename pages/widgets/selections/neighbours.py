"""A sample that is found by its name, with its neighbours in the input and in each picture."""

import html
from collections.abc import Sequence
from typing import Any

import streamlit as st

from manifold_core.analysis.groups import table_rows
from manifold_core.analysis.lookup import nearest_rows
from manifold_core.arrays import Integers
from manifold_core.pipeline import Prepared
from manifold_core.scores.quality import SCORED_NEIGHBOURS
from manifold_core.ui.figures.scene import drawn_rows, own_axes
from pages.widgets.methods.fits import Fit
from pages.widgets.selections import groups, selection
from pages.widgets.shell import choices, messages, state


def search(menu: Any, prepared: Prepared) -> None:
    if menu.open:
        with menu:
            names = prepared.dataset.sample_names
            choices.search("find", "Find a sample by name", names, lambda row: _find(prepared, row))


def show(prepared: Prepared, fits: Sequence[Fit], axes: Sequence[int]) -> None:
    row = selection.found(prepared)
    if row is None:
        return
    dataset = prepared.dataset
    in_input = state.remembered(
        "input neighbours",
        (prepared, row),
        lambda: nearest_rows(prepared.X, row, SCORED_NEIGHBOURS, prepared.metric),
    )
    tables = [_table(prepared, "In the input", in_input, None)]
    for fit in fits:
        if fit.result:
            picture = fit.result.coordinates[:, own_axes(fit.result, axes)]
            near = nearest_rows(picture, row, SCORED_NEIGHBOURS)
            shared = len({*near} & {*in_input})
            title = f"{fit.name}: keeps {shared} of {len(near)}"
            tables.append(_table(prepared, title, near, in_input))
    about = "Nearest first. ✓ marks a neighbour in a picture that is also one in the input."
    if row not in drawn_rows(prepared):
        about += " This sample is not among the points that are drawn."

    with st.container(border=True, gap="xsmall", key="found"):
        with st.container(horizontal=True, vertical_alignment="center"):
            label = "" if dataset.labels is None else f" ({messages.literal(dataset.labels[row])})"
            st.markdown(f"**Neighbours of** {messages.literal(dataset.sample_names[row])}{label}")
            st.button("Close", on_click=setattr, args=(groups.current(), "found", groups.NO_ROWS))
        markup = f'<div class="lab-findings lab-neighbours">{"".join(tables)}<p>{about}</p></div>'
        choices.show("neighbours", markup, lambda other: _find(prepared, other))


def _find(prepared: Prepared, row: int) -> None:
    groups.current().found = table_rows(prepared.dataset)[row : row + 1]


def _table(prepared: Prepared, title: str, rows: Integers, in_input: Integers | None) -> str:
    dataset, lines = prepared.dataset, []
    for row in rows.tolist():
        cells = f"<th>{choices.button(row, dataset.sample_names[row])}</th>"
        if dataset.labels is not None:
            label = html.escape(str(dataset.labels[row]))
            cells += f'<td class="lab-class" title="{label}">{label}</td>'
        if in_input is not None:
            mark = "✓" if row in in_input else ""
            cells += f'<td class="lab-mark">{mark}</td>'
        lines.append(f"<tr>{cells}</tr>")
    return (
        f'<table class="lab-table"><caption>{html.escape(title)}</caption>{"".join(lines)}</table>'
    )
