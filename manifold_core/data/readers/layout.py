"""Finding a table among the first rows of a text file or a sheet: titles, header and units."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from manifold_core.data.cells import UNITS, is_blank, is_number
from manifold_core.data.infer.vocabulary import class_rank, name_pattern
from manifold_core.data.options import ReadOptions
from manifold_core.errors import DataError

HEAD_ROWS = 150
_COLUMNS_EXAMINED = 1000
# Fewer numbers may all rise or all fall by chance.
_LONG_RUN = 12

Rows = list[list[str]]
_TITLE = re.compile(r"(?i)(\w+[ _.])?(id|name|sample|class|label|gene|country|species|wavelength)")
_UNIT = re.compile(rf"[(\[].*[)\]]|{UNITS}|m|g|s")
_ENDING_UNIT = re.compile(rf"\s?({UNITS})$")
_COMMENT_MARK = re.compile(r"(#+!?|%+|//) *")
_KEYWORD = re.compile(r"FIELDS|\w+:")
_ORANGE_TYPE = re.compile(r"|c|continuous|d|discrete|s|string|text|t|time|basket|\S+( +\S+)+")
_ORANGE_FLAGS = re.compile(r"(( |^)(c|class|m|meta|w|weight|i|ignore|-dc|\S+=.*))*")


@dataclass(frozen=True)
class Layout:
    """Where the table lies. Rows count from 0, blank ones included."""

    top: int
    """The header's row, or the first row of data if there is no header."""
    start: int
    """The first row of data."""
    width: int
    names: list[str] | None
    titles: list[str] = field(default_factory=list)
    captions: Rows = field(default_factory=list)
    declared: dict[int, Any] = field(default_factory=dict)
    """What the format says of some columns, as in `Parsed.declared`."""
    samples_in: str | None = None
    """Where the format states it."""


