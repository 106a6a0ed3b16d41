"""The Data page's controls for a file of labels."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from manifold_core.data.attempt import Attempt
from manifold_core.data.attempt import attempt as read_attempt
from manifold_core.data.files import File
from pages.widgets.data import upload
from pages.widgets.data.reading_option import (
    DECIMAL_WORDS,
    ENCODING_WORDS,
    HEADER_WORDS,
    SEPARATOR_WORDS,
    UNDECIDED,
    choice,
)
from pages.widgets.shell import messages, state, work


def sidebar(attempt: Attempt) -> None:
    upload.receiver(
        "labels",
        "Add a file of labels",
        lambda files: _relabel(files[0]),
        "It is joined on a name or number that both files have, or else by row order.",
    )
    if attempt.labels_file:
        messages.notes([], [f"Labels file: {attempt.labels_file[0]}"])
        st.button("Remove the labels file", on_click=_relabel, args=(None,), width="stretch")


def options(attempt: Attempt, file: File) -> None:
    def offered() -> tuple[tuple[str, ...], dict[str, tuple[str, ...]]]:
        tried = work.read(read_attempt, file, attempt.options.for_labels(), size=len(file[1]))
        parsed = tried.parsed
        return tried.applies, {
            "sheet": parsed.sheets,
            "variable": parsed.variables,
        } if parsed else {}

    applies, parts = state.remembered(
        "labels options", (file, attempt.options.for_labels()), offered
    )
    choices: dict[str, Mapping[Any, str]] = {
        **{name: {one: one for one in names} for name, names in parts.items()},
        "encoding": ENCODING_WORDS,
        "separator": SEPARATOR_WORDS,
        "decimal": DECIMAL_WORDS,
        "header": HEADER_WORDS,
        "skip_rows": {count: str(count) for count in range(11)},
    }
    with st.container(horizontal=True, gap="xsmall"):
        ways = {None: UNDECIDED, "name": "Name", "order": "Row order"}
        choice(attempt, "join_by", "Joined by", ways, 140)
        for name in filter(applies.__contains__, choices):
            label = f"Labels: {name.replace('skip_rows', 'title rows')}"
            choice(attempt, f"labels_{name}", label, {None: UNDECIDED, **choices[name]}, 140)


def _relabel(labels_file: File | None) -> None:
    upload.revise(upload.with_labels(upload.editing(), labels_file))


def use_draft() -> None:
    labels = upload.editing()
    state.workspace().keep_as_draft(None)
    _relabel((labels.filename, labels.content))
