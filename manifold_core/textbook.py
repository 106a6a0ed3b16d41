"""LLE, LPP, Laplacian Eigenmaps and NPE as the papers print them, in dense NumPy.

Read this first. The rest of the package gives the same results, faster, and mends the inputs on
which these formulas fail. X is n × p, with one sample in each row. `steps` returns every array on
the way from X to the n × d coordinates Y. `lle`, `lpp`, `eigenmaps` and `npe` take its parameters,
and return only Y and its d eigenvalues.
"""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import eigh, orth
from scipy.spatial.distance import cdist

Matrix = NDArray[np.floating]
Neighbours = NDArray[np.integer]
Steps = dict[str, NDArray[Any]]

STEPS = {
    "lle": ("neighbours", "G", "W", "M", "eigenvalues", "eigenvectors", "Y"),
    "npe": ("neighbours", "G", "W", "M", "Z", "P", "Q", "eigenvalues", "eigenvectors", "Y"),
    "eigenmaps": ("neighbours", "W", "D", "L", "eigenvalues", "eigenvectors", "Y"),
    "lpp": ("neighbours", "W", "D", "L", "Z", "P", "Q", "eigenvalues", "eigenvectors", "Y"),
}
ZERO = 1e-14
"""An eigenvalue below this share of the largest is rounding error."""


def nearest_neighbours(X: Matrix, n_neighbors: int) -> Neighbours:
    """Row i lists the `n_neighbors` rows of `X` that are nearest to row i.

    >>> nearest_neighbours(np.array([[0.0], [1.0], [3.0]]), 1).ravel()
    array([1, 0, 1])
    """
    distances = cdist(X, X)
    np.fill_diagonal(distances, np.inf)  # A point is not its own neighbour.
    return np.argsort(distances, axis=1, kind="stable")[:, :n_neighbors]


def gram_matrix(point: Matrix, its_neighbours: Matrix) -> Matrix:
    """Gⱼₗ = (xⱼ − x)ᵀ(xₗ − x), where x is the `point`, and xⱼ is row j of `its_neighbours`.

    >>> gram_matrix(np.array([1.0]), np.array([[0.0], [3.0]])).tolist()
    [[1.0, -2.0], [-2.0, 4.0]]
    """
    offsets = its_neighbours - point
    return offsets @ offsets.T


def local_weights(G: Matrix, reg: float = 1e-3) -> Matrix:
    """The w that sums to 1 and minimises ‖x − Σⱼ wⱼ xⱼ‖² = wᵀGw.

    `G` is the Gram matrix of x, and `reg` times its trace is added to its diagonal. The point 1 is
    two thirds of 0 plus one third of 3:

    >>> local_weights(gram_matrix(np.array([1.0]), np.array([[0.0], [3.0]])), reg=1e-9).round(3)
    array([0.667, 0.333])
    """
    k = len(G)
    G = G + reg * (np.trace(G) or 1) * np.eye(k)  # G is singular when k exceeds p.
    if np.linalg.matrix_rank(G) < k:
        raise np.linalg.LinAlgError("A Gram matrix has no inverse. Raise reg.")
    w = np.linalg.solve(G, np.ones(k))
    return w / w.sum()


def weight_matrix(weights: Matrix, neighbours: Neighbours) -> Matrix:
    """The n × n matrix W, from the n × k `weights` of each point's n × k `neighbours`.

    >>> weight_matrix(np.ones((3, 1)), np.array([[1], [0], [1]])).tolist()
    [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]
    """
    W = np.zeros((len(neighbours), len(neighbours)))
    np.put_along_axis(W, neighbours, weights, axis=1)
    return W


def loss_matrix(W: Matrix) -> Matrix:
    """M = (I − W)ᵀ(I − W) for the weight matrix `W`, so that Σᵢ (yᵢ − Σⱼ wᵢⱼ yⱼ)² = yᵀMy.

    >>> loss_matrix(np.array([[0.0, 1.0], [1.0, 0.0]])).tolist()
    [[2.0, -2.0], [-2.0, 2.0]]
    """
    residual = np.eye(len(W)) - W
    return residual.T @ residual


def edges(neighbours: Neighbours) -> NDArray[np.bool_]:
    """Which points are joined: those of which either is in the other's row of `neighbours`.

    >>> edges(np.array([[1], [0], [1]])).astype(int).tolist()
    [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    """
    chosen = weight_matrix(np.ones(neighbours.shape), neighbours)
    return chosen + chosen.T > 0


