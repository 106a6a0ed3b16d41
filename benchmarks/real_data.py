"""Visible recall and class agreement on real files, beside PCA, t-SNE and UMAP.

Run `python benchmarks/real_data.py FOLDER`, with the files that `FILES` names. It needs
umap-learn, and matplotlib for `--pictures`. The peers' pictures are kept in `--cache`.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from joblib import Memory
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from manifold_core import LLE, LPP, Spread, assess, load, recommend
from manifold_core.data.builtin import builtin
from manifold_core.pipeline import prepare

FILES = {
    "Iris": "iris.data",
    "Seeds": "seeds_dataset.txt",
    "Penguins": "penguins.csv",
    "Red wine": "winequality-red.csv",
    "Dry beans": "Dry_Bean_subset.xlsx",
    "Segment": "segment.arff",
    "Mouse cortex": "Data_Cortex_Nuclear.xls",
    "PBMC cells": "pbmc68k_reduced.h5ad",
    "Yale faces": "Yale_32x32.mat",
    "ORL faces": "ORL.mat",
    "AT&T faces": "att_faces.zip",
    "Digits": None,
    "Frey faces": "frey_rawface.mat",
    "Khan tumours": "khan_train.csv",
}
METHODS = ("PCA", "LPP", "LLE", "LLE, recommended", "LLE + Spread", "t-SNE", "UMAP")
ALLOWANCE, WANTED_GAIN = 0.02, 0.05


def peer(name: str, X: np.ndarray) -> np.ndarray:
    if name == "t-SNE":
        return TSNE(random_state=0).fit_transform(X)
    from umap import UMAP

    return UMAP(random_state=0, n_jobs=1).fit_transform(X)


def pictures(X: np.ndarray, memory: Memory) -> list[np.ndarray]:
    ours = PCA(2, random_state=0), LPP(), LLE(), LLE(**recommend(X)), Spread(LLE())
    theirs = [memory.cache(peer)(name, X) for name in METHODS[len(ours) :]]
    return [*(model.fit_transform(X) for model in ours), *theirs]


def print_table(title: str, rows: dict[str, list[float]]) -> dict[str, float]:
    means = np.mean(list(rows.values()), axis=0)
    print(f"\n| {title} | {' | '.join(METHODS)} |\n|---{'|---' * len(METHODS)}|")
    for name, values in {**rows, "Mean": means}.items():
        print(f"| {name} | {' | '.join(f'{value:.2f}' for value in values)} |")
    return dict(zip(METHODS, means, strict=True))


def save(path: Path, name: str, drawn: list[np.ndarray], labels: np.ndarray | None) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(2.6 * len(drawn), 2.6), layout="constrained")
    colour = None if labels is None else np.unique(labels, return_inverse=True)[1] % 10
    for axes, method, Y in zip(figure.subplots(1, len(drawn)), METHODS, drawn, strict=True):
        axes.scatter(*Y.T, s=5, c=colour, cmap=None if labels is None else "tab10", linewidths=0)
        axes.set(title=method, xticks=[], yticks=[])
    figure.supylabel(name)
    path.mkdir(parents=True, exist_ok=True)
    figure.savefig(path / f"{name}.png")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", default=Path(tempfile.gettempdir()) / "manifold-lab-peers")
    parser.add_argument("--pictures", type=Path, help="a folder for a row of pictures of each set")
    arguments = parser.parse_args()
    memory, recalls, agreements = Memory(arguments.cache, verbose=0), {}, {}
    for name, file in FILES.items():
        data = load(arguments.folder / file) if file else builtin("digits")
        X = prepare(data).X
        drawn = pictures(X, memory)
        scores = [assess(X, Y, data.labels) for Y in drawn]
        recalls[name] = [one.visible_recall for one in scores]
        if data.labels is not None:
            agreements[name] = [one.class_agreement or 0.0 for one in scores]
        collapsed = [method for method, one in zip(METHODS, scores, strict=True) if one.collapse]
        print(f"{name}, {X.shape[0]:,} × {X.shape[1]:,}; collapsed: {collapsed}", flush=True)
        if arguments.pictures:
            save(arguments.pictures, name, drawn, data.labels)

    recall = print_table("Visible recall", recalls)
    agreement = print_table("Class agreement", agreements)
    labelled = dict(zip(METHODS, np.mean([recalls[name] for name in agreements], 0), strict=True))
    leads = [means["LLE + Spread"] - means["t-SNE"] for means in (labelled, agreement)]
    gain = recall["LLE, recommended"] - recall["LLE"]
    print(f"\nSpread less t-SNE, on labelled sets: {leads[0]:+.3f} and {leads[1]:+.3f}.")
    print(f"Recommend gains {gain:.3f} of visible recall.")
    met = min(leads) >= -ALLOWANCE and gain >= WANTED_GAIN
    print("Targets met." if met else "Targets not met.")
    return not met


if __name__ == "__main__":
    sys.exit(main())
