"""Keeps the address up to date, from which a reload or a session that was lost is rebuilt.

After a reconnection the browser sends the query that Streamlit last gave it, whatever the
address bar says. So changes go through `st.query_params`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from manifold_core.ui.server import limits, visitors
from manifold_core.ui.workspace import UNLINKED
from manifold_core.wording import joined
from pages.widgets.shell import messages, state

_ICON = ":material/link_off:"
_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


@st.cache_resource(show_spinner=False)
def _component() -> Callable[..., Any]:
    return st.components.v2.component("address", js=_SCRIPT, isolate_styles=False)


def start_run() -> None:
    """The address follows a change at once, as the run may be long, or never end."""
    visit = state.workspace().visit
    visit.runs += 1
    if visit.runs == 1:
        visit.stored_link_to = visit.page if "v" in st.query_params else None
    _update()


def end_run() -> None:
    _update()
    workspace = state.workspace()
    data = {"kind": "address", "query": workspace.address() if workspace.visit.runs == 1 else None}
    _component()(key="unseen-link", data=data, on_reconnect_change=lambda: None)


def _update() -> None:
    workspace, run = state.workspace(), get_script_run_ctx()
    assert run is not None
    visitors.keep(workspace, run.session_id)
    # Until the script is loaded, a change of the query would add to the history. The first run
    # only restates the link that it was given, so it leaves that to the script.
    if workspace.visit.runs == 1:
        return
    query = dict(parse_qsl(workspace.address(), keep_blank_values=True))
    # The browser's own query may be about to be replaced by the last one that was sent to it.
    if not query == st.query_params.to_dict() == workspace.visit.sent_address:
        st.query_params.from_dict(query)
        workspace.visit.sent_address = query


def how_long_work_lasts() -> str:
    if limits.current().shared:
        return "this shared server keeps nothing past a reload or two minutes offline"
    return "a tab keeps its own only until the app stops"


def notes() -> None:
    """Say which of the address's values were not allowed."""
    for note in state.workspace().visit.link_notes:
        st.warning(messages.literal(note), icon=_ICON)


def missing_work() -> None:
    """Name what the view was made with and lacks. Only the page's run settles which data it has."""
    if lost := [UNLINKED[name] for name in state.workspace().missing()]:
        why = f"Links never hold such work, and {how_long_work_lasts()}."
        st.warning(f"Missing from this view: {joined(lost)}. {why}", icon=_ICON)


def sidebar(on_home_page: bool) -> None:
    """Once the tab holds more than a link can, say so, and give the link without the tab's name."""
    workspace = state.workspace()
    omitted = [UNLINKED[name] for name in workspace.unlinked()]
    if workspace.entry.file:
        omitted.insert(0, "your file (with its reading and colour)")
    is_kept = workspace.visit.browser is not None
    if not omitted and not (is_kept and workspace.exceeds_link()):
        return
    if omitted:
        fate = "A reload keeps your work." if is_kept else "**So does a reload.**"
        st.caption(f"A link leaves out {joined(omitted)}. {fate}")
    with st.popover("Copy link", icon=":material/link:", width="stretch"):
        # Streamlit drops the final slash, which the home page needs under a path prefix.
        path = f"{st.context.url}/" if on_home_page else st.context.url
        st.code(f"{path}?{workspace.link()}", language=None, wrap_lines=True)
