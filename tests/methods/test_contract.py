"""What every method promises, above all on the inputs that break the textbook."""

import pickle

import numpy as np
import pytest
from contract import (
    METHODS,
    every_heat_method,
    every_method,
    every_method_with_k,
    every_supervised_method,
    taking,
)
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from textbook import assert_same_axes, circle, noted, roll, worst_r2

from manifold_core import LLE, LPP, NPE, LaplacianEigenmaps, ModifiedLLE, textbook
from manifold_core.runtime.progress import listening


@parametrize_with_checks(
    [method() for method in METHODS] + [method(supervised=True) for method in taking("supervised")]
)
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)


@every_method
def test_works_in_a_pipeline(method):
    pipeline = make_pipeline(StandardScaler(), method(n_components=5), KNeighborsClassifier())
    assert cross_val_score(pipeline, *load_wine(return_X_y=True), cv=3).mean() > 0.8


@every_method
def test_fitted_attributes(method):
    X, _ = roll(300)
    model = method().fit(X)
    assert model.embedding_.shape == (300, 2)
    assert len(model.eigenvalues_) >= 2
    assert (np.diff(model.eigenvalues_) >= 0).all()
    assert sparse.issparse(model.weights_)
    assert model.weights_.shape == (300, 300)
    assert model.notes_ == []
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).transform(X), model.transform(X)
    )


