import numpy as np
import pytest
from sklearn.datasets import make_blobs

from manifold_core import LLE, assess, load
from manifold_core.data.builtin import builtin
from manifold_core.graph.point_set import PointSet
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.scores.quality import agreement
from manifold_core.scores.verdict import verdict_on
from manifold_core.ui.lesson.cases import CASES, fit_case

ROLL = builtin("swiss-roll", seed=5)
POINTS = PointSet(ROLL.X)
ALONG, ACROSS = (ROLL.truth / ROLL.truth.max(axis=0)).T
RANDOM = np.random.default_rng(0)


def fault_of(*axes):
    return verdict_on(POINTS, np.column_stack(axes)).fault


def test_the_true_coordinates_have_no_fault_at_any_turn_or_stretch():
    for mixing in np.eye(2), [[1, 0], [0, 1e4]], [[1, 1], [-4, 4]]:
        assert verdict_on(POINTS, ROLL.truth @ mixing).worst is None


def test_a_fold_is_an_overlap_of_just_the_rows_in_its_two_layers():
    fault = fault_of(np.abs(ALONG - 0.25), ACROSS)
    assert (fault.kind, fault.lost_direction) == ("overlap", False)
    # The layers reach to 0.5, and the points at the crease are not far from each other.
    assert 0.3 < fault.share == len(fault.rows) / 2000 < 0.4
    assert ALONG[fault.rows].max() < 0.52
    assert np.abs(ALONG[fault.rows] - 0.25).min() > 0.03


def test_a_view_down_the_rolls_axis_loses_a_direction():
    fault = fault_of(ROLL.X[:, 0], ROLL.X[:, 2])
    assert (fault.kind, fault.lost_direction) == ("overlap", True)


def test_a_collapse_counts_just_the_rows_that_were_piled_up():
    piled = ALONG < 0.6
    fault = fault_of(np.where(piled, 0.5, ALONG), np.where(piled, 0.5, ACROSS))
    assert fault.kind == "collapse"
    assert fault.rows.tolist() == np.flatnonzero(piled).tolist()


def test_tearing_counts_the_rows_whose_neighbours_went_to_another_copy_of_the_sheet():
    moved = (ALONG > 0.5) & (np.arange(2000) % 2 == 0)
    fault = fault_of(ALONG, ACROSS + 3 * moved)
    assert fault.kind == "tearing"
    assert 0.3 < fault.share < 0.5
    assert ALONG[fault.rows].min() > 0.48


def test_a_horseshoe_is_bent_though_nothing_overlaps():
    assert fault_of(ALONG, (ALONG - 0.5) ** 2 + ACROSS / 8).kind == "bending"


def spiral(n):
    angle = np.linspace(1, 200, n)
    return np.column_stack([angle * np.cos(angle), angle * np.sin(angle)])


@pytest.mark.parametrize(
    "X",
    [
        RANDOM.standard_cauchy((1500, 2)),
        RANDOM.lognormal(sigma=2, size=(800, 2)),
        RANDOM.uniform(size=(500, 2)) * [1000, 1],
        RANDOM.normal(size=(300, 10)),
        RANDOM.normal(size=(200, 1)),
        RANDOM.integers(5, size=(300, 2)),
        RANDOM.normal(size=(2, 2)),
        make_blobs(600, cluster_std=1e-3, random_state=0)[0],
        spiral(1500),
        ROLL.X[:800, ::2],
    ],
)
def test_data_are_a_faultless_picture_of_themselves(X):
    assert assess(X, X).verdict.worst is None


@pytest.mark.parametrize("size", [4, 40])
def test_a_far_group_neither_tears_the_picture_nor_shrinks_it(size):
    square = np.random.default_rng(1).uniform(size=(500, 2))
    X, Y = square.copy(), square.copy()
    X[:size], Y[:size] = X[:size] + 30, Y[:size] + 1e4
    assert assess(X, Y).verdict.worst is None


def test_rows_are_the_tables_own_with_copies_and_in_a_sample():
    X = np.random.default_rng(1).uniform(size=(2400, 2))
    X = np.vstack([X[:100], X])
    scores = assess(X, np.where(X[:, :1] < 0.7, 0, X))
    rows = scores.verdict.fault.rows
    assert scores.verdict.fault.share == pytest.approx(0.7, abs=0.03)
    assert (X[rows, 0] < 0.7).all()
    assert rows[rows < 100].tolist() == (rows[(rows >= 100) & (rows < 200)] - 100).tolist() != []
    assert "sample of 2,000" in scores.notes[-1]


SHEETS = "swiss-roll holed-roll s-curve twin-peaks helix punctured-sphere uneven-roll clusters"


@pytest.mark.parametrize("name", [*SHEETS.split(), "two-layers"])
def test_verdicts_agree_with_the_true_coordinates_at_every_k(name):
    data = builtin(name, 1000, seed=7)
    point_set, flat = PointSet(data.X, width=40), data.truth / np.ptp(data.truth, axis=0)
    for k in range(4, 41):
        Y = LLE(k).fit_point_set(point_set).embedding_
        verdict, match = verdict_on(point_set, Y), agreement(Y, data.truth, data.labels)
        if verdict.good:
            assert match > 0.7, k
        elif match > 0.93:
            # R² overlooks a narrow fold, so the truth must show the overlap itself.
            assert verdict.fault.kind == "overlap", k
            shown = Y / np.ptp(Y, axis=0)
            for row in verdict.fault.rows[::10]:
                beside = np.linalg.norm(shown - shown[row], axis=1) <= 0.02
                assert np.linalg.norm(flat[beside] - flat[row], axis=1).max() > 0.05, k


@pytest.mark.parametrize(
    ("name", "symptom"),
    [
        ("small-k", "collapsed"),
        ("large-k", "on each other"),
        ("sphere", "on each other"),
        ("uneven", "on each other"),
        ("noise", "on each other"),
        ("much-reg", "loses a direction"),
        ("little-reg", "on each other"),
        ("lpp-roll", "loses a direction"),
    ],
)
def test_the_lessons_broken_pictures_get_the_fault_that_it_describes(name, symptom):
    assert symptom in fit_case(CASES[name].values)[0].scores.verdict.fault.symptom


def test_a_surface_on_one_axis_overlaps_and_a_curve_does_not():
    helix = builtin("helix", 600)
    assert assess(helix.X, LLE(n_components=1).fit_transform(helix.X)).verdict.good
    assert fault_of(ALONG).kind == "overlap"


@pytest.mark.parametrize(
    ("file", "settings", "good"),
    [
        ("pbmc68k_reduced.h5ad", Settings("lpp"), True),
        ("penguins.csv", Settings("lle"), True),
        ("ORL.mat", Settings("lle"), False),
        ("Yale_32x32.mat", Settings("lle", 6), False),
    ],
)
def test_spikes_on_real_files_are_faults_and_readable_pictures_are_not(
    shared_data, file, settings, good
):
    assert embed(prepare(load(shared_data / file)), settings).scores.verdict.good == good
