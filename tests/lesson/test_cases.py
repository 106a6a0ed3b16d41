"""Each case shows what its text claims."""

from urllib.parse import parse_qsl

import numpy as np
import pytest
from textbook import worst_r2

from manifold_core.pipeline import CACHE, Settings, embed
from manifold_core.solvers.spectrum import is_spike
from manifold_core.ui.lesson.case_exhibits import case_exhibit, new_paths
from manifold_core.ui.lesson.cases import CASES, fit_case, link_values
from manifold_core.ui.lesson.contents import CASE_TITLES
from manifold_core.ui.lesson.roll import shortcuts
from manifold_core.ui.link import FIELDS, read_link, write_link
from pages.lesson.prose import filled, passages


def notch_of(key, value):
    return CASES[key].first_notch if value is None else CASES[key].notches.index(value) + 1


def quoted_values(key, value=None):
    return case_exhibit(key, notch_of(key, value)).quoted_values


def fits(key, value=None):
    return fit_case(CASES[key].at(notch_of(key, value)))


def test_the_link_and_the_page_know_the_same_cases():
    assert list(CASES) == list(CASE_TITLES)


@pytest.mark.parametrize("key", CASES)
def test_every_notch_has_its_numbers_and_survives_a_link(key):
    text = passages(f"cases/{key}")
    assert list(text) == ["setting", "readout", "question", "answer"]
    for notch in range(1, len(CASES[key].notches) + 1):
        words = filled(" ".join(text.values()), case_exhibit(key, notch).quoted_values)
        assert "«" not in words and "nan" not in words.split()
        values = link_values(CASES[key].at(notch)) | {"notch": notch}
        read, notes = read_link(dict(parse_qsl(write_link(values))))
        assert notes == []
        assert {name: read.get(name, FIELDS[name].default) for name in values} == values


def test_a_second_visitor_computes_nothing():
    first, before = case_exhibit("noise", 2), CACHE.computed.copy()
    assert case_exhibit("noise", 2) is first
    assert CACHE.computed == before


def test_small_k_has_a_zero_for_each_closed_group_until_it_is_repaired():
    (off, on), said = fits("small-k"), quoted_values("small-k")
    structure = off.prepared.point_set().structure(5)
    assert structure.pieces == 1
    assert (said["groups"], said["zeros_off"], said["zeros_on"]) == (3, 2, 0)
    assert np.abs(off.coordinates - off.estimator.weights_ @ off.coordinates).max() < 1e-9
    for group in range(3):
        assert np.ptp(off.coordinates[structure.group_of == group], axis=0).max() < 1e-6
    assert np.abs(off.coordinates).max() > 10 and not is_spike(on.coordinates)
    assert said["trust"] + 0.05 < said["trust_on"] < quoted_values("small-k", 12)["trust_on"] - 0.01


def test_large_k_makes_shortcuts_at_the_rim_and_a_handful_folds_the_sheet():
    (result,), said = fits("large-k"), quoted_values("large-k")
    assert 0 < said["shortcut_share"] < 0.01 and said["linear"] > 0.85 and said["trust"] < 0.9
    truth = result.prepared.dataset.truth
    starts = truth[shortcuts(result.prepared, result.graph)[:, 0]]
    assert np.median(np.minimum(starts, truth.max(axis=0) - starts).min(axis=1)) < 1
    assert (
        quoted_values("large-k", 30)["shortcuts"] == 0
        and quoted_values("large-k", 30)["trust"] > 0.99
    )
    assert (
        0 < quoted_values("large-k", 40)["shortcuts"] <= 5
        and quoted_values("large-k", 40)["trust"] < 0.96
    )


def test_a_closed_sphere_is_squashed_at_any_k_and_a_punctured_one_opens():
    (result,) = fits("sphere")
    assert worst_r2(result.prepared.X, result.coordinates) == pytest.approx(
        quoted_values("sphere")["linear"]
    )
    assert quoted_values("sphere")["linear"] > 0.99
    # The colour is a direction that the picture loses, so the two sides mix.
    assert worst_r2(result.coordinates, result.prepared.X[:, [1]]) < 0.35
    for k in 6, 12, 40:
        assert embed(result.prepared, Settings(n_neighbors=k)).scores.trustworthiness < 0.9
    assert quoted_values("sphere", "punctured-sphere")["trust"] > 0.999


