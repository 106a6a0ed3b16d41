import numpy as np
import pytest
import textbook
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from textbook import assert_same_axes

from manifold_core import LLE, LaplacianEigenmaps
from manifold_core.solvers import eigen


@given(st.integers(0, 10_000), st.integers(30, 300), st.booleans())
def test_both_factors_solve_both_ways(seed, n, dense):
    random = np.random.default_rng(seed)
    A = sparse.csr_array(
        sparse.eye_array(n) * 1.5 - sparse.random_array((n, n), density=3 / n, rng=random)
    )
    b = random.normal(size=(2, n))
    ordered, place, _ = eigen.in_local_order(A, 0)
    np.testing.assert_array_equal(ordered.toarray()[np.ix_(place, place)], A.toarray())
    solver = eigen.factorise(A, front=10_000 if dense else 0)
    for transposed, matrix in (False, A.toarray()), (True, A.toarray().T):
        expected = np.linalg.solve(matrix, b.T).T
        np.testing.assert_allclose(
            solver.solve(b, transposed=transposed), expected, atol=1e-9 * abs(expected).max()
        )


@pytest.mark.parametrize("front", [0, 10_000])
def test_a_singular_matrix_is_reported(front):
    with pytest.raises(eigen.SingularError):
        eigen.factorise(sparse.csr_array(np.ones((4, 4))), front)


def test_data_that_fill_the_factor_match_the_dense_formulas(monkeypatch):
    monkeypatch.setattr(eigen, "_NARROWEST_FOR_DENSE", 50)
    monkeypatch.delattr(eigen, "_SuperLU")
    X = np.random.default_rng(0).normal(size=(700, 20))
    values, axes = textbook.lle(textbook.barycentric(X, 8, 1e-3), 10)
    model = LLE(8, 10).fit(X)
    np.testing.assert_allclose(model.eigenvalues_[:10], values, rtol=1e-8)
    assert_same_axes(model.embedding_, axes)
    model, W = (
        LaplacianEigenmaps(8, weight="binary").fit(X),
        textbook.affinity(X, 8, weight="binary"),
    )
    walked = W @ model.embedding_ / W.sum(axis=1)[:, None]
    np.testing.assert_allclose(walked, model.embedding_ * (1 - model.eigenvalues_[:2]), atol=1e-7)


@pytest.mark.parametrize(
    "message", ["SUPERLU_MALLOC fails for buf in intCalloc()", "Malloc fails for local work[]."]
)
def test_running_out_of_memory_is_not_taken_for_a_singular_matrix(monkeypatch, message):
    def exhausted(*arguments, **options):
        raise RuntimeError(message)

    monkeypatch.setattr(eigen, "splu", exhausted)
    with pytest.raises(MemoryError):
        LLE().fit(textbook.roll(200)[0])
