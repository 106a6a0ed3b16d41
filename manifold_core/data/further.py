"""Further rows for a data set that has been fitted, in its features and their order."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from manifold_core.data.build import as_written, blanks_note, sample_names
from manifold_core.data.dataset import Dataset
from manifold_core.data.files import file_at
from manifold_core.data.infer.pictures import pixel_columns
from manifold_core.data.matrix import filled_in, label_values, numeric_matrix, without_codes
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.plan import Plan, decide
from manifold_core.data.readers import parse
from manifold_core.errors import DataError, LabError
from manifold_core.notes import as_note, remark
from manifold_core.wording import counted, listed


def load_further(path: str | PathLike[str], fitted: Dataset, **options: Any) -> Dataset:
    """`read_further` for a file on disk, with the fields of `ReadOptions` as keywords."""
    name, content = file_at(path)
    return read_further(content, name, fitted, ReadOptions(**options))


def read_further(
    content: bytes, filename: str, fitted: Dataset, options: ReadOptions | None = None
) -> Dataset:
    """Every sample of a file, with the features of `fitted`, unscaled.

    Columns match by name, by position where `fitted` has no names, and images by size. Blanks
    take the medians of `fitted`, so that a row's place never depends on the rows beside it.
    """
    asked, refusals = options or ReadOptions(), []
    for parsed in _parsings(content, filename, fitted, asked):
        # Of a matrix too large to read whole, only the fitted features are made dense.
        wanted = tuple(fitted.feature_names) if parsed.matrix else None
        for way in [asked.samples_in] if asked.samples_in else _ways(parsed, fitted):
            made = replace(asked, samples_in=way, features=wanted, distances=False)
            try:
                plan, notes = decide(parsed, made, lenient=True), list(parsed.notes)
                return _placed(plan, _matching_columns(plan, fitted, notes), fitted, notes)
            except DataError as refusal:
                refusals.append(refusal)
    raise refusals[0]


def _parsings(content: bytes, name: str, fitted: Dataset, asked: ReadOptions) -> Iterator[Parsed]:
    """As the fitted file was read, as far as that applies: a row or two is little to judge by."""
    before = fitted.read_options or ReadOptions()

    def parsing(**inherited: Any) -> Parsed:
        return parse(content, name, ReadOptions(**inherited | asked.given()))

    kept: dict[str, Any] = {"image_size": before.image_size, "comments": before.comments}
    # Text that is valid UTF-8 is hardly ever anything else.
    if not (before.encoding or "utf").startswith("utf") and not _is_utf8(content):
        kept["encoding"] = before.encoding
    parsed = parsing(**kept)
    unclear = any(as_note(note).kind == "decimal" for note in parsed.notes)
    pictures = None if fitted.images is None else fitted.images.shape
    same = {
        "sheet": before.sheet in parsed.sheets and before.sheet,
        "variable": before.variable in parsed.variables and before.variable,
        "decimal": unclear and before.decimal,
        "image_size": pictures and parsed.picture_shape[:2] == pictures[:2] and pictures,
    }
    if changes := {n: v for n, v in same.items() if v and v != getattr(parsed.options, n)}:
        parsed = parsing(**(kept := kept | changes))
    if parsed.array is not None and parsed.array.shape == pictures:
        parsed = replace(parsed, array=parsed.array[None])
    yield parsed
    if "header" in parsed.applies:
        with suppress(LabError):
            yield parsing(**kept, header=before.header, separator=before.separator)


def _is_utf8(content: bytes) -> bool:
    return (
        content.startswith((b"\xff\xfe", b"\xfe\xff"))
        or content.decode(errors="ignore").encode() == content
    )


def _ways(parsed: Parsed, fitted: Dataset) -> list[str]:
    """As the format has them, or else as the fitted file had; then whatever fits."""
    before, array = (fitted.read_options or ReadOptions()).samples_in, parsed.array
    cube = array is not None and array.ndim == 3
    # Names or a picture's shape can prove a table turned, and a vector has no way up.
    provable = fitted.named_features or (array is not None and (array.ndim > 2 or 1 in array.shape))
    ways = [parsed.options.samples_in, before, "rows", "columns" if provable else None]
    return [way for way in dict.fromkeys(ways) if way and (cube or way != "pixels")]


def _matching_columns(plan: Plan, fitted: Dataset, notes: list[str]) -> list[str]:
    """The file's column for each feature of `fitted`."""
    wanted, present = fitted.feature_names, plan.table.columns.tolist()
    if plan.samples.picture and fitted.images is not None:
        shape = plan.samples.picture.shape
        if shape != fitted.images.shape:
            raise DataError(
                f"The new images are {_size(shape)}, but the fitted ones are "
                f"{_size(fitted.images.shape)}."
            )
        places = np.empty(len(wanted), dtype=np.intp)
        places[fitted.images] = pixel_columns(shape, plan.samples.picture.order)
        return [present[place] for place in places]
    if plan.parsed.picture_shape:
        raise DataError("The new file holds images, but the fitted data does not.")
    if not fitted.named_features or (fitted.images is not None and not plan.samples.named):
        return _by_position(plan, fitted, notes)
    if plan.parsed.format == "libsvm":
        absent = [name for name in wanted if name not in plan.table and name.startswith("Feature ")]
        plan.table[absent] = 0.0  # The format leaves zeros out.
        present += absent
    if not plan.samples.named:
        raise DataError(f"The new rows have no header. Add one that names {listed(wanted)}.")

    exact = set(present)
    spellings = Counter(map(_loosely, present))
    loose = {_loosely(name): name for name in present if spellings[_loosely(name)] == 1}
    claimed = exact & set(wanted)
    loose = {key: name for key, name in loose.items() if name not in claimed}
    found = [name if name in exact else loose.pop(_loosely(name), "") for name in wanted]
    if missing := [name for name, match in zip(wanted, found, strict=True) if not match]:
        raise DataError(
            f"The new rows lack {counted(len(missing), 'column')} of the fitted data: "
            f"{listed(missing, 10)}."
        )
    return found


