import numpy as np

from manifold_core import LLE, register


class DensityLLE(LLE):
    """LLE whose neighbours are chosen by distances relative to the local spacing."""

    def neighbours(self, point_set, y):
        near = point_set.neighbours(3 * self.n_neighbors)
        distances = np.sqrt(near.squared_distances)
        spacing = distances[:, : self.n_neighbors].mean(axis=1)
        order = np.argsort(distances / np.sqrt(spacing[near.indices]), axis=1)
        chosen = np.take_along_axis(near.indices, order[:, : self.n_neighbors], axis=1)
        return self.graph_of(point_set, chosen)


register("density-lle", DensityLLE(), name="Density LLE")
