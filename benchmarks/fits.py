"""Whole fits, uncached, in turn with their peers: time, peak memory, stages and agreement.

Run `python benchmarks/fits.py`, or name some cases. Each contestant gets a fresh process, and
each figure is the median over several seeds of the data.
"""

import argparse
import multiprocessing
import resource
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import median
from time import perf_counter

import numpy as np
from scipy.ndimage import gaussian_filter
from sklearn.datasets import make_swiss_roll
from sklearn.manifold import LocallyLinearEmbedding

from manifold_core import LLE, LPP
from manifold_core.graph.search import nearest
from manifold_core.methods.klpp import KernelLPP
from manifold_core.methods.mlle import ModifiedLLE
from manifold_core.runtime.progress import listening

K = 12

Data = Callable[[int], np.ndarray]
"""Makes the rows for a seed."""


def roll(n: int, seed: int) -> np.ndarray:
    return make_swiss_roll(n, random_state=seed)[0]


def curved(n: int, features: int, dimension: int, seed: int) -> np.ndarray:
    """A Gaussian of that dimension, bent smoothly into more features."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(n, dimension)) @ random.normal(size=(dimension, features))
    return np.tanh(X / (2 * dimension**0.5), out=X)


def faces(path: str | None, seed: int) -> np.ndarray:
    """The AT&T faces, or without them 40 groups of smooth random pictures of the same size."""
    if path:
        from manifold_core import load

        return load(path).X
    random = np.random.default_rng(seed)
    noise = random.normal(size=(40, 1, 112, 92)) + random.normal(size=(40, 10, 112, 92))
    return gaussian_filter(noise, (0, 0, 3, 3)).reshape(400, -1)


def _scikit_learn(method: str, X: np.ndarray) -> object:
    return LocallyLinearEmbedding(n_neighbors=K, method=method, random_state=0).fit(X)


def _tapkee(method: str, X: np.ndarray) -> np.ndarray:
    import tapkee

    return tapkee.embed(np.asfortranarray(X.T), method=method, num_neighbors=K)


CONTESTANTS: dict[str, Callable[[np.ndarray], object]] = {
    "LLE": lambda X: LLE(K).fit(X),
    "LPP": lambda X: LPP(K).fit(X),
    "Modified LLE": lambda X: ModifiedLLE(K).fit(X),
    "Kernel LPP": lambda X: KernelLPP(K).fit(X),
    "scikit-learn": partial(_scikit_learn, "standard"),
    "scikit-learn modified": partial(_scikit_learn, "modified"),
    "tapkee LLE": partial(_tapkee, "lle"),
    "tapkee LPP": partial(_tapkee, "lpp"),
    "the search alone": lambda X: nearest(X, K),
    "one thin SVD": lambda X: np.linalg.svd(X, full_matrices=False),
}


@dataclass(frozen=True)
class Run:
    seconds: float
    stages: dict[str, float]
    embedding: np.ndarray | None
    notes: list[str]


def timed(work: Callable[[], object], clock: Callable[[], float] = perf_counter) -> Run:
    """Each stage lasts from the report that names it until the next report."""
    marks = [("Checking the rows", clock())]
    with listening(lambda activity, _: marks.append((activity, clock()))):
        model = work()
    marks.append(("", clock()))
    stages: defaultdict[str, float] = defaultdict(float)
    for (activity, start), (_, end) in pairwise(marks):
        stages[activity] += end - start
    embedding, notes = getattr(model, "embedding_", None), getattr(model, "notes_", [])
    return Run(marks[-1][1] - marks[0][1], stages, embedding, notes)


def median_seconds(runs: list[Run]) -> float:
    return median(run.seconds for run in runs)


def median_stages(runs: list[Run]) -> str:
    names = dict.fromkeys(name for run in runs for name in run.stages)
    return "; ".join(
        f"{name.lower()} {median(run.stages.get(name, 0) for run in runs):.2g} s" for name in names
    )


def agreement(ours: np.ndarray, theirs: np.ndarray) -> float:
    """The lowest correlation between an axis of one picture and the same axis of the other."""
    return float(np.abs(np.corrcoef(ours.T, theirs.T).diagonal(ours.shape[1])).min())


def _runs(contestant: str, data: Data, seeds: int) -> tuple[list[Run], int]:
    fit = CONTESTANTS[contestant]
    fit(roll(300, 0))  # Imports and first calls are not the fit's cost.
    runs = [timed(partial(fit, data(seed))) for seed in range(seeds)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return runs, peak * (1 if sys.platform == "darwin" else 1024)


def in_fresh_process(contestant: str, data: Data, seeds: int) -> tuple[list[Run], int]:
    """One run for each seed, and the process's peak memory in bytes."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_runs, contestant, data, seeds).result()


