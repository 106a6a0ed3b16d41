from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA, KernelPCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from manifold_core import LPP, load
from manifold_core.analysis.recognition import Entry, Protocol, differences, recognise, vary
from manifold_core.analysis.recognition.difference import paired_interval
from manifold_core.analysis.recognition.ranges import tunable_parameters
from manifold_core.analysis.recognition.splits import labelled_rows
from manifold_core.data.builtin import builtin
from manifold_core.data.dataset import Dataset
from manifold_core.errors import LabError
from manifold_core.settings import Settings

WINE = builtin("wine")
TUNED = Protocol(splits=2, tune=True)


def table(X, labels):
    return Dataset("test", X, [], [], np.asarray(labels))


def by_pipeline(split, pca, d, **parameters):
    """The accuracy on the wines of scikit-learn's own steps around LPP."""
    steps = [
        StandardScaler(),
        PCA(pca) if pca else "passthrough",
        LPP(n_components=d, **parameters),
    ]
    model = make_pipeline(*steps, KNeighborsClassifier(1))
    model.fit(WINE.X[split.train], WINE.labels[split.train])
    return model.score(WINE.X[split.test], WINE.labels[split.test])


class Scaling(TransformerMixin, BaseEstimator):
    """Multiplies the first feature by `gain`."""

    def __init__(self, gain=1.0, n_components=2, random_state=0):
        self.gain, self.n_components, self.random_state = gain, n_components, random_state

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return np.c_[self.gain * X[:, 0], X[:, 1:]][:, : self.n_components]


class SameLPP(LPP):
    pass


def test_the_chosen_row_is_what_a_pipeline_gets_at_the_chosen_settings():
    result = recognise(WINE, [Entry("lpp", pca=[5, 8]), "pca"], TUNED)
    rows = result.table().query("chosen")
    assert sorted(zip(rows.method, rows.split, strict=True)) == [
        (name, split) for name in ("LPP", "No reduction", "PCA") for split in (1, 2)
    ]
    curve = result.curve("LPP")
    expected = []
    for split, choice in zip(result.splits, curve.choices, strict=True):
        parameters = choice.settings.parameters()
        del parameters["n_components"]
        expected.append(by_pipeline(split, choice.pca, choice.dimension, **parameters))
    assert rows.query("method == 'LPP'").sort_values("split").accuracy.tolist() == expected
    assert result.summary().accuracy[1] == pytest.approx(np.mean(expected))


def test_no_test_row_sways_a_choice():
    protocol = replace(TUNED, splits=1)
    before = recognise(WINE, ["lle", "lpp"], protocol)
    X, test = WINE.X.copy(), before.splits[0].test
    X[test] = np.random.default_rng(0).permuted(X[test], axis=0)
    after = recognise(replace(WINE, X=X), ["lle", "lpp"], protocol)
    assert [curve.choices for curve in after.curves] == [curve.choices for curve in before.curves]
    assert after.curves[2].at()[0] < 0.6 < 0.9 < before.curves[2].at()[0]


def test_folds_keep_copies_together_and_every_class_in_training():
    labels = np.tile(np.repeat([0, 1, 2], [12, 8, 2]), 3)
    labelled = labelled_rows(
        table(np.tile(np.random.default_rng(0).normal(size=(22, 3)), (3, 1)), labels)
    )
    split = labelled.split(labelled.training_sizes(0.5, None), 0, 0)
    folds = labelled.folds(split, 0)
    for fold in folds:
        train, held = split.train[fold.train], split.train[fold.test]
        assert not set(train % 22) & set(held % 22)
        assert set(labels[train]) == {0, 1, 2}
    held = np.concatenate([split.train[fold.test] for fold in folds])
    assert sorted(held) == [row for row in split.train if labels[row] < 2]


def test_a_best_value_at_the_edge_widens_the_range():
    # The first feature is loud noise, and each of the others adds a little.
    random, labels = np.random.default_rng(0), np.arange(600) % 6
    X = random.normal(size=(6, 21))[labels] * 0.6 + random.normal(size=(600, 21))
    X[:, 0] = 100 * random.normal(size=600)
    protocol = replace(TUNED, splits=1, max_dimension=4)
    (choice,) = (
        recognise(table(X, labels), [Entry(Scaling(), pca=None)], protocol).curves[1].choices
    )
    assert choice.value("gain") <= 0.03  # The first range ends at 0.1.
    assert choice.dimension >= 15


