"""Why reduce: what many dimensions do to distances, and why real data escape it."""

from manifold_core.ui.lesson import dimensions
from manifold_core.ui.lesson.contents import DIMENSIONS
from pages.lesson import prose


def chapter() -> None:
    text = prose.Text("why-reduce")
    text.show("opening", {"n": dimensions.POINTS})
    with prose.exhibit("cube"):
        count = prose.slider("Dimensions", "dimensions", DIMENSIONS)
        prose.charts("cube", *dimensions.cube_figures(count), height="19rem")
        text.readout("cube", dimensions.cube_values(count))
    quoted = dimensions.picture_values()
    text.show("pictures", quoted)
    with prose.exhibit("pictures"):
        prose.linked("pictures", *dimensions.picture_views(), "24rem", showPictures=True)
        text.readout("circle", quoted)
    text.show("closing")
    text.fold("symbols", icon="translate")
