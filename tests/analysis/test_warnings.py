from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs

from manifold_core.analysis.recognition.held_out import held_out
from manifold_core.analysis.sweep import sweep
from manifold_core.analysis.sweep.series import after_pca
from manifold_core.analysis.sweep.warnings import warnings_about
from manifold_core.cache import StageCache
from manifold_core.data.builtin import builtin
from manifold_core.data.dataset import Dataset
from manifold_core.pipeline import Settings, embed, prepare

SUPERVISED = [Settings("lpp", supervised=True), Settings("npe", supervised=True), Settings("lda")]


def fit(data, settings, labels=None):
    if not isinstance(data, Dataset):
        data = Dataset("", data, [f"f{i}" for i in range(data.shape[1])], [], labels)
    return embed(prepare(data, cache=StageCache()), settings)


def remedied(result, remedy):
    return embed(after_pca(result.prepared, remedy.pca), replace(result.settings, **remedy.changes))


@pytest.mark.parametrize("name", ["swiss-roll", "helix", "clusters", "turning-shape"])
@pytest.mark.parametrize("method", ["lle", "lpp"])
def test_the_textbook_examples_get_no_warning(name, method):
    found = warnings_about(
        fit(builtin(name, 2000 if name != "turning-shape" else 600), Settings(method))
    )
    assert [one.note for one in found if one.note.level == "warning"] == []


def test_spikes_are_laid_to_clusters_and_spread_opens_them():
    pytest.importorskip("openTSNE")
    result = fit(load_digits().data[:600], Settings("eigenmaps"))
    (finding,) = warnings_about(result)
    assert (finding.note.kind, finding.note.level) == ("collapse", "warning")
    assert f"{len(finding.rows) / 600:.0%} of the points lie in piles" in finding.note
    assert finding.remedies[0].label == "Spread"
    assert warnings_about(remedied(result, finding.remedies[0])) == []


def test_dots_are_laid_to_the_discrete_feature_and_a_ridge_removes_them():
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=(400, 3)) * [9, 6, 1], random.random((400, 2)) < 0.2])
    result = fit(X * [1, 1, 1, 15, 15], Settings("lpp"))
    *named, finding = warnings_about(result)
    assert any('"f3"' in one.note or '"f4"' in one.note for one in named)
    (ridge,) = (one for one in finding.remedies if "ridge" in one.changes)
    assert remedied(result, ridge).scores.verdict.good


@pytest.mark.parametrize(("reg", "amount"), [(1e-7, "little"), (0.01, "much")])
def test_a_lost_sheet_is_laid_to_the_regularisation(reg, amount):
    result = fit(builtin("swiss-roll", 1500), Settings(reg=reg))
    (finding,) = warnings_about(result)
    assert f"too {amount} regularisation" in finding.note
    assert all(remedied(result, one).scores.agreement > 0.8 for one in finding.remedies)
    (untried,) = warnings_about(result, trying=False)
    assert "regularisation" not in untried.note
    assert [one.changes for one in untried.remedies] == [{"reg": 1e-3}]


def test_lpp_on_the_roll_is_told_to_lose_a_direction_and_not_to_stack_folds():
    (finding,) = warnings_about(fit(builtin("swiss-roll"), Settings("lpp")))
    assert finding.note.level == "remark"
    assert "loses a direction of the data" in finding.note


def test_a_bad_k_is_offered_one_that_sensitivity_calls_good():
    result = fit(builtin("swiss-roll"), Settings(n_neighbors=5))
    (finding,) = warnings_about(result)
    (k,) = (one.changes["n_neighbors"] for one in finding.remedies if one.label.startswith("Use k"))
    assert sweep(result.prepared, ["lle"], [k - 1, k, k + 1]).tracks[0].good == [k - 1, k, k + 1]


def test_a_remedy_that_leaves_clustered_cells_collapsed_is_not_offered():
    result = fit(builtin("cells", 1000), Settings())
    (finding,) = warnings_about(result)
    assert finding.note.kind == "collapse"
    assert embed(after_pca(result.prepared, 20), Settings()).scores.verdict.fault
    assert "PCA first" not in [one.label for one in finding.remedies]


def test_a_picture_without_a_fault_that_pca_beats_says_so():
    result = fit(builtin("wine"), Settings(n_neighbors=8))
    (finding,) = warnings_about(result)
    assert result.scores.verdict.good
    assert (finding.note.kind, finding.note.level) == ("pca", "remark")


def test_a_wide_table_under_lpp_is_offered_pca_first():
    X = np.random.default_rng(0).normal(size=(40, 300)) * np.r_[40, 30, np.ones(298)]
    result = fit(X, Settings("lpp"))
    (remedy,) = (one for found in warnings_about(result) for one in found.remedies if one.pca)
    assert remedy.label == "PCA first"
    assert "wide" not in [note.kind for note in remedied(result, remedy).notes]


@pytest.mark.parametrize("settings", SUPERVISED[:2], ids=lambda one: one.method)
def test_shuffled_labels_on_a_wide_table_are_exposed(settings):
    X, y = np.random.default_rng(0).normal(size=(60, 300)), np.arange(60) % 3
    result = fit(X, settings, y)
    found = held_out(result.prepared, settings)
    assert found.in_picture > 0.95
    assert found.held_out < found.chance + 0.2
    (finding,) = warnings_about(result)
    assert finding.note.level == "warning"
    assert f"{found.held_out:.0%} land among their own class" in finding.note


def test_copies_of_rows_do_not_leak_into_the_held_out_part():
    X, y = np.random.default_rng(0).normal(size=(60, 50)), np.arange(60) % 3
    result = fit(np.tile(X, (3, 1)), Settings("lda"), np.tile(y, 3))
    assert held_out(result.prepared, result.settings).misleads


@pytest.mark.parametrize("settings", SUPERVISED, ids=lambda one: one.method)
def test_real_classes_get_their_figure_and_no_warning(settings):
    X, y = make_blobs(90, 5, centers=3, random_state=1)
    (finding,) = warnings_about(fit(X, settings, y))
    assert finding.note.level == "remark"
    assert "Of held-out rows, 100% land" in finding.note
