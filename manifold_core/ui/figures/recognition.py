"""Figures for a recognition study. The page shows them, and `export.study` redraws them."""

import html
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from manifold_core.analysis.groups import table_rows
from manifold_core.analysis.recognition.protocol import short_name, value_text
from manifold_core.analysis.recognition.results import (
    SCORES,
    Curve,
    Mistake,
    Recognition,
    mean_and_sd,
    score_text,
)
from manifold_core.analysis.recognition.variation import SHARE, Variation, by_dimension
from manifold_core.data.dataset import Dataset
from manifold_core.parameters import Parameter
from manifold_core.ui.figures import theme
from manifold_core.ui.figures.images import atlas

_COLOURS = [colour for colour in theme.CLASSES if colour != theme.GREY]
# A confusion matrix has room for this many names, for counts in the cells of this many classes,
# and for names of this length.
_MAX_NAMED_CLASSES, _MAX_COUNTED_CLASSES, _LONGEST_NAME = 60, 20, 18
# A zoomed chart reaches below the weakest method's best score by this share of its error rate.
_SHOWN_BELOW_BEST = 0.3
# The other settings run over decades, and may be 0 or none, so their values are evenly spaced.
_ON_A_LINEAR_AXIS = ("dimension", "size", "n_neighbors")
_PIXEL_PLACES = ["Image row", "Image column"]


def curves_figure(
    result: Recognition,
    score: str,
    zoomed: bool = False,
    variations: Sequence[Variation] | None = None,
    order: Sequence[str] = (),
) -> theme.Figure:
    """A score against one setting, by default the dimension, in a band of one standard deviation.

    A method without that setting is a dashed level. `zoomed` cuts off the scores far below each
    method's best. `order` names all the methods, so that each keeps its colour while others arrive.
    """
    variations = variations or [by_dimension(curve) for curve in result.curves]
    axes = [pair for one in variations for pair in one.axes.items()]
    parameter = axes[0][0] if axes else None
    places, xaxis = _axis(parameter, [value for _, values in axes for value in values] or [1, 2])
    names = list(order or (curve.name for curve in result.curves if curve.settings))
    traces = []
    for one in variations:
        place = names.index(one.curve.name) if one.curve.settings else None
        colour = theme.GREY if place is None else _COLOURS[place % len(_COLOURS)]
        traces += _banded(one, score, places, colour)
    yaxis = theme.axis(SCORES[score], tickformat=_tick_format(score))
    means = [mean_and_sd(one.scores[score])[0] for one in variations]
    if zoomed and (best := [np.nanmax(mean) for mean in means if not np.isnan(mean).all()]):
        top = max(np.nan_to_num(one.scores[score]).max() for one in variations)
        # Only a curve over dimensions is cut off, since its first few scores are always low.
        if parameter is None or parameter.name == "dimension":
            low = min(best) - _SHOWN_BELOW_BEST * (1 - min(best)) - 0.03
            yaxis["range"] = [float(low), float(top) + 0.005]
    layout = {
        "title": {"text": f"{SCORES[score]} on the test rows"},
        "xaxis": xaxis,
        "yaxis": yaxis,
        "legend": {"x": 0, "xanchor": "left", "y": 0, "yanchor": "bottom", "yref": "container"},
    }
    return {"data": traces, "layout": layout}


def axis_title(parameter: Parameter) -> str:
    return parameter.label + (f" ({parameter.unit.strip()})" if parameter.unit else "")


def _axis(
    parameter: Parameter | None, values: list[Any]
) -> tuple[dict[Any, float], dict[str, Any]]:
    """Where each value stands, and the axis."""
    values = sorted(set(values), key=lambda value: (value is None, value))
    if parameter is None or parameter.name in _ON_A_LINEAR_AXIS:
        title = axis_title(parameter) if parameter else ""
        ticks: dict[str, Any] = {"tickformat": "~%"} if parameter == SHARE else {}
        if len(values) <= 10:
            ticks["tickvals"] = values
        return {value: value for value in values}, theme.axis(title, **ticks)
    return {value: place for place, value in enumerate(values)}, _even_axis(parameter, values)


def _even_axis(parameter: Parameter, values: Sequence[Any]) -> dict[str, Any]:
    words = [theme.plain(_value_label(parameter, value)) for value in values]
    return theme.axis(axis_title(parameter), tickvals=list(range(len(values))), ticktext=words)


def _value_label(parameter: Parameter, value: Any) -> str:
    return f"{100 * value:g}%" if parameter == SHARE else value_text(value)


def _tick_format(score: str) -> str:
    return "~f" if score == "kappa" else "~%"


