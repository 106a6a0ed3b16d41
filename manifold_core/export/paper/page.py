"""Lays out a figure for a paper: panels over their spectra, then the legend and the caption."""

import io
import threading
import warnings
from collections.abc import Callable, Iterable

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from manifold_core.errors import SettingError
from manifold_core.export.paper.content import FigureContent
from manifold_core.export.paper.legend import SCALE_HEIGHT, add_legend, add_scale
from manifold_core.export.paper.panels import draw_images, draw_panel, draw_spectrum
from manifold_core.export.paper.style import (
    INK,
    MM_PER_INCH,
    MUTED,
    POINTS_PER_INCH,
    Style,
)
from manifold_core.export.paper.text import families_for, wrapped
from manifold_core.notes import Note, warning
from manifold_core.ui.figures import captions
from manifold_core.ui.figures.spectrum import spectrum_figure
from manifold_core.wording import printable, quoted

_POINTS_PER_MM = POINTS_PER_INCH / MM_PER_INCH
_MARGIN = 4  # In points.
# A spectrum's height is this share of its picture's.
_SPECTRUM_SHARE = 0.42
# A panel needs this width and height, in units of the font size, or its labels would fill it.
_NARROWEST, _LOWEST = 15, 9
# Matplotlib's settings are global, and visitors' downloads run in threads.
_ONE_AT_A_TIME = threading.Lock()


def render(content: FigureContent, style: Style, kind: str) -> tuple[bytes, float, list[Note]]:
    caption = printable(content.caption(style))
    names = [*content.points["colour"]["classes"]]
    names += [name for panel in content.panels for name in (panel["title"], *panel.get("axes", ()))]
    return saved(lambda: _laid_out(content, style, caption), names, caption, style, kind)


def saved(
    draw: Callable[[], Figure], texts: Iterable[str], caption: str, style: Style, kind: str
) -> tuple[bytes, float, list[Note]]:
    """A file of this `kind`, its height in millimetres, and any warning about fonts.

    `draw` makes the figure, in fonts that have all of `texts`. The `caption` goes in the metadata.
    """
    about = {"Subject" if kind == "pdf" else "Description": caption, "Creator": captions.software()}
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind, {})
    file = io.BytesIO()
    with _ONE_AT_A_TIME, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        families, missing = families_for([caption, *texts])
        with matplotlib.style.context(["default", _settings(style, families)]):
            figure = draw()
            height = figure.get_figheight() * MM_PER_INCH
            style.check_pixels(height)
            figure.savefig(file, format=kind, dpi=style.dpi, metadata={**about, **undated})
    lacking = f"No installed font has {quoted(missing, 12)}, so only the SVG file can show that."
    return file.getvalue(), height, [warning("font", lacking)] if missing else []


def _settings(style: Style, families: list[str]) -> dict[str, object]:
    size = style.font_size
    return {
        "font.family": families,
        "font.size": size,
        "text.parse_math": False,
        # Hinting would change the widths that the lines were wrapped by.
        "text.hinting": "no_hinting",
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "manifold-lab",
        "image.composite_image": False,
        "agg.path.chunksize": 9000,
        "path.simplify": False,
        **dict.fromkeys(("text.color", "axes.labelcolor"), INK),
        **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), MUTED),
        **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.5),
        **dict.fromkeys(("xtick.major.size", "ytick.major.size", "axes.labelpad"), 2),
        **dict.fromkeys(("xtick.major.pad", "ytick.major.pad"), 1.5),
        **dict.fromkeys(("xtick.labelsize", "ytick.labelsize"), size - 1),
        **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
        **dict.fromkeys(("legend.borderaxespad", "legend.borderpad"), 0),
        **{"legend.handlelength": 1.2, "legend.handletextpad": 0.4, "legend.columnspacing": 1.2},
        **{"axes.titlesize": size + 1, "axes.titleweight": "bold", "axes.titlelocation": "left"},
        "legend.labelspacing": 0.35,
    }


def _laid_out(content: FigureContent, style: Style, caption: str) -> Figure:
    """The whole figure, laid out from the bottom up. Lengths here are in points."""
    panels, size, width = content.shown(style), style.font_size, style.width * _POINTS_PER_MM
    spectra = {
        name: spectrum
        for name, result in content.results.items()
        if style.spectra and (spectrum := spectrum_figure(result))
    }
    rows = -(-len(panels) // max(1, min(4, int(width / (_NARROWEST * size)))))
    columns = -(-len(panels) // rows)
    shares: list[float] = []
    for row in range(rows):
        in_row = list(panels.values())[row * columns : (row + 1) * columns]
        shares += [1, _SPECTRUM_SHARE] if any(one["key"] in spectra for one in in_row) else [1]

    figure = Figure((width / POINTS_PER_INCH, 1), dpi=POINTS_PER_INCH)
    room, colour = width - 2 * _MARGIN, content.colour_of(content.panels[-1])
    words = None
    if style.caption:
        words = figure.text(0, 0, wrapped(caption, room, size), va="bottom", linespacing=1.3)
    legend = add_legend(figure, content, style, room)
    above_words = _MARGIN + (words.get_window_extent().height + size if words else 0)
    above_legend = above_words + (legend.get_window_extent().height + size / 2 if legend else 0)
    foot = above_legend + (0 if colour["classes"] else SCALE_HEIGHT * size)
    natural = sum(shares) * width / columns * (0.8 if columns == 1 else 1) + len(shares) * 2 * size
    height = style.height * _POINTS_PER_MM if style.height else foot + natural
    if height < (least := foot + sum(shares) * _LOWEST * size + (len(shares) - rows) * 2 * size):
        raise SettingError(
            f"These panels, their key and caption need a height of {least / _POINTS_PER_MM + 1:.0f}"
            " mm or more. Raise the height, or use smaller text."
        )
    figure.set_figheight(height / POINTS_PER_INCH)
    if words:
        words.set_position((_MARGIN / width, _MARGIN / height))
    if legend:
        legend.set_bbox_to_anchor((0.5, above_words / height))
        legend.set_in_layout(False)

    grid = figure.add_gridspec(len(shares), columns, height_ratios=shares)
    picture_rows = [row for row, share in enumerate(shares) if share == 1]
    pictures: list[Axes] = []
    for place, (letter, panel) in enumerate(panels.items()):
        row, column = picture_rows[place // columns], place % columns
        pictures.append(figure.add_subplot(grid[row, column]))
        title = f"({letter}) {panel['title']}" if letter else panel["title"]
        pictures[-1].set_title(wrapped(title, width / columns - 4.5 * size, size + 1, "bold"))
        draw_panel(pictures[-1], content, panel, style, width / columns)
        if panel["key"] in spectra:
            draw_spectrum(figure.add_subplot(grid[row + 1, column]), spectra[panel["key"]])
    ConstrainedLayoutEngine(w_pad=0.06, rect=(0, foot / height, 1, 1 - foot / height)).execute(
        figure
    )
    if not colour["classes"]:
        add_scale(figure, colour, above_legend, style)
    if style.images:
        for axes, panel in zip(pictures, panels.values(), strict=True):
            draw_images(axes, content, panel, style)
    return figure
