"""LPP's last step on a flat cloud, where a projection is just an angle."""

from functools import cache
from typing import Any

import numpy as np

from manifold_core import textbook
from manifold_core.arrays import Floats
from manifold_core.methods.external.scikit_learn import PCA
from manifold_core.ui.figures import theme
from manifold_core.ui.lesson.drawing import QuotedValues

_SIZE, _K, _TILT = 140, 12, np.radians(25)


@cache
def two_bands() -> Floats:
    """Two long bands, side by side. The even rows are one and the odd rows the other."""
    random = np.random.RandomState(1)
    along = random.uniform(-4.2, 4.2, _SIZE)
    across = 3 * (np.arange(_SIZE) % 2 - 0.5) + 0.07 * random.randn(_SIZE)
    turned = (along + 1j * across) * np.exp(1j * _TILT)
    return np.column_stack([turned.real, turned.imag])


@cache
def fitted() -> tuple[textbook.Steps, PCA]:
    return textbook.steps(two_bands(), "lpp", _K), PCA().fit(two_bands())


def degrees(direction: Floats) -> float:
    return float(np.degrees(np.arctan2(direction[1], direction[0])) % 180)


@cache
def view() -> dict[str, Any]:
    """The data of assets/turning.js, whose curves are quadratic forms of these matrices."""
    lpp, pca = fitted()
    Z = lpp["Z"]
    return {
        "points": Z.tolist(),
        "colours": [(theme.GREEN, theme.PINK)[row % 2] for row in range(len(Z))],
        "edges": np.argwhere(np.triu(lpp["W"])).tolist(),
        "stretch": lpp["P"].tolist(),
        "spread": lpp["Q"].tolist(),
        "covariance": np.cov(Z.T).tolist(),
        "lpp": {"angle": degrees(lpp["eigenvectors"][:, 0]), "colour": theme.ORANGE},
        "pca": {"angle": degrees(pca.components_[0]), "colour": theme.BLUE},
    }


def quoted_values() -> QuotedValues:
    lpp, pca = fitted()
    return {
        "k": _K,
        "lpp_angle": degrees(lpp["eigenvectors"][:, 0]),
        "pca_angle": degrees(pca.components_[0]),
        "lowest": lpp["eigenvalues"][0],
        "highest": lpp["eigenvalues"][1],
    }
