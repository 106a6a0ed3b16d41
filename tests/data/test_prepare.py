import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler
from textbook import assert_same_axes

from manifold_core.data.prepare import Preparation, Preparer


@pytest.mark.parametrize("shape", [(50, 8), (12, 40)])
def test_all_steps_match_scikit_learn_on_new_rows(shape):
    train, new = np.random.default_rng(0).lognormal(size=(2, *shape))
    ours = Preparer(Preparation(log=True, unit_rows=True, standardise=True, pca=4)).fit(train)
    theirs = make_pipeline(FunctionTransformer(np.log1p), Normalizer(), StandardScaler(), PCA(4))
    assert_same_axes(ours.transform(new), theirs.fit(train).transform(new))


def test_constant_columns_and_zero_rows_stay_finite():
    X = np.array([[0.1, 0, 1], [0.1, 0, 2], [0.1, 0, 4]])
    assert not Preparer(Preparation(standardise=True)).fit_transform(X)[:, :2].any()
    assert not Preparer(Preparation(unit_rows=True)).fit_transform(X * [[0], [1], [1]])[0].any()


def test_the_log_of_negative_data_is_refused():
    with pytest.raises(ValueError, match="down to -3"):
        Preparer(Preparation(log=True)).fit(np.array([[1.0], [-3.0]]))


def test_the_most_variable_features_are_chosen_after_the_log_and_before_standardising():
    random = np.random.default_rng(0)
    X = np.expm1(random.normal([9, 1, 1, 9], [0.01, 0.3, 0.02, 0.2], size=(200, 4)))
    preparer = Preparer(Preparation(log=True, most_variable=2, standardise=True)).fit(X)
    expected = StandardScaler().fit_transform(np.log1p(X[:, [1, 3]]))
    np.testing.assert_allclose(preparer.transform(X), expected)
    np.testing.assert_array_equal(preparer.on_features(np.array([[5.0, 7.0]])), [[0, 5, 0, 7]])
    assert preparer.notes_ == ["Kept the 2 most variable of 4 features."]


@pytest.mark.parametrize(
    "steps",
    [
        Preparation(standardise=True),
        Preparation(pca=2),
        Preparation(standardise=True, most_variable=2, pca=2),
    ],
)
def test_rows_with_a_code_for_missing_do_not_change_the_others(steps):
    units = [1, 0.1, 5000 if steps.standardise else 3]
    clean = np.random.default_rng(0).normal(size=(300, 3)) * units
    spoilt = np.vstack([clean, clean[:6]])
    spoilt[300:, 1] = -999
    preparer = Preparer(steps).fit(spoilt)
    np.testing.assert_allclose(preparer.transform(clean), Preparer(steps).fit_transform(clean))
    assert "without rows 301, 302" in preparer.notes_[0]