def usual_width(rows: list[Any]) -> int:
    """The commonest length of a row, or the longest of a tie. Titles are among the first third."""
    counts = Counter(len(row) for row in rows[len(rows) // 3 :])
    return max(counts, key=lambda width: (counts[width], width))


def find_layout(head: Rows, options: ReadOptions, comments: bool = False) -> Layout:
    """Decide whatever `options` leave open from `head`, the first rows with their cells trimmed.

    `comments` says whether the format may have comment lines above its table.
    """
    if layout := _orange_layout(head, options):
        return layout
    return _layout_below_comments(head, options) if comments else _plain_layout(head, options)


def _plain_layout(head: Rows, options: ReadOptions) -> Layout:
    places = [at for at, row in enumerate(head) if any(row) and at >= (options.skip_rows or 0)]
    if not places:
        where = " below the skipped rows" if options.skip_rows else ""
        raise DataError(f"The file is empty: it has no values{where}.")
    rows = [head[at] for at in places]
    width = usual_width(rows)
    numeric = _numeric_columns(rows, width)

    top = 0 if options.skip_rows is not None else _first_table_row(rows, width, numeric)
    header = options.header
    if header is None:
        header = _is_header(rows[top], rows[top + 1 :], width, numeric)
    titles = [" ".join(filter(None, row)) for row in rows[:top]]
    if not header:
        return Layout(places[top], places[top], width, None, titles)

    names, below = rows[top], rows[top + 1 :]
    # A separator that ends every row but the header also leaves the header one short.
    last_used = not names[-1] or any(len(row) == width and row[-1] for row in below)
    if below and len(names) == width - 1 and last_used:
        names = ["", *names]  # R writes no header above row names.
    elif len(names) < width - 1 and len(words := " ".join(names).split()) == width:
        names = words  # A header that was typed by hand has spaces in place of some separators.
    width = max(width, len(names))
    count = 1 if _is_second_axis(names, below, width, numeric) else 0
    while count < min(5, len(below) - 1) and _is_caption(below[count], numeric):
        count += 1
    captions = [padded(row, width) for row in below[:count]]
    start = places[top + count] + 1
    return Layout(places[top], start, width, padded(names, width), titles, captions)


def padded(row: list[str], width: int) -> list[str]:
    return row[:width] + [""] * (width - len(row))


def _numeric_columns(rows: Rows, width: int) -> list[int]:
    body = [row for row in rows[max(1, len(rows) // 3) :] or rows if len(row) == width][-15:]
    columns = []
    for column in range(min(width, _COLUMNS_EXAMINED)):
        kinds = [is_number(row[column]) for row in body if not is_blank(row[column])]
        if 2 * sum(kinds) > len(kinds):
            columns.append(column)
    return columns


def _text_count(row: list[str], numeric: list[int]) -> int:
    """How many columns of numbers this row has text in."""
    cells = (row[column] for column in numeric if column < len(row))
    return sum(not is_blank(cell) and not is_number(cell) for cell in cells)


def _is_mostly_text(row: list[str], width: int, numeric: list[int]) -> bool:
    shifted = ["", *row] if len(row) == width - 1 else row
    return 2 * max(_text_count(row, numeric), _text_count(shifted, numeric)) >= len(numeric)


def _is_caption(row: list[str], numeric: list[int]) -> bool:
    """Whether a row holds units or classes. One with a name and words like "lost" is a sample."""
    cells = [row[column] for column in numeric if column < len(row)]
    words = [cell for cell in cells if cell in ("-", "–") or not is_blank(cell)]
    too_few = len(words) < max(2, len(numeric) / 2)
    if too_few or any(map(is_number, cells)) or not _text_count(row, numeric):
        return set(row) <= {"", "-", "–"}
    title = "" if numeric[0] == 0 else row[0].strip("-–")
    titled = not title or class_rank(title) is not None or title.lower().startswith("unit")
    classes = 1 < len(set(words)) <= len(words) / 2 and not re.search(r"\d", title)
    return titled or classes or 2 * sum(bool(_UNIT.fullmatch(w)) for w in words) >= len(words)


def _first_table_row(rows: Rows, width: int, numeric: list[int]) -> int:
    """The first row of the table: its header, or else its first row of data."""
    # A header counts as full even if its first cell is empty.
    sizes = [len(row) if all(row[1:]) else len(row) - row.count("") for row in rows]
    usual = float(np.median(sizes[len(rows) // 3 :]))
    fitting = [at for at, size in enumerate(sizes) if usual / 2 < size <= (width if at else size)]
    if not numeric:
        return next((at for at in fitting if sizes[at] >= usual - 1), 0)
    full = (at for at in fitting if sizes[at] >= max(usual - 1, min(usual, 3)))
    body = next((at for at in full if not _is_mostly_text(rows[at], width, numeric)), len(rows))
    if above := [at for at in fitting if at < body and _is_mostly_text(rows[at], width, numeric)]:
        # Column names differ more than do the group names above or the units below.
        return max(above, key=lambda at: sizes[at] <= width and len({"", *rows[at]}))
    # A row of data with gaps has the table's width and a number where numbers belong.
    even = (at for at, row in enumerate(rows) if len(row) == width)
    return min(body, next((at for at in even if any(is_number(rows[at][c]) for c in numeric)), 0))


def _is_header(row: list[str], below: Rows, width: int, numeric: list[int]) -> bool:
    """Text above columns of numbers is a header. A row of numbers needs other evidence."""
    if _is_mostly_text(row, width, numeric):
        return True
    if not (below := [other for other in below[:30] if len(other) == width]):
        return False
    row = ["", *row] if len(row) == width - 1 else padded(row, width)
    columns = list(zip(*below, strict=True))
    names = columns[0]
    texts = [(row[at], columns[at]) for at in range(min(width, 50)) if at not in numeric]
    # A row is a sample if its name or class resembles those of the rows below.
    if any(name_pattern(cell) in map(name_pattern, cells) for cell, cells in texts if cell):
        return False
    # R and pandas leave the corner above the rows' names or numbers empty.
    numbered = names[:3] in (("0", "1", "2"), ("1", "2", "3"))
    named = numbered or (0 not in numeric and len(set(names)) == len(names))
    # A word that differs from the few flags below it is the name of their column.
    titled = (set(cells) for cell, cells in texts if cell and not is_number(cell))
    flags = sum(len(seen) <= min(3, len(below) / 5) for seen in titled)
    if _TITLE.fullmatch(row[0]) or (named and not row[0]) or flags > 1:
        return True
    # 1, 2, 3 could well be data; 0, 1, 2 is what pandas writes.
    if row == list(map(str, range(width))) and (width > 3 or (width > 1 and "0" not in names)):
        return True
    grade = _axis_grade(row, numeric)
    return bool(grade and grade > np.percentile([_axis_grade(one, numeric) for one in below], 90))


def _is_second_axis(names: list[str], below: Rows, width: int, numeric: list[int]) -> bool:
    """Whether the next row gives the header's wavelengths again, in another unit."""
    rows = [names, *below[:10]]
    if len(numeric) < _LONG_RUN or len(below) < 10 or any(len(row) != width for row in rows):
        return False
    is_axis = partial(_axis_grade, numeric=numeric)
    return all(map(is_axis, rows[:2])) and not any(map(is_axis, rows[2:]))


def _axis_grade(row: list[str], numeric: list[int]) -> int:
    """How much a row of numbers looks like the labels of an axis, such as wavelengths.

    It is 2 for years or even steps, 1 for a long run that rises or falls, and 0 otherwise.
    """
    numbers = (row[at] for at in numeric if is_number(row[at]))
    cells = [normalize("NFKC", _ENDING_UNIT.sub("", cell)).replace(",", ".") for cell in numbers]
    values = pd.to_numeric(np.array(cells, dtype=object), errors="coerce")
    if not len(set(cells)) == len(cells) > 1 or not np.isfinite(values).all():
        return 0
    steps = np.diff(values)
    years = all(cell.isdecimal() and 1800 <= int(cell) <= 2200 for cell in cells)
    titled = _text_count(row, numeric) and len(cells) > 2 and steps.min() > 0
    if years or titled or (len(cells) >= 6 and np.allclose(steps, steps[0])):
        return 2
    return int(len(cells) >= _LONG_RUN and (steps.min() > 0 or steps.max() < 0))


def _orange_layout(head: Rows, options: ReadOptions) -> Layout | None:
    """Orange's header has three rows, which give each column's name, type and role."""
    if options.header is False:
        return None
    filled = [at for at, row in enumerate(head) if any(row) and at >= (options.skip_rows or 0)]
    for top, second, third in zip(filled[:10], filled[1:], filled[2:], strict=False):
        width = len(head[top])
        types, flags = padded(head[second], width), padded(head[third], width)
        flagged = all(map(_ORANGE_FLAGS.fullmatch, flags))
        typed = {"c", "d", "continuous", "discrete"} & set(types) or (flagged and "class" in flags)
        # The row of flags may be empty, or left out.
        ends = flagged or third > second + 1 or any(map(is_number, flags))
        if width > 1 and typed and ends and all(map(_ORANGE_TYPE.fullmatch, types)):
            roles = map(_orange_role, types, flags if flagged else [""] * width)
            declared = {at: role for at, role in enumerate(roles) if role}
            titles = [" ".join(filter(None, head[at])) for at in filled if at < top]
            return Layout(top, third + flagged, width, head[top], titles, [], declared, "rows")
    return None


def _orange_role(kind: str, flags: str) -> str:
    letters = {word[0] for word in flags.split() if "=" not in word}
    numbers = kind in ("c", "continuous")
    if "c" in letters:
        return "label"
    if letters & {"i", "w"} or (numbers and "m" in letters):
        return "other"
    return "measure" if numbers else "text" if kind or "m" in letters else ""


def _layout_below_comments(head: Rows, options: ReadOptions) -> Layout:
    """A comment above the table is its header only if it has no other, and the words fit."""
    width = usual_width([row for row in head if any(row)] or [[]])
    comments = {}
    for at, row in islice(enumerate(head), options.skip_rows, None):
        # "#OTU ID" and "% fat" are the names of columns.
        if (
            row
            and _COMMENT_MARK.match(row[0])
            and (len(row) != width or row[0].startswith(("# ", "#!")))
        ):
            comments[at] = row
        elif any(row):
            break
    rows = [[] if at in comments else row for at, row in enumerate(head)]
    if not comments or not any(map(any, rows)):
        return _plain_layout(head, options)
    below = rows[options.skip_rows or 0 :]
    fitting = {at: names for at, row in comments.items() if (names := _names_in(row, width))}
    if fitting and options.header is not False and not _plain_layout(below, ReadOptions()).names:
        # Titles come before a header. PLUMED's "#!" lines begin with it.
        at = min(fitting) if comments[min(fitting)][0].startswith("#!") else max(fitting)
        rows[at] = fitting[at]
    layout = _plain_layout(rows, options)
    above = [" ".join(row) for at, row in comments.items() if at < layout.top]
    return replace(layout, titles=above + layout.titles)


def _names_in(comment: list[str], width: int) -> list[str] | None:
    """The columns' names in a line such as "# x y z" or "#! FIELDS x y z"."""
    first, *rest = comment
    cells = [_COMMENT_MARK.sub("", first, count=1), *rest]
    cells = cells if cells[0] or len(cells) == width else rest
    if len(cells) == width + 1 and _KEYWORD.fullmatch(cells[0]):
        cells = cells[1:]
    return cells if len(cells) == width and not any(cell.endswith(":") for cell in cells) else None
