"""Which rows of a table are fitted, and what becomes of the others.

Distance cannot tell a fault in the data from a discovery, so far rows are never hidden. A far
group that is large enough to supply its own neighbours is fitted like any other rows, and is a
piece of the graph. A smaller one would hang on the rest by long edges, so it is set apart. Only
rows that hold a code for "missing" are taken for a fault, and left out.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from manifold_core.arrays import Floats, Integers, Mask, scattered, seeded_sample
from manifold_core.graph.distinct import Distinct
from manifold_core.graph.edges import find_pieces, largest_first
from manifold_core.graph.point_set import PointSet, stage
from manifold_core.graph.search import Neighbours
from manifold_core.graph.spaces import Space
from manifold_core.notes import remark, warning
from manifold_core.wording import counted, joined

# Far and coded rows are a minority. Beyond this share, they are what the data are like.
_MINORITY = 0.25
# With fewer rows than these, nothing shows what an ordinary gap is, so no row is far or coded.
_FEWEST_ROWS = 10
# This is the default k, so that an ordinary fit needs no second look at its graph.
_NEIGHBOURS = 12
# A method that needs no neighbour search of its own looks for far groups in a sample of this size.
_SURVEYED = 2000
# The data's radius comes from this quantile of the distances within this many pairs of points. A
# higher quantile would reach the pairs that include a far point.
_PAIRS, _WIDE_PAIR = 200, 0.7
# Quick first checks look at this many rows: for far rows outside a sample, and for codes.
_FIRST_REFERENCES, _PROBES = 32, 21
# A code lies more than this many times the range of its column's other values away from them. The
# column needs a few other values, or a rare category could be taken for a code.
_CODE_GAP, _FEWEST_OTHER_VALUES = 4.0, 3
_NAMED_ROWS = 10


@dataclass(frozen=True)
class Scale:
    """The two lengths by which a gap in some data is judged."""

    spacing: float
    """Three points in four have their neighbours within this distance."""
    radius: float
    """The typical distance of a point from the centre of its piece."""

    def far_gap(self, size: Any = np.inf) -> Any:
        """The gap beyond which a group of this size is far. Every test for far rows uses it.

        The gap must be wide compared with both a neighbourhood and the whole data. By chance, one
        row is isolated in a tail more often than several are, so a small group needs a wider gap.
        """
        return np.maximum(self.spacing * (1.4 + 1.1 / size), self.radius * (0.5 + 1.5 / size))


@dataclass(frozen=True)
class Rows:
    """What a fit did with each row of its table. Each array has an entry for every row."""

    fitted: Distinct
    """The point that stands for each row in the fit, or -1 for a row that was put back after it."""
    distinct: Distinct
    """The copies and near copies."""
    codes: Floats
    """The code for "missing" that a row holds, or 0."""
    far_group: Integers
    """The far group that a row belongs to, or -1. Rows with a code are the last group."""
    apart: Mask
    """The far rows that were not fitted: those with a code, and those of a small group."""
    unlabelled: int
    """How many rows a supervised fit could not use."""
    sample: int
    """How many points the sample held, or 0 if none was drawn."""
    scale: Scale

    @property
    def far(self) -> Mask:
        return self.far_group >= 0

    @property
    def left_out(self) -> Mask:
        """The rows that were not fitted because they hold a code."""
        return self.apart & (self.codes != 0)

    def groups(self, among: Mask) -> list[Integers]:
        """The rows of each far group that lies `among` these rows."""
        rows = np.flatnonzero(among & self.far)
        rows = rows[np.argsort(self.far_group[rows], kind="stable")]
        starts = np.flatnonzero(np.diff(self.far_group[rows])) + 1
        return np.split(rows, starts) if len(rows) else []


def choose_rows(
    point_set: PointSet,
    k: int = _NEIGHBOURS,
    *,
    searches: bool = False,
    repair: bool = True,
    linear: bool = False,
    unlabelled: Mask | None = None,
) -> tuple[Rows, PointSet]:
    """Decide what becomes of each row of a table or its sample, and give the points to fit.

    `searches` says that the fit will search all its points for k neighbours, so the same search
    can show the far groups. Without `repair`, far rows are found and still fitted. A `linear`
    map takes no harm from a few long edges, so it learns from any group of more than k rows.
    """
    whole = point_set.whole or point_set
    codes = _codes(whole)
    coded, is_sample = codes != 0, point_set.whole is not None
    candidates = _with_unreached(point_set, coded, k) if is_sample else point_set
    surveyed = candidates
    if not searches and candidates.n > _SURVEYED:
        surveyed = _with_unreached(candidates.sampled(_SURVEYED), coded, k)
    surveyed = surveyed.without(coded)
    far_group, apart, scale = _far_rows(surveyed, k, linear)
    if surveyed.n < whole.n and (far := far_group >= 0).any():
        # A far row that was not looked at goes with the nearest one that was.
        like = _nearest_far_row(surveyed.without(far), np.flatnonzero(far), float(scale.far_gap()))
        far_group, apart = far_group[like], apart[like]
    far_group[coded] = far_group.max() + 1
    apart = (apart | coded) & repair

    points = candidates.without(apart if unlabelled is None else apart | unlabelled)
    blanks = 0 if unlabelled is None else int(unlabelled.sum())
    sample = point_set.n if is_sample else 0
    rows = Rows(points.in_table, whole.distinct, codes, far_group, apart, blanks, sample, scale)
    return rows, points


def _with_unreached(sample: PointSet, coded: Mask, k: int) -> PointSet:
    """The sample, enlarged by rows that are too far from its points to be placed by them."""
    _, apart, scale = _far_rows(sample.without(coded), k)
    unreached = _unreached(sample.without(coded | apart), float(scale.far_gap()))
    unreached = unreached[~coded[unreached]]
    outside = sample.in_table.point_of < 0
    if not outside[unreached].any():
        return sample
    # The added rows must stay a minority, or they would no longer count as far.
    outside[unreached[seeded_sample(len(unreached), 1 + sample.n // 5)]] = False
    return (sample.whole or sample).without(outside)


def _nearest_far_row(bulk: PointSet, far: Integers, gap: float) -> Integers:
    """For each row of the table, the row whose far group it takes.

    That is the row itself, unless it lies over `gap` from the `bulk`, and nearer to a `far` row.
    """
    whole, beyond = bulk.whole or bulk, _unreached(bulk, gap)
    like = np.arange(whole.table.n)
    if len(beyond := np.setdiff1d(beyond, far)):
        found = whole.table.take(far).nearest_to(whole.X[beyond])
        near = found.squared_distances[:, 0] < gaps_to(bulk.space, whole.X[beyond]) ** 2
        like[beyond[near]] = far[found.indices[near, 0]]
    return like[whole.distinct.rows][whole.distinct.point_of]


@stage("unreached")
def _unreached(sample: PointSet, gap: float) -> Integers:
    """The distinct rows outside the sample that lie further than `gap` from all its points."""
    rows = (sample.whole or sample).distinct.rows
    rows = rows[sample.in_table.point_of[rows] < 0]
    # Nearly every row is within the gap of one of a few points, which spares most of the search.
    for space in sample.space.take(scattered(sample.n, _FIRST_REFERENCES)), sample.space:
        if len(rows):
            rows = rows[gaps_to(space, sample.table.points[rows]) > gap]
    return rows


def gaps_to(space: Space, X: Any) -> Floats:
    """The distance from each of some rows to the nearest point."""
    return np.sqrt(space.nearest_to(X).squared_distances[:, 0])


def _far_rows(point_set: PointSet, k: int, linear: bool = False) -> tuple[Integers, Mask, Scale]:
    """For each row of the table, its far group and whether that is too small to be fitted."""
    k, point_of = min(k, point_set.n - 1), point_set.in_table.point_of
    found = point_set.neighbours(min(max(k, _NEIGHBOURS), point_set.n - 1))
    group_of, scale = _far_groups(point_set)
    far = np.flatnonzero(group_of >= 0)
    if not len(far):
        return np.full(len(point_of), -1), np.zeros(len(point_of), dtype=bool), scale
    if linear:
        leaves = np.bincount(group_of[far])[group_of[far]] <= k
    else:
        leaves = (group_of[found.indices[far, :k]] != group_of[far, None]).any(axis=1)
    of_row = np.append(group_of, -1)[point_of]
    return of_row, np.isin(of_row, group_of[far[leaves]]), scale


@stage("far groups")
def _far_groups(point_set: PointSet) -> tuple[Integers, Scale]:
    """Each point's far group, numbered from the largest, or -1."""
    n, space = point_set.n, point_set.space
    k = int(np.clip(_MINORITY * n, 1, _NEIGHBOURS))
    found = point_set.neighbours(k)
    graph = found.graph()
    part_of = find_pieces(graph)
    group_of, scale = np.full(n, -1), _scale(space, found, part_of == 0)
    longest = scale.far_gap() ** 2
    if found.squared_distances[:, -1].max() > longest:
        part_of = find_pieces(graph.only(graph.squared_lengths <= longest))
    if n < _FEWEST_ROWS or not part_of.any():
        return group_of, scale

    # The bulk consists of the largest parts. It takes enough of them to hold most of the points,
    # and also every part that is comparable in size to the largest.
    sizes = np.bincount(part_of)
    is_bulk = (np.cumsum(sizes) - sizes < (1 - _MINORITY) * n) | (sizes > _MINORITY * sizes[0])
    loose = np.flatnonzero(~is_bulk[part_of])
    if not len(loose):
        return group_of, scale
    bulk = space.take(np.flatnonzero(is_bulk[part_of]))
    gaps = gaps_to(bulk, point_set.table.points[point_set.in_table.rows[loose]])
    groups = _nearer_each_other(space.take(loose), gaps)
    least = np.full(groups.max() + 1, np.inf)
    np.minimum.at(least, groups, gaps)
    is_far = (least > scale.far_gap(np.bincount(groups)))[groups]
    group_of[loose[is_far]] = largest_first(groups[is_far])
    return group_of, scale


