"""A zip of images whose folders are their classes, or one file whose pages are the samples."""

import io
import math
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import imagecodecs
import numpy as np
import pandas as pd
import tifffile
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, ImageSequence

from manifold_core.data import limits
from manifold_core.data.dataset import Features
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed, numbered
from manifold_core.data.readers.formats import IMAGES, open_zip, zip_members
from manifold_core.data.readers.variables import parse_array
from manifold_core.errors import DataError, LabError
from manifold_core.notes import remark
from manifold_core.wording import counted, listed, quoted

# A larger image is taken for a photograph and shrunk, since each pixel becomes a feature.
_LARGEST_PIXELS, _SHRUNK_PIXELS = 256 * 256, 128 * 128
_IMAGE_NAME = re.compile(r"(?i).*\.(png|jpe?g|gif|bmp|tiff?|p[bgpn]m|webp)$")
_LUMA = (0.299, 0.587, 0.114)
# Only formats that Pillow decodes by itself; EPS, for one, would start another program.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "PPM", "WEBP")
_CHANNEL_AXES = "CS"


@dataclass(frozen=True)
class ImageFile:
    """What an image's header says, and a way to decode it with all its pages, channels and bits."""

    pages: int
    height: int
    width: int
    channels: int
    """Transparency is not counted."""
    dtype: np.dtype[Any]
    transparent: bool
    unread: int
    """Further pictures of another size, such as previews."""
    decode: Callable[[int], NDArray[Any]]
    """Takes the largest side that is needed, and gives pages × height × width × all channels."""
    doubtful_alpha: bool = False
    """Programs mark a TIFF's fourth channel as transparency, even if it is infrared or a stain."""

    def with_true_channels(self) -> "ImageFile":
        """The last channel is transparency if mostly clear or opaque, and else a measurement."""
        if not self.doubtful_alpha:
            return self
        values = self.decode(max(self.height, self.width))
        alpha = values[..., -1]
        opaque = alpha == _opaque_value(values)
        if opaque.any() and np.mean(opaque | (alpha == 0)) > 0.5:
            return replace(self, decode=lambda _: values)
        return replace(self, decode=lambda _: values, channels=self.channels + 1, transparent=False)

    def pixels(self, side: int) -> NDArray[Any]:
        values = self.decode(side)
        if not self.transparent:
            return values
        # The background is grey, because white would hide white ink, and black would hide black.
        full = _opaque_value(values)
        opacity = values[..., -1:] / full
        shown = values[..., :-1] * opacity + full / 2 * (1 - opacity)
        return (shown if full == 1 else shown.round()).astype(values.dtype)


