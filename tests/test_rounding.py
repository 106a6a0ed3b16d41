"""A direction or column that holds only a file's rounding is null, and nothing else is."""

import numpy as np
import pandas as pd
import pytest
from textbook import assert_same_axes, note_of

from manifold_core import LPP, NPE
from manifold_core.analysis.loadings import loadings
from manifold_core.cache import StageCache
from manifold_core.data.prepare import Preparation
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.rounding import constant_columns


def shares(n=300, seed=0):
    """Six shares of a whole, of which the first two trade against each other."""
    random = np.random.default_rng(seed)
    along = random.uniform(size=n)
    amounts = random.uniform(0.9, 1.1, (n, 6))
    amounts[:, :2] += 4 * np.column_stack([along, 1 - along])
    return amounts / amounts.sum(axis=1, keepdims=True)


def normalised_genes(n=200):
    """Log levels, less the mean of two housekeeping genes. Gene 5 parts the samples."""
    levels = np.random.default_rng(1).normal(8, 0.3, (n, 12))
    levels[:, 5] += np.linspace(0, 9, n)
    return levels - levels[:, :2].mean(axis=1, keepdims=True)


def fit(X, steps=None, method="lpp"):
    return embed(prepare(X, steps or Preparation(), StageCache()), Settings(method))


@pytest.mark.parametrize("method", [LPP, NPE])
@pytest.mark.parametrize("exact", [shares(), normalised_genes()], ids=["shares", "genes"])
@pytest.mark.parametrize(
    "save",
    [lambda X: X.round(4), lambda X: X.round(8), np.float32, np.vectorize("{:.5g}".format)],
    ids=["4 decimals", "8 decimals", "single precision", "5 digits"],
)
def test_a_rounded_file_gives_the_map_of_the_exact_numbers(method, exact, save):
    model, expected = method().fit(save(exact).astype(float)), method().fit(exact)
    assert_same_axes(model.components_.T[:, :1], expected.components_.T[:, :1], 0.05)
    assert f"span {exact.shape[1] - 1} dimensions" in note_of(model, "rank")


@pytest.mark.parametrize("steps", [Preparation(), Preparation(pca=12)])
def test_the_heaviest_feature_is_the_one_that_drives_the_axis(steps):
    assert np.abs(loadings(fit(normalised_genes().round(5), steps))[0]).argmax() == 5


def test_a_new_row_whose_blank_was_filled_lands_in_the_picture():
    X = shares().round(6)
    result, row = fit(X), X[:1].copy()
    row[0, 3] = np.median(X[:, 3])
    assert (np.abs(result.place(row)) < 2 * np.abs(result.coordinates).max(axis=0)).all()


@pytest.mark.parametrize(
    "steps", [Preparation(standardise=True), Preparation(standardise=True, pca=7)]
)
def test_a_total_that_wavers_in_its_last_digit_is_constant(steps):
    X = shares().round(7)
    total = X.sum(axis=1).round(7)
    assert len(np.unique(total)) > 1
    table = pd.DataFrame(np.column_stack([X[:, :5], total]), columns=[*"abcde", "total"])
    assert_same_axes(fit(table, steps).coordinates, fit(table.iloc[:, :5], steps).coordinates)


@pytest.mark.parametrize(
    "column",
    [
        lambda random: 1e-6 * random.normal(size=300),
        lambda random: 1e6 + random.normal(size=300),
        lambda random: random.integers(2, size=300),
        lambda random: 2020 + random.integers(3, size=300),
    ],
    ids=["tiny units", "large offset", "flag", "year"],
)
def test_a_narrow_column_that_was_measured_is_not_constant(column):
    random = np.random.default_rng(0)
    assert not constant_columns(
        np.column_stack([random.normal(size=(300, 3)), column(random)])
    ).any()


@pytest.mark.parametrize("width", [1e-2, 1e-4])
def test_a_thin_direction_that_the_file_resolves_is_kept(width):
    random = np.random.default_rng(0)
    turn = np.linalg.qr(random.normal(size=(4, 4)))[0]
    X = (random.normal(size=(300, 4)) * [1, 1, 1, width] @ turn).round(7)
    assert len(LPP().fit(X).eigenvalues_) == 4
