import re
import tracemalloc

import numpy as np
import pytest
import textbook
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.manifold import LocallyLinearEmbedding
from textbook import assert_same_axes, noted, roll, untied_iris, worst_r2

from manifold_core import LLE, LPP
from manifold_core.solvers import spectrum


@pytest.mark.parametrize(
    ("n", "features", "k", "reg", "d"),
    [(60, 3, 8, 1e-3, 2), (500, 3, 12, 1e-3, 10), (500, 3, 20, 1e-7, 4), (400, 30, 10, 1e-2, 5)],
)
def test_matches_the_dense_formula(n, features, k, reg, d):
    X = roll(n)[0] if features == 3 else np.random.default_rng(0).normal(size=(n, features))
    model = LLE(k, d, reg, repair=False).fit(X)
    W = textbook.barycentric(X, k, reg)
    values, axes = textbook.lle(W, d)
    np.testing.assert_allclose(model.weights_.toarray(), W, atol=1e-7)
    np.testing.assert_allclose(model.eigenvalues_[:d], values, rtol=1e-4)
    assert_same_axes(model.embedding_, axes, 1e-4 if reg < 1e-6 else 1e-6)


def test_has_the_axes_of_scikit_learn():
    X, _ = roll(2000)
    theirs = LocallyLinearEmbedding(n_neighbors=12, random_state=0).fit(X)
    ours = LLE().fit(X)
    assert_same_axes(ours.embedding_, theirs.embedding_ * np.sqrt(len(X)), 1e-4)
    new, _ = roll(50, seed=1)
    assert_same_axes(ours.transform(new), theirs.transform(new) * np.sqrt(len(X)), 1e-4)


@given(st.integers(0, 10_000), st.integers(12, 200), st.integers(1, 11), st.booleans())
def test_weights_sum_to_one_and_the_output_is_white(seed, n, k, repair):
    X = np.random.default_rng(seed).normal(size=(n, 4))
    model = LLE(k, repair=repair).fit(X)
    Y = model.embedding_
    np.testing.assert_allclose(model.weights_.sum(axis=1), 1)
    assert not model.weights_.diagonal().any()
    np.testing.assert_allclose(Y.mean(axis=0), 0, atol=1e-7)
    assert Y.var(axis=0).mean() == pytest.approx(1)
    if not model.pieces_.any():
        np.testing.assert_allclose(Y.T @ Y / n, np.eye(2), atol=1e-6)


@pytest.mark.parametrize("n", [40, 300])
def test_a_ring_has_its_closed_form_spectrum_with_each_value_twice(n):
    model = LLE(2, 4).fit(textbook.circle(n))
    expected = (1 - np.cos(2 * np.pi * np.array([1, 1, 2, 2]) / n)) ** 2
    np.testing.assert_allclose(model.eigenvalues_[:4], expected, rtol=1e-6)
    np.testing.assert_allclose(model.embedding_[:, :2], np.sqrt(2) * textbook.circle(n), atol=1e-6)


def test_a_fourfold_tie_is_found_whole():
    ring = textbook.circle(20)
    torus = np.hstack([np.repeat(ring, 20, axis=0), np.tile(ring, (20, 1))])
    model = LLE(4, 2).fit(torus)
    np.testing.assert_allclose(model.eigenvalues_[:4], (1 - np.cos(np.pi / 10)) ** 2 / 4)
    assert noted(model, "1 to 4 are tied")
    np.testing.assert_allclose(LLE(4, 6).fit_transform(torus)[:, :2], model.embedding_, atol=1e-6)


def test_pieces_are_embedded_one_by_one_and_do_not_overlap():
    X, species = untied_iris()
    model = LLE().fit(X)
    Y, setosa = model.embedding_, species == 0
    assert np.array_equal(model.pieces_ == 1, setosa)
    for piece in setosa, ~setosa:
        assert worst_r2(Y[piece], LLE().fit_transform(X[piece])) > 1 - 1e-9
        assert Y[piece].std(axis=0).min() > 0.1
    assert cdist(Y[setosa], Y[~setosa]).min() > Y[setosa].std(axis=0).max()
    k = int(re.search(r"connects it is (\d+)", " ".join(model.notes_))[1])
    assert not noted(LLE(k).fit(X), "pieces")
    assert noted(LLE(k - 1).fit(X), "2 pieces")


def test_a_new_point_between_pieces_lands_in_one_of_them():
    X, species = load_iris(return_X_y=True)
    model = LLE().fit(X)
    between = (X[23] * 0.55 + X[98] * 0.45)[None]
    setosa = model.embedding_[species == 0, 0]
    assert abs(model.transform(between)[0, 0] - setosa.mean()) < 2 * np.ptp(setosa)


def test_without_repair_pieces_collapse_and_the_note_says_why():
    X, species = load_iris(return_X_y=True)
    model = LLE(repair=False).fit(X)
    assert np.ptp(model.embedding_[species == 0, 0]) < 1e-8
    assert model.eigenvalues_[0] < 1e-20
    assert noted(model, "collapse")


def test_closed_groups_are_opened_by_short_edges():
    X, _ = roll(2000)
    broken, repaired = LLE(5, repair=False).fit(X), LLE(5).fit(X)
    assert connected_components(broken.weights_, directed=False)[0] == 1
    assert noted(broken, "3 closed groups")
    assert noted(broken, "spikes")
    assert (broken.eigenvalues_[:2] == 0).all()
    assert np.abs(broken.weights_ @ broken.embedding_ - broken.embedding_).max() < 1e-9

    assert repaired.eigenvalues_[0] > 1e-16
    first, second = repaired.added_edges_.T
    assert noted(repaired, f"{len(first)} short edges")
    assert (repaired.weights_[first, second] != 0).all()
    assert (broken.weights_[first, second] == 0).all()
    longest = np.linalg.norm(X[textbook.neighbours(X, 5)[:, -1]] - X, axis=1).max()
    assert np.linalg.norm(X[first] - X[second], axis=1).max() <= longest


def test_zero_reg_is_floored_only_where_the_gram_matrix_is_singular():
    random = np.random.default_rng(0)
    solid, flat = random.normal(size=(60, 6)), random.normal(size=(40, 6)) * [1, 1, 0, 0, 0, 0]
    X = np.vstack([solid, flat + 50])
    model = LLE(5, reg=0).fit(X)
    W = model.weights_.toarray()
    assert not len(model.added_edges_)
    np.testing.assert_allclose(W[:60, :60], textbook.barycentric(solid, 5, 0), atol=1e-8)
    np.testing.assert_allclose(W[60:, 60:], textbook.barycentric(flat, 5, 1e-3), atol=1e-8)
    assert noted(model, "singular at 40 points")


def test_zero_reg_on_a_roll_gives_the_default_picture():
    X, _ = roll()
    np.testing.assert_array_equal(LLE(reg=0).fit_transform(X), LLE().fit_transform(X))


def test_the_fallback_solver_gives_the_same_answer(monkeypatch):
    X, _ = roll(400)
    expected = LLE(n_components=3).fit(X)
    monkeypatch.setattr(spectrum, "_pinned", lambda *_: None)
    model = LLE(n_components=3).fit(X)
    np.testing.assert_allclose(model.embedding_, expected.embedding_, atol=1e-6)
    np.testing.assert_allclose(model.eigenvalues_[:3], expected.eigenvalues_[:3], rtol=1e-6)


@pytest.mark.parametrize("method", [LLE, LPP])
def test_a_large_input_never_gets_a_square_array(method):
    X, _ = roll(20_000)
    tracemalloc.start()
    try:
        method().fit(X)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(X) ** 2 / 4
