"""The app as a host runs it: behind nginx on loopback, under a prefix."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from driving import Server
from server.waiting import until

CHECKOUT = Path(__file__).parents[2]
# The location is the one in docs/hosting.md.
NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off; client_body_temp_path .; proxy_temp_path .;
  fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port};
    location /class/manifold/ {{
      proxy_pass {target};
      proxy_http_version 1.1;
      proxy_set_header Host $http_host;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection $http_connection;
      client_max_body_size 105m;
    }}
  }}
}}"""


@contextmanager
def nginx(folder, target):
    """Gives the app's address. Chromium takes any name under localhost to be loopback."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if program is None:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("this needs nginx")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX.format(port=port, target=target))
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            until(lambda: (folder / "nginx.pid").exists() or proxy.poll() is not None)
            yield f"http://lab.localhost:{port}/class/manifold"
        finally:
            proxy.terminate()


def table(rows):
    points = np.random.default_rng(0).normal(size=(rows, 3))
    return "\n".join(["a,b,c", *(",".join(map(str, row)) for row in points)]).encode()


def assert_works(visit, url):
    visitor = visit("/compare?n=300", url=url)
    assert len(visitor.coordinates("panel-1")[0]) == 300
    # Going to the home page changes the address that the relative ones start from.
    before = visitor.go("Explore").coordinates("embedding")
    with visitor.page.expect_response(re.compile(f"^{url}/lab/frames/")) as frame:
        visitor.slide("Neighbours", 0.4, 0.6)
    assert frame.value.ok
    assert visitor.coordinates("embedding") != before
    assert visitor.page.url.startswith(f"{url}/?")
    assert len(visitor.upload("own.csv", table(40)).coordinates("embedding")[0]) == 40
    assert not [one for one in visitor.context.cookies() if "manifold" in one["name"]]
    return visitor


def test_a_prefix_that_is_kept(visit, tmp_path):
    flags = "--no-browser", "--port={port}", "--prefix=/class/manifold"
    server = Server(sys.executable, "-m", "manifold_core", *flags)
    origin, server.url = server.url, f"{server.url}/class/manifold"
    with server, nginx(tmp_path, origin) as url:
        assert_works(visit, url)
        assert "Traceback" not in server.log()


def test_streamlit_run_with_a_secret_and_a_prefix_that_is_stripped(visit, tmp_path):
    """Streamlit Community Cloud starts the app in this way."""
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "secrets.toml").write_text('MANIFOLD_LAB_LIMITS = "shared"')
    # The limit is lowered, so that small files can pass it.
    (tmp_path / "start.py").write_text(
        "from manifold_core.data import limits\nfrom streamlit.web.cli import main\n"
        "limits.share = lambda: setattr(limits, 'MAX_BYTES', 100_000)\nmain()"
    )
    command = sys.executable, "start.py", "run", CHECKOUT / "app.py", "--server.port={port}"
    with Server(*command, cwd=tmp_path) as server, nginx(tmp_path, f"{server.url}/") as url:
        visitor = assert_works(visit, url)
        assert "the shared ones" in server.log()

        files = [{"name": n, "mimeType": "text/csv", "buffer": table(1200)} for n in "ab"]
        visitor.page.locator("input[type=file]").first.set_input_files(files)
        visitor.page.get_by_text("chosen together may hold 0.1 MB in all").wait_for()
        assert len(visitor.settle().coordinates("embedding")[0]) == 40
        assert len(visitor.upload("a.csv", table(1200)).coordinates("embedding")[0]) == 1200
        assert "Traceback" not in server.log()


def test_a_slider_insists_on_its_last_value_when_a_busy_server_declines_frames(visit):
    visitor, declined = visit("/?n=300"), []

    def decline(route):
        declined.append(route.request.post_data_json["k"])
        route.fulfill(status=204)

    visitor.page.route(re.compile(r"/lab/frames/.*\?passing$"), decline)
    with visitor.page.expect_response(re.compile(r"/lab/frames/[^?]*$")) as last:
        visitor.slide("Neighbours", 0.5, 0.7)
    k = int(visitor.slider("Neighbours").input_value())
    assert declined
    assert last.value.request.post_data_json["k"] == k != 12
    assert "pictures" in last.value.json()
