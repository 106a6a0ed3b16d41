"""Tells the columns and directions whose spread is only the rounding of the file.

Shares that sum to 1 leave such a direction. It is far above machine precision, yet a method that
divides by its spread would make an axis of noise.
"""

from collections.abc import Callable

import numpy as np

from manifold_core.arrays import Floats, Mask, scattered

_PROBES, _LARGEST, _ROUNDS = 200, 24, 12
# Below these shares of a column's values, a step cannot be told from the error of finding it.
_NOISE, _FINEST_STEP = 1e-11, 1e-9
# A column of fewer steps than this to its width holds counts or codes, which are exact.
_LEAST_STEPS = 10
# Arithmetic before saving adds to the rounding. These are shares of a column's width, for one
# that was saved with fewer digits than a double has, and for one that shows no step.
_SAVED_SHORT, _SAVED_LONG = 1e-6, 1e-9
# A constant that wavers in its last digit takes a few values, close beside their own size and
# beside the other columns. One that should be zero is only tiny beside the others.
_FEW_VALUES, _OF_ITS_SIZE, _OF_OTHERS, _OF_OTHERS_AT_ZERO = 16, 1e-5, 1e-3, 1e-12
# As multiples of their rounding: null directions lie below the first, and all others above the
# second. Where the scales fade gradually into the rounding, as in photographs, none is null.
_NULL, _REAL = 2.0, 6.0
# Rounding is never this large a share of the widest direction's spread.
_FAINT = 0.05


def constant_columns(X: Floats) -> Mask:
    """The columns that vary by rounding at most, such as a total that reads 1 or 0.9999999."""
    low, high = X.min(axis=0), X.max(axis=0)
    widths, sizes = high - low, np.maximum(high, -low)
    constant = widths <= 4 * np.finfo(float).eps * sizes
    narrow = (widths <= _OF_ITS_SIZE * sizes) & (widths < min(1, _OF_OTHERS * widths.max()))
    narrow |= widths <= _OF_OTHERS_AT_ZERO * np.median(widths)
    for column in np.flatnonzero(narrow & ~constant):
        constant[column] = len(np.unique(X[:, column])) <= _FEW_VALUES
    return constant


def null_directions(X: Floats, scales: Floats, directions: Callable[[], Floats]) -> Mask:
    """Which principal directions of X hold only rounding.

    `scales` are their standard deviations. `directions` gives them as unit columns, and is called
    only if some may be null.
    """
    none = np.zeros(len(scales), dtype=bool)
    if not len(scales) or scales.min() > _FAINT * scales.max():
        return none
    # The leading directions of pure noise are wider than it, the more so in a wide table.
    rounding = _rounding(X) * (1 + np.sqrt(X.shape[1] / len(X)))
    if scales.min() > _NULL * rounding.max():
        return none
    expected = np.sqrt(rounding**2 @ directions() ** 2)
    null = scales <= _NULL * expected
    return null if (null | (scales > _REAL * expected)).all() and not null.all() else none


def _rounding(X: Floats) -> Floats:
    """The standard deviation that rounding has added to each column."""
    some = np.sort(X[scattered(len(X), _PROBES)], axis=0)
    # The middle half, so that far rows do not make the others look like rounding.
    widths, steps = some[len(some) * 3 // 4] - some[len(some) // 4], _steps(some)
    rounding = np.maximum(
        steps * (widths >= _LEAST_STEPS * steps) / np.sqrt(12),
        widths * np.where(steps > 0, _SAVED_SHORT, _SAVED_LONG),
    )
    constant = constant_columns(X)
    rounding[constant] = np.ptp(X[:, constant], axis=0)
    return rounding


def _steps(ordered: Floats) -> Floats:
    """The step that each sorted column's largest values are multiples of, or 0 if none shows.

    Differences of multiples are multiples, so differences taken again and again shrink to the step,
    as in Euclid's algorithm. Unlike a count of decimals, this also works after standardising.

    >>> _steps(np.sort(np.sin(np.arange(50.0)).round(3))[:, None] * 7 + 1).round(6).tolist()
    [0.007]
    """
    is_positive = ordered[-1] >= -ordered[0]
    largest = np.where(is_positive, ordered[-_LARGEST:], ordered[:_LARGEST])
    sizes, gaps = np.abs(largest).max(axis=0), np.diff(largest, axis=0)
    steps = np.full(len(sizes), np.inf)
    for _ in range(_ROUNDS):
        gaps.sort(axis=0)
        steps = np.minimum(steps, np.where(gaps > _NOISE * sizes, gaps, np.inf).min(axis=0))
        gaps[1:] -= gaps[:-1].copy()
    return np.where(np.isfinite(steps) & (steps > _FINEST_STEP * sizes), steps, 0)
