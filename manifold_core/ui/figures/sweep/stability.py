"""How far the pictures move on resamples: against k, and point by point."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from manifold_core.analysis.sweep.stability import Stability
from manifold_core.arrays import seeded_sample
from manifold_core.scores.verdict import LIMITS, MOVED
from manifold_core.ui.figures import scene, theme

_MAX_DRAWN = 2000


def movement_curves(
    names: Sequence[str], found: Sequence[Mapping[int, Stability | str]], k: int
) -> theme.Figure:
    """A line for each method, and the limit under which a picture holds."""
    traces = []
    for name, by_k, colour, symbol in zip(names, found, theme.CLASSES, theme.SYMBOLS, strict=False):
        fitted = {k: one for k, one in sorted(by_k.items()) if isinstance(one, Stability)}
        traces.append(
            {
                **{"type": "scatter", "mode": "lines+markers", "name": theme.plain(name)},
                **{"x": list(fitted), "y": [one.movement.share for one in fitted.values()]},
                **{"line": {"color": colour}, "marker": {"symbol": symbol}},
                "hovertemplate": "k=%{x}: %{y:.0%}",
            }
        )
    limit = LIMITS["movement"]
    line = {"type": "line", "line": {"color": theme.GREY, "width": 1, "dash": "dot"}}
    layout = {
        "title": {"text": "Movement against k"},
        "xaxis": theme.axis("k"),
        "yaxis": theme.axis("Points that move far", tickformat="~%", range=[-0.03, 1.03]),
        "shapes": [
            {**line, "xref": "paper", "x0": 0, "x1": 1, "y0": limit, "y1": limit},
            {**line, "yref": "paper", "x0": k, "x1": k, "y0": 0, "y1": 1},
        ],
        "showlegend": True,
        "legend": {
            **{"x": 1, "xanchor": "right", "xref": "paper", "yref": "paper"},
            "y": 1,
            "yanchor": "top",
            "orientation": "v",
            "bgcolor": "rgba(0,0,0,0)",
        },
    }
    return {"data": traces, "layout": layout}


def movement_picture(title: str, found: Stability, names: Sequence[str]) -> theme.Figure:
    """The measured rows on two axes, coloured by movement. Those that move most are on top."""
    rows = np.flatnonzero(~found.far)[seeded_sample(int((~found.far).sum()), _MAX_DRAWN)]
    rows = rows[np.argsort(found.per_point[rows])]
    picture = scene.jitter(found.embedding[rows, :2])
    marker = {
        **{"color": theme.packed(found.per_point[rows]), "cmin": 0, "cmax": 2 * MOVED, "size": 5},
        "colorscale": theme.colour_scale(theme.ERROR),
        "colorbar": {
            "thickness": 10,
            "outlinewidth": 0,
            "xpad": 2,
            "len": 0.85,
            "tickformat": "~%",
        },
    }
    trace = {
        **{"type": "scatter", "mode": "markers", "marker": marker},
        **{"x": theme.packed(picture[:, 0], "f8"), "y": theme.packed(picture[:, 1], "f8")},
        "text": [theme.plain(names[row]) for row in rows],
        "hovertemplate": "%{text} moves by %{marker.color:.0%}<extra></extra>",
    }
    layout: dict[str, Any] = {"title": {"text": theme.plain(f"{title}: each point's movement")}}
    for axis, low, high in zip(
        ("xaxis", "yaxis"), picture.min(axis=0), picture.max(axis=0), strict=True
    ):
        margin = 0.04 * (high - low) or 1.0
        layout[axis] = {"visible": False, "range": [float(low - margin), float(high + margin)]}
    return {"data": [trace], "layout": layout}
