"""Views in one HTML file, which needs no server and no network."""

import base64
import html
import json
import re
from string import Template
from typing import Any

from manifold_core.ui.figures.files import ASSETS, zipped_plotly

_IMPORT = re.compile(r'from "\./([\w.]+)"')


def single_page(title: str, data: dict[str, Any]) -> str:
    """`data` is for assets/standalone.js: `notes`, and a sweep or a `scene` and some `charts`."""
    shown = {"title": title, **data}
    return Template(_read("standalone.html")).substitute(
        title=html.escape(title),
        styles=_read("views.css"),
        plotly=base64.b64encode(zipped_plotly()).decode(),
        # With no "<" in it, no label can end the script element.
        data=json.dumps(shown, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c"),
        modules=json.dumps({"imports": _modules("standalone.js")}),
    )


def _read(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _modules(first: str) -> dict[str, str]:
    """An import map of a module and all that it imports, each as a data URL."""
    found, wanted = {}, [first]
    while wanted:
        name = wanted.pop()
        if f"lab/{name}" not in found:
            source = _read(name)
            wanted += _IMPORT.findall(source)
            encoded = base64.b64encode(_IMPORT.sub(r'from "lab/\1"', source).encode()).decode()
            found[f"lab/{name}"] = f"data:text/javascript;charset=utf-8;base64,{encoded}"
    return found
