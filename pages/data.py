"""Data: the table as it was read, and every decision behind it."""

import streamlit as st

from manifold_core.data.dataset import Dataset
from manifold_core.errors import LabError
from pages.widgets.data import decisions, preview, roles, source
from pages.widgets.shell import messages, state

INVITATION = "Upload a file in the sidebar to see and change how it is read."

dataset: Dataset | None = None
try:
    dataset = source.sidebar(on_data_page=True).dataset
except LabError as error:
    messages.problem(error)

preview.styles()
attempt = state.workspace().draft or state.workspace().entry.file
if attempt:
    preview.heading(attempt.filename, None if attempt.problem else attempt.reading.dataset)
    with st.container():
        decisions.problems(attempt, in_use=dataset)
    decisions.controls(attempt)
    left, right = st.columns([11, 10], gap="medium")
    with right:
        listed = roles.editor(attempt)
    with left:
        preview.of_file(attempt, listed)
elif dataset:
    preview.heading(dataset.name, dataset)
    preview.of_builtin(dataset)
    messages.notes([], [source.summary(), *dataset.notes, INVITATION])
