"""The legend of a figure for a paper: every class, and everything else that is drawn."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from manifold_core.arrays import Floats
from manifold_core.export.paper.content import FigureContent
from manifold_core.export.paper.panels import trace_look
from manifold_core.export.paper.style import POINTS_PER_INCH, Style
from manifold_core.export.paper.text import width_of, wrapped
from manifold_core.ui.figures.flat import overlays
from manifold_core.ui.figures.scene import Trace
from manifold_core.wording import printable

# These are in units of the font size: the height of a colour bar with its labels, and the width of
# a legend's mark with its spacing.
SCALE_HEIGHT = 4.2
_MARK_ROOM = 3.0


def add_legend(figure: Figure, content: FigureContent, style: Style, width: float) -> Legend | None:
    """Add the legend, in as many columns as fit in `width` points."""
    panels = list(content.shown(style).values())
    colour, size = content.colour_of(panels[-1]), style.font_size
    traces = list(colour["key"])
    if style.graph and any("graph" in panel for panel in content.panels):
        traces.append(content.points["web"])
    drawn = [trace for panel in panels for trace in overlays(panel)]
    others = {trace["name"]: trace for trace in drawn if trace.get("showlegend")}
    traces += others.values()
    entries = [(trace["name"], _handle(trace)) for trace in traces if "name" in trace]
    if not entries:
        return None
    names = [wrapped(name, width / 2 - _MARK_ROOM * size, size) for name, _ in entries]
    lengths = [max(width_of(line, size) for line in name.split("\n")) for name in names]
    return figure.legend(
        [handle for _, handle in entries],
        names,
        loc="lower center",
        ncols=_most_columns(np.array(lengths) + _MARK_ROOM * size, width),
        title=wrapped(colour["title"], width, size, "bold") if colour["classes"] else None,
        title_fontproperties={"weight": "bold", "size": size},
    )


def add_scale(figure: Figure, colour: dict[str, Any], bottom: float, style: Style) -> None:
    """A colour bar, in the band of `SCALE_HEIGHT` that starts `bottom` points up the page."""
    width, height = figure.get_size_inches() * POINTS_PER_INCH
    size, length = style.font_size, min(0.6, 22 * style.font_size / width)
    bar = figure.add_axes(
        ((1 - length) / 2, (bottom + 1.8 * size) / height, length, 0.7 * size / height)
    )
    marker = colour["key"][0]["marker"]
    low, high = marker["cmin"], marker["cmax"]
    limits = Normalize(low, high) if high > low else Normalize(low - 1, high + 1)
    scale = ScalarMappable(limits, LinearSegmentedColormap.from_list("", marker["colorscale"]))
    figure.colorbar(scale, cax=bar, orientation="horizontal").outline.set_visible(False)
    bar.set_title(printable(colour["title"]), size=size, pad=2, loc="center")
    bar.locator_params(nbins=5)


def _handle(trace: Trace) -> Artist:
    if "fill" in trace:
        return Patch(fc=trace["fillcolor"], ec=trace["line"]["color"], lw=0.5)
    return Line2D([], [], **trace_look(trace))


def _most_columns(lengths: Floats, width: float) -> int:
    """The number of columns that needs the fewest rows, for entries of these `lengths`.

    Matplotlib fills a legend column by column, and makes each as wide as its longest entry.
    """
    for columns in range(len(lengths), 1, -1):
        if sum(column.max() for column in np.array_split(lengths, columns)) <= width:
            rows = -(-len(lengths) // columns)
            fewest = -(-len(lengths) // rows)
            if sum(column.max() for column in np.array_split(lengths, fewest)) <= width:
                return fewest
    return 1
