"""Pictures for image data: thumbnails of the rows, mean images, and axes as images."""

import base64
import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from manifold_core.arrays import Floats, Integers
from manifold_core.ui.figures import theme

# Larger images are thinned to about this many pixels a side, so that a page stays light.
_THUMBNAIL_SIDE, _AXIS_SIDE, _MEAN_SIDE = 64, 128, 256
# All thumbnails travel in one PNG, and are thinned further to keep it within this size.
_MAX_ATLAS_PIXELS = 6_000_000
_STOPS = np.array([ImageColor.getrgb(colour) for colour in theme.DIVERGING])


def data_url(pixels: NDArray[np.uint8]) -> str:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG", compress_level=3)
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def atlas(X: Floats, layout: Integers, rows: Integers) -> dict[str, Any]:
    """All the thumbnails of `rows` in one PNG, in a grid. `layout` is `Dataset.images`."""
    height, width = layout.shape[:2]
    step = max(
        int(np.ceil(max(height, width) / _THUMBNAIL_SIDE)),
        int(np.ceil(np.sqrt(len(rows) * height * width / _MAX_ATLAS_PIXELS))),
    )
    layout = layout[::step, ::step]
    height, width = layout.shape[:2]
    pictures = X[np.ix_(rows, layout.ravel())]
    low, high = pictures.min(), pictures.max()
    levels = np.round((pictures - low) * (255 / ((high - low) or 1))).astype(np.uint8)

    columns = int(np.ceil(np.sqrt(len(rows))))
    grid = np.zeros((columns * columns, layout.size), dtype=np.uint8)
    grid[: len(rows)] = levels
    tiled = grid.reshape(columns, columns, *layout.shape).swapaxes(1, 2)
    pixels = tiled.reshape(columns * height, columns * width, *layout.shape[2:])
    return {"url": data_url(pixels), "width": width, "height": height, "columns": columns}


def axis_picture(weights: Floats, layout: Integers) -> NDArray[np.uint8]:
    """Weights as an image, in blue for negative and red for positive.

    For colour images, each channel shows its own weights, and grey stands for zero.
    """
    step = -(-max(layout.shape[:2]) // _AXIS_SIDE)
    pixels = weights[layout[::step, ::step]]
    # A few extreme pixels must not wash out the rest.
    limit = np.quantile(np.abs(pixels), 0.995) or np.abs(pixels).max() or 1
    shares = np.clip(pixels / limit, -1, 1)
    if shares.ndim == 3:
        return np.round(127.5 * (1 + shares)).astype(np.uint8)
    places = np.linspace(-1, 1, len(_STOPS))
    channels = [np.interp(shares, places, channel) for channel in _STOPS.T]
    return np.round(np.stack(channels, axis=-1)).astype(np.uint8)


def mean_images(means: Floats, layout: Integers) -> list[NDArray[np.uint8]]:
    """Each row of `means` as a picture, all on one scale of brightness."""
    step = -(-max(layout.shape[:2]) // _MEAN_SIDE)
    pixels = np.nan_to_num(means)[:, layout[::step, ::step]]
    levels = (pixels - pixels.min()) * (255 / (np.ptp(pixels) or 1))
    return list(np.round(levels).astype(np.uint8))
