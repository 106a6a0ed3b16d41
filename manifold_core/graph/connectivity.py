"""What would join a graph: the edges that open its closed groups, and the k that connects it."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from manifold_core.arrays import Floats, Integers
from manifold_core.graph.brute_force import Points, centred_on, squared_norms
from manifold_core.graph.edges import Graph, Structure, find_pieces, find_structure, largest_first
from manifold_core.graph.search import Neighbours
from manifold_core.graph.ties import TIE_TOLERANCE, tie_ranks
from manifold_core.runtime.progress import report

# Neighbours are searched up to this k. Beyond it, `k_that_joins` needs no full search.
WIDEST_SEARCH = 64
CONNECTING = "Finding the smallest k that connects the graph"
# Each point that is looked at costs a pass over the data, so this keeps the time linear.
MOST_LOOKED_AT = 3000
_BATCH, _BATCH_CELLS = 32, 1 << 22


def open_groups(
    graph: Graph, structure: Structure, points: Points, *, table: bool = False
) -> tuple[Graph, Structure, Integers]:
    """Add edges until each piece has one closed group; also return them, as pairs.

    Each new edge reverses one that enters a group. Those are short, always exist within a
    piece, and cannot jump a fold that the graph did not already jump. The `points`, or the `table`
    of their distances, settle ties.
    """
    added = [np.empty((0, 2), dtype=np.int32)]
    # One edge would barely tie a group to the rest, so it gets as many as a point has neighbours.
    per_group = int(graph.degrees.max())
    ranks = tie_ranks(points, table=table)
    by_rank = np.argsort(ranks)
    while structure.groups > structure.pieces:
        report("Opening closed groups")
        # Groups are renumbered, so that the tie rank and not row order decides between equal sizes.
        closed = by_rank[structure.group_of[by_rank] >= 0]
        group_of = np.full(graph.n, -1)
        group_of[closed] = largest_first(structure.group_of[closed])
        sources, group = graph.sources, group_of[graph.targets]
        largest_in_piece = np.full(structure.pieces, structure.groups)
        np.minimum.at(largest_in_piece, structure.piece_of[closed], group_of[closed])
        entering = np.flatnonzero(
            (group > largest_in_piece[structure.piece_of[sources]]) & (group_of[sources] < 0)
        )
        # Lengths are rounded, so that equal ones stay equal in other units.
        lengths = graph.squared_lengths[entering]
        lengths = np.round(lengths / lengths.max(), 6)
        ends = ranks[graph.targets[entering]], ranks[sources[entering]]
        entering = entering[np.lexsort((*ends, lengths, group[entering]))]
        place = np.arange(len(entering)) - np.searchsorted(group[entering], group[entering])
        chosen = entering[place < per_group]
        added.append(np.column_stack([graph.targets[chosen], sources[chosen]]))
        graph = graph.with_edges(
            graph.targets[chosen], sources[chosen], graph.squared_lengths[chosen]
        )
        structure = find_structure(graph)
    return graph, structure, np.concatenate(added)


def smallest_connecting_k(
    points: Points, neighbours: Callable[[int], Neighbours], *, table: bool = False
) -> int | None:
    """The smallest k whose graph is in one piece. With `table`, `points` are their distances.

    The result is None if that k is above WIDEST_SEARCH, and finding it would take too long.
    """
    report(CONNECTING)
    widest = neighbours(min(WIDEST_SEARCH, points.shape[0] - 1))
    piece_of = find_pieces(widest.graph())
    if piece_of.max() > 0:
        return k_that_joins(points, piece_of, table=table)
    return bisect_left(
        range(widest.k), True, lo=1, key=lambda k: not find_pieces(widest.first(k).graph()).any()
    )


def k_that_joins(points: Points, piece_of: Integers, *, table: bool = False) -> int | None:
    """The smallest k at which edges between the pieces connect them; None if that is hard to tell.

    The distances from one point tell at which k it reaches each other piece. If the nearest of
    those lies far beyond its kth neighbour, the triangle inequality says the same of all points
    around it, and they need not be looked at.

    A `table` of distances need not obey the triangle inequality, so all its rows are read.
    """
    n, pieces = len(piece_of), int(piece_of.max()) + 1
    if pieces > MOST_LOOKED_AT:
        return None
    ranks = tie_ranks(points, table=table)
    shuffled = np.argsort(ranks)[np.random.RandomState(0).permutation(n)]
    needed = np.full((pieces, pieces), n)
    looked_at, doubtful = np.zeros(n, dtype=bool), np.ones(n, dtype=bool)
    k, batch, part_of = n - 1, 1, np.arange(pieces)
    while doubtful.any():
        if looked_at.sum() >= MOST_LOOKED_AT and not table:
            return None
        report(CONNECTING)
        rows = shuffled[doubtful[shuffled]]
        piece = piece_of[rows[0]]
        rows = rows[piece_of[rows] == piece][:batch]
        batch = max(1, min(batch + 1, _BATCH, _BATCH_CELLS // n))
        squared = np.square(points[rows], dtype=float) if table else _from_rows(points, rows)
        needed[piece] = np.minimum(needed[piece], _reached_at(squared, ranks, piece_of))
        needed[piece, piece] = n
        k = int(csgraph.minimum_spanning_tree(sparse.csr_array(needed * (needed <= k))).max())

        # At k − 1 the pieces form these parts. It remains to show that no point leaves its part.
        parts = csgraph.connected_components(sparse.csr_array(needed < k), directed=False)[1]
        looked_at[rows] = True
        doubtful = ~looked_at & (doubtful | (parts != part_of).any())
        part_of = parts
        if not table:
            outside = np.sqrt(squared[:, (part_of != part_of[piece])[piece_of]].min(axis=1))
            inside = np.sqrt(np.partition(squared, k - 1, axis=1)[:, k - 1])
            radius = np.maximum(outside * (1 - 10 * TIE_TOLERANCE) - inside, 0) / 2
            doubtful &= ~(squared < radius[:, None] ** 2).any(axis=0)
    return k


def _from_rows(points: Points, rows: Integers) -> Floats:
    """Squared distances from some points of one piece. Centring on the piece limits rounding."""
    points = centred_on(points, points[rows[:1]])
    norms, some = squared_norms(points), points[rows]
    some = some.toarray() if isinstance(some, sparse.csr_array) else some
    return np.maximum(norms[rows, None] - 2 * some @ points.T + norms, 0)


def _reached_at(squared: Floats, ranks: Integers, piece_of: Integers) -> Integers:
    """For each piece, the smallest k at which one of these rows has a neighbour in it."""
    # Single precision makes near-ties equal, and the rank then settles them.
    rounded = (squared / squared.max()).astype(np.float32)
    reached = []
    for keys in (rounded.view(np.int32).astype(np.int64) << 32) + ranks:
        closest = np.full(piece_of.max() + 1, keys.max())
        np.minimum.at(closest, piece_of, keys)
        reached.append(np.searchsorted(np.sort(keys), closest))
    return np.min(reached, axis=0)
