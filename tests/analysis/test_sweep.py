import threading
from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config
from scipy.spatial import procrustes
from sklearn.base import BaseEstimator
from sklearn.manifold import trustworthiness

from manifold_core import LLE, LPP, register
from manifold_core.analysis.sweep import sweep
from manifold_core.analysis.sweep.frames import find_jumps
from manifold_core.analysis.sweep.series import parameter_grid
from manifold_core.cache import StageCache
from manifold_core.cli.main import main
from manifold_core.data.builtin import builtin
from manifold_core.graph.point_set import PointSet
from manifold_core.pipeline import Settings, prepare
from manifold_core.runtime.parallel import run_all
from manifold_core.runtime.progress import listening, report

BOTH = [Settings("lle"), Settings("lpp")]


def fresh(name="swiss-roll", size=800, **changes):
    return prepare(replace(builtin(name, size), **changes), cache=StageCache())


@pytest.fixture(scope="module")
def swept():
    prepared = fresh()
    return prepared, sweep(prepared, BOTH, range(3, 31))


def test_one_search_serves_every_k_and_a_repeat_computes_nothing(swept):
    prepared, result = swept
    assert prepared.cache.computed["neighbours"] == 1
    assert sweep(prepared, [Settings("lle", 7, t_scale=3.0), BOTH[1]], range(3, 31)) is result


@pytest.mark.parametrize(("place", "method"), [(0, LLE), (1, LPP)])
def test_frames_are_the_plain_fits_turned_onto_each_other(swept, place, method):
    prepared, result = swept
    frames = result.tracks[place].frames
    plain, before = (method(k).fit_transform(prepared.X) for k in (10, 9))
    frame = frames[result.ks.index(10)]
    assert procrustes(plain, frame.coordinates)[2] < 1e-10
    assert frame.change == pytest.approx(procrustes(plain, before)[2], abs=1e-7)
    assert frame.scores.trustworthiness == pytest.approx(
        trustworthiness(prepared.X, plain, n_neighbors=10)
    )
    for first, second in zip(frames, frames[1:], strict=False):  # noqa: RUF007
        # No further turn or reflection would help.
        overlap = (first.coordinates - first.coordinates.mean(axis=0)).T @ second.coordinates
        assert np.trace(overlap) == pytest.approx(np.linalg.norm(overlap, "nuc"))


def test_true_jumps_are_the_edges_between_turns_and_the_estimate_finds_them():
    prepared = fresh(size=1200)
    exact, estimated = find_jumps(prepared, 40), find_jumps(fresh(size=1200, truth=None), 40)
    radius = np.hypot(prepared.X[:, 0], prepared.X[:, 2])
    near = prepared.point_set().neighbours(40).indices
    crossing = {
        tuple(sorted((i, near[i, j])))
        for i, j in np.argwhere(abs(radius[near] - radius[:, None]) > 3)
    }
    assert (exact.exact, estimated.exact) == (True, False)
    assert set(map(tuple, exact.pairs)) == set(map(tuple, estimated.pairs)) == crossing != set()


@pytest.mark.parametrize("name", ["closed-sphere", "twin-peaks", "s-curve", "turning-shape"])
@pytest.mark.parametrize("truth", [{}, {"truth": None, "intrinsic": None}])
def test_shapes_without_close_folds_have_no_jumps(name, truth):
    assert not len(find_jumps(fresh(name, **truth), 20).pairs)


def test_a_k_that_fails_leaves_the_others_standing():
    frames = sweep(fresh(size=60), [Settings("hlle")], range(4, 9)).tracks[0].frames
    assert [isinstance(frame, str) for frame in frames] == [True, True, False, False, False]


class Touchy(BaseEstimator):
    def __init__(self, n_neighbors=5):
        self.n_neighbors = n_neighbors

    def fit_transform(self, X):
        if self.n_neighbors == 7:
            raise ZeroDivisionError("seven")
        return X[:, :2] * self.n_neighbors


