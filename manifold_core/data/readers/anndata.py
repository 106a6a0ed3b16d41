"""AnnData: an object in memory, or an .h5ad file, which h5py reads by its published layout."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from manifold_core.data import limits
from manifold_core.data.cells import plain_column
from manifold_core.data.dataset import Features
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed, distinct_names
from manifold_core.data.readers.frames import from_frame
from manifold_core.data.readers.hdf5_file import sparse_of, values_of
from manifold_core.data.readers.variables import choose
from manifold_core.errors import DataError


def from_object(cells: Any, options: ReadOptions) -> Parsed:
    raw = getattr(cells, "raw", None)
    stored = {"X": cells.X, "raw/X": None if raw is None else raw.X}
    for group in ("layers", "obsm"):
        stored |= {f"{group}/{key}": v for key, v in getattr(cells, group, {}).items() if key}
    shapes = {name: getattr(matrix, "shape", ()) for name, matrix in stored.items()}

    def genes(name: str) -> Any:
        return (cells.raw if name == "raw/X" else cells).var_names

    return _annotated(shapes, stored.__getitem__, genes, cells.obs, options)


def from_hdf5(file: h5py.File, content: bytes, options: ReadOptions) -> Parsed:
    nodes = {name: file[name] for name in ("X", "raw/X", "raw.X") if name in file}
    for group in ("layers", "obsm"):
        if isinstance(file.get(group), h5py.Group):
            nodes |= {f"{group}/{key}": file[group][path] for key, path in paths_in(file[group])}

    def genes(name: str) -> Any:
        path = name.replace("X", "var") if name.startswith("raw") else "var"
        return _frame(file[path], index_only=True).index

    shapes = {name: _shape(node) for name, node in nodes.items()}
    parsed = _annotated(
        shapes, lambda name: _element(nodes[name]), genes, _frame(file["obs"]), options
    )
    return replace(parsed, extras=parsed.extras | {"h5ad": content})


def _annotated(
    shapes: Mapping[str, tuple[int, ...]],
    matrix: Callable[[str], Any],
    genes: Callable[[str], Any],
    obs: pd.DataFrame,
    options: ReadOptions,
) -> Parsed:
    choices = [name for name, shape in shapes.items() if len(shape) == 2]
    if not choices:
        raise DataError("The AnnData file has no matrix.")
    chosen = choose(choices, options.variable, [])

    def features(name: str) -> Features:
        values = matrix(name)
        values = sparse.csr_array(values) if sparse.issparse(values) else np.asarray(values)
        if not name.startswith("obsm/"):
            return Features(distinct_names(genes(name)), values)
        return Features([f"{name[5:]}_{at + 1}" for at in range(values.shape[1])], values)

    extras: dict[str, Any] = {"embeddings": {}}
    for name in choices:
        if name.startswith("obsm/") and shapes[name][1] <= 100:
            with suppress(ValueError):  # It holds text.
                extras["embeddings"][name[5:]] = np.asarray(features(name).values, np.float64)
    of_genes = [name for name in choices if not name.startswith("obsm/")]
    fullest = max(of_genes, key=lambda name: (shapes[name][1], name == chosen), default=chosen)
    if fullest != chosen:
        with suppress(DataError):  # A reduction can be fitted even if the genes are too many.
            extras["all_features"] = features(fullest)
    index = obs.index.astype("str").rename(obs.index.name or "index")
    about = from_frame("AnnData", obs.set_axis(index))
    return replace(
        about,
        options=ReadOptions(variable=chosen),
        variables=tuple(choices),
        named=True,
        matrix=features(chosen),
        declared=about.declared | {about.table.columns[0]: "text"},
        extras=extras,
    )


def numbering(group: h5py.Group) -> tuple[str, str] | None:
    """Where a group numbers its members, the array of their names and the start of their paths."""
    if "df:index" in group.attrs:
        return "columns", "column_"
    is_mapping = group.attrs.get("encoding-type", "dict") == "dict"
    return (
        ("keys", "item_") if is_mapping and group.attrs.get("encoding-version") == "0.2.0" else None
    )


def paths_in(group: h5py.Group) -> list[tuple[str, str]]:
    """The name and the path of each member of a mapping or a table."""
    if (numbered := numbering(group)) is None:
        return [(name, name) for name in group]
    names, start = numbered
    return [
        (name, f"{start}{at}") for at, name in enumerate(map(bytes.decode, values_of(group[names])))
    ]


def _shape(node: Any) -> tuple[int, ...]:
    if isinstance(node, h5py.Dataset):
        return node.shape
    return tuple(node.attrs.get("shape", node.attrs.get("h5sparse_shape", ())))


def _element(node: Any) -> Any:
    """A matrix or a column, in any of its encodings."""
    if isinstance(node, h5py.Dataset):
        return plain_column(values_of(node)) if node.ndim == 1 else values_of(node)
    if "codes" in node:
        return pd.Categorical.from_codes(values_of(node["codes"]), _element(node["categories"]))
    if "mask" in node:
        return pd.Series(_element(node["values"])).mask(values_of(node["mask"])).array
    kind = node.attrs.get("encoding-type", node.attrs.get("h5sparse_format"))
    if "indptr" not in node:
        raise DataError(f"The AnnData file has a part in an encoding that is not read: {kind}.")
    return sparse_of(
        node, _shape(node), sparse.csc_array if "csc" in str(kind) else sparse.csr_array
    )


def _frame(node: Any, index_only: bool = False) -> pd.DataFrame:
    if isinstance(node, h5py.Dataset):
        records = values_of(node)
        columns = [(name, plain_column(records[name])) for name in records.dtype.names]
    else:
        if numbering(node):
            parts = paths_in(node)
            parts.insert(0, parts.pop(node.attrs["df:index"]))
        else:
            order = np.array([node.attrs["_index"], *node.attrs["column-order"]], dtype=object)
            parts = [(name, name) for name in plain_column(order)]
        columns = [(parts[0][0], _element(node[parts[0][1]]))]
        if not index_only:
            limits.check_cells((len(columns[0][1]), len(parts)))
            columns += [(name, _element(node[path])) for name, path in parts[1:]]
    (title, index), *columns = columns
    frame = pd.DataFrame(dict(columns), index=range(len(index)))
    for name, codes in columns:
        # Older files keep the categories apart from their codes.
        for place in (f"{node.name}/__categories/{name}", f"uns/{name}_categories"):
            if place in node.file:
                frame[name] = pd.Categorical.from_codes(codes, _element(node.file[place]))
    return frame.set_axis(
        pd.Index(index, name=None if pd.isna(title) or title in ("", "_index") else title)
    )
