"""Sensitivity's section on whether the pictures would hold with other rows."""

from dataclasses import replace

import numpy as np
import streamlit as st

from manifold_core.analysis.sweep import Sweep
from manifold_core.analysis.sweep.stability import RESAMPLES, Stability, stability_against_k
from manifold_core.errors import LabError
from manifold_core.notes import Note, remark, warning
from manifold_core.pipeline import Prepared
from manifold_core.scores.verdict import LIMITS
from manifold_core.ui.figures.sweep.stability import movement_curves, movement_picture
from pages.widgets.results import remedies
from pages.widgets.shell import messages, sampling, state, views, work

_VALUES_OF_K = 8


def section(prepared: Prepared, sweep: Sweep) -> None:
    st.subheader("Would it hold?", anchor=False)
    st.caption(
        f"Each method is refitted on {RESAMPLES} seeded samples of 90% of the rows. A point "
        "moves far if it then lies over a quarter of the picture's radius from its place."
    )
    if not state.recall("resampled", prepared.key):
        st.button(
            "Refit on resamples",
            on_click=state.remember,
            args=("resampled", True, prepared.key),
            help=f"About {(RESAMPLES + 1) * (_VALUES_OF_K + 1)} more fits for each method.",
        )
        return
    methods = [track.settings for track in sweep.tracks]
    ks = sorted(
        {*np.geomspace(sweep.ks[0], sweep.ks[-1], _VALUES_OF_K).round().astype(int).tolist()}
    )
    k = min(sweep.ks, key=lambda one: abs(one - state.get("k")))

    def refit(values: list[int]) -> list[dict[int, Stability | str]]:
        asked = [replace(one, n_neighbors=values[len(values) // 2]) for one in methods]
        cost = work.cost(prepared, asked, fits=(RESAMPLES + 1) * len(values))
        sampling.confirm(cost, "Refitting", "Try a smaller sample of the rows.", prepared.key)
        return work.run(stability_against_k, prepared, methods, values, cost=cost)

    try:
        found = refit(ks)
        if k not in ks:
            found = [across | here for across, here in zip(found, refit([k]), strict=True)]
    except LabError as error:
        messages.problem(error)
        return
    names = [one.method_info.name for one in methods]
    for place, (name, by_k) in enumerate(zip(names, found, strict=True)):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            messages.notes([_said(name, k, here := by_k[k])])
            if isinstance(here, Stability) and len(here.movement.rows):
                remedies.mark_button(prepared, here.movement.rows, f"mark moved {place}")
    cells = [cell for _ in range(1 + len(methods) // 3) for cell in st.columns(3, gap="xsmall")]
    with cells[0]:
        curves = movement_curves(names, found, k)
        views.chart("movement", curves, "18rem", lambda click: state.put(k=int(click["x"])))
    for place, (cell, name, by_k) in enumerate(zip(cells[1:], names, found, strict=False)):
        if isinstance(here := by_k[k], Stability):
            with cell:
                picture = movement_picture(f"{name}, k={k}", here, prepared.dataset.sample_names)
                views.chart(f"movement-{place}", picture, "18rem")


def _said(name: str, k: int, found: Stability | str) -> Note:
    if isinstance(found, str):
        return remark("stability", f"{name} could not be refitted at k={k}. {found}")
    if found.holds:
        return remark("stability", f"At k={k}, {name}'s picture holds: {found.movement.evidence}.")
    limit = LIMITS["movement"]
    return warning(
        "stability", f"At k={k}, {name}'s picture {found.movement}; the limit is {limit:.0%}."
    )
