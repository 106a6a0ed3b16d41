"""Thumbnails on a panel of a figure for a paper, each beside its ringed point."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from manifold_core.arrays import Floats, Mask
from manifold_core.export.paper.marks import point_marks
from manifold_core.export.paper.plate import Plate
from manifold_core.export.paper.style import INK, MM_PER_INCH, Style
from manifold_core.ui.figures.flat import Camera
from manifold_core.ui.figures.scene import Panel

_SPACING = 1.5
_GAP_MM = 0.7


def draw_images(axes: Axes, plate: Plate, panel: Panel, style: Style) -> None:
    """The layout must be final. Places and sizes here are shares of the axes."""
    dataset = plate.prepared.dataset
    if dataset.images is None or not panel.get("pictures") or len(panel["axes"]) == 3:
        return
    axes.autoscale_view()
    axes.apply_aspect()
    room = np.array(axes.bbox.size) / axes.figure.dpi * MM_PER_INCH
    shape = np.array(dataset.images.shape[1::-1])
    size, gap = style.image_size * shape / shape.max() / room, _GAP_MM / room
    places, (inks, _) = Camera(panel).points, point_marks(plate.colour_of(panel))
    shares = axes.transLimits.transform(places)
    corners = np.where(shares + gap + size < 1, shares + gap, shares - gap - size)
    inside = ((shares >= 0) & (shares <= 1) & (corners >= 0)).all(axis=1)
    chosen = _uncrowded(corners, _SPACING * size, plate.in_selection & inside)
    levels = Normalize(dataset.X.min(), dataset.X.max())
    for point in chosen:
        (left, bottom), (right, top) = corners[point], corners[point] + size
        # Without interpolation, a PDF or an SVG holds the picture's own pixels.
        image = AxesImage(
            axes, cmap="gray", interpolation="none", extent=(left, right, bottom, top)
        )
        image.set_data(levels(dataset.X[plate.rows[point]])[dataset.images])
        image.set(clim=(0, 1), transform=axes.transAxes, zorder=5)
        axes.add_image(image)
        border = Rectangle((left, bottom), *size, fill=False, ec=inks[point], lw=0.8, zorder=6)
        axes.add_artist(border).set_transform(axes.transAxes)
    x, y = places[chosen].T
    axes.add_artist(Line2D(x, y, marker="o", ms=4, mfc="none", mec=INK, mew=0.5, ls="", zorder=4))


def _uncrowded(corners: Floats, spacing: Floats, allowed: Mask) -> list[int]:
    """In the order of the rows, each point that lies clear of those chosen before it."""
    chosen, free = [], allowed.copy()
    while free.any():
        chosen.append(int(free.argmax()))
        free &= (np.abs(corners - corners[chosen[-1]]) >= spacing).any(axis=1)
    return chosen
