"""Brings back how a file was read and coloured, when the same browser uploads it again.

Links hold no names from a file, and a server forgets, so the browser keeps these choices. It keeps
none for a shared server, where the next student may sit down at the same browser.
"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st

from manifold_core.data.options import ReadOptions
from manifold_core.ui.server import limits
from manifold_core.wording import listed, quoted
from pages.widgets.data import upload
from pages.widgets.shell import messages, state

if TYPE_CHECKING:
    from manifold_core.data.attempt import Attempt


@st.cache_resource(show_spinner=False)
def _component() -> Callable[..., Any]:
    script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    return st.components.v2.component("manifold_lab_file_choices", js=script)


def keep() -> None:
    """Ask the browser for the choices of a new upload, and tell it those that are made here."""
    if limits.current().shared:
        return
    file, workspace = upload.editing(), state.workspace()
    options, colour = file.options.given(), None if file.problem else state.get("colour")
    choices = json.dumps([options, colour]) if options or colour else ""
    # An announcement ends with the visitor's next choice.
    if choices and choices != state.recall("recalled choices", file.digest):
        workspace.choices[file.digest] = "made"
    origin = workspace.choices.get(file.digest)
    tells = origin in ("made", "recalled")
    # Asking later would bring in what another tab has chosen meanwhile.
    if tells or workspace.visit.just_uploaded == file.digest:
        data = {"kind": "choices", "file": file.digest, "choices": choices if tells else None}
        key = f"unseen-choices-{file.digest}"
        _component()(key=key, data=data, on_found_change=partial(_restore, key, file.digest))
    if origin == "recalled":
        _announce(
            f"This browser remembered your choices for this file: {_described(file, colour)}."
        )
    elif origin == "unusable":
        _announce("This browser remembered choices for this file, but they do not fit it now.")


def _announce(sentence: str) -> None:
    with st.container(border=True, gap="xsmall"):
        messages.notes([sentence])
        st.button("Forget these choices", on_click=_forget, width="stretch")


def _described(file: "Attempt", colour: str | None) -> str:
    options = file.options
    roles = {
        "label": f"the label {quoted(options.label)}" if options.label else "no label",
        "ignore": f"without {listed(options.ignore, 3)}",
        "include": f"with {listed(options.include, 3)}",
    }
    parts = [roles.get(name, "how it is read") for name in options.given()]
    if colour:
        parts.append(f"coloured by {quoted(colour)}")
    return "; ".join(dict.fromkeys(parts))


def _restore(key: str, digest: str) -> None:
    workspace = state.workspace()
    found, file = st.session_state[key]["found"], workspace.draft or upload.current()
    if not (found and file and file.digest == digest) or digest in workspace.choices:
        return
    workspace.choices[digest] = "unusable"
    try:
        given, colour = json.loads(found)
        options = ReadOptions(**given)
    except (ValueError, TypeError):  # A later version may have stored them.
        return
    if not (before := upload.again(file, options)).problem:
        upload.revise(before)
        colour = str(colour) if colour else None
        state.put(colour=colour)
        workspace.choices[digest] = "recalled"
        state.remember("recalled choices", json.dumps([options.given(), colour]), digest)


def _forget() -> None:
    file, workspace = upload.editing(), state.workspace()
    workspace.choices[file.digest] = "made"
    if not file.problem:
        state.put(colour=None)
    plain = upload.again(file, ReadOptions())
    if plain.problem:
        workspace.keep_as_draft(plain)
    else:
        upload.revise(plain)
