"""Frees what the server holds of a removed file outside the workspace."""

import gc
from collections.abc import Iterable
from typing import Any

from streamlit.runtime.scriptrunner import get_script_run_ctx

from manifold_core.pipeline import CACHE
from manifold_core.ui.workspace import Entry
from pages.widgets.shell import state


def forget_results(removed: Iterable[Entry]) -> None:
    for entry in removed:
        for data_key in [*entry.data_keys]:
            CACHE.forget(data_key)


def end_run() -> None:
    """After a removal, drop the callbacks of the widgets that this run has not drawn.

    Streamlit keeps every callback for the whole session, with the data that it refers to, and has
    no public way to drop one. Pages refer to themselves, so only a collection frees them.
    """
    visit = state.workspace().visit
    if visit.has_removed:
        run: Any = get_script_run_ctx()
        widgets = run.session_state._state._new_widget_state.widget_metadata
        for stale in widgets.keys() - run.shared.widget_ids_this_run.snapshot():
            del widgets[stale]
        visit.has_removed = False
        gc.collect()
