"""The workspace as a plain value: what follows the data, and what a copy or an address gives."""

from urllib.parse import parse_qsl

import numpy as np
import pytest

from manifold_core.data.attempt import attempt
from manifold_core.ui.workspace import opened


def file(seed):
    rows = np.random.default_rng(seed).random((9, 3))
    text = "\n".join(["a,b,c", *(",".join(map(str, row)) for row in rows)])
    return attempt((f"{seed}.csv", text.encode()))


def query(address):
    return dict(parse_qsl(address))


@pytest.fixture
def workspace():
    workspace = opened({"k": "7"})
    workspace.visit.browser = "cookie"
    workspace.show(None)
    return workspace


def with_work(workspace):
    workspace.use(file(0))
    workspace.settings.update(log=True, colour="b")
    picks = workspace.entry.use_samples("all")
    picks.selected = np.arange(4)
    picks.name("mine")
    picks.classes_are_label = True
    picks.narrow(np.arange(6))
    workspace.entry.further = ("more.csv", b"1,2,3")
    return workspace


def test_scaling_follows_the_data_and_a_stand_in(workspace):
    workspace.settings["pca"] = 2
    with_work(workspace).show("digits")
    assert workspace.settings == {"k": 7, "data": "upload", "no version": True}
    workspace.settings["unit_rows"] = True
    workspace.open_page("Learn")
    assert workspace.settings["log"] and "unit_rows" not in workspace.settings
    workspace.choose("swiss-roll")
    assert workspace.settings["pca"] == 2 and "log" not in workspace.settings


def test_a_links_scaling_goes_to_the_stand_in_or_the_file_that_it_asks_for():
    standing_in, asking = opened({"pca": "2"}), opened({"data": "upload", "pca": "2"})
    standing_in.show("digits")
    asking.show(None)
    asking.use(file(0))
    assert standing_in.settings["pca"] == asking.settings["pca"] == 2
    standing_in.show(None)
    assert "pca" not in standing_in.settings


def test_the_address_names_the_tab_only_when_a_link_is_not_enough(workspace):
    workspace.settings["flip"] = (1,)
    workspace.choose("wine")
    assert workspace.address() == "v=1&data=wine&k=7"
    link = "v=1&data=upload&log=1&k=7&omits=subset,label,further"
    assert with_work(workspace).link() == link
    assert workspace.address() == f"{link}&tab={workspace.visit.token}.1"
    workspace.visit.browser = None
    assert workspace.address() == link


def test_a_copy_is_whole_shares_the_file_and_goes_its_own_way(workspace):
    address = query(with_work(workspace).address())
    copy = opened(address, workspace)
    assert copy.entry.file is workspace.entry.file and copy.visit.token != workspace.visit.token
    assert copy.link() == workspace.link() and copy.settings["colour"] == "b"
    assert copy.missing() == []
    assert opened(address).missing() == ["subset", "label", "further"]

    picks = copy.entry.current_picks()
    picks.go_back()
    picks.remove_class("mine")
    copy.settings["k"] = 9
    copy.remove(copy.chosen)
    assert query(workspace.address()) == address


def test_an_older_or_edited_address_gets_its_own_file_and_settings(workspace):
    first = query(with_work(workspace).address())
    workspace.use(file(1))
    workspace.settings.update(unit_rows=True, k=5)
    copy = opened(first | {"k": "8"}, workspace)
    assert copy.entry.file.filename == "0.csv"
    assert copy.settings == {"data": "upload", "log": True, "colour": "b", "k": 8}
    copy.choose(workspace.chosen)
    assert copy.settings["unit_rows"]
    assert opened(first, workspace.without(file(0).digest)).entry.file is None


def test_an_address_of_a_tab_that_is_gone_says_so(workspace):
    with_work(workspace).choose("wine")
    address = query(workspace.address())
    assert opened(address, workspace).visit.link_notes == []
    assert "files or work on other data" in opened(address).visit.link_notes[0]
