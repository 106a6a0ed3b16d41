"""Reading a data set from a file, an upload or an object in memory.

There are three stages, which a page can run apart: `parse` (bytes to cells), `decide`
(orientation and roles) and `build` (the data set). `read` and `load` run all three.
"""

from dataclasses import dataclass, fields, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from manifold_core.data.build import build
from manifold_core.data.dataset import Dataset
from manifold_core.data.files import File, file_at
from manifold_core.data.infer.roles import Column
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.plan import Plan, decide
from manifold_core.data.readers import parse
from manifold_core.data.readers.frames import from_frame
from manifold_core.data.readers.variables import parse_array, parse_matrix
from manifold_core.errors import DataError, SettingError
from manifold_core.wording import listed

__all__ = ["Column", "Plan", "ReadOptions", "Reading", "build", "decide", "load", "parse", "read"]

_DEFAULTS = ReadOptions()


@dataclass(frozen=True, eq=False)
class Reading:
    """A data set, with every decision that led to it."""

    dataset: Dataset
    options: ReadOptions
    """As resolved: reading again with these gives the same data set."""
    columns: list[Column]
    format: str
    applies: tuple[str, ...]
    """The names of the options that mean something for this format."""
    sheets: tuple[str, ...]
    variables: tuple[str, ...]

    @classmethod
    def of(cls, plan: Plan) -> "Reading":
        dataset, file = build(plan), plan.parsed
        options = dataset.read_options or plan.options
        return cls(
            dataset, options, plan.columns, file.format, plan.applies, file.sheets, file.variables
        )


def read(
    content: bytes, filename: str, options: ReadOptions = _DEFAULTS, labels_file: File | None = None
) -> Reading:
    """Read an upload, in memory. `labels_file` is a second file's name and content."""
    return Reading.of(decide(parse(content, filename, options), options, labels_file))


def load(
    path: Any,
    samples_in: str | None = None,
    *,
    labels_file: str | PathLike[str] | None = None,
    **options: Any,
) -> Dataset:
    """A data set from a file or folder, or from a DataFrame, an array or an AnnData.

    `samples_in` is "rows" or "columns", `labels_file` is the path of a second file that
    describes the samples, and `options` are the fields of `ReadOptions`. Whatever is left out
    is decided from the file, and the data set's `notes` say how.
    """
    if isinstance(path, Dataset):
        return path
    known = [field.name for field in fields(ReadOptions)]
    if unknown := sorted(options.keys() - set(known)):
        raise SettingError(
            f"There is no option called {listed(unknown)}. "
            f"The options are labels_file, {', '.join(known)}."
        )
    wishes = ReadOptions(samples_in=samples_in, **options)
    if isinstance(path, str | PathLike):
        name, content = file_at(path)
        parsed = parse(content, name, wishes)
    else:
        parsed = _from_object(path, wishes)
        made = replace(parsed.options, samples_in="rows")
        parsed = replace(parsed, name=parsed.format, options=made)
    return build(decide(parsed, wishes, file_at(labels_file) if labels_file else None))


def _from_object(data: Any, options: ReadOptions) -> Parsed:
    if hasattr(data, "obs") and hasattr(data, "var_names"):
        from manifold_core.data.readers import anndata

        return anndata.from_object(data, options)
    if isinstance(data, pd.DataFrame | pd.Series):
        return from_frame("Table", pd.DataFrame(data))
    if not sparse.issparse(data):
        try:
            data = np.where(data.mask, np.nan, data) if np.ma.is_masked(data) else np.array(data)
        except ValueError:
            raise DataError("The rows of the array differ in length.") from None
    parsed = parse_array("Array", data)
    # As in scikit-learn, every column of an array is a feature.
    flat = parsed.array is not None and parsed.array.ndim == 2
    return parse_matrix("Array", parsed.array) if flat else parsed
