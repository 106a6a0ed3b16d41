"""A second file that describes the samples, joined on an identifier where the two share one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from manifold_core.arrays import Integers
from manifold_core.data.cells import is_whole, text_of
from manifold_core.data.infer.column_kinds import ColumnKind
from manifold_core.data.infer.vocabulary import ID_NAMES, ID_WORDS, class_rank, words_of
from manifold_core.data.offers import offer, reason
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.readers import parse
from manifold_core.errors import DataError, LabError
from manifold_core.notes import as_note, prefixed, remark, warning
from manifold_core.wording import counted, listed, quoted

_ID_TITLES = (ID_NAMES | ID_WORDS) - {""}


class Joined(NamedTuple):
    table: pd.DataFrame
    """One row per sample."""
    key: str
    """The data's column that they were joined on, if any."""
    verbatim: Callable[[], pd.DataFrame] | None


class LabelsFile:
    """A labels file, read in each plausible way, since only the join can tell which is right."""

    def __init__(self, filename: str, content: bytes, options: ReadOptions) -> None:
        self.options, asked = options, options.for_labels()
        # A single line is a row of labels rather than a header with nothing below it.
        if asked.header is None and len(content[:1_000_000].splitlines()) == 1:
            asked = replace(asked, header=False)
        try:
            self.parsed = parse(content, filename, asked)
        except LabError as error:
            raise DataError(f"The labels file cannot be used. {error}") from error
        self.readings, applies, others = [self.parsed], self.parsed.applies, []
        over_numbers = self.parsed.named and self.parsed.table.select_dtypes("number").size > 0
        self.header_in_doubt = "header" in applies and asked.header is None and not over_numbers
        if self.header_in_doubt:
            others.append(replace(asked, header=not self.parsed.named))
        if "separator" in applies and not asked.separator and self.parsed.table.shape[1] == 1:
            # Two words may be one label, or a name and a label.
            others += [replace(one, separator=" ") for one in (asked, *others)]
        for one in others:
            with suppress(DataError):
                self.readings.append(parse(content, filename, one))

    @property
    def cells(self) -> pd.DataFrame:
        """Every row, the header included."""
        return max((reading.table for reading in self.readings), key=len)

    def join(self, data: pd.DataFrame, kinds: dict[str, ColumnKind], notes: list[str]) -> Joined:
        """`kinds` has the columns of `data` that could identify its samples."""
        identifiers = [name for name in kinds if kinds[name].kind in ("name", "counter")]
        by_name = [] if self.options.join_by == "order" else self.readings
        matches = [
            (score, key, column, reading)
            for reading in by_name
            for score, key, column in _matches(data[list(kinds)], identifiers, reading.table)
        ]
        if matches:
            _, key, column, reading = max(matches, key=lambda match: match[0])
            rows = _rows_by_name(data[key], reading.table, column, notes)
        elif self.options.join_by == "name":
            raise DataError("The labels file shares no column of names or numbers with the data.")
        else:
            reading, key, column = self._in_order(len(data), notes), "", ""
            rows = np.arange(len(data))
            if self.options.join_by is None:
                _refuse_other_names(data[identifiers], reading.table)
                notes.append(remark("join", "The labels file was joined by row order."))
        kept = [note for note in reading.notes if as_note(note).kind != "header"]
        notes += [prefixed("Labels file: ", reason(note)) for note in kept]
        pick = partial(_picked, rows, column, reading.named)
        return Joined(
            pick(reading.table),
            key,
            reading.verbatim and partial(_picked_as_written, pick, reading.verbatim),
        )

    def _in_order(self, count: int, notes: list[str]) -> Parsed:
        cells = self.cells
        if cells.shape == (1, count) and not self.parsed.named:
            return replace(
                self.parsed, table=pd.DataFrame({"": cells.iloc[0].tolist()}), verbatim=None
            )
        reading = next((one for one in self.readings[:2] if len(one.table) == count), None)
        header = _has_header(cells) if self.header_in_doubt else self.parsed.named
        if reading is None or header not in (None, reading.named):
            rows = counted(len(cells) - bool(header and self.header_in_doubt), "row")
            text = f"The labels file has {rows} "
            text += f"for {counted(count, 'sample')}, and no column of their names to join by."
            action = (
                "count its first row as a label" if header else "take its first row as a header"
            )
            choices = {action: {"labels_header": not header}} if reading else {}
            raise DataError(offer("join", text, choices))
        if header is None and reading.named:
            text = f"The labels file has one row too many, so its first, {listed(reading.table)}, "
            notes.append(warning("join", text + "is taken as a header."))
        return reading


def _picked(rows: Integers, key: str, named: bool, table: pd.DataFrame) -> pd.DataFrame:
    table = table.drop(columns=key or []).reindex(rows).reset_index(drop=True)
    names = [f"Labels file {number}" for number in range(1, table.shape[1] + 1)]
    return table if named else table.set_axis(["Label"] if len(names) == 1 else names, axis=1)


def _picked_as_written(
    pick: Callable[..., pd.DataFrame], read: Callable[[], pd.DataFrame]
) -> pd.DataFrame:
    return pick(read())


