"""Runs independent tasks through joblib, with progress. They are cancelled if the caller stops."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from joblib import Parallel, delayed

from manifold_core.runtime.progress import listening, report
from manifold_core.runtime.threads import one_thread

Item = TypeVar("Item")
T = TypeVar("T")

_POLL_SECONDS = 0.05


class _Cancellation:
    """Stops tasks in this process at their next report. Other processes finish theirs."""

    requested = False

    def run(self, task: Callable[[Item], T], item: Item) -> T:
        self._check("", None)
        with listening(self._check):
            return task(item)

    def _check(self, activity: str, share: float | None) -> None:
        if self.requested:
            raise InterruptedError


def run_all(
    task: Callable[[Item], T], items: Sequence[Item], activity: str, jobs: int = -1
) -> list[T]:
    """Run `task` on each item, in threads unless `joblib.parallel_config` names a back end."""
    cancellation = _Cancellation()
    # The pool is made here, because `parallel_config` holds only in the caller's thread.
    parallel = Parallel(jobs, prefer="threads", return_as="generator")
    done: list[T] = []

    @one_thread()
    def collect() -> None:
        done.extend(parallel(delayed(cancellation.run)(task, item) for item in items))

    # One task can take long, so another thread waits for joblib while this one reports.
    waiter = ThreadPoolExecutor(1)
    try:
        report(activity, 0.0)
        work = waiter.submit(collect)
        while wait([work], _POLL_SECONDS).not_done:
            report(activity, len(done) / len(items))
        work.result()
        report(activity, 1.0)
    finally:
        cancellation.requested = True
        waiter.shutdown(wait=False)
    return done
