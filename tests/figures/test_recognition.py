from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manifold_core import load
from manifold_core.analysis.recognition import Entry, Protocol, recognise, vary
from manifold_core.data.builtin import builtin
from manifold_core.pipeline import Settings
from manifold_core.ui.figures.recognition import (
    confusion_figure,
    curves_figure,
    heat_figure,
    is_cube,
    map_figure,
    mistakes_html,
    shortened_names,
)

WINE = builtin("wine")


@pytest.mark.parametrize("splits", [1, 3])
@pytest.mark.parametrize("score", ["accuracy", "kappa"])
def test_curves_draw_the_mean_in_a_band_of_one_deviation(splits, score):
    result = recognise(WINE, [Settings("lda")], Protocol(splits))
    _, plain, band, line = go.Figure(curves_figure(result, score, zoomed=True)).data
    values = getattr(result.curves[1], score)
    assert (plain.name, line.name, line.x) == ("No reduction", "LDA (uses labels)", (1, 2))
    np.testing.assert_allclose(plain.y, getattr(result.curves[0], score).mean())
    np.testing.assert_allclose(line.y, values.mean(axis=0))
    spread = values.std(axis=0, ddof=1) if splits > 1 else 0
    np.testing.assert_allclose(band.y[:2], values.mean(axis=0) + spread)


def test_confusions_add_up_and_users_text_stays_text():
    names = np.array(["", "<b>a</b>", "%{x}", "c"], dtype=object)
    data = replace(WINE, labels=names[WINE.labels], sample_names=['"><i>'] * 178)
    result = recognise(data, [Settings("pca")], Protocol(2, max_dimension=1))
    curve = result.curves[1]
    figure = go.Figure(confusion_figure(result, curve, 1))
    drawn = sum(np.nan_to_num(np.array(trace.z, dtype=float)) for trace in figure.data)
    np.testing.assert_array_equal(drawn, result.confusion(curve, 1))
    words = str([figure.layout.xaxis.ticktext, *(trace.hovertext for trace in figure.data)])
    assert "<b>" not in words
    assert "%{" not in words
    for images in None, np.arange(12).reshape(3, 4):
        listing = mistakes_html(replace(data, images=images), result.mistakes(curve, 1))
        assert "&lt;b&gt;a" in listing
        assert "<i>" not in listing


@pytest.mark.parametrize(
    ("names", "telling"),
    [
        (["CD4+/CD45RA+/CD25- Naive T", "CD4+/CD45RA+/CD25- Memory T", "B"], ["Naive", "Mem", "B"]),
        ([f"Adenocarcinoma of the lung, stage {n}" for n in "123"], [" 1", " 2", " 3"]),
        ([f"Patient group {x} treated at the clinic in year 2020" for x in "XYZ"], "XYZ"),
    ],
)
def test_long_class_names_keep_what_tells_them_apart(names, telling):
    data = replace(WINE, labels=np.array(names, dtype=object)[WINE.labels - 1])
    result = recognise(data, [Settings("pca")], Protocol(1, max_dimension=1))
    ticks = confusion_figure(result, result.curves[1], 1)["layout"]["yaxis"]["ticktext"]
    shown = dict(zip(result.classes, ticks, strict=True))
    for name, part in zip(names, telling, strict=True):
        assert part in shown[name]
        assert shown[name][:4] == name[:4]
        assert len(shown[name]) <= 22


@given(st.lists(st.lists(st.sampled_from(["a" * 15, "b", "…"])).map("".join), unique=True))
def test_different_classes_never_share_a_short_name(names):
    assert len(set(shortened_names(names))) == len(names)


def test_a_setting_that_may_be_none_is_evenly_spaced_and_a_method_without_it_is_level():
    result = recognise(WINE, ["lpp"], Protocol(2, max_dimension=2))
    variations = vary(WINE, result, {"pca": [None, 8, 3]})
    figure = go.Figure(curves_figure(result, "accuracy", True, variations))
    _, level, _, line = figure.data
    assert figure.layout.xaxis.ticktext == ("3", "8", "none")
    np.testing.assert_allclose(line.y, variations[1].scores["accuracy"].mean(axis=0)[::-1])
    assert (level.x, level.y) == ((0, 2), (result.curves[0].at()[0],) * 2)


def test_a_heat_map_has_the_first_setting_across_and_leaves_failed_fits_empty():
    result = recognise(WINE, [Entry("hlle", d=1)], Protocol(2))
    variation = vary(WINE, result, {"k": [1, 12, 20], "pca": [3, 6]})[1]
    (cells,) = go.Figure(heat_figure(variation, "kappa")).data
    assert [row[0] for row in cells.z] == [None, None]
    assert cells.z[0][2] == variation.scores["kappa"][:, 2, 0].mean()


def test_a_cubes_map_puts_every_answer_on_its_pixel(tmp_path):
    random, truth = np.random.default_rng(0), 1 + np.arange(63).reshape(7, 9) % 3
    truth[0, 0] = 4
    np.savez(tmp_path / "c.npz", cube=random.normal(size=(7, 9, 6)) + truth[..., None], gt=truth)
    cube = load(tmp_path / "c.npz")
    result = recognise(cube, ["pca"], Protocol(2, min_class=2))
    curve, split = result.curves[1], result.splits[0]
    true, given = (
        np.array(map_figure(cube, result, one)["data"][0]["z"], float) for one in (None, curve)
    )
    np.testing.assert_array_equal(true, np.where(truth < 4, truth - 1, np.nan))
    np.testing.assert_array_equal(given.ravel()[split.test], curve.answers()[0])
    np.testing.assert_array_equal(given.ravel()[split.train], true.ravel()[split.train])
    assert (given != true).sum() > 1
    assert is_cube(cube)
    assert not is_cube(WINE)
