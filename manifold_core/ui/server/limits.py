"""How much work the server takes on: a personal computer is one visitor's, a shared one is not."""

import math
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import psutil

from manifold_core.errors import DataError
from manifold_core.runtime.turns import Turns

SHARED_MEMORY, SHARED_SECONDS = 5.5e9, 600.0
_COMPUTER_MEMORY = 0.8 * psutil.virtual_memory().total

RUNS = Turns(at_once=1, seconds=1.0)
"""On a shared computer, the runs of all visitors' pages take turns. A turn must outlast an
ordinary run on a busy server, or runs overlap again just when that costs most."""


@dataclass(frozen=True)
class Limits:
    shared: bool = False
    memory: float = _COMPUTER_MEMORY
    """The bytes that the server and its workers together may hold."""
    seconds: float = math.inf
    """The longest that one request may be expected to take."""

    @property
    def request_memory(self) -> float:
        """The bytes for one request. The rest is for the data, the cache and other requests."""
        return self.memory * (0.3 if self.shared else 0.7)


_current = Limits()


def current() -> Limits:
    return _current


def choose(shared: bool, memory: float | None = None) -> None:
    """Set the limits, before the first visitor comes."""
    global _current
    usual = min(SHARED_MEMORY, _COMPUTER_MEMORY) if shared else _COMPUTER_MEMORY
    _current = Limits(shared, memory or usual, SHARED_SECONDS if shared else math.inf)


def run_turn() -> AbstractContextManager[None]:
    """A turn at `RUNS`, for which only a shared computer waits."""
    return RUNS.turn() if current().shared else nullcontext()


def require_room(size: int, arriving: int = 0) -> None:
    """Before a file of `size` bytes is read: a shared server keeps memory free for the fits."""
    allowed = current()
    # Reading takes a few times the file's size, and a small file never tips the balance.
    needed = psutil.Process().memory_info().rss + 4 * (size + arriving)
    if allowed.shared and size > 1e6 and needed > allowed.memory - allowed.request_memory:
        raise DataError(
            "This shared computer has no memory left for a file of that size. Try a smaller one, "
            "or again in a few minutes."
        )
