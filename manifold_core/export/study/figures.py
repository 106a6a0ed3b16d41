"""A study's curves, heat maps and class maps, redrawn for paper from the page's own figures."""

import html
import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from manifold_core.analysis.recognition.results import SCORES, Recognition
from manifold_core.analysis.recognition.variation import Variation
from manifold_core.data.dataset import Dataset
from manifold_core.export.paper.page import saved
from manifold_core.export.paper.style import MM_PER_INCH, POINTS_PER_INCH, Style
from manifold_core.export.paper.text import wrapped
from manifold_core.notes import Note
from manifold_core.ui.figures import theme
from manifold_core.ui.figures.recognition import curves_figure, heat_figure, map_figure
from manifold_core.wording import counted, printable

# In millimetres.
_NARROWEST_PANEL, _TALLEST_PANEL, _LEGEND_ROW, _LEGEND_ENTRY = 55, 75, 4, 42
# Each method has its own mark, for a paper that is printed in grey.
_MARKS = "osD^vP<>Xph"


def varied_figure(
    studies: Sequence[tuple[Recognition, Sequence[Variation]]],
    score: str,
    kind: str,
    style: Style | None = None,
) -> tuple[bytes, list[Note]]:
    """A panel of curves for each study or, over two settings, a heat map for each method."""
    panels = []
    for study, variations in studies:
        sized = any(parameter.name == "size" for one in variations for parameter in one.axes)
        title = study.title + ("" if sized else f", {study.protocol.training_size}")
        if over_two := [one for one in variations if len(one.axes) == 2]:
            # The maps of one study share a scale, so that their colours can be compared.
            means = np.concatenate([one.scores[score].mean(axis=0).ravel() for one in over_two])
            for one in over_two:
                panel = heat_figure(one, score)
                panel["data"][0].update(zmin=np.nanmin(means), zmax=np.nanmax(means))
                panels.append((f"{one.curve.name}: {title}", panel))
        else:
            panels.append((title, curves_figure(study, score, True, variations)))
    first = studies[0][0]
    caption = (
        f"{SCORES[score]} of {first.protocol.classifier_name} on the test rows: the mean over "
        f"{counted(len(first.splits), 'split')}. Any bands are one standard deviation. "
        f"{first.how_chosen}"
    )
    return _drawn(panels, caption, kind, style or Style())


def maps_figure(
    studies: Sequence[tuple[Dataset, Recognition]], kind: str, style: Style | None = None
) -> tuple[bytes, list[Note]]:
    """For each study of a cube, the ground truth and then each method's classification map."""
    panels = []
    for dataset, study in studies:
        panels.append((f"Ground truth: {study.title}", map_figure(dataset, study)))
        size = f", {study.protocol.training_size}" if len(studies) > 1 else ""
        panels += [(one.name + size, map_figure(dataset, study, one)) for one in study.curves]
    caption = "The classes given in the first split. Training pixels keep their true class."
    return _drawn(panels, caption, kind, style or Style())


def _drawn(
    panels: Sequence[tuple[str, theme.Figure]], caption: str, kind: str, style: Style
) -> tuple[bytes, list[Note]]:
    """One file of these titled panels, and any warning. The `caption` goes in its metadata."""
    texts = [title for title, _ in panels]
    texts += [_text(trace.get("name", "")) for _, panel in panels for trace in panel["data"]]
    content, _, notes = saved(
        lambda: _laid_out(panels, style), texts, printable(caption), style, kind
    )
    return content, notes


