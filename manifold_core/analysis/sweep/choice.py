"""Which of many pictures to suggest. Recommend, the warnings and Sensitivity all ask here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from manifold_core.analysis.sweep.series import fit_series
from manifold_core.analysis.sweep.stability import movement_of
from manifold_core.errors import LabError
from manifold_core.pipeline import Prepared, Result, Settings
from manifold_core.scores.assess import Scores
from manifold_core.scores.verdict import Measurement

FEW_KS = (5, 6, 8, 10, 12, 16, 20, 26, 32, 40)
"""These stand for the whole range where fitting every k would take too long."""
# A k is well inside a good range if one that is this factor larger or smaller is good too.
_MARGIN = 1.2
# Each candidate costs five more fits, and where three do not hold, a fourth seldom does.
_RESAMPLED = 3
# Below this R² with the flat layout, one picture of a sheet is as wrong as another.
_HALF_UNROLLED = 0.5


@dataclass(frozen=True)
class Choice:
    k: int
    good_range: tuple[int, int] | None = None
    """The ends of the run of good values around it. None if it is only the best of faulty ones."""
    is_inside: bool = False
    """Whether it lies well inside that run."""
    movement: Measurement | None = None
    """None if the picture is faulty, or has too few rows to resample."""

    @property
    def holds(self) -> bool:
        return self.movement is None or not self.movement.is_fault


def rank(visible_recall: float, flatness: float | None) -> float:
    """Orders pictures of the same data. Labels and true coordinates have no say.

    On a sheet the flat layout leads, since a wedge keeps more neighbours than the whole sheet
    squashed into a square.
    """
    if flatness is None:
        return visible_recall
    if flatness < _HALF_UNROLLED:
        return _HALF_UNROLLED * visible_recall
    return flatness + visible_recall / 10


def rank_of(scores: Scores) -> float:
    return rank(scores.visible_recall, scores.flatness)


def scores_by_k(prepared: Prepared, settings: Settings, ks: Sequence[int]) -> dict[int, Scores]:
    """Without the values of k at which the fit fails."""
    series = [replace(settings, n_neighbors=k) for k in ks]
    found = zip(ks, fit_series(prepared, series, _scores, "Trying each k"), strict=True)
    return {k: scores for k, scores in found if not isinstance(scores, LabError)}


def _scores(result: Result) -> Scores:
    return result.scores


def keeps_whole(prepared: Prepared, k: int) -> bool:
    """Whether k cuts nothing that the default k holds together.

    Many small pieces side by side keep their neighbours well, and show nothing of the whole.
    """
    point_set = prepared.point_set()
    default = min(Settings.n_neighbors, point_set.n - 1)
    return k >= default or point_set.structure(k).pieces <= point_set.structure(default).pieces


def choose_k(
    prepared: Prepared,
    settings: Settings,
    scores: Mapping[int, Scores],
    ranks: Mapping[int, float] | None = None,
) -> Choice | None:
    """The best k that lies well inside a run of good ones, and whose picture holds on resamples.

    Failing that, it is the best good k, or else the best of all. `ranks`
    limits the choice to its keys, and orders them in place of their scores.
    """
    if ranks is None:
        ranks = {k: rank_of(one) for k, one in scores.items()}
    allowed = [k for k in ranks if keeps_whole(prepared, k)]
    runs = _good_runs(scores)

    def is_inside(k: int) -> bool:
        low, high = runs[k]
        # A run that reaches the end of the values that were tried has no known edge there.
        has_room_below = low == min(scores) or low * _MARGIN <= k
        return has_room_below and (high == max(scores) or k * _MARGIN <= high)

    good = [k for k in allowed if k in runs]
    if not good:
        return Choice(max(allowed, key=ranks.__getitem__)) if allowed else None
    candidates = sorted(list(filter(is_inside, good)) or good, key=lambda k: -ranks[k])
    tried = []
    for k in candidates[:_RESAMPLED]:
        moved = movement_of(prepared, replace(settings, n_neighbors=k))
        tried.append(Choice(k, runs[k], is_inside(k), moved))
        if tried[-1].holds:
            return tried[-1]
    return tried[0]


def _good_runs(scores: Mapping[int, Scores]) -> dict[int, tuple[int, int]]:
    """For each good k, the ends of the unbroken run of good values that holds it."""
    runs = groupby(sorted(scores), key=lambda k: scores[k].verdict.good)
    good = [list(run) for is_good, run in runs if is_good]
    return {k: (run[0], run[-1]) for run in good for k in run}
