"""The settings beside k that a saved sweep lets its reader change, and the sweeps behind them."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from manifold_core.analysis.sweep import MAX_FRAME_POINTS, Frame, Sweep, Track, sweep
from manifold_core.cache import StageCache
from manifold_core.notes import Note, remark
from manifold_core.parameters import MAX_AXES, PARAMETERS
from manifold_core.pipeline import Prepared, Settings
from manifold_core.scores.align import procrustes
from manifold_core.ui.figures.colouring import LOCAL_ERROR

# In the order in which they are kept when there is no room for all.
_REGULARISATIONS = (1e-3, 0.1, 1e-5, 1e-2, 1e-4, 1.0)
# Plotly and the rest take about 3 MB more.
_FRAME_BYTES = 9_000_000
_SPECTRUM_BYTES = 1500
_CACHE_BYTES = 100_000_000


@dataclass(frozen=True)
class Choices:
    values: dict[str, list[Any]]
    """For each parameter, the values that are offered."""
    notes: list[Note]

    def settings(self, start: Settings) -> list[Settings]:
        """One for each combination of the values. What the method does not read stays."""
        read = start.method_info.parameters
        return [
            replace(start, **{n: v for n, v in zip(self.values, values, strict=True) if n in read})
            for values in product(*self.values.values())
        ]

    def series(self, base: Sweep) -> list[Settings]:
        """Each method at each combination that changes it."""
        return [
            *dict.fromkeys(one for track in base.tracks for one in self.settings(track.settings))
        ]


@dataclass(frozen=True)
class Variants:
    choices: Choices
    sweeps: list[Sweep]
    """One for each combination of the choices."""


def starting_value(base: Sweep, name: str) -> Any:
    """That of the methods that read it; None if none does, or if they differ."""
    methods = [track.settings for track in base.tracks]
    found = {getattr(one, name) for one in methods if name in one.method_info.parameters}
    return found.pop() if len(found) == 1 else None


def choices_for(prepared: Prepared, base: Sweep, colour_by: str | None = None) -> Choices:
    """As many as keep the file within about 15 MB."""
    reg, weight = starting_value(base, "reg"), starting_value(base, "weight")
    if reg is None and weight is None:
        return Choices({}, [])
    if prepared.point_set().n > MAX_FRAME_POINTS:
        slow = f"Only k can be changed, since over {MAX_FRAME_POINTS:,} rows were fitted."
        return Choices({}, [remark("choices", slow)])
    # Base 64 takes four bytes for three.
    track_bytes = len(base.ks) * (
        len(base.rows) * (13 if colour_by == LOCAL_ERROR else 4) * 4 / 3 + _SPECTRUM_BYTES
    )
    regs = [*dict.fromkeys([reg, *_REGULARISATIONS])]
    for count in range(len(regs), 0, -1):
        offered = {"reg": sorted(regs[:count])} if reg is not None and count > 1 else {}
        offered |= {"weight": [*PARAMETERS["weight"].choices]} if weight else {}
        if len(Choices(offered, []).series(base)) * track_bytes <= _FRAME_BYTES:
            fewer = (
                "To keep this file small, it has fewer settings than one with a shorter range of k."
            )
            return Choices(offered, [remark("choices", fewer)] if count < len(regs) else [])
    large = "To keep this file small, only k can be changed. A shorter range of k makes room."
    return Choices({}, [remark("choices", large)])


def variants_of(prepared: Prepared, base: Sweep, choices: Choices) -> Variants:
    """The sweeps have whole spectra, and are turned the way that `base` is."""
    if not choices.values:
        return Variants(choices, [base])
    series = choices.series(base)
    # The shared cache would serve its shorter spectra, and so many fits would crowd it.
    apart = replace(prepared, cache=StageCache(_CACHE_BYTES))
    tracks = dict(zip(series, sweep(apart, series, base.ks, MAX_AXES).tracks, strict=True))
    columns = [
        [_turned(tracks[one], guide) for one in choices.settings(guide.settings)]
        for guide in base.tracks
    ]
    rows = zip(*columns, strict=True)
    return Variants(choices, [replace(base, tracks=[*row]) for row in rows])


def _turned(track: Track, guide: Track) -> Track:
    """One turn serves all frames, so that they stay aligned with each other."""
    pairs = [
        [frame.coordinates[:, :2] / (frame.coordinates[:, :2].std() or 1) for frame in (own, other)]
        for own, other in zip(track.frames, guide.frames, strict=True)
        if isinstance(own, Frame) and isinstance(other, Frame)
    ]
    if not pairs:
        return track
    turn = procrustes(*map(np.vstack, zip(*pairs, strict=True)))[0]

    def turned(frame: Frame) -> Frame:
        shown, rest = np.hsplit(frame.coordinates, [2])
        return replace(frame, coordinates=np.hstack([shown @ turn, rest]))

    return replace(track, frames=[turned(f) if isinstance(f, Frame) else f for f in track.frames])
