"""A group that stands apart in the input stands apart in the picture, and harms no other row."""

import numpy as np
import pytest
from contract import every_free_method, every_method, every_method_with_k, taking
from scipy.spatial.distance import cdist
from textbook import assert_same_axes, kinds, note_of, roll, worst_r2

from manifold_core import LLE, LPP, NPE, Spread, textbook
from manifold_core.cache import StageCache
from manifold_core.data.dataset import Dataset
from manifold_core.data.prepare import Preparation
from manifold_core.graph.point_set import PointSet
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.solvers.turning import turned_towards

KEYS = ["lle", "lpp", "eigenmaps", "npe", "mlle", "klpp"]


def with_group(size, distance, n=300, seed=0):
    """Normal rows, of which the first are moved in a random direction."""
    random = np.random.default_rng(seed)
    X, way = random.normal(size=(n, 10)), random.normal(size=10)
    X[:size] += distance * way / np.linalg.norm(way)
    return X, np.arange(n) < size


def assert_apart(Y, group):
    """The gap is wider than nearly every other row's distance to its nearest."""
    Y = Y / Y[~group].std(axis=0)
    among = cdist(Y[~group], Y[~group]) + np.diag(np.full((~group).sum(), np.inf))
    assert cdist(Y[group], Y[~group]).min() > max(0.4, np.quantile(among.min(axis=1), 0.95))


def filled(Y):
    """How much of its narrower axis the middle of a picture takes, when framed on these rows."""
    return (np.ptp(np.quantile(Y, [0.1, 0.9], axis=0), axis=0) / np.ptp(Y, axis=0)).min()


@every_method
@pytest.mark.parametrize("size", [1, 3, 12, 13, 50])
@pytest.mark.parametrize("distance", [20, 1e8])
def test_a_far_group_stands_apart_at_any_size_and_distance(method, size, distance):
    X, group = with_group(size, distance, n=200, seed=size)
    model = method().fit(X)
    assert_apart(model.embedding_, group)
    assert filled(model.embedding_[~group]) > 0.5 * filled(method().fit_transform(X[~group]))
    assert not model.left_out_.any()
    np.testing.assert_allclose(model.transform(X), model.embedding_, atol=1e-9 * distance)


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("size", [3, 20])
@pytest.mark.parametrize(
    "steps",
    [
        Preparation(log=True),
        Preparation(log=True, standardise=True),
        Preparation(log=True, unit_rows=True),
        Preparation(log=True, pca=10),
        Preparation(log=True, most_variable=30),
        Preparation(log=True, most_variable=40, standardise=True, pca=10),
    ],
    ids=lambda steps: " ".join(steps.described()),
)
def test_a_rare_cell_type_stands_apart_through_each_preparation(key, size, steps):
    random = np.random.default_rng(size)
    rates = np.ones((300, 60)) * 4
    rates[:size, :20] = 3000
    cells = Dataset("cells", random.poisson(rates).astype(float), [], [])
    result = embed(prepare(cells, steps, StageCache()), Settings(key))
    assert_apart(result.coordinates, np.arange(300) < size)
    assert not result.left_out.any()


@pytest.mark.parametrize("key", ["lle", "lpp"])
@pytest.mark.parametrize("steps", [{"pca": 30}, {"most_variable": 200}])
def test_the_markers_of_a_rare_cell_type_survive_the_preparation(key, steps):
    rates = np.ones((1000, 2000))
    rates[:30, :100] = 60
    cells = Dataset("cells", np.random.default_rng(0).poisson(rates).astype(float), [], [])
    prepared = prepare(cells, Preparation(log=True, **steps), StageCache())
    heaviest = np.abs(prepared.preparer.on_features(np.eye(prepared.X.shape[1]))).max(axis=0)
    assert heaviest[:100].min() > 0.05
    assert_apart(embed(prepared, Settings(key)).coordinates, np.arange(1000) < 30)


@pytest.mark.parametrize("code", [0, -999])
def test_a_column_that_is_zero_outside_a_group_survives_standardising(code):
    X, group = with_group(0, 0)[0], np.arange(300) < 9
    X[:, 0] = group * np.linspace(40, 900, 300)
    X[group, 1] = code
    prepared = prepare(X, Preparation(standardise=True), StageCache())
    assert prepared.X[group, 0].min() > 3 + prepared.X[~group, 0].max()


@every_method
@pytest.mark.parametrize("size", [1, 5, 30])
def test_a_group_in_a_direction_that_the_picture_has_no_use_for_is_still_seen(method, size):
    X = np.hstack([roll(250)[0], np.random.default_rng(0).normal(size=(250, 2))])
    X[:size, 4] += 100
    assert_apart(method().fit_transform(X), np.arange(250) < size)


