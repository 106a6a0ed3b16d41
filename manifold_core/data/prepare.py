"""What is done to the numbers before a fit."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from manifold_core.arrays import Floats, Integers
from manifold_core.errors import DataError, SettingError
from manifold_core.graph.rows import find_codes, named_rows
from manifold_core.notes import remark
from manifold_core.pickling import Versioned
from manifold_core.rounding import constant_columns, null_directions


@dataclass(frozen=True)
class Preparation:
    """The steps before a fit. They run in the order of this list.

    Parameters
    ----------
    log : replace x by log(1 + x).
    unit_rows : scale each row to length 1.
    most_variable : keep this many features, those with the largest variance.
    standardise : give each feature the mean 0 and the variance 1.
    pca : keep this many principal components.

    Examples
    --------
    >>> Preparation(pca=30, log=True).described()
    ['log(1+x)', 'PCA to 30 components']
    """

    log: bool = False
    unit_rows: bool = False
    standardise: bool = False
    pca: int | None = None
    most_variable: int | None = None

    def __post_init__(self) -> None:
        for name in ("pca", "most_variable"):
            if (getattr(self, name) or 0) < 0:
                raise SettingError(f"{name} cannot be negative.")

    def described(self) -> list[str]:
        """A few words for each step in force, in order."""
        steps = {
            "log(1+x)": self.log,
            "unit-length rows": self.unit_rows,
            f"the {self.most_variable or 0:,} most variable features": self.most_variable,
            "standardised": self.standardise,
            f"PCA to {self.pca or 0:,} components": self.pca,
        }
        return [words for words, in_force in steps.items() if in_force]


class Preparer(Versioned, TransformerMixin, BaseEstimator):
    """Learns a `Preparation` from some rows and applies it to any.

    It learns from every row, however far out, unless the row holds a code for "missing".
    """

    def __init__(self, preparation: Preparation) -> None:
        self.preparation = preparation

    def fit(self, X: Floats, y: object = None, codes: Floats | None = None) -> Self:
        self.notes_: list[str] = []
        self.mean_: Floats | None = None
        self.scale_: Floats = np.ones(X.shape[1])
        self.axes_: Floats | None = None
        self.columns_: Integers | None = None
        """The features that `most_variable` kept, if it left any out."""
        self.codes_ = find_codes(X) if codes is None else codes
        """Those of `find_codes`, which the prepared rows no longer show."""
        rows = every_row = self._row_by_row(X)
        steps = self.preparation
        if (steps.standardise or steps.pca or steps.most_variable) and self.codes_.any():
            rows, named = rows[self.codes_ == 0], named_rows(np.flatnonzero(self.codes_))
            text = (
                f"The scaling was learnt without {named}, as a value there may stand for a blank."
            )
            self.notes_.append(remark("far rows", text))
        if 0 < (count := self.preparation.most_variable or 0) < X.shape[1]:
            self.columns_ = most_variable(rows.var(axis=0), count)
            text = f"Kept the {count:,} most variable of {X.shape[1]:,} features."
            self.notes_.append(remark("most-variable", text))
        if self.preparation.standardise or self.preparation.pca:
            self.mean_ = rows.mean(axis=0)
        if self.preparation.standardise:
            self.scale_ = _scales(rows, every_row)
        if self.preparation.pca:
            self._fit_pca(rows, self.preparation.pca)
        return self

    def transform(self, X: Floats) -> Floats:
        rows = self._scaled(self._row_by_row(X))
        if self.axes_ is None:
            return rows
        # Not BLAS, which may round equal rows differently and so hide that they are repeats.
        return np.einsum("ij,kj->ik", rows, self.axes_)

    def on_features(self, components: Floats) -> Floats:
        """Axes in the prepared space, as weights on all features; 0 on those left out."""
        weights = components if self.axes_ is None else components @ self.axes_
        if self.columns_ is None:
            return weights
        on_all = np.zeros((*weights.shape[:-1], len(self.scale_)))
        on_all[..., self.columns_] = weights
        return on_all

    def _row_by_row(self, X: Floats) -> Floats:
        if self.preparation.log:
            if (lowest := X.min()) <= -1:
                raise DataError(
                    f"log(1+x) needs values above -1, but the data go down to {lowest:g}."
                )
            X = np.log1p(X)
        if self.preparation.unit_rows:
            lengths = np.linalg.norm(X, axis=1, keepdims=True)
            X = X / np.where(lengths > 0, lengths, 1)
        return X

    def _scaled(self, rows: Floats) -> Floats:
        kept = slice(None) if self.columns_ is None else self.columns_
        rows = rows if self.columns_ is None else rows.take(self.columns_, axis=1)
        if self.mean_ is None:
            return rows
        centred = rows - self.mean_[kept]
        centred /= self.scale_[kept]
        return centred

    def _fit_pca(self, rows: Floats, asked: int) -> None:
        centred = self._scaled(rows)
        axes, share = principal_axes(centred, asked)
        # Without its mean, a column that wavers around 1 would look like one of tiny units.
        uncentred = centred - self._scaled(np.zeros_like(rows[:1]))
        deviations = np.sqrt(share * np.einsum("ij,ij->", centred, centred) / len(rows))
        real = ~null_directions(uncentred, deviations, lambda: axes.T)
        self.axes_, share = axes[real], share[real]
        kept = f"{len(self.axes_)} components keep {share.sum():.0%} of the variance"
        self.notes_.append(remark("pca", f"PCA came first: {kept}."))


def _scales(rows: Floats, every_row: Floats) -> Floats:
    """Each column's standard deviation. A constant one gets an infinite scale, and so drops out."""
    scales = np.where(constant_columns(rows), np.inf, rows.std(axis=0))
    if len(rows) < len(every_row):
        # A column that varies only in the rows that were not learnt from is still kept.
        scales = np.where(np.isinf(scales), _scales(every_row, every_row), scales)
    return scales


def most_variable(variances: Floats, count: int) -> Integers:
    """The columns with the `count` largest variances, in their own order."""
    return np.sort(np.argsort(-variances, kind="stable")[:count])


def principal_axes(centred: Floats, count: int) -> tuple[Floats, Floats]:
    """Up to `count` axes, as rows, and each one's share of the variance."""
    wide = centred.shape[1] > len(centred)
    variances, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    total = variances.sum()
    if total <= 0:
        raise DataError("All rows are equal, so there are no principal components.")
    count = min(count, int((variances > 1e-13 * variances[-1]).sum()))
    variances, axes = variances[::-1][:count], vectors[:, ::-1][:, :count].T
    if wide:
        axes = (axes @ centred) / np.sqrt(variances)[:, None]
    signs = np.sign(axes[np.arange(count), np.abs(axes).argmax(axis=1)])
    return axes * signs[:, None], variances / total
