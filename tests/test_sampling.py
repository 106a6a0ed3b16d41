import numpy as np
import pytest
from textbook import noted, roll

from manifold_core import LLE, LaplacianEigenmaps
from manifold_core.analysis.sweep import sweep
from manifold_core.cache import StageCache
from manifold_core.data.builtin import builtin
from manifold_core.graph.point_set import PointSet
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.runtime import cost
from manifold_core.runtime.cost import CostEstimate
from manifold_core.ui.figures.sweep.frames import scrubber


@pytest.mark.parametrize("method", [LLE, LaplacianEigenmaps])
def test_a_sample_is_fitted_and_every_row_is_placed_in_order(method):
    X = roll(900)[0][[*range(900), 3, 4, 5]]
    model = method(sample=400).fit(X)
    rows = model.distinct_.rows
    np.testing.assert_allclose(model.embedding_, method().fit(X[rows]).transform(X), atol=1e-9)
    np.testing.assert_allclose(model.transform(X), model.embedding_, atol=1e-9)
    assert (len(rows), model.weights_.shape, model.pieces_.shape) == (400, (903, 903), (903,))
    assert noted(model, "sample of 400 of the 900")


def estimate(X):
    return CostEstimate(*X.shape, PointSet(X).dimension, 12, free=True)


def test_only_a_fit_that_is_out_of_reach_is_sampled_unasked(monkeypatch):
    sheet = estimate(roll(100_000)[0])
    assert not sheet.too_large
    assert sheet.cost(1_000_000).seconds < cost.LONG_SECONDS
    solid = estimate(np.random.default_rng(0).normal(size=(70_000, 20)))
    assert solid.too_large
    assert 10_000 <= solid.sample <= 20_000

    monkeypatch.setattr(cost, "LONG_SECONDS", 0.01)
    X, _ = roll(6000)
    assert noted(LLE().fit(X), "sample of 5,000")
    assert not noted(LLE(sample=0).fit(X), "sample")
    assert "sample of 5,000" in embed(prepare(builtin("s-curve", 6000)), Settings()).notes[-1]


@pytest.mark.parametrize("method", ["lle", "lpp", "npe", "pca", "lda", "isomap"])
def test_a_sampled_result_has_scores_and_all_rows(method):
    prepared = prepare(builtin("digits"), cache=StageCache(), sample=300)
    supervised = method in ("lpp", "npe")
    result = embed(prepared, Settings(method, supervised=supervised, true_proportions=True))
    np.testing.assert_allclose(result.coordinates, result.place(prepared.X), atol=1e-6)
    assert result.scores.trustworthiness > 0.7
    assert np.isfinite(result.local_error).sum() == 300


def test_a_method_that_cannot_place_rows_refuses_a_sample():
    with pytest.raises(ValueError, match="cannot place"):
        embed(prepare(builtin("wine"), sample=100), Settings("mds"))


def test_a_sweep_of_a_sample_says_so_and_draws_every_row():
    prepared = prepare(builtin("swiss-roll", 900), cache=StageCache(), sample=300)
    swept = sweep(prepared, [Settings()], [8, 20])
    assert "sample of 300" in swept.notes[0]
    assert scrubber(prepared, swept)["points"]["count"] == 900