def _banded(
    variation: Variation, score: str, places: dict[Any, float], colour: str
) -> list[dict[str, Any]]:
    curve, scores = variation.curve, variation.scores[score]
    name = theme.plain(curve.name) + (" (uses labels)" if curve.used_labels else "")
    if variation.axes:
        ((parameter, values),) = variation.axes.items()
        kept = sorted(
            np.flatnonzero(~np.isnan(scores).any(axis=0)), key=lambda at: places[values[at]]
        )
        scores, values = scores[:, kept], [values[at] for at in kept]
        x = [places[value] for value in values]
        where = [
            f", {short_name(parameter.name)} = {_value_label(parameter, one)}" for one in values
        ]
        chosen = [one.value(parameter.name) for one in curve.choices if parameter.name != "size"]
        sizes = [10 if value in chosen else 6 for value in values]
    else:
        x, where, sizes = [min(places.values()), max(places.values())], ["", ""], []
        scores = np.column_stack([scores, scores])
    mean, sd = mean_and_sd(scores)
    half_width = np.nan_to_num(sd)
    band = {
        "x": x + x[::-1],
        "y": [*(mean + half_width).tolist(), *(mean - half_width)[::-1].tolist()],
        "mode": "none",
        "fill": "toself",
        "fillcolor": f"{colour}24",
        "hoverinfo": "skip",
        "showlegend": False,
    }
    line = {
        "x": x,
        "y": mean.tolist(),
        "name": name,
        "mode": "lines+markers" if variation.axes else "lines",
        "line": {"color": colour, "width": 2, "dash": "solid" if variation.axes else "dash"},
        "marker": {
            "symbol": "diamond" if curve.used_labels else "circle-open",
            "size": sizes,
            "line": {"width": 0 if curve.used_labels else 1.5},
            "opacity": 1,
        },
        "text": [
            f"{name}{theme.plain(place)}: {score_text(column, score, '%')}"
            for place, column in zip(where, scores.T, strict=True)
        ],
        "hoverinfo": "text",
    }
    return [{"type": "scatter", "legendgroup": name, **trace} for trace in (band, line)]


def heat_figure(variation: Variation, score: str) -> theme.Figure:
    """One method's mean score over two settings. A cell whose fit failed is empty."""
    across, up = variation.axes.items()
    mean = variation.scores[score].mean(axis=0).T
    known, name = ~np.isnan(mean), theme.plain(variation.curve.name)
    form = "{:.2f}" if score == "kappa" else "{:.0%}"
    hover = [
        [
            theme.plain(
                f"{short_name(across[0].name)} = {_value_label(across[0], x)}, "
                f"{short_name(up[0].name)} = {_value_label(up[0], y)}: "
                + score_text(variation.scores[score][:, column, row], score, "%")
            )
            for column, x in enumerate(across[1])
        ]
        for row, y in enumerate(up[1])
    ]
    trace = {
        "type": "heatmap",
        "z": np.where(known, mean.astype(object), np.array(None)).tolist(),
        "text": [
            ["" if np.isnan(one) else form.format(one).rstrip("%") for one in row] for row in mean
        ],
        "texttemplate": "%{text}",
        "hovertext": hover,
        "hoverinfo": "text",
        "hoverongaps": False,
        "colorscale": theme.colour_scale(theme.SEQUENTIAL),
        "colorbar": {"tickformat": _tick_format(score), "thickness": 12, "outlinewidth": 0},
    }
    layout = {
        "title": {"text": f"{SCORES[score]} of {name} on the test rows"},
        "xaxis": _even_axis(*across) | {"showgrid": False},
        "yaxis": _even_axis(*up) | {"showgrid": False},
    }
    return {"data": [trace], "layout": layout}


def is_cube(dataset: Dataset) -> bool:
    """Whether the samples are the pixels of one image."""
    options, table = dataset.read_options, dataset.table
    pixels = options is not None and options.samples_in == "pixels"
    return pixels and table is not None and set(_PIXEL_PLACES) <= set(table.columns)


def map_figure(
    dataset: Dataset, result: Recognition, curve: Curve | None = None, dimension: int | None = None
) -> theme.Figure:
    """A cube's classes as a method gave them in the first split or, without one, as they are.

    Training pixels keep their true class. Those without a label are not classified, and stay empty.
    """
    assert dataset.table is not None
    places = dataset.table[_PIXEL_PLACES].to_numpy(int) - 1
    classes = result.class_of.copy()
    if curve:
        classes[result.splits[0].test] = curve.answers(dimension)[0]
    image = np.full(places.max(axis=0) + 1, -1)
    image[tuple(places[table_rows(dataset)].T)] = classes
    count = len(result.classes)
    bar = {"tickvals": list(range(count)), "thickness": 12, "outlinewidth": 0}
    bar["ticktext"] = [
        theme.plain(name) for name in shortened_names(list(map(str, result.classes)))
    ]
    trace = {
        "type": "heatmap",
        "z": np.where(image >= 0, image.astype(object), np.array(None)).tolist(),
        "zmin": -0.5,
        "zmax": count - 0.5,
        "colorscale": [
            ((place + end) / count, _class_colour(place))
            for place in range(count)
            for end in (0, 1)
        ],
        "colorbar": bar,
        "hoverinfo": "skip",
    }
    title = f"{curve.name}, split 1" if curve else f"Ground truth: {result.label}"
    layout = {
        "title": {"text": theme.plain(title)},
        "xaxis": {"visible": False, "constrain": "domain"},
        "yaxis": {
            "visible": False,
            "autorange": "reversed",
            "scaleanchor": "x",
            "constrain": "domain",
        },
    }
    return {"data": [trace], "layout": layout}