@pytest.mark.parametrize(
    ("method", "formula"),
    [
        (LLE, textbook.lle),
        (LPP, textbook.lpp),
        (LaplacianEigenmaps, textbook.eigenmaps),
        (NPE, textbook.npe),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_clean_data_give_the_textbook_result(method, formula, seed):
    X, _ = roll(300, seed, noise=0.1 * seed)
    model, (Y, eigenvalues) = method().fit(X), formula(X)
    assert_same_axes(model.embedding_, Y, 1e-5)
    np.testing.assert_allclose(model.eigenvalues_[:2], eigenvalues, rtol=1e-4)
    assert model.notes_ == []


# Modified LLE's weight vectors depend on the target dimension.
@pytest.mark.parametrize("method", [method for method in METHODS if method is not ModifiedLLE])
def test_fewer_axes_are_the_first_of_more(method):
    X, _ = roll(300)
    wider = method(n_components=3).fit_transform(X)
    np.testing.assert_allclose(method(n_components=1).fit_transform(X), wider[:, :1], atol=1e-6)


@every_method
def test_repeated_rows_share_a_position_and_all_come_back_in_order(method):
    X, _ = roll(400)
    rows = np.concatenate([np.arange(400), np.random.default_rng(0).integers(400, size=800)])
    model = method().fit(X[rows])
    np.testing.assert_allclose(model.embedding_, method().fit_transform(X)[rows], atol=1e-9)
    assert model.weights_.shape == (1200, 1200)
    assert noted(model, "800 rows repeat")


@every_method
def test_a_graph_in_pieces_does_not_collapse(method):
    X, species = load_iris(return_X_y=True)
    Y = method().fit_transform(X)
    for kind in range(3):
        assert (Y[species == kind].std(axis=0) / Y.std(axis=0)).min() > 0.02


@every_method_with_k
@pytest.mark.parametrize("k", [1, 2, 3, 149, 150, 5000])
@pytest.mark.parametrize("repair", [True, False])
def test_any_k_gives_a_finite_picture(method, k, repair):
    X, _ = roll(150)
    model = method(n_neighbors=k, repair=repair).fit(X)
    assert np.isfinite(model.embedding_).all()
    assert model.embedding_.std(axis=0).min() > 0
    assert np.isfinite(model.transform(X + 0.1)).all()
    assert noted(model, "lowered") == (k >= 150)


@every_method
def test_too_many_axes_gives_the_allowed_range(method):
    with pytest.raises(ValueError, match=r"between 1 and \d+, not 40"):
        method(n_components=40).fit(roll(20)[0])


@every_method
@pytest.mark.parametrize("bad", [0, -1, 2.5, "two", None, True])
def test_a_bad_parameter_is_named(method, bad):
    with pytest.raises(ValueError, match="n_components must be a whole number"):
        method(n_components=bad).fit(roll(20)[0])


@every_method
def test_equal_rows_and_absurd_sizes_are_refused_by_name(method):
    with pytest.raises(ValueError, match="All rows are equal"):
        method().fit(np.ones((20, 3)))
    with pytest.raises(ValueError, match="Rescale"):
        method().fit(roll(20)[0] * 1e200)


@every_method
def test_constant_zero_and_repeated_columns_change_nothing(method):
    X, _ = roll(300)
    padded = np.hstack([X, X, np.zeros((300, 1)), np.full((300, 1), 0.1)]) / np.sqrt(2)
    assert_same_axes(method().fit_transform(padded), method().fit_transform(X))


@every_method
def test_more_features_than_rows(method):
    X, _ = roll(100)
    lifted = X @ np.linalg.qr(np.random.default_rng(0).normal(size=(500, 3)))[0].T
    assert_same_axes(method().fit_transform(lifted), method().fit_transform(X))
    full_rank = method().fit_transform(np.random.default_rng(0).normal(size=(30, 500)))
    assert full_rank.std(axis=0).min() > 1e-3


@every_method
@pytest.mark.parametrize(
    "X", [roll(300)[0], load_iris().data, load_digits().data[:200]], ids=["roll", "iris", "digits"]
)
@pytest.mark.parametrize(("scale", "shift"), [(1, 1e6), (1e-9, 0), (1e9, 0)])
def test_units_and_origin_do_not_matter_even_with_tied_distances(method, X, scale, shift):
    moved, original = method().fit_transform(X * scale + shift), method().fit_transform(X)
    np.testing.assert_allclose(moved / moved.std(), original / original.std(), atol=1e-4)


@every_method
@pytest.mark.parametrize("distance", [1e3, 1e12])
def test_one_far_outlier_leaves_the_others_their_picture(method, distance):
    X, _ = roll(500)
    Y = method().fit_transform(np.vstack([X, np.full(3, distance)]))
    assert np.isfinite(Y).all()
    assert worst_r2(Y[:-1], method().fit_transform(X)) > 0.99


@every_method
@pytest.mark.parametrize("X", [roll(300)[0], load_iris().data, load_digits().data[:200] / 7])
def test_transform_of_the_training_rows_equals_fit_transform(method, X):
    model = method()
    Y = model.fit_transform(X)
    np.testing.assert_allclose(model.transform(X), Y, atol=1e-12)
    np.testing.assert_allclose(model.transform(X[5:6]), Y[5:6], atol=1e-12)


@every_method
def test_tied_eigenvalues_are_repeatable_and_noted(method):
    X = circle(200)
    model, nudged = method().fit(X), method().fit(X + 1e-13 * np.sin(np.arange(400)).reshape(-1, 2))
    np.testing.assert_array_equal(model.embedding_, method().fit_transform(X))
    np.testing.assert_allclose(nudged.embedding_, model.embedding_, atol=1e-6)
    assert noted(model, "tied")


@every_method
def test_half_of_a_tied_pair_does_not_draw_in_the_whole_spectrum(method):
    assert len(method(n_components=1).fit(circle(200)).eigenvalues_) <= 4


@every_method
def test_the_input_is_left_as_it_was(method):
    X, _ = roll(100)
    X.flags.writeable = False
    method().fit(X).transform(X)
    np.testing.assert_array_equal(X, roll(100)[0])


@every_method
@pytest.mark.parametrize("repair", [True, False])
@pytest.mark.parametrize("n", [2, 3, 5])
def test_a_handful_of_rows_gives_a_finite_picture(method, n, repair):
    Y = method(n_components=1, repair=repair).fit_transform(roll(n)[0])
    assert np.isfinite(Y).all()
    assert Y.std() > 0


@every_method
def test_a_far_outlier_is_finite_without_repair_too(method):
    X = np.vstack([roll(200)[0], np.full(3, 1e6)])
    assert np.isfinite(method(repair=False).fit_transform(X)).all()


@every_heat_method
@pytest.mark.parametrize("t", [1e-3, 1e-300])
def test_a_tiny_t_keeps_the_picture(method, t):
    X, _ = roll()
    model = method(t=t).fit(X)
    np.testing.assert_allclose(model.embedding_, method().fit_transform(X))
    assert noted(model, "t was raised")


@every_method
@pytest.mark.parametrize("y", [np.arange(60) % 3, [np.nan] * 60, "text", [[1], [2, 3]], object()])
def test_an_unsupervised_fit_ignores_y_whatever_it_is(method, y):
    X, _ = roll(60)
    np.testing.assert_array_equal(method().fit_transform(X, y), method().fit_transform(X))


@every_method
def test_long_work_reports_and_can_be_called_off(method):
    def call_off(activity, share):
        if "neighbours" not in activity:
            raise InterruptedError

    with listening(call_off), pytest.raises(InterruptedError):
        method().fit(roll(300)[0])


@every_supervised_method
def test_repeats_with_conflicting_labels_take_the_commonest(method):
    X, y = load_wine(return_X_y=True)
    rows = np.r_[0:178, 0, 0, 100]
    labels = np.r_[2, y[1:], 0, 0, 1]
    labels[100] = 2  # Row 0 is outvoted; row 100 is tied, and takes the lower label.
    model = method(supervised=True).fit(X[rows], labels)
    np.testing.assert_allclose(model.embedding_, method(supervised=True).fit_transform(X, y)[rows])
    assert noted(model, "2 repeated rows have copies with different labels")


@every_supervised_method
def test_classes_smaller_than_k_or_of_one_member_stay_apart(method):
    X = np.random.default_rng(0).normal(size=(26, 60))
    y = np.array(["big"] * 20 + ["small"] * 4 + ["one", "another"])
    model = method(n_components=3, supervised=True).fit(X, y)
    joined = model.weights_.toarray() != 0
    assert not joined[y[:, None] != y].any()
    assert (joined[20:24].sum(axis=1) == 3).all()
    assert noted(model, "1 class has too few members")
    assert noted(model, "2 classes have one member")
    apart = cdist(model.embedding_, model.embedding_)
    assert apart[y[:, None] == y].max() < 1e-6 * apart[y[:, None] != y].min()


@every_supervised_method
def test_a_far_outlier_does_not_turn_a_supervised_map(method):
    X, y = load_iris(return_X_y=True)
    model = method(supervised=True).fit(np.vstack([X, np.full(4, 1e9)]), np.append(y, 1))
    assert_same_axes(model.embedding_[:-1], method(supervised=True).fit_transform(X, y))


@every_supervised_method
@pytest.mark.parametrize(
    ("y", "message"),
    [
        (None, "needs class labels"),
        (np.arange(20), "No two distinct rows share a label"),
        ([0, 1] * 5, "one label for each of the 20 rows"),
        ([np.nan] * 20, "0 distinct rows have a label"),
        (np.arange(20) // 1.5 / 10, "a quantity with 13 different values"),
    ],
)
def test_unusable_labels_are_refused_by_name(method, y, message):
    with pytest.raises(ValueError, match=message):
        method(supervised=True).fit(roll(20)[0], y)
