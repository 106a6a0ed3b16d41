"""The sidebar's uploader, with what went wrong and the other readings on offer."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

import streamlit as st

from manifold_core.data import limits
from manifold_core.data.offers import Changes, Offer
from pages.widgets.data import upload
from pages.widgets.shell import messages, state

if TYPE_CHECKING:
    from manifold_core.data.attempt import Attempt

DATA_PAGE = Path(__file__).parents[2] / "data.py"


def has_buttons(note: str) -> TypeGuard[Offer]:
    """A column that was left out has its button in the list of columns."""
    return isinstance(note, Offer) and bool(note.choices) and note.kind != "ignored"


def button_label(action: str) -> str:
    """What stands in quotation marks is the user's text, and must not be read as Markdown."""
    label = re.sub('".*"', lambda name: messages.literal(name[0][1:-1]), action)
    return label[0].upper() + label[1:]


def offers(notes: Iterable[str], place: str, explained: bool = False) -> None:
    """A button for each other reading that the notes offer. A question has its own."""

    def take(changes: Changes) -> None:
        if file := state.workspace().visit.refused if place == "refused" else upload.editing():
            upload.revise(upload.changed(file, **changes))

    for at, note in enumerate(note for note in filter(has_buttons, notes) if not note.assumed):
        with st.container(horizontal=place == "page", vertical_alignment="center", gap="xsmall"):
            if explained:
                messages.notes([], [note])
            for action, changes in note.choices:
                key = f"offer-{place}-{at}-{action}"
                st.button(button_label(action), key, on_click=take, args=(changes,))


def refusal() -> "Attempt | None":
    """Say why the last change was not made, once."""
    refused, why = state.workspace().visit.refused, state.notice("refusal")
    if not (refused and why):
        return None
    messages.problem(why)
    offers([refused.problem], "refused")
    return refused


def sidebar(on_data_page: bool = False) -> None:
    upload.receiver(
        "file",
        "Upload your own data",
        upload.open_files,
        "A table, an array or a zip of images, alone or with a file of labels. Other visitors "
        f"never see it. Your last {limits.MAX_HELD_FILES} files stay in the list of data.",
        several=True,
    )
    if notice := state.notice("files"):
        st.info(messages.literal(notice), icon=":material/info:")
    workspace, problem = state.workspace(), state.notice("not opened")
    # The Data page explains a draft and a refusal itself.
    if problem and not (on_data_page and workspace.draft):
        messages.problem(problem)
    if on_data_page:
        return
    refusal()
    if draft := workspace.draft:
        offers([draft.problem], "draft")
        st.page_link(DATA_PAGE, label="Mend the file's reading", icon=":material/build:")
    elif own := workspace.entry.file:
        notes = [note for note in own.reading.dataset.notes if isinstance(note, Offer)]
        offers((n for n in notes if n.kind in ("name part", "picture")), "sidebar", explained=True)
