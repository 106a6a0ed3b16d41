"""A sweep's frames side by side.

They are sent as images. As tens of thousands of SVG marks, they would slow every frame of the page.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manifold_core.analysis.sweep import Frame, Sweep
from manifold_core.arrays import Floats, Integers
from manifold_core.pipeline import Prepared
from manifold_core.ui.figures import theme
from manifold_core.ui.figures.colouring import LOCAL_ERROR, Colouring, colouring, error_colouring
from manifold_core.ui.figures.images import data_url
from manifold_core.ui.figures.sweep.frames import pictures

Pixels = NDArray[np.uint8]

_MAX_POINTS, _SIDE, _RADIUS, _REACH = 1500, 300, 3, 1.1
_WHOLE_SUBPLOT = {"x": -_REACH, "y": _REACH, "sizex": 2 * _REACH, "sizey": 2 * _REACH}


def small_multiples(
    prepared: Prepared, sweep: Sweep, ks: Sequence[int], colour_by: str | None
) -> theme.Figure:
    """A row for each method and a column for each k, as one figure."""
    some = np.linspace(0, len(sweep.rows) - 1, min(len(sweep.rows), _MAX_POINTS), dtype=int)
    own = colouring(prepared.dataset, colour_by)
    traces, labels, images = [], [], []
    layout: dict[str, Any] = {}
    for row, track in enumerate(sweep.tracks):
        boxed = pictures(track)
        for column, k in enumerate(ks):
            place, number = sweep.ks.index(k), row * len(ks) + column + 1
            frame, picture = track.frames[place], boxed[place]
            suffix = str(number) if number > 1 else ""
            x, y = f"x{suffix}", f"y{suffix}"
            bare = {"range": [-_REACH, _REACH], "visible": False}
            layout[f"xaxis{suffix}"], layout[f"yaxis{suffix}"] = bare, {**bare, "scaleanchor": x}
            title = theme.subplot_title(f"k={k}: no result" if picture is None else f"k={k}", x, y)
            labels.append(title)
            if not column:
                name = theme.subplot_title(track.settings.title, x, y)
                bold = {"x": 0, "xanchor": "left", "yshift": 16, "font": {"weight": 600}}
                labels.append(name | bold)
            traces.append({"type": "scatter", "xaxis": x, "yaxis": y})
            if isinstance(frame, Frame) and picture is not None:
                if colour_by == LOCAL_ERROR:
                    inks = _inks(error_colouring(frame.local_error), some)
                else:
                    inks = _inks(own, sweep.rows[some])
                source = data_url(_painted(picture[some], inks))
                images.append({"source": source, "xref": x, "yref": y, **_WHOLE_SUBPLOT})
    reflow = {
        "kind": "grid",
        "count": len(traces),
        "group": len(ks),
        "narrowest": 8,
        "rowHeight": 13,
    }
    layout |= {"meta": {"reflow": reflow}, "annotations": labels, "images": images}
    return {"data": traces, "layout": {**layout, "showlegend": False}}


def _inks(colour: Colouring, rows: Integers) -> Pixels:
    """Red, green, blue and alpha for each row."""
    inks = np.array([[*bytes.fromhex(ink[1:]), 255] for ink in colour.inks], dtype=np.uint8)
    return inks[colour.marks(rows)]


def _painted(points: Floats, inks: Pixels) -> Pixels:
    """A dot for each point that is in view, on a clear ground."""
    span = np.arange(-_RADIUS, _RADIUS + 1)
    dot = np.argwhere(np.hypot(span, span[:, None]) < _RADIUS) - _RADIUS
    centres = np.round((points[:, ::-1] * [-1, 1] / _REACH + 1) * _SIDE / 2)
    pixels = centres[:, None] + dot
    point, part = np.nonzero(((pixels >= 0) & (pixels < _SIDE)).all(axis=2))
    image = np.zeros((_SIDE, _SIDE, 4), dtype=np.uint8)
    image[*pixels[point, part].astype(int).T] = inks[point]
    return image
