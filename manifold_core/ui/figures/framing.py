"""Which part of space a picture shows, so that a few far points do not squeeze the others."""

import numpy as np
from scipy.spatial import KDTree

from manifold_core.arrays import Floats, Mask
from manifold_core.scores.assess import in_view, span_of
from manifold_core.scores.quality import MARK

# A far point within this share of the picture's width of an ordinary point would look ordinary.
_AMONG = 0.1


def at_the_edge(coordinates: Floats, far: Mask) -> Mask:
    """The `far` points that are drawn at the picture's edge, and not in their own places.

    They are those out of view, and those that the picture would hide among the ordinary points.
    """
    if not far.any() or far.all():
        return np.zeros(len(far), dtype=bool)
    # The ordinary points cover their marks too, even where they all lie on one spot.
    mark = MARK * span_of(coordinates, far)
    low, span = coordinates[~far].min(axis=0) - mark, np.ptp(coordinates[~far], axis=0) + 2 * mark
    shares = (coordinates - low) / span
    among = far & ((shares >= 0) & (shares <= 1)).all(axis=1)
    among[among] = KDTree(shares[~far]).query(shares[among])[0] < _AMONG
    return among | ~in_view(coordinates, far)


def padded(low: Floats, high: Floats, share: float = 0.05) -> Floats:
    """A box with a margin, as a row (from, to) for each axis. No row has zero width."""
    widths = np.where(high > low, high - low, float((high - low).max()) or 1.0)
    margin = np.maximum(share * widths, 1e-12 * np.abs(low))
    return np.column_stack([low - margin, high + margin])
