"""A small example worked through, with each step as a labelled table."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from manifold_core import textbook
from manifold_core.arrays import Floats
from manifold_core.ui.lesson.contents import BY_HAND

Labels = Sequence[int | str]
"""Of a table's rows or columns. A number is a point, counted from 0."""

_XY = ("x", "y")
_TITLES = {
    "points": "The points, X",
    "neighbours": "Neighbours",
    "M": "M = (I − W)ᵀ(I − W)",
    "D": "D, the row sums",
    "L": "L = D − W",
    "Z": "Z = X − weighted mean",
    "P": "P = ZᵀLZ",
    "Q": "Q = ZᵀDZ",
}
_OWN_TITLES = {
    "lle": {
        "W": "W, each point's weights in its row",
        "eigenvalues": "Eigenvalues",
        "eigenvectors": "Eigenvectors of M",
        "Y": "Embedding Y",
    },
    "lpp": {
        "W": "W, the edge weights",
        "eigenvalues": "λ in P a = λ Q a",
        "eigenvectors": "Directions a",
        "Y": "Y = Z a",
    },
}


@dataclass(frozen=True)
class Table:
    name: str
    """Its step, as a CSV file names it."""
    title: str
    values: Floats
    """NaN leaves a cell for the student to fill."""
    rows: Labels
    columns: Labels
    kept: Sequence[int] = ()
    """The columns that go into the embedding."""
    around: int | None = None
    """The point whose Gram matrix or weights these are."""

    def cells(self, digits: int = 3) -> list[list[str]]:
        """The values as text, with the decimals that give the largest so many `digits`.

        Eigenvalues differ too much in size for that, so each has so many significant digits.
        """
        largest = np.nanmax(abs(self.values), initial=0)
        whole_digits = int(np.floor(np.log10(largest))) + 1 if largest else 1
        style = f".{max(0, digits - (1 if -1 <= whole_digits < 1 else whole_digits))}f"
        if self.name == "eigenvalues" or not -3 < whole_digits < 7:
            style = f".{digits}g"
        elif np.allclose(self.values, self.values.round(), rtol=0, atol=1e-9 * largest):
            style = ".0f"
        noise = textbook.ZERO * largest * (1 if self.name == "eigenvalues" else 100)
        return [
            ["" if np.isnan(x) else format(x, f"z{style}") if abs(x) > noise else "0" for x in row]
            for row in self.values.tolist()
        ]


def label(one: int | str) -> str:
    """A row's or column's label as it is shown, where points count from 1."""
    return one if isinstance(one, str) else str(one + 1)


@dataclass(frozen=True)
class Example:
    points: Floats
    method: str
    parameters: dict[str, Any]
    """As `textbook.steps` takes them."""
    steps: textbook.Steps = field(default_factory=dict)
    """They stop short where the formulas have no solution."""

    def __post_init__(self) -> None:
        # `setdefault` records each step as it is made, so an error leaves the earlier ones.
        with suppress(np.linalg.LinAlgError):
            textbook.steps(
                self.points, self.method, revise=self.steps.setdefault, **self.parameters
            )

    @property
    def is_solved(self) -> bool:
        return "Y" in self.steps and bool(self.steps["Y"].size)

    @property
    def settings(self) -> str:
        given = self.parameters
        parts = [f"k = {given['n_neighbors']}", f"d = {given['n_components']}"]
        if self.method == "lle":
            parts.append(f"reg = {given['reg']:g}")
        elif given["weight"] == "binary":
            parts.append("binary weights")
        else:
            t = f"{given['t']:g}" if given["t"] else "the median squared edge length"
            parts.append(f"heat weights with t = {t}")
        return ", ".join(parts)

    def tables(self, around: Iterable[int] | None = None) -> list[Table]:
        """The points, then every step. Gram matrices are those `around` some points, or all."""
        titles, points = _TITLES | _OWN_TITLES[self.method], range(len(self.points))
        tables = [Table("points", titles["points"], self.points, points, _XY)]
        first = int(self.method == "lle")  # LLE counts its eigenvalues from the constant one, 0.
        kept = range(first, first + self.parameters["n_components"])
        for name, array in self.steps.items():
            if name == "G":
                tables += [
                    t for i in (points if around is None else around) for t in self._patch(i)
                ]
                continue
            if not array.size:
                break
            values = np.atleast_2d(array)
            counted = [str(place + 1 - first) for place in range(values.shape[1])]
            rows: Labels = points if len(values) == len(points) else _XY
            columns: Labels = points if values.shape[1] == len(points) else _XY
            if name == "neighbours":
                values, columns = values + 1, [""] * values.shape[1]
            elif name == "Y":
                columns = [f"y{axis + 1}" for axis in range(values.shape[1])]
            elif name == "eigenvalues":
                rows, columns = [""], [f"λ{place}" for place in counted]
            elif name == "eigenvectors":
                columns = [f"{'v' if first else 'a'}{place}" for place in counted]
            marked = kept if name.startswith("eigen") else ()
            tables.append(Table(name, titles[name], values * 1.0, rows, columns, marked))
        return tables

    def _patch(self, i: int) -> list[Table]:
        near, number = self.steps["neighbours"][i].tolist(), i + 1
        G = self.steps["G"][i]
        tables = [Table(f"G{number}", f"Gram matrix G of point {number}", G, near, near, around=i)]
        if "W" in self.steps:
            weights, title = self.steps["W"][[i]][:, near], f"Weights of point {number}"
            tables.append(Table(f"weights{number}", title, weights, [i], near, around=i))
        return tables

    def page(self) -> "Page":
        title = f"{BY_HAND[self.method]} of {len(self.points)} points"
        return Page(title, [f"With {self.settings}.", *self.tables()])


@dataclass(frozen=True)
class Page:
    title: str
    parts: Sequence[str | Table]
    """Paragraphs of plain text, and tables, which flow side by side."""
