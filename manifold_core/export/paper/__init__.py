"""One figure of several panels, for a paper: PNG, SVG or PDF.

It is drawn from the descriptions that the linked views get (see `ui.figures.scene`), so it shows
what the screen shows. Matplotlib is imported only when a figure is drawn.
"""

from dataclasses import dataclass

from manifold_core.errors import SettingError
from manifold_core.export.paper.content import FigureContent
from manifold_core.export.paper.style import FORMATS, Style
from manifold_core.notes import Note
from manifold_core.wording import quoted


@dataclass(frozen=True)
class Drawing:
    content: bytes
    height: float
    """In millimetres."""
    notes: list[Note]


def drawn(content: FigureContent, style: Style, kind: str) -> Drawing:
    """The file, of a `kind` in `FORMATS`. Its metadata always hold the caption."""
    if kind not in FORMATS:
        raise SettingError(f"A figure is saved as {', '.join(FORMATS)}, not as {quoted(kind)}.")
    from manifold_core.export.paper.page import render

    return Drawing(*render(content, style, kind))