def heat_weights(X: Matrix, neighbours: Neighbours, t: float | None = None) -> Matrix:
    """wᵢⱼ = exp(−‖xᵢ − xⱼ‖²/t) for the rows of `X` that `neighbours` joins, and else 0.

    By default `t` is the median squared length of an edge, and t = ∞ gives binary weights. With
    t = 1, the edges of length 1 and 2 weigh e⁻¹ and e⁻⁴:

    >>> X = np.array([[0.0], [1.0], [3.0]])
    >>> heat_weights(X, nearest_neighbours(X, 1), t=1)[1].round(3)
    array([0.368, 0.   , 0.018])
    """
    joined, squared = edges(neighbours), cdist(X, X, "sqeuclidean")
    return joined * np.exp(-squared / (t or np.median(squared[joined]) or 1))


def directions(Z: Matrix, P: Matrix, Q: Matrix) -> tuple[Matrix, Matrix]:
    """The λ of P a = λ Q a, ascending, and each one's unit vector a in a column.

    `P` and `Q` are p × p, and a is sought among the directions in which the rows of `Z` vary.

    >>> eigenvalues, vectors = directions(np.eye(2), np.diag([6.0, 1.0]), np.diag([2.0, 1.0]))
    >>> eigenvalues.round(3).tolist(), abs(vectors).tolist()
    ([1.0, 3.0], [[0.0, 1.0], [1.0, 0.0]])
    """
    span = orth(Z.T)  # Q is singular along any direction in which the data do not vary.
    eigenvalues, vectors = eigh(span.T @ P @ span, span.T @ Q @ span)
    return eigenvalues, span @ vectors / np.linalg.norm(vectors, axis=0)


def steps(
    X: ArrayLike,
    method: str,
    n_neighbors: int = 12,
    n_components: int = 2,
    *,
    reg: float = 1e-3,
    weight: Literal["heat", "binary"] = "heat",
    t: float | None = None,
    centre: Literal["weighted", "mean"] | None = "weighted",
    revise: Callable[[str, Any], Any] = lambda name, array: array,
) -> Steps:
    """Every intermediate array of a method, in order, under the names in `STEPS`.

    Parameters
    ----------
    X : array of shape (n, p)
        One point in each row.
    method : {"lle", "lpp", "eigenmaps", "npe"}
    n_neighbors, n_components : int
        k and the target dimension d.
    reg : float
        For LLE and NPE, the share of its trace that is added to each Gram matrix's diagonal.
    weight : {"heat", "binary"}
        The edge weights of LPP and Eigenmaps: exp(−‖xᵢ − xⱼ‖²/t), or 1.
    t : float, optional
        The heat scale. By default it is the median squared length of an edge.
    centre : {"weighted", "mean", None}
        For LPP and NPE, Z is X less its mean, which LPP weights by the degrees. "mean" takes the
        plain mean, and None leaves X as it is, as He and Niyogi print it.
    revise : callable
        It gets each step's name and array, and returns the array to go on with. Use it to see
        what a change in one step does to the later ones.

    Returns
    -------
    dict
        "neighbours" is n × k and counts from 0, and "G" is n × k × k, before regularisation. All
        the eigenvalues are given, ascending, with one eigenvector in each column. A linear map
        solves P a = λ Q a, where P = ZᵀLZ and Q = ZᵀDZ for LPP, and P = ZᵀMZ and Q = ZᵀZ for NPE.

    Examples
    --------
    >>> found = steps([[0, 0], [1, 1], [2, 0]], "lle", 2, 1, reg=0)
    >>> found["G"][0], found["W"][0]
    (array([[2., 2.],
           [2., 4.]]), array([0., 1., 0.]))
    """
    X = np.asarray(X, dtype=float)
    _require_valid(X, method, n_neighbors, n_components, weight, centre)
    if not (reg >= 0 and (t is None or t > 0)):
        raise ValueError("reg must be at least 0, and t must be above 0.")
    n, found = len(X), {}

    def step(name: str, array: NDArray[Any]) -> Any:
        found[name] = revise(name, array)
        return found[name]

    # Each method minimises yᵀAy while yᵀBy is fixed. They differ first in A and B.
    neighbours = step("neighbours", nearest_neighbours(X, n_neighbors))
    if method in ("lle", "npe"):
        G = step("G", np.array([gram_matrix(X[i], X[neighbours[i]]) for i in range(n)]))
        W = step("W", weight_matrix(np.array([local_weights(one, reg) for one in G]), neighbours))
        A, B = step("M", loss_matrix(W)), np.eye(n)
    else:
        W = step("W", heat_weights(X, neighbours, np.inf if weight == "binary" else t))
        B = step("D", np.diag(W.sum(axis=1)))
        A = step("L", B - W)
        if not B.any():
            raise np.linalg.LinAlgError("Every weight is 0. Raise t.")

    # They differ next in whether y is free, or must be a projection Z a.
    if method in ("lle", "eigenmaps"):
        eigenvalues, vectors = eigh(A, driver="evd") if method == "lle" else eigh(A, B)
        step("eigenvalues", eigenvalues)
        vectors = _constant_first(eigenvalues, vectors, np.diag(B))
        vectors = step("eigenvectors", vectors * _signs(vectors))
        # The first is constant, and puts all points in one place.
        step("Y", vectors[:, 1 : n_components + 1] * np.sqrt(np.trace(B)))
    else:
        # A basis of the rows' span keeps P and Q small when there are more features than points.
        Z = X @ orth(X.T) if X.shape[1] > n else X
        if centre:
            Z = Z - np.average(Z, axis=0, weights=np.diag(B) if centre == "weighted" else None)
        Z = step("Z", Z)
        eigenvalues, vectors = directions(Z, step("P", Z.T @ A @ Z), step("Q", Z.T @ B @ Z))
        step("eigenvalues", eigenvalues)
        vectors = step("eigenvectors", vectors * _signs(Z @ vectors))
        step("Y", Z @ vectors[:, :n_components])
    return found


