"""Under the pictures: what the selected points are, and what can be done with them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from manifold_core.analysis.contrast import contrast
from manifold_core.analysis.groups import class_column, rows_of_X, table_rows
from manifold_core.arrays import Integers
from manifold_core.errors import LabError
from manifold_core.export.spreadsheet import csv_bytes
from manifold_core.export.tables import data_stem
from manifold_core.pipeline import Prepared
from manifold_core.ui.figures.colouring import Colouring, colouring
from manifold_core.ui.workspace import NO_ROWS, Picks
from manifold_core.wording import counted, quoted
from pages.widgets.methods.fits import Fit
from pages.widgets.saving import downloads
from pages.widgets.selections import explanation, groups, neighbours, selection
from pages.widgets.shell import choices, messages, state

_REST, _KEPT = "the rest", "the kept selection"
_FEWEST_ROWS = 3


def finder() -> Any:
    """The Find button, for the toolbar. `show` fills it."""
    return st.popover("Find", key="find", on_change="rerun", size="medium")


def show(finder: Any, prepared: Prepared, fits: Sequence[Fit], axes: Sequence[int]) -> None:
    """`axes` are those on show, counted from 0. Nothing is drawn unless something is picked."""
    neighbours.search(finder, prepared)
    rows = selection.rows(prepared)
    with st.container(gap="xsmall", key="findings"):
        _in_force(prepared, asks_for_second=not len(rows))
        neighbours.show(prepared, fits, axes)
        if len(rows):
            with st.container(border=True, gap="xsmall", key="explanation"):
                _explain(prepared, rows)


def _row() -> Any:
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall")


def _in_force(prepared: Prepared, asks_for_second: bool) -> None:
    """What the visitor has done to the data, each with the way back."""
    picks = groups.current()
    if picks.subsets:
        with _row():
            used, whole = len(prepared.X), len(groups.edits().whole.X)
            st.markdown(f"**{used:,} of {whole:,} rows** are embedded.", width="content")
            st.button("Go back", icon=":material/undo:", on_click=picks.go_back)
    if picks.classes:
        with _row():
            _named_classes(picks)
    if kept := len(selection.second(prepared)):
        with _row():
            advice = " Draw a second lasso to compare it with them." * asks_for_second
            st.markdown(f"**{counted(kept, 'row')}** kept for comparison.{advice}", width="content")
            st.button("Forget them", on_click=setattr, args=(picks, "second", NO_ROWS))


def _named_classes(picks: Picks) -> None:
    st.markdown("**Named classes**", width="content", help="They are a column in the downloads.")
    for place, (name, rows) in enumerate(picks.classes.items()):
        st.button(
            f"{messages.literal(name)} ({len(rows):,})",
            key=f"remove class {place}",
            icon=":material/close:",
            help="Remove this class.",
            on_click=picks.remove_class,
            args=(name,),
        )
    # A generated set's labels say which sheet a point is on, which its truth is scored by.
    if groups.edits().whole.truth is None:
        state.bound(
            st.toggle,
            "Use as the label",
            "classes are label",
            shown=picks.classes_are_label,
            store=lambda on: setattr(picks, "classes_are_label", on),
            help="For the scores, supervised methods and Recognition. Classes that were drawn on a "
            "picture of the same data are bound to score well.",
        )


def _explain(prepared: Prepared, rows: Integers) -> None:
    dataset, log = prepared.dataset, prepared.preparer.preparation.log
    with _row():
        st.markdown(f"**{counted(len(rows), 'row')} selected**", width="content")
        other, others = _against(prepared, rows)
        actions = st.container(horizontal=True, horizontal_alignment="right", gap="xsmall")
    with actions:
        _actions(prepared, rows)
    inputs = (dataset, log, rows.tobytes(), other, others.tobytes())
    try:
        found = state.remembered(
            "contrast",
            inputs,
            lambda: contrast(dataset, rows, others, log and dataset.images is None),
        )
    except LabError as error:
        st.caption(str(error))
        return
    names, colour = found.features.names, state.get("colour")
    markup = state.remembered(
        "explanation",
        (found, colour),
        lambda: explanation.markup(dataset, found, _classes(prepared, colour), other, colour),
    )
    choices.show("explanation-table", markup, lambda feature: state.put(colour=names[feature]))
    if not dataset.distances and dataset.images is None:
        with actions:
            name = f"{data_stem(dataset)}-effect-sizes.csv"
            downloads.button(
                "All features", name, lambda: csv_bytes(found.table()), width="content"
            )


def _against(prepared: Prepared, rows: Integers) -> tuple[str, Integers]:
    """The group that the selection is compared with, and its name."""
    offered = {_KEPT: selection.second(prepared), _REST: np.arange(len(prepared.X))}
    for name, members in groups.current().classes.items():
        offered[f"the class {quoted(name, 200)}"] = rows_of_X(prepared.dataset, members)
    names = [
        name for name, them in offered.items() if name == _REST or not np.isin(them, rows).all()
    ]
    chosen = state.values().get("against")
    chosen = chosen if chosen in names else names[0]
    if len(names) > 1:
        st.markdown("against", width="content")
        state.bound(
            st.selectbox,
            "Compare with",
            "against",
            shown=chosen,
            options=names,
            label_visibility="collapsed",
            width=190,
        )
    return chosen, offered[chosen]


def _classes(prepared: Prepared, colour: str | None) -> Colouring:
    """The classes that the points are coloured by, or else the label's."""
    dataset = prepared.dataset
    if dataset.table is not None and colour in dataset.table.columns:
        shown = colouring(dataset, colour)
        if shown.classes and colour != class_column(groups.edits().whole):
            return shown
    return colouring(dataset)


def _actions(prepared: Prepared, rows: Integers) -> None:
    picks, in_table = groups.current(), table_rows(prepared.dataset)

    def keep() -> None:
        picks.second, picks.selected = picks.selected, NO_ROWS
        state.put(against=_KEPT)

    def name() -> None:
        if given := " ".join(st.session_state["class name"].split()):
            picks.name(given)
            state.put(colour=class_column(groups.edits().whole))
            picks.selected, st.session_state.naming = NO_ROWS, False

    st.button("Compare with another", on_click=keep, help="Keep these, then draw a second lasso.")
    with (
        st.popover("Name", key="naming", on_change="rerun"),
        st.form("name a class", clear_on_submit=True, border=False),
    ):
        st.text_input("Name of the class", key="class name", max_chars=60)
        st.form_submit_button("Name these rows", on_click=name)
    remaining = {"Embed only these": in_table[rows], "Leave out": np.delete(in_table, rows)}
    for label, left in remaining.items():
        possible = _FEWEST_ROWS <= len(left) < len(in_table)
        st.button(
            label,
            on_click=picks.narrow,
            args=(left,),
            disabled=not possible,
            help=None if possible else f"At least {_FEWEST_ROWS} rows must stay, and one must go.",
        )
