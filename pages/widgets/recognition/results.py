"""What the recognition page shows of a study: the chart, the tables, the mistakes and downloads."""

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import streamlit as st

from manifold_core.analysis.recognition import Curve, Entry, Protocol, Recognition, differences
from manifold_core.analysis.recognition.difference import LEVEL, Difference
from manifold_core.analysis.recognition.protocol import NO_REDUCTION, name_of
from manifold_core.analysis.recognition.results import SCORES, score_text, settings_text
from manifold_core.analysis.recognition.variation import Variation, offered_parameters
from manifold_core.cli.recognise import command
from manifold_core.data.dataset import Dataset
from manifold_core.export.study import tables
from manifold_core.export.tables import data_stem
from manifold_core.notes import as_note, prefixed
from manifold_core.ui.figures import recognition as figures
from manifold_core.wording import counted
from pages.widgets.data import source
from pages.widgets.recognition.sidebar import bound
from pages.widgets.saving import downloads
from pages.widgets.selections import groups
from pages.widgets.shell import messages, state, views

_MOST_MISTAKES = 120
# Longer names of classes or samples need the page's whole width.
_SHORT_NAME, _LONG_NAME = 14, 45
_TABLE_FORMATS = {"tex": "LaTeX", "md": "Markdown", "csv": "CSV"}


def _with_side_label(widget: Any, label: str, name: str, width: int, **options: Any) -> Any:
    """A control with its label beside it."""
    st.markdown(label, width="content")
    return state.bound(widget, label, name, label_visibility="collapsed", width=width, **options)


def chart_controls(entries: Iterable[Entry], protocol: Protocol) -> tuple[str, list[str]]:
    """The score, and the one or two settings that it is drawn against."""
    score = _with_side_label(
        st.selectbox, "Score", "judged_score", 180, options=list(SCORES), format_func=SCORES.get
    )
    offers = [offered_parameters(entry.settings, protocol) for entry in entries] or [{}]
    titles = {name: one.label for offer in offers for name, one in offer.items()}
    asked = list(dict.fromkeys(name for name in state.get("vary") if name in titles))
    first = asked[0] if asked else "dimension"
    titles.setdefault(first, "Target dimension")
    _with_side_label(
        st.selectbox,
        "Against",
        "vary",
        200,
        shown=first,
        options=list(titles),
        format_func=titles.get,
        store=lambda name: state.put(vary=tuple(dict.fromkeys([name, *asked[1:]]))),
    )
    partners = {
        name: titles[name] for offer in offers if first in offer for name in offer if name != first
    }
    second = state.bound(
        st.selectbox,
        "A second setting, for a heat map",
        "vary second",
        shown=asked[1] if asked[1:] and asked[1] in partners else "",
        options=["", *partners],
        format_func=lambda name: f"and {partners[name]}" if name else "and nothing else",
        store=lambda name: state.put(vary=(first, name) if name else (first,)),
        label_visibility="collapsed",
        width=210,
    )
    return score, [first, second] if second else [first]


def chart(
    result: Recognition,
    variations: Sequence[Variation],
    score: str,
    names: Sequence[str],
    order: Sequence[str],
    slot: Any,
) -> None:
    """The curves or a heat map. `slot` takes the one control that either of them needs."""
    mapped = {one.curve.name: one for one in variations if len(one.axes) == 2}
    with slot:
        if mapped:
            name = state.values().get("mapped")
            shown = name if name in mapped else next(iter(mapped))
            state.bound(
                st.selectbox,
                "Heat map of",
                "mapped",
                shown=shown,
                options=list(mapped),
                label_visibility="collapsed",
                width=170,
            )
        elif list(names) == ["dimension"]:
            bound(
                st.toggle,
                "Zoom on the best",
                "zoom",
                help="Off shows the low scores of few axes too.",
            )
    if mapped:
        views.chart("scores", figures.heat_figure(mapped[shown], score), "24rem")
    else:
        figure = figures.curves_figure(result, score, state.get("zoom"), variations, order)
        views.chart("scores", figure, "24rem")


