"""The app at 2,000 points: the server's share of a move, the sweep, and the first picture.

Run `python benchmarks/pages.py [CHECKOUT]`, with Chromium on PATH. CHECKOUT is a folder with
another version of the app, whose start is timed in turn with this one's.
"""

import asyncio
import sys
import timeit
from pathlib import Path
from statistics import median
from time import perf_counter

from sklearn.manifold import LocallyLinearEmbedding
from visitor import Connection, Server, chromium

from manifold_core.analysis.sweep import DEFAULT_KS, sweep
from manifold_core.cache import StageCache
from manifold_core.data.builtin import builtin
from manifold_core.pipeline import Settings, prepare

_VIEWPORT = {"width": 1440, "height": 900}
ROLL = builtin("swiss-roll")
_FRAME_RATE = """async () => {
    const slider = document.querySelector('.lab-scrubber input[aria-label^=Neighbours]');
    const frames = 108;
    slider.dispatchEvent(new PointerEvent('pointerdown'));
    const start = performance.now();
    for (let frame = 0; frame < frames; frame++) {
        slider.value = frame % 36;
        slider.dispatchEvent(new Event('input'));
        await new Promise(requestAnimationFrame);
    }
    return 1000 * frames / (performance.now() - start);
}"""


def scikit_learn(k: int, repeat: int = 1) -> float:
    model = LocallyLinearEmbedding(n_neighbors=k, random_state=0)
    return min(timeit.repeat(lambda: model.fit(ROLL.X), number=1, repeat=repeat))


async def server_share() -> None:
    with Server() as server:
        visitor = await Connection.open(server, "compare")
        await visitor.rerun()
        ks = (8, 9, 10, 11, 13, 14, 15, 16)
        uncached = median([await visitor.move("Neighbours", k) for k in ks])
        sent = visitor.received
        cached = median([await visitor.move("Neighbours", k) for k in ks])
    peer = scikit_learn(12, repeat=5)
    print(
        f"Server's share of a k move on Compare: {uncached:.3f} s uncached, {cached:.3f} s cached, "
        f"{sent / 1000:.0f} kB; one scikit-learn LLE fit {peer:.3f} s; ratio {uncached / peer:.2f}"
    )
    assert not visitor.errors, visitor.errors


def whole_sweep() -> None:
    def ours() -> None:
        sweep(prepare(ROLL, cache=StageCache()), [Settings("lle"), Settings("lpp")])

    seconds = min(timeit.repeat(ours, number=1, repeat=3))
    peer = sum(map(scikit_learn, DEFAULT_KS))
    print(
        f"Sweep of {len(DEFAULT_KS)} values, both methods and scores: {seconds:.2f} s; "
        f"scikit-learn's LLE fits alone {peer:.1f} s; {peer / seconds:.1f}×"
    )


def first_picture(checkout: Path | None) -> float:
    """Seconds from the command, in a browser that is open but has nothing cached."""
    with chromium(webgl=True) as browser:
        page = browser.new_page(viewport=_VIEWPORT)
        start = perf_counter()
        with Server(cwd=checkout, env=checkout and {"PYTHONPATH": str(checkout)}) as server:
            page.goto(server.url)
            page.locator(".lab-linked[aria-busy=false]").wait_for(timeout=90_000)
            return perf_counter() - start


def start_up(other: Path | None) -> None:
    checkouts = [None, other] if other else [None]
    rounds = [[first_picture(checkout) for checkout in checkouts] for _ in range(5)]
    ours, *theirs = map(median, zip(*rounds, strict=True))
    against = "".join(f"; {ours / peer:.2f} of the other's {peer:.1f} s" for peer in theirs)
    print(f"Command to first picture: {ours:.1f} s{against}")


def scrubbing() -> None:
    with chromium() as browser, Server() as server:
        page = browser.new_page(viewport=_VIEWPORT)
        page.set_default_timeout(90_000)
        page.goto(f"{server.url}/sensitivity")
        page.locator(".lab-scrubber > .lab-chart[aria-busy=false]").wait_for()
        page.locator("[data-test-script-state=notRunning]").wait_for()
        page.wait_for_function("!document.querySelector('.lab[aria-busy=true]')")
        print(f"Dragging through a sweep: {page.evaluate(_FRAME_RATE):.0f} frames a second")


if __name__ == "__main__":
    asyncio.run(server_share())
    whole_sweep()
    start_up(Path(sys.argv[1]).resolve() if sys.argv[1:] else None)
    scrubbing()
