"""Nothing is lost to a reload, a dropped connection or a restart."""

import io
import re
import time
from contextlib import nullcontext

import pandas as pd
import pytest
from driving import Server
from playwright.sync_api import expect
from proxy import Proxy
from uploading import download

from manifold_core.data.builtin import builtin

TABLE = "\n".join(["a,b,c", *(",".join(map(str, row)) for row in builtin("s-curve", 60).X)])
# Streamlit forgets a session two minutes after its connection; here, after a second.
FORGETFUL = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}


def interrupt(visitor, proxy, port, meanwhile=lambda: time.sleep(2)):
    """Cut the line, by default for longer than a session is kept, then lead it to `port`."""
    app = visitor.page.get_by_test_id("stApp")
    proxy.cut()
    expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED", timeout=90_000)
    meanwhile()
    proxy.lead_to(port)
    expect(app).to_have_attribute("data-test-connection-state", "CONNECTED", timeout=120_000)
    visitor.settle()


def has_query(visitor, query):
    expect(visitor.page).to_have_url(re.compile(re.escape(f"?v=1&{query}")), timeout=90_000)


def test_settings_and_uploads_outlast_a_lost_connection(visit, tmp_path):
    with Server(cwd=tmp_path, env=FORGETFUL) as first, Proxy(first.port) as proxy:
        visitor = visit("/?n=300&k=7&range=8,12", url=proxy.url)
        entries = visitor.page.evaluate("history.length")
        visitor.choose("Data", "S-curve").nudge("Neighbours, k")
        interrupt(visitor, proxy, first.port)
        visitor.nudge("Neighbours, k")
        has_query(visitor, "data=s-curve&n=300&k=9")
        assert visitor.page.url.endswith("&range=8,12")
        assert visitor.page.evaluate("history.length") == entries

        visitor.upload("mine.csv", TABLE.encode())
        has_query(visitor, "data=upload")
        interrupt(visitor, proxy, first.port)
        visitor.nudge("Neighbours, k")
        has_query(visitor, "data=upload&n=300&k=10")
        visitor.page.reload()
        assert len(visitor.settle().coordinates("embedding")[0]) == 60

        stranger = visit(visitor.page.url.removeprefix(proxy.url), url=proxy.url)
        assert "Upload the file" in stranger.text()
        assert "mine.csv" not in stranger.text()
        stranger.page.close()

        visitor.nudge("Neighbours, k")
        has_query(visitor, "data=upload&n=300&k=11")
        with Server(cwd=tmp_path) as restarted:
            interrupt(visitor, proxy, restarted.port)
            # Said at once, without waiting for a move.
            expect(visitor.page.get_by_text("Upload the file")).to_be_visible(timeout=90_000)
            visitor.upload("mine.csv", TABLE.encode())
            assert len(visitor.coordinates("embedding")[0]) == 60
            has_query(visitor, "data=upload&n=300&k=11")
            visitor.page.close()
            assert "Traceback" not in first.log() + restarted.log()


@pytest.mark.parametrize("forgets", [False, True])
def test_a_lasso_and_a_move_without_a_connection_are_not_lost(visit, server, tmp_path, forgets):
    def lasso_and_move():
        box, mouse = visitor.plot("embedding").bounding_box(), visitor.page.mouse
        for corner, (x, y) in enumerate([(0.3, 0.2), (0.5, 0.2), (0.5, 0.5), (0.3, 0.5)]):
            mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
            if not corner:
                mouse.down()
        mouse.up()
        expect(visitor.page.locator(".lab-status")).not_to_have_text(f"{len(earlier)} selected")
        lassoed.extend(visitor.page.locator(".lab-status").inner_text().split())
        visitor.slider("Neighbours, k").press("ArrowRight")

    # Another server has never heard of the tab, as one that has forgotten it.
    with (
        Server(cwd=tmp_path) if forgets else nullcontext(server) as later,
        Proxy(server.port) as proxy,
    ):
        visitor, lassoed = visit("/?n=300&k=7", url=proxy.url), []
        visitor.drag("embedding", (0.2, 0.1), (0.9, 0.1), (0.9, 0.8), (0.2, 0.8))
        earlier, picture = visitor.shown("embedding")["selection"], visitor.coordinates("embedding")
        interrupt(visitor, proxy, later.port, lasso_and_move)
        has_query(visitor, "n=300&k=8")
        selected = visitor.settle().shown("embedding")["selection"]
        assert 0 < len(selected) == int(lassoed[0]) < len(earlier)
        assert visitor.slider("Neighbours, k").input_value() == "8"
        assert visitor.coordinates("embedding") != picture
        rows = pd.read_csv(io.BytesIO(download(visitor.click("Download"), "selected rows")))
        assert len(rows) == len(selected) and "LLE, k=8" in visitor.text()
        visitor.page.close()
