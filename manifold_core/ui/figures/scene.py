"""Describes the linked views: the points that they share, and one panel for each picture.

The browser makes Plotly figures of these descriptions (assets/figure.js), and moves their points
without waiting for the server. `view_figure` and the figure for a paper read them too (flat.py).

All text in them is plain. Whatever is drawn beside the points is a scatter trace in Plotly's
schema, whose places are `x`, `y` and perhaps `z`, or else some `points`, or `pairs` of them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.cache import digest
from manifold_core.graph.edges import Graph
from manifold_core.parameters import MAX_K
from manifold_core.pipeline import Prepared, Result, cached
from manifold_core.scores.assess import in_view
from manifold_core.ui.figures import theme
from manifold_core.ui.figures.colouring import LOCAL_ERROR, Colouring, error_colouring
from manifold_core.ui.figures.framing import at_the_edge, padded
from manifold_core.ui.figures.images import atlas
from manifold_core.ui.figures.input_view import drawn_rows as drawn_rows
from manifold_core.ui.figures.input_view import input_view as input_view
from manifold_core.ui.figures.input_view import plane_traces
from manifold_core.wording import counted

Panel = dict[str, Any]
Trace = dict[str, Any]

# Neighbour lists are cut to about this many entries in all, which keeps a message near a megabyte.
_MAX_LISTED_NEIGHBOURS = 600_000
# Two axes share one scale if their ranges are within this ratio. Otherwise each fills the panel.
_MAX_EQUAL_RATIO = 1.5
# More outlines than these would hide the pieces.
_MAX_OUTLINED_PIECES = 30
# Up to this many marked edges are drawn thick, with ringed ends.
_FEW_EDGES = 60
_LONGEST_BOX_NAME = 24
# Far points are drawn in a margin, whose width is this share of the picture's.
_EDGE = 0.12
# The rings lie under the points, so that a far group keeps its own colours.
_FAR = {
    **{"name": "Far point", "mode": "markers", "showlegend": True},
    "marker": {"color": theme.RED, "symbol": "circle-open", "size": 10},
}
_WEB = {
    **{"name": "Neighbour graph", "mode": "lines", "showlegend": True},
    "line": {"color": theme.GREY, "width": 0.5},
}


def shared_points(prepared: Prepared, drawn: Integers, colour: Colouring) -> dict[str, Any]:
    """What all panels have in common. It is sent again only when it changes."""
    dataset = prepared.dataset
    names = [dataset.sample_names[row] for row in drawn.tolist()]
    numbered = names == list(map(str, (drawn + 1).tolist()))
    far = input_view(prepared).far
    if far.any() and not colour.classes:
        # A −999 for "missing" would leave all other rows one colour.
        low, high = replace(colour, values=colour.values[~far]).extent
        colour = replace(colour, limits=(low, high)) if low < high else colour
    images = None
    if (layout := dataset.images) is not None:
        pixels = tuple(layout.ravel().tolist())
        images = _thumbnails(prepared, layout.shape, pixels, tuple(drawn.tolist()))
    return {
        "identity": f"{prepared.data_key} {digest(drawn)}",
        "count": len(drawn),
        "total": len(prepared.X),
        "rows": theme.packed(drawn, "i4"),
        "names": None if numbered else names,
        "colour": colour.describe(drawn),
        "images": images,
        "markSize": float(np.clip(42 / len(drawn) ** 0.28, 3, 9)),
        "web": _WEB,
    }


@cached("thumbnails")
def _thumbnails(
    prepared: Prepared, shape: tuple[int, ...], layout: tuple[int, ...], drawn: tuple[int, ...]
) -> dict[str, Any]:
    return atlas(prepared.dataset.X, np.reshape(layout, shape), np.array(drawn))


def panel(
    key: str,
    title: str,
    coordinates: Floats,
    names: Sequence[str],
    *,
    equal: bool | None = None,
    far: Mask | None = None,
) -> Panel:
    """One picture of the drawn points, in two or three dimensions; see `jitter` for one.

    The `far` points are ringed. Those that `beyond` lists are drawn at the edge of the picture.

    Optional entries, added by callers: `subtitle`, `footnote`, `graph` (see `neighbour_lists`),
    `edges` (see `edge_set`), `traces` (markers, lines or text, named in the key if they have
    `showlegend`), `colour` (its own), and `view` (the zoom is kept for as long as
    this stays the same).
    """
    if len(names) == 1:
        names, equal = [names[0], "Random jitter, to tell points apart"], False
    far = np.zeros(len(coordinates), dtype=bool) if far is None else far
    outside = at_the_edge(coordinates, far)
    ends = coordinates[~outside].min(axis=0), coordinates[~outside].max(axis=0)
    ranges = padded(*ends, _EDGE) if outside.any() else padded(*ends)
    low, widths = ranges[:, 0], np.diff(ranges)[:, 0]
    # Single precision would merge the points of data that lie far from the origin.
    coarse = (np.abs(low) > 100 * widths).any() or widths.min() < 1e-20
    dtype = "f8" if coarse or np.abs(coordinates).max() > 1e20 else "f4"
    similar = widths.max() <= widths.min() * (_MAX_EQUAL_RATIO if len(widths) == 2 else 8)
    shown: Panel = {
        "key": key,
        "title": title,
        "axes": list(names),
        "coordinates": [theme.packed(column, dtype) for column in coordinates.T],
        "ranges": ranges.tolist(),
        "equal": bool(similar) if equal is None else equal,
        "footnote": None,
    }
    if far.any():
        shown["far"] = _FAR | {"points": theme.packed(np.flatnonzero(far), "u2")}
    if len(names) == 3:
        shown["box"] = _box(names)
    if outside.any():
        count = counted(int(outside.sum()), "far point is", "far points are")
        if not outside[far].all():
            count = f"Of {far.sum():,} far points, {counted(int(outside.sum()), 'is', 'are')}"
        text = f"{count} drawn at the edge."
        if hidden := int((outside & in_view(coordinates, far)).sum()):
            text += f" In place, {hidden:,} would lie among the others."
        shown["beyond"] = {
            "text": text,
            "points": theme.packed(np.flatnonzero(outside), "u2"),
            "ranges": padded(coordinates.min(axis=0), coordinates.max(axis=0)).tolist(),
        }
    return shown


def _box(names: Sequence[str]) -> list[Trace]:
    """The edges of a three-dimensional panel's box, and its axes' names, in shares of its sides."""
    path: list[Sequence[float | None]] = []
    for axis, (one, other) in product(range(3), product((0, 1), repeat=2)):
        path += [*(np.insert([one, other], axis, end).tolist() for end in (0, 1)), [None] * 3]
    beside_edges = [(0.5, -0.14, -0.06), (1.14, 0.5, -0.06), (-0.04, -0.04, 1.08)]
    short = [n if len(n) <= _LONGEST_BOX_NAME else f"{n[: _LONGEST_BOX_NAME - 1]}…" for n in names]

    def trace(places: Sequence[Sequence[float | None]], **style: Any) -> Trace:
        return dict(zip("xyz", zip(*places, strict=True), strict=True)) | style

    return [
        trace(path, mode="lines", line={"color": theme.GREY, "width": 1}, opacity=0.35),
        trace(beside_edges, mode="text", text=short, cliponaxis=False),
    ]


def jitter(coordinates: Floats) -> Floats:
    """Give points on a line a second, random coordinate, so that they do not hide each other."""
    if coordinates.shape[1] > 1:
        return coordinates
    return np.hstack([coordinates, np.random.RandomState(0).uniform(-1, 1, coordinates.shape)])


def failed_panel(key: str, title: str, message: str) -> Panel:
    return {"key": key, "title": title, "message": message}


def input_panel(prepared: Prepared, drawn: Integers, results: Sequence[Result] = ()) -> Panel:
    """The data, with the first result's graph and the first linear method's plane."""
    view = input_view(prepared)
    points = jitter(view.coordinates)[drawn]
    shown = panel("input", "Input", points, view.names, far=view.far[drawn])
    n, features = prepared.X.shape
    shown["subtitle"] = (
        f"principal components of {features:,} dimensions"
        if view.projected
        else f"{n:,} points in {counted(features, 'dimension')}"
    )
    dataset = prepared.dataset
    if dataset.filled is not None:
        shown["subtitle"] += f" · {counted(int(dataset.filled.sum()), 'blank')} filled"
    elif dataset.kept is not None and dataset.table is not None:
        shown["subtitle"] += f" · {counted(len(dataset.table) - n, 'row')} left out"
    shown["view"] = prepared.key.removeprefix(prepared.data_key)
    if graphed := [result for result in results if result.graph is not None]:
        shown["edges"] = _added_edges(graphed[0], drawn)
    for result in results:
        if len(view.names) == 3 and (axes := result.projection) is not None:
            name, box = result.settings.method_info.name, np.array(shown["ranges"])
            shown["traces"] = plane_traces(
                name, axes[:2] @ view.axes.T, box, projected=view.projected
            )
            break
    return shown


def embedding_panel(
    key: str,
    title: str,
    result: Result,
    drawn: Integers,
    axes: Sequence[int],
    *,
    with_graph: bool = True,
) -> Panel:
    """The panel of one fit. `axes` are the columns to show, counted from 0.

    While a slider is dragged, `with_graph=False` saves sending the neighbour lists.
    """
    proportions = result.settings.true_proportions
    in_pieces = result.pieces is not None and result.pieces.max() > 0
    points = jitter(result.coordinates[:, axes])[drawn]
    shown = panel(
        key,
        title,
        points,
        [result.settings.axis_name(axis) for axis in axes],
        equal=True if proportions or in_pieces else None,
        far=result.far[drawn],
    )
    # The zoom is reset when any of these changes, since the coordinates then mean something else.
    prepared = result.prepared
    shown["view"] = f"{result.title} {list(axes)} {proportions} {prepared.key} {prepared.metric}"
    shown["subtitle"] = f"in {counted(result.coordinates.shape[1], 'dimension')}"
    shown["edges"] = _added_edges(result, drawn)
    shown["pictures"] = True
    if with_graph and result.graph is not None:
        shown["graph"] = neighbour_lists(result.graph, result.node_of, drawn)
    if (fitted := prepared.point_set()).whole is not None:
        shown["subtitle"] += f" · fitted on a sample of {fitted.n:,}"
    if result.pieces is not None and in_pieces:
        shown["title"] = f"{title}, in {result.pieces.max() + 1:,} separate pieces"
        if "box" not in shown and result.pieces.max() < _MAX_OUTLINED_PIECES:
            shown["traces"] = [_outlines(points, result.pieces[drawn], shown["ranges"])]
    return shown


def fitted_panels(
    prepared: Prepared,
    results: Mapping[str, tuple[str, Result]],
    axes: Sequence[int],
    colour_by: str | None,
    *,
    with_graph: bool = True,
) -> list[Panel]:
    """The input's panel, then one for each of `results`, which gives a title and a result by key.

    `axes` are as in `own_axes`. The name `colour_by` matters only if it is the local error.
    """
    drawn = drawn_rows(prepared)
    panels = [input_panel(prepared, drawn, [result for _, result in results.values()])]
    for key, (title, result) in results.items():
        own = own_axes(result, axes)
        panels.append(embedding_panel(key, title, result, drawn, own, with_graph=with_graph))
        if colour_by == LOCAL_ERROR:
            panels[-1]["colour"] = error_colouring(result.local_error).describe(drawn)
            panels[0].setdefault("colour", panels[-1]["colour"])
    return panels


def own_axes(result: Result, axes: Sequence[int]) -> list[int]:
    """The chosen axes, counted from 0, or the first ones of a result that lacks some of them."""
    d = result.coordinates.shape[1]
    return list(axes) if max(axes) < d else list(range(min(d, len(axes))))


def _outlines(points: Floats, pieces: Integers, ranges: Sequence[Sequence[float]]) -> Trace:
    """A dotted box around each piece."""
    margin = np.diff(ranges)[:, 0] / 70
    x: list[float | None] = []
    y: list[float | None] = []
    for piece in np.unique(pieces[pieces >= 0]):
        own = points[pieces == piece]
        (left, bottom), (right, top) = own.min(axis=0) - margin, own.max(axis=0) + margin
        x += [left, right, right, left, left, None]
        y += [bottom, bottom, top, top, bottom, None]
    line = {"color": theme.GREY, "width": 1, "dash": "dot"}
    return {"name": "Pieces", "mode": "lines", "x": x, "y": y, "line": line}


def drawn_index(node_of: Integers, drawn: Integers) -> Integers:
    """For each node of a graph, the first drawn point that stands for it, or -1."""
    index = np.full(int(node_of.max()) + 2, -1)
    index[node_of[drawn][::-1]] = np.arange(len(drawn))[::-1]
    return index[:-1]


def neighbour_lists(
    graph: Graph, node_of: Integers, drawn: Integers, *, ranked: bool = False
) -> dict[str, Any]:
    """Each drawn point's drawn neighbours. `node_of` is each row's node in the graph, or -1.

    `ranked` adds each neighbour's place in its list, so that the browser can cut it at any k.
    """
    nodes = node_of[drawn]
    most = max(MAX_K, _MAX_LISTED_NEIGHBOURS // len(drawn))
    counts = np.where(nodes >= 0, np.minimum(graph.degrees[nodes], most), 0)
    owner = np.repeat(np.arange(len(drawn)), counts)
    place = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    targets = drawn_index(node_of, drawn)[graph.targets[graph.starts[nodes[owner]] + place]]
    kept = targets >= 0
    return {
        "starts": theme.packed(np.searchsorted(owner[kept], np.arange(len(drawn) + 1)), "i4"),
        "targets": theme.packed(targets[kept], "u2"),
        "ranks": theme.packed(place[kept] + 1, "u2") if ranked else None,
    }


def edge_set(name: str, pairs: Integers, colour: str) -> Trace:
    """Edges that are always drawn, as pairs of drawn points.

    A few must stand out among the points, and hundreds must not bury them. An embedding pulls an
    edge's ends together, so the ends of a few are also ringed.
    """
    edges = {"name": name, "pairs": theme.packed(pairs, "u2"), "showlegend": True}
    if len(pairs) > _FEW_EDGES:
        return edges | {"mode": "lines", "line": {"color": colour, "width": 1}}
    ring = {"color": colour, "symbol": "circle-open", "size": 10, "line": {"width": 2}}
    return edges | {
        "mode": "lines+markers",
        "line": {"color": colour, "width": 2.5},
        "marker": ring,
    }


def _added_edges(result: Result, drawn: Integers) -> list[Trace]:
    added = getattr(result.estimator, "added_edges_", ())
    if not len(added):
        return []
    pairs = drawn_index(result.node_of, drawn)[result.node_of[added]]
    return [edge_set("Edge added by repair", pairs[(pairs >= 0).all(axis=1)], theme.PINK)]
