"""The one way for a page to do work that may take long."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from manifold_core.pipeline import Prepared, Settings
from manifold_core.runtime.cost import Cost, Tier, tier, total
from manifold_core.ui.server import dispatch, limits
from manifold_core.ui.server.estimates import fitting as cost
from pages.widgets.shell import messages

__all__ = ["Cost", "cost", "follows", "read", "refused", "run", "total"]

T = TypeVar("T")


def run(function: Callable[..., T], *args: Any, cost: Cost, **options: Any) -> T:
    """`function(*args, **options)`, with its progress on the page.

    Unless it is quick, it runs in a worker process, which is ended when nobody waits for it. So
    the function must not touch Streamlit, and its arguments and value must pickle. A `Prepared` or
    a `Dataset` arrives there without its table, and comes back as the caller's own object.
    """
    with messages.working():
        return dispatch.run(partial(function, *args, **options), cost)


def read(function: Callable[..., T], *args: Any, size: int, **options: Any) -> T:
    """As `run`, for a function that reads files of `size` bytes in all.

    Its arguments arrive whole, and its value is never cached. It raises a `LabError` if it has to
    be stopped.
    """
    with messages.working():
        return dispatch.read(partial(function, *args, **options), size)


def follows(prepared: Prepared, settings: Sequence[Settings]) -> bool:
    """Whether these fits are quick enough to follow a drag."""
    return all(tier(cost(prepared, [one]), limits.current()) is Tier.LIVE for one in settings)


def refused(cost: Cost) -> bool:
    """Whether `run` would refuse work of this cost."""
    return tier(cost, limits.current()) is Tier.REFUSED
