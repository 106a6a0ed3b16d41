"""The linked pictures of some fits, with their spectra and notes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from manifold_core.analysis.checker.elsewhere import ELSEWHERE
from manifold_core.arrays import Floats
from manifold_core.data.dataset import Dataset
from manifold_core.errors import SettingError
from manifold_core.notes import as_note, prefixed, remark
from manifold_core.pipeline import Prepared
from manifold_core.ui.figures import scene
from manifold_core.ui.figures.colouring import Colouring, colouring
from manifold_core.ui.figures.placed import add_found
from manifold_core.ui.figures.spectrum import spectrum_figure
from manifold_core.ui.link import FIELDS
from pages.widgets.data import further
from pages.widgets.methods import controls, lineup
from pages.widgets.methods.fits import DRAGGED, Fit, frame, orientation
from pages.widgets.selections import selection
from pages.widgets.shell import messages, state, views

_SPECTRUM_HEIGHT = "15rem"


def linked(
    prepared: Prepared,
    fits: Sequence[Fit],
    colour_by: str,
    axes: Sequence[int],
    further_rows: Dataset | None = None,
    *,
    height: str = "clamp(18rem, 100vh - 26rem, 48rem)",
) -> None:
    drawn, found = scene.drawn_rows(prepared), selection.found(prepared)
    selection.update(prepared, drawn, colours(prepared, colour_by), _places(prepared, fits, axes))

    def panels_of(fits: Sequence[Fit], with_graph: bool) -> list[scene.Panel]:
        shown = panels(prepared, fits, colour_by, axes, further_rows, with_graph=with_graph)
        if found is not None:
            places = _places(prepared, fits, axes)
            for panel in (one for one in shown if one["key"] in places):
                add_found(panel, places[panel["key"]][found], prepared.dataset.sample_names[found])
        return shown

    with messages.working():
        shared, shown = points(prepared, colour_by), panels_of(fits, True)
    _offer_frames(prepared, fits, colour_by, panels_of, (further_rows, found))
    views.linked(
        "pictures",
        shared,
        shown,
        height,
        on_select=selection.remember,
        showGraph=state.get("graph"),
        showPictures=state.get("pictures"),
        unroll=True,
        selection=selection.among(drawn, selection.rows(prepared)),
        ringed=selection.among(drawn, selection.second(prepared)),
        marked=None if found is None else next(iter(selection.among(drawn, found)), None),
    )


def _offer_frames(
    prepared: Prepared,
    fits: Sequence[Fit],
    colour_by: str,
    panels_of: Callable[[Sequence[Fit], bool], list[scene.Panel]],
    extras: tuple[object, ...],
) -> None:
    """Let the sliders ask for the pictures and spectra at other values of the dragged settings.

    `extras` is all that `panels_of` draws apart from the fits and the visitor's settings.
    """
    elsewhere = [fit for fit in fits if fit.settings.method == ELSEWHERE]
    turning, with_graph = orientation(prepared), state.get("graph")
    in_force: dict[str, Any] = {}
    lineup_asked = []
    for fit in fits[: len(fits) - len(elsewhere)]:
        own = fit.panel if state.get("each") else None
        names = {link: state.name_of(link, own) for link in DRAGGED}
        in_force |= {name: state.get(link, own) for link, name in names.items()}
        lineup_asked.append((fit.panel, controls.asked(fit.settings.method, own), names))

    def answer(request: Any) -> dict[str, Any]:
        new = []
        for panel, asked, names in lineup_asked:
            values = {DRAGGED[link].name: _requested(request, name) for link, name in names.items()}
            settings = controls.allowed(prepared, replace(asked, **values))
            new.append(frame(prepared, settings, panel, colour_by, turning))
        new = lineup.with_distinct_names(new)
        spectra = {
            f"spectrum-{fit.key}": {"figure": figure, "dragged": True}
            for fit in new
            if (figure := fit.result and spectrum_figure(fit.result, fit.name))
        }
        return {"pictures": {"panels": panels_of([*new, *elsewhere], with_graph)}, **spectra}

    subject = (turning, state.page(), *extras, *(fit.result for fit in elsewhere))
    url = views.frames("pictures", answer, subject)
    views.mount("frames", "unseen-frames", {"url": url, "settings": in_force})


def _requested(request: Any, name: str) -> Any:
    """A value of a request, which may be anything that a link may hold."""
    try:
        return FIELDS[name].parse(str(request[name]))
    except (KeyError, TypeError, ValueError):
        raise SettingError(f"The request has no allowed value of {name}.") from None


def _places(prepared: Prepared, fits: Sequence[Fit], axes: Sequence[int]) -> dict[str, Floats]:
    """Where every row is in each panel, whether it is drawn or not."""
    places = {"input": scene.input_view(prepared).coordinates}
    for fit in fits:
        if fit.result:
            places[fit.key] = fit.result.coordinates[:, scene.own_axes(fit.result, axes)]
    return {key: scene.jitter(coordinates) for key, coordinates in places.items()}


def points(prepared: Prepared, colour_by: str) -> dict[str, Any]:
    """What the panels share (see scene.py)."""
    drawn = scene.drawn_rows(prepared)
    return state.remembered(
        "points",
        (prepared, colour_by),
        lambda: scene.shared_points(prepared, drawn, colours(prepared, colour_by)),
    )


def panels(
    prepared: Prepared,
    fits: Sequence[Fit],
    colour_by: str,
    axes: Sequence[int],
    further_rows: Dataset | None = None,
    *,
    with_graph: bool = True,
) -> list[scene.Panel]:
    """The input's panel, and one for each fit."""
    results = {fit.key: (fit.name, fit.result) for fit in fits if fit.result}
    shown = scene.fitted_panels(prepared, results, axes, colour_by, with_graph=with_graph)
    if further_rows:
        further.draw_on_input(shown[0], prepared, further_rows)
    for place, fit in enumerate(fits, 1):
        if fit.result is None:
            shown.insert(place, scene.failed_panel(fit.key, fit.name, fit.problem))
        elif further_rows:
            further.draw(shown[place], fit, scene.own_axes(fit.result, axes), further_rows)
    return shown


def colours(prepared: Prepared, colour_by: str) -> Colouring:
    return state.remembered(
        "colouring", (prepared, colour_by), lambda: colouring(prepared.dataset, colour_by)
    )


def spectrum(fit: Fit) -> None:
    if figure := fit.result and spectrum_figure(fit.result, fit.name):
        views.chart(f"spectrum-{fit.key}", figure, _SPECTRUM_HEIGHT)
    elif fit.result:
        st.caption(f"{messages.literal(fit.name)} gives no spectrum.")


def notes(prepared: Prepared, fits: Sequence[Fit], about: Sequence[str] = ()) -> None:
    """What each fit adjusted, each sentence once, then what was done to the data."""
    said_by: dict[str, list[str]] = {}
    for fit in fits:
        # Those about artefacts and far rows stand among the warnings, with their buttons.
        every = fit.result.notes if fit.result else []
        own = [note for note in every if as_note(note).kind not in ("artefact", "far rows")]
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
        said = "Scores use every target dimension, not only the axes shown."
        scoring.append(remark("scores", said))
    messages.notes(adjusted, [*prepared.notes, *scoring, *about], short=True)
