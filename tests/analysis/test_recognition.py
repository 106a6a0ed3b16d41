import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from sklearn.metrics import (
    balanced_accuracy_score,
    cohen_kappa_score,
    confusion_matrix,
    recall_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from manifold_core import LPP, load
from manifold_core.analysis.recognition import Entry, Protocol, recognise, trial
from manifold_core.analysis.recognition.held_out import held_out
from manifold_core.analysis.recognition.splits import SmallClasses, labelled_rows
from manifold_core.data.builtin import builtin
from manifold_core.data.dataset import Dataset
from manifold_core.data.prepare import Preparation
from manifold_core.errors import LabError
from manifold_core.methods.registry import METHODS
from manifold_core.pipeline import Settings, prepare
from manifold_core.runtime.progress import listening, report
from manifold_core.solvers import linear

WINE = builtin("wine")
SUPERVISED = [Settings(key, ridge=0.01, supervised=True) for key in ("lpp", "npe")]
NESTED = [key for key, method in METHODS.items() if method.places_new and method.nested]
EVERY_METHOD = [*map(Settings, NESTED), *SUPERVISED]


def table(X, labels, **known):
    return Dataset("test", X, [], [], np.asarray(labels), **known)


def noise(rows, features=5):
    return np.random.default_rng(0).normal(size=(rows, features))


@pytest.mark.parametrize(
    ("choice", "classifier"),
    [({}, KNeighborsClassifier(1)), ({"classifier": "svm"}, SVC(C=10))],
)
def test_every_figure_matches_a_scikit_learn_pipeline_fitted_anew(choice, classifier):
    result = recognise(WINE, SUPERVISED[:1], Protocol(splits=2, **choice))
    plain, reduced = result.curves
    centre = StandardScaler(with_std=False)
    for curve, d in (plain, 13), (reduced, 1), (reduced, 4):
        steps = [LPP(n_components=d, ridge=0.01, supervised=True)] if curve.settings else []
        counts = 0
        for number, split in enumerate(result.splits):
            model = make_pipeline(StandardScaler(), *steps, centre, classifier)
            model.fit(WINE.X[split.train], WINE.labels[split.train])
            truth, given = WINE.labels[split.test], model.predict(WINE.X[split.test])
            cell = number, curve.dimensions.index(d)
            assert curve.accuracy[cell] == np.mean(truth == given)
            assert curve.kappa[cell] == pytest.approx(cohen_kappa_score(truth, given))
            assert curve.average_accuracy[cell] == pytest.approx(
                balanced_accuracy_score(truth, given)
            )
            by_class = recall_score(truth, given, average=None)
            np.testing.assert_allclose(result.by_class(curve, d)[number], by_class)
            counts += confusion_matrix(truth, given)
        np.testing.assert_array_equal(result.confusion(curve, d), counts)
        mistakes = result.mistakes(curve, d)
        assert sum(mistake.times for mistake in mistakes) == counts.sum() - counts.trace()
        assert all(WINE.labels[one.row] == one.truth != one.taken_for for one in mistakes)


def test_the_majority_wins_a_vote_and_the_nearest_wins_a_tie():
    train, known = np.array([[1.0], [2], [3]]), np.array([1, 0, 0])
    votes = [trial.classify(train, known, np.zeros((1, 1)), Protocol(voters=k)) for k in (2, 3, 9)]
    assert np.concatenate(votes).tolist() == [1, 0, 0]


@pytest.mark.parametrize("copies", [1, 3])
def test_shuffled_labels_score_at_chance(copies):
    # With more features than rows, any label that leaked would be learnt perfectly.
    labels = np.random.default_rng(1).permutation(np.arange(120) % 4)
    data = table(np.tile(noise(120, 150), (copies, 1)), np.tile(labels, copies))
    result = recognise(data, EVERY_METHOD, Protocol(splits=4, max_dimension=4))
    assert len(result.curves) == 1 + len(EVERY_METHOD)
    for curve in result.curves:
        assert np.abs(curve.accuracy.mean(axis=0) - 0.25).max() < 0.1
        assert np.abs(curve.kappa.mean(axis=0)).max() < 0.13


def repeated(specimens, times, jitter, features=30):
    """Each specimen's rows, and the specimen of each row."""
    random, specimen = np.random.default_rng(2), np.repeat(np.arange(specimens), times)
    centres = random.normal(size=(specimens, features))
    return centres[specimen] + jitter * random.normal(size=(len(specimen), features)), specimen


@pytest.mark.parametrize("jitter", [1e-7, 0.01, 0.2])
def test_near_copies_and_replicates_stay_together_and_score_at_chance(jitter):
    X, specimen = repeated(120, 3, jitter)
    # Only the standardised columns show the replicates.
    X[:, 0] = 1000 * (X[:, 0] + jitter * noise(len(X))[:, 0])
    data = table(X, specimen % 3, mixed_units=True)
    result = recognise(data, SUPERVISED[:1], Protocol(3, max_dimension=4, tune="dimension"))
    assert [curve.at()[0] for curve in result.curves] == pytest.approx([1 / 3] * 2, abs=0.08)
    assert "240 rows are copies or replicates" in result.notes[0]
    for split in result.splits:
        assert not set(specimen[split.train]) & set(specimen[split.test])
        for fold in labelled_rows(data).folds(split, 0):
            assert not set(specimen[split.train[fold.train]]) & set(
                specimen[split.train[fold.test]]
            )


@pytest.mark.parametrize("jitter", [1e-7, 0.01, 0.2])
def test_tight_classes_are_no_replicates(jitter):
    X, labels = repeated(30, 8, jitter)
    X[0] += 3 * jitter  # Now one class is not a whole group.
    data = table(X, labels)
    result = recognise(data, ["lda"], Protocol(2, per_class=5))
    assert np.bincount(labels[result.splits[0].train]).tolist() == [5] * 30
    assert min(curve.at()[0] for curve in result.curves) > 0.99


def test_the_check_of_a_supervised_picture_tells_replicates_from_tight_classes():
    X, specimen = repeated(40, 5, 0.2, features=60)
    settings = replace(SUPERVISED[0], n_components=3)
    assert held_out(prepare(table(X, specimen)), settings).held_out > 0.8
    assert held_out(prepare(table(X, specimen % 4)), settings).held_out < 0.45


def test_one_tight_class_leaves_the_others_replicates_together():
    X, specimen = repeated(61, 4, 0.2)
    result = recognise(table(X, np.where(specimen < 60, specimen % 2, 2)), [], Protocol(1))
    (split,) = result.splits
    assert set(specimen[split.train]) & set(specimen[split.test]) == {60}
    assert result.notes[1].endswith('their scores are too high: "2".')


def test_a_pair_with_two_labels_stays_together():
    X, specimen = repeated(60, 2, 0.05)
    X[1::2, 0] += 0.5
    result = recognise(table(X, ["before", "after"] * 60), [], Protocol(2))
    assert all(not set(specimen[one.train]) & set(specimen[one.test]) for one in result.splits)


def test_a_rare_class_with_strong_markers_survives_the_preparation():
    X, labels = noise(600, 300), np.arange(600) < 16
    X[labels, :5] += 25
    steps = Preparation(most_variable=50, standardise=True, pca=10)
    protocol = Protocol(2, max_dimension=5, preparation=steps)
    result = recognise(table(X, labels), ["lle", "lpp", "pca"], protocol)
    assert min(curve.at(score="kappa")[0] for curve in result.curves) > 0.95


def test_a_code_for_missing_does_not_take_the_pca_step():
    X, labels = noise(200), np.arange(200) % 2
    X[:, 0] += 8 * labels
    X[:10, 1] = -999
    result = recognise(table(X, labels), [Entry("lpp", pca=1)], Protocol(2))
    assert result.curves[1].at()[0] > 0.95


def test_no_test_row_sways_the_answer_for_another():
    blank = np.random.default_rng(0).random(WINE.X.shape) < 0.2
    steps = Preparation(standardise=True, pca=8)
    protocol = Protocol(splits=1, max_dimension=3, preparation=steps)
    before = recognise(replace(WINE, filled=blank), EVERY_METHOD, protocol)
    X, test = WINE.X.copy(), before.splits[0].test
    X[test[::2]] *= 50
    X[blank] *= 2  # What the reader filled in must not be used.
    after = recognise(replace(WINE, X=X, filled=blank), EVERY_METHOD, protocol)
    assert not after.problems
    for old, new in zip(before.curves, after.curves, strict=True):
        np.testing.assert_array_equal(old.predicted[0][:, 1::2], new.predicted[0][:, 1::2])


def test_one_fit_serves_all_dimensions_up_to_the_most_that_exist(monkeypatch):
    fits, solve = [], linear._principal_axes
    monkeypatch.setattr(linear, "_principal_axes", lambda *a: fits.append(1) or solve(*a))
    result = recognise(WINE, [Settings("lpp")], Protocol(splits=3))
    assert len(fits) == 3 + 1  # One for each split, and one that is timed.
    assert result.curves[1].dimensions == [1, 2, 3, 4, 5, 6, 8, 10, 12, 13]


def test_the_table_has_every_score_and_marks_labels_and_picks():
    methods = [Settings("lpp"), Settings("lpp", 5), SUPERVISED[0], Settings("lda")]
    rows = recognise(WINE, methods, Protocol(splits=2, max_dimension=3)).table()
    assert dict(zip(rows.method, rows.used_labels, strict=True)) == {
        "No reduction": False,
        "LPP (1)": False,
        "LPP (2)": False,
        "Supervised LPP": True,
        "LDA": True,
    }
    assert len(rows) == 2 * (1 + 3 + 3 + 3 + 2)
    lda = rows[rows.method == "LDA"]
    assert set(lda[lda.best_on_test].dimension) == {
        lda.groupby("dimension").accuracy.mean().idxmax()
    }


@given(st.lists(st.integers(2, 30), min_size=2, max_size=6), st.floats(0.01, 0.99))
def test_a_split_parts_every_class_by_the_share(sizes, share):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    labelled = labelled_rows(table(noise(len(labels)), labels))
    split = labelled.split(labelled.training_sizes(share, None), 0, 0)
    assert sorted([*split.train, *split.test]) == list(range(len(labels)))
    assert set(labels[split.train]) == set(labels[split.test]) == set(labels)
    assert np.abs(np.bincount(labels[split.train]) - share * np.array(sizes)).max() < 1


def test_splits_follow_the_seed_and_take_the_number_per_class():
    first, again, other = (recognise(WINE, [], Protocol(2, s, per_class=4)) for s in (7, 7, 8))
    assert np.bincount(WINE.labels[first.splits[0].train]).tolist() == [0, 4, 4, 4]
    np.testing.assert_array_equal(first.splits[1].train, again.splits[1].train)
    assert len({tuple(split.train) for split in first.splits + other.splits}) == 4


def test_rows_without_a_label_are_left_out_and_noted():
    result = recognise(table(noise(30), np.array(["a", "b", "(blank)"] * 10, dtype=object)), [])
    assert list(result.classes) == ["a", "b"]
    assert all(row % 3 < 2 for split in result.splits for row in (*split.train, *split.test))
    assert "10 rows without a label" in result.notes[0]


@pytest.mark.parametrize(
    ("data", "protocol", "message"),
    [
        (builtin("swiss-roll", 50), {}, "needs class labels"),
        (table(noise(30), noise(30)[:, 0]), {}, "measurements, not classes"),
        (table(noise(9), [1] * 9), {}, "between 2 and 500 classes"),
        (table(noise(9), [*"aaaabbbbc"]), {}, 'too few members: "c".*Leave out classes below 2'),
        (WINE, {"per_class": 48}, 'too few members: "3".*at most 47'),
        (WINE, {"share": 1}, "between 0 and 1"),
        (WINE, {"splits": 0}, "at least 1"),
        (table(noise(50_002), [0, 1] * 25_001), {}, "at most 50,000"),
        (table(noise(30_000), [0, 1] * 15_000), {"classifier": "svm"}, "too slow"),
    ],
)
def test_what_cannot_be_run_is_refused_by_name(data, protocol, message):
    with pytest.raises(LabError, match=message):
        recognise(data, [], Protocol(**protocol))


def test_small_classes_can_be_left_out_as_the_error_offers():
    data = table(noise(30), [*"a" * 14, *"b" * 12, *"ccc", "d"])
    with pytest.raises(SmallClasses) as refusal:
        recognise(data, [], Protocol(per_class=3))
    result = recognise(data, [], Protocol(per_class=3, min_class=refusal.value.needed))
    assert list(result.classes) == ["a", "b"]
    assert all(sorted([*one.train, *one.test]) == list(range(26)) for one in result.splits)
    assert 'fewer than 4 distinct rows: "c" and "d"' in result.notes[0]


def test_a_method_that_fails_leaves_the_others_standing():
    result = recognise(WINE, [SUPERVISED[0], Settings("pca")], Protocol(per_class=1))
    assert [curve.name for curve in result.curves] == ["No reduction", "PCA"]
    assert "share a label" in result.problems["Supervised LPP"]
    with pytest.raises(LabError, match="t-SNE cannot place"):
        recognise(WINE, [Settings("tsne")])


def test_progress_comes_in_the_calling_thread():
    heard = []
    with listening(lambda activity, share: heard.append((threading.get_ident(), share))):
        recognise(WINE, SUPERVISED, jobs=2)
    threads, shares = zip(*heard, strict=True)
    assert set(threads) == {threading.get_ident()}
    assert (shares[0], shares[-1]) == (0, 1)
    assert list(shares) == sorted(shares)


def test_calling_off_stops_a_split_under_way(monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    def endless(*_):
        started.set()
        try:
            while not stopped.wait(0.01):
                report("Classifying")
        finally:
            stopped.set()

    def call_off(activity, share):
        if started.is_set():
            raise KeyboardInterrupt

    monkeypatch.setattr(trial, "classify", endless)
    with listening(call_off), pytest.raises(KeyboardInterrupt):
        recognise(WINE, [], Protocol(splits=1), jobs=2)
    assert stopped.wait(30)


def test_other_processes_give_the_same_result():
    expected = recognise(WINE, SUPERVISED, Protocol(splits=2), jobs=1).table()
    with parallel_config("loky"):
        assert recognise(WINE, SUPERVISED, Protocol(splits=2), jobs=2).table().equals(expected)


def test_supervised_maps_pass_the_papers_npe_figure_on_the_faces(shared_data):
    protocol = Protocol(20, per_class=2, max_dimension=39, preparation=Preparation(unit_rows=True))
    plain, *supervised = recognise(load(shared_data / "ORL.mat"), SUPERVISED, protocol).curves
    assert plain.accuracy.mean() == pytest.approx(0.662, abs=0.02)
    assert min(curve.at(39)[0] for curve in supervised) > 0.771
