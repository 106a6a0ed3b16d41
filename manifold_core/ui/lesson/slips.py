"""Write it yourself: the textbook's code, and what its classic slips draw."""

import ast
import inspect
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from manifold_core import textbook
from manifold_core.arrays import Floats
from manifold_core.parameters import PARAMETERS
from manifold_core.pipeline import Prepared
from manifold_core.scores.align import sign_flips
from manifold_core.scores.quality import agreement
from manifold_core.ui.figures import scene
from manifold_core.ui.lesson import drawing, roll
from manifold_core.ui.lesson.contents import SLIPS

CELLS = 500
"""So few that dense matrices keep up with a slider."""


def cells() -> Prepared:
    return roll.generated("cells", CELLS)


def code_of(*functions: Callable[..., Any]) -> str:
    """The functions' source, without the docstrings and the types."""
    return "\n\n\n".join(map(_bare_source, functions))


def _bare_source(function: Callable[..., Any]) -> str:
    lines = inspect.getsource(function).splitlines()
    (definition,) = ast.parse("\n".join(lines)).body
    assert isinstance(definition, ast.FunctionDef)
    parameters = [
        one.replace(annotation=one.empty) for one in inspect.signature(function).parameters.values()
    ]
    heading = f"def {function.__name__}({', '.join(map(str, parameters))}):"
    return "\n".join([heading, *lines[definition.body[0].end_lineno :]])


CODE = {
    "neighbours": code_of(textbook.nearest_neighbours),
    "weights": code_of(textbook.gram_matrix, textbook.local_weights, textbook.weight_matrix),
    "embedding": code_of(textbook.loss_matrix)
    + """\n\n
def lle(X, k=12, d=2):
    neighbours = nearest_neighbours(X, k)
    weights = [local_weights(gram_matrix(x, X[near])) for x, near in zip(X, neighbours)]
    M = loss_matrix(weight_matrix(weights, neighbours))
    eigenvalues, eigenvectors = eigh(M)  # Ascending, with one eigenvector in each column.
    return eigenvectors[:, 1 : d + 1] * np.sqrt(len(X))  # The first is constant.""",
}
LPP_CODE = (
    code_of(textbook.edges, textbook.heat_weights, textbook.directions)
    + """\n\n
def lpp(X, k=12, d=2):
    W = heat_weights(X, nearest_neighbours(X, k))
    D = np.diag(W.sum(axis=1))
    Z = X - np.average(X, axis=0, weights=np.diag(D))
    eigenvalues, axes = directions(Z, Z.T @ (D - W) @ Z, Z.T @ D @ Z)
    return Z @ axes[:, :d]"""
)


def program() -> str:
    """All three steps, as a script that reads the download and writes the coordinates."""
    imports = (
        "import numpy as np\nfrom scipy.linalg import eigh\n"
        "from scipy.spatial.distance import cdist"
    )
    use = (
        'X = np.loadtxt("cells.csv", delimiter=",", skiprows=1)\n'
        'np.savetxt("my-lle.csv", lle(X), delimiter=",")\n'
    )
    return "\n\n\n".join([imports, *CODE.values(), use])


@lru_cache(maxsize=8)
def _solved(k: int, with_self: bool) -> tuple[Floats, Floats, float]:
    """All of M's eigenvalues and eigenvectors, and a typical point's weight on itself."""

    def revise(name: str, array: Any) -> Any:
        if name == "neighbours" and with_self:
            return np.column_stack([np.arange(CELLS), array[:, :-1]])
        return array

    found = textbook.steps(cells().X, "lle", k, revise=revise)
    own_weight = float(np.median(found["W"].diagonal()))
    return found["eigenvalues"], found["eigenvectors"] * np.sqrt(CELLS), own_weight


def picture(slip: str | None, k: int) -> Floats:
    vectors = _solved(k, slip == "self")[1]
    if slip == "rows":
        return vectors[1:3].T
    columns = {"constant": [0, 1], "largest": [-1, -2]}.get(slip or "", [1, 2])
    return vectors[:, columns]


def views(slip: str, k: int) -> tuple[dict[str, Any], list[scene.Panel]]:
    # The signs follow one picture at every k, so that the points glide rather than flip.
    guide, names = picture(None, PARAMETERS["n_neighbors"].default), ["Axis 1", "Axis 2"]
    right, wrong = (Y * sign_flips(Y, guide) for Y in (picture(None, k), picture(slip, k)))
    slipped = scene.panel("slip", SLIPS[slip], wrong, names)
    # One scale for both axes, or the rounding errors of a constant one would fill the panel.
    reach = 1.08 * float(np.abs(wrong).max())
    slipped |= {"ranges": [[-reach, reach]] * 2, "view": slip, "beyond": None, "far": None}
    panels = [scene.panel("right", "Without a slip", right, names), slipped]
    return _points(), panels


@cache
def _points() -> dict[str, Any]:
    return roll.shared_points(cells(), "cells")


def quoted_values(slip: str, k: int) -> drawing.QuotedValues:
    right, (values, _, own_weight) = _solved(k, False)[0], _solved(k, slip == "self")
    Y = picture(slip, k)
    first = np.sort(Y[:, 0] ** 2)[::-1]
    return {
        "k": k,
        "match": agreement(Y, picture(None, k)),
        "deviation": Y[:, 0].std(),
        "own_weight": own_weight,
        "shrunk": right[1] / max(values[1], np.finfo(float).tiny),
        "smallest": right[1],
        "largest": right[-1],
        "few": int(np.searchsorted(np.cumsum(first), 0.9 * first.sum())) + 1,
    }
