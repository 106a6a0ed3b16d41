"""How one step of an answer differs from the formulas' own, beyond sign, scale and rounding.

Each function returns a `Fault`, or None.
"""

from dataclasses import dataclass

import numpy as np

from manifold_core import textbook
from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.wording import counted

MAX_BY_HAND = 40
"""Up to this many points, an answer may have been worked by hand, and rounded on the way."""
SLIP_MESSAGES = {
    "transposed": "W is transposed. Each point's weights belong in its row, not in its column.",
    "constant": "The constant eigenvector was kept. It puts all points in one place, so skip it.",
    "rows": "Rows were taken for columns. Each eigenvector is a column of the solver's matrix.",
    "self": "A point was taken as its own neighbour. Only other points count.",
    "largest": "The largest eigenvalues were taken. An eigenvalue is a loss, so take the smallest.",
}
# The errors that an axis may have, as shares of its standard deviation.
_SOLVER_ERROR = 0.002  # An iterative solver stops about this far from the exact vector.
_HAND_ERROR = 0.01  # Work by hand rounds at every step.
_MOST_ROUNDING = 0.05  # Few digits excuse no more than this, or any guess would pass.
# Eigenvalues this close, relative to their size, do not tell their eigenvectors apart.
_EQUAL_EIGENVALUES = 1e-3
# An axis that correlates above this with the right one is not a mix of several.
_CLOSE = 0.98


@dataclass(frozen=True)
class Fault:
    text: str
    """Says where the fault lies, but never gives the right number."""
    similarity: float = 0.0
    """From 0 to 1. It decides between variants that fail at the same step."""
    slip: str | None = None


def slip(key: str, text: str = "") -> Fault:
    return Fault(text or SLIP_MESSAGES[key], 1.0, key)


def rounding(given: Floats) -> Floats:
    """How far each number may be off, judging by the digits that it shows.

    That is a whole unit in its last decimal, since a student may truncate, or else half a unit in
    its last significant digit. Each counts as having at least two decimals and three digits.
    """

    def decimals(numbers: Floats, fewest: int) -> Integers:
        found = np.full(numbers.shape, 16)
        for count in range(12, fewest - 1, -1):
            found[abs(numbers.round(count) - numbers) <= 1e-13 * abs(numbers)] = count
        return found

    power = 10.0 ** np.floor(np.log10(np.maximum(abs(given), 1e-99)))
    unit = np.maximum(10.0 ** -decimals(given, 2), power * 10.0 ** -decimals(given / power, 2) / 2)
    if decimals(given, 0).max() != 1:
        return unit
    # One decimal counts as a rounding only if no number has more, and only while that is a small
    # error: 0.6 may stand for 0.57, but 0.1 may not stand for 0.06.
    return np.maximum(unit, min(0.05, 0.1 * abs(given).max()))


def _tolerance(given: Floats, largest: float, noise: float = 1e-6) -> Floats:
    """The rounding of `given`, up to a tenth of the `largest` right number, plus solver noise."""
    return np.minimum(rounding(given), 0.1 * largest) + noise * largest + 1e-5 * abs(given)


def shape_difference(name: str, given: Floats, shape: tuple[int, ...]) -> Fault | None:
    if given.shape == shape:
        return None
    has, wanted = (" × ".join(map(str, sides)) for sides in (np.atleast_2d(given).shape, shape))
    return Fault(f"{name} should be {wanted}, but is {has}.")


def neighbours_difference(given: Floats, right: Integers) -> Fault | None:
    """A row may list its points in any order."""
    if given.shape == right.shape:
        differs = (np.sort(given) != np.sort(right)).any(axis=1)
        if not differs.any():
            return None
    else:
        differs = np.ones(len(given), dtype=bool)
    row = int(differs.argmax())
    if len(given) == len(right) and row in given[row]:
        return slip("self", f"Point {row + 1} is listed as its own neighbour. Only others count.")
    return shape_difference("The list of neighbours", given, right.shape) or Fault(
        f"Row {row + 1} of the neighbours does not list the nearest points to point {row + 1}."
    )


def gram_difference(given: Floats, right: Floats, reg: float) -> Fault | None:
    """G may follow its neighbours in any order, and may be regularised already."""
    if fault := shape_difference("G", given, right.shape):
        return fault
    for point, (own, plain) in enumerate(zip(given, right, strict=True), 1):
        entries = np.sort(own, axis=None)
        allowed = _tolerance(entries, abs(plain).max())
        forms = plain, plain + reg * np.trace(plain) * np.eye(len(plain))
        if not any((abs(entries - np.sort(G, axis=None)) <= allowed).all() for G in forms):
            return Fault(f"The Gram matrix G of point {point} is not right.")
    return None


