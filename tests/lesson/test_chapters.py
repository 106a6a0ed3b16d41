"""The chapters' numbers against the dense formulas, and their prose against the numbers."""

import numpy as np
import pytest
import textbook
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from manifold_core.ui.lesson import eigenvectors, family, graphs, patch, projection_angle, roll
from manifold_core.ui.link import FIELDS
from pages.lesson import prose

POINT = FIELDS["point"].default - 1


def test_shortcuts_appear_only_as_k_grows_and_are_a_layer_long():
    assert roll.neighbour_values(POINT, 12)["shortcuts"] == 0
    assert roll.neighbour_values(POINT, 12)["flat"] > roll.neighbour_values(POINT, 60)["flat"]
    X, pairs = (
        roll.roll().X,
        roll.shortcuts(roll.roll(), roll.roll().point_set().neighbours(60).graph()),
    )
    assert len(pairs) > 0
    assert np.linalg.norm(X[pairs[:, 0]] - X[pairs[:, 1]], axis=1).min() > 0.97 * 2 * np.pi


@given(st.integers(0, 1999), st.integers(2, 20), st.sampled_from(patch.REGS))
def test_a_patch_obeys_the_derivation(point, k, reg):
    local, X = patch.patch_at(point, k, reg), roll.roll().X
    near = np.argsort(np.linalg.norm(X - X[point], axis=1))[1 : k + 1]
    G = (X[near] - X[point]) @ (X[near] - X[point]).T
    lifted = G + local.quoted_values()["added"] * np.eye(k)
    w = np.linalg.solve(lifted, np.ones(k))
    np.testing.assert_allclose(local.gram, G)
    np.testing.assert_allclose(local.weights, w / w.sum(), atol=1e-5)
    assert local.weights @ lifted @ local.weights == pytest.approx(1 / w.sum(), rel=1e-4)
    assert local.quoted_values()["error"] == pytest.approx(
        np.linalg.norm(X[point] - local.weights @ X[near])
    )
    assert local.quoted_values()["zeros"] == max(0, k - 3)
    assert local.floored == (reg == 0 and k > 3)


def test_weights_are_negative_at_the_rim_and_follow_reg_to_both_ends():
    assert patch.patch_at(POINT, 12, 1e-3).quoted_values()["negative"] > 0
    for point in np.argsort(roll.truth_of(roll.roll())[:, 1])[:10]:
        assert patch.patch_at(point, 12, 1e-3).quoted_values()["negative"] > 0
    np.testing.assert_allclose(patch.patch_at(POINT, 12, 10).weights, 1 / 12, atol=0.01)
    assert patch.patch_at(POINT, 12, 1e-8).quoted_values()["error"] < 1e-4


def test_each_painted_vector_is_an_eigenvector_that_costs_its_eigenvalue():
    W, M = eigenvectors.matrices()
    np.testing.assert_allclose(
        W.toarray(), textbook.barycentric(roll.roll().X, 12, 1e-3), atol=1e-9
    )
    Y = np.column_stack([eigenvectors.eigenvector(index) for index in range(11)])
    costs = [eigenvectors.quoted_values(index)["loss"] for index in range(11)]
    np.testing.assert_allclose(Y.T @ Y / len(Y), np.eye(11), atol=1e-8)
    np.testing.assert_allclose(M @ Y, Y * costs, atol=1e-8)
    np.testing.assert_allclose(costs[1:], eigenvectors.fitted().eigenvalues[:10], rtol=1e-4)
    assert costs[0] < 1e-28
    for axis, true in enumerate(roll.truth_of(roll.roll()).T, 1):
        assert abs(np.corrcoef(Y[:, axis], true)[0, 1]) > 0.98


