"""How much work the server takes on: a personal computer is one visitor's, a shared one is not."""

import math
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

import psutil

from manifold_core.errors import DataError
from manifold_core.runtime.cost import Limits
from manifold_core.runtime.fair_lock import FairLock

SHARED_MEMORY, SHARED_SECONDS = 5.5e9, 600.0
# The rest is left to the system, and for the moment that it takes to end a worker.
_USABLE_SHARE = 0.8
# A file that has been read is held as it came, as a table and as numbers.
_COPIES_OF_A_FILE = 4
_NEGLIGIBLE_BYTES = 1e6
# This outlasts the pauses of someone who is still exploring with a slider.
_AFTER_DRAG_SECONDS = 6.0

RUNS = FairLock(seconds=1.0, holders=2)
"""On a shared computer, page runs and frames take turns. A turn must outlast an ordinary run on a
busy server, or runs overlap again just when that costs most. Two go at once, since the solver and
the scores spend much of their time outside Python's lock."""


def available_memory(root: Path = Path("/")) -> int:
    """The computer's memory in bytes, or the lowest limit of this process's control groups.

    That is how a container, or a JupyterHub, limits memory. psutil does not look there.
    """
    sizes = [int(psutil.virtual_memory().total)]
    groups, listing = root / "sys/fs/cgroup", root / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else []:
        _, controllers, own = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        # Version 1 has a tree for each controller, and version 2 has one for all.
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        path = Path(own.lstrip("/"))
        for group in path, *path.parents:
            # A container sees its own group as the root, and "max" means that there is no limit.
            with suppress(OSError, ValueError):
                sizes.append(int((groups / controllers / group / name).read_text()))
    return min(sizes)


def _usual(shared: bool) -> Limits:
    memory = _USABLE_SHARE * available_memory()
    if shared:
        return Limits(True, min(SHARED_MEMORY, memory), SHARED_SECONDS)
    return Limits(False, memory, math.inf)


_current = _usual(shared=False)


def current() -> Limits:
    return _current


def choose(shared: bool, memory: float | None = None) -> None:
    """Set the limits, before the first visitor comes."""
    global _current
    usual = _usual(shared)
    _current = Limits(shared, memory or usual.memory, usual.seconds)


def run_turn(after_drag: bool = False) -> AbstractContextManager[None]:
    """A turn at `RUNS`, for which only a shared computer waits.

    A run `after_drag` only brings the rest of the page up to pictures that frames have moved
    already. It lets other work pass, and is dropped if its visitor drags again meanwhile.
    """
    return RUNS.held(_AFTER_DRAG_SECONDS * after_drag) if current().shared else nullcontext()


def require_room(size: int, arriving: int = 0, copies: int = _COPIES_OF_A_FILE) -> None:
    """Refuse a file of `size` bytes if a shared server would keep too little memory for fits.

    The server is yet to hold so many `copies` of it, and of the other bytes that are `arriving`.
    """
    allowed = current()
    needed = psutil.Process().memory_info().rss + copies * (size + arriving)
    is_full = needed > allowed.memory - allowed.request_memory
    if allowed.shared and size > _NEGLIGIBLE_BYTES and is_full:
        raise DataError(
            "This shared computer has no memory left for a file of that size. Try a smaller one, "
            "or again in a few minutes."
        )
