"""Decoding one image file, with all of its pages, channels and bits."""

import io
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import imagecodecs
import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, ImageSequence

# Only formats that Pillow decodes by itself; EPS, for one, would start another program.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "PPM", "WEBP")
_CHANNEL_AXES = "CS"


@dataclass(frozen=True)
class ImageFile:
    """What the header says. Nothing is decoded yet."""

    pages: int
    height: int
    width: int
    channels: int
    """Without the transparency."""
    dtype: np.dtype[Any]
    transparent: bool
    unread: int
    """Further pictures of another size, such as previews."""
    decode: Callable[[int], NDArray[Any]]
    """Given the largest side needed: (pages, height, width, channels and transparency)."""
    doubtful_alpha: bool = False
    """Programs mark a TIFF's fourth channel as transparency, even if it is infrared or a stain."""

    def with_true_channels(self) -> "ImageFile":
        """Transparency is mostly either none or total. Any other channel is a measurement."""
        if not self.doubtful_alpha:
            return self
        values = self.decode(max(self.height, self.width))
        alpha = values[..., -1]
        opaque = alpha == _full(values)
        if opaque.any() and np.mean(opaque | (alpha == 0)) > 0.5:
            return replace(self, decode=lambda _: values)
        return replace(self, decode=lambda _: values, channels=self.channels + 1, transparent=False)

    def pixels(self, side: int) -> NDArray[Any]:
        values = self.decode(side)
        if not self.transparent:
            return values
        # Grey, because white would hide white ink, and black would hide black.
        full = _full(values)
        opacity = values[..., -1:] / full
        shown = values[..., :-1] * opacity + full / 2 * (1 - opacity)
        return (shown if full == 1 else shown.round()).astype(values.dtype)


def _full(values: NDArray[Any]) -> int:
    return np.iinfo(values.dtype).max if values.dtype.kind in "iu" else 1


def open_image(content: bytes) -> ImageFile:
    if content.startswith((b"II", b"MM")):
        # Pages that OME metadata place in other files would be made up, as zeros.
        file = tifffile.TiffFile(io.BytesIO(content), _multifile=False)
        if file.pages.first.photometric in (1, 2):  # Grey or RGB values, not a palette or inks.
            return _tiff(file)
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        image = Image.open(io.BytesIO(content), formats=_FORMATS)
    width, height = image.size
    if image.format == "PNG" and content[24] == 16:  # Pillow keeps only 8 bits of colour.
        channels = 3 if content[25] & 2 else 1

        def decode_deep(_: int) -> NDArray[Any]:
            return np.atleast_3d(imagecodecs.png_decode(content))[None]

        transparent = image.has_transparency_data
        return ImageFile(1, height, width, channels, np.dtype("u2"), transparent, 0, decode_deep)
    # Phones store a portrait on its side, with a tag that says so.
    if "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation, 1) > 4:
        width, height = height, width
    frames = getattr(image, "n_frames", 1)
    pages = 1 if image.format == "MPO" else frames
    deep, grey = image.mode.startswith(("I", "F")), image.mode in ("1", "L", "LA")
    transparent = image.has_transparency_data and not deep
    mode = "F" if deep else ("L" if grey else "RGB") + "A" * transparent

    def decode(side: int) -> NDArray[Any]:
        image.draft(None, (2 * side, 2 * side))  # A large JPEG decodes smaller, and sooner.
        frames = zip(range(pages), ImageSequence.Iterator(image), strict=False)
        return np.stack(
            [np.atleast_3d(np.asarray(ImageOps.exif_transpose(f).convert(mode))) for _, f in frames]
        )

    dtype = np.dtype("f4" if deep else "u1")
    channels = 1 if deep or grey else 3
    return ImageFile(pages, height, width, channels, dtype, transparent, frames - pages, decode)


def _tiff(file: tifffile.TiffFile) -> ImageFile:
    first = file.series[0]
    alike = [series for series in file.series if series.shape == first.shape]
    places = list(enumerate(first.axes))
    groups = [[at for at, axis in places if axis not in "YX" + _CHANNEL_AXES]]
    groups += [[at for at, axis in places if axis in kinds] for kinds in ("Y", "X", _CHANNEL_AXES)]
    pages, height, width, channels = (math.prod(first.shape[at] for at in g) for g in groups)
    order = [at for group in groups for at in group]

    def decode(_: int) -> NDArray[Any]:
        arrays = [series.asarray().transpose(order) for series in alike]
        return np.stack(arrays).reshape(-1, height, width, channels)

    transparent = channels in (2, 4) and any(file.pages.first.extrasamples)
    unread = max(0, len(file.pages) - sum(map(len, alike)))
    channels_seen, dtype = channels - transparent, np.promote_types(first.dtype, "u1")
    image = ImageFile(
        pages * len(alike), height, width, channels_seen, dtype, transparent, unread, decode
    )
    return replace(image, doubtful_alpha=transparent)
