"""Requests in real worker processes."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest
from server import chores
from server.waiting import until

from manifold_core.cache import StageCache
from manifold_core.data import limits as file_limits
from manifold_core.data.attempt import Attempt, attempt
from manifold_core.data.builtin import builtin
from manifold_core.errors import LabError, SettingError
from manifold_core.methods import plugins
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.runtime import jobs as jobs_module
from manifold_core.runtime.cost import Cost, Limits
from manifold_core.runtime.processes import Pickled
from manifold_core.runtime.progress import listening
from manifold_core.ui.server import dispatch, estimates, limits
from manifold_core.ui.server.dispatch import queue
from manifold_core.ui.server.scored import scored_fit

SHORT, LONG = Cost(5), Cost(100)


class Left(BaseException):
    """As Streamlit stops the run of a visitor who has gone."""


@pytest.fixture(scope="module")
def jobs():
    jobs = queue(Limits(memory=1e12))
    jobs.lanes[-1].slots = 1
    yield jobs
    for lane in jobs.lanes:
        for worker in lane.idle:
            worker.close()


@pytest.fixture(autouse=True)
def cache(monkeypatch, jobs):
    monkeypatch.setattr(dispatch, "queue", lambda allowed: jobs)
    monkeypatch.setattr(dispatch, "CACHE", StageCache())
    return dispatch.CACHE


class Waiter:
    """A visitor who waits for work that lasts while `flag` exists."""

    def __init__(self, flag: Path, cost, megabytes=0):
        flag.touch()
        self.flag, self.heard, self.leaving = flag, "", threading.Event()
        self.answer = ThreadPoolExecutor(1).submit(self._wait, cost, megabytes)

    def _wait(self, cost, megabytes):
        with listening(self._hear):
            return dispatch.in_worker(partial(chores.hold, str(self.flag), megabytes), cost)

    def _hear(self, activity, share):
        self.heard = activity
        if self.leaving.is_set():
            raise Left

    def pid(self):
        until(lambda: self.heard.startswith("Holding"))
        return int(self.heard.split()[-1])

    def finish(self):
        self.flag.unlink(missing_ok=True)
        return self.answer.result(120)[0]


def test_a_fit_comes_back_scored_on_the_callers_own_data(cache):
    prepared, settings = prepare(builtin("s-curve", 600), cache=cache), Settings("lle", 9)
    result = dispatch.in_worker(
        partial(scored_fit, prepared, settings, ["scores", "local_error"]), SHORT
    )
    assert result.prepared is prepared
    assert {"scores", "local_error"} <= vars(result.flipped(np.array([-1, 1]))).keys()
    here = embed(prepare(prepared.dataset, cache=StageCache()), settings)
    np.testing.assert_allclose(result.coordinates, here.coordinates, atol=1e-6)
    assert result.scores.recall == pytest.approx(here.scores.recall, abs=1e-3)


def test_an_answer_is_shared_only_by_those_with_the_same_data(cache):
    def ask(dataset):
        prepared = prepare(dataset, cache=cache)
        result = dispatch.in_worker(partial(scored_fit, prepared, Settings("lda"), []), SHORT)
        assert result.prepared.dataset is dataset
        return result.coordinates

    wine = builtin("wine")
    first = ask(wine)
    np.testing.assert_array_equal(ask(replace(wine)), first)
    assert cache.computed["answer"] == 1
    assert not np.allclose(ask(replace(wine, labels=np.roll(wine.labels, 30))), first)


def test_a_worker_takes_the_servers_stages(cache):
    prepared = prepare(builtin("s-curve", 300), cache=cache)
    here = embed(prepared, Settings())
    result = dispatch.in_worker(partial(embed, prepared, Settings()), SHORT)
    # Stages carry the time that they first took, which no second computation would repeat.
    assert result.seconds == here.seconds


def test_short_work_passes_long_work_and_a_waiting_visitor_hears_why(tmp_path):
    first = Waiter(tmp_path / "first", LONG)
    pid = first.pid()
    second, same = Waiter(tmp_path / "second", LONG), Waiter(tmp_path / "first", LONG)
    until(lambda: second.heard == "Waiting for a turn: 1 long request is ahead of this one")
    assert Waiter(tmp_path / "short", SHORT).finish() != pid
    assert same.pid() == pid

    # The work goes on for the one who stays, and is ended when they go too.
    first.leaving.set()
    assert isinstance(first.answer.exception(120), Left)
    assert psutil.pid_exists(pid)
    same.leaving.set()
    until(lambda: not psutil.pid_exists(pid))
    assert second.finish() != pid


def test_work_waits_for_memory_and_is_ended_when_it_passes_the_budget(jobs, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs.lanes[-1], "slots", 2)
    first = Waiter(tmp_path / "first", Cost(100, 0.6 * jobs.limits.memory))
    first.pid()
    second = Waiter(tmp_path / "second", Cost(100, 0.6 * jobs.limits.memory))
    until(lambda: second.heard.startswith("Waiting for memory"))
    first.finish()
    pid = second.pid()
    monkeypatch.setattr(jobs, "limits", Limits(memory=1e6))
    with pytest.raises(LabError, match="would have passed its"):
        second.answer.result(120)
    assert not psutil.pid_exists(pid)


def test_the_job_that_is_over_its_estimate_is_ended_and_not_a_small_one(
    jobs, tmp_path, monkeypatch
):
    small, greedy = Waiter(tmp_path / "small", SHORT), Waiter(tmp_path / "greedy", LONG, 150)
    greedy.pid()
    sizes = [psutil.Process(pid).memory_info().rss for pid in (os.getpid(), small.pid())]
    monkeypatch.setattr(jobs, "limits", Limits(memory=sum(sizes) + 1e8))
    with pytest.raises(LabError, match="would have passed its"):
        greedy.answer.result(120)
    assert small.finish()


def test_work_that_hangs_holds_nobody_up_and_is_ended_on_the_clock(jobs, tmp_path, monkeypatch):
    for lane in jobs.lanes:
        monkeypatch.setattr(lane, "slots", 1)
    monkeypatch.setattr(jobs_module, "_OVERDUE_SECONDS", 1000)
    plugin = Cost(0, may_hang=True)
    hanging, behind = Waiter(tmp_path / "hangs", plugin), Waiter(tmp_path / "behind", plugin)
    pid = hanging.pid()
    assert Waiter(tmp_path / "built in", SHORT).finish()
    assert behind.heard.startswith("Waiting for a turn")

    monkeypatch.setattr(jobs_module, "_OVERDUE_SECONDS", 0)
    assert behind.finish() != pid
    assert not hanging.answer.done()

    monkeypatch.setattr(jobs, "limits", Limits(seconds=0.06))
    with pytest.raises(LabError, match=r"stopped after 0\.001 minutes"):
        hanging.answer.result(120)
    assert not psutil.pid_exists(pid)


def test_a_plugin_with_a_lambda_and_a_file_beside_it_runs_in_a_worker(
    jobs, cache, tmp_path, monkeypatch, own_registry
):
    (tmp_path / "beside_a_plugin.py").write_text("FACTOR = 2")
    (tmp_path / "mine.py").write_text(
        "import os, beside_a_plugin, manifold_core\n"
        "from sklearn.preprocessing import FunctionTransformer\n"
        "shift = lambda X: X[:, :2] * beside_a_plugin.FACTOR + os.getpid()\n"
        "manifold_core.register('mine', FunctionTransformer(shift))\n"
    )
    (tmp_path / "random.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder])
    monkeypatch.setattr(jobs.lanes[1], "idle", [])
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    plugins.load(["mine.py"])
    prepared, settings = prepare(builtin("s-curve", 50), cache=cache), Settings("mine")
    result = dispatch.run(
        partial(embed, prepared, settings), estimates.fitting(prepared, [settings])
    )
    (worker,) = jobs.lanes[1].idle
    np.testing.assert_allclose(result.coordinates - 2 * prepared.X[:, :2], worker.process.pid)
    worker.close()


def test_views_of_one_array_travel_once_and_stay_views():
    X = np.arange(6000.0).reshape(-1, 3)
    sent = [X[5:9], np.ones(4), X, X.T, X[:, 1], X[:0], X[1000:]]
    assert Pickled.of(sent).size < 1.4 * X.nbytes
    back = dispatch.in_worker(partial(list, sent), SHORT)
    for one, other in zip(sent, back, strict=True):
        np.testing.assert_array_equal(one, other, strict=True)
    assert np.shares_memory(back[0], back[2])


@pytest.mark.parametrize("size", [0, 1, 1 << 18, (1 << 18) + 1, 1_000_003])
def test_an_array_that_travels_in_parts_comes_back_whole_and_writable(size):
    sent = np.random.default_rng(0).integers(256, size=size, dtype=np.uint8)
    back = dispatch.in_worker(partial(np.copy, sent), SHORT)
    np.testing.assert_array_equal(back, sent, strict=True)
    assert back.flags.writeable


def test_what_cannot_be_pickled_is_named():
    with pytest.raises(LabError, match=r"cannot pass between processes.*lock"):
        dispatch.in_worker(partial(id, threading.Lock()), SHORT)
    with pytest.raises(LabError, match=r"cannot pass between processes.*lock"):
        dispatch.in_worker(lambda: threading.Lock(), SHORT)


def test_a_shared_server_reads_in_a_worker_under_its_limits_and_keeps_nothing(
    jobs, cache, monkeypatch
):
    assert dispatch.read(os.getpid, 100) == os.getpid() != dispatch.read(os.getpid, 10**9)
    monkeypatch.setattr(limits, "_current", Limits(True, 1e12, 600))
    monkeypatch.setattr(jobs.lanes[0], "idle", [])
    assert dispatch.read(os.getpid, 100) != os.getpid()

    content = b"a,b,kind\n1.50,2,x\n3,4.5,y\n5,7,x\n" + b"\n" * 10_000
    first = dispatch.read(partial(attempt, ("own.csv", content)), len(content))
    again = dispatch.read(partial(Attempt.changed, first, label=""), len(content))
    assert again.content is content
    assert first.reading.dataset.labels.tolist() == ["x", "y", "x"]
    assert again.reading.dataset.labels is None
    assert again.reading.dataset.X.tolist() == [[1.5, 2], [3, 4.5], [5, 7]]
    assert again.reading.dataset.as_written()["a"][0] == "1.50"
    assert cache.bytes_held == 0

    with pytest.raises(LabError, match="limit is 20,000,000"):
        dispatch.read(partial(file_limits.check_cells, (5000, 5000)), 100)
    monkeypatch.setattr(limits, "_current", Limits(True, 1e8, 600))
    with pytest.raises(LabError, match="no memory left"):
        dispatch.read(partial(np.ones, 200_000), 100)
    jobs.lanes[0].idle.pop().close()


def test_failures_reach_the_caller_and_the_next_request_works(tmp_path):
    with pytest.raises(SettingError, match="k is wrong"):
        dispatch.in_worker(partial(chores.fail, "setting"), SHORT)
    with pytest.raises(RuntimeError, match=r"(?s)in fail.*KeyError"):
        dispatch.in_worker(partial(chores.fail, "bug"), SHORT)
    with pytest.raises(LabError, match="process that did this work ended"):
        dispatch.in_worker(partial(chores.fail, "crash"), SHORT)
    idle = psutil.Process(Waiter(tmp_path / "first", SHORT).finish())
    idle.kill()
    until(lambda: idle.status() == psutil.STATUS_ZOMBIE)
    assert Waiter(tmp_path / "second", SHORT).finish() != idle.pid


def test_work_past_the_limit_is_refused_at_once(monkeypatch):
    monkeypatch.setattr(limits, "_current", Limits(True, 5e9, 600))
    with pytest.raises(SettingError, match=r"shared computer allows one request 1\.5 GB"):
        dispatch.run(partial(chores.fail, "crash"), Cost(1, 2e9))
    with pytest.raises(SettingError, match=r"roughly 20 minutes.*allows one request 10 minutes"):
        dispatch.run(partial(chores.fail, "crash"), Cost(1200))


def test_a_shared_servers_long_work_has_the_lowest_priority_and_one_thread():
    worker = queue(Limits(shared=True)).lanes[-1].start_worker()
    process = worker.process
    until(lambda: "LOKY_MAX_CPU_COUNT" in process.environ())
    assert process.nice() == 19
    assert process.environ()["OPENBLAS_NUM_THREADS"] == "1"
    assert process.environ()["LOKY_MAX_CPU_COUNT"] == "1"
    worker.close()


@pytest.mark.skipif(psutil.WINDOWS, reason="sets a niceness")
def test_a_worker_never_asks_for_a_higher_priority_than_the_servers():
    code = "import os; os.nice(10); from manifold_core.runtime.processes import Worker; "
    code += "from multiprocessing.connection import Connection as C; "
    code += "assert Worker(C.recv, 5).process.nice() == os.nice(0)"
    subprocess.run([sys.executable, "-c", code], check=True)
