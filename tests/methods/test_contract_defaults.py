"""Ordinary data that would give a wrong picture in silence, and what must not matter at all."""

import numpy as np
import pytest
from contract import every_free_method, every_method, every_method_with_k, every_supervised_method
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import normalized_mutual_info_score
from textbook import assert_same_axes, kinds, note_of, roll, worst_r2

from manifold_core import LLE, LPP, NPE, LaplacianEigenmaps

N = 200


def jittered(X, copies, jitter, seed=0):
    noise = np.random.default_rng(seed).normal(size=(copies - 1, *X.shape))
    return np.vstack([X, *(X + jitter * noise)])


def table(name, seed):
    random = np.random.default_rng(seed)
    if name == "roll":
        return roll(N, seed)[0]
    if name == "blobs":
        return make_blobs(N, 6, centers=4, random_state=seed)[0]
    if name == "ratings":
        return np.clip(np.round(3 + random.normal(size=(N, 2)) @ random.normal(size=(2, 7))), 1, 5)
    return 1.0 * (random.random((N, 14)) < np.linspace(0.2, 0.6, 14))


def standard(Y):
    return Y / np.linalg.norm(Y)


@every_method
@pytest.mark.parametrize(
    "copied",
    [
        lambda X: np.vstack([X, X.astype(np.float32)]),
        lambda X: np.vstack([X, X[:5].astype(np.float32)]),
        lambda X: jittered(X, 2, 1e-9),
        lambda X: jittered(X, 5, 1e-3),
        lambda X: jittered(X, 30, 1e-7),
    ],
    ids=["float32", "five rows in float32", "pairs", "fives", "thirties"],
)
def test_near_copies_give_the_picture_of_the_clean_data(method, copied):
    X, _ = roll(N)
    rows = copied(X)
    model = method().fit(rows)
    expected = method().fit_transform(X)[np.arange(len(rows)) % N]
    np.testing.assert_allclose(model.embedding_, expected, atol=1e-9)
    np.testing.assert_allclose(model.transform(rows), expected, atol=0.01)
    assert f"{len(rows) - N:,} rows repeat" in note_of(model, "near copies")
    assert kinds(model) == {"near copies"}


def test_near_copies_are_found_among_many_features():
    X = load_digits().data[:N]
    assert LLE().fit(jittered(X, 3, 0.01)).distinct_.near == 2 * N


@pytest.mark.parametrize("features", [1, 2, 3, 40])
def test_pairs_that_are_close_by_chance_are_neither_merged_nor_blamed(features):
    for seed in range(8):
        model = LPP(n_components=1).fit(np.random.default_rng(seed).normal(size=(900, features)))
        assert not kinds(model) & {"near copies", "replicates", "far rows"}


def test_a_few_tight_clusters_are_not_taken_for_copies():
    X, _ = make_blobs(60, 3, centers=4, cluster_std=0.01, random_state=0)
    assert not LLE().fit(X).distinct_.repeats


@every_method_with_k
@pytest.mark.parametrize("copies", [3, 5])
def test_replicates_too_far_apart_to_merge_are_named(method, copies):
    model = method().fit(jittered(roll(N)[0], copies, 0.2))
    note = note_of(model, "replicates")
    assert f"groups of about {copies}" in note
    assert note.level == "warning"


@every_free_method
def test_replicates_that_outnumber_k_are_named_beside_the_pieces(method):
    model = method(n_neighbors=6).fit(jittered(roll(40)[0], 10, 0.3))
    assert "groups of about 10" in note_of(model, "replicates")


@every_method
@pytest.mark.parametrize("columns", [[1], [0, 1, 2]], ids=["one cell", "whole rows"])
def test_rows_that_hold_a_code_for_missing_are_left_out_and_named(method, columns):
    X, _ = roll(N)
    bad = np.isin(np.arange(N), [4, 50, 51, 120, 199])
    X[np.ix_(bad, columns)] = -999
    model = method().fit(X)
    np.testing.assert_allclose(model.embedding_[~bad], method().fit_transform(X[~bad]), atol=1e-9)
    np.testing.assert_allclose(model.transform(X), model.embedding_, atol=1e-9)
    np.testing.assert_array_equal(model.left_out_, bad)
    np.testing.assert_array_equal(model.far_rows(X), bad)
    assert model.weights_.shape == (N, N)
    assert not model.weights_[bad].nnz
    note = note_of(model, "far rows")
    assert "rows 5, 51, 52, 121 and 200" in note
    assert "the value -999" in note
    assert note.level == "warning"


@every_free_method
def test_the_others_fill_the_picture_of_a_free_method(method):
    X, _ = roll(600)
    X[:6, 1] = -999
    Y = method().fit_transform(X)
    assert (np.ptp(Y[6:], axis=0) > 0.8 * np.ptp(Y, axis=0)).all()


