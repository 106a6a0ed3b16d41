"""Files of named arrays: choosing the one that holds the data, and those that may label it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

import pandas as pd
from scipy import sparse

from manifold_core.data import limits
from manifold_core.data.cells import plain_numbers
from manifold_core.data.dataset import Features
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Declared, Parsed, numbered
from manifold_core.data.readers.frames import from_frame
from manifold_core.errors import DataError, SettingError
from manifold_core.notes import remark
from manifold_core.wording import listed, quoted

_USUAL_NAMES = {"x", "fea", "data", "features", "images", "faces", "x_train"}


def choose(choices: Sequence[str], wanted: str | None, notes: list[str]) -> str:
    """The variable that is wanted, or else the first."""
    if wanted is not None and wanted not in choices:
        raise SettingError(
            f"There is no matrix called {quoted(wanted)}. The choices are {listed(choices, 20)}."
        )
    if wanted is None and len(choices) > 1:
        text = f"Read the variable {quoted(choices[0])}, and not {listed(choices[1:])}."
        notes.append(remark("variable", text))
    return wanted or choices[0]


def ranked(arrays: dict[str, Any]) -> list[str]:
    """The names, with the likeliest to be the data first: a usual name, and then the largest."""
    return sorted(
        arrays, key=lambda n: (n.lower() not in _USUAL_NAMES, -math.prod(arrays[n].shape))
    )


def parse_variables(
    format: str, variables: dict[str, Any], options: ReadOptions, unread: list[str]
) -> Parsed:
    """`variables` holds dense or sparse arrays; `unread` names those of any other type."""
    sizes = {name: math.prod(array.shape) for name, array in variables.items()}
    numeric = [n for n, array in variables.items() if array.dtype.kind in "biuf" and sizes[n] > 1]
    choices = [name for name in numeric if sizes[name] > max(variables[name].shape)] or numeric
    if not choices:
        held = f" It holds {listed([*variables, *unread])}." if variables or unread else ""
        raise DataError(f"The file has no array of real numbers.{held}")
    notes: list[str] = []
    if unread:
        notes.append(remark("skipped", f"Did not read {listed(unread)}: not a plain array."))
    likeliest = ranked({name: variables[name] for name in choices})
    chosen = choose(numeric if options.variable else likeliest, options.variable, notes)
    # x_test is labelled by y_test rather than by y_train.
    others = sorted(variables, key=lambda name: -SequenceMatcher(None, name, chosen).ratio())
    return replace(
        parse_array(format, variables[chosen]),
        options=ReadOptions(variable=chosen),
        notes=notes,
        variables=tuple(choices),
        others={
            n: variables[n] for n in others if n != chosen and not sparse.issparse(variables[n])
        },
    )


def parse_matrix(format: str, values: Any, **about: Any) -> Parsed:
    """Every column is a feature, and `about` has the columns of text that describe the rows."""
    table = pd.DataFrame(about, index=range(values.shape[0]))
    matrix = Features(numbered(values.shape[1]), values)
    declared: dict[str, Declared] = dict.fromkeys(about, "text")
    return Parsed(format, table, named=False, matrix=matrix, declared=declared)


def parse_array(format: str, array: Any) -> Parsed:
    if array.dtype.names:
        return from_frame(format, pd.DataFrame(array.ravel().tolist(), columns=array.dtype.names))
    if array.dtype.kind in "SUO" and array.ndim in (1, 2):
        return from_frame(format, pd.DataFrame(array).infer_objects())
    if array.dtype.kind not in "biuf" or array.ndim == 0:
        raise DataError("The file has no array of real numbers.")
    if sparse.issparse(array):
        if hasattr(array, "check_format"):
            array.check_format()  # Indices out of range would otherwise corrupt memory.
        if math.prod(array.shape) > limits.MAX_CELLS:
            limits.check_columns(max(array.shape))
            return parse_matrix(format, array)
        array = array.toarray()
    limits.check_cells(array.shape)
    sides = [side for side in array.shape[1:] if side != 1] or [1]
    array = plain_numbers(array).reshape(len(array), *sides)
    corner = array.reshape(len(array), math.prod(sides))[:, : limits.MAX_COLUMNS]
    table = pd.DataFrame(corner, columns=numbered(corner.shape[1]), copy=False)
    return Parsed(format, table, named=False, array=array)
