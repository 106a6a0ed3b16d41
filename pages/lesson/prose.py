"""A chapter's prose, and the layout that all chapters share.

A file in text/ is Markdown, cut into passages by lines like `<!-- name -->`. In a passage,
`«name»` or `«name:format»` stands for a number that the core has computed.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from manifold_core.arrays import Floats
from manifold_core.ui.figures.scene import Panel
from manifold_core.ui.figures.theme import Figure
from manifold_core.ui.lesson.drawing import QuotedValues, enlarged
from pages.widgets.shell import sliders, state, views

_HERE = Path(__file__).parent
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_PRESENTING_ZOOM = 4 / 3
BESIDE_CHARTS, BESIDE_PANELS = 11.5, 14.5
"""The height, in rem, of the page's header, the controls and a readout. Panels add a legend."""


@cache
def styles() -> str:
    sheets = (_HERE / f"{name}.css" for name in ("lesson", "workbench"))
    return f"<style>{''.join(sheet.read_text(encoding='utf-8') for sheet in sheets)}</style>"


@cache
def passages(name: str) -> dict[str, str]:
    text = (_HERE / "text" / f"{name}.md").read_text(encoding="utf-8")
    parts = re.split(r"^<!-- (\S+) -->$", text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], map(str.strip, parts[2::2]), strict=True))


def number(value: Any, style: str = "g") -> str:
    """As `format`, but with a true minus sign and powers of ten."""
    if isinstance(value, str):
        return value
    digits, _, power = format(value, style).partition("e")
    digits = digits.replace("-", "−")
    if not power:
        return digits
    return f"{digits} × 10{str(int(power)).translate(_SUPERSCRIPT)}".removeprefix("1 × ")


def filled(passage: str, quoted: QuotedValues) -> str:
    return re.sub(
        r"«(\w+)(?::(.+?))?»", lambda found: number(quoted[found[1]], found[2] or "g"), passage
    )


def matrix(cells: Floats) -> str:
    """The `cells` as a LaTeX matrix, to two decimals."""
    rows = (" & ".join(f"{cell:g}" for cell in row) for row in np.round(cells, 2) + 0.0)
    return r"\begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}"


def column(key: str, **options: Any) -> DeltaGenerator:
    """A container as narrow as the prose."""
    return st.container(key=f"prose-{key}", **options)


def exhibit(key: str) -> DeltaGenerator:
    """Holds a figure and its controls, which must fit a projector's screen together."""
    return st.container(key=f"exhibit-{key}", gap="xsmall")


def slider(
    label: str,
    name: str,
    stops: Sequence[float],
    shown_as: Callable[[Any], str] = "{:,g}".format,
    **options: Any,
) -> Any:
    """A slider for the setting `name`, over the `stops` and any other value that a link gave."""
    stops = sorted({*stops, state.get(name)})
    with column(f"slider-{name}"):
        return state.bound(
            sliders.select_slider, label, name, options=stops, format_func=shown_as, **options
        )


def switch(label: str, name: str, titles: Mapping[Any, str]) -> Any:
    """A row of buttons for the setting `name`, of which one is always down."""
    return state.bound(
        st.segmented_control,
        label,
        name,
        options=list(titles),
        format_func=titles.get,
        required=True,
        label_visibility="collapsed",
    )


def capped_height(height: str, beside: float = BESIDE_CHARTS) -> str:
    """At most `height`, and less where the window must also hold so many rem of controls."""
    return f"max(11rem, min({height}, 100vh - {beside}rem))"


def code(key: str, source: str) -> None:
    st.container(key=f"code-{key}").code(source, wrap_lines=True)


def side_by_side(key: str, count: int) -> list[DeltaGenerator]:
    return list(st.container(key=f"figures-{key}").columns(count, gap="xsmall"))


def chart(key: str, figure: Figure, height: str, beside: float = BESIDE_CHARTS) -> None:
    """In presenting mode a chart's type grows by itself, but its marks do not."""
    shown = enlarged(figure, _PRESENTING_ZOOM) if state.get("present") else figure
    views.chart(f"lesson-{key}", shown, capped_height(height, beside))


def charts(key: str, *figures: Figure, height: str = "17rem") -> None:
    for place, (cell, figure) in enumerate(
        zip(side_by_side(key, len(figures)), figures, strict=True)
    ):
        with cell:
            chart(f"{key}-{place}", figure, height)


def linked(
    key: str,
    points: dict[str, Any],
    panels: list[Panel],
    height: str,
    beside: float = BESIDE_PANELS,
    **options: Any,
) -> None:
    """As `views.linked`, with room left for the controls and for the key under the panels."""
    views.linked(f"lesson-{key}", points, panels, capped_height(height, beside), **options)


class Text:
    """The passages of one file in text/."""

    def __init__(self, name: str) -> None:
        self._key, self._passages = name.replace("/", "-"), passages(name)

    def show(self, passage: str, quoted: QuotedValues | None = None) -> None:
        column(f"{self._key}-{passage}").markdown(self._filled(passage, quoted))

    def readout(self, passage: str, quoted: QuotedValues) -> None:
        """Show a passage as the line under a figure, which follows its controls."""
        column(f"readout-{self._key}-{passage}").markdown(self._filled(passage, quoted))

    def fold(
        self, passage: str, quoted: QuotedValues | None = None, icon: str = "function"
    ) -> None:
        """Show a passage folded away, with its first line as the title."""
        title, body = self._filled(passage, quoted).split("\n", 1)
        key = f"{self._key}-{passage}"
        with column(key).expander(title, key=f"fold-{key}", icon=f":material/{icon}:"):
            st.markdown(body)

    def _filled(self, passage: str, quoted: QuotedValues | None) -> str:
        return filled(self._passages[passage], quoted or {})
