"""Small histograms of one feature in two groups of rows."""

from collections.abc import Sequence

import numpy as np

from manifold_core.arrays import Floats
from manifold_core.ui.figures import theme

INKS = (theme.ORANGE, theme.GREY)
"""Of the selection, and of what it is compared with."""
_BINS = 20


def histograms(groups: Sequence[Floats]) -> tuple[Floats, float, float]:
    """Each group's share in each bin, and the two ends. The end bins take the outer 1% too."""
    ends = np.array([np.quantile(values, [0.01, 0.99], method="nearest") for values in groups])
    low, high = ends.min(), ends.max()
    if low == high:
        low, high = min(map(np.min, groups)), max(map(np.max, groups))
    shares = []
    for values in groups:
        bins = np.clip((values - low) / ((high - low) or 1) * _BINS, 0, _BINS - 1).astype(int)
        shares.append(np.bincount(bins, minlength=_BINS) / len(values))
    return np.array(shares), float(low), float(high)


def distributions_svg(groups: Sequence[Floats]) -> str:
    """Two histograms on one axis, each as high as the other, the first in front.

    Heights are square roots, since a gene's many zeros would flatten all its other values.
    """
    shares, low, high = histograms(groups)
    paths = []
    for heights, ink in zip(np.sqrt(shares / shares.max(axis=1, keepdims=True)), INKS, strict=True):
        steps = "".join(f"V{1 - height:.2f}h1" for height in heights)
        paths.append(f'<path d="M0 1{steps}V1z" fill="{ink}" fill-opacity="0.72"/>')
    means = " against ".join(f"{values.mean():.3g}" for values in groups)
    return (
        f'<svg viewBox="0 0 {_BINS} 1" preserveAspectRatio="none" role="img">'
        f"<title>Mean {means}. The axis runs from {low:.3g} to {high:.3g}.</title>"
        f"{''.join(reversed(paths))}</svg>"
    )
