"""Free coordinates for a graph in pieces.

Each piece is solved by itself. The pieces are then laid out clearly apart, with those that are
near in the data near each other.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from manifold_core.arrays import Floats, Integers
from manifold_core.graph.brute_force import Points, centred_on, squared_norms
from manifold_core.graph.ties import tie_ranks
from manifold_core.runtime.progress import report
from manifold_core.solvers.eigen import tied_runs
from manifold_core.solvers.spectrum import Spectrum, orientation, whole_runs

CLEARANCE = 1.4
"""Two pieces' centres are at least this many times the sum of their radii apart."""
# The layout aims this much further, so that rounding cannot decide whether two pieces are clear.
_SLACK = 1.05
# Stress majorisation needs all pairs of pieces. Beyond this many, only the largest are measured to.
_MOST_FOR_ALL_PAIRS, _STRESS_STEPS = 200, 60
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


@dataclass(frozen=True)
class PieceSpectra:
    """The members and the spectrum of each piece, largest piece first."""

    members: list[Integers]
    spectra: list[Spectrum]

    def serves(self, axes: int) -> bool:
        return all(spectrum.serves(axes) for spectrum in self.spectra)

    def coordinates(self, axes: int, points: Points, *, table: bool = False) -> Floats:
        """The coordinates of all points, with the pieces arranged as they lie among `points`.

        A piece's area is proportional to its size. All axes share one scale, so that pieces keep
        their proportions, and the first two have a mean variance of 1. With `table`, `points` is
        a table of distances.
        """
        ranks = tie_ranks(points, table=table)
        pieces = [
            (members[order], _block(spectrum, order, axes))
            for members, spectrum in zip(self.members, self.spectra, strict=True)
            for order in [np.argsort(ranks[members])]
        ]
        pieces.sort(key=lambda piece: (-len(piece[0]), ranks[piece[0][0]]))
        radii = np.array([np.linalg.norm(block[:, :2], axis=1).max() for _, block in pieces])
        distances = _piece_distances(points, [rows for rows, _ in pieces], table=table)
        centres = _piece_centres(distances, np.maximum(radii, 1), min(axes, 2))
        laid_out = np.empty((len(ranks), axes))
        for (rows, block), centre in zip(pieces, centres, strict=True):
            block[:, :2] += centre
            laid_out[rows] = block
        laid_out -= laid_out.mean(axis=0)
        return laid_out / np.sqrt(laid_out[:, :2].var(axis=0).mean())


def solve_pieces(
    weights: sparse.csr_array,
    piece_of: Integers,
    solve: Callable[[sparse.csr_array, Integers], Spectrum],
) -> PieceSpectra:
    """Call `solve` with the weights and the members of each piece."""
    order = np.argsort(piece_of, kind="stable")
    ends = np.cumsum(np.bincount(piece_of))
    grouped = weights[order][:, order]
    members: list[Integers] = []
    spectra = []
    for start, end in zip([0, *ends[:-1]], ends, strict=True):
        report("Embedding each piece", start / len(order))
        members.append(order[start:end].copy())
        spectra.append(solve(grouped[start:end, start:end], members[-1]))
    return PieceSpectra(members, spectra)


def _block(spectrum: Spectrum, order: Integers, axes: int) -> Floats:
    """One piece's coordinates, with a variance equal to its size. `order` fixes rows and signs.

    A piece of m points has only m − 1 axes, and is flat along the others.
    """
    block, own = np.zeros((len(order), axes)), spectrum.vectors[order]
    if own.size:
        own = (own @ orientation(own, whole_runs(spectrum.values, own.shape[1], spectrum.zero)))[
            :, :axes
        ]
        own -= own.mean(axis=0)
        block[:, : own.shape[1]] = own * (len(own) / np.linalg.norm(own, axis=0))
    return block


def _piece_centres(distances: Floats, radii: Floats, axes: int) -> Floats:
    """The centre of each piece, on one or two axes, from `_piece_distances`."""
    # Each piece needs a disc of radius `room` to itself.
    count, room = len(radii), CLEARANCE * radii
    if count <= _MOST_FOR_ALL_PAIRS:
        wanted = _wanted_distances(distances, room)
        centres = _least_stress(_nudged(classical_scaling(wanted), room), wanted)
    else:
        # Only the order along each axis is kept, which spaces the pieces evenly.
        order = np.argsort(np.argsort(classical_scaling(distances), axis=0, kind="stable"), axis=0)
        centres = _nudged((order / count - 0.5) * np.sqrt(np.pi * room @ room), room)
    if axes == 2:
        return _pushed_apart(centres, room)
    in_line, line = np.argsort(centres[:, 0], kind="stable"), np.empty((count, 1))
    line[in_line, 0] = np.cumsum(2 * room[in_line]) - room[in_line]
    return line


