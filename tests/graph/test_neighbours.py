import signal
import subprocess
import sys

import numpy as np
import pytest
import textbook
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from manifold_core.graph import brute_force
from manifold_core.graph.distinct import find_distinct
from manifold_core.graph.search import nearest, nearest_in_table
from manifold_core.graph.ties import tie_ranks


def by_sorting(points, queries, k):
    squared = cdist(queries, points, "sqeuclidean")
    if queries is points:
        np.fill_diagonal(squared, -1)
    return np.argsort(squared, axis=1, kind="stable")[:, :k]


@given(st.integers(0, 10_000), st.sampled_from([1, 3, 40]), st.integers(1, 59))
def test_ties_go_to_the_lower_rank_at_every_k(seed, features, k):
    X = np.random.default_rng(seed).integers(4, size=(60, features)).astype(float)
    X += np.arange(60)[:, None] * (features == 1)
    X = X[np.argsort(tie_ranks(X))]
    found = nearest(X, k)
    np.testing.assert_array_equal(found.indices, by_sorting(X, X, k + 1)[:, 1:])
    lengths = np.sort(np.pad(cdist(X, X), ((0, 0), (0, 1)), constant_values=np.inf))
    tied = np.mean(lengths[:, k] == lengths[:, k + 1])
    assert found.tied_share == nearest(X, 59).first(k).tied_share == tied


@pytest.mark.parametrize(("levels", "features"), [(5, 6), (5, 12), (2, 30)])
def test_ties_depend_on_neither_row_order_column_order_units_nor_storage(levels, features):
    random = np.random.default_rng(0)
    X = np.unique(random.integers(levels, size=(900, features)), axis=0).astype(float)
    rows, expected = random.permutation(len(X)), nearest(X, 6)
    assert expected.tied_share > 0.3
    changed = X[rows][:, random.permutation(features)]
    for found in (
        nearest(changed * 0.37 + 1000, 6),
        nearest(sparse.csr_array(changed), 6),
        nearest_in_table(cdist(changed, changed), 6),
    ):
        np.testing.assert_array_equal(rows[found.indices], expected.indices[rows])


def test_a_symmetric_grid_has_the_same_neighbours_in_any_row_order():
    X = np.indices((9, 9)).reshape(2, -1).T * 0.1
    rows = np.random.default_rng(0).permutation(len(X))
    np.testing.assert_array_equal(rows[nearest(X[rows], 6).indices], nearest(X, 6).indices[rows])


def awkward(kind, random):
    X = random.normal(size=(1100, 70))
    if kind == "closer than single precision tells":
        X = np.repeat(X[:55], 20, axis=0) + 1e-6 * X
    elif kind == "one huge row":
        X[5] *= 1e30
    elif kind == "mostly zeros":
        X *= random.random(X.shape) < 0.2
    return X * {"huge": 1e130, "tiny": 1e-130}.get(kind, 1)


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    "kind", ["closer than single precision tells", "one huge row", "mostly zeros", "huge", "tiny"]
)
def test_the_search_by_brute_force_is_exact(kind, storage):
    X = awkward(kind, np.random.default_rng(0))
    points, queries = X[:1000], X[1000:] if "closer" not in kind else X[:100] * (1 + 1e-7)
    found = nearest(storage(points), 4, queries)
    np.testing.assert_array_equal(found.indices, by_sorting(points, queries, 4))
    expected = ((points[found.indices] - queries[:, None]) ** 2).sum(axis=2)
    np.testing.assert_allclose(found.squared_distances, expected, rtol=1e-9)


@pytest.mark.parametrize("kind", ["closer than single precision tells", "mostly zeros"])
def test_the_search_that_multiplies_each_pair_once_is_exact(kind, monkeypatch):
    monkeypatch.setattr(brute_force, "_TILE", 300)
    monkeypatch.setattr(brute_force, "_FEATURES_FOR_TILES", 1)
    X = awkward(kind, np.random.default_rng(0))
    np.testing.assert_array_equal(nearest(X, 4).indices, textbook.neighbours(X, 4))


@pytest.mark.parametrize("k", [1, 12])
def test_a_search_shared_between_threads_is_exact(k):
    X = np.random.default_rng(0).normal(size=(8400, 20))
    found = nearest(X[:4200], k, X[4200:]).indices
    np.testing.assert_array_equal(found[::20], by_sorting(X[:4200], X[4200::20], k))


def test_sparse_points_are_never_made_dense():
    # Dense, these would take 24 GB.
    X = sparse.random_array((3000, 10**6), density=1e-5, format="csr", rng=0)
    found = nearest(X, 2)
    gram = (X[:20] @ X.T).toarray()
    squared = (X * X).sum(axis=1) - 2 * gram
    np.testing.assert_array_equal(found.indices[:20], np.argsort(squared)[:, 1:3])


def test_new_rows_are_looked_up_in_a_table_of_distances():
    X = np.random.default_rng(0).normal(size=(330, 4))
    found = nearest_in_table(cdist(X[30:], X[30:]), 5, cdist(X[:30], X[30:]))
    np.testing.assert_array_equal(found.indices, by_sorting(X[30:], X[:30], 5))


INTERRUPTED = """
import os, signal, sys, threading
import numpy as np
from scipy.spatial import KDTree
from manifold_core.graph.search import nearest

signal.signal(signal.SIGINT, signal.default_int_handler)
query, once = KDTree.query, threading.Lock()

def interrupting(*arguments, **options):
    if once.acquire(blocking=False):
        threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT)).start()
    return query(*arguments, **options)

KDTree.query = interrupting
X = np.random.default_rng(0).normal(size=(200_000, 3))
try:
    while True:
        nearest(X, 12)
except KeyboardInterrupt:
    pass
sys.exit(130)
"""


def test_ctrl_c_during_the_search_leaves_the_process_sound():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED], timeout=300, check=False)
    assert done.returncode == 128 + signal.SIGINT


@pytest.mark.parametrize("features", [3, 40])
def test_far_apart_clusters_keep_exact_distances(features):
    X = np.random.default_rng(0).normal(size=(200, features))
    X[:80] += 1e9
    found = nearest(X, 5)
    np.testing.assert_array_equal(found.indices, textbook.neighbours(X, 5))
    expected = ((X[found.indices] - X[:, None]) ** 2).sum(axis=2)
    np.testing.assert_allclose(found.squared_distances, expected, rtol=1e-9)


@given(st.integers(0, 10_000), st.integers(1, 5))
def test_distinct_rows_come_in_order_of_first_appearance(seed, features):
    random = np.random.default_rng(seed)
    X = random.integers(-1, 2, size=(50, features)) * random.choice([-1.0, 1.0], (50, features))
    seen = {}
    for row, values in enumerate(X):
        seen.setdefault(tuple(values), row)
    distinct = find_distinct(X)
    assert distinct.rows.tolist() == list(seen.values())
    np.testing.assert_array_equal(X[distinct.rows][distinct.point_of], X)
