"""Long computations report their progress here, and a listener can cancel them at any report."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(activity: str, share: float | None = None) -> None:
    """Name the current step, with the share of it that is done where that is known."""
    listener = _listener.get()
    if listener is not None:
        listener(activity, share)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send this thread's reports to `listener`, which abandons the work by raising."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
