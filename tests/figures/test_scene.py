import numpy as np
import pytest

from manifold_core.data.builtin import builtin
from manifold_core.data.prepare import Preparation
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.ui.figures import scene
from manifold_core.ui.figures.colouring import Colouring
from manifold_core.ui.figures.spectrum import spectrum_figure
from manifold_core.ui.figures.theme import unpacked

# More than the one in a hundred that the ranges would spare unasked.
FAR = np.arange(10, 22)


@pytest.mark.parametrize("features", [3, 8])
@pytest.mark.parametrize("method", ["lle", "lpp", "pca"])
def test_a_far_group_is_marked_and_does_not_squeeze_the_others(features, method):
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(features, 3)))[0]
    X = builtin("swiss-roll", 400).X @ turn.T
    X[FAR, 0] = -999
    prepared = prepare(X, Preparation())
    drawn, result = scene.drawn_rows(prepared), embed(prepared, Settings(method))
    shown = scene.input_panel(prepared, drawn, [result])
    for panel in shown, scene.embedding_panel("p", "P", result, drawn, [0, 1]):
        others = np.delete([unpacked(column) for column in panel["coordinates"]], FAR, axis=1)
        assert (np.ptp(others, axis=1) > 0.9 * np.diff(panel["ranges"])[:, 0]).all()
        assert unpacked(panel["far"]["points"]).tolist() == FAR.tolist()
    columns = np.array([unpacked(column) for column in shown["coordinates"]])
    low, high = np.transpose(shown["beyond"]["ranges"])
    assert (low < columns.min(axis=1)).all() and (columns.max(axis=1) < high).all()
    assert shown["beyond"]["text"].startswith("12 far points are out of view")
    # The far rows have not taken one of the input's three axes for themselves.
    assert np.delete(columns, FAR, axis=1).var(axis=1).sum() == pytest.approx(
        np.delete(X, FAR, axis=0).var(axis=0).sum(), rel=1e-4
    )


def test_a_far_group_does_not_take_over_the_colour_scale():
    X = builtin("swiss-roll", 400).X.copy()
    X[FAR, 0] = -999
    prepared, others = prepare(X, Preparation()), np.delete(X[:, 0], FAR)
    points = scene.shared_points(prepared, np.arange(400), Colouring("x", X[:, 0]))
    scale = points["colour"]["key"][0]["marker"]
    assert (scale["cmin"], scale["cmax"]) == (others.min(), others.max())


@pytest.mark.parametrize("offset", [0, 1e9])
def test_clean_points_are_all_in_view_and_keep_their_precision(offset):
    points = np.random.default_rng(0).random((200, 2)) + offset
    panel = scene.panel("p", "P", points, ["a", "b"])
    assert "far" not in panel and "beyond" not in panel
    sent = np.transpose([unpacked(column) for column in panel["coordinates"]])
    assert np.abs(sent - points).max() < 1e-6


def test_equal_points_far_from_the_origin_still_get_a_range():
    panel = scene.panel("p", "P", np.full((20, 2), 1e18), ["a", "b"])
    assert (np.diff(panel["ranges"]) > 0).all()


def test_the_input_names_the_features_that_were_kept():
    X = np.random.default_rng(0).normal(size=(50, 5)) * [1, 9, 1, 1, 5]
    prepared = prepare(X, Preparation(most_variable=2))
    names = prepared.dataset.feature_names
    assert scene.input_view(prepared).names == [names[1], names[4]]


@pytest.mark.parametrize(
    ("settings", "name", "title"),
    [
        (Settings("lle", 9), None, "Spectrum of LLE, k=9"),
        (Settings("lle", 9), "LLE, k=9", "Spectrum of LLE, k=9"),
        (Settings("lle", 9), "LLE, reg=0.1", "Spectrum of LLE, reg=0.1, k=9"),
        (Settings("lpp", radius=6.0), None, "Spectrum of LPP, radius=6"),
        (Settings("lpp"), "<b>", "Spectrum of &lt;b&gt;, k=12"),
    ],
)
def test_a_spectrum_says_which_panel_and_graph_it_belongs_to(settings, name, title):
    result = embed(prepare(builtin("swiss-roll", 200)), settings)
    assert spectrum_figure(result, name)["layout"]["title"]["text"] == title
