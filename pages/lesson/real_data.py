"""On real data: spikes, Spread and t-SNE, and supervised pictures."""

from manifold_core.parameters import PARAMETERS
from manifold_core.solvers import repulsion
from manifold_core.ui.lesson import real_data
from manifold_core.ui.lesson.contents import GAPS, NOISE_FEATURES
from manifold_core.ui.lesson.drawing import Exhibit
from pages.lesson import prose
from pages.widgets.shell import messages


def chapter() -> None:
    text = prose.Text("real-data")
    with messages.working():
        opening = real_data.spikes(0.0).quoted_values
    text.show("opening", opening)
    with prose.exhibit("spikes"):
        if repulsion.is_installed():
            spread = prose.slider(
                "Spread", "lesson_spread", PARAMETERS["spread"].steps, follow=False
            )
        else:
            spread = 0.0
            prose.column("no-spread").caption(repulsion.NOT_INSTALLED)
        with messages.working():
            _show(text, "spikes", real_data.spikes(spread))
    text.show("repulsion")
    with prose.exhibit("gaps"):
        times = prose.slider(
            "C's distance from A, against B's", "gap", GAPS, "{:g} ×".format, follow=False
        )
        with messages.working():
            _show(text, "gaps", real_data.gaps(times))
    text.show("labels", {"n": real_data.FITTED})
    with prose.exhibit("held-out"):
        features = prose.slider("Features of pure noise", "noise_features", NOISE_FEATURES)
        _show(text, "held-out", real_data.random_labels(features))
    text.show("closing", {"n": real_data.FITTED})


def _show(text: prose.Text, name: str, exhibit: Exhibit) -> None:
    prose.linked(name, exhibit.points, exhibit.panels, "22rem")
    text.readout(name, exhibit.quoted_values)
