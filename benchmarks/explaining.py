"""The time to explain a selection of 10,000 × 2,000, beside plain NumPy in the same run.

Run `python benchmarks/explaining.py`, or add `--rows N`. It times all that the app does between
a lasso and its answer: effect sizes, classes, the ranking and the sixteen distributions. NumPy
only takes the two groups' means and variances. Each figure is the median of five runs.
"""

import argparse
import sys
import timeit
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

from manifold_core.analysis.contrast import contrast
from manifold_core.arrays import Floats, Integers
from manifold_core.data.dataset import Dataset, Features
from manifold_core.ui.figures.colouring import colouring

sys.path.insert(0, str(Path(__file__).parents[1]))
from pages.widgets.selections.explanation import markup

FEATURES, MOST_SECONDS = 2000, 1.0


def explain(dataset: Dataset, rows: Integers, log: bool) -> str:
    return markup(dataset, contrast(dataset, rows, log=log), colouring(dataset), "the rest", "")


def plain_numpy(X: Floats, rows: Integers, log: bool) -> Floats:
    values = np.log1p(X) if log else X
    own, rest = values[rows], np.delete(values, rows, axis=0)
    return (own.mean(axis=0) - rest.mean(axis=0)) / np.sqrt(own.var(axis=0) + rest.var(axis=0))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000)
    n, random = parser.parse_args().rows, np.random.default_rng(0)
    X = random.poisson(0.15, (n, FEATURES)).astype(float)
    genes = [f"gene {number}" for number in range(FEATURES)]
    dense = Dataset("counts", X, genes, list(map(str, range(n))), random.integers(10, size=n))
    reduced = replace(dense, X=X[:, :50], all_features=Features(genes, sparse.csr_array(X)))
    cases = {"Dense": (dense, False), "Dense, log(1+x)": (dense, True), "Sparse": (reduced, False)}

    print(f"| {n:,} × {FEATURES:,} | Selected | Explaining, s | NumPy, s | Ratio |")
    print("|---" * 5 + "|")
    slowest = 0.0
    for name, (dataset, log) in cases.items():
        for size in (n // 20, n // 2):
            rows = random.choice(n, size, replace=False)
            ours, theirs = (
                float(np.median(timeit.repeat(work, number=1, repeat=5)))
                for work in (
                    partial(explain, dataset, rows, log),
                    partial(plain_numpy, X, rows, log),
                )
            )
            print(f"| {name} | {size:,} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.2f} |")
            slowest = max(slowest, ours)
    return int(slowest > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
