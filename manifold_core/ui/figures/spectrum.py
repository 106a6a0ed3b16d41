"""The eigenvalue spectrum, as a Plotly figure."""

import math
from dataclasses import replace
from typing import Any

from manifold_core.arrays import Floats
from manifold_core.parameters import MAX_AXES
from manifold_core.pipeline import Result, Settings
from manifold_core.ui.figures import captions, theme

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# A log axis cannot show zero, so eigenvalues up to this are drawn on a tick of their own.
_ZERO = 1e-26


def spectrum_figure(result: Result, name: str | None = None) -> theme.Figure | None:
    """`name` is that of the result's panel, if it is not the method's."""
    if result.eigenvalues is None:
        return None
    settings = replace(result.settings, n_components=result.coordinates.shape[1])
    return spectrum_of(settings, result.eigenvalues, _title(settings, name or result.title))


def _title(settings: Settings, name: str) -> str:
    return f"Spectrum of {captions.with_neighbourhood(name, settings)}"


def spectrum_of(settings: Settings, eigenvalues: Floats, title: str | None = None) -> theme.Figure:
    """Trivial, used and unused values on a log axis, whose lowest tick stands for zero."""
    trivial_vector, used = settings.method_info.trivial, settings.n_components
    values = eigenvalues[: MAX_AXES + 1].tolist()
    positive = [value for value in values if value > _ZERO] or [1.0]
    low, high = math.floor(math.log10(min(positive))), math.log10(max(positive))
    step = max(1, math.ceil((high - low) / 4))
    has_zero = bool(trivial_vector) or min(values) <= _ZERO
    floor = low - step
    heights = [value if value > _ZERO else 10.0**floor for value in values]
    decades = range(low, math.ceil(high) + 1, step)
    ticks = {10.0**floor: "0"} if has_zero else {}
    ticks |= {10.0**decade: f"10{str(decade).translate(_SUPERSCRIPT)}" for decade in decades}

    def markers(name: str, places: range, **marker: Any) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [place + 1 for place in places],
            "y": [heights[place] for place in places],
            "text": [f"λ{place + 1} = {values[place]:.3g}" for place in places],
            "hoverinfo": "text",
            "showlegend": True,
            "marker": {"size": 10, **marker},
        }

    traces = [markers("used", range(min(used, len(values))), color=theme.BLUE)]
    layout: dict[str, Any] = {}
    if len(values) > used:
        unused = range(used, len(values))
        traces.append(markers("unused", unused, color=theme.GREY, symbol="circle-open", size=8))
        layout = _gap(values[used - 1 : used + 1], heights[used - 1 : used + 1], used)
    if trivial_vector:
        trivial = markers("trivial", range(0), color=theme.RED, symbol="x", size=9)
        traces.insert(
            0, {**trivial, "x": [0], "y": [10.0**floor], "text": [f"0: {trivial_vector}"]}
        )
    bottom = floor if has_zero else low
    layout |= {
        "title": {"text": theme.plain(title or _title(settings, settings.title))},
        "dragmode": "zoom",
        "hovermode": "closest",
        "xaxis": theme.axis(
            "Axis", dtick=1, tickangle=0, range=[-0.5 if trivial_vector else 0.5, len(values) + 0.5]
        ),
        "yaxis": theme.axis(
            "Eigenvalue",
            type="log",
            range=[bottom - 0.4 * step, high + 0.5 * step],
            tickvals=list(ticks),
            ticktext=list(ticks.values()),
        ),
    }
    return {"data": traces, "layout": layout}


def _gap(values: list[float], heights: list[float], used: int) -> dict[str, Any]:
    """Shades the step from the last used value to the next."""
    small, large = sorted(values)
    label = "gap" if large > _ZERO else "no gap"
    if small > _ZERO:
        label += f" ×{float(f'{large / small:.3g}'):,.15g}"
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": heights[0], "y1": heights[1]}
    style = {"fillcolor": theme.ORANGE, "opacity": 0.25, "line": {"width": 0}, "layer": "below"}
    cut = {"type": "line", "yref": "paper", "x0": used + 0.5, "x1": used + 0.5, "y0": 0, "y1": 1}
    # Values that are zero lie along the bottom, where the label would cover them.
    y, anchor = (0, "bottom") if large > _ZERO else (1, "top")
    note = {"text": label, "x": used + 0.5, "yref": "paper", "y": y, "showarrow": False}
    side = "left" if used < 0.8 * MAX_AXES else "right"
    return {
        "shapes": [
            band | style,
            cut | {"line": {"color": theme.ORANGE, "width": 1, "dash": "dot"}},
        ],
        "annotations": [note | {"xanchor": side, "yanchor": anchor}],
    }
