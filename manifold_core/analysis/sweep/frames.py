"""A range of k for several methods: aligned frames, their scores, and the graph's faults."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from manifold_core.analysis.sweep.choice import Choice, choose_k
from manifold_core.analysis.sweep.series import fit_series, on_plain_graph
from manifold_core.arrays import Floats, Integers, Mask, seeded_sample
from manifold_core.errors import LabError, SettingError
from manifold_core.notes import remark, warning
from manifold_core.parameters import MAX_AXES
from manifold_core.pipeline import Prepared, Result, Settings, cached
from manifold_core.scores.align import mirroring, procrustes
from manifold_core.scores.assess import Scores
from manifold_core.scores.folds import estimated_short_circuits, true_short_circuits
from manifold_core.scores.quality import SCORED_NEIGHBOURS
from manifold_core.scores.sheet import Shape, shape_of, sheet_of

DEFAULT_KS = range(4, 41)
MAX_FRAME_POINTS = 5000
LEADING = 3


@dataclass(frozen=True)
class Frame:
    coordinates: Floats
    """Of the sweep's `rows`."""
    scores: Scores
    eigenvalues: Floats
    local_error: Floats
    counted: Mask
    """Which of those rows the verdict's sentence counts."""
    pieces: int
    """How many pieces were embedded separately."""
    change: float | None = None
    """From the frame before: 0 for the same shape, 1 for an unrelated one."""


@dataclass(frozen=True)
class Track:
    """One method's frames, with the reason in place of any that failed."""

    settings: Settings
    frames: list[Frame | str]
    far: Mask
    """Which of the frames' rows lie far from the others."""
    good: list[int]
    """The values of k whose pictures have no fault."""
    choice: Choice | None
    """The k to suggest. None if no k gave a frame."""

    @property
    def minds_groups(self) -> bool:
        """Whether the method rebuilds each point from its own neighbours, with free coordinates."""
        method = self.settings.method_info
        return method.free and method.reads("reg")


@dataclass(frozen=True)
class Jumps:
    """Edges between folds: pairs of rows, and the k from which each is in the graph."""

    pairs: Integers
    from_k: Integers
    exact: bool

    def count(self, k: int) -> int:
        return int(np.searchsorted(self.from_k, k, side="right"))


@dataclass(frozen=True)
class Sweep:
    ks: list[int]
    rows: Integers
    """The rows that frames keep: all, or a seeded sample with the far ones."""
    tracks: list[Track]
    pieces: list[int]
    groups: list[int]
    jumps: Jumps
    notes: list[str]
    shape: Shape
    """Folds are estimated only on a sheet."""

    def mirrored(self, method: str, axes: Sequence[int]) -> "Sweep":
        """With these axes, counted from 1, mirrored in every frame of one method."""

        def mirror(track: Track) -> Track:
            signs = mirroring(axes, track.settings.n_components)
            frames = [
                one if isinstance(one, str) else replace(one, coordinates=one.coordinates * signs)
                for one in track.frames
            ]
            return replace(track, frames=frames)

        tracks = [mirror(one) if one.settings.method == method else one for one in self.tracks]
        return replace(self, tracks=tracks)


def sweep(
    prepared: Prepared, methods: Sequence[Any], ks: Sequence[int] = DEFAULT_KS, axes: int = LEADING
) -> Sweep:
    """Fit and score each method at each k, from one neighbour search.

    Parameters
    ----------
    prepared : the data, from `prepare`.
    methods : each a `Settings`, a key or an estimator. Spread, supervision and a radius are set
        aside, with a warning in the result's `notes`.
    ks : the values of k. Those that the data do not allow are dropped.
    axes : how many eigenvalues to solve for.

    Examples
    --------
    >>> from manifold_core.pipeline import prepare
    >>> X = np.random.default_rng(0).uniform(size=(60, 2))
    >>> sweep(prepare(X), ["lpp"], range(8, 11)).tracks[0].good
    [8, 9, 10]
    """
    methods = list(map(Settings.of, methods))
    if len({one.metric for one in methods}) != 1:
        raise SettingError("A sweep needs at least one method, and one metric for all of them.")
    prepared = prepared.measured(methods[0].metric)
    prepared = replace(prepared, sample=prepared.sample or 0)
    point_set = prepared.point_set()
    usable = sorted({k for k in ks if 1 <= k < point_set.n})
    if not usable:
        raise SettingError(
            f"k must be between 1 and {point_set.n - 1:,} for {point_set.n:,} distinct rows."
        )
    starts = tuple(replace(on_plain_graph(settings), n_neighbors=0) for settings in methods)
    swept = _sweep(prepared, starts, tuple(usable), axes)
    notes = set_aside(methods)
    return replace(swept, notes=[*notes, *swept.notes]) if notes else swept


