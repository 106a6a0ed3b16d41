"""Opens a version-1 link to Modified LLE the way round that it was.

Version 1 drew scikit-learn's fit, whose signs follow no rule, and `flip` counted from those.
"""

from dataclasses import replace

import numpy as np

from manifold_core.analysis.sweep import Sweep
from manifold_core.arrays import Floats
from manifold_core.pipeline import Prepared, Result, embed
from manifold_core.scores.align import sign_flips

# Version 1 drew nothing beyond these, and so has no orientation to keep.
_MOST_ROWS, _MOST_ROWS_OF_FEW_FEATURES, _FEW_FEATURES = 5000, 10_000, 5
_MOST_LOCAL_CELLS = 20_000_000


def version_1_signs(result: Result) -> Floats:
    """+1 or −1 for each axis of a Modified LLE, to turn it as scikit-learn's lies."""
    from sklearn.manifold import LocallyLinearEmbedding

    point_set, k = result.prepared.point_set(), result.settings.n_neighbors
    (n, features), d = point_set.points.shape, result.settings.n_components
    most = _MOST_ROWS_OF_FEW_FEATURES if features <= _FEW_FEATURES else _MOST_ROWS
    if n > most or n * k * k > _MOST_LOCAL_CELLS or point_set.metric != "euclidean":
        return np.ones(d)
    library = LocallyLinearEmbedding(
        n_neighbors=k, n_components=d, method="modified", random_state=0
    )
    try:
        old = library.fit_transform(point_set.points)
    except (ValueError, RuntimeError):
        return np.ones(d)
    return sign_flips(result.coordinates[point_set.in_table.rows], old)


def version_1_sweep(prepared: Prepared, swept: Sweep) -> Floats:
    """The signs for Modified LLE's frames, all of which are turned onto that of the best recall."""
    frames = [
        (replace(track.settings, n_neighbors=k), frame)
        for track in swept.tracks
        for k, frame in zip(swept.ks, track.frames, strict=True)
        if track.settings.method == "mlle" and not isinstance(frame, str)
    ]
    if not frames:
        return np.ones(0)
    settings, best = max(frames, key=lambda pair: pair[1].scores.recall)
    result = embed(replace(prepared, sample=prepared.sample or 0), settings)
    old = result.flipped(version_1_signs(result)).coordinates
    return sign_flips(best.coordinates, old[swept.rows])
