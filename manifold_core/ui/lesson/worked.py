"""A small example worked through, as tables for the screen, for print and for a spreadsheet."""

import csv
import html
import io
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from manifold_core import textbook
from manifold_core.arrays import Floats
from manifold_core.latex import escaped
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
        """All get the decimals that give the largest so many digits. Eigenvalues get their own."""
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


def as_csv(heading: Sequence[object], tables: Sequence[Table]) -> bytes:
    """Under the `heading`, a line for each row of each table: its step, its number, its cells."""
    width = max(table.values.shape[1] for table in tables)
    lines = [["step", "row", *range(1, width + 1)], list(heading)]
    for table in tables:
        for number, row in enumerate(table.values.tolist(), 1):
            lines.append([table.name, number, *("" if np.isnan(x) else f"{x:z.15g}" for x in row)])
    text = io.StringIO()
    csv.writer(text).writerows(line + [""] * (width + 2 - len(line)) for line in lines)
    return text.getvalue().encode()


_PRINTED_DIGITS = 4
_LATEX = r"""\documentclass[a4paper]{article}
\usepackage[margin=18mm]{geometry}
\usepackage{graphicx}
\pagestyle{empty}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
%% A step's title over its matrix, which shrinks if it is wider than the page.
\newsavebox{\stepbox}
\newcommand{\step}[2]{\sbox{\stepbox}{\begin{tabular}[t]{@{}l@{}}#1\\[0.5ex]#2\end{tabular}}%%
  \leavevmode\ifdim\wd\stepbox>\linewidth\resizebox{\linewidth}{!}{\usebox{\stepbox}}%%
  \else\usebox{\stepbox}\fi\hspace{2em}}
\begin{document}
\raggedright
\setlength{\lineskip}{2ex}

%s

\end{document}
"""


def as_latex(pages: Iterable[Page]) -> str:
    def text(words: str) -> str:
        return r"$^\top$".join(map(escaped, words.split("ᵀ")))

    def table(one: Table) -> str:
        cells, width = one.cells(_PRINTED_DIGITS), one.values.shape[1]
        if np.isnan(one.values).all():
            rows = (" & ".join(row) + r" \rule{0pt}{3.2ex} \\ \hline" for row in cells)
            grid = rf"\begin{{tabular}}{{|*{{{width}}}{{p{{2.1em}}|}}}} \hline", r"\end{tabular}"
        else:
            rows = (" & ".join(map(_latex_number, row)) + r" \\" for row in cells)
            grid = rf"$\left(\begin{{array}}{{*{{{width}}}{{r}}}}", r"\end{array}\right)$"
        return "\n  ".join([rf"\step{{{text(one.title)}}}{{{grid[0]}", *rows, f"{grid[1]}}}"])

    def page(one: Page) -> str:
        parts = (
            f"\n{text(part)}\n" if isinstance(part, str) else table(part) for part in one.parts
        )
        return "\n".join([rf"\section*{{{text(one.title)}}}", *parts])

    return _LATEX % "\n\n\\newpage\n".join(map(page, pages))


def _latex_number(cell: str) -> str:
    digits, _, power = cell.partition("e")
    return rf"{digits} \cdot 10^{{{int(power)}}}" if power else digits


_HTML = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Manifold Lab</title>
<style>
body { font: 10.5pt/1.35 system-ui, sans-serif; max-width: 180mm; margin: auto; }
section { break-after: page; }
h1 { font-size: 1.4em; }
p { margin: 0.6em 0; overflow-wrap: anywhere; }
table { display: inline-table; vertical-align: top; margin: 0 2em 0.8em 0; }
table { border-collapse: collapse; }
caption { text-align: left; white-space: nowrap; }
td { border: 1px solid #999; min-width: 2.6em; height: 1.5em; padding: 0 0.3em; text-align: right; }
th { padding: 0 0.4em; color: #555; font-weight: normal; }
</style>
%s
</html>
"""


def as_html(pages: Iterable[Page]) -> str:
    """One file that any browser prints, with each page on a sheet of its own."""

    def tagged(tag: str, texts: Iterable[str]) -> str:
        return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

    def table(one: Table) -> str:
        rows = [tagged("th", ["", *map(label, one.columns)])]
        for name, cells in zip(one.rows, one.cells(_PRINTED_DIGITS), strict=True):
            rows.append(tagged("th", [label(name)]) + tagged("td", cells).replace(">-", ">−"))
        return f"<table>{tagged('caption', [one.title])}<tr>{'<tr>'.join(rows)}</table>"

    def page(one: Page) -> str:
        parts = (
            tagged("p", [part]) if isinstance(part, str) else table(part) for part in one.parts
        )
        return "\n".join([f"<section>{tagged('h1', [one.title])}", *parts, "</section>"])

    return _HTML % "\n".join(map(page, pages))
