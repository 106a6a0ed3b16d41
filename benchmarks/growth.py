"""What ten times the rows cost: the time at two sizes, their ratio, and the larger one's stages.

Run `python benchmarks/growth.py`, or name some cases. Each time is the median over several seeds.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import perf_counter, process_time

import numpy as np
from fits import K, curved, median_seconds, median_stages, roll, timed
from sklearn.datasets import make_blobs, make_classification
from sklearn.neighbors import NearestNeighbors

from manifold_core import LLE, LPP, LaplacianEigenmaps, load
from manifold_core.analysis.recognition import Protocol, recognise
from manifold_core.graph.search import nearest
from manifold_core.methods.klpp import KernelLPP
from manifold_core.methods.mlle import ModifiedLLE

Work = Callable[[], object]


def on_roll(method: type, n: int, seed: int) -> Work:
    return partial(method().fit, roll(n, seed))


def two_rolls(gap: float, n: int, seed: int) -> Work:
    """The note on pieces names the connecting k, which is harder to find for a narrow gap."""
    X = roll(n, seed)
    X[n // 2 :, 1] += np.ptp(X[:, 1]) * (1 + gap)
    return partial(LLE().fit, X)


def two_blobs(n: int, seed: int) -> Work:
    return partial(LLE().fit, make_blobs(n, 2, centers=[[0, 0], [20, 0]], random_state=seed)[0])


def one_split(method: str, n: int, seed: int) -> Work:
    X, y = make_classification(n, 20, n_informative=10, n_classes=5, random_state=seed)
    dataset = replace(load(X), labels=y.astype(str))
    return partial(recognise, dataset, [method], Protocol(splits=1))


CASES: dict[str, Callable[[int, int], Work]] = {
    "lle": partial(on_roll, LLE),
    "lpp": partial(on_roll, LPP),
    "eigenmaps": partial(on_roll, LaplacianEigenmaps),
    "mlle": partial(on_roll, ModifiedLLE),
    "klpp": partial(on_roll, KernelLPP),
    "far-pieces": partial(two_rolls, 5.0),
    "near-pieces": partial(two_rolls, 0.5),
    "two-blobs": two_blobs,
    "recognition-lpp": partial(one_split, "lpp"),
    "recognition-lle": partial(one_split, "lle"),
}


def growth(name: str, rows: int, seeds: int, clock: Callable[[], float]) -> None:
    CASES[name](rows, 0)()  # Imports and first calls would flatter the ratio.
    small, large = (
        [timed(CASES[name](n, seed), clock) for seed in range(seeds)] for n in (rows, 10 * rows)
    )
    before, after = median_seconds(small), median_seconds(large)
    print(
        f"{name}: {before:.3g} s at {rows:,} rows, {after:.3g} s at {10 * rows:,}; "
        f"{after / before:.1f} times\n  {median_stages(large)}",
        flush=True,
    )


def wide_search(rows: int, clock: Callable[[], float]) -> None:
    """An exact search of wide data compares all pairs, so it is set beside a peer instead."""
    X = curved(rows, 784, 15, 0)
    ours = timed(partial(nearest, X, K), clock).seconds
    peer = timed(NearestNeighbors(n_neighbors=K).fit(X).kneighbors, clock).seconds
    print(f"wide-search: {rows:,} × 784 in {ours:.3g} s; scikit-learn's exact search: {peer:.3g} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = [*CASES, "wide-search"]
    parser.add_argument("names", nargs="*", metavar="CASE", help=", ".join(known))
    parser.add_argument("--rows", type=int, default=2000, help="the smaller size")
    parser.add_argument("--wide-rows", type=int, default=20_000, help="the size of wide-search")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"there is no case {unknown.pop()}")
    clock = process_time if arguments.cpu else perf_counter
    for name in arguments.names or known:
        if name in CASES:
            growth(name, arguments.rows, arguments.seeds, clock)
        else:
            wide_search(arguments.wide_rows, clock)


if __name__ == "__main__":
    main()
