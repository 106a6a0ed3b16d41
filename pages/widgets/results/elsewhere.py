"""Compare's panel of coordinates from elsewhere: an uploaded table, or those in the data's file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from manifold_core.analysis.checker.elsewhere import (
    ELSEWHERE,
    MAX_CHECKED_ROWS,
    check_by_formulas,
    compare_with_panel,
    formula_parameters,
    given_result,
    is_projection,
    paired_rows,
)
from manifold_core.analysis.checker.verdict import Verdict
from manifold_core.arrays import Floats
from manifold_core.data.dataset import Dataset
from manifold_core.data.files import File
from manifold_core.data.load import ReadOptions, read
from manifold_core.errors import DataError, LabError
from manifold_core.notes import Note, remark
from manifold_core.parameters import MAX_AXES
from manifold_core.pipeline import Prepared, Result
from manifold_core.wording import listed
from pages.widgets.data import upload
from pages.widgets.methods.fits import Fit
from pages.widgets.saving import downloads
from pages.widgets.selections import groups
from pages.widgets.shell import messages, state, work

_NONE = "—"
# Measured: one dense solution for 2,000 rows takes about two seconds, and holds six matrices.
_SECONDS_PER_CUBE, _BYTES_PER_CELL, _SOLUTIONS = 2.5e-10, 48, 4


def section(prepared: Prepared, fits: Sequence[Fit]) -> list[Fit]:
    """Draw the sidebar's part, say how the coordinates compare with `fits`, and return them."""
    # The slot is always there, so that the pictures below it keep their place and zoom.
    picks, slot = groups.current(), st.empty()
    with st.sidebar, st.expander("Coordinates from elsewhere"):
        upload.receiver(
            "coordinates",
            "Upload coordinates",
            partial(_receive, prepared.dataset),
            "A table with a row for each sample, paired by name or else by order.",
        )
        name = _picker(prepared.dataset)
        table = picks.coordinates_file
        table = table if table and table.name == name else None
        d = max(fit.settings.n_components for fit in fits)
        columns = _column_picker(table, d) if table else ()
    if name is None:
        return []

    proportions = state.get("proportions")

    def make() -> Result:
        given = partial(given_result, prepared, name, true_proportions=proportions)
        if table is None:
            return given(prepared.dataset.embeddings[name][:, :d])
        return given(*_from_table(table, columns, prepared.dataset))

    try:
        result = state.remembered(
            "elsewhere", (prepared, name, table, columns, d, proportions), make
        )
    except LabError as error:
        with slot:
            messages.problem(f"{name} cannot be shown. {error}")
        return []
    # Coordinates that came with the data, such as a UMAP, are not checked by the formulas.
    verdict = _verdict(result, fits, by_formulas=table is not None)
    if verdict and (table or verdict.correct):
        show, icon = (slot.success, "check") if verdict.correct else (slot.info, "compare")
        show(messages.literal(f"{name}: {verdict.message}"), icon=f":material/{icon}:")
    return [Fit(ELSEWHERE, name, result.settings, result)]


def _verdict(given: Result, fits: Sequence[Fit], by_formulas: bool) -> Verdict | None:
    """The verdict against the most similar panel and, if asked, against its published formulas."""
    Y, prepared = given.estimator.embedding_, given.prepared
    panels = {downloads.described(fit): fit.result for fit in fits if fit.result}
    verdicts = {name: compare_with_panel(Y, name, panel) for name, panel in panels.items()}

    def nearest() -> Verdict | None:
        return max(verdicts.values(), key=lambda one: (one.correct, one.similarity), default=None)

    def by_the_formulas() -> Verdict | None:
        linear, n = is_projection(Y, prepared), len(Y)
        cost = work.Cost(_SOLUTIONS * _SECONDS_PER_CUBE * n**3, _BYTES_PER_CELL * n**2, _SOLUTIONS)
        for name in sorted(panels, key=lambda name: -verdicts[name].similarity):
            settings, parameters = panels[name].settings, formula_parameters(panels[name])
            if parameters and (linear or not settings.method_info.linear):
                found = work.run(
                    check_by_formulas, Y, prepared, name, settings.method, parameters, cost=cost
                )
                verdicts[name] = found or verdicts[name]
                if found and (found.correct or found.slip):
                    return found
        return nearest()

    best = nearest()
    if not best or best.correct or best.slip or not by_formulas:
        return best
    if len(Y) > MAX_CHECKED_ROWS:
        why = f"Other conventions and ties are tried only up to {MAX_CHECKED_ROWS:,} rows."
        return replace(best, message=f"{best.message} {why}")
    settings = tuple(panel.settings for panel in panels.values())
    return state.remembered("verdict", (given, settings), by_the_formulas)


def _picker(dataset: Dataset) -> str | None:
    picks = groups.current()
    uploaded = [picks.coordinates_file.name] if picks.coordinates_file else []
    names = list(dict.fromkeys([*dataset.embeddings, *uploaded]))
    chosen = picks.elsewhere if picks.elsewhere in names else None
    if names:
        state.bound(
            st.selectbox,
            "Panel to add",
            "elsewhere",
            shown=chosen or _NONE,
            options=[_NONE, *names],
            store=partial(setattr, picks, "elsewhere"),
        )
    return chosen


def _column_picker(table: Dataset, d: int) -> tuple[str, ...]:
    """The first `d` columns of numbers, unless the visitor chooses others."""
    offered = table.feature_names[:200]
    chosen = [name for name in state.values().get("coordinate columns") or () if name in offered]
    chosen = chosen or offered[:d]
    if len(offered) > d:
        state.bound(
            st.multiselect,
            "Columns with the coordinates",
            "coordinate columns",
            shown=chosen,
            options=offered,
            max_selections=MAX_AXES,
        )
    return tuple(chosen)


def _from_table(
    table: Dataset, columns: Sequence[str], dataset: Dataset
) -> tuple[Floats, list[Note]]:
    rows, pairing = paired_rows(table, dataset)
    places = [table.feature_names.index(name) for name in columns]
    if table.filled is not None and table.filled[rows][:, places].any():
        raise DataError(f"Some samples have a blank in {listed(columns)}.")
    used = remark("columns", f"Its axes are the columns {listed(columns, MAX_AXES)}.")
    return table.X[rows][:, places], [pairing, used]


def _receive(dataset: Dataset, files: list[File]) -> None:
    filename, content = files[0]
    try:
        options = ReadOptions(samples_in="rows", image_shape=(), distances=False)
        table = work.read(read, content, filename, options, size=len(content)).dataset
        paired_rows(table, dataset)
    except LabError as error:
        raise DataError(f"{filename} was not added. {error}") from None
    picks = groups.current()
    picks.coordinates_file, picks.elsewhere = table, table.name
    state.forget("coordinate columns")
