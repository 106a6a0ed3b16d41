"""From chosen columns to the finite matrix that is embedded."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from manifold_core.arrays import Floats, Mask, chunks
from manifold_core.data import limits
from manifold_core.data.cells import plain_numbers, to_numbers
from manifold_core.data.dataset import Features
from manifold_core.data.infer.vocabulary import name_pattern
from manifold_core.data.offers import offer
from manifold_core.data.options import ReadOptions
from manifold_core.data.prepare import most_variable
from manifold_core.errors import DataError
from manifold_core.notes import remark, warning
from manifold_core.wording import counted, listed, quoted

_USUAL_FEATURES = 2000


def numeric_matrix(
    table: pd.DataFrame, names: Sequence[str], decimal: str, notes: list[str]
) -> Floats:
    """The named columns as C-ordered float64, with NaN for blanks, stray text and infinities."""
    part = table[list(names)]
    text = part.select_dtypes(exclude="number").columns.tolist()
    strays: dict[str, list[str]] = {}
    for name in text:
        part[name], found = to_numbers(table[name], decimal)
        if found:
            strays[name] = found
    if strays:
        cells = [cell for found in strays.values() for cell in found]
        message = f"Counted {counted(len(cells), 'cell')} of text in {listed(strays)} as blank"
        notes.append(warning("stray text", f"{message}: {listed(dict.fromkeys(cells), 3)}."))
    X = _as_floats(part)
    infinite = np.isinf(X)
    if infinite.any():
        message = f"Counted {counted(infinite.sum(), 'infinite value')} as blank."
        notes.append(warning("infinite", message))
        return np.where(infinite, np.nan, X)
    # pandas shares its memory read-only. A matrix is copied to be writeable unless it is large.
    return X if X.flags.writeable or X.size > limits.LARGE_CELLS else X.copy()


def without_codes(
    X: Floats, names: Sequence[str], codes: Sequence[float], notes: list[str]
) -> Floats:
    """X with NaN for each of the `codes` for a missing value. `names` are those of its columns."""
    if not codes or not (coded := np.isin(X, codes)).any():
        return X
    columns = listed(np.compress(coded.any(axis=0), names))
    values = " or ".join(f"{code:g}" for code in codes)
    message = f"Counted {counted(coded.sum(), 'cell')} of {values} in {columns} as blank."
    notes.append(remark("blanks", message))
    return np.where(coded, np.nan, X)


def _as_floats(part: pd.DataFrame) -> Floats:
    """A view of the table if it is one float64 matrix, and otherwise a copy made in slices."""
    corner = part.iloc[:2].to_numpy(np.float64)
    if corner.flags.c_contiguous and not corner.flags.writeable:
        return np.ascontiguousarray(part.to_numpy(np.float64))
    X = np.empty(part.shape)

    def convert(rows: slice) -> None:
        X[rows] = part.iloc[rows].to_numpy(np.float64)

    # Turning columns into rows mostly waits for memory, so a second thread helps.
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(convert, chunks(len(X), X.shape[1], 1 << 18)))
    return X


def dense_features(
    matrix: Features, options: ReadOptions, variables: Sequence[str], notes: list[str]
) -> Features:
    """The features that are asked for, as an array. They are chosen before it is made dense."""
    names, values = matrix.names, matrix.values
    values = sparse.csr_array(values) if sparse.issparse(values) else values
    count, width = values.shape
    too_large = count * width > limits.MAX_CELLS and sparse.issparse(values)
    kept: Any = None
    if too_large and options.features:
        kept = np.flatnonzero(pd.Index(names).isin(options.features))
    elif options.most_variable and options.most_variable < width:
        variances, of_what = _variances(values)
        kept = most_variable(variances, options.most_variable)
        text = f"Read the {len(kept):,} of {width:,} features with the largest variance{of_what}."
        notes.append(remark("most variable", text))
    if (size := width if kept is None else len(kept)) * count > limits.MAX_CELLS and too_large:
        most = max(1, min(_USUAL_FEATURES, limits.MAX_CELLS // count))
        choices: dict[str, Any] = {
            f"keep the {most:,} most variable features": {"most_variable": most}
        }
        choices |= {f"read {quoted(n)}": {"variable": n} for n in variables if n == "obsm/X_pca"}
        reason = f"The data has {count:,} × {size:,} cells; the limit is {limits.MAX_CELLS:,}."
        raise DataError(offer("too large", reason, choices))
    if kept is not None:
        names, values = [names[at] for at in kept], values[:, kept]
    dense = values.toarray() if sparse.issparse(values) else values
    limits.check_cells(dense.shape)
    return Features(names, plain_numbers(dense if kept is None else np.ascontiguousarray(dense)))


def _variances(values: Any) -> tuple[Floats, str]:
    """Each column's variance, and words for the note. Counts are judged by their logarithms."""
    count, width = values.shape
    stored = values.data if sparse.issparse(values) else values.ravel()
    some = stored[:: 1 + len(stored) // 100_000]
    counts = stored.min(initial=0) >= 0 and np.array_equal(some, some.round())
    sums, squares = np.zeros((2, width))
    for rows in chunks(count, width, 1 << 24):
        part = sparse.csr_array(values[rows], dtype=np.float64)
        cells = np.log1p(part.data) if counts else np.nan_to_num(part.data)
        sums += np.bincount(part.indices, cells, width)
        squares += np.bincount(part.indices, cells**2, width)
    return squares / count - (sums / count) ** 2, " of log(1+x)" if counts else ""


def filled_in(X: Floats, blank: Mask, reference: Floats) -> Floats:
    """X with each blank replaced by the median of the same column of `reference`."""
    X = X if X.flags.writeable else X.copy()
    for column in np.flatnonzero(blank.any(axis=0)):
        values = reference[:, column]
        X[blank[:, column], column] = np.median(values[~np.isnan(values)])
    return X


def blanks_note(blank: Mask, filler: str) -> str:
    rows = counted(blank.any(axis=1).sum(), "row")
    note = f"Filled {counted(blank.sum(), 'blank cell')} in {rows} with {filler}."
    if len(bare := np.flatnonzero(blank.all(axis=1)) + 1):
        where = ", ".join(map(str, bare[:5])) + (", …" if len(bare) > 5 else "")
        note += f" Of these, {counted(len(bare), 'row')} had no value at all (row {where})."
    return note


def scale_ratio(X: Floats) -> float:
    """How many times wider the widest column's spread is than the narrowest's."""
    deviations = _standard_deviations(X)
    return float(deviations.max() / deviations.min()) if len(deviations) else 1.0


def has_mixed_units(X: Floats, names: Sequence[str], named: bool) -> bool:
    """Whether columns measure different things, judged by their names and their deviations."""
    deviations = _standard_deviations(X[:: max(1, len(X) // 1000)])
    if len(deviations) < 2:
        return False
    if {name.lower() for name in names} <= {"x", "y", "z"} or len(names) > 500:
        return False
    if named and len(set(map(name_pattern, names))) > 1:
        return bool(deviations.max() > 1.5 * deviations.min())
    # Columns that are only numbered are of one kind, unless their scales say otherwise.
    low, high = np.percentile(deviations, [10, 90] if len(deviations) > 30 else [0, 100])
    return bool(high > (10 if len(deviations) > 30 else 3) * low)


def _standard_deviations(X: Floats) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        deviations = pd.DataFrame(X, copy=False).std().to_numpy()
        return deviations[deviations > 1e-12 * np.abs(np.nan_to_num(X)).max(axis=0, initial=0)]
