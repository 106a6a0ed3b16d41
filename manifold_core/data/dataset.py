"""The data set that every page, method and export works on."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.data.options import ReadOptions

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Features:
    """Named measurements of the samples, such as every gene of a file."""

    names: list[str]
    values: Any
    """One row for each sample: an array, or a SciPy `csr_array` that may be too large to fill."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples in the rows of `X`, with all else that is known about them."""

    name: str
    X: Floats
    """Finite float64, unscaled."""
    feature_names: list[str]
    sample_names: list[str]
    labels: NDArray[Any] | None = None
    label_name: str | None = None
    notes: list[str] = field(default_factory=list)
    truth: Floats | None = None
    """Generated sets: each sample's coordinates on the manifold."""
    truth_names: tuple[str, ...] = ()
    intrinsic: Floats | None = None
    """Coordinates in which distances follow the manifold, where those of `truth` do not."""
    images: NDArray[np.integer[Any]] | None = None
    """Image data: for each pixel of the upright picture, its column in X.

    The shape is (height, width), or (height, width, 3) in colour, so `X[i][images]` is
    picture i whatever order the file stored its pixels in.
    """
    filled: Mask | None = None
    """The cells of X that were blank in the file, where there were any."""
    table: "pd.DataFrame | None" = None
    """Files: the original columns, with one row per sample of the file, left-out rows too."""
    kept: Integers | None = None
    """The rows of `table` that X holds, where some were left out."""
    mixed_units: bool = False
    """Whether the features are on different scales, so that standardising is the default."""
    named_features: bool = True
    """False where the file had no column names, so that further rows match by position."""
    read_options: ReadOptions | None = None
    """Files: every decision made in reading, so that it can be repeated."""
    noise: float | None = None
    seed: int | None = None
    """Generated sets: what they were drawn with."""
    distances: bool = False
    """Whether X is a square table of the distances among the samples."""
    all_features: Features | None = None
    """Where X holds only some of a file's genes, or a reduction of them: all of them."""
    embeddings: dict[str, Floats] = field(default_factory=dict)
    """Coordinates that came with the file, such as `X_umap`, with a row for each row of X."""
    h5ad: bytes | None = field(default=None, repr=False)
    """AnnData files: the file itself, whose cells are the rows of `table`."""
    read_verbatim: "Callable[[], pd.DataFrame] | None" = field(default=None, repr=False)

    def as_written(self) -> "pd.DataFrame | None":
        """`table`, with the cells of a text file as text, spelled as they are in the file."""
        return self.read_verbatim() if self.read_verbatim else self.table

    def without_file(self) -> "Dataset":
        """Without the parts that only pages and downloads read, so that it is light to send."""
        return replace(self, table=None, all_features=None, h5ad=None, read_verbatim=None)
