"""What a case shows at one notch of its slider: its pictures, and the numbers its text quotes."""

from collections.abc import Callable

import numpy as np

from manifold_core.arrays import Floats
from manifold_core.data.builtin import builtin
from manifold_core.pipeline import CACHE, Result
from manifold_core.scores.quality import agreement
from manifold_core.ui.figures import scene, theme
from manifold_core.ui.figures.spectrum import spectrum_figure
from manifold_core.ui.lesson import drawing, roll
from manifold_core.ui.lesson.cases import CASES, fit_case, setting
from manifold_core.ui.lesson.drawing import Exhibit

# The fast solver gives an exact zero eigenvalue as less than this.
_ZERO = 1e-26
_UNSEEN_PICTURES = 200


@CACHE.memoised
def case_exhibit(key: str, notch: int) -> Exhibit:
    """Its first panel is the input, and one follows for each result."""
    values = CASES[key].at(notch)
    case, results = CASES[key], fit_case(values)
    first, prepared = results[0], results[0].prepared
    drawn = scene.drawn_rows(prepared)
    titles = [result.settings.method_info.name for result in results]
    if "repair" in values:
        titles = [f"Repair {'on' if result.settings.repair else 'off'}" for result in results]
    panels = [scene.input_panel(prepared, drawn, results[::-1]) | {"key": "case-input"}]
    for place, (title, result) in enumerate(zip(titles, results, strict=True), 1):
        panel = scene.embedding_panel(f"case-{place}", title, result, drawn, [0, 1])
        panels.append(panel | {"subtitle": f"trustworthiness {result.scores.trustworthiness:.3f}"})
    quoted_values = {name: setting(values, name) for name in ("k", "n", "noise", "reg", "ridge")}
    quoted_values |= {
        "trust": first.scores.trustworthiness,
        "agreement": first.scores.agreement,
        "linear": agreement(prepared.X, first.coordinates),
    }
    exhibit = Exhibit(
        roll.shared_points(prepared, key, values.get("colour")), panels, quoted_values
    )
    if case.spectra:
        for title, result in zip(titles, results, strict=True):
            if figure := spectrum_figure(result):
                figure["layout"]["title"] = {
                    "text": title if len(results) > 1 else "Eigenvalues of M"
                }
                exhibit.spectra.append(figure)
    if case.shortcuts:
        _shortcuts(exhibit, results)
    if key in _ADDITIONS:
        _ADDITIONS[key](exhibit, results)
    return exhibit


def _shortcuts(exhibit: Exhibit, results: list[Result]) -> None:
    prepared, graph = results[0].prepared, results[0].estimator.graph_
    pairs = roll.shortcuts(prepared, graph)
    exhibit.panels[0]["edges"] = [*exhibit.panels[0]["edges"], roll.shortcut_edges(pairs)]
    along = roll.truth_of(prepared)[:, 0]
    reach = np.sqrt(np.maximum.reduceat(graph.squared_lengths, graph.starts[:-1]))
    fifth = (5 * along / along.max()).astype(int)
    exhibit.quoted_values |= {
        "shortcuts": len(pairs),
        "edges": len(graph.targets),
        "shortcut_share": len(pairs) / len(graph.targets),
        "outer_shortcuts": int((along[pairs[:, 0]] > along.max() / 2).sum()),
        "reach": np.median(reach),
        "inner_reach": np.median(reach[fifth == 0]),
        "outer_reach": np.median(reach[fifth >= 4]),
    }


def _closed_groups(exhibit: Exhibit, results: list[Result]) -> None:
    off, on = results
    exhibit.quoted_values |= {
        "groups": off.prepared.point_set().structure(off.settings.n_neighbors).groups,
        "zeros_off": int((off.estimator.eigenvalues_ <= _ZERO).sum()),
        "zeros_on": int((on.estimator.eigenvalues_ <= _ZERO).sum()),
        "added": len(on.estimator.added_edges_),
        "trust_on": on.scores.trustworthiness,
    }


