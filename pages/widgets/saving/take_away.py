"""The button that saves a sweep as one HTML file."""

from dataclasses import replace
from typing import Any

from streamlit.delta_generator import DeltaGenerator

from manifold_core.analysis.sweep import Sweep
from manifold_core.pipeline import Prepared
from manifold_core.ui.figures.sweep.choices import choices_for, variants_of
from manifold_core.ui.figures.sweep.offline_file import sweep_page
from pages.widgets.saving import downloads
from pages.widgets.shell import work


def button(
    slot: DeltaGenerator, prepared: Prepared, sweep: Sweep, colour: str, **look: Any
) -> None:
    """`look` is as in `sweep_page`."""

    def page() -> str:
        choices = choices_for(prepared, sweep, colour)
        middle = sweep.ks[len(sweep.ks) // 2]
        typical = [replace(settings, n_neighbors=middle) for settings in choices.series(sweep)]
        cost = work.cost(prepared, typical, fits=len(sweep.ks)) if choices.values else work.Cost(0)
        variants = (
            None
            if work.refused(cost)
            else work.run(variants_of, prepared, sweep, choices, cost=cost)
        )
        return sweep_page(prepared, sweep, colour, variants, **look)

    slot.download_button(
        "Take away",
        page,
        "sweep.html",
        downloads.private_type("text/html"),
        on_click="ignore",
        icon=":material/download:",
        help="One HTML file that needs no server and no network, with controls for k, the "
        "regularisation and the edge weights. The further fits take a while.",
    )
