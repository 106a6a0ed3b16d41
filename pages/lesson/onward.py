"""Leaves the lesson for another page, with the same data and settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import streamlit as st

from manifold_core.ui.link import LESSON_FIELDS
from pages.widgets import fits, state


def go_on(page: str, values: Mapping[str, Any]) -> None:
    """Replace the visitor's settings with `values`. An upload stays in their list of data."""
    for name in set(state.values()) - {*LESSON_FIELDS, "present"}:
        del state.values()[name]
    # Else the picture would be turned to agree with one of other data.
    fits.forget_pictures()
    state.put(**values)
    st.switch_page(Path(__file__).parents[1] / f"{page}.py")
