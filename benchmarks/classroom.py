"""A class drags sliders on Compare, over real connections to a shared server on loopback.

Each visitor drags for up to a second, waits for the pictures, looks for one to five seconds, and
drags again. One in five also waits for the scores and the rest of the page, every time. Three more
ask all the while for the largest things allowed. `--capacity` leaves those three out, and adds
visitors until the pictures come too late.
"""

import argparse
import asyncio
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle
from time import perf_counter

import numpy as np
import psutil
from visitor import Connection, Server

ANSWER_SECONDS, MOST_GB = 2.0, 6.0
_SETS = ("swiss-roll", "swiss-roll", "s-curve", "holed-roll")
_SLIDERS = ("Neighbours", "Neighbours", "Regularisation", "Heat scale")
_HEAVY = (
    ("", "n=1000000&method=lpp&k={}", range(60, 30, -1)),
    ("", "n=100000&noise=2&k={}", range(12, 42)),
    ("compare", "n=1000000&each=1&k_1={}", range(100, 70, -1)),
)
_ARRIVALS_PER_SECOND, _ONE_READER_IN = 4, 5


async def student(server: Server, number: int, period: tuple[float, float], answers: dict):
    """Drags from arrival on; those within `period`, when all are there, are counted."""
    chance = random.Random(number)
    await asyncio.sleep(number / _ARRIVALS_PER_SECOND)
    visitor = await Connection.open(server, "compare", f"data={chance.choice(_SETS)}")
    await visitor.rerun()
    await asyncio.sleep(chance.uniform(1, 5))
    while (start := perf_counter()) < period[1]:
        label = chance.choice(_SLIDERS)
        values = range(4, 41) if label == "Neighbours" else visitor.slider(label)[1]
        before = visitor.frames
        found = {
            "pictures": await visitor.drag(label, chance.choice(values), chance.uniform(0.3, 1))
        }
        found["frames"] = visitor.frames - before
        if number % _ONE_READER_IN == 0:
            found["page"] = await visitor.catching_up
        for name in found if start >= period[0] else ():
            answers[name].append(found[name])
        await asyncio.sleep(chance.uniform(1, 5))
    if visitor.catching_up:
        visitor.catching_up.cancel()
    await visitor.socket.close()
    return visitor.errors


async def heavy(server: Server, page: str, query: str, ks: range, finished: list[float]) -> None:
    """Takes all rows if allowed, or else the sample offered, and then nudges k."""
    visitor = await Connection.open(server, page, query.format(ks[0]))
    try:
        for k in cycle(ks):
            await _ask(visitor, k)
            finished.append(perf_counter())
    finally:
        print(f"  {visitor.query}:", *{*visitor.errors} or ["no error"])
        await visitor.socket.close()


async def _ask(visitor: Connection, k: int) -> float:
    if visitor.sliders:
        seconds = await visitor.move("Neighbours", k)
    else:
        seconds = await visitor.rerun()
    for label in "Fit all rows", "Fit a sample and place the rest":
        if label in visitor.buttons:
            return await visitor.press(label)
    return seconds


def gigabytes(server: psutil.Process) -> float:
    """What the server and its workers hold."""
    held = 0
    for process in server, *server.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            held += process.memory_info().rss
    return held / 1e9


async def lesson(visitors: int, seconds: float, with_heavy: bool) -> bool:
    command = (sys.executable, "-m", "manifold_core", "--no-browser", "--port={port}")
    with Server(*command, "--limits=shared") as server:
        teacher = await Connection.open(server, "compare")
        await teacher.rerun()
        alone = np.median([await teacher.move("Neighbours", k) for k in (9, 10, 11, 13, 14)])
        process, finished, memory = psutil.Process(server.process.pid), [], []
        answers = defaultdict(list)
        start = perf_counter() + visitors / _ARRIVALS_PER_SECOND
        period = (start, start + seconds)
        others = [asyncio.create_task(heavy(server, *own, finished)) for own in _HEAVY * with_heavy]
        room = asyncio.gather(*(student(server, one, period, answers) for one in range(visitors)))
        while not room.done():
            memory.append(gigabytes(process))
            await asyncio.wait([room], timeout=0.25)
        errors = [error for own in room.result() for error in own]
        errors += [repr(other.exception()) for other in others if other.done()]
        for other in others:
            other.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        errors += ["a traceback in the log"] * ("Traceback" in server.log())
    pictures, page = (
        np.percentile(answers[name] or [np.nan], [50, 95]) for name in ("pictures", "page")
    )
    frames = answers["frames"]
    large = sum(period[0] < moment < period[1] for moment in finished)
    print(
        f"{visitors} visitors, {len(frames)} drags with {np.mean(frames):.1f} "
        f"frames each. After letting go, the pictures: median {pictures[0]:.2f} s, 95% within "
        f"{pictures[1]:.2f} s; the whole page: median {page[0]:.2f} s, 95% within {page[1]:.2f} s, "
        f"one alone {alone:.2f} s. At most {max(memory):.2f} GB; {large} large answers meanwhile; "
        f"{len(errors)} errors",
        *set(errors),
    )
    is_served = pictures[1] <= ANSWER_SECONDS and (large > 0 or not with_heavy)
    return is_served and max(memory) < MOST_GB and not errors


def sizes_held(first: int, seconds: float) -> Iterator[int]:
    while asyncio.run(lesson(first, seconds, with_heavy=False)):
        yield first
        first += 10


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=100, help="or the first size of --capacity")
    parser.add_argument("--seconds", type=float, default=60, help="how long moves are counted")
    parser.add_argument("--capacity", action="store_true", help="add ten visitors at a time")
    flags = parser.parse_args()
    if flags.capacity:
        held = max(sizes_held(flags.visitors, flags.seconds), default=0)
        print(f"It holds {held} visitors." if held else f"It holds under {flags.visitors}.")
    else:
        met = asyncio.run(lesson(flags.visitors, flags.seconds, with_heavy=True))
        print("Targets met." if met else "Targets not met.")
        sys.exit(not met)
