"""A square table of the distances among its samples."""

from dataclasses import replace

import numpy as np
import pandas as pd

from manifold_core.arrays import Floats
from manifold_core.data.cells import text_of
from manifold_core.data.infer.samples import Samples
from manifold_core.data.matrix import numeric_matrix
from manifold_core.data.offers import offer, question
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import beside
from manifold_core.errors import DataError


def as_distances(samples: Samples, options: ReadOptions, notes: list[str]) -> Samples | None:
    """The samples with their distances as features, or None. Half a table is mirrored."""
    table, count = samples.table, len(samples.table)
    if options.distances is not False and count > 2 and 0 <= len(samples.data_columns) - count < 10:
        names = _square_part(table.iloc[:, samples.data_columns])
        given = numeric_matrix(table, names, options.decimal or ".", [])
        D = np.where(np.isnan(given), given.T, given)
        np.fill_diagonal(D, np.nan_to_num(D.diagonal()))
        rounding = 1e-6 * D.max()
        valid = D.min() >= -rounding and max(D.diagonal().max(), abs(D - D.T).max()) <= rounding
        if valid and (options.distances or _taken_as_distances(D, notes)):
            D = np.maximum(D + D.T, 0) / 2
            np.fill_diagonal(D, 0)
            annotations = table.drop(columns=names)
            if samples.named and table.columns[0] in names and not annotations.size:
                annotations.insert(0, "Sample", names, allow_duplicates=True)
            square = pd.DataFrame(D, columns=names)
            square = beside(annotations, square) if annotations.shape[1] else square
            data_columns = range(annotations.shape[1], square.shape[1])
            return replace(
                samples,
                table=square,
                data_columns=data_columns,
                all_measurements=True,
                picture=None,
            )
    if options.distances:
        raise DataError(
            "A table of distances must be square and symmetric, with zeros on its diagonal, "
            "and no negative or missing value."
        )
    return None


def _taken_as_distances(D: Floats, notes: list[str]) -> bool:
    """A graph's adjacency matrix is symmetric too, but has many zeros between unequal rows."""
    reason = "The table is symmetric with a zero diagonal"
    features = {"take it as features": {"distances": False}}
    zeros = D <= 0
    if zeros.sum() - len(D) <= 0.1 * len(D) * (len(D) - 1) or np.allclose(D, D[zeros.argmax(1)]):
        reason += f", so it is taken as the distances among {len(D):,} samples."
        notes.append(offer("distances", reason, features))
        return True
    reason += ", as distances are. It has many zeros, so it is taken as features."
    readings = features | {"take it as distances": {"distances": True}}
    notes.append(question("distances", reason, readings))
    return False


def _square_part(table: pd.DataFrame) -> list[str]:
    """The columns of distances: those named like the rows, or else the last columns of numbers."""
    for name in [table.columns[0], *table.select_dtypes(exclude="number")]:
        if len(set(names := text_of(table[name]).tolist()) & set(table.columns)) == len(table):
            return names
    ends_in_classes = table.shape[1] > len(table) and table.dtypes.iloc[-1] == "str"
    numbers = table.columns[:-1] if ends_in_classes else table.columns
    return numbers[-len(table) :].tolist()
