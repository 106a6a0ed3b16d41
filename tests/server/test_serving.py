"""The server's defaults, and the app as installed outside the checkout."""

import asyncio
import http.client
import io
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from driving import Server
from proxy import Proxy
from server.waiting import until
from starlette.responses import HTMLResponse
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from manifold_core.cli.main import COMMANDS, main
from manifold_core.ui.server import hosting, web

COMMAND = (sys.executable, "-m", "manifold_core", "--port={port}")
SCRIPT = b'<script type="module" src="lab/views/component.js">'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    # Stands in for a browser, and writes down what it was asked to open.
    (elsewhere / "browser.py").write_text("import sys; open('opened', 'w').write(sys.argv[1])")
    environment = {"BROWSER": f"{sys.executable} browser.py %s"}
    with Server(*COMMAND, cwd=elsewhere, env=environment) as server:
        server.opened = elsewhere / "opened"
        yield server


def get(server, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", path, headers=headers)
    return connection.getresponse()


def status(server, path, **headers):
    return get(server, path, **headers).status


@contextmanager
def tab(address, host, query="n=50"):
    """A connection to our own server at `address`, from a page that it served as `host`."""
    with (
        socket.create_connection(address) as own,
        connect(
            f"ws://{host}/_stcore/stream",
            sock=own,
            origin=f"http://{host}",
            open_timeout=120,
            ping_interval=None,
            max_queue=None,
        ) as connection,
    ):
        request = BackMsg()
        request.rerun_script.query_string = query
        connection.send(request.SerializeToString())
        yield map(ForwardMsg.FromString, connection)


def first(messages, wanted):
    for message in messages:
        if wanted(message):
            return message
        assert not message.HasField("script_finished")
    raise AssertionError("The server closed the connection.")


def is_picture(message):
    return '"kind": "linked"' in message.delta.new_element.bidi_component.json


def test_it_opens_a_browser_and_shows_no_advert(server):
    assert until(lambda: server.opened.exists() and server.opened.read_text()) == server.url
    assert f"Manifold Lab is at {server.url}" in server.log()
    with tab(("127.0.0.1", server.port), "localhost") as messages:
        greeting = first(messages, lambda message: message.HasField("new_session"))
    assert not greeting.new_session.initialize.recommend_skills_install
    assert "skills" not in server.log()


def test_the_page_brings_one_cookie_and_names_the_modules(server):
    page = get(server, "/compare", Accept="text/html")
    (cookie,) = [one for one in page.headers.get_all("set-cookie") if "manifold-lab" in one]
    assert "HttpOnly" in cookie
    again = get(server, "/", Accept="text/html", Cookie=cookie.partition(";")[0])
    assert "manifold-lab" not in again.headers.get("set-cookie", "")
    assert "<lab/views/panel.js>;rel=modulepreload" in page.headers["link"]
    assert SCRIPT in page.read()
    # Proxies commonly allow 4 kB of headers.
    assert len(str(page.headers)) < 3500
    tag = get(server, "/lab/views/panel.js").headers["etag"]
    assert status(server, "/lab/views/panel.js", **{"If-None-Match": tag}) == 304


@pytest.mark.parametrize("prefix", ["", "/class/manifold"])
def test_a_page_gets_the_script_and_a_download_stays_as_it_is(prefix, monkeypatch):
    monkeypatch.setattr(hosting, "prefix", lambda: prefix)
    content = b'<div id="root"></div>'

    def body_at(path):
        sent = []

        async def send(message):
            sent.append(message)

        scope = {"type": "http", "path": prefix + path, "headers": [(b"accept", b"text/html")]}
        # Playwright may have a loop running in this thread.
        ThreadPoolExecutor(1).submit(
            asyncio.run, web.PagePreloads(HTMLResponse(content))(scope, None, send)
        ).result()
        return sent[1]["body"]

    assert SCRIPT in body_at("/") and SCRIPT in body_at("/compare")
    assert body_at("/media/f00.html") == content


def test_closing_the_tab_ends_its_fit(server):
    def workers():
        children = psutil.Process(server.process.pid).children()
        return [child for child in children if "LokyProcess" in " ".join(child.cmdline())]

    with tab(("127.0.0.1", server.port), "localhost", "n=5000&method=tsne") as messages:
        first(messages, lambda message: message.delta.new_element.HasField("progress"))
        (worker,) = until(workers)
    # A worker that had finished would be kept for the next request.
    until(lambda: not worker.is_running())


def test_behind_a_proxy_its_name_is_allowed_and_the_limits_are_shared():
    flags = ("--no-browser", "--allow-host=https://lab.test/")
    with Server(*COMMAND, *flags) as server, Proxy(server.port) as proxy:
        address = ("127.0.0.1", proxy.port)
        with tab(address, "lab.test") as messages:
            uploader = first(messages, lambda one: one.delta.new_element.HasField("file_uploader"))
            assert uploader.delta.new_element.file_uploader.max_upload_size_mb == 100
            first(messages, is_picture)
        with pytest.raises(InvalidStatus), tab(address, "other.test"):
            pass
        page = get(server, "/", Accept="text/html")
        assert "manifold-lab" not in page.headers.get("set-cookie", "")
        assert "Anyone who can reach lab.test" in server.log()


def test_it_serves_on_the_loopback_of_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this computer has no IPv6")
    server = Server(*COMMAND, "--no-browser", "--host=::1")
    server.url = f"http://[::1]:{server.port}"
    with server, tab(("::1", server.port), f"[::1]:{server.port}") as messages:
        first(messages, is_picture)
        assert server.url in server.log()


@pytest.mark.parametrize(
    ("flag", "said"),
    [
        ("--port=0", "between 1 and"),
        ("--memory=nan", "at least 1 GB"),
        ("--allow-host=", "a name"),
        ("--prefix=/a/{b}", "a path"),
    ],
)
def test_bad_flags_are_explained(flag, said, capsys):
    assert main([flag]) == 1
    assert said in capsys.readouterr().err


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections("inet")
    assert {held.laddr.ip for held in sockets if held.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("host", "origin"),
    [("rebound.test", "http://rebound.test"), ("localhost", "http://other.test")],
)
def test_other_sites_pages_cannot_connect(server, host, origin):
    # The socket goes to our own server; only the headers bear the other names.
    with socket.create_connection(("127.0.0.1", server.port)) as own, pytest.raises(InvalidStatus):
        connect(f"ws://{host}/_stcore/stream", sock=own, origin=origin).close()


def test_the_views_route_serves_only_the_views(server):
    assert status(server, "/lab/views/linked.js") == status(server, "/lab/plotly.min.js") == 200
    assert status(server, "/lab/views/standalone.html") == 404


def test_a_page_under_another_name_says_how_to_allow_it(server):
    page = get(server, "/", Accept="text/html", Host="lab.test")
    assert page.status == 403
    assert b"MANIFOLD_LAB_LIMITS=shared" in page.read()


@pytest.mark.parametrize("encoding", ["cp1252", "gbk"])
def test_help_survives_a_pipe_in_any_encoding(encoding, monkeypatch):
    for command in [], *([name] for name in COMMANDS):
        pipe = io.TextIOWrapper(io.BytesIO(), encoding)
        monkeypatch.setattr(sys, "stdout", pipe)
        with pytest.raises(SystemExit, match="0"):
            main([*command, "--help"])
        assert b"--plugin" in pipe.detach().getvalue()


def test_the_core_never_imports_streamlit():
    code = "import sys, manifold_core as m; m.LLE, m.load, m.recommend; "
    code += "assert 'streamlit' not in sys.modules"
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2]).returncode == 0
    )
