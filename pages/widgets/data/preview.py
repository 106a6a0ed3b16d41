"""The Data page's look at a table. Only a window of it is sent, however large it is."""

import html
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import streamlit as st

from manifold_core.analysis.groups import original_table
from manifold_core.data.dataset import Dataset
from manifold_core.ui.figures.images import data_url
from manifold_core.wording import counted
from pages.widgets.data.upload_box import has_buttons
from pages.widgets.shell import messages, state, work

if TYPE_CHECKING:
    from manifold_core.data.attempt import Attempt

ROWS, COLUMNS = 500, 40
_CORNER_ROWS, _CORNER_COLUMNS = 5, 4
_PICTURES, _PICTURE_SIDE = 16, 128


def styles() -> None:
    st.html(Path(__file__).with_name("data.css"))


def heading(name: str, dataset: Dataset | None) -> None:
    summary = _summary(dataset) if dataset else "not in use yet"
    st.html(
        f'<div class="lab-heading"><h2>{html.escape(name)}</h2>'
        f"<span>{html.escape(summary)}</span></div>"
    )


def of_builtin(dataset: Dataset) -> None:
    _pictures(dataset)
    table = state.remembered("original table", dataset, lambda: original_table(dataset))
    count = len(dataset.feature_names)
    _table(table, [*table.columns[count:], *table.columns[:count]], height=480)


def of_file(attempt: "Attempt", columns: Sequence[str]) -> None:
    """`columns` are those to show, if the file got as far as having roles."""
    stage = attempt.plan or attempt.parsed
    dataset = None if attempt.problem else attempt.reading.dataset
    if dataset:
        _pictures(dataset)
    if stage:
        _table(stage.table, columns if attempt.plan else stage.table.columns.tolist(), height=330)
        notes = dataset.notes if dataset else stage.notes
        # Those with buttons stand above the controls.
        messages.notes([], [note for note in notes if not (dataset and has_buttons(note))])
    if "encoding" in attempt.applies:
        with st.expander("The file's first lines", expanded=dataset is None):
            lines = state.remembered(
                "first lines",
                (attempt.digest, attempt.resolved.encoding),
                lambda: work.read(attempt.first_lines, size=len(attempt.content)),
            )
            st.code("\n".join(lines), language=None, line_numbers=True)


def corner(dataset: Dataset) -> str:
    """The size of a data set, and its first samples and features, as HTML."""
    shown = pd.DataFrame(
        dataset.X[:_CORNER_ROWS, :_CORNER_COLUMNS],
        dataset.sample_names[:_CORNER_ROWS],
        dataset.feature_names[:_CORNER_COLUMNS],
    )
    if dataset.labels is not None:
        shown = shown.iloc[:, :-1].assign(
            **{str(dataset.label_name): dataset.labels[:_CORNER_ROWS]}
        )
    table = shown.to_html(border=0, classes="lab-corner", float_format="{:.5g}".format)
    return f"<strong>{html.escape(_summary(dataset))}</strong>{table}"


def _summary(dataset: Dataset) -> str:
    samples, features = dataset.X.shape
    parts = [f"{counted(samples, 'sample')} × {counted(features, 'feature')}"]
    if dataset.distances:
        parts = [f"distances among {counted(samples, 'sample')}"]
    if dataset.labels is None:
        parts.append("no labels")
    elif dataset.labels.dtype.kind != "f":
        classes = len(pd.unique(dataset.labels))
        parts.append(f"{counted(classes, 'class', 'classes')} in {dataset.label_name}")
    else:
        parts.append(f"labelled by {dataset.label_name}")
    if dataset.filled is not None:
        parts.append(f"{counted(int(dataset.filled.sum()), 'blank')} filled")
    if dataset.kept is not None and dataset.table is not None:
        parts.append(f"{counted(len(dataset.table) - samples, 'row')} left out")
    return " · ".join(parts)


def _table(table: pd.DataFrame, columns: Sequence[str], height: int) -> None:
    # This row also keeps the table's own floating buttons off the controls above.
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        first = 1
        if len(table) > ROWS:
            st.markdown("From row", width="content")
            first = st.number_input(
                "From row", 1, len(table), step=ROWS, label_visibility="collapsed", width=130
            )
        window = table.iloc[first - 1 : first - 1 + ROWS][list(columns[:COLUMNS])]
        last = first + len(window) - 1
        st.caption(
            f"Rows {first:,} to {last:,} of {len(table):,}, "
            f"and {window.shape[1]:,} of {counted(table.shape[1], 'column')}."
        )
    st.dataframe(window.set_axis(range(first, last + 1)), height=height, placeholder="")


def _pictures(dataset: Dataset) -> None:
    """A few samples, which show at a glance whether the shape and order are right."""
    if (layout := dataset.images) is None:
        return
    step = -(-max(layout.shape[:2]) // _PICTURE_SIDE)
    rows = np.linspace(0, len(dataset.X) - 1, min(_PICTURES, len(dataset.X))).astype(int)
    pictures = dataset.X[rows][:, layout[::step, ::step]]
    levels = np.round((pictures - pictures.min()) * 255 / (np.ptp(pictures) or 1)).astype(np.uint8)
    images = [
        f'<img src="{data_url(pixels)}" alt="Sample {row + 1}">'
        for row, pixels in zip(rows, levels, strict=True)
    ]
    st.html(f'<div class="lab-samples">{"".join(images)}</div>')
