"""Checks of the recognition study: how fast it tunes, and how often it finds what is not there.

Run `python benchmarks/recognition.py` with `tuning ORL.mat`, `page ORL.mat` or `null`. The page
needs Chromium on PATH.
"""

import argparse
import sys
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from visitor import Server, Visitor, chromium

from manifold_core import LPP, load
from manifold_core.analysis.recognition import Entry, Protocol, differences
from manifold_core.analysis.recognition.protocol import DEFAULT_METHODS
from manifold_core.analysis.recognition.study import Study, score_entries
from manifold_core.analysis.recognition.tuning import Search
from manifold_core.data.dataset import Dataset
from manifold_core.runtime.threads import one_thread

LEAST_SPEEDUP, MOST_SECONDS = 25, 5
# Classes, rows in each, training rows in each, splits, and whether the dimension is tuned.
NULL_CASES = (
    (4, 40, 20, 5, False),
    (4, 40, 20, 20, False),
    (20, 10, 5, 5, False),
    (4, 100, 8, 5, False),
    (4, 40, 32, 10, False),
    (4, 40, 20, 5, "dimension"),
)
FEATURES = 6


def tuning(path: str) -> bool:
    """`GridSearchCV` gets just the settings, dimensions and folds that the search went through."""
    study = Study.of(load(path), Protocol(splits=1, per_class=5, tune=True))
    trial, folds = study.trial(0), study.labelled.folds(study.splits[0], 0)
    start = process_time()
    search = Search(trial, folds, Entry(LPP(ridge=0.01)))
    search.best()
    ours = process_time() - start

    # The search gives a smaller fold all the axes that it has, where a pipeline would fail.
    most = min(len(fold.train) for fold in folds) - 1
    grid = [
        {
            "pca": [PCA(reduction.pca, svd_solver="full") if reduction.pca else "passthrough"],
            **{f"lpp__{name}": [value] for name, value in reduction.settings.parameters().items()},
            "lpp__n_components": sorted({min(d, most) for d in validation.tried}),
        }
        for reduction, validation in search.tried.items()
        if reduction.settings
    ]
    steps = Pipeline([("pca", PCA()), ("lpp", LPP()), ("knn", KNeighborsClassifier(1))])
    cv = [(fold.train, fold.test) for fold in folds]
    start = process_time()
    peer = GridSearchCV(steps, grid, cv=cv, refit=False, error_score="raise")
    peer.fit(trial.train, trial.train_classes)
    theirs = process_time() - start
    best = max(validation.right.mean() for validation in search.tried.values())
    print(f"{len(peer.cv_results_['params'])} combinations in {len(folds)} folds, on one core")
    print(f"Ours: {ours:.2f} s, best held-out accuracy {best:.3f}")
    print(f"GridSearchCV: {theirs:.1f} s, best held-out accuracy {peer.best_score_:.3f}")
    print(f"{theirs / ours:.0f} times as fast")
    return theirs / ours >= LEAST_SPEEDUP


def page(path: str) -> bool:
    """Upload the faces on the Data page, then time the default study on Recognition."""
    curves = """(count) => document.querySelector('.lab-plot[aria-label^=Overall]')
        ?.data?.filter((trace) => trace.name).length >= count"""
    with Server() as server, chromium() as browser:
        visitor = Visitor(browser, server.url).open("/data")
        tab = visitor.upload(Path(path).name, Path(path).read_bytes()).page
        start, seconds = perf_counter(), []
        tab.get_by_role("link", name="Recognition").first.click()
        for count in range(2, len(DEFAULT_METHODS) + 2):
            tab.wait_for_function(curves, arg=count)
            seconds.append(perf_counter() - start)
        assert "(40 classes)" in tab.locator("body").inner_text()
    print(f"The methods' curves appeared after {', '.join(f'{one:.1f}' for one in seconds)} s")
    return seconds[0] <= MOST_SECONDS


def null(repeats: int) -> bool:
    """LPP runs on two sets of features that are drawn alike, so neither is truly the better."""
    from scipy.stats import ttest_rel

    print(f"Share of {repeats} fresh data sets in which a null difference was called real\n")
    print("| Classes × rows | Train | Splits | Dimension | Ours | Plain paired t-test |")
    print("|---" * 6 + "|")
    rates = []
    for classes, size, per_class, splits, tune in NULL_CASES:
        random, labels = np.random.default_rng(0), np.repeat(np.arange(classes), size)
        centres = random.normal(size=(classes, FEATURES))
        protocol = Protocol(splits, per_class=per_class, max_dimension=3, tune=tune)
        lpp = Entry(LPP(5)) if tune else Entry(LPP(5), d=3)
        calls = []
        for _ in range(repeats):
            one, other = (
                score_entries(Dataset("null", X, [], [], labels), [lpp], protocol, jobs=1)
                for X in centres[labels] + random.normal(size=(2, len(labels), FEATURES))
            )
            pair = one.joined([other])
            (difference,) = differences(pair, "LPP")
            plain = ttest_rel(*(curve.scores() for curve in pair.curves)).pvalue < 0.05
            calls.append((difference.real, plain))
        ours, plain = np.mean(calls, axis=0)
        rates.append(ours)
        how = "tuned" if tune else "fixed"
        print(
            f"| {classes} × {size} | {per_class} | {splits} | {how} | {ours:.1%} | {plain:.0%} |",
            flush=True,
        )
    return 0.02 <= np.mean(rates) <= 0.07


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    checks = parser.add_subparsers(dest="check", required=True)
    for name in "tuning", "page":
        checks.add_parser(name).add_argument("path", help="the ORL faces as a .mat file")
    checks.add_parser("null").add_argument("--repeats", type=int, default=200)
    arguments = parser.parse_args()
    if arguments.check == "page":
        return 0 if page(arguments.path) else 1
    with one_thread():
        passed = tuning(arguments.path) if arguments.check == "tuning" else null(arguments.repeats)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
