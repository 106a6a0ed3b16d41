"""A short Python script that repeats a view. Users' text enters it only through `repr`."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from manifold_core.analysis.groups import Edits
from manifold_core.arrays import Integers
from manifold_core.export.tables import file_stem
from manifold_core.pipeline import Result

_WIDTH = 88
_TEMPLATE = '''\
"""Repeats a view from Manifold Lab, which must be installed.{where}"""

from pathlib import Path

{imports}
from manifold_core.data.prepare import Preparation
from manifold_core.export.view import view_page
from manifold_core.pipeline import Settings, embed, prepare

{steps}
{preparation}
{settings}
result = embed(prepare(data, preparation{sample}), settings){flip}
coordinates = result.coordinates  # One row for each row of data.X.
print(*result.prepared.notes, *result.notes, coordinates, sep="\\n")

{html}
{page}
page.write_text(html, encoding="utf-8")
print("Open", page, "to see the picture.")
'''


@dataclass(frozen=True)
class Origin:
    """Where a data set came from: a file's path or a built-in set's name."""

    name: str
    keywords: Mapping[str, Any] = field(default_factory=dict)
    """A file's `labels_file`, or a generated set's `size`, `noise` and `seed`."""
    edits: Edits | None = None
    """The classes that were named, and the rows that were kept, after reading."""
    plugins: Sequence[str] = ()
    """The files that register methods."""


def script(
    result: Result, origin: Origin, colour: str | None = None, axes: Sequence[int] | None = None
) -> str:
    """The source of a script that repeats `result`. `colour` and `axes` are as in `view_page`."""
    options, settings = result.prepared.dataset.read_options, result.settings
    preparation = {k: v for k, v in asdict(result.prepared.preparer.preparation).items() if v}
    imports, steps = zip(*_first_steps(result, origin), strict=True)
    # The correction for proportions is positive definite, so its diagonal shows the flips.
    signs = np.sign(np.diag(result.correction)).astype(int).tolist()
    sample, large = result.prepared.sample, result.prepared.cost_estimate([settings]).too_large
    return _TEMPLATE.format(
        where=" Run it where the data are." if options else "",
        imports="\n".join(sorted(f"from manifold_core{name}" for name in imports if name)),
        steps="\n".join(steps),
        preparation=_call("preparation = Preparation", [], preparation),
        settings=_call("settings = Settings", [], settings.arguments()),
        sample=f", sample={sample}" if sample or (sample == 0 and large) else "",
        flip=f".flipped({signs})" if -1 in signs else "",
        html=_call("html = view_page", ["result"], {"colour": colour, "axes": axes}),
        page=_call("page = Path", [repr(f"{file_stem(result)}-view.html")], {}),
    )


def _first_steps(result: Result, origin: Origin) -> Iterator[tuple[str, str]]:
    """Pairs of an import and a statement, which register the method and load the data."""
    if result.settings.method_info.registration and origin.plugins:
        yield ".methods import plugins", f"plugins.load({list(origin.plugins)!r})"
    elif result.settings.method_info.registration:
        yield "", f"# First call manifold_core.register({result.settings.method!r}, estimator)."
    name = [repr(origin.name)]
    if options := result.prepared.dataset.read_options:
        yield " import load", _call("data = load", name, {**origin.keywords, **options.given()})
    else:
        yield ".data.builtin import builtin", _call("data = builtin", name, origin.keywords)
    edits = origin.edits
    if edits and edits.classes:
        classes = [f"classes[{name!r}] = {_rows(rows)}" for name, rows in edits.classes.items()]
        naming = f"data = with_classes(data, classes, as_label={edits.classes_are_label})"
        yield ".analysis.groups import with_classes", "\n".join(["classes = {}", *classes, naming])
    if edits and edits.rows is not None:
        keeping = f"rows = {_rows(edits.rows)}\ndata = only_rows(data, rows)"
        yield ".analysis.groups import only_rows", keeping


def _rows(rows: Integers) -> str:
    """A list, in which a long run is written as a range."""
    parts = []
    for run in np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1):
        parts += [f"*range({run[0]},{run[-1] + 1})"] if len(run) > 4 else list(map(str, run))
    lines = textwrap.wrap(", ".join(parts), _WIDTH - 4)
    return "\n    ".join(["[", *lines]) + "\n]"


def _call(start: str, arguments: list[str], keywords: Mapping[str, Any]) -> str:
    parts = arguments + [
        f"{name}={value.item() if isinstance(value, np.generic) else value!r}"
        for name, value in keywords.items()
        if value is not None
    ]
    line = f"{start}({', '.join(parts)})"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"{start}(", *(f"    {part}," for part in parts), ")"])
