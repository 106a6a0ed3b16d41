"""Local files that register methods. Only the command line names them, never an upload or link."""

import importlib.util
import os
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

from manifold_core.errors import SettingError

_VARIABLE = "MANIFOLD_LAB_PLUGINS"


def load(paths: Sequence[str]) -> None:
    """Run the files here, and name them to the worker processes that start from now on."""
    files = [str(Path(path).resolve()) for path in paths]
    for number, path in enumerate(files):
        # Every process gives it the same name, so that its classes can be pickled between them.
        name = f"manifold_lab_plugin_{number}"
        if getattr(sys.modules.get(name), "__file__", None) != path:
            _run(name, path)
    if files:
        os.environ[_VARIABLE] = os.pathsep.join(files)


def loaded() -> list[str]:
    return [path for path in os.environ.get(_VARIABLE, "").split(os.pathsep) if path]


def load_from_environment() -> None:
    load(loaded())


def _run(name: str, path: str) -> None:
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None or not Path(path).is_file():
        raise SettingError(f"The plugin {path} is not a Python file.")
    # It may import the files beside it. They come last, so that none of them hides a library.
    if (folder := str(Path(path).parent)) not in sys.path:
        sys.path.append(folder)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        del sys.modules[name]
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f" at line {frame.lineno}" for frame in frames if frame.filename == path]
        raise SettingError(
            f"The plugin {path} failed{''.join(lines[-1:])}: {type(error).__name__}: {error}"
        ) from error
