"""Notes, problems and progress. Any of their text may come from a user's file."""

import html
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import filterfalse
from time import monotonic

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from manifold_core.data.offers import reason
from manifold_core.notes import is_warning
from manifold_core.runtime.progress import listening

OUT_OF_MEMORY = "This computer ran out of memory. Try fewer rows or a smaller k."
_PATIENCE_SECONDS, _UPDATE_SECONDS = 0.4, 0.15
_this_run = threading.local()


class AwaitingChoice(Exception):
    """Ends a page that has asked a question. Unlike `st.stop`, it lets the frame finish."""


class Unfinished(Exception):
    """Ends a page that has drawn what it has. The frame finishes, calls `step`, and reruns."""

    def __init__(self, step: Callable[[], None]) -> None:
        self.step = step


def literal(text: object) -> str:
    """Text for a label or an alert, in a code span so that none of it is read as Markdown."""
    line = " ".join(str(text).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"


def problem(message: object) -> None:
    st.error(literal(message), icon=":material/error:")


def notes(adjusted: Sequence[str], quiet: Sequence[str] = (), *, short: bool = False) -> None:
    """Warnings, then what was adjusted, then what is good to know. A `short` list scrolls."""
    groups = {
        ' class="lab-warning"': filter(is_warning, (*adjusted, *quiet)),
        "": filterfalse(is_warning, adjusted),
        ' class="lab-quiet"': filterfalse(is_warning, quiet),
    }
    items = [
        f"<li{look}>{html.escape(reason(note))}</li>" for look in groups for note in groups[look]
    ]
    classes = "lab-notes lab-short" if short else "lab-notes"
    st.html(f'<ul class="{classes}" aria-label="Notes" tabindex="0">{"".join(items)}</ul>')


def place_progress(container: DeltaGenerator) -> None:
    _this_run.progress = container.empty()


def _progress_slot() -> DeltaGenerator:
    # A callback runs before the page has made the slot, and a dialog runs without the page.
    if not hasattr(_this_run, "progress"):
        _this_run.progress = st.empty()
    slot: DeltaGenerator = _this_run.progress
    return slot


@contextmanager
def working() -> Iterator[None]:
    """Show the progress of the work inside, if it lasts.

    Each update is also where Streamlit stops a run that nobody waits for any more.
    """
    # A download is made outside any run, and has no page to write on.
    if get_script_run_ctx(suppress_warning=True) is None:
        yield
        return
    due, shown = monotonic() + _PATIENCE_SECONDS, ("", 0.0)

    def update(activity: str, share: float | None) -> None:
        nonlocal due, shown
        if monotonic() >= due:
            # Reading the session's state stops an abandoned run even if nothing has changed.
            st.session_state.get("workspace")
            before = shown
            shown = (activity, shown[1] if share is None else min(1.0, share))
            if shown != before:
                _progress_slot().progress(shown[1], literal(f"{activity}…"))
            due = monotonic() + _UPDATE_SECONDS

    try:
        with listening(update):
            yield
    except Exception:
        if shown[0]:
            _progress_slot().empty()
        raise
    if shown[0]:
        _progress_slot().empty()
