"""Every row of the table does what it says, scikit-learn's references included."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import config_context, manifold
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from textbook import assert_same_axes, noted, roll

from manifold_core.cache import StageCache
from manifold_core.data.dataset import Dataset
from manifold_core.errors import LabError
from manifold_core.methods.registry import METHODS
from manifold_core.parameters import PARAMETERS
from manifold_core.pipeline import Settings, embed, prepare

every_key = pytest.mark.parametrize("key", METHODS)
X, TRUTH = roll(120)
LABELS = np.argsort(np.argsort(TRUTH[:, 0])) // 30


def prepared(rows=X, labels=LABELS):
    return prepare(Dataset("test", rows, [], [], labels), cache=StageCache())


@every_key
def test_what_the_table_says_is_true(key):
    method, data = METHODS[key], prepared()
    result = embed(data, Settings(key))
    model = result.estimator
    assert result.coordinates.shape == (120, 2)
    assert hasattr(model, "components_") == method.linear
    if method.places_new:
        np.testing.assert_allclose(result.place(X), result.coordinates, atol=1e-8)
    else:
        with pytest.raises(LabError, match="cannot place rows"):
            result.place(X)
    if "n_neighbors" in method.parameters:
        assert model.graph_.n == 120
    if result.eigenvalues is not None:
        assert (np.diff(result.eigenvalues) * (-1 if method.descending else 1) >= 0).all()
    before = data.cache.computed.copy()
    embed(data, Settings(key)).estimator.embedding_[:] = 0
    again = embed(data, Settings(key, n_components=1 if method.nested else 2)).coordinates
    np.testing.assert_allclose(again[:, 0], result.coordinates[:, 0], atol=1e-9)
    assert data.cache.computed == before


@every_key
def test_every_disabled_control_has_its_own_reason(key):
    disabled = {
        name
        for name, parameter in PARAMETERS.items()
        if not (parameter.specialised or METHODS[key].reads(name))
    }
    assert disabled <= METHODS[key].ignores.keys()


# How many axes Kernel LPP's features span is known only from the fit, whose error then says so.
@pytest.mark.parametrize("key", [key for key in METHODS if key != "klpp"])
@pytest.mark.parametrize("features", [4, 50])
def test_the_highest_dimension_is_accepted_and_the_next_is_not(key, features):
    method = METHODS[key]
    data = prepared(np.random.default_rng(0).normal(size=(30, features)), np.arange(30) % 3)
    highest = method.max_axes(data.point_set(), data.dataset.labels)
    settings = Settings(key, max(8, method.min_k(highest)), highest)
    assert np.isfinite(embed(data, settings).coordinates).all()
    with pytest.raises(LabError, match=f"between 1 and {highest}, not"):
        embed(data, replace(settings, n_components=highest + 1))


@pytest.mark.parametrize("key", ["hlle", "ltsa"])
def test_a_k_below_the_smallest_is_refused(key):
    smallest = METHODS[key].min_k(2)
    with pytest.raises(LabError, match=f"at least {smallest}"):
        embed(prepared(), Settings(key, smallest - 1))


def local(variant):
    return manifold.LocallyLinearEmbedding(n_neighbors=12, method=variant, random_state=0)


@pytest.mark.parametrize(
    ("key", "library"),
    [
        ("pca", PCA(2)),
        ("lda", LinearDiscriminantAnalysis(n_components=2)),
        ("mds", manifold.ClassicalMDS()),
        ("isomap", manifold.Isomap(n_neighbors=12)),
        ("hlle", local("hessian")),
        ("ltsa", local("ltsa")),
    ],
)
def test_a_reference_draws_what_scikit_learn_draws(key, library):
    assert_same_axes(embed(prepared(), Settings(key)).coordinates, library.fit_transform(X, LABELS))


@every_key
def test_repeated_rows_change_no_picture(key):
    thrice = embed(prepared(np.tile(X, (3, 1)), np.tile(LABELS, 3)), Settings(key)).coordinates
    once = np.tile(embed(prepared(), Settings(key)).coordinates, (3, 1))
    assert_same_axes(thrice / thrice.std(), once / once.std())


@pytest.mark.parametrize("key", ["mds", "isomap", "hlle", "ltsa", "tsne"])
def test_a_slow_reference_is_refused_before_any_search(key):
    data = prepared(roll(20_001)[0], None)
    with pytest.raises(LabError, match="too slow"):
        embed(data, Settings(key))
    assert "neighbours" not in data.cache.computed


@pytest.mark.parametrize(
    ("labels", "message"),
    [(None, "needs class labels"), (LABELS * 0, "two classes"), (X[:, 0], "share a label")],
)
def test_lda_says_what_its_labels_lack(labels, message):
    with pytest.raises(LabError, match=message):
        embed(prepared(labels=labels), Settings("lda"))


def test_a_failure_in_the_library_becomes_a_sentence():
    # No point has the far one for a neighbour, so its row of LTSA's matrix is zero.
    with pytest.raises(LabError, match=r"LTSA found no solution.*larger k"):
        embed(prepared(np.vstack([roll(300)[0], [99, 99, 99]]), None), Settings("ltsa"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("key", ["isomap", "hlle"])
def test_pieces_are_noted(key):
    assert noted(
        embed(prepared(np.vstack([X[:60], X[60:] + 500])), Settings(key)).estimator, "2 pieces"
    )


@pytest.mark.parametrize("key", ["lpp", "npe", "lda"])
def test_other_labels_on_the_same_rows_are_not_served_from_the_cache(key):
    first, settings = prepared(), Settings(key, supervised=True)
    second = prepare(replace(first.dataset, labels=np.arange(120) % 4), cache=first.cache)
    embed(first, settings)
    expected = embed(prepared(labels=np.arange(120) % 4), settings).coordinates
    np.testing.assert_allclose(embed(second, settings).coordinates, expected)


@pytest.mark.parametrize(
    ("key", "change", "expected"),
    [
        ("eigenmaps", {"t_scale": 2.0}, {"weights", "spectrum"}),
        ("npe", {"reg": 0.1}, {"weights", "spectrum"}),
        ("npe", {"ridge": 0.1}, {"spectrum"}),
        ("npe", {"supervised": True}, {"class graph", "weights", "spectrum"}),
        ("spp", {"ridge": 0.1}, {"spectrum"}),
        ("spp", {"n_neighbors": 5}, set()),
    ],
)
def test_a_change_repeats_only_the_stages_after_it(key, change, expected):
    data = prepared()
    embed(data, Settings(key))
    before = data.cache.computed.copy()
    embed(data, Settings(key, **change))
    assert set(data.cache.computed - before) == expected


@pytest.mark.parametrize("key", ["lle", "eigenmaps", "mds", "isomap"])
def test_a_table_of_distances_gives_the_picture_and_scores_of_its_points(key):
    table = Dataset("test", cdist(X, X), [], [], distances=True)
    result, expected = (embed(one, Settings(key)) for one in (prepare(table), prepared()))
    assert_same_axes(result.coordinates, expected.coordinates, 1e-5)
    assert result.scores.trustworthiness == pytest.approx(expected.scores.trustworthiness)
    if METHODS[key].places_new:
        new = X[:4] + 0.1
        placed = np.vstack([result.coordinates, result.place(cdist(new, X))])
        assert_same_axes(placed, np.vstack([expected.coordinates, expected.place(new)]), 1e-5)


def test_distances_serve_t_sne_but_no_linear_map():
    table = prepare(Dataset("test", cdist(X, X), [], [], distances=True))
    assert embed(table, Settings("tsne")).scores.trustworthiness > 0.9
    for key in "lpp", "pca":
        with pytest.raises(LabError, match="needs features"):
            embed(table, Settings(key))


@pytest.mark.parametrize("key", ["lle", "lpp", "pca", "isomap"])
def test_under_the_cosine_distance_the_length_of_a_row_changes_nothing(key):
    rows = np.random.default_rng(0).random((120, 5))
    lengths = np.random.default_rng(1).uniform(0.5, 2, (120, 1))
    plain, stretched = (
        embed(prepared(one), Settings(key, metric="cosine")) for one in (rows, rows * lengths)
    )
    assert_same_axes(stretched.coordinates, plain.coordinates)
    assert stretched.scores.recall == pytest.approx(plain.scores.recall)
    np.testing.assert_allclose(plain.place(3 * (rows + 0.1)), plain.place(rows + 0.1), atol=1e-6)


@pytest.mark.parametrize("key", [key for key in METHODS if METHODS[key].places_new])
def test_asking_scikit_learn_for_data_frames_changes_no_place(key):
    expected = embed(prepared(), Settings(key)).place(X[:5] + 0.1)
    with config_context(transform_output="pandas"):
        placed = embed(prepared(), Settings(key)).place(X[:5] + 0.1)
    assert isinstance(placed, np.ndarray)
    np.testing.assert_allclose(np.abs(placed), np.abs(expected), atol=1e-8)
