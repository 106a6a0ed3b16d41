"""Tables whose columns have types of their own: data frames and Parquet."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from manifold_core.data import limits
from manifold_core.data.cells import LONG_VECTOR, as_vectors
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Declared, Parsed, distinct_names
from manifold_core.errors import DataError
from manifold_core.notes import remark
from manifold_core.wording import listed

# Two columns may well have the same categories, as a true and a predicted class do.
_FEWEST_ITEMS = 3


def read_parquet(content: bytes, options: ReadOptions) -> Parsed:
    import pyarrow.parquet as pq

    about = pq.read_metadata(pa.BufferReader(content))
    limits.check_columns(about.num_columns)
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    parts = [group.column(at) for group in groups for at in range(about.num_columns)]
    limits.check_cells((sum(part.num_values for part in parts),))
    limits.check_unpacked(sum(part.total_uncompressed_size for part in parts))
    # Text stays dictionary-coded until its full size is known.
    text = list({part.path_in_schema for part in parts if part.physical_type == "BYTE_ARRAY"})
    table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=text).read()
    coded = [c for cells in table if pa.types.is_dictionary(cells.type) for c in cells.chunks]
    sizes = (pc.sum(pc.binary_length(c.dictionary).take(c.indices)).as_py() or 0 for c in coded)
    limits.check_unpacked(sum(sizes))
    frame = table.cast(about.schema.to_arrow_schema()).to_pandas()
    described = (table.schema.pandas_metadata or {}).get("columns", [])
    nominal = [
        c["name"] for c in described if c["pandas_type"] == "categorical" and c["name"] in frame
    ]
    return from_frame("Parquet", frame.astype(dict.fromkeys(nominal, "category")))


def from_frame(format: str, frame: pd.DataFrame) -> Parsed:
    """An index of names comes first, and a column of vectors becomes one column per item."""
    limits.check_cells(frame.shape)
    named = not isinstance(frame.columns, pd.RangeIndex)
    pairs = [(str(name) if named else "", column) for name, column in frame.items()]
    if frame.index.name or not frame.index.equals(pd.RangeIndex(len(frame))):
        levels = map(frame.index.get_level_values, range(frame.index.nlevels))
        pairs[:0] = [(str(level.name or ""), level.to_series()) for level in levels]
    limits.check_columns(len(pairs))
    columns, declared = {}, dict[str, Declared]()
    for name, (_, column) in zip(distinct_names(name for name, _ in pairs), pairs, strict=True):
        columns[name] = column.to_numpy() if _is_nested(column) else plain_column(column)
        if isinstance(column.dtype, pd.CategoricalDtype):
            declared[name] = "text"
    parsed = with_vectors(Parsed(format, pd.DataFrame(columns), named=named, declared=declared))
    nested = [name for name in _texts(parsed.table) if _is_nested(parsed.table[name])]
    if nested and len(nested) == parsed.table.shape[1]:
        raise DataError(f"The file holds no table: the cells of {listed(nested)} are nested.")
    if nested:
        parsed.notes.append(
            remark("skipped", f"Left out {listed(nested)}, whose cells are nested.")
        )
    return replace(parsed, table=parsed.table.drop(columns=nested))


def with_vectors(parsed: Parsed) -> Parsed:
    """With each column of vectors replaced by one column for each item."""
    table, declared, captions = parsed.table, dict(parsed.declared), parsed.captions
    for name in _texts(table):
        if (vectors := as_vectors(table[name])) is None:
            continue
        at, width = table.columns.get_loc(name), vectors.shape[1]
        limits.check_columns(table.shape[1] + width)
        limits.check_cells((len(table), table.shape[1] + width))
        items = distinct_names([*table.columns, *(f"{name}_{item}" for item in range(width))])[
            -width:
        ]
        block = pd.DataFrame(vectors, columns=items, copy=False)
        table = pd.concat([table.iloc[:, :at], block, table.iloc[:, at + 1 :]], axis=1)
        if width >= LONG_VECTOR:
            declared |= dict.fromkeys(items, "vector")
        captions = [row[:at] + [""] * (width - 1) + row[at:] for row in captions]
    return replace(parsed, table=table, declared=declared, captions=captions)


def scale_items(categories: Mapping[str, Collection[Any]]) -> set[str]:
    """The columns that share their declared categories, as the items of a questionnaire do."""
    uses = Counter(map(frozenset, categories.values()))
    return {name for name, one in categories.items() if uses[frozenset(one)] >= _FEWEST_ITEMS}


def _texts(table: pd.DataFrame) -> list[str]:
    return [name for name, kind in table.dtypes.items() if kind.kind == "O"]


def _is_nested(column: pd.Series) -> bool:
    first = next(iter(column.dropna()[:1]), None) if column.dtype == object else None
    return isinstance(first, list | dict | np.ndarray)


def plain_numbers(array: NDArray[Any]) -> NDArray[Any]:
    """In a type and byte order that pandas can work on, without a copy where it already is."""
    if array.dtype.kind == "b":
        return array.astype(np.uint8)
    if array.dtype.kind == "f" and array.dtype.itemsize not in (4, 8):
        return array.astype(np.float64)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def whole_if_exact(column: pd.Series) -> pd.Series:
    """So that 113, which was stored as a float, is not exported as 113.0."""
    known = column.dropna()
    return column.astype("Int64") if ((known % 1 == 0) & (known.abs() < 2**53)).all() else column


def plain_column(values: Any) -> Any:
    """Numbers as they are; anything else as text, with blanks kept."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = np.asarray(values)
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        values = plain_numbers(values)
    elif values.dtype == object or values.dtype.kind == "S":
        values = [v.decode(errors="replace") if type(v) is bytes else v for v in values.tolist()]
    column = pd.Series(values)
    if column.dtype.kind in "iuf":
        column = whole_if_exact(column) if column.hasnans else column
        return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
    text = column.astype("str").str.strip().str.normalize("NFC")
    return text.mask(text == "").array
