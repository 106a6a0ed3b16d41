"""What sets one group of samples apart from another.

The effect size is the difference of the means in standard deviations, Cohen's d with both
groups counted alike: (m₁ − m₂) / √((s₁² + s₂²) / 2). There is no p-value, because a group that
was picked from a picture of the same data is bound to differ from the rest.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from manifold_core.arrays import Floats, Integers, Mask, chunks
from manifold_core.data.dataset import Dataset, Features
from manifold_core.errors import SettingError

_BLOCK_CELLS = 1 << 16
# Gene tables may hold values like 1e-200 for zero. Their squares underflow, so the variance would
# be 0 and the effect infinite. Differences below this therefore count as none.
_SMALLEST = 1e-140


@dataclass(frozen=True, eq=False)
class Contrast:
    """Each feature in two groups of rows. Blank cells that were filled for the fit do not count."""

    features: Features
    groups: tuple[Integers, Integers]
    means: Floats
    """One row for each group."""
    effects: Floats
    """Positive where the first group is higher; infinite if both are constant, and differ."""
    log: bool
    """Whether the values are log(1 + x)."""
    blank: Mask | None

    def strongest(self, count: int, sign: int) -> Integers:
        """The features that are most clearly higher (sign 1) or lower (−1) in the first group."""
        order = self._order(sign)[:count]
        return order[sign * self.effects[order] > 0]

    def values(self, feature: int) -> list[Floats]:
        """One feature's values in each group."""
        values = column_of(self.features, feature)
        known = np.isfinite(values) if self.blank is None else ~self.blank[:, feature]
        chosen = [values[rows[known[rows]]] for rows in self.groups]
        return [np.log1p(some) for some in chosen] if self.log else chosen

    def table(self) -> pd.DataFrame:
        """Every feature, from the most raised to the most lowered."""
        mean = "Mean of log(1+x)" if self.log else "Mean"
        columns = {
            "Feature": self.features.names,
            "Effect size": self.effects,
            f"{mean} in the selection": self.means[0],
            f"{mean} in the others": self.means[1],
        }
        return pd.DataFrame(columns).iloc[self._order(1)].reset_index(drop=True)

    def _order(self, sign: int) -> Integers:
        return np.lexsort((sign * (self.means[1] - self.means[0]), -sign * self.effects))


def contrast(
    dataset: Dataset, rows: Integers, others: Integers | None = None, log: bool = False
) -> Contrast:
    """Compare two groups of rows, feature by feature.

    The features are all the file's genes, also where X holds only some, or a reduction of them.

    Parameters
    ----------
    dataset : the data.
    rows : the first group, as row numbers of X.
    others : the second group, by default all the rest. A row in both counts only in `rows`.
    log : compare log(1 + x), provided that no value is −1 or less.

    Examples
    --------
    >>> from manifold_core.data.builtin import builtin
    >>> wine = builtin("wine")
    >>> contrast(wine, np.arange(59)).table()["Feature"][0].lower()
    'proline'
    """
    rows = np.unique(rows)
    others = np.setdiff1d(np.arange(len(dataset.X)) if others is None else others, rows)
    if not len(rows) or not len(others):
        raise SettingError("No rows are left to compare the selection with.")
    features = dataset.all_features or Features(dataset.feature_names, dataset.X)
    blank = None if dataset.all_features else dataset.filled
    log = log and bool(features.values.min() > -1)
    with np.errstate(divide="ignore", invalid="ignore"):
        means, variances = np.stack(
            [_moments(features.values, group, blank, log) for group in (rows, others)], axis=1
        )
        difference = means[0] - means[1]
        # Rounding alone can make the means of a constant feature differ, and that must not count.
        differs = np.abs(difference) > np.maximum(1e-13 * np.abs(means).max(axis=0), _SMALLEST)
        effects = np.where(differs, difference / np.sqrt(variances.mean(axis=0)), 0.0)
    return Contrast(features, (rows, others), means, effects, log, blank)


def column_of(features: Features, index: int) -> Floats:
    column = features.values[:, [index]]
    return np.asarray(column.toarray() if sparse.issparse(column) else column, dtype=float).ravel()


def _moments(values: Any, rows: Integers, blank: Mask | None, log: bool) -> Floats:
    """Each column's mean and sample variance, in one pass and with no copy of the whole."""
    if sparse.issparse(values):
        return _sparse_moments(values, rows, log)
    width = values.shape[1]
    count, total, squares = np.zeros((3, width))
    origin = None
    for part in chunks(len(rows), width, _BLOCK_CELLS):
        block = values[rows[part]].astype(float, copy=False)
        if log:
            np.log1p(block, out=block)
        if origin is None:
            # Sums about one of the rows lose no digits to a large offset.
            origin = np.nan_to_num(block[0], posinf=0, neginf=0)
        block -= origin
        missing = ~np.isfinite(block) if blank is None else blank[rows[part]]
        if missing.any():
            block[missing] = 0
            count -= missing.sum(axis=0)
        count += len(block)
        total += block.sum(axis=0)
        squares += np.einsum("ij,ij->j", block, block)
    scatter = np.maximum(squares - total**2 / count, 0)
    return np.array([origin + total / count, scatter / np.maximum(count - 1, 1)])


def _sparse_moments(values: sparse.csr_array, rows: Integers, log: bool) -> Floats:
    count, width = len(rows), values.shape[1]
    total, squares = np.zeros((2, width))
    for part in chunks(count, values.nnz // values.shape[0], 1 << 22):
        block = values[rows[part]]
        stored = np.log1p(block.data, dtype=float) if log else block.data.astype(float)
        total += np.bincount(block.indices, stored, width)
        squares += np.bincount(block.indices, stored**2, width)
    scatter = np.maximum(squares - total**2 / count, 0)
    return np.array([total / count, scatter / max(count - 1, 1)])
