"""Cutting delimited text into cells: by Arrow where rows are even, by `csv` where they are not."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from manifold_core.arrays import chunks
from manifold_core.data import limits
from manifold_core.data.cells import is_number
from manifold_core.data.readers.layout import HEAD_ROWS, Layout, Rows, padded, usual_width
from manifold_core.errors import DataError
from manifold_core.notes import remark, warning
from manifold_core.wording import counted

_WHOLE = re.compile(r"((0|-?[1-9]\d{0,8})\n)+")
_PLAIN = re.compile(r"(-?(0|[1-9]\d{0,14})(\.\d*)?([eE][-+]?\d+)?\n)+")


def records(lines: Iterator[str], separator: str) -> Iterator[tuple[list[str], int]]:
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


def with_plain_quotes(data: bytes, separator: str) -> bytes:
    """A quotation mark that a complete row opens and does not close must not swallow other rows.

    Between tabs or spaces it is just a sign, as in a list of words. In CSV it is an error.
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


def read_body(
    data: bytes, above: int, separator: str, layout: Layout, sample: Rows, notes: list[str]
) -> pa.Table:
    """The cells below the first `above` lines, as text, so that nothing is lost before typing.

    For speed, columns that are plain numbers in `sample` come as numbers if they stay so.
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
    csv.writer(sink).writerows(_evened(data, offset, above, separator, layout, notes))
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


def _evened(
    data: bytes, offset: int, above: int, separator: str, layout: Layout, notes: list[str]
) -> Iterator[list[str]]:
    """The rows at the table's width, where that is safe, or an error that names the line."""
    source = io.BytesIO(data)
    source.seek(offset)
    width = layout.width
    short, comments, previous, last = [], 0, above, 0
    for row, line in records(map(bytes.decode, source), separator):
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
