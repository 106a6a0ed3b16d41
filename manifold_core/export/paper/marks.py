"""The marks of the linked views, as Matplotlib takes them."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from numpy.typing import NDArray

from manifold_core.arrays import Floats
from manifold_core.ui.figures.scene import Trace
from manifold_core.ui.figures.theme import unpacked

_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "cross": "P", "star": "*", "x": "X"}
# A pixel of the screen, in points of the paper.
_PIXEL = 0.5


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


def point_marks(colour: dict[str, Any]) -> tuple[Floats, NDArray[np.str_]]:
    """Each point's colour and marker."""
    marks = unpacked(colour["marks"])
    markers = np.array([_MARKERS[symbol] for symbol in colour["symbols"]])
    return to_rgba_array(colour["inks"])[marks], markers[marks]
