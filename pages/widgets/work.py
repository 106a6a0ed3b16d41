"""The one way for a page to do work that may take long."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from manifold_core.pipeline import Prepared, Settings
from manifold_core.ui.server import dispatch, limits
from manifold_core.ui.server.costs import Cost, cost, total
from pages.widgets import messages

__all__ = ["Cost", "cost", "follows", "read", "run", "total"]

T = TypeVar("T")


def run(function: Callable[..., T], *args: Any, cost: Cost, **options: Any) -> T:
    """`function(*args, **options)`, with its progress on the page.

    Unless it is cheap, it runs in a worker process, which is ended when nobody waits for it. So
    the function must be importable, and its arguments and value must pickle. A `Prepared` or a
    `Dataset` arrives there without its table, and comes back as the caller's own object.
    """
    call = partial(function, *args, **options)
    with messages.working():
        if dispatch.is_cheap(cost):
            return call()
        limits.RUNS.give_way()
        return dispatch.in_worker(call, cost)


def read(function: Callable[..., T], *args: Any, size: int, **options: Any) -> T:
    """`function(*args, **options)`, which reads files of `size` bytes in all."""
    with messages.working():
        return function(*args, **options)


def follows(prepared: Prepared, settings: Sequence[Settings]) -> bool:
    """Whether these fits are quick enough to follow a drag."""
    return all(cost(prepared, [one]).seconds <= 0.5 for one in settings)