def _by_position(plan: Plan, fitted: Dataset, notes: list[str]) -> list[str]:
    wanted = fitted.feature_names
    present = plan.table.columns[plan.samples.own].tolist()
    own = set(present)
    original = [] if fitted.table is None else fitted.table.columns.tolist()
    numeric = [column.name for column in plan.columns if column.numeric and column.name in own]
    if plan.samples.named:
        text = "The fitted data has no column names, so columns were matched by position."
        notes.append(remark("further", text))
    if len(present) == len(wanted):
        return present
    if fitted.read_options and fitted.read_options.most_variable and own >= set(wanted):
        return wanted
    if len(present) == len(original) and not plan.samples.named:
        at = dict(zip(original, present, strict=True))
        if all(plan.table[at[name]].dtype.kind in "iuf" or at[name] in numeric for name in wanted):
            return [at[name] for name in wanted]
    for columns in (plan.having("feature"), numeric):
        if len(columns) == len(wanted):
            return columns
    raise DataError(
        f"The new rows have {counted(len(numeric), 'column')} of numbers, but the fitted data "
        f"has {counted(len(wanted), 'feature')} and no names to match them by."
    )


def _loosely(name: str) -> str:
    return re.sub(r"[\s._-]+", " ", name.casefold())


def _size(shape: tuple[int, ...]) -> str:
    return f"{shape[1]} wide and {shape[0]} high{', in colour' * (len(shape) == 3)}"


def _placed(plan: Plan, columns: list[str], fitted: Dataset, notes: list[str]) -> Dataset:
    table = plan.table
    before = fitted.read_options or ReadOptions()
    X = numeric_matrix(table, columns, plan.options.decimal or ".", notes)
    X = without_codes(X, columns, plan.options.missing or before.missing, notes)
    blank = np.isnan(X)
    if blank.all():
        raise DataError("The new rows have no numbers in the columns of the fitted data.")
    if blank.any():
        # Filling with a median leaves it unchanged, so the fitted X still has the file's medians.
        X = filled_in(X, blank, fitted.X)
        notes.append(remark("blanks", blanks_note(blank, "the fitted data's median")))

    spare = set(table.columns) - set(columns)
    label = next((name for name in (fitted.label_name, plan.options.label) if name in spare), None)
    named_by = next((n for n in (before.name_column, plan.options.name_column) if n in spare), None)
    if fitted.named_features and label != fitted.label_name and fitted.images is None:
        label = None
    return Dataset(
        name=plan.parsed.name,
        X=X,
        feature_names=fitted.feature_names,
        sample_names=sample_names(table, named_by),
        labels=label_values(table[label]) if label else None,
        label_name=label,
        notes=notes,
        images=fitted.images,
        filled=blank if blank.any() else None,
        table=table,
        mixed_units=fitted.mixed_units,
        named_features=fitted.named_features,
        read_verbatim=partial(as_written, table, plan.samples.verbatim),
    )
