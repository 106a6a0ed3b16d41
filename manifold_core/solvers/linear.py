"""The linear map: the smallest solutions of ZᵀAZ a = λ ZᵀBZ a, for a diagonal B."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from manifold_core.arrays import Floats
from manifold_core.errors import DataError
from manifold_core.rounding import null_directions
from manifold_core.runtime.progress import report
from manifold_core.solvers.eigen import tied_runs
from manifold_core.solvers.spectrum import Spectrum, orientation

Form = Callable[[Floats], Floats]
"""Takes coordinates Y, one column for each, to YᵀAY."""

_EPSILON = float(np.finfo(float).eps)
# A Gram matrix squares the condition number; within this ratio it still leaves nine digits.
_GRAM_RANGE = 1e-7
_ZERO = 1e-12


@dataclass(frozen=True)
class LinearMap:
    spectrum: Spectrum
    """Every eigenvalue in the data's range; the vectors are unit-length axes in feature space."""
    mean: Floats

    @property
    def rank(self) -> int:
        return len(self.spectrum.values)


def reconstruction_form(weights: sparse.csr_array) -> Form:
    """A = (I−W)ᵀ(I−W), over the points that have weights to be rebuilt with."""
    rebuilt = np.diff(weights.indptr) > 0

    def form(coordinates: Floats) -> Floats:
        errors: Floats = (coordinates - weights @ coordinates)[rebuilt]
        return errors.T @ errors

    return form


def solve_linear_map(
    points: Floats, form: Form, mass: Floats, ridge: float, axes: int
) -> LinearMap:
    """Solve within the numerical range of Z, the points less their `mass`-weighted mean.

    `ridge` adds ridge·tr(ZᵀAZ)/rank·I to the left side. Directions that hold nothing but the
    rounding of the input are outside the range.
    """
    report("Finding the projection")
    scores, scales, to_features, mean = _real_axes(points, mass)
    if not len(scales):
        raise DataError("The rows differ only by rounding, so there is no direction to project on.")

    whitened = scores / scales
    left = form(whitened)
    left = (left + left.T) / 2
    penalty = ridge * float(scales**2 @ np.diag(left)) / len(scales)
    if penalty > 0:
        values, mixes = _with_ridge(left, scales, penalty)
    else:
        values, mixes = np.linalg.eigh(left)
    values = np.maximum(values, 0)

    runs = [run for run in tied_runs(values, _ZERO) if run.start < axes]
    mixes = mixes[:, : runs[-1].stop]
    weighted = (whitened @ mixes) * np.sqrt(mass)[:, None]
    mixes = (mixes @ orientation(weighted, runs))[:, :axes]
    directions = to_features(mixes / scales[:, None])
    directions /= np.linalg.norm(directions, axis=0)
    return LinearMap(Spectrum(values, directions, _ZERO), mean)


def numerical_rank(points: Floats, mass: Floats) -> int:
    """How many axes `solve_linear_map` can give."""
    return len(_real_axes(points, mass)[1])


def _real_axes(
    points: Floats, mass: Floats
) -> tuple[Floats, Floats, Callable[[Floats], Floats], Floats]:
    """The principal axes without those that hold only the file's rounding, and the mean."""
    centred, mean = _centred(points, mass)
    scores, scales, to_features = _principal_axes(centred, mass, mean)
    null = null_directions(
        points, scales / np.sqrt(mass.sum()), lambda: to_features(np.eye(len(scales)))
    )
    if not null.any():
        return scores, scales, to_features, mean
    kept = np.eye(len(scales))[:, ~null]
    return scores[:, ~null], scales[~null], lambda columns: to_features(kept @ columns), mean


def _centred(points: Floats, mass: Floats) -> tuple[Floats, Floats]:
    # Subtracting a point first makes constant columns exactly zero.
    origin = points[np.argmax(mass)]
    centred = points - origin
    shift = mass @ centred / mass.sum()
    centred -= shift
    return centred, origin + shift


def _with_ridge(left: Floats, scales: Floats, penalty: float) -> tuple[Floats, Floats]:
    """Solve the reciprocal problem, as penalty/scale² on faint axes would drown the rest."""
    values, vectors = np.linalg.eigh(left * np.outer(scales, scales))
    inverse_root = vectors / np.sqrt(np.maximum(values, 0) + penalty)
    mixes, reciprocal, _ = np.linalg.svd(scales[:, None] * inverse_root)
    return np.maximum(reciprocal, _EPSILON * reciprocal[0]) ** -2.0, mixes


def _principal_axes(
    centred: Floats, mass: Floats, mean: Floats
) -> tuple[Floats, Floats, Callable[[Floats], Floats]]:
    """The SVD √B·Z = USVᵀ over its numerical range, as ZV, S and multiplication by V."""
    n, features = centred.shape
    root = np.sqrt(mass)[:, None]
    weighted = centred * root
    spread = np.einsum("ij,ij->j", weighted, weighted)
    varying = spread > 0
    # How far rounding the stored values can move each column.
    rounding = 2 * _EPSILON * np.sqrt(spread + mass.sum() * mean**2) * varying

    def clear(squares: Floats) -> bool:
        floor = max(_GRAM_RANGE * squares[-1], rounding.max() ** 2) if len(squares) else 0
        return bool(len(squares) and squares[0] > floor)

    if varying.sum() < n:
        squares, vectors = np.linalg.eigh((weighted.T @ weighted)[np.ix_(varying, varying)])
        if clear(squares):
            basis = np.zeros((features, len(squares)))
            basis[varying] = vectors
            return centred @ basis, np.sqrt(squares), basis.__matmul__
    else:
        gram = centred @ centred.T
        squares, vectors = np.linalg.eigh(gram * root * root.T)
        # Centring, and each point without mass, takes one dimension away.
        lost = 1 + int((mass == 0).sum())
        if clear(squares[lost:]):
            scales = np.sqrt(squares[lost:])
            mixes = vectors[:, lost:] * root / scales
            return gram @ mixes, scales, lambda columns: centred.T @ (mixes @ columns)

    _, scales, rows = np.linalg.svd(
        np.linalg.qr(weighted, mode="r") if n > features else weighted, full_matrices=False
    )
    noise = np.maximum(_EPSILON * max(n, features) * scales[0], np.sqrt(rows**2 @ rounding**2))
    basis = rows[scales > noise].T * varying[:, None]
    return centred @ basis, scales[scales > noise], basis.__matmul__
