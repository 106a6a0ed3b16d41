"""Finding a table among the first rows of a text file or a sheet: titles, header and units."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from manifold_core.data.cells import UNITS, is_blank, is_number
from manifold_core.data.infer.vocabulary import class_rank, name_pattern
from manifold_core.data.options import ReadOptions
from manifold_core.errors import DataError

HEAD_ROWS = 150
COLUMNS_EXAMINED = 1000
# Fewer numbers may all rise or all fall by chance.
_LONG_RUN = 12

Rows = list[list[str]]
_TITLE = re.compile(r"(?i)(\w+[ _.])?(id|name|sample|class|label|gene|country|species|wavelength)")
_UNIT = re.compile(rf"[(\[].*[)\]]|{UNITS}|m|g|s")
_ENDING_UNIT = re.compile(rf"\s?({UNITS})$")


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
    """The commonest length of the later rows, which no title is among; of equals, the longest."""
    counts = Counter(len(row) for row in rows[len(rows) // 3 :])
    return max(counts, key=lambda width: (counts[width], width))


def find_layout(head: Rows, options: ReadOptions) -> Layout:
    """Decide from `head`, whose cells are trimmed, whatever `options` leave open."""
    places = [at for at, row in enumerate(head) if any(row) and at >= (options.skip_rows or 0)]
    if not places:
        where = " below the skipped rows" if options.skip_rows else ""
        raise DataError(f"The file is empty: it has no values{where}.")
    rows = [head[at] for at in places]
    width = usual_width(rows)
    numeric = _numeric_columns(rows, width)

    top = 0 if options.skip_rows is not None else _top(rows, width, numeric)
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
    count = int(_is_second_axis(names, below, width, numeric))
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
    for column in range(min(width, COLUMNS_EXAMINED)):
        kinds = [is_number(row[column]) for row in body if not is_blank(row[column])]
        if 2 * sum(kinds) > len(kinds):
            columns.append(column)
    return columns


def _words(row: list[str], numeric: list[int]) -> int:
    """How many columns of numbers this row has text in."""
    cells = (row[column] for column in numeric if column < len(row))
    return sum(not is_blank(cell) and not is_number(cell) for cell in cells)


def _is_wordy(row: list[str], width: int, numeric: list[int]) -> bool:
    shifted = ["", *row] if len(row) == width - 1 else row
    return 2 * max(_words(row, numeric), _words(shifted, numeric)) >= len(numeric)


def _is_caption(row: list[str], numeric: list[int]) -> bool:
    """A row of units or of classes. Words such as "lost" beside a name are a sample."""
    cells = [row[column] for column in numeric if column < len(row)]
    words = [cell for cell in cells if cell in ("-", "–") or not is_blank(cell)]
    too_few = len(words) < max(2, len(numeric) / 2)
    if too_few or any(map(is_number, cells)) or not _words(row, numeric):
        return set(row) <= {"", "-", "–"}
    title = "" if numeric[0] == 0 else row[0].strip("-–")
    titled = not title or class_rank(title) is not None or title.lower().startswith("unit")
    classes = 1 < len(set(words)) <= len(words) / 2 and not re.search(r"\d", title)
    return titled or classes or 2 * sum(bool(_UNIT.fullmatch(w)) for w in words) >= len(words)


def _top(rows: Rows, width: int, numeric: list[int]) -> int:
    """The first row of the table: its header, or else its first row of data."""
    # A header's empty corner is no gap.
    sizes = [len(row) if all(row[1:]) else len(row) - row.count("") for row in rows]
    usual = float(np.median(sizes[len(rows) // 3 :]))
    fitting = [at for at, size in enumerate(sizes) if usual / 2 < size <= (width if at else size)]
    if not numeric:
        return next((at for at in fitting if sizes[at] >= usual - 1), 0)
    full = (at for at in fitting if sizes[at] >= max(usual - 1, min(usual, 3)))
    body = next((at for at in full if not _is_wordy(rows[at], width, numeric)), len(rows))
    if above := [at for at in fitting if at < body and _is_wordy(rows[at], width, numeric)]:
        # Column names differ more than do the group names above or the units below.
        return max(above, key=lambda at: sizes[at] <= width and len({"", *rows[at]}))
    # A row of data with gaps has the table's width and a number where numbers belong.
    even = (at for at, row in enumerate(rows) if len(row) == width)
    return min(body, next((at for at in even if any(is_number(rows[at][c]) for c in numeric)), 0))


def _is_header(row: list[str], below: Rows, width: int, numeric: list[int]) -> bool:
    """Words over numbers make a header. A row of numbers needs other evidence."""
    if _is_wordy(row, width, numeric):
        return True
    if not (below := [other for other in below[:30] if len(other) == width]):
        return False
    row = ["", *row] if len(row) == width - 1 else padded(row, width)
    columns = list(zip(*below, strict=True))
    names = columns[0]
    texts = [(row[at], columns[at]) for at in range(min(width, 50)) if at not in numeric]
    # Beside a name or a class like the others, numbers are a sample's.
    if any(name_pattern(cell) in map(name_pattern, cells) for cell, cells in texts if cell):
        return False
    # R and pandas leave the corner above the rows' names or numbers empty.
    numbered = names[:3] in (("0", "1", "2"), ("1", "2", "3"))
    named = numbered or (0 not in numeric and len(set(names)) == len(names))
    # Words over columns of a few flags are those columns' names.
    titled = (set(cells) for cell, cells in texts if cell and not is_number(cell))
    flags = sum(len(seen) <= min(3, len(below) / 5) for seen in titled)
    if _TITLE.fullmatch(row[0]) or (named and not row[0]) or flags > 1:
        return True
    # 1, 2, 3 could well be data; 0, 1, 2 is what pandas writes.
    if row == list(map(str, range(width))) and (width > 3 or (width > 1 and "0" not in names)):
        return True
    own = _axis_grade(row, numeric)
    return bool(own and own > np.percentile([_axis_grade(one, numeric) for one in below], 90))


def _is_second_axis(names: list[str], below: Rows, width: int, numeric: list[int]) -> bool:
    """Whether the next row gives the header's wavelengths again, in another unit."""
    rows = [names, *below[:10]]
    if len(numeric) < _LONG_RUN or len(below) < 10 or any(len(row) != width for row in rows):
        return False
    is_axis = (_axis_grade(row, numeric) > 0 for row in rows)
    return next(is_axis) and next(is_axis) and not any(is_axis)


def _axis_grade(row: list[str], numeric: list[int]) -> int:
    """2 for years or even steps, 1 for a long run one way, as of wavelengths, and else 0."""
    numbers = (row[at] for at in numeric if is_number(row[at]))
    cells = [normalize("NFKC", _ENDING_UNIT.sub("", cell)).replace(",", ".") for cell in numbers]
    values = pd.to_numeric(np.array(cells, dtype=object), errors="coerce")
    if not len(set(cells)) == len(cells) > 1 or not np.isfinite(values).all():
        return 0
    steps = np.diff(values)
    years = all(cell.isdecimal() and 1800 <= int(cell) <= 2200 for cell in cells)
    titled = _words(row, numeric) and len(cells) > 2 and steps.min() > 0
    if years or titled or (len(cells) >= 6 and np.allclose(steps, steps[0])):
        return 2
    return int(len(cells) >= _LONG_RUN and (steps.min() > 0 or steps.max() < 0))