def read(content: bytes, options: ReadOptions) -> Parsed:
    notes: list[str] = []
    files: dict[str, Callable[[], bytes]] = {"": lambda: content}
    if content.startswith(b"PK"):
        archive, encoding = open_zip(content, options.encoding)
        files = _images_in(archive, notes)
        if encoding not in ("utf-8", options.encoding):
            text = f"Read the zip's names as {encoding}. If they look garbled, give their encoding."
            notes.append(remark("encoding", text))
    headers = []
    for name, get in files.items():
        with _opened(name, get) as image:
            headers.append(replace(image, decode=np.empty))  # Lets go of the file's bytes.
    total = sum(h.pages * h.height * h.width for h in headers)
    limits.check(total, limits.MAX_TOTAL_PIXELS, "pixels in all the images")
    if len(files) == 1 == headers[0].pages and headers[0].channels > 4 and not options.image_size:
        with _opened(*files.popitem()) as image:
            cube = parse_array("Images", image.pixels(max(image.height, image.width))[0])
        return replace(cube, options=ReadOptions(samples_in="pixels"), notes=notes)
    # The pages of a lone file are samples. Among several files, they are further channels.
    per_file = headers[0].pages if len(files) == 1 else 1
    depths = {header.pages * header.channels // per_file for header in headers}
    if len(depths) > 1 and depths != {1, 3}:
        raise DataError(f"The images differ in their pages and channels: {sorted(depths)}.")
    count, depth = len(files) * per_file, max(depths)
    height, width, *colour = options.image_size or _common_size(headers, count * depth)
    if options.image_size and depth in (1, 3):
        depth = 3 if colour else 1
    limits.check_columns(height * width * depth)
    limits.check_cells((count, height * width * depth))

    types = {header.dtype for header in headers}
    mixed = types == {np.dtype("u1"), np.dtype("u2")}
    resized = sum((header.height, header.width) != (height, width) for header in headers)
    dtype = np.result_type(*types)
    if mixed or (resized and types != {np.dtype("u1")}):
        dtype = np.result_type(*types, "f4")
    pixels = np.empty((len(files), per_file, height, width, depth), dtype)
    for at, (name, get) in enumerate(files.items()):
        with _opened(name, get) as image:
            pages = image.pixels(max(height, width))
        pages = pages if per_file > 1 else np.concatenate(pages, axis=-1)[None]
        pixels[at] = [_resized(page, height, width, depth) for page in pages]
        if mixed and pages.dtype.itemsize == 2:
            pixels[at] /= 257
    pixels = pixels.reshape(count, height, width, depth)
    if depth == 3 and not options.image_size and all(np.all(p == p[..., :1]) for p in pixels):
        pixels, depth = pixels[..., :1], 1

    scaled = sum(header.dtype.itemsize == 2 for header in headers) if mixed else 0
    stacked = count if depth not in (1, 3) or headers[0].pages > per_file else 0
    changes = {
        f"Resized {{}} to {width} wide and {height} high.": resized * per_file,
        "Laid {} with transparency on a grey background.": sum(h.transparent for h in headers),
        "Skipped {} of another size or kind inside the files.": sum(h.unread for h in headers),
        "Scaled {} of 16 bits to the range of the 8-bit ones.": scaled,
        f"Used all {depth} pages or channels of {{}}.": stacked,
    }
    for text, affected in changes.items():
        if affected:
            notes.append(remark("images", text.format(counted(affected, "image"))))
    # Channels that are not colours are shown one below the other.
    rows = (pixels if depth == 3 else pixels.transpose(0, 3, 1, 2)).reshape(count, -1)
    names = [f"page {at + 1}" for at in range(per_file)] if per_file > 1 else list(files)
    annotations = _paths_and_classes(names)
    return Parsed(
        "Images",
        annotations,
        ReadOptions(image_size=(height, width, 3) if depth == 3 else (height, width)),
        notes=notes,
        named=False,
        matrix=Features(numbered(rows.shape[1], "Pixel"), rows),
        declared=dict.fromkeys(annotations.columns, "text"),
        picture_shape=(height, width, 3) if depth == 3 else (depth * height, width),
    )


def _images_in(archive: zipfile.ZipFile, notes: list[str]) -> dict[str, Callable[[], bytes]]:
    """The images in natural order, s2 before s10. Some sets give them no extension."""
    files: dict[str, Callable[[], bytes]] = {}
    others = []
    for member in sorted(zip_members(archive), key=lambda member: _natural_order(member.filename)):
        name = member.filename.replace("\\", "/")
        if _IMAGE_NAME.match(name) or re.match(IMAGES.signature, archive.open(member).read(500)):
            if name in files:
                raise DataError(f"The zip holds two images called {quoted(name)}.")
            files[name] = partial(archive.read, member)
        else:
            others.append(name)
    if not files:
        held = f"but {listed(others)}. Take out the file to read" if others else "nor anything else"
        raise DataError(f"The zip or folder holds no images, {held}.")
    if others:
        text = f"Skipped {counted(len(others), 'file')} other than images: {listed(others)}."
        notes.append(remark("skipped", text))
    return files


def _natural_order(name: str) -> list[str]:
    return [part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


@contextmanager
def _opened(name: str, get: Callable[[], bytes]) -> Iterator[ImageFile]:
    called = f"The image {quoted(name)}" if name else "The image"
    too_large = f"{called} has more than the limit of {limits.MAX_IMAGE_PIXELS:,} pixels."
    try:
        image = _open_image(get())
        if image.height * image.width > limits.MAX_IMAGE_PIXELS:
            raise DataError(too_large)
        values = image.pages * image.height * image.width * image.channels
        limits.check_unpacked(values * image.dtype.itemsize)
        yield image.with_true_channels()
    except Image.DecompressionBombError:
        raise DataError(too_large) from None
    except LabError:
        raise
    except (OSError, ValueError, SyntaxError, RuntimeError, zipfile.BadZipFile) as error:
        raise DataError(f"{called} is damaged or cut short.") from error


def _common_size(headers: list[ImageFile], planes: int) -> tuple[int, ...]:
    """The commonest size, reduced if the images are photographs or too many."""
    height, width = Counter((h.height, h.width) for h in headers).most_common(1)[0][0]
    room = limits.MAX_CELLS // planes
    if height * width > min(_LARGEST_PIXELS, room):
        scale = math.sqrt(min(_SHRUNK_PIXELS, room) / (height * width))
        height, width = max(1, int(height * scale)), max(1, int(width * scale))
    return height, width


def _resized(page: NDArray[Any], height: int, width: int, depth: int) -> NDArray[Any]:
    if page.shape[2] > depth:
        grey = page @ _LUMA
        page = (grey if page.dtype.kind == "f" else grey.round()).astype(page.dtype)[..., None]
    if page.shape[:2] == (height, width):
        return page
    planes = np.moveaxis(page if page.dtype == np.uint8 else page.astype(np.float32), 2, 0)
    return np.dstack(
        [np.asarray(Image.fromarray(plane).resize((width, height))) for plane in planes]
    )


def _paths_and_classes(names: list[str]) -> pd.DataFrame:
    """Each image's path below the folder that holds them all, and its class."""
    paths = [PurePosixPath(name).parts for name in names]
    while all(len(path) > 1 and path[0] == paths[0][0] for path in paths):
        paths = [path[1:] for path in paths]
    about = {"File": ["/".join(path) or None for path in paths]}
    folders = [path[:-1] for path in paths]
    # In cat/images/1.png the last folder tells nothing.
    while all(len(folder) > 1 and folder[-1] == folders[0][-1] for folder in folders):
        folders = [folder[:-1] for folder in folders]
    if any(folders):
        about["Class"] = [folder[-1] if folder else None for folder in folders]
    return pd.DataFrame(about, dtype="str").apply(lambda column: column.str.normalize("NFC"))


def _opaque_value(values: NDArray[Any]) -> int:
    return np.iinfo(values.dtype).max if values.dtype.kind in "iu" else 1


def _open_image(content: bytes) -> ImageFile:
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
    mode = "F" if deep else "L" if grey else "RGB"
    if transparent:
        mode += "A"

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
