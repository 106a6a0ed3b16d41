"""The linear map: the smallest solutions of ZᵀAZ a = λ ZᵀBZ a, for a diagonal B.

Z is the data less their B-weighted mean. A `Problem` makes A and B from a method's weights, and
`solve_linear_map` solves it, for dense or for large sparse data.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from manifold_core.arrays import Floats, chunks
from manifold_core.errors import DataError
from manifold_core.graph.edges import Weights
from manifold_core.graph.spaces import GRAM_RANGE, MAX_SIDE, REDUCE_FIRST, Space, SparsePoints
from manifold_core.rounding import null_directions
from manifold_core.runtime.progress import report
from manifold_core.solvers.eigen import tied_runs
from manifold_core.solvers.spectrum import Spectrum, orientation

_EPSILON = float(np.finfo(float).eps)
# A Gram matrix squares the condition number; within this ratio it still leaves nine digits.
_WELL_CONDITIONED = 1e-7
# After whitening, the eigenvalues are of order 1, so one below this is rounding.
_ZERO = 1e-12
# Sparse columns are made dense in blocks of this many cells, which take 16 MB.
_BLOCK_CELLS = 1 << 21


class Sides(NamedTuple):
    """The matrices A and B of an eigenproblem. A is never formed, only applied."""

    form: Callable[[Floats], Floats]
    """Takes Y to YᵀAY."""
    mass: Floats
    """The diagonal of B."""
    times: Callable[[Floats], Floats]
    """Takes Y to AY."""


Problem = Callable[[Weights], Sides]


def laplacian_problem(weights: Weights) -> Sides:
    """A = D − W and B = D, where D holds the row sums of W."""
    W = weights.matrix()
    degrees = W.sum(axis=1)

    def times(Y: Floats) -> Floats:
        return degrees[:, None] * Y - W @ Y

    return Sides(lambda Y: Y.T @ times(Y), degrees, times)


def class_laplacian_problem(weights: Weights) -> Sides:
    """`laplacian_problem` for a graph within classes.

    A class of one has no edge. It gets the median degree in B, since without any mass it would be
    projected on top of the other classes.
    """
    form, degrees, times = laplacian_problem(weights)
    mass = np.where(weights.graph.degrees > 0, degrees, np.median(degrees[degrees > 0]))
    return Sides(form, mass, times)


def reconstruction_problem(weights: Weights) -> Sides:
    """A = (I−W)ᵀ(I−W), over the points that have neighbours, and B = I."""
    W, rebuilt = weights.matrix(), weights.graph.degrees > 0

    def form(Y: Floats) -> Floats:
        errors: Floats = (Y - W @ Y)[rebuilt]
        return errors.T @ errors

    def times(Y: Floats) -> Floats:
        errors = (Y - W @ Y) * rebuilt[:, None]
        return errors - W.T @ errors

    return Sides(form, np.ones(weights.graph.n), times)


@dataclass(frozen=True)
class LinearMap:
    spectrum: Spectrum
    """Every eigenvalue in the data's range; the vectors are unit-length axes in feature space."""
    mean: Floats

    @property
    def rank(self) -> int:
        return len(self.spectrum.values)


def solve_linear_map(space: Space, sides: Sides, ridge: float, axes: int) -> LinearMap:
    """Solve for the first `axes` axes, within the numerical range of Z.

    `ridge` adds ridge·tr(ZᵀAZ)/rank·I to the left side. Directions that hold nothing but the
    rounding of the input are outside the range.
    """
    if isinstance(space, SparsePoints):
        return _solve_sparse(space, sides, ridge, axes)
    return _solve_dense(space.points, sides, ridge, axes)


def _solve_dense(points: Floats, sides: Sides, ridge: float, axes: int) -> LinearMap:
    """Whiten the points, so that B becomes I, and solve the ordinary eigenproblem that is left."""
    report("Finding the projection")
    form, mass = sides.form, sides.mass
    scores, scales, to_features, mean = _significant_axes(points, mass)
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
    return len(_significant_axes(points, mass)[1])