def test_a_default_is_left_only_for_a_clear_gain():
    random, labels = np.random.default_rng(0), np.arange(90) % 3
    X = 20 * random.normal(size=(3, 8))[labels] + random.normal(size=(90, 8))
    curve = recognise(table(X, labels), ["lpp"], TUNED).curves[1]
    assert {replace(choice, dimension=None) for choice in curve.choices} == {Entry("lpp").start}


def test_a_variant_that_changes_nothing_gets_its_parents_result():
    result = recognise(WINE, [LPP(), SameLPP()], TUNED)
    parent, variant = result.curves[1:]
    assert variant.chosen() == parent.chosen()
    same = differences(result, "LPP")[1]
    assert (same.method, same.mean, same.real) == ("SameLPP", 0, False)


def test_a_plugins_solver_is_not_tuned():
    names = [one.name for one in tunable_parameters(Settings.of(KernelPCA(kernel="rbf")))]
    assert "gamma" in names
    assert not {"random_state", "tol", "max_iter", "kernel"} & set(names)


@pytest.mark.parametrize("tune", [True, "dimension", False])
def test_what_is_fixed_for_one_method_holds_for_it_alone(tune):
    fixed = Entry("lpp", pca=6, k=4, ridge=0.1, weight="binary", d=3)
    result = recognise(WINE, [fixed, "npe"], replace(TUNED, tune=tune))
    expected = [
        by_pipeline(one, 6, 3, n_neighbors=4, ridge=0.1, weight="binary") for one in result.splits
    ]
    assert result.curves[1].scores().tolist() == expected
    if tune is not True:
        assert result.curves[2].usual_settings() == "no PCA, k=12, reg=0.001, ridge=0"


def test_one_row_per_class_leaves_nothing_to_tune_on():
    result = recognise(WINE, ["pca"], replace(TUNED, per_class=1))
    assert result.curves[1].dimension_text() == "2"
    assert "none can be held out" in result.notes[0]


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (lambda: Entry("pca", k=3), "PCA has no setting 'k'"),
        (lambda: Entry("lpp", k=[3, 0]), "at least 1"),
        (lambda: Entry("lpp", k=[]), "empty"),
        (lambda: recognise(WINE, [Entry("lpp", k=[3, 5])]), "tuning is off"),
        (lambda: Protocol(tune="yes"), "tune must be"),
        (lambda: vary(WINE, recognise(WINE, ["pca"]), ["k"]), "No method .* 'k'"),
        (lambda: differences(recognise(WINE, ["pca"]), "LPP"), "only for No reduction, PCA"),
        (lambda: differences(recognise(WINE, ["pca"], Protocol(1))), "at least 2 splits"),
    ],
)
def test_what_cannot_be_studied_is_refused_by_name(study, message):
    with pytest.raises(LabError, match=message):
        study()


def test_tuning_gives_lpp_its_pca_step_on_the_faces(shared_data):
    result = recognise(load(shared_data / "ORL.mat"), ["lpp"], replace(TUNED, per_class=5))
    assert result.curves[1].at()[0] > 0.86


@pytest.mark.parametrize("order", [1, -1])
def test_every_cell_of_a_heat_map_is_a_pipelines_accuracy(order):
    result = recognise(WINE, [Entry("lpp", d=2), "lda"], Protocol(2))
    asked = dict([("k", [3, 9]), ("pca", [4, 7, None])][::order])
    plain, lpp, lda = vary(WINE, result, asked)
    assert (plain.axes, [one.name for one in lda.axes]) == ({}, ["pca"])
    assert len(lpp.table()) == 2 * 2 * 3
    for row in lpp.table().itertuples():
        pca = None if np.isnan(row.pca) else int(row.pca)
        assert row.accuracy == by_pipeline(
            result.splits[row.split - 1], pca, 2, n_neighbors=row.n_neighbors
        )