def _piece_distances(points: Points, members: list[Integers], *, table: bool) -> Floats:
    """The distance from each piece to each of the largest ones, scaled to at most 1.

    It counts the difference of their means and that of their standard deviations. The second tells
    apart pieces with one centre, such as concentric rings.
    """
    sizes = np.array([len(rows) for rows in members])
    averaging = sparse.csr_array(
        (np.repeat(1 / sizes, sizes), np.concatenate(members), np.append(0, np.cumsum(sizes)))
    )
    first = slice(_MOST_FOR_ALL_PAIRS)
    if table:
        # Two pieces' mean squared distance is that of their means, plus both variances.
        averages = averaging @ np.square(points) @ averaging.T
        variances = averages.diagonal() / 2
        squared = averages[:, first] - np.add.outer(variances, variances[first])
    else:
        points = centred_on(points, points[members[0][:1]])
        means = averaging @ points
        norms = squared_norms(means)
        variances = np.maximum(averaging @ squared_norms(points) - norms, 0)
        squared = np.add.outer(norms, norms[first]) - 2 * means @ means[first].T
    deviations = np.sqrt(variances)
    squared = np.maximum(squared, 0) + np.subtract.outer(deviations, deviations[first]) ** 2
    np.fill_diagonal(squared, 0)
    return np.sqrt(squared / (squared.max() or 1.0))


def _wanted_distances(distances: Floats, room: Floats) -> Floats:
    """The input's distances, scaled so that a typical piece just clears its nearest.

    Long distances are compressed, since one far piece would otherwise shrink the rest to dots.
    """
    count, least = len(room), _SLACK * np.add.outer(room, room)
    closest = np.argmin(distances + np.diag(np.full(count, np.inf)), axis=1)
    pairs = np.arange(count), closest
    scaled = distances / max(np.median((distances / least)[pairs]), 1e-12 / room.max())
    long = 1.5 * np.sqrt(count) * least[pairs].mean()
    wanted = np.maximum(np.minimum(scaled, long * (2 - long / np.maximum(scaled, long))), least)
    np.fill_diagonal(wanted, 0)
    return wanted


def classical_scaling(distances: Floats) -> Floats:
    """Landmark MDS: two coordinates for each row, from its distances to the first rows."""
    known = distances.shape[1]
    products = distances**2 / -2
    products -= products[:known].mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(-products[:known])
    centres = np.zeros((len(distances), 2))
    axes = int((values < 1e-9 * values[0]).sum())
    if axes:
        found = products @ (vectors[:, :axes] / np.sqrt(-values[:axes]))
        runs = tied_runs(-1 / values[:axes], 0.0)
        centres[:, :axes] = (found @ orientation(found, runs))[:, :2]
    return centres


def _nudged(centres: Floats, room: Floats) -> Floats:
    """Move each centre a little in its own direction, so that equal ones can be pushed apart."""
    angle = _GOLDEN_ANGLE * np.arange(len(centres))
    return centres + 0.01 * room[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])


def _least_stress(centres: Floats, wanted: Floats) -> Floats:
    """Stress majorisation, with weights that favour the short distances."""
    identity = np.eye(len(centres))
    weights = (1 - identity) / (wanted + identity) ** 2
    weights /= weights.mean()
    # The constant makes the Laplacian invertible, and keeps the mean at the origin.
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)
    for _ in range(_STRESS_STEPS):
        pull = weights * wanted / (cdist(centres, centres) + identity)
        centres = inverse @ (pull.sum(axis=1)[:, None] * centres - pull @ centres)
    return centres


def _pushed_apart(centres: Floats, room: Floats) -> Floats:
    """Push overlapping discs apart. Each round also enlarges the layout, so the loop must end."""
    while True:
        report("Setting out the pieces")
        near = KDTree(centres).query_ball_point(centres, 2 * _SLACK * room)
        first = np.repeat(np.arange(len(near)), [len(found) for found in near])
        second = np.concatenate(near)
        # Each pair is taken once, from its larger disc, whose search is sure to find the other.
        once = (room[first] > room[second]) | (room[first] == room[second]) & (first < second)
        first, second = first[once], second[once]
        offsets, least = centres[second] - centres[first], room[first] + room[second]
        lengths = np.linalg.norm(offsets, axis=1)
        if (lengths >= least).all():
            return centres
        push = offsets * (np.maximum(_SLACK * least - lengths, 0) / lengths)[:, None]
        # The smaller disc gives way.
        yielding = (room[first] / least)[:, None]
        np.add.at(centres, second, yielding * push)
        np.add.at(centres, first, (yielding - 1) * push)
        centres *= 1.02
