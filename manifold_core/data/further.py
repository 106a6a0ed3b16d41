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

from manifold_core.data.build import as_written, label_values, sample_names
from manifold_core.data.dataset import Dataset
from manifold_core.data.files import file_at
from manifold_core.data.infer.pictures import pixel_columns
from manifold_core.data.matrix import blanks_note, filled_in, numeric_matrix, without_codes
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.plan import Plan, decide
from manifold_core.data.readers import parse
from manifold_core.errors import DataError, LabError
from manifold_core.notes import as_note, remark
from manifold_core.wording import counted, listed


def load_further(path: str | PathLike[str], fitted: Dataset, **options: Any) -> Dataset:
    """Read further rows from a file on disk. `read_further` says how they are matched.

    Parameters
    ----------
    path : a file or folder.
    fitted : the data set whose features the rows must have.
    **options : those of `load`. What is left out follows the reading of `fitted`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from manifold_core import load
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "more.csv")
    ...     _ = path.write_text("0.5,6.0\\n")
    ...     load_further(path, load([[1.5, 7.0], [2.5, 3.0]])).X.tolist()
    [[0.5, 6.0]]
    """
    name, content = file_at(path)
    return read_further(content, name, fitted, ReadOptions(**options))


def read_further(
    content: bytes, filename: str, fitted: Dataset, options: ReadOptions | None = None
) -> Dataset:
    """Every sample of a file, with the features of `fitted`, unscaled.

    Columns match by name, by position where `fitted` has no names, and images by size. Blanks
    take the medians of `fitted`, so that a row's place never depends on the rows beside it.

    Parameters
    ----------
    content, filename : the file's bytes and its name.
    fitted : the data set whose features the rows must have.
    options : how to read it. What is left out follows the reading of `fitted`.

    Examples
    --------
    >>> from manifold_core.data.load import read
    >>> fitted = read(b"a,b\\n1.5,7\\n2.5,3\\n", "small.csv").dataset
    >>> read_further(b"B,A\\n6,0.5\\n", "more.csv", fitted).X.tolist()
    [[0.5, 6.0]]
    """
    asked, refusals = options or ReadOptions(), []
    for parsed in _parsings(content, filename, fitted, asked):
        # Of a matrix too large to read whole, only the fitted features are made dense.
        wanted = tuple(fitted.feature_names) if parsed.matrix else None
        for samples_in in [asked.samples_in] if asked.samples_in else _orientations(parsed, fitted):
            made = replace(asked, samples_in=samples_in, features=wanted, distances=False)
            try:
                plan, notes = decide(parsed, made, lenient=True), list(parsed.notes)
                return _as_dataset(plan, _matching_columns(plan, fitted, notes), fitted, notes)
            except DataError as refusal:
                refusals.append(refusal)
    raise refusals[0]


def _parsings(content: bytes, name: str, fitted: Dataset, asked: ReadOptions) -> Iterator[Parsed]:
    """The readings to try. They follow the fitted file's, as a row or two is little to judge by."""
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


def _orientations(parsed: Parsed, fitted: Dataset) -> list[str]:
    """The orientations to try: the format's own, then the fitted file's, then any other."""
    before, array = (fitted.read_options or ReadOptions()).samples_in, parsed.array
    cube = array is not None and array.ndim == 3
    # Columns are tried only where names or a shape can confirm them, or for a single vector.
    provable = fitted.named_features or (array is not None and (array.ndim > 2 or 1 in array.shape))
    candidates = [parsed.options.samples_in, before, "rows", "columns" if provable else None]
    return [one for one in dict.fromkeys(candidates) if one and (cube or one != "pixels")]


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
    present = plan.table.columns[plan.samples.data_columns].tolist()
    in_file = set(present)
    original = [] if fitted.table is None else fitted.table.columns.tolist()
    numeric = [one.name for one in plan.columns if one.numeric and one.name in in_file]
    if plan.samples.named:
        text = "The fitted data has no column names, so columns were matched by position."
        notes.append(remark("further", text))
    if len(present) == len(wanted):
        return present
    if fitted.read_options and fitted.read_options.most_variable and in_file >= set(wanted):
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
    size = f"{shape[1]} wide and {shape[0]} high"
    return f"{size}, in colour" if len(shape) == 3 else size


def _as_dataset(plan: Plan, columns: list[str], fitted: Dataset, notes: list[str]) -> Dataset:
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
