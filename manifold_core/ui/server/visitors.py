"""The workspaces that a personal server keeps for a reload, by a browser's cookie and a tab's name.

A shared server keeps nothing, since the next student may sit down at the same browser.
"""

import asyncio
import gc
import re
import secrets
import threading
from collections import OrderedDict
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from starlette.requests import HTTPConnection
from streamlit import runtime

from manifold_core.ui.server import limits

if TYPE_CHECKING:  # The server starts before the core is imported.
    from manifold_core.ui.workspace import Workspace

MOST_CLOSED_TABS = 20


class _Tab(NamedTuple):
    workspace: "Workspace"
    """A copy, which holds no fits and which no session changes."""
    session: str


_tabs: OrderedDict[tuple[str, str], _Tab] = OrderedDict()
"""By the cookie and the tab's token. The first is the first to be forgotten."""
_lock = threading.Lock()


def browser(cookies: Mapping[str, str], host: str | None) -> str | None:
    """The name of the browser that sent these cookies to `host`, if anything is kept for it."""
    return None if limits.current().shared else cookies.get(_cookie_name(host))


def new_cookie(request: HTTPConnection) -> str | None:
    """The `Set-Cookie` header for a browser that needs one."""
    name = _cookie_name(request.headers.get("host"))
    if limits.current().shared or name in request.cookies:
        return None
    # Were it Strict, a link from another site would arrive without it and replace it.
    return f"{name}={secrets.token_urlsafe()}; Path=/; HttpOnly; SameSite=Lax"


def _cookie_name(host: str | None) -> str:
    # Cookies ignore ports, so each server on a computer needs a name of its own.
    port = re.search(r":(\d+)$", host or "")
    return f"manifold-lab-{port[1] if port else 'visitor'}"


def keep(workspace: "Workspace", session: str) -> None:
    """Keep a tab's workspace as it is now, if its address needs that."""
    cookie, token = workspace.visit.browser, workspace.visit.token
    if cookie is None:
        return
    with _lock:
        _tabs.pop((cookie, token), None)
        if workspace.exceeds_link():
            _tabs[cookie, token] = _Tab(workspace.copy(), session)
            _trim()


def kept(cookie: str | None, token: str) -> "Workspace | None":
    """The workspace of one of this browser's tabs, to be copied."""
    with _lock:
        if cookie is None or (cookie, token) not in _tabs:
            return None
        # Its copy takes its place, so many reloads of one tab push out no other tab's work.
        _tabs.move_to_end((cookie, token), last=False)
        return _tabs[cookie, token].workspace


def forget_file(cookie: str | None, digest: str) -> None:
    """Take an upload out of this browser's closed tabs. An open tab keeps what it has."""
    with _lock:
        for key, tab in [*_tabs.items()]:
            if key[0] == cookie and digest in tab.workspace.files and not _is_open(tab.session):
                _tabs[key] = tab._replace(workspace=tab.workspace.without(digest))
                _end(tab.session)


def _trim() -> None:
    """Forget closed tabs until they are few, and their own files fit into one tab's allowance."""
    from manifold_core.data.limits import MAX_HELD_BYTES
    from manifold_core.ui.workspace import file_bytes

    closed = [key for key, tab in _tabs.items() if not _is_open(tab.session)]

    def bytes_of_closed() -> int:
        files = {key: set(tab.workspace.files.values()) for key, tab in _tabs.items()}
        in_use = set().union(*(files[key] for key in files if key not in closed))
        return sum(map(file_bytes, set().union(*map(files.__getitem__, closed)) - in_use))

    # The last one always stays, as its tab may be in the middle of a reload.
    while len(closed) > MOST_CLOSED_TABS or (
        len(closed) > 1 and bytes_of_closed() > MAX_HELD_BYTES
    ):
        del _tabs[closed.pop(0)]


def _is_open(session: str) -> bool:
    return runtime.get_instance().is_active_session(session)


def _end(session: str) -> None:
    """Streamlit keeps a closed tab's session, and so its files, in case the tab comes back."""
    server = runtime.get_instance()
    loop = asyncio.ensure_future(server.stopped).get_loop()
    loop.call_soon_threadsafe(server.close_session, session)
    loop.call_soon_threadsafe(gc.collect)
