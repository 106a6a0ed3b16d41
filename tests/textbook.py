"""What the tests need beyond `manifold_core.textbook`, dense and slow like it.

These formulas take any weights, so they also cover radii, binary weights, classes and the ridge.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, make_swiss_roll

from manifold_core import textbook as formulas

neighbours = formulas.nearest_neighbours


def barycentric(X, k, reg=1e-3):
    near = neighbours(X, k)
    grams = map(formulas.gram_matrix, X, (X[row] for row in near))
    return formulas.weight_matrix([formulas.local_weights(G, reg) for G in grams], near)


def roll(n=600, seed=0, noise=0.0):
    """scikit-learn's roll, with its two true coordinates."""
    X, angle = make_swiss_roll(n, noise=noise, random_state=seed)
    return X, np.column_stack([angle**2, X[:, 1]])


def untied_iris():
    """A tie is settled by the whole table, so with ties a piece by itself would differ a little."""
    X, species = load_iris(return_X_y=True)
    return X + 1e-3 * np.sin(X @ np.arange(16).reshape(4, 4) ** 2), species


def circle(n):
    angle = 2 * np.pi * np.arange(n) / n
    return np.column_stack([np.cos(angle), np.sin(angle)])


def within_classes(weights, X, y, k):
    """`weights(rows, k)` for each class by itself."""
    W = np.zeros((len(X), len(X)))
    for members in (np.flatnonzero(y == label) for label in np.unique(y)):
        W[np.ix_(members, members)] = weights(X[members], min(k, len(members) - 1))
    return W


def affinity(X, k=None, radius=None, weight="heat", t=None):
    if radius is None:
        return formulas.heat_weights(X, neighbours(X, k), np.inf if weight == "binary" else t)
    squared = cdist(X, X, "sqeuclidean")
    joined = (squared <= radius**2) & ~np.eye(len(X), dtype=bool)
    if weight == "binary":
        return joined * 1.0
    return joined * np.exp(-squared / (t or np.median(squared[joined])))


def lle(W, d):
    """Through the SVD of I − W, since the eigenvalues of M are below its rounding."""
    _, singular, vectors = np.linalg.svd(np.eye(len(W)) - W)
    return singular[::-1][1 : d + 1] ** 2, vectors[::-1][1 : d + 1].T * np.sqrt(len(W))


def linear_map(X, A, B, d, ridge=0.0):
    """Eigenvalues, unit axes as rows, and the mean."""
    mean = np.diag(B) @ X / np.trace(B)
    Z = X - mean
    span = np.linalg.svd(Z, full_matrices=False)[2][: np.linalg.matrix_rank(Z)].T
    Z = Z @ span
    left = Z.T @ A @ Z
    values, vectors = eigh(
        left + ridge * np.trace(left) / len(left) * np.eye(len(left)), Z.T @ B @ Z
    )
    axes = (span @ vectors[:, :d]).T
    return values[:d], axes / np.linalg.norm(axes, axis=1, keepdims=True), mean


def lpp(X, W, d, ridge=0.0):
    D = np.diag(W.sum(axis=1))
    return linear_map(X, D - W, D, d, ridge)


def eigenmaps(W, d):
    D = np.diag(W.sum(axis=1))
    values, vectors = eigh(D - W, D)
    return values[1 : d + 1], vectors[:, 1 : d + 1] * np.sqrt(W.sum())


def npe(X, W, d, ridge=0.0):
    identity = np.eye(len(X))
    return linear_map(X, (identity - W).T @ (identity - W), identity, d, ridge)


def assert_same_axes(actual, expected, tolerance=1e-6):
    """Equal column by column, but for sign, relative to each column's size."""
    signs = np.sign(np.sum(actual * expected, axis=0))
    size = np.abs(expected).max(axis=0)
    np.testing.assert_allclose(actual * signs / size, expected / size, atol=tolerance, rtol=0)


def worst_r2(picture, target):
    design = np.column_stack([picture / picture.std(axis=0), np.ones(len(picture))])
    residual = target - design @ np.linalg.lstsq(design, target)[0]
    return (1 - residual.var(axis=0) / target.var(axis=0)).min()


def noted(model, words):
    return any(words in note for note in model.notes_)


def note_of(model, kind):
    """The model's one note of this kind."""
    (note,) = (note for note in model.notes_ if note.kind == kind)
    return note


def kinds(model):
    return {note.kind for note in model.notes_}
