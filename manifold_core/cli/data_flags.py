"""The flags that choose, read and prepare the data."""

import shlex
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from manifold_core.data.offers import Changes, Offer
from manifold_core.data.options import CHOICES, SEPARATORS, ReadOptions, shape_from
from manifold_core.errors import DataError, SettingError
from manifold_core.notes import remark
from manifold_core.runtime.progress import report

if TYPE_CHECKING:
    from manifold_core.data.dataset import Dataset
    from manifold_core.export.script import Origin
    from manifold_core.pipeline import Prepared

_READING = ("labels_file", *(f.name for f in fields(ReadOptions) if f.name != "most_variable"))
_GENERATING = ("size", "noise", "seed")


def given(arguments: Namespace, names: Iterable[str]) -> dict[str, Any]:
    """The values of those flags that were typed; the others have no entry."""
    return {name: getattr(arguments, name) for name in names if name in arguments}


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _shape(text: str) -> tuple[int, ...]:
    try:
        return shape_from(text)
    except SettingError:
        raise ArgumentTypeError("write HEIGHTxWIDTH, such as 28x20 or 32x32x3") from None


def as_flags(changes: Changes) -> str:
    """Keywords of `load`, `builtin` or `Preparation`, as they are typed in a shell."""
    words = []
    for name, value in changes.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        elif name in ("image_shape", "image_size"):
            words += [flag(name), "x".join(map(str, value)) or "none"]
        elif name == "separator":
            words += [flag(name), SEPARATORS.get(value) or value]
        else:
            words += [flag(name), *map(str, value if isinstance(value, tuple) else [value])]
    return shlex.join(words)


def with_flags(note: str) -> str:
    """A note, with any options that it offers spelled as flags."""
    return note.worded(as_flags) if isinstance(note, Offer) else note


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a file, a folder or a built-in set: swiss-roll…"
    )
    add = parser.add_argument_group(
        "reading", "What is left out is decided from the file.", argument_default=SUPPRESS
    ).add_argument
    add("--samples-in", choices=CHOICES["samples_in"], help="gene tables have them in columns")
    add("--distances", action=BooleanOptionalAction, help="whether it is a table of distances")
    add("--label", metavar="COLUMN", help='the classes, or "" for none')
    add("--name-column", metavar="COLUMN", help='the samples\' names, or "" for none')
    add("--name-part", type=int, metavar="N", help="take classes from part N of the names")
    columns: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "COLUMN"}
    add("--features", **columns, help="use exactly these columns")
    add("--include", **columns, help="add these to the features")
    add("--ignore", **columns, help="leave these out of the features")
    codes: dict[str, Any] = columns | {"type": float, "metavar": "CODE"}
    add("--missing", **codes, help="numbers that stand for a missing value, such as -999")
    add("--blanks", choices=CHOICES["blanks"], help="fill them (default), or leave their rows out")
    add("--encoding", help="such as utf-8, utf-16, cp1252 or gbk")
    add("--separator", help="one character, or tab, comma, semicolon, bar or spaces")
    add("--decimal", choices=CHOICES["decimal"], metavar="MARK", help="a point or a comma")
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add("--skip-rows", type=int, metavar="N", help="rows above the table, blank ones included")
    add("--comments", action=BooleanOptionalAction, help="whether to skip rows that start with #")
    add("--sheet", help="the sheet of a workbook to read")
    add("--variable", help="of a MATLAB, NumPy, AnnData, 10x, HDF5, R or JSON file")
    add("--image-shape", type=_shape, metavar="HxW", help="the picture in each sample, or none")
    add("--image-order", choices=CHOICES["image_order"], help="how its pixels are stored")
    add("--image-size", type=_shape, metavar="HxW", help="resize image files to this")

    add = parser.add_argument_group("a file of labels", argument_default=SUPPRESS).add_argument
    add("--labels-file", metavar="FILE", help="a second file that describes the samples")
    add("--join-by", choices=CHOICES["join_by"], help="default: name, if both files have names")
    for name in ("sheet", "variable", "encoding", "separator", "decimal"):
        add(f"--labels-{name}", metavar=name.upper(), help=f"as --{name}")
    add("--labels-header", action=BooleanOptionalAction, help="as --header")
    add("--labels-skip-rows", type=int, metavar="N", help="as --skip-rows")

    add = parser.add_argument_group("generated sets", argument_default=SUPPRESS).add_argument
    add("--size", type=int, metavar="N", help="the number of points; default: 2000")
    add("--noise", type=float, help="added to each coordinate; default: 0")
    add("--seed", type=int, help="default: 0")

    add = parser.add_argument_group("preparation, in this order").add_argument
    add("--log", action="store_true", help="replace x by log(1+x)")
    add("--unit-rows", action="store_true", help="scale each row to length 1")
    add("--most-variable", type=int, metavar="N", help="keep the N features that vary most")
    add(
        "--standardise",
        "--standardize",
        action=BooleanOptionalAction,
        help="give each feature variance 1; default: if their units differ",
    )
    add("--pca", type=int, default=0, metavar="N", help="keep this many principal components")
    add(
        "--sample",
        type=int,
        metavar="N",
        help="fit N rows and place the rest; 0 fits all; default: all unless that takes minutes",
    )