def test_uneven_sampling_fails_at_the_sparse_end_and_leaves_a_wedge():
    said = quoted_values("uneven")
    assert said["outer_reach"] > 3 * said["inner_reach"]
    assert said["outer_shortcuts"] == said["shortcuts"] > 0
    (result,) = fits("uneven", 5000)
    along, width = result.prepared.dataset.truth[:, 0], result.coordinates[:, 1]
    assert quoted_values("uneven", 5000)["shortcuts"] == 0
    assert np.ptp(width[along < 10]) > 4 * np.ptp(width[along > 70])


def test_noise_takes_the_shape_first_and_then_the_order():
    clean, little, much = (
        quoted_values("noise", 0.0),
        quoted_values("noise", 0.3),
        quoted_values("noise"),
    )
    assert clean["agreement"] > 0.95 and little["agreement"] < 0.7
    assert little["trust"] > 0.99 and little["shortcuts"] == 0
    assert 0 < much["shortcut_share"] < 0.005 and much["trust"] < 0.9 and much["linear"] > 0.9


def test_much_regularisation_draws_the_horseshoe_of_eigenmaps():
    (result,), said = fits("much-reg"), quoted_values("much-reg")
    assert said["parabola"] > 0.98 and said["across"] < 0.01
    assert quoted_values("much-reg", 1e-3)["across"] > 0.95
    along, across = result.prepared.dataset.truth.T
    s = np.pi * along / along.max()
    assert worst_r2(result.coordinates, np.column_stack([np.cos(s), np.cos(2 * s)])) > 0.95
    assert (
        worst_r2(result.coordinates, embed(result.prepared, Settings("eigenmaps")).coordinates)
        > 0.95
    )
    later = embed(result.prepared, Settings(reg=0.1, n_components=8))
    assert worst_r2(later.coordinates, across[:, None]) > 0.9


def test_little_regularisation_returns_the_input():
    (result,), said = fits("little-reg"), quoted_values("little-reg")
    assert said["error"] < 1e-6 and said["linear"] > 0.9995 and said["trust"] < 0.85
    three = embed(result.prepared, Settings(reg=said["reg"], n_components=3))
    assert worst_r2(result.prepared.X, three.coordinates) > 0.99
    assert quoted_values("little-reg", 1e-3)["linear"] < 0.3


@pytest.mark.parametrize("k", CASES["lpp-roll"].notches)
def test_lpp_looks_down_the_roll_and_loses_its_width(k):
    (lpp, _), said = fits("lpp-roll", k), quoted_values("lpp-roll", k)
    assert said["tilt"] < 3 and said["across"] < 0.01 and said["lle_recall"] > 1.9 * said["recall"]
    X = lpp.prepared.X
    assert worst_r2(X, lpp.prepared.dataset.truth[:, :1]) < 0.3
    edges = X[lpp.graph.sources] - X[lpp.graph.targets]
    assert np.mean(edges**2, axis=0).argmax() == X.var(axis=0).argmin() == 1


def test_new_points_stay_even_under_lpp_and_leap_under_lle():
    (lle, lpp), said = fits("new-points"), quoted_values("new-points")
    on_sheet, in_gap = new_paths().values()
    assert said["lpp_leap"] == pytest.approx(1) and said["lle_leap"] > 100
    assert worst_r2(lle.place(on_sheet)[:, 1:], on_sheet[:, 1:2]) > 0.99
    assert np.ptp(lpp.place(on_sheet), axis=0).max() < 0.03 * np.ptp(lpp.coordinates)
    # The fitted point that each new one lands on: its own layer's, or one across the roll.
    gaps = np.linalg.norm(lle.place(in_gap)[:, None] - lle.coordinates, axis=2)
    hosts = lle.prepared.X[gaps.argmin(axis=1)]
    assert gaps.min(axis=1).max() < 0.2
    assert np.linalg.norm(hosts - in_gap, axis=1)[[0, 5, -6, -1]].max() < 2.5
    assert hosts[:, 0].min() < -5


def test_with_more_features_than_samples_lpp_is_eigenmaps_and_a_ridge_helps():
    (lpp, eigenmaps), said = fits("wide"), quoted_values("wide")
    assert said["rank"] == said["n"] - 1 < said["features"]
    np.testing.assert_allclose(lpp.eigenvalues[:2], eigenmaps.eigenvalues[:2], rtol=1e-6)
    assert said["same"] > 0.999999 and said["agreement"] > 0.99 and said["unseen_agreement"] < 0.8
    eased = quoted_values("wide", 0.1)
    assert eased["unseen_agreement"] > 0.95 and eased["agreement"] < said["agreement"]
    most = fits("wide", 1.0)[0]
    assert most.scores.agreement < 0.5
    leading = embed(most.prepared, Settings("pca", n_components=4))
    assert worst_r2(leading.coordinates, most.coordinates) > 0.9
