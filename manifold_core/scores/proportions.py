"""True proportions: undo the squashing that unit covariance forces on a long sheet."""

import numpy as np

from manifold_core.arrays import Floats
from manifold_core.graph.point_set import PointSet
from manifold_core.graph.search import Neighbours

EDGES_PER_POINT = 10
_MAX_POINTS = 5000
# No axis is flattened altogether, so that the map stays invertible.
_SMALLEST_SHARE = 1e-4


def correction_for(embedding: Floats, point_set: PointSet) -> Floats:
    """`metric_correction` for an embedding with a row for each row of the table."""
    near = point_set.neighbours(min(EDGES_PER_POINT, point_set.n - 1))
    return metric_correction(embedding[point_set.in_table.rows], near)


def metric_correction(coordinates: Floats, neighbours: Neighbours) -> Floats:
    """The symmetric d × d matrix C for which the edges of `coordinates @ C` best match the input's.

    Least squares on squared lengths is linear in the metric C². For points on a line whose
    coordinates are half their true positions, C is 2.
    """
    d = coordinates.shape[1]
    rows = slice(None, None, max(1, len(coordinates) // _MAX_POINTS))
    near = neighbours.first(EDGES_PER_POINT)
    offsets = (coordinates[near.indices[rows]] - coordinates[rows, None]).reshape(-1, d)
    wanted = near.squared_distances[rows].ravel()
    scale = np.sqrt(np.mean(offsets**2, axis=0))
    scale[scale == 0] = 1
    offsets /= scale

    # An edge that is torn, or long in the input, counts for no more than a typical one.
    embedded = np.einsum("ij,ij->i", offsets, offsets)
    size = embedded / max(float(np.median(embedded)), 1e-6) + wanted / np.median(wanted)
    weight = 1 / np.maximum(size, 4.0)
    first, second = np.triu_indices(d)
    design = offsets[:, first] * offsets[:, second] * weight[:, None]
    entries = np.linalg.lstsq(design.T @ design, design.T @ (wanted * weight), rcond=1e-12)[0]

    metric = np.zeros((d, d))
    metric[first, second] = entries
    values, vectors = np.linalg.eigh((metric + metric.T) / 2)
    if values[-1] <= 0:
        return np.eye(d)
    root = vectors * np.sqrt(np.maximum(values, _SMALLEST_SHARE * values[-1])) / scale[:, None]
    # The symmetric root turns the picture least, so axis i stays recognisable.
    turn, stretch, _ = np.linalg.svd(root)
    return (turn * stretch) @ turn.T
