"""Moved to `sweep.recommend`."""

from manifold_core.analysis.sweep.recommend import recommend as recommend