def inspected(result: Recognition, entries: Mapping[str, Entry]) -> tuple[Curve, int | None, str]:
    """The method whose answers are shown, at which dimension, and what it is compared with."""
    curves = {curve.name: curve for curve in result.curves}
    keys = {name_of(entry.settings): key for key, entry in entries.items()}
    against = next(
        (name for name in curves if keys.get(name, "") == state.get("judged_against")), NO_REDUCTION
    )
    rivals = [curve for curve in result.curves[1:] if curve.name != against] or result.curves
    name = state.values().get("inspected")
    name = _with_side_label(
        st.selectbox,
        "Answers of",
        "inspected",
        190,
        shown=name if name in curves else max(rivals, key=lambda curve: curve.at()[0]).name,
        store=lambda name: state.put(inspected=name, inspected_at=None),
        options=list(curves),
    )
    curve, dimension = curves[name], state.values().get("inspected_at")
    dimension = state.bound(
        st.selectbox,
        "At dimension",
        "inspected_at",
        shown=dimension if dimension in curve.dimensions else 0,
        options=[0, *curve.dimensions],
        format_func=lambda d: f"d = {d}" if d else "d as in the table",
        label_visibility="collapsed",
        width=170,
    )
    _with_side_label(
        st.selectbox,
        "Compared with",
        "judged_against",
        190,
        shown=against,
        store=lambda name: state.put(judged_against=keys.get(name)),
        options=list(curves),
    )
    return curve, dimension or None, against


def _table(head: Sequence[str], rows: Iterable[Sequence[str]], look: str = "") -> str:
    """The first cell of each row names it. All of them are taken as plain text."""
    lines = ["".join(f"<th>{html.escape(cell)}</th>" for cell in head)]
    for name, *cells in rows:
        lines.append(
            f"<th>{html.escape(name)}</th>"
            + "".join(f"<td>{html.escape(cell)}</td>" for cell in cells)
        )
    table = f'<table class="lab-table {look}"><tr>{"</tr><tr>".join(lines)}</tr></table>'
    return f'<div class="lab-wide" tabindex="0">{table}</div>'


def ranking(result: Recognition, curve: Curve, against: str, score: str) -> tuple[str, str]:
    """The table of methods as HTML, and the sentence on whether `curve`'s difference is real."""
    compared: dict[str, Difference] = {}
    if result.can_compare(against):
        compared = {one.method: one for one in differences(result, against, score)}
    head = ["Method", "Uses labels", "Overall, %", "Average, %", "Kappa", "Time, s", "d"]
    head.append("Most often chosen" if result.protocol.tune is True else "Settings")
    rows = []
    for one in result.curves:
        row = [one.name, "yes" if one.used_labels else "no"]
        row += [score_text(one.scores(score=name), name) for name in SCORES]
        row += [f"{one.seconds:.3f}", one.dimension_text(), one.usual_settings()]
        if compared:
            gap = compared.get(one.name)
            row.append(
                f"{gap.number(gap.mean)} ({gap.interval}){' *' if gap.real else ''}" if gap else ""
            )
        rows.append(row)
    if compared:
        head.append(f"Difference ({LEVEL:.0%} interval)")
    if len(result.splits) < 2:
        sentence = "One split cannot tell a difference from chance."
    else:
        sentence = str(compared.get(curve.name, "Pick two different methods to compare them."))
    return _table(head, rows, "lab-ranking"), sentence


def answers(dataset: Dataset, result: Recognition, curve: Curve, dimension: int | None) -> None:
    """A cube's maps, the confusion matrix and the rows that were misclassified."""
    if figures.is_cube(dataset):
        for column, shown in zip(st.columns(2, gap="xsmall"), (None, curve), strict=True):
            with column:
                figure = figures.map_figure(dataset, result, shown, dimension)
                views.chart("map" if shown else "truth", figure, "28rem")
        st.caption("Training pixels keep their true class. Pixels without a label are left empty.")
    mistakes = result.mistakes(curve, dimension)
    names = [*map(str, result.classes)]
    if dataset.images is None:
        names += [dataset.sample_names[mistake.row] for mistake in mistakes[:_MOST_MISTAKES]]
    longest, count = max(map(len, names)), len(result.classes)
    wide = longest > _SHORT_NAME or count > 40
    left, right = (st.container(), st.container()) if wide else st.columns([3, 2], gap="xsmall")
    height = max(20, 6 + 0.75 * min(count, 60)) + 0.3 * min(longest, _LONG_NAME) * wide
    with left:
        views.chart(
            "confusion",
            figures.confusion_figure(result, curve, dimension, _LONG_NAME),
            f"{height:g}rem",
        )
    with right:
        kind = "row" if dataset.images is None else "image"
        cut = f"; the first {_MOST_MISTAKES} are shown" if len(mistakes) > _MOST_MISTAKES else ""
        order = f"  \n:small[Most often wrong first{cut}.]" if mistakes else ""
        st.markdown(f"**{counted(len(mistakes), f'misclassified {kind}')}**{order}")
        if mistakes:
            listing = figures.mistakes_html(dataset, mistakes[:_MOST_MISTAKES])
            room = f"max-height: {height - 3.5:g}rem"
            st.html(f'<div class="lab-scroll" style="{room}" tabindex="0">{listing}</div>')


