"""Fits for a page's panels, each turned to agree with the picture before it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from manifold_core.analysis.sweep import Sweep
from manifold_core.arrays import Floats, seeded_sample
from manifold_core.errors import LabError
from manifold_core.parameters import PARAMETERS
from manifold_core.pipeline import Prepared, Result, Settings
from manifold_core.scores.align import mirroring, sign_flips
from manifold_core.ui.figures.colouring import LOCAL_ERROR
from manifold_core.ui.link import VERSION_1_SIGNS, VERSION_1_SWEEP
from manifold_core.ui.old_links import version_1_signs, version_1_sweep
from manifold_core.ui.server.scored import scored_fit
from pages.widgets.shell import messages, state, work

DRAGGED = {
    str(one.link): one
    for one in PARAMETERS.values()
    if one.link and one.place != "apart" and one.kind in (int, float) and one.name != "spread"
}
"""By their names in links, the parameters that the pictures follow during a drag."""
_GUIDING_ROWS = 2000


@dataclass(frozen=True)
class Fit:
    """One panel's result, or the reason why it has none."""

    key: str
    name: str
    settings: Settings
    result: Result | None = None
    problem: str = ""
    panel: int | None = None
    """Its number on Compare."""


class _Picture(NamedTuple):
    settings: Settings
    points: Floats


class Orientation:
    """Which way round a visitor's pictures lie. The page and the frames of its drags share it."""

    def __init__(self, subject: object, pictures: dict[int | None, _Picture]) -> None:
        self.subject, self.pictures = subject, pictures
        # The browser remembers frames, so the same settings must get the same signs again.
        self._signs: dict[tuple[int | None, Settings], Floats] = {}

    def signs(
        self,
        result: Result,
        panel: int | None,
        flipped: Sequence[int] = (),
        *,
        version_1: bool = False,
    ) -> Floats:
        """Those that agree with the picture before, or else mirror a link's `flipped` axes."""
        some = seeded_sample(len(result.coordinates), _GUIDING_ROWS)
        shown, settings = result.coordinates[some], result.settings
        # A new noise level moves the same points, so the picture before is still a guide.
        guides = {at: one for at, one in [*self.pictures.items()] if len(one.points) == len(shown)}
        own = guides.pop(panel, None)
        twins = [
            one
            for at, one in guides.items()
            if panel and at and one.settings.method == settings.method
        ]
        # A picture that changes follows the same method in another panel, unless a link says how.
        stays = own.settings == settings if own else bool(flipped)
        if guide := own if stays or not twins else twins[0]:
            signs = sign_flips(shown, guide.points)
        else:
            signs = mirroring(flipped, shown.shape[1])
            if version_1:
                signs *= work.run(version_1_signs, result, cost=work.Cost(len(shown) * 1e-3))
        signs = self._signs.setdefault((panel, settings), signs)
        self.pictures[panel] = _Picture(settings, shown * signs)
        return signs


def orientation(prepared: Prepared) -> Orientation:
    """The same object for as long as the data and all but the dragged settings stay the same."""
    changing = (*DRAGGED, "flip")
    fixed = {
        name: one for name, one in state.values().items() if name.rstrip("_1234") not in changing
    }
    held: Orientation | None = state.recall("orientation")
    if held is None or held.subject != (prepared, fixed):
        held = Orientation((prepared, fixed), held.pictures if held else {})
        state.remember("orientation", held)
    return held


def forget_pictures() -> None:
    """The next pictures are not turned to agree with those before."""
    state.remember("orientation", None)


def fit(prepared: Prepared, settings: Settings, panel: int | None = None) -> Fit:
    """A scored fit. Its signs go into the link, so that it reopens the same way round."""
    # A quick fit is scored after its picture has been sent.
    scores = () if work.follows(prepared, [settings]) else ("scores",)
    request = (prepared, settings, (*scores, *_colour_measures(state.get("colour"))))
    # One that failed is remembered too, or every click would start it again.
    found = state.remembered(f"fit {panel}", request, lambda: _attempt(*request, panel))
    if found.result is None:
        return found
    flipped = state.get(state.name_of("flip", panel)) or ()
    old = settings.method == "mlle" and bool(state.values().get(VERSION_1_SIGNS))
    signs = orientation(prepared).signs(found.result, panel, flipped, version_1=old)
    state.put(panel, flip=_mirrored_axes(signs))
    return replace(found, result=found.result.flipped(signs))


def frame(
    prepared: Prepared, settings: Settings, panel: int | None, colour: str, turning: Orientation
) -> Fit:
    """The same fit for a drag. It has only what its picture needs, and reads no state."""
    found = _attempt(prepared, settings, _colour_measures(colour), panel)
    if found.result is None:
        return found
    return replace(found, result=found.result.flipped(turning.signs(found.result, panel)))


def _colour_measures(colour: str | None) -> tuple[str, ...]:
    return ("local_error",) if colour == LOCAL_ERROR else ()


def _attempt(
    prepared: Prepared, settings: Settings, measures: tuple[str, ...], panel: int | None
) -> Fit:
    key = "embedding" if panel is None else f"panel-{panel}"
    blank = Fit(key, settings.title, settings, panel=panel)
    if settings.method_info.needs_labels and prepared.dataset.labels is None:
        name = settings.method_info.name
        return replace(blank, problem=f"{name} needs class labels, and these data have none.")
    try:
        cost = work.cost(prepared, [settings])
        return replace(blank, result=work.run(scored_fit, prepared, settings, measures, cost=cost))
    except LabError as error:
        return replace(blank, problem=str(error))
    except MemoryError:
        return replace(blank, problem=messages.OUT_OF_MEMORY)


def oriented(prepared: Prepared, swept: Sweep) -> Sweep:
    """With Modified LLE's frames the way round that the link has them."""
    if VERSION_1_SWEEP in state.values():
        cost = work.Cost(len(swept.rows) * 1e-3)
        state.put(sweep_flip=_mirrored_axes(work.run(version_1_sweep, prepared, swept, cost=cost)))
        del state.values()[VERSION_1_SWEEP]
    return swept.mirrored("mlle", state.get("sweep_flip"))


def _mirrored_axes(signs: Floats) -> tuple[int, ...] | None:
    return tuple((np.flatnonzero(signs < 0) + 1).tolist()) or None