def _scale(space: Space, found: Neighbours, in_main_piece: Mask) -> Scale:
    # Points are picked by their spacing, so that the order of the rows does not matter.
    order = np.argsort(found.squared_distances[:, -1])
    spacing = found.squared_distances[order[int((1 - _MINORITY) * (space.n - 1))], -1]
    order = order[in_main_piece[order]]
    steps = np.arange(_PAIRS)
    first, second = steps * len(order) // _PAIRS, (steps * 2**0.5 % 1 * len(order)).astype(int)
    squared = np.sort(space.between(order[first], order[second]))[int(_WIDE_PAIR * _PAIRS)]
    return Scale(float(spacing) ** 0.5, float(squared / 2) ** 0.5)


def _nearer_each_other(space: Space, gaps: Floats) -> Integers:
    """Groups of points that are nearer to each other than to the bulk, which is `gaps` away."""
    if space.n == 1:
        return np.zeros(1, dtype=int)
    graph = space.nearest(min(_NEIGHBOURS, space.n - 1)).graph()
    longest = np.minimum(gaps[graph.sources], gaps[graph.targets])
    return find_pieces(graph.only(graph.squared_lengths < longest**2))


def _codes(whole: PointSet) -> Floats:
    codes = _codes_in_table(whole) if whole.codes is None else whole.codes
    # Copies are treated alike, even if only the preparation has made a coded row equal to another.
    return codes[whole.distinct.rows][whole.distinct.point_of] if whole.distinct.repeats else codes


