"""Telling numbers from text, a column at a time."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from manifold_core.arrays import Floats
from manifold_core.data import limits
from manifold_core.data.offers import question
from manifold_core.errors import DataError
from manifold_core.wording import quoted

BLANKS = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "missing", "?", "."}
    | {"-", "--", "–", "—", "\\n", "n.d.", "nd"}
)
TRUTH = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_BLANK_SET = pa.array(sorted(BLANKS))
_SPACES = " \t\r\n\0\u00a0\u202f\u3000\ufeff\u200b"
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# Only units that no name ends with, so that 2 Sep and 3a stay text.
UNITS = (
    r"[%$€£¥°]|°[CF]|[kcmµμn]m|[kmµμ]g|[mµμ][lL]|ms|k?Hz|k?Pa|kcal|ppm|\s(?:m|g|s|h|min|lbs?|in)"
)
_LOOSE = re.compile(
    r"[-+−(]?[$€£¥]?\s?-?(\d+([.,'’\s]\d{3})*([.,]\d*)?|[.,]\d+)([eEdD][-+]?\d+)?"
    rf"(\s?({UNITS})|-)?\)?"
    r"|[-+]?(?i:inf|infinity)"
)
_ITEM = r"[-+]?\.?\d[\d.]*+(?:[eE][-+]?\d+)?"
# Without brackets, a few numbers in a cell are more likely ticked boxes or a telephone number.
_VECTOR = re.compile(rf"(\w+\()?[\[({{]+\s*{_ITEM}[,\s]+{_ITEM}|({_ITEM}[,\s]+){{15}}")
LONG_VECTOR = 8
"""A shorter vector, such as a box or a position, is a few measurements among others."""
_WRAPPING = r"^(\w+\()?[\[({]+|[\])}][^\]]*$"


def is_blank(cell: str) -> bool:
    return cell.lower() in BLANKS


def is_number(cell: str) -> bool:
    """Whether a cell is a number in any usual spelling."""
    return _LOOSE.fullmatch(cell) is not None


def grouped(decimal: str) -> str:
    """The pattern of a number with its thousands marked, such as 1,234.5."""
    mark = "," if decimal == "." else "."
    return rf"^[-+]?[1-9]\d{{0,2}}([{mark} '’]\d{{3}})+([{decimal}]\d*)?$"


def find_decimal(cells: Iterable[str], separator: str, notes: list[str]) -> str:
    """The mark that more numbers need. By themselves, 1,234 and 1,2 settle nothing."""
    firm: dict[str, list[str]] = {".": [], ",": []}
    unclear: dict[str, list[str]] = {".": [], ",": []}
    for cell in (cell.strip(" %$€£¥\u00a0") for cell in cells):
        if abs(len(firm["."]) - len(firm[","])) > 200:
            break
        mark, other = (",", ".") if cell.rfind(",") > cell.rfind(".") else (".", ",")
        if mark in cell and is_number(cell):
            if cell.count(mark) > 1:
                firm[other].append(cell)
            elif re.match(grouped(other), cell) or _could_list_choices(cell):
                unclear[mark].append(cell)
            else:
                firm[mark].append(cell)
    if firm[","]:
        decimal = "," if len(firm[","]) > len(firm["."]) else "."
        # A column of points is understood among commas, but not the other way round.
        doubtful = firm[","] if decimal == "." and len(set(firm[","])) > 2 else []
    elif firm["."] and separator != ";":
        decimal, doubtful = ".", []
    else:
        points = len(firm["."]) + len(unclear["."])
        decimal = "," if len(unclear[","]) > points and separator != "," else "."
        doubtful = unclear[","] or (unclear["."] if separator == ";" and not firm["."] else [])
    if doubtful:
        reason = f"Numbers such as {quoted(doubtful[0])} are ambiguous. They were read with "
        reason += f"{quoted(decimal)} as the decimal mark."
        marks = {".": "point", ",": "comma"}
        readings = {f"read a decimal {marks[m]}": {"decimal": m} for m in (decimal, *marks)}
        notes.append(question("decimal", reason, readings))
    return decimal


def _could_list_choices(cell: str) -> bool:
    """A form writes the boxes that were ticked in rising order, as in 1,3."""
    return re.fullmatch("[1-9],[1-9]", cell) is not None and cell[0] < cell[2]


def typed(cells: pa.ChunkedArray, decimal: str) -> Any:
    """A column of text as numbers, if that loses nothing, and as tidy text otherwise."""
    if cells.type != pa.string():
        return np.require(cells.to_numpy(), requirements="W")
    numbers = _cast(cells) if decimal == "." else None
    if numbers is None:
        cells = pc.utf8_trim(cells, _SPACES)
        if pc.any(pc.equal(pc.ascii_lower(cells), "none")).as_py():
            return as_text(cells)  # It may be a class, as in doses of none, 10 and 20.
        filled = _without_blanks(cells)
        # One cell settles most columns of text, and spares them the slow patterns.
        first = filled.drop_null()[:1].to_pylist()
        if first and not is_number(first[0]):
            return as_text(cells)
        numbers = _cast(filled) if decimal == "." else None
        if numbers is None:
            numbers = _cast(_respelled(filled, decimal))
    if numbers is None or _are_codes(cells, numbers):
        return as_text(cells)
    if pa.types.is_integer(numbers.type) and numbers.null_count:
        return pd.array(numbers.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get))
    return np.require(numbers.to_numpy(), requirements="W")


def as_text(cells: pa.ChunkedArray) -> Any:
    """Trimmed text in one Unicode form, with empty cells and R's NA as blanks."""
    cells = pc.utf8_trim(cells, _SPACES)
    text = pd.Series(cells, dtype="str")
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        text = text.str.normalize("NFC")
    blank = text == ""
    if (marked := text == "NA").any():
        # Among names, or codes such as EU and NA, it is one more of them.
        others = text[~marked & ~blank]
        if not (text.is_unique or others.str.fullmatch("[A-Z]{2,5}").all()):
            blank |= marked
    return text.mask(blank).array


