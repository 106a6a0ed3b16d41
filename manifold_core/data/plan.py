"""The stage between a file's cells and a data set: orientation, labels and roles."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from manifold_core.data.cells import text_of
from manifold_core.data.infer.column_kinds import WIDE, ColumnKind, column_kinds
from manifold_core.data.infer.distances import as_distances
from manifold_core.data.infer.labels_file import LabelsFile
from manifold_core.data.infer.roles import Column, assign_roles, name_column, role_notes
from manifold_core.data.infer.samples import Samples, find_samples
from manifold_core.data.offers import offer
from manifold_core.data.options import ROLE_OPTIONS, ReadOptions, Role
from manifold_core.data.parsed import Parsed, beside
from manifold_core.errors import DataError, SettingError
from manifold_core.wording import listed

NAME_PART = "Part of the name"


@dataclass(frozen=True, eq=False)
class Plan:
    """What would be made of a file. It exists even when no column could be a feature."""

    parsed: Parsed
    samples: Samples
    table: pd.DataFrame
    """One row per sample, with the labels file's columns last."""
    columns: list[Column]
    options: ReadOptions
    """The decisions so far. `build` adds the image shape."""
    applies: tuple[str, ...]
    """The options that mean something for this file."""
    notes: list[str]
    labels_verbatim: Callable[[], pd.DataFrame] | None

    def having(self, role: Role) -> list[str]:
        return [column.name for column in self.columns if column.role == role]


def decide(
    parsed: Parsed,
    options: ReadOptions | None = None,
    labels_file: tuple[str, bytes] | None = None,
    *,
    lenient: bool = False,
) -> Plan:
    """The second stage of reading: find the samples, join their labels and give columns roles.

    Parameters
    ----------
    parsed : the result of `parse`.
    options : how to read it. `load` lists the options.
    labels_file : the name and content of a second file that describes the samples.
    lenient : whether to pass over a role that was chosen for a column that is not there.

    Examples
    --------
    >>> from manifold_core.data.load import parse
    >>> plan = decide(parse(b"a,b,class\\n1.5,7,x\\n2.5,3,y\\n", "small.csv"))
    >>> plan.having("feature"), plan.having("label")
    (['a', 'b'], ['class'])
    """
    made = {name: getattr(parsed.options, name) for name in parsed.applies}
    options, notes = replace(options or ReadOptions(), **made), list(parsed.notes)
    labels = LabelsFile(*labels_file, options) if labels_file else None
    samples = find_samples(parsed, options, labels, notes)
    if 0 in (len(samples.table), len(samples.data_columns)):
        raise DataError("The file is empty: it has no rows of data.")
    distances = as_distances(samples, options, notes)
    samples = distances or samples
    table, data_columns, decimal = samples.table, samples.data_columns, options.decimal or "."
    kinds = column_kinds(table, decimal, data_columns, samples.all_measurements, samples.declared)

    verbatim = None
    if labels and not (samples.samples_in == "pixels" and "Class" in table):
        if options.name_column in kinds:
            kinds[options.name_column] = kinds[options.name_column]._replace(kind="name")
        plain = not samples.all_measurements and len(data_columns) <= WIDE
        keys = {name: kind for name, kind in kinds.items() if plain or kind.kind != "measure"}
        joined, key, verbatim = labels.join(table, keys, notes)
        if key and kinds[key].kind == "measure":
            kinds[key] = ColumnKind("counter", "It joins the labels file.")
        table = beside(table, joined)
        kinds |= column_kinds(table.iloc[:, len(kinds) :], decimal, range(0), False, {})
    added, last = (
        table.columns[samples.table.shape[1] :].tolist(),
        table.columns[data_columns.stop - 1],
    )

    if lenient:
        options = options.among({*kinds, NAME_PART} if options.name_part else kinds)
    named_by = name_column(kinds, options)
    names = table[named_by] if named_by in kinds else pd.Series([], dtype="str")
    if options.name_part:
        if (part := _part_of(names, options.name_part)).isna().all():
            raise SettingError(f"The samples' names have no part {options.name_part}.")
        table = beside(table, part.to_frame(NAME_PART))
        added = [table.columns[-1]]
        kinds[added[0]] = ColumnKind("label", "It is cut from the samples' names.", False)
    columns = assign_roles(table, kinds, options, added, last)
    by_role = {column.role: column.name for column in columns}
    if "label" not in by_role and options.label is None:
        notes += _classes_in(names)
    options = replace(
        options,
        samples_in=samples.samples_in,
        distances=bool(distances) or options.distances,
        label=by_role.get("label", ""),
        name_column=by_role.get("name", ""),
    )
    applies = _applicable_options(parsed, options, names)
    notes += role_notes(columns, data_columns, options)
    return Plan(parsed, samples, table, columns, options, applies, notes, verbatim)


def _applicable_options(parsed: Parsed, options: ReadOptions, names: pd.Series) -> tuple[str, ...]:
    applies = [*parsed.applies, *ROLE_OPTIONS]
    if names.dtype == "str" and len(names) > 0:
        applies.append("name_part")
    if not parsed.picture_shape:
        applies += ["samples_in", "blanks", "image_shape", "image_order"]
    applies += [name for name in ("most_variable", "missing") if getattr(options, name)]
    if options.distances is not None:
        applies.append("distances")
    return tuple(applies)


def _part_of(names: pd.Series, number: int) -> pd.Series:
    """Names are cut at punctuation. A count that ends a part, as in KO1 and KO2, is dropped."""
    part = pd.Series(text_of(names), dtype=object).str.findall(r"[^\W_]+").str[number - 1]
    part = part.astype("str")
    stems = part.str.replace(r"(\D)\d+$", r"\1", regex=True)
    return stems if part.nunique() > len(part) / 5 and stems.nunique() > 1 else part


def _classes_in(names: pd.Series) -> list[str]:
    """An offer to use a part of the samples' names as classes, if one looks like them."""
    for number in (1, 2, 3) if names.dtype == "str" and len(names) else ():
        sizes = _part_of(names[:: 1 + len(names) // 2000], number).value_counts(dropna=False)
        words = not sizes.index.hasnans and not sizes.index.str.isdigit().any()
        if words and 1 < len(sizes) <= 20 and sizes.min() > 1:
            reason = f"Part {number} of the samples' names has the values {listed(sizes.index)}."
            return [offer("name part", reason, {"use them as classes": {"name_part": number}})]
    return []
