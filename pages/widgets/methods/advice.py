"""The adviser on a page: the Recommend button, and the warnings under the pictures."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from manifold_core.analysis.sweep.recommend import FITS, MAX_ROWS, Recommendation, advise_together
from manifold_core.analysis.sweep.series import on_plain_graph
from manifold_core.errors import LabError
from manifold_core.methods.registry import METHODS
from manifold_core.parameters import PARAMETERS
from manifold_core.pipeline import Prepared, Settings
from pages.widgets.methods import controls
from pages.widgets.results.remedies import STYLES, as_link
from pages.widgets.results.remedies import warnings as warnings
from pages.widgets.shell import messages, state, work

_SET = ("n_neighbors", "reg", "t_scale", "ridge")
_HELP = (
    "Tries k, the regularisation or t, the ridge and PCA first, judging by the points alone. "
    "It keeps your settings unless it finds a better picture, and can be undone."
)


@dataclass(frozen=True)
class _Advice:
    """All that the page keeps of Recommend."""

    recommendations: list[Recommendation]
    applied: tuple[Any, ...]
    """The settings that it left in force. Its scores are true only of their pictures."""
    replaced: dict[str, Any]
    """What Undo brings back, by the names in the store."""


def button(
    prepared: Prepared, methods: Sequence[str], *, per_panel: bool = False, plain: bool = False
) -> None:
    """Recommends for each of `methods`. A `plain` page shows neither Spread nor supervision."""
    has_k = any(METHODS[method].reads("n_neighbors") for method in methods)
    pressed = st.button(
        "Recommend settings",
        icon=":material/auto_awesome:",
        width="stretch",
        disabled=not has_k,
        help=_HELP if has_k else "There is no k to choose.",
    )
    steps = replace(prepared.preparer.preparation, pca=None)
    subject = (prepared.data_key, steps, prepared.metric, tuple(methods), state.get("d"))
    slot = st.empty()
    panels = [place + 1 if per_panel else None for place in range(len(methods))]

    def in_force() -> tuple[Any, ...]:
        asked = map(controls.asked, methods, _own(panels))
        return (state.get("pca"), *(map(on_plain_graph, asked) if plain else asked))

    advice: _Advice | None = state.recall("advice", subject)
    is_current = advice is not None and advice.applied == in_force()
    if pressed:
        given = [
            controls.settings(prepared, *one) for one in zip(methods, _own(panels), strict=True)
        ]
        try:
            recommendations, replaced = _follow(
                prepared, list(map(on_plain_graph, given)) if plain else given, panels
            )
        except LabError as error:
            with slot:
                messages.problem(error)
            return
        if advice and (is_current or not replaced):
            # Undo goes back to the visitor's own settings, however often the button is pressed.
            replaced |= advice.replaced
        state.remember("advice", _Advice(recommendations, in_force(), replaced), subject)
        # The data above were prepared before PCA was recommended.
        st.rerun()
    if advice:
        with slot.container(gap="xsmall"):
            if is_current:
                _show(advice.recommendations, sampled=prepared.n_rows > MAX_ROWS)
            if advice.replaced:
                st.button(
                    "Undo", icon=":material/undo:", type="tertiary", on_click=_undo, args=(advice,)
                )


def _own(panels: Sequence[int | None]) -> list[int | None]:
    """Each panel, or None where it has no settings of its own."""
    return [panel if state.get("each") else None for panel in panels]


def _follow(
    prepared: Prepared, given: list[Settings], panels: Sequence[int | None]
) -> tuple[list[Recommendation], dict[str, Any]]:
    """Put the recommendations in force, and return them with the values that they replace."""
    with_k = [one.method_info.reads("n_neighbors") for one in given]
    advised = [(one, panel) for one, panel, k in zip(given, panels, with_k, strict=True) if k]
    searched = [on_plain_graph(one) for one, _ in advised]
    cost = work.total(
        [work.cost(prepared, searched, FITS, MAX_ROWS), work.cost(prepared, given, 2)]
    )
    recommendations = work.run(advise_together, prepared, given, cost=cost)
    if not any(one.changed for one in recommendations):
        return recommendations, {}

    before = dict(state.values())
    if panels[0] is not None and not state.get("each"):
        # Values left over from an earlier "Settings per side" must not come back to life.
        links = [one.link for one in PARAMETERS.values() if one.link]
        state.forget(*(f"{link}_{panel}" for link in links for panel in panels))
        state.put(each=True)
    for (old, panel), one in zip(advised, recommendations, strict=True):
        state.put(panel, **as_link(_values(one.settings)))
        if old.radius and not one.settings.radius:
            state.put(panel, radius=0.0)
        if one.pca:
            state.put(pca=one.pca)
        if one.settings.true_proportions:
            state.put(proportions=True)
    now = state.values()
    changed = [name for name in {*before, *now} if before.get(name) != now.get(name)]
    # Sensitivity widens its range to take in the new k, so the range must go back with k.
    return recommendations, {name: before.get(name) for name in (*changed, "range")}


def _values(settings: Settings) -> dict[str, Any]:
    return {name: value for name, value in settings.parameters().items() if name in _SET}


def _show(recommendations: Sequence[Recommendation], *, sampled: bool) -> None:
    st.html(STYLES)
    parts = [_described(one) for one in recommendations]
    if sampled:
        parts.append(f"<p>The search used a sample of {MAX_ROWS:,} rows.</p>")
    st.html(f'<div class="lab-advice" role="status">{"".join(parts)}</div>')


def _described(one: Recommendation) -> str:
    values = as_link(_values(one.settings))
    if one.settings.weight != "heat":
        values.pop("t", None)
    words = [f"{name}={value:g}" for name, value in values.items() if value or name == "reg"]
    if one.pca:
        words.append(f"PCA to {one.pca} first")
    if one.settings.true_proportions:
        words.append("true proportions")
    heading = f"{one.settings.method_info.name}: {'' if one.changed else 'keep '}{', '.join(words)}"

    def change(name: str, title: str) -> str:
        old, new = (getattr(scores, name, None) for scores in (one.before, one.after))
        if new is None:
            return ""
        start = f"{max(old, 0):.2f} → " if one.changed and old is not None else ""
        return f"{title} {start}{max(new, 0):.2f}"

    lines = [
        change("visible_recall", "Visible recall")
        + (" of the neighbours before PCA" if one.pca else ""),
        change("flatness", "R² with the flat layout"),
    ]
    if not one.changed:
        lines.append("Nothing that was tried does better.")
    if one.good_range and one.good_range[0] < one.good_range[1]:
        lines.append("Each k that was tried from {} to {} is good.".format(*one.good_range))
    if moved := one.movement:
        lines.append(f"The picture {moved if moved.is_fault else f'holds: {moved.evidence}'}.")
    said = "<br>".join([f"<b>{html.escape(heading)}</b>", *map(html.escape, filter(None, lines))])
    limit = f'<p class="lab-limit">{html.escape(one.limit)}</p>' if one.limit else ""
    return f"<p>{said}</p>{limit}"


def _undo(advice: _Advice) -> None:
    state.put(**advice.replaced)
    state.remember("advice", None)
