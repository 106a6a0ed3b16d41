"""The list of uploads keeps to its bounds, and lets go of what it drops."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from manifold_core.data import limits


def script():
    import streamlit as st

    import app
    from pages.widgets import frame

    frame.run(sorted(app.PAGES, key=lambda entry: entry[0] != "data"))
    from pages.widgets import held

    st.session_state.names = [file.filename for file in held.files().values()]


def table(seed):
    values = np.random.default_rng(seed).random((20, 3))
    return pd.DataFrame(values, columns=list("abc")).to_csv(index=False).encode()


@pytest.fixture
def app():
    st.cache_resource.clear()  # Each AppTest has its own register of components.
    return AppTest.from_function(script, default_timeout=120).run()


def send(app, *files):
    uploader = next(one for one in app.file_uploader if one.key.startswith("file-"))
    uploader.set_value([(name, content, "text/csv") for name, content in files]).run()
    assert not app.exception
    return app


def test_the_oldest_upload_goes_with_a_word_and_is_freed(app, monkeypatch):
    monkeypatch.setattr(limits, "MAX_HELD_FILES", 2)
    first = weakref.ref(send(app, ("0.csv", table(0))).session_state.upload.reading.dataset)
    send(send(app, ("1.csv", table(1))), ("2.csv", table(2)))
    assert app.session_state.names == ["1.csv", "2.csv"]
    assert '"0.csv" left the list' in app.info[0].value
    gc.collect()
    assert first() is None
    monkeypatch.setattr(limits, "MAX_HELD_BYTES", 1)
    assert send(app, ("3.csv", table(3))).session_state.names == ["3.csv"]


def test_labels_that_raise_a_question_leave_the_data_in_use_and_offer_the_answer(app):
    data = pd.DataFrame({"name": list("pqrs"), "a": [1.5, 2, 9, 4], "b": [3.5, 1, 7, 2]})
    labels = b"name,kind\nw,x\nv,x\nu,y\nt,y\n"
    send(app, ("data.csv", data.to_csv(index=False).encode()), ("labels.csv", labels))
    assert "labels.csv was not used as labels" in app.error[0].value
    assert app.session_state.upload.reading.dataset.labels is None
    next(button for button in app.button if "row order" in button.label).click().run()
    assert list(app.session_state.upload.reading.dataset.labels) == list("xxyy")


def test_the_page_words_no_offer_as_python(app):
    data = pd.DataFrame({"a": [1.5, 2, 9, 4], "b": [3.5, 1, 7, 2], "year": [2020, 2024] * 2})
    shown = " ".join(
        one.proto.body for one in send(app, ("a.csv", data.to_csv().encode())).get("html")
    )
    assert "Left &quot;year&quot; out of the features" in shown and "include=" not in shown
