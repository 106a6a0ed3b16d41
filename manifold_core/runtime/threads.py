"""Threads for compiled code, and a limit on those of BLAS during runs of small products.

BLAS's threads wait for each other at every call. On a busy machine that makes such a run up to
ten times slower.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
T = TypeVar("T")

_lock, _limit, _users = threading.Lock(), ExitStack(), 0
_cores = cache(cpu_count)


def in_threads(task: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
    """A short `task` on each item, on all cores. Ctrl-C waits only for those that have begun."""
    if len(items) == 1 or _cores() == 1:
        return list(map(task, items))
    futures = [_pool("tasks", os.getpid(), _cores() - 1).submit(task, item) for item in items]
    own: list[T] = []
    try:
        # The caller works from the other end, so it never waits for a pool that others keep busy.
        while futures and futures[-1].cancel():
            futures.pop()
            own.append(task(items[len(futures)]))
        return [future.result() for future in futures] + own[::-1]
    finally:
        wait([future for future in futures if not future.cancel()])


@cache
def _pool(name: str, process: int, threads: int) -> ThreadPoolExecutor:
    """Starting threads would take a twentieth of a small fit. A forked `process` needs its own."""
    return ThreadPoolExecutor(threads, name)


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  SciPy's own BLAS is found only once it is loaded.

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit holds for the whole process, so it is lifted when its last user leaves."""
    global _users
    try:
        with _lock:
            _users += 1
            # Somebody else's limit is theirs to lift: "restoring" it later would make it last.
            if _users == 1 and any(pool.num_threads > 1 for pool in _blas().lib_controllers):
                _set_limit()
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


def _set_limit() -> None:
    """Only the thread that set a limit can lift it, and the first user may leave first."""
    keeper, held = _pool("limit", os.getpid(), 1), ExitStack()
    _limit.callback(lambda: keeper.submit(held.close).result())
    keeper.submit(lambda: held.enter_context(_blas().limit(limits=1))).result()
