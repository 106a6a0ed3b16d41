"""A sweep for the browser: every frame at once, so that the slider needs no server."""

from dataclasses import asdict
from typing import Any

import numpy as np

from manifold_core.analysis.sweep import Frame, Sweep, Track
from manifold_core.analysis.sweep.diagnosis import diagnose
from manifold_core.arrays import Floats
from manifold_core.pipeline import Prepared
from manifold_core.ui.figures import captions, scene, theme
from manifold_core.ui.figures.colouring import LOCAL_ERROR, colouring, error_colouring
from manifold_core.ui.figures.framing import at_the_edge
from manifold_core.ui.figures.sweep.curves import FAULT_COLOURS, leading_curve, other_curves

_MAX_DRAWN_JUMPS = 1500
_FIXED_POINT = 8000
"""Frames travel as 16-bit numbers: this many steps from the centre to the edge of the view."""


def scrubber(prepared: Prepared, sweep: Sweep, colour_by: str | None = None) -> dict[str, Any]:
    """What assets/scrubber.js shows."""
    rows, point_set = sweep.rows, prepared.point_set()
    graph = point_set.neighbours(sweep.ks[-1]).graph()
    own = colouring(prepared.dataset, colour_by)
    errors = error_colouring(np.zeros(len(prepared.X))) if colour_by == LOCAL_ERROR else None
    return {
        "points": scene.shared_points(prepared, rows, errors or own),
        "input": scene.input_panel(prepared, rows),
        "ks": sweep.ks,
        "tracks": [
            track_frames(i, track, sweep.ks, bool(errors)) for i, track in enumerate(sweep.tracks)
        ],
        "graph": scene.neighbour_lists(graph, point_set.in_table.point_of, rows, ranked=True),
        "jumps": _jumps(sweep, len(prepared.X)),
        "faultColours": FAULT_COLOURS,
        **assessment(sweep),
    }


def assessment(sweep: Sweep) -> dict[str, Any]:
    """A diagnosis for each k, and the curves."""
    return {
        "diagnoses": [asdict(diagnose(sweep, place)) for place in range(len(sweep.ks))],
        "curve": leading_curve(sweep),
        "otherCurves": other_curves(sweep),
    }


def pictures(track: Track) -> list[Floats | None]:
    """Each frame's first two axes, centred and scaled so that all in view fill the same box."""
    boxed: list[Floats | None] = []
    for frame in track.frames:
        if not isinstance(frame, Frame):
            boxed.append(None)
            continue
        shown = scene.jitter(frame.coordinates[:, :2])
        framed = shown[~at_the_edge(shown, track.far)]
        low, high = framed.min(axis=0), framed.max(axis=0)
        half = np.where(high > low, high - low, 1) / 2
        same_scale = frame.coordinates.shape[1] > 1 and (
            track.settings.true_proportions or half.max() < 2 * half.min()
        )
        boxed.append((shown - (low + high) / 2) / (half.max() if same_scale else half))
    return boxed


def track_frames(place: int, track: Track, ks: list[int], with_errors: bool) -> dict[str, Any]:
    """One method's panel, and what changes in it from one k to the next."""
    name = track.settings.title
    second = f"{name} 2, aligned" if track.settings.n_components > 1 else "Random jitter"
    frames: list[dict[str, Any]] = []
    for k, frame, picture in zip(ks, track.frames, pictures(track), strict=True):
        if isinstance(frame, str) or picture is None:
            frames.append({"title": f"{name}, k={k}", "message": frame})
            continue
        steps = np.round(np.clip(picture, -4, 4) * _FIXED_POINT)
        marks = scene.panel("", "", steps, ["", ""], far=track.far) if track.far.any() else {}
        frames.append(
            {
                **{key: marks[key] for key in ("far", "beyond") if key in marks},
                "title": f"{name}, k={k}"
                + (f", in {frame.pieces:,} pieces" if frame.pieces > 1 else ""),
                "subtitle": captions.score(frame.scores),
                "coordinates": [theme.packed(column, "i2") for column in steps.T],
                "counted": theme.packed(np.packbits(frame.counted), "u1"),
                "errors": error_colouring(frame.local_error).of_points(np.arange(len(picture)))
                if with_errors
                else None,
            }
        )
    # Far points wait in a wider margin.
    edge = (1.24 if track.far.any() else 1.08) * _FIXED_POINT
    panel = {
        "key": f"panel-{place + 1}",
        "title": name,
        "axes": [f"{name} 1, aligned", second],
        "ranges": [[-edge, edge]] * 2,
        "equal": True,
        "unitless": True,
        "pictures": True,
        "view": f"sweep {name}",
    }
    return {"panel": panel, "frames": frames}


def _jumps(sweep: Sweep, n: int) -> dict[str, Any] | None:
    """The first jumps to appear among the drawn points, and how many of them each frame has."""
    pairs = scene.drawn_index(np.arange(n), sweep.rows)[sweep.jumps.pairs]
    drawn = np.flatnonzero((pairs >= 0).all(axis=1))[:_MAX_DRAWN_JUMPS]
    name = "Edge between folds" + ("" if sweep.jumps.exact else " (estimated)")
    counts = np.searchsorted(sweep.jumps.from_k[drawn], sweep.ks, side="right")
    if not counts[-1]:
        return None
    frames = [scene.edge_set(name, pairs[drawn[:count]], theme.RED) for count in counts]
    return {
        "pairs": frames[-1]["pairs"],
        "frames": [
            edges | {"pairs": None, "count": count}
            for edges, count in zip(frames, counts.tolist(), strict=True)
        ],
    }
