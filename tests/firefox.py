"""Drives Debian's Firefox, which Playwright cannot, over WebDriver BiDi."""

import itertools
import json
import shutil
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

_FINE_POINTER_THAT_HOVERS = 6
_PREFERENCES = {
    "webgl.disabled": True,
    # With no proxy and no names to look up, none of Firefox's own services can leave the machine.
    "network.proxy.type": 0,
    "network.dns.disabled": True,
    # Without a screen Firefox reports no mouse, and the app would offer the tools for touch.
    "ui.primaryPointerCapabilities": _FINE_POINTER_THAT_HOVERS,
    "ui.allPointerCapabilities": _FINE_POINTER_THAT_HOVERS,
    # Every frame is painted in software.
    "layout.frame_rate": 15,
}
_PATIENCE_SECONDS = 180


def firefox_path():
    return shutil.which("firefox-esr") or shutil.which("firefox")


def until(condition, what):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.2)
    return value


@contextmanager
def firefox(profile):
    """One tab, in a new `profile` folder."""
    profile.mkdir()
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in _PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([firefox_path(), *flags], **quiet) as process:
        try:
            announced = profile / "WebDriverBiDiServer.json"
            text = until(lambda: announced.exists() and announced.read_text(), "Firefox to start")
            address = f"ws://127.0.0.1:{json.loads(text)['ws_port']}/session"
            options = {"max_size": None, "ping_interval": None, "open_timeout": _PATIENCE_SECONDS}
            with connect(address, proxy=None, **options) as connection:
                yield Tab(connection)
        finally:
            process.kill()


class Tab:
    def __init__(self, connection):
        self.connection, self.numbers, self.errors = connection, itertools.count(), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.context = self.call("browsingContext.getTree")["contexts"][0]["context"]
        size = {"width": 1440, "height": 900}
        self.call("browsingContext.setViewport", context=self.context, viewport=size)

    def call(self, method, **params):
        number = next(self.numbers)
        self.connection.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self.connection.recv(_PATIENCE_SECONDS))).get("id") != number:
            if answer["params"]["type"] == "javascript" and answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url):
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, expression):
        found = self.call(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self.context},
            awaitPromise=False,
        )
        assert found["type"] == "success", found["exceptionDetails"]["text"]
        return json.loads(found["result"]["value"])

    def wait_for(self, expression):
        return until(lambda: self.evaluate(expression), f"{expression}; errors: {self.errors}")

    def point(self, selector, *corners, press=True):
        """Move the mouse through places given as shares of an element's width and height."""
        box = self.wait_for(
            f"document.querySelector({json.dumps(selector)})?.getBoundingClientRect()"
        )
        moves = [
            {
                "type": "pointerMove",
                "x": round(box["x"] + x * box["width"]),
                "y": round(box["y"] + y * box["height"]),
            }
            for x, y in corners
        ]
        if press:
            down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
            moves = [moves[0], down, *moves[1:], up]
        mouse = {"type": "pointer", "id": "mouse", "actions": moves}
        self.call("input.performActions", context=self.context, actions=[mouse])
