"""Each column's role and the reason for it, a page at a time."""

import html
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

import streamlit as st

from manifold_core.data.attempt import Attempt
from manifold_core.data.load import Column
from manifold_core.data.options import Role
from manifold_core.wording import counted
from pages.widgets.data import upload
from pages.widgets.shell import messages, state

_PER_PAGE = 12
_ROLES: tuple[Role, ...] = get_args(Role)
_ALL = "all"


def editor(attempt: Attempt) -> list[str]:
    """Returns the names of the listed columns, from the open page on."""
    if attempt.plan is None:
        return []
    columns, first = attempt.plan.columns, 0
    if len(columns) > _PER_PAGE:
        columns, first = _found(attempt, columns)
    with st.container(key="roles"):
        for place, column in enumerate(columns[first : first + _PER_PAGE]):
            _row(column, place)
    return [column.name for column in columns[first:]]


def _found(attempt: Attempt, columns: Sequence[Column]) -> tuple[list[Column], int]:
    """The columns that match the search, and where the open page starts among them."""
    counts = Counter(column.role for column in columns)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        wanted = st.text_input("Find columns", key=f"find-{attempt.digest}").casefold().strip()
        role = st.selectbox(
            "With the role", [_ALL, *_ROLES], format_func=str.capitalize, key="role", width=125
        )
        found = [c for c in columns if role in (_ALL, c.role) and wanted in c.name.casefold()]
        # The few columns that are not features come first. A change of role does not move one.
        leading = state.remembered(
            "leading columns",
            (
                attempt.digest,
                attempt.options.for_parsing(),
                attempt.resolved.samples_in,
                len(columns),
            ),
            lambda: {column.name for column in columns if column.role != "feature"},
        )
        found.sort(key=lambda column: column.name not in leading)
        pages = max(1, -(-len(found) // _PER_PAGE))
        page = st.number_input(f"Page, of {pages:,}", 1, pages, disabled=pages == 1, width=130)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        tally = ", ".join(f"{role} {counts[role]:,}" for role in _ROLES if counts[role])
        st.caption(f"{len(found):,} of {counted(len(columns), 'column')}. In all: {tally}.")
        if found and len(found) < len(columns):
            numeric = [column.name for column in found if column.numeric]
            names = [column.name for column in found]
            for label, chosen, new in (
                ("Use all", numeric, "feature"),
                ("Ignore all", names, "ignored"),
            ):
                st.button(label, on_click=_give_all, args=(chosen, new), size="medium")
    return found, (page - 1) * _PER_PAGE


def _row(column: Column, place: int) -> None:
    name, reason = html.escape(column.name), html.escape(column.reason)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.html(
            f'<div class="lab-column" title="{name}">'
            f"<strong>{name}</strong><small>{reason}</small></div>"
        )
        state.bound(
            st.segmented_control,
            f"Role of {messages.literal(column.name)}",
            f"role {place}",
            shown=column.role,
            options=_ROLES,
            format_func=str.capitalize,
            required=True,
            store=partial(_give, column.name),
            variant=column.name,
            label_visibility="collapsed",
        )


def _give(name: str, role: Role) -> None:
    attempt = upload.editing()
    # The label and the names are pinned, or another column would step in for one taken away.
    now = attempt.resolved
    pinned = {field: name for field in ("label", "name_column") if getattr(now, field) == name}
    options = replace(attempt.options, **pinned).with_role(name, role)  # type: ignore[arg-type]
    upload.revise(upload.again(attempt, options))


def _give_all(names: list[str], role: Role) -> None:
    """In one step, as `with_role` would take quadratic time over thousands of genes."""
    attempt = upload.editing()
    options, now, moved = attempt.options, attempt.resolved, set(names)
    changed = upload.changed(
        attempt,
        include=[name for name in options.include if name not in moved]
        + names * (role == "feature"),
        ignore=[name for name in options.ignore if name not in moved] + names * (role == "ignored"),
        label="" if now.label in moved else options.label,
        name_column="" if now.name_column in moved else options.name_column,
    )
    upload.revise(changed)
