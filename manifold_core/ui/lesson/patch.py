"""One point of the roll and its neighbours: the Gram matrix, the weights and the rebuilt point."""

from dataclasses import dataclass

import numpy as np

from manifold_core import textbook
from manifold_core.arrays import Floats
from manifold_core.graph.barycentric import FLOOR_REG
from manifold_core.ui.figures import theme
from manifold_core.ui.lesson import drawing
from manifold_core.ui.lesson.roll import roll

REGS = (0.0, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0)
_CURVE = np.logspace(-8, 1, 37)
_ZERO_TICK = 1e-10
_MOST_WITH_TWO_DECIMALS = 12


@dataclass(frozen=True)
class Patch:
    offsets: Floats
    """From the point to each neighbour, nearest first."""
    gram: Floats
    weights: Floats
    reg: float
    """The value that was used."""
    floored: bool
    """Whether the value asked for left G singular, so that `FLOOR_REG` was used."""

    @property
    def rank(self) -> int:
        return int(np.linalg.matrix_rank(self.offsets))

    @property
    def residual(self) -> Floats:
        """From the point to its reconstruction."""
        return self.weights @ self.offsets

    def quoted_values(self) -> drawing.QuotedValues:
        k = len(self.weights)
        return {
            "k": k,
            "sum": self.weights.sum(),
            "negative": int((self.weights < 0).sum()),
            "error": np.linalg.norm(self.residual),
            "nearest": np.linalg.norm(self.offsets[0]),
            "rank": self.rank,
            "zeros": k - self.rank,
            "reg": self.reg,
            "added": self.reg * np.trace(self.gram),
            "lowest": self.weights.min(),
            "highest": self.weights.max(),
            "even": 1 / k,
        }


def patch_at(point: int, k: int, reg: float) -> Patch:
    X = roll().X
    near = X[roll().point_set().neighbours(k).indices[point]]
    offsets, G = near - X[point], textbook.gram_matrix(X[point], near)
    try:
        return Patch(offsets, G, textbook.local_weights(G, reg), reg, floored=False)
    except np.linalg.LinAlgError:
        return Patch(offsets, G, textbook.local_weights(G, FLOOR_REG), FLOOR_REG, floored=True)


def gram_figure(patch: Patch) -> theme.Figure:
    figure = drawing.matrix_figure(
        "The Gram matrix, G",
        patch.gram,
        xgap=1,
        ygap=1,
        # Plotly chooses the ink of a number by its cell's colour, which must then be opaque.
        colorscale=theme.colour_scale(theme.DIVERGING),
        texttemplate="%{z:.2f}" if len(patch.gram) <= _MOST_WITH_TWO_DECIMALS else "%{z:.1f}",
        hovertemplate="G(%{y}, %{x}) = %{z:.3f}<extra></extra>",
    )
    del figure["layout"]["yaxis"]["scaleanchor"]  # Wide cells have room for larger numbers.
    figure["layout"]["xaxis"] = figure["layout"]["xaxis"] | theme.axis("Neighbour, nearest first")
    return figure


def patch_figure(patch: Patch) -> theme.Figure:
    """The neighbourhood seen face on, with a disc whose area grows with each weight's size."""
    plane = np.linalg.svd(patch.offsets)[2][:2]
    # A fixed side to look from, so that the patch does not turn over as k changes.
    plane *= np.where(plane @ patch.offsets[0] < 0, -1, 1)[:, None]
    seen, k = patch.offsets @ plane.T, len(patch.weights)
    spokes = np.column_stack([np.full(k, k), np.arange(k)])
    sizes = 5 + 22 * np.sqrt(np.abs(patch.weights) / np.abs(patch.weights).max())
    neighbours = drawing.dots(
        seen, "neighbours", size=sizes.tolist(), color=drawing.sign_colours(patch.weights)
    )
    neighbours |= {
        "mode": "markers+text",
        "text": [f"{weight:.2f}".replace("-", "−") for weight in patch.weights],
        "textposition": "top center",
        "hovertext": [f"Neighbour {j + 1}" for j in range(k)],
        "hoverinfo": "text",
        "cliponaxis": False,
    }
    ring = {"symbol": "circle-open", "size": 18, "line": {"width": 3}}
    traces = [
        drawing.segments(np.vstack([seen, [0, 0]]), spokes, "offsets", drawing.grey(0.5)),
        neighbours,
        drawing.dots(np.zeros((1, 2)), "point", color=theme.GREEN, **ring),
        drawing.dots(
            (plane @ patch.residual)[None], "rebuilt", color=theme.ORANGE, symbol="x", size=10
        ),
    ]
    return drawing.map_figure("The patch, with its weights", traces)


def weights_figure(patch: Patch) -> theme.Figure:
    k = len(patch.weights)
    bars = {
        "type": "bar",
        "x0": 1,
        "y": patch.weights.tolist(),
        "marker": {"color": drawing.sign_colours(patch.weights)},
        "hovertemplate": "w%{x} = %{y:.4f}<extra></extra>",
    }
    return drawing.figure(
        "The weights",
        [bars],
        xaxis=theme.axis("Neighbour, nearest first"),
        shapes=[_level(1 / k, theme.GREY, "1/k")],
    )


def eigenvalue_figure(patch: Patch) -> theme.Figure:
    """G's eigenvalues on a log axis whose lowest tick stands for zero, and what is added."""
    values = np.zeros(len(patch.weights))
    values[: patch.rank] = np.linalg.svd(patch.offsets, compute_uv=False)[: patch.rank] ** 2
    places, added = np.arange(1, len(values) + 1), patch.reg * np.trace(patch.gram)
    own = np.column_stack([places, np.maximum(values, _ZERO_TICK)])
    lifted = np.column_stack([places, np.maximum(values + added, _ZERO_TICK)])
    traces = [
        drawing.dots(own, "G", color=theme.GREY),
        drawing.dots(lifted, "G + εI", color=theme.ORANGE, symbol="circle-open", size=11),
    ]
    ticks = {
        "tickvals": [_ZERO_TICK, 1e-6, 1e-3, 1, 1e3],
        "ticktext": ["0", "10⁻⁶", "10⁻³", "1", "10³"],
    }
    return drawing.figure(
        "Eigenvalues",
        traces,
        showlegend=True,
        xaxis=theme.axis("Largest first"),
        yaxis={"type": "log", "range": [-10.8, 4], **ticks},
    )


def error_figure(patch: Patch) -> theme.Figure:
    """What regularisation costs: the distance from the point to its reconstruction."""
    errors = [
        np.linalg.norm(textbook.local_weights(patch.gram, reg) @ patch.offsets) for reg in _CURVE
    ]
    now = np.array([[max(patch.reg, _CURVE[0]), np.linalg.norm(patch.residual)]])
    traces = [
        drawing.line(np.column_stack([_CURVE, errors]), "error", theme.GREY),
        drawing.dots(now, "now", color=theme.ORANGE, size=11),
    ]
    log = {"type": "log", "exponentformat": "power", "dtick": 2}
    return drawing.figure(
        "Reconstruction error", traces, xaxis=theme.axis("reg", **log), yaxis=log | {"dtick": 1}
    )


def _level(height: float, colour: str, label: str) -> dict[str, object]:
    return {
        **{"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": height, "y1": height},
        "line": {"color": colour, "width": 1, "dash": "dot"},
        "label": {"text": label, "textposition": "end", "yanchor": "bottom"},
    }
