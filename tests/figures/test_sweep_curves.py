from dataclasses import replace

import numpy as np

from manifold_core.analysis.sweep import sweep
from manifold_core.analysis.sweep.series import parameter_grid
from manifold_core.data.builtin import builtin
from manifold_core.pipeline import Settings, prepare
from manifold_core.ui.figures.sweep.curves import is_constant
from manifold_core.ui.figures.sweep.frames import scrubber
from manifold_core.ui.figures.theme import unpacked


def test_a_map_is_constant_only_where_the_settings_change_nothing():
    prepared = prepare(builtin("swiss-roll", 300))
    lle, lpp = (parameter_grid(prepared, Settings(key), (8, 12)) for key in ("lle", "lpp"))
    assert is_constant(lpp, "agreement")
    assert not is_constant(lle, "agreement")


def test_far_rows_are_ringed_and_leave_the_frame_to_the_others():
    roll = builtin("swiss-roll", 300)
    X = roll.X.copy()
    X[:2] += 1000
    prepared = prepare(replace(roll, X=X))
    (track,) = scrubber(prepared, sweep(prepared, ["lle"], [10]))["tracks"]
    (frame,), edge = track["frames"], track["panel"]["ranges"][0][1]
    assert unpacked(frame["far"]["points"]).tolist() == [0, 1]
    assert all(np.ptp(unpacked(axis)[2:]) > edge for axis in frame["coordinates"])
