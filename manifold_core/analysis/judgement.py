"""Moved to `sweep.series`."""

from manifold_core.analysis.sweep.series import pca_scores as pca_scores