def matrix_difference(name: str, given: Floats, right: Floats, barycentric: bool) -> Fault | None:
    """`barycentric` tells LLE's W, whose rows sum to 1, from the symmetric W of a graph."""
    if fault := shape_difference(name, given, right.shape):
        return fault
    # Most entries of a large matrix are zeros on both sides, which need no judging.
    filled, allowed = (given != 0) | (right != 0), np.zeros(given.shape)
    if not filled.any():
        return None
    allowed[filled] = _tolerance(given[filled], abs(right).max())
    differs = abs(given - right) > allowed
    if not differs.any():
        return None
    row, column = np.argwhere(differs)[0]
    i, j = row + 1, column + 1
    total = 1 if name == "W" and barycentric else 0 if name in ("M", "L") else None
    if name == "W" and differs[row, row]:
        return slip("self", f"In row {i} of W, point {i} is its own neighbour. Only others count.")
    if total is not None and abs(given[row].sum() - total) > allowed[row, given[row] != 0].sum():
        text = f"First fault: row {i} of {name} does not sum to {total}."
    elif total != 1 and name != "Z" and abs(given - given.T)[row, column] > allowed[row, column]:
        text = f"{name} is not symmetric: its entries ({i}, {j}) and ({j}, {i}) differ."
    elif name == "W" and not right[row, column]:
        text = f"In row {i} of W, point {j} has a weight, but is not a neighbour of point {i}."
    else:
        text = f"First fault: row {i} of {name} is not right in column {j}."
    return Fault(text, 1 - differs.mean())


@dataclass(frozen=True)
class Eigenpairs:
    """Eigenvalues and their vectors, ascending, of which the first `skipped` are constant."""

    values: Floats
    vectors: Floats
    skipped: int
    complete: bool = True
    """False if only the first few are known."""

    def equal_to(self, place: int) -> Mask:
        """Which eigenvalues equal this one. Any mix of their vectors is an eigenvector too."""
        value = self.values[place]
        noise = 10 * textbook.ZERO * self.values[-1]
        return abs(self.values - value) <= noise + _EQUAL_EIGENVALUES * abs(value)

    def first_wrong_column(self, given: Floats, first: int, shift: bool) -> int | None:
        """The first column that is no multiple of its eigenvector, counting those from `first`."""
        if first < 0 or first + given.shape[1] > len(self.values):
            return 0
        for column in range(given.shape[1]):
            equal = self.equal_to(first + column)
            earlier = given[:, :column][:, equal[first : first + column]]
            own = given[:, column]
            if not _in_span(self.vectors[:, equal], own, shift) or _in_span(earlier, own, shift):
                return column
        return None


def _in_span(basis: Floats, column: Floats, shift: bool) -> bool:
    """Whether the `column` is a mix of those of `basis`, and with `shift` of a constant too."""
    n, unit = len(column), np.sqrt(np.mean(rounding(column) ** 2))
    if shift:
        basis, column = basis - basis.mean(axis=0), column - column.mean()
    size = np.sqrt(np.mean(column**2))
    error = np.sqrt(np.mean((column - basis @ np.linalg.lstsq(basis, column, 1e-9)[0]) ** 2))
    # Rounding errs by 0.3 units on average, and a few numbers may all be unlucky.
    digits = min(0.3 * unit * (1 + 5 / np.sqrt(n)), _MOST_ROUNDING * size)
    return bool(error <= digits + size * (_HAND_ERROR if n <= MAX_BY_HAND else _SOLVER_ERROR))


