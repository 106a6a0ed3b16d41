import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from textbook import neighbours, worst_r2

from manifold_core.data.builtin import builtin
from manifold_core.graph.point_set import PointSet
from manifold_core.scores.assess import assess, in_view, score_picture
from manifold_core.scores.sheet import sheet_of

SQUARE = np.random.default_rng(0).uniform(size=(400, 2))


def recall(X, Y):
    return np.mean(
        [np.isin(a, b) for a, b in zip(neighbours(X, 10), neighbours(Y, 10), strict=True)]
    )


def test_visible_recall_is_recall_after_moves_of_a_hundredth_of_each_span():
    Y = SQUARE * [3, 1]
    moves = np.random.default_rng(1).uniform(-0.01, 0.01, (8, *Y.shape)) * np.ptp(Y, axis=0)
    scores = assess(SQUARE, Y)
    assert scores.recall == pytest.approx(recall(SQUARE, Y))
    assert scores.visible_recall == pytest.approx(
        np.mean([recall(SQUARE, Y + m) for m in moves]), abs=0.01
    )
    assert scores.notes == []


def test_only_visible_recall_sees_clusters_shrink_to_dots():
    X, blob = make_blobs(400, 2, centers=[[0, 0], [20, 0], [0, 20], [20, 20]], random_state=0)
    centres = np.array([X[blob == one].mean(axis=0) for one in blob])
    scores = assess(X, centres + 1e-6 * (X - centres))
    assert scores.recall == scores.trustworthiness == 1
    assert scores.visible_recall == pytest.approx(10 / 99, abs=0.02)
    assert [(note.kind, note.level) for note in scores.notes] == [("collapse", "warning")]
    assert "has collapsed: 100% of the points" in scores.notes[0]


def test_a_curve_drawn_as_a_curve_has_not_collapsed():
    helix = builtin("helix", 1500, noise=0.3)
    along = helix.truth[:, 0]
    assert (
        assess(helix.X, np.column_stack([along, (along - along.mean()) ** 2 / along.max()])).notes
        == []
    )


@given(st.integers(0, 10_000))
def test_row_order_units_and_mirroring_change_no_score(seed):
    random = np.random.default_rng(seed)
    X, labels, order = (
        random.normal(size=(60, 4)),
        random.integers(3, size=60),
        random.permutation(60),
    )
    first = assess(X, X[:, :2], labels)
    second = assess(1e3 * X[order] + 5, X[order, :2] * [-7, 7] + 2, labels[order].astype(str))
    for name in "visible_recall", "recall", "trustworthiness", "continuity", "class_agreement":
        assert getattr(first, name) == pytest.approx(getattr(second, name))


def test_class_agreement_is_the_vote_of_ten_neighbours_with_ties_shared():
    X, labels = SQUARE[:80], (SQUARE[:80, 0] + SQUARE[80:160, 0] > 1).astype(int)
    # scikit-learn gives a tie to the first class, so each class takes a turn at being first.
    voter = KNeighborsClassifier(10)
    both = [cross_val_score(voter, X, y, cv=LeaveOneOut()).mean() for y in (labels, 1 - labels)]
    assert assess(X, X, labels).class_agreement == pytest.approx(np.mean(both))


def test_rows_without_a_label_are_passed_over_and_names_are_no_classes():
    labels = np.where(SQUARE[:, 0] > 0.5, "a", "b").astype(object)
    labels[100:] = None
    known = assess(SQUARE[:100], SQUARE[:100], labels[:100]).class_agreement
    assert assess(SQUARE, SQUARE, labels).class_agreement == known > 0.9
    for none in None, np.arange(400), np.zeros(400):
        assert assess(SQUARE, SQUARE, none).class_agreement is None


def test_the_metric_measures_the_input():
    X = np.random.default_rng(0).normal(size=(80, 6))
    expected = trustworthiness(X, X[:, :2], n_neighbors=10, metric="cosine")
    assert assess(X, X[:, :2], metric="cosine").trustworthiness == pytest.approx(expected)
    assert assess(cdist(X, X), X[:, :2], metric="precomputed") == assess(X, X[:, :2])
    assert assess(sparse.csr_array(X), X[:, :2]) == assess(X, X[:, :2])


def test_rows_that_were_left_out_of_the_view_do_not_look_like_a_collapse():
    X = np.vstack([SQUARE, [[-999, -999], [-999, -998]]])
    scores = score_picture(PointSet(X), X, far=X[:, 0] < 0)
    assert scores.visible_recall > 0.85
    assert scores.verdict.good


def test_an_axis_that_only_tells_far_rows_from_the_others_is_not_magnified():
    far = np.arange(400) < 20
    Y = np.column_stack([np.where(far, 5, -0.25 + 1e-13 * SQUARE[:, 0]), SQUARE[:, 1]])
    assert in_view(Y, far).all()
    Y[~far, 0] = -0.25 + 1e-3 * SQUARE[~far, 0]
    assert (in_view(Y, far) == ~far).all()


def test_rounding_is_not_magnified_when_another_axis_cuts_off_the_far_rows():
    far = np.arange(400) < 20
    Y = np.where(far[:, None], 5, -0.25 + [1e-13, 1e-5] * SQUARE)
    assert in_view(Y, far).all()
    assert score_picture(PointSet(SQUARE), Y, far=far).visible_recall < 0.1


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="X has 400 rows, but its picture Y has 9"):
        assess(SQUARE, SQUARE[:9])
    with pytest.raises(ValueError, match="one label for each of the 400 rows"):
        assess(SQUARE, SQUARE, [1, 2])
    with pytest.raises(ValueError, match="Y contains NaN"):
        assess(SQUARE, SQUARE * np.nan)
    assert assess(SQUARE, np.zeros(400)).visible_recall < 0.05


@pytest.mark.parametrize(("name", "noise"), [("holed-roll", 0), ("s-curve", 0.5), ("helix", 0.5)])
def test_the_flat_layout_of_a_sheet_is_its_truth(name, noise):
    data = builtin(name, 1500, noise)
    sheet = sheet_of(PointSet(data.X))
    assert sheet.layout.shape[1] == data.truth.shape[1]
    assert worst_r2(sheet.layout, data.truth[sheet.rows]) > (0.97 if noise else 0.99)


def test_a_ball_a_sphere_the_digits_and_branching_clusters_are_no_sheets():
    branches = PCA(10, random_state=0).fit_transform(builtin("cells").X)
    ball = np.random.default_rng(0).normal(size=(600, 3))
    for X in branches, ball, builtin("closed-sphere", 600).X, load_digits().data[:600]:
        assert sheet_of(PointSet(X)) is None
