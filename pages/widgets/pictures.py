"""The linked pictures of some fits, with their spectra and notes."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from manifold_core.arrays import Floats
from manifold_core.data.dataset import Dataset
from manifold_core.notes import prefixed, remark
from manifold_core.pipeline import Prepared, Result
from manifold_core.ui.figures import scene
from manifold_core.ui.figures.colouring import LOCAL_ERROR, Colouring, colouring, error_colouring
from manifold_core.ui.figures.placed import add_found
from manifold_core.ui.figures.spectrum import spectrum_figure
from pages.widgets import controls, further, lineup, messages, selection, sliders, state, views
from pages.widgets.fits import Fit
from pages.widgets.fits import fit as fit_panel

SPECTRUM_HEIGHT = "15rem"
_HEIGHT = "clamp(18rem, 100vh - 26rem, 48rem)"


def own_axes(result: Result, axes: Sequence[int]) -> list[int]:
    """The chosen axes, or the first ones of a result that does not have them all."""
    d = result.coordinates.shape[1]
    return list(axes) if max(axes) < d else list(range(min(d, len(axes))))


def linked(
    prepared: Prepared,
    fits: Sequence[Fit],
    colour_by: str,
    axes: Sequence[int],
    further_rows: Dataset | None = None,
) -> None:
    drawn = scene.drawn_rows(prepared)
    with messages.working():
        points, panels = _with_found(prepared, fits, colour_by, axes, further_rows)
    selection.update(prepared, drawn, colours(prepared, colour_by), _places(prepared, fits, axes))
    found = selection.found(prepared)

    def preview() -> dict[str, dict[str, Any]]:
        new = _refitted(prepared, fits)
        changes = {
            "pictures": {"panels": _with_found(prepared, new, colour_by, axes, further_rows)[1]}
        }
        return changes | {
            f"spectrum-{fit.key}": {"figure": figure}
            for fit in new
            if (figure := fit.result and spectrum_figure(fit.result, fit.name))
        }

    sliders.offer_preview(preview)
    views.linked(
        "pictures",
        points,
        panels,
        _HEIGHT,
        on_select=selection.remember,
        showGraph=state.get("graph"),
        showPictures=state.get("pictures"),
        unroll=True,
        selection=selection.among(drawn, selection.rows(prepared)),
        ringed=selection.among(drawn, selection.second(prepared)),
        marked=None if found is None else next(iter(selection.among(drawn, found)), None),
    )


def _refitted(prepared: Prepared, fits: Sequence[Fit]) -> list[Fit]:
    """The same panels under the settings of this moment. Coordinates from elsewhere stay."""
    panels = {"embedding": None, **{f"panel-{n}": n for n in range(1, len(fits) + 1)}}
    ours = []
    for fit in fits:
        if fit.key in panels:
            panel = panels[fit.key]
            own = panel if state.get("each") else None
            settings = controls.settings(prepared, fit.settings.method, own)
            ours.append(fit_panel(prepared, settings, panel, scored=False))
    return [*lineup.told_apart(ours), *(fit for fit in fits if fit.key not in panels)]


def _places(prepared: Prepared, fits: Sequence[Fit], axes: Sequence[int]) -> dict[str, Floats]:
    """Where every row is in each panel, whether it is drawn or not."""
    places = {"input": scene.input_view(prepared).coordinates}
    for fit in fits:
        if fit.result:
            places[fit.key] = fit.result.coordinates[:, own_axes(fit.result, axes)]
    return {key: scene.spread(coordinates) for key, coordinates in places.items()}


def _with_found(
    prepared: Prepared,
    fits: Sequence[Fit],
    colour_by: str,
    axes: Sequence[int],
    further_rows: Dataset | None,
) -> tuple[dict[str, Any], list[scene.Panel]]:
    points, panels = described(prepared, fits, colour_by, axes, further_rows)
    if (found := selection.found(prepared)) is not None:
        places, name = _places(prepared, fits, axes), prepared.dataset.sample_names[found]
        for panel in panels:
            if panel["key"] in places:
                add_found(panel, places[panel["key"]][found], name)
    return points, panels


def described(
    prepared: Prepared,
    fits: Sequence[Fit],
    colour_by: str,
    axes: Sequence[int],
    further_rows: Dataset | None = None,
) -> tuple[dict[str, Any], list[scene.Panel]]:
    """The points and the panels that `linked` shows (see scene.py)."""
    drawn = scene.drawn_rows(prepared)
    points = state.remembered(
        "points",
        (prepared, colour_by),
        lambda: scene.shared_points(prepared, drawn, colours(prepared, colour_by)),
    )
    panels = [scene.input_panel(prepared, drawn, [fit.result for fit in fits if fit.result])]
    if further_rows:
        further.draw_on_input(panels[0], prepared, further_rows)
    for fit in fits:
        if fit.result is None:
            panels.append(scene.failed_panel(fit.key, fit.name, fit.problem))
            continue
        own = own_axes(fit.result, axes)
        panels.append(scene.embedding_panel(fit.key, fit.name, fit.result, drawn, own))
        if further_rows:
            further.draw(panels[-1], fit, own, further_rows)
        if colour_by == LOCAL_ERROR:
            panels[-1]["colour"] = error_colouring(fit.result.local_error).describe(drawn)
            panels[0].setdefault("colour", panels[-1]["colour"])
    return points, panels


def colours(prepared: Prepared, colour_by: str) -> Colouring:
    return state.remembered(
        "colouring", (prepared, colour_by), lambda: colouring(prepared.dataset, colour_by)
    )


def spectrum(fit: Fit) -> None:
    if figure := fit.result and spectrum_figure(fit.result, fit.name):
        views.spectrum(f"spectrum-{fit.key}", figure, SPECTRUM_HEIGHT)
    elif fit.result:
        st.caption(f"{messages.literal(fit.name)} gives no spectrum.")


def notes(prepared: Prepared, fits: Sequence[Fit], about: Sequence[str] = ()) -> None:
    """What each fit adjusted, each sentence once, then what was done to the data."""
    said_by: dict[str, list[str]] = {}
    for fit in fits:
        own = fit.result.notes if fit.result else []
        if fit.result and fit.settings.n_components < max(f.settings.n_components for f in fits):
            stop = f"Its target dimension stops at {fit.settings.n_components} on these data."
            own.append(remark("dimension", stop))
        for note in own:
            said_by.setdefault(note, []).append(fit.name)
    adjusted = [
        note if len(names) == len(fits) else prefixed(f"{', '.join(names)}: ", note)
        for note, names in said_by.items()
    ]
    scoring = prepared.scoring_notes(state.get("proportions"))
    if any(fit.settings.n_components > 3 for fit in fits):
        every = "Scores use every target dimension, not only the axes shown."
        scoring.append(remark("scores", every))
    messages.notes(adjusted, [*prepared.notes, *scoring, *about], short=True)
