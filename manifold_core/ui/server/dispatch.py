"""Runs work where its cost says: quick work in the server, and the rest in a worker.

The first half of this file runs in the server, and the second half in the workers.
"""

import pickle
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from joblib import cpu_count

from manifold_core.cache import Key, StageCache, size_of
from manifold_core.data import limits as file_limits
from manifold_core.data.dataset import Dataset
from manifold_core.errors import LabError, SettingError
from manifold_core.methods import plugins
from manifold_core.pipeline import CACHE, Prepared
from manifold_core.runtime.cost import SHORT_SHARE, Cost, Limits, Tier, tier
from manifold_core.runtime.jobs import JobQueue, Lane
from manifold_core.runtime.processes import Pickled, Unpicklable, Worker, receive, send
from manifold_core.runtime.progress import listening, report
from manifold_core.ui.server import estimates, limits

T = TypeVar("T")
Data = Prepared | Dataset

_digests: WeakKeyDictionary[Data, str] = WeakKeyDictionary()


@cache
def queue(allowed: Limits) -> JobQueue:
    def workers(niceness: int) -> Callable[[], Worker]:
        return partial(Worker, _serve, niceness * allowed.shared)

    lanes = [
        Lane("short", max(2, cpu_count()), workers(5)),
        Lane("plugin", max(2, cpu_count()), workers(5)),
        Lane("long", max(1, cpu_count() - 1), workers(19), 2 * SHORT_SHARE * allowed.memory),
    ]
    return JobQueue(allowed, lanes)


def run(call: Callable[[], T], cost: Cost) -> T:
    """The value of `call`, unless its cost is refused."""
    found = tier(cost, limits.current())
    if found is Tier.REFUSED:
        raise SettingError(
            f"This would take {estimates.in_words(cost)}. {estimates.refusal(cost)} "
            "Try fewer rows, fewer fits or a smaller k."
        )
    return call() if found <= Tier.QUICK else in_worker(call, cost)


def in_worker(call: Callable[[], T], cost: Cost) -> T:
    """The value of `call`, from the cache if anyone has asked the same of the same data."""
    request, data = _request(call, lambda part: isinstance(part, Data))
    key = ("answer", request.digest(), *map(_digest, data))
    answer = _cached(key)
    if answer is None:
        answer = _answer(key, request, data, cost)
        _keep(key, answer)
    value: T = answer.load(_parts_of(data))
    return value


def read(call: Callable[[], T], size: int) -> T:
    """The value of `call`, which reads files of `size` bytes. Nothing of it is cached."""
    cost = estimates.reading(size)
    # A small file can unpack to a large one, so a shared server never reads one itself.
    # A personal one does if it has ample memory, as each change of a column would take seconds.
    if not limits.current().shared and tier(cost, limits.current()) <= Tier.SHORT:
        return call()
    request, contents = _request(call, lambda part: type(part) is bytes and len(part) > 10_000)
    answer = _answer(("reading", object()), request, contents, cost)
    limits.require_room(answer.size, copies=0)
    value: T = answer.load(contents)
    return value


def _request(
    call: Callable[[], object], is_data: Callable[[object], bool]
) -> tuple[Pickled, list[Any]]:
    """The call, and apart from it its data, which the answer then need not carry back."""
    found: dict[int, tuple[int, object]] = {}

    def place(part: object) -> int | None:
        if not is_data(part):
            return None
        return found.setdefault(id(part), (len(found), part))[0]

    return Pickled.of(call, place), [part for _, part in found.values()]


def _answer(key: Key, request: Pickled, data: list[Any], cost: Cost) -> Pickled:
    limits.RUNS.release()
    jobs = queue(limits.current())
    short, plugin, long = jobs.lanes
    lane = long if tier(cost, jobs.limits) > Tier.SHORT else plugin if cost.may_hang else short
    failed, answer = jobs.run(key, lane, cost, partial(_talk, request, data))
    if failed:
        raise answer.load()
    sent: Pickled = answer
    return sent


def _talk(request: Pickled, data: list[Any], worker: Worker) -> tuple[bool, Pickled]:
    heading = CACHE.max_bytes, limits.current().shared
    send(worker.connection, heading, request, *map(_pickled_data, data))
    while True:
        (subject, detail), values = receive(worker.connection)
        if subject == "progress":
            report(*detail)
        elif subject == "fetch":
            send(worker.connection, None, *_pickled_stage(detail))
        elif subject == "store":
            _keep(detail, values[0].load())
        else:
            return detail, values[0]


