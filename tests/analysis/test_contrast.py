from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from manifold_core.analysis.contrast import contrast
from manifold_core.analysis.lookup import matching, nearest_rows
from manifold_core.data.dataset import Dataset, Features
from manifold_core.errors import SettingError
from manifold_core.ui.figures.distributions import histograms
from manifold_core.ui.figures.images import mean_images

COUNTS = np.random.default_rng(0).poisson(0.7, (300, 500)).astype(float)
CHOSEN = np.arange(40, 300, 3)


def data(X, **more):
    names = [f"g{column}" for column in range(X.shape[1])]
    return Dataset("t", X, names, list(map(str, range(len(X)))), **more)


def by_formula(own, others):
    variance = (np.nanvar(own, axis=0, ddof=1) + np.nanvar(others, axis=0, ddof=1)) / 2
    return (np.nanmean(own, axis=0) - np.nanmean(others, axis=0)) / np.sqrt(variance)


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("store", [None, np.float32, sparse.csr_array])
def test_effect_sizes_follow_the_formula_however_the_genes_are_stored(store, log):
    dataset = data(COUNTS.copy())
    if store:
        genes = Features(dataset.feature_names, store(COUNTS))
        dataset = replace(data(COUNTS[:, :3] - 9), all_features=genes)
    found = contrast(dataset, CHOSEN, log=log)
    values = np.log1p(COUNTS) if log else COUNTS
    expected = by_formula(values[CHOSEN], np.delete(values, CHOSEN, axis=0))
    np.testing.assert_allclose(found.effects, expected, atol=1e-10)
    np.testing.assert_allclose(found.values(7)[0], values[CHOSEN, 7])
    np.testing.assert_allclose(expected[found.strongest(5, -1)], np.sort(expected)[:5])
    np.testing.assert_allclose(found.table()["Effect size"], np.sort(expected)[::-1], atol=1e-10)


def test_units_and_offsets_do_not_matter_and_the_data_are_left_alone():
    moved = COUNTS * np.logspace(-3, 3, 500) + 1e6
    before = moved.copy()
    expected = contrast(data(COUNTS), CHOSEN).effects
    np.testing.assert_allclose(contrast(data(moved), CHOSEN).effects, expected, atol=1e-6)
    np.testing.assert_array_equal(moved, before)


def test_a_row_in_both_groups_counts_only_in_the_selection():
    found = contrast(data(COUNTS), np.arange(50), np.arange(30, 100))
    np.testing.assert_allclose(found.effects, by_formula(COUNTS[:50], COUNTS[50:100]), atol=1e-10)
    with pytest.raises(SettingError, match="No rows are left"):
        contrast(data(COUNTS), np.arange(300))


def test_filled_blanks_do_not_count():
    blank = np.random.default_rng(1).random(COUNTS.shape) < 0.3
    blank[CHOSEN, 0] = True
    found = contrast(data(np.where(blank, 99.0, COUNTS), filled=blank), CHOSEN)
    known = np.where(blank, np.nan, COUNTS)[:, 1:]
    expected = by_formula(known[CHOSEN], np.delete(known, CHOSEN, axis=0))
    np.testing.assert_allclose(found.effects, [0, *expected], atol=1e-9)
    assert max(map(np.max, found.values(1))) < 99


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_a_constant_is_never_listed_and_a_perfect_marker_comes_first(store):
    X = np.column_stack([np.full(300, 0.1), COUNTS[:, 0], np.zeros(300)])
    X[CHOSEN, 1:] += [5, 0.3]
    found = contrast(data(X, all_features=Features([*"abc"], store(X))), CHOSEN)
    assert found.strongest(8, 1).tolist() == [2, 1] and found.strongest(8, -1).tolist() == []
    assert found.effects[0] == 0 and found.effects[2] == np.inf


def test_a_value_too_small_to_square_makes_no_marker():
    X = np.zeros((300, 1))
    X[CHOSEN[3]] = 1e-200
    assert contrast(data(X), CHOSEN).effects.tolist() == [0]


def test_an_outlier_does_not_flatten_the_distributions():
    values = np.append(np.linspace(0, 1, 400), 1e6)
    shares, low, high = histograms([values, values[:200]])
    assert 0 <= low < high <= 1 and shares[0].max() < 0.1
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_mean_images_are_upright_and_on_one_scale():
    by_columns = np.arange(4).reshape(2, 2).T
    dark, bright = mean_images(np.array([[0, 1, 2, 3], [2, 3, 4, 5.0]]), by_columns)
    assert dark.tolist() == [[0, 102], [51, 153]] and bright.tolist() == [[102, 204], [153, 255]]


def test_a_search_puts_the_equal_name_first_then_those_that_begin_with_it():
    names = ["xCD4", "CD40LG", "CD44", "LYZ", "CD4", "cd4"]
    assert [names[at] for at in matching(names, " cd4")] == ["cd4", "CD4", "CD44", "CD40LG", "xCD4"]
    assert matching(names, ".*") == []


def test_nearest_rows_follow_the_metric_and_never_hold_the_row_itself():
    X = np.array([[1, 0], [1, 0], [9, 0.1], [1, 1.0]])
    assert nearest_rows(X, 1, 10).tolist() == [0, 3, 2]
    assert nearest_rows(X, 1, 2, "cosine").tolist() == [0, 2]
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    assert nearest_rows(distances, 1, 10, "precomputed").tolist() == [0, 3, 2]
