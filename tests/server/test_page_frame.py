"""Orientation, the cost question and notes, on real pages without a browser."""

import base64
from urllib.parse import parse_qsl

import headless
import numpy as np
import pytest
from headless import changed
from sklearn.manifold import LocallyLinearEmbedding
from streamlit.testing.v1 import AppTest

from manifold_core.data.builtin import builtin
from manifold_core.errors import LabError
from manifold_core.ui.link import write_link
from manifold_core.ui.server import dispatch, limits


def opened(page, query):
    return headless.opened(page, parse_qsl(query))


def pictures(app):
    return [
        np.column_stack(
            [np.frombuffer(base64.b64decode(a["bdata"]), "<f4") for a in own["coordinates"]]
        )
        for own in headless.panels(app)
    ]


def agreement(one, other):
    """The correlation of each axis."""
    return np.diag(np.corrcoef(one.T, other.T), one.shape[1])


def test_the_same_method_twice_lies_the_same_way_round():
    app = opened("compare", "n=400&methods=lpp,lpp&each=1&k_2=13&flip_1=1,2")
    assert (agreement(*pictures(app)) > 0.9).all()

    app = opened("compare", "n=400&methods=pca,lpp&each=1&flip_2=1,2")
    before = pictures(app)[1]
    first, second = pictures(changed(app, methods=("lpp", "lpp"), k_1=13))
    assert (agreement(first, second) > 0.9).all()
    np.testing.assert_array_equal(second, before)


def test_a_link_that_turns_a_twin_is_obeyed():
    app = opened("compare", "n=400&methods=lpp,lpp&each=1&flip_2=1")
    for _ in range(2):
        np.testing.assert_allclose(agreement(*pictures(app)), [-1, 1], atol=1e-5)
        changed(app, graph=True)


def test_a_version_1_link_to_modified_lle_keeps_scikit_learns_orientation():
    app = opened("explore", "v=1&method=mlle&n=800&flip=2")
    library = LocallyLinearEmbedding(n_neighbors=12, method="modified", random_state=0)
    expected = library.fit_transform(builtin("swiss-roll", 800).X) * [1, -1] * 800**0.5
    np.testing.assert_allclose(pictures(app)[0], expected, atol=1e-3)
    link = write_link(headless.settings(app))
    assert link.startswith("v=2&")
    np.testing.assert_array_equal(pictures(opened("explore", link)), pictures(app))


@pytest.fixture
def shared(monkeypatch):
    monkeypatch.setattr(limits, "_current", limits.Limits(True, 5.5e9, 600))
    started = []

    def in_worker(call, cost):
        started.append(call)
        raise LabError("There are no workers in this test.")

    monkeypatch.setattr(dispatch, "in_worker", in_worker)
    return started


def button(app, label):
    return next(button for button in app.button if button.label == label)


def test_one_panels_large_k_raises_the_question(shared):
    app = opened("compare", "n=100000&each=1&k_1=100&sample=0")
    (question,) = app.warning
    assert question.value.startswith("Fitting all 100,000 rows would take roughly")
    assert "This shared computer allows one request" in question.value
    assert button(app, "Fit all rows").disabled
    assert shared == []

    button(app, "Fit a sample and place the rest").click()
    assert not changed(app).warning
    prepared, settings, _ = shared[0].args
    assert settings.n_neighbors == 100
    assert 2000 <= prepared.sample == headless.settings(app)["sample"] < 100_000


def test_an_offered_sample_is_never_refused(shared):
    app = opened("sensitivity", "n=50000&range=4,40")
    button(app, "Fit a sample and place the rest").click()
    assert not changed(app).warning
    assert len(shared) == 1

    # Even the smallest sample is too much here, so the page goes on to its controls.
    app = opened("sensitivity", "n=50000&range=4,100&sweep=lle,mlle,hlle,ltsa")
    assert not app.warning
    assert "allows one request" in app.error[0].value
    assert app.multiselect
    assert len(shared) == 1


def test_a_large_recognition_raises_the_question(shared):
    app = opened("recognition", "data=cells&n=20000&splits=50")
    assert "Scoring 50 splits would take roughly" in app.warning[0].value
    assert button(app, "Run it anyway").disabled

    limits.choose(shared=False, memory=1e12)
    button(changed(app), "Run it anyway").click()
    assert shared == []
    assert not changed(app).warning
    assert len(shared) == 1


def test_warnings_come_first_and_look_different():
    def show():
        from manifold_core.notes import remark, warning
        from pages.widgets.shell import messages

        messages.notes([remark("a", "done"), "plain"], ["aside", warning("b", "<b>beware")])

    (listing,) = AppTest.from_function(show, default_timeout=300).run().get("html")
    assert listing.proto.body.endswith(
        '<li class="lab-warning">&lt;b&gt;beware</li><li>done</li><li>plain</li>'
        '<li class="lab-quiet">aside</li></ul>'
    )
