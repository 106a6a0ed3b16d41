"""The files of statistics programs: Stata and SPSS through pyreadstat, and R through rdata."""

import io
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from manifold_core.data import limits
from manifold_core.data.cells import whole_if_exact
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.readers.frames import from_frame, scale_items
from manifold_core.data.readers.variables import choose, parse_variables, ranked


def read_stata(content: bytes, options: ReadOptions) -> Parsed:
    import pyreadstat

    return _with_value_labels("Stata", pyreadstat.read_dta, content)


def read_spss(content: bytes, options: ReadOptions) -> Parsed:
    import pyreadstat

    return _with_value_labels("SPSS", pyreadstat.read_sav, content)


def _with_value_labels(format: str, read: Callable[..., Any], content: bytes) -> Parsed:
    """A column whose every value has a label holds categories, and gets the labels' words."""
    _, metadata = read(io.BytesIO(content), metadataonly=True)
    limits.check_columns(metadata.number_columns)
    limits.check_cells((metadata.number_rows or 0, metadata.number_columns))
    # A file need not state its rows, so one more than the limit allows is the most that is read.
    most = limits.MAX_CELLS // max(1, metadata.number_columns) + 1
    frame, metadata = read(io.BytesIO(content), row_limit=0 if metadata.number_rows else most)
    for name in frame.select_dtypes("float"):
        frame[name] = whole_if_exact(frame[name])
    labels = metadata.variable_value_labels
    items = scale_items({name: words.items() for name, words in labels.items()})
    for name, words in labels.items():
        if name not in items and frame[name].dropna().isin(list(words)).all():
            frame[name] = frame[name].map(words).astype("category")
    return replace(from_frame(format, frame), options=ReadOptions(samples_in="rows"))


def read_r(content: bytes, options: ReadOptions) -> Parsed:
    """The largest data frame or matrix, with any vector beside it that has a value for each row."""
    found = dict(_flattened("", _r_objects(content)))
    arrays = {n: one for n, one in found.items() if isinstance(one, np.ndarray | pd.DataFrame)}
    tables = ranked({name: one for name, one in arrays.items() if one.ndim > 1})
    notes: list[str] = []
    chosen = choose(tables, options.variable, notes) if tables else None
    if chosen is None or not isinstance(frame := arrays[chosen], pd.DataFrame):
        plain = {name: one for name, one in arrays.items() if isinstance(one, np.ndarray)}
        unread = [name for name in found if name not in arrays]
        parsed = parse_variables("R", plain, replace(options, variable=chosen), unread)
    else:
        beside = {n: v for n, v in arrays.items() if v.shape == (len(frame),) and n not in frame}
        parsed = from_frame("R", frame.assign(**beside))
        for name in beside:
            parsed.declared.setdefault(name, "annotation")
    made = ReadOptions(variable=chosen or parsed.options.variable)
    return replace(parsed, options=made, variables=tuple(tables), notes=notes + parsed.notes)


def _r_objects(content: bytes) -> Any:
    import rdata

    expanders = dict(rdata.parser.DEFAULT_ALTREP_MAP)
    for name in (b"compact_intseq", b"compact_realseq"):
        expanders[name] = partial(_checked_sequence, expanders[name])
    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "data.frame": _data_frame, "dist": _distances}
    del classes["ts"]
    # The library warns of each class that it leaves as a plain list or array.
    with warnings.catch_warnings(action="ignore"):
        parsed = rdata.parser.parse_data(content, altrep_constructor_dict=expanders)
        return rdata.conversion.convert(parsed, classes, default_encoding="utf-8")


def _checked_sequence(expand: Callable[[Any], Any], state: Any) -> Any:
    """R stores 1:n in three numbers, of which the first is n."""
    limits.check_cells((state.value[0],))
    return expand(state)


def _data_frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    """Unlike rdata's own, it allows a matrix as a column, in which R keeps spectra."""
    frame = pd.DataFrame({name: _column(values) for name, values in columns.items()})
    names = attributes["row.names"]
    # R stores the automatic names 1 to n as NA and the count.
    return frame if np.ma.is_masked(names) else frame.set_axis(np.asarray(names))


def _column(values: Any) -> Any:
    if isinstance(values, pd.Categorical):
        return values
    if isinstance(values, pd.DataFrame):
        return values.to_dict("records")
    if isinstance(values, list | dict):
        return [{"list": one} for one in values]
    return list(array) if (array := _unmasked(values)).ndim > 1 else array


def _distances(values: Any, attributes: Mapping[str, Any]) -> pd.DataFrame:
    limits.check_cells((2 * len(values),))
    return pd.DataFrame(squareform(_unmasked(values)), columns=attributes.get("Labels"))


def _unmasked(values: Any) -> Any:
    """R's NA among whole numbers and truth values comes as a mask."""
    return values.astype(float).filled(np.nan) if np.ma.is_masked(values) else np.asarray(values)


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The objects by name, with the parts of a list as list$part."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _flattened(f"{name}${key}" if name else str(key), part)
        return
    if hasattr(value, "coords") and value.ndim == 2:  # A matrix with names.
        value = value.to_pandas().rename_axis(index=None)
    elif hasattr(value, "__array__") and not isinstance(value, pd.DataFrame):
        value = _unmasked(value)
    yield name or "object", value
