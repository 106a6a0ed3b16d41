"""Each column's role: feature, label, name or ignored."""

from dataclasses import dataclass

import pandas as pd

from manifold_core.data.infer.column_kinds import MAYBE_CLASS, ColumnKind
from manifold_core.data.infer.vocabulary import CLASS_WORDS, class_rank
from manifold_core.data.offers import Changes, offer, question
from manifold_core.data.options import ReadOptions, Role
from manifold_core.errors import SettingError
from manifold_core.notes import remark
from manifold_core.wording import listed, quoted

_CHOSEN = "Chosen."


@dataclass(frozen=True)
class Column:
    name: str
    role: Role
    reason: str
    numeric: bool
    """Whether it holds numbers, and so could be a feature."""


def assign_roles(
    table: pd.DataFrame,
    kinds: dict[str, ColumnKind],
    options: ReadOptions,
    added: list[str],
    last: str,
) -> list[Column]:
    """The columns that were `added`, as by a labels file, have first claim to be the label.

    Among equals, the `last` column of the file's own table is taken.
    """
    chosen = _chosen_roles(options, list(kinds))

    def rank(name: str) -> tuple[object, ...]:
        """How well a column suits as the label, with the weightiest reason first."""
        by_name, count = class_rank(name), table[name].nunique()
        named = len(CLASS_WORDS) if by_name is None else by_name
        is_flag = str(table[name].iloc[0]).lower() in ("true", "false")
        return (
            name in added,
            kinds[name].kind == "label",
            count > 1,
            -named,
            count <= 50,
            not is_flag,
            not kinds[name].numeric,
            name == last,
        )

    label, named_by = options.label, name_column(kinds, options)
    if label is None:
        candidates = [name for name in kinds if kinds[name].kind in ("label", "class")]
        # A quantity is the label only where nothing else describes the samples.
        for names in (added, list(kinds)):
            about = [name for name in names if kinds[name].kind in ("label", "class", "quantity")]
            candidates += about if len(about) == 1 else []
        label = max((name for name in candidates if name not in chosen), key=rank, default="")

    columns = []
    for name, (kind, reason, numeric) in kinds.items():
        role: Role = "ignored"
        if name in chosen:
            role, reason = chosen[name], _CHOSEN
        elif name in (label, named_by):
            role = "label" if name == label else "name"
        elif kind == "measure" and options.features is None:
            role = "feature"
        elif kind == "measure":
            reason = "It is not among the chosen features."
        columns.append(Column(name, role, reason, numeric))
    return columns


def name_column(kinds: dict[str, ColumnKind], options: ReadOptions) -> str:
    """Unless one is chosen, the first free column of names, or else of row numbers."""
    taken = {*(options.features or ()), *options.include, *options.ignore, options.label}
    free = (n for kind in ("name", "counter") for n in kinds if kinds[n].kind == kind)
    first = next((name for name in free if name not in taken), "")
    return first if options.name_column is None else options.name_column


def role_notes(columns: list[Column], data_columns: range, options: ReadOptions) -> list[str]:
    """Say what became of the `data_columns`, where they are not plainly features."""
    notes: list[str] = []
    ignored: dict[str, list[Column]] = {}
    unlabelled = all(column.role != "label" for column in columns)
    for at, column in enumerate(columns):
        name, reason = column.name, column.reason
        if reason == MAYBE_CLASS.reason and unlabelled:
            text = f"{quoted(name)} is used as a feature. {reason}"
            readings: dict[str, Changes] = {
                "keep it as a feature": {"include": (*options.include, name)},
                "make it the label": {"label": name},
            }
            notes.append(question("roles", text, readings))
        elif column.role == "feature" or reason == _CHOSEN:
            continue
        elif column.role == "label" or (column.role == "name" and column.numeric):
            what = "labels" if column.role == "label" else "sample names"
            notes.append(remark("roles", f"The {what} come from {quoted(name)}. {reason}"))
        elif column.role == "ignored" and at in data_columns:
            ignored.setdefault(reason, []).append(column)
    for reason, alike in ignored.items():
        reason, them = (reason.replace("It", "Each", 1), "them") if alike[1:] else (reason, "it")
        text = f"Left {listed(column.name for column in alike)} out of the features. {reason}"
        include = (*options.include, *(column.name for column in alike))
        usable = len(alike) <= 10 and all(column.numeric for column in alike)
        choices = {f"use {them}": {"include": include}} if usable else {}
        notes.append(offer("ignored", text, choices))
    return notes


def _chosen_roles(options: ReadOptions, names: list[str]) -> dict[str, Role]:
    asked: list[tuple[Role, tuple[str | None, ...]]] = [
        ("feature", (*(options.features or ()), *options.include)),
        ("ignored", options.ignore),
        ("name", (options.name_column,)),
        ("label", (options.label,)),
    ]
    chosen = {name: role for role, wanted in asked for name in wanted if name}
    if unknown := sorted(chosen.keys() - set(names)):
        raise SettingError(
            f"There is no column called {listed(unknown)}. The columns are {listed(names, 12)}."
        )
    return chosen
