import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import is_hypothesis_test, settings

# The workers of a parallel run fill the cores, and BLAS's threads would only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
QUICK = ("graph", "solvers", "methods", "scores", "test_pipeline.py", "test_link.py")


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="only the core, without real files or generated cases"
    )


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """A browser test waits for half of its time, so one more worker keeps the cores busy."""
    from joblib import cpu_count

    return cpu_count() + (0 if config.getoption("quick") else 1)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The modules and the tests stay for good, so the garbage collector need not search them."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_ignore_collect(collection_path, config):
    if config.getoption("quick") and collection_path.parent == Path(__file__).parent:
        return collection_path.name not in QUICK or None
    return None


def pytest_collection_modifyitems(config, items):
    # The slow tests start first, and the quick ones even out the workers at the end.
    items.sort(key=lambda item: item.path.parent.name != "browser")
    if config.getoption("quick"):
        items[:] = [
            item
            for item in items
            if "shared_data" not in item.fixturenames
            and not is_hypothesis_test(getattr(item, "function", None))
        ]


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit makes each page `__main__`, which a later test's new process would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real files, which their terms keep out of the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real files in ../shared/data are absent")
    return SHARED_DATA


@pytest.fixture
def own_registry(monkeypatch):
    """Forgets the methods and plugins that a test registers."""
    from manifold_core.methods.registry import METHODS

    before = dict(METHODS)
    monkeypatch.setenv("MANIFOLD_LAB_PLUGINS", "")
    yield
    METHODS.clear()
    METHODS.update(before)
    sys.modules.pop("manifold_lab_plugin_0", None)
