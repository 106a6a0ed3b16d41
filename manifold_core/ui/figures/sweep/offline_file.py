"""A sweep over k as one HTML file, which works offline."""

from dataclasses import replace
from itertools import product
from typing import Any

from manifold_core.analysis.sweep import Frame, Sweep, Track
from manifold_core.data.offers import reason
from manifold_core.parameters import PARAMETERS
from manifold_core.pipeline import Prepared, Settings
from manifold_core.ui.figures import captions
from manifold_core.ui.figures.colouring import LOCAL_ERROR
from manifold_core.ui.figures.single_page import single_page
from manifold_core.ui.figures.spectrum import spectrum_of
from manifold_core.ui.figures.sweep.choices import Choices, Variants, starting_value
from manifold_core.ui.figures.sweep.frames import assessment, scrubber, track_frames


def sweep_page(
    prepared: Prepared,
    sweep: Sweep,
    colour_by: str | None = None,
    variants: Variants | None = None,
    **look: Any,
) -> str:
    """The file's text. With `variants`, its reader can change other settings as well as k.

    `look` may hold the `k` to open at, `showGraph` and `showPictures`.
    """
    with_errors = colour_by == LOCAL_ERROR
    choices, sweeps = (
        (variants.choices, variants.sweeps) if variants else (Choices({}, []), [sweep])
    )
    distinct = {
        (place, track.settings): track for one in sweeps for place, track in enumerate(one.tracks)
    }
    numbers = {name: number for number, name in enumerate(distinct)}
    positions = product(*(range(len(values)) for values in choices.values.values()))
    data = {
        "k": Settings.n_neighbors,
        "height": "clamp(16rem, 100vh - 38rem, 44rem)",
        "unroll": True,
        **look,
        **scrubber(prepared, sweep, colour_by),
        "tracks": [
            _with_spectra(place, track, sweep.ks, with_errors)
            for (place, _), track in distinct.items()
        ],
        "choices": [_control(name, values, sweep) for name, values in choices.values.items()],
        "variants": {
            ",".join(map(str, position)): {
                "tracks": [
                    numbers[place, track.settings] for place, track in enumerate(one.tracks)
                ],
                **assessment(one),
            }
            for position, one in zip(positions, sweeps, strict=True)
        },
        "notes": [
            f"{captions.data(prepared)} {captions.preparation(prepared)}",
            *(
                f"{captions.method(track.settings, ('n_neighbors', *choices.values))}."
                for track in sweep.tracks
            ),
            *map(reason, prepared.notes),
            *sweep.notes,
            *choices.notes,
            *prepared.scoring_notes(sweep.tracks[0].settings.true_proportions),
            captions.software(),
        ],
    }
    title = f"{prepared.dataset.name}: how the picture depends on k"
    return single_page(title, data)


def _with_spectra(place: int, track: Track, ks: list[int], with_errors: bool) -> dict[str, Any]:
    described = track_frames(place, track, ks, with_errors)
    for k, frame, shown in zip(ks, track.frames, described["frames"], strict=True):
        if isinstance(frame, Frame) and len(frame.eigenvalues):
            settings = replace(track.settings, n_neighbors=k)
            shown["spectrum"] = spectrum_of(settings, frame.eigenvalues)
    return described


def _control(name: str, values: list[Any], sweep: Sweep) -> dict[str, Any]:
    ordered = PARAMETERS[name].kind is float
    return {
        "label": PARAMETERS[name].label,
        "names": [f"{value:g}" if ordered else value for value in values],
        "start": values.index(starting_value(sweep, name)),
        "ordered": ordered,
    }