def _pickled_stage(key: Key) -> list[Pickled]:
    held = _cached(key)
    with suppress(Unpicklable):
        return [] if held is None else [Pickled.of(held)]
    return []


def _pickled_data(data: Data | bytes) -> Pickled:
    if isinstance(data, Prepared):
        return Pickled.of(replace(data, dataset=data.dataset.without_file()))
    return Pickled.of(data if isinstance(data, bytes) else data.without_file())


def _digest(data: Data) -> str:
    """Of all that a worker sees, so that only a visitor with the same data shares an answer."""
    if data not in _digests:
        _digests[data] = _pickled_data(data).digest()
    return _digests[data]


def _cached(key: Key) -> Any:
    def absent() -> None:
        raise LookupError

    with suppress(LookupError):
        return CACHE.get(key, absent)
    return None


def _keep(key: Key, value: object) -> None:
    CACHE.get(key, lambda: value, lambda held: held is value)


def _parts_of(data: Sequence[object]) -> list[object]:
    """What an answer may refer to without carrying it back, in the same order on both sides."""
    parts = [*data]
    for one in data:
        if isinstance(one, Prepared):
            parts += [one.X, one.dataset, one.dataset.X]
        elif isinstance(one, Dataset):
            parts.append(one.X)
    return parts


_REPORT_SECONDS = 0.1
# A stage that is quicker than this is cheaper to compute again than to send.
_WORTH_SENDING_SECONDS = 0.03
# A stage whose key or value cannot be pickled stays in the process that computed it.
_STAYS_HERE = (Unpicklable, pickle.PicklingError, AttributeError, TypeError)


class _ServerCache(StageCache):
    """Takes stages from the server, and gives it new ones at once, so that they outlive us."""

    def __init__(self, connection: Connection, max_bytes: int) -> None:
        super().__init__(max_bytes)
        self._connection: Connection | None = connection
        self._speaking = threading.RLock()
        self._reported = ("", 0.0)

    def get(
        self, key: Key, compute: Callable[[], T], enough: Callable[[T], bool] | None = None
    ) -> T:
        def fetch_or_compute() -> T:
            held: list[Pickled] = []
            with self._speaking, suppress(*_STAYS_HERE):
                held = receive(self.tell("fetch", key))[1]
            for pickled in held:
                value: T = pickled.load()
                if enough is None or enough(value):
                    return value
            start, value = monotonic(), compute()
            if monotonic() - start > _WORTH_SENDING_SECONDS and size_of(value) < self.max_bytes / 4:
                with suppress(*_STAYS_HERE):
                    self.tell("store", key, Pickled.of(value))
            return value

        return super().get(key, fetch_or_compute, enough)

    def report(self, activity: str, share: float | None) -> None:
        if activity != self._reported[0] or monotonic() > self._reported[1] + _REPORT_SECONDS:
            self._reported = (activity, monotonic())
            self.tell("progress", (activity, share))

    def tell(self, subject: str, detail: object, *values: Pickled) -> Connection:
        with self._speaking:
            connection = self._connection
            if connection is None:
                # A thread that outlived its request must not speak during the next one.
                raise InterruptedError
            send(connection, (subject, detail), *values)
            if subject == "answer":
                self._connection = None
            return connection


def _serve(connection: Connection) -> None:
    plugins.load_from_environment()
    while True:
        _serve_one(connection)


def _serve_one(connection: Connection) -> None:
    (cache_bytes, shared), (call, *sent) = receive(connection)
    if shared:
        file_limits.share()
    cache = _ServerCache(connection, cache_bytes)
    # Each pickle is dropped as it is loaded, since it may be a copy of a whole file.
    data = [sent.pop(0).load() for _ in range(len(sent))]
    parts = _parts_of([replace(d, cache=cache) if isinstance(d, Prepared) else d for d in data])
    places = {id(part): place for place, part in reversed(list(enumerate(parts)))}
    try:
        with listening(cache.report):
            value = call.load(parts)()
        failed, answer = False, Pickled.of(value, lambda part: places.get(id(part)))
    except (LabError, MemoryError) as error:
        failed, answer = True, Pickled.of(error)
    except Exception:
        failed, answer = True, Pickled.of(RuntimeError(traceback.format_exc()))
    cache.tell("answer", failed, answer)