def _has_header(cells: pd.DataFrame) -> bool | None:
    """Whether the first row is a header; None if that cannot be told, as in a list of names."""
    for _, column in cells.iloc[:, :20].items():
        first, *rest = text_of(column)
        sizes = pd.Series(rest).value_counts()
        titled = (len(first) > 1 and class_rank(first) is not None) or first.lower() in _ID_TITLES
        if first not in sizes and (titled or (len(rest) > 5 and sizes.min() > 1)):
            return True
    recurs = all(column.duplicated(keep="last").iloc[0] for _, column in cells.items())
    return False if recurs else None


def _comparable_names(ours: pd.Series, theirs: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Both columns in one spelling, since R turns A-1 into A.1 and a spreadsheet 007 into 7."""

    def loosely(names: pd.Series) -> pd.Series:
        names = names.str.casefold().str.replace(
            r"^.*/|\.(png|jpe?g|pgm|bmp|gif|tiff?)$", "", regex=True
        )
        names = names.str.replace(r"[-. _]", ".", regex=True)
        return names.str.replace(r"^x?0*(\d)", r"\1", regex=True)

    exact = pd.Series(text_of(ours), dtype="str"), pd.Series(text_of(theirs), dtype="str")
    if exact[0].isin(exact[1]).all():
        return exact
    loose = loosely(exact[0]), loosely(exact[1])
    merges = any(a.nunique() != b.nunique() for a, b in zip(exact, loose, strict=True))
    return exact if merges else loose


def _is_distinct(column: pd.Series) -> bool:
    """Whether it could identify rows: text or whole numbers, hardly any of them repeated."""
    whole = column.dtype.kind != "f" or is_whole(column.dropna().to_numpy(float))
    return whole and column.nunique() >= 0.75 * column.count() > 0


def _counts_rows(column: pd.Series) -> bool:
    numbers = column.to_numpy(float, na_value=np.nan) if column.dtype.kind in "iuf" else [np.nan]
    return numbers[0] in (0, 1) and bool(np.all(np.diff(numbers) == 1))


def _matches(
    data: pd.DataFrame, identifiers: list[str], table: pd.DataFrame
) -> Iterator[tuple[tuple[object, ...], str, str]]:
    """A score, the data's column and the labels' column, for each pair that shares identifiers."""
    distinct = {key for key in data if _is_distinct(data[key])}
    for column in filter(lambda name: _is_distinct(table[name]), table):
        for key in data:
            same_name = words_of(key) == words_of(column) and not key.startswith("Column ")
            numeric = data[key].dtype.kind in "iuf"
            # Several samples may share a row, as the cells of one patient do.
            if key not in distinct and not (same_name or (not numeric and table.shape[1] > 1)):
                continue
            ours, theirs = _comparable_names(data[key], table[column])
            shared = len(set(ours) & set(theirs) - {""})
            fewer, more = sorted([ours.nunique(), theirs.nunique()])
            needed = fewer / 2 if key in distinct else 0.9 * ours.nunique()
            # Numbers agree by accident: a measurement with another, or a rank with row numbers.
            if numeric and key not in identifiers and not same_name:
                needed = 0.9 * more
            counters = _counts_rows(data[key]), _counts_rows(table[column])
            if any(counters):
                titled = same_name or (_names_rows(data, key) and _names_rows(table, column))
                shifted = ("0" in set(ours)) != ("0" in set(theirs)) and shared < fewer
                needed = needed if titled and not shifted else np.inf
            if shared >= max(needed, 1):
                yield (not all(counters), shared, key in identifiers, same_name), key, column


def _names_rows(table: pd.DataFrame, column: str) -> bool:
    """Whether a column of numbers stands first, or is called an identifier."""
    return column == table.columns[0] or words_of(column)[-1] in _ID_TITLES


def _rows_by_name(names: pd.Series, table: pd.DataFrame, column: str, notes: list[str]) -> Integers:
    """Each sample's row of `table`, or -1."""
    table = table.dropna(subset=column).drop_duplicates()
    ours, theirs = _comparable_names(names, table[column])
    if len(twice := table[column][(theirs.duplicated() & theirs.isin(ours)).to_numpy()]):
        raise DataError(f"The labels file has different rows for the same name: {listed(twice)}.")
    rows = ours.map(dict(zip(theirs, table.index, strict=True))).fillna(-1).to_numpy(np.intp)
    notes.append(remark("join", f"Joined the labels file by name, on {quoted(names.name)}."))
    if len(missing := names[rows < 0]):
        text = f"has no row for {counted(len(missing), 'sample')}: {listed(missing)}."
        notes.append(warning("join", f"The labels file {text}"))
    if unused := int(np.sum(~theirs.isin(ours))):
        text = f"Found no sample for {counted(unused, 'row')} of the labels file."
        notes.append(remark("join", text))
    return rows


def _refuse_other_names(identifiers: pd.DataFrame, table: pd.DataFrame) -> None:
    """Where both files name their samples and the names differ, row order proves nothing."""
    for title, theirs in table.items():
        words = theirs.dtype.kind not in "iuf"
        numbers = table.shape[1] > 1 and (title in identifiers or _names_rows(table, title))
        names = theirs.is_unique and _is_distinct(theirs) and (words or numbers)
        for _, ours in identifiers.items():
            if names and not _counts_rows(theirs) and not (words and _counts_rows(ours)):
                text = f"The names in the labels file ({listed(theirs, 2)}) do not match those "
                text += f"of the samples ({listed(ours, 2)})."
                choices = {"join by row order all the same": {"join_by": "order"}}
                raise DataError(offer("join", text, choices))
