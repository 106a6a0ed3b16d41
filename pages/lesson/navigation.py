"""Leaves the lesson for another page, with the same data and settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import streamlit as st

from manifold_core.ui.link import LESSON_FIELDS
from pages.widgets.methods import fits
from pages.widgets.shell import state


def open_page(page: str, values: Mapping[str, Any]) -> None:
    """Replace the visitor's settings with `values`. An upload stays in their list of data."""
    for name in set(state.values()) - {*LESSON_FIELDS, "present"}:
        del state.values()[name]
    # Otherwise the picture would be flipped to agree with the last one, which is of other data.
    fits.forget_pictures()
    state.put(**values)
    st.switch_page(Path(__file__).parents[1] / f"{page}.py")
