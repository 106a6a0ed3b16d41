"""Tables as CSV that a spreadsheet opens without running or garbling anything."""

import codecs
import io
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from manifold_core.arrays import chunks

# Text is guarded in blocks of this many cells, so that a large table is never held twice.
_GUARDED_CELLS = 1 << 19
# A spreadsheet reads a cell that starts with one of these as a formula.
_SIGNS = "[-=+@－＝＋＠]"
# Numbers need no guard, and nor do signs alone, as in the genotype +/-, which are no formula.
_HARMLESS = r"^([-+]?[\d.,]+([eE][-+]?\d+)?\s?%?|[-+/]+)$"


def inert(cells: pa.Array) -> pa.Array:
    """Text with an apostrophe wherever a formula could begin. A number stays as it is."""
    guarded = pc.replace_substring_regex(cells, rf"^(\s*{_SIGNS}|[\t\r])", r"'\1")
    # Where lists are parted by semicolons, a spreadsheet starts a cell there, even within quotes.
    guarded = pc.replace_substring_regex(guarded, rf'([;\t\r\n])("*{_SIGNS})', r"\1'\2")
    return pc.if_else(pc.match_substring_regex(cells, _HARMLESS), cells, guarded)


def write_csv(table: pd.DataFrame, file: BinaryIO, separator: str = ",") -> None:
    """Numbers keep every digit, text is quoted, and a blank is an empty cell."""
    names = inert(pa.array(table.columns.tolist(), pa.string()))
    columns = [_cells(column) for _, column in table.items()]
    places = [at for at, cells in enumerate(columns) if pa.types.is_large_string(cells.type)]
    text = pa.chunked_array([columns[at] for at in places], pa.large_string())
    # Without a byte order mark, Excel reads UTF-8 as the local code page. ASCII needs no mark.
    if not all(pc.all(pc.string_is_ascii(cells), min_count=0).as_py() for cells in (names, text)):
        file.write(codecs.BOM_UTF8)
    schema = pa.schema(zip(names.to_pylist(), (cells.type for cells in columns), strict=True))
    options = pyarrow.csv.WriteOptions(delimiter=separator)
    with pyarrow.csv.CSVWriter(file, schema, write_options=options) as writer:
        for rows in chunks(len(table), len(places), _GUARDED_CELLS):
            part, count = [cells[rows] for cells in columns], rows.stop - rows.start
            # All text columns are guarded in one call, since a gene table has thousands of them.
            guarded = inert(pa.concat_arrays([part[at] for at in places])) if places else []
            for number, place in enumerate(places):
                part[place] = guarded[number * count : (number + 1) * count]
            writer.write_batch(pa.record_batch(part, schema=schema))


def csv_bytes(table: pd.DataFrame) -> bytes:
    file = io.BytesIO()
    write_csv(table, file)
    return file.getvalue()


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "biuf":
        return pa.array(column.values, from_pandas=True)
    is_text = pd.api.types.infer_dtype(column.values) == "string"
    values = column.values if is_text else column.astype("str")
    cells = pa.array(values, pa.large_string(), from_pandas=True)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
