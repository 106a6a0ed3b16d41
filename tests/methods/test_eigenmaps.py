import numpy as np
import pytest
import textbook
from hypothesis import given
from hypothesis import strategies as st
from sklearn.manifold import SpectralEmbedding
from textbook import assert_same_axes, noted, roll, untied_iris, worst_r2

from manifold_core import LaplacianEigenmaps


@pytest.mark.parametrize("n", [80, 500])
@pytest.mark.parametrize("weights", [{}, {"weight": "binary"}, {"t": 30.0}, {"radius": 9.0}])
def test_matches_the_dense_formula(n, weights):
    X, _ = roll(n)
    model = LaplacianEigenmaps(10, 4, **weights).fit(X)
    W = textbook.affinity(X, 10, **weights)
    values, axes = textbook.eigenmaps(W, 4)
    np.testing.assert_allclose(model.weights_.toarray(), W, atol=1e-10)
    np.testing.assert_allclose(model.eigenvalues_[:4], values, rtol=1e-7)
    assert_same_axes(model.embedding_, axes)


@pytest.mark.parametrize("n", [30, 1000])
def test_a_path_has_its_closed_form_spectrum_and_cosines_for_axes(n):
    steps = np.arange(n, dtype=float)[:, None]
    model = LaplacianEigenmaps(n_components=3, radius=1.0, metric="precomputed")
    model.fit(np.abs(steps - steps.T))
    frequencies = np.pi * np.arange(1, 4) / (n - 1)
    np.testing.assert_allclose(model.eigenvalues_[:3], 1 - np.cos(frequencies), rtol=1e-6)
    np.testing.assert_allclose(model.embedding_, 2**0.5 * np.cos(steps * frequencies), atol=1e-6)


@pytest.mark.parametrize("n", [30, 3000])
def test_a_ring_has_its_closed_form_spectrum_with_each_value_twice(n):
    model = LaplacianEigenmaps(2, 4).fit(textbook.circle(n))
    expected = 1 - np.cos(2 * np.pi * np.array([1, 1, 2, 2]) / n)
    np.testing.assert_allclose(model.eigenvalues_[:4], expected, rtol=1e-6)
    np.testing.assert_allclose(model.embedding_[:, :2], 2**0.5 * textbook.circle(n), atol=1e-6)


def test_has_the_axes_of_scikit_learn_on_the_same_graph():
    ours = LaplacianEigenmaps().fit(roll(2000)[0])
    theirs = SpectralEmbedding(affinity="precomputed", random_state=0).fit(ours.weights_)
    assert_same_axes(ours.embedding_, theirs.embedding_ * np.sqrt(ours.weights_.sum()), 1e-5)


@given(st.integers(0, 10_000), st.integers(12, 250), st.integers(1, 11))
def test_the_axes_solve_the_eigenproblem_and_are_white_under_the_degrees(seed, n, k):
    X = np.random.default_rng(seed).normal(size=(n, 4))
    model = LaplacianEigenmaps(k, repair=False).fit(X)
    Y, W = model.embedding_, model.weights_
    share = W.sum(axis=1)[:, None] / W.sum()
    np.testing.assert_allclose(W @ Y / W.sum(), share * Y * (1 - model.eigenvalues_[:2]), atol=1e-7)
    np.testing.assert_allclose((share * Y).sum(axis=0), 0, atol=1e-6)
    np.testing.assert_allclose(Y.T @ (share * Y), np.eye(2), atol=1e-6)


def test_pieces_are_embedded_one_by_one_and_collapse_without_repair():
    X, species = untied_iris()
    setosa = species == 0
    model, broken = (LaplacianEigenmaps(t=1.0, repair=repair).fit(X) for repair in (True, False))
    alone = LaplacianEigenmaps(t=1.0).fit_transform(X[setosa])
    assert worst_r2(model.embedding_[setosa], alone) > 1 - 1e-9
    assert noted(model, "smallest k that connects")
    assert np.ptp(broken.embedding_[setosa, 0]) < 1e-8
    assert noted(broken, "collapse")


@pytest.mark.parametrize(("gap", "remedy"), [(12.0, "were raised"), (1e4, "left out")])
def test_a_far_pair_does_not_take_an_axis(gap, remedy):
    X, _ = roll(500)
    with_pair = np.vstack([X, X[X[:, 1].argmax()] + [[0, gap, 0], [0.1, gap, 0]]])
    model = LaplacianEigenmaps().fit(with_pair)
    assert worst_r2(model.embedding_[:-2], LaplacianEigenmaps().fit_transform(X)) > 0.9
    assert noted(model, remedy)
    assert noted(LaplacianEigenmaps(repair=False).fit(with_pair), "spikes")


def test_a_far_outlier_that_is_fitted_lands_among_its_neighbours():
    X = np.vstack([roll(500)[0], np.full(3, 1e3)])
    model = LaplacianEigenmaps(repair=False).fit(X)
    around = model.embedding_[textbook.neighbours(X, 12)[-1]].mean(axis=0)
    np.testing.assert_allclose(model.embedding_[-1] * (1 - model.eigenvalues_[:2]), around)


@pytest.mark.parametrize("repair", [True, False])
def test_points_beyond_the_radius_are_joined_only_by_repair(repair):
    X = np.vstack([textbook.circle(200), [3, 0]])
    model = LaplacianEigenmaps(radius=0.1, repair=repair).fit(X)
    assert np.isfinite(model.embedding_).all()
    assert noted(model, "joined to its nearest") == repair
    assert noted(model, "A larger radius") != repair


def test_new_rows_are_placed_by_the_nystrom_formula():
    (X, _), (new, _) = roll(400), roll(1, seed=1)
    model = LaplacianEigenmaps().fit(X)
    squared = ((X - new) ** 2).sum(axis=1)
    near = np.argsort(squared)[:12]
    expected = np.average(model.embedding_[near], 0, np.exp(-squared[near] / model.t_))
    np.testing.assert_allclose(model.transform(new)[0], expected / (1 - model.eigenvalues_[:2]))
    assert np.isfinite(model.transform(new + 1e9)).all()


def test_a_t_that_tears_the_sheet_does_not_collapse_it():
    X, truth = roll(1000)
    model = LaplacianEigenmaps(t_scale=0.02).fit(X)
    assert worst_r2(model.embedding_, truth[:, :1]) > 0.9
    assert noted(model, "were raised")


def test_new_rows_are_not_drawn_towards_the_centre_of_their_piece():
    n, angles = 12, 2 * np.pi * np.array([0.5, 3.5]) / 12
    rings = np.vstack([textbook.circle(n), textbook.circle(n) + 50])
    model = LaplacianEigenmaps(2).fit(rings)
    placed = model.transform(np.column_stack([np.cos(angles), np.sin(angles)]) + 50)
    ring = model.embedding_[n:]
    radii = np.linalg.norm((placed - ring.mean(axis=0)) / ring.std(axis=0), axis=1)
    np.testing.assert_allclose(radii, 2**0.5 * np.cos(np.pi / n) / np.cos(2 * np.pi / n))
