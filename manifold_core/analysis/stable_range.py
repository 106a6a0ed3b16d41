"""The last step of Recommend: a k whose picture holds on resamples, and the range that does."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from manifold_core.analysis.judgement import standard_of
from manifold_core.analysis.parameter_grid import KS, usable_ks
from manifold_core.analysis.search import WORTH_A_CHANGE, Line
from manifold_core.analysis.series import fit_series
from manifold_core.analysis.stability import Stability, draw_resamples, stability_series
from manifold_core.arrays import Integers
from manifold_core.cache import StageCache
from manifold_core.errors import LabError
from manifold_core.pipeline import Prepared, Settings

_PROBES, _RUNNERS_UP = 4, 3
# In a table this small, chance sways the choice of k, and it is cheap to choose again.
_FEW_ROWS, _SMALL_CELLS = 400, 200_000


@dataclass(frozen=True)
class Ranges:
    alike: tuple[int, int]
    """The least and the greatest k that another sample of the same kind could favour."""
    stable: tuple[int, int] | None
    """The run of such values around the choice whose pictures hold. None if its own does not."""
    movement: float | None
    """How far the chosen picture's points move on resamples. None with too few rows to tell."""

    def __str__(self) -> str:
        low, high = self.alike
        alike = f"Another sample could favour any k from {low} to {high}."
        alike = alike if low < high else "Other values of k do worse."
        if self.movement is None:
            return alike
        moves = f"points move by {self.movement:.0%} of its radius"
        if self.stable is None:
            return f"{alike} The picture does not hold on 90% samples: {moves}."
        low, high = self.stable
        ks = f"for k={low}–{high}" if low < high else f"at k={low}"
        return f"{alike} On 90% samples the picture holds {ks}: {moves}."


def choose_k(line: Line, floor: float, start: Settings, *, thorough: bool) -> tuple[int, Ranges]:
    """The best k whose picture holds, or else the best. Its visible recall is at least `floor`."""
    tried = line.candidates
    alike = line.standard.good(line.judgements) or line.standard.leading(line.judgements)
    no_worse = [k for k in tried if tried[k].merit.visible_recall >= floor]
    ranked = sorted(
        [k for k in alike if k in no_worse] or no_worse,
        key=lambda k: -tried[k].merit.value - WORTH_A_CHANGE * (tried[k].settings == start),
    )
    across = np.linspace(*_run(ranked[0], alike), _PROBES).round().astype(int).tolist()
    movements = _movements(line, sorted({*ranked[:_RUNNERS_UP], *across}))
    holding = [k for k, one in movements.items() if one.holds]
    k = next((k for k in ranked if k in holding), ranked[0])

    stable = None
    if k in holding:
        # Only some values were refitted. The range ends at the last of them that holds.
        failed = [probe for probe in movements if probe not in holding]
        low, high = _run(k, set(alike) - set(failed))
        inside = [probe for probe in holding if low <= probe <= high]
        stable = min(inside), max(inside)
    movement = movements[k].overall if k in movements else None
    favoured = [k, *alike]
    small = line.prepared.n_rows <= _FEW_ROWS and line.prepared.X.size <= _SMALL_CELLS
    if thorough and movements and small:
        choose = partial(_best_k, line.prepared, tried[k].settings)
        favoured += map(choose, draw_resamples(line.prepared))
    return k, Ranges((min(favoured), max(favoured)), stable, movement)


def _best_k(prepared: Prepared, settings: Settings, rows: Integers) -> int:
    part = prepared.only(rows, StageCache())
    series = [replace(settings, n_neighbors=k) for k in usable_ks(part, settings, (4, *KS))]
    merits = fit_series(
        part, series, standard_of(part, settings.n_components).merit, "Choosing k on resamples"
    )
    values = [-np.inf if isinstance(one, LabError) else one.value for one in merits]
    return series[int(np.argmax(values))].n_neighbors


def _movements(line: Line, ks: list[int]) -> dict[int, Stability]:
    try:
        found = stability_series(line.prepared, [line.candidates[k].settings for k in ks])
    except LabError:  # Too few rows to resample.
        return {}
    return {k: one for k, one in zip(ks, found, strict=True) if isinstance(one, Stability)}


def _run(k: int, members: Collection[int]) -> tuple[int, int]:
    """The ends of the run of consecutive members around k."""
    low = high = k
    while low - 1 in members:
        low -= 1
    while high + 1 in members:
        high += 1
    return low, high
