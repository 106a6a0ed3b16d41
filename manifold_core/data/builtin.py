"""The data sets that need no file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import RandomState

from manifold_core.data.dataset import Dataset
from manifold_core.data.generated import branching_cells, rotating_shape, surfaces
from manifold_core.errors import DataError

DEFAULT_SIZE, DEFAULT_SEED = 2000, 0
MIN_SIZE = 20


@dataclass(frozen=True)
class Builtin:
    title: str
    summary: str
    make: Callable[..., Dataset]
    max_size: int | None = None
    """Set for generated sets, which take a size, a noise level and a seed."""


def _surface(
    shape: Callable[[int, RandomState], surfaces.Surface],
    name: str,
    size: int,
    noise: float,
    random: RandomState,
) -> Dataset:
    surface = shape(size, random)
    return Dataset(
        name=name,
        X=surface.points + noise * random.randn(size, 3),
        feature_names=["x", "y", "z"],
        sample_names=_numbers(size),
        labels=None if surface.classes is None else np.array(["A", "B", "C"])[surface.classes],
        label_name=None if surface.classes is None else "Class",
        truth=surface.truth,
        truth_names=surface.truth_names,
        intrinsic=surface.intrinsic,
    )


def _turning_shape(name: str, size: int, noise: float, random: RandomState) -> Dataset:
    angles = 2 * np.pi * (random.permutation(size) + random.rand(size)) / size
    pictures = rotating_shape.turned_pictures(angles)
    return _pictures(
        name,
        pictures + 0.2 * noise * random.randn(*pictures.shape),
        rotating_shape.SIDE,
        truth=np.column_stack([np.cos(angles), np.sin(angles)]),
        truth_names=("Cosine of the angle", "Sine of the angle"),
    )


def _cells(name: str, size: int, noise: float, random: RandomState) -> Dataset:
    import pandas as pd

    cells = branching_cells.branching_cells(size, random)
    X = cells.expression + 0.5 * noise * random.randn(*cells.expression.shape)
    table = pd.DataFrame(X, columns=branching_cells.GENES, copy=False)
    return Dataset(
        name=name,
        X=X,
        feature_names=list(branching_cells.GENES),
        sample_names=[f"cell {number}" for number in _numbers(size)],
        labels=cells.types,
        label_name="Cell type",
        table=table.assign(**{"Cell type": cells.types, "Pseudotime": cells.pseudotime}),
    )


def _digits(name: str) -> Dataset:
    from sklearn.datasets import load_digits

    X, digit = load_digits(return_X_y=True)
    return _pictures(name, X, 8, labels=digit, label_name="Digit")


def _olivetti(name: str, download: bool = False) -> Dataset:
    from sklearn.datasets import fetch_olivetti_faces

    try:
        X, person = fetch_olivetti_faces(return_X_y=True, download_if_missing=download, n_retries=1)
    except OSError as error:
        raise DataError(
            "The Olivetti faces could not be downloaded. Check that this computer is online."
            if download
            else "The Olivetti faces are not on this computer yet."
        ) from error
    return _pictures(name, X, 64, labels=person + 1, label_name="Person")


def _wine(name: str) -> Dataset:
    from sklearn.datasets import load_wine

    wine = load_wine()
    return Dataset(
        name=name,
        X=wine.data,
        feature_names=list(wine.feature_names),
        sample_names=_numbers(len(wine.data)),
        labels=wine.target + 1,
        label_name="Cultivar",
        mixed_units=True,
    )


def _pictures(name: str, X: np.ndarray, side: int, **known: object) -> Dataset:
    return Dataset(
        name=name,
        X=X.astype(np.float64),
        feature_names=[f"pixel {row},{column}" for row, column in np.ndindex(side, side)],
        sample_names=_numbers(len(X)),
        images=np.arange(side * side).reshape(side, side),
        **known,  # type: ignore[arg-type]
    )


def _numbers(count: int) -> list[str]:
    return list(map(str, range(1, count + 1)))


def _generated(
    title: str, summary: str, shape: Callable[[int, RandomState], surfaces.Surface]
) -> Builtin:
    return Builtin(title, summary, partial(_surface, shape), max_size=1_000_000)


BUILTINS = {
    "swiss-roll": _generated("Swiss roll", "A flat sheet, rolled up.", surfaces.swiss_roll),
    "holed-roll": _generated(
        "Swiss roll with a hole", "The roll with a rectangle cut out.", surfaces.holed_roll
    ),
    "s-curve": _generated("S-curve", "A flat sheet, bent into an S.", surfaces.s_curve),
    "twin-peaks": _generated(
        "Twin peaks", "A sheet stretched over hills and dips.", surfaces.twin_peaks
    ),
    "helix": _generated("Helix", "A line, coiled: one true dimension.", surfaces.helix),
    "punctured-sphere": _generated(
        "Punctured sphere", "A bowl, which flattens only by stretching.", surfaces.punctured_sphere
    ),
    "closed-sphere": _generated(
        "Closed sphere", "No flat map keeps all its neighbours.", surfaces.closed_sphere
    ),
    "uneven-roll": _generated(
        "Unevenly sampled roll", "Crowded inside, sparse outside.", surfaces.uneven_roll
    ),
    "clusters": _generated(
        "Separate clusters", "Three patches that no small k joins.", surfaces.clusters
    ),
    "two-layers": _generated(
        "Two layers", "Two classes that LPP keeps apart and PCA merges.", surfaces.two_layers
    ),
    "turning-shape": Builtin(
        "Turning shape", "Pictures of an F at every angle.", _turning_shape, max_size=10_000
    ),
    "cells": Builtin(
        "Branching cells",
        "Made-up expression of 200 genes in cells that mature along branching paths.",
        _cells,
        max_size=50_000,
    ),
    "digits": Builtin("Digits", "1,797 handwritten digits of 8 × 8 pixels (UCI).", _digits),
    "wine": Builtin("Wine", "13 measurements of 178 Italian wines (UCI).", _wine),
    "olivetti": Builtin(
        "Olivetti faces", "400 photographs of 40 people (AT&T Laboratories Cambridge).", _olivetti
    ),
}


def builtin(
    name: str, size: int = DEFAULT_SIZE, noise: float = 0.0, seed: int = DEFAULT_SEED
) -> Dataset:
    """A data set that needs no file.

    Parameters
    ----------
    name : a key of `BUILTINS`, such as "swiss-roll", "digits" or "wine".
    size : how many samples a generated set has.
    noise : how much Gaussian noise is added to a generated set.
    seed : the same seed always generates the same set.

    Examples
    --------
    >>> roll = builtin("swiss-roll", size=500)
    >>> roll.X.shape, roll.truth.shape
    ((500, 3), (500, 2))
    """
    if name not in BUILTINS:
        raise DataError(f"There is no built-in set {name!r}. Choose from {', '.join(BUILTINS)}.")
    entry = BUILTINS[name]
    if entry.max_size is None:
        return entry.make(entry.title)
    if not MIN_SIZE <= size <= entry.max_size:
        raise DataError(f"The size of {name} must be between {MIN_SIZE} and {entry.max_size:,}.")
    if not (0 <= noise < np.inf and 0 <= seed < 2**32):
        raise DataError("The noise must be at least 0, and the seed between 0 and 4,294,967,295.")
    # RandomState's streams are frozen across NumPy releases; Generator's are not.
    return replace(entry.make(entry.title, size, noise, RandomState(seed)), noise=noise, seed=seed)


def download_olivetti() -> None:
    """Fetch the faces into scikit-learn's data folder: the only outside request ever made."""
    _olivetti("", download=True)
