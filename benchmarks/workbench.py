"""The workbench and the checker: new results a second in a drag, and the wait for a verdict.

Run `python benchmarks/workbench.py`, with Chromium on PATH. The drag's peer is the k slider on
Compare, and the checker's peer is one solution by the textbook.
"""

from time import perf_counter
from typing import Any

import numpy as np
from live import FAST_SECONDS, Drags
from sklearn.datasets import load_digits
from sklearn.manifold import LocallyLinearEmbedding
from visitor import Server, chromium

from manifold_core import check, textbook

# A hand circles point 1 for three seconds, one move in each frame, and never returns to a place.
# A result counts when it changes the digits of Y on the screen.
_DRAG = """async () => {
    const handle = document.querySelector('.lab-bench-handle');
    const {x, y} = handle.getBoundingClientRect();
    const table = document.querySelector('[data-step=Y]');
    const start = performance.now();
    let frames = 0, results = 0, last;
    for (let now = start; now < start + 3000; now = await new Promise(requestAnimationFrame)) {
        const turn = (now - start) / 200, radius = 30 + 4 * turn;
        const place = {clientX: x + radius * Math.cos(turn), clientY: y + radius * Math.sin(turn)};
        handle.dispatchEvent(new PointerEvent('pointermove', place));
        const drawn = table.textContent;
        [frames, results, last] = [frames + 1, results + (drawn !== last), drawn];
    }
    return [results / 3, frames / 3];
}"""


def drag_rates(browser: Any, server: Server, n: int, method: str) -> list[float]:
    points = np.random.RandomState(n).uniform(0, 10, (n, 2)).round(1)
    points[0] = 5
    query = (
        f"bench={','.join(map(str, points.ravel()))}&bench_method={method}&bench_k={2 + n // 10}"
    )
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(f"{server.url}/learn?chapter=workbench&{query}")
    page.locator(".lab-bench-plane .point").first.wait_for(timeout=90_000)
    page.wait_for_timeout(1500)
    page.locator(".lab-bench-handle").first.hover(force=True)
    page.mouse.down()
    rates: list[float] = page.evaluate(_DRAG)
    page.context.close()
    return rates


def verdict_seconds() -> None:
    X = load_digits().data
    start = perf_counter()
    textbook.lle(X)
    peer = perf_counter() - start
    for name, k in ("right", 12), ("wrong", 13):
        Y = LocallyLinearEmbedding(n_neighbors=k, random_state=0).fit_transform(X)
        start = perf_counter()
        assert check(X, "lle", {"Y": Y}).correct == (name == "right")
        seconds = perf_counter() - start
        print(f"A {name} LLE of the digits: {seconds:.1f} s, or {seconds / peer:.1f} solutions")


def drags() -> None:
    with chromium(webgl=False) as browser, Server() as server:
        slider = Drags(browser, server, "/compare?seed=1")
        peer, frames = slider.rates(FAST_SECONDS)
        slider.page.context.close()
        print(f"k on Compare: {peer:.0f} results and {frames:.0f} frames a second")
        for n, method in (5, "lle"), (10, "lpp"), (40, "lle"), (40, "lpp"):
            results, frames = drag_rates(browser, server, n, method)
            print(
                f"{method}, {n} points: {results:.0f} results ({results / peer:.1f} × Compare) "
                f"and {frames:.0f} frames a second"
            )


if __name__ == "__main__":
    drags()
    verdict_seconds()
