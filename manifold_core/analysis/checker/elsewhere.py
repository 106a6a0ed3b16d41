"""Coordinates that were made elsewhere, as a result that is drawn and scored like any other."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from manifold_core import textbook
from manifold_core.analysis.checker.differences import Eigenpairs, axes_difference
from manifold_core.analysis.checker.verdict import PARAMETER_NAMES, Verdict, check
from manifold_core.analysis.groups import original_table, table_rows
from manifold_core.arrays import Floats, Integers
from manifold_core.data.dataset import Dataset
from manifold_core.errors import DataError, LabError
from manifold_core.methods.method import Method
from manifold_core.notes import Note, remark
from manifold_core.pipeline import Prepared, Result, Settings
from manifold_core.scores.proportions import correction_for
from manifold_core.wording import counted, listed, quoted

ELSEWHERE = "elsewhere"
MAX_CHECKED_ROWS = 3000
"""A page waits for the dense formulas, which take about ten seconds at this size."""


@dataclass(frozen=True, eq=False)
class GivenCoordinates:
    """Takes the place of the estimator in a `Result`."""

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
    """A result that holds `coordinates`, which have a row for each row of `prepared.X`."""
    if not np.isfinite(coordinates).all():
        missing = counted(int((~np.isfinite(coordinates)).any(axis=1).sum()), "sample")
        raise DataError(f"{quoted(name)} has no coordinates for {missing}.")
    summary = f"The coordinates in {name} were made elsewhere."
    method = Method(
        ELSEWHERE, name, summary, GivenCoordinates, (), places_new=False, registration=name
    )
    d = coordinates.shape[1]
    settings = Settings(
        ELSEWHERE,
        n_components=d,
        true_proportions=true_proportions,
        metric=prepared.metric,
        _method=method,
    )
    given = GivenCoordinates(coordinates.astype(float), notes or [])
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


def compare_with_panel(coordinates: Floats, name: str, panel: Result) -> Verdict:
    """Whether `coordinates` are those of a `panel`, up to each axis's sign and scale."""
    # True proportions mix the axes, so the method's own are compared.
    axes, skipped = panel.estimator.embedding_, int(bool(panel.settings.method_info.trivial))
    vectors = np.hstack([np.ones((len(axes), skipped)), axes])
    known = Eigenpairs(np.arange(vectors.shape[1], dtype=float), vectors, skipped, complete=False)
    if fault := axes_difference(coordinates, known, axes.shape[1]):
        text = f"These coordinates are not {name}. {fault.text}"
        return Verdict(False, "Y", text, fault.slip, fault.similarity)
    text = f"These coordinates match {name}, up to the sign and scale of each axis."
    return Verdict(True, None, text)


def formula_parameters(result: Result) -> dict[str, Any] | None:
    """What `check` needs to repeat a panel, or None if the published formulas do not cover it."""
    settings, prepared = result.settings, result.prepared
    own = settings.parameters()
    departs = settings.spreads or any(map(own.get, ("radius", "ridge", "supervised")))
    if settings.method not in textbook.STEPS or departs or prepared.metric != "euclidean":
        return None
    parameters = {name: own[name] for name in own.keys() & set(PARAMETER_NAMES)}
    if own.get("t_scale", 1) != 1:
        parameters["t"] = result.estimator.t_
    return parameters


def check_by_formulas(
    coordinates: Floats, prepared: Prepared, name: str, method: str, parameters: dict[str, Any]
) -> Verdict | None:
    """Whether `coordinates` are right by a panel's published formulas, if those have a solution.

    The panel itself may differ from them, since it merges copies and repairs its graph.
    """
    try:
        verdict = check(prepared.X, method, {"Y": coordinates}, **parameters)
    except LabError:
        return None
    text = f"a right {name}, though not the panel's own" if verdict.correct else f"not {name}"
    return replace(verdict, message=f"These coordinates are {text}. {verdict.message}")


def is_projection(coordinates: Floats, prepared: Prepared) -> bool:
    """Whether a linear map could have given `coordinates`. It rules LPP and NPE out quickly.

    The limit is just above the 5% that the checker allows for rounding.
    """
    Z, Y = (table - table.mean(axis=0) for table in (prepared.X, coordinates))
    return bool(np.linalg.norm(Y - Z @ np.linalg.lstsq(Z, Y)[0]) <= 0.06 * np.linalg.norm(Y))
