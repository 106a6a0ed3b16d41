"""A column's cells as numbers or as text: telling which they are, and converting them."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from manifold_core.arrays import Floats
from manifold_core.data.offers import question
from manifold_core.wording import quoted

BLANKS = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "missing", "?", "."}
    | {"-", "--", "–", "—", "\\n", "n.d.", "nd"}
)
TRUTH = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_BLANK_SET = pa.array(sorted(BLANKS))
_SPACES = " \t\r\n\0\u00a0\u202f\u3000\ufeff\u200b"
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# These are only units that no name ends with, so that 2 Sep and 3a stay text.
UNITS = (
    r"[%$€£¥°]|°[CF]|[kcmµμn]m|[kmµμ]g|[mµμ][lL]|ms|k?Hz|k?Pa|kcal|ppm|\s(?:m|g|s|h|min|lbs?|in)"
)
_LOOSE = re.compile(
    r"[-+−(]?[$€£¥]?\s?-?(\d+([.,'’\s]\d{3})*([.,]\d*)?|[.,]\d+)([eEdD][-+]?\d+)?"
    rf"(\s?({UNITS})|-)?\)?"
    r"|[-+]?(?i:inf|infinity)"
)


def is_blank(cell: str) -> bool:
    return cell.lower() in BLANKS


def is_number(cell: str) -> bool:
    """Whether a cell is a number in any usual spelling."""
    return _LOOSE.fullmatch(cell) is not None


def _thousands_pattern(decimal: str) -> str:
    """The pattern of a number with its thousands marked, such as 1,234.5."""
    mark = "," if decimal == "." else "."
    return rf"^[-+]?[1-9]\d{{0,2}}([{mark} '’]\d{{3}})+([{decimal}]\d*)?$"


def find_decimal(cells: Iterable[str], separator: str, notes: list[str]) -> str:
    """The decimal mark that most of the numbers need. Cells such as 1,234 and 1,2 prove nothing."""
    certain: dict[str, list[str]] = {".": [], ",": []}
    unclear: dict[str, list[str]] = {".": [], ",": []}
    for cell in (cell.strip(" %$€£¥\u00a0") for cell in cells):
        if abs(len(certain["."]) - len(certain[","])) > 200:
            break
        mark, other = (",", ".") if cell.rfind(",") > cell.rfind(".") else (".", ",")
        if mark in cell and is_number(cell):
            if cell.count(mark) > 1:
                certain[other].append(cell)
            elif re.match(_thousands_pattern(other), cell) or _could_list_choices(cell):
                unclear[mark].append(cell)
            else:
                certain[mark].append(cell)
    if certain[","]:
        decimal = "," if len(certain[","]) > len(certain["."]) else "."
        # Decimal points are still read in a file of commas, but commas are lost among points.
        doubtful = certain[","] if decimal == "." and len(set(certain[","])) > 2 else []
    elif certain["."] and separator != ";":
        decimal, doubtful = ".", []
    else:
        points = len(certain["."]) + len(unclear["."])
        decimal = "," if len(unclear[","]) > points and separator != "," else "."
        doubtful = unclear[","] or (unclear["."] if separator == ";" and not certain["."] else [])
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
            numbers = _cast(_with_decimal_points(filled, decimal))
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
        # Among distinct names, or among codes such as EU, NA is a value like the others.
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
    bare = _with_decimal_points(bare, decimal)
    readable = pc.match_substring_regex(bare, _PLAIN)
    numbers = pc.cast(pc.if_else(readable, bare, None), pa.float64())
    return numbers.to_numpy(), cells.filter(pc.invert(readable)).to_pylist()


def plain_numbers(array: NDArray[Any]) -> NDArray[Any]:
    """The array in a type and byte order that pandas can work on. It is copied only if need be."""
    if array.dtype.kind == "b":
        return array.astype(np.uint8)
    if array.dtype.kind == "f" and array.dtype.itemsize not in (4, 8):
        return array.astype(np.float64)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def whole_if_exact(column: pd.Series) -> pd.Series:
    """The column as integers if that loses nothing, so that 113 is not exported as 113.0."""
    known = column.dropna()
    return column.astype("Int64") if ((known % 1 == 0) & (known.abs() < 2**53)).all() else column


def plain_column(values: Any) -> Any:
    """The values as numbers if they are stored so, and otherwise as text. Blanks stay blank."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = np.asarray(values)
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        values = plain_numbers(values)
    elif values.dtype == object or values.dtype.kind == "S":
        values = [v.decode(errors="replace") if type(v) is bytes else v for v in values.tolist()]
    column = pd.Series(values)
    if column.dtype.kind in "iuf":
        column = whole_if_exact(column) if column.hasnans else column
        return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
    text = column.astype("str").str.strip().str.normalize("NFC")
    return text.mask(text == "").array


def text_of(column: pd.Series, blank: str = "") -> NDArray[Any]:
    """A column as Python strings, with whole numbers written without a point."""
    if column.dtype.kind == "f":
        column = column.map(lambda value: f"{value:.15g}", na_action="ignore")
    elif column.dtype.kind in "iu":
        column = column.astype("string")
    return column.astype("str").fillna(blank).to_numpy(object)


def is_whole(values: Floats) -> bool:
    if values.dtype.kind in "iu":
        return True
    # The first few values settle most columns.
    return all(np.array_equal(part, np.rint(part)) for part in (values[:50], values))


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


def _with_decimal_points(cells: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    """Numbers with a point for the decimal mark, and no mark between thousands."""
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    # A column's own points outrank the file's commas: 19.265 beside 2.61 is not 19265.
    if decimal == "," and _needs_decimal_mark(".", cells) and not _needs_decimal_mark(",", cells):
        decimal = "."
    has_groups = pc.match_substring_regex(cells, _thousands_pattern(decimal))
    if pc.any(has_groups).as_py():
        joined = pc.replace_substring_regex(cells, rf"[^-\d{decimal}]", "")
        cells = pc.if_else(has_groups, joined, cells)
    return pc.replace_substring(cells, decimal, ".")


def _needs_decimal_mark(mark: str, cells: pa.ChunkedArray) -> bool:
    """Whether some cell is a number only if `mark` is the decimal mark."""
    marked = cells.filter(pc.match_substring(cells, mark))
    last = pc.match_substring_regex(marked, rf"^[-+\d., '’]*[{mark}]\d+([eE][-+]?\d+)?$")
    thousands = pc.match_substring_regex(marked, _thousands_pattern("," if mark == "." else "."))
    return bool(pc.any(pc.and_not(last, thousands)).as_py())


def _are_codes(cells: pa.ChunkedArray, numbers: pa.ChunkedArray) -> bool:
    """Whether whole numbers would lose their spelling, as 007 and 0x1F would."""
    if not pa.types.is_integer(numbers.type):
        return False
    padded = pc.and_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), 1))
    return bool(pc.any(padded).as_py()) or (pc.max(numbers).as_py() or 0) > 2**53
