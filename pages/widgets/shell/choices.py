"""Lists and tables of names to click. One component is far lighter than a button for each."""

import html
from collections.abc import Callable, Sequence

import streamlit as st

from manifold_core.analysis.lookup import matching
from pages.widgets.shell import state, views

_MOST_LISTED = 12


def button(choice: int, name: str, pressed: bool = False) -> str:
    text = html.escape(name)
    return (
        f'<button type="button" data-choice="{choice}" title="{text}" '
        f'aria-pressed="{str(pressed).lower()}">{text}</button>'
    )


def show(key: str, markup: str, on_choice: Callable[[int], None]) -> None:
    """Show HTML that holds buttons made by `button`. Users' text in it must be escaped.

    Its styles come with `toolbar.row`.
    """
    views.mount("choices", key, {"markup": markup}, choose=on_choice)


def search(menu: str, label: str, names: Sequence[str], on_choice: Callable[[int], None]) -> None:
    """A search box in the popover with the key `menu`. Only the best matches are sent."""

    def choose(place: int) -> None:
        st.session_state[menu] = False
        if 0 <= place < len(names):
            on_choice(place)

    query = st.text_input(label, key=f"{menu} query", type="search", live=True)
    places = state.remembered(f"{menu} matches", (names, query), lambda: matching(names, query))
    listed = "".join(button(place, names[place]) for place in places[:_MOST_LISTED])
    show(f"{menu}-matches", f'<div class="lab-matches">{listed}</div>', choose)
    if not places:
        st.caption("No name matches.")
    elif len(places) > _MOST_LISTED:
        st.caption(f"Type to search the {len(places) - _MOST_LISTED:,} others.")
