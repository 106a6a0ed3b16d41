"""Workbooks: .xlsx, .xlsm, .xlsb, .xls and .ods."""

import datetime
import io
import re
import zipfile
from dataclasses import replace
from functools import partial, reduce

import pandas as pd
import pyarrow as pa
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from manifold_core.data import limits
from manifold_core.data.cells import find_decimal, is_number
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.readers.grid import parse_grid
from manifold_core.data.readers.layout import HEAD_ROWS, Layout, find_layout
from manifold_core.errors import DataError, SettingError
from manifold_core.notes import remark
from manifold_core.wording import listed, quoted

_CELL_WITH_VALUE = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>/]*>')


def read(content: bytes, options: ReadOptions) -> Parsed:
    if content.startswith(b"PK"):
        _check_extents(content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError:
        raise DataError("The workbook is protected by a password. Save it without one.") from None
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in sheets)
    # The library cannot tell which cells of an OpenDocument sheet are merged.
    tells_merges = b"vnd.oasis.opendocument" not in content[:200]
    sheet_called = partial(book.get_sheet_by_name, load_merged_cells=tells_merges)
    notes: list[str] = []
    if options.sheet is None:
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        sheet = max(map(sheet_called, visible or names), key=_numbers_held)
        if len(names) > 1:
            others = listed(name for name in names if name != sheet.name)
            text = f"Read the sheet {quoted(sheet.name)}, which holds the most numbers"
            notes.append(remark("sheet", f"{text}, and not {others}."))
    elif options.sheet in names:
        sheet = sheet_called(options.sheet)
    else:
        raise SettingError(
            f"There is no sheet called {quoted(options.sheet)}. The sheets are {listed(names, 20)}."
        )
    if sheet.start is None:
        raise DataError(f"The sheet {quoted(sheet.name)} is empty.")
    limits.check_cells((sheet.height, sheet.width), sheet=True)

    stored = sheet.to_python()
    some = (cell for row in stored[:: 1 + len(stored) // 200] for cell in row[:100])
    typed_in = (cell for cell in some if isinstance(cell, str))
    decimal = options.decimal or find_decimal(typed_in, ",", notes)
    # Empty rows above count, so that skip_rows agrees with the sheet's own row numbers.
    rows: list[list[str]] = [[]] * sheet.start[0]
    rows += ([_as_text(cell, decimal) for cell in row] for row in stored)
    head = rows[: max(sheet.start[0], options.skip_rows or 0) + HEAD_ROWS]
    head = [[cell.strip() for cell in row] for row in head]
    layout = find_layout(head, options)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if tells_merges else ():
        # A cell that is merged down the table belongs to each of its rows.
        if layout.start <= top < len(rows) and 0 <= (at := left - sheet.start[1]) < sheet.width:
            for row in rows[top + 1 : bottom + 1]:
                row[at] = rows[top][at]
    below = rows[layout.start :]
    columns = [[row[at] for row in below] for at in range(layout.width)]
    body = pa.table({str(at): pa.array(cells, pa.string()) for at, cells in enumerate(columns)})
    options = ReadOptions(sheet=sheet.name, decimal=decimal, header=options.header)
    parsed = parse_grid("Excel", body, layout, options)
    cells = partial(_as_written, body, layout, options)
    return replace(parsed, sheets=names, notes=notes + parsed.notes, verbatim=cells)


def _as_written(body: pa.Table, layout: Layout, options: ReadOptions) -> pd.DataFrame:
    return parse_grid("Excel", body, layout, options, verbatim=True).table


def _as_text(cell: object, decimal: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ")
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def _numbers_held(sheet: CalamineSheet) -> tuple[float, int]:
    head = sheet.to_python(nrows=50)
    numbers = sum(is_number(str(cell)) for row in head for cell in row)
    return numbers * sheet.height / max(1, len(head)), sheet.height * sheet.width


def _check_extents(content: bytes) -> None:
    """The parser allocates a sheet's whole rectangle, so one far cell could exhaust memory."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    for name in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            continue
        rows = columns = 0
        rest = b""
        with archive.open(name) as source:
            while block := source.read(1 << 22):
                cells = _CELL_WITH_VALUE.findall(rest + block)
                rest = block[-200:]
                rows = max([rows, *map(int, {row for _, row in cells})])
                columns = max([columns, *map(_column_number, {column for column, _ in cells})])
                limits.check_cells((rows, columns), sheet=True)


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)
