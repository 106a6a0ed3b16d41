"""Colours and text for figures.

A figure is a plain dict in Plotly's schema, since validating one through plotly.py takes longer
than a fit. The browser adds the font and grid colours of the page, so the colours here are
middle tones that read on both light and dark.
"""

import base64
import html
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Figure = dict[str, Any]

# These follow Okabe and Ito, and Paul Tol, and stay distinct under common colour blindness.
BLUE, ORANGE, GREEN, RED, PINK = "#1f83c4", "#e69f00", "#009e73", "#e0401f", "#cc79a7"
GREY = "#8a919c"
CLASSES = (BLUE, ORANGE, GREEN, PINK, "#d55e00", "#6fc7ee", "#7a5fd0", "#b5b52a", "#a8326e", GREY)
SYMBOLS = ("circle", "square", "diamond", "cross")
# Viridis without its two ends, which vanish on a dark and on a light page.
SEQUENTIAL = ("#54399b", "#3b62a0", "#2a8590", "#22a785", "#5ec962", "#b2d32a", "#efcf1e")
DIVERGING = ("#2166ac", "#67a9cf", "#b9bcc2", "#ef8a62", "#b2182b")
ERROR = ("#9fb6c9", "#e6b93c", "#e0701f", "#b3123a")


def plain(text: object) -> str:
    """Users' text, made inert for Plotly, which reads tags, entities, `%{…}` and `$…$`."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def packed(values: ArrayLike, dtype: str = "f4") -> dict[str, str]:
    """An array in Plotly's binary form, a third of the size of decimals."""
    flat = np.ascontiguousarray(values, dtype=f"<{dtype}")
    return {"dtype": dtype, "bdata": base64.b64encode(flat.tobytes()).decode()}


def unpacked(array: Any) -> NDArray[Any]:
    """The inverse of `packed`. A plain list is let through, with NaN for None."""
    if not isinstance(array, dict):
        return np.array(array, dtype=float)
    return np.frombuffer(base64.b64decode(array["bdata"]), f"<{array['dtype']}")


def colour_scale(colours: tuple[str, ...]) -> list[tuple[float, str]]:
    return [(place / (len(colours) - 1), colour) for place, colour in enumerate(colours)]


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": plain(title)}, **more}


def subplot_title(text: str, x: str, y: str) -> dict[str, Any]:
    """An annotation above the subplot whose axes are named `x` and `y`."""
    place = {"xref": f"{x} domain", "yref": f"{y} domain", "x": 0.5, "y": 1, "yanchor": "bottom"}
    return {"text": plain(text), "showarrow": False, **place}