def test_a_registered_method_is_swept_and_fails_only_its_own_frame(own_registry):
    register("touchy", Touchy())
    result = sweep(fresh(size=100), ["touchy", LLE()], range(6, 9))
    touchy, lle = ([isinstance(frame, str) for frame in one.frames] for one in result.tracks)
    assert (touchy, lle) == ([False, True, False], [False] * 3)
    assert "ZeroDivisionError: seven" in result.tracks[0].frames[1]


def test_a_sweep_measures_as_its_settings_say():
    prepared = fresh("wine")
    frame = sweep(prepared, [Settings(metric="cosine")], [10]).tracks[0].frames[0]
    assert frame.scores.trustworthiness == pytest.approx(
        trustworthiness(prepared.X, frame.coordinates, n_neighbors=10, metric="cosine")
    )


def test_settings_that_a_sweep_does_not_use_are_named():
    prepared = fresh("wine")
    (note,) = sweep(prepared, [Settings(spread=1.0), Settings("lpp", supervised=True)], [10]).notes
    assert note.level == "warning"
    assert "without Spread or supervision" in note
    assert sweep(prepared, BOTH, [10]).notes == []


def test_the_command_refuses_supervision(tmp_path, capsys):
    np.save(tmp_path / "X.npy", builtin("wine").X)
    assert main(["sweep", str(tmp_path / "X.npy"), "--supervised", "-o", str(tmp_path / "a.html")])
    assert "takes no --radius, --supervised or --spread" in capsys.readouterr().err
    assert not (tmp_path / "a.html").exists()


def test_the_range_is_cut_to_the_data_and_a_method_without_k_is_refused():
    assert sweep(fresh(size=20), BOTH).ks == list(range(4, 20))
    with pytest.raises(ValueError, match="PCA has no k"):
        sweep(fresh(size=20), [Settings("pca")])


@pytest.mark.parametrize(("settings", "method"), [(BOTH[0], LLE), (BOTH[1], LPP)])
def test_a_grid_cell_is_that_settings_fit(settings, method):
    prepared = fresh(size=300)
    grid = parameter_grid(prepared, settings, (8, 12))
    Y = method(**grid.parameters(3, 0)).fit_transform(prepared.X)
    assert grid.trustworthiness[3, 0] == pytest.approx(
        trustworthiness(prepared.X, Y, n_neighbors=10)
    )


def test_abandoned_tasks_stop():
    started, stopped = threading.Event(), threading.Event()

    def task(_):
        started.set()
        try:
            while not stopped.wait(0.01):
                report("Working")
        finally:
            stopped.set()

    def leave(*_):
        if started.is_set():
            raise KeyboardInterrupt

    with listening(leave), pytest.raises(KeyboardInterrupt):
        run_all(task, range(50), "Sweeping")
    assert stopped.wait(10)


def test_a_sweep_on_a_dask_cluster_equals_the_local_one():
    from distributed import Client, LocalCluster

    local = sweep(fresh(size=300), BOTH, range(6, 12))
    prepared = fresh(size=300)
    cluster = LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster), parallel_config(backend="dask"):
        remote = sweep(prepared, BOTH, range(6, 12))
    assert prepared.cache.computed["spectrum"] == 0
    for ours, theirs in zip(local.tracks, remote.tracks, strict=True):
        for one, other in zip(ours.frames, theirs.frames, strict=True):
            np.testing.assert_allclose(one.coordinates, other.coordinates, atol=1e-9)
            assert str(one.scores.verdict) == str(other.scores.verdict)
            for name in "visible_recall", "trustworthiness", "continuity", "recall", "agreement":
                assert getattr(one.scores, name) == pytest.approx(getattr(other.scores, name))


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_the_dimension_of_a_cube_in_a_larger_space_is_found(dimension):
    random = np.random.default_rng(0)
    X = (
        random.uniform(size=(3000, dimension))
        @ np.linalg.qr(random.normal(size=(9, dimension)))[0].T
    )
    assert PointSet(X).dimension() == pytest.approx(dimension, rel=0.1)
