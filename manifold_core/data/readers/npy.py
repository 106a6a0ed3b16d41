"""NumPy's .npy and .npz. Arrays of Python objects are pickles, and are never opened."""

import io
import math
import zipfile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from manifold_core.data import limits
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.readers.variables import parse_array, parse_variables
from manifold_core.errors import DataError


def read(content: bytes, options: ReadOptions) -> Parsed:
    single = not content.startswith(b"PK")
    if single:
        found = {"array": _array(io.BytesIO(content))}
    else:
        archive = zipfile.ZipFile(io.BytesIO(content))
        names = [name for name in archive.namelist() if name.endswith(".npy") and "/._" not in name]
        found = {name.removesuffix(".npy"): _array(archive.open(name)) for name in names}
    variables = {name: array for name, array in found.items() if array is not None}
    pickled = [name for name in found if name not in variables]
    if not variables:
        raise DataError(
            "The file holds pickled Python objects, which are never opened because they can run "
            "code. Save an array of numbers instead."
        )
    if {"format", "shape", "data"} <= variables.keys():
        limits.check_columns(max(variables["shape"].tolist()))
        variables = {"matrix": sparse.load_npz(io.BytesIO(content))}
    if single:
        return parse_array("NumPy", variables["array"])
    return parse_variables("NumPy", variables, options, pickled)


def _array(source: IO[bytes]) -> NDArray[Any] | None:
    """The array, after a look at its header; None if it is a pickle."""
    npy = np.lib.format
    first_version = npy.read_magic(source) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(
        source
    )
    if dtype.hasobject:
        return None
    limits.check_cells(shape)
    limits.check_unpacked(math.prod(shape) * dtype.itemsize)
    source.seek(0)
    return npy.read_array(source, allow_pickle=False)
