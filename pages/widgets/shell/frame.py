"""What surrounds every page: navigation, styles, the link and the last line of defence."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from manifold_core.errors import LabError
from manifold_core.ui.figures.files import ASSETS
from manifold_core.ui.server import limits, warm_up
from pages.widgets.shell import messages, views

_HERE = Path(__file__).parent


@cache
def _styles(*paths: Path) -> str:
    return "".join(path.read_text(encoding="utf-8") for path in paths)


def run(pages: Sequence[tuple[str, str, str]]) -> None:
    """`pages` holds each page's script, title and icon; the first is the home page."""
    # A tab's first run has no workspace yet, and making one would wait for the core's imports.
    workspace = st.session_state.get("workspace")
    with limits.run_turn(after_drag=bool(workspace and workspace.visit.after_drag)):
        _show(_navigation(pages))


def _navigation(pages: Sequence[tuple[str, str, str]]) -> StreamlitPage:
    st.set_page_config("Manifold Lab", str(_HERE / "icon.svg"), "wide", 300)
    st.logo(str(_HERE / "logo.svg"), icon_image=str(_HERE / "icon.svg"))
    # Sent before the wait for the core's imports, so that the browser loads the views meanwhile.
    styles = _styles(ASSETS / "views.css", _HERE / "page.css")
    views.mount("page", "unseen-start", {"large": None, "styles": styles})
    return st.navigation(
        [
            st.Page(_HERE.parents[1] / f"{script}.py", title=title, icon=f":material/{icon}:")
            for script, title, icon in pages
        ],
        position="top",
    )


def _show(page: StreamlitPage) -> None:
    warm_up.wait()
    # These import the core, which the navigation need not wait for.
    from pages.widgets.shell import address, memory, state

    workspace = state.workspace()
    workspace.open_page(page.title)
    workspace.visit.after_drag = False
    messages.place_progress(st.container(key="progress"))
    address.start_run()
    unseen = st.container(key="unseen-address")
    with (link_notes := st.container(key="link-notes")):
        address.notes()
    next_step, is_shown = None, False
    try:
        is_shown = _completes(page.run)
    except messages.Unfinished as unfinished:
        next_step = unfinished.step
    with link_notes:
        address.missing_work()
    if is_shown:
        workspace.visit.link_notes, workspace.visit.expected = [], []
    with st.sidebar:
        state.bound(
            st.toggle, "Presenting mode", "present", help="Large type and marks, for a projector."
        )
        address.sidebar(on_home_page=not page.url_path)
    with unseen:
        address.end_run()
        views.acknowledge()
    memory.end_run()
    if next_step and _completes(next_step):
        st.rerun()


def _completes(work: Callable[[], None]) -> bool:
    """Do the work, or else show why it stopped."""
    try:
        work()
        return True
    except messages.AwaitingChoice:
        pass
    except LabError as error:
        messages.problem(error)
    except MemoryError:
        messages.problem(messages.OUT_OF_MEMORY)
    return False
