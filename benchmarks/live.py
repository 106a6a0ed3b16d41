"""Dragging k at 2,000 points: results and frames a second, and the wait after the release.

Run `python benchmarks/live.py [CHECKOUT]`, with Chromium on PATH. CHECKOUT is a folder with another
version of the app, which is measured in the same way for comparison.
"""

import math
import sys
from itertools import pairwise
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from visitor import Server, chromium

KS = range(5, 41)
# The hand must pass more values than can be answered, or it would be what is measured.
FAST_SECONDS, ROUNDS = 1.0, 3
# Short drags, none of which touches a value that was fitted before.
HOPS = ((6, 8), (9, 11), (13, 15))

# For every frame: its time, and which results the panels show.
_RECORD = """() => {
    window.record = {frames: []};
    addEventListener('pointerup', () => (record.released = performance.now()), true);
    const note = () => {
        const panels = [...document.querySelectorAll('[data-panel] .lab-plot')].slice(1)
            .map(({panel}) => panel.picture);
        const held = panels.map(({spec}) => spec.coordinates[0].bdata.slice(0, 40));
        record.frames.push([performance.now(), held.join()]);
        requestAnimationFrame(note);
    };
    note();
}"""
_STILL = """() => performance.now() > record.released + 500
    && document.querySelector('[data-testid=stApp]').dataset.testScriptState === 'notRunning'
    && !document.querySelector('.lab[aria-busy=true]')"""


class Drags:
    """A page whose k slider is dragged, with a record of every frame."""

    def __init__(self, browser: Any, server: Server, path: str) -> None:
        self.page = browser.new_page(viewport={"width": 1440, "height": 900})
        self.page.set_default_timeout(90_000)
        self.page.goto(server.url + path)
        self.page.locator(".lab-linked[aria-busy=false]").wait_for()
        self.page.wait_for_timeout(1000)
        self.page.evaluate(_RECORD)
        self.track = self.page.get_by_role("slider", name="Neighbours, k").bounding_box()

    def point_at(self, k: float) -> None:
        x, y, width, height = self.track.values()
        self.page.mouse.move(x + width * math.log((k + 3) / 4) / math.log(103 / 4), y + height / 2)

    def drag(self, first: int, last: int, seconds: float) -> dict[str, Any]:
        self.point_at(first)
        self.page.evaluate("record.frames.splice(0, record.frames.length - 1)")
        self.page.mouse.down()
        start = perf_counter()
        # Each move takes until the browser's next frame.
        while (share := (perf_counter() - start) / seconds) < 1:
            self.point_at(first + share * (last - first))
        self.point_at(last)
        self.page.mouse.up()
        self.page.wait_for_function(_STILL, polling=250)
        record: dict[str, Any] = self.page.evaluate("record")
        return record

    def rates(self, seconds: float) -> tuple[float, float]:
        """Results and frames a second, while the hand passes all of `KS`."""
        record = self.drag(KS[0], KS[-1], seconds)
        frames = [frame for frame in record["frames"] if frame[0] <= record["released"]]
        seconds = (frames[-1][0] - frames[0][0]) / 1000
        return len(_changes(frames)) / seconds, (len(frames) - 1) / seconds

    def wait(self, first: int, last: int) -> float:
        """Seconds from the release until the frame after the one with the last result."""
        record = self.drag(first, last, 0.3)
        shown = record["frames"][_changes(record["frames"])[-1] + 1][0]
        return float(max(0.0, shown - record["released"]) / 1000)


def _changes(frames: list[Any]) -> list[int]:
    return [i for i, (old, new) in enumerate(pairwise(frames), 1) if old[1] != new[1]]


def measured(browser: Any, checkout: Path | None) -> dict[str, float]:
    found = {}
    with Server(cwd=checkout, env=checkout and {"PYTHONPATH": str(checkout)}) as server:

        def note(title: str, rates: list[tuple[float, float]]) -> None:
            results, frames = map(median, zip(*rates, strict=True))
            found[f"{title}, results a second"] = results
            found[f"{title}, frames a second"] = frames

        seeds = iter(range(1, 100))
        for title, path in ("Explore", "/"), ("Compare", "/compare"):
            rates = []
            for _ in range(ROUNDS):
                # Another seed each time, so that no value has been fitted before.
                drags = Drags(browser, server, f"{path}?seed={next(seeds)}")
                rates.append(drags.rates(FAST_SECONDS))
                drags.page.context.close()
            note(f"{title}, new values", rates)
        drags = Drags(browser, server, f"/compare?seed={next(seeds)}")
        found["Compare, seconds from release to result"] = median(drags.wait(*hop) for hop in HOPS)
        drags.rates(5 * FAST_SECONDS)
        # A new value in each of the screen's frames.
        note("Compare, seen values", [drags.rates(len(KS) / 60) for _ in range(3)])
        drags.page.context.close()
    return found


def main(other: Path | None) -> None:
    with chromium() as browser:
        ours, theirs = measured(browser, None), other and measured(browser, other)
    for name, value in ours.items():
        against = (
            f"; {value / theirs[name]:.2f} of the other's {theirs[name]:.3g}" if theirs else ""
        )
        print(f"{name}: {value:.3g}{against}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else None)
