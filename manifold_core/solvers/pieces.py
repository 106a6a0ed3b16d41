"""Free coordinates for a graph in pieces: each piece by itself, then side by side."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from manifold_core.arrays import Floats, Integers
from manifold_core.graph.brute_force import Points
from manifold_core.graph.ties import tie_ranks
from manifold_core.runtime.progress import report
from manifold_core.solvers.layout import between_pieces, set_out
from manifold_core.solvers.spectrum import Spectrum, orientation, whole_runs


@dataclass(frozen=True)
class PieceSpectra:
    """The members and the spectrum of each piece, largest piece first."""

    members: list[Integers]
    spectra: list[Spectrum]

    def serves(self, axes: int) -> bool:
        return all(spectrum.serves(axes) for spectrum in self.spectra)

    def coordinates(self, axes: int, points: Points, *, table: bool = False) -> Floats:
        """The pieces, set out as they lie among `points`.

        A piece's area goes with its size. All axes share one scale, so pieces keep their
        proportions; it gives the first two a mean variance of 1. With `table`, `points` are
        their distances.
        """
        ranks = tie_ranks(points, table=table)
        pieces = [
            (members[order], _block(spectrum, order, axes))
            for members, spectrum in zip(self.members, self.spectra, strict=True)
            for order in [np.argsort(ranks[members])]
        ]
        pieces.sort(key=lambda piece: (-len(piece[0]), ranks[piece[0][0]]))
        radii = np.array([np.linalg.norm(block[:, :2], axis=1).max() for _, block in pieces])
        distances = between_pieces(points, [rows for rows, _ in pieces], table=table)
        centres = set_out(distances, np.maximum(radii, 1), min(axes, 2))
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
    """A piece's rows in `order`, which also fixes its signs, with a variance of its size.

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
