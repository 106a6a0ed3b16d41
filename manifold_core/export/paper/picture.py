"""One panel of a figure for a paper."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from manifold_core.arrays import Floats, Integers
from manifold_core.export.paper.box import draw_box
from manifold_core.export.paper.marks import point_marks, trace_look
from manifold_core.export.paper.plate import Plate
from manifold_core.export.paper.style import MUTED, Style
from manifold_core.export.paper.text import printable, wrapped
from manifold_core.ui.figures.flat import Camera, overlays
from manifold_core.ui.figures.scene import Panel, Trace
from manifold_core.ui.figures.theme import packed, unpacked

# Beyond this, edges are stored as pixels: a viewer takes too long to draw them one by one.
_MAX_VECTOR_EDGES = 30_000


def draw_panel(axes: Axes, plate: Plate, panel: Panel, style: Style, width: float) -> None:
    """`width` is about that of the panel, in points."""
    if "message" in panel:
        message = wrapped(panel["message"], 0.85 * width, style.font_size)
        axes.text(0.5, 0.5, message, ha="center", va="center", color=MUTED)
        axes.set_axis_off()
        return
    camera = Camera(panel, style.azimuth, style.elevation)
    size = style.mark_size or float(np.clip(width / 8 / len(camera.points) ** 0.28, 1.2, 3.5))
    graphs = [one["graph"] for one in (panel, *plate.panels) if "graph" in one]
    if style.graph and graphs:
        web = plate.points["web"] | {"pairs": packed(_graph_pairs(graphs[0]), "u2")}
        _trace(axes, web, camera.places(web), alpha=0.6, zorder=1)
    _points(axes, camera.points, plate, panel, size, style.opacity)
    for trace in overlays(panel):
        # Marks stand above the thumbnails, but the rings of far points lie under the points.
        level = 1.5 if trace is panel.get("far") else 3 if "lines" in trace["mode"] else 7
        _trace(axes, trace, camera.places(trace), zorder=level)
    _fit_view(axes, panel, camera, 0.8 * width, style)


def _fit_view(axes: Axes, panel: Panel, camera: Camera, room: float, style: Style) -> None:
    """Called last, since whatever is drawn widens the limits."""
    ranges = draw_box(axes, camera, panel["axes"]) if camera.solid else panel["ranges"]
    axes.dataLim.set_points(np.transpose(ranges))
    axes.margins(0)
    if camera.solid or panel["equal"]:
        axes.set_aspect("equal", adjustable="datalim")
    if camera.solid:
        axes.set_axis_off()
    else:
        across, up = (wrapped(name, room, style.font_size) for name in panel["axes"])
        axes.set(xlabel=across, ylabel=up)
        axes.locator_params(nbins=4)


def _points(
    axes: Axes, places: Floats, plate: Plate, panel: Panel, size: float, opacity: float
) -> None:
    colour, selected = plate.colour_of(panel), plate.in_selection
    inks, markers = point_marks(colour)
    order = np.argsort(places[:, 2]) if places.shape[1] == 3 else np.arange(len(places))
    for layer, look in (~selected, colour["unselected"]), (selected, {"opacity": 1, "scale": 1}):
        for marker in np.unique(markers[layer]):
            drawn = order[(layer & (markers == marker))[order]]
            x, y = places[drawn, :2].T
            area, ink = (look["scale"] * size) ** 2, look.get("color", inks[drawn])
            axes.scatter(
                x, y, area, ink, marker=marker, alpha=look["opacity"] * opacity, lw=0, zorder=2
            )


def _graph_pairs(graph: dict[str, Any]) -> Integers:
    counts = np.diff(unpacked(graph["starts"]))
    pairs = np.column_stack([np.repeat(np.arange(len(counts)), counts), unpacked(graph["targets"])])
    return np.unique(np.sort(pairs, axis=1), axis=0)


def _trace(axes: Axes, trace: Trace, places: Floats, **more: Any) -> None:
    places = places[:, :2]
    if "fill" in trace:
        axes.add_artist(Polygon(places, fc=trace["fillcolor"], **more))
    # One line with gaps is drawn many times faster than a line for each edge.
    many = len(places) > 3 * _MAX_VECTOR_EDGES
    axes.add_artist(
        Line2D(places[:, 0], places[:, 1], rasterized=many, **trace_look(trace), **more)
    )
    if "text" in trace["mode"]:
        above: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "bottom"}
        for place, text in zip(places, trace["text"], strict=True):
            axes.annotate(printable(text), place, (0, 3), zorder=8, **above).set_in_layout(False)
