"""Finds which neighbours an answer took where points are equally near, since any is right."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from math import comb, prod
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import orth
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.spatial.distance import cdist

from manifold_core import textbook
from manifold_core.arrays import Floats, Integers
from manifold_core.runtime import progress

# Squared distances this close are tied: a search in single precision cannot tell them apart.
_TIED = 1e-6
# A search can stop short of the best choice, so it starts again from others while its budget lasts.
# The budget is in swaps times points, as a swap's cost grows with the points: about a second.
_STARTS, _SEARCH_BUDGET = 6, 2_000_000


@dataclass(frozen=True)
class Tie:
    """These `places` in one `row` of the neighbours may hold any points of the `pool`."""

    row: int
    places: Integers
    pool: Integers


class Ties:
    """The neighbours in row order, and every other choice that is as right."""

    def __init__(self, X: Floats, neighbours: Integers) -> None:
        self.X, self.neighbours = X, neighbours
        self.ties: list[Tie] = []
        for row, squared in enumerate(cdist(X, X, "sqeuclidean")):
            taken = squared[neighbours[row]]
            # A point and its exact copies are tied at 0, so a search may drop a copy and keep it.
            for distance in {taken[-1]} | ({0.0} & {taken[0]}):
                pool = np.flatnonzero(abs(squared - distance) <= _TIED * distance)
                places = np.flatnonzero(abs(taken - distance) <= _TIED * distance)
                if len(pool) > len(places):
                    self.ties.append(Tie(row, places, pool))

    @property
    def rows(self) -> list[int]:
        return sorted({tie.row for tie in self.ties})

    def all_choices(self, most: int) -> Iterator[Integers]:
        """Every way to settle the ties, or none if there are more than `most`."""
        if prod(comb(len(tie.pool), len(tie.places)) for tie in self.ties) > most:
            return
        for picks in product(*(combinations(tie.pool, len(tie.places)) for tie in self.ties)):
            table = self.neighbours.copy()
            for tie, pick in zip(self.ties, picks, strict=True):
                table[tie.row, tie.places] = pick
            yield table

    def as_in_scikit_learn(self) -> Integers:
        """The choice of scikit-learn's LLE, which most uploaded answers come from."""
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(n_neighbors=self.neighbours.shape[1] + 1).fit(self.X)
        found = search.kneighbors(self.X, return_distance=False)[:, 1:]
        return self.by_preference(textbook.weight_matrix(np.ones(found.shape), found))

    def by_preference(self, preference: Floats) -> Integers:
        """Each tie goes to the points with the largest entries in its row of `preference`."""
        table = self.neighbours.copy()
        for tie in self.ties:
            order = np.lexsort((tie.pool == tie.row, -preference[tie.row, tie.pool]))
            table[tie.row, tie.places] = tie.pool[order[: len(tie.places)]]
        return table

    def by_edges(self, joined: Floats) -> Integers:
        """The choice whose edges, taken both ways, are the nonzero entries of `joined`.

        Either end may have asked for an edge, so the edges are matched to the open places.
        """
        n, wanted = len(self.X), joined != 0
        certain = textbook.weight_matrix(np.ones(self.neighbours.shape), self.neighbours)
        for tie in self.ties:
            certain[tie.row, tie.pool] = 0
        unexplained = wanted & (certain + certain.T == 0)
        places = [tie for tie in self.ties for _ in tie.places]
        edges = [
            (place, min(tie.row, other) * n + max(tie.row, other))
            for place, tie in enumerate(places)
            for other in tie.pool[unexplained[tie.row, tie.pool]]
        ]
        preference = wanted * 1.0
        if edges:
            graph = sparse.csr_array((np.ones(len(edges)), tuple(np.transpose(edges))))
            for tie, edge in zip(places, maximum_bipartite_matching(graph, "column"), strict=False):
                if edge >= 0:
                    preference[tie.row, sum(divmod(edge, n)) - tie.row] = 2
        return self.by_preference(preference)

    def by_residual(self, start: Integers, residual: "Residual") -> Integers:
        """The choice with the least `residual`, sought by swapping tied neighbours."""
        n, random = len(self.X), np.random.RandomState(0)
        found: list[tuple[float, Integers]] = []
        budget = iter(range(_SEARCH_BUDGET // max(n, 400)))
        table = start.copy()
        while len(found) < _STARTS and next(budget, None) is not None:
            found.append((self._descend(table, residual, budget), table))
            table = self.by_preference(np.broadcast_to(random.rand(n), (n, n)))
        return min(found, key=lambda one: one[0])[1]

    def _descend(self, table: Integers, residual: "Residual", budget: Iterator[int]) -> float:
        """Change `table` until no swap lowers the residual, and return that."""
        weights = np.array([residual.weights(row, near) for row, near in enumerate(table)])
        swaps = [(tie.row, *swap) for tie in self.ties for swap in product(tie.places, tie.pool)]
        best, last = residual.norm(table, weights), np.inf
        while best < last:
            last = best
            possible = (swap for swap in swaps if swap[2] not in table[swap[0]])
            for (row, place, other), _ in zip(possible, budget, strict=False):
                progress.report("Settling ties")
                before = table[row, place], weights[row].copy()
                table[row, place] = other
                weights[row] = residual.weights(row, table[row])
                if (error := residual.norm(table, weights)) < best:
                    best = error
                else:
                    table[row, place], weights[row] = before
        return best


class Residual:
    """How far the columns of an answer Y are from solving A y = λ B y, for a choice of neighbours.

    The search asks thousands of times, so this repeats the textbook's A and B in sparse form. It
    only proposes a choice: the verdict always comes from the textbook.
    """

    def __init__(self, X: Floats, method: str, Y: Floats, parameters: Mapping[str, Any]) -> None:
        steps = textbook.STEPS[method]
        self.X, self.barycentric, self.reg = X, "M" in steps, parameters["reg"]
        self.t = np.inf if parameters["weight"] == "binary" else parameters["t"]
        self.centre, self.span = parameters.get("centre", "weighted"), None
        Y = Y - Y.mean(axis=0)
        if "Z" in steps:
            # A linear map's equation holds only along the features, and its origin is theirs.
            Z = X - X.mean(axis=0) if self.centre else X
            self.span, Y = orth(Z), Z @ np.linalg.lstsq(X - X.mean(axis=0), Y)[0]
        self.Y = Y[:, Y.std(axis=0) > 0] / Y.std(axis=0)[Y.std(axis=0) > 0]

    def weights(self, row: int, near: Integers) -> Floats:
        """LLE's weights, or a graph's squared lengths, since its t depends on all the edges."""
        G = textbook.gram_matrix(self.X[row], self.X[near])
        if self.barycentric:
            return textbook.local_weights(G, self.reg)
        return G.diagonal() + np.finfo(float).tiny  # A sparse matrix would drop a zero.

    def norm(self, table: Integers, weights: Floats) -> float:
        n, k = table.shape
        starts = np.arange(0, n * k + 1, k)
        W = sparse.csr_array((weights.ravel(), table.ravel(), starts), (n, n))
        if self.barycentric:
            misses, degrees = self.Y - W @ self.Y, np.ones(n)
            left = misses - W.T @ misses
        else:
            W = W.maximum(W.T)
            W.data = np.exp(-W.data / (self.t or np.median(W.data)))
            degrees = W.sum(axis=1)
            left = degrees[:, None] * self.Y - W @ self.Y
        Y = self.Y - (degrees @ self.Y / degrees.sum() if self.centre == "weighted" else 0)
        right = degrees[:, None] * Y
        error = left - right * np.sum(Y * left, axis=0) / np.sum(Y * right, axis=0)
        return float(np.linalg.norm(error if self.span is None else self.span.T @ error))