def to_numbers(column: pd.Series, decimal: str) -> tuple[Floats, list[str]]:
    """A column of text as numbers, NaN where it has none, and the cells that were not numbers."""
    cells = _without_blanks(pa.chunked_array([pa.array(column.astype("str"), pa.string())]))
    if pc.all(pc.is_in(pc.ascii_lower(cells.drop_null()), pa.array(list(TRUTH)))).as_py():
        return column.astype("str").str.lower().map(TRUTH).to_numpy(np.float64), []
    bare = pc.replace_substring_regex(cells, r"^\((.*)\)$|^(.*\d)-$", r"-\1\2")
    bare = pc.replace_substring_regex(bare, r"^-[$€£¥]", "-")
    bare = pc.replace_substring_regex(bare, r"^[$€£¥]\s?", "")
    # Only the column's usual unit is dropped: 5 cm among millimetres is not 5.
    units = pc.struct_field(pc.extract_regex(bare, rf"\d[\s\x{{a0}}]?(?P<unit>{UNITS})$"), 0)
    if usual := Counter(units.drop_null().to_pylist()).most_common(1):
        bare = pc.replace_substring_regex(bare, rf"[\s\x{{a0}}]?{re.escape(usual[0][0])}$", "")
    bare = _respelled(bare, decimal)
    readable = pc.match_substring_regex(bare, _PLAIN)
    numbers = pc.cast(pc.if_else(readable, bare, None), pa.float64())
    return numbers.to_numpy(), cells.filter(pc.invert(readable)).to_pylist()


def as_vectors(column: pd.Series) -> Floats | None:
    """A column of equally long vectors as a matrix, with NaN for an empty cell; else None.

    The vectors may be lists, or text such as "[0.1, 0.2]" or a long "0.1 0.2 0.3 …".
    """
    first = next(iter(column.dropna()[:1]), None)
    if isinstance(first, str) and _VECTOR.match(first) and " ..." in first and "]" in first:
        raise DataError(
            f'The vectors in {quoted(column.name)} were saved with "..." for most of their '
            "numbers. Save them as lists, or as Parquet."
        )
    try:
        if isinstance(first, list | np.ndarray):
            lists = pa.array(column, from_pandas=True)
        elif isinstance(first, str) and _VECTOR.match(first):
            text = pc.replace_substring(pa.array(column, pa.large_string()), ",", " ")
            text = pc.utf8_trim_whitespace(pc.replace_substring_regex(text, _WRAPPING, ""))
            lists = pc.ascii_split_whitespace(text)
        else:
            return None
        numbers = np.asarray(pc.cast(pc.list_flatten(lists), pa.float64()))
    except (ValueError, TypeError, NotImplementedError):  # The items are not numbers.
        return None
    lengths = np.asarray(pc.list_value_length(lists).drop_null())
    width = int(lengths.max())
    if lengths.min() < width:
        # Lists of tags differ in length by nature. One long vector that differs is cut short.
        if width < LONG_VECTOR or np.mean(lengths == width) < 0.9:
            return None
        raise DataError(
            f"The vectors in {quoted(column.name)} have from {lengths.min():,} to {width:,} "
            "numbers. Mend or delete the rows that are cut short."
        )
    limits.check_cells((len(column), width))
    vectors = np.full((len(column), width), np.nan)
    vectors[column.notna()] = numbers.reshape(column.count(), width)
    return vectors


def _without_blanks(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(pc.is_in(pc.ascii_lower(cells), _BLANK_SET), None, cells)


def _cast(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    for kind in (pa.int64(), pa.float64()):
        try:
            # A failing cast visits every cell, so try a few first.
            pc.cast(cells[:16], kind)
            return pc.cast(cells, kind)
        except pa.ArrowInvalid:
            continue
    return None


def _respelled(cells: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    """Numbers with a point for the decimal mark, and no mark between thousands."""
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    # A column's own points outrank the file's commas: 19.265 beside 2.61 is not 19265.
    if decimal == "," and _needs(".", cells) and not _needs(",", cells):
        decimal = "."
    has_groups = pc.match_substring_regex(cells, grouped(decimal))
    if pc.any(has_groups).as_py():
        joined = pc.replace_substring_regex(cells, rf"[^-\d{decimal}]", "")
        cells = pc.if_else(has_groups, joined, cells)
    return pc.replace_substring(cells, decimal, ".")


def _needs(mark: str, cells: pa.ChunkedArray) -> bool:
    """Whether some cell is a number only if `mark` is the decimal mark."""
    marked = cells.filter(pc.match_substring(cells, mark))
    last = pc.match_substring_regex(marked, rf"^[-+\d., '’]*[{mark}]\d+([eE][-+]?\d+)?$")
    thousands = pc.match_substring_regex(marked, grouped("," if mark == "." else "."))
    return bool(pc.any(pc.and_not(last, thousands)).as_py())


def _are_codes(cells: pa.ChunkedArray, numbers: pa.ChunkedArray) -> bool:
    """Whether whole numbers would lose their spelling, as 007 and 0x1F would."""
    if not pa.types.is_integer(numbers.type):
        return False
    padded = pc.and_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), 1))
    return bool(pc.any(padded).as_py()) or (pc.max(numbers).as_py() or 0) > 2**53
