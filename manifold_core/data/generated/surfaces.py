"""Generated shapes in three dimensions, each with its true coordinates.

All reach about ten units from the origin, so that one noise level means much the same on each.
Shared links name a shape and a seed: what a seed gives must never change.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState

from manifold_core.arrays import Floats, Integers

_ROLL_START, _ROLL_END, _ROLL_WIDTH = 1.5 * np.pi, 4.5 * np.pi, 21.0
_ALONG_ACROSS = ("Position along", "Position across")


@dataclass(frozen=True)
class Surface:
    points: Floats
    truth: Floats
    truth_names: tuple[str, ...] = _ALONG_ACROSS
    classes: Integers | None = None
    intrinsic: Floats | None = None


def _spiral_length(angle: Floats) -> Floats:
    return (angle * np.hypot(1, angle) + np.arcsinh(angle)) / 2


def _rolled(square: Floats) -> Surface:
    """Roll up the unit square, stretched to the sheet's size, without distorting it further."""
    angles = np.linspace(_ROLL_START, _ROLL_END, 4096)
    lengths = _spiral_length(angles) - _spiral_length(angles[0])
    truth = square * [lengths[-1], _ROLL_WIDTH]
    angle = np.interp(truth[:, 0], lengths, angles)
    across = truth[:, 1] - _ROLL_WIDTH / 2
    return Surface(np.column_stack([angle * np.cos(angle), across, angle * np.sin(angle)]), truth)


def swiss_roll(n: int, random: RandomState) -> Surface:
    return _rolled(random.rand(n, 2))


def holed_roll(n: int, random: RandomState) -> Surface:
    square = random.rand(2 * n + 100, 2)
    in_hole = (np.abs(square - 0.5) < [0.11, 0.2]).all(axis=1)
    return _rolled(square[~in_hole][:n])


def uneven_roll(n: int, random: RandomState) -> Surface:
    """Crowded at the inner end and sparse at the outer one."""
    square = random.rand(n, 2)
    square[:, 0] = -np.log1p(square[:, 0] * np.expm1(-3.5)) / 3.5
    return _rolled(square)


def s_curve(n: int, random: RandomState) -> Surface:
    angle, across = ((random.rand(n, 2) - 0.5) * [3 * np.pi, 2.4]).T
    points = np.column_stack([np.sin(angle), across, np.sign(angle) * (np.cos(angle) - 1)])
    return Surface(6 * points, 6 * np.column_stack([angle, across]))


def twin_peaks(n: int, random: RandomState) -> Surface:
    ground = 2 * random.rand(n, 2) - 1
    height = 0.7 * np.sin(np.pi * ground[:, 0]) * np.tanh(3 * ground[:, 1])
    return Surface(10 * np.column_stack([ground, height]), 10 * ground)


def helix(n: int, random: RandomState) -> Surface:
    """One point in each of n equal steps, since a random line would be full of gaps."""
    angle = 6 * np.pi * (random.permutation(n) + random.rand(n)) / n
    points = np.column_stack([8 * np.cos(angle), 8 * np.sin(angle), 1.2 * (angle - 3 * np.pi)])
    return Surface(points, np.hypot(8, 1.2) * angle[:, None], _ALONG_ACROSS[:1])


def _sphere(n: int, random: RandomState, top: float) -> Floats:
    height, turn = (random.rand(n, 2) * [1 + top, 2 * np.pi] - [1, np.pi]).T
    ring = np.sqrt(1 - height**2)
    return np.column_stack([ring * np.cos(turn), ring * np.sin(turn), height])


def punctured_sphere(n: int, random: RandomState) -> Surface:
    """A bowl. Its true coordinates are the map that keeps distances from the bottom."""
    unit = _sphere(n, random, top=0.55)
    turn, from_bottom = np.arctan2(unit[:, 1], unit[:, 0]), np.arccos(-unit[:, 2])
    truth = from_bottom[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])
    return Surface(10 * unit, 10 * truth, ("Map east", "Map north"))


def closed_sphere(n: int, random: RandomState) -> Surface:
    unit = _sphere(n, random, top=1.0)
    angles = np.column_stack([np.arcsin(unit[:, 2]), np.arctan2(unit[:, 1], unit[:, 0])])
    return Surface(10 * unit, np.degrees(angles), ("Latitude", "Longitude"), intrinsic=10 * unit)


def _separate(points: Floats, truth: Floats, classes: Integers) -> Surface:
    """Each class is a sheet of its own, so an edge between two of them is a jump."""
    return Surface(
        points, truth, classes=classes, intrinsic=np.column_stack([truth, 100 * classes])
    )


def clusters(n: int, random: RandomState) -> Surface:
    """Three curved patches, far enough apart that no small k joins them."""
    classes = np.arange(n) % 3
    truth = (random.rand(n, 2) - 0.5) * [9, 7]
    out, sideways = 7 + 4 * np.cos(truth[:, 0] / 4), 4 * np.sin(truth[:, 0] / 4)
    turned = (out + 1j * sideways) * np.exp(2j * np.pi * classes / 3)
    points = np.column_stack([turned.real, turned.imag, truth[:, 1] + 4 * (classes - 1)])
    return _separate(points, truth, classes)


def two_layers(n: int, random: RandomState) -> Surface:
    """Two classes that differ along the direction of least variance, which PCA discards."""
    classes = np.arange(n) % 2
    truth = (random.rand(n, 2) - 0.5) * [22, 15]
    height = 5 * (classes - 0.5) + 0.05 * random.randn(n)
    return _separate(np.column_stack([truth, height]), truth, classes)
