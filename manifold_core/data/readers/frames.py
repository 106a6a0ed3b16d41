"""Tables whose columns have types of their own: data frames and Parquet."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from manifold_core.data import limits
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Declared, Parsed, distinct_names
from manifold_core.errors import DataError
from manifold_core.notes import remark
from manifold_core.wording import listed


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
    names, columns, nested, categorical = [], [], [], []
    for name, column in pairs:
        first = next(iter(column.dropna()[:1]), None) if column.dtype == object else None
        if not isinstance(first, list | dict | np.ndarray):
            names.append(name)
            columns.append(plain_column(column))
            categorical += [name] * isinstance(column.dtype, pd.CategoricalDtype)
            continue
        try:
            (*vectors,) = np.array(column.tolist(), dtype=np.float64).reshape(-1, len(first)).T
        except (ValueError, TypeError):
            nested.append(name)
        else:
            names += [f"{name}_{at}" for at in range(len(vectors))]
            columns += vectors
    limits.check_columns(len(names))
    if nested and not names:
        raise DataError(f"The file holds no table: the cells of {listed(nested)} are nested.")
    notes: list[str] = []
    if nested:
        notes.append(remark("skipped", f"Left out {listed(nested)}, whose cells are nested."))
    table = pd.DataFrame(dict(zip(distinct_names(names), columns, strict=True)))
    declared: dict[str, Declared] = dict.fromkeys(categorical, "text")
    return Parsed(format, table, notes=notes, named=named, declared=declared)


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
