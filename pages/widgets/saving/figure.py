"""The dialog that makes one figure of all the panels, for a paper."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from manifold_core.data.dataset import Dataset
from manifold_core.errors import LabError
from manifold_core.export import paper
from manifold_core.export.paper.content import FigureContent
from manifold_core.export.paper.style import FORMATS, LIMITS, MAX_PIXELS, MM_PER_INCH, Style
from manifold_core.export.tables import data_stem
from manifold_core.ui.figures.theme import unpacked
from pages.widgets.methods.fits import Fit
from pages.widgets.results import pictures
from pages.widgets.selections import selection
from pages.widgets.shell import messages, state, work

_PREVIEW_PIXELS = 1300
_AUTOMATIC = 0
_ASKED = "figure asked"


def menu_entry(fits: Sequence[Fit], menu_key: str) -> None:
    """Draw the button that opens the dialog. It closes its menu, which would cover the dialog."""

    def ask() -> None:
        st.session_state[menu_key] = False
        state.remember(_ASKED, True)

    st.button(
        "Figure for a paper",
        help="All the panels, their spectra and a caption, as PDF, SVG or PNG.",
        on_click=ask,
        icon=":material/image:",
        disabled=not any(fit.result for fit in fits),
        width="stretch",
    )


def dialog_if_asked(
    fits: Sequence[Fit],
    colour: str,
    axes: Sequence[int],
    further_rows: Dataset | None,
    offer: Callable[..., None],
) -> None:
    """`axes` are those on show, counted from 0, and `offer` draws a download button."""
    results = {fit.key: fit.result for fit in fits if fit.result}
    is_asked = state.recall(_ASKED)
    state.remember(_ASKED, False)
    if is_asked and results:
        prepared = next(iter(results.values())).prepared
        chosen = selection.rows(prepared)
        points = pictures.points(prepared, colour)
        panels = pictures.panels(prepared, fits, colour, axes, further_rows)
        _dialog(
            FigureContent(prepared, points, panels, results, chosen if len(chosen) else None), offer
        )


@st.dialog("Figure for a paper", width="large")
def _dialog(content: FigureContent, offer: Callable[..., None]) -> None:
    controls, preview = st.columns([1, 2])
    with controls:
        style = _style(content)
    with preview:
        small = replace(style, dpi=round(_PREVIEW_PIXELS * MM_PER_INCH / style.width))
        try:
            drawing = state.remembered(
                "figure", (content, small), lambda: _drawn(content, small, "png")
            )
            style.check_pixels(drawing.height)
        except LabError as error:
            messages.problem(error)
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            for kind in FORMATS:
                name = f"{data_stem(content.prepared.dataset)}-figure.{kind}"
                offer(
                    kind.upper(), name, partial(_file_bytes, content, style, kind), width="content"
                )
            st.caption(f"{style.width:g} × {drawing.height:.0f} mm")
        st.image(drawing.content, width="stretch", output_format="PNG")
        messages.notes(drawing.notes)
        st.code(content.caption(style), language=None, wrap_lines=True)


def _file_bytes(content: FigureContent, style: Style, kind: str) -> bytes:
    return _drawn(content, style, kind).content


def _drawn(content: FigureContent, style: Style, kind: str) -> paper.Drawing:
    panels = content.shown(style).values()
    marks = len(panels) * content.points["count"]
    graphs = [len(unpacked(one["graph"]["targets"])) for one in content.panels if "graph" in one]
    edges = len(panels) * max(graphs, default=0) if style.graph else 0
    pixels = style.width * (style.height or style.width) * (style.dpi / MM_PER_INCH) ** 2
    # The server queues or refuses work by these rough estimates of its seconds and bytes.
    seconds = 0.3 + marks / 15_000 + edges / 100_000 + pixels / 2e7
    cost = work.Cost(seconds, 5 * min(pixels, MAX_PIXELS) + 200 * edges)
    return work.run(paper.drawn, content, style, kind, cost=cost)


def _style(content: FigureContent) -> Style:
    chosen: dict[str, Any] = {"graph": state.get("graph"), "images": state.get("pictures")}

    def ask(widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        default = getattr(Style, name)
        shown = state.values().get(f"figure {name}", _AUTOMATIC if default is None else default)
        value = state.bound(widget, label, f"figure {name}", shown=shown, **options)
        chosen[name] = None if default is None and value == _AUTOMATIC else value

    def number(widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        low, high = LIMITS[name]
        ask(widget, label, name, **{"min_value": low, "max_value": high, **options})

    left, right = st.columns(2)
    with left:
        number(st.number_input, "Width, mm", "width", help="A column is about 85 mm, a page 180.")
        ask(st.selectbox, "Resolution, dpi", "dpi", options=(150, 300, 600, 1200), help="Of a PNG.")
    with right:
        number(st.number_input, "Height, mm", "height", min_value=0, help="0 follows the width.")
        number(st.number_input, "Text, pt", "font_size", help="The size of labels and the caption.")
    ask(
        st.select_slider,
        "Mark size",
        "mark_size",
        options=(_AUTOMATIC, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 12),
        format_func=lambda size: f"{size:g} pt" if size else "automatic",
        help="The width of a point's mark.",
    )
    number(st.slider, "Opacity", "opacity", step=0.05, help="Faint marks show where points crowd.")
    if chosen["images"] and content.prepared.dataset.images is not None:
        number(st.slider, "Image size, mm", "image_size", help="As many are drawn as fit.")
    with st.container(horizontal=True):
        ask(st.checkbox, "Input", "input", help="The panel of the data themselves.")
        ask(st.checkbox, "Spectra", "spectra", help="Each method's eigenvalues, under its panel.")
        ask(st.checkbox, "Caption", "caption", help="The file's metadata hold it in any case.")
    panels = content.shown(Style(input=chosen["input"])).values()
    if any(len(panel.get("axes", ())) == 3 for panel in panels):
        degrees = {"format": "%d°", "step": 5, "help": "From where 3-D panels are seen."}
        number(st.slider, "Turn", "azimuth", **degrees)
        number(st.slider, "Tilt", "elevation", **degrees)
    return Style(**chosen)
