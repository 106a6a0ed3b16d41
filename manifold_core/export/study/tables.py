"""The tables of recognition studies, as booktabs LaTeX, Markdown or CSV."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from manifold_core.analysis.recognition import Recognition, differences
from manifold_core.analysis.recognition.difference import LEVEL
from manifold_core.analysis.recognition.protocol import NO_REDUCTION
from manifold_core.analysis.recognition.results import SCORES, score_text
from manifold_core.arrays import Floats
from manifold_core.export.spreadsheet import csv_bytes
from manifold_core.latex import escaped
from manifold_core.wording import counted

FORMATS = ("tex", "md", "csv")
_NO_RESULT = "–"


@dataclass(frozen=True)
class Cell:
    text: str
    bold: bool = False
    starred: bool = False


@dataclass(frozen=True)
class Table:
    caption: str
    corner: str
    """The head of the first column."""
    heads: list[tuple[str, str]]
    """For each other column, the title of its group and its own."""
    sections: list[dict[str, list[Cell]]]
    """Rows by their names. A rule parts one section from the next."""

    def flat_heads(self) -> list[str]:
        return [self.corner, *(", ".join(filter(None, head)) for head in self.heads)]


def scores_table(
    studies: Sequence[Recognition], score: str = "accuracy", against: str = NO_REDUCTION
) -> Table:
    """Methods × studies, which may differ in their data and their training size."""
    names = [name for one in studies for name in (*(c.name for c in one.curves), *one.problems)]
    rows: dict[str, list[Cell]] = {name: [] for name in names}
    for study in studies:
        scores = {curve.name: curve.scores(score=score) for curve in study.curves}
        compared = differences(study, against, score) if study.can_compare(against) else []
        cells = _cells(scores, score, {one.method for one in compared if one.real})
        for name, row in rows.items():
            row.append(cells.get(name, Cell(_NO_RESULT)))
    first = studies[0]
    caption = (
        f"{SCORES[score]}{'' if score == 'kappa' else ' in %'} of "
        f"{first.protocol.classifier_name}, {_over_splits(first)}, by data set (with the label "
        f"that is scored) and training size. {first.how_chosen} The highest mean is bold."
    )
    if any(study.can_compare(against) for study in studies):
        caption += (
            f" A star marks a difference from “{against}” whose {LEVEL:.0%} interval, allowing "
            "for overlapping splits and for the comparisons in its column, leaves out zero."
        )
    heads = [(study.title, study.protocol.training_size) for study in studies]
    return Table(caption, "Method", heads, [rows])


def class_table(study: Recognition) -> Table:
    """Classes × methods, above the three scores, the dimension and the time."""
    curves = study.curves
    shares = {curve.name: study.by_class(curve) for curve in curves}
    classes = {
        str(name): list(
            _cells({m: own[:, place] for m, own in shares.items()}, "accuracy").values()
        )
        for place, name in enumerate(study.classes)
    }
    totals = {
        title: list(_cells({one.name: one.scores(score=score) for one in curves}, score).values())
        for score, title in SCORES.items()
    }
    totals["Dimension"] = [Cell(curve.dimension_text()) for curve in curves]
    totals["Time (s)"] = [Cell(f"{curve.seconds:.3f}") for curve in curves]
    caption = (
        f"Accuracy in % for each class of {study.title}, {_over_splits(study)}, by "
        f"{study.protocol.classifier_name} trained on {study.protocol.training_size}. "
        f"{study.how_chosen} The time is for one split, without tuning."
    )
    return Table(caption, study.label, [("", curve.name) for curve in curves], [classes, totals])


def every_score(studies: Sequence[Recognition]) -> bytes:
    """A CSV file of each study's `table()`, after its data, label and training size."""
    parts = []
    for study in studies:
        about = {
            "data": study.data_name,
            "label": study.label,
            "training": study.protocol.training_size,
        }
        table = study.table()
        parts.append(pd.concat([pd.DataFrame(about, index=table.index), table], axis=1))
    return csv_bytes(pd.concat(parts, ignore_index=True))


def written(tables: Sequence[Table], kind: str) -> bytes:
    """A file of a `kind` in `FORMATS`. Several tables follow one another, each with its caption."""
    if kind != "csv":
        return "\n".join(map(_latex if kind == "tex" else _markdown, tables)).encode()
    rows = []
    for table in tables:
        if len(tables) > 1:
            rows.append([table.caption])
        rows.append(table.flat_heads())
        rows += [
            [name, *(cell.text for cell in row)]
            for part in table.sections
            for name, row in part.items()
        ]
    head, *body = pd.DataFrame(rows).fillna("").to_numpy().tolist()
    return csv_bytes(pd.DataFrame(body, columns=head))


def _cells(scores: dict[str, Floats], score: str, starred: Collection[str] = ()) -> dict[str, Cell]:
    """The highest mean is bold, and so is any that rounds to the same figure."""
    means = {name: score_text(values.mean(keepdims=True), score) for name, values in scores.items()}
    best = max(means.values(), key=float)
    return {
        name: Cell(score_text(values, score), means[name] == best, name in starred)
        for name, values in scores.items()
    }


def _over_splits(study: Recognition) -> str:
    count = len(study.splits)
    splits = counted(count, "random split")
    return f"as mean ± standard deviation over {splits}" if count > 1 else f"in {splits}"


def _latex(table: Table) -> str:
    def row(cells: Sequence[str]) -> str:
        return " & ".join(cells) + r" \\"

    def cell(one: Cell) -> str:
        text = rf"\textbf{{{escaped(one.text)}}}" if one.bold else escaped(one.text)
        # The star takes no width, so that the figures stay in line.
        return text + (r"\rlap{$^*$}" if one.starred else "")

    lines = [
        r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit the page.",
        r"\begin{table}[htbp]",
        r"\centering\small\setlength{\belowcaptionskip}{6pt}\providecommand{\resizebox}[3]{#3}",
        rf"\caption{{{escaped(table.caption)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'c' * len(table.heads)}}}",
        r"\toprule",
    ]
    if table.heads[0][0]:
        groups, rules, column = [""], "", 2
        for title, members in groupby(table.heads, lambda head: head[0]):
            width = len(list(members))
            groups.append(rf"\multicolumn{{{width}}}{{c}}{{{escaped(title)}}}")
            rules += rf"\cmidrule(lr){{{column}-{column + width - 1}}}"
            column += width
        lines += [row(groups), rules]
    lines.append(row([escaped(table.corner), *(escaped(own) for _, own in table.heads)]))
    for section in table.sections:
        lines.append(r"\midrule")
        lines += [row([escaped(name), *map(cell, cells)]) for name, cells in section.items()]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""])


def _markdown(table: Table) -> str:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$#!])", r"\\\1", " ".join(text.split()))

    def cell(one: Cell) -> str:
        return (f"**{one.text}**" if one.bold else one.text) + (r" \*" if one.starred else "")

    rows = [list(map(plain, table.flat_heads())), ["---", *["---:"] * len(table.heads)]]
    for section in table.sections:
        rows += [[plain(name), *map(cell, cells)] for name, cells in section.items()]
    return "\n".join([*(f"| {' | '.join(row)} |" for row in rows), "", plain(table.caption), ""])
