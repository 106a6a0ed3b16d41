from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest

from manifold_core import LLE, LPP, Spread
from manifold_core.cache import StageCache
from manifold_core.data.builtin import builtin
from manifold_core.data.prepare import Preparation
from manifold_core.errors import DataError, SettingError
from manifold_core.parameters import PARAMETERS
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.scores.quality import agreement


@pytest.fixture
def roll():
    return prepare(builtin("swiss-roll", 500), cache=StageCache())


def stages_run(prepared, settings):
    before = prepared.cache.computed.copy()
    embed(prepared, settings)
    return set(prepared.cache.computed - before)


@pytest.mark.parametrize(
    ("method", "change", "expected"),
    [
        ("lle", {"n_components": 10}, set()),
        ("lpp", {"n_components": 3}, set()),
        ("lle", {"true_proportions": True}, set()),
        ("lle", {"t_scale": 2.0, "weight": "binary"}, set()),
        ("lle", {"reg": 0.1}, {"weights", "spectrum"}),
        ("lpp", {"weight": "binary"}, {"weights", "spectrum"}),
        ("lpp", {"t_scale": 2.0}, {"weights", "spectrum"}),
        ("lpp", {"ridge": 0.1}, {"spectrum"}),
        ("lle", {"n_neighbors": 30}, {"structure", "weights", "spectrum"}),
    ],
)
def test_a_change_repeats_only_the_stages_after_it(roll, method, change, expected):
    first = Settings(method)
    assert "neighbours" in stages_run(roll, first)
    assert stages_run(roll, replace(first, **change)) == expected
    assert stages_run(roll, first) == set()


@pytest.mark.parametrize("name", ["swiss-roll", "digits", "clusters"])
@pytest.mark.parametrize(("method", "estimator"), [("lle", LLE), ("lpp", LPP)])
def test_the_cache_changes_no_result(name, method, estimator):
    prepared = prepare(builtin(name, 400), cache=StageCache())
    embed(prepared, Settings(method, 30, 3))
    embed(prepared, Settings(method, 9, 1)).estimator.embedding_[:] = 0
    cached = embed(prepared, Settings(method, 9)).coordinates
    np.testing.assert_allclose(cached, estimator(9).fit_transform(prepared.X), atol=1e-6)


def test_the_defaults_unroll_the_default_roll_in_its_true_proportions():
    prepared = prepare(builtin("swiss-roll"))
    result = embed(prepared, Settings(true_proportions=True))
    truth = prepared.dataset.truth
    assert agreement(result.coordinates, truth) > 0.95
    np.testing.assert_allclose(result.coordinates.std(axis=0), truth.std(axis=0), rtol=0.25)


def test_further_rows_go_through_the_same_preparation():
    wine = builtin("wine")
    result = embed(prepare(wine), Settings("lpp", true_proportions=True))
    np.testing.assert_allclose(result.prepared.X.std(axis=0), 1)
    np.testing.assert_allclose(result.place(wine.X[:3]), result.coordinates[:3])


def test_separate_sheets_are_each_compared_with_their_own_truth():
    assert embed(prepare(builtin("clusters")), Settings()).scores.agreement > 0.9


def test_prepare_takes_an_array_or_a_frame_and_owns_it():
    X = builtin("swiss-roll", 300).X.copy()
    expected = np.abs(LLE().fit_transform(X))
    for given in X, pd.DataFrame(X, columns=[*"xyz"], copy=False):
        prepared = prepare(given, Preparation(), StageCache())
        assert not np.shares_memory(prepared.X, X)
        np.testing.assert_allclose(np.abs(embed(prepared, Settings()).coordinates), expected, 1e-5)


def test_a_result_prints_as_a_few_lines():
    result = embed(prepare(builtin("clusters", 300)), Settings("lle", 9))
    first, parameters, eigenvalues, *notes = repr(result).splitlines()
    assert first.startswith("LLE of ") and first.endswith("300 × 3 → 300 × 2")
    assert "n_neighbors=9" in parameters and f"{result.eigenvalues[1]:.3g}" in eigenvalues
    assert notes[0].startswith("  Warning: The graph is in")


@pytest.mark.parametrize(
    ("settings", "title"),
    [
        (Settings("lpp", spread=1), "LPP"),
        (Settings("lle", supervised=True), "LLE"),
        (Settings("npe", supervised=True), "Supervised NPE (uses labels)"),
        (Settings("lda"), "LDA (uses labels)"),
        (Settings("lle", spread=0.5), "LLE + Spread 0.5"),
        (Settings.of(Spread(LLE(), 0.5)), "LLE + Spread 0.5"),
    ],
)
def test_the_title_says_what_shaped_the_picture(settings, title):
    assert settings.title == title


def test_a_mirrored_result_keeps_its_scores(roll):
    result = embed(roll, Settings())
    scores = result.scores
    assert (
        embed(roll, Settings()).flipped(np.array([1, -1])).visible_recall == scores.visible_recall
    )
    assert vars(result.flipped(np.array([-1.0, 1.0])))["scores"] is scores


def test_far_rows_do_not_decide_the_true_proportions():
    clean = builtin("swiss-roll", 800)
    X = np.vstack([clean.X, [[-999, 0, 0], [-999, 5, 5], [3, -999, 1]]])
    settings = Settings(true_proportions=True)
    expected = embed(prepare(clean), settings).coordinates
    spoilt = embed(prepare(X, Preparation()), settings).coordinates[:800]
    np.testing.assert_allclose(np.abs(spoilt), np.abs(expected), atol=1e-4)


def test_settings_has_a_field_for_each_parameter_and_no_other():
    names = {field.name for field in fields(Settings)} - {"method", "own", "_method"}
    assert names == PARAMETERS.keys()


def test_far_rows_are_named_by_the_value_in_the_file_even_when_standardised():
    X = builtin("swiss-roll", 500).X.copy()
    X[:10, 1] = -999
    result = embed(prepare(X, Preparation(standardise=True)), Settings())
    (note,) = [note for note in result.notes if note.kind == "far rows"]
    assert "-999" in note and note.level == "warning"


def test_further_rows_are_matched_by_name():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=[*"abc"])
    result = embed(prepare(table, cache=StageCache()), Settings("lpp"))
    shuffled = table[["c", "a", "b"]].assign(remark="new")
    np.testing.assert_allclose(result.place(shuffled), result.coordinates)
    np.testing.assert_allclose(result.place(table.to_numpy()), result.coordinates)
    with pytest.raises(DataError, match=r"lack 1 column of the fitted data: .?b"):
        result.place(table[["a", "c"]])


@pytest.mark.parametrize("method", ["lle", "eigenmaps", "mlle", "lpp"])
@pytest.mark.parametrize("copies", [1, 3])
def test_one_signal_gives_one_axis(method, copies):
    signal = np.random.default_rng(0).normal(size=(90, 1)) * np.arange(1, copies + 1)
    prepared = prepare(signal, Preparation(), StageCache())
    with pytest.raises(SettingError, match="between 1 and 1, not 2: the data span 1 dimension"):
        embed(prepared, Settings(method))
    axis = embed(prepared, Settings(method, n_components=1)).coordinates[:, 0]
    assert abs(np.corrcoef(axis, signal[:, 0])[0, 1]) > 0.5
