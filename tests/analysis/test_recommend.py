import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris, load_wine, make_s_curve, make_swiss_roll
from sklearn.preprocessing import scale
from textbook import worst_r2

from manifold_core import LLE, LPP, assess, recommend, stability
from manifold_core.analysis.sweep import sweep
from manifold_core.analysis.sweep.diagnosis import diagnose
from manifold_core.analysis.sweep.recommend import advise, advise_together
from manifold_core.analysis.sweep.series import after_pca
from manifold_core.analysis.sweep.stability import stability_against_k
from manifold_core.cache import StageCache
from manifold_core.data.builtin import builtin
from manifold_core.data.dataset import Dataset
from manifold_core.methods.registry import METHODS
from manifold_core.pipeline import Settings, embed, prepare


def prepared(data):
    dataset = data if isinstance(data, Dataset) else Dataset("", data, [], [])
    return prepare(dataset, cache=StageCache())


def test_closes_most_of_the_distance_from_the_default_to_the_best_of_a_grid():
    default, best, chosen = [], [], []
    for make, options in [(make_swiss_roll, {"noise": 0.2}), (make_s_curve, {})]:
        X, along = make(1000, random_state=11, **options)
        truth = np.column_stack([along, make(1000, random_state=11)[0][:, 1]])
        grid = {
            (k, reg): worst_r2(LLE(k, reg=reg).fit_transform(X), truth)
            for k in (7, 10, 12, 15, 19, 25)
            for reg in (1e-4, 1e-3, 1e-2)
        }
        default.append(grid[12, 1e-3])
        best.append(max(grid.values()))
        chosen.append(worst_r2(LLE(**recommend(X)).fit_transform(X), truth))
    assert sum(chosen) - sum(default) >= 0.8 * (sum(best) - sum(default)) > 0


def test_a_noisy_s_curve_is_unrolled_and_the_sentence_agrees():
    data = prepared(builtin("s-curve", 1200, noise=0.5))
    advice = advise(data, Settings())
    result = embed(data, advice.settings)
    assert result.scores.agreement > 0.9
    assert result.scores.visible_recall >= embed(data, Settings()).scores.visible_recall
    assert not advice.limit
    swept = sweep(data, [advice.settings], {8, 12, 20, 30, 40, advice.settings.n_neighbors})
    assert diagnose(swept, swept.ks.index(advice.settings.n_neighbors)).fault is None


@pytest.mark.parametrize(("key", "method"), [("lle", LLE), ("lpp", LPP)])
@pytest.mark.parametrize("X", [load_digits().data[:250], scale(load_wine().data)])
def test_the_visible_picture_gets_better_on_real_data(key, method, X):
    chosen, default = method(**recommend(X, key)).fit_transform(X), method().fit_transform(X)
    assert assess(X, chosen).visible_recall >= assess(X, default).visible_recall + 0.02 * (
        method is LLE
    )


def test_settings_that_it_cannot_beat_are_kept():
    data = prepared(load_iris().data)
    first = advise(data, Settings())
    again = advise(data, first.settings)
    assert first.changed
    assert first.after.visible_recall > first.before.visible_recall + 0.05
    assert (again.changed, again.settings, again.after) == (False, first.settings, first.after)


def test_it_does_not_undo_what_spread_has_gained():
    pytest.importorskip("openTSNE")
    data, given = prepared(load_digits().data[:150]), Settings(spread=1.0)
    advice = advise(data, given, [None])
    assert advice.settings.spread == 1
    before, after = (embed(data, one).scores.visible_recall for one in (given, advice.settings))
    assert after >= before


def test_it_rescues_a_map_that_fell_for_a_discrete_feature():
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=(200, 3)) * [9, 6, 1], random.random((200, 2)) < 0.1])
    X[:, 3:] *= 12
    data = prepared(X)
    advice = advise(data, Settings("lpp"))
    assert advice.after.verdict.good and not advice.before.verdict.good
    assert advice.after.visible_recall > advice.before.visible_recall + 0.2


def test_pca_first_is_judged_against_the_data_before_it_and_holds_for_every_panel():
    random = np.random.default_rng(0)
    # Two features carry the data. The small ones draw an axis for themselves in a linear map.
    rare = random.random((120, 20)) < 0.02
    data = prepared(
        np.column_stack([random.normal(size=(120, 2)) * 5, random.normal(size=(120, 60)), rare / 9])
    )
    panels = advise_together(data, [Settings("lle"), Settings("lpp"), Settings("pca")])
    assert len(panels) == 2
    assert panels[0].pca == panels[1].pca is not None
    for one in panels:
        picture = embed(after_pca(data, one.pca), one.settings).coordinates
        assert one.after.visible_recall == assess(data.X, picture).visible_recall
        assert one.after.visible_recall >= one.before.visible_recall


@pytest.mark.parametrize(
    ("name", "method", "words"),
    [("closed-sphere", "lle", "third axis"), ("swiss-roll", "lpp", "free coordinates")],
)
def test_it_says_when_no_setting_helps(name, method, words):
    limit = advise(prepared(builtin(name, 500)), Settings(method)).limit
    assert limit.startswith("The best picture that was found")
    assert words in limit


def test_the_sidebar_and_the_section_give_one_movement():
    data = prepared(builtin("s-curve", noise=0.15))
    advice = advise(data, Settings())
    k = advice.settings.n_neighbors
    (track,) = sweep(data, [advice.settings], [k]).tracks
    (by_k,) = stability_against_k(data, [track.settings], [k, 40])
    assert by_k[k].movement.share == advice.movement.share
    assert advice.good_range[0] < k < advice.good_range[1]


def test_a_picture_of_noise_is_not_called_stable():
    advice = advise(prepared(np.random.default_rng(0).normal(size=(120, 30))), Settings(), [None])
    assert advice.movement.is_fault
    assert advice.limit


def test_sparse_rows_get_the_advice_and_the_stability_of_dense_ones():
    random = np.random.default_rng(0)
    X = random.random((60, 400)) * (random.random((60, 400)) < 0.05)
    assert recommend(sparse.csr_array(X)) == recommend(X)
    assert stability(sparse.csr_matrix(X), LLE()).overall == pytest.approx(
        stability(X, LLE()).overall
    )


@pytest.mark.parametrize("key", ["lle", "lpp", "eigenmaps", "npe", "isomap", "mlle"])
@pytest.mark.parametrize("rows", [9, 24])
def test_the_parameters_fit_the_methods_estimator(key, rows):
    X = np.random.default_rng(0).normal(size=(rows, 4))
    parameters = recommend(X, key, n_components=3)
    assert METHODS[key].estimator(**parameters).fit_transform(X).shape == (rows, 3)
    assert parameters["n_neighbors"] < rows


def test_distances_get_the_advice_of_their_points():
    X = scale(load_wine().data)[::3]
    from_distances = recommend(cdist(X, X), "eigenmaps", metric="precomputed")
    assert from_distances == {**recommend(X, "eigenmaps"), "metric": "precomputed"}
