"""A result's numbers, as tables."""

import re
from pathlib import PurePath

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from manifold_core.analysis.groups import original_table, table_rows
from manifold_core.arrays import Integers, Mask
from manifold_core.data.dataset import Dataset
from manifold_core.data.parsed import distinct_names
from manifold_core.errors import SettingError
from manifold_core.methods.method import Method
from manifold_core.pipeline import Prepared, Result

LEFT_OUT, TOO_FAR = "Far row, left out of the fit", "Too far to place reliably"


def axis_names(result: Result) -> list[str]:
    return list(map(result.settings.axis_name, range(result.coordinates.shape[1])))


def data_stem(dataset: Dataset) -> str:
    """The data set's name, in a form that is safe on every system."""
    return "-".join(re.findall(r"\w+", PurePath(dataset.name).stem.lower()))[:50] or "data"


def file_stem(result: Result) -> str:
    """Such as "penguins-lle", or "penguins-lle-spread"."""
    method = "-".join(re.findall(r"\w+", result.settings.method))
    stem = f"{data_stem(result.prepared.dataset)}-{method}"
    return f"{stem}-spread" if result.settings.spreads else stem


def coordinates_table(
    result: Result, features: bool = True, as_written: bool = False
) -> pd.DataFrame:
    """The coordinates, then the original columns. A row that was left out has no coordinates.

    `as_written` gives the cells of a text file as text, spelled as they are in the file.
    """
    added = pd.DataFrame(result.coordinates, columns=axis_names(result))
    if result.left_out.any():
        added[LEFT_OUT] = _yes_or_no(result.left_out)
    return _with_original(added, result.prepared.dataset, features, as_written)


def selection_table(
    result: Result, rows: Integers, features: bool = True, as_written: bool = False
) -> pd.DataFrame:
    """Some `rows` of the data set's X, each with its row number in the whole table."""
    places = table_rows(result.prepared.dataset)[rows]
    chosen = coordinates_table(result, features, as_written).iloc[places]
    return _before(pd.DataFrame({"Row": places + 1}), chosen)


def placed_table(
    result: Result, further: Dataset, features: bool = True, as_written: bool = False
) -> pd.DataFrame:
    """Further rows (see `read_further`) with their places in the fitted embedding."""
    require_placing(result.settings.method_info)
    added = pd.DataFrame(result.place(further.X), columns=axis_names(result))
    if (far := result.far_rows(further.X)).any():
        added[TOO_FAR] = _yes_or_no(far)
    return _with_original(added, further, features, as_written)


def prepared_table(prepared: Prepared) -> pd.DataFrame:
    """Just the numbers that the methods are given, with a row for each sample in use."""
    return pd.DataFrame(prepared.X, columns=prepared.feature_names(), copy=False)


def require_placing(method: Method) -> None:
    if not method.places_new:
        raise SettingError(
            f"{method.name} cannot place further rows: it gives coordinates only to those it was "
            "fitted on."
        )


def eigenvalues_table(result: Result) -> pd.DataFrame:
    if result.eigenvalues is None:
        raise SettingError(f"{result.title} gives no eigenvalues.")
    axes = np.arange(1, len(result.eigenvalues) + 1)
    used = _yes_or_no(axes <= result.coordinates.shape[1])
    return pd.DataFrame({"Axis": axes, "Eigenvalue": result.eigenvalues, "Used": used})


def projection_table(result: Result) -> pd.DataFrame:
    """One row for each feature, such that the coordinates are `(x - centre) @ weights`.

    Standardising, PCA, signs and true proportions are folded in. log(1+x) and unit-length rows
    are not linear, so they come first, as the heading of the centre then says.
    """
    if result.projection is None:
        name = result.settings.method_info.name
        raise SettingError(f"{name} learns no linear map, so it has no projection matrix.")
    dataset, preparer = result.prepared.dataset, result.prepared.preparer
    weights = preparer.on_features(result.projection) / preparer.scale_
    centre = preparer.on_features(result.estimator.mean_)
    if preparer.mean_ is not None:
        # A constant feature has an infinite scale, and no weight.
        centre = preparer.mean_ + centre * np.nan_to_num(preparer.scale_, posinf=0)
    steps = preparer.preparation
    nonlinear = {"log(1+x)": steps.log, "unit-length rows": steps.unit_rows}
    first = [name for name, applied in nonlinear.items() if applied]
    table = pd.DataFrame(weights.T, columns=axis_names(result))
    table.insert(0, "Feature", dataset.feature_names)
    table.insert(1, f"Centre after {' then '.join(first)}" if first else "Centre", centre)
    if dataset.filled is not None:
        table.insert(1, "Value for blanks", np.median(dataset.X, axis=0))
    return table


def _yes_or_no(mask: Mask) -> NDArray[np.str_]:
    return np.where(mask, "yes", "no")


def _with_original(
    added: pd.DataFrame, dataset: Dataset, features: bool, as_written: bool
) -> pd.DataFrame:
    """`added`, which has a row for each row of X, joined to the columns of the original table."""
    written = dataset.as_written() if as_written else None
    table = original_table(dataset) if written is None else written
    if not features:
        table = table.drop(columns=dataset.feature_names, errors="ignore")
    return _before(added.set_axis(table_rows(dataset)).reindex(range(len(table))), table)


def _before(added: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Put `added` before the table's columns, where it is seen, and rename it if names clash."""
    names = distinct_names([*table.columns.tolist(), *added.columns])[table.shape[1] :]
    return pd.concat([added.set_axis(names, axis=1), table.reset_index(drop=True)], axis=1)