@every_method
def test_without_repair_far_rows_are_fitted_but_still_named(method):
    model = method(repair=False).fit(np.vstack([roll(N)[0], np.full(3, 1e3)]))
    assert not model.left_out_.any()
    assert f"row {N + 1}" in note_of(model, "far rows")


@every_free_method
def test_pieces_stand_apart(method):
    X, blob = make_blobs(300, 10, centers=3, random_state=0)
    found = KMeans(3, n_init=3, random_state=0).fit_predict(method().fit_transform(X))
    assert normalized_mutual_info_score(blob, found) == pytest.approx(1)


@every_method_with_k
def test_many_tied_neighbourhoods_are_noted(method):
    assert note_of(method().fit(table("ratings", 0)), "ties").level == "warning"
    assert "ties" not in kinds(method().fit(load_digits().data[:N]))


@every_method
def test_new_rows_ten_times_too_large_are_far_and_ordinary_ones_are_not(method):
    digits = load_digits().data
    for old, new in (roll(N)[0], roll(100, seed=1)[0]), (digits[:N], digits[N : N + 100]):
        model = method().fit(old)
        assert model.far_rows(10 * new).all()
        assert not model.far_rows(np.vstack([old, new])).any()


@every_free_method
def test_a_row_in_a_wide_gap_is_far_for_a_free_method(method):
    X = roll(N)[0]
    model = method().fit(np.vstack([X, X + 1000]))
    assert model.far_rows(X + 500).all()


@every_supervised_method
def test_labels_on_a_wide_table_come_with_a_warning(method):
    random = np.random.default_rng(0)
    y = random.integers(3, size=60)
    wide = method(supervised=True).fit(random.normal(size=(60, 200)), y)
    assert "even if the labels are random" in note_of(wide, "supervised")
    assert note_of(wide, "supervised").level == "warning"
    assert "wide" not in kinds(wide)
    assert "supervised" not in kinds(method(supervised=True).fit(random.normal(size=(60, 3)), y))


@pytest.mark.parametrize(("linear", "free"), [(LPP, LaplacianEigenmaps), (NPE, LLE)])
def test_a_linear_map_of_a_wide_table_says_that_it_is_the_free_method(linear, free):
    X = np.random.default_rng(0).normal(size=(60, 200))
    model = linear().fit(X)
    assert worst_r2(model.embedding_, free().fit_transform(X)) > 1 - 1e-9
    assert "PCA first" in note_of(model, "wide")
    assert "wide" not in kinds(linear().fit(X[:, :20]))


@every_method
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_model_owns_what_it_keeps(method, dtype):
    X, new = roll(N)[0].astype(dtype), roll(20, seed=1)[0]
    model = method()
    Y = model.fit_transform(X)
    before = model.transform(new)
    X *= -50
    Y[:] = 0
    np.testing.assert_array_equal(model.transform(new), before)
    assert not model.far_rows(new).any()


@every_method
@pytest.mark.parametrize(("seed", "name"), list(enumerate(["roll", "blobs", "ratings", "binary"])))
def test_what_must_not_matter(method, seed, name):
    X, random = table(name, seed), np.random.default_rng(seed)
    expected = standard(method().fit_transform(X))
    rows, columns = random.permutation(N), random.permutation(X.shape[1])
    copies = random.integers(N, size=N // 2)
    far = X[:3] + 1e3 * random.normal(size=(3, X.shape[1]))
    pictures = {
        "row order": method().fit_transform(X[rows])[np.argsort(rows)],
        "column order": method().fit_transform(X[:, columns]),
        "units": method().fit_transform(X * 10 ** random.uniform(-6, 6)),
        "origin": method().fit_transform(X + random.uniform(-1e3, 1e3, X.shape[1])),
        "copies": method().fit_transform(np.vstack([X[copies], X]))[-N:],
        "near copies": method().fit_transform(jittered(X, 2, 1e-8))[:N],
        "far rows": method().fit_transform(np.vstack([far, X]))[-N:],
    }
    for change, picture in pictures.items():
        try:
            assert_same_axes(standard(picture), expected, 1e-4)
        except AssertionError as error:
            raise AssertionError(f"A change of {change} changed the picture.") from error


@every_free_method
def test_copies_far_rows_and_a_sample_together(method):
    X, _ = roll(600)
    X[:20, 0] = 9999
    rows = jittered(X, 2, 1e-8)
    model = method(sample=300).fit(rows)
    assert {"near copies", "far rows", "sample"} <= kinds(model)
    assert model.left_out_.sum() == 40
    assert not model.left_out_[model.distinct_.rows].any()
    np.testing.assert_array_equal(model.embedding_[:600], model.embedding_[600:])
    np.testing.assert_allclose(model.transform(X), model.embedding_[:600], atol=1e-9)
    assert cdist(model.embedding_[20:21], model.embedding_[21:600]).min() > 0
