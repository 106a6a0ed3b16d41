"""A few numbers as a student types, pastes or saves them: with fractions, and in any layout."""

import csv
import re
from collections.abc import Sequence
from zipfile import BadZipFile

import numpy as np

from manifold_core.arrays import Floats
from manifold_core.errors import DataError
from manifold_core.ui.lesson.contents import BENCH_POINTS, BENCH_REACH
from manifold_core.wording import counted, quoted

MOST_BYTES = 1_000_000
"""An answer has some hundred numbers, and a workbook of them takes a hundredth of this."""

Line = tuple[int, list[str]]
"""A line's number, counted from 1, and its cells."""


def split_lines(text: str) -> list[Line]:
    """The lines that hold anything. A bracket ends a row too, as in [[1, 2], [3, 4]]."""
    lines = []
    for number, line in enumerate(text.splitlines(), 1):
        rows = [line]
        if line.lstrip().startswith(("[", "(")):
            rows = [row.strip("[( ,") for row in re.split(r"[\]);]", line)]
        lines += [(number, cells) for cells in map(_cells, rows) if any(cells)]
    return lines


def _cells(line: str) -> list[str]:
    """The cells of one line. If something else separates them, a comma is a decimal mark."""
    separator = next((sign for sign in "\t;|" if sign in line), ",")
    if separator == "," and ("," not in line or re.search(r"\d\s+[-+−.]?\d", line)):
        return [cell.rstrip(",") for cell in line.split()]
    try:
        (row,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
    except csv.Error:
        raise DataError("This is not a table of numbers.") from None
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def format_table(table: Floats) -> str:
    return "\n".join("  ".join(f"{value:z.12g}" for value in row) for row in table)


def read_lines(content: bytes) -> list[Line]:
    """The lines of a text file or a workbook."""
    from python_calamine import CalamineError

    from manifold_core.data.options import ReadOptions
    from manifold_core.data.readers import excel
    from manifold_core.data.readers.text import as_utf8

    if len(content) > MOST_BYTES:
        raise DataError(
            f"It is larger than {MOST_BYTES / 1e6:g} MB, which is too large for an answer."
        )
    if not content.startswith(b"PK"):
        return split_lines(as_utf8(content, None)[0].decode())
    try:
        table = excel.read(content, ReadOptions(header=False, skip_rows=0)).table
    except (CalamineError, BadZipFile):
        raise DataError("It is neither text nor a workbook that can be read.") from None
    return split_lines(table.to_csv(sep="\t", header=False, index=False))


def parse_number(cell: str) -> float | None:
    top, slash, bottom = re.sub("[−–]", "-", cell).replace(",", ".").partition("/")
    try:
        value = float(top) / float(bottom if slash else 1)
    except (ValueError, ZeroDivisionError):
        return None
    return value if np.isfinite(value) else None


def parse_table(lines: Sequence[Line], blank: float | None = None) -> Floats:
    """The lines as numbers. An empty cell counts as `blank`, and is an error without one."""
    width = max(len(cells) for _, cells in lines)
    table = np.empty((len(lines), width))
    for row, (line, cells) in zip(table, lines, strict=True):
        if blank is None and (count := sum(map(bool, cells))) < width:
            raise DataError(f"Line {line} has {counted(count, 'number')}, but needs {width}.")
        for place, cell in enumerate(cells + [""] * (width - len(cells))):
            if (value := parse_number(cell) if cell else blank) is None:
                raise DataError(f"In line {line}, {quoted(cell)} is not a number or a fraction.")
            row[place] = value
    return table


def without_headings(lines: list[Line], rows: int | None = None) -> list[Line]:
    """A table without the headings and row numbers that R and pandas save with it.

    Headings are words or, if the table should have so many `rows`, one line too many.
    """
    if not lines:
        raise DataError("There are no numbers.")
    (_, first), *rest = lines
    if not rest or (len(rest) != rows and any(parse_number(cell) is not None for cell in first)):
        return lines
    numbered = not first[0] or len(first) < len(rest[0][1])
    return [(line, cells[numbered:]) for line, cells in rest]


def parse_points(text: str) -> Floats:
    """The workbench's points. A header and a column that numbers the points are left out."""
    points = parse_table(without_headings(split_lines(text)))
    if points.shape[1] == 3 and points[0, 0] in (0, 1) and (np.diff(points[:, 0]) == 1).all():
        points = points[:, 1:]
    if points.shape[1] != 2:
        raise DataError(f"Each line needs 2 numbers, x and y, and not {points.shape[1]}.")
    return validate_points(points)


def validate_points(points: Floats) -> Floats:
    fewest, most = BENCH_POINTS
    if not fewest <= len(points) <= most:
        raise DataError(f"The workbench takes {fewest} to {most} points, not {len(points):,}.")
    if not (abs(points) <= BENCH_REACH).all():
        raise DataError(f"The workbench takes coordinates up to ±{BENCH_REACH:,.0f}.")
    return points
