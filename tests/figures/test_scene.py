import numpy as np
import pytest
from scipy.spatial.distance import cdist

from manifold_core.cache import StageCache
from manifold_core.data.builtin import builtin
from manifold_core.data.prepare import Preparation
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.ui.figures import input_view, scene
from manifold_core.ui.figures.colouring import Colouring
from manifold_core.ui.figures.flat import Camera
from manifold_core.ui.figures.spectrum import spectrum_figure
from manifold_core.ui.figures.theme import unpacked

FAR = np.arange(10, 22)


def panels_of(X, method, d=2):
    prepared = prepare(X, Preparation())
    results = {"p": ("P", embed(prepared, Settings(method, n_components=d)))}
    return scene.fitted_panels(prepared, results, range(d), None)


def check_stands_apart(panel, far):
    """The far points are ringed, in the frame and clear of the others, which fill much of it."""
    assert unpacked(panel["far"]["points"]).tolist() == list(far)
    places = Camera(panel).points[:, :2]
    shares = (places - places.min(axis=0)) / np.ptp(places, axis=0)
    others = np.delete(shares, far, axis=0)
    assert cdist(shares[far], others).min() > 0.04
    assert np.ptp(others, axis=0).max() > 0.3
    if "box" not in panel:
        low, high = np.transpose(panel["ranges"])
        assert ((low < places) & (places < high)).all()


@pytest.mark.parametrize(("features", "d"), [(3, 2), (8, 3)])
@pytest.mark.parametrize("method", ["lle", "lpp", "pca"])
def test_coded_rows_are_marked_and_do_not_squeeze_the_others(features, d, method):
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(features, 3)))[0]
    X = builtin("swiss-roll", 400).X @ turn.T
    X[FAR, 0] = -999
    shown, embedded = panels_of(X, method, d)
    check_stands_apart(shown, FAR)
    check_stands_apart(embedded, FAR)
    columns = np.array([unpacked(column) for column in shown["coordinates"]])
    low, high = np.transpose(shown["beyond"]["ranges"])
    assert (low < columns.min(axis=1)).all() and (columns.max(axis=1) < high).all()
    assert shown["beyond"]["text"].startswith("12 far points are drawn at the edge")
    # The coded rows have not taken one of the input's three axes for themselves.
    assert np.delete(columns, FAR, axis=1).var(axis=1).sum() == pytest.approx(
        np.delete(X, FAR, axis=0).var(axis=0).sum(), rel=1e-4
    )


@pytest.mark.parametrize("size", [4, 30])
@pytest.mark.parametrize("method", ["lle", "eigenmaps", "lpp"])
def test_a_rare_class_stands_beside_the_others_and_shapes_the_input(size, method):
    X = np.random.default_rng(0).normal(size=(400, 10))
    X[:size, 9] += 15
    shown, embedded = panels_of(X, method)
    check_stands_apart(shown, range(size))
    check_stands_apart(embedded, range(size))
    assert abs(np.corrcoef(unpacked(shown["coordinates"][0]), X[:, 9])[0, 1]) > 0.99
    assert method == "lpp" or "beyond" not in embedded


def test_a_far_row_that_the_projection_would_hide_goes_to_the_edge():
    X = np.random.default_rng(0).normal(size=(2000, 4)) * [1, 1, 1, 0.01]
    X[7] = 0, 0, 0, 12
    for panel in panels_of(X, "pca"):
        far = unpacked(panel["far"]["points"])
        assert 7 in unpacked(panel["beyond"]["points"])
        assert panel["beyond"]["text"].endswith("1 would lie among the others.")
        check_stands_apart(panel, far)


def test_far_rows_are_drawn_even_where_a_sample_would_miss_them(monkeypatch):
    monkeypatch.setattr(input_view, "MAX_DRAWN", 50)
    X = builtin("s-curve", 700).X.copy()
    X[[3, 4, 5]] += 40
    drawn = scene.drawn_rows(prepare(X, Preparation(), StageCache()))
    assert {3, 4, 5} <= set(drawn) and len(drawn) == 50 and (np.diff(drawn) > 0).all()


def test_a_feature_that_only_a_far_group_has_still_colours_it():
    X = builtin("swiss-roll", 400).X.copy()
    X[FAR] += 200
    marker = np.isin(np.arange(400), FAR) * 5.0
    points = scene.shared_points(prepare(X, Preparation()), np.arange(400), Colouring("g", marker))
    marks = unpacked(points["colour"]["marks"])
    assert marks[FAR].min() > np.delete(marks, FAR).max()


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


def test_far_points_on_the_one_spot_of_the_ordinary_ones_go_to_the_edge():
    Y = -0.25 + [1e-13, 1e-5] * np.random.default_rng(0).uniform(size=(100, 2))
    Y[:4] = [[5, 5], [5, 6], [-0.25 + 1e-12, -0.25], [-0.25, -0.251]]
    beyond = scene.panel("one", "One", Y, ["x", "y"], far=np.arange(100) < 4)["beyond"]
    assert unpacked(beyond["points"]).tolist() == [2, 3]
    assert beyond["text"].startswith("Of 4 far points, 2 are drawn at the edge.")
