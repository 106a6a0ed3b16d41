"""JSON: records in a list, under a key or one to a line; a list of rows; or columns by name."""

import json
from dataclasses import replace
from typing import Any

import pandas as pd

from manifold_core.data import limits
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.readers.formats import BIOM_REFUSAL
from manifold_core.data.readers.frames import from_frame
from manifold_core.data.readers.variables import choose
from manifold_core.errors import DataError
from manifold_core.notes import remark
from manifold_core.wording import listed


def read(content: bytes, options: ReadOptions) -> Parsed:
    limits.check_cells((content.count(b","),))
    try:
        found = json.loads(content)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise DataError(f"Line {error.lineno:,} is not valid JSON: {error.msg}.") from None
        found = [json.loads(line) for line in content.splitlines() if line.strip()]
    if isinstance(found, dict) and {"matrix_type", "rows", "columns"} <= found.keys():
        raise DataError(BIOM_REFUSAL)
    if not (keys := [key for key in found if type(found) is dict and _are_records(found[key])]):
        return _table(found)
    notes: list[str] = []
    if unread := [key for key in found if key not in keys]:
        notes.append(remark("skipped", f"Did not read {listed(unread)}: not a list of records."))
    key = choose(sorted(keys, key=lambda key: -len(found[key])), options.variable, notes)
    parsed = _table(found[key], key)
    return replace(parsed, variables=tuple(keys), notes=notes + parsed.notes)


def _are_records(found: Any) -> bool:
    return isinstance(found, list) and bool(found) and isinstance(found[0], dict)


def _table(found: Any, key: str | None = None) -> Parsed:
    parts = found if isinstance(found, dict) else {}
    records = _are_records(found) or not all(isinstance(p, list | dict) for p in parts.values())
    try:
        if {"columns", "data"} <= parts.keys() <= {"columns", "data", "index"}:
            frame = pd.DataFrame(**parts)
        else:
            frame = pd.json_normalize(found) if records else pd.DataFrame(found)
    except (ValueError, TypeError):
        raise DataError("The JSON file holds no list of records, of rows or of columns.") from None
    made = ReadOptions(variable=key, samples_in="rows" if records else None)
    return replace(from_frame("JSON", frame), options=made)
