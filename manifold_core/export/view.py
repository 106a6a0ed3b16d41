"""One embedding as an HTML page or a Plotly figure, framed and coloured as in the app."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from manifold_core.arrays import Floats
from manifold_core.errors import SettingError
from manifold_core.pipeline import Result
from manifold_core.ui.figures import scene
from manifold_core.ui.figures.colouring import colouring
from manifold_core.ui.figures.flat import Camera, overlays, own_places
from manifold_core.ui.figures.single_page import single_page
from manifold_core.ui.figures.theme import plain, unpacked


def view_page(result: Result, colour: str | None = None, axes: Sequence[int] | None = None) -> str:
    """The app's own panel as an HTML page that works offline. A 3-D picture can be turned there.

    `result`, `colour` and `axes` are as in `view_figure`.
    """
    points, panel = _described(result, colour, axes)
    shown = {"points": points, "panels": [panel], "height": "calc(100vh - 8rem)"}
    return single_page(result.prepared.dataset.name, {"scene": shown})


def view_figure(
    result: Result, colour: str | None = None, axes: Sequence[int] | None = None
) -> go.Figure:
    """The app's picture of an embedding, as a Plotly figure to restyle.

    Parameters
    ----------
    result : what `embed` returns.
    colour : the name of a column or of the label. The default is the app's.
    axes : up to three, counted from 1. Three are projected onto the page.

    >>> from manifold_core.pipeline import Settings, embed, prepare
    >>> result = embed(prepare(np.random.RandomState(0).rand(60, 3)), Settings("lpp"))
    >>> view_figure(result).layout.xaxis.title.text
    'LPP 1'
    """
    points, panel = _described(result, colour, axes)
    camera = Camera(panel)
    traces = [_flat(one, camera.in_box(own_places(one))) for one in panel.get("box", ())]
    shades = panel.get("colour", points["colour"])
    traces += _point_traces(points, shades, camera.points)
    traces += [_flat(one, camera.places(one)) for one in overlays(panel)]
    if "far" in panel:
        traces[-1]["zorder"] = -1

    layout: dict[str, Any] = {
        name: {"visible": False}
        if camera.is_3d
        else {"title": {"text": plain(text)}, "range": ends}
        for name, text, ends in zip(
            ("xaxis", "yaxis"), panel["axes"], panel["ranges"], strict=False
        )
    }
    if camera.is_3d or panel["equal"]:
        layout["yaxis"]["scaleanchor"] = "x"
    remarks = [panel.get("beyond", {}).get("text")]
    if points["count"] < points["total"]:
        remarks.append(f"Drawing {points['count']:,} of {points['total']:,} points.")
    layout["title"] = {
        "text": plain(f"{panel['title']} of {result.prepared.dataset.name}"),
        "subtitle": {"text": " ".join(filter(None, remarks))},
    }
    titled = {"title": {"text": plain(shades["title"])}}
    layout["legend"] = titled if shades["classes"] else {"orientation": "h"}
    return go.Figure(traces, {**layout, "template": "plotly_white"})


def view_html(figure: go.Figure) -> str:
    """A page that holds Plotly itself, and so works offline."""
    page: str = figure.to_html({"displaylogo": False, "showSendToCloud": False})
    return page


def _described(
    result: Result, colour: str | None, axes: Sequence[int] | None
) -> tuple[dict[str, Any], scene.Panel]:
    prepared, d = result.prepared, result.coordinates.shape[1]
    columns = [axis - 1 for axis in axes or range(1, min(d, 3) + 1)]
    if len(columns) > 3 or not all(0 <= column < d for column in columns):
        raise SettingError(f"Choose up to three axes between 1 and {d}.")
    shades = colouring(prepared.dataset, colour)
    _, panel = scene.fitted_panels(prepared, {"view": (result.title, result)}, columns, colour)
    return scene.shared_points(prepared, scene.drawn_rows(prepared), shades), panel


def _flat(trace: scene.Trace, places: Floats) -> scene.Trace:
    style = {name: value for name, value in trace.items() if name not in ("z", "points", "pairs")}
    if "text" in trace:
        style["text"] = [*map(plain, trace["text"])]
    return {"hoverinfo": "skip", "showlegend": False, **style, "x": places[:, 0], "y": places[:, 1]}


def _point_traces(
    points: dict[str, Any], shades: dict[str, Any], places: Floats
) -> list[scene.Trace]:
    """A trace for each entry of the key, so that a click on one hides its points."""
    names = np.array(points["names"] or [f"Row {row + 1}" for row in unpacked(points["rows"])])
    values = unpacked(shades["values"])
    order = np.argsort(places[:, 2]) if places.shape[1] == 3 else np.arange(len(places))
    traces = []
    for place, entry in enumerate(shades["key"]):
        marker = entry["marker"] | {"size": points["markSize"]}
        if "colorscale" in marker:
            rows = order[~np.isnan(values[order])]
            title = {"title": {"text": plain(shades["title"])}}
            marker |= {"color": values[rows], "colorbar": marker["colorbar"] | title}
        else:
            members = values == place if place < len(shades["classes"]) else np.isnan(values)
            rows = order[members[order]]
        named = {
            "name": plain(entry.get("name", "")),
            "text": names[rows],
            "hoverinfo": "text+name",
        }
        traces.append(_flat({"showlegend": True, **entry, **named, "marker": marker}, places[rows]))
    return traces
