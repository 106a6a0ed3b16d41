"""How a picture depends on k and its other settings, and the advice that follows from that."""

from manifold_core.analysis.sweep.frames import (
    DEFAULT_KS,
    LEADING,
    MAX_FRAME_POINTS,
    Frame,
    Sweep,
    Track,
    sweep,
)

__all__ = ["DEFAULT_KS", "LEADING", "MAX_FRAME_POINTS", "Frame", "Sweep", "Track", "sweep"]
