"""Would the picture hold? Refits on seeded resamples, and measures how far each point moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.cache import StageCache
from manifold_core.errors import DataError, LabError, SettingError
from manifold_core.pipeline import Prepared, Result, Settings, cached, embed
from manifold_core.prepared import as_given
from manifold_core.runtime.parallel import run_all
from manifold_core.scores.align import procrustes
from manifold_core.scores.verdict import Measurement, movement

Picture = tuple[Floats, Integers]

RESAMPLES = 5
_PARTS = 10


@dataclass(frozen=True)
class Stability:
    """Movements are shares of the picture's radius, the root mean square distance from its centre.

    Each refit is first turned, mirrored and scaled onto the picture of all the rows, piece by
    piece, since the places of separate pieces mean nothing.
    """

    overall: float
    """The mean movement: 0 for the same picture, and about 1 for an unrelated one."""
    per_point: Floats
    """Each row's mean movement, over the resamples that hold it."""
    per_resample: Floats
    embedding: Floats
    """The picture of all the rows, which the refits were compared with."""
    far: Mask
    """The rows that lie far from all the others. Their movement is not measured, and is 0."""

    @property
    def movement(self) -> Measurement:
        """The points that move far. Every page states this one number."""
        return movement(self.per_point)

    @property
    def holds(self) -> bool:
        return not self.movement.is_fault


def stability(
    X: ArrayLike,
    estimator: Any,
    y: ArrayLike | None = None,
    *,
    resamples: int = RESAMPLES,
    random_state: int = 0,
) -> Stability:
    """Refit on resamples that each lack a tenth of the rows, and measure how far points move.

    Parameters
    ----------
    X : the data, as an array or a sparse matrix; distances if the estimator's metric says so.
    estimator : any scikit-learn style transformer, or the key of a method.
    y : a class for each row. Only a supervised estimator looks at it.
    resamples : how many refits to make; at least 2.
    random_state : the seed of the resamples.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(50, 3)) * [9, 3, 1]
    >>> stability(X, "pca").holds
    True
    """
    if not isinstance(resamples, Integral) or resamples < 2:
        raise SettingError(f"resamples must be a whole number of at least 2, not {resamples!r}.")
    settings = Settings.of(estimator)
    prepared = as_given(X, settings.metric, y if settings.uses_labels else None)
    found = stability_series(prepared, [settings], resamples, random_state)[0]
    if isinstance(found, LabError):
        raise found
    return found


def movement_of(prepared: Prepared, settings: Settings) -> Measurement | None:
    """None if there are too few rows to resample, or a refit fails."""
    try:
        (found,) = stability_series(prepared, [settings.without_unused()])
    except LabError:
        return None
    return found.movement if isinstance(found, Stability) else None


def stability_against_k(
    prepared: Prepared, methods: Sequence[Settings], ks: Sequence[int]
) -> list[dict[int, Stability | str]]:
    """For each method, the stability at each k, or the reason why a fit failed there."""
    series = [replace(settings, n_neighbors=k) for settings in methods for k in ks]
    found = [
        str(one) if isinstance(one, LabError) else one for one in stability_series(prepared, series)
    ]
    starts = range(0, len(found), len(ks))
    return [dict(zip(ks, found[start:], strict=False)) for start in starts]


def stability_series(
    prepared: Prepared, series: Sequence[Settings], resamples: int = RESAMPLES, seed: int = 0
) -> list[Stability | LabError]:
    """The stability of each of some settings of one metric, all on the same resamples."""
    prepared = prepared.measured(series[0].metric).affordable(series)
    return _measured(prepared, tuple(series), resamples, seed)


@cached("stability")
def _measured(
    prepared: Prepared, series: tuple[Settings, ...], resamples: int, seed: int
) -> list[Stability | LabError]:
    pictures = run_all(partial(_picture, prepared), series, "Fitting all the rows")
    measure = partial(_movements, prepared, series, pictures)
    moved = run_all(measure, _resamples(prepared, resamples, seed), "Refitting on resamples")
    return [_summary(*results) for results in zip(pictures, *moved, strict=True)]


def _resamples(prepared: Prepared, count: int, seed: int) -> list[Integers]:
    """Each lacks a different tenth. Copies of a row stay together, or one would stand in."""
    whole = replace(prepared, sample=0).point_set()
    if whole.n < _PARTS:
        raise DataError(f"Resampling needs {_PARTS} distinct rows, and there are {whole.n}.")
    random = np.random.RandomState(seed)
    parts = [random.permutation(whole.n) % _PARTS for _ in range(0, count, _PARTS)]
    point_of = whole.distinct.point_of
    return [np.flatnonzero(parts[i // _PARTS][point_of] != i % _PARTS) for i in range(count)]


def _fit(prepared: Prepared, settings: Settings) -> Result | LabError:
    try:
        return embed(prepared, settings, axes=1)
    except LabError as error:
        return error.with_traceback(None)


def _picture(prepared: Prepared, settings: Settings) -> Picture | LabError:
    """The coordinates, and each row's piece. Far rows have piece -1, and are not measured."""
    fit = _fit(prepared, settings)
    if isinstance(fit, LabError):
        return fit
    piece_of = np.zeros(len(fit.coordinates), int) if fit.pieces is None else fit.pieces
    return fit.coordinates, np.where(fit.far, -1, piece_of)


def _movements(
    prepared: Prepared,
    series: Sequence[Settings],
    pictures: Sequence[Picture | LabError],
    rows: Integers,
) -> list[Floats | LabError]:
    """For each setting, how far each row moves in one resample; NaN for the rows that it lacks."""
    part = prepared.only(rows, StageCache(), labelled=True)
    part = replace(part, sample=prepared.sample or 0)
    point_set = part.point_set()
    point_set.neighbours(min(max(one.n_neighbors for one in series), point_set.n - 1))
    movements: list[Floats | LabError] = []
    for settings, picture in zip(series, pictures, strict=True):
        if isinstance(picture, LabError):
            movements.append(picture)
        elif isinstance(refit := _fit(part, settings), LabError):
            movements.append(refit)
        else:
            moved = np.full(prepared.n_rows, np.nan)
            moved[rows] = _distances(refit.coordinates, picture[0][rows], picture[1][rows])
            movements.append(moved)
    return movements


def _distances(moving: Floats, fixed: Floats, piece_of: Integers) -> Floats:
    distances = np.zeros(len(fixed))
    for piece in np.unique(piece_of[piece_of >= 0]):
        rows = piece_of == piece
        one, other = (picture[rows] - picture[rows].mean(axis=0) for picture in (moving, fixed))
        one *= _radius(other) / (_radius(one) or 1.0)
        distances[rows] = np.linalg.norm(one @ procrustes(one, other)[0] - other, axis=1)
    return distances / (_radius(fixed[piece_of >= 0]) or 1.0)


def _radius(picture: Floats) -> float:
    return float(np.sqrt(picture.var(axis=0).sum()))


def _summary(picture: Picture | LabError, *movements: Floats | LabError) -> Stability | LabError:
    if isinstance(picture, LabError):
        return picture
    if failure := next((one for one in movements if isinstance(one, LabError)), None):
        return failure
    moved = np.array(movements)
    per_resample = np.nanmean(moved, axis=1)
    return Stability(
        float(per_resample.mean()),
        np.nanmean(moved, axis=0),
        per_resample,
        picture[0],
        picture[1] < 0,
    )
