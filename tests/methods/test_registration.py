"""Anyone's transformer, through the pipeline, recognition, links and the command."""

import pickle
import runpy
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from contract import every_method_with_k
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA, KernelPCA
from sklearn.manifold import Isomap, SpectralEmbedding
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.random_projection import GaussianRandomProjection
from textbook import assert_same_axes

from manifold_core import LPP, register, textbook
from manifold_core.analysis.recognition import Protocol, recognise
from manifold_core.analysis.sweep import sweep
from manifold_core.cache import StageCache
from manifold_core.cli.main import main
from manifold_core.data.builtin import builtin
from manifold_core.errors import LabError, SettingError
from manifold_core.methods import plugins
from manifold_core.methods.registry import METHODS
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.ui.link import read_link, write_link

CHECKOUT = Path(__file__).parents[2]
EXAMPLE = CHECKOUT / "examples" / "orthogonal_lpp.py"
WINE = builtin("wine")

pytestmark = pytest.mark.usefixtures("own_registry")


@pytest.fixture
def wine():
    return prepare(WINE, cache=StageCache())


class WorstLPP(LPP):
    """Keeps the last axes instead of the first."""

    def fit(self, X, y=None):
        every = LPP(self.n_neighbors, np.shape(X)[1]).fit(X)
        super().fit(X, y)
        self.components_ = every.components_[::-1][: self.n_components]
        self.embedding_ = self.transform(X)
        return self


class Renamed(LPP):
    pass


class Broken(TransformerMixin, BaseEstimator):
    def __init__(self, fault="raises"):
        self.fault = fault

    def fit(self, X, y=None):
        if self.fault == "raises":
            raise ZeroDivisionError("no luck")
        return self

    def transform(self, X):
        return {"short": X[1:], "nan": X * np.nan}[self.fault]


