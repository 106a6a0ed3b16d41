"""Starts the app and drives it in Chromium, for browser tests and benchmarks."""

import base64
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

VIEWPORT = {"width": 1440, "height": 900}
_QUIET = (
    "--disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync"
)
# What the page is still waiting for or drawing; nothing once it has settled.
BUSY = """() => [
    !document.querySelector('[data-test-script-state=notRunning]') && 'run',
    !document.querySelector('.lab, [data-testid=stAlert], h1, h2, h3') && 'content',
    ...[...document.querySelectorAll(`.lab[aria-busy=true], [data-testid=stSkeleton],
        [data-testid=stBidiComponentRegular]:not([aria-busy=false])`)]
        .map((node) => node.outerHTML.slice(0, 150)),
].filter(Boolean)"""
# Streamlit's own is four times ours, so this shows whose styles are in force.
PAGE_MARGIN = (
    "getComputedStyle(document.querySelector('[data-testid=stMainBlockContainer]')).paddingLeft"
)
# Streamlit waits 200 ms for further keys. The page's own clock keeps that order under any load.
_PAUSE = "new Promise((resume) => setTimeout(() => requestAnimationFrame(resume), 230))"
_INK = """(canvas) => canvas.hidden ? 0 : canvas.getContext('2d')
    .getImageData(0, 0, canvas.width, canvas.height)
    .data.filter((v, i) => i % 4 === 3 && v).length"""
# What Plotly holds, apart from the few things that only the panel knows.
SHOWN = """({panel, data, layout, _fullLayout: {xaxis, yaxis, font}}) => {
    const {spec, progress} = panel.picture, points = data.find((trace) => trace.customdata);
    const selection = points.selectedpoints?.map((place) => points.customdata[place]) ?? null;
    return {
        selection: selection?.sort((a, b) => a - b) ?? null, progress, axes: spec.axes,
        ranges: spec.box ? panel.picture.ranges : [xaxis.range, yaxis.range],
        markSize: points.marker.size, ink: font.color, fontSize: font.size,
        traces: spec.traces ?? [], names: data.map(({name}) => name).filter(Boolean),
        images: layout.images?.length ?? 0, edges: layout.shapes?.[0]?.path.split('M').length ?? 0,
    };
}"""
# Where Plotly has put each point, in pixels of its plot.
SPOTS = """({data, _fullLayout: {xaxis, yaxis}}) => {
    const {x, y, customdata} = data.find((trace) => trace.customdata), spots = [];
    customdata.forEach((point, i) => {
        spots[point] = [xaxis._offset + xaxis.l2p(x[i]), yaxis._offset + yaxis.l2p(y[i])];
    });
    return spots;
}"""


