"""Moved to `sweep.stability`."""

from manifold_core.analysis.sweep.stability import stability as stability
