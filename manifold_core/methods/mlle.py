"""Modified Locally Linear Embedding (Zhang and Wang, 2006)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.errors import SettingError
from manifold_core.graph.barycentric import for_neighbourhoods
from manifold_core.graph.edges import Weights
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.methods.free import Coordinates, free_coordinates
from manifold_core.methods.lle import LLE
from manifold_core.notes import warning
from manifold_core.runtime.progress import report
from manifold_core.solvers.spectrum import Spectrum, bottom_eigenpairs, oriented_spectrum

# The fit holds k × k numbers for each row, and this many take 800 MB.
MAX_LOCAL_CELLS = 100_000_000
# An eigenvalue is rounding if it is below these shares: of the trace for a local Gram matrix, and
# of the mean diagonal entry for the alignment matrix M.
_LOCAL_ZERO, _ZERO = 1e-13, 2e-15
# Values within this share of each other are tied, so that rounding cannot choose between them.
_TIED = 1e-6


class ModifiedLLE(LLE):
    """LLE with several weight vectors for each point, so that k and a small `reg` hardly matter.

    Where a neighbourhood is nearly flat, many weight vectors rebuild its point about equally
    well, and LLE takes whichever one `reg` favours. This keeps a whole basis of them. The axes
    are the bottom eigenvectors of M = Σ (eᵢ − w)(eᵢ − w)ᵀ, summed over each point i and each of
    its weight vectors w, scaled to zero mean and YᵀY/n = I.

    How many weight vectors are kept depends on `n_components`, so the first axes of a larger fit
    are not a smaller fit. Unless `n_neighbors` exceeds it, there is only one, as in plain LLE.

    This follows scikit-learn's `method="modified"`, times √n, with two differences. Directions with
    tied eigenvalues are taken all or none, and a point on the median gets no further vector.

    Parameters
    ----------
    n_neighbors : how many nearest points rebuild each point.
    n_components : the target dimension.
    reg : the share of its trace that is added to the diagonal of each local Gram matrix.
    repair : open closed groups, embed separate pieces one by one, and draw far rows apart. False
        keeps the textbook's graph.
    sample : how many rows to fit, the rest being placed; 0 fits all. None fits all unless that
        would take minutes or gigabytes.
    metric : "euclidean", "cosine" or "correlation"; "precomputed" if X holds distances.

    Attributes
    ----------
    embedding_ : the coordinates, with one row for each row of X.
    eigenvalues_ : ascending, without the trivial ones. Entry i belongs to axis i.
    weights_ : plain LLE's W, which also places new rows.
    notes_ : a sentence for each thing that was adjusted, with a `kind` and a `level`.
    left_out_ : a mask of the rows that were not fitted because they hold a code for "missing".
    n_neighbors_ : the k that was used, which is lower if there are too few rows.
    pieces_ : the piece of the graph that each row was embedded with.
    added_edges_ : the pairs of rows that repair joined.

    Examples
    --------
    A flat sheet keeps its coordinates, up to a linear map:

    >>> sheet = np.random.default_rng(0).uniform(size=(200, 2))
    >>> Y = ModifiedLLE().fit_transform(sheet)
    >>> centred = sheet - sheet.mean(axis=0)
    >>> bool(np.allclose(Y @ np.linalg.lstsq(Y, centred)[0], centred, atol=0.01))
    True
    """

    def solve(self, point_set: PointSet, weights: Weights) -> Coordinates:
        if weights.graph.degrees.min() <= self.n_components:
            cause = f"Modified LLE needs k above the target dimension, {self.n_components}"
            point_set.note(
                warning("k", f"{cause}, to find further weight vectors. This is plain LLE.")
            )
            return super().solve(point_set, weights)
        matrix = alignment(point_set, weights, self.n_components)
        return free_coordinates(
            point_set, matrix, alignment_spectrum, self.n_components, self.repair
        )

    @staticmethod
    def costs_like(k: int) -> int:
        """It costs as much as LLE at a larger k, since M joins every two neighbours of a point."""
        return k * max(3, k // 4)


@dataclass(frozen=True, kw_only=True)
class Alignment(Weights):
    """LLE's weights, with M in the place of their matrix."""

    M: sparse.csr_array

    def matrix(self) -> sparse.csr_array:
        return self.M.copy()


