"""Worked examples, exercise sheets and keys as CSV, LaTeX and HTML."""

import csv
import html
import io
from collections.abc import Iterable, Sequence

import numpy as np

from manifold_core.latex import escaped
from manifold_core.ui.lesson.worked import Page, Table, label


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
