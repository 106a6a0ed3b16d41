"""The parts of the Recognition page."""