def _significant_axes(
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
    """The eigenpairs with a ridge, found through 1/λ.

    After whitening, the ridge is penalty/scale². On an axis of little variance that is so large
    that a direct solution would lose the small eigenvalues to rounding.
    """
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
    sums_of_squares = np.einsum("ij,ij->j", weighted, weighted)
    varying = sums_of_squares > 0
    # This is how far the rounding of the stored values can move each column.
    rounding = 2 * _EPSILON * np.sqrt(sums_of_squares + mass.sum() * mean**2) * varying

    def is_well_conditioned(squares: Floats) -> bool:
        floor = max(_WELL_CONDITIONED * squares[-1], rounding.max() ** 2) if len(squares) else 0
        return bool(len(squares) and squares[0] > floor)

    if varying.sum() < n:
        squares, vectors = np.linalg.eigh((weighted.T @ weighted)[np.ix_(varying, varying)])
        if is_well_conditioned(squares):
            basis = np.zeros((features, len(squares)))
            basis[varying] = vectors
            return centred @ basis, np.sqrt(squares), basis.__matmul__
    else:
        gram = centred @ centred.T
        squares, vectors = np.linalg.eigh(gram * root * root.T)
        # Centring, and each point without mass, takes one dimension away.
        lost = 1 + int((mass == 0).sum())
        if is_well_conditioned(squares[lost:]):
            scales = np.sqrt(squares[lost:])
            mixes = vectors[:, lost:] * root / scales
            return gram @ mixes, scales, lambda columns: centred.T @ (mixes @ columns)

    _, scales, rows = np.linalg.svd(
        np.linalg.qr(weighted, mode="r") if n > features else weighted, full_matrices=False
    )
    noise = np.maximum(_EPSILON * max(n, features) * scales[0], np.sqrt(rows**2 @ rounding**2))
    basis = rows[scales > noise].T * varying[:, None]
    return centred @ basis, scales[scales > noise], basis.__matmul__


def require_short_side(space: SparsePoints) -> None:
    """Refuse sparse data whose smaller Gram matrix is still too large to hold."""
    features = len(np.unique(space.points.indices))
    if min(space.n, features) > MAX_SIDE:
        raise DataError(
            f"A linear map of sparse data takes at most {MAX_SIDE:,} rows or {MAX_SIDE:,} features "
            f"in use, and these have {space.n:,} and {features:,}. {REDUCE_FIRST}"
        )


def _solve_sparse(space: SparsePoints, sides: Sides, ridge: float, axes: int) -> LinearMap:
    """Work through the smaller of the two Gram matrices, since centring X would fill it in."""
    X, used = space.points, np.unique(space.points.indices)
    mean = sides.mass @ X / sides.mass.sum()
    if space.n <= len(used):
        scores = space.coordinates()
        spectrum = _solve_dense(scores, sides, ridge, axes).spectrum
        # Each axis is a combination of rows whose coefficients sum to zero, so X needs no centring.
        directions = X.T @ (scores / (scores**2).sum(axis=0) @ spectrum.vectors)
        return LinearMap(replace(spectrum, vectors=directions), mean)

    by_column = X[:, used].tocsc()
    left, right = np.empty((2, len(used), len(used)))
    for part in chunks(len(used), space.n, _BLOCK_CELLS):
        report("Finding the projection", part.start / len(used))
        centred = by_column[:, part].toarray(order="C") - mean[used[part]]
        # These products have columns that sum to zero, so their other factor needs no centring.
        left[:, part] = by_column.T @ sides.times(centred)
        right[:, part] = by_column.T @ (sides.mass[:, None] * centred)
    squares, basis = np.linalg.eigh(right)
    kept = squares > GRAM_RANGE * squares[-1]
    squares, whitening = squares[kept], basis[:, kept] / np.sqrt(squares[kept])
    left = whitening.T @ left @ whitening
    penalty = ridge * (squares @ left.diagonal()) / len(squares)
    values, mixes = np.linalg.eigh(left + np.diag(penalty / squares))
    values = np.maximum(values, 0)

    runs = [run for run in tied_runs(values, _ZERO) if run.start < axes]
    directions = np.zeros((X.shape[1], runs[-1].stop))
    directions[used] = whitening @ mixes[:, : runs[-1].stop]
    weighted = (X @ directions - mean @ directions) * np.sqrt(sides.mass)[:, None]
    directions = (directions @ orientation(weighted, runs))[:, :axes]
    return LinearMap(Spectrum(values, directions / np.linalg.norm(directions, axis=0), _ZERO), mean)
