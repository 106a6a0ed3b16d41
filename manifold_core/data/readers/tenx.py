"""10x Genomics' counts, as HDF5 or as a Matrix Market file with its barcodes and features."""

import io
import re
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.io
from scipy import sparse

from manifold_core.data import limits
from manifold_core.data.cells import plain_column
from manifold_core.data.dataset import Features
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed, distinct_names
from manifold_core.data.readers.formats import unpacked, zip_members
from manifold_core.data.readers.hdf5_file import sparse_of, values_of
from manifold_core.data.readers.variables import choose, parse_matrix
from manifold_core.errors import DataError
from manifold_core.notes import remark
from manifold_core.wording import listed

_GENES = "Gene Expression"


def from_hdf5(groups: dict[str, Any], options: ReadOptions) -> Parsed:
    """Cell Ranger 3 and later write one group. Before, each genome had its own."""
    notes: list[str] = []
    older = "matrix" not in groups
    genome = choose(list(groups), options.variable, notes) if older else "matrix"
    group = groups[genome]
    counts = sparse_of(group, values_of(group["shape"])[::-1], sparse.csr_array)
    paths = ["barcodes", "gene_names"] if older else ["barcodes", "features/name"]
    if "features/feature_type" in group:
        paths.append("features/feature_type")
    columns = [plain_column(values_of(group[path])) for path in paths]
    if not older:
        return _counts(counts, options, *columns)
    parsed = _counts(counts, ReadOptions(), *columns)
    options = ReadOptions(variable=genome)
    return replace(parsed, options=options, variables=tuple(groups), notes=notes)


def read_market(content: bytes, options: ReadOptions) -> Parsed:
    if not content.startswith(b"PK"):
        return parse_matrix("Matrix Market", _matrix(content))
    archive = zipfile.ZipFile(io.BytesIO(content))
    names = [member.filename for member in zip_members(archive)]
    matrices = [name for name in names if re.search(r"\.mtx(\.gz)?$", name)]
    if len(matrices) > 1:
        raise DataError(f"There are several matrices: {listed(matrices)}. Give one at a time.")
    patterns = (r"barcodes\.tsv(\.gz)?$", r"(features|genes)\.tsv(\.gz)?$")
    found = [[name for name in names if re.search(pattern, name)] for pattern in patterns]
    if [len(matches) for matches in found] != [1, 1]:
        raise DataError("A 10x matrix needs one barcodes.tsv, and one features.tsv or genes.tsv.")
    used = [matrices[0], found[0][0], found[1][0]]
    matrix, barcodes, features = (unpacked(archive.read(name)) for name in used)
    genes = pd.DataFrame([line.split("\t") for line in features.decode().splitlines()])
    columns = genes.iloc[:, 1:3] if genes.shape[1] > 1 else genes
    cells = barcodes.decode().splitlines()
    parsed = _counts(_matrix(matrix).T, options, cells, *columns.to_numpy().T)
    if others := [name for name in names if name not in used]:
        parsed.notes.append(remark("skipped", f"Did not read {listed(others)}."))
    return parsed


def _matrix(content: bytes) -> Any:
    rows, columns, entries, _, field, _ = scipy.io.mminfo(io.BytesIO(content))
    limits.check_columns(max(rows, columns))
    limits.check_cells((entries,))
    if field == "complex":
        raise DataError("The file has no array of real numbers.")
    return scipy.io.mmread(io.BytesIO(content), spmatrix=False)


def _counts(counts: Any, options: ReadOptions, cells: Any, genes: Any, kinds: Any = None) -> Parsed:
    """Antibodies and guides are counted on another scale than genes, so each kind stands apart."""
    if counts.shape != (len(cells), len(genes)):
        raise DataError(
            f"The matrix has {counts.shape[0]:,} cells and {counts.shape[1]:,} features, but "
            f"{len(cells):,} barcodes and {len(genes):,} features are named."
        )
    kinds = np.asarray([_GENES] * len(genes) if kinds is None else kinds)
    choices = sorted(dict.fromkeys(kinds.tolist()), key=lambda kind: kind != _GENES)
    notes: list[str] = []
    chosen = choose(choices, options.variable, notes)
    counts, names = sparse.csr_array(counts), np.array(distinct_names(genes))
    wanted = kinds == chosen
    return Parsed(
        "10x Genomics",
        pd.DataFrame({"Barcode": cells}),
        ReadOptions(variable=chosen),
        notes=notes,
        variables=tuple(choices),
        matrix=Features(names[wanted].tolist(), counts if wanted.all() else counts[:, wanted]),
        declared={"Barcode": "text"},
        extras={} if wanted.all() else {"all_features": Features(names.tolist(), counts)},
    )