@stage("codes")
def _codes_in_table(whole: PointSet) -> Floats:
    X, distinct = whole.given, whole.distinct
    if whole.is_table:
        return np.zeros(len(X))
    # Near copies are made exact first, or a code would appear as two slightly different values.
    return find_codes(X[distinct.rows[distinct.point_of]] if distinct.near else X)


def find_codes(X: Floats) -> Floats:
    """For each row, the code for "missing" that it holds, such as -999, or else 0.

    A code is one identical value, not zero, far beyond all the others in its column. A single
    cell counts only if it is written in nines.

    >>> X = np.arange(40.0).reshape(20, 2)
    >>> X[[3, 7], 1] = -200
    >>> find_codes(X).nonzero()[0].tolist()
    [3, 7]
    """
    codes = np.zeros(X.shape[0])
    # In a sparse matrix, a blank is not stored at all.
    if len(codes) < _FEWEST_ROWS or not isinstance(X, np.ndarray):
        return codes
    # A few rows show how wide each column is, which rules out most columns without sorting them.
    some = np.sort(X[scattered(len(X), _PROBES)], axis=0)
    low, high = some[len(some) // 3], some[-1 - len(some) // 3]
    columns = X.T.copy() if X.shape[1] < 16 else X.T  # NumPy reduces short rows slowly.
    beyond = np.maximum(low - columns.min(axis=1), columns.max(axis=1) - high)
    # Columns of counts have small gaps in their tails, which do no harm among many columns. A gap
    # matters only if it is comparable to a typical row's distance from the centre, either in the
    # data's units or with the columns standardised.
    widths = high - low
    in_own_units = np.where(widths > 0, widths * 2 * np.count_nonzero(widths) ** 0.5, np.inf)
    harmful = np.minimum(np.linalg.norm(widths) / 2, in_own_units)
    for column in np.flatnonzero(beyond > np.maximum(2 * _CODE_GAP * widths, harmful)):
        values, counts = np.unique(columns[column], return_counts=True)
        for end, others in (0, values[1:]), (-1, values[:-1]):
            code = values[end]
            if len(others) < _FEWEST_OTHER_VALUES or code == 0 or counts[end] > _MINORITY * len(X):
                continue
            is_beyond = abs(code - others[end]) > max(_CODE_GAP * np.ptp(others), harmful[column])
            if is_beyond and (counts[end] > 1 or not f"{code:.7g}".strip("-9.")):
                codes[columns[column] == code] = code
    return codes if np.mean(codes != 0) <= _MINORITY else np.zeros(len(X))


def row_notes(rows: Rows, *, merges_copies: bool, fate: str) -> list[str]:
    """A sentence for each thing that was done. `fate` says how the method treats far rows."""
    notes: list[str] = []
    distinct = rows.distinct
    if merges_copies and distinct.repeats:
        text = f"{counted(distinct.repeats, 'row repeats', 'rows repeat')} an earlier row"
        if distinct.near:
            text += (
                f", exactly or as a near copy: within {distinct.tolerance:.2g}, which is far less "
                "than the usual distance between neighbours"
            )
        text += (
            f". The {len(distinct.rows):,} distinct rows were fitted, and copies share a position."
        )
        notes.append(remark("near copies" if distinct.near else "copies", text))
    if (coded := rows.codes != 0).any():
        values = " or ".join(f"{value:g}" for value in np.unique(rows.codes[coded])[:3])
        text = (
            f"{counted(int(coded.sum()), 'row holds', 'rows hold')} the value {values}, which may "
            f"stand for a missing one: {named_rows(np.flatnonzero(coded))}. "
        )
        if rows.left_out.any():
            text += "Such rows are left out of the fit, and their positions mean little."
        else:
            text += "Such rows may take an axis, and squeeze the others together."
        notes.append(warning("far rows", text))
    if (far := rows.far & ~coded).any():
        count = counted(int(far.sum()), "row lies", "rows lie")
        text = f"{count} far from all the others: {named_rows(np.flatnonzero(far))}. {fate}"
        notes.append(warning("far rows", text))
    if rows.unlabelled:
        count = counted(rows.unlabelled, "row has", "rows have")
        text = f"{count} no label. The fit learnt from the others, and then placed them."
        notes.append(remark("unlabelled", text))
    if rows.sample:
        text = f"A seeded sample of {rows.sample:,} of the {len(distinct.rows):,} distinct rows"
        if (added := len(rows.fitted.rows) - rows.sample) > 0:
            text += f", with {added:,} more that it did not reach,"
        notes.append(remark("sample", f"{text} was fitted, and the others were placed by it."))
    return notes


def named_rows(rows: Integers) -> str:
    """Such as "rows 2, 5 and 9", counted from 1."""
    named = joined(rows[:_NAMED_ROWS] + 1, more=len(rows) - _NAMED_ROWS)
    return f"row {named}" if len(rows) == 1 else f"rows {named}"
