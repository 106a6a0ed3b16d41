"""The decisions made in reading a file, as plain literals that a script can repeat."""

import re
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, Literal

from manifold_core.errors import SettingError

Role = Literal["feature", "label", "name", "ignored"]

SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "spaces"}
# Offered on the page; any codec that Python knows is accepted.
ENCODINGS = ("utf-8", "utf-16", "cp1252", "gb18030", "cp950", "cp932", "cp949", "cp1250", "cp1251")
CHOICES = {
    "decimal": (".", ","),
    "samples_in": ("rows", "columns", "pixels"),
    "join_by": ("name", "order"),
    "blanks": ("median", "drop"),
    "image_order": ("rows", "columns", "planes"),
}
PARSE_OPTIONS = (
    "encoding",
    "separator",
    "decimal",
    "header",
    "skip_rows",
    "comments",
    "sheet",
    "variable",
    "image_size",
)
"""A change to one of these needs a new `parse`; any other, only a new `decide`."""
ROLE_OPTIONS = ("features", "include", "ignore", "label", "name_column")
LABELS_OPTIONS = tuple(
    f"labels_{name}" for name in PARSE_OPTIONS if name not in ("comments", "image_size")
)


def shape_from(text: str) -> tuple[int, ...]:
    """A picture's shape as people type it: 28x20, 32 × 32 × 3, or none."""
    if not re.fullmatch(r"(?i)\s*(none|[1-9]\d{0,5}[ x×*,]+[1-9]\d{0,5}([ x×*,]+3)?)?\s*", text):
        raise SettingError(
            "Write the shape as height x width, such as 28x20, or 32x32x3 in colour."
        )
    return tuple(map(int, re.findall(r"\d+", text)))


def codes_from(text: str) -> tuple[float, ...]:
    """Codes for a missing value as people type them: -999, or -9 99."""
    try:
        return tuple(float(code.strip(",;")) for code in text.replace("−", "-").split())
    except ValueError:
        raise SettingError("Write the codes as numbers with spaces between: -9 99.") from None


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. An option that is None is decided from the file."""

    encoding: str | None = None
    separator: str | None = None
    """One character; a space stands for any run of spaces and tabs."""
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    """Rows above the table, such as a title, blank ones included."""
    comments: bool | None = None
    """Whether a row of the table that starts with # is a comment, and no sample."""
    sheet: str | None = None
    variable: str | None = None
    image_size: tuple[int, ...] | None = None
    """Image files: resize each to (height, width) in grey, or (height, width, 3) in colour."""
    samples_in: str | None = None
    """In "rows" or "columns", or the "pixels" of an array of height × width × bands."""
    distances: bool | None = None
    """Whether the table holds the distances among its samples."""
    most_variable: int | None = None
    """Read only this many features: those that vary most. A sparse matrix is not made dense."""
    features: tuple[str, ...] | None = None
    """Exactly these columns. To adjust the automatic choice, use `include` and `ignore`."""
    include: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    label: str | None = None
    """The column of labels, or "" for none."""
    name_column: str | None = None
    """The column of sample names, or "" for none."""
    name_part: int | None = None
    """Take classes from this part of the samples' names: part 1 of EWS.T1 is EWS."""
    missing: tuple[float, ...] = ()
    """Numbers, such as -999, that stand for a missing value in any feature."""
    blanks: str = "median"
    image_shape: tuple[int, ...] | None = None
    """Each sample is a picture of (height, width) or (height, width, 3); () if it is not."""
    image_order: str | None = None
    """Pixels run along "rows", down "columns", or along rows one colour at a time ("planes")."""
    join_by: str | None = None
    """Whether the labels file is joined by "name" or by row "order"."""
    labels_encoding: str | None = None
    labels_separator: str | None = None
    labels_decimal: str | None = None
    labels_header: bool | None = None
    labels_skip_rows: int | None = None
    labels_sheet: str | None = None
    labels_variable: str | None = None

    def __post_init__(self) -> None:
        # Lists become tuples, so that options can key a cache.
        for name in ("features", "include", "ignore", "missing", "image_size", "image_shape"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(
                    self, name, (value,) if isinstance(value, str | Real) else tuple(value)
                )
        if not all(isinstance(code, Real) for code in self.missing):
            raise SettingError("missing must hold numbers, such as -999.")
        for name, allowed in CHOICES.items():
            if getattr(self, name) not in (None, *allowed):
                choices = " or ".join(f'"{choice}"' for choice in allowed)
                raise SettingError(f"{name} must be {choices}, not {getattr(self, name)!r}.")
        if self.separator is not None:
            by_word = {word: sign for sign, word in SEPARATORS.items()} | {"\\t": "\t"}
            sign = by_word.get(self.separator, self.separator)
            if len(sign) != 1 or not sign.isascii() or sign in '"\r\n\0':
                raise SettingError(f"separator must be one character, not {self.separator!r}.")
            object.__setattr__(self, "separator", sign)
        if self.skip_rows is not None and self.skip_rows < 0:
            raise SettingError("skip_rows cannot be negative.")
        for name in ("most_variable", "name_part"):
            if (count := getattr(self, name)) is not None and count < 1:
                raise SettingError(f"{name} must be at least 1.")
        for name in ("image_size", "image_shape"):
            shape = getattr(self, name)
            sides = all(isinstance(side, Integral) and int(side) > 0 for side in shape or ())
            if shape and not (sides and len(shape) > 1 and shape[2:] in ((), (3,))):
                raise SettingError(f"{name} must be (height, width) or (height, width, 3).")

    def given(self) -> dict[str, Any]:
        """The options that differ from the defaults, as keywords for `load`."""
        return {
            field.name: getattr(self, field.name)
            for field in fields(self)
            if getattr(self, field.name) != field.default
        }

    def for_parsing(self) -> "ReadOptions":
        """Only the options that `parse` reads, to key a cache of its result."""
        return ReadOptions(**{name: getattr(self, name) for name in PARSE_OPTIONS})

    def for_labels(self) -> "ReadOptions":
        """How to parse the labels file."""
        return ReadOptions(**{n.removeprefix("labels_"): getattr(self, n) for n in LABELS_OPTIONS})

    def among(self, columns: Collection[str]) -> "ReadOptions":
        """These options, without the roles that they give to columns other than `columns`."""
        return replace(
            self,
            features=tuple(name for name in self.features or () if name in columns) or None,
            include=tuple(name for name in self.include if name in columns),
            ignore=tuple(name for name in self.ignore if name in columns),
            label=self.label if not self.label or self.label in columns else None,
            name_column=self.name_column if self.name_column in ("", *columns) else None,
        )

    def with_role(self, column: str, role: Role) -> "ReadOptions":
        """These options, with `role` as the only role of `column`."""

        def updated_names(names: tuple[str, ...], wanted: Role) -> tuple[str, ...]:
            others = tuple(name for name in names if name != column)
            return (*others, column) if role == wanted else others

        def updated_name(name: str | None, wanted: Role) -> str | None:
            return column if role == wanted else "" if name == column else name

        return replace(
            self,
            features=None if self.features is None else updated_names(self.features, "feature"),
            include=updated_names(self.include, "feature"),
            ignore=updated_names(self.ignore, "ignored"),
            label=updated_name(self.label, "label"),
            name_column=updated_name(self.name_column, "name"),
        )