def by_class(result: Recognition) -> None:
    table = tables.class_table(result)
    rows = [[name, *(cell.text for cell in row)] for name, row in table.sections[0].items()]
    st.html(_table(table.flat_heads(), rows, "lab-classes"))


def each_split(result: Recognition, curve: Curve) -> None:
    """What was chosen for one method in each split, and the notes of its fits."""
    scores = curve.scores()
    rows = [
        [str(number + 1), settings_text(chosen), f"{100 * scores[number]:.1f}"]
        for number, chosen in enumerate(curve.chosen())
    ]
    st.html(_table(["Split", f"Settings of {curve.name}", "Accuracy, %"], rows))
    splits_with: dict[str, list[str]] = {}
    for number, notes in enumerate(
        zip(result.curves[0].split_notes, curve.split_notes, strict=True), 1
    ):
        for note in dict.fromkeys([*notes[0], *notes[1]]):
            # That warning asks for held-out rows, which are just what is scored here.
            if as_note(note).kind != "supervised":
                splits_with.setdefault(note, []).append(str(number))
    if splits_with:
        st.caption("Rows are counted among the training rows of the split.")
        where = {
            note: "Every split" if len(at) == len(rows) else f"Split {', '.join(at)}"
            for note, at in splits_with.items()
        }
        messages.notes([], [prefixed(f"{where[note]}: ", note) for note in splits_with])


def download_menu(
    dataset: Dataset,
    entries: Mapping[str, Entry],
    result: Recognition,
    variations: Sequence[Variation],
    score: str,
    names: Sequence[str],
    against: str,
    finished: bool,
) -> None:
    """Each file is made only on a click. The command below them writes the same files."""
    why_not, stem = "" if finished else "The study is still running.", data_stem(dataset)

    def offer(label: str, name: str, make: Any) -> None:
        downloads.button(label, f"{stem}-{name}", make, why_not)

    def figure(kind: str, maps: bool = False) -> bytes:
        # Matplotlib is slow to import, so it waits for the first figure.
        from manifold_core.export.study.figures import maps_figure, varied_figure

        if maps:
            return maps_figure([(dataset, result)], kind)[0]
        return varied_figure([(result, variations)], score, kind)[0]

    left, right = st.columns(2)
    with left:
        kind = st.radio(
            "Tables as", _TABLE_FORMATS, format_func=_TABLE_FORMATS.__getitem__, horizontal=True
        )
        offer(
            "Table of methods",
            f"methods.{kind}",
            lambda: tables.written([tables.scores_table([result], score, against)], kind),
        )
        offer(
            "Table by class",
            f"classes.{kind}",
            lambda: tables.written([tables.class_table(result)], kind),
        )
        offer("Every score, as CSV", "scores.csv", lambda: tables.every_score([result]))
    flags = ["-o", f"{stem}-methods.{kind}", "--by-class", f"{stem}-classes.{kind}"]
    flags += ["--all-scores", f"{stem}-scores.csv"]
    with right:
        drawing = st.radio(
            "Figures as", ("pdf", "svg", "png"), format_func=str.upper, horizontal=True
        )
        offer("Figure for a paper", f"figure.{drawing}", lambda: figure(drawing))
        flags += ["--figure", f"{stem}-figure.{drawing}"]
        if figures.is_cube(dataset):
            offer("Classification maps", f"maps.{drawing}", lambda: figure(drawing, maps=True))
            flags += ["--map", f"{stem}-maps.{drawing}"]
    if list(names) != ["dimension"]:
        flags += [word for name in names for word in ("--vary", name)]
    if score != "accuracy":
        flags += ["--score", score]
    if against != NO_REDUCTION:
        flags += ["--against", state.get("judged_against")]
    origin, edits = source.origin(), groups.edits()
    if edits and (edits.rows is not None or edits.classes_are_label):
        st.caption("No command can repeat this study, as its rows or classes were chosen by hand.")
    else:
        st.caption("This command writes the same files. It takes several files and training sizes.")
        st.code(command(origin, dataset, entries, result.protocol, *flags), "sh", wrap_lines=True)