@stage("alignment")
def alignment(point_set: PointSet, weights: Weights, dimension: int) -> Alignment:
    graph = weights.graph
    _require_room(graph.n, int(graph.degrees.min()))
    batches = [
        (edges, *local)
        for edges, local in for_neighbourhoods(
            _local_axes, point_set.space, point_set.points, graph
        )
    ]
    # Directions count as flat while they hold less of the variance than the median neighbourhood
    # has outside its tangent space.
    typical = np.median(np.concatenate([ratios[:, dimension - 1] for *_, ratios, _ in batches]))

    sources, rows, owners = graph.sources, [], []
    for done, (edges, axes, ratios, steps) in enumerate(batches):
        report("Aligning the neighbourhoods", done / len(batches))
        flat = (ratios < typical * (1 - _TIED)) | (ratios == 0)
        blocks = _local_blocks(axes, _vector_counts(flat, steps), weights.values[edges])
        members = np.column_stack([sources[edges[:, 0]], graph.targets[edges]])
        size = members.shape[1]
        columns = np.repeat(members, size, axis=0).ravel()
        starts = np.arange(members.size + 1, dtype=np.int32) * size
        rows.append(sparse.csr_array((blocks.ravel(), columns, starts), (members.size, graph.n)))
        owners.append(members.ravel())
    # A product adds up the blocks' rows without the sort that summing duplicates would take.
    owner = np.concatenate(owners)
    each = np.arange(len(owner) + 1, dtype=np.int32)
    adding = sparse.csc_array((np.ones(len(owner)), owner, each), (graph.n, len(owner)))
    return Alignment(graph, weights.values, M=adding.tocsr() @ sparse.vstack(rows, format="csr"))


def alignment_spectrum(M: sparse.csr_array, group_of: Integers, axes: int) -> Spectrum:
    n, zero = M.shape[0], _ZERO * M.diagonal().mean()
    values, vectors = bottom_eigenpairs(M, np.ones(n), axes, shift=5 * zero, zero=zero)
    return oriented_spectrum(values, vectors.T * np.sqrt(n), axes, zero)


def _require_room(n: int, k: int) -> None:
    if n * k * k > MAX_LOCAL_CELLS:
        raise SettingError(
            f"Modified LLE takes k up to {int((MAX_LOCAL_CELLS / n) ** 0.5):,} for {n:,} rows, "
            f"not {k:,}: it holds k × k numbers for each. Lower k, or fit a sample."
        )


def _local_axes(offsets: Floats) -> tuple[Floats, Floats, Mask]:
    """The eigenvectors of each local Gram matrix, largest first, and how flat it is after each.

    Ratio j is the sum of the eigenvalues after the first j + 1, over the sum of those. Step j
    says whether the eigenvalues fall there, or are tied.
    """
    batch, k, features = offsets.shape
    values = np.zeros((batch, k))
    if features < k:
        axes, singular, _ = np.linalg.svd(offsets, full_matrices=False)
        values[:, :features] = singular**2
    else:
        ascending, axes = np.linalg.eigh(offsets @ offsets.transpose(0, 2, 1))
        values, axes = ascending[:, ::-1], axes[:, :, ::-1]
    values[values < _LOCAL_ZERO * values.sum(axis=1, keepdims=True)] = 0
    after = np.cumsum(values[:, :0:-1], axis=1)[:, ::-1]
    ratios = after / np.maximum(np.cumsum(values[:, :-1], axis=1), np.finfo(float).tiny)
    return axes, ratios, values[:, 1:] < values[:, :-1] * (1 - _TIED)


def _vector_counts(flat: Mask, steps: Mask) -> Integers:
    """How many weight vectors each point gets: one for each flat direction, and at least one.

    Tied directions are taken all or none, since a choice among them would be arbitrary.
    """
    k = flat.shape[1] + 1
    counts = np.arange(k - 1, 0, -1)
    most = np.where(flat & steps, counts, 0).max(axis=1)
    return np.maximum(most, np.where(steps, counts, k).min(axis=1))


def _local_blocks(axes: Floats, count: Integers, weights: Floats) -> Floats:
    """Each point's term of M, over the point itself and then its neighbours.

    The paper's s weight vectors are the columns of VH + (1 − α)w1ᵀ, where V holds the s flattest
    eigenvectors, α = ‖Vᵀ1‖/√s, and a reflection H makes each column sum to 1. H drops out of M:
    with P = VVᵀ and u = P1/(αs), the vectors have the mean u + (1 − α)w, and the scatter P − suuᵀ.
    """
    batch, k = weights.shape
    s = count[:, None].astype(float)
    tangent = axes * (np.arange(axes.shape[2]) < k - s)[:, None]
    P = np.eye(k) - tangent @ tangent.transpose(0, 2, 1)
    sums = P.sum(axis=2)
    alpha = np.linalg.norm(sums, axis=1, keepdims=True) / np.sqrt(s)
    u = sums / (np.where(alpha > np.sqrt(_LOCAL_ZERO), alpha, np.inf) * s)
    error = np.column_stack([np.ones(batch), -u - (1 - u.sum(axis=1, keepdims=True)) * weights])
    blocks: Floats = (s * error)[:, :, None] * error[:, None]
    blocks[:, 1:, 1:] += P - (s * u)[:, :, None] * u[:, None]
    return blocks
