"""Recognising rows of pixels, and the shape and order that make them upright pictures."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manifold_core.arrays import Integers
from manifold_core.data.dataset import Features
from manifold_core.data.infer.vocabulary import name_pattern
from manifold_core.data.offers import offer
from manifold_core.data.options import ReadOptions
from manifold_core.errors import SettingError
from manifold_core.notes import remark

SMALLEST_SIDE = 8


@dataclass(frozen=True)
class Picture:
    shape: tuple[int, ...]
    order: str

    def __str__(self) -> str:
        colour = " in colour" if len(self.shape) == 3 else ""
        return f"{self.shape[1]} wide and {self.shape[0]} high{colour}, stored by {self.order}"


def pixel_columns(shape: tuple[int, ...], order: str) -> Integers:
    """For each pixel of the upright picture, its place in a row of the data."""
    places = np.arange(math.prod(shape))
    if order == "planes" and len(shape) == 3:
        return np.moveaxis(places.reshape(3, *shape[:2]), 0, -1)
    return places.reshape(shape, order="F" if order == "columns" else "C")


def settle_picture(
    data: Features, options: ReadOptions, known: Picture | None, matlab: bool, notes: list[str]
) -> Picture | None:
    """The picture that each row holds. The options decide, then the format, then the values."""
    X, shape, order = data.values, options.image_shape, options.image_order
    if shape == ():
        return None
    if shape and math.prod(shape) != X.shape[1]:
        raise SettingError(
            f"A picture of {' × '.join(map(str, shape))} has {math.prod(shape):,} values, "
            f"but each sample has {X.shape[1]:,}."
        )
    known = known if known and math.prod(known.shape) == X.shape[1] else None
    # Pixels are numbered. Columns with names of their own are not searched for a picture.
    if not (known or shape) and len(set(map(name_pattern, data.names[:200]))) > 4:
        return None
    found = [known] if known else find_pictures(X, matlab)
    if shape:
        return Picture(shape, order or next((p.order for p in found if p.shape == shape), "rows"))
    if len(found) > 1:
        choices = {
            f"show them {p}": {"image_shape": p.shape, "image_order": p.order} for p in found
        }
        notes.append(offer("picture", "The samples look like pictures, of unclear shape.", choices))
    if len(found) != 1:
        return None
    (picture,) = found
    if order and (order == "columns") != (picture.order == "columns"):
        picture = Picture((picture.shape[1], picture.shape[0], *picture.shape[2:]), order)
    if not known:
        notes.append(remark("picture", f"Each sample looks like a picture {picture}."))
    return Picture(picture.shape, order or picture.order)


def find_pictures(rows: NDArray[Any], matlab: bool = False) -> list[Picture]:
    """The pictures that the rows may hold, the likeliest first. Several mean doubt.

    In a picture stored line by line, a pixel resembles the next one, and the one a whole line
    further on, much more than the one half a line further on.
    """
    length = rows.shape[1]
    if length < SMALLEST_SIDE**2 or len(rows) == 0:
        return []
    count = max(4, min(200, 400_000 // length))
    sample = np.nan_to_num(
        rows[:: max(1, len(rows) // count)].astype(np.float64), posinf=0, neginf=0
    )

    @cache
    def change(lag: int) -> float:
        return float(np.abs(sample[:, lag:] - sample[:, :-lag]).mean())

    # Where red, green and blue alternate, every third step leads to another pixel.
    steps = np.abs(np.diff(sample)).mean(axis=0)[: (length - 1) // 3 * 3].reshape(-1, 3)
    steps = steps[steps[:, 1] + steps[:, 2] > 0]
    uneven = (
        np.abs(np.median(steps / steps.mean(axis=1)[:, None], axis=0) - 1).max()
        if len(steps)
        else 0
    )
    # A layout is the number of colours, and the step from one pixel to the next.
    layouts = [(1, 1), (3, 1)] if uneven < 0.2 else []
    if uneven > 0.08:
        layouts.append((3, 3))
    found: list[tuple[float, Picture]] = []
    for colours, step in layouts:
        pixels, rest = divmod(length, colours)
        for line in range(SMALLEST_SIDE, math.isqrt(2 * pixels) + 1):
            if rest or pixels % line or not SMALLEST_SIDE <= pixels // line <= 2 * line:
                continue
            down, far = change(line * step), change(line // 2 * step)
            dip = down < min(change((line - 1) * step), change((line + 1) * step))
            # Planes of colour resemble each other. They must do so more if grey fits too.
            margin = 0.8 if found else 1
            planes = colours == step or change(pixels) < margin * far
            if dip and planes and max(down, change(step)) < 0.85 * far:
                shape = (pixels // line, line, 3) if colours == 3 else (pixels // line, line)
                order = "rows" if colours == step else "planes"
                found.append((down, Picture(shape, order)))
    found.sort(key=lambda pair: pair[0])
    close = [picture for down, picture in found if down <= 1.1 * found[0][0]]
    return [_upright(picture, sample.mean(axis=0), matlab) for picture in close]


def _upright(picture: Picture, mean: NDArray[Any], matlab: bool) -> Picture:
    height, width, *colour = picture.shape
    mean = np.atleast_3d(mean[pixel_columns(picture.shape, picture.order)]).mean(axis=2)
    if not (colour and picture.order == "rows") and _lies_on_its_side(mean, matlab):
        return Picture((width, height, *colour), "columns")
    return picture


def _lies_on_its_side(mean: NDArray[Any], matlab: bool) -> bool:
    """Faces and most objects mirror left to right, and writing is taller than it is wide."""
    ink = np.abs(mean - mean[0, 0])
    across, down = ink.sum(axis=0), ink.sum(axis=1)
    if max(ink[0, -1], ink[-1, 0], ink[-1, -1]) < 0.05 * ink.max() and np.median(ink) < ink.mean():
        return matlab and bool((across > across.max() / 3).sum() > (down > down.max() / 3).sum())
    sideways = np.abs(mean - mean[:, ::-1]).mean()
    upside_down = np.abs(mean - mean[::-1]).mean()
    if matlab:
        return bool(upside_down < 1.25 * sideways)
    return bool(upside_down < 0.5 * sideways and sideways > 0.05 * np.ptp(mean))
