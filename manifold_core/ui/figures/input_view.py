"""Which rows are drawn, and the three axes along which the input is shown."""

from dataclasses import dataclass

import numpy as np

from manifold_core.arrays import Floats, Integers, Mask, seeded_sample
from manifold_core.data.prepare import principal_axes
from manifold_core.outliers import far_group
from manifold_core.pipeline import Prepared

MAX_DRAWN = 10_000


@dataclass(frozen=True)
class InputView:
    """The prepared data in at most three dimensions: `(X - centre) @ axes.T`."""

    coordinates: Floats
    names: list[str]
    axes: Floats
    centre: Floats
    projected: bool
    """Whether the axes are principal components of more than three dimensions."""
    far: Mask
    """The rows that lie far from all the rest. They choose neither the axes nor the ranges."""


def drawn_rows(prepared: Prepared, most: int = MAX_DRAWN) -> Integers:
    return seeded_sample(len(prepared.X), most)


def input_view(prepared: Prepared) -> InputView:
    return prepared.cache.get(("input view", prepared.key), lambda: _input_view(prepared))


def _input_view(prepared: Prepared) -> InputView:
    X, features = prepared.X, prepared.X.shape[1]
    far = far_group(X)
    if features <= 3:
        names = prepared.feature_names()
        return InputView(X, names, np.eye(features), np.zeros(features), False, far)
    drawn = drawn_rows(prepared)
    sample = X[drawn[~far[drawn]]]
    centre = sample.mean(axis=0)
    axes, shares = principal_axes(sample - centre, 3)
    names = [f"PC {i + 1} ({share:.0%})" for i, share in enumerate(shares)]
    return InputView(X @ axes.T - centre @ axes.T, names, axes, centre, True, far)
