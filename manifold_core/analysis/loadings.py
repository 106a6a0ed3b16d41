"""What a linear method's axes are made of."""

from dataclasses import replace

import numpy as np

from manifold_core.arrays import Floats
from manifold_core.data.prepare import Preparer
from manifold_core.pipeline import Prepared, Result, cached


def loadings(result: Result) -> Floats:
    """How far one standard deviation of each feature moves each axis; a row for each axis.

    A weight alone would be a thousand times larger for kilograms than for grams.
    """
    assert result.projection is not None
    return result.prepared.preparer.on_features(result.projection) * _standard_deviations(
        result.prepared
    )


@cached("standard deviations")
def _standard_deviations(prepared: Prepared) -> Floats:
    """Each prepared feature's standard deviation before PCA, without rows that hold a code."""
    steps, rows = prepared.preparer.preparation, prepared.X
    if steps.pca or steps.most_variable:
        every_feature = replace(steps, pca=None, most_variable=None)
        rows = Preparer(every_feature).fit_transform(prepared.dataset.X)
    return np.std(rows, axis=0, where=prepared.preparer.codes_[:, None] == 0)


def heaviest(weights: Floats, count: int) -> list[tuple[int, float]]:
    """The heaviest features, each with its signed weight as a share of the first one's."""
    sizes = np.abs(weights)
    top = np.argpartition(-sizes, min(count, len(sizes)) - 1)[:count]
    top = top[np.lexsort((top, -sizes[top]))]
    return [(int(at), float(weights[at] / (sizes.max() or 1))) for at in top]
