"""The table with one row per sample, whichever way the file has them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeGuard

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from manifold_core.data import limits
from manifold_core.data.cells import is_whole, plain_column, text_of, typed
from manifold_core.data.dataset import Features
from manifold_core.data.infer import orientation
from manifold_core.data.infer.column_kinds import mostly_numbers
from manifold_core.data.infer.labels_file import LabelsFile
from manifold_core.data.infer.pictures import Picture
from manifold_core.data.matrix import dense_features, numeric_matrix
from manifold_core.data.offers import offer, question
from manifold_core.data.options import CHOICES, ReadOptions
from manifold_core.data.parsed import Declared, Parsed, beside, distinct_names, numbered
from manifold_core.errors import DataError, SettingError
from manifold_core.notes import remark
from manifold_core.wording import counted, listed, quoted

_ACTIONS = {one: f"take the {one} as samples" for one in CHOICES["samples_in"]}
_TENX_HINT = "10x Genomics has them in columns, and is best given with its barcodes and features"


@dataclass(frozen=True, eq=False)
class Samples:
    table: pd.DataFrame
    samples_in: str
    named: bool
    data_columns: range
    """The columns that may be features. The rest only describe the samples."""
    all_measurements: bool = False
    """Whether all of `data_columns` are known to be features."""
    declared: dict[str, Declared] = field(default_factory=dict)
    picture: Picture | None = None
    extras: dict[str, Any] = field(default_factory=dict)
    verbatim: Callable[[], pd.DataFrame] | None = None
    """Gives some columns of `table` as the file spells them."""


def find_samples(
    parsed: Parsed, options: ReadOptions, labels: LabelsFile | None, notes: list[str]
) -> Samples:
    samples_in, array = options.samples_in or parsed.options.samples_in, parsed.array
    cube = array is not None and array.ndim == 3
    if samples_in == "pixels" and not cube:
        raise SettingError("Only an array of height × width × bands has pixels as samples.")
    if parsed.matrix:
        doubt = _TENX_HINT if parsed.format == "Matrix Market" else ""
        samples_in = samples_in or _orientation(orientation.Evidence(doubt), False, notes)
        return _from_matrix(parsed, parsed.matrix, samples_in, options, notes)
    cells = labels.cells if labels else None
    if array is None:
        if not samples_in:
            samples_in = _orientation(orientation.table_evidence(parsed, cells), False, notes)
        if samples_in == "columns":
            return _from_columns(parsed, notes)
        return _from_rows(parsed, notes)

    maps = {n: m for n, m in parsed.others.items() if m.shape == array.shape[:2]}
    if cube and labels and _is_map(key := labels.parsed.array):
        if key.shape == array.shape[:2]:
            maps["Class"] = key
        elif len(key) not in array.shape[::2]:
            sizes = [" × ".join(map(str, one.shape[:2])) for one in (key, array)]
            raise DataError("The map of classes is {}, but the cube's image is {}.".format(*sizes))
    if cube and (samples_in == "pixels" or (not samples_in and any(map(_is_map, maps.values())))):
        return _pixels(array, maps, notes)
    vectors = {n: v for n, other in parsed.others.items() if (v := _as_vector(other)) is not None}
    if not samples_in:
        evidence = orientation.array_evidence(parsed, vectors, cells)
        samples_in = _orientation(evidence, cube and not vectors and not labels, notes)
    if samples_in != "rows":
        array = np.moveaxis(array, -1, 0)
    return _from_array(array, samples_in, vectors)


def _orientation(evidence: orientation.Evidence, cube: bool, notes: list[str]) -> str:
    """Strong evidence puts the samples in columns, and weak evidence raises a question."""
    samples_in, other = ("columns", "rows") if evidence.strong else ("rows", "columns")
    reason = f"The samples are taken to be in {samples_in}"
    if evidence.reason:
        reason += f", {'because' if evidence.strong else 'although'} {evidence.reason}"
    others = [other, "pixels"] if cube else [other]
    choices = {_ACTIONS[one]: {"samples_in": one} for one in others}
    if evidence.reason and (cube or not evidence.strong):
        readings = {_ACTIONS[samples_in]: {"samples_in": samples_in}} | choices
        notes.append(question("orientation", f"{reason}.", readings))
    elif evidence.reason or cube:
        notes.append(offer("orientation", f"{reason}.", choices))
    return samples_in


def _from_rows(parsed: Parsed, notes: list[str]) -> Samples:
    if texts := [" ".join(filter(None, row)) for row in parsed.captions]:
        text = f"Skipped {counted(len(texts), 'row')} of text under the header: {listed(texts)}."
        notes.append(remark("skipped", text))
    data_columns = range(parsed.table.shape[1])
    return Samples(
        parsed.table,
        "rows",
        parsed.named,
        data_columns,
        False,
        parsed.declared,
        verbatim=parsed.verbatim,
    )


def _annotated_table(names: list[str], values: NDArray[Any], annotations: Any) -> pd.DataFrame:
    limits.check_columns(len(names))
    return beside(pd.DataFrame(values, columns=names, copy=False), pd.DataFrame(annotations))


def _from_matrix(
    parsed: Parsed, matrix: Features, samples_in: str, options: ReadOptions, notes: list[str]
) -> Samples:
    annotations, named, extras = parsed.table, parsed.named, parsed.extras
    picture = Picture(parsed.picture_shape, "rows") if parsed.picture_shape else None
    if samples_in == "columns" and not picture:
        names = distinct_names(annotations.iloc[:, 0]) if named else numbered(len(annotations))
        annotations = pd.DataFrame({"Sample": matrix.names} if named else {})
        matrix, extras = Features(names, matrix.values.T), {}
    kept = dense_features(matrix, options, parsed.variables, notes)
    if len(kept.names) < len(matrix.names):
        extras, picture = {"all_features": matrix} | extras, None
    table = _annotated_table(kept.names, kept.values, annotations)
    data_columns = range(len(kept.names))
    # A gene may have the name of an annotation, which is then renamed.
    renamed = zip(annotations.columns, table.columns[len(data_columns) :], strict=True)
    declared = {new: parsed.declared[old] for old, new in renamed if old in parsed.declared}
    return Samples(table, samples_in, named, data_columns, True, declared, picture, extras)


def _is_map(array: NDArray[Any] | None) -> TypeGuard[NDArray[Any]]:
    """Whether it could give each pixel a class. MATLAB stores whole numbers as floats, too."""
    if array is None or array.ndim != 2 or array.dtype.kind not in "iuf":
        return False
    return min(array.shape) > 1 and is_whole(array) and _as_vector(array) is None


def _pixels(cube: NDArray[Any], maps: dict[str, Any], notes: list[str]) -> Samples:
    height, width, bands = cube.shape
    rows, columns = np.indices((height, width)).reshape(2, -1) + 1
    annotations = {name: plain_column(values.ravel()) for name, values in maps.items()}
    for name in maps:
        # A map of 0 and 1 alone marks a target against its background.
        if _is_map(maps[name]) and maps[name].min() == 0 and len(pd.unique(annotations[name])) > 2:
            annotations[name] = pd.Series(annotations[name], dtype="Int64").replace(0, None).array
            notes.append(remark("labels", f"In the map {quoted(name)}, 0 means no class."))
    declared: dict[str, Declared] = {"Image row": "other", "Image column": "other"}
    annotations |= dict(zip(declared, (rows, columns), strict=True))
    text = f"Each pixel of the {height} × {width} image is a sample of {counted(bands, 'band')}."
    notes.append(remark("orientation", text))
    table = _annotated_table(numbered(bands, "Band"), cube.reshape(-1, bands), annotations)
    return Samples(table, "pixels", False, range(bands), True, declared)


def _as_vector(array: NDArray[Any]) -> Any:
    if array.size < 2 or array.dtype.kind not in "biufSUO":
        return None
    if array.size == max(array.shape):
        return plain_column(array.ravel())
    for axis in (1, 0) if array.ndim == 2 and array.dtype.kind in "biuf" else ():
        if np.all(array.sum(axis=axis) == 1) and np.isin(array, (0, 1)).all():
            return array.argmax(axis=axis)  # Classes in one-hot form.
    return None


def _from_array(array: NDArray[Any], samples_in: str, vectors: dict[str, Any]) -> Samples:
    count, *shape = array.shape
    picture = None
    if len(shape) == 2 or shape[2:] == [3]:
        picture = Picture(tuple(shape), "rows")
    elif len(shape) == 3 and shape[0] == 3:
        picture = Picture((*shape[1:], 3), "planes")
    width = math.prod(shape)
    annotations = {name: vector for name, vector in vectors.items() if len(vector) == count}
    titles = [v for v in vectors.values() if len(v) == width != count and v.dtype.kind == "O"]
    names = distinct_names(titles[0]) if titles else numbered(width)
    table = _annotated_table(names, array.reshape(count, width), annotations)
    # With its labels elsewhere, no column of the matrix is suspected of holding them.
    all_measurements = bool(annotations or picture or samples_in == "columns")
    return Samples(table, samples_in, bool(titles), range(width), all_measurements, picture=picture)


def _from_columns(parsed: Parsed, notes: list[str]) -> Samples:
    table, decimal = parsed.table, parsed.options.decimal or "."
    limits.check_columns(len(table))
    stated = parsed.options.samples_in == "columns"
    title = table.columns[0] if stated else orientation.names_column(table, parsed.named)
    text = table.select_dtypes(exclude="number")
    unfit = {name for name in text if not stated and mostly_numbers(text[name], decimal) is None}
    unfit |= {name for name, kind in parsed.declared.items() if kind != "measure"}
    fit = [name for name in table.columns.tolist() if name != title and name not in unfit]
    samples = fit if stated else orientation.sample_columns(table, fit)
    if others := table.columns.difference([title, *samples], sort=False).tolist():
        notes.append(remark("skipped", f"Left out {listed(others)}, which cannot be samples."))
    values = numeric_matrix(table, samples, decimal, notes).T

    places = table.columns.get_indexer(samples)
    written = {"Sample": samples} if parsed.named else {}
    titles = distinct_names([*written, *(row[0] or "Class" for row in parsed.captions)])
    for name, row in zip(titles[len(written) :], parsed.captions, strict=True):
        written[name] = [row[at] for at in places]
    annotations = {
        n: typed(pa.chunked_array([cells], pa.string()), decimal) for n, cells in written.items()
    }
    annotations |= {"Sample": samples} if parsed.named else {}
    features = distinct_names(text_of(table[title])) if title else numbered(len(table))
    turned = pd.DataFrame(values, columns=features, copy=False)
    turned = beside(pd.DataFrame(annotations), turned) if annotations else turned
    found = Samples(turned, "columns", bool(title), range(len(annotations), turned.shape[1]), True)
    cells = parsed.verbatim and partial(
        _columns_as_written, parsed.verbatim, samples, written, turned.columns
    )
    return replace(found, declared={"Sample": "text"}, verbatim=cells)


def _columns_as_written(
    verbatim: Callable[[], pd.DataFrame],
    samples: list[str],
    annotations: dict[str, Any],
    names: pd.Index,
) -> pd.DataFrame:
    cells = np.column_stack([*annotations.values(), verbatim()[samples].to_numpy(object).T])
    return pd.DataFrame(cells, columns=names, dtype=object)
