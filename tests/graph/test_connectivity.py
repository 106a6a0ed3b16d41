from functools import partial

import numpy as np
import pytest
import textbook
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from manifold_core.graph import connectivity
from manifold_core.graph.connectivity import (
    open_groups,
    smallest_connecting_k,
)
from manifold_core.graph.edges import Graph, find_pieces, find_structure
from manifold_core.graph.point_set import PointSet
from manifold_core.graph.search import nearest, nearest_in_table


def zero_eigenvalues(graph):
    """A random walk on the graph has one stationary state for each closed group."""
    walk = graph.matrix(1 / np.repeat(graph.degrees, graph.degrees)).toarray()
    return graph.n - np.linalg.matrix_rank(np.eye(graph.n) - walk)


@given(st.integers(0, 10_000), st.integers(1, 4))
def test_repair_leaves_one_closed_group_in_each_piece(seed, k):
    point_set = PointSet(np.random.default_rng(seed).normal(size=(120, 2)))
    graph, found = point_set.neighbours(k).graph(), point_set.structure(k)
    assert found.groups == zero_eigenvalues(graph)
    repaired, _, added = open_groups(graph, found, point_set.points)
    assert zero_eigenvalues(repaired) == found.pieces
    assert len(repaired.targets) == len(graph.targets) + len(added)


@pytest.mark.parametrize("sizes", [(10, 20, 30), (70, 90), (150, 80, 100, 75)])
@pytest.mark.parametrize("gap", [7, 50])
def test_the_smallest_connecting_k_is_the_one_found_by_trying_each(sizes, gap):
    random = np.random.default_rng(0)
    X = np.vstack(
        [random.normal(size=(n, 2)) + gap * i**1.2 * np.eye(2)[0] for i, n in enumerate(sizes)]
    )
    expected = next(
        k
        for k in range(1, len(X))
        if connected_components(textbook.affinity(X, k, weight="binary"))[0] == 1
    )
    assert PointSet(X).connecting_k() == expected


@pytest.mark.parametrize("seed", range(12))
def test_the_connecting_k_of_uneven_tied_pieces_connects_and_one_less_does_not(seed):
    random = np.random.default_rng(seed)
    shapes = [random.uniform(size=(random.integers(90, 200), 2)) for _ in range(2 + seed % 4)]
    X = np.vstack(
        [shape * random.uniform(20, 90, 2) + [130 * i, 0] for i, shape in enumerate(shapes)]
    )
    X = np.unique(X.round(), axis=0)
    X = X[random.permutation(len(X))]
    table, stored = cdist(X, X), sparse.csr_array(X)
    for points, search in (X, nearest), (stored, nearest), (table, nearest_in_table):
        k = smallest_connecting_k(points, partial(search, points), table=points is table)
        assert not find_pieces(search(points, k).graph()).any()
        assert find_pieces(search(points, k - 1).graph()).any()


def test_few_points_are_looked_at_to_name_the_connecting_k(monkeypatch):
    X = np.random.default_rng(0).uniform(size=(6000, 2))
    X[2500:, 0] += 1.6
    piece_of = (np.arange(6000) >= 2500).astype(int)
    closer = []
    for own, other in (X[:2500], X[2500:]), (X[2500:], X[:2500]):
        closer.append((cdist(own, own) < cdist(own, other).min(axis=1)[:, None]).sum(axis=1).min())
    monkeypatch.setattr(connectivity, "MOST_LOOKED_AT", 400)
    assert connectivity.k_that_joins(X, piece_of) == min(closer)
    monkeypatch.setattr(connectivity, "MOST_LOOKED_AT", 2)
    assert connectivity.k_that_joins(X, piece_of) is None


@pytest.mark.parametrize("seed", range(5))
def test_repair_adds_the_same_edges_in_any_row_order(seed):
    random = np.random.default_rng(seed)
    X = np.unique(random.integers(30, size=(200, 2)), axis=0).astype(float)
    edges = []
    for rows in np.arange(len(X)), random.permutation(len(X)):
        graph = nearest(X[rows], 3).graph()
        edges.append(sorted(rows[open_groups(graph, find_structure(graph), X[rows])[2]].tolist()))
    assert edges[0]
    assert edges[0] == edges[1]


@pytest.mark.parametrize("seed", range(30))
def test_the_pieces_are_scipys_whether_or_not_one_walk_shows_them(seed):
    random = np.random.default_rng(seed)
    sources, targets = random.integers(12, size=(2, 10 + seed))
    graph = Graph.of_edges(12, sources, targets, np.ones(len(sources)))
    expected, found = connected_components(graph.matrix(), directed=False)[1], find_pieces(graph)
    np.testing.assert_array_equal(found[:, None] == found, expected[:, None] == expected)
