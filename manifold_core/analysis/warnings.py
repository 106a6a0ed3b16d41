"""Moved to `sweep.warnings`."""

from manifold_core.analysis.sweep.warnings import warnings_about as warnings_about
