"""Weka's ARFF, dense or sparse."""

import re
from itertools import islice

import arff
import numpy as np
import pandas as pd

from manifold_core.data import limits
from manifold_core.data.cells import plain_column, whole_if_exact
from manifold_core.data.infer.vocabulary import class_rank
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Declared, Parsed, distinct_names
from manifold_core.data.readers.frames import scale_items
from manifold_core.data.readers.text import as_utf8
from manifold_core.errors import DataError
from manifold_core.notes import remark
from manifold_core.wording import counted

# The library knows neither dates nor ranges after a type, and rounds "integer" values down.
_TYPE = r"""(?im)^[ \t]*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*"""
_QUOTED = r"""('(?:\\.|[^'\n])*'|"(?:\\.|[^"\n])*")"""
_QUOTED_OR_COMMENT = re.compile(_QUOTED + r"|[ \t]*%.*")
# Nor does it know that tabs may separate the values, or that a row may end in its weight.
_QUOTED_OR_TAB = re.compile(_QUOTED + r"|\{.*\}|(?<=[^\s,])( *\t[ \t]*)(?=[^\s,])")
_WEIGHT = re.compile(r"(?m)(?<=[^\s,])[, \t]+\{ *[\d.eE+-]+ *\}[ \t]*$")
_GRADE = re.compile(r"-?(0|[1-9][0-9]*)")
_REWRITES = (
    (_TYPE + r"(?<=\s)date\b.*", r"@attribute \1 string"),
    (_TYPE + r"(?<=\s)(integer|real|numeric)\b.*", r"@attribute \1 real"),
    (_TYPE + r"\{", r"@attribute \1 {"),
    (r"(?im)^[ \t]*@relation\b.*", "@relation data"),
)


def read(content: bytes, options: ReadOptions) -> Parsed:
    content, encoding = as_utf8(content, options.encoding)
    text = re.sub(r"\r\n?", "\n", content.decode())
    if "%" in text:
        text = _QUOTED_OR_COMMENT.sub(r"\1", text)
    head, *data = re.split(r"(?im)^[ \t]*@data\b.*", text, maxsplit=1)
    if not data:
        raise DataError("The ARFF file has no @data section. It may be cut short.")
    for pattern, replacement in _REWRITES:
        head = re.sub(pattern, replacement, head)
    width = head.count("@attribute")
    limits.check_columns(width)
    limits.check_cells((data[0].count("\n") - 1, width))
    body, weighted = _WEIGHT.subn("", data[0]) if "{" in data[0] else (data[0], 0)
    if "\t" in body:
        body = _QUOTED_OR_TAB.sub(lambda found: "," if found[2] else found[0], body)
    lines = [*head.splitlines(), "@data", *body.split("\n")[1:]]
    source = iter(lines)
    try:
        file = arff.load(source, return_type=arff.DENSE_GEN)
        names = distinct_names(name for name, _ in file["attributes"])
        kinds = [kind for _, kind in file["attributes"]]
        types = {n: np.float64 if k == "REAL" else "str" for n, k in zip(names, kinds, strict=True)}
        parts = []
        while rows := list(islice(file["data"], 1 + 2_000_000 // len(names))):
            parts.append(pd.DataFrame(rows, columns=names).astype(types))
    except arff.ArffException as error:
        line = len(lines) - sum(1 for _ in source)
        faults = {
            arff.BadDataFormat: f"does not have {counted(width, 'value')}",
            arff.BadNumericalValue: "has text where a number is declared",
            arff.BadNominalValue: "has a category that is not declared",
            arff.BadAttributeType: "declares a type that is not supported",
        }
        fault = faults.get(type(error), "breaks the format")
        raise DataError(f"Line {line:,} of the ARFF file {fault}.") from error
    if not parts:
        raise DataError("The file has a header but no rows of data.")
    table = pd.concat(parts, ignore_index=True)
    nominal = {n: kind for n, kind in zip(names, kinds, strict=True) if isinstance(kind, list)}
    items = scale_items({n: values for n, values in nominal.items() if _are_grades(n, values)})
    table = table.astype(dict.fromkeys(items, np.float64))
    declared: dict[str, Declared] = {name: "text" for name in nominal if name not in items}
    for name in declared:
        table[name] = plain_column(table[name])
    for name in table.select_dtypes("number") if len(names) < 90 else ():
        table[name] = whole_if_exact(table[name])
    unused = remark("skipped", f"Did not use the weights of {counted(weighted, 'row')}.")
    made = ReadOptions(encoding=encoding, samples_in="rows")
    return Parsed("ARFF", table, made, notes=[unused] if weighted else [], declared=declared)


def _are_grades(name: str, values: list[str | None]) -> bool:
    """Columns of 0 and 1 are no grades, since that is how a row's several labels are stored."""
    whole = all(_GRADE.fullmatch(str(value)) for value in values)
    return whole and len(values) > 2 and class_rank(name) is None