def _laid_out(panels: Sequence[tuple[str, theme.Figure]], style: Style) -> Figure:
    rows = math.ceil(len(panels) / max(1, style.width // _NARROWEST_PANEL))
    columns = math.ceil(len(panels) / rows)
    names = [trace["name"] for _, panel in panels for trace in panel["data"] if "name" in trace]
    marks = dict(zip(dict.fromkeys(names), cycle(_MARKS), strict=False))
    entries = max(1, int(style.width // _LEGEND_ENTRY))
    height = rows * min(_TALLEST_PANEL, 0.85 * style.width / columns)
    height += _LEGEND_ROW * math.ceil(len(marks) / entries)
    figure = Figure((style.width / MM_PER_INCH, height / MM_PER_INCH), layout="constrained")
    room = 0.75 * style.width / columns * POINTS_PER_INCH / MM_PER_INCH
    handles: dict[str, Line2D] = {}
    for place, (title, panel) in enumerate(panels):
        axes = figure.add_subplot(rows, columns, place + 1)
        letter = f"({chr(ord('a') + place)}) " if 1 < len(panels) <= 26 else ""
        axes.set_title(wrapped(letter + title, room, style.font_size + 1, "bold"))
        for trace in panel["data"]:
            if trace["type"] == "heatmap":
                _draw_cells(axes, trace, style)
            else:
                _draw_curve(axes, trace, marks)
        _label_axes(axes, panel["layout"])
        handles |= {str(line.get_label()): line for line in axes.lines}
    if handles:
        figure.legend(
            handles.values(), handles, loc="outside lower center", ncols=entries, handlelength=2.4
        )
    return figure


def _draw_curve(axes: Axes, trace: theme.Figure, marks: dict[str, str]) -> None:
    if "fill" in trace:
        axes.fill(trace["x"], trace["y"], color=trace["fillcolor"], linewidth=0)
        return
    level, colour = trace["mode"] == "lines", trace["line"]["color"]
    axes.plot(
        trace["x"],
        trace["y"],
        "--" if level else f"-{marks[trace['name']]}",
        color=colour,
        markerfacecolor="white" if trace["marker"]["symbol"].endswith("open") else colour,
        markersize=2.8,
        markeredgewidth=0.7,
        linewidth=0.9,
        label=_text(trace["name"]),
    )


def _draw_cells(axes: Axes, trace: theme.Figure, style: Style) -> None:
    cells, bar = np.array(trace["z"], dtype=float), trace["colorbar"]
    colours = [colour for _, colour in trace["colorscale"]]
    limits = {"vmin": trace["zmin"], "vmax": trace["zmax"]}
    if "ticktext" in bar:
        image = axes.imshow(cells, ListedColormap(colours[::2]), interpolation="none", **limits)
        key = axes.figure.colorbar(image, shrink=0.9, fraction=0.05)
        key.set_ticks(bar["tickvals"], labels=list(map(_text, bar["ticktext"])))
    else:
        scale = LinearSegmentedColormap.from_list("", colours)
        mesh = axes.pcolormesh(*map(np.arange, cells.shape[::-1]), cells, cmap=scale, **limits)
        key = axes.figure.colorbar(mesh, format=_formatter(bar), fraction=0.05)
        middle = np.mean(mesh.get_clim())
        for row, column in np.argwhere(~np.isnan(cells)):
            ink = "black" if cells[row, column] > middle else "white"
            text, size = trace["text"][row][column], style.font_size - 2.5
            axes.text(column, row, text, color=ink, size=size, ha="center", va="center")
    key.outline.set_visible(False)


def _label_axes(axes: Axes, layout: theme.Figure) -> None:
    if layout["xaxis"].get("visible") is False:
        axes.set_axis_off()
        return
    sides: tuple[tuple[Axis, theme.Figure], ...] = (
        (axes.xaxis, layout["xaxis"]),
        (axes.yaxis, layout["yaxis"]),
    )
    for axis, described in sides:
        axis.set_label_text(_text(described["title"]["text"]))
        if "tickvals" in described:
            words = [_text(word) for word in described.get("ticktext", ())]
            axis.set_ticks(described["tickvals"], words or None)
        if formatter := _formatter(described):
            axis.set_major_formatter(formatter)
    if len(layout["xaxis"].get("ticktext", ())) > 7:
        axes.tick_params("x", labelrotation=90)
    if "range" in layout["yaxis"]:
        axes.set_ylim(layout["yaxis"]["range"])


def _formatter(described: theme.Figure) -> PercentFormatter | None:
    return PercentFormatter(1) if described.get("tickformat", "").endswith("%") else None


def _text(markup: str) -> str:
    """What `theme.plain` made inert for Plotly, as it was."""
    return printable(html.unescape(markup))
