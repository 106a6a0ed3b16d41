"""The checker against answers that were worked out without the textbook."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import eig, eigh
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris
from sklearn.manifold import LocallyLinearEmbedding
from textbook import circle, roll

from manifold_core import textbook
from manifold_core.analysis.checker.verdict import check
from manifold_core.errors import DataError, SettingError

ARC = np.array([[1, 3], [2, 6], [5, 8], [8, 7], [9.5, 4], [9, 0.3]])
SMALL = {"n_neighbors": 2, "n_components": 1}
ROLL = roll(200)[0]


def near(X, k, first=1):
    return np.argsort(cdist(X, X), axis=1)[:, first : first + k]


def lle(X, neighbours, reg=1e-3, transposed=False, decimals=15):
    """A student's own, by Lagrange's bordered system."""
    n, k = neighbours.shape
    W = np.zeros((n, n))
    for i, row in enumerate(neighbours):
        G = (X[row] - X[i]) @ (X[row] - X[i]).T
        system = np.block([[G + reg * G.trace() * np.eye(k), np.ones((k, 1))], [np.ones(k), 0]])
        W[i, row] = np.linalg.solve(system, np.eye(k + 1)[k])[:k].round(decimals)
    W = W.T if transposed else W
    M = ((np.eye(n) - W).T @ (np.eye(n) - W)).round(decimals)
    return W, M, *np.linalg.eigh(M)


def published_lpp(X, neighbours, t=np.inf, centred=False):
    W = np.zeros((len(X), len(X)))
    for i, row in enumerate(neighbours):
        W[i, row] = W[row, i] = np.exp(-np.sum((X[row] - X[i]) ** 2, axis=1) / t)
    D, columns = np.diag(W.sum(axis=1)), (X - centred * X.mean(axis=0)).T
    values, vectors = eig(columns @ (D - W) @ columns.T, columns @ D @ columns.T)
    return W, X @ vectors[:, values.argsort()]


def library_lle(X, k, seed=None):
    """Rows in another order have their ties settled in another way."""
    order = np.arange(len(X)) if seed is None else np.random.RandomState(seed).permutation(len(X))
    Y = LocallyLinearEmbedding(n_neighbors=k, eigen_solver="dense").fit_transform(X[order])
    return Y[order.argsort()]


@given(st.integers(0, 999), st.sampled_from(list(textbook.STEPS)), st.sampled_from([3, 15]))
def test_every_step_is_right_at_any_sign_and_after_rounding(seed, method, decimals):
    X = np.random.RandomState(seed).uniform(0, 9, (9, 3))
    steps = textbook.steps(X, method, 4, 2)
    assert tuple(steps) == textbook.STEPS[method]
    steps["Y"], steps["eigenvectors"] = steps["Y"] * [-3, 2], -steps["eigenvectors"]
    answers = {name: array.round(decimals) for name, array in steps.items()}
    verdict = check(X, method, answers, n_neighbors=4)
    assert (verdict.correct, verdict.step) == (True, None), verdict.message


@pytest.mark.parametrize("method", ["lle", "lpp"])
def test_the_first_step_that_differs_is_named_and_alone_is_wrong_too(method):
    steps = textbook.steps(ARC, method, **SMALL)
    for place, name in enumerate(steps):
        spoilt = {
            later: array + (at >= place) * np.cos(np.arange(array.size)).reshape(array.shape) * 9
            for at, (later, array) in enumerate(steps.items())
        }
        for answers in spoilt, {name: spoilt[name]}:
            verdict = check(ARC, method, answers, **SMALL)
            assert (verdict.correct, verdict.step) == (False, name)


def test_a_message_says_where_and_counts_from_one():
    W, M, *_ = lle(ARC, near(ARC, 2))

    def said(name, array, cell, change):
        spoilt = array.copy()
        spoilt[cell] += change
        return check(ARC, "lle", {name: spoilt}, **SMALL).message

    assert "row 3 of W does not sum to 1" in said("W", W, (2, 1), 0.003)
    assert "row 3 of W is not right in column 2" in said("W", W, (2, [1, 3]), [0.1, -0.1])
    assert "point 1 has a weight, but is not a neighbour" in said("W", W, (2, [0, 1]), [0.1, -0.1])
    assert "row 2 of M does not sum to 0" in said("M", M, (1, 1), 0.1)
    assert "In row 4 of W, a number is missing" in said("W", W, (3, 0), np.nan)
    assert "should be 6 × 6, but is 5 × 6" in check(ARC, "lle", {"W": W[:5]}, **SMALL).message


def test_a_hand_may_round_as_it_goes_but_not_guess():
    W, M, values, vectors = lle(ARC, near(ARC, 2), decimals=2)
    y = max(vectors.T[:2], key=np.std)
    answers = {"W": W, "M": M, "eigenvalues": values.round(3), "Y": y.round(2)}
    for some in answers, *({name: array} for name, array in answers.items()):
        assert check(ARC, "lle", some, **SMALL).correct
    assert not check(ARC, "lle", {"W": (W != 0) / 2}, **SMALL).correct
    for guess in np.arange(6), ARC[:, 0]:
        assert not check(ARC, "lle", {"Y": guess}, **SMALL).correct
    tiny = textbook.steps(ARC / 1000, "lpp", **SMALL)["P"].round(2)
    assert not check(ARC / 1000, "lpp", {"P": tiny}, **SMALL).correct


@pytest.mark.parametrize(("X", "k", "d"), [(ARC, 2, 1), (ROLL, 10, 2)])
def test_the_classic_slips_are_named(X, k, d):
    W, _, values, vectors = lle(X, near(X, k))
    turned, own = lle(X, near(X, k), transposed=True), lle(X, near(X, k, first=0))
    slips = {
        "transposed": [{"W": W.T}, {"M": turned[1]}, {"Y": turned[3][:, 1 : d + 1]}],
        "constant": [
            *({"Y": vectors[:, :count]} for count in (d, d + 1)),
            {"eigenvectors": vectors[:, :d]},
            {"eigenvalues": [0, *values[1:d]]},
        ],
        "rows": [{"Y": vectors[1 : d + 1].T}, {"eigenvectors": vectors.T}],
        "self": [{"neighbours": near(X, k, first=0) + 1}, {"W": own[0]}, {"M": own[1]}],
        "largest": [{"Y": vectors[:, -d:]}, {"Y": vectors[:, ::-1][:, :d]}],
    }
    slips["largest"].append({"eigenvalues": values[-d:]})
    for slip, cases in slips.items():
        for answers in cases:
            verdict = check(X, "lle", answers, n_neighbors=k, n_components=d)
            assert (verdict.correct, verdict.step, verdict.slip) == (False, *answers, slip)


def test_too_few_axes_and_mixed_axes_are_not_right():
    Y = lle(ROLL, near(ROLL, 12))[3][:, 1:3]
    assert "1 column, but the dimension d is 2" in check(ROLL, "lle", {"Y": Y[:, 0]}).message
    assert "at least 2 eigenvectors" in check(ROLL, "lle", {"eigenvectors": Y[:, 0]}).message
    assert "another order" in check(ROLL, "lle", {"Y": Y[:, ::-1]}).message
    assert not check(ROLL, "lle", {"Y": Y[:, [0, 0]]}).correct
    assert "one point in each column" in check(ROLL, "lle", {"Y": Y.T}).message


def test_each_published_convention_is_right_and_named():
    X = ROLL + 20
    for centred, words in (False, "not centred"), (True, "centred on its"):
        Y = published_lpp(X, near(X, 8), 30, centred)[1][:, :2]
        verdict = check(X, "lpp", {"Y": Y}, n_neighbors=8, t=30)
        assert verdict.correct and words in verdict.message
        assert not check(X, "lpp", {"Y": Y}, n_neighbors=8, t=3).correct
        assert check(X, "lpp", {"Y": Y}, n_neighbors=8, t=30, centre=None).correct != centred
    plain = {"W": lle(ARC, near(ARC, 2), reg=0)[0]}
    assert "not regularised" in check(ARC, "lle", plain, **SMALL).message
    assert not check(ARC, "lle", plain, reg=0.1, **SMALL).correct


def test_one_decimal_is_a_rounding_only_where_the_error_is_small():
    def is_right(points, method, value, **more):
        X = np.reshape(points, (5, 2))
        return check(X, method, {"eigenvalues": value}, **SMALL, **more).correct

    folded, flat = (5, 1, 0, 5, 3, 0, 7, 0, 10, 5), (1, 6, 4, 0, 5, 4, 1, 3, 0, 2)
    assert is_right(folded, "lle", 0.06, reg=0) and not is_right(folded, "lle", 0.1, reg=0)  # 0.063
    assert is_right(flat, "lpp", 0.6, weight="binary")  # 0.625


def test_a_directed_graph_is_not_lpps():
    W = textbook.weight_matrix(np.ones((6, 2)), near(ARC, 2))
    assert "not symmetric" in check(ARC, "lpp", {"W": W}, weight="binary", **SMALL).message


@pytest.mark.parametrize("seed", [None, 0, 1])
@pytest.mark.parametrize(
    "data", [load_iris().data, load_digits().data[:350]], ids=["iris", "digits"]
)
def test_scikit_learn_is_right_however_it_settles_ties(data, seed):
    verdict = check(data, "lle", {"Y": library_lle(data, 12, seed)})
    assert verdict.correct and "open" in verdict.message


def test_ties_do_not_excuse_another_k():
    for X in load_iris().data, load_digits().data[:350]:
        assert not check(X, "lle", {"Y": library_lle(X, 13)}).correct


def test_scikit_learn_is_right_on_the_penguins_whose_graph_is_in_pieces(shared_data):
    X = pd.read_csv(shared_data / "penguins.csv").filter(regex="_mm|_g").dropna().to_numpy()
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    verdict = check(X, "lle", {"Y": library_lle(X, 12)})
    assert verdict.correct and "in pieces" in verdict.message


@given(st.integers(0, 999))
def test_on_a_lattice_any_choice_among_ties_is_right(seed):
    X = np.argwhere(np.ones((4, 3))) * 1.0
    neighbours = near(X + 1e-9 * np.random.RandomState(seed).randn(12, 2), 3)
    graph, parameters = published_lpp(X, neighbours)[0], {"n_neighbors": 3, "weight": "binary"}
    assert check(X, "lpp", {"W": graph}, **parameters).correct
    assert check(X, "lle", {"W": lle(X, neighbours)[0]}, **parameters).correct
    assert check(X, "lle", {"neighbours": neighbours[:, ::-1] + 1}, **parameters).correct
    graph[0, 11] = graph[11, 0] = 1
    assert not check(X, "lpp", {"W": graph}, **parameters).correct


def test_equal_eigenvalues_leave_the_axes_open():
    ring = circle(8)
    verdict = check(ring, "lle", {"Y": ring @ [[0.6, 0.8], [-0.8, 0.6]]}, n_neighbors=2)
    assert verdict.correct and "Two eigenvalues are equal" in verdict.message
    assert not check(ring, "lle", {"Y": ring[:, [0, 0]]}, n_neighbors=2).correct


def test_a_graph_in_pieces_keeps_its_extra_zero_and_a_centred_axis():
    steps = textbook.steps(np.vstack([ARC[:3], ARC[:3] + 50]), "lle", **SMALL)
    np.testing.assert_allclose(steps["eigenvalues"][:2], 0, atol=1e-13)
    np.testing.assert_allclose(steps["Y"].ravel(), [-1, -1, -1, 1, 1, 1])


def test_the_steps_of_lpp_solve_its_eigenproblem():
    steps = textbook.steps(ARC, "lpp", weight="binary", **SMALL)
    W = published_lpp(ARC, near(ARC, 2))[0]
    Z = ARC - W.sum(axis=1) @ ARC / W.sum()
    P = sum(np.outer(Z[i] - Z[j], Z[i] - Z[j]) for i, j in np.argwhere(np.triu(W)))
    Q = (Z.T * W.sum(axis=1)) @ Z
    for name, array in {"W": W, "Z": Z, "P": P, "Q": Q, "eigenvalues": eigh(P, Q)[0]}.items():
        np.testing.assert_allclose(steps[name], array)
    assert abs(steps["Y"].ravel() @ Z @ eigh(P, Q)[1][:, 0]) > 0.5
    np.testing.assert_allclose(steps["Y"], Z @ steps["eigenvectors"][:, :1])


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"method": "pca"}, SettingError, "can be checked"),
        ({"answers": {"L": 1}}, SettingError, 'no step "L"'),
        ({"answers": {}}, DataError, "no answer"),
        ({"answers": {"W": [[1], [1, 2]]}}, DataError, "equally many"),
        ({"k": 2}, SettingError, 'no parameter "k"'),
        ({"n_neighbors": 6}, SettingError, "from 1 to 5"),
        ({"n_neighbors": 3, "reg": 0}, SettingError, "no inverse"),
        ({"X": ARC * np.nan}, DataError, "finite"),
        ({"answers": np.eye(6)}, DataError, "must be a dict"),
        ({"centre": "median"}, SettingError, "centre must be"),
        ({"X": np.zeros((5001, 2))}, DataError, "At most 5,000"),
    ],
)
def test_a_question_that_cannot_be_checked_is_refused(change, error, words):
    with pytest.raises(error, match=words):
        check(**{"X": ARC, "method": "lle", "answers": {"W": np.eye(6)}, **SMALL, **change})