@dataclass(frozen=True)
class Case:
    method: str
    data: Data
    peers: tuple[str, ...] = ()
    seeds: int = 5
    long: bool = False
    """It takes a minute or more, and runs only when it is named."""


def cases(faces_path: str | None) -> dict[str, Case]:
    lle_peers = ("scikit-learn", "tapkee LLE")
    return {
        "lle-2000": Case("LLE", partial(roll, 2000), lle_peers, seeds=9),
        "lle-20000": Case("LLE", partial(roll, 20_000), lle_peers),
        "lle-5000x100": Case("LLE", partial(curved, 5000, 100, 10), ("scikit-learn",), seeds=3),
        "lpp-5000": Case("LPP", partial(roll, 5000), ("tapkee LPP", "the search alone")),
        "lpp-faces": Case("LPP", partial(faces, faces_path), ("one thin SVD",)),
        "mlle-5000": Case("Modified LLE", partial(roll, 5000), ("scikit-learn modified",), seeds=3),
        "mlle-100000": Case("Modified LLE", partial(roll, 100_000), seeds=3),
        "klpp-2000": Case("Kernel LPP", partial(roll, 2000)),
        "klpp-100000": Case("Kernel LPP", partial(roll, 100_000), seeds=3),
        "lle-100000": Case("LLE", partial(roll, 100_000), ("scikit-learn",), 3, long=True),
        "lle-1000000": Case("LLE", partial(roll, 1_000_000), seeds=3, long=True),
        "lle-70000x784": Case("LLE", partial(curved, 70_000, 784, 15), seeds=3, long=True),
    }


def compare(name: str, case: Case, seeds: int) -> None:
    ours, peak = in_fresh_process(case.method, case.data, seeds)
    heading = f"{name}: {median_seconds(ours):.3g} s, peak {peak / 1e9:.2f} GB, {seeds} seeds"
    print(heading, median_stages(ours), *ours[0].notes, sep="\n  ", flush=True)
    for peer in case.peers:
        theirs, peak = in_fresh_process(peer, case.data, seeds)
        pairs = list(zip(ours, theirs, strict=True))
        ratios = [their.seconds / our.seconds for our, their in pairs]
        line = (
            f"  {peer}: {median_seconds(theirs):.3g} s, peak {peak / 1e9:.2f} GB; "
            f"{median(ratios):.3g} times ours ({min(ratios):.3g} to {max(ratios):.3g})"
        )
        alike = [
            agreement(our.embedding, their.embedding)
            for our, their in pairs
            if our.embedding is not None and their.embedding is not None
        ]
        print(line + (f"; axes correlate at {median(alike):.7f}" if alike else ""), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help=", ".join(cases(None)))
    parser.add_argument("--seeds", type=int, help="how many data sets of each case")
    parser.add_argument(
        "--faces", metavar="ZIP", help="the AT&T faces; default: generated pictures"
    )
    arguments = parser.parse_args()
    known = cases(arguments.faces)
    if unknown := set(arguments.names) - set(known):
        parser.error(f"there is no case {unknown.pop()}")
    for name in arguments.names or [name for name, case in known.items() if not case.long]:
        compare(name, known[name], arguments.seeds or known[name].seeds)


if __name__ == "__main__":
    main()