def lle(
    X: Matrix, n_neighbors: int = 12, n_components: int = 2, reg: float = 1e-3
) -> tuple[Matrix, Matrix]:
    """Locally Linear Embedding (Roweis and Saul, 2000).

    Y minimises Σᵢ ‖yᵢ − Σⱼ wᵢⱼ yⱼ‖² = tr(YᵀMY), where M = (I − W)ᵀ(I − W), subject to zero mean
    and YᵀY/n = I.

    Parameters
    ----------
    X : array of shape (n, p)
        One point in each row.
    n_neighbors, n_components : int
        k and the target dimension d.
    reg : float
        The share of its trace that is added to each Gram matrix's diagonal.

    Returns
    -------
    Y : array of shape (n, d)
    eigenvalues : array of shape (d,)

    Examples
    --------
    Points on a line keep their places. Here those are 0, 1 and 3, less their mean of 4/3, divided
    by their standard deviation of √14/3, which gives −4, −1 and 5 over √14:

    >>> Y, eigenvalues = lle(np.array([[0.0], [1.0], [3.0]]), 2, 1, reg=1e-5)
    >>> (Y.ravel() * np.sqrt(14)).round(2)
    array([-4., -1.,  5.])
    """
    found = steps(X, "lle", n_neighbors, n_components, reg=reg)
    return found["Y"], found["eigenvalues"][1 : n_components + 1]


def eigenmaps(
    X: Matrix, n_neighbors: int = 12, n_components: int = 2, t: float | None = None
) -> tuple[Matrix, Matrix]:
    """Laplacian Eigenmaps (Belkin and Niyogi, 2003).

    Y minimises ½ Σᵢⱼ wᵢⱼ ‖yᵢ − yⱼ‖² = tr(YᵀLY), where D holds the row sums of W and L = D − W.
    Its columns solve L y = λ D y, and are scaled so that YᵀDY = tr(D)·I.

    Parameters
    ----------
    X : array of shape (n, p)
        One point in each row.
    n_neighbors, n_components : int
        k and the target dimension d.
    t : float, optional
        The heat scale: by default an edge's median squared length, and `np.inf` for binary weights.

    Returns
    -------
    Y : array of shape (n, d)
    eigenvalues : array of shape (d,)

    Examples
    --------
    Three points in a chain have y = (−1, 0, 1), for which L y = D y. Scaling multiplies it by √2:

    >>> Y, eigenvalues = eigenmaps(np.array([[0.0], [1.0], [2.0]]), 1, 1)
    >>> abs(Y.ravel()).round(3), eigenvalues.round(3)
    (array([1.414, 0.   , 1.414]), array([1.]))
    """
    found = steps(X, "eigenmaps", n_neighbors, n_components, t=t)
    return found["Y"], found["eigenvalues"][1 : n_components + 1]


