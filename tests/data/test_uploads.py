"""The list of uploads keeps to its bounds, and lets go of what it drops."""

import gc
import weakref
from pathlib import Path

import headless
import numpy as np
import pandas as pd
import pytest

import pages
from manifold_core.data import limits
from manifold_core.pipeline import CACHE


def table(seed):
    values = np.random.default_rng(seed).random((20, 3))
    return pd.DataFrame(values, columns=list("abc")).to_csv(index=False).encode()


@pytest.fixture
def app():
    return headless.opened("data")


def names(app):
    return [file.filename for file in headless.workspace(app).files.values()]


def dataset(app):
    return headless.workspace(app).entry.file.reading.dataset


def send(app, *files, to="file"):
    uploader = next(one for one in app.file_uploader if one.key.startswith(f"{to}-"))
    uploader.set_value([(name, content, "text/csv") for name, content in files]).run()
    assert not app.exception
    return app


def test_the_oldest_upload_goes_with_a_word_and_is_freed(app, monkeypatch):
    monkeypatch.setattr(limits, "MAX_HELD_FILES", 2)
    first = weakref.ref(dataset(send(app, ("0.csv", table(0)))))
    send(send(app, ("1.csv", table(1))), ("2.csv", table(2)))
    assert names(app) == ["1.csv", "2.csv"]
    assert '"0.csv" left the list' in app.info[0].value
    gc.collect()
    assert first() is None
    monkeypatch.setattr(limits, "MAX_HELD_BYTES", 1)
    assert names(send(app, ("3.csv", table(3)))) == ["3.csv"]


def test_labels_that_raise_a_question_leave_the_data_in_use_and_offer_the_answer(app):
    data = pd.DataFrame({"name": list("pqrs"), "a": [1.5, 2, 9, 4], "b": [3.5, 1, 7, 2]})
    labels = b"name,kind\nw,x\nv,x\nu,y\nt,y\n"
    send(app, ("data.csv", data.to_csv(index=False).encode()), ("labels.csv", labels))
    assert "labels.csv was not used as labels" in app.error[0].value
    assert dataset(app).labels is None
    next(button for button in app.button if "row order" in button.label).click().run()
    assert list(dataset(app).labels) == list("xxyy")


def test_the_page_words_no_offer_as_python(app):
    data = pd.DataFrame({"a": [1.5, 2, 9, 4], "b": [3.5, 1, 7, 2], "year": [2020, 2024] * 2})
    shown = " ".join(
        one.proto.body for one in send(app, ("a.csv", data.to_csv().encode())).get("html")
    )
    assert "Left &quot;year&quot; out of the features" in shown and "include=" not in shown


def turn_to(app, page):
    return headless.changed(app.switch_page(str(Path(pages.__file__).with_name(f"{page}.py"))))


def click(app, label):
    headless.labelled(app.button, label).click()
    return headless.changed(app)


def loose_keys(app):
    """Those that no widget has had. The keys of `state.bound` end in a number."""
    state = app.session_state._state._state
    widgets = state._key_id_mapper.id_key_mapping.values()
    return [key for key in state.filtered_state if key not in widgets and not key[-1].isdigit()]


def test_only_the_workspace_holds_a_file_so_a_removed_one_is_freed(app):
    before = set(CACHE._entries)
    send(app, ("mine.csv", table(10)))
    headless.settings(app).update(k=5, range=(4, 6), standardise=False)
    file = headless.workspace(app).entry.file
    parts = [weakref.ref(part) for part in (file, dataset(app), dataset(app).X)]
    del file
    send(turn_to(app, "compare"), ("more.csv", table(11)), to="further")
    send(app, ("places.csv", table(12)), to="coordinates")
    assert len(headless.panels(app)) == 3
    identity = next(v for v in headless.views(app, "attachment"))["content"]["points"]["identity"]
    event = {"identity": identity, "points": list(range(15))}
    headless.workspace(app).visit.selection_event = event
    click(headless.changed(app), "Embed only these")
    turn_to(turn_to(app, "sensitivity"), "data")
    assert loose_keys(app) == ["workspace"]
    computed = set(CACHE._entries) - before
    assert len(computed) > 10

    gc.disable()  # The app itself must free the file, at once.
    try:
        click(app, "Remove this file")
        assert [part() for part in parts] == [None] * 3
    finally:
        gc.enable()
    assert computed & set(CACHE._entries) == set()


def test_each_file_keeps_its_own_further_rows():
    app = headless.opened("explore", {"method": "pca", "n": "100"})
    send(send(app, ("0.csv", table(0))), ("for 0.csv", table(1)), to="further")
    send(send(app, ("2.csv", table(2))), ("for 2.csv", table(3)), to="further")
    send(app, ("wrong.csv", b"x,y\n1,2\n"), to="further")
    assert "wrong.csv was not placed" in app.error[0].value
    for name in ("0.csv", "2.csv"):
        digests = {file.filename: key for key, file in headless.workspace(app).files.items()}
        headless.labelled(app.selectbox, "Data").set_value(digests[name]).run()
        assert f"20 rows from for {name}" in " ".join(one.proto.body for one in app.get("html"))


def test_a_revised_file_of_labels_keeps_the_label_that_was_chosen(app):
    def labels(**columns):
        return "labels.csv", pd.DataFrame(columns).to_csv(index=False).encode()

    send(app, ("0.csv", table(0)), labels(kind=list("xy" * 10), site=list("pqrs" * 5)))
    assert dataset(app).label_name == "kind"
    headless.labelled(app.segmented_control, "Role of ` site `").set_value("label").run()
    send(app, labels(kind=list("xy" * 10), site=list("pqqq" * 5)), to="labels")
    assert list(dataset(app).labels) == list("pqqq" * 5)
    send(app, ("0.csv", table(0)), labels(kind=list("xy" * 10), site=list("ppqq" * 5)))
    assert list(dataset(app).labels) == list("ppqq" * 5)
    send(app, labels(kind=list("yx" * 10)), to="labels")
    assert dataset(app).label_name == "kind" and 'no column "site"' in app.info[0].value
