"""The Download menu. It is filled only while open, and a file is made only on a click."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Literal

import pandas as pd
import streamlit as st

from manifold_core.analysis.checker.elsewhere import ELSEWHERE
from manifold_core.data.dataset import Dataset
from manifold_core.errors import LabError
from manifold_core.export import tables
from manifold_core.export.script import script
from manifold_core.export.spreadsheet import csv_bytes
from manifold_core.pipeline import Result
from manifold_core.ui.figures import captions
from manifold_core.ui.figures.scene import own_axes
from manifold_core.wording import counted
from pages.widgets.data import further, source
from pages.widgets.methods.fits import Fit
from pages.widgets.saving import figure
from pages.widgets.selections import groups, selection
from pages.widgets.shell import messages, state

_TYPES = {
    ".csv": "text/csv",
    ".md": "text/markdown",
    ".tex": "application/x-tex",
    ".py": "text/x-python",
    ".h5ad": "application/x-hdf5",
    ".pdf": "application/pdf",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}


def menu() -> Any:
    """Draw the menu's button in the toolbar. Call `fill` on it once the fits are ready."""
    return st.popover("Download", key="downloads", on_change="rerun", size="medium")


def fill(
    menu: Any, fits: Sequence[Fit], colour: str, axes: Sequence[int], rows: Dataset | None = None
) -> None:
    """`axes` are those on show, counted from 0, and `rows` are the further rows."""
    figure.dialog_if_asked(fits, colour, axes, rows, button)
    if not menu.open:
        return
    own = [fit for fit in fits if fit.key != ELSEWHERE]
    with menu, st.container(gap="xsmall", width=280, key="download-menu"):
        place = 0
        if len(own) > 1:
            titles = [messages.literal(f"{n}: {described(fit)}") for n, fit in enumerate(own, 1)]
            place = st.radio("Panel", range(len(own)), format_func=titles.__getitem__)
        else:
            st.markdown(messages.literal(described(own[0])))
        if result := own[place].result:
            stem = _stem(result, place + 1 if len(own) > 1 else None)
            _tables(own[place], result, stem, rows)
            _script(result, stem, colour, axes)
        else:
            st.caption("This fit has no result to download.")
        if results := [fit.result for fit in own if fit.result]:
            _of_all_panels(results)
        figure.menu_entry(fits, "downloads")
        st.caption("To save one picture, use Save in its corner.")


def described(fit: Fit) -> str:
    """A panel's name, with its k or radius."""
    return captions.with_neighbourhood(fit.name, fit.settings)


def _stem(result: Result, panel: int | None) -> str:
    """Such as "penguins-lle-k12-panel2"."""
    parts = (
        tables.file_stem(result),
        captions.neighbourhood(result.settings),
        panel and f"panel{panel}",
    )
    return "-".join(part.replace("=", "") for part in parts if part)


def _tables(fit: Fit, result: Result, stem: str, rows: Dataset | None) -> None:
    def offer(label: str, kind: str, make: Callable[[], pd.DataFrame], why_not: str = "") -> None:
        button(label, f"{stem}-{kind}.csv", lambda: csv_bytes(make()), why_not)

    chosen = selection.rows(result.prepared)
    features = state.bound(
        st.checkbox,
        "With the feature columns",
        "export features",
        shown=state.values().get("export features", True),
        help="Names, labels and other columns are always there.",
    )
    cells = {"features": features, "as_written": True}
    offer("Coordinates", "coordinates", lambda: tables.coordinates_table(result, **cells))
    offer(
        counted(len(chosen), "selected row") if len(chosen) else "Selected rows",
        "selected",
        lambda: tables.selection_table(result, chosen, **cells),
        "" if len(chosen) else "Draw a lasso around some points first.",
    )
    if rows is not None:
        offer(
            counted(len(rows.X), "further row"),
            "further",
            lambda: tables.placed_table(result, rows, **cells),
            "This method did not place them." if isinstance(further.places(fit, rows), str) else "",
        )
    offer(
        "Eigenvalues",
        "eigenvalues",
        lambda: tables.eigenvalues_table(result),
        "This picture has none." if result.eigenvalues is None else "",
    )
    offer(
        "Projection matrix",
        "projection",
        lambda: tables.projection_table(result),
        "" if fit.settings.method_info.linear else "This method learns no linear map.",
    )


def _script(result: Result, stem: str, colour: str, axes: Sequence[int]) -> None:
    origin = replace(source.origin(), edits=groups.edits())
    shown = [axis + 1 for axis in own_axes(result, axes)]
    button("Python script", f"{stem}.py", lambda: script(result, origin, colour, shown).encode())


def _of_all_panels(results: Sequence[Result]) -> None:
    prepared = results[0].prepared
    stem = tables.data_stem(prepared.dataset)
    button(
        "Prepared data",
        f"{stem}-prepared.csv",
        lambda: csv_bytes(tables.prepared_table(prepared)),
        about="The numbers that the methods are given. Embed them with your own code, and check "
        "the result on Compare, under Coordinates from elsewhere.",
    )
    if prepared.dataset.h5ad is None:
        return
    from manifold_core.export.h5ad import h5ad_bytes, require_h5ad

    why_not, edits, chosen = "", groups.edits(), selection.rows(prepared)
    try:
        require_h5ad(prepared.dataset)
    except LabError as error:
        why_not = str(error)
    button(
        "Copy of the .h5ad",
        f"{stem}-embedded.h5ad",
        lambda: h5ad_bytes(results, edits, chosen),
        why_not,
        "Your file with the coordinates of every panel, the named classes and the selection.",
    )


def private_type(kind: str) -> str:
    """The media type for a download, made unique.

    Streamlit keeps all visitors' downloads in one store, under a hash of the type, the name and
    only parts of the content. The token keeps two similar files from being taken for one.
    """
    return f"{kind}; charset=utf-8; token={secrets.token_hex(16)}"


def button(
    label: str,
    filename: str,
    make: Callable[[], bytes],
    why_not: str = "",
    about: str = "",
    width: Literal["stretch", "content"] = "stretch",
) -> None:
    """`make` runs on a click, outside the page's thread. `why_not` disables the button."""
    st.download_button(
        label,
        make,
        filename,
        private_type(_TYPES[PurePath(filename).suffix]),
        key=f"download {label}",
        help=why_not or about or None,
        on_click="ignore",
        disabled=bool(why_not),
        icon=":material/download:",
        width=width,
    )