def chromium_path(*preferred):
    names = (*preferred, "chromium", "chromium-browser", "google-chrome", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


def launch(browser_type, *flags, webgl=False, path=None):
    """Without WebGL unless asked, so that every test shows that the app needs none."""
    args = [*_QUIET.split(), "--enable-unsafe-swiftshader" if webgl else "--disable-3d-apis"]
    return browser_type.launch(executable_path=path or chromium_path(), args=[*args, *flags])


@contextmanager
def chromium(*flags, **options):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = launch(playwright.chromium, *flags, **options)
        yield browser
        browser.close()


class Server:
    """The app on a free loopback port. `command` gets the port in place of {port}."""

    def __init__(self, *command, cwd=None, env=None):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        command = command or (
            sys.executable,
            "-m",
            "manifold_core",
            "--no-browser",
            "--port={port}",
        )
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [str(word).format(port=self.port) for word in command],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdout=self._log,
            stderr=subprocess.STDOUT,
        )

    def __enter__(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + 90
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                direct.open(f"{self.url}/_stcore/health", timeout=5).close()
                return self
            except OSError:
                time.sleep(0.05)
        self.process.kill()
        raise RuntimeError(f"The app did not start:\n{self.log()}")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._log.close()

    def log(self):
        self._log.seek(0)
        return self._log.read().decode(errors="replace")


class Visitor:
    """One browser tab, with the actions that a person has."""

    def __init__(self, browser, url, **context):
        self.url = url
        self.context = browser.new_context(**{"viewport": VIEWPORT, **context})
        self.page = self.context.new_page()
        self.page.set_default_timeout(90_000)
        self.errors, self.requests = [], []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self._awaited = None
        self.page.on("websocket", self._listen)

    def _listen(self, connection):
        """Keeps track of what the tab still awaits from the server, which the page cannot show."""

        def sent(frame):
            if BackMsg.FromString(frame).HasField("rerun_script"):
                self._awaited = "start"

        def received(frame):
            message = ForwardMsg.FromString(frame)
            if message.HasField("new_session"):
                self._awaited = "end"
            elif self._awaited == "end" and message.HasField("script_finished"):
                interrupted = message.script_finished == message.FINISHED_EARLY_FOR_RERUN
                self._awaited = "start" if interrupted else None

        connection.on("framesent", sent)
        connection.on("framereceived", received)
        connection.on("close", lambda _: setattr(self, "_awaited", None))

    def forget(self):
        """Leave the app and drop all that it stored, apart from its cached scripts."""
        page = self.page
        for other in self.context.pages:
            if other is not page:
                other.close()
        page.unroute_all(behavior="ignoreErrors")
        page.goto(f"{self.url}/_stcore/health")
        page.evaluate("localStorage.clear(), sessionStorage.clear()")
        self.context.clear_cookies()
        page.mouse.move(0, 0)
        page.mouse.up()
        tools = self.context.new_cdp_session(page)
        tools.send("Page.resetNavigationHistory")
        tools.detach()
        self.errors, self.requests, self._awaited = [], [], None

    def open(self, path="/"):
        self.page.goto(self.url + path)
        return self.settle()

    def settle(self):
        """Wait until all that was asked of the server is answered and drawn."""
        deadline, calm = time.monotonic() + 180, 0
        while calm < 2:
            self.page.evaluate(_PAUSE)
            busy = self.page.evaluate(BUSY) or self._awaited
            assert not busy or time.monotonic() < deadline, f"Still busy: {busy} {self.errors}"
            calm = 0 if busy else calm + 1
        return self

    def go(self, title):
        self.page.get_by_role("link", name=title).first.click()
        return self.settle()

    def slider(self, label):
        return self.page.get_by_role("slider", name=re.compile(f"^{re.escape(label)}")).first

    def nudge(self, label, key="ArrowRight"):
        self.slider(label).press(key)
        return self.settle()

    def slide(self, label, *shares, release=True):
        """Drag a live slider through shares of its length."""
        self.slider(label).scroll_into_view_if_needed()
        box = self.slider(label).bounding_box()
        for step, share in enumerate(shares):
            self.page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
            if not step:
                self.page.mouse.down()
        if release:
            self.page.mouse.up()
        return self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label, exact=True)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=re.compile(f"^{re.escape(option)}")).first.click()
        return self.settle()

    def click(self, text):
        self.page.get_by_text(text, exact=True).locator("visible=true").first.click()
        return self.settle()

    def upload(self, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        with self.page.expect_response(lambda response: response.request.method == "PUT"):
            self.page.locator("input[type=file]").first.set_input_files(file)
        return self.settle()

    def text(self):
        return self.page.locator("body").inner_text()

    def plot(self, panel):
        return self.page.locator(f"[data-panel={panel}] .lab-plot")

    def shown(self, panel):
        """What a panel has drawn: its selection, ranges, names of extras and more; see SHOWN."""
        return self.plot(panel).evaluate(SHOWN)

    def coordinates(self, panel):
        """The painted points in the data's units, one list for each axis."""
        columns = self.plot(panel).evaluate(
            """({panel}) => panel.picture.spec.coordinates.map(
                (column) => column.bdata === undefined ? Array.from(column) : column)"""
        )
        return [_unpacked(column) for column in columns]

    def colours(self, panel):
        """How many different colours a panel's points have."""
        fills = "(points) => new Set(points.map((point) => point.style.fill)).size"
        return self.plot(panel).locator(".point").evaluate_all(fills)

    def camera(self, panel="input"):
        return self.plot(panel).evaluate("({panel}) => panel.camera")

    def spots(self, panel):
        return np.array(self.plot(panel).evaluate(SPOTS))

    def pixel(self, panel, point):
        """Where a point is on the screen."""
        box = self.plot(panel).bounding_box()
        return (self.spots(panel)[point] + [box["x"], box["y"]]).tolist()

    def hover_text(self):
        return "\n".join(self.page.locator(".lab-panel .hovertext .line").all_text_contents())

    def drag(self, panel, *corners):
        """Drag through places given as shares of the panel's width and height."""
        box = self.plot(panel).bounding_box()
        path = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
        self.page.mouse.move(*path[0])
        self.page.mouse.down()
        for place in path[1:]:
            self.page.mouse.move(*place, steps=4)
        self.page.mouse.up()
        return self.settle()

    def overlay_ink(self, panel):
        """How many pixels of a panel the canvas covers, with hover marks or moving points."""
        return self.page.locator(f"[data-panel={panel}] .lab-overlay").evaluate(_INK)


def _unpacked(column):
    if isinstance(column, list):
        return column
    return np.frombuffer(base64.b64decode(column["bdata"]), column["dtype"]).tolist()
