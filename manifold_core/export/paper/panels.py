"""Draws one panel of a figure for a paper: its points, box and thumbnails, or its spectrum."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle
from matplotlib.ticker import NullLocator
from numpy.typing import NDArray

from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.export.paper.content import FigureContent
from manifold_core.export.paper.style import INK, MM_PER_INCH, MUTED, RULE, Style
from manifold_core.export.paper.text import wrapped
from manifold_core.ui.figures import theme
from manifold_core.ui.figures.flat import Camera, overlays
from manifold_core.ui.figures.scene import Panel, Trace
from manifold_core.ui.figures.theme import packed, unpacked
from manifold_core.wording import printable

# Beyond this, edges are stored as pixels: a viewer takes too long to draw them one by one.
_MAX_VECTOR_EDGES = 30_000
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
# Thumbnails are at least this many times their size apart, and this far from their points.
_SPACING = 1.5
_GAP_MM = 0.7
_SPECTRUM_MARKERS = {"circle": "o", "circle-open": "o", "x": "x"}
_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "cross": "P", "star": "*", "x": "X"}
# A pixel on the screen becomes this many points on paper.
_PIXEL = 0.5


def draw_panel(
    axes: Axes, content: FigureContent, panel: Panel, style: Style, width: float
) -> None:
    """Draw a picture, or the message of a failed fit, in a panel about `width` points wide."""
    if "message" in panel:
        message = wrapped(panel["message"], 0.85 * width, style.font_size)
        axes.text(0.5, 0.5, message, ha="center", va="center", color=MUTED)
        axes.set_axis_off()
        return
    camera = Camera(panel, style.azimuth, style.elevation)
    size = style.mark_size or float(np.clip(width / 8 / len(camera.points) ** 0.28, 1.2, 3.5))
    graphs = [one["graph"] for one in (panel, *content.panels) if "graph" in one]
    if style.graph and graphs:
        web = content.points["web"] | {"pairs": packed(_graph_pairs(graphs[0]), "u2")}
        _draw_trace(axes, web, camera.places(web), alpha=0.6, zorder=1)
    _draw_points(axes, camera.points, content, panel, size, style.opacity)
    for trace in overlays(panel):
        # Marks stand above the thumbnails, but the rings of far points lie under the points.
        level = 1.5 if trace is panel.get("far") else 3 if "lines" in trace["mode"] else 7
        _draw_trace(axes, trace, camera.places(trace), zorder=level)
    _fit_view(axes, panel, camera, 0.8 * width, style)


def _fit_view(axes: Axes, panel: Panel, camera: Camera, room: float, style: Style) -> None:
    """Set the limits and name the axes. This comes last, since drawing widens the limits."""
    ranges = _draw_box(axes, camera, panel["axes"]) if camera.is_3d else panel["ranges"]
    axes.dataLim.set_points(np.transpose(ranges))
    axes.margins(0)
    if camera.is_3d or panel["equal"]:
        axes.set_aspect("equal", adjustable="datalim")
    if camera.is_3d:
        axes.set_axis_off()
    else:
        across, up = (wrapped(name, room, style.font_size) for name in panel["axes"])
        axes.set(xlabel=across, ylabel=up)
        axes.locator_params(nbins=4)


def _draw_points(
    axes: Axes, places: Floats, content: FigureContent, panel: Panel, size: float, opacity: float
) -> None:
    colour, selected = content.colour_of(panel), content.in_selection
    inks, markers = _point_marks(colour)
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


def _draw_trace(axes: Axes, trace: Trace, places: Floats, **more: Any) -> None:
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


def _draw_box(axes: Axes, camera: Camera, names: Sequence[str]) -> Floats:
    """Draw the three far walls and the axes' names. Returns the range across and up."""
    corners = camera.in_box((_CORNERS + 1) / 2)[:, :2]
    for axis, name in enumerate(names):
        far = _CORNERS[:, axis] == (-1 if camera.basis[2, axis] > 0 else 1)
        wall = corners[far][[0, 1, 3, 2]]
        axes.add_patch(Polygon(wall, fc="#f7f8fa", ec=RULE, lw=0.5, zorder=0))
        # The name goes on the lowest of the four edges along this axis, or the leftmost upright.
        starts, ends = corners[_CORNERS[:, axis] < 0], corners[_CORNERS[:, axis] > 0]
        run = ends[0] - starts[0]
        angle = 90.0 if axis == 2 else np.degrees(np.arctan(run[1] / (run[0] or 1e-9)))
        normal = np.array([np.sin(np.radians(angle)), -np.cos(np.radians(angle))])
        outwards = -normal if axis == 2 else normal
        middle = max((starts + ends) / 2, key=lambda place: place @ outwards)
        axes.annotate(
            printable(name),
            middle,
            tuple(2 * outwards),
            textcoords="offset points",
            rotation=angle,
            rotation_mode="anchor",
            ha="center",
            va="bottom" if axis == 2 else "top",
        )
    return np.column_stack([corners.min(axis=0), corners.max(axis=0)]) * 1.02


