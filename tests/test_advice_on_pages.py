import numpy as np
import pytest
from headless import changed, labelled, opened, panels, views

from manifold_core.ui.figures.theme import unpacked


def said(app):
    return " ".join(element.proto.body for element in app.get("html"))


def press(app, label):
    labelled(app.button, label).click()
    return changed(app)


def test_on_compare_each_side_is_advised_and_undo_brings_the_pictures_back():
    # k_2 is left over from an earlier "Settings per side", and is not in force.
    app = opened("compare", {"data": "cells", "n": "60", "k": "5", "k_2": "30"})
    before = [np.abs(unpacked(panel["coordinates"][0])).tolist() for panel in panels(app)]
    press(app, "Recommend settings")
    after = [np.abs(unpacked(panel["coordinates"][0])).tolist() for panel in panels(app)]
    assert app.session_state.workspace.settings["each"]
    assert "LLE: k=" in said(app)
    assert "LPP: k=" in said(app)
    assert after != before
    press(app, "Undo")
    assert [np.abs(unpacked(panel["coordinates"][0])).tolist() for panel in panels(app)] == before
    assert not app.session_state.workspace.settings["each"]
    assert app.session_state.workspace.settings["k_2"] == 30


def test_a_wide_table_gets_pca_first_at_the_press_of_a_button():
    app = opened("explore", {"data": "cells", "n": "60", "method": "lpp"})
    assert "under another name" in said(app)
    press(app, "PCA first")
    assert app.session_state.workspace.settings["pca"] == 20
    assert "under another name" not in said(app)


def test_a_remedy_changes_only_its_own_panel():
    pytest.importorskip("openTSNE")
    query = {"data": "wine", "methods": "lle,lle", "each": "1", "spread_1": "0.9"}
    app = press(opened("compare", query), "Spread")
    assert (
        app.session_state.workspace.settings["spread_1"],
        app.session_state.workspace.settings["spread_2"],
    ) == (
        0.9,
        1,
    )
    assert not [button for button in app.button if button.label == "Spread"]


def test_a_supervised_picture_stands_beside_its_held_out_score():
    assert "Of held-out rows" in said(opened("explore", {"data": "wine", "method": "lda"}))


def test_recommends_scores_go_with_its_picture_and_undo_outlasts_a_second_press():
    app = opened("sensitivity", {"data": "wine", "sweep": "lle", "range": "4,5", "k": "4"})
    k = press(app, "Recommend settings").session_state.workspace.settings["k"]
    assert k > 5
    press(app, "Recommend settings")
    assert "LLE: keep k=" in said(app)
    assert views(changed(app, k=4), "scrubber")
    assert labelled(app.slider, "Range of k").value == (4, k)
    assert "Visible recall" not in said(app)
    press(app, "Undo")
    assert labelled(app.slider, "Range of k").value == (4, 5)
    assert not app.session_state.workspace.settings.get("reg")


def test_sensitivity_says_that_it_leaves_spread_out():
    pytest.importorskip("openTSNE")
    app = opened("sensitivity", {"data": "wine", "range": "8,9", "k": "8", "spread": "1"})
    assert "without Spread" in said(app)
