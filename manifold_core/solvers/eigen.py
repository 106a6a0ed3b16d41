"""The smallest eigenpairs of a large sparse matrix: factor it, then run Lanczos on its inverse.

ARPACK starts from one vector, so it can miss the second copy of a tied eigenvalue, and it
insists on twenty products where about a dozen do. This starts from a block of vectors, and
widens the block whenever a tie fills it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu

from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.runtime.progress import report
from manifold_core.runtime.threads import one_thread

Inverse = Callable[[Floats], Floats]
"""Multiplies each row of its argument by the inverse."""

_AXIS_TOLERANCE = 1e-8
# The value after the last axis only marks the gap. Its error is about this squared.
_GAP_TOLERANCE = 1e-4
# Next to a value this many times larger, rounding hides a value of the inverse.
_DYNAMIC_RANGE = 1e6
_WIDEST_BLOCK = 32
_RELATIVE_TIE = 1e-6
# Where a breadth-first front holds this share of the points, the factor ends up mostly dense.
_WIDE_FRONT, _NARROWEST_FOR_DENSE = 0.18, 600
_DENSE_FROM, _LEAST_PIVOT = 0.1, 0.1
FACTORING = "Factoring the weight matrix"


class SingularError(ArithmeticError):
    """The matrix has no inverse."""


class Factor(Protocol):
    together: int
    """How many rows are best solved at once."""

    def solve(self, rows: Floats, *, transposed: bool = False) -> Floats:
        """x with A x = b, or Aᵀ x = b, for each row b."""


def in_local_order(matrix: sparse.csr_array, start: int) -> tuple[sparse.csr_array, Integers, int]:
    """Renumber breadth first, so that neighbours sit close in memory.

    Gives the renumbered matrix, each point's new number, and the width of the widest front.
    """
    n = matrix.shape[0]
    reached, parent = csgraph.breadth_first_order(matrix, start)
    place = np.full(n, -1, dtype=np.int32)
    place[reached] = np.arange(len(reached))
    front = int((place[reached[1:]] - place[parent[reached[1:]]]).max(initial=0))
    order = np.concatenate([reached, np.flatnonzero(place < 0)])
    place[order] = np.arange(n)
    rows = matrix[order]
    return sparse.csr_array((rows.data, place[rows.indices], rows.indptr), (n, n)), place, front


def factorise(matrix: sparse.csr_array, front: int, pivot_threshold: float = 0.01) -> Factor:
    report(FACTORING)
    if front > max(_NARROWEST_FOR_DENSE, _WIDE_FRONT * matrix.shape[0]):
        return _DenseCore(matrix)
    return _SuperLU(matrix, pivot_threshold)


@contextmanager
def superlu_errors() -> Iterator[None]:
    """SuperLU raises RuntimeError both for a singular matrix and when memory runs out."""
    try:
        yield
    except RuntimeError as error:
        message = str(error).lower()
        if "singular" in message:
            raise SingularError from error
        if "alloc" in message or "memory" in message:
            raise MemoryError("The factor of the weight matrix does not fit in memory.") from error
        raise


class _SuperLU:
    together = 2

    def __init__(self, matrix: sparse.csr_array, pivot_threshold: float) -> None:
        with superlu_errors():
            # The rows of A are the columns of Aᵀ, so Aᵀ is factored without a conversion.
            # Padded supernodes and wide panels, the defaults, cost half as much again here.
            self._lu = splu(
                matrix.T,
                permc_spec="MMD_AT_PLUS_A",
                diag_pivot_thresh=pivot_threshold,
                relax=1,
                panel_size=4,
                options={"SymmetricMode": True, "Equil": False},
            )

    def solve(self, rows: Floats, *, transposed: bool = False) -> Floats:
        with superlu_errors():
            return self._lu.solve(rows.T, "N" if transposed else "T").T


@dataclass(frozen=True)
class _Round:
    """A = [[D, above], [below, rest]] with D diagonal, after putting `gone` before `kept`."""

    gone: Integers
    kept: Integers
    pivots: Floats
    above: sparse.csr_array
    below: sparse.csr_array


class _DenseCore:
    """Eliminates cheap points in rounds while the rest stays sparse, then hands it to LAPACK."""

    # A solve spends its time reading the dense factor, however few rows it is given.
    together = 8

    def __init__(self, matrix: sparse.csr_array) -> None:
        self._rounds: list[_Round] = []
        while matrix.nnz < _DENSE_FROM * matrix.shape[0] ** 2:
            report(FACTORING)
            chosen = _cheap_and_unconnected(matrix)
            if chosen.mean() < 0.005 or chosen.all():
                break
            gone, kept = np.flatnonzero(chosen), np.flatnonzero(~chosen)
            pivots, lower = matrix.diagonal()[gone, None], matrix[kept]
            step = _Round(gone, kept, pivots, matrix[gone][:, kept], lower[:, gone])
            matrix = lower[:, kept] - step.below @ (
                sparse.diags_array(1 / pivots[:, 0]) @ step.above
            )
            self._rounds.append(step)
        self._lu, self._swaps, singular = lapack.dgetrf(matrix.toarray().T, overwrite_a=True)
        if singular:
            raise SingularError

    def solve(self, rows: Floats, *, transposed: bool = False) -> Floats:
        right, put_aside = rows.T, []
        for step in self._rounds:
            put_aside.append(right[step.gone] / step.pivots)
            right = right[step.kept] - (step.above.T if transposed else step.below) @ put_aside[-1]
        solved = lapack.dgetrs(self._lu, self._swaps, right, trans=not transposed)[0]
        for step in reversed(self._rounds):
            whole = np.empty((len(step.gone) + len(step.kept), len(rows)))
            pull = (step.below.T if transposed else step.above) @ solved
            whole[step.kept], whole[step.gone] = solved, put_aside.pop() - pull / step.pivots
            solved = whole
        return solved.T


def _cheap_and_unconnected(matrix: sparse.csr_array) -> Mask:
    """Points with sound pivots that add little fill, no two of which share an entry."""
    n = matrix.shape[0]
    fill = (np.diff(matrix.indptr) - 1.0) * (np.bincount(matrix.indices, minlength=n) - 1.0)
    largest = np.maximum.reduceat(np.abs(matrix.data), matrix.indptr[:-1])
    sound = np.abs(matrix.diagonal()) >= _LEAST_PIVOT * largest
    candidates = np.flatnonzero(sound & (fill <= np.quantile(fill, 0.3)))
    candidates = candidates[np.argsort(fill[candidates], kind="stable")]
    among = matrix[candidates][:, candidates]
    among = sparse.csr_array(abs(among) + abs(among.T))
    blocked, chosen = np.zeros(len(candidates), dtype=bool), np.zeros(n, dtype=bool)
    for place, point in enumerate(candidates):
        if not blocked[place]:
            chosen[point] = True
            blocked[among.indices[among.indptr[place] : among.indptr[place + 1]]] = True
    return chosen


def tied_runs(values: Floats, zero: float) -> list[slice]:
    """Split ascending values into runs of equal ones."""
    cuts = np.flatnonzero(np.diff(values) > _RELATIVE_TIE * values[1:] + zero) + 1
    bounds = [0, *cuts.tolist(), len(values)]
    return [slice(*pair) for pair in pairwise(bounds)]


@one_thread()
def smallest_eigenpairs(
    inverse: Inverse, known: Floats, axes: int, zero: float, together: int = 2
) -> tuple[Floats, Floats]:
    """At least `axes` + 1 values and their vectors, as rows, orthogonal to the rows of `known`.

    A tie is returned whole. Unless nothing follows it, the last vector is only roughly right.
    `together` is how many rows `inverse` likes to be given at once.
    """
    available = known.shape[1] - len(known)
    wanted, block = axes, max(2, min(together, axes // 2))
    while True:
        count = min(axes + 1, available)
        values, vectors = np.empty(0), known
        while len(values) < count:
            rough_last = count < available
            more, found = _lanczos(inverse, vectors, count - len(values), block, rough_last)
            values, vectors = np.append(values, 1 / more), np.vstack([vectors, found])
        lengths = [run.stop - run.start for run in tied_runs(values, zero)]
        if max(lengths) < block or block >= _WIDEST_BLOCK:
            tie_is_whole = len(values) - lengths[-1] >= wanted
            if tie_is_whole or count == available or block >= _WIDEST_BLOCK:
                return values, vectors[len(known) :]
        else:
            block *= 2
        if lengths[-1] > 1:
            axes += block // 2


def _lanczos(
    inverse: Inverse, known: Floats, count: int, block: int, rough_last: bool
) -> tuple[Floats, Floats]:
    """The largest eigenpairs of the inverse: `count`, or as many as rounding lets it see."""
    offset, n = known.shape
    random = np.random.default_rng(offset)
    limit = min(n - offset, 20 * (count + block) + 200)
    basis = _Basis(known, capacity=4 * (count + block) + 12)
    for _ in range(min(block, limit)):
        basis.extend(random.uniform(-1, 1, size=(n,)), random)
    projected = np.zeros((limit + 2 * block, limit + block))
    tolerance = np.full(count, _AXIS_TOLERANCE)
    tolerance[-1] = _GAP_TOLERANCE if rough_last else _AXIS_TOLERANCE
    done = 0
    while True:
        report("Finding the eigenvectors")
        for product in inverse(basis.rows[offset + done :]):
            coefficients = basis.extend(product, random)[offset:]
            projected[: len(coefficients), done] = coefficients
            done += 1
        if done < count:
            continue
        size = len(basis.rows) - offset
        values, mixes = np.linalg.eigh(projected[:done, :done], UPLO="L")
        values, mixes = values[::-1][:count], mixes[:, ::-1][:, :count]
        visible = values > values[0] / _DYNAMIC_RANGE
        beyond = projected[done:size, :done] @ mixes
        converged = np.linalg.norm(beyond, axis=0) <= tolerance * values
        if converged[visible].all() or done >= limit:
            # Adding the residual is one more inverse iteration at no cost.
            vectors = np.vstack([mixes, beyond / values])[:, visible].T @ basis.rows[offset:]
            return values[visible], vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class _Basis:
    """A growing set of orthonormal rows."""

    def __init__(self, known: Floats, capacity: int) -> None:
        self._store = np.empty((len(known) + capacity, known.shape[1]))
        self._store[: len(known)] = known
        self.rows = self._store[: len(known)]

    def extend(self, vector: Floats, random: np.random.Generator) -> Floats:
        """Add what is new in `vector`, and return its coordinates in the extended basis."""
        size, n = self.rows.shape
        coefficients, new, length = self._split(vector)
        if size == n:
            return coefficients
        if length == 0:
            _, new, scale = self._split(random.uniform(-1, 1, size=(n,)))
        else:
            scale = length
        if size == len(self._store):
            self._store = np.concatenate([self._store, np.empty((size // 2 + 1, n))])
        self._store[size] = new / scale
        self.rows = self._store[: size + 1]
        return np.append(coefficients, length)

    def _split(self, vector: Floats) -> tuple[Floats, Floats, float]:
        coefficients = self.rows @ vector
        new = vector - coefficients @ self.rows
        before = float(np.linalg.norm(new))
        # A second pass removes the rounding of the first. If that was most of what remained,
        # the vector held nothing new.
        correction = self.rows @ new
        new -= correction @ self.rows
        length = float(np.linalg.norm(new))
        return coefficients + correction, new, length if length > before / 2 else 0.0
