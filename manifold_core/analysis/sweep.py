"""A range of k for several methods: aligned frames, their scores, and the graph's faults."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np

from manifold_core.analysis.judgement import Judgement, Standard, standard_of
from manifold_core.analysis.jumps import Jumps, find_jumps
from manifold_core.analysis.series import fit_series, on_plain_graph
from manifold_core.arrays import Floats, Integers, seeded_sample
from manifold_core.errors import LabError, SettingError
from manifold_core.notes import remark
from manifold_core.parameters import MAX_AXES
from manifold_core.pipeline import Prepared, Result, Settings, cached
from manifold_core.scores.align import mirroring, procrustes
from manifold_core.scores.assess import Scores
from manifold_core.scores.sheet import sheet_of

DEFAULT_KS = range(4, 41)
MAX_FRAME_POINTS = 5000
LEADING = 3


@dataclass(frozen=True)
class Frame:
    coordinates: Floats
    """Of the sweep's `rows`."""
    scores: Scores
    judgement: Judgement
    eigenvalues: Floats
    local_error: Floats
    pieces: int
    """How many pieces were embedded separately."""
    change: float | None = None
    """From the frame before: 0 for the same shape, 1 for an unrelated one."""


@dataclass(frozen=True)
class Track:
    """One method's frames, with the reason in place of any that failed."""

    settings: Settings
    frames: list[Frame | str]
    judgements: dict[int, Judgement]
    """For each k that gave a frame."""
    standard: Standard

    @cached_property
    def good(self) -> list[int]:
        """The values of k that the adviser calls good, the best first."""
        return self.standard.good(self.judgements)

    @property
    def minds_groups(self) -> bool:
        """Whether the method rebuilds each point from its own neighbours, with free coordinates."""
        method = self.settings.method_info
        return method.free and method.reads("reg")


@dataclass(frozen=True)
class Sweep:
    ks: list[int]
    rows: Integers
    """The rows that frames keep: all, or a seeded sample."""
    tracks: list[Track]
    pieces: list[int]
    groups: list[int]
    jumps: Jumps
    notes: list[str]
    sheet: bool
    """Whether the data look like a curve or a surface. Folds are estimated only if they do."""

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
    """Fit each method at each k that the data allow, solving for `axes` eigenvalues.

    A method is a `Settings`, a key or an estimator.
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

    return _sweep(prepared, starts, tuple(usable), axes)


@cached("sweep")
def _sweep(
    prepared: Prepared, starts: tuple[Settings, ...], ks: tuple[int, ...], axes: int
) -> Sweep:
    point_set, usable = prepared.point_set(), list(ks)
    rows = seeded_sample(prepared.n_rows, MAX_FRAME_POINTS)
    series = [replace(settings, n_neighbors=k) for k in usable for settings in starts]
    point_set.neighbours(usable[-1])  # The widest search first, so that it is the only one.
    standards = {one.n_components: standard_of(prepared, one.n_components) for one in starts}
    measure = partial(_frame, rows, standards)
    fitted = fit_series(prepared, series, measure, "Fitting each k", axes)
    tracks = [
        _track(one, usable, fitted[i :: len(starts)], standards[one.n_components])
        for i, one in enumerate(starts)
    ]
    pieces, groups = zip(
        *((found.pieces, found.groups) for found in map(point_set.structure, usable)),
        strict=True,
    )
    said = f"A seeded sample of {point_set.n:,} rows was fitted, and the others were placed."
    notes: list[str] = [remark("sample", said)] if point_set.whole else []
    jumps, sheet = find_jumps(prepared, usable[-1]), sheet_of(point_set) is not None
    return Sweep(usable, rows, tracks, [*pieces], [*groups], jumps, notes, sheet)


def _frame(rows: Integers, standards: dict[int, Standard], result: Result) -> Frame:
    values = result.eigenvalues
    return Frame(
        result.coordinates[rows],
        result.scores,
        standards[result.settings.n_components].judge(result),
        np.empty(0) if values is None else values[: MAX_AXES + 1],
        result.local_error[rows].astype(np.float32),
        1 if result.pieces is None else int(result.pieces.max()) + 1,
    )


def _track(
    settings: Settings, ks: list[int], fitted: Sequence[Frame | LabError], standard: Standard
) -> Track:
    judgements = {
        k: frame.judgement for k, frame in zip(ks, fitted, strict=True) if isinstance(frame, Frame)
    }
    return Track(settings, _aligned(fitted), judgements, standard)


def _aligned(fitted: Sequence[Frame | LabError]) -> list[Frame | str]:
    """Turn each frame's first two axes onto its neighbour's, outwards from the best frame."""
    frames = {i: frame for i, frame in enumerate(fitted) if isinstance(frame, Frame)}
    order = list(frames)
    for before, after in pairwise(order):
        change = procrustes(frames[after].coordinates, frames[before].coordinates)[1]
        frames[after] = replace(frames[after], change=change)
    best = max(range(len(order)), key=lambda place: frames[order[place]].scores.recall, default=0)
    for chain in order[best:], order[best::-1]:
        for guide, turned in pairwise(chain):
            coordinates = frames[turned].coordinates.copy()
            shown = coordinates[:, :2]
            shown[:] = shown @ procrustes(shown, frames[guide].coordinates[:, :2])[0]
            frames[turned] = replace(frames[turned], coordinates=coordinates)
    return [frames[i] if i in frames else str(frame) for i, frame in enumerate(fitted)]
