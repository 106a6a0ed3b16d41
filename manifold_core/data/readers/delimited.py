"""Delimited text: CSV, TSV and their kin."""

import io
import re
from dataclasses import replace
from functools import partial
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from manifold_core.data import limits
from manifold_core.data.cells import find_decimal, is_blank, is_number
from manifold_core.data.offers import question
from manifold_core.data.options import SEPARATORS, ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.readers import gene_tables
from manifold_core.data.readers.grid import parse_grid
from manifold_core.data.readers.layout import HEAD_ROWS, Layout, Rows, find_layout, usual_width
from manifold_core.data.readers.orange import orange_layout
from manifold_core.data.readers.records import read_body, records, with_plain_quotes
from manifold_core.data.readers.text import as_utf8
from manifold_core.errors import DataError
from manifold_core.notes import remark
from manifold_core.wording import counted, listed

HEAD_BYTES = 300_000
# NumPy prints a vector over many lines, which would pass for rows of the table.
_WRAPPED_VECTOR = re.compile(rb'"(\w+\()?\[[-+\d.e ,]++\n [-+\d.e\s,]*+\][^"]{0,99}"')
_MARK = re.compile(r"(#+!?|%+|//) *")
_KEYWORD = re.compile(r"FIELDS|\w+:")
_EXCEL_ERROR = r"^#[A-Z/0]+[!?]$|^#N/?[AV]$|^###+$"


def read(content: bytes, options: ReadOptions, verbatim: bool = False) -> Parsed:
    data, encoding = as_utf8(content, options.encoding)
    data = data.rstrip(b"\x1a\0")
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = _WRAPPED_VECTOR.sub(lambda cell: cell[0].replace(b"\n", b""), data)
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
        layout = orange_layout(head, options) or _layout_below_comments(head, options)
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
    decimal = options.decimal or find_decimal(early + _some_cells(body), separator, notes)
    comments = options.comments if free else False
    body, comments = _without_comments(body, comments, notes)
    made = ReadOptions(encoding, separator, decimal, options.header, comments=comments)
    parsed = parse_grid(format, body, layout, made, verbatim)
    made = parsed.options if free else ReadOptions(encoding, decimal=decimal, samples_in="columns")
    cells = partial(_as_written, content, options)
    return replace(parsed, options=made, notes=notes + parsed.notes, verbatim=cells)


def _layout_below_comments(head: Rows, options: ReadOptions) -> Layout:
    """A comment above the table is its header only if it has no other, and the words fit."""
    width = usual_width([row for row in head if any(row)] or [[]])
    comments = {}
    for at, row in islice(enumerate(head), options.skip_rows, None):
        # "#OTU ID" and "% fat" are the names of columns.
        if row and _MARK.match(row[0]) and (len(row) != width or row[0].startswith(("# ", "#!"))):
            comments[at] = row
        elif any(row):
            break
    rows = [[] if at in comments else row for at, row in enumerate(head)]
    if not comments or not any(map(any, rows)):
        return find_layout(head, options)
    below = rows[options.skip_rows or 0 :]
    fitting = {at: names for at, row in comments.items() if (names := _names_in(row, width))}
    if fitting and options.header is not False and not find_layout(below, ReadOptions()).names:
        # Titles come before a header. PLUMED's "#!" lines begin with it.
        at = min(fitting) if comments[min(fitting)][0].startswith("#!") else max(fitting)
        rows[at] = fitting[at]
    layout = find_layout(rows, options)
    above = [" ".join(row) for at, row in comments.items() if at < layout.top]
    return replace(layout, titles=above + layout.titles)


def _names_in(comment: list[str], width: int) -> list[str] | None:
    """The columns' names in a line such as "# x y z" or "#! FIELDS x y z"."""
    first, *rest = comment
    cells = [_MARK.sub("", first, count=1), *rest]
    cells = cells if cells[0] or len(cells) == width else rest
    if len(cells) == width + 1 and _KEYWORD.fullmatch(cells[0]):
        cells = cells[1:]
    return cells if len(cells) == width and not any(cell.endswith(":") for cell in cells) else None


def _without_comments(
    body: pa.Table, skip: bool | None, notes: list[str]
) -> tuple[pa.Table, bool | None]:
    """The table, and whether its rows that start with # were skipped; None if it has none."""
    first = body.column(0)
    if first.type != pa.string():
        return body, None
    marked = pc.and_not(pc.starts_with(first, "#"), pc.match_substring_regex(first, _EXCEL_ERROR))
    found, others = first.filter(marked), first.filter(pc.invert(marked))
    if not len(found):
        return body, None
    cells = [cell for cell in map(str.strip, others[:20].to_pylist()) if not is_blank(cell)]
    among_numbers = bool(cells) and all(map(is_number, cells))
    # Colours, ranks and tags start with # too: most of a column's, or any in a list of labels.
    if skip is None and not among_numbers and (len(found) >= len(others) or body.num_columns == 1):
        skip = False
    if skip is False:
        return body, False
    starts = body.select(range(min(3, body.num_columns))).filter(marked).to_pylist()
    shown = listed((" ".join(map(str, row.values())).strip() for row in starts), 2)
    text = f"Skipped {counted(len(found), 'row')} starting with #: {shown}."
    readings = {"skip them": {"comments": True}, "keep them as samples": {"comments": False}}
    sure = skip or among_numbers
    notes.append(remark("skipped", text) if sure else question("skipped", text, readings))
    return body.filter(pc.invert(marked)), True


def _as_written(content: bytes, options: ReadOptions) -> pd.DataFrame:
    return read(content, options, verbatim=True).table


def _some_cells(body: pa.Table) -> list[str]:
    rows = pa.array(range(0, body.num_rows, max(1, body.num_rows // 100)), pa.int64())
    # Columns that came as numbers have their say too.
    return [str(cell) for column in body.columns[:100] for cell in column.take(rows).to_pylist()]


def _head_lines(data: bytes, skipped: int) -> list[str]:
    """Enough lines to judge by, however long the preamble and however wide the rows."""
    lines: list[str] = []
    size = 0
    for line in islice(io.BytesIO(data), skipped + HEAD_ROWS):
        if len(line) > limits.MAX_COLUMNS:
            limits.check_columns(max(line.count(sign.encode()) for sign in SEPARATORS))
        lines.append(line.decode())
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
