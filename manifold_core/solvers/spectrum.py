"""The spectra of the free methods, and the rule that fixes signs and settles ties."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from manifold_core.arrays import Floats, Integers
from manifold_core.notes import Note, remark
from manifold_core.solvers.eigen import (
    SingularError,
    factorise,
    in_local_order,
    smallest_eigenpairs,
    superlu_errors,
    tied_runs,
)

# Not a round number, so that no symmetric shape has a point exactly on the threshold.
_SIZEABLE = 0.6180339887
# Up to these sizes, a dense SVD and a dense symmetric solver are faster than a factor.
_MAX_DENSE_SVD, _MAX_DENSE_SYMMETRIC = 80, 150
_RECONSTRUCTION_ZERO, _FALLBACK_SHIFT = 1e-26, 1e-10
_LAPLACIAN_ZERO, _FAINT_DEGREE = 1e-13, 1e-6
# This makes a normalised Laplacian positive definite, however faint its links are.
_LAPLACIAN_SHIFT = 1e-9


@dataclass(frozen=True)
class Spectrum:
    """Ascending eigenvalues without the trivial ones; column i of `vectors` goes with value i."""

    values: Floats
    vectors: Floats
    zero: float
    """Values below this cannot be told from zero."""

    def serves(self, axes: int) -> bool:
        """Whether it holds that many axes, or all that exist."""
        return self.vectors.shape[1] >= min(axes, len(self.values))


def reconstruction_spectrum(weights: sparse.csr_array, group_of: Integers, axes: int) -> Spectrum:
    """At least `axes` bottom eigenvectors of M = RᵀR, R = I − W, after the constant one.

    They have zero mean and YᵀY/n = I. M is never formed: R fills in far less when factored, and
    its condition number is the square root of M's.

    `group_of` gives each point's closed group, or -1. Every group after the first adds a zero
    eigenvalue, whose vector is constant on each group.
    """
    n = weights.shape[0]
    if n <= max(_MAX_DENSE_SVD, 3 * axes):
        values, vectors = _dense(np.eye(n) - weights.toarray())
    else:
        values, vectors = _pinned(weights, group_of, axes) or _shifted(weights, axes)
    return oriented_spectrum(values, vectors.T * np.sqrt(n), axes, _RECONSTRUCTION_ZERO)


def _dense(residual: Floats) -> tuple[Floats, Floats]:
    # An extra row gives the constant vector the largest singular value instead of the smallest.
    lifted = np.vstack([residual, np.full(len(residual), 2 * np.linalg.norm(residual, np.inf))])
    _, singular, vectors = np.linalg.svd(lifted, full_matrices=False)
    return singular[:0:-1] ** 2, vectors[:0:-1]


def _pinned(
    weights: sparse.csr_array, group_of: Integers, axes: int
) -> tuple[Floats, Floats] | None:
    """Factor R with 1 added to one diagonal entry in each closed group; None if that fails."""
    n = weights.shape[0]
    pins, every = _most_cited(weights, group_of), np.arange(n + 1, dtype=np.int32)
    diagonal = sparse.csr_array((np.bincount(pins, minlength=n) + 1.0, every[:-1], every))
    pinned, place, front = in_local_order(diagonal - weights, pins[0])
    try:
        factor = factorise(pinned, front)
    except SingularError:
        return None
    del pinned

    units = np.zeros((min(len(pins), axes + 2), n))
    units[np.arange(len(units)), place[pins[: len(units)]]] = 1
    null = np.full((1, n), n**-0.5)
    if len(pins) > 1:
        null = np.linalg.qr(np.vstack([null, factor.solve(units[:-1])]).T)[0].T
    values, vectors = np.zeros(len(null) - 1), null[1:]
    if len(values) <= axes:
        left_null = np.linalg.qr(factor.solve(units, transposed=True).T)[0].T

        def pseudo_inverse(rows: Floats) -> Floats:
            halfway = factor.solve(rows, transposed=True)
            product = factor.solve(halfway - (halfway @ left_null.T) @ left_null)
            return product - (product @ null.T) @ null

        more, found = smallest_eigenpairs(
            pseudo_inverse, null, axes - len(values), _RECONSTRUCTION_ZERO, factor.together
        )
        values, vectors = np.append(values, more), np.vstack([vectors, found])

    vectors = vectors[:, place]
    expected, actual = np.sqrt(values), np.linalg.norm(vectors - (weights @ vectors.T).T, axis=1)
    return (values, vectors) if np.allclose(actual, expected, rtol=1e-4, atol=1e-11) else None


def _most_cited(weights: sparse.csr_array, group_of: Integers) -> Integers:
    """In each group, the point that others lean on most: R's left null vector is large there."""
    closed = np.flatnonzero(group_of >= 0)
    leaning = np.bincount(weights.indices, weights.data, len(group_of))[closed]
    groups = np.unique(group_of[closed])
    if len(groups) == 1:
        return closed[[leaning.argmax()]]
    order = np.lexsort((-leaning, group_of[closed]))
    return closed[order[np.searchsorted(group_of[closed][order], groups)]]


