"""How a figure for a paper looks."""

from dataclasses import dataclass

from manifold_core.errors import SettingError
from manifold_core.ui.figures.flat import AZIMUTH, ELEVATION

FORMATS = ("pdf", "svg", "png")
LIMITS = {
    "width": (50, 500),
    "height": (0, 500),
    "dpi": (50, 1200),
    "font_size": (5, 24),
    "mark_size": (0.5, 12),
    "opacity": (0.05, 1.0),
    "image_size": (2, 30),
    "azimuth": (-180, 180),
    "elevation": (-85, 85),
}
# Matplotlib holds four bytes for each pixel, so this many take 400 MB.
MAX_PIXELS = 100_000_000
MM_PER_INCH, POINTS_PER_INCH = 25.4, 72
INK, MUTED, RULE = "#1c2330", "#5b6270", "#c5cad2"


@dataclass(frozen=True)
class Style:
    """The size and the parts of a figure. `Views.save` takes these as keywords.

    Parameters
    ----------
    width, height : in millimetres. Without a height, the panels are about square.
    dpi : the resolution of a PNG.
    font_size, mark_size : in points. Without a mark size, it follows the number of points.
    opacity : that of the points.
    images, image_size : whether to draw thumbnails of image data, and their size in millimetres.
    graph, input, spectra, caption : whether to draw each of these.
    azimuth, elevation : from where three-dimensional panels are seen, in degrees.

    Examples
    --------
    >>> one_column = Style(width=85, spectra=False)
    >>> one_column.dpi
    300
    """

    width: float = 180
    height: float | None = None
    dpi: int = 300
    font_size: float = 7
    mark_size: float | None = None
    opacity: float = 1.0
    images: bool = True
    image_size: float = 6
    graph: bool = False
    input: bool = True
    spectra: bool = True
    caption: bool = True
    azimuth: float = AZIMUTH
    elevation: float = ELEVATION

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise SettingError(f"{name} must be between {low} and {high}, not {value}.")

    def check_pixels(self, height: float) -> None:
        """Refuse a figure with too many pixels. `height` is its final height, in millimetres."""
        if self.width * height * (self.dpi / MM_PER_INCH) ** 2 > MAX_PIXELS:
            raise SettingError(
                f"At {self.dpi} dpi this figure would have over {MAX_PIXELS // 10**6} million "
                "pixels. Lower the size or the resolution."
            )
