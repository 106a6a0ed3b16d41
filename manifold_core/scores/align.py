"""Keeps successive pictures from flipping."""

from collections.abc import Sequence

import numpy as np

from manifold_core.arrays import Floats


def sign_flips(coordinates: Floats, reference: Floats) -> Floats:
    """+1 or −1 for each axis, to agree with `reference`. Axis i stays eigenvector i."""
    shared = min(coordinates.shape[1], reference.shape[1])
    centred = reference[:, :shared] - reference[:, :shared].mean(axis=0)
    signs = np.ones(coordinates.shape[1])
    signs[:shared][np.einsum("ij,ij->j", coordinates[:, :shared], centred) < 0] = -1
    return signs


def mirroring(axes: Sequence[int], d: int) -> Floats:
    """The signs that mirror these of `d` axes, counted from 1."""
    return np.where(np.isin(np.arange(d) + 1, axes), -1.0, 1.0)


def procrustes(coordinates: Floats, reference: Floats) -> tuple[Floats, float]:
    """The rotation or reflection that best lays one picture on another, and what then differs.

    The difference ignores size and position: 0 for the same shape, 1 for unrelated ones.
    """
    moving, fixed = coordinates - coordinates.mean(axis=0), reference - reference.mean(axis=0)
    left, overlap, right = np.linalg.svd(moving.T @ fixed)
    size = float(np.sum(moving**2) * np.sum(fixed**2))
    return left @ right, max(0.0, 1 - float(overlap.sum()) ** 2 / size) if size else 0.0