def test_no_radius_suits_both_densities_and_k_leaves_no_point_alone():
    points = graphs.two_densities()
    for radius in np.arange(3, 41) / 10:
        said = graphs.neighbour_graph(radius=radius)[1]
        degrees = textbook.affinity(points, radius=radius, weight="binary").sum(axis=1)
        assert (said["fewest"], said["most"]) == (degrees.min(), degrees.max())
        assert said["pieces"] > 1 or np.median(degrees[:45]) > 0.8 * 44
    assert all(graphs.neighbour_graph(k)[1]["fewest"] >= k for k in range(1, 13))


def test_binary_weights_lose_the_gap_and_heat_weights_keep_it():
    binary = graphs.line_graph("binary")
    np.testing.assert_array_equal(binary.W, graphs.line_graph("binary", places=(1, 2, 3, 4)).W)
    assert binary.W[0, 1] == binary.W[1, 2] == 1
    for scale in 0.03, 1, 100:
        heat = graphs.line_graph("heat", scale)
        assert heat.t == pytest.approx(64 * scale)
        np.testing.assert_allclose(heat.W, textbook.affinity(heat.places[:, None], 2, t=heat.t))
    np.testing.assert_allclose(heat.W, binary.W, atol=0.02)
    y = np.array([0.3, -1, 2, 5])
    assert y @ heat.L @ y == pytest.approx(np.sum(heat.W * np.subtract.outer(y, y) ** 2) / 2)


def test_the_marked_angles_are_the_optima_of_the_curves():
    view, said, X = (
        projection_angle.view(),
        projection_angle.quoted_values(),
        projection_angle.two_bands(),
    )
    W = textbook.affinity(X, said["k"])
    angles = np.arange(0, 180, 0.05)
    a = np.array([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    Y, (i, j) = X @ a, np.nonzero(W)
    stretch = W[i, j] @ (Y[i] - Y[j]) ** 2 / 2
    spread = W.sum(axis=1) @ (Y - np.average(Y, axis=0, weights=W.sum(axis=1))) ** 2
    variance, cost = Y.var(axis=0, ddof=1), stretch / spread
    for name, curve in ("stretch", stretch), ("spread", spread), ("covariance", variance):
        np.testing.assert_allclose(np.sum(a * (view[name] @ a), axis=0), curve)
    assert view["lpp"]["angle"] == pytest.approx(angles[cost.argmin()], abs=0.05)
    assert view["pca"]["angle"] == pytest.approx(angles[variance.argmax()], abs=0.05)
    assert (said["lowest"], said["highest"]) == pytest.approx((cost.min(), cost.max()), rel=1e-5)
    apart, merged = Y[:, cost.argmin()], Y[:, variance.argmax()]
    assert apart[::2].max() < apart[1::2].min()
    assert abs(merged[::2].mean() - merged[1::2].mean()) < 0.5 * merged.std()


def test_on_the_roll_only_the_free_methods_keep_the_order():
    for result in family.family_results("swiss-roll").values():
        order = abs(spearmanr(result.coordinates[:, 0], result.prepared.dataset.truth[:, 0])[0])
        assert order < 0.6 if result.settings.method_info.linear else order > 0.99


def test_the_family_on_two_layers_and_on_pictures():
    layers = family.family_results("two-layers")
    assert layers["lle"].pieces.max() == layers["eigenmaps"].pieces.max() == 1
    assert abs(np.corrcoef(layers["lpp"].coordinates[:, 0], np.arange(600) % 2)[0, 1]) > 0.99
    pictures = family.family_results("turning-shape")
    assert min(result.scores.agreement for result in pictures.values()) > 0.95
    for free, linear in family.GRID.values():
        assert pictures[linear].settings.method_info.linear
        assert free is None or not pictures[free].settings.method_info.linear


def test_numbers_are_set_as_in_print():
    quoted = {"small": 2.5e-7, "power": 1e-9, "negative": -0.5, "many": 12000}
    text = prose.filled("«small» «power» «negative:.2f» «many:,»", quoted)
    assert text == "2.5 × 10⁻⁷ 10⁻⁹ −0.50 12,000"
