"""From a plan to a data set."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.data import limits
from manifold_core.data.cells import text_of
from manifold_core.data.dataset import Dataset, Features
from manifold_core.data.infer.pictures import pixel_columns, settle_picture
from manifold_core.data.matrix import (
    blanks_note,
    dense_features,
    filled_in,
    has_mixed_units,
    numeric_matrix,
    without_codes,
)
from manifold_core.data.offers import offer
from manifold_core.data.plan import Plan
from manifold_core.errors import DataError
from manifold_core.labels import NO_LABEL
from manifold_core.notes import remark, warning
from manifold_core.wording import counted, listed


def build(plan: Plan) -> Dataset:
    """The last stage of reading: the data set, whose `read_options` hold every decision made.

    Parameters
    ----------
    plan : the result of `decide`.

    Examples
    --------
    >>> from manifold_core.data.load import decide, parse
    >>> build(decide(parse(b"a,b\\n1.5,7\\n2.5,3\\n", "small.csv"))).X.tolist()
    [[1.5, 7.0], [2.5, 3.0]]
    """
    options, table, samples, notes = plan.options, plan.table, plan.samples, list(plan.notes)
    features, X = _features(plan, notes)
    filled, kept = None, None
    if not (blank := np.isnan(X)).any():
        table = _sharing_memory(table, features, X)
    elif options.blanks == "drop":
        kept = _complete_rows(blank, notes)
        X = X[kept]
    else:
        X, filled = filled_in(X, blank, X), blank
        choices = {"leave those rows out": {"blanks": "drop"}} if blank.all(axis=1).any() else {}
        notes.append(offer("blanks", blanks_note(blank, "the column's median"), choices))
    if options.distances and X.shape[0] != X.shape[1]:
        raise DataError("In a table of distances, the features are the samples' own columns.")

    rows = slice(None) if kept is None else kept
    labels = label_values(table[options.label])[rows] if options.label else None
    if labels is not None:
        notes += _label_notes(labels)
    extras = dict(samples.extras)
    if kept is not None:
        extras["embeddings"] = {name: Y[kept] for name, Y in extras.get("embeddings", {}).items()}
        if everything := extras.get("all_features"):
            extras["all_features"] = Features(everything.names, everything.values[kept])
    matlab, picture = plan.parsed.format == "MATLAB", None
    if not (options.distances or samples.samples_in == "pixels"):
        picture = settle_picture(Features(features, X), options, samples.picture, matlab, notes)
    # The columns of an array are taken to share a unit only if they are many.
    one_kind = samples.all_measurements and len(features) > (
        100 if plan.parsed.array is not None else 0
    )
    one_kind |= bool(picture or options.distances or samples.samples_in == "pixels")
    return Dataset(
        name=plan.parsed.name,
        X=X,
        feature_names=features,
        sample_names=np.array(sample_names(table, options.name_column), object)[rows].tolist(),
        labels=labels,
        label_name=options.label or None,
        notes=notes,
        images=pixel_columns(picture.shape, picture.order) if picture else None,
        filled=filled,
        table=table,
        kept=kept,
        mixed_units=not one_kind and has_mixed_units(X, features, samples.named),
        named_features=samples.named,
        read_options=replace(
            options,
            image_shape=picture.shape if picture else (),
            image_order=picture.order if picture else None,
        ),
        distances=bool(options.distances),
        read_verbatim=partial(
            as_written, table, samples.verbatim, plan.labels_verbatim, samples.table.shape[1]
        ),
        **extras,
    )


def _features(plan: Plan, notes: list[str]) -> tuple[list[str], Floats]:
    options, features = plan.options, plan.having("feature")
    if plan.parsed.format == "CLS":
        raise DataError("A CLS file holds only labels. Give it together with its table of genes.")
    if not features:
        reason = f"No column of numbers is left to use as a feature among {listed(plan.table)}. "
        reason += "Check the separator, the header and the roles of the columns."
        coded = tuple(c.name for c in plan.columns if c.numeric and c.role == "ignored")
        choices = {"use the numbered categories": {"include": coded}}
        raise DataError(offer("roles", reason, choices if coded and not options.ignore else {}))
    X = numeric_matrix(plan.table, features, options.decimal or ".", notes)
    X = without_codes(X, features, options.missing, notes)
    if (empty := np.isnan(X[0])).any() and (empty := np.isnan(X).all(axis=0)).any():
        names = [name for name, gone in zip(features, empty, strict=True) if gone]
        if empty.all() or set(names) & {*(options.features or ()), *options.include}:
            raise DataError(f"There are no numbers in {listed(names)} to use as a feature.")
        notes.append(remark("roles", f"Left {listed(names)} out, for having no values."))
        features = [name for name, gone in zip(features, empty, strict=True) if not gone]
        X = X.compress(~empty, axis=1)
    kept = dense_features(Features(features, X), options, (), notes)
    return kept.names, kept.values


def as_written(
    table: pd.DataFrame,
    data: Callable[[], pd.DataFrame] | None,
    labels: Callable[[], pd.DataFrame] | None = None,
    labels_at: int = 0,
) -> pd.DataFrame:
    """`table`, with each column that came from a text file spelled as it is there."""
    # A column of vectors is in `table` only as its items.
    parts = [data().filter(table.columns)] if data else []
    if labels:
        cells = labels()
        parts.append(cells.set_axis(table.columns[labels_at:][: cells.shape[1]], axis=1))
    rest = table.drop(columns=[name for part in parts for name in part.columns])
    return pd.concat([rest, *parts], axis=1)[table.columns]


def sample_names(table: pd.DataFrame, column: str | None) -> list[str]:
    """The names in `column`; a sample without one is called by its row number, from 1."""
    if not column:
        return list(map(str, range(1, len(table) + 1)))
    return [name or f"{number}" for number, name in enumerate(text_of(table[column]), 1)]


def label_values(column: pd.Series) -> NDArray[Any]:
    """Quantities as floats, and classes as whole numbers or text. A blank class is `NO_LABEL`."""
    if column.dtype.kind in "iuf":
        values = column.to_numpy(np.float64, na_value=np.nan)
        known = values[np.isfinite(values)]
        if np.any(known != np.round(known)):
            return values
        if len(known) == len(values):
            return values.astype(np.int64)
    return text_of(column, NO_LABEL)


def _complete_rows(blank: Mask, notes: list[str]) -> Integers:
    kept = np.flatnonzero(~blank.any(axis=1))
    if len(kept) == 0:
        raise DataError(
            "Every row has a blank, so none would be left. "
            "Fill the blanks with the median, or ignore the emptiest columns."
        )
    gone = counted(len(blank) - len(kept), "row")
    notes.append(remark("blanks", f"Left out {gone} with blanks, of {len(blank):,}."))
    return kept


def _sharing_memory(table: pd.DataFrame, features: list[str], X: Floats) -> pd.DataFrame:
    """A large table with its feature columns as a view of X, unless they are stored smaller."""
    if X.size <= limits.LARGE_CELLS:
        return table
    kinds = table.dtypes[features]
    others = table.columns.difference(features, sort=False)
    small = np.mean([getattr(kind, "itemsize", 8) for kind in kinds]) <= 4
    if small or len(others) > 50 or any(kind.kind not in "iuf" for kind in kinds):
        return table
    shared = pd.DataFrame(X, columns=features, copy=False)
    for name in others:
        shared.insert(table.columns.get_loc(name), name, table[name].copy())
    return shared


def _label_notes(labels: NDArray[Any]) -> list[str]:
    if labels.dtype != object:
        return []
    notes: list[str] = []
    if count := int(np.sum(labels == NO_LABEL)):
        text = f"Found {counted(count, 'sample')} without a label, shown as {NO_LABEL}."
        notes.append(remark("labels", text))
    spellings: dict[str, list[str]] = {}
    for label in pd.unique(labels):
        key = re.sub(r"[\s._]", "", normalize("NFKC", label).casefold())
        spellings.setdefault(key, []).append(label)
    for key, alike in spellings.items():
        if len(alike) > 1 and len(key) > 1 and len(notes) < 4:
            text = f"The labels {listed(alike)} look alike, but count as different classes."
            notes.append(warning("labels", text))
    return notes
