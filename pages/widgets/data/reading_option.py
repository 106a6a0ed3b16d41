"""A control for one reading option. It shows the decision in force, and reads the file anew."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from manifold_core.data.attempt import Attempt
from manifold_core.data.options import ENCODINGS, SEPARATORS, shape_from
from manifold_core.errors import LabError
from pages.widgets.data import upload
from pages.widgets.shell import state

UNDECIDED = "Automatic"
_ENCODING_NAMES = {
    "cp1252": "Western",
    "gb18030": "GBK",
    "cp950": "Big5",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
}
ENCODING_WORDS = {
    c: f"{c} ({_ENCODING_NAMES[c]})" if c in _ENCODING_NAMES else c for c in ENCODINGS
}
SEPARATOR_WORDS = {sign: word.capitalize() for sign, word in SEPARATORS.items()}
DECIMAL_WORDS = {".": "Point", ",": "Comma"}
HEADER_WORDS = {True: "First row", False: "None"}


def choice(
    attempt: Attempt, name: str, label: str, words: Mapping[Any, str], width: int, **options: Any
) -> None:
    """`words` names each value on offer. Any other that is typed stands for itself."""
    value = getattr(attempt.resolved, name)
    shown = words.get(value, UNDECIDED if value is None else value)
    values = {word: value for value, word in words.items()}
    control(
        attempt,
        name,
        st.selectbox,
        label,
        shown,
        lambda word: values.get(word, word),
        options=list(dict.fromkeys([*values, shown])),
        width=width,
        **options,
    )


def shape(attempt: Attempt, name: str, label: str, help: str) -> None:
    def sides(text: str) -> tuple[int, ...] | None:
        return shape_from(text) or (() if name == "image_shape" else None)

    shown = " × ".join(map(str, getattr(attempt.resolved, name) or ()))
    control(
        attempt, name, st.text_input, label, shown, sides, placeholder="None", help=help, width=125
    )


def control(
    attempt: Attempt,
    name: str,
    widget: Callable[..., Any],
    label: str,
    shown: Any,
    meaning: Callable[[Any], Any] = lambda value: value,
    **options: Any,
) -> None:
    def store(value: Any) -> None:
        try:
            upload.change(**{name: meaning(value)})
        except LabError as error:
            upload.refuse(replace(upload.editing(), outcome=str(error)))

    if name in attempt.applies or name.startswith(("labels_", "join_")):
        state.bound(widget, label, f"reading {name}", shown=shown, store=store, **options)
