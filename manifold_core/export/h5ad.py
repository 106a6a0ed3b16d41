"""Results, written into a copy of the AnnData file that they came from.

The layout is that of anndata's "On-disk format". Nothing that the file holds is overwritten.
"""

import io
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from itertools import count
from typing import Any

import h5py
import numpy as np
import pandas as pd

from manifold_core.analysis.groups import Edits, original_table, table_rows
from manifold_core.arrays import Integers
from manifold_core.data.dataset import Dataset
from manifold_core.data.readers.anndata import numbering, paths_in
from manifold_core.errors import SettingError
from manifold_core.pipeline import Result
from manifold_core.wording import quoted

_TEXT = h5py.string_dtype()


def require_h5ad(dataset: Dataset) -> None:
    if dataset.h5ad is None:
        raise SettingError(
            f"An .h5ad is written as a copy of the input, and {quoted(dataset.name)} is not an "
            "AnnData file. Write a .csv instead."
        )
    with h5py.File(io.BytesIO(dataset.h5ad), "r") as file:
        groups = [file[name] for name in ("obs", "obsm", "uns") if name in file]
        if not all(isinstance(group, h5py.Group) for group in groups):
            raise SettingError(
                "This .h5ad has the layout from before anndata 0.7, to which nothing can be added. "
                "Open it and save it with a newer anndata first."
            )


def h5ad_bytes(
    results: Sequence[Result], edits: Edits | None = None, selected: Integers | None = None
) -> bytes:
    """The file with each result in `obsm`, and its settings in `uns["manifold_lab"]`.

    The classes of `edits` and the `selected` rows of X become columns of `obs`. A cell that was
    not embedded has NaN for its coordinates.
    """
    dataset = results[0].prepared.dataset
    require_h5ad(dataset)
    cells, places = len(original_table(dataset)), table_rows(dataset)
    copy = io.BytesIO(dataset.h5ad or b"")
    with h5py.File(copy, "r+") as file:
        obs, obsm = file["obs"], _mapping(file, "obsm")
        records = _mapping(_mapping(file, "uns"), "manifold_lab")

        def add_marks(name: str, rows: Integers) -> None:
            _add(obs, name, np.isin(np.arange(cells), rows))

        for result in results:
            method = re.sub(r"\W", "_", result.settings.method)
            if result.settings.spreads:
                method += "_spread"
            key = _unused(f"X_{method}", {*_names(obsm), *_names(records)})
            coordinates = np.full((cells, result.coordinates.shape[1]), np.nan)
            coordinates[places] = result.coordinates
            _add(obsm, key, coordinates)
            _add(records, key, _record(result))
            if result.left_out.any():
                add_marks(f"{key.removeprefix('X_')}_left_out", places[result.left_out])
        if selected is not None and len(selected):
            add_marks("selected", places[selected])
        if edits and edits.classes:
            codes = np.full(cells, -1, dtype=np.int32)
            for code, rows in enumerate(edits.classes.values()):
                codes[table_rows(edits.whole)[rows]] = code
            classes = pd.Categorical.from_codes(codes, pd.Index([*edits.classes]))
            _add(obs, "named_class", classes)
    return copy.getvalue()


def _record(result: Result) -> dict[str, Any]:
    options = result.prepared.dataset.read_options
    parameters = result.settings.arguments()
    parameters |= parameters.pop("own", {})
    return {
        "title": result.title,
        "matrix": options and options.variable,
        "preparation": asdict(result.prepared.preparer.preparation),
        "params": parameters,
        "sample": result.prepared.sample or None,
        "eigenvalues": result.eigenvalues,
        "notes": "\n".join([*result.prepared.notes, *result.notes]),
    }


def _unused(name: str, taken: Collection[str]) -> str:
    candidates = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def _names(group: h5py.Group) -> list[str]:
    return [name for name, _ in paths_in(group)]


def _add(group: h5py.Group, wanted: str, value: Any) -> Any:
    """Add a member to a mapping or a table, under an unused name, and update the group's index."""
    names = _names(group)
    path = name = _unused(wanted, names)
    if numbered := numbering(group):
        listing, start = numbered
        path = f"{start}{len(names)}"
        del group[listing]
        _write(group, listing, np.array([*names, name], dtype=object))
    if "df:shape" in group.attrs:
        group.attrs["df:shape"] = [group.attrs["df:shape"][0], len(names) + 1]
    if "column-order" in group.attrs:
        group.attrs["column-order"] = np.array([*group.attrs["column-order"], name], dtype=_TEXT)
    _write(group, path, value)
    return group[path]


def _mapping(parent: h5py.Group, name: str) -> h5py.Group:
    path = dict(paths_in(parent)).get(name)
    found = parent[path] if path else None
    return found if isinstance(found, h5py.Group) else _add(parent, name, {})


def _write(parent: h5py.Group, name: str, value: Any) -> None:
    """Write one element, with the attributes from which anndata reads its type."""
    version, parts = "0.2.0", {}
    if isinstance(value, Mapping):
        node, kind, version, parts = parent.create_group(name), "dict", "0.1.0", dict(value)
    elif isinstance(value, pd.Categorical):
        node, kind = parent.create_group(name), "categorical"
        parts = {"codes": value.codes, "categories": value.categories.to_numpy(dtype=object)}
        node.attrs["ordered"] = False
    elif isinstance(value, np.ndarray) and value.dtype == object:
        node, kind = parent.create_dataset(name, data=value, dtype=_TEXT), "string-array"
    elif isinstance(value, np.ndarray):
        node, kind = parent.create_dataset(name, data=value), "array"
    elif isinstance(value, bool | int | float | np.number):
        node, kind = parent.create_dataset(name, data=value), "numeric-scalar"
    else:
        node, kind = parent.create_dataset(name, data=str(value), dtype=_TEXT), "string"
    node.attrs.update({"encoding-type": kind, "encoding-version": version})
    for key, part in parts.items():
        if part is not None:
            _write(node, key, part)
