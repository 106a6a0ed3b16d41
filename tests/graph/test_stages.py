"""No way of writing a subclass may be handed another method's picture."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from textbook import noted, roll

from manifold_core import LLE, LPP
from manifold_core.cache import StageCache
from manifold_core.graph.point_set import PointSet, stage

X, _ = roll(200)


class OtherNeighbours(LPP):
    def neighbours(self, point_set, y):
        graph = super().neighbours(point_set, y)
        return graph.only((graph.sources + graph.targets) % 3 > 0)


class OtherWeights(LPP):
    def __init__(self, n_components=2, power=2.0):
        super().__init__(n_components=n_components)
        self.power = power

    def weights(self, point_set, graph):
        weights = super().weights(point_set, graph)
        return replace(weights, values=weights.values**self.power)


class OtherSolution(LPP):
    def solve(self, point_set, weights):
        eigenvalues, components, mean = super().solve(point_set, weights)
        return eigenvalues, components[::-1], mean


class EvenWeights(LLE):
    def weights(self, point_set, graph):
        return graph.weighted(1 / graph.degrees[graph.sources])


class PlainCoordinates(LLE):
    def solve(self, point_set, weights):
        return [0, 1], weights.matrix() @ point_set.points[:, :2]


def test_each_variant_gets_its_own_picture_from_a_shared_cache():
    cache, pictures = StageCache(), []
    variants = [OtherNeighbours(), OtherWeights(), OtherWeights(power=3.0), OtherSolution()]
    models = [LPP(), LLE(), *variants, EvenWeights(), PlainCoordinates()]
    for model in models:
        alone = model.fit_transform(X)
        np.testing.assert_allclose(model.fit_point_set(PointSet(X, cache)).embedding_, alone)
        np.testing.assert_allclose(model.transform(X), alone, atol=1e-9)
        assert not any(np.allclose(alone, other, atol=1e-3) for other in pictures)
        pictures.append(alone)
    before = cache.computed.copy()
    for model in models:
        model.fit_point_set(PointSet(X, cache))
    assert cache.computed == before
    assert cache.computed["neighbours"] == 1


def test_a_subclass_cannot_write_into_what_is_cached():
    class InPlace(LPP):
        def weights(self, point_set, graph):
            weights = super().weights(point_set, graph)
            weights.values[:] = 1
            return weights

    with pytest.raises(ValueError, match="read-only"):
        InPlace().fit(X)


@stage("test")
def scaled(point_set, by, again=1):
    point_set.note(f"scaled by {again}")
    return point_set.points * (by() if callable(by) else by) * again


def test_the_key_is_the_arguments_however_they_are_passed():
    point_set = PointSet(X, StageCache())
    first = scaled(point_set, np.ones(3))
    assert scaled(point_set, again=1, by=np.ones(3)) is first
    assert scaled(point_set, np.ones(3), 2) is not first
    assert scaled(point_set, np.array([1.0, 1.0, 2.0])) is not first


def test_an_argument_with_hidden_state_is_never_taken_for_an_earlier_one():
    point_set, state = PointSet(X, StageCache()), [1]

    def factor():
        return state[0]

    scaled(point_set, factor)
    state[0] = 2
    np.testing.assert_array_equal(scaled(point_set, factor), 2 * X)


def test_a_stage_says_its_notes_again_when_it_is_reused():
    cache = StageCache()
    for _ in range(2):
        scaled(point_set := PointSet(X, cache), 1, 5)
        assert point_set.notes == ["scaled by 5"]
        assert noted(LLE(reg=0).fit_point_set(PointSet(X, cache)), "singular")
    assert cache.computed["test"] == 1


def test_metrics_do_not_share_stages_and_keys_can_go_to_another_process():
    cache = StageCache()
    for metric in "euclidean", "cosine":
        point_set = PointSet(X, cache, key="roll", metric=metric)
        cached = LLE().fit_point_set(point_set).embedding_
        np.testing.assert_allclose(cached, LLE(metric=metric).fit_transform(X))
    assert pickle.loads(pickle.dumps(point_set.used)).keys() == point_set.used.keys()


def test_a_spectrum_is_as_long_as_asked_whatever_was_solved_before():
    cache = StageCache()
    for axes, solves in (1, 1), (10, 2), (10, 2), (1, 2):
        model = LLE().fit_point_set(PointSet(X, cache, axes=axes))
        assert len(model.eigenvalues_) > axes
        assert cache.computed["spectrum"] == solves