def draw_images(axes: Axes, content: FigureContent, panel: Panel, style: Style) -> None:
    """Draw thumbnails beside their ringed points, once the figure's layout is final.

    Positions and sizes here are shares of the axes.
    """
    dataset = content.prepared.dataset
    if dataset.images is None or not panel.get("pictures") or len(panel["axes"]) == 3:
        return
    axes.autoscale_view()
    axes.apply_aspect()
    room = np.array(axes.bbox.size) / axes.figure.dpi * MM_PER_INCH
    shape = np.array(dataset.images.shape[1::-1])
    size, gap = style.image_size * shape / shape.max() / room, _GAP_MM / room
    places, (inks, _) = Camera(panel).points, _point_marks(content.colour_of(panel))
    shares = axes.transLimits.transform(places)
    corners = np.where(shares + gap + size < 1, shares + gap, shares - gap - size)
    inside = ((shares >= 0) & (shares <= 1) & (corners >= 0)).all(axis=1)
    chosen = _uncrowded(corners, _SPACING * size, content.in_selection & inside)
    levels = Normalize(dataset.X.min(), dataset.X.max())
    for point in chosen:
        (left, bottom), (right, top) = corners[point], corners[point] + size
        # Without interpolation, a PDF or an SVG holds the picture's own pixels.
        image = AxesImage(
            axes, cmap="gray", interpolation="none", extent=(left, right, bottom, top)
        )
        image.set_data(levels(dataset.X[content.rows[point]])[dataset.images])
        image.set(clim=(0, 1), transform=axes.transAxes, zorder=5)
        axes.add_image(image)
        border = Rectangle((left, bottom), *size, fill=False, ec=inks[point], lw=0.8, zorder=6)
        axes.add_artist(border).set_transform(axes.transAxes)
    x, y = places[chosen].T
    axes.add_artist(Line2D(x, y, marker="o", ms=4, mfc="none", mec=INK, mew=0.5, ls="", zorder=4))


def _uncrowded(corners: Floats, spacing: Floats, allowed: Mask) -> list[int]:
    """In the order of the rows, each point that lies clear of those chosen before it."""
    chosen, free = [], allowed.copy()
    while free.any():
        chosen.append(int(free.argmax()))
        free &= (np.abs(corners - corners[chosen[-1]]) >= spacing).any(axis=1)
    return chosen


def draw_spectrum(axes: Axes, figure: theme.Figure) -> None:
    """Redraw the Plotly figure of a spectrum that the app shows."""
    layout = figure["layout"]
    across, up = layout["xaxis"], layout["yaxis"]
    for trace in figure["data"]:
        symbol, ink = trace["marker"].get("symbol", "circle"), trace["marker"]["color"]
        fill = "none" if symbol.endswith("open") else ink
        axes.plot(
            trace["x"], trace["y"], _SPECTRUM_MARKERS[symbol], ms=3.2, mec=ink, mfc=fill, mew=0.8
        )
    for shape in layout.get("shapes", ()):
        if shape["type"] == "rect":
            axes.axhspan(shape["y0"], shape["y1"], fc=shape["fillcolor"], alpha=shape["opacity"])
    for note in layout.get("annotations", ()):
        axes.text(
            0.98, 0.04, note["text"], transform=axes.transAxes, ha="right", va="bottom", color=MUTED
        )
    axes.set(xlabel=across["title"]["text"], xlim=across["range"], yscale="log")
    axes.set(ylabel=up["title"]["text"], ylim=[10.0**end for end in up["range"]])
    axes.set_yticks(up["tickvals"], up["ticktext"])
    axes.yaxis.set_minor_locator(NullLocator())
    axes.locator_params("x", integer=True, nbins=6)


def trace_look(trace: Trace) -> dict[str, Any]:
    """The line and the markers of a trace, as keywords for a `Line2D`."""
    look: dict[str, Any] = {"ls": ""}
    if "lines" in trace["mode"]:
        line = trace["line"]
        dashes = ":" if "dash" in line else "-"
        look = {"color": line["color"], "lw": _PIXEL * line["width"], "ls": dashes}
    if "markers" in trace["mode"]:
        marker = trace["marker"]
        shape, _, hollow = marker.get("symbol", "circle").partition("-")
        ink = marker["color"]
        fill, rim, width = ("none", ink, 0.8) if hollow else (ink, "white", 0.2)
        look |= {"marker": _MARKERS[shape], "ms": _PIXEL * marker["size"]}
        look |= {"mfc": fill, "mec": rim, "mew": width}
    return look


def _point_marks(colour: dict[str, Any]) -> tuple[Floats, NDArray[np.str_]]:
    """Each point's colour and marker."""
    marks = unpacked(colour["marks"])
    markers = np.array([_MARKERS[symbol] for symbol in colour["symbols"]])
    return to_rgba_array(colour["inks"])[marks], markers[marks]
