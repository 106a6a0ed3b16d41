"""How much of the way from the default setting to the best one `recommend` goes.

Run `python benchmarks/choosing.py`. The score is the worse of the two R² values of an affine
map from the picture onto the true coordinates. The best is taken over a finer grid than
`recommend` searches. Its cost is given in default fits of the same data.
"""

import sys
from collections.abc import Iterator
from time import process_time

import numpy as np
from sklearn.datasets import make_s_curve, make_swiss_roll

from manifold_core import LLE, recommend
from manifold_core.graph.point_set import PointSet
from manifold_core.scores.quality import agreement

SEEDS = range(100, 103)
KS = (*range(5, 21), 22, 24, 26, 28, 32, 36, 40)
REGS = (1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 0.1)
SHAPES = {
    "roll": (make_swiss_roll, {}),
    "roll, noise 0.15": (make_swiss_roll, {"noise": 0.15}),
    "roll, noise 0.4": (make_swiss_roll, {"noise": 0.4}),
    "roll with a hole": (make_swiss_roll, {"hole": True}),
    "S-curve": (make_s_curve, {}),
    "S-curve, noise 0.05": (make_s_curve, {"noise": 0.05}),
}


def scores(shape: str) -> Iterator[tuple[float, float, float]]:
    make, options = SHAPES[shape]
    for seed in SEEDS:
        n = (1000, 1250, 1500)[seed % 3]
        X, along = make(n, random_state=seed, **options)
        if make is make_swiss_roll:
            along = along * np.hypot(1, along) + np.arcsinh(along)
        across = make(n, random_state=seed, **{**options, "noise": 0})[0][:, 1]
        truth, point_set = np.column_stack([along, across]), PointSet(X, width=max(KS))
        grid = {
            (k, reg): agreement(LLE(k, reg=reg).fit_point_set(point_set).embedding_, truth)
            for k in KS
            for reg in REGS
        }
        chosen = agreement(LLE(**recommend(X)).fit_transform(X), truth)
        yield grid[12, 1e-3], chosen, max(grid.values())


def closed(name: str, rows: list[tuple[float, float, float]]) -> float:
    default, chosen, best = np.mean(rows, axis=0)
    share = float((chosen - default) / (best - default))
    print(
        f"{name}: default {default:.2f}, recommended {chosen:.2f}, best {best:.2f}; "
        f"closes {share:.0%}"
    )
    return share


def cost_in_fits() -> float:
    X = np.random.default_rng(0).normal(size=(3000, 20))
    seconds = []
    for work in LLE().fit, LLE().fit, recommend:
        start = process_time()
        work(X)
        seconds.append(process_time() - start)
    _, fit, search = seconds
    print(f"3,000 × 20: {search:.1f} s of processor time, as much as {search / fit:.0f} fits")
    return search / fit


def main() -> int:
    everything = []
    for shape in SHAPES:
        closed(shape, rows := list(scores(shape)))
        everything += rows
    met = closed("all", everything) >= 0.9
    met &= cost_in_fits() <= 60
    print("Targets met." if met else "Targets not met.")
    return not met


if __name__ == "__main__":
    sys.exit(main())
