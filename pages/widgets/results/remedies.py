"""Warnings about the pictures on a page, each with its remedies as buttons."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from manifold_core.analysis.groups import table_rows
from manifold_core.analysis.sweep.warnings import Finding, Remedy, further_fits, warnings_about
from manifold_core.arrays import Integers
from manifold_core.data.offers import reason
from manifold_core.errors import LabError
from manifold_core.notes import Note, as_note, warning
from manifold_core.parameters import PARAMETERS
from manifold_core.pipeline import Prepared, Result, Settings
from manifold_core.ui.server import limits
from manifold_core.ui.workspace import DATA_SETTINGS
from pages.widgets.data import upload, upload_box
from pages.widgets.methods.fits import Fit
from pages.widgets.selections import groups
from pages.widgets.shell import messages, state, work

STYLES = Path(__file__).with_name("advice.css")


def as_link(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters under the names that the visitor's settings have."""
    return {str(PARAMETERS[name].link): value for name, value in parameters.items()}


def warnings(fits: Sequence[Fit]) -> None:
    """Takes one place in the page whether or not there is anything to say."""
    slot = st.empty()
    try:
        found = [(fit, one) for fit in fits if fit.result for one in _findings(fit, fit.result)]
    except LabError as error:
        with slot:
            messages.problem(error)
        return
    far = next((fit.result for fit in fits if fit.result and fit.result.far.any()), None)
    if not found and not far:
        return
    with slot.container(key="warnings", gap="xsmall"):
        st.html(STYLES)
        if far:
            _far_rows(fits, far)
        for place, (fit, finding) in enumerate(found):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                note, name = finding.note, f"{fit.name}: " if len(fits) > 1 else ""
                messages.notes([Note(name + reason(note), note.kind, note.level)])
                if fit.result and finding.rows is not None:
                    mark_button(fit.result.prepared, finding.rows, f"mark {place} {fit.key}")
                for remedy in finding.remedies:
                    st.button(
                        upload_box.button_label(remedy.label),
                        key=f"remedy {place} {fit.key} {remedy.label}",
                        help=None if remedy.data else _effect(remedy),
                        on_click=_change_data if remedy.data else _apply,
                        args=(remedy,) if remedy.data else (remedy, fit.key),
                    )


def mark_button(prepared: Prepared, rows: Integers, key: str) -> None:
    """Selects the rows that a sentence counts, in all the linked pictures."""

    def mark() -> None:
        groups.current().selected = table_rows(prepared.dataset)[rows]

    st.button("Mark them", key=key, help="Selects these points in every picture.", on_click=mark)


def _far_rows(fits: Sequence[Fit], result: Result) -> None:
    """The same rows are far in every panel, so one button serves all."""
    notes = [note for note in result.notes if as_note(note).kind == "far rows"]
    if len({fit.settings.method for fit in fits}) > 1:
        # What became of the rows differs between methods, and each picture says so itself.
        notes = [warning("far rows", note.partition(". ")[0] + ".") for note in notes]
    others = table_rows(result.prepared.dataset)[~result.far]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        messages.notes(notes)
        st.button(
            "Leave these out",
            help="Fits the other rows alone. “Use all rows” brings them back.",
            on_click=lambda: groups.current().narrow(others),
        )


def _findings(fit: Fit, result: Result) -> list[Finding]:
    # On a shared server, the trials would slow everybody's sliders.
    prepared, trying = result.prepared, not limits.current().shared
    refits = (
        [work.cost(prepared, [result.settings], fits)]
        if (fits := further_fits(result, trying=trying))
        else []
    )
    cost = work.total([work.cost(prepared, [Settings("pca")]), *refits])
    subject = (prepared.dataset, prepared.key, prepared.sample, result.settings, result.scores)
    return state.remembered(
        f"warnings {fit.key}",
        subject,
        lambda: work.run(warnings_about, result, trying=trying, cost=cost),
    )


def _effect(remedy: Remedy) -> str:
    values = [f"{name}={value}" for name, value in remedy.changes.items()]
    does = (
        f"Keeps {remedy.pca} principal components." if remedy.pca else f"Sets {', '.join(values)}."
    )
    return f"{does} That was tried, and gives a good picture." if remedy.tried else does


def _change_data(remedy: Remedy) -> None:
    if remedy.data.keys() <= set(DATA_SETTINGS):
        state.put(**remedy.data)
    elif own := upload.current():
        upload.revise(upload.changed(own, **remedy.data))


def _apply(remedy: Remedy, key: str) -> None:
    changes = dict(remedy.changes)
    panel = int(key.removeprefix("panel-")) if key.startswith("panel-") else None
    if method := changes.pop("method", None):
        if panel is None:
            state.put(method=method)
        else:
            methods = state.get("methods")
            state.put(methods=(*methods[: panel - 1], method, *methods[panel:]))
    state.put(panel if state.get("each") else None, **as_link(changes))
    if remedy.pca:
        state.put(pca=remedy.pca)