def _class_colour(place: int) -> str:
    """A class's colour on a map. It has no symbols, so the palette repeats in darker shades."""
    rounds, place = divmod(place, len(theme.CLASSES))
    parts = bytes.fromhex(theme.CLASSES[place][1:])
    return "#" + bytes(round(part * 0.55**rounds) for part in parts).hex()


def confusion_figure(
    result: Recognition, curve: Curve, dimension: int | None = None, longest: int = _LONGEST_NAME
) -> theme.Figure:
    """Counts over all the splits: right answers in blue, and wrong ones on a scale of their own.

    Names of more than `longest` characters are shortened.
    """
    counts = result.confusion(curve, dimension)
    names = [str(name) for name in result.classes]
    right = np.eye(len(names), dtype=bool)
    full = np.array([theme.plain(name) for name in names])
    traces = []
    for cells, colour in (right, theme.BLUE), (~right, theme.RED):
        shown = cells & (counts > 0)
        hover = np.full(counts.shape, "", dtype=object)
        for truth, given in np.argwhere(shown):
            hover[truth, given] = f"{full[truth]} taken for {full[given]}: {counts[truth, given]:,}"
        traces.append(
            {
                "type": "heatmap",
                "z": np.where(shown, counts.astype(object), np.array(None)).tolist(),
                "text": np.where(shown, counts.astype(str), "").tolist(),
                "texttemplate": "%{text}" if len(names) <= _MAX_COUNTED_CLASSES else "",
                "hovertext": hover.tolist(),
                "hoverinfo": "text",
                "hoverongaps": False,
                "colorscale": theme.colour_scale((_lighter(colour), colour)),
                "zmin": 0,
                "zmax": int(counts[cells].max()) or 1,
                "showscale": False,
            }
        )
    places = list(range(0, len(names), -(-len(names) // _MAX_NAMED_CLASSES)))
    short = shortened_names(names, longest)
    ticks = {
        "tickvals": places,
        "ticktext": [theme.plain(short[place]) for place in places],
        "showgrid": False,
        # Plotly would otherwise drop the labels that come close to each other.
        "ticklabeloverflow": "allow",
    }
    if len(names) > _MAX_COUNTED_CLASSES:
        ticks["tickfont"] = {"size": 10}
    layout = {
        "title": {"text": "Confusion matrix, over all splits"},
        "xaxis": theme.axis("Taken for", **ticks),
        "yaxis": theme.axis("True class", autorange="reversed", **ticks),
    }
    return {"data": traces, "layout": layout}


def mistakes_html(dataset: Dataset, mistakes: Sequence[Mistake]) -> str:
    """A captioned picture for each mistake, or a table where the rows are no pictures."""
    words = [
        (
            html.escape(dataset.sample_names[mistake.row]),
            html.escape(str(mistake.truth)),
            html.escape(str(mistake.taken_for)),
            f"{mistake.times} of {mistake.tested}",
        )
        for mistake in mistakes
    ]
    if dataset.images is None:
        head = "<th>Sample</th><th>Class</th><th>Taken for</th><th>Wrong</th>"
        rows = ["<th>{}</th><td>{}</td><td>{}</td><td>{}</td>".format(*row) for row in words]
        return f'<table class="lab-table"><tr>{"</tr><tr>".join([head, *rows])}</tr></table>'
    figures = []
    for mistake, (name, truth, given, times) in zip(mistakes, words, strict=True):
        url = atlas(dataset.X, dataset.images, np.array([mistake.row]))["url"]
        told = f"Sample {name}: {truth} taken for {given}, wrong in {times} tests"
        figures.append(
            f'<figure title="{told}"><img src="{url}" alt="{told}">'
            f"<figcaption>{truth} → {given}</figcaption></figure>"
        )
    return f'<div class="lab-mistakes">{"".join(figures)}</div>'


def shortened_names(names: Sequence[str], longest: int = _LONGEST_NAME) -> list[str]:
    """Shorten long names, keeping their start and the characters where they differ from others."""

    def shortened(name: str) -> str:
        if len(name) <= longest + 1:
            return name
        forks = {0, *(_shared_length(name, other) for other in names if other != name)}
        after = np.arange(len(name))[:, None] - np.array([*forks])
        # The characters after a difference tell names apart better than those before it.
        distance = np.where(after >= 0, after, -2 * after).min(axis=1)
        kept = np.zeros(len(name), dtype=int)
        kept[np.argsort(distance, kind="stable")[:longest]] = 1
        mask = "".join(map(str, kept))
        runs = [name[run.start() : run.end()] for run in re.finditer("1+(01+)*", mask)]
        return "…".join(runs) + ("…" if mask.endswith("0") else "")

    short = [shortened(name) for name in names]
    return [
        f"{name} ({place})" if short.count(name) > 1 else name
        for place, name in enumerate(short, 1)
    ]


def _shared_length(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _lighter(colour: str) -> str:
    return "#" + bytes(round(255 - 0.25 * (255 - part)) for part in bytes.fromhex(colour[1:])).hex()
