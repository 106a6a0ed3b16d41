"""Chooses k and the other settings from the points alone, and says how far to rely on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from manifold_core.analysis.sweep.choice import (
    FEW_KS,
    Choice,
    choose_k,
    keeps_whole,
    rank,
    rank_of,
    scores_by_k,
)
from manifold_core.analysis.sweep.diagnosis import way_out
from manifold_core.analysis.sweep.frames import DEFAULT_KS
from manifold_core.analysis.sweep.series import (
    KS,
    SECOND_VALUES,
    after_pca,
    fit_series,
    on_plain_graph,
    pca_sizes,
    second_parameter,
    usable_ks,
)
from manifold_core.analysis.sweep.stability import movement_of
from manifold_core.cache import StageCache
from manifold_core.errors import LabError
from manifold_core.pipeline import Prepared, Result, Settings, cached, embed
from manifold_core.prepared import as_given
from manifold_core.scores.assess import Scores, flatness, score_picture, visible_trust_and_recall
from manifold_core.scores.sheet import shape_of
from manifold_core.scores.verdict import Measurement

MAX_ROWS = 5000
FITS = 120
"""Roughly the most fits that one recommendation takes."""
# The search has a cache of its own, or its fits would push out those of the pages.
_SEARCH_BYTES = 1 << 28
# Fits of a sheet, or of this few points, are quick, and their quality jumps from one k to the
# next. So they are searched at every k. Other data are searched at a few.
_FEW_POINTS, _PROBED_KS = 1000, (8, 12, 26)
_RIDGES = (0.0, 0.01, 0.1, 1.0)
# A ridge or PCA is one more step to explain, so it must gain this much visible recall.
_WORTH_A_STEP = 0.005


@dataclass(frozen=True)
class Recommendation:
    settings: Settings
    """The ones to use. They are the ones that were given, if nothing better was found."""
    pca: int | None
    """How many principal components to keep first, if that helps."""
    changed: bool
    before: Scores | None
    """None if the given settings had no result."""
    after: Scores
    """Like `before`, these are against the data as they were given, also after PCA."""
    good_range: tuple[int, int] | None
    """The ends of the run of good values of k around the chosen one, among those tried."""
    movement: Measurement | None
    """Of the recommended picture. None where refitting it would be slow or impossible."""
    limit: str
    """What is still wrong, and what would help. Empty if the picture is good."""


def recommend(
    X: ArrayLike, method: str = "lle", n_components: int = 2, *, metric: str = "euclidean"
) -> dict[str, Any]:
    """Parameters for a method's estimator, chosen from the points alone.

    Parameters
    ----------
    X : the data, as an array or a sparse matrix; distances if `metric` is "precomputed".
    method : the key of a method that has a k, such as "lle" or "lpp".
    n_components : the target dimension.
    metric : how X is measured, as for the estimators.

    Examples
    --------
    >>> from manifold_core import LLE
    >>> X = np.random.default_rng(0).uniform(size=(30, 3))
    >>> LLE(**recommend(X)).fit_transform(X).shape
    (30, 2)
    """
    start = Settings(method.lower(), n_components=n_components, metric=metric)
    prepared = as_given(X, metric)
    k = usable_ks(prepared, start, [start.n_neighbors])[0]
    chosen = advise(prepared, replace(start, n_neighbors=k), [None], thorough=False).settings
    names = ["n_neighbors", second_parameter(chosen), "n_components"]
    if metric != "euclidean":
        names.append("metric")
    return {name: getattr(chosen, name) for name in names if name}


def advise(
    prepared: Prepared,
    settings: Settings,
    sizes: Sequence[int | None] | None = None,
    *,
    thorough: bool = True,
) -> Recommendation:
    """Better settings than these, if the search finds any.

    `sizes` limits the choices of PCA first; `[None]` rules it out. A `thorough` search also tries
    the ridge, and measures how far the final picture moves.
    """
    prepared = prepared.measured(settings.metric).affordable([settings])
    choices = tuple(sizes or (None, *pca_sizes(prepared, settings.n_components)))
    return _advise(prepared, settings, choices, thorough)


def advise_together(prepared: Prepared, panels: Sequence[Settings]) -> list[Recommendation]:
    """For each of the panels that have a k. They share their data, so all get PCA first or none."""
    with_k = [one for one in panels if one.method_info.reads("n_neighbors")]
    if all(one in with_k or one.method == "pca" for one in panels):
        apart = [advise(prepared, one) for one in with_k]
        size = max(apart, key=lambda one: rank_of(one.after) if one.pca else 0).pca
        shared = [
            own if own.pca == size else advise(prepared, one, [size])
            for own, one in zip(apart, with_k, strict=True)
        ]
        if all(one.pca == size for one in shared):
            return shared
    return [advise(prepared, one, [None]) for one in with_k]


@cached("recommendation")
def _advise(
    prepared: Prepared, given: Settings, sizes: Sequence[int | None], thorough: bool
) -> Recommendation:
    point_set, cache = prepared.point_set(), StageCache(_SEARCH_BYTES)
    is_sampled, shape = point_set.n > MAX_ROWS, shape_of(point_set)
    searched = replace(prepared, cache=cache)
    if is_sampled:
        searched = prepared.only(point_set.sampled(MAX_ROWS).in_table.rows, cache, labelled=True)

    chosen, pca, good_range = given, None, None
    before = after = _scores_of(prepared, given, None)
    if found := _search(searched, on_plain_graph(given), sizes, ridges=thorough):
        # The search saw at most a sample, and neither supervision nor Spread.
        best, size, choice = found
        best = replace(best, supervised=given.supervised, spread=given.spread)
        scores = _scores_of(prepared, best, size)
        if size is None and best == given.without_unused():
            good_range = choice.good_range
        elif scores and (not before or _improves(scores, before, choice)):
            if before and scores.visible_recall < before.visible_recall:
                # An unrolled sheet loses neighbours by being squashed into a square.
                best = replace(best, true_proportions=True)
                scores = _scores_of(prepared, best, size)
            chosen, pca, after, good_range = best, size, scores, choice.good_range

    # This raises the reason, if neither the given settings nor any others have a result.
    shown = embed(after_pca(prepared, pca), chosen).scores
    limit = ""
    if fault := shown.verdict.fault:
        limit = f"The best picture that was found {fault}. {way_out(chosen, shape)}"
    changed = pca is not None or chosen.without_unused() != given.without_unused()
    moved = None
    # Sensitivity gives the movement of plain pictures of all the rows, so no other is stated.
    if thorough and not is_sampled and chosen.without_unused() == on_plain_graph(chosen):
        moved = movement_of(after_pca(searched, pca), chosen)
    return Recommendation(chosen, pca, changed, before, after or shown, good_range, moved, limit)


def _improves(after: Scores, before: Scores, choice: Choice) -> bool:
    """A picture must rank higher. On a sheet it may instead be safer, or the only good one."""
    if rank_of(after) > rank_of(before):
        return True
    is_safe = choice.is_inside and choice.holds
    return (
        after.flatness is not None and after.verdict.good and (is_safe or not before.verdict.good)
    )


def _scores_of(prepared: Prepared, settings: Settings, pca: int | None) -> Scores | None:
    try:
        result = embed(after_pca(prepared, pca), settings)
    except LabError:
        return None
    if pca is None:
        return result.scores
    return score_picture(prepared.point_set(), result.coordinates, far=result.far)


def _search(
    prepared: Prepared, start: Settings, sizes: Sequence[int | None], *, ridges: bool
) -> tuple[Settings, int | None, Choice] | None:
    """Every setting but k first, and then k at the best of those. None if no fit succeeds."""
    point_set = prepared.point_set()
    is_sheet = shape_of(point_set) == "sheet"
    is_quick = is_sheet or point_set.n <= _FEW_POINTS

    def ranks(settings: Settings, pca: int | None, ks: Sequence[int]) -> dict[int, float]:
        data = after_pca(prepared, pca)
        ks = [k for k in usable_ks(data, settings, ks) if keeps_whole(data, k)]
        series = [replace(settings, n_neighbors=k) for k in ks]
        activity = f"Trying PCA to {pca} first" if pca else "Trying each setting"
        found = fit_series(data, series, partial(_rank, prepared), activity) if ks else []
        return {k: one for k, one in zip(ks, found, strict=True) if isinstance(one, float)}

    def peak(settings: Settings, pca: int | None, ks: Sequence[int] = _PROBED_KS) -> float:
        return max(ranks(settings, pca, ks).values(), default=-np.inf)

    name, pca = second_parameter(start), sizes[0]
    changes: list[dict[str, Any]] = [{name: one} for one in SECOND_VALUES[name]] if name else []
    seconds = [replace(start, **change) for change in changes]
    grid_ks = KS if is_quick else _PROBED_KS
    grid = {one: [*ranks(one, pca, grid_ks).values()] or [-np.inf] for one in (start, *seconds)}
    best = max(grid, key=lambda one: max(grid[one]))

    if is_sheet:
        # The best picture may be a lucky one, so the setting that is best overall competes.
        finalists, least = [best, max(grid, key=lambda one: np.mean(grid[one]))], 0.0
    else:
        if ridges and start.method_info.reads("ridge"):
            steps = [(replace(best, ridge=ridge), size) for size in sizes for ridge in _RIDGES]
        else:
            # After PCA, k is soon above the number of features, which calls for the larger values.
            steps = [(one, size) for size in sizes[1:] for one in seconds[-3:] or [best]]
        peaks = {step: peak(*step) for step in steps}
        if steps and max(peaks.values()) > max(grid[best]) + _WORTH_A_STEP:
            best, pca = max(peaks, key=peaks.__getitem__)
        # A good picture that keeps fewer neighbours than the present one would be refused.
        finalists, least = [best], peak(start, None, [start.n_neighbors])

    data, found = after_pca(prepared, pca), []
    for settings in dict.fromkeys(finalists):
        ks = usable_ks(data, settings, DEFAULT_KS if is_quick else FEW_KS)
        scores = scores_by_k(data, settings, ks)
        allowed = {k: one for k, one in ranks(settings, pca, ks).items() if one >= least}
        if choice := choose_k(data, settings, scores, allowed):
            order = choice.is_inside and choice.holds, bool(choice.good_range), allowed[choice.k]
            found.append((order, (replace(settings, n_neighbors=choice.k), pca, choice)))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _rank(given: Prepared, result: Result) -> float:
    """The result may come from the same rows after PCA, and is still held to the given data."""
    point_set, picture = given.point_set(), result.coordinates
    recall = visible_trust_and_recall(point_set, picture, result.far)[1]
    return rank(recall, flatness(point_set, picture))
