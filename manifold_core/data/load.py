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
    """Every decision, so that reading again with these gives the same data set."""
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
    """Read a file that is in memory, such as an upload.

    Parameters
    ----------
    content : the file's bytes, which decide its format.
    filename : the name of the data set, also used in messages.
    options : how to read it. `load` lists the options.
    labels_file : the name and content of a second file that describes the samples.

    Examples
    --------
    >>> reading = read(b"length;mass;species\\n1,5;20;a\\n2,1;35;b\\n", "birds.csv")
    >>> reading.dataset.X.tolist(), reading.options.separator
    ([[1.5, 20.0], [2.1, 35.0]], ';')
    >>> [column.role for column in reading.columns]
    ['feature', 'feature', 'label']
    """
    return Reading.of(decide(parse(content, filename, options), options, labels_file))


def load(
    path: Any,
    samples_in: str | None = None,
    *,
    labels_file: str | PathLike[str] | None = None,
    **options: Any,
) -> Dataset:
    """Read a data set from a file, a folder or an object in memory.

    Whatever is left out is decided from the file, and the data set's `notes` say how.

    Parameters
    ----------
    path : a file or folder; or a DataFrame, an array, a sparse matrix or an AnnData.
    samples_in : "rows" or "columns"; or "pixels" for an array of height × width × bands.
    labels_file : the path of a second file that describes the samples.
    **options : any of the following, which are the fields of `ReadOptions`.
    encoding, separator, decimal : how a text file is written, such as "cp1252", ";" and ",".
    header : whether the first row names the columns.
    skip_rows : how many rows stand above the table, blank ones included.
    comments : whether a row that starts with # is a comment.
    sheet, variable : which sheet of a workbook, or which array of a file, to read.
    distances : whether the table holds the distances among its samples.
    features : exactly these columns are the features.
    include, ignore : columns to add to the features that were found, or to take from them.
    most_variable : read only this many features, those that vary most.
    label, name_column : the column of labels and that of sample names, or "" for none.
    name_part : take the classes from this part of the samples' names, counted from 1.
    missing : numbers, such as -999, that stand for a missing value.
    blanks : "median" fills a blank with its column's median, and "drop" leaves its row out.
    image_shape : each sample is a picture of (height, width) or (height, width, 3); () if not.
    image_order : its pixels run along "rows", down "columns", or by colour "planes".
    image_size : the shape to resize image files to.
    join_by : whether the labels file is joined by "name" or by row "order".
    labels_encoding, labels_separator, labels_decimal, labels_header, labels_skip_rows,
    labels_sheet, labels_variable : the same options for the labels file.

    Returns
    -------
    A `Dataset`, with the samples in the rows of `X`.

    Raises
    ------
    DataError : if the file cannot be used.
    SettingError : if an option is wrong.

    Examples
    --------
    >>> import pandas as pd
    >>> birds = pd.DataFrame(
    ...     {"length": [39.5, 46.0, 50.5], "mass": [3.5, -999, 5.5], "species": ["a", "b", "b"]}
    ... )
    >>> data = load(birds, missing=-999)
    >>> data.feature_names, data.label_name
    (['length', 'mass'], 'species')
    >>> data.X.tolist()
    [[39.5, 3.5], [46.0, 4.5], [50.5, 5.5]]
    """
    if isinstance(path, Dataset):
        return path
    known = [field.name for field in fields(ReadOptions)]
    if unknown := sorted(options.keys() - set(known)):
        raise SettingError(
            f"There is no option called {listed(unknown)}. "
            f"The options are labels_file, {', '.join(known)}."
        )
    asked = ReadOptions(samples_in=samples_in, **options)
    if isinstance(path, str | PathLike):
        name, content = file_at(path)
        parsed = parse(content, name, asked)
    else:
        parsed = _from_object(path, asked)
        made = replace(parsed.options, samples_in="rows")
        parsed = replace(parsed, name=parsed.format, options=made)
    return build(decide(parsed, asked, file_at(labels_file) if labels_file else None))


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