@every_method
def test_rows_at_many_distances_do_not_hide_each_other(method):
    X, _ = roll(250)
    X[:5, 0] = 100, -300, 1e3, 1e5, 1e9
    model = method().fit(X)
    assert_apart(model.embedding_, np.arange(250) < 5)
    assert "rows 1, 2, 3, 4 and 5" in note_of(model, "far rows")


@every_method_with_k
@pytest.mark.parametrize("size", [2, 12])
def test_a_group_that_hangs_on_by_long_edges_leaves_the_others_their_picture(method, size):
    X, _ = roll(700)
    rows = np.vstack([X, [0, 45, 0] + 0.5 * np.random.default_rng(0).normal(size=(size, 3))])
    model = method().fit(rows)
    assert worst_r2(model.embedding_[:700], method().fit_transform(X)) > 0.65
    assert "701" in note_of(model, "far rows")
    if "hidden rows" not in kinds(model):
        assert_apart(model.embedding_, np.arange(len(rows)) >= 700)


@pytest.mark.parametrize(("method", "formula"), [(LPP, textbook.lpp), (NPE, textbook.npe)])
def test_a_linear_map_simply_learns_from_a_group_with_neighbours_of_its_own(method, formula):
    X, _ = with_group(30, 15)
    assert_same_axes(method().fit_transform(X), formula(X)[0], 1e-5)


def test_a_far_row_that_no_projection_can_show_is_named():
    sphere = np.random.default_rng(0).normal(size=(600, 3))
    sphere /= np.linalg.norm(sphere, axis=1, keepdims=True)
    X = np.vstack([sphere, 0.01 * sphere[:10]])
    assert "rows 601, 602" in note_of(LPP().fit(X), "hidden rows")
    assert_same_axes(LPP().fit_transform(X)[:600], LPP().fit_transform(sphere))
    assert_apart(LLE().fit_transform(X), np.arange(610) >= 600)


def test_of_a_far_group_only_the_rows_that_a_projection_hides_are_named():
    table = np.random.default_rng(0).uniform(-1, 1, (104, 2))
    table[100:] = [[0, 0], [9, 0], [10, 0], [11, 0]]
    group = np.arange(100, 104)
    _, hidden = turned_towards(np.eye(2), PointSet(table).table, np.arange(100), [group])
    assert hidden.tolist() == [100]


@every_free_method
@pytest.mark.parametrize("d", [1, 2, 4])
def test_a_small_group_is_a_piece_that_moves_no_other_row_and_takes_new_rows(method, d):
    X, group = with_group(6, 30)
    model, others = method(n_components=d).fit(X[1:]), ~group[1:]
    alone = method(n_components=d).fit_transform(X[~group])
    np.testing.assert_allclose(model.embedding_[others], alone, atol=1e-9)
    np.testing.assert_array_equal(model.pieces_, group[1:])
    assert (model.embedding_[~others].min(axis=0) > alone.max(axis=0)).all()
    assert cdist(model.transform(X[:1]), model.embedding_[~others]).min() == 0
    assert not model.far_rows(X[:1]).any()


def test_spread_keeps_a_far_group_apart():
    pytest.importorskip("openTSNE")
    X, group = with_group(4, 30, n=150)
    model = Spread(LLE()).fit(X)
    assert_apart(model.embedding_, group)
    np.testing.assert_allclose(model.transform(X), model.embedding_)


@every_method
def test_true_zeros_are_data(method):
    random = np.random.default_rng(0)
    X, zeros = random.normal(size=(250, 5)) + 50 * np.eye(5)[0], np.arange(250) < 50
    X[zeros, 0] = 0
    model = method().fit(X)
    assert not model.left_out_.any()
    assert_apart(model.embedding_, zeros)


def test_true_zeros_do_not_become_a_code_by_being_standardised():
    X = np.random.default_rng(0).normal(size=(250, 5)) + 50 * np.eye(5)[0]
    X[:50, 0] = 0
    prepared = prepare(X, Preparation(standardise=True), StageCache())
    assert not embed(prepared, Settings()).left_out.any()
    assert not embed(prepared.only(np.arange(240), StageCache()), Settings()).left_out.any()


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("size", [6, 20, 60])
def test_a_class_that_a_sample_misses_is_fitted_or_set_apart(key, size):
    X, group = with_group(size, 20, n=3000)
    result = embed(prepare(X, Preparation(), StageCache(), sample=150), Settings(key))
    assert_apart(result.coordinates[:600], group[:600])
    np.testing.assert_array_equal(result.far, group)


@pytest.mark.parametrize("method", taking("supervised"))
@pytest.mark.parametrize("size", [5, 30])
def test_a_far_class_stands_apart_in_a_supervised_map(method, size):
    X, group = with_group(size, 20)
    labels = np.where(group, 2, X[:, 0] > 0)
    assert_apart(method(supervised=True).fit_transform(X, labels), group)
