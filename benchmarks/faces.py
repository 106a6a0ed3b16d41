"""Table 1 of "Neighborhood Preserving Embedding" (He, Cai, Yan and Zhang, ICCV 2005), run anew.

Run `python benchmarks/faces.py ORL.mat`, with the ORL faces at 32 × 32 pixels. It fails unless
both supervised methods, at the fixed dimension 39, pass the paper's NPE row.
"""

import argparse
import sys
from dataclasses import replace

from manifold_core.analysis.recognition import Curve, Protocol, name_of, recognise
from manifold_core.data.load import load
from manifold_core.data.prepare import Preparation
from manifold_core.errors import LabError
from manifold_core.pipeline import Settings

PER_PERSON = (2, 3, 4, 5)
PAPER = {
    "no reduction": (66.2, 75.4, 82.0, 85.9),
    "Fisherfaces": (71.1, 84.2, 89.5, 92.2),
    "NPE": (77.1, 87.1, 90.8, 92.7),
}
DIMENSION, RIDGE, UNSUPERVISED_K = 39, 0.01, 5
PROTOCOL = Protocol(splits=20, max_dimension=200, preparation=Preparation(unit_rows=True))
JUDGED = [Settings(key, max(PER_PERSON), ridge=RIDGE, supervised=True) for key in ("lpp", "npe")]
UNSUPERVISED = [Settings(key, UNSUPERVISED_K, ridge=RIDGE) for key in ("lpp", "npe", "spp")]
METHODS = [
    *JUDGED,
    *(replace(settings, ridge=0.0) for settings in JUDGED),
    *UNSUPERVISED,
    *(replace(settings, ridge=0.0) for settings in UNSUPERVISED),
    Settings("pca"),
    Settings("lda"),
]


def title(curve: Curve) -> str:
    if curve.settings is None:
        return curve.name
    ridge = curve.settings.parameters().get("ridge")
    return name_of(curve.settings) + ("" if ridge is None else f", ridge={ridge:g}")


def at_fixed_dimension(curve: Curve) -> str:
    dimension = DIMENSION if curve.settings else curve.best
    if dimension not in curve.dimensions:
        return "–"
    mean, spread = curve.at(dimension)
    return f"{100 * mean:.1f} ± {100 * spread:.1f}"


def at_best_dimension(curve: Curve) -> str:
    return f"{100 * curve.at(curve.best)[0]:.1f} ({curve.best})"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", help="the ORL faces as a .mat file")
    try:
        faces = load(parser.parse_args().path)
        runs = [recognise(faces, METHODS, replace(PROTOCOL, per_class=n)) for n in PER_PERSON]
    except LabError as error:
        parser.error(str(error))
    if problems := [problem for run in runs for problem in run.problems.items()]:
        parser.error("{}: {}".format(*problems[0]))
    rows = list(zip(*(run.curves for run in runs), strict=True))

    for heading, cell in (
        (f"at dimension {DIMENSION}, with the standard deviation", at_fixed_dimension),
        ("at the best dimension, which is in brackets", at_best_dimension),
    ):
        print(f"Accuracy in % over {PROTOCOL.splits} splits, {heading}\n")
        print(f"| Training images per person | Labels | {' | '.join(map(str, PER_PERSON))} |")
        print("|---" * (2 + len(PER_PERSON)) + "|")
        for name, figures in PAPER.items():
            print(f"| Paper, {name} | | {' | '.join(map(str, figures))} |")
        for curves in rows:
            labels = "yes" if curves[0].used_labels else "no"
            print(f"| {title(curves[0])} | {labels} | {' | '.join(map(cell, curves))} |")
        print()
    print(runs[0].how_chosen)
    print(
        "These are new random splits, of images scaled to unit length; the supervised graphs "
        f"join all images of a person, and the others take k={UNSUPERVISED_K}."
    )
    passed = all(
        DIMENSION in curve.dimensions and 100 * curve.at(DIMENSION)[0] > figure
        for curves in rows
        if curves[0].settings in JUDGED
        for curve, figure in zip(curves, PAPER["NPE"], strict=True)
    )
    print(f"Supervised LPP and NPE {'both' if passed else 'do not both'} pass the paper's NPE row.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
