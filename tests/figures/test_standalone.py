import json
import re
from dataclasses import replace

import numpy as np
import pytest

from manifold_core.analysis.sweep import sweep
from manifold_core.cache import StageCache
from manifold_core.data.builtin import builtin
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.ui.figures.sweep.choices import choices_for, variants_of
from manifold_core.ui.figures.sweep.curves import leading_curve, other_curves
from manifold_core.ui.figures.sweep.offline_file import sweep_page
from manifold_core.ui.figures.theme import unpacked

PREPARED = prepare(builtin("s-curve", 200, noise=0.05, seed=4))
METHODS = [Settings("lle", reg=3e-3), Settings("lpp")]


def saved_data(methods, ks):
    swept = sweep(PREPARED, methods, ks)
    variants = variants_of(PREPARED, swept, choices_for(PREPARED, swept))
    page = sweep_page(PREPARED, swept, variants=variants)
    return json.loads(re.search('id="lab-data"[^>]*>(.*?)</script>', page)[1])


def unexplained(picture, coordinates):
    """The share of the coordinates' variance that no linear map of the picture gives."""
    design = np.column_stack([picture, np.ones(len(picture))])
    return np.linalg.lstsq(design, coordinates)[1].sum() / coordinates.var(axis=0).sum() / 200


def test_each_position_of_the_controls_shows_the_fit_with_those_settings():
    data = saved_data(METHODS, [9, 12])
    regs, weights = (choice["names"] for choice in data["choices"])
    assert [choice["names"][choice["start"]] for choice in data["choices"]] == ["0.003", "heat"]
    assert len(data["variants"]) == len(regs) * len(weights) >= 12
    assert "noise 0.05, seed 4" in data["notes"][0]
    for position, variant in data["variants"].items():
        reg, weight = map(int, position.split(","))
        for method, track in zip(METHODS, variant["tracks"], strict=True):
            chosen = {"reg": float(regs[reg]), "weight": weights[weight], "n_neighbors": 12}
            result = embed(PREPARED, replace(method, **chosen))
            frame = data["tracks"][track]["frames"][1]
            picture = np.column_stack([*map(unpacked, frame["coordinates"])])
            assert unexplained(picture, result.coordinates) < 1e-6
            values = [y for marks in frame["spectrum"]["data"][1:] for y in marks["y"]]
            assert len(values) >= (10 if method.method == "lle" else 3)
            np.testing.assert_allclose(values[:3], result.eigenvalues[:3], rtol=1e-4)

    def lpp(variant):
        return data["tracks"][data["variants"][variant]["tracks"][1]]["frames"][1]["coordinates"]

    for heat, binary in zip(lpp("0,0"), lpp("0,1"), strict=True):
        assert np.corrcoef(unpacked(heat), unpacked(binary))[0, 1] > 0.9


def test_methods_without_those_settings_get_no_controls():
    data = saved_data([Settings("isomap")], [9])
    assert (data["choices"], [*data["variants"]]) == ([], [""])


@pytest.mark.parametrize(
    ("rows", "ks", "methods", "regularisations"),
    [
        (2000, 37, ["lle", "lpp"], 6),
        (2000, 37, ["lle", "lpp", "npe", "eigenmaps"], 6),
        (2000, 100, ["lle", "lpp"], 5),
        (5000, 100, ["lle", "lpp"], 0),
    ],
)
def test_settings_give_way_before_the_file_grows_too_large(rows, ks, methods, regularisations):
    small = sweep(PREPARED, [*map(Settings, methods)], [9])
    choices = choices_for(PREPARED, replace(small, rows=np.arange(rows), ks=[*range(ks)]))
    assert len(choices.values.get("reg", ())) == regularisations
    assert bool(choices.notes) == (regularisations < 6)


def test_the_curves_offer_each_score_that_the_data_have_and_mark_good_values_of_k():
    swept = sweep(prepare(builtin("wine"), cache=StageCache()), METHODS, [5, 10, 20])
    figure = other_curves(swept)
    titles = [label["text"] for label in figure["layout"]["annotations"]]
    assert not {"Match with the true shape", "Neighbours kept together"} & {*titles}
    for lle, score in (
        (leading_curve(swept)["data"][0], "visible_recall"),
        (figure["data"][2 * titles.index("Class agreement")], "class_agreement"),
    ):
        assert lle["y"] == [getattr(frame.scores, score) for frame in swept.tracks[0].frames]

    swept.tracks[1].__dict__["good"] = [10]
    marks = leading_curve(swept)["data"][-1]
    visible_recall = swept.tracks[1].frames[1].scores.visible_recall
    assert (marks["name"], marks["x"][-1], marks["y"][-1]) == ("good k", 10, visible_recall)
