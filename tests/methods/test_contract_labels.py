"""Labels line up with the points, and only classes supervise."""

import numpy as np
import pandas as pd
import pytest
from contract import every_supervised_method
from scipy.spatial.distance import cdist
from textbook import assert_same_axes, barycentric, lle, note_of

from manifold_core import LLE, LPP, SupervisedLLE, textbook
from manifold_core.cache import StageCache
from manifold_core.errors import DataError, SettingError
from manifold_core.pipeline import Settings, embed, prepare

SUPERVISED = [lambda: LPP(supervised=True), SupervisedLLE]


def classes(n=120, apart=1.5):
    y = np.arange(n) % 3
    return np.random.default_rng(0).normal(size=(n, 5)) + apart * np.eye(5)[y], y


@pytest.mark.parametrize("base", [LLE, LPP])
def test_a_subclass_sees_one_label_for_each_point_in_all_three_steps(base):
    seen = []

    class Reading(base):
        def neighbours(self, point_set, y):
            seen.append((point_set.points, y))
            return super().neighbours(point_set, y)

        def weights(self, point_set, graph):
            seen.append((point_set.points, point_set.labels))
            return super().weights(point_set, graph)

        def solve(self, point_set, weights):
            seen.append((point_set.points, point_set.labels))
            return super().solve(point_set, weights)

    X = classes()[0][np.random.default_rng(1).integers(120, size=200)]
    X[[3, 50], 2] = -999
    Reading().fit(X, X[:, 0] > 0)
    assert len(seen) == 3
    for points, labels in seen:
        assert len(points) < 110
        np.testing.assert_array_equal(labels, points[:, 0] > 0)


@pytest.mark.parametrize("method", SUPERVISED)
@pytest.mark.parametrize("blank", [None, np.nan, ""])
def test_unlabelled_rows_are_placed_and_form_no_class(method, blank):
    X, y = classes()
    labelled = np.arange(len(X)) % 4 > 0
    model = method().fit(X, np.where(labelled, np.array(list("abc"), dtype=object)[y], blank))
    alone = method().fit(X[labelled], y[labelled])
    assert_same_axes(model.embedding_, alone.transform(X))
    assert "30 rows have no label" in note_of(model, "unlabelled")


@pytest.mark.parametrize("method", SUPERVISED)
def test_a_quantity_cannot_supervise(method):
    X, _ = classes()
    with pytest.raises(DataError, match="quantity"):
        method().fit(X, X[:, 0].round(2))


@every_supervised_method
def test_classes_that_are_written_as_numbers_are_no_quantity(method):
    X, y = classes()
    doses = np.array([0.5, 2.5, 10])[y]
    assert_same_axes(*(method(supervised=True).fit_transform(X, one) for one in (doses, y)))


@pytest.mark.parametrize("key", ["lle", "eigenmaps", "pca"])
def test_a_method_without_supervision_refuses_it(key):
    X, y = classes()
    table = pd.DataFrame(X).add_prefix("x").assign(label=np.array(list("abc"))[y])
    with pytest.raises(SettingError, match="cannot be supervised"):
        embed(prepare(table, cache=StageCache()), Settings(key, supervised=True))


@pytest.mark.parametrize("gap", [0.02, 0.05])
def test_supervised_lle_is_lle_on_distances_lengthened_between_classes(gap):
    X, y = classes(apart=0.5)
    distances = cdist(X, X)
    lengthened = distances + gap * distances.max() * (y[:, None] != y)
    near = np.argsort(lengthened, axis=1)[:, 1:9]
    grams = map(textbook.gram_matrix, X, X[near])
    W = textbook.weight_matrix([textbook.local_weights(G, 1e-3) for G in grams], near)
    assert np.abs(W - barycentric(X, 8)).max() > 0.1
    model = SupervisedLLE(8, class_gap=gap).fit(X, y)
    np.testing.assert_allclose(model.weights_.toarray(), W, atol=1e-9)
    assert_same_axes(model.embedding_, lle(W, 2)[1])


def test_supervised_lle_without_a_gap_is_lle():
    X, y = classes()
    assert_same_axes(SupervisedLLE(class_gap=0).fit_transform(X, y), LLE().fit_transform(X))
