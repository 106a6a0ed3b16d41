"""Lays a weighted graph out under t-SNE's objective: edges attract, and all points repel."""

from functools import cache
from importlib.util import find_spec

import numpy as np
from scipy import sparse

from manifold_core.arrays import Floats
from manifold_core.errors import SettingError
from manifold_core.runtime.progress import report

# t-SNE's approximations of the repulsion grow too slow in more dimensions.
MAX_AXES = 3
NOT_INSTALLED = "Spread needs the package openTSNE, which is not installed."
# As in t-SNE, the first steps exaggerate attraction, so that clusters form before they are refined.
_EARLY_EXAGGERATION, _EARLY_STEPS, _STEPS = 4.0, 100, 300
_REPORT_EVERY = 5
# Above this many points, interpolating the repulsion on a grid is faster than a tree.
_TREE_POINTS = 8000


@cache
def is_installed() -> bool:
    return find_spec("openTSNE") is not None


def repelled(weights: sparse.csr_array, start: Floats, exaggeration: float, seed: int) -> Floats:
    """The layout that is reached from `start`, with attraction multiplied by `exaggeration`.

    The affinities are |W| with each row scaled to sum to 1, plus their transpose.
    """
    try:
        from openTSNE import TSNEEmbedding
        from openTSNE.affinity import PrecomputedAffinities
    except ImportError as error:
        raise SettingError(NOT_INSTALLED) from error

    pull = abs(weights)
    pull = sparse.diags_array(1 / np.maximum(pull.sum(axis=1), 1e-300)) @ pull
    affinities = sparse.csr_matrix(pull + pull.T)
    affinities.indices = affinities.indices.astype(np.int32)
    affinities.indptr = affinities.indptr.astype(np.int32)

    # Points that coincide would feel the same forces for ever, so each is nudged.
    start = (start - start.mean(axis=0)) / (start.std(axis=0).max() or 1.0)
    start = start + 0.01 * np.random.RandomState(seed).standard_normal(start.shape)
    on_grid = len(start) > _TREE_POINTS and start.shape[1] < 3
    layout = TSNEEmbedding(
        1e-2 * start,
        PrecomputedAffinities(affinities),
        negative_gradient_method="fft" if on_grid else "bh",
        callbacks_every_iters=_REPORT_EVERY,
    )

    def descend(steps: int, before: int, attraction: float) -> None:
        def progress(step: int, *_: object) -> None:
            report("Spreading the points", (before + step) / (_EARLY_STEPS + _STEPS))

        layout.optimize(steps, inplace=True, exaggeration=attraction, callbacks=progress)

    descend(_EARLY_STEPS, 0, max(exaggeration, _EARLY_EXAGGERATION))
    descend(_STEPS, _EARLY_STEPS, exaggeration)
    return np.array(layout)
