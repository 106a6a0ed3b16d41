import numpy as np
import pytest
import textbook
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from sklearn.datasets import make_blobs

from manifold_core.graph.edges import find_pieces
from manifold_core.graph.search import nearest
from manifold_core.solvers.pieces import CLEARANCE, solve_pieces
from manifold_core.solvers.spectrum import laplacian_spectrum


def solved(X, k=6):
    graph = nearest(X, k).graph().undirected()
    weights = graph.matrix(np.ones(len(graph.targets)))
    return solve_pieces(weights, find_pieces(graph), lambda w, _: laplacian_spectrum(w, 3))


def blobs(count, features, size=12):
    return make_blobs(count * size, features, centers=count, cluster_std=1e-3, random_state=0)[0]


def discs(picture, members):
    centres = np.array([picture[rows].mean(axis=0) for rows in members])
    radii = [cdist(picture[rows], [at]).max() for rows, at in zip(members, centres, strict=True)]
    return centres, np.array(radii)


CASES = {
    "two": lambda: blobs(2, 10),
    "many in many dimensions": lambda: blobs(40, 50),
    "hundreds": lambda: blobs(300, 3, size=7),
    "on a line": lambda: np.column_stack([blobs(9, 1), np.zeros(108)]),
    "concentric": lambda: np.vstack([textbook.circle(60) * 4**i for i in range(4)]),
    "one large": lambda: np.vstack([textbook.roll(600)[0], 100 + blobs(6, 3, size=7)]),
}


@pytest.mark.parametrize("axes", [1, 2])
@pytest.mark.parametrize("case", CASES)
def test_pieces_stand_clearly_apart_in_their_own_proportions(case, axes):
    X = CASES[case]()
    pieces = solved(X)
    picture = pieces.coordinates(axes, X)
    centres, radii = discs(picture, pieces.members)
    least = CLEARANCE * np.add.outer(radii, radii)[np.triu_indices(len(radii), 1)]
    assert (pdist(centres) >= least * (1 - 1e-9)).all()
    assert (radii**axes).sum() > 0.01 * np.ptp(picture, axis=0).max() ** axes
    variances = np.array([picture[rows].var(axis=0) / len(rows) for rows in pieces.members])
    np.testing.assert_allclose(variances, variances[0, 0])
    np.testing.assert_allclose(picture.mean(axis=0), 0, atol=1e-12)
    np.testing.assert_allclose(picture.var(axis=0).mean(), 1)


@pytest.mark.parametrize(("count", "features"), [(3, 10), (5, 2), (20, 2), (300, 2)])
def test_pieces_that_are_near_in_the_input_are_near_in_the_picture(count, features):
    X = blobs(count, features, size=7)
    pieces = solved(X)
    before, after = (discs(rows, pieces.members)[0] for rows in (X, pieces.coordinates(2, X)))
    assert spearmanr(pdist(before), pdist(after)).statistic > 0.9


def test_a_very_far_piece_does_not_shrink_the_others_to_dots():
    X = np.vstack([blobs(3, 4, size=7), 1e6 + blobs(1, 4, size=7)])
    pieces = solved(X)
    picture = pieces.coordinates(2, X)
    centres, radii = discs(picture, pieces.members)
    assert cdist(centres, centres).sum(axis=1).argmax() == 3
    assert radii.min() > np.ptp(picture, axis=0).max() / 40


@pytest.mark.parametrize("count", [3, 30])
def test_the_layout_depends_on_neither_order_units_storage_nor_further_axes(count):
    random = np.random.default_rng(0)
    X = make_blobs(count * 30, 10, centers=count, cluster_std=0.3, random_state=0)[0]
    rows, expected = random.permutation(len(X)), solved(X).coordinates(2, X)
    changed = 1e3 * X[rows][:, random.permutation(10)] + 5
    table = cdist(changed, changed)
    for points in changed, sparse.csr_array(changed), table:
        picture = solved(changed).coordinates(3, points, table=points is table)
        np.testing.assert_allclose(picture[:, :2], expected[rows], atol=1e-6)
