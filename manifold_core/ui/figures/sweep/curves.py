"""Measures against k, and quality against k and a second parameter."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np

from manifold_core.analysis.sweep import LEADING, Frame, Sweep, Track
from manifold_core.analysis.sweep.series import ParameterGrid
from manifold_core.pipeline import Settings
from manifold_core.scores.verdict import Kind
from manifold_core.ui.figures import captions, theme

FAULT_COLOURS = {
    "pieces": "#7a5fd0",
    "groups": theme.GREY,
    "jumps": theme.RED,
    "picture": "#e69f00",
}
SCORE_TITLES = {
    **captions.LEADING_SCORES,
    "trustworthiness": "Trustworthiness",
    "recall": "Neighbour recall",
    "class_agreement": "Class agreement",
}
_LEAST_SPAN = dict.fromkeys(SCORE_TITLES, 0.2) | {"trustworthiness": 0.05, "agreement": 1.0}
_FAULT_TITLES: dict[Kind, str] = {
    "overlap": "Points that overlap",
    "collapse": "Points in piles",
    "tearing": "Points torn off",
    "bending": "Points out of place",
}
_DASHES = ("solid", "dash", "dot", "dashdot")

Measure = Callable[[Frame], float | None]
Subplot = tuple[str, list[dict[str, Any]], dict[str, Any]]
"""Its title, its lines, and what is special about its upright axis."""


def leading_score(sweep: Sweep) -> str:
    frames = (one for track in sweep.tracks for one in track.frames if isinstance(one, Frame))
    return next((captions.leading_score(frame.scores) for frame in frames), "visible_recall")


def leading_curve(sweep: Sweep) -> theme.Figure:
    """The one score that the page leads with, with dots where the picture is good."""
    score = leading_score(sweep)
    lines = _lines(sweep, partial(_score, score))
    figure = _subplots(sweep, [(SCORE_TITLES[score], lines, {"tickformat": "~%"})])
    figure["data"] += _good_marks(sweep, lines)
    return figure


def other_curves(sweep: Sweep) -> theme.Figure:
    charts: list[Subplot] = []

    def add(title: str, measure: Callable[[Track], list[Measure]], **axis: Any) -> None:
        lines = _lines(sweep, measure)
        if any(value is not None for line in lines for value in line["y"]):
            charts.append((title, lines, axis))

    log = {"type": "log", "exponentformat": "power"}
    for score, title in {**SCORE_TITLES, "continuity": "Continuity"}.items():
        if score != leading_score(sweep):
            add(title, partial(_score, score))
    for kind, title in _FAULT_TITLES.items():
        add(title, partial(_share, kind), tickformat="~%", range=[-0.03, 1.03])
    add("Change from the last k", lambda _: [lambda frame: frame.change], rangemode="tozero")
    add("Leading eigenvalues", lambda _: [_eigenvalue(i) for i in range(LEADING)], **log)
    add("Eigenvalue gap, ratio", lambda track: [_gap(track)], type="log")
    if sweep.shape == "sheet" or sweep.jumps.exact:
        counts = [sweep.jumps.count(k) for k in sweep.ks]
        jumps = {"x": sweep.ks, "y": counts, "name": "edges", "line": {"color": theme.RED}}
        title = "Edges between folds" + ("" if sweep.jumps.exact else " (est.)")
        top = 1.1 * max(4, counts[-1])
        charts.append((title, [jumps], {"range": [-top / 20, top]}))
    return _subplots(sweep, charts)


def _subplots(sweep: Sweep, charts: list[Subplot]) -> theme.Figure:
    traces: list[dict[str, Any]] = []
    shapes, labels = [], []
    layout: dict[str, Any] = {}
    for number, (title, lines, axis) in enumerate(charts, 1):
        suffix = str(number) if number > 1 else ""
        x, y = f"x{suffix}", f"y{suffix}"
        common = {"type": "scatter", "mode": "lines", "xaxis": x, "yaxis": y}
        traces += [{**common, **line, "showlegend": number == 1} for line in lines]
        span = [sweep.ks[0] - 0.5, sweep.ks[-1] + 0.5]
        layout[f"xaxis{suffix}"] = {"range": span, "tickangle": 0}
        layout[f"yaxis{suffix}"] = {"nticks": 4, **axis}
        labels.append(theme.subplot_title(title, x, y))
        shapes += _shading(sweep, x, y, in_legend=number == 1)
    grid = {"count": len(charts), "group": len(charts), "narrowest": 13.5, "rowHeight": 8.6}
    layout |= {
        "meta": {"reflow": {"kind": "grid", "axisTitle": "k", **grid}},
        "annotations": labels,
        "shapes": shapes,
        "hovermode": "x",
        "legend": {"yref": "container", "y": 1, "yanchor": "top", "x": 0.5, "xanchor": "center"},
    }
    return {"data": traces, "layout": layout}


def _lines(sweep: Sweep, measure: Callable[[Track], list[Measure]]) -> list[dict[str, Any]]:
    tracks = enumerate(sweep.tracks)
    return [_line(sweep, place, one) for place, track in tracks for one in measure(track)]


def _line(sweep: Sweep, place: int, measure: Measure) -> dict[str, Any]:
    track = sweep.tracks[place]
    name = theme.plain(track.settings.method_info.name)
    return {
        "x": sweep.ks,
        "y": [measure(frame) if isinstance(frame, Frame) else None for frame in track.frames],
        "name": name,
        "legendgroup": name,
        "yhoverformat": ".3g",
        "line": {"color": theme.CLASSES[place], "dash": _DASHES[place], "width": 1.8},
    }


def _good_marks(sweep: Sweep, lines: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """`lines` has one for each method."""
    good = [
        (k, value, line["line"]["color"])
        for track, line in zip(sweep.tracks, lines, strict=True)
        for k, value in zip(sweep.ks, line["y"], strict=True)
        if k in track.good
    ]
    if not good:
        return []
    x, y, colours = map(list, zip(*good, strict=True))
    dots = {"type": "scatter", "mode": "markers", "marker": {"color": colours, "size": 6}}
    return [{**dots, "x": x, "y": y, "name": "good k", "showlegend": True, "hoverinfo": "skip"}]


def _score(name: str, _: Track) -> list[Measure]:
    return [attrgetter(f"scores.{name}")]


def _share(kind: Kind, _: Track) -> list[Measure]:
    def share(frame: Frame) -> float | None:
        found = frame.scores.verdict.measurements.get(kind)
        return found.share if found else None

    return [share]


def _eigenvalue(index: int) -> Measure:
    def value(frame: Frame) -> float | None:
        held = frame.eigenvalues[index : index + 1]
        return float(held[0]) if len(held) and held[0] > 0 else None

    return value


def _gap(track: Track) -> Measure:
    last, following = (_eigenvalue(track.settings.n_components + step) for step in (-1, 0))

    def ratio(frame: Frame) -> float | None:
        one, other = last(frame), following(frame)
        return max(one / other, other / one) if one and other else None

    return ratio


def _shading(sweep: Sweep, x: str, y: str, *, in_legend: bool) -> list[dict[str, Any]]:
    pieces, groups = np.array(sweep.pieces), np.array(sweep.groups)
    faults = {
        ("pieces", "graph in pieces"): pieces > 1,
        ("groups", "closed groups"): (groups > 1) & (pieces == 1),
        ("jumps", "edges jump folds" + ("" if sweep.jumps.exact else " (estimated)")): [
            sweep.jumps.count(k) > 0 for k in sweep.ks
        ],
    }
    shapes = []
    for (fault, name), present in faults.items():
        runs = groupby(zip(sweep.ks, present, strict=True), key=lambda pair: pair[1])
        spans = [[k for k, _ in run] for faulty, run in runs if faulty]
        shapes += [
            {
                **{"type": "rect", "xref": x, "yref": f"{y} domain", "y0": 0, "y1": 1},
                **{"x0": span[0] - 0.5, "x1": span[-1] + 0.5, "name": name, "layer": "below"},
                **{"fillcolor": FAULT_COLOURS[fault], "opacity": 0.17, "line": {"width": 0}},
                "showlegend": in_legend and span is spans[0],
            }
            for span in spans
        ]
    return shapes


def is_constant(grid: ParameterGrid, score: str) -> bool:
    """Whether a heat map of this score would be all one colour, to the eye."""
    values = getattr(grid, score)
    return bool(np.isfinite(values).all() and np.ptp(values) < _LEAST_SPAN[score] / 20)


def heat_map_figure(grid: ParameterGrid, score: str, settings: Settings) -> theme.Figure:
    """A heat map of one score, with the current setting ringed."""
    columns = [str(k) for k in grid.ks]
    rows = [f"{value:g}" for value in grid.values] if grid.parameter else ["–"]
    second = {"reg": "Regularisation", "t_scale": "t, × median", None: ""}[grid.parameter]
    values = [[None if np.isnan(v) else v for v in row] for row in getattr(grid, score).tolist()]
    # A scale stretched over a tiny range would make noise look like a finding.
    top = max(float(np.nanmax(getattr(grid, score))), _LEAST_SPAN[score])
    bottom = min(float(np.nanmin(getattr(grid, score))), top - _LEAST_SPAN[score])
    cells = {
        **{"zmin": bottom, "zmax": top},
        **{"type": "heatmap", "x": columns, "y": rows, "z": values, "xgap": 2, "ygap": 2},
        "colorscale": theme.colour_scale(theme.SEQUENTIAL),
        "colorbar": {"thickness": 10, "outlinewidth": 0, "xpad": 2},
        "hovertemplate": f"k=%{{x}}, {second} %{{y}}: %{{z:.3f}}<extra>click to load</extra>",
    }
    value = getattr(settings, grid.parameter) if grid.parameter else None
    shapes = []
    if settings.n_neighbors in grid.ks and (value is None or value in grid.values):
        x, y = (
            grid.ks.index(settings.n_neighbors),
            0 if value is None else grid.values.index(value),
        )
        box = {"type": "rect", "x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
        shapes.append({**box, "line": {"color": theme.RED, "width": 3}})
    layout = {
        "title": {
            "text": theme.plain(f"{settings.method_info.name}: {SCORE_TITLES[score].lower()}")
        },
        "meta": {"reflow": {"kind": "cells"}},
        "xaxis": theme.axis("k", type="category", showgrid=False),
        "yaxis": theme.axis(second, type="category", showgrid=False),
        "shapes": shapes,
    }
    return {"data": [cells], "layout": layout}
