"""Delimited text: CSV, TSV and their kin."""

import io
import re
from dataclasses import replace
from functools import partial
from itertools import islice

import pandas as pd
import pyarrow as pa

from manifold_core.data import limits
from manifold_core.data.cells import find_decimal, is_number
from manifold_core.data.options import SEPARATORS, ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.readers import gene_tables
from manifold_core.data.readers.grid import parse_grid
from manifold_core.data.readers.layout import HEAD_ROWS, find_layout, usual_width
from manifold_core.data.readers.orange import orange_layout
from manifold_core.data.readers.records import read_body, records, with_plain_quotes
from manifold_core.data.readers.text import as_utf8
from manifold_core.errors import DataError
from manifold_core.notes import remark

HEAD_BYTES = 300_000


def read(content: bytes, options: ReadOptions, verbatim: bool = False) -> Parsed:
    data, encoding = as_utf8(content, options.encoding)
    data = data.rstrip(b"\x1a\0")
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    notes: list[str] = []
    if not encoding.startswith("utf"):
        text = f"Read the text as {encoding}. If names look garbled, choose another encoding."
        notes.append(remark("encoding", text))

    format = "GCT" if gene_tables.GCT.match(data) else "Delimited text"
    format = "GEO series matrix" if gene_tables.GEO.match(data) else format
    free = format == "Delimited text"
    if free:
        skipped = options.skip_rows or 0
        separator = options.separator or _find_separator(_head_lines(data, skipped)[skipped:])
        data = with_plain_quotes(data, separator)
        head, ends = [], [0]
        for row, line in records(iter(_head_lines(data, skipped)), separator):
            head.append([cell.strip() for cell in row])
            ends.append(line)
        layout = orange_layout(head, options) or find_layout(head, options)
        above, head = ends[layout.start], head[layout.start :]
    else:
        gct = format == "GCT"
        data, layout = (data, gene_tables.gct_layout(data)) if gct else gene_tables.geo_layout(data)
        separator, above, head = "\t", layout.start, []
    limits.check_columns(layout.width)

    sample = [row for row in head if len(row) == layout.width][:10]
    early = [cell for row in sample for cell in row[:100]]
    if verbatim or (options.decimal or find_decimal(early, separator, [])) != ".":
        sample = []
    body = read_body(data, above, separator, layout, sample, notes)
    decimal = options.decimal or find_decimal(early + _some_text(body), separator, notes)
    made = ReadOptions(encoding, separator, decimal, options.header)
    parsed = parse_grid(format, body, layout, made, verbatim)
    made = parsed.options if free else ReadOptions(encoding, decimal=decimal, samples_in="columns")
    cells = partial(_as_written, content, options)
    return replace(parsed, options=made, notes=notes + parsed.notes, verbatim=cells)


def _as_written(content: bytes, options: ReadOptions) -> pd.DataFrame:
    return read(content, options, verbatim=True).table


def _some_text(body: pa.Table) -> list[str]:
    rows = pa.array(range(0, body.num_rows, max(1, body.num_rows // 100)), pa.int64())
    columns = [column for column in body.columns[:100] if column.type == pa.string()]
    return [cell for column in columns for cell in column.take(rows).to_pylist()]


def _head_lines(data: bytes, skipped: int) -> list[str]:
    """Enough lines to judge by, however long the preamble and however wide the rows."""
    lines: list[str] = []
    size = 0
    for line in islice(io.BytesIO(data), skipped + HEAD_ROWS):
        if len(line) > limits.MAX_COLUMNS:
            limits.check_columns(max(line.count(sign.encode()) for sign in SEPARATORS))
        # NumPy writes its header as a comment.
        lines.append(line.decode().removeprefix("# "))
        size += len(line)
        if size > HEAD_BYTES and len(lines) > skipped + 12:
            break
    return lines


def _find_separator(lines: list[str]) -> str:
    """The sign that cuts the lines into equally many cells, some of them numbers."""
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\n', lines[0])):
        return declared[1]

    lines = [line for line in lines if line.count('"') % 2 == 0]
    joined = "".join(lines)

    def merit(separator: str) -> tuple[bool, bool, float]:
        if separator not in joined and not (separator == " " and "\t" in joined):
            return False, False, 0
        try:
            rows = [row for row, _ in records(iter(lines), separator) if any(row)]
        except DataError:
            rows = []
        if not rows or (width := usual_width(rows)) < 2:
            return False, False, 0
        later = rows[len(rows) // 3 :]
        even = [row for row in later if len(row) == width]
        share = len(even) / len(later)
        cells = [cell.strip() for row in even[:10] for cell in row[:30]]
        numbers = sum(map(is_number, cells))
        if separator == " ":
            # Spaces also part the words of a name, and follow other separators.
            after_sign = sum(cell.endswith((",", ";", "|")) for cell in cells) >= len(even[:10])
            if after_sign or numbers <= len(even[:10]):
                return False, False, 0
        return share >= 0.5 or numbers > 0, numbers > 0, share

    merits = {separator: merit(separator) for separator in SEPARATORS}
    best = max(merits, key=lambda separator: merits[separator])
    bare = not joined.strip(",\n")
    return best if merits[best][0] else "," if bare else "\t"