def _shifted(weights: sparse.csr_array, axes: int) -> tuple[Floats, Floats]:
    """Slower, but sound for any R: [[εI, R], [Rᵀ, −εI]] gives (M + ε²I)⁻¹ and is never singular."""
    n = weights.shape[0]
    residual = sparse.eye_array(n, format="csr") - weights
    shift = _FALLBACK_SHIFT * sparse.eye_array(n)
    with superlu_errors():
        factor = splu(sparse.block_array([[shift, residual], [residual.T, -shift]], format="csc"))

    def inverse(rows: Floats) -> Floats:
        with superlu_errors():
            return factor.solve(np.hstack([np.zeros_like(rows), rows]).T)[n:].T / -_FALLBACK_SHIFT

    _, vectors = smallest_eigenpairs(inverse, np.full((1, n), n**-0.5), axes, _RECONSTRUCTION_ZERO)
    values = np.linalg.norm(residual @ vectors.T, axis=0) ** 2
    order = np.argsort(values, kind="stable")
    return values[order], vectors[order]


def laplacian_spectrum(weights: sparse.csr_array, axes: int) -> Spectrum:
    """At least `axes` of the smallest solutions of L y = λ D y, after the constant one.

    They have 1ᵀDY = 0 and YᵀDY = tr(D)·I, and are found as eigenvectors √D·y of the symmetric
    I − D^(−1/2) W D^(−1/2). A path of three points with weights 1 has the values 1 and 2.
    """
    n = weights.shape[0]
    # A point without edges is a piece of its own, with its own zero eigenvalue.
    weights = weights + sparse.diags_array(1.0 * (weights.sum(axis=1) == 0))
    degrees = weights.sum(axis=1)
    root = np.sqrt(degrees)
    unscale = sparse.diags_array(1 / root)
    normalised = sparse.eye_array(n, format="csr") - unscale @ weights @ unscale
    values, vectors = bottom_eigenpairs(
        normalised, root, axes, shift=_LAPLACIAN_SHIFT, zero=_LAPLACIAN_ZERO
    )
    coordinates = vectors.T * (np.linalg.norm(root) / root)[:, None]

    # Dividing by a faint degree magnifies rounding; the eigenproblem's own row does not.
    faint, smooth = np.flatnonzero(degrees < _FAINT_DEGREE * degrees.max()), values < 0.9
    averages = weights[faint] @ coordinates[:, smooth] / degrees[faint, None]
    coordinates[np.ix_(faint, smooth)] = averages / (1 - values[smooth])
    return oriented_spectrum(values, coordinates, axes, _LAPLACIAN_ZERO)


