"""A small problem for each seed, its printed sheet and key, and the marking of an answer file.

Links and printed sheets hold a seed for years, so what a seed gives must never change.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import Any
from urllib.parse import urlencode

import numpy as np

from manifold_core.analysis.checker.verdict import Verdict, check
from manifold_core.arrays import Floats, Integers
from manifold_core.errors import DataError
from manifold_core.ui.lesson import parsing
from manifold_core.ui.lesson.contents import BY_HAND, MAX_EXERCISE_SEED
from manifold_core.ui.lesson.documents import as_csv
from manifold_core.ui.lesson.worked import Example, Page, Table

# Five points as x, y, x, y and so on, found by a search of small grids. No neighbours are tied.
_SHAPES = {
    # Every weight is in tenths, and the last two points mirror the first two.
    "lle": (
        (0, 0, 1, 4, 3, 5, 5, 4, 6, 0),
        (0, 3, 2, 0, 4, 1, 6, 0, 8, 3),
        (0, 0, 2, 5, 4, 6, 6, 5, 8, 0),
        (0, 3, 3, 0, 5, 1, 7, 0, 10, 3),
        (0, 0, 3, 5, 4, 7, 5, 5, 8, 0),
        (0, 4, 3, 0, 5, 1, 7, 0, 10, 4),
        (0, 0, 2, 4, 4, 5, 6, 4, 8, 0),
        (0, 5, 3, 0, 5, 1, 7, 0, 10, 5),
        (0, 0, 3, 4, 5, 5, 7, 4, 10, 0),
        (0, 3, 4, 0, 6, 1, 8, 0, 12, 3),
        (0, 0, 4, 5, 5, 7, 6, 5, 10, 0),
        (0, 1, 4, 0, 6, 1, 8, 0, 12, 1),
    ),
    # The weighted mean and the direction are whole numbers, and the eigenvalues simple fractions.
    "lpp": (
        (3, 2, 2, 1, 4, 0, 0, 2, 1, 0),
        (4, 5, 4, 3, 4, 4, 0, 3, 2, 0),
        (2, 0, 2, 2, 4, 1, 0, 3, 2, 4),
        (3, 3, 1, 5, 2, 0, 0, 0, 3, 2),
        (0, 2, 5, 1, 4, 0, 3, 2, 3, 5),
        (4, 2, 0, 2, 5, 4, 1, 2, 1, 0),
        (0, 3, 3, 2, 3, 4, 3, 0, 6, 1),
        (4, 0, 5, 4, 1, 6, 1, 3, 0, 2),
        (3, 2, 0, 3, 2, 4, 4, 1, 6, 0),
        (4, 4, 2, 3, 1, 0, 3, 6, 0, 2),
        (3, 6, 0, 2, 0, 0, 0, 3, 3, 4),
        (0, 3, 4, 0, 3, 3, 2, 6, 6, 3),
    ),
}
# A symmetry of a shape exchanges its first and last point, so half the numberings would repeat.
_ORDERS = tuple(order for order in permutations(range(5)) if order.index(0) < order.index(4))
# The stride is prime, so any 720 seeds in a row give 720 different problems.
_STRIDE = 4177
_PARAMETERS: dict[str, dict[str, Any]] = {
    "lle": {"n_neighbors": 2, "n_components": 1, "reg": 0.0},
    "lpp": {"n_neighbors": 2, "n_components": 1, "weight": "binary"},
}
_NEIGHBOURS = "For each point, list its 2 nearest other points."
_TASKS = {
    "lle": {
        "neighbours": _NEIGHBOURS,
        "W": "For each point, form the Gram matrix G of the offsets to its neighbours. Solve "
        "G w = (1, 1), divide w by its sum, and put it in the point's row of W.",
        "M": "Form M = (I − W)ᵀ(I − W).",
        "eigenvalues": "Find M's smallest eigenvalue λ above 0. The points are symmetric, so its "
        "eigenvector has the form y = ({pattern}). Two rows of M y = λ y give a quadratic for λ.",
        "Y": "Give that eigenvector, at any scale. It is the embedding.",
    },
    "lpp": {
        "neighbours": _NEIGHBOURS,
        "W": "Put a 1 in W wherever either point is a neighbour of the other.",
        "D": "Put the row sums of W on the diagonal of D.",
        "L": "Form L = D − W.",
        "Z": "Subtract from each point the mean of all, weighted by D's diagonal.",
        "P": "Form P = ZᵀLZ.",
        "Q": "Form Q = ZᵀDZ.",
        "eigenvalues": "Find the smaller root λ of det(P − λ Q) = 0.",
        "eigenvectors": "Find its direction a, at any scale, from P a = λ Q a.",
        "Y": "Project: Y = Z a.",
    },
}
STEP_NAMES = {"neighbours": "Neighbours", "eigenvalues": "λ", "eigenvectors": "a"}
"""What a student calls the steps whose names are words."""
RESULTS = ("right", "incomplete", "wrong", "unreadable")
_ZEROS_MAY_BE_BLANK = ("W", "M", "D", "L")


@dataclass(frozen=True)
class Exercise:
    method: str
    seed: int

    @property
    def title(self) -> str:
        return f"{BY_HAND[self.method]} exercise {self.seed}"

    @cached_property
    def _drawn(self) -> tuple[Integers, list[int]]:
        """A shape, turned or mirrored, and which of its points gets each number."""
        code, shape = divmod(self.seed * _STRIDE, len(_SHAPES[self.method]))
        code, order = divmod(code, len(_ORDERS))
        points = np.reshape(_SHAPES[self.method][shape], (-1, 2))
        if code & 1:
            points = points[:, ::-1]
        points = points * [-1 if code & bit else 1 for bit in (2, 4)]
        return points - points.min(axis=0), list(_ORDERS[order])

    @cached_property
    def example(self) -> Example:
        points, order = self._drawn
        return Example(points[order] * 1.0, self.method, _PARAMETERS[self.method])

    @property
    def tasks(self) -> dict[str, str]:
        pattern = ", ".join(("u", "v", "0", "−v", "−u")[place] for place in self._drawn[1])
        return {step: task.format(pattern=pattern) for step, task in _TASKS[self.method].items()}

    def answer_tables(self, blank: bool = False) -> list[Table]:
        """The steps that are asked for. Of the eigenproblem, that is only what is kept."""
        tables = []
        for table in self.example.tables():
            if table.name in self.tasks:
                kept = list(table.kept or range(len(table.columns)))
                values = table.values[:, kept] * (np.nan if blank else 1)
                columns = [table.columns[kept[0]]] if table.kept else table.columns
                title = STEP_NAMES.get(table.name, table.name)
                tables.append(replace(table, title=title, values=values, columns=columns))
        return tables

    def check(self, answers: Mapping[str, Floats]) -> Verdict:
        return check(self.example.points, self.method, answers, **_PARAMETERS[self.method])

    def sheet(self, address: str) -> Page:
        """`address` is that of the app, where the student can check each step."""
        query = {"chapter": "exercises", "exercise": self.method, "exercise_seed": self.seed}
        link = f"{address.rstrip('/')}/learn?{urlencode({'v': 1, **query})}"
        tasks = (f"{place}. {task}" for place, task in enumerate(self.tasks.values(), 1))
        opening = f"Embed these points, with {self.example.settings}. Two decimals are enough."
        parts: list[str | Table] = ["Name:", opening, self.example.tables()[0], *tasks]
        closing = ["Check each step, and save your answers to hand in, at", link]
        return Page(self.title, [*parts, *self.answer_tables(blank=True), *closing])

    def key(self) -> Page:
        note = f"With {self.example.settings}. Any multiple of an eigenvector or of Y is right."
        return Page(f"Key to {self.title}", [note, *self.example.tables()])

    def read(self, entries: Mapping[str, str]) -> tuple[dict[str, Floats], dict[str, str]]:
        """The numbers that were typed for each step, and why any step could not be read."""
        answers, problems = {}, {}
        for step in self.tasks:
            try:
                if lines := parsing.split_lines(entries.get(step, "")):
                    answers[step] = _parse_step(step, lines)
            except DataError as error:
                problems[step] = str(error)
        return answers, problems

    def answer_file(self, entries: Mapping[str, str]) -> bytes:
        """What has been typed so far, with empty lines for the rest."""
        answers = self.read(entries)[0]
        tables = [
            replace(table, values=answers.get(table.name, table.values))
            for table in self.answer_tables(blank=True)
        ]
        return as_csv(["exercise", self.method, self.seed], tables)


def _parse_step(step: str, lines: list[parsing.Line]) -> Floats:
    return parsing.parse_table(lines, 0.0 if step in _ZEROS_MAY_BE_BLANK else None)


def read_single_step(exercise: Exercise, step: str, lines: list[parsing.Line]) -> Floats:
    """The answer in a file that holds only this step's table."""
    (rows,) = (len(table.rows) for table in exercise.answer_tables() if table.name == step)
    return _parse_step(step, parsing.without_headings(lines, rows if rows > 1 else None))


