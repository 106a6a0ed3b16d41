"""HDF5: AnnData, 10x Genomics, GCTX, MATLAB's version 7.3, and plain files of arrays."""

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
from manifold_core.data.readers import anndata, tenx
from manifold_core.data.readers.formats import BIOM_REFUSAL
from manifold_core.data.readers.hdf5_file import opened, sparse_of, values_of
from manifold_core.data.readers.variables import parse_variables
from manifold_core.errors import DataError


def read(content: bytes, options: ReadOptions, format: str = "HDF5") -> Parsed:
    with opened(content) as file:
        if "obs" in file and "var" in file:
            return anndata.from_hdf5(file, content, options)
        if counts := {name: file[name] for name in file if f"{name}/barcodes" in file}:
            return tenx.from_hdf5(counts, options)
        if "col_attrs" in file:
            raise DataError("The file is in Loom format, which is not read. Save it as .h5ad.")
        if "observation/matrix" in file:
            raise DataError(BIOM_REFUSAL)
        if "0/DATA/0/matrix" in file:
            return _gctx(file["0"])
        variables, unread = _variables(file, matlab=format == "MATLAB")
    return parse_variables(format, variables, options, unread)


def _gctx(root: h5py.Group) -> Parsed:
    """GCT's binary form stores a row for each of the samples, which it calls columns."""
    genes = distinct_names(plain_column(values_of(root["META/ROW/id"])))
    about = {name: plain_column(values_of(node)) for name, node in root["META/COL"].items()}
    table = pd.DataFrame({"id": about.pop("id"), **about})
    matrix = Features(genes, values_of(root["DATA/0/matrix"]))
    return Parsed("GCTX", table, matrix=matrix, declared={"id": "text"})


def _variables(file: h5py.File, matlab: bool) -> tuple[dict[str, Any], list[str]]:
    """The arrays by name, and the names of whatever else the file holds."""
    nodes: dict[str, Any] = {}
    file.visititems(nodes.__setitem__)
    datasets = [node for node in nodes.values() if isinstance(node, h5py.Dataset)]
    limits.check_unpacked(sum(dataset.nbytes for dataset in datasets if dataset.shape))
    variables, unread = {}, []
    for path, node in nodes.items():
        name = path.replace("/", ".") if matlab else path
        if path.startswith("#") or "MATLAB_sparse" in node.parent.attrs:
            continue
        if "MATLAB_sparse" in node.attrs and "data" in node:
            shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
            variables[name] = sparse_of(node, shape, sparse.csc_array, "ir jc")
        elif isinstance(node, h5py.Dataset) and node.shape:
            array = _matlab_array(node) if matlab else values_of(node)
            if array is None or (not matlab and h5py.check_ref_dtype(node.dtype)):
                unread.append(name)
            else:
                variables[name] = array
    return variables, unread


def _matlab_array(node: h5py.Dataset) -> Any:
    if node.attrs.get("MATLAB_empty") or "MATLAB_object_decode" in node.attrs:
        return None
    array = values_of(node).T  # MATLAB stores its axes in reverse.
    if _is_text(node):
        return np.array([_text(row) for row in array])
    if h5py.check_ref_dtype(node.dtype):
        cells = [node.file[reference] for reference in array.flat]
        if not all(map(_is_text, cells)):
            return None
        limits.check_unpacked(sum(cell.nbytes for cell in cells))
        texts = ["" if "MATLAB_empty" in cell.attrs else _text(cell[()]) for cell in cells]
        return np.array(texts, dtype=object).reshape(array.shape)
    return array


def _is_text(node: Any) -> bool:
    return node.attrs.get("MATLAB_class") in (b"char", "char")


def _text(codes: Any) -> str:
    return codes.astype("<u2").tobytes().decode("utf-16-le", errors="replace")
