"""LLE's last step on the roll: how full W and M are, and M's eigenvectors as colours."""

from functools import cache

import numpy as np
from scipy import sparse

from manifold_core.arrays import Floats
from manifold_core.parameters import MAX_AXES
from manifold_core.pipeline import Result, Settings, embed
from manifold_core.ui.figures import scene, theme
from manifold_core.ui.figures.colouring import Colouring
from manifold_core.ui.figures.spectrum import spectrum_figure
from manifold_core.ui.lesson import drawing
from manifold_core.ui.lesson.roll import ROWS, roll, roll_panels, truth_of


@cache
def fitted(axes: int = 2) -> Result:
    return embed(roll(), Settings(n_components=axes))


@cache
def matrices() -> tuple[sparse.csr_array, sparse.csr_array]:
    """W and M = (I−W)ᵀ(I−W). They are sparse here, as the roll is too large for dense ones."""
    W = fitted().estimator.weights_
    residual = sparse.eye_array(W.shape[0], format="csr") - W
    return W, sparse.csr_array(residual.T @ residual)


def eigenvector(index: int) -> Floats:
    """An eigenvector of M, with a mean square of 1. Number 0 is the constant one."""
    return fitted(MAX_AXES).coordinates[:, index - 1] if index else np.ones(len(ROWS))


@cache
def quoted_values(index: int) -> drawing.QuotedValues:
    W, M = matrices()
    vector, n = eigenvector(index), len(ROWS)
    loss = np.sum((vector - W @ vector) ** 2) / n
    return {
        "n": n,
        "k": fitted().settings.n_neighbors,
        "reg": fitted().settings.reg,
        "w_filled": W.nnz / n**2,
        "m_filled": M.nnz / n**2,
        "index": index,
        "loss": loss,
        "agreement": fitted().scores.agreement,
        "aspect": np.divide(*np.ptp(truth_of(roll()), axis=0)),
    }


@cache
def painted_panels(index: int) -> list[scene.Panel]:
    values = eigenvector(index)
    reach = 2.0 if index == 0 else float(np.quantile(np.abs(values), 0.98))
    paint = Colouring(f"Eigenvector {index}", values, scale=theme.DIVERGING, limits=(-reach, reach))
    return [panel | {"colour": paint.describe(ROWS)} for panel in roll_panels()]


@cache
def embedding_panels() -> list[scene.Panel]:
    names = ["Eigenvector 1", "Eigenvector 2"]
    graph = scene.neighbour_lists(fitted().estimator.graph_, ROWS, ROWS)
    return [scene.panel("unrolled", "LLE", fitted().coordinates, names) | {"graph": graph}]


def spectrum(index: int) -> theme.Figure:
    """The spectrum as Explore draws it, with a ring around the painted eigenvector's value."""
    figure = spectrum_figure(fitted())
    assert figure is not None
    heights = {x: y for dots in figure["data"] for x, y in zip(dots["x"], dots["y"], strict=True)}
    ring = drawing.dots(
        np.array([[index, heights[index]]]), "painted", symbol="circle-open", size=22
    )
    ring["marker"] |= {"color": theme.GREEN, "line": {"width": 3}}
    figure["data"].append(ring | {"showlegend": False})
    figure["layout"] |= {"title": {"text": "Eigenvalues of M"}}
    figure["layout"]["xaxis"] |= {**theme.axis("Eigenvector"), "range": [-0.6, MAX_AXES + 0.6]}
    return figure
