"""One score in plain words beside PCA's, and a folded table of all the scores and times."""

import html
from collections.abc import Sequence

import streamlit as st

from manifold_core.analysis.checker.elsewhere import ELSEWHERE
from manifold_core.analysis.sweep.series import pca_scores
from manifold_core.errors import LabError
from manifold_core.pipeline import Result, Settings
from manifold_core.scores.assess import Scores
from manifold_core.ui.figures.captions import LEADING_SCORES, leading_score
from pages.widgets.methods.fits import Fit
from pages.widgets.results.remedies import STYLES
from pages.widgets.shell import state, work

_SCORES = {
    "visible_recall": (
        "Visible recall",
        "The share of each point's 10 nearest that can be seen next to it, given the width of a "
        "mark. Unlike the other scores, it falls when a picture collapses.",
    ),
    "class_agreement": (
        "Class agr.",
        "Class agreement: the share of points whose 10 nearest on screen vote for their class.",
    ),
    "agreement": ("Truth R²", "The worst R² of an affine map onto the true coordinates."),
    "trustworthiness": (
        "Trust",
        "Trustworthiness: are the picture's neighbours near in the input?",
    ),
    "continuity": ("Cont.", "Continuity: are the input's neighbours near in the picture?"),
    "recall": ("Recall", "The share of each point's 10 nearest that the picture keeps."),
}
_PCA = "PCA, for scale"
_TIME = "What the search, weights and eigenvectors took when they were first computed."


def leading(fits: Sequence[Fit]) -> None:
    rows = _rows(fits)
    if not (known := [scores for _, scores, _ in rows if scores]):
        return
    name, lines = leading_score(known[0]), []
    for title, scores, _ in rows:
        if (value := getattr(scores, name, None)) is not None:
            share, look = f"{max(value, 0):.0%}", ' class="lab-scale"' if title == _PCA else ""
            bar = f'<i style="width:{share}"></i>'
            lines.append(
                f"<tr{look}><th>{html.escape(title)}</th><td>{bar}</td><td>{share}</td></tr>"
            )
    caption = f'<caption title="{html.escape(_SCORES[name][1])}">{LEADING_SCORES[name]}</caption>'
    st.html(f'<table class="lab-table lab-score">{caption}{"".join(lines)}</table>')


def table(fits: Sequence[Fit]) -> None:
    results = [fit.result for fit in fits if fit.result]
    shown = [
        name for name in _SCORES if any(getattr(one.scores, name) is not None for one in results)
    ]
    headings = [*map(_SCORES.__getitem__, shown), ("Time", _TIME)]
    cells = "".join(f'<th title="{html.escape(why)}">{name}</th>' for name, why in headings)
    rows = [f"<tr><th>Method</th>{cells}</tr>"]
    for title, scores, time in _rows(fits):
        look = ' class="lab-scale"' if title == _PCA else ""
        rows.append(f"<tr{look}>{_cells(title, scores, shown, time)}</tr>")
    st.html(STYLES)
    body = f'<table class="lab-table lab-scores">{"".join(rows)}</table>'
    with st.expander("All scores and times", type="compact"):
        st.html(f'<div class="lab-scores-frame">{body}</div>')


def _rows(fits: Sequence[Fit]) -> list[tuple[str, Scores | None, str]]:
    """A title, the scores and the time for each fit, and then for PCA unless it is among them."""
    results = [fit.result for fit in fits if fit.result]
    rows = [
        (fit.name, fit.result.scores if fit.result else None, _time(fit.result)) for fit in fits
    ]
    if results and all(one.settings.method != "pca" for one in results) and (pca := _pca(results)):
        rows.append((_PCA, pca, ""))
    return rows


def _cells(name: str, scores: Scores | None, shown: Sequence[str], time: str) -> str:
    values = [getattr(scores, score, None) for score in shown]
    texts = [*("–" if value is None else f"{max(value, 0):.3f}" for value in values), time]
    return f'<th>{html.escape(name)}</th><td class="lab-leading">{"</td><td>".join(texts)}</td>'


def _time(result: Result | None) -> str:
    if result is None:
        return "no result"
    if result.settings.method == ELSEWHERE:
        return "–"
    seconds = result.seconds
    return f"{max(1, round(seconds * 1000))} ms" if seconds < 1 else f"{seconds:.1f} s"


def _pca(results: Sequence[Result]) -> Scores | None:
    prepared, d = results[0].prepared, results[0].settings.n_components

    def compute() -> Scores | None:
        try:
            return work.run(pca_scores, prepared, d, cost=work.cost(prepared, [Settings("pca")]))
        except LabError:  # PCA of these data would exceed the server's limits.
            return None

    return state.remembered("pca", (prepared.dataset, prepared.key, prepared.sample, d), compute)
