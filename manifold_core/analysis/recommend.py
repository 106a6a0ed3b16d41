"""Chooses k and the other settings from the points alone, and says how far to rely on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import ArrayLike

from manifold_core.analysis.complaints import complaint, way_out
from manifold_core.analysis.judgement import HALF_UNROLLED, Merit, standard_of
from manifold_core.analysis.parameter_grid import second_parameter, usable_ks
from manifold_core.analysis.search import after_pca, best_setting, every_k, pca_sizes
from manifold_core.analysis.series import on_plain_graph
from manifold_core.analysis.stable_range import Ranges, choose_k
from manifold_core.cache import StageCache
from manifold_core.errors import LabError
from manifold_core.pipeline import Prepared, Settings, cached, embed
from manifold_core.prepared import as_given

MAX_ROWS = 5000
FITS = 160
"""Roughly how many fits one recommendation takes."""
# The search has a cache of its own, or its fits would push out those of the pages.
_SEARCH_BYTES = 1 << 28


@dataclass(frozen=True)
class Recommendation:
    settings: Settings
    """The ones to use. They are the ones that were given, if nothing better was found."""
    pca: int | None
    """How many principal components to keep first, if that helps."""
    changed: bool
    before: Merit | None
    """None if the given settings had no result."""
    after: Merit
    ranges: Ranges | None
    """None where the given settings were kept because the search could not match them."""
    limit: str
    """What is still wrong, and what would help. Empty if the picture is good."""


def recommend(
    X: ArrayLike, method: str = "lle", n_components: int = 2, *, metric: str = "euclidean"
) -> dict[str, Any]:
    """Parameters for the method's estimator, as in `LLE(**recommend(X))`."""
    start = Settings(method.lower(), n_components=n_components, metric=metric)
    prepared = as_given(X, metric)
    k = usable_ks(prepared, start, [start.n_neighbors])[0]
    chosen = advise(prepared, replace(start, n_neighbors=k), [None], thorough=False).settings
    names = ["n_neighbors", second_parameter(chosen), "n_components"]
    names += ["metric"] * (metric != "euclidean")
    return {name: getattr(chosen, name) for name in names if name}


def advise(
    prepared: Prepared,
    settings: Settings,
    sizes: Sequence[int | None] | None = None,
    *,
    thorough: bool = True,
) -> Recommendation:
    """Better settings than these, if there are any whose visible picture is no worse.

    That means no less visible recall, unless a sheet comes out clearly flatter.

    `sizes` limits the choices of PCA first; `[None]` rules it out. A `thorough` search also tries
    the ridge, and chooses k again on resamples. Labels and true coordinates have no say.
    """
    prepared = prepared.measured(settings.metric).affordable([settings])
    choices = tuple(sizes or (None, *pca_sizes(prepared, settings.n_components)))
    return _advise(prepared, settings, choices, thorough)


def advise_together(prepared: Prepared, panels: Sequence[Settings]) -> list[Recommendation]:
    """For each of the panels that have a k. They share their data, so all get PCA first or none."""
    with_k = [one for one in panels if one.method_info.reads("n_neighbors")]
    if all(one in with_k or one.method == "pca" for one in panels):
        apart = [advise(prepared, one) for one in with_k]
        size = max(apart, key=lambda one: one.after.value * bool(one.pca)).pca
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
    start, d = on_plain_graph(given), given.n_components
    blind = prepared.only(
        prepared.point_set().sampled(MAX_ROWS).in_table.rows, StageCache(_SEARCH_BYTES)
    )
    standard = standard_of(blind, d)
    # A wedge keeps more neighbours than the whole sheet squashed into a square, yet it is worse.
    floor = 0.0 if standard.sheet else _recall(_merit(blind, start, None))
    before = _merit(prepared, given, None)
    best = best_setting(blind, start, floor, sizes, ridges=thorough)
    if best is None:
        return _reported(prepared, given, given, None, before, None)
    k, ranges = choose_k(every_k(blind, best), floor, start, thorough=thorough)

    # The search saw at most a sample, and neither labels nor Spread. This is the real picture.
    chosen = replace(best.settings, n_neighbors=k, supervised=given.supervised, spread=given.spread)
    after = _merit(prepared, chosen, best.pca)
    better = _no_worse(after, before)
    if standard.sheet and before and after and not better:
        chosen = replace(chosen, true_proportions=True)
        flatter = (after.flatness or 0) - max(
            before.flatness or 0, HALF_UNROLLED
        ) > standard.tolerance
        better = flatter or _no_worse(_merit(prepared, chosen, best.pca), before)
    if better:
        return _reported(prepared, given, chosen, best.pca, before, ranges)
    return _reported(prepared, given, given, None, before, None)


def _no_worse(after: Merit | None, before: Merit | None) -> bool:
    if after is None or before is None:
        return after is not None
    return after.visible_recall >= before.visible_recall and after.value >= before.value


def _reported(
    prepared: Prepared,
    given: Settings,
    chosen: Settings,
    pca: int | None,
    before: Merit | None,
    ranges: Ranges | None,
) -> Recommendation:
    result = embed(after_pca(prepared, pca), chosen)
    standard = standard_of(result.prepared, chosen.n_components)
    judgement, limit = standard.judge(result), ""
    if judgement.flaw:
        limit = (
            f"No setting that was tried gives a good picture: this one "
            f"{complaint(judgement, result.scores, standard)}. "
            f"{way_out(judgement, chosen, standard)}"
        )
    changed = pca is not None or chosen.without_unused() != given.without_unused()
    after = standard_of(prepared, chosen.n_components).merit(result)
    return Recommendation(chosen, pca, changed, before, after, ranges, limit)


def _merit(prepared: Prepared, settings: Settings, pca: int | None) -> Merit | None:
    try:
        result = embed(after_pca(prepared, pca), settings)
    except LabError:
        return None
    return standard_of(prepared, settings.n_components).merit(result)


def _recall(merit: Merit | None) -> float:
    return merit.visible_recall if merit else 0.0
