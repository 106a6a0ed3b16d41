"""Other metrics, tables of distances and sparse matrices."""

import tracemalloc

import numpy as np
import pytest
from contract import METHODS, every_free_method, every_method, taking
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris, load_wine, make_blobs
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from textbook import assert_same_axes, kinds, roll

from manifold_core import LLE, LPP, NPE, LaplacianEigenmaps
from manifold_core.graph import spaces
from manifold_core.graph.point_set import PointSet

DIGITS = load_digits().data[:230] + np.random.default_rng(0).uniform(0, 0.1, size=(230, 1))
OLD, NEW = DIGITS[:200], DIGITS[200:]


@pytest.fixture
def stays_sparse(monkeypatch):
    monkeypatch.setattr(spaces, "DENSE_CELLS", 0)


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_neighbours_and_distances_follow_the_metric(metric):
    point_set, expected = PointSet(OLD, metric=metric), cdist(OLD, OLD, metric)
    np.testing.assert_array_equal(point_set.neighbours(5).indices, expected.argsort(axis=1)[:, 1:6])
    np.testing.assert_allclose(
        point_set.squared_distances(np.arange(200)), 2 * expected, atol=1e-12
    )


@every_method
@pytest.mark.parametrize(("metric", "shift"), [("cosine", 0), ("correlation", 7)])
def test_what_a_metric_ignores_moves_no_row(method, metric, shift):
    factors = np.random.default_rng(0).uniform(0.1, 10, size=(230, 1))
    moved = DIGITS * factors + shift / factors
    model, other = method(metric=metric).fit(OLD), method(metric=metric).fit(moved[:200])
    assert_same_axes(other.embedding_, model.embedding_, 1e-5)
    assert_same_axes(other.transform(moved[200:]), model.transform(NEW), 1e-5)
    np.testing.assert_allclose(model.transform(OLD), model.embedding_, atol=1e-9)
    assert not model.far_rows(100 * NEW).any()


@pytest.mark.parametrize(("metric", "value"), [("cosine", 0), ("correlation", 0.1)])
def test_a_row_without_a_direction_is_named(metric, value):
    X = OLD.copy()
    X[6] = value
    with pytest.raises(ValueError, match=f"row 7.*no {metric}"):
        LLE(metric=metric).fit(X)


def awkward():
    X, _ = roll(200)
    X[:3, 1] = -999
    return np.vstack([X, X[10:20], X[20:25] + 1e-11])


@every_free_method
@pytest.mark.parametrize("X", [roll(200)[0], OLD, awkward()], ids=["roll", "digits", "awkward"])
@pytest.mark.parametrize("sample", [0, 150])
def test_a_table_of_distances_gives_the_picture_of_the_rows(method, X, sample):
    new = np.vstack([X[30:60] + 0.1, 10 * X[60:65]])
    model = method(metric="precomputed", sample=sample).fit(cdist(X, X))
    expected = method().fit(X[model.distinct_.rows] if sample else X)
    assert sample or kinds(model) == kinds(expected)
    # A fit of the sample alone knows nothing of the first three rows, which may be far.
    rows = slice(3 if sample else 0, 210)
    assert_same_axes(model.embedding_[rows], expected.transform(X[rows]), 1e-5)
    assert_same_axes(model.transform(cdist(new, X)), expected.transform(new), 1e-5)
    assert model.far_rows(cdist(new, X)).tolist() == [False] * 30 + [True] * 5


@every_free_method
@pytest.mark.parametrize("sample", [0, 120])
def test_ties_pieces_and_samples_are_the_same_from_a_table_of_distances(method, sample):
    X = load_iris().data
    on_table = method(metric="precomputed", sample=sample).fit_transform(cdist(X, X))
    assert_same_axes(on_table, method(sample=sample).fit_transform(X), 1e-5)


@every_free_method
def test_distances_that_no_points_have_still_give_their_pieces(method):
    X, blob = make_blobs(150, 5, centers=3, random_state=1)
    model = method(metric="precomputed").fit(cdist(X, X, "chebyshev"))
    apart = cdist(model.embedding_, model.embedding_)
    assert (blob[apart.argsort(axis=1)[:, 1]] == blob).all()
    assert "pieces" in kinds(model)


