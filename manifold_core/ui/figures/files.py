"""The browser's files."""

import gzip
from functools import cache
from importlib.util import find_spec
from pathlib import Path

ASSETS = Path(__file__).parent / "assets"


@cache
def zipped_plotly() -> bytes:
    """Plotly.js as the installed `plotly` package ships it, so that no CDN is needed."""
    package = find_spec("plotly")
    assert package is not None and package.origin is not None
    script = Path(package.origin).parent / "package_data" / "plotly.min.js"
    # The first picture waits for this, and higher levels take twice as long to save a tenth.
    return gzip.compress(script.read_bytes(), compresslevel=3, mtime=0)