def bottom_eigenpairs(
    matrix: sparse.csr_array, null: Floats, axes: int, *, shift: float, zero: float
) -> tuple[Floats, Floats]:
    """Of a positive semidefinite matrix, after its known `null` vector.

    Gives at least `axes` + 1 values, if there are so many, and their vectors as rows. `shift`
    makes the matrix positive definite, so that it factors without pivoting. Values below `zero`
    count as tied.
    """
    n, null = len(null), null[None] / np.linalg.norm(null)
    if n <= max(_MAX_DENSE_SYMMETRIC, 3 * axes):
        # No eigenvalue exceeds the largest row sum, so this lifts the null vector above them all.
        lift = 1 + abs(matrix).sum(axis=1).max()
        values, columns = np.linalg.eigh(matrix.toarray() + lift * null.T @ null)
        return np.maximum(values[:-1], 0), columns.T[:-1]

    shifted = sparse.csr_array(matrix + shift * sparse.eye_array(n))
    shifted, place, front = in_local_order(shifted, int(null.argmax()))
    factor, known = factorise(shifted, front, pivot_threshold=0), np.empty_like(null)
    known[:, place] = null

    def inverse(rows: Floats) -> Floats:
        product = factor.solve(rows)
        return product - (product @ known.T) @ known

    values, vectors = smallest_eigenpairs(inverse, known, axes, zero, factor.together)
    return np.maximum(values - shift, 0), vectors[:, place]


def orientation(coordinates: Floats, runs: list[slice]) -> Floats:
    """The rotation that makes eigenvectors repeatable, whatever the solver started from.

    Each axis is turned so that the first point well away from the origin is on its positive
    side. Tied axes can be mixed freely, so they are first turned to pass through that point.
    """
    count = coordinates.shape[1]
    rotation = np.zeros((count, count))
    for run in runs:
        remaining = coordinates[:, run].copy()
        for axis in range(run.start, min(run.stop, count)):
            squared = np.einsum("ij,ij->i", remaining, remaining)
            anchor = np.argmax(squared >= _SIZEABLE**2 * squared.mean())
            direction = remaining[anchor] / np.sqrt(squared[anchor])
            rotation[run, axis] = direction
            if axis + 1 < run.stop:
                remaining -= np.outer(remaining @ direction, direction)
    return rotation


def oriented_spectrum(values: Floats, coordinates: Floats, axes: int, zero: float) -> Spectrum:
    """Keep `axes` free coordinates, or more to finish a tie, and the value that follows them.

    Unless all n − 1 are given, the last column only marks the gap and is never kept.
    """
    runs = tied_runs(values, zero)
    usable = len(values) if len(values) == len(coordinates) - 1 else len(values) - 1
    kept = min(usable, next((run.stop for run in runs if run.stop >= axes), usable))
    coordinates = coordinates[:, :kept]
    rotation = orientation(coordinates, whole_runs(values, kept, zero))
    return Spectrum(values[: kept + 1], coordinates @ rotation, zero)


def whole_runs(values: Floats, axes: int, zero: float) -> list[slice]:
    """The runs to orient the first `axes` vectors by."""
    runs = tied_runs(values, zero)
    if axes in [run.stop for run in runs]:
        return runs
    # Part of a tie cannot be turned repeatably, but its vectors come in a fixed order.
    return [slice(axis, axis + 1) for axis in range(axes)]


def is_spike(coordinates: Floats) -> bool:
    """Whether nine points in ten crowd into a twentieth of one of the first two axes."""
    lowest, low, high, highest = np.quantile(coordinates[:, :2], [0, 0.05, 0.95, 1], axis=0)
    return bool((high - low < (highest - lowest) / 20).any())


def tie_notes(spectrum: Spectrum, axes: int, *, zeros: bool = True) -> list[Note]:
    """A sentence for each tie that touches the first `axes` axes."""
    return [
        remark(
            "tied eigenvalues",
            f"Eigenvalues {run.start + 1} {'and' if run.stop - run.start == 2 else 'to'} "
            f"{run.stop} are tied, so any rotation of those axes is as good. A fixed rule chose "
            "this one.",
        )
        for run in tied_runs(spectrum.values, spectrum.zero)
        if run.start < axes and run.stop - run.start > 1
        if zeros or spectrum.values[run.start] > spectrum.zero
    ]