def set_aside(methods: Sequence[Settings]) -> list[str]:
    """A warning that names the settings which are in force, and which a sweep does not use."""
    in_force = {
        "Spread": any(one.spreads for one in methods),
        "supervision": any(one.supervised for one in methods),
        "the radius": any(one.parameters().get("radius") for one in methods),
    }
    names = " or ".join(name for name in in_force if in_force[name])
    said = f"These are the methods' own pictures at each k, without {names}."
    return [warning("set aside", said)] if names else []


@cached("sweep")
def _sweep(
    prepared: Prepared, starts: tuple[Settings, ...], ks: tuple[int, ...], axes: int
) -> Sweep:
    point_set, usable = prepared.point_set(), list(ks)
    far = prepared.rows().far
    far_rows = np.flatnonzero(far)[seeded_sample(int(far.sum()), MAX_FRAME_POINTS // 10)]
    rows = np.union1d(seeded_sample(prepared.n_rows, MAX_FRAME_POINTS), far_rows)
    series = [replace(settings, n_neighbors=k) for k in usable for settings in starts]
    point_set.neighbours(usable[-1])  # The widest search first, so that it is the only one.
    fitted = fit_series(prepared, series, partial(_frame, rows), "Fitting each k", axes)
    tracks = [
        _track(prepared, one, usable, fitted[i :: len(starts)], far[rows])
        for i, one in enumerate(starts)
    ]
    pieces, groups = zip(
        *((found.pieces, found.groups) for found in map(point_set.structure, usable)),
        strict=True,
    )
    said = f"A seeded sample of {point_set.n:,} rows was fitted, and the others were placed."
    notes: list[str] = [remark("sample", said)] if point_set.whole else []
    jumps = find_jumps(prepared, usable[-1])
    return Sweep(usable, rows, tracks, [*pieces], [*groups], jumps, notes, shape_of(point_set))


def _frame(rows: Integers, result: Result) -> Frame:
    values, worst = result.eigenvalues, result.scores.verdict.worst
    return Frame(
        result.coordinates[rows],
        result.scores,
        np.empty(0) if values is None else values[: MAX_AXES + 1],
        result.local_error[rows].astype(np.float32),
        np.isin(rows, worst.rows if worst else []),
        1 if result.pieces is None else int(result.pieces.max()) + 1,
    )


def _track(
    prepared: Prepared,
    settings: Settings,
    ks: list[int],
    fitted: Sequence[Frame | LabError],
    far: Mask,
) -> Track:
    scores = {k: one.scores for k, one in zip(ks, fitted, strict=True) if isinstance(one, Frame)}
    good = [k for k in scores if scores[k].verdict.good]
    return Track(settings, _aligned(fitted, ~far), far, good, choose_k(prepared, settings, scores))


def _aligned(fitted: Sequence[Frame | LabError], ordinary: Mask) -> list[Frame | str]:
    """Turn each frame's first two axes onto its neighbour's, outwards from the best frame.

    Only the `ordinary` rows have a say, since a far one would outweigh them all.
    """
    frames = {i: frame for i, frame in enumerate(fitted) if isinstance(frame, Frame)}
    order = list(frames)
    for before, after in pairwise(order):
        change = procrustes(*(frames[i].coordinates[ordinary] for i in (after, before)))[1]
        frames[after] = replace(frames[after], change=change)
    best = max(range(len(order)), key=lambda place: frames[order[place]].scores.recall, default=0)
    for chain in order[best:], order[best::-1]:
        for guide, turned in pairwise(chain):
            coordinates = frames[turned].coordinates.copy()
            shown = coordinates[:, :2]
            shown[:] = (
                shown @ procrustes(shown[ordinary], frames[guide].coordinates[ordinary, :2])[0]
            )
            frames[turned] = replace(frames[turned], coordinates=coordinates)
    return [frames[i] if i in frames else str(frame) for i, frame in enumerate(fitted)]


def find_jumps(prepared: Prepared, k: int) -> Jumps:
    point_set, dataset = prepared.point_set(), prepared.dataset
    rows = point_set.in_table.rows
    neighbours = point_set.neighbours(min(max(k, SCORED_NEIGHBOURS + 2), point_set.n - 1))
    truth = dataset.truth if dataset.intrinsic is None else dataset.intrinsic
    if truth is None and sheet_of(point_set) is None:
        jumps = np.zeros(neighbours.indices.shape, dtype=bool)
    elif truth is None:
        jumps = estimated_short_circuits(neighbours)
    else:
        # Lengths are taken before preparation, in the units of the true coordinates.
        jumps = true_short_circuits(neighbours.indices, dataset.X[rows], truth[rows])
    rank, source = np.nonzero(jumps[:, :k].T)
    pairs = np.sort(np.column_stack([source, neighbours.indices[source, rank]]), axis=1)
    first = np.sort(np.unique(pairs, axis=0, return_index=True)[1])
    return Jumps(rows[pairs[first]], rank[first] + 1, exact=truth is not None)
