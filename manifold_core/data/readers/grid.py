"""From a grid of text cells to a typed table: the part that text files and sheets share."""

import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from manifold_core.data import limits
from manifold_core.data.cells import is_blank, is_number, typed
from manifold_core.data.offers import offer
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed, distinct_names, numbered
from manifold_core.data.readers.frames import with_vectors
from manifold_core.data.readers.layout import Layout
from manifold_core.errors import DataError
from manifold_core.notes import remark, warning
from manifold_core.wording import counted, listed

_SUMMARY = re.compile(r"(?i)(grand )?totals?:?|sum|mean|average|summe|gesamt|合计|总计")


def parse_grid(
    format: str, body: pa.Table, layout: Layout, options: ReadOptions, verbatim: bool = False
) -> Parsed:
    """Type the cells below the header. `options` must hold the decimal mark."""
    notes: list[str] = []
    if layout.titles:
        text = f"Skipped {counted(len(layout.titles), 'row')} above the table"
        notes.append(remark("skipped", f"{text}: {listed(layout.titles, 2)}."))
    body = _without_filler(body, layout, notes)
    if layout.samples_in != "columns":  # The formats for genes say where their tables end.
        body = _without_footer(body, notes)
    if body.num_rows == 0:
        raise DataError("The file has a header but no rows of data.")

    header, named = layout.names or [""] * layout.width, layout.names is not None
    # In a row or two without a header, an empty column may be a blank value.
    keep_empty = not named and body.num_rows < 3
    used = [
        at
        for at, cells in enumerate(body.columns)
        if header[at] or keep_empty or _cell(cells, 0) or _has_text(cells).any()
    ]
    names = distinct_names(header[at] for at in used) if layout.names else numbered(len(used))
    large = body.num_rows * len(used) > limits.LARGE_CELLS
    columns = {}
    for name, at in zip(names, used, strict=True):
        cells = body.column(at)
        column = pd.Series(cells, dtype="str") if verbatim else typed(cells, options.decimal or ".")
        if column.dtype in (np.int32, np.int64):
            largest = max(int(column.max()), -int(column.min()))
            dtype = np.min_scalar_type(-1 - largest) if large else np.int64
            column = column.astype(dtype, copy=False)
        columns[name] = column

    guessed = options.header is None and layout.samples_in is None
    if not named:
        counts = all(_cell(cells, 0) == str(at) for at, cells in enumerate(body.columns))
        choices = {"take the first row as one": {"header": True}} if counts and guessed else {}
        reason = "The table has no header, so its columns are numbered."
        notes.append(offer("header", reason, choices))
    elif guessed and 2 * sum(map(is_number, header)) > len(header):
        reason = "The first row is taken as the header, although it holds numbers."
        notes.append(offer("header", reason, {"keep it as data": {"header": False}}))
    # The names may then be shifted. A remark that is typed beside a table is no sign of that.
    last_name = max((at for at in used if header[at]), default=layout.width)
    unnamed = [columns[name] for name, at in zip(names, used, strict=True) if at > last_name]
    if sum(column.dtype.kind in "iuf" for column in unnamed) > 1:
        text = f"The header ends {len(unnamed):,} columns before the table does."
        notes.append(warning("header", f"{text} Check that its names stand over their values."))
    parsed = Parsed(
        format,
        # pandas is slow on very many separate columns, and copying joins them.
        pd.DataFrame(columns, copy=len(columns) > 90),
        replace(options, header=named, skip_rows=layout.top, samples_in=layout.samples_in),
        notes=notes,
        named=named,
        declared={
            n: layout.declared[at]
            for n, at in zip(names, used, strict=True)
            if at in layout.declared
        },
        captions=[[row[at] for at in used] for row in layout.captions],
    )
    return parsed if verbatim else with_vectors(parsed)


def _cell(cells: pa.ChunkedArray, row: int) -> str:
    return str(cells[row].as_py()).strip()


def _has_text(cells: pa.ChunkedArray) -> np.ndarray:
    return pc.not_equal(pc.utf8_trim_whitespace(cells), "").to_numpy()


def _rows_equal(body: pa.Table, row: list[str]) -> np.ndarray:
    # A column that came as numbers has neither empty cells nor words.
    if any(kind != pa.string() for kind in body.schema.types):
        return np.zeros(body.num_rows, dtype=bool)
    found = np.ones(body.num_rows, dtype=bool)
    for cells, value in zip(body.columns, row, strict=True):
        found &= pc.equal(pc.utf8_trim_whitespace(cells), value).to_numpy()
        if not found.any():
            break
    return found


def _without_filler(body: pa.Table, layout: Layout, notes: list[str]) -> pa.Table:
    """Drop empty rows, and the headers left inside files that were joined end to end."""
    filler = _rows_equal(body, [""] * layout.width)
    inner = filler[: np.flatnonzero(~filler).max(initial=0)]
    if layout.width == 1:
        inner[:] = False  # In a list of labels, an empty line is a blank one.
    elif inner.any():
        notes.append(remark("skipped", f"Skipped {counted(inner.sum(), 'empty row')}."))
    if layout.names and layout.width > 1 and not all(map(is_number, layout.names)):
        repeats = _rows_equal(body, layout.names)
        if repeats.any():
            notes.append(
                remark("skipped", f"Skipped {counted(repeats.sum(), 'repeat')} of the header.")
            )
        filler |= repeats
    return body.filter(pa.array(~filler)) if filler.any() else body


def _without_footer(body: pa.Table, notes: list[str]) -> pa.Table:
    """Drop the remarks and totals below a table."""
    footer: list[str] = []
    end = body.num_rows
    while end > 2 and body.num_columns > 1 and len(footer) < 20:
        filled = ((text, cells) for cells in body.columns if (text := _cell(cells, end - 1)))
        (first, names), *rest = islice(filled, 2)
        # A sample without measurements has a name like those above it, and a remark has not.
        above = [_cell(names, row) for row in range(0, end // 2 + 1, 1 + end // 100)]
        marks = [sign for sign in "#!`*:" if not any(sign in name for name in above)]
        prose = first.count(" ") > 1 + max(name.count(" ") for name in above)
        unlike = prose or any(sign in first for sign in marks) or all(map(is_number, above))
        comment = not rest and not (is_number(first) or is_blank(first)) and unlike
        summary = _SUMMARY.fullmatch(first) and pc.index(names, first).as_py() == end - 1
        if not (comment or summary):
            break
        footer.insert(0, first)
        end -= 1
    if footer:
        text = f"Skipped {counted(len(footer), 'row')} below the table: {listed(footer, 2)}."
        notes.append(remark("skipped", text))
    return body.slice(0, end)
