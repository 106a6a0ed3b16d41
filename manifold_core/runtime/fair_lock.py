"""A lock that threads get in the order in which they ask for it.

Threads that share Python's own lock all finish late. One after another, most finish early.
"""

import threading
from bisect import insort
from collections.abc import Iterator
from contextlib import contextmanager
from operator import itemgetter
from time import monotonic


class FairLock:
    """It has so many `holders` at a time. One that takes over `seconds` no longer counts."""

    def __init__(self, seconds: float, holders: int = 1) -> None:
        self._seconds, self._holders = seconds, holders
        self._mutex = threading.Lock()
        self._held_until: dict[int, float] = {}
        self._waiting: list[tuple[float, threading.Condition]] = []

    def has_waiters(self) -> bool:
        return bool(self._waiting)

    @contextmanager
    def held(self, patience: float = 0.0) -> Iterator[None]:
        """A thread with `patience` lines up as if it had come so many seconds later."""
        with self._mutex:
            called = threading.Condition(self._mutex)
            insort(self._waiting, (monotonic() + patience, called), key=itemgetter(0))
            while True:
                now, is_first = monotonic(), self._waiting[0][1] is called
                left = [end - now for end in self._held_until.values() if end > now]
                if is_first and len(left) < self._holders:
                    break
                called.wait(min(left) if is_first else None)
            del self._waiting[0]
            self._held_until[threading.get_ident()] = now + self._seconds
            self._wake_first()
        try:
            yield
        finally:
            self.release()

    def release(self) -> None:
        """Let the next thread go on, if this one still holds the lock."""
        with self._mutex:
            if self._held_until.pop(threading.get_ident(), None):
                self._wake_first()

    def _wake_first(self) -> None:
        if self._waiting:
            self._waiting[0][1].notify()