def _horseshoe(exhibit: Exhibit, results: list[Result]) -> None:
    (result,) = results
    first, second = result.coordinates.T
    truth, weights = roll.truth_of(result.prepared), result.estimator.weights_.data
    exhibit.quoted_values |= {
        "parabola": agreement(np.column_stack([first, first**2]), second[:, None]),
        "across": agreement(result.coordinates, truth[:, 1:]),
        "negative": np.mean(weights < 0),
        "aspect": np.divide(*np.ptp(truth, axis=0)),
    }


def _reconstruction_error(exhibit: Exhibit, results: list[Result]) -> None:
    X, W = results[0].prepared.X, results[0].estimator.weights_
    exhibit.quoted_values["error"] = np.median(np.linalg.norm(X - W @ X, axis=1))


def _lost_direction(exhibit: Exhibit, results: list[Result]) -> None:
    lpp, lle = results
    normal = np.cross(*lpp.estimator.components_)
    exhibit.quoted_values |= {
        "tilt": np.degrees(np.arccos(abs(normal[1]) / np.linalg.norm(normal))),
        "across": agreement(lpp.coordinates, roll.truth_of(lpp.prepared)[:, 1:]),
        "recall": lpp.scores.recall,
        "lle_recall": lle.scores.recall,
        "lle_agreement": lle.scores.agreement,
    }


def new_paths() -> dict[str, Floats]:
    """Evenly spaced new points: across the sheet, and straight out through its layers."""
    # The roll is (a·cos a, y, a·sin a), so its sheet crosses z = 0 at x = 2π, −3π and 4π.
    across = [-3 * np.pi, -9, 0] + np.linspace(0, 1, 15)[:, None] * [0, 18, 0]
    through = [2 * np.pi, -8, 0] + np.linspace(0, 1, 30)[:, None] * [2 * np.pi, 0, 0]
    return {"on the sheet": across, "through the gap": through}


def _new_points(exhibit: Exhibit, results: list[Result]) -> None:
    looks = zip(new_paths().items(), (theme.ORANGE, theme.RED), ("diamond", "square"), strict=True)
    exhibit.panels[0]["traces"] = []
    for (name, path), colour, symbol in looks:
        look = {"color": colour, "symbol": symbol}
        exhibit.panels[0]["traces"].append(drawing.dots(path, name, size=4, **look))
        for panel, result in zip(exhibit.panels[1:], results, strict=True):
            placed = result.place(path)
            _add_trace(panel, drawing.dots(placed, name, size=9, **look))
            if name == "through the gap":
                steps = np.linalg.norm(np.diff(placed, axis=0), axis=1)
                exhibit.quoted_values[f"{result.settings.method}_leap"] = steps.max() / np.median(
                    steps
                )


def _unseen_pictures(exhibit: Exhibit, results: list[Result]) -> None:
    lpp, eigenmaps = results
    unseen = builtin("turning-shape", _UNSEEN_PICTURES, exhibit.quoted_values["noise"], seed=1)
    assert unseen.truth is not None
    placed, panel = lpp.place(unseen.X), exhibit.panels[1]
    _add_trace(panel, drawing.dots(placed, "unseen", color=theme.RED, symbol="x", size=6))
    exhibit.panels[0]["traces"] = []
    both = np.vstack([placed, lpp.coordinates])
    panel["ranges"] = (1.08 * np.column_stack([both.min(axis=0), both.max(axis=0)])).tolist()
    exhibit.quoted_values |= {
        "features": lpp.prepared.X.shape[1],
        "rank": len(lpp.estimator.eigenvalues_),
        "same": agreement(eigenmaps.coordinates, lpp.coordinates),
        "unseen": _UNSEEN_PICTURES,
        "unseen_agreement": agreement(placed, unseen.truth),
    }


def _add_trace(panel: scene.Panel, trace: drawing.Trace) -> None:
    panel.setdefault("traces", []).append(trace)


# What some cases draw or quote beyond what all do.
_ADDITIONS: dict[str, Callable[[Exhibit, list[Result]], None]] = {
    "small-k": _closed_groups,
    "much-reg": _horseshoe,
    "little-reg": _reconstruction_error,
    "lpp-roll": _lost_direction,
    "new-points": _new_points,
    "wide": _unseen_pictures,
}
