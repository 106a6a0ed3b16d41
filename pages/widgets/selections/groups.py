"""Applies the visitor's named classes and subset to the data that a page shows."""

from collections.abc import Hashable

import streamlit as st

from manifold_core.analysis.groups import Edits, rows_of_X
from manifold_core.data.dataset import Dataset
from manifold_core.ui.workspace import NO_ROWS as NO_ROWS
from manifold_core.ui.workspace import Picks
from pages.widgets.shell import state


def current() -> Picks:
    """The picks in the data set that the page shows."""
    return state.workspace().entry.current_picks()


def edits() -> Edits:
    """How the data set that the page shows follows from the whole one."""
    made: Edits = state.recall("edits")
    return made


def applied(dataset: Dataset, samples: Hashable) -> Dataset:
    """The data set with the visitor's classes and subset. `samples` says which samples it has."""
    rows_in_table = len(dataset.X if dataset.table is None else dataset.table)
    picks = state.workspace().entry.use_samples((samples, rows_in_table))
    # Dropping rows with blanks can leave too little of a subset.
    while picks.subsets and len(rows_of_X(dataset, picks.subsets[-1].rows)) < 2:
        picks.go_back()
    subset = picks.subsets[-1] if picks.subsets else None
    made = Edits(
        dataset,
        {name: rows_of_X(dataset, rows) for name, rows in picks.classes.items()},
        picks.classes_are_label,
        rows_of_X(dataset, subset.rows) if subset else None,
    )
    state.remember("edits", made)
    named = [(name, rows.tobytes()) for name, rows in picks.classes.items()]
    inputs = (dataset, subset, tuple(named), picks.classes_are_label)
    edited = state.remembered("edited data", inputs, made.dataset)
    slot = st.empty()  # Always there, so that what follows keeps its place and state.
    if subset:
        with slot.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"{len(edited.X):,} of {len(dataset.X):,} rows", width="content")
            st.button("Use all rows", on_click=picks.go_back, args=(len(picks.subsets),))
    return edited
