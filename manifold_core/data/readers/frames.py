"""Data frames and Parquet, whose columns have types of their own, and columns of vectors."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from manifold_core.arrays import Floats
from manifold_core.data import limits
from manifold_core.data.cells import plain_column
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Declared, Parsed, distinct_names
from manifold_core.errors import DataError
from manifold_core.notes import remark
from manifold_core.wording import listed, quoted

# Two columns may well have the same categories, as a true and a predicted class do.
_FEWEST_ITEMS = 3
_ITEM = r"[-+]?\.?\d[\d.]*+(?:[eE][-+]?\d+)?"
# Without brackets, a few numbers in a cell are more likely ticked boxes or a telephone number.
_VECTOR = re.compile(rf"(\w+\()?[\[({{]+\s*{_ITEM}[,\s]+{_ITEM}|({_ITEM}[,\s]+){{15}}")
# A shorter vector, such as a box or a position, is a few measurements among others.
_LONG_VECTOR = 8
_WRAPPING = r"^(\w+\()?[\[({]+|[\])}][^\]]*$"


def read_parquet(content: bytes, options: ReadOptions) -> Parsed:
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(pa.BufferReader(content))
    limits.check_columns(metadata.num_columns)
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    parts = [group.column(at) for group in groups for at in range(metadata.num_columns)]
    limits.check_cells((sum(part.num_values for part in parts),))
    limits.check_unpacked(sum(part.total_uncompressed_size for part in parts))
    # Text stays dictionary-coded until its full size is known.
    text = list({part.path_in_schema for part in parts if part.physical_type == "BYTE_ARRAY"})
    table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=text).read()
    coded = [c for cells in table if pa.types.is_dictionary(cells.type) for c in cells.chunks]
    sizes = (pc.sum(pc.binary_length(c.dictionary).take(c.indices)).as_py() or 0 for c in coded)
    limits.check_unpacked(sum(sizes))
    frame = table.cast(metadata.schema.to_arrow_schema()).to_pandas()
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
    nested = [name for name in _object_columns(parsed.table) if _is_nested(parsed.table[name])]
    if nested and len(nested) == parsed.table.shape[1]:
        raise DataError(f"The file holds no table: the cells of {listed(nested)} are nested.")
    if nested:
        parsed.notes.append(
            remark("skipped", f"Left out {listed(nested)}, whose cells are nested.")
        )
    return replace(parsed, table=parsed.table.drop(columns=nested))


def with_vectors(parsed: Parsed) -> Parsed:
    """Replace each column of vectors with one column for each item."""
    table, declared, captions = parsed.table, dict(parsed.declared), parsed.captions
    for name in _object_columns(table):
        if (vectors := _as_vectors(table[name])) is None:
            continue
        at, width = table.columns.get_loc(name), vectors.shape[1]
        limits.check_columns(table.shape[1] + width)
        limits.check_cells((len(table), table.shape[1] + width))
        wanted = [f"{name}_{item}" for item in range(width)]
        items = distinct_names([*table.columns, *wanted])[-width:]
        block = pd.DataFrame(vectors, columns=items, copy=False)
        table = pd.concat([table.iloc[:, :at], block, table.iloc[:, at + 1 :]], axis=1)
        if width >= _LONG_VECTOR:
            declared |= dict.fromkeys(items, "vector")
        captions = [row[:at] + [""] * (width - 1) + row[at:] for row in captions]
    return replace(parsed, table=table, declared=declared, captions=captions)


def _as_vectors(column: pd.Series) -> Floats | None:
    """A column of equally long vectors as a matrix, with NaN for an empty cell; else None.

    The vectors may be lists, or text such as "[0.1, 0.2]" or a long "0.1 0.2 0.3 …".
    """
    first = next(iter(column.dropna()[:1]), None)
    if isinstance(first, str) and _VECTOR.match(first) and " ..." in first and "]" in first:
        raise DataError(
            f'The vectors in {quoted(column.name)} were saved with "..." for most of their '
            "numbers. Save them as lists, or as Parquet."
        )
    try:
        if isinstance(first, list | np.ndarray):
            lists = pa.array(column, from_pandas=True)
        elif isinstance(first, str) and _VECTOR.match(first):
            text = pc.replace_substring(pa.array(column, pa.large_string()), ",", " ")
            text = pc.utf8_trim_whitespace(pc.replace_substring_regex(text, _WRAPPING, ""))
            lists = pc.ascii_split_whitespace(text)
        else:
            return None
        numbers = np.asarray(pc.cast(pc.list_flatten(lists), pa.float64()))
    except (ValueError, TypeError, NotImplementedError):  # The items are not numbers.
        return None
    lengths = np.asarray(pc.list_value_length(lists).drop_null())
    width = int(lengths.max())
    if lengths.min() < width:
        # Lists of tags differ in length by nature. One long vector that differs is cut short.
        if width < _LONG_VECTOR or np.mean(lengths == width) < 0.9:
            return None
        raise DataError(
            f"The vectors in {quoted(column.name)} have from {lengths.min():,} to {width:,} "
            "numbers. Mend or delete the rows that are cut short."
        )
    limits.check_cells((len(column), width))
    vectors = np.full((len(column), width), np.nan)
    vectors[column.notna()] = numbers.reshape(column.count(), width)
    return vectors


def scale_items(categories: Mapping[str, Collection[Any]]) -> set[str]:
    """The columns that share their declared categories, as the items of a questionnaire do."""
    uses = Counter(map(frozenset, categories.values()))
    return {name for name, one in categories.items() if uses[frozenset(one)] >= _FEWEST_ITEMS}


def _object_columns(table: pd.DataFrame) -> list[str]:
    return [name for name, kind in table.dtypes.items() if kind.kind == "O"]


def _is_nested(column: pd.Series) -> bool:
    first = next(iter(column.dropna()[:1]), None) if column.dtype == object else None
    return isinstance(first, list | dict | np.ndarray)
