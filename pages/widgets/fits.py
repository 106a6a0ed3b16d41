"""Fits for a page's panels, each turned to agree with the picture before it."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from manifold_core.analysis.sweep import Sweep
from manifold_core.arrays import Floats
from manifold_core.errors import LabError
from manifold_core.pipeline import Prepared, Result, Settings
from manifold_core.scores.align import mirroring, sign_flips
from manifold_core.ui.figures.colouring import LOCAL_ERROR
from manifold_core.ui.figures.scene import drawn_rows
from manifold_core.ui.link import VERSION_1_SIGNS, VERSION_1_SWEEP
from manifold_core.ui.old_links import version_1_signs, version_1_sweep
from manifold_core.ui.server.scored import scored_fit
from pages.widgets import messages, state, work

_PICTURES = "last pictures"


@dataclass(frozen=True)
class Fit:
    """One panel's result, or the reason why it has none."""

    key: str
    name: str
    settings: Settings
    result: Result | None = None
    problem: str = ""


def fit(
    prepared: Prepared, settings: Settings, panel: int | None = None, *, scored: bool = True
) -> Fit:
    """Unless it is `scored`, the fit has only what its picture needs."""
    key = "embedding" if panel is None else f"panel-{panel}"
    wanted = {
        "visible_recall": True,
        "scores": scored,
        "local_error": state.get("colour") == LOCAL_ERROR,
    }
    request = (prepared, settings, tuple(filter(wanted.get, wanted)))

    def compute() -> Result | str:
        try:
            return work.run(scored_fit, *request, cost=work.cost(prepared, [settings]))
        except LabError as error:
            return str(error)
        except MemoryError:
            return messages.OUT_OF_MEMORY

    # One that failed is remembered too, or every click would start it again.
    result = state.remembered(f"fit of {key}", request, compute)
    if isinstance(result, str):
        return Fit(key, settings.title, settings, problem=result)
    return Fit(key, result.title, settings, _aligned(result, panel))


@dataclass(frozen=True)
class _Picture:
    settings: Settings
    points: Floats


def forget_pictures() -> None:
    """The next pictures are not turned to agree with those before."""
    st.session_state.pop(_PICTURES, None)


def _aligned(result: Result, panel: int | None) -> Result:
    """The signs go into the link, so that it reopens the same way round."""
    pictures: dict[int | None, _Picture] = st.session_state.setdefault(_PICTURES, {})
    shown = result.coordinates[drawn_rows(result.prepared, 2000)]
    flipped = state.get("flip" if panel is None else f"flip_{panel}")
    # A new noise level moves the same points, so the picture before is still a guide.
    guides = {place: one for place, one in pictures.items() if len(one.points) == len(shown)}
    own = guides.pop(panel, None)
    twins = [
        one
        for place, one in guides.items()
        if panel and place and one.settings.method == result.settings.method
    ]
    # A picture that changes follows the same method in another panel, unless a link says how.
    stays = own.settings == result.settings if own else bool(flipped)
    if guide := own if stays or not twins else twins[0]:
        signs = sign_flips(shown, guide.points)
    else:
        signs = mirroring(flipped or (), shown.shape[1])
        if result.settings.method == "mlle" and state.values().get(VERSION_1_SIGNS):
            signs *= work.run(version_1_signs, result, cost=work.Cost(len(shown) * 1e-3))
    pictures[panel] = _Picture(result.settings, shown * signs)
    state.put(panel, flip=_mirrored_axes(signs))
    return result.flipped(signs)


def oriented(prepared: Prepared, swept: Sweep) -> Sweep:
    """With Modified LLE's frames the way round that the link has them."""
    if VERSION_1_SWEEP in state.values():
        cost = work.Cost(len(swept.rows) * 1e-3)
        state.put(sweep_flip=_mirrored_axes(work.run(version_1_sweep, prepared, swept, cost=cost)))
        del state.values()[VERSION_1_SWEEP]
    return swept.mirrored("mlle", state.get("sweep_flip"))


def _mirrored_axes(signs: Floats) -> tuple[int, ...] | None:
    return tuple((np.flatnonzero(signs < 0) + 1).tolist()) or None
