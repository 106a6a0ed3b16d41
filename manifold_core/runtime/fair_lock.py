"""A lock that threads get in the order in which they ask for it.

Threads that share Python's own lock all finish late. One after another, most finish early.
"""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic


class FairLock:
    """A thread that has held it for `seconds` loses it, and goes on beside the next."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._mutex = threading.Lock()
        self._holder, self._held_until = 0, 0.0
        self._waiting: deque[threading.Condition] = deque()

    def has_waiters(self) -> bool:
        return bool(self._waiting)

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._mutex:
            called = threading.Condition(self._mutex)
            self._waiting.append(called)
            while self._waiting[0] is not called:
                called.wait()
            while (left := self._held_until - monotonic()) > 0:
                called.wait(left)
            self._waiting.popleft()
            self._holder, self._held_until = threading.get_ident(), monotonic() + self._seconds
            self._wake_next()
        try:
            yield
        finally:
            self.release()

    def release(self) -> None:
        """Let the next thread go on, if this one still holds the lock."""
        with self._mutex:
            if self._holder == threading.get_ident():
                self._held_until = 0.0
                self._wake_next()

    def _wake_next(self) -> None:
        if self._waiting:
            self._waiting[0].notify()
