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
    """A thread that has held it for `seconds` loses it, and goes on beside the next."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._mutex = threading.Lock()
        self._holder, self._held_until = 0, 0.0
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
                is_first, left = self._waiting[0][1] is called, self._held_until - monotonic()
                if is_first and left <= 0:
                    break
                called.wait(left if is_first else None)
            del self._waiting[0]
            self._holder, self._held_until = threading.get_ident(), monotonic() + self._seconds
            self._wake_first()
        try:
            yield
        finally:
            self.release()

    def release(self) -> None:
        """Let the next thread go on, if this one still holds the lock."""
        with self._mutex:
            if self._holder == threading.get_ident():
                self._held_until = 0.0
                self._wake_first()

    def _wake_first(self) -> None:
        if self._waiting:
            self._waiting[0][1].notify()
