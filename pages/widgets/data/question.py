"""Where a file's reading is in doubt, the question that is asked before anything is drawn."""

import html
from typing import TYPE_CHECKING

import streamlit as st

from manifold_core.data.offers import Changes, Offer, reason
from pages.widgets.data import preview, upload, upload_box
from pages.widgets.shell import messages, state

if TYPE_CHECKING:
    from manifold_core.data.attempt import Attempt


def ask(attempt: "Attempt") -> bool:
    """Show the first open question, with a corner of each reading. Returns whether there is one."""
    notes = [] if attempt.problem else attempt.reading.dataset.notes
    doubt = next((note for note in notes if isinstance(note, Offer) and note.assumed), None)
    if doubt is None or doubt.assumed is None:
        return False
    readings = [doubt.assumed, *doubt.choices]

    def corners() -> list[str]:
        others = (upload.changed(attempt, **changes) for _, changes in doubt.choices)
        return [_corner(attempt), *map(_corner, others)]

    with messages.working():
        subject = (attempt.digest, attempt.options, attempt.labels_file)
        previews = state.remembered("readings in doubt", subject, corners)
    preview.styles()
    with st.container(key="question", gap="small"):
        name, why = html.escape(attempt.filename), html.escape(reason(doubt))
        st.html(f'<div class="lab-question"><h3>How should {name} be read?</h3><p>{why}</p></div>')
        with st.container(horizontal=True):
            for (action, changes), corner in zip(readings, previews, strict=True):
                with st.container(border=True, width=440):
                    st.html(corner)
                    label = upload_box.button_label(action)
                    st.button(label, f"answer {action}", on_click=_answer, args=(changes,))
    return True


def _corner(attempt: "Attempt") -> str:
    if attempt.problem:
        return f"<p>{html.escape(reason(attempt.problem))}</p>"
    return preview.corner(attempt.reading.dataset)


def _answer(changes: Changes) -> None:
    upload.change(**changes)
