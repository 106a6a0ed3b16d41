import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, make_blobs
from sklearn.preprocessing import scale
from textbook import roll

from manifold_core.graph.point_set import PointSet
from manifold_core.graph.rows import choose_rows, find_codes


def rows_of(X, **options):
    return choose_rows(PointSet(X), **options)[0]


@pytest.mark.parametrize("size", [1, 2, 10, 30, 200])
@pytest.mark.parametrize("n", [1500, 6000], ids=["all surveyed", "a sample surveyed"])
def test_a_far_group_is_found_whole(size, n):
    X, _ = roll(n)
    X[:size, 0] += 120
    np.testing.assert_array_equal(rows_of(X).far, np.arange(n) < size)


@pytest.mark.parametrize(("k", "fitted"), [(12, True), (19, True), (20, False)])
def test_a_far_group_is_fitted_if_it_holds_its_own_neighbours(k, fitted):
    X, _ = roll(400)
    X[:20, 0] += 120
    rows = rows_of(X, k=k)
    assert (rows.fitted.point_of[:20] >= 0).tolist() == [fitted] * 20
    assert not rows_of(X, k=k, repair=False).apart.any()


def test_clusters_of_like_sizes_are_not_far_from_each_other():
    assert not rows_of(load_iris().data).far.any()
    assert not rows_of(make_blobs(900, 5, centers=30, cluster_std=0.1, random_state=0)[0]).far.any()


def test_a_row_is_judged_by_its_own_cluster_however_distant_another_is():
    X, _ = roll(600)
    X[300:] += 1e4
    X[0, 0] = 90
    assert rows_of(X).far.nonzero()[0].tolist() == [0]


@pytest.mark.parametrize("draw", ["normal", "uniform", "poisson"])
@pytest.mark.parametrize("shape", [(12, 3), (300, 1), (1000, 2), (1000, 30)])
def test_ordinary_data_have_no_far_rows(draw, shape):
    assert not rows_of(1.0 * getattr(np.random.default_rng(0), draw)(size=shape)).far.any()


def test_the_order_of_the_rows_does_not_decide_a_close_call():
    random = np.random.default_rng(0)
    X = random.lognormal(size=(1000, 5))
    far = rows_of(X).far
    assert far.any()
    for order in (random.permutation(1000) for _ in range(5)):
        np.testing.assert_array_equal(rows_of(X[order]).far, far[order])


@pytest.mark.parametrize("period", [20, 21, 30, 64, 71, 100])
def test_codes_at_regular_intervals_are_found(period):
    X, _ = roll(1500)
    X[::period, 2] = -999
    np.testing.assert_array_equal(find_codes(X), -999 * (np.arange(1500) % period == 0))


@pytest.mark.parametrize("count", [2, 10, 100])
@pytest.mark.parametrize("load", [load_digits, load_breast_cancer])
def test_a_code_is_found_though_other_columns_hide_it(load, count):
    X = load().data
    assert not find_codes(X).any()
    X[:count, 20] = -999
    for rows in X, scale(X):
        np.testing.assert_array_equal(find_codes(rows) != 0, np.arange(len(X)) < count)


@pytest.mark.parametrize(("value", "is_code"), [(-999, True), (9999.9, True), (1234, False)])
def test_a_single_cell_is_a_code_only_if_it_is_written_in_nines(value, is_code):
    X, _ = roll(300)
    X[7, 1] = value
    assert rows_of(X).far.nonzero()[0].tolist() == [7]
    assert rows_of(X).left_out.any() == is_code


def test_a_rare_category_and_the_tails_of_counts_are_no_codes():
    random = np.random.default_rng(0)
    X = random.normal(size=(500, 4))
    X[:, 0] = 40 * (np.arange(500) < 20)
    assert not find_codes(X).any()
    genes = random.negative_binomial(0.2, random.uniform(0.05, 0.9, 3000), size=(300, 3000))
    assert not find_codes(1.0 * genes).any()


@pytest.mark.parametrize("jitter", [0, 1e-6, 0.05, 0.1])
@pytest.mark.parametrize("copies", [2, 5, 20])
def test_copies_and_replicates_are_inseparable(copies, jitter):
    random = np.random.default_rng(0)
    X = np.tile(random.normal(size=(100, 8)), (copies, 1))
    groups = PointSet(X + jitter * random.normal(size=X.shape)).inseparable()
    point_of = groups.point_of.reshape(copies, 100)
    assert (point_of == point_of[0]).all(axis=0).mean() > 0.9
    assert len(groups.rows) > 85


@pytest.mark.parametrize("X", [roll(500)[0], load_digits().data[:500]], ids=["roll", "digits"])
def test_ordinary_rows_can_all_be_parted(X):
    assert not PointSet(X).inseparable().repeats
