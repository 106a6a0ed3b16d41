"""Delimited text, such as CSV and TSV.

Arrow cuts the text into cells where all rows have one length, and `csv` does so otherwise.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from manifold_core.arrays import chunks
from manifold_core.data import limits
from manifold_core.data.cells import find_decimal, is_blank, is_number
from manifold_core.data.offers import question
from manifold_core.data.options import SEPARATORS, ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.readers import gene_tables
from manifold_core.data.readers.grid import parse_grid
from manifold_core.data.readers.layout import (
    HEAD_ROWS,
    Layout,
    Rows,
    find_layout,
    padded,
    usual_width,
)
from manifold_core.data.readers.text import as_utf8
from manifold_core.errors import DataError
from manifold_core.notes import remark, warning
from manifold_core.wording import counted, listed

_HEAD_BYTES = 300_000
# NumPy prints a vector over many lines, which would pass for rows of the table.
_WRAPPED_VECTOR = re.compile(rb'"(\w+\()?\[[-+\d.e ,]++\n [-+\d.e\s,]*+\][^"]{0,99}"')
_EXCEL_ERROR = r"^#[A-Z/0]+[!?]$|^#N/?[AV]$|^###+$"
_WHOLE = re.compile(r"((0|-?[1-9]\d{0,8})\n)+")
_PLAIN = re.compile(r"(-?(0|[1-9]\d{0,14})(\.\d*)?([eE][-+]?\d+)?\n)+")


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
    is_plain = format == "Delimited text"
    if is_plain:
        skipped = options.skip_rows or 0
        separator = options.separator or _find_separator(_head_lines(data, skipped)[skipped:])
        data = _with_plain_quotes(data, separator)
        head, ends = [], [0]
        for row, line in _records(iter(_head_lines(data, skipped)), separator):
            head.append([cell.strip() for cell in row])
            ends.append(line)
        layout = find_layout(head, options, comments=True)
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
    body = _read_body(data, above, separator, layout, sample, notes)
    decimal = options.decimal or find_decimal(early + _some_cells(body), separator, notes)
    comments = options.comments if is_plain else False
    body, comments = _without_comments(body, comments, notes)
    made = ReadOptions(encoding, separator, decimal, options.header, comments=comments)
    parsed = parse_grid(format, body, layout, made, verbatim)
    made = (
        parsed.options if is_plain else ReadOptions(encoding, decimal=decimal, samples_in="columns")
    )
    cells = partial(_as_written, content, options)
    return replace(parsed, options=made, notes=notes + parsed.notes, verbatim=cells)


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
    # Colours, ranks and tags start with # too. They fill most of a column, or a list of labels.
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
    # Columns that Arrow read as numbers count towards the decimal mark too.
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
        if size > _HEAD_BYTES and len(lines) > skipped + 12:
            break
    return lines


def _find_separator(lines: list[str]) -> str:
    """The character that cuts each line into equally many cells, some of which are numbers."""
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\n', lines[0])):
        return declared[1]

    lines = [line for line in lines if line.count('"') % 2 == 0]
    joined = "".join(lines)

    def score(separator: str) -> tuple[bool, bool, float]:
        """Whether it is plausible, whether it gives numbers, and the share of even rows."""
        if separator not in joined and not (separator == " " and "\t" in joined):
            return False, False, 0
        try:
            rows = [row for row, _ in _records(iter(lines), separator) if any(row)]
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
            # Spaces also stand between the words of a name, and after other separators.
            after_sign = sum(cell.endswith((",", ";", "|")) for cell in cells) >= len(even[:10])
            if after_sign or numbers <= len(even[:10]):
                return False, False, 0
        return share >= 0.5 or numbers > 0, numbers > 0, share

    scores = {separator: score(separator) for separator in SEPARATORS}
    best = max(scores, key=lambda separator: scores[separator])
    bare = not joined.strip(",\n")
    return best if scores[best][0] else "," if bare else "\t"


def _records(lines: Iterator[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row with the number of its last line."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield row, reader.line_num
    except csv.Error:
        raise DataError(
            "A quotation mark is never closed, or a cell is too long for a table. "
            "The file may be cut short."
        ) from None


def _with_plain_quotes(data: bytes, separator: str) -> bytes:
    """Escape a quotation mark that a complete row leaves open, so that it swallows no other rows.

    Between tabs or spaces it is a plain character, as in a list of words. In CSV it is an error.
    """
    if b'"' not in data:
        return data
    lines, sign = data.split(b"\n"), separator.encode()
    odd = [at for at, line in enumerate(lines) if line.count(b'"') % 2]
    cut = None if separator == " " else sign
    width = usual_width([line.split(cut) for line in lines[:HEAD_ROWS] if line.strip()])
    rows = {at: lines[at].split(cut) for at in odd}
    if not rows or any(len(row) != width for row in rows.values()):
        return data
    for at, row in rows.items():
        opens = [cell.startswith(b'"') and cell.count(b'"') % 2 == 1 for cell in row]
        if any(opens) and separator not in "\t ":
            raise DataError(f"A quotation mark on line {at + 1:,} is never closed on that line.")
        escaped = (
            b'"%b"' % c.replace(b'"', b'""') if o else c for c, o in zip(row, opens, strict=True)
        )
        lines[at] = sign.join(escaped)
    return b"\n".join(lines)


def _read_body(
    data: bytes, above: int, separator: str, layout: Layout, sample: Rows, notes: list[str]
) -> pa.Table:
    """The cells below the first `above` lines, as text, so that nothing is lost before typing.

    Columns of plain numbers, judged by `sample`, come as numbers, which is quicker.
    """
    offset = sum(len(line) for line in islice(io.BytesIO(data), above))
    text = [pa.string()] * layout.width
    quoted = data.find(b'"', offset) >= 0
    # Arrow misreads a space before a quotation mark, and overlooks a mark left open.
    odd = quoted and (f'{separator} "'.encode() in data or data.count(b'"') % 2)

    def check_size() -> None:
        limits.check_cells((data.count(b"\n", offset), layout.width))

    if separator != " " and not odd:
        if len(data) > limits.MAX_CELLS:  # In even rows, every cell takes a byte.
            check_size()
        end = len(data) - max(0, len(data[-999:]) - len(data[-999:].rstrip(b"\n")) - 1)
        typed = _plain_types(sample, data) if sample else text
        for kinds in [typed] if typed == text else [typed, text]:
            with suppress(pa.ArrowInvalid):
                return _split(pa.py_buffer(data)[offset:end], separator, kinds, quoted)
    check_size()
    even = io.BytesIO()
    sink = io.TextIOWrapper(even, "utf-8", newline="")
    csv.writer(sink).writerows(_rows_of_equal_length(data, offset, above, separator, layout, notes))
    sink.write("\n")
    sink.flush()
    return _split(pa.py_buffer(even.getvalue()), ",", text, quoted=True)


def _plain_types(sample: Rows, data: bytes) -> list[pa.DataType]:
    columns = ["\n".join(cells) + "\n" for cells in zip(*sample, strict=True)]
    whole = [_WHOLE.fullmatch(column) is not None for column in columns]
    integer = pa.int32() if any(whole) and not _has_padded_number(data) else pa.string()
    return [
        integer if is_whole else pa.float64() if _is_fractional(column) else pa.string()
        for column, is_whole in zip(columns, whole, strict=True)
    ]


def _is_fractional(column: str) -> bool:
    return "." in column and _PLAIN.fullmatch(column) is not None


def _has_padded_number(data: bytes) -> bool:
    """Whether any cell may begin as 007 does."""
    signs = np.frombuffer(data, np.uint8)
    for part in chunks(len(signs), 1):
        block = signs[part.start : part.stop + 2]
        digit = block - ord("0") < 10
        inside = digit | (block == ord(".")) | (block == ord("-"))
        if np.any(~inside[:-2] & (block[1:-1] == ord("0")) & digit[2:]):
            return True
    return False


def _split(data: pa.Buffer, separator: str, kinds: list[pa.DataType], quoted: bool) -> pa.Table:
    types = {str(number): kind for number, kind in enumerate(kinds)}
    # A block holds many rows, or a wide table would be cut into countless tiny arrays.
    block_size = min(max(1 << 19, len(kinds) << 13), 1 << 30)
    return pyarrow.csv.read_csv(
        data,
        pyarrow.csv.ReadOptions(column_names=list(types), block_size=block_size),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(column_types=types, null_values=[]),
    )


def _rows_of_equal_length(
    data: bytes, offset: int, above: int, separator: str, layout: Layout, notes: list[str]
) -> Iterator[list[str]]:
    """The rows at the table's width, where that is safe, or an error that names the line."""
    source = io.BytesIO(data)
    source.seek(offset)
    width = layout.width
    short, comments, previous, last = [], 0, above, 0
    for row, line in _records(map(bytes.decode, source), separator):
        first, previous = previous + 1, line + above
        if previous > first and row[-1].endswith("\n") and source.tell() == len(data):
            raise DataError(f"A quotation mark on line {first:,} is never closed.")
        if not "".join(row).strip():
            yield [""] * width
            continue
        if len(row) != width and row[0].startswith(("#", "```")):
            comments += 1
            continue
        # A remark has one cell, and is judged with the footer.
        lone = len(row) == 1 and not is_number(row[0].strip())
        if "".join(row[width:]).strip() or (separator == " " and len(row) < width and not lone):
            raise DataError(
                f"Line {first:,} has {counted(len(row), 'value')} where the table has "
                f"{counted(width, 'column')}. Mend or delete it, or choose another separator."
            )
        if len(row) < width and not lone:
            short.append(first)
        last = first
        yield padded(row, width)
    if short == [last] and not data.endswith(b"\n"):
        raise DataError(f"The file seems cut short: it ends in the middle of line {last:,}.")
    if short:
        text = f"Found {counted(len(short), 'row')} with fewer than {width:,} values, first on line"
        notes.append(warning("short rows", f"{text} {short[0]:,}; the missing cells are blanks."))
    if comments:
        notes.append(remark("skipped", f"Skipped {counted(comments, 'comment line')}."))