def test_the_dimension_is_either_an_axis_or_picked_as_the_study_picks_it():
    result = recognise(WINE, ["lpp"], Protocol(2, max_dimension=4))
    both = vary(WINE, result, {"dimension": None, "t": [0.1, 1.0]})[1].scores["accuracy"]
    np.testing.assert_array_equal(both[:, :, 1], result.curves[1].accuracy)
    assert both[0, 2, 0] == by_pipeline(result.splits[0], None, 3, t_scale=0.1)
    best = vary(WINE, result, {"t": [0.1, 1.0]})[1].scores["accuracy"]
    np.testing.assert_allclose(best.mean(axis=0), both.mean(axis=0).max(axis=0))


def test_another_training_size_is_a_study_of_its_own():
    protocol = replace(TUNED, per_class=20)
    variations = vary(WINE, recognise(WINE, ["lda"], protocol), {"size": [6, 20]})
    for place, size in enumerate([6, 20]):
        study = recognise(WINE, ["lda"], replace(protocol, per_class=size))
        for variation, curve in zip(variations, study.curves, strict=True):
            np.testing.assert_array_equal(
                variation.scores["kappa"][:, place], curve.scores(score="kappa")
            )


@pytest.mark.parametrize(("per_class", "splits"), [(15, 5), (15, 15), (5, 5)])
def test_a_null_difference_is_called_real_about_as_often_as_claimed(per_class, splits):
    # Two sets of features are drawn alike, so 1-NN is truly as good on one as on the other.
    random, labels, calls = np.random.default_rng(0), np.repeat(np.arange(4), 30), []
    centres = random.normal(size=(4, 6))
    for _ in range(400):
        tables = [cdist(X, X) for X in centres[labels] + random.normal(size=(2, 120, 6))]
        gains = []
        for _ in range(splits):
            train = (random.random((4, 30)).argsort(axis=1) < per_class).ravel()
            one, other = (
                labels[train][D[~train][:, train].argmin(axis=1)] == labels[~train] for D in tables
            )
            gains.append(one.astype(float) - other)
        groups = [np.arange(len(gain)) for gain in gains]
        mean, _, half_width = paired_interval(gains, groups, 4 * per_class, 0.05)
        calls.append(abs(mean) > half_width)
    assert 0.015 <= np.mean(calls) <= 0.075


def test_a_plain_gain_is_real_and_more_comparisons_widen_its_interval():
    poor = Entry(Scaling(), d=1)
    (alone,) = differences(recognise(WINE, [poor], Protocol(5)))
    among = differences(recognise(WINE, [poor, "pca", "lda"], Protocol(5)))[0]
    assert among.low < alone.low < alone.mean == among.mean < alone.high < among.high < 0
    assert str(among) == (
        f"Scaling is {-100 * among.mean:.1f} points below no reduction in overall accuracy, and "
        f"the difference is real (95% interval −{-100 * among.low:.1f} to "
        f"−{-100 * among.high:.1f}, allowing for overlapping splits and 3 comparisons)."
    )


def test_more_splits_are_advised_only_where_they_help():
    methods = [Entry("lle", d=2)]
    few, many = (differences(recognise(WINE, methods, Protocol(n)))[0] for n in (2, 20))
    assert "more splits would narrow it" in str(few)
    assert "more splits" not in str(many)
    assert -1 <= few.low < many.low < many.high < few.high <= 1


def test_supervised_lle_is_tuned_over_its_gap_between_classes():
    # Loud noise hides the classes from the neighbour search, but not from the weights.
    random, labels = np.random.default_rng(0), np.arange(150) % 3
    X = np.c_[1.2 * np.eye(3)[labels], np.zeros((150, 5))] + 0.2 * random.normal(size=(150, 8))
    X[:, 3:] *= 8
    start = Entry(Settings("slle", class_gap=0), pca=None, k=12, reg=1e-3, d=2)
    tuned, untuned = (
        recognise(table(X, labels), [start], Protocol(2, tune=tune)).curves[1]
        for tune in (True, "dimension")
    )
    assert all(row["class_gap"] > 0 for row in tuned.chosen())
    assert tuned.at()[0] > untuned.at()[0] + 0.2


def test_copies_of_the_rows_are_no_more_evidence():
    copied = replace(WINE, X=np.tile(WINE.X, (4, 1)), labels=np.tile(WINE.labels, 4))
    once, often = (differences(recognise(data, [Entry("pca", d=1)]))[0] for data in (WINE, copied))
    assert (often.low, often.high) == pytest.approx((once.low, once.high))
