"""Before work that would take minutes or too much memory: say so, and offer a sample."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from manifold_core.pipeline import Prepared, Settings
from manifold_core.runtime.cost import SAMPLES, Cost, Tier, sample_size, tier
from manifold_core.ui.server import estimates, limits
from pages.widgets.shell import messages, state

_ICON = ":material/hourglass_top:"


def offer(prepared: Prepared, settings: Sequence[Settings], fits: int = 1) -> Prepared:
    """The data with the visitor's choice of sample. The page stops until there is one.

    Each of `settings` is to be fitted `fits` times. Where no sample would be allowed either, the
    page goes on, so that the visitor gets the controls with which to ask for less.
    """
    cost_of = partial(estimates.fitting, replace(prepared, sample=0), settings, fits)
    n, chosen = len(prepared.X), state.get("sample")
    sizes = [size for size in SAMPLES if size < n]
    with messages.working():
        cost = cost_of(chosen)
    too_much = Tier.VERY_LONG if chosen is None else Tier.REFUSED
    # A method that cannot place the other rows gains nothing by a sample.
    can_sample = any(one.method_info.places_new for one in settings)
    if can_sample and tier(cost, limits.current()) >= too_much:
        sample = sample_size(min(chosen or n, n), cost_of, limits.current())
        if sample:
            _ask(n, chosen, cost, sample)
    with st.sidebar.empty():
        if n > SAMPLES[1] or chosen:
            state.bound(
                st.selectbox,
                "Rows fitted",
                "sample",
                shown=chosen or 0,
                options=sorted({0, chosen or 0, *sizes}),
                format_func=lambda size: f"A sample of {size:,}" if size else "All",
                store=lambda size: state.put(sample=size or None),
                help="The rows outside a sample are placed after the fit.",
            )
    size = chosen or 0
    return state.remembered("sampled", (prepared, size), lambda: replace(prepared, sample=size))


def _ask(n: int, chosen: int | None, cost: Cost, sample: int) -> None:
    rows = f"a sample of {chosen:,}" if chosen and chosen < n else f"all {n:,}"
    refusal = estimates.refusal(cost)
    st.warning(
        f"Fitting {rows} rows would take {estimates.in_words(cost)}. {refusal} A sample of "
        f"{sample:,} rows can be fitted much sooner; the other rows are then placed in its "
        "picture.",
        icon=_ICON,
    )
    with st.container(horizontal=True):
        st.button(
            "Fit a sample and place the rest",
            type="primary",
            on_click=state.put,
            kwargs={"sample": sample},
        )
        st.button("Fit all rows", on_click=state.put, kwargs={"sample": 0}, disabled=bool(refusal))
    raise messages.AwaitingChoice


def confirm(cost: Cost, activity: str, remedy: str, subject: Hashable) -> None:
    """Stop the page before long work that no sample can shorten, until the visitor agrees.

    `activity` starts a sentence, and `remedy` says how to ask for less. The visitor is asked
    again when the `subject` changes or the cost doubles.
    """
    refusal = estimates.refusal(cost)
    agreed = cost.seconds <= 2 * (state.recall("confirmed", subject) or 0.0)
    if refusal or (tier(cost, limits.current()) is Tier.VERY_LONG and not agreed):
        st.warning(
            f"{activity} would take {estimates.in_words(cost)}. {refusal} {remedy}", icon=_ICON
        )
        st.button(
            "Run it anyway",
            on_click=partial(state.remember, "confirmed", cost.seconds, subject),
            disabled=bool(refusal),
        )
        raise messages.AwaitingChoice
