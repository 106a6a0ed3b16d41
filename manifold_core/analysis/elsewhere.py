"""Coordinates that were made elsewhere, as a result that is drawn and scored like any other."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from manifold_core.analysis.groups import original_table, table_rows
from manifold_core.arrays import Floats, Integers
from manifold_core.data.dataset import Dataset
from manifold_core.errors import DataError
from manifold_core.methods.method import Method
from manifold_core.notes import Note, remark
from manifold_core.pipeline import Prepared, Result, Settings
from manifold_core.scores.proportions import correction_for
from manifold_core.wording import counted, listed, quoted

ELSEWHERE = "elsewhere"
# In standard deviations of an axis. It allows for a looser solver, and for rounding.
_SAME = 0.002
_CLOSE_CORRELATION = 0.98


@dataclass(frozen=True, eq=False)
class Given:
    """Stands where a result has its estimator."""

    embedding_: Floats
    notes_: list[Note]


def given_result(
    prepared: Prepared,
    name: str,
    coordinates: Floats,
    notes: list[Note] | None = None,
    *,
    true_proportions: bool = False,
) -> Result:
    """`coordinates` has a row for each row of X."""
    if not np.isfinite(coordinates).all():
        missing = counted(int((~np.isfinite(coordinates)).any(axis=1).sum()), "sample")
        raise DataError(f"{quoted(name)} has no coordinates for {missing}.")
    summary = f"The coordinates in {name} were made elsewhere."
    method = Method(ELSEWHERE, name, summary, Given, (), places_new=False, registration=name)
    d = coordinates.shape[1]
    settings = Settings(
        ELSEWHERE,
        n_components=d,
        true_proportions=true_proportions,
        metric=prepared.metric,
        _method=method,
    )
    given = Given(coordinates.astype(float), notes or [])
    correction: Floats = np.eye(d)
    if true_proportions:
        correction = correction_for(given.embedding_, prepared.point_set())
    return Result(prepared, settings, given, correction, 0.0)


def paired_rows(table: Dataset, dataset: Dataset) -> tuple[Integers, Note]:
    """For each sample of `dataset`, its row in a `table` of coordinates, and how they were paired.

    Names decide where both sides have them. Otherwise the order does, if the counts agree.
    """
    theirs, ours = pd.Index(table.sample_names), pd.Index(dataset.sample_names)
    named = not _numbered(theirs, np.arange(len(theirs))) and not _numbered(
        ours, table_rows(dataset)
    )
    if named and not theirs.equals(ours):
        if not (theirs.is_unique and ours.is_unique):
            repeated = [*theirs[theirs.duplicated()], *ours[ours.duplicated()]]
            raise DataError(
                f"The rows cannot be paired by name, since {listed(repeated[:1])} repeats."
            )
        rows = theirs.get_indexer(ours)
        if (rows < 0).any():
            raise DataError(f"It has no row named {listed(ours[rows < 0], 3)}.")
        return rows, remark("pairing", "Its rows were paired with the samples by name.")
    note = remark(
        "pairing", f"Its rows were paired with the samples by {'name' if named else 'order'}."
    )
    if len(theirs) == len(ours):
        return np.arange(len(ours)), note
    if len(theirs) == len(original_table(dataset)):
        return table_rows(dataset), note
    raise DataError(
        f"It has {counted(len(theirs), 'row')} and the data have {len(ours):,}, with no names on "
        "both sides to pair them by."
    )


def _numbered(names: pd.Index, rows: Integers) -> bool:
    """Whether the names only count these rows, from 0 or from 1."""
    return any(names.tolist() == list(map(str, rows + start)) for start in (0, 1))


def likeness(coordinates: Floats, pictures: Mapping[str, Floats]) -> Note:
    """Whether `coordinates` are one of the named `pictures`. The kind is "match" if they are."""
    given = _standardised(coordinates)
    found = [_likeness(given, name, _standardised(ours)) for name, ours in pictures.items()]
    if not found:
        return remark("no match", "There is no result of ours to compare these coordinates with.")
    return max(found, key=lambda one: one[0])[1]


def _likeness(given: Floats, name: str, ours: Floats) -> tuple[float, Note]:
    """A sentence, after a number that is larger for a better match."""
    d = min(given.shape[1], ours.shape[1])
    subject = "These coordinates" if d == given.shape[1] else f"The first {d} of these axes"
    given = given[:, :d]
    correlations = np.abs(given.T @ ours) / len(given)
    own = np.diag(correlations)
    same = 1 - _SAME**2 / 2
    if own.min() > same:
        text = f"{subject} match {name}, up to the sign and scale of each axis."
        return 4 + own.min(), remark("match", text)
    order = linear_sum_assignment(correlations, maximize=True)[1]
    if correlations[np.arange(d), order].min() > same:
        axes = " and ".join(str(axis + 1) for axis in order)
        return 3, remark("other order", f"{subject} are axes {axes} of {name}, in that order.")
    # In as many dimensions as there are samples, any picture is a linear map of any other.
    unexplained = given - ours[:, :d] @ np.linalg.lstsq(ours[:, :d], given)[0]
    spanned = np.linalg.matrix_rank(given, tol=_SAME * np.sqrt(len(given))) == d
    if len(given) > d + 1 and spanned and unexplained.std(axis=0).max() < _SAME:
        text = f"{subject} are those of {name} after a rotation or another linear map."
        return 2, remark("rotated", text)
    figures = " and ".join(f"{np.floor(value * 1e4) / 1e4:.4f}" for value in own)
    if own.min() > _CLOSE_CORRELATION:
        text = f"{subject} are close to {name}, but not the same: the axes correlate at {figures}."
        return own.mean(), remark("close", f"{text} Check k, the weights and the preparation.")
    text = f"{subject} match no panel. The nearest is {name}, whose axes correlate at {figures}."
    return own.mean(), remark("no match", text)


def _standardised(coordinates: Floats) -> Floats:
    """An axis that varies only by rounding becomes 0."""
    centred = coordinates - coordinates.mean(axis=0)
    spread = centred.std(axis=0)
    return centred / np.where(spread > 1e-12 * np.abs(coordinates).max(axis=0), spread, np.inf)
