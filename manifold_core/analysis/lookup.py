"""Finding a name among many, and the samples nearest to one."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from manifold_core.arrays import Floats, Integers


def matching(names: Sequence[str], query: str) -> list[int]:
    """The indices of the names that contain `query`, ignoring case.

    An exact match comes first, then names that begin with it, and then the rest, shortest first.
    """
    wanted = query.strip().casefold()
    if not wanted:
        return list(range(len(names)))
    found = [
        (place, folded) for place, name in enumerate(names) if wanted in (folded := name.casefold())
    ]
    found.sort(
        key=lambda one: (names[one[0]] != query.strip(), not one[1].startswith(wanted), len(one[1]))
    )
    return [place for place, _ in found]


def nearest_rows(X: Floats, row: int, count: int, metric: str = "euclidean") -> Integers:
    """The `count` other rows that are nearest to one, nearest first."""
    distances = X[row] if metric == "precomputed" else cdist(X[[row]], X, metric)[0]
    order = np.argsort(distances, kind="stable")[: count + 1]
    return order[order != row][:count]
