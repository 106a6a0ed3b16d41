"""The linear map for a large sparse X, through the smaller of its two Gram matrices."""

from dataclasses import replace

import numpy as np

from manifold_core.arrays import chunks
from manifold_core.errors import DataError
from manifold_core.graph.spaces import GRAM_RANGE, MAX_SIDE, REDUCE_FIRST, SparsePoints
from manifold_core.methods.problems import Sides
from manifold_core.runtime.progress import report
from manifold_core.solvers.eigen import tied_runs
from manifold_core.solvers.linear import LinearMap, solve_linear_map
from manifold_core.solvers.spectrum import Spectrum, orientation

_BLOCK_CELLS = 1 << 21
_ZERO = 1e-12


def require_short_side(space: SparsePoints) -> None:
    features = len(np.unique(space.points.indices))
    if min(space.n, features) > MAX_SIDE:
        raise DataError(
            f"A linear map of sparse data takes at most {MAX_SIDE:,} rows or {MAX_SIDE:,} features "
            f"in use, and these have {space.n:,} and {features:,}. {REDUCE_FIRST}"
        )


def solve_sparse_map(space: SparsePoints, sides: Sides, ridge: float, axes: int) -> LinearMap:
    X, used = space.points, np.unique(space.points.indices)
    mean = sides.mass @ X / sides.mass.sum()
    if space.n <= len(used):
        scores = space.coordinates()
        spectrum = solve_linear_map(scores, sides.form, sides.mass, ridge, axes).spectrum
        # Each axis is a mix of the rows, whose shares sum to zero.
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