def test_a_radius_works_on_a_table_of_distances():
    X, _ = roll(200)
    on_table = LaplacianEigenmaps(radius=7.0, metric="precomputed").fit_transform(cdist(X, X))
    assert_same_axes(on_table, LaplacianEigenmaps(radius=7.0).fit_transform(X))


def test_cross_validation_cuts_a_table_of_distances_both_ways():
    X, y = load_wine(return_X_y=True)
    scores = [
        cross_val_score(make_pipeline(LLE(metric=metric), KNeighborsClassifier()), rows, y, cv=3)
        for metric, rows in [("precomputed", cdist(scale(X), scale(X))), ("euclidean", scale(X))]
    ]
    np.testing.assert_allclose(*scores)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda D: D[:, :-1], "square"),
        (lambda D: np.exp(-D), "similarities"),
        (lambda D: -D, "negative"),
        (np.triu, "symmetric"),
        (sparse.csr_array, "must be dense"),
    ],
)
def test_what_is_no_table_of_distances_is_refused_by_name(spoil, message):
    with pytest.raises(ValueError, match=message):
        LLE(metric="precomputed").fit(spoil(cdist(OLD, OLD)))


@pytest.mark.parametrize("method", [one for one in METHODS if one not in taking("sample")])
def test_a_linear_map_refuses_distances(method):
    with pytest.raises(ValueError, match="needs features"):
        method(metric="precomputed").fit(cdist(OLD, OLD))


def counts(rows, features):
    random = np.random.default_rng(0)
    X = random.gamma(2, size=(rows, features)) * (random.random((rows, features)) < 0.3)
    X[:, 3] = 0
    return X


@every_method
@pytest.mark.parametrize("shape", [(150, 40), (70, 200)], ids=["tall", "wide"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_sparse_rows_give_the_picture_of_dense_ones(method, shape, metric, stays_sparse):
    X = counts(*shape)
    new, X = X[:10], np.vstack([X[10:], X[20:23], 1e3 * X[30:31]])
    model, expected = (method(metric=metric).fit(form(X)) for form in (sparse.csc_matrix, np.array))
    assert kinds(model) == kinds(expected)
    np.testing.assert_allclose(model.eigenvalues_[:2], expected.eigenvalues_[:2], rtol=1e-5)
    assert_same_axes(model.embedding_[:-1], expected.embedding_[:-1], 1e-5)
    for fitted, rows in (model, new), (model, sparse.csr_array(new)):
        assert_same_axes(fitted.transform(rows), expected.transform(new), 1e-5)
    assert_same_axes(expected.transform(sparse.coo_array(new)), expected.transform(new))
    np.testing.assert_array_equal(model.far_rows(50 * new), expected.far_rows(50 * new))


@pytest.mark.parametrize("method", [LPP, NPE])
@pytest.mark.parametrize("shape", [(150, 40), (70, 200)], ids=["tall", "wide"])
def test_sparse_rows_take_labels_and_a_ridge(method, shape, stays_sparse):
    X, y = counts(*shape), np.minimum(np.arange(shape[0]), 31) // 10
    model = method(supervised=True, ridge=0.05)
    expected = model.fit(X, y).components_
    assert_same_axes(model.fit(sparse.csr_array(X), y).components_.T, expected.T, 1e-5)


@pytest.mark.parametrize("method", [LLE, LPP])
def test_a_large_sparse_matrix_is_never_made_dense(method):
    X = sparse.random_array((400, 200_000), density=1e-3, rng=0, format="csr")
    tracemalloc.start()
    try:
        method().fit(X).transform(X[:50])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * 400 * 200_000 / 5


def test_sparse_data_that_would_fill_in_are_refused_with_a_remedy():
    X = sparse.random_array((7000, 20_000), density=5e-4, rng=0, format="csr")
    with pytest.raises(ValueError, match="TruncatedSVD"):
        LPP().fit(X)
    with pytest.raises(ValueError, match="cosine"):
        LLE(metric="correlation").fit(X)
