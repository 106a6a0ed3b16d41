"""One queue for all work that runs in other processes, within one budget of memory.

Short and long jobs wait in lanes of their own, so that a short one never waits for a long one.
"""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import Any

import psutil

from manifold_core.errors import LabError
from manifold_core.runtime.cost import Cost, Limits
from manifold_core.runtime.processes import Worker
from manifold_core.runtime.progress import listening, report
from manifold_core.wording import counted

GRACE_SECONDS = 1.0
"""How long a job outlives its last waiter: a page that is drawn again soon asks for it again."""
_TICK_SECONDS = 0.1
_FRESH_WORKER_BYTES, _MOST_IDLE_BYTES, _MOST_IDLE = 2e8, 4e8, 2
# Estimates are rough, and a new worker takes some seconds to start.
_OVERDUE_FACTOR, _OVERDUE_SECONDS = 3, 15.0


class Ended(LabError):
    """A job's process was ended before it had an answer."""


@dataclass(eq=False)
class Lane:
    name: str
    slots: int
    start_worker: Callable[[], Worker]
    spare_memory: float = 0.0
    """The part of the budget that this lane leaves to the others."""
    idle: list[Worker] = field(default_factory=list)


@dataclass(eq=False)
class _Job:
    lane: Lane
    cost: Cost
    talk: Callable[[Worker], Any]
    answer: Future[Any] = field(default_factory=Future)
    status: tuple[str, float | None] = ("Starting", None)
    waiters: int = 0
    left_at: float = 0.0
    started_at: float | None = None
    worker: Worker | None = None
    ended_because: str = ""

    @property
    def running(self) -> bool:
        return self.started_at is not None

    @property
    def seconds(self) -> float:
        return 0.0 if self.started_at is None else monotonic() - self.started_at

    @property
    def overdue(self) -> bool:
        """Such a job may hang, so it goes on without keeping the next one of its lane waiting."""
        return self.seconds > _OVERDUE_FACTOR * self.cost.seconds + _OVERDUE_SECONDS

    @property
    def memory(self) -> float:
        """The bytes that are reserved for it."""
        return self.cost.memory + _FRESH_WORKER_BYTES

    @property
    def held(self) -> int:
        return self.worker.memory if self.worker else 0

    def end(self, reason: str) -> None:
        self.ended_because = self.ended_because or reason
        if self.worker:
            self.worker.kill()

    def hear(self, activity: str, share: float | None) -> None:
        if self.ended_because:
            raise EOFError
        self.status = (activity, share)


class JobQueue:
    """Keeps this process and its workers together within `limits`."""

    def __init__(self, limits: Limits, lanes: list[Lane]) -> None:
        self.limits, self.lanes = limits, lanes
        self._jobs: dict[_Job, Hashable] = {}
        self._lock = threading.Lock()
        self._watched = False

    def run(self, key: Hashable, lane: Lane, cost: Cost, talk: Callable[[Worker], Any]) -> Any:
        """Wait for `talk(worker)`, reporting progress. Callers with equal keys share one job."""
        with self._lock:
            same = (job for job, own in self._jobs.items() if own == key and not job.ended_because)
            job = next(same, None) or _Job(lane, cost, talk)
            self._jobs[job] = key
            job.waiters += 1
            self._admit()
            if not self._watched:
                self._watched = True
                threading.Thread(target=self._watch, daemon=True).start()
        try:
            while wait([job.answer], _TICK_SECONDS).not_done:
                report(*job.status)
            return job.answer.result()
        finally:
            with self._lock:
                job.waiters -= 1
                job.left_at = monotonic()

    def _watch(self) -> None:
        while True:
            sleep(_TICK_SECONDS)
            with self._lock:
                self._end_unwanted()
                self._keep_within_memory()
                self._admit()
                if not self._jobs:
                    self._watched = False
                    return

    def _end_unwanted(self) -> None:
        for job in list(self._jobs):
            if not job.waiters and monotonic() - job.left_at > GRACE_SECONDS:
                job.end("Nobody waits for this any more.")
                if not job.running:
                    del self._jobs[job]
            elif job.seconds > self.limits.seconds:
                job.end(
                    f"This was stopped after {self.limits.seconds / 60:.3g} minutes, which is all "
                    "that this computer allows one request."
                )

    def _keep_within_memory(self) -> None:
        held = {job: job.held for job in self._jobs if job.worker and not job.ended_because}
        if not held or self._held_without_jobs() + sum(held.values()) <= self.limits.memory:
            return
        if idle := next((lane.idle for lane in self.lanes if lane.idle), None):
            idle.pop().close()
            return

        def blame(job: _Job) -> tuple[float, int]:
            """The job that is furthest over its estimate goes, or else the largest."""
            return max(held[job] - job.memory, _FRESH_WORKER_BYTES), held[job]

        max(held, key=blame).end(
            f"This was stopped, as the server would have passed its {self.limits.memory / 1e9:.2g} "
            "GB of memory. Try fewer rows or features, or a smaller k."
        )

    def _held_without_jobs(self) -> int:
        idle = sum(worker.memory for lane in self.lanes for worker in lane.idle)
        return int(psutil.Process().memory_info().rss) + idle

    def _admit(self) -> None:
        """Start the jobs that there is room for, in order, and tell the others why they wait."""
        waiting = [job for job in self._jobs if not job.running and job.waiters]
        if not waiting:
            return
        running = [job for job in self._jobs if job.running]
        free = self.limits.memory - self._held_without_jobs()
        free -= sum(max(job.memory, job.held) for job in running)
        for lane in self.lanes:
            ahead = sum(job.lane is lane for job in running)
            overdue = sum(job.lane is lane and job.overdue for job in running)
            blocked = ""
            for job in (job for job in waiting if job.lane is lane):
                if not blocked and ahead - overdue >= lane.slots:
                    blocked = "a turn"
                # An estimate may be too high, so a job that would be alone in its lane may try.
                elif not blocked and ahead and job.memory > free - lane.spare_memory:
                    blocked = "memory"
                if blocked:
                    others = counted(ahead, f"{lane.name} request is", f"{lane.name} requests are")
                    job.status = (f"Waiting for {blocked}: {others} ahead of this one", 0.0)
                else:
                    job.started_at, job.status = monotonic(), ("Starting", None)
                    free -= job.memory
                    threading.Thread(target=self._carry_out, args=(job,), daemon=True).start()
                ahead += 1

    def _carry_out(self, job: _Job) -> None:
        value = None
        problem: Exception | None = None
        try:
            job.worker = self._worker(job.lane)
            with listening(job.hear):
                report("Working")
                value = job.talk(job.worker)
        except (EOFError, OSError):
            unknown = "The process that did this work ended, perhaps for lack of memory."
            problem = Ended(job.ended_because or unknown)
        except Exception as error:
            problem = error
        with self._lock:
            worker, job.worker = job.worker, None
            reusable = not (problem or job.ended_because) and len(job.lane.idle) < _MOST_IDLE
            if worker and reusable and worker.memory < _MOST_IDLE_BYTES:
                job.lane.idle.append(worker)
                worker = None
        if worker:
            worker.close()
        with self._lock:
            del self._jobs[job]
            self._admit()
        if problem:
            job.answer.set_exception(problem)
        else:
            job.answer.set_result(value)

    def _worker(self, lane: Lane) -> Worker:
        with self._lock:
            while lane.idle:
                worker = lane.idle.pop()
                if worker.memory:
                    return worker
                worker.close()
        return lane.start_worker()