def inputs(arguments: Namespace) -> list[str]:
    """The paths that will be read, and so must not be written."""
    return [arguments.file, *given(arguments, ["labels_file"]).values()]


def origin(arguments: Namespace) -> "Origin":
    from manifold_core.export.script import Origin

    return Origin(arguments.file, given(arguments, ("labels_file", *_GENERATING)))


def prepared(arguments: Namespace) -> "Prepared":
    from manifold_core.data.prepare import Preparation
    from manifold_core.pipeline import prepare

    if arguments.pca < 0:
        raise SettingError(f"--pca must be at least 1, or 0 for none, not {arguments.pca}.")
    if arguments.sample is not None and (arguments.sample < 0 or arguments.sample == 1):
        raise SettingError(f"--sample must be at least 2, or 0 for all, not {arguments.sample}.")
    data = dataset(arguments)
    report("Preparing the data")
    standardise = data.mixed_units if arguments.standardise is None else arguments.standardise
    steps = Preparation(
        log=arguments.log,
        unit_rows=arguments.unit_rows,
        most_variable=arguments.most_variable or None,
        standardise=standardise,
        pca=arguments.pca or None,
    )
    return prepare(data, steps, sample=arguments.sample)


def dataset(arguments: Namespace) -> "Dataset":
    """Read the file or make the built-in set. A file wins over a set of the same name."""
    from manifold_core.data.builtin import BUILTINS, builtin

    name = arguments.file
    reading, generating = given(arguments, _READING), given(arguments, _GENERATING)
    built_in = name in BUILTINS and not Path(name).is_file()
    if generating and not (built_in and BUILTINS[name].max_size):
        raise SettingError(f"{flag(next(iter(generating)))} applies only to generated sets.")
    if built_in and reading:
        raise SettingError(f"{flag(next(iter(reading)))} applies only to files.")
    if not built_in and name.replace("-", "").isalpha() and not Path(name).exists():
        raise SettingError(
            f"There is no file or built-in set called {name}. The sets are {', '.join(BUILTINS)}."
        )
    report("Reading the data")
    return (
        builtin(name, **generating) if built_in else _file(name, reading, arguments.most_variable)
    )


def _file(path: str, options: dict[str, Any], most_variable: int | None) -> "Dataset":
    from manifold_core.data.load import load

    try:
        data = load(path, **options)
    except DataError as error:
        # A matrix that is too large to be made dense has its features chosen as it is read.
        if most_variable and getattr(error.args[0], "kind", "") == "too large":
            return _file(path, options | {"most_variable": most_variable}, None)
        raise DataError(with_flags(error.args[0])) from None
    return replace(data, notes=list(map(with_flags, data.notes)))


def notes(data: "Prepared") -> list[str]:
    """What was done in reading and preparing."""
    text = "The features are standardised; --no-standardise leaves them as they are."
    standardised = [remark("standardised", text)] if data.preparer.preparation.standardise else []
    return data.notes + standardised
