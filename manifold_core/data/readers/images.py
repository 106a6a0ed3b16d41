"""A zip of images whose folders are their classes, or one file whose pages are the samples."""

import math
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image

from manifold_core.data import limits
from manifold_core.data.dataset import Features
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed, numbered
from manifold_core.data.readers.formats import IMAGES, open_zip, zip_members
from manifold_core.data.readers.pixels import ImageFile, open_image
from manifold_core.data.readers.variables import parse_array
from manifold_core.errors import DataError, LabError
from manifold_core.notes import remark
from manifold_core.wording import counted, listed, quoted

LARGEST_PIXELS = 256 * 256
SHRUNK_PIXELS = 128 * 128
_IMAGE_NAME = re.compile(r"(?i).*\.(png|jpe?g|gif|bmp|tiff?|p[bgpn]m|webp)$")
_LUMA = (0.299, 0.587, 0.114)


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
    each = headers[0].pages if len(files) == 1 else 1
    depths = {header.pages * header.channels // each for header in headers}
    if len(depths) > 1 and depths != {1, 3}:
        raise DataError(f"The images differ in their pages and channels: {sorted(depths)}.")
    count, depth = len(files) * each, max(depths)
    height, width, *colour = options.image_size or _common_size(headers, count * depth)
    if options.image_size and depth in (1, 3):
        depth = 3 if colour else 1
    limits.check_columns(height * width * depth)
    limits.check_cells((count, height * width * depth))

    types = {header.dtype for header in headers}
    mixed = types == {np.dtype("u1"), np.dtype("u2")}
    resized = sum((header.height, header.width) != (height, width) for header in headers)
    dtype = np.result_type(*types, *["f4"] * bool(mixed or (resized and types != {np.dtype("u1")})))
    pixels = np.empty((len(files), each, height, width, depth), dtype)
    for at, (name, get) in enumerate(files.items()):
        with _opened(name, get) as image:
            pages = image.pixels(max(height, width))
        pages = pages if each > 1 else np.concatenate(pages, axis=-1)[None]
        pixels[at] = [_fitted(page, height, width, depth) for page in pages]
        if mixed and pages.dtype.itemsize == 2:
            pixels[at] /= 257
    pixels = pixels.reshape(count, height, width, depth)
    if depth == 3 and not options.image_size and all(np.all(p == p[..., :1]) for p in pixels):
        pixels, depth = pixels[..., :1], 1

    said = {
        f"Resized {{}} to {width} wide and {height} high.": resized * each,
        "Laid {} with transparency on a grey background.": sum(h.transparent for h in headers),
        "Skipped {} of another size or kind inside the files.": sum(h.unread for h in headers),
        "Scaled {} of 16 bits to the range of the 8-bit ones.": mixed
        and sum(header.dtype.itemsize == 2 for header in headers),
        f"Used all {depth} pages or channels of {{}}.": count
        * (depth not in (1, 3) or headers[0].pages > each),
    }
    notes += [remark("images", text.format(counted(n, "image"))) for text, n in said.items() if n]
    # Channels that are not colours are shown one below the other.
    rows = (pixels if depth == 3 else pixels.transpose(0, 3, 1, 2)).reshape(count, -1)
    about = _described([f"page {at + 1}" for at in range(each)] if each > 1 else list(files))
    return Parsed(
        "Images",
        about,
        ReadOptions(image_size=(height, width, 3)[: 2 + (depth == 3)]),
        notes=notes,
        named=False,
        matrix=Features(numbered(rows.shape[1], "Pixel"), rows),
        declared=dict.fromkeys(about.columns, "text"),
        picture_shape=(height, width, 3) if depth == 3 else (depth * height, width),
    )


def _images_in(archive: zipfile.ZipFile, notes: list[str]) -> dict[str, Callable[[], bytes]]:
    """The images in natural order, s2 before s10. Some sets give them no extension."""
    files: dict[str, Callable[[], bytes]] = {}
    others = []
    for member in sorted(zip_members(archive), key=lambda member: _natural(member.filename)):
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


def _natural(name: str) -> list[str]:
    return [part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


@contextmanager
def _opened(name: str, get: Callable[[], bytes]) -> Iterator[ImageFile]:
    called = f"The image {quoted(name)}" if name else "The image"
    too_large = f"{called} has more than the limit of {limits.MAX_IMAGE_PIXELS:,} pixels."
    try:
        image = open_image(get())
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
    if height * width > min(LARGEST_PIXELS, room):
        scale = math.sqrt(min(SHRUNK_PIXELS, room) / (height * width))
        height, width = max(1, int(height * scale)), max(1, int(width * scale))
    return height, width


def _fitted(page: NDArray[Any], height: int, width: int, depth: int) -> NDArray[Any]:
    if page.shape[2] > depth:
        grey = page @ _LUMA
        page = (grey if page.dtype.kind == "f" else grey.round()).astype(page.dtype)[..., None]
    if page.shape[:2] == (height, width):
        return page
    planes = np.moveaxis(page if page.dtype == np.uint8 else page.astype(np.float32), 2, 0)
    return np.dstack(
        [np.asarray(Image.fromarray(plane).resize((width, height))) for plane in planes]
    )


def _described(names: list[str]) -> pd.DataFrame:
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
