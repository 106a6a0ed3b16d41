"""Below the scrubber: chosen frames side by side, and the map of k against a second setting."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from manifold_core.analysis.sweep import Frame, Sweep
from manifold_core.analysis.sweep.series import KS, SECOND_VALUES, ParameterGrid, parameter_grid
from manifold_core.errors import LabError
from manifold_core.pipeline import Prepared, Settings
from manifold_core.ui.figures.sweep.curves import (
    SCORE_TITLES,
    heat_map_figure,
    is_constant,
    leading_score,
)
from manifold_core.ui.figures.sweep.small_multiples import small_multiples
from pages.widgets.results.remedies import as_link
from pages.widgets.shell import messages, state, views, work

_UNASKED_ROWS = 3000


def sections(prepared: Prepared, methods: Sequence[Settings], sweep: Sweep, colour: str) -> None:
    """Each is computed only while it is open. A link that has its setting opens it."""
    linked = state.remembered(
        "linked sections", None, lambda: [*filter(state.get, ("grid", "score"))]
    )
    for setting, title, draw in (
        ("grid", "Several values of k side by side", partial(_grid, prepared, sweep, colour)),
        ("score", "k against a second setting", partial(_heat_maps, prepared, methods, sweep)),
    ):
        section = st.expander(
            title, setting in linked, key=f"section-{setting}", on_change="rerun", type="compact"
        )
        if section.open:
            with section:
                draw()


def _grid(prepared: Prepared, sweep: Sweep, colour: str) -> None:
    spread = np.round(np.geomspace(sweep.ks[0], sweep.ks[-1], 6)).astype(int).tolist()
    chosen = [k for k in state.get("grid") if k in sweep.ks] or spread
    ks = state.bound(
        st.multiselect,
        "Side by side: values of k",
        "grid",
        shown=sorted(set(chosen)),
        options=sweep.ks,
        max_selections=8,
        help="The same frames as above, up to eight at once.",
    )
    subject = (prepared, colour, *ks, *sweep.ks, *(track.settings for track in sweep.tracks))
    figure = state.remembered("grid", subject, lambda: small_multiples(prepared, sweep, ks, colour))
    views.chart("grid", figure, f"{1 + 11 * len(sweep.tracks)}rem")


def _heat_maps(prepared: Prepared, methods: Sequence[Settings], sweep: Sweep) -> None:
    ks = sweep.ks
    scored = [
        one.scores for track in sweep.tracks for one in track.frames if isinstance(one, Frame)
    ]
    scores = [
        name for name in SCORE_TITLES if any(getattr(one, name) is not None for one in scored)
    ]
    if not scores:
        return
    score = state.bound(
        st.radio,
        "Quality for each pair of settings. Click a cell to load it.",
        "score",
        shown=state.get("score") if state.get("score") in scores else leading_score(sweep),
        options=scores,
        format_func=SCORE_TITLES.get,
        horizontal=True,
        help="Which score colours the cells. Higher is better.",
    )
    slow = len(prepared.X) > _UNASKED_ROWS or any(
        one.method_info.reference or one.method_info.registration for one in methods
    )
    if slow and not state.recall("mapped", prepared.key):
        if not st.button("Compute the maps", help="Up to 90 more fits for each method."):
            return
        state.remember("mapped", True, prepared.key)
    columns = sorted({ks[0], ks[-1], *(k for k in (*KS, 50, 64, 80) if k in ks)})
    with st.container(key="heat-maps"):
        across = min(2, len(methods))
        cells = [cell for _ in methods[::2] for cell in st.columns(across, gap="xsmall")]
    for place, (cell, settings) in enumerate(zip(cells, methods, strict=False)):
        cost = work.cost(prepared, [settings], fits=len(columns) * len(SECOND_VALUES["reg"]))
        with cell:
            try:
                found = work.run(parameter_grid, prepared, settings, columns, cost=cost)
            except LabError as error:
                messages.problem(error)
                continue
            if is_constant(found, score):
                name, value = messages.literal(settings.title), max(getattr(found, score).mean(), 0)
                st.caption(f"{name} scores about {value:.2f} at every pair, so it has no map.")
                continue
            figure = heat_map_figure(found, score, settings)
            views.chart(f"map-{place}", figure, "19rem", partial(_load, found))


def _load(found: ParameterGrid, click: dict[str, Any]) -> None:
    state.put(**as_link(found.parameters(*click["index"])))
