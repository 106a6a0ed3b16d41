"""What "Why reduce?", "Write it yourself" and "On real data" claim."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import eigh, orth
from scipy.spatial.distance import cdist, pdist

from manifold_core.analysis.checker.elsewhere import compare_with_panel
from manifold_core.analysis.checker.verdict import check
from manifold_core.export.spreadsheet import csv_bytes
from manifold_core.export.tables import prepared_table
from manifold_core.pipeline import Settings, embed
from manifold_core.scores.assess import assess
from manifold_core.ui.lesson import cases, dimensions, real_data, slips
from manifold_core.ui.lesson.contents import DIMENSIONS, SLIP_NEIGHBOURS, SLIPS
from manifold_core.ui.link import FIELDS
from pages.lesson.prose import filled, passages


def test_the_lesson_assumes_the_defaults_of_links():
    assert {name: FIELDS[name].default for name in cases.DEFAULTS} == cases.DEFAULTS


def test_contrast_by_hand():
    # The three points have the ratios 3, 2 and 1.5.
    assert dimensions.contrast(pdist([[0], [1], [3]])) == 2


def test_distances_lose_contrast_as_theory_says():
    quoted = [dimensions.cube_values(count) for count in DIMENSIONS]
    contrasts = [one["contrast"] for one in quoted]
    assert contrasts == sorted(contrasts, reverse=True)
    assert contrasts[0] > 100 and contrasts[-1] < 1.15
    # One squared difference has mean 1/6 and variance 7/180, and a root halves the deviation.
    assert quoted[-1]["deviation"] == pytest.approx(3 * np.sqrt(7 / 180 / 1000), rel=0.05)


def test_pictures_keep_their_contrast_and_lie_on_a_circle():
    quoted = dimensions.picture_values()
    assert quoted["contrast"] > 10 * quoted["random_contrast"]
    assert quoted["agreement"] > 0.99


def test_the_printed_program_reads_the_download_and_matches_compare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cells.csv").write_bytes(csv_bytes(prepared_table(slips.cells())))
    Path("my_lle.py").write_text(slips.program(), encoding="utf-8")
    runpy.run_path("my_lle.py")
    ours = embed(slips.cells(), Settings())
    assert compare_with_panel(np.loadtxt("my-lle.csv", delimiter=","), "LLE", ours).correct
    for slip in SLIPS:
        assert check(slips.cells().X, "lle", {"Y": slips.picture(slip, 12)}).slip == slip


def test_the_printed_lpp_is_right():
    names = {"np": np, "cdist": cdist, "eigh": eigh, "orth": orth}
    exec("\n".join([*slips.CODE.values(), slips.LPP_CODE]), names)
    assert check(slips.cells().X, "lpp", {"Y": names["lpp"](slips.cells().X)}).correct


@pytest.mark.parametrize("k", [*SLIP_NEIGHBOURS, 12])
def test_each_slip_draws_what_its_text_says(k):
    said = {slip: slips.quoted_values(slip, k) for slip in SLIPS}
    cells = slips.cells().dataset
    scattered = assess(cells.X, slips.picture("rows", k), cells.labels)
    assert said["rows"]["match"] < 0.02 and scattered.class_agreement < 0.25
    assert said["constant"]["deviation"] < 1e-5
    assert said["self"]["own_weight"] > 0.9 and said["self"]["shrunk"] > 100
    assert said["self"]["match"] > 0.8
    assert said["largest"]["few"] < slips.CELLS / 10 and said["largest"]["largest"] > 1
    for slip in SLIPS:
        assert "«" not in filled(passages("write-it")[slip], said[slip])


def test_digits_become_spikes_that_repulsion_opens():
    plain = real_data.spikes(0.0).quoted_values
    assert plain["inside"] > 0.9 and plain["between"] > 0.95
    assert plain["visible"] < plain["tsne_visible"] / 2
    pytest.importorskip("openTSNE")
    half, full = (real_data.spikes(spread).quoted_values["visible"] for spread in (0.5, 1.0))
    assert plain["visible"] < half < full
    assert full > plain["tsne_visible"] - 0.05


@pytest.mark.parametrize("times", [5, 20])
def test_t_sne_keeps_neither_gaps_nor_sizes(times):
    said = real_data.gaps(times).quoted_values
    assert said["gap"] == pytest.approx(times, rel=0.05) and said["width"] > 4
    assert said["drawn_gap"] < 2.5 and 0.7 < said["drawn_width"] < 1.4


def test_enough_features_separate_random_labels_but_only_in_the_fitted_rows():
    few, many = (real_data.random_labels(features).quoted_values for features in (2, 60))
    assert few["fitted"] < 0.55 and many["fitted"] == 1
    assert abs(few["held_out"] - 1 / 3) < 0.1 and abs(many["held_out"] - 1 / 3) < 0.1
