"""Further rows that the visitor uploads, to see them placed in a fitted embedding."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from manifold_core.arrays import Floats
from manifold_core.data.dataset import Dataset
from manifold_core.data.files import File
from manifold_core.errors import DataError, LabError
from manifold_core.export.tables import require_placing
from manifold_core.pipeline import Prepared, Result
from manifold_core.ui.figures import scene
from manifold_core.ui.figures.placed import add_footnote, add_placed
from manifold_core.wording import counted
from pages.widgets.data import upload
from pages.widgets.methods.fits import Fit
from pages.widgets.shell import messages, state, work


def section(prepared: Prepared) -> Dataset | None:
    """Draw the sidebar's part, and return the rows if there are any that fit the data."""
    dataset = prepared.dataset
    with st.sidebar, st.expander("Place further rows"):
        upload.receiver(
            "further",
            "Upload further rows",
            partial(_receive, dataset),
            "With the data's features, matched by name. They are placed, and change no fit.",
        )
        file = state.workspace().entry.further
        if file is None:
            return None
        rows = _matched(file, dataset)
        if isinstance(rows, str):
            messages.problem(f"{file[0]} no longer fits the data. {rows}")
        else:
            summary = (
                f"{counted(len(rows.X), 'row')} from {rows.name}; see Download for their places."
            )
            messages.notes([], [summary, *rows.notes])
        st.button("Remove the further rows", on_click=_remove)
    return None if isinstance(rows, str) else rows


def draw_on_input(panel: scene.Panel, prepared: Prepared, rows: Dataset) -> None:
    def project() -> Floats:
        view = scene.input_view(prepared)
        return (prepared.preparer.transform(rows.X) - view.centre) @ view.axes.T

    try:
        add_placed(panel, state.remembered("placed input", (prepared, rows), project), rows)
    except LabError as error:
        add_footnote(panel, f"The further rows cannot be placed. {error}")


def draw(panel: scene.Panel, fit: Fit, axes: Sequence[int], rows: Dataset) -> None:
    placed = places(fit, rows)
    if isinstance(placed, str):
        add_footnote(panel, placed)
    else:
        result = fit.result
        assert result is not None
        inputs = (result.prepared, fit.settings, rows)
        find = partial(work.run, Result.far_rows, result, rows.X, cost=_cost(result, rows))
        far = state.remembered(f"far {fit.key}", inputs, find)
        add_placed(panel, placed[:, axes], rows, far)


def places(fit: Fit, rows: Dataset) -> Floats | str:
    """The rows' coordinates in one fit, or the reason why they have none."""
    result = fit.result
    assert result is not None

    def place() -> Floats | str:
        try:
            require_placing(fit.settings.method_info)
            return work.run(Result.place, result, rows.X, cost=_cost(result, rows))
        except LabError as error:
            return str(error)

    inputs = (result.prepared, fit.settings, result.correction.tobytes(), rows)
    return state.remembered(f"placed {fit.key}", inputs, place)


def _cost(result: Result, rows: Dataset) -> work.Cost:
    """Of the search for each further row's neighbours among the fitted ones."""
    (fitted, features), count = result.prepared.X.shape, len(rows.X)
    seconds = count * fitted * (features + 150) / 3e10
    memory, settings = 60.0 * count * result.settings.n_neighbors, result.settings
    return work.Cost(seconds, memory, may_hang=bool(settings.method_info.registration))


def _receive(dataset: Dataset, files: list[File]) -> None:
    if isinstance(problem := _matched(files[0], dataset), str):
        raise DataError(f"{files[0][0]} was not placed. {problem}")
    state.workspace().entry.further = files[0]


def _remove() -> None:
    state.workspace().entry.further = None


def _matched(file: File, dataset: Dataset) -> Dataset | str:
    def read() -> Dataset | str:
        from manifold_core.data.further import read_further

        filename, content = file
        try:
            return work.read(read_further, content, filename, dataset, size=len(content))
        except LabError as error:
            return str(error)

    return state.remembered("further rows", (file, dataset), read)