def lpp(
    X: Matrix, n_neighbors: int = 12, n_components: int = 2, t: float | None = None
) -> tuple[Matrix, Matrix]:
    """Locality Preserving Projections (He and Niyogi, 2003): Eigenmaps by a linear map.

    Its axes a solve ZᵀLZ a = λ ZᵀDZ a, where Z is the centred X.

    Parameters
    ----------
    X : array of shape (n, p)
        One point in each row.
    n_neighbors, n_components : int
        k and the target dimension d.
    t : float, optional
        The heat scale: by default an edge's median squared length, and `np.inf` for binary weights.

    Returns
    -------
    Y : array of shape (n, d)
    eigenvalues : array of shape (d,)

    Examples
    --------
    The corners of a 1 × 4 rectangle are joined along its short sides. Projecting onto the long
    side puts joined points in one place, at no cost:

    >>> Y, eigenvalues = lpp(np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 4.0], [1.0, 4.0]]), 1, 1)
    >>> Y.ravel().round(3), abs(eigenvalues).round(3)
    (array([-2., -2.,  2.,  2.]), array([0.]))
    """
    found = steps(X, "lpp", n_neighbors, n_components, t=t)
    return found["Y"], found["eigenvalues"][:n_components]


def npe(
    X: Matrix, n_neighbors: int = 12, n_components: int = 2, reg: float = 1e-3
) -> tuple[Matrix, Matrix]:
    """Neighborhood Preserving Embedding (He, Cai, Yan and Zhang, 2005): LLE by a linear map.

    Its axes a solve ZᵀMZ a = λ ZᵀZ a, where Z is the centred X.

    Parameters
    ----------
    X : array of shape (n, p)
        One point in each row.
    n_neighbors, n_components : int
        k and the target dimension d.
    reg : float
        The share of its trace that is added to each Gram matrix's diagonal.

    Returns
    -------
    Y : array of shape (n, d)
    eigenvalues : array of shape (d,)

    Examples
    --------
    Points on a line are projected onto it. These lie 0, 5 and 15 along it, with a mean of 20/3:

    >>> Y, eigenvalues = npe(np.array([[0.0, 0.0], [3.0, 4.0], [9.0, 12.0]]), 2, 1)
    >>> (Y.ravel() * 3).round(3)
    array([-20.,  -5.,  25.])
    """
    found = steps(X, "npe", n_neighbors, n_components, reg=reg)
    return found["Y"], found["eigenvalues"][:n_components]


def _constant_first(eigenvalues: Matrix, vectors: Matrix, degrees: Matrix) -> Matrix:
    """Turn the eigenvectors of the eigenvalue 0 so that the first is constant.

    A graph in pieces has several, and a solver returns any basis for them.
    """
    zeros = np.count_nonzero(abs(eigenvalues) < ZERO * eigenvalues[-1])
    if zeros > 1:
        constant = vectors[:, :zeros].T @ degrees
        vectors[:, :zeros] @= np.linalg.qr(constant[:, None], mode="complete").Q
    return vectors


def _signs(columns: Matrix) -> Matrix:
    """An eigenvector's sign is free. These make each column tend to rise with the row number."""
    return np.where(np.arange(1, len(columns) + 1) ** 1.5 @ columns < 0, -1.0, 1.0)


def _require_valid(X: Matrix, method: str, k: int, d: int, weight: str, centre: str | None) -> None:
    choices: dict[str, tuple[Any, tuple[Any, ...]]] = {
        "method": (method, tuple(STEPS)),
        "weight": (weight, ("heat", "binary")),
        "centre": (centre, ("weighted", "mean", None)),
    }
    for name, (value, allowed) in choices.items():
        if value not in allowed:
            raise ValueError(f"{name} must be one of {allowed}, not {value!r}.")
    if X.ndim != 2 or not np.isfinite(X).all():
        raise ValueError("X must be a table of finite numbers, with one point in each row.")
    for name, count in ("n_neighbors", k), ("n_components", d):
        if not 0 < count < len(X):
            raise ValueError(f"{name} must be from 1 to {len(X) - 1} for {len(X)} points.")
