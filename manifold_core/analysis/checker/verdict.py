"""Follows an answer step by step, through every right variant of the formulas."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh

from manifold_core import textbook
from manifold_core.analysis.checker import differences
from manifold_core.analysis.checker.differences import MAX_BY_HAND, Eigenpairs, Fault
from manifold_core.analysis.checker.ties import Residual, Ties
from manifold_core.arrays import Floats, Integers
from manifold_core.errors import DataError, SettingError
from manifold_core.parameters import PARAMETERS
from manifold_core.runtime import progress
from manifold_core.wording import counted, joined, listed

MAX_ROWS = 5000
"""The formulas are dense: at this size each solution takes half a minute and a gigabyte."""
# In an example that is small enough for a pencil, this many choices among ties are all tried.
_MOST_TIE_CHOICES = 256
PARAMETER_NAMES = ("n_neighbors", "n_components", "reg", "weight", "t")
_CENTRINGS = {
    "weighted": "X is centred on its degree-weighted mean, as in the lesson.",
    None: "X is not centred, as the method was published.",
    "mean": "X is centred on its plain mean.",
}

Revision = Callable[[str, Any], Any]


@dataclass(frozen=True)
class Verdict:
    """What `check` returns. Its docstring describes the attributes."""

    correct: bool
    step: str | None
    message: str
    slip: str | None = None
    similarity: float = field(default=1.0, repr=False)
    """How like the right one the wrong step is, from 0 to 1. Compare ranks its panels by this."""


def check(
    X: ArrayLike, method: str, answers: Mapping[str, ArrayLike], **parameters: Any
) -> Verdict:
    """Whether `answers` are right by the published formulas, and if not, where they go wrong.

    Right means up to each axis's sign, scale and origin, the choice among tied neighbours or equal
    eigenvalues, and the rounding that the answer's digits show. Messages count rows from 1.

    Parameters
    ----------
    X : array of shape (n, p)
        One point in each row, and at most 5,000 rows.
    method : {"lle", "lpp", "eigenmaps", "npe"}
    answers : dict
        Any of the arrays of `textbook.steps` under the same names, such as "W", "M" or "Y".
        Neighbours may count from 0 or from 1.
    n_neighbors, n_components : int, default 12 and 2
        k and the target dimension d.
    reg : float, default 0.001
        For LLE and NPE, the share of its trace that is added to each Gram matrix's diagonal. With
        the default and k ≤ p, adding nothing is right too.
    weight : {"heat", "binary"}, default "heat"
        The edge weights of LPP and Eigenmaps.
    t : float, optional
        The heat scale. By default it is the median squared length of an edge.
    centre : {"weighted", "mean", None}, optional
        Accept only this centring of X for LPP or NPE. By default all three are right.

    Returns
    -------
    Verdict
        `correct` is a bool, and `step` names the first step that differs, or is None. `message`
        says where the fault lies or, for a right answer, which convention it follows and what the
        data leave open. `slip` is "transposed", "constant", "rows", "self" or "largest" if the
        fault is one of the classic ones, and otherwise None.

    Examples
    --------
    >>> W = [[0, 1, 0], [0.5, 0, 0.5], [0, 0.9, 0]]
    >>> print(check([[0, 0], [1, 1], [2, 0]], "lle", {"W": W}, n_neighbors=2).message)
    First fault: row 3 of W does not sum to 1.
    >>> check([[0], [1], [3]], "lle", {"Y": [4, 1, -5]}, n_neighbors=2, n_components=1, reg=1e-6)
    Verdict(correct=True, step=None, message='Y is right by the published formulas.', slip=None)
    """
    return _Check(X, method, answers, parameters).verdict()


@dataclass(frozen=True)
class _Variant:
    """One right way through the formulas: a choice among tied neighbours, and a convention."""

    neighbours: Integers
    options: dict[str, Any]
    """The parameters of `textbook.steps` that the convention sets."""
    convention: str
    """A sentence that names the convention, or "" for the usual one."""


class _LastStepReached(Exception):
    """Stops `textbook.steps`, since the steps after the last answer need not be computed."""


class _Check:
    """One call of `check`: its validated input, and the search for a variant that fits."""

    def __init__(
        self, X: ArrayLike, method: str, answers: Mapping[str, ArrayLike], given: Mapping[str, Any]
    ) -> None:
        if method not in textbook.STEPS:
            raise SettingError(f"The methods that can be checked are {listed(textbook.STEPS)}.")
        self.method, self.names = method, textbook.STEPS[method]
        if not isinstance(answers, Mapping):
            raise DataError('answers must be a dict of steps by their names, such as {"Y": Y}.')
        if unknown := set(answers) - set(self.names):
            raise SettingError(
                f"There is no step {listed(unknown)}, only {listed(self.names, 10)}."
            )
        if unknown := set(given) - {*PARAMETER_NAMES, "centre"}:
            raise SettingError(
                f"There is no parameter {listed(unknown)}, "
                f"only {listed([*PARAMETER_NAMES, 'centre'], 10)}."
            )
        if not answers:
            raise DataError("There is no answer to check.")
        self.parameters = {
            name: given.get(name, PARAMETERS[name].default) for name in PARAMETER_NAMES
        }
        for name, value in self.parameters.items():
            PARAMETERS[name].check(value)
        self.X = _numbers("X", X)
        if self.X.ndim != 2 or not np.isfinite(self.X).all():
            raise DataError("X must be a table of finite numbers, with one point in each row.")
        if len(self.X) > MAX_ROWS:
            raise DataError(f"At most {MAX_ROWS:,} points can be checked, not {len(self.X):,}.")
        self.d, self.barycentric = self.parameters["n_components"], "M" in self.names
        self.linear = "Z" in self.names
        self.centrings = list(_CENTRINGS)
        if "centre" in given:
            self.parameters["centre"], self.centrings = given["centre"], [given["centre"]]
        if self.barycentric:  # NPE has no degrees, so its weighted mean is the plain one.
            self.centrings = list(dict.fromkeys(one and "mean" for one in self.centrings))
        self.answers = {
            name: _numbers(name, answers[name]) for name in self.names if name in answers
        }
        try:
            self.ties = Ties(self.X, self._steps(until="neighbours")["neighbours"])
        except ValueError as error:
            raise SettingError(str(error)) from None
        self.remarks: list[str] = []
        self._arrange_answers()

    def _arrange_answers(self) -> None:
        """Put the answers as `textbook.steps` has them, where another form is as right."""
        answers, (n, features) = self.answers, self.X.shape
        if features > n and self.linear and answers.keys() & {"Z", "P", "Q", "eigenvectors"}:
            raise DataError("With more features than points, check Y in place of Z, P, Q and a.")
        for name in answers.keys() & {"neighbours", "eigenvectors", "Y"}:
            answers[name] = answers[name].reshape(len(answers[name]), -1)
        if "neighbours" in answers:  # They may count from 0 or from 1.
            own, right = answers["neighbours"], self.ties.neighbours
            answers["neighbours"] = max(
                own, own - 1, key=lambda table: sum(map(_shared, table, right))
            )
        if "Y" in answers and len(answers["Y"]) != n == answers["Y"].shape[1]:
            answers["Y"] = answers["Y"].T
            if self.d > 1:
                self.remarks.append("Y has one point in each column, as in the papers.")
        if "eigenvectors" in answers and len(answers["eigenvectors"]) == 1:
            answers["eigenvectors"] = answers["eigenvectors"].T
        if "D" in answers and answers["D"].size == n:
            answers["D"] = np.diag(answers["D"].ravel())
        values, vectors = answers.get("eigenvalues"), answers.get("eigenvectors")
        if values is not None and vectors is not None and values.size == vectors.shape[1]:
            answers["eigenvectors"] = vectors[:, values.argsort(axis=None, kind="stable")]

    def verdict(self) -> Verdict:
        failures: list[tuple[str, Fault, _Variant]] = []
        for variant in self._variants():
            if not (runs := self._runs(variant)):
                continue
            for name in self.answers:
                if fault := self._fault(name, runs):
                    failures.append((name, fault, variant))
                    break
            else:
                return Verdict(True, None, self._success_message(variant, runs[0]))
        if not failures:
            cause = "A Gram matrix has no inverse, so raise reg."
            cause = cause if self.barycentric else "The weights vanish at some point, so raise t."
            raise SettingError(f"The formulas have no solution for these points. {cause}")
        # The student hears of the variant that they followed furthest.
        name, fault, variant = max(
            failures, key=lambda one: (self.names.index(one[0]), one[1].similarity)
        )
        if not fault.slip:
            fault = self._earlier_slip(name, variant) or fault
        message = fault.text if fault.slip else fault.text + self._tie_caveat()
        return Verdict(False, name, message, fault.slip, fault.similarity)

    def _variants(self) -> Iterator[_Variant]:
        conventions: list[tuple[dict[str, Any], str]] = [({}, "")]
        k, reg = self.parameters["n_neighbors"], self.parameters["reg"]
        if self.barycentric and reg == PARAMETERS["reg"].default and k <= self.X.shape[1]:
            text = "G is not regularised, which is the published way while k is at most p."
            conventions.append(({"reg": 0}, text))
        if self.linear and self.answers.keys() & self.names[self.names.index("Z") :]:
            conventions = [
                (options | {"centre": centre}, f"{text} {_CENTRINGS[centre]}".strip())
                for options, text in conventions
                for centre in self.centrings
            ]
        tried = set()
        for options, text in conventions:
            for neighbours in self._neighbour_choices(self.parameters | options):
                if (key := (text, np.sort(neighbours).tobytes())) not in tried:
                    tried.add(key)
                    yield _Variant(neighbours, options, text)

    def _neighbour_choices(self, parameters: Mapping[str, Any]) -> Iterator[Integers]:
        """The ways to settle ties that the answer may have taken, the likeliest first."""
        ties, answers, n = self.ties, self.answers, len(self.X)
        square = {name: one for name, one in answers.items() if one.shape == (n, n)}
        if not ties.ties:
            yield ties.neighbours
        elif len(answers.get("neighbours", ())) == n:
            listed_in_row = [np.isin(np.arange(n), row) for row in answers["neighbours"]]
            yield ties.by_preference(np.array(listed_in_row, dtype=float))
        elif "W" in square and self.barycentric:
            yield from (ties.by_preference(abs(W)) for W in (square["W"], square["W"].T))
        elif "W" in square or "L" in square:
            yield ties.by_edges(square["W"] if "W" in square else np.minimum(square["L"], 0))
        else:
            usual = ties.as_in_scikit_learn()
            Y = eigh(square["M"])[1][:, 1:4] if "M" in square else answers.get("Y", np.zeros(0))
            if len(Y) == n and np.isfinite(Y).all():
                with suppress(np.linalg.LinAlgError):
                    yield ties.by_residual(usual, Residual(self.X, self.method, Y, parameters))
            yield from (usual, ties.neighbours)
            yield from ties.all_choices(_MOST_TIE_CHOICES if n <= MAX_BY_HAND else 0)

    def _steps(
        self,
        variant: _Variant | None = None,
        slip: Revision = lambda name, array: array,
        go_on_with: Revision = lambda name, array: array,
        until: str | None = None,
    ) -> textbook.Steps:
        """The textbook's steps up to `until` or the last answer, or {} if they have no solution.

        `slip` changes a step as it is recorded. `go_on_with` changes only what later steps use.
        """
        found: textbook.Steps = {}
        last = until or list(self.answers)[-1]
        # Eigenvalues and Y are judged with the eigenvectors at hand.
        last = "eigenvectors" if last in ("eigenvalues", "Y") else last

        def revise(name: str, array: Any) -> Any:
            progress.report("Following the formulas")
            if variant and name == "neighbours":
                array = variant.neighbours
            found[name] = slip(name, array)
            if name == last:
                raise _LastStepReached
            return go_on_with(name, found[name])

        parameters = {**self.parameters, **(variant.options if variant else {})}
        with suppress(_LastStepReached, np.linalg.LinAlgError):
            textbook.steps(self.X, self.method, revise=revise, **parameters)
        return found if last in found else {}

    def _runs(self, variant: _Variant) -> list[textbook.Steps]:
        """The exact steps and, for a small example, those that go on from rounded numbers.

        A student's rounding of W or M moves the later steps by more than their own digits show.
        """

        def own(name: str, array: Any) -> Any:
            given = self.answers.get(name)
            carried = name not in ("neighbours", "G", "eigenvalues", "eigenvectors")
            fits = given is not None and given.shape == array.shape and np.isfinite(given).all()
            return given if carried and fits else array

        def rounded(names: list[str], decimals: int, name: str, array: Any) -> Any:
            return array.round(decimals) if name in names else array

        exact = self._steps(variant)
        if not exact or len(self.X) > MAX_BY_HAND:
            return [exact] if exact else []
        roundings: list[Revision] = [own]
        roundings += [partial(rounded, names, p) for names in (["W"], ["W", "M"]) for p in (2, 3)]
        runs = list(filter(None, (self._steps(variant, go_on_with=one) for one in roundings)))
        for run in runs:
            # In an M that was rounded, a small eigenvalue can sink below the constant vector's.
            if "eigenvectors" in run and not self.linear:
                order = run["eigenvectors"][:, :2].std(axis=0).argsort()
                for array in run["eigenvalues"], run["eigenvectors"]:
                    array[..., :2] = array[..., order]
        return [exact, *runs]

    def _fault(self, name: str, runs: list[textbook.Steps]) -> Fault | None:
        """None if the answer agrees with any of the runs."""
        faults = [self._difference(name, run) for run in runs]
        return (
            max(filter(None, faults), key=lambda fault: fault.similarity) if all(faults) else None
        )

    def _difference(self, name: str, run: textbook.Steps) -> Fault | None:
        given = self.answers[name]
        if not np.isfinite(given).all():
            row = np.argwhere(~np.isfinite(given))[0, 0] + 1
            return Fault(f"In row {row} of {name}, a number is missing or infinite.")
        match name:
            case "neighbours":
                return differences.neighbours_difference(given, run[name])
            case "G":
                return differences.gram_difference(given, run[name], self.parameters["reg"])
            case "eigenvalues":
                return differences.eigenvalues_difference(given, self._eigenpairs(run), self.d)
            case "eigenvectors":
                return differences.eigenvectors_difference(given, self._eigenpairs(run), self.d)
            case "Y":
                return differences.axes_difference(given, self._eigenpairs(run, True), self.d)
        return differences.matrix_difference(name, given, run[name], self.barycentric)

    def _eigenpairs(self, run: textbook.Steps, as_axes: bool = False) -> Eigenpairs:
        values, vectors = run["eigenvalues"], run["eigenvectors"]
        if not self.linear:
            return Eigenpairs(values, vectors, 1)
        if len(values) < self.d:
            raise SettingError(f"These points have only {counted(len(values), 'direction')}.")
        # Without centring, features that sum to a constant have a constant solution too.
        axes = run["Z"] @ vectors
        constant = len(values) > self.d and axes[:, 0].std() < 1e-9 * abs(axes[:, 0].mean())
        return Eigenpairs(values, axes if as_axes else vectors, int(constant))

    def _earlier_slip(self, name: str, variant: _Variant) -> Fault | None:
        """The classic slip in an earlier step that leads to this very answer, if one does."""
        itself, k = np.arange(len(self.X))[:, None], self.parameters["n_neighbors"]

        def with_self(others: int, step: str, array: Any) -> Any:
            return np.hstack([itself, array[:, :others]]) if step == "neighbours" else array

        slips: list[tuple[str, Revision]] = [("self", partial(with_self, j)) for j in (k - 1, k)]
        if self.barycentric:
            slips.insert(0, ("transposed", lambda step, array: array.T if step == "W" else array))
        for key, slip in slips:
            # With a point among its own neighbours, G has no inverse unless it is regularised.
            plain = replace(variant, options=variant.options | {"reg": self.parameters["reg"]})
            run = self._steps(plain if key == "self" else variant, slip, until=name)
            if run and not self._difference(name, run):
                return differences.slip(key)
        return None

    def _success_message(self, variant: _Variant, run: textbook.Steps) -> str:
        subject = joined(name if name[0].isupper() else f"the {name}" for name in self.answers)
        verb = "is" if len(subject) == 1 else "are"
        parts = [f"{subject[0].upper()}{subject[1:]} {verb} right by the published formulas."]
        parts += filter(None, [variant.convention, *self.remarks])
        if rows := self.ties.rows:
            parts.append(
                f"The data leave the neighbours of {counted(len(rows), 'point')} open (first: "
                f"point {rows[0] + 1}), since some are equally near. This is one right choice."
            )
        if "eigenvectors" in run:
            eigenpairs = self._eigenpairs(run)
            kept = range(eigenpairs.skipped, eigenpairs.skipped + self.d)
            if eigenpairs.skipped and eigenpairs.equal_to(0).sum() > 1:
                parts.append(
                    "The graph is in pieces, so the eigenvalue 0 repeats and the data leave Y open."
                )
            elif any(eigenpairs.equal_to(place).sum() > 1 for place in kept):
                parts.append("Two eigenvalues are equal, so the data leave the mix of axes open.")
        return " ".join(parts)

    def _tie_caveat(self) -> str:
        """A warning that the verdict is uncertain, where there were too many ties to try all."""
        settled = self.answers.keys() & {"neighbours", "W", "L"}
        if settled or not self.ties.ties or len(self.X) <= MAX_BY_HAND:
            return ""
        return (
            f" The data leave the neighbours of {counted(len(self.ties.rows), 'point')} open, but "
            "no choice among them was found that gives this answer."
        )


def _shared(own: Floats, right: Integers) -> int:
    return len(set(own) & set(right))


def _numbers(name: str, values: Any) -> Floats:
    """`values` as floats. They may be sparse, or real numbers in the complex type of `eig`."""
    try:
        array = np.atleast_1d(values.toarray() if hasattr(values, "toarray") else values)
        if np.iscomplexobj(array) and abs(array.imag).max() <= 1e-6 * abs(array).max():
            array = array.real
        if array.size and not np.iscomplexobj(array):
            return array.astype(float)
    except (TypeError, ValueError):
        pass
    raise DataError(f"{name} must be a table of real numbers, with equally many in each row.")
