"""Further rows, and a sample that was found by name, drawn over a panel of the linked views."""

from typing import Any

import numpy as np

from manifold_core.arrays import Floats, Mask, seeded_sample
from manifold_core.data.dataset import Dataset
from manifold_core.ui.figures import scene, theme
from manifold_core.wording import counted

TRACE_NAME, FAR_TRACE_NAME = "Further rows", "Further rows, too far to place"
# Each further row has a large mark and a caption, so no more than these are drawn.
_MAX_DRAWN = 2000
# The view widens to take in new rows, by at most this many widths, or the rest would be a dot.
_MOST_WIDENING = 4


def add_placed(
    panel: scene.Panel, coordinates: Floats, further: Dataset, far: Mask | None = None
) -> None:
    """`coordinates` has a row for each of `further`, along the panel's own axes.

    `far` flags the rows that lie too far from the fitted data for their place to mean anything.
    """
    far = np.zeros(len(coordinates), dtype=bool) if far is None else far
    rows = seeded_sample(len(coordinates), _MAX_DRAWN)
    points = scene.jitter(coordinates)[rows]
    marker = {"color": theme.RED, "line": {"color": "#ffffff", "width": 1}}
    size = 13 if len(rows) <= 50 else 9
    for name, flagged, symbol, remark in (
        (TRACE_NAME, False, "star", ""),
        (FAR_TRACE_NAME, True, "x", ": too far from the fitted data to be placed"),
    ):
        if (own := far[rows] == flagged).any():
            texts = [_caption(further, row) + remark for row in rows[own].tolist()]
            style = marker | {"symbol": symbol, "size": size}
            _add_marks(panel, points[own], style, name=name, text=texts, hoverinfo="text")

    low, high = np.transpose(panel["ranges"])
    widening, margin = _MOST_WIDENING * (high - low), 0.03 * (high - low)
    near = points[((points >= low - widening) & (points <= high + widening)).all(axis=1)]
    corners = np.vstack([low, high, near - margin, near + margin])
    panel["ranges"] = np.column_stack([corners.min(axis=0), corners.max(axis=0)]).tolist()
    text = f"Red stars: {counted(len(coordinates), 'further row')}"
    if len(rows) < len(coordinates):
        text += f", {len(rows):,} of them drawn"
    if len(near) < len(rows):
        text += f", {len(rows) - len(near):,} out of view"
    if far.any():
        text += f". Crosses: {far.sum():,} of them, too far from the fitted data"
        text += " for their place to mean anything"
    add_footnote(panel, f"{text}.")


def add_found(panel: scene.Panel, point: Floats, name: str) -> None:
    """Ring one sample and write its name. It need not be among the drawn points."""
    ring = {"color": theme.RED, "symbol": "circle-open", "size": 20, "line": {"width": 2.5}}
    label = {"text": [name], "mode": "markers+text", "textposition": "top center"}
    _add_marks(panel, point[None], ring, name=name, **label)


def _add_marks(panel: scene.Panel, points: Floats, marker: dict[str, Any], **more: Any) -> None:
    places = dict(zip("xyz", points.T.tolist(), strict=False))
    trace = {"mode": "markers", **places, "marker": marker, "showlegend": True, **more}
    panel["traces"] = [*panel.get("traces", ()), trace]


def add_footnote(panel: scene.Panel, text: str) -> None:
    panel["footnote"] = " ".join(filter(None, [panel.get("footnote"), text]))


def _caption(further: Dataset, row: int) -> str:
    name = further.sample_names[row]
    name = f"Further row {name}" if name == str(row + 1) else name
    return name if further.labels is None else f"{name} ({further.labels[row]})"