def eigenvalues_difference(given: Floats, right: Eigenpairs, d: int) -> Fault | None:
    """They may come in any order, with or without the constant vector's 0."""
    count, values = given.size, right.values
    given = np.sort(given, axis=None)
    allowed = _tolerance(given, values[-1], 10 * textbook.ZERO)

    def differs(first: int) -> Mask:
        return abs(given - values[first : first + count]) > allowed

    if count > len(values):
        return Fault(f"There are only {counted(len(values), 'eigenvalue')}, not {count}.")
    from_constant = right.skipped and count == d and not differs(0).any()
    # A small eigenvalue may round to 0, but a lone 0 is far more likely the constant vector's.
    if from_constant and np.count_nonzero(given) == d - 1 and right.equal_to(0).sum() == 1:
        return slip("constant")
    firsts = [first for first in (right.skipped, 0) if right.skipped + d <= first + count]
    firsts = [first for first in firsts if first + count <= len(values)]
    if any(not differs(first).any() for first in firsts):
        return None
    if not differs(len(values) - count).any():
        return slip("largest")
    if from_constant:
        return slip("constant")
    if not firsts:
        return Fault(f"With d = {d}, give at least {counted(d, 'eigenvalue')}.")
    if count == 1:
        return Fault("The eigenvalue is not right.")
    place = max(differs(first).argmax() for first in firsts)
    return Fault(f"Counted from the smallest, your eigenvalue {place + 1} is not right.")


def eigenvectors_difference(given: Floats, right: Eigenpairs, d: int) -> Fault | None:
    """The columns must hold the `d` that are kept, and may start with the constant one."""
    count = given.shape[1]
    if len(given) != len(right.vectors):
        return Fault(f"An eigenvector should have {len(right.vectors)} entries, not {len(given)}.")
    if right.skipped and count <= d and _is_constant(given[:, 0], right) and given[:, 0].any():
        return slip("constant")
    wrong_columns = [
        right.first_wrong_column(given, first, shift=False) for first in {0, right.skipped}
    ]
    if None in wrong_columns:
        return None if count >= d else Fault(f"With d = {d}, give at least {d} eigenvectors.")
    if count == len(given) and right.first_wrong_column(given.T, 0, shift=False) is None:
        return slip("rows")
    if _are_the_largest(given, right, shift=False):
        return slip("largest")
    column = max(wrong or 0 for wrong in wrong_columns)
    return Fault(f"Column {column + 1} of the eigenvectors is not right.")


def axes_difference(given: Floats, right: Eigenpairs, d: int) -> Fault | None:
    """Each column of Y may have any sign, scale and origin."""
    if len(given) != len(right.vectors):
        return Fault(f"Y should have {len(right.vectors):,} rows, not {len(given):,}.")
    flat = np.array([_is_constant(column, right) for column in given.T])
    if flat.any():
        if right.skipped and given[:, flat].any():
            return slip("constant")
        return Fault(f"Column {flat.argmax() + 1} of Y is the same for all points.")
    if given.shape[1] != d:
        return Fault(f"Y has {counted(given.shape[1], 'column')}, but the dimension d is {d}.")
    column = right.first_wrong_column(given, right.skipped, shift=True)
    if column is None:
        return None
    kept = right.vectors[:, right.skipped : right.skipped + d]
    if right.complete and _are_the_largest(given, right, shift=True):
        return slip("largest")
    if right.complete and len(right.values) == len(given) and _are_rows(given, right.vectors):
        return slip("rows")
    similarity = abs(np.corrcoef(given[:, column], kept[:, column])[0, 1])
    if similarity < _CLOSE and all(_in_span(given, axis, shift=True) for axis in kept.T):
        text = "Y holds the right axes, but in another order or mixed by a rotation."
        return Fault(f"{text} Sort the eigenvectors by their eigenvalues.", 0.999)
    figure = np.floor(1e4 * similarity) / 1e4
    text = f"Column {column + 1} of Y is not right: it correlates with the right one at {figure:g}."
    if rounding(given).mean() > 3 * _MOST_ROUNDING * given.std(axis=0).min():
        text += " It also has too few digits to be judged well."
    return Fault(text, (column + similarity) / d)


def _is_constant(column: Floats, right: Eigenpairs) -> bool:
    # A solver's constant vector carries a trace of the next one, which centring would magnify.
    return bool(column.std() <= (1e-3 if right.skipped else 1e-9) * abs(column.mean()))


def _are_the_largest(given: Floats, right: Eigenpairs, shift: bool) -> bool:
    first = len(right.values) - given.shape[1]
    return any(right.first_wrong_column(Y, first, shift) is None for Y in (given, given[:, ::-1]))


def _are_rows(given: Floats, vectors: Floats) -> bool:
    """Whether `given` holds rows of `vectors`. Each column's sign is free, so signs are ignored."""
    d = given.shape[1]
    rows = abs(vectors[1 : d + 1])
    return all(
        _in_span(row[:, None], column, shift=False)
        for row, column in zip(rows, abs(given.T), strict=True)
    )
