"""Each tab has its own work, which a reload brings back or else names."""

import copy
import hashlib
import io
import json
import re
import sys

import numpy as np
import pandas as pd
import pytest
from driving import Server
from playwright.sync_api import expect
from uploading import download, give_role, heading, send, shown

from manifold_core.data.builtin import builtin

STORED = "manifold-lab file choices"
PATIENCE = 90_000
LASSO = (0.3, 0.2), (0.8, 0.2), (0.8, 0.7), (0.3, 0.7)


def csv(frame):
    return frame.to_csv(index=False).encode()


def table(rows, seed=0):
    frame = pd.DataFrame(np.random.default_rng(seed).random((rows, 3)), columns=list("abc"))
    return csv(frame.assign(kind=np.resize(list("wxyz"), rows)))


def another_tab(visitor, address):
    tab = copy.copy(visitor)
    tab.page = visitor.context.new_page()
    tab.page.on("websocket", tab._listen)
    return tab.open(address.removeprefix(visitor.url))


def reloaded(visitor):
    visitor.page.reload()
    return visitor.settle()


def rows_drawn(visitor):
    return len(visitor.coordinates("embedding")[0])


def says(visitor, text):
    expect(visitor.page.locator("body")).to_contain_text(text, timeout=PATIENCE)
    return visitor.settle()


def stored(visitor):
    return dict(visitor.page.evaluate(f"JSON.parse(localStorage.getItem({STORED!r}))") or ())


def store(visitor, content, choices):
    entries = json.dumps([[hashlib.sha256(content).hexdigest(), choices]])
    visitor.page.evaluate(f"(entries) => localStorage.setItem({STORED!r}, entries)", entries)


@pytest.fixture(scope="module")
def shared(browser, tmp_path_factory):
    command = (sys.executable, "-m", "manifold_core", "--no-browser", "--port={port}")
    with Server(*command, "--limits=shared", cwd=tmp_path_factory.mktemp("shared")) as server:
        yield server


def test_two_tabs_keep_their_own_files_and_never_change_each_other(visit):
    first = visit("/?n=100&method=pca")
    assert "tab=" not in first.page.url and "Copy link" not in first.text()
    send(first, "file", ("first.csv", table(40))).click("Features and scaling").click("log(1+x)")
    second = send(another_tab(first, "/?n=100&method=pca"), "file", ("second.csv", table(60)))
    assert rows_drawn(reloaded(first)) == 40 and "In force: log(1+x)" in first.text()
    assert shown(first, "Data") == "Your file: first.csv"
    assert rows_drawn(reloaded(second)) == 60 and "log(1+x)." not in second.text()
    second.page.close()

    before_reload = first.page.url
    twin = another_tab(reloaded(first), first.page.url)
    assert rows_drawn(twin) == 40 and twin.page.url != first.page.url
    assert "2 features" in heading(give_role(twin.go("Data"), "a", "Ignored"))
    assert "3 features" in heading(reloaded(first).go("Data"))
    first.go("Explore")
    twin.click("Remove this file")
    assert rows_drawn(reloaded(first)) == 40
    # The tab that the first reload closed has lost the file.
    assert "Upload the file" in twin.open(before_reload.removeprefix(first.url)).text()


def test_a_reload_restores_all_work_and_a_link_names_what_it_lacks(visit):
    visitor = visit("/?data=wine&method=pca&splits=1&judged=pca").drag("embedding", *LASSO)
    visitor.click("Name").page.get_by_label("Name of the class").fill("mine")
    visitor.click("Name these rows").click("Use as the label")
    visitor.drag("embedding", (0.15, 0.1), (0.3, 0.1), (0.3, 0.8), (0.15, 0.8)).click("Leave out")
    names = builtin("wine").feature_names
    visitor.click("Place further rows")
    send(visitor, "further", ("more.csv", csv(pd.DataFrame(np.ones((2, 13)), columns=names))))
    before = visitor.drag("embedding", *LASSO).shown("embedding")
    assert before["selection"] and rows_drawn(visitor) < 178 and before["traces"]

    after = reloaded(visitor).shown("embedding")
    assert (after["selection"], after["traces"]) == (before["selection"], before["traces"])
    assert "Missing" not in visitor.text()
    work = "a subset of the rows, named classes as the label, further rows and a selection"
    assert f"A link leaves out {work}. A reload keeps your work." in visitor.text()
    link = visitor.click("Copy link").page.get_by_test_id("stCode").inner_text().strip()
    assert visitor.page.url.startswith(f"{link}&tab=")
    visitor.page.keyboard.press("Escape")
    assert re.search(r"\b2 classes", reloaded(visitor.go("Recognition")).text())

    stranger = visit(link.removeprefix(visitor.url))
    assert f"Missing from this view: {work}." in stranger.text() and rows_drawn(stranger) == 178


def test_stored_choices_are_announced_and_can_be_forgotten(visit):
    visitor, content = visit("/data"), table(40)
    # As the first version that stored choices wrote them.
    store(visitor, content, '[{"ignore": ["c"]}, "b"]')
    send(visitor, "file", ("mine.csv", content))
    says(visitor, 'remembered your choices for this file: without "c"; coloured by "b".')
    assert "2 features" in heading(visitor)
    visitor.click("Forget these choices")
    assert "3 features" in heading(visitor) and "remembered" not in visitor.text()
    assert stored(visitor) == {}

    store(visitor.click("Remove this file"), content, '[{"option of the future": 1}, null]')
    says(send(visitor, "file", ("mine.csv", content)), "they do not fit it now")
    assert stored(visitor.click("Forget these choices")) == {}


def test_a_shared_server_remembers_nothing_and_says_what_a_reload_lost(visit, shared):
    visitor, content = visit("/data?method=pca", url=shared.url), table(40)
    store(visitor, content, '[{"ignore": ["c"]}, null]')
    before = stored(visitor)
    assert "3 features" in heading(send(visitor, "file", ("mine.csv", content)))
    assert "2 features" in heading(give_role(visitor, "a", "Ignored"))
    assert stored(visitor) == before

    visitor.go("Explore").drag("embedding", *LASSO).click("Embed only these")
    assert "So does a reload" in visitor.text() and "tab=" not in visitor.page.url
    says(reloaded(visitor), "Missing from this view: a subset of the rows.")
    assert "Upload the file" in visitor.text()
    assert "Traceback" not in shared.log()


def test_far_points_at_the_edge_of_a_sampled_picture_can_be_lassoed_and_saved(visit):
    rows = np.random.default_rng(0).random((10_100, 2))
    rows[:3, 0] = 500.5, 500.6, 500.7
    rows[:3, 1] = 0.5
    visitor = visit("/?data=upload&method=pca&standardise=0")
    send(visitor, "file", ("far.csv", csv(pd.DataFrame(rows, columns=["x", "y"]))))
    says(visitor, "Drawing 10,000 of 10,100 points")
    box, (x, y) = visitor.plot("input").bounding_box(), visitor.pixel("input", 1)
    corners = np.add([(-5, -9), (5, -9), (5, 9), (-5, 9)], (x - box["x"], y - box["y"]))
    says(visitor.drag("input", *corners / (box["width"], box["height"])), "3 rows selected")
    saved = pd.read_csv(io.BytesIO(download(visitor.click("Download"), "3 selected rows")))
    assert saved["x"].tolist() == [500.5, 500.6, 500.7]
