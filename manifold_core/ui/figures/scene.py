"""Describes the linked views: the points that they share, and one panel for each picture.

The browser paints these descriptions (assets/picture.js), because hover marks, selections and
frames must not wait for the server. All text in them is plain.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.graph.edges import Graph
from manifold_core.parameters import MAX_K
from manifold_core.pipeline import Prepared, Result
from manifold_core.ui.figures import theme
from manifold_core.ui.figures.colouring import Colouring
from manifold_core.ui.figures.framing import bulk as bulk
from manifold_core.ui.figures.framing import padded
from manifold_core.ui.figures.input_view import drawn_rows as drawn_rows
from manifold_core.ui.figures.input_view import input_view as input_view
from manifold_core.ui.figures.plane import plane_traces
from manifold_core.ui.figures.thumbnails import atlas
from manifold_core.wording import counted

Panel = dict[str, Any]

_MAX_LISTED_NEIGHBOURS = 600_000
_MAX_EQUAL_RATIO = 1.5


def shared_points(prepared: Prepared, drawn: Integers, colour: Colouring) -> dict[str, Any]:
    """What all panels have in common. It is sent again only when it changes."""
    dataset = prepared.dataset
    names = [dataset.sample_names[row] for row in drawn.tolist()]
    numbered = names == list(map(str, (drawn + 1).tolist()))
    far = input_view(prepared).far
    if far.any() and not colour.classes:
        # A −999 for "missing" would leave all other rows one colour.
        colour = replace(colour, limits=replace(colour, values=colour.values[~far]).extent)
    layout, images = dataset.images, None
    if layout is not None:
        key = ("thumbnails", prepared.key, len(drawn), layout.shape, layout.tobytes())
        images = prepared.cache.get(key, lambda: atlas(dataset.X, layout, drawn))
    return {
        "identity": f"{prepared.data_key} {len(drawn)}",
        "count": len(drawn),
        "total": len(prepared.X),
        "rows": theme.packed(drawn, "i4"),
        "names": None if numbered else names,
        "colour": colour.describe(drawn),
        "images": images,
    }


def panel(
    key: str,
    title: str,
    coordinates: Floats,
    names: Sequence[str],
    *,
    equal: bool | None = None,
    left_out: Mask | None = None,
) -> Panel:
    """One picture of the drawn points, in two or three dimensions; see `spread` for one.

    Points that are `left_out`, or far from all others, are marked and do not count for the ranges.

    Optional entries, added by callers: `subtitle`, `footnote`, `graph` (see `neighbour_lists`),
    `edges` (see `edge_set`), `traces` (markers, lines or text in Plotly's schema, named in the key
    if they have `showlegend`), `colour` (its own), and `view` (the zoom is kept for as long as
    this stays the same).
    """
    if len(names) == 1:
        names, equal = [names[0], "Random spread, to tell points apart"], False
    if left_out is None or left_out.all():
        left_out = np.zeros(len(coordinates), dtype=bool)
    ranges = padded(*bulk(coordinates[~left_out]))
    low, high = ranges.T
    outside, widths = ((coordinates < low) | (coordinates > high)).any(axis=1), high - low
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
    if (far := left_out | outside).any():
        shown["far"] = theme.packed(np.flatnonzero(far), "u2")
    if outside.any():
        count = counted(int(outside.sum()), "far point is", "far points are")
        shown["beyond"] = {
            "text": f"{count} out of view, and marked at the edge.",
            "ranges": padded(coordinates.min(axis=0), coordinates.max(axis=0)).tolist(),
        }
    return shown


def spread(coordinates: Floats) -> Floats:
    """Points on a line get a second, random coordinate."""
    if coordinates.shape[1] > 1:
        return coordinates
    return np.hstack([coordinates, np.random.RandomState(0).uniform(-1, 1, coordinates.shape)])


def failed_panel(key: str, title: str, message: str) -> Panel:
    return {"key": key, "title": title, "message": message}


def input_panel(prepared: Prepared, drawn: Integers, results: Sequence[Result] = ()) -> Panel:
    """The data, with the first result's graph and the first linear method's plane."""
    view = input_view(prepared)
    points = spread(view.coordinates)[drawn]
    shown = panel("input", "Input", points, view.names, left_out=view.far[drawn])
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
    key: str, title: str, result: Result, drawn: Integers, axes: Sequence[int]
) -> Panel:
    """`axes` are the columns to show, counted from 0."""
    name, proportions = result.settings.method_info.name, result.settings.true_proportions
    in_pieces = result.pieces is not None and result.pieces.max() > 0
    # Others' estimators fit far rows like any other, but those must not squeeze the view either.
    far = input_view(result.prepared).far & (result.prepared.metric == "euclidean")
    left_out = far | result.left_out
    shown = panel(
        key,
        title,
        spread(result.coordinates[:, axes])[drawn],
        [result.settings.axis_name(axis) for axis in axes],
        equal=True if proportions or in_pieces else None,
        left_out=left_out[drawn],
    )
    shown["view"] = f"{name} {list(axes)} {proportions}"
    shown["subtitle"] = f"visible recall {result.visible_recall:.2f}"
    if result.seconds:
        shown["subtitle"] += f" · {duration(result.seconds)}"
    shown["edges"] = _added_edges(result, drawn)
    shown["pictures"] = True
    if result.graph is not None:
        shown["graph"] = neighbour_lists(result.graph, result.node_of, drawn)
    if (fitted := result.prepared.point_set()).whole is not None:
        shown["subtitle"] += f" · fitted on a sample of {fitted.n:,}"
    if result.pieces is not None and in_pieces:
        shown["pieces"] = theme.packed(result.pieces[drawn], "i4")
        shown["title"] = f"{title}, in {result.pieces.max() + 1:,} separate pieces"
    return shown


def duration(seconds: float) -> str:
    return f"{max(1, round(seconds * 1000))} ms" if seconds < 1 else f"{seconds:.1f} s"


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


def edge_set(name: str, pairs: Integers, colour: str) -> dict[str, Any]:
    """Edges that are always drawn, as pairs of drawn points."""
    return {"name": name, "pairs": theme.packed(pairs, "u2"), "colour": colour}


def _added_edges(result: Result, drawn: Integers) -> list[dict[str, Any]]:
    added = getattr(result.estimator, "added_edges_", ())
    if not len(added):
        return []
    pairs = drawn_index(result.node_of, drawn)[result.node_of[added]]
    return [edge_set("Edge added by repair", pairs[(pairs >= 0).all(axis=1)], theme.PINK)]