def read_answer_file(lines: list[parsing.Line]) -> tuple[Exercise, dict[str, Floats]] | None:
    """What an answer file holds, or None if it does not name its exercise."""
    named = {tuple(cells[1:3]) for _, cells in lines if cells[0].lower() == "exercise"}
    if not named:
        return None
    method, seed, *_ = *named.pop(), "", ""
    number = parsing.parse_number(seed) or 0
    if named or method.lower() not in BY_HAND or number % 1 or not 0 < number <= MAX_EXERCISE_SEED:
        raise DataError('It should name one exercise, in a line such as "exercise,lle,17".')
    exercise, answers = Exercise(method.lower(), int(number)), {}
    for step in exercise.tasks:
        own = [(line, cells) for line, cells in lines if cells[0].lower() == step.lower()]
        if not any(any(cells[2:]) for _, cells in own):
            continue
        numbers = [parsing.parse_number("".join(cells[1:2])) or 0 for _, cells in own]
        if sorted(numbers) != list(range(1, len(own) + 1)):
            raise DataError(f"The lines of {step} should be numbered 1 to {len(own)}, each once.")
        rows = [own[place] for place in np.argsort(numbers)]
        answers[step] = _parse_step(step, [(line, cells[2:]) for line, cells in rows])
    return exercise, answers


@dataclass(frozen=True)
class Mark:
    exercise: Exercise | None
    result: str
    """One of `RESULTS`."""
    steps_right: int
    """How many steps were answered before the first that is wrong."""
    message: str


def mark(exercise: Exercise, answers: Mapping[str, Floats]) -> Mark:
    answered = [step for step in exercise.tasks if step in answers]
    missing = [STEP_NAMES.get(step, step) for step in exercise.tasks if step not in answers]
    verdict = exercise.check(answers) if answers else Verdict(True, None, "")
    if verdict.step:
        return Mark(exercise, "wrong", answered.index(verdict.step), verdict.message)
    if missing:
        message = f"{verdict.message} Still to do: {', '.join(missing)}.".strip()
        return Mark(exercise, "incomplete", len(answered), message)
    return Mark(exercise, "right", len(answered), verdict.message)


def mark_file(content: bytes) -> Mark:
    try:
        if found := read_answer_file(parsing.read_lines(content)):
            return mark(*found)
        problem = 'It has no line that names its exercise, such as "exercise,lle,17".'
    except DataError as error:
        problem = str(error)
    return Mark(None, "unreadable", 0, problem)
