from dataclasses import replace

import numpy as np
import pytest

from manifold_core.analysis.loadings import heaviest, loadings
from manifold_core.data.builtin import builtin
from manifold_core.data.prepare import Preparation
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.ui.figures.images import axis_picture


@pytest.mark.parametrize("steps", [Preparation(), Preparation(standardise=True, pca=5)])
def test_a_loading_is_the_move_for_one_standard_deviation(steps):
    wine = builtin("wine")
    result = embed(prepare(wine, steps), Settings("lpp"))
    moves = result.place(wine.X[0] + np.diag(wine.X.std(axis=0))) - result.coordinates[0]
    np.testing.assert_allclose(loadings(result), moves.T, atol=1e-9)


def test_units_do_not_decide_which_features_are_heaviest():
    wine = builtin("wine")
    rescaled = replace(wine, X=wine.X * np.logspace(-2, 2, 13))
    one, other = (
        heaviest(loadings(embed(prepare(data, Preparation()), Settings("lda")))[0], 5)
        for data in (wine, rescaled)
    )
    np.testing.assert_allclose(np.abs(one), np.abs(other), rtol=1e-6)


def test_the_heaviest_come_first_with_their_signs():
    assert heaviest(np.array([1.0, -4.0, 2.0]), 8) == [(1, -1.0), (2, 0.5), (0, 0.25)]


def test_an_axis_picture_is_upright_with_red_for_positive():
    by_columns = np.arange(6).reshape(2, 3, order="F")
    picture = axis_picture(np.array([0, -1.0, 0, 0, 1.0, 0]), by_columns).astype(int)
    redness = picture[..., 0] - picture[..., 2]
    assert redness[0, 2] > 100 and redness[1, 0] < -100 and abs(redness[0, 0]) < 20
