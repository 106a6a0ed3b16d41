"""The base of the methods that learn a linear map, and their solving step."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from manifold_core.arrays import Floats
from manifold_core.graph.construction import lone_points_note
from manifold_core.graph.edges import Weights
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.graph.rows import named_rows
from manifold_core.graph.spaces import SparsePoints
from manifold_core.methods.base import Embedder, require_axes
from manifold_core.notes import remark, warning
from manifold_core.solvers.linear import (
    LinearMap,
    Problem,
    require_short_side,
    solve_linear_map,
)
from manifold_core.solvers.spectrum import tie_notes
from manifold_core.solvers.turning import turned_towards
from manifold_core.wording import counted

# By chance alone, random classes explain about features/rows of the best axis's variance. Above
# this share, a supervised picture can look separated when the classes are not.
_RISKY_SHARE = 0.2


class Projection(NamedTuple):
    """What a linear method's `solve` returns. A plain tuple will do."""

    eigenvalues: Floats
    components: Floats
    """One axis in each row."""
    mean: Floats


def linear_map(
    point_set: PointSet, weights: Weights, problem: Problem, n_components: int, ridge: float
) -> Projection:
    """The smallest solutions of `problem`, within the span of the data."""
    solved = _solved_map(point_set, weights, problem, ridge, max(n_components, point_set.axes))
    features = point_set.points.shape[1]
    span = f"the data span {counted(solved.rank, 'dimension')}"
    require_axes(n_components, solved.rank, f"{span} (n_features={features})")
    if solved.rank < features - (point_set.metric == "correlation"):
        cause = (
            "there are too few rows to fill them"
            if solved.rank >= point_set.n - 1
            else "some are constant or follow from others"
        )
        text = f"With {features:,} features {span}, because {cause}."
        point_set.note(remark("rank", f"{text} The map was found within that span."))
    point_set.note(*tie_notes(solved.spectrum, n_components))
    components = _showing_far_groups(point_set, solved.spectrum.vectors.T[:n_components])
    return Projection(solved.spectrum.values, components, solved.mean)


def _showing_far_groups(point_set: PointSet, components: Floats) -> Floats:
    """Turn the axes towards far groups that they would hide, and note any that stay hidden.

    A few rows add little to the eigenproblem, so its axes can miss them however far they are.
    """
    if not point_set.far_groups:
        return components
    ordinary = np.setdiff1d(point_set.in_table.rows, np.concatenate(point_set.far_groups))
    turned, hidden = turned_towards(components, point_set.table, ordinary, point_set.far_groups)
    if turned is not components:
        text = "The axes were turned a little towards far rows that they would have hidden."
        point_set.note(remark("turned", text))
    if len(hidden):
        text = (
            f"This projection draws some far rows among the others: {named_rows(hidden)}. A method "
            "with free coordinates, such as LLE, draws them apart."
        )
        point_set.note(warning("hidden rows", text))
    return turned


@stage("spectrum", serves=lambda solved, axes: solved.spectrum.serves(axes))
def _solved_map(
    point_set: PointSet, weights: Weights, problem: Problem, ridge: float, axes: int
) -> LinearMap:
    return solve_linear_map(point_set.space, problem(weights), ridge, axes)


def supervised_notes(rows: int, features: int) -> list[str]:
    """A warning, if there are enough features to separate even random labels."""
    if features <= _RISKY_SHARE * rows:
        return []
    text = (
        f"The labels were used, and with {features:,} features for {rows:,} rows a linear map can "
        "separate classes even if the labels are random. Judge the separation, and the features' "
        "weights, only on rows that were held out of the fit."
    )
    return [warning("supervised", text)]


class LinearEmbedder(Embedder):
    """Coordinates are `(X - mean_) @ components_.T`, for old and new rows alike."""

    ridge: float = 0.0

    _keeps_points, _is_linear = False, True
    _free_form = "free coordinates"
    """What the method amounts to when the features can express any coordinates."""

    def labels(self, y: ArrayLike | None) -> ArrayLike | None:
        """The classes to seek neighbours within: `y` if the method is supervised, or else None."""
        return y if self.supervised else None

    def _keep(self, point_set: PointSet, solution: tuple[Any, ...]) -> Floats:
        _, components, mean = solution
        self._note_risks(point_set)
        self.components_, self.mean_ = np.array(components[: self.n_components]), np.array(mean)
        return self._place(point_set.points)

    def _note_risks(self, point_set: PointSet) -> None:
        if self.radius and (lone := int((self.graph_.degrees == 0).sum())):
            point_set.note(
                lone_points_note(lone, "Such points are placed, but do not shape the picture.")
            )
        rows, features = point_set.points.shape
        if self.supervised:
            point_set.note(*supervised_notes(rows, features))
        elif len(self.eigenvalues_) >= rows - 1 and not self.ridge:
            text = (
                f"With {features:,} features for {rows:,} rows, a linear map can put each row "
                f"anywhere, so this picture is that of {self._free_form} under another name, and "
                "new rows will land badly. Apply PCA first, with far fewer components than rows."
            )
            point_set.note(warning("wide", text))

    def _check_size(self, point_set: PointSet) -> None:
        if isinstance(point_set.space, SparsePoints):
            require_short_side(point_set.space)

    def _place(self, X: Any) -> Floats:
        if sparse.issparse(X):
            return X @ self.components_.T - self.mean_ @ self.components_.T
        return (X - self.mean_) @ self.components_.T
