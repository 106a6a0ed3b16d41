import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from manifold_core.cache import StageCache, digest
from manifold_core.runtime.progress import listening


def test_the_digest_sees_every_cell_and_the_shape():
    X = np.zeros((3000, 400))
    before = digest(X)
    assert digest(X.reshape(400, 3000)) != before
    assert digest(np.asfortranarray(X)) == before
    X[1777, 123] = 1e-300
    assert digest(X) != before


def test_the_least_recently_used_entry_goes_first():
    cache = StageCache(max_bytes=30_000)
    for name in "abcadab":
        cache.get((name,), lambda: np.zeros(1000))
        assert cache.bytes_held <= 30_000
    assert cache.computed == {"a": 1, "b": 2, "c": 1, "d": 1}


def test_a_value_larger_than_the_cache_is_returned_and_evicts_nothing():
    cache = StageCache(max_bytes=10_000)
    cache.get(("small",), lambda: 1)
    assert len(cache.get(("view",), lambda: np.zeros(10_000)[:3])) == 3
    assert cache.get(("small",), lambda: 2) == 1
    assert cache.bytes_held < 1000


def test_threads_that_ask_at_once_compute_once():
    cache, waiting = StageCache(), threading.Barrier(8)
    seen = threading.local()

    def arrive(*_):
        if not hasattr(seen, "arrived"):
            seen.arrived = waiting.wait(10)
        return object()

    def ask(_):
        with listening(arrive):
            return cache.get(("fit",), arrive)

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(ask, range(8)))) == 1
    assert cache.computed["fit"] == 1


def test_a_waiter_takes_over_when_the_first_thread_is_called_off():
    cache, started, waiting = StageCache(), threading.Event(), threading.Event()

    def abandoned():
        started.set()
        waiting.wait(10)
        raise InterruptedError

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(cache.get, ("fit",), abandoned)
        started.wait(10)
        with listening(lambda *_: waiting.set()):
            assert cache.get(("fit",), lambda: "mine") == "mine"
        with pytest.raises(InterruptedError):
            first.result()


def test_a_memoised_function_runs_once_for_each_set_of_arguments():
    cache = StageCache()
    power, product = cache.memoised(lambda x, y=2: x**y), cache.memoised(lambda x, y=2: x * y)
    assert [power(3), power(3), power(3, y=3), product(3)] == [9, 9, 27, 6]
    assert cache.computed.total() == 3
