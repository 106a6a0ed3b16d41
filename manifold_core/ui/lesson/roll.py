"""The swiss roll that the LLE chapters share, and the edges that jump between its layers."""

from functools import cache
from typing import Any

import numpy as np

from manifold_core.arrays import Floats, Integers
from manifold_core.data.builtin import builtin
from manifold_core.graph.edges import Graph
from manifold_core.pipeline import CACHE, Prepared, prepare
from manifold_core.ui.figures import scene, theme
from manifold_core.ui.figures.colouring import colouring
from manifold_core.ui.lesson.contents import ROLL_SIZE
from manifold_core.ui.lesson.drawing import QuotedValues, edge_pairs

ROWS = np.arange(ROLL_SIZE)
# The roll's shortest turn is 50 long, and no neighbourhood within a layer reaches 25.
_HALF_A_TURN = 25
_MAX_DRAWN_SHORTCUTS = 150


@CACHE.memoised
def generated(name: str, size: int, noise: float = 0.0, seed: int = 0) -> Prepared:
    return prepare(builtin(name, size, noise, seed))


def roll() -> Prepared:
    return generated("swiss-roll", ROLL_SIZE)


def truth_of(prepared: Prepared) -> Floats:
    assert prepared.dataset.truth is not None
    return prepared.dataset.truth


def shared_points(prepared: Prepared, owner: str, colour_by: str | None = None) -> dict[str, Any]:
    """The points of linked panels. A lasso or zoom applies only within one `owner`."""
    colour = colouring(prepared.dataset, colour_by)
    points = scene.shared_points(prepared, scene.drawn_rows(prepared), colour)
    return points | {"identity": f"lesson {owner} {points['identity']}"}


@cache
def roll_points() -> dict[str, Any]:
    return shared_points(roll(), "roll")


@cache
def roll_panels() -> tuple[scene.Panel, scene.Panel]:
    """The roll as a method sees it, and the flat sheet that it was made from."""
    dataset = roll().dataset
    rolled = scene.panel("roll", "The data", dataset.X, dataset.feature_names)
    sheet = scene.panel("sheet", "The hidden sheet", truth_of(roll()), dataset.truth_names)
    return rolled, sheet


def shortcuts(prepared: Prepared, graph: Graph) -> Integers:
    """The edges of a roll's graph that join two layers, as pairs."""
    pairs, along = edge_pairs(graph), truth_of(prepared)[:, 0]
    return pairs[np.abs(along[pairs[:, 0]] - along[pairs[:, 1]]) > _HALF_A_TURN]


def shortcut_edges(pairs: Integers) -> dict[str, Any]:
    step = 1 + len(pairs) // _MAX_DRAWN_SHORTCUTS
    name = "Shortcut between layers" + (f" (1 in {step} drawn)" if step > 1 else "")
    return scene.edge_set(name, pairs[::step], theme.RED)


@CACHE.memoised
def neighbour_panels(k: int) -> list[scene.Panel]:
    rolled, sheet = roll_panels()
    graph = roll().point_set().neighbours(k).graph()
    edges = [shortcut_edges(shortcuts(roll(), graph))]
    lists = scene.neighbour_lists(graph, ROWS, ROWS)
    return [rolled | {"edges": edges}, sheet | {"graph": lists}]


def neighbour_values(point: int, k: int) -> QuotedValues:
    found = roll().point_set().neighbours(k)
    patch = roll().X[[point, *found.indices[point]]]
    variances = np.linalg.svd(patch - patch.mean(axis=0), compute_uv=False) ** 2
    return {
        "n": ROLL_SIZE,
        "point": point + 1,
        "k": k,
        "reach": np.sqrt(found.squared_distances[point, -1]),
        "flat": variances[:2].sum() / variances.sum(),
        "edges": found.indices.size,
        "shortcuts": len(shortcuts(roll(), found.graph())),
    }
