"""Class labels, and the graph that joins points only within their class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from manifold_core.arrays import Integers, Mask
from manifold_core.errors import DataError
from manifold_core.graph.distinct import Distinct
from manifold_core.graph.edges import Graph
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.labels import class_numbers, is_quantity, label_column
from manifold_core.notes import remark
from manifold_core.wording import counted


@dataclass(frozen=True)
class Classes:
    """The class of each row and of each distinct point, as an index into `names`; -1 for none."""

    names: NDArray[Any]
    of_row: Integers
    of_point: Integers
    conflicts: int
    """How many points have copies with different labels."""

    @property
    def sizes(self) -> Integers:
        """Distinct points in each class."""
        return np.bincount(self.of_point[self.of_point >= 0], minlength=len(self.names))


def find_classes(labels: ArrayLike, distinct: Distinct) -> Classes:
    """Number the classes. A point whose copies disagree takes the commonest of their labels."""
    column = label_column(labels, len(distinct.point_of))
    of_row = class_numbers(column, len(column))
    labelled = np.flatnonzero(of_row >= 0)
    names = column[labelled[np.unique(of_row[labelled], return_index=True)[1]]]
    if not distinct.repeats:
        return Classes(names, of_row, of_row, 0)
    pairs, votes = np.unique(
        (distinct.point_of * len(names) + of_row)[labelled], return_counts=True
    )
    point, label = np.divmod(pairs, max(1, len(names)))
    winners = np.lexsort((label, -votes, point))[np.unique(point, return_index=True)[1]]
    of_point = np.full(len(distinct.rows), -1)
    of_point[point[winners]] = label[winners]
    return Classes(names, of_row, of_point, int((np.bincount(point) > 1).sum()))


def supervision(
    labels: ArrayLike, distinct: Distinct, *, merged: bool
) -> tuple[NDArray[Any], Mask, list[str]]:
    """Each row's label, a mask of the rows that have none, and any notes.

    With `merged`, the copies of a row are fitted as one point, and so must share one label.
    """
    classes = find_classes(labels, distinct)
    if (count := int(classes.sizes.sum())) < 2:
        labelled = counted(count, "distinct row has", "distinct rows have")
        raise DataError(f"Supervision needs labelled rows, and {labelled} a label.")
    notes: list[str] = []
    if merged and classes.conflicts:
        text = (
            f"{counted(classes.conflicts, 'repeated row has', 'repeated rows have')} copies "
            "with different labels. Each took its commonest label, or the lowest of those."
        )
        notes.append(remark("labels", text))
    of_row = classes.of_point[distinct.point_of]
    if not merged:
        of_row = np.where(classes.of_row < 0, of_row, classes.of_row)
    return classes.names[of_row], of_row < 0, notes


def usable_classes(labels: ArrayLike, rows: int) -> Integers:
    """Each row's class, if the labels name classes and some class has two rows to join."""
    class_of = class_numbers(labels, rows)
    if class_of.max() + 1 == rows:
        cause = "No two distinct rows share a label"
    elif is_quantity(labels):
        cause = f"The label is a quantity with {class_of.max() + 1:,} different values"
    else:
        return class_of
    raise DataError(
        f"{cause}, so there are no classes to learn from. Choose labels that name classes, or a "
        "fit that uses no labels."
    )


@stage("class graph")
def class_graph(point_set: PointSet, class_of: Integers, k: int) -> Graph:
    """Edges from each point to the k nearest of its class, or to all of a smaller class."""
    sizes = np.bincount(class_of)
    point_set.note(*_size_notes(sizes, k))
    sources, targets, squared = [], [], []
    for members in np.split(np.argsort(class_of, kind="stable"), np.cumsum(sizes)[:-1]):
        if len(members) > 1:
            found = point_set.space.take(members).nearest(min(k, len(members) - 1))
            sources.append(np.repeat(members, found.k))
            targets.append(members[found.indices.ravel()])
            squared.append(found.squared_distances.ravel())
    return Graph.of_edges(
        point_set.n, np.concatenate(sources), np.concatenate(targets), np.concatenate(squared)
    )


@stage("class graph")
def within_classes(point_set: PointSet, graph: Graph, class_of: Integers) -> Graph:
    graph = graph.only(class_of[graph.sources] == class_of[graph.targets])
    if not len(graph.targets):
        raise DataError(
            "No two rows of one class are joined. Widen the radius, or turn supervision off."
        )
    return graph


def _size_notes(sizes: Integers, k: int) -> list[str]:
    notes = []
    if small := int(((sizes > 1) & (sizes <= k)).sum()):
        notes.append(
            f"{counted(small, 'class has', 'classes have')} too few members for k={k}. "
            "There, each point's neighbours are all the rest of its class."
        )
    if single := int((sizes == 1).sum()):
        notes.append(
            f"{counted(single, 'class has', 'classes have')} one member. Such a point has no "
            "neighbour, and counts only towards the variance of the data."
        )
    return [remark("small classes", note) for note in notes]
