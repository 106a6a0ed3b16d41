from collections import OrderedDict

import pytest

from manifold_core.data import limits as file_limits
from manifold_core.data.attempt import attempt
from manifold_core.errors import DataError
from manifold_core.ui.server import limits, visitors
from manifold_core.ui.workspace import Workspace, file_bytes


@pytest.fixture(autouse=True)
def ended(monkeypatch):
    """The sessions that were ended. Only one that is called "open" is connected."""
    ended = []
    monkeypatch.setattr(visitors, "_tabs", OrderedDict())
    monkeypatch.setattr(visitors, "_is_open", lambda session: session == "open")
    monkeypatch.setattr(visitors, "_end", ended.append)
    monkeypatch.setattr(limits, "_current", limits.Limits())
    return ended


def file(number=0):
    return attempt(("a.csv", f"a,b\n1.5,2.5\n3.5,1.5\n0.5,{number}.5\n".encode()))


def tab(upload, cookie="one", session="closed"):
    workspace = Workspace()
    workspace.visit.browser = visitors.browser({"manifold-lab-8501": cookie}, "localhost:8501")
    workspace.use(upload)
    visitors.keep(workspace, session)
    return workspace.visit.token


def test_only_the_same_browser_finds_a_tab_again():
    upload = file()
    token = tab(upload)
    assert visitors.kept("one", token).entry.file is upload
    assert visitors.kept("another", token) is visitors.kept(None, token) is None


def test_a_shared_server_keeps_nothing_for_the_next_person_at_a_browser():
    limits.choose(shared=True)
    tab(file())
    assert not visitors._tabs


def test_reloads_push_out_their_own_copies_and_never_an_open_tab():
    upload = file()
    kept, reloaded = [tab(upload, session="open"), tab(upload)], tab(upload)
    for _ in range(2 * visitors.MOST_CLOSED_TABS):
        assert visitors.kept("one", reloaded)
        reloaded = tab(upload)
    assert len(visitors._tabs) == 1 + visitors.MOST_CLOSED_TABS
    assert all(visitors.kept("one", token) for token in kept)


def test_the_files_of_closed_tabs_are_bounded_and_a_shared_one_counts_once(monkeypatch):
    upload = file()
    monkeypatch.setattr(file_limits, "MAX_HELD_BYTES", 2 * file_bytes(upload))
    tokens = [tab(file(1)), tab(upload), tab(upload), tab(file(2))]
    assert [bool(visitors.kept("one", token)) for token in tokens] == [False, True, True, True]


def test_a_removed_file_leaves_only_this_browsers_closed_tabs(ended):
    upload = file()
    closed, still_open, other = tab(upload), tab(upload, session="open"), tab(upload, "two")
    visitors.forget_file("one", upload.digest)
    assert visitors.kept("one", closed).files == {} and ended == ["closed"]
    assert visitors.kept("one", still_open).files and visitors.kept("two", other).files


def test_a_full_shared_server_takes_only_small_files():
    limits.choose(shared=False, memory=1e6)
    limits.require_room(50_000_000)
    limits.choose(shared=True, memory=1e6)
    limits.require_room(50_000)
    with pytest.raises(DataError, match="no memory left"):
        limits.require_room(50_000_000)
