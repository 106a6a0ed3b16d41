import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import procrustes as scipy_procrustes
from sklearn.manifold import trustworthiness
from textbook import neighbours, roll, worst_r2

from manifold_core import LLE, LPP
from manifold_core.graph.point_set import PointSet
from manifold_core.graph.search import nearest
from manifold_core.scores.align import procrustes, sign_flips
from manifold_core.scores.proportions import metric_correction
from manifold_core.scores.quality import MAX_SCORED, agreement, local_error, scorer_of


@given(st.integers(0, 10_000), st.integers(5, 90))
def test_trustworthiness_and_continuity_match_scikit_learn(seed, n):
    X = np.random.default_rng(seed).normal(size=(n, 5))
    Y, scorer = X[:, :2], scorer_of(PointSet(X))
    assert scorer.trust_and_recall(Y)[0] == pytest.approx(
        trustworthiness(X, Y, n_neighbors=scorer.k)
    )
    assert scorer.continuity(Y) == pytest.approx(trustworthiness(Y, X, n_neighbors=scorer.k))


@pytest.mark.parametrize("method", [LLE, LPP])
def test_the_measures_match_zadu(method):
    from zadu.measures import local_continuity_meta_criteria, trustworthiness_continuity

    X, _ = roll(400)
    Y, scorer = method().fit_transform(X), scorer_of(PointSet(X))
    trust, recall = scorer.trust_and_recall(Y)
    theirs = trustworthiness_continuity.measure(X, Y, k=10)
    assert trust == pytest.approx(theirs["trustworthiness"])
    assert scorer.continuity(Y) == pytest.approx(theirs["continuity"])
    # ZADU's LCMC is recall less what chance would give.
    assert recall - 10 / 399 == pytest.approx(
        local_continuity_meta_criteria.measure(X, Y, 10)["lcmc"]
    )
    assert local_error(Y, nearest(X, 10)).mean() == pytest.approx(1 - recall)


def test_a_large_input_is_scored_on_a_repeatable_sample():
    X, _ = roll(6000)
    scorer = scorer_of(PointSet(X))
    assert scorer.ranks.shape == (MAX_SCORED, MAX_SCORED)
    np.testing.assert_array_equal(scorer.sample, scorer_of(PointSet(X)).sample)
    expected = trustworthiness(X[scorer.sample], X[scorer.sample, :2], n_neighbors=10)
    assert scorer.trust_and_recall(X[:, :2])[0] == pytest.approx(expected)


def test_a_picture_collapsed_to_a_dot_scores_like_chance():
    X, _ = roll(300)
    scorer = scorer_of(PointSet(X))
    assert scorer.trust_and_recall(np.zeros((300, 2)))[0] < 0.6
    assert scorer.continuity(np.zeros((300, 2))) < 0.6


def test_agreement_is_the_worse_r2():
    X, truth = roll()
    assert agreement(X[:, 1:], truth) == pytest.approx(worst_r2(X[:, 1:], truth))
    lone = np.arange(len(X)) == 0
    assert agreement(X[:, 1:], truth, lone) == pytest.approx(worst_r2(X[1:, 1:], truth[1:]))


@given(st.integers(0, 10_000), st.integers(1, 4))
def test_the_metric_correction_undoes_any_linear_distortion(seed, d):
    random = np.random.default_rng(seed)
    X = random.uniform(size=(200, d))
    distorted = X @ (np.eye(d) * random.uniform(2, 30, d) + random.uniform(size=(d, d)) / 2)
    restored = distorted @ metric_correction(distorted, nearest(X, 10))
    near = neighbours(X, 1)[:, 0]
    np.testing.assert_allclose(
        np.linalg.norm(restored[near] - restored, axis=1), np.linalg.norm(X[near] - X, axis=1), 1e-5
    )


def test_alignment_undoes_flips_and_turns():
    picture, other = np.random.default_rng(0).normal(size=(2, 50, 2))
    assert sign_flips(picture * [1, -1], picture + 5).tolist() == [1, -1]
    turned = picture @ [[0.6, 0.8], [0.8, -0.6]]
    rotation, change = procrustes(turned, picture)
    np.testing.assert_allclose(turned @ rotation, picture, atol=1e-12)
    assert change == pytest.approx(0, abs=1e-12)
    assert procrustes(other, picture)[1] == pytest.approx(scipy_procrustes(picture, other)[2])
