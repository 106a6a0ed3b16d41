"""A store for the result of each stage, bounded in bytes and safe across threads."""

import hashlib
import sys
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from scipy import sparse

from manifold_core.runtime.progress import report

P = ParamSpec("P")
T = TypeVar("T")
Key = tuple[Hashable, ...]

DEFAULT_BYTES = 1 << 30
_WAIT_SECONDS = 0.1


def digest(array: Any) -> str:
    """Identify a numeric array, dense or sparse, by its shape, its type and every byte of it."""
    if sparse.issparse(array):
        rows = sparse.csr_array(array)
        return f"{rows.shape} {' '.join(map(digest, (rows.data, rows.indices, rows.indptr)))}"
    hasher = hashlib.sha256(f"{array.shape}{array.dtype.str}".encode())
    hasher.update(np.ascontiguousarray(array).data)
    return hasher.hexdigest()


def size_of(value: object) -> int:
    """The bytes that `value` keeps alive. An array that two parts share counts twice."""
    if isinstance(value, np.ndarray):
        owner = value.base if isinstance(value.base, np.ndarray) else value
        return owner.nbytes + 128
    if isinstance(value, sparse.csr_array):
        return size_of((value.data, value.indices, value.indptr))
    if is_dataclass(value) and not isinstance(value, type):
        return size_of([getattr(value, field.name) for field in fields(value)])
    if hasattr(value, "get_params"):  # A fitted estimator.
        return size_of(vars(value))
    if isinstance(value, dict):
        return size_of(list(value.values()))
    if isinstance(value, list | tuple):
        return sys.getsizeof(value) + sum(map(size_of, value))
    return sys.getsizeof(value)


class StageCache:
    """Keeps the most recently used results. A key starts with the name of its stage.

    Threads that ask for one key at once compute it once. If that thread fails or is called
    off, the next in line takes over.
    """

    def __init__(self, max_bytes: int = DEFAULT_BYTES) -> None:
        self.max_bytes = max_bytes
        self.bytes_held = 0
        self.computed: Counter[Hashable] = Counter()
        """How often each stage has run."""
        self._entries: OrderedDict[Key, tuple[Any, int]] = OrderedDict()
        self._running: dict[Key, threading.Event] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["StageCache"], tuple[int]]:
        # Another process gets an empty cache: the entries may be other visitors' data.
        return StageCache, (self.max_bytes,)

    def get(
        self, key: Key, compute: Callable[[], T], enough: Callable[[T], bool] | None = None
    ) -> T:
        """The value under `key`, computed if it is absent or is not `enough`."""
        while True:
            with self._lock:
                if key in self._entries:
                    held: T = self._entries[key][0]
                    if enough is None or enough(held):
                        self._entries.move_to_end(key)
                        return held
                running = self._running.get(key)
                if running is None:
                    finished = self._running[key] = threading.Event()
                    break
            while not running.wait(_WAIT_SECONDS):
                report("Waiting for the same work, already under way")
        try:
            value = compute()
            self._store(key, value)
            return value
        finally:
            with self._lock:
                del self._running[key]
            finished.set()

    def memoised(self, function: Callable[P, T]) -> Callable[P, T]:
        """A decorator that keeps a function's values here, by its hashable arguments."""

        @wraps(function)
        def kept(*args: P.args, **kwargs: P.kwargs) -> T:
            key = function.__name__, kept, args, tuple(kwargs.items())
            return self.get(key, lambda: function(*args, **kwargs))

        return kept

    def adopt(self, entries: Mapping[Key, Any]) -> None:
        """Hold these values too, where their keys are absent."""
        for key, value in entries.items():
            if key not in self._entries:
                self._store(key, value)

    def forget(self, data_key: str) -> None:
        """Drop all that was computed from the data with this digest, which their keys name."""
        with self._lock:
            for key in [key for key in self._entries if _mentions(key, data_key)]:
                self.bytes_held -= self._entries.pop(key)[1]

    def _store(self, key: Key, value: object) -> None:
        size = size_of(value) + size_of(key)
        with self._lock:
            self.computed[key[0]] += 1
            if size > self.max_bytes:
                return
            self.bytes_held += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = (value, size)
            while self.bytes_held > self.max_bytes:
                self.bytes_held -= self._entries.popitem(last=False)[1][1]


def _mentions(part: object, text: str) -> bool:
    if isinstance(part, tuple):
        return any(_mentions(inner, text) for inner in part)
    return isinstance(part, str) and text in part
