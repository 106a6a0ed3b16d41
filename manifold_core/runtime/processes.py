"""Worker processes that can be ended at any moment, and the messages to and from them."""

import hashlib
import io
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
import numpy as np
import psutil
from joblib.externals.loky.backend import get_context

from manifold_core.errors import LabError

_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)
# A connection copies each message twice more while it holds Python's lock, so arrays are sent in
# parts that fit the processor's cache.
_MESSAGE_BYTES = 1 << 18


class Worker:
    """Runs `serve(connection)`. With a `niceness`, it keeps to one thread and yields to others."""

    def __init__(self, serve: Callable[[Connection], None], niceness: int = 0) -> None:
        # loky and its helpers would otherwise import from the current folder, say its random.py.
        os.environ["PYTHONSAFEPATH"] = "1"
        self.connection, far_end = Pipe()
        lifeline, self._lifeline = Pipe(duplex=False)
        # Unlike the standard library's, loky's processes do not run the main script again.
        self._process: Any = get_context("loky").Process(
            target=_serve_while_parent_lives,
            args=(serve, far_end, lifeline),
            daemon=True,
            env=dict.fromkeys(_THREAD_COUNTS, "1") if niceness else {},
        )
        self._process.start()
        far_end.close()
        lifeline.close()
        self.process = psutil.Process(self._process.pid)
        if niceness and sys.platform == "win32":
            self.process.nice(psutil.IDLE_PRIORITY_CLASS)
        elif niceness:
            # Only root may raise a priority, and the server's may be low already.
            self.process.nice(max(niceness, self.process.nice()))

    @property
    def memory(self) -> int:
        """The bytes that it holds; 0 once it has ended."""
        with suppress(psutil.NoSuchProcess):
            return int(self.process.memory_info().rss)
        return 0

    def kill(self) -> None:
        """Whoever is talking to it then gets an EOFError or an OSError."""
        with suppress(psutil.NoSuchProcess):
            # A plugin's own processes would live on, and could keep the connection open.
            for process in *self.process.children(recursive=True), self.process:
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    def close(self) -> None:
        self.kill()
        self._process.join()
        self.connection.close()
        self._lifeline.close()


def _serve_while_parent_lives(
    serve: Callable[[Connection], None], connection: Connection, lifeline: Connection
) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError):
            lifeline.recv()
        os._exit(0)

    # Ctrl+C reaches every process of the terminal, but it is the parent's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        serve(connection)


Span = tuple[int, int, int]
"""A buffer's number, and a start and an end in it."""


class Unpicklable(LabError):
    """A value holds something that cannot leave its process, such as an open file."""


@dataclass(frozen=True)
class Pickled:
    """A value on its way between processes. Its arrays travel beside the pickle, uncopied."""

    data: bytes
    buffers: list[Any]
    spans: list[Span]
    """Where each array is in the buffers. Arrays that shared memory share it again."""

    @classmethod
    def of(cls, value: object, place: Callable[[object], int | None] | None = None) -> "Pickled":
        """`place` numbers the objects that the receiver has too, which then do not travel."""

        class Referring(cloudpickle.Pickler):
            def persistent_id(self, part: object) -> int | None:
                return place(part) if place else None

        stream, buffers = io.BytesIO(), list[pickle.PickleBuffer]()
        pickler = Referring if place else cloudpickle.Pickler
        try:
            pickler(stream, 5, buffer_callback=buffers.append).dump(value)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise Unpicklable(f"This work cannot pass between processes: {error}.") from error
        return cls(stream.getvalue(), *_without_repeats([buffer.raw() for buffer in buffers]))

    def load(self, referred: Sequence[object] = ()) -> Any:
        """`referred` holds the objects that did not travel, by their numbers."""

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, place: int) -> object:
                return referred[place]

        arrays = (memoryview(self.buffers[number])[start:end] for number, start, end in self.spans)
        return Unpickler(io.BytesIO(self.data), buffers=arrays).load()

    @property
    def size(self) -> int:
        return len(self.data) + sum(map(len, self.buffers))

    def digest(self) -> str:
        hasher = hashlib.sha256(self.data + repr(self.spans).encode())
        for buffer in self.buffers:
            hasher.update(hashlib.sha256(buffer).digest())
        return hasher.hexdigest()


def _without_repeats(arrays: list[memoryview]) -> tuple[list[memoryview], list[Span]]:
    """Leave out the arrays that lie within another. A reading holds up to five views of its X."""
    starts = [np.frombuffer(array, np.uint8).ctypes.data for array in arrays]
    within, outer, reach = {}, 0, -1
    for one in sorted(range(len(arrays)), key=lambda one: (starts[one], -len(arrays[one]))):
        if starts[one] + len(arrays[one]) > reach:
            outer, reach = one, starts[one] + len(arrays[one])
        within[one] = outer
    numbers = {outer: number for number, outer in enumerate(sorted(set(within.values())))}
    offsets = [starts[one] - starts[within[one]] for one in range(len(arrays))]
    spans = [(numbers[within[one]], at, at + len(arrays[one])) for one, at in enumerate(offsets)]
    return [arrays[outer] for outer in numbers], spans


def send(connection: Connection, heading: object, *values: Pickled) -> None:
    connection.send((heading, [([*map(len, one.buffers)], one.spans) for one in values]))
    for value in values:
        connection.send_bytes(value.data)
        for buffer in value.buffers:
            for start in range(0, len(buffer), _MESSAGE_BYTES):
                connection.send_bytes(memoryview(buffer)[start : start + _MESSAGE_BYTES])


def receive(connection: Connection) -> tuple[Any, list[Pickled]]:
    heading, layouts = connection.recv()
    values = []
    for sizes, spans in layouts:
        data, buffers = connection.recv_bytes(), [np.empty(size, np.uint8) for size in sizes]
        for buffer in buffers:
            for start in range(0, len(buffer), _MESSAGE_BYTES):
                connection.recv_bytes_into(buffer.data, start)
        values.append(Pickled(data, buffers, spans))
    return heading, values
