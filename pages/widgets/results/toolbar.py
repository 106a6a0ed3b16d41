"""The row of controls above the pictures: how to look, not what to fit."""

from pathlib import Path

import streamlit as st

from manifold_core.data.dataset import Dataset
from manifold_core.pipeline import Prepared
from manifold_core.ui.figures.colouring import LOCAL_ERROR, ROW_ORDER, colour_choices
from pages.widgets.shell import choices, messages, state

# A longer list of colours stays on the server, and is searched there.
_MAX_SENT = 1000


def row() -> "st.delta_generator.DeltaGenerator":
    st.html(Path(__file__).parents[1] / "selections" / "findings.css")
    return st.container(horizontal=True, vertical_alignment="center", gap="small")


def colour_picker(prepared: Prepared) -> str:
    dataset = prepared.dataset
    names = state.remembered("colours", dataset, lambda: _colours(dataset))
    chosen = state.get("colour")
    if chosen not in names and chosen in dataset.feature_names:
        names = (*names, chosen)
    colour: str = chosen if chosen in names else names[0]
    st.markdown("Colour", width="content")
    width = 185 if state.get("present") else 140
    if len(names) <= _MAX_SENT:
        state.bound(
            st.selectbox,
            "Colour",
            "colour",
            shown=colour,
            options=names,
            label_visibility="collapsed",
            width=width,
        )
        return colour
    menu = st.popover(messages.literal(colour), key="colours", on_change="rerun", width=width)
    if menu.open:
        with menu:
            label = "Search the features and columns"
            choices.search("colours", label, names, lambda place: state.put(colour=names[place]))
    return colour


def _colours(dataset: Dataset) -> tuple[str, ...]:
    names = colour_choices(dataset)
    place = len(names) if len(names) <= _MAX_SENT else names.index(ROW_ORDER)
    return tuple(dict.fromkeys([*names[:place], LOCAL_ERROR, *names[place:]]))


def switches(prepared: Prepared) -> None:
    state.bound(st.toggle, "Graph", "graph", help="Draw the edges between neighbours.")
    if prepared.dataset.images is not None:
        state.bound(st.toggle, "Images", "pictures", help="Scatter thumbnails over the embedding.")


def axes_picker(d: int) -> list[int]:
    """The axes to show, counted from 0. There is a choice from three dimensions up."""
    chosen = [axis for axis in dict.fromkeys(state.get("axes")) if axis <= d]
    if d < 3:
        return list(range(d))
    st.markdown("Axes", width="content")
    shown = state.bound(
        st.multiselect,
        "Axes",
        "axes",
        shown=chosen or [1, 2, 3],
        options=list(range(1, d + 1)),
        max_selections=3,
        label_visibility="collapsed",
        placeholder="Axes to show",
        width=205,
    )
    return [axis - 1 for axis in shown]