class Scribbler(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        assert y is None
        return self

    def transform(self, X):
        X *= 2
        return X


@pytest.mark.parametrize(
    "estimator",
    [KernelPCA(2, kernel="rbf", gamma=0.05), Isomap(n_neighbors=12), WorstLPP(), LPP(ridge=1.0)],
)
def test_it_draws_its_own_picture_even_beside_a_cached_relative(wine, estimator):
    embed(wine, Settings("lpp"))
    register("mine", estimator)
    result = embed(wine, Settings("mine"))
    assert_same_axes(result.coordinates, estimator.fit_transform(wine.X))
    np.testing.assert_allclose(result.place(WINE.X[:5]), result.coordinates[:5], atol=1e-8)


def test_a_key_that_is_registered_again_forgets_its_pictures(wine):
    register("mine", KernelPCA(kernel="rbf"))
    first = Settings("mine")
    embed(wine, first)
    register("mine", KernelPCA(kernel="linear"))
    assert Settings("mine") != first
    assert_same_axes(embed(wine, Settings("mine")).coordinates, PCA(2).fit_transform(wine.X))


def test_a_bad_variant_scores_the_same_alone_and_beside_lpp():
    protocol = Protocol(splits=2, max_dimension=2)
    alone = recognise(WINE, [WorstLPP()], protocol).curves[1]
    good, beside = recognise(WINE, [LPP(), WorstLPP()], protocol).curves[1:]
    np.testing.assert_array_equal(beside.accuracy, alone.accuracy)
    assert (beside.name, beside.dimensions) == ("WorstLPP", [1, 2])
    assert beside.at(2)[0] + 0.2 < good.at(2)[0]


def test_a_subclass_follows_the_shared_settings_that_it_left_alone(wine):
    register("mine", Renamed(ridge=0.5))
    result = embed(wine, Settings("mine", n_neighbors=7, weight="binary", ridge=9.0))
    assert_same_axes(result.coordinates, LPP(7, weight="binary", ridge=0.5).fit_transform(wine.X))
    assert result.graph is not None and result.projection.shape == (2, 13)


def test_own_parameters_are_offered_checked_and_used(wine):
    register("kpca", KernelPCA(kernel="rbf"))
    own = {one.name: one for one in METHODS["kpca"].own}
    assert "poly" in own["kernel"].choices and "precomputed" not in own["kernel"].choices
    assert own["gamma"].allows(None) and own["gamma"].allows(0.5) and not own["gamma"].allows(-1)
    assert not own.keys() & {"n_jobs", "copy_X", "kernel_params", "n_components"}
    result = embed(wine, Settings("kpca", n_components=3, own={"gamma": 0.3}))
    expected = KernelPCA(3, kernel="rbf", gamma=0.3).fit(wine.X)
    assert_same_axes(result.coordinates, expected.transform(wine.X))
    np.testing.assert_allclose(result.eigenvalues, expected.eigenvalues_)
    with pytest.raises(LabError, match="no parameter 'gama'"):
        Settings("kpca", own={"gama": 1})


def test_links_carry_it_and_its_parameters():
    query = {"method": "kpca", "judged": "kpca", "own": "kpca.gamma:0.5,kpca.kernel:poly"}
    assert len(read_link(query)[1]) == 3
    register("kpca", KernelPCA(kernel="rbf"))
    values, notes = read_link(query)
    assert (values["method"], values["judged"], notes) == ("kpca", ("kpca",), [])
    assert "own=kpca.gamma%3A0.5,kpca.kernel%3Apoly" in write_link(values)
    assert read_link({"v": "1", "own": "kpca.n_jobs:64"})[0] == {}


def test_settings_carry_their_method_to_a_process_that_never_registered_it(wine):
    register("mine", KernelPCA(kernel="rbf"))
    settings = Settings("mine")
    del METHODS["mine"]
    sent = pickle.loads(pickle.dumps(settings))
    assert sent == settings
    assert embed(wine, replace(sent, n_components=3)).coordinates.shape == (178, 3)
    assert replace(sent, method="lle").method_info is METHODS["lle"]


def test_a_sweep_varies_its_k(wine):
    register("spectral", SpectralEmbedding(n_neighbors=5))
    (track,) = sweep(wine, [Settings("spectral")], [15, 40]).tracks
    for k, frame in zip([15, 40], track.frames, strict=True):
        expected = embed(wine, Settings.of(SpectralEmbedding(n_neighbors=k))).scores
        assert frame.scores.trustworthiness == pytest.approx(expected.trustworthiness)
    assert len({frame.scores.trustworthiness for frame in track.frames}) == 2


@pytest.mark.parametrize(
    ("fault", "message"),
    [("raises", "ZeroDivisionError: no luck"), ("short", "shape"), ("nan", "not finite")],
)
def test_a_failure_is_a_message_and_spares_the_other_methods(wine, fault, message):
    register("broken", Broken(fault))
    with pytest.raises(LabError, match=message):
        embed(wine, Settings("broken"))
    result = recognise(WINE, ["broken", "pca"], Protocol(splits=1, max_dimension=2))
    assert message in result.problems["Broken"]
    assert [curve.name for curve in result.curves] == ["No reduction", "PCA"]


def test_it_sees_no_labels_and_cannot_change_the_data(wine):
    before = wine.X.copy()
    result = embed(wine, Settings.of(Scribbler()))
    np.testing.assert_array_equal(wine.X, before)
    np.testing.assert_allclose(result.coordinates, 2 * before[:, :2])


def test_one_that_requires_labels_gets_them_and_is_titled_so(wine):
    result = embed(wine, Settings.of(NeighborhoodComponentsAnalysis(2, max_iter=5)))
    expected = NeighborhoodComponentsAnalysis(2, max_iter=5).fit_transform(wine.X, WINE.labels)
    assert_same_axes(result.coordinates, expected)
    assert "uses labels" in result.title


@pytest.mark.parametrize(
    "estimator",
    [GaussianRandomProjection(), make_pipeline(StandardScaler(), GaussianRandomProjection(2))],
)
def test_a_random_method_is_seeded(estimator):
    register("mine", estimator)
    first, second = (embed(prepare(WINE, cache=StageCache()), Settings("mine")) for _ in "12")
    np.testing.assert_array_equal(first.coordinates, second.coordinates)


@pytest.mark.parametrize(
    ("key", "estimator", "message"),
    [
        ("lle", PCA(), "belongs to LLE"),
        ("a,b", PCA(), "cannot be a method's key"),
        ("mine", PCA, "Give an instance"),
        ("mine", object(), "not a scikit-learn style transformer"),
    ],
)
def test_what_cannot_be_registered_says_why(key, estimator, message):
    with pytest.raises(LabError, match=message):
        register(key, estimator)


def test_the_manuals_example_is_orthogonal_lpp(tmp_path):
    manual = (CHECKOUT / "docs" / "own-method.md").read_text(encoding="utf-8")
    assert EXAMPLE.read_text(encoding="utf-8") in manual
    out = tmp_path / "out.csv"
    command = ["--plugin", str(EXAMPLE), "embed", "wine", "-m", "olpp", "-d", "3", "-k", "9"]
    assert main([*command, "-o", str(out)]) == 0
    X, Y = prepare(WINE).X, pd.read_csv(out, usecols=range(3)).to_numpy()
    axes = np.linalg.lstsq(X - X.mean(axis=0), Y - Y.mean(axis=0))[0]
    np.testing.assert_allclose(axes.T @ axes, np.eye(3), atol=1e-8)
    assert_same_axes(Y[:, :1], textbook.lpp(X, 9, 1)[0])


def test_the_manuals_other_example_changes_the_neighbours():
    example = EXAMPLE.with_name("density_lle.py")
    manual = (CHECKOUT / "docs" / "own-method.md").read_text(encoding="utf-8")
    assert example.read_text(encoding="utf-8") in manual
    X = np.random.default_rng(0).normal(size=(90, 3))
    model = runpy.run_path(str(example))["DensityLLE"](n_neighbors=8).fit(X)
    distances = np.linalg.norm(X[:, None] - X, axis=2) + np.diag(np.full(90, np.inf))
    spacing = np.sort(distances)[:, :8].mean(axis=1)
    expected = np.sort(np.argsort(distances / np.sqrt(spacing))[:, :8])
    same = (np.sort(model.graph_.targets.reshape(90, 8)) == expected).all(axis=1)
    assert same.mean() > 0.9
    assert (expected != np.sort(textbook.nearest_neighbours(X, 8))).any(axis=1).mean() > 0.5


def choosing(base, choose):
    class Choosing(base):
        def neighbours(self, point_set, y):
            return self.graph_of(point_set, choose(point_set.points))

    return Choosing(n_neighbors=4)


@every_method_with_k
def test_the_usual_neighbours_given_by_hand_give_the_usual_picture(method):
    X = np.random.default_rng(3).normal(size=(150, 3))
    by_hand = choosing(method, lambda points: textbook.nearest_neighbours(points, 4))
    assert_same_axes(by_hand.fit_transform(X), method(n_neighbors=4).fit_transform(X), 1e-4)


@pytest.mark.parametrize(
    ("chosen", "cause"),
    [
        ([[1], [2]], "a row for each of the 4 points"),
        ([[1.0], [2], [3], [0]], "whole numbers"),
        ([[1], [1], [3], [0]], r"Point 1 has \[1\]"),
        ([[1], [2], [4], [0]], r"Point 2 has \[4\]"),
        ([[1, 1], [0, 2], [0, 1], [0, 1]], r"Point 0 has \[1, 1\]"),
    ],
)
def test_neighbours_that_make_no_graph_are_refused(chosen, cause):
    with pytest.raises(SettingError, match=cause):
        choosing(LPP, lambda points: chosen).fit(np.diag([1.0, 2, 3, 4]))


def test_the_command_sets_own_parameters_and_names_a_plugins_fault(tmp_path, capsys):
    plugin, out = tmp_path / "mine.py", tmp_path / "out.csv"
    plugin.write_text(
        "from sklearn.decomposition import KernelPCA\nfrom manifold_core import register\n"
        "register('kpca', KernelPCA(kernel='rbf'))\n"
    )
    command = ["embed", "wine", "--plugin", str(plugin), "-m", "kpca", "-o", str(out), "--set"]
    assert main([*command, "gama=1"]) == 1
    assert "no parameter 'gama'" in capsys.readouterr().err and not out.exists()
    assert main([*command, "kernel=linear"]) == 0
    Y = pd.read_csv(out, usecols=range(2)).to_numpy()
    assert_same_axes(Y, PCA(2).fit_transform(prepare(WINE).X))
    (tmp_path / "bad.py").write_text("\n1 / 0\n")
    with pytest.raises(LabError, match="at line 2: ZeroDivisionError"):
        plugins.load([str(tmp_path / "bad.py")])
    assert "manifold_lab_plugin_0" not in sys.modules
