"""On real data: spikes, what repulsion adds, gaps that mean little, and labels that mislead."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial.distance import cdist

from manifold_core.arrays import Floats, Integers
from manifold_core.data.builtin import builtin
from manifold_core.data.dataset import Dataset
from manifold_core.pipeline import CACHE, Prepared, Result, Settings, embed, prepare
from manifold_core.ui.figures import scene, theme
from manifold_core.ui.figures.framing import padded
from manifold_core.ui.lesson import drawing, roll
from manifold_core.ui.lesson.drawing import Exhibit

DIGITS = 800
"""So few of the digits that t-SNE does not keep a class waiting."""
# The three clusters: the points in each, B's width against A's, and B's distance from A.
_CLUSTER_SIZE, _WIDER, _NEAR_GAP = 60, 5.0, 50.0
# The noise with random labels: its fitted rows, its held-out rows and its classes.
FITTED, _HELD_OUT, _CLASSES = 60, 300, 3


def _prepared(name: str, X: Floats, classes: Integers) -> Prepared:
    features = [f"Feature {number + 1}" for number in range(X.shape[1])]
    rows = [str(number + 1) for number in range(len(X))]
    return prepare(Dataset(name, X, features, rows, np.array([*"ABC"])[classes], "Class"))


def _panel(key: str, result: Result) -> scene.Panel:
    rows = np.arange(len(result.coordinates))
    return scene.embedding_panel(key, result.title, result, rows, [0, 1]) | {"pictures": False}


@cache
def digits() -> Prepared:
    whole = builtin("digits")
    assert whole.labels is not None
    first = {name: getattr(whole, name)[:DIGITS] for name in ("X", "sample_names", "labels")}
    return prepare(replace(whole, table=None, **first))


@CACHE.memoised
def spikes(spread: float) -> Exhibit:
    prepared = digits()
    plain, shown, tsne = (
        embed(prepared, one) for one in (Settings(), Settings(spread=spread), Settings("tsne"))
    )
    labels, graph = prepared.dataset.labels, plain.estimator.graph_
    assert labels is not None
    first = plain.coordinates[:, 0]
    means = np.array([first[labels == label].mean() for label in labels])
    quoted = {
        "n": DIGITS,
        "spread": spread,
        "inside": np.mean(labels[graph.sources] == labels[graph.targets]),
        "between": means.var() / first.var(),
        "visible": shown.scores.visible_recall,
        "tsne_visible": tsne.scores.visible_recall,
    }
    panels = [_panel("spread", shown) | {"view": "spread"}, _panel("tsne", tsne)]
    return Exhibit(roll.shared_points(prepared, "digits"), panels, quoted)


def _proportions(Y: Floats, classes: Integers) -> tuple[float, float]:
    """C's distance from A over B's, and B's width over A's."""
    parts = [Y[classes == label] for label in range(3)]
    a, b, c = (part.mean(axis=0) for part in parts)
    widths = [np.sqrt(part.var(axis=0).sum()) for part in parts]
    return float(np.linalg.norm(c - a) / np.linalg.norm(b - a)), widths[1] / widths[0]


@CACHE.memoised
def gaps(times: int) -> Exhibit:
    """Three round clusters, of which B is wider, and C is `times` as far from A as B is."""
    classes = np.repeat(np.arange(3), _CLUSTER_SIZE)
    noise = np.random.RandomState(0).normal(size=(len(classes), 2))
    centres = _NEAR_GAP * np.array([[0, 0], [0, 1], [times, 0]])
    X = centres[classes] + noise * np.array([1, _WIDER, 1])[classes, None]
    prepared = _prepared("Three clusters", X, classes)
    result = embed(prepared, Settings("tsne"))
    (gap, width), (drawn_gap, drawn_width) = (
        _proportions(Y, classes) for Y in (X, result.coordinates)
    )
    panels = [
        scene.panel("clusters", "The data", X, ["x", "y"], equal=True),
        _panel("gaps", result) | {"equal": True, "subtitle": None},
    ]
    quoted = {"gap": gap, "width": width, "drawn_gap": drawn_gap, "drawn_width": drawn_width}
    points = roll.shared_points(prepared, "clusters") | {"identity": "lesson clusters"}
    return Exhibit(points, panels, quoted)


@CACHE.memoised
def random_labels(features: int) -> Exhibit:
    """Pure noise with labels that have nothing to do with it, some of it held out of the fit."""
    X = np.random.RandomState(0).normal(size=(features, FITTED + _HELD_OUT)).T.copy()
    classes = np.arange(len(X)) % _CLASSES
    prepared = _prepared("Noise", X[:FITTED], classes[:FITTED])
    result = embed(prepared, Settings("lpp", supervised=True))
    Y = np.vstack([result.coordinates, result.place(X[FITTED:])])
    centres = [Y[:FITTED][classes[:FITTED] == label].mean(axis=0) for label in range(_CLASSES)]
    right = cdist(Y, centres).argmin(axis=1) == classes
    held_out = [
        drawing.dots(Y[FITTED:][classes[FITTED:] == label], color=colour, symbol="x", size=5)
        for label, colour in enumerate(theme.CLASSES[:_CLASSES])
    ]
    fitted = _panel("fitted", result) | {"subtitle": None}
    both = fitted | {"key": "held-out", "title": "With held-out rows", "traces": held_out}
    both["ranges"] = padded(Y.min(axis=0), Y.max(axis=0)).tolist()
    quoted = {
        "n": FITTED,
        "held": _HELD_OUT,
        "features": features,
        "fitted": right[:FITTED].mean(),
        "held_out": right[FITTED:].mean(),
    }
    points = roll.shared_points(prepared, "noise") | {"identity": "lesson noise"}
    return Exhibit(points, [fitted, both], quoted)
