from urllib.parse import parse_qsl

import pytest
from headless import opened, settings, views

from manifold_core.ui.link import read_link, write_link
from pages.widgets.recognition import run

STUDY = {"data": "wine", "judged": "pca,lda", "splits": "2"}


def curves(app):
    figure = views(app, "chart")[0]["figure"]
    return {trace["name"]: trace["y"] for trace in figure["data"] if "name" in trace}


@pytest.mark.parametrize(
    ("query", "session", "choice"),
    [
        (STUDY, {}, "tuned"),
        ({"v": "1", **STUDY}, {}, "test"),
        # These sessions began on Explore, whose link may or may not hold a study.
        ({"v": "1", **STUDY}, {"stored_link_to": "Explore"}, "test"),
        ({"v": "1", "data": "wine", "choose": "fixed"}, {}, "fixed"),
    ],
)
def test_only_a_stored_study_picks_on_the_test_rows_and_the_link_reopens_it(query, session, choice):
    app = opened("recognition", query, **session)
    link = dict(parse_qsl(write_link(settings(app))))
    assert link["choose"] == choice
    assert curves(opened("recognition", link)) == curves(app)


def test_a_stored_link_without_a_study_leads_to_a_fair_one():
    app = opened("recognition", {"v": "1", "data": "wine"}, stored_link_to="Explore")
    assert settings(app)["choose"] == "tuned"


def test_the_page_is_drawn_after_each_method_the_quickest_first(monkeypatch):
    drawn, finish = [], run.Run.finish

    def record(study):
        drawn.append([curve.name for curve in study.result().curves])
        finish(study)

    monkeypatch.setattr(run, "_BATCH_SECONDS", 0)
    monkeypatch.setattr(run.Run, "finish", record)
    app = opened("recognition", STUDY | {"judged": "lle,pca"})
    assert drawn == [["No reduction"], ["No reduction", "PCA"], ["No reduction", "LLE", "PCA"]]
    assert list(curves(app)) == drawn[-1]


@pytest.mark.parametrize("text", ["k:5", "lpp.k:0", "lpp.k:3000", "pca.k:3", "tsne.pca:3,4", "x"])
def test_a_link_cannot_fix_what_the_page_does_not_allow(text):
    values, notes = read_link({"v": "1", "judged_set": text})
    assert (values, len(notes)) == ({}, 1)
