"""Output files, which appear whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from manifold_core.errors import SettingError

STANDARD_OUTPUT = "-"
Writer = Callable[[BinaryIO], object]


def check(outputs: Iterable[str], inputs: Iterable[str]) -> None:
    """Refuse, before any work is done, what could not or should not be written."""
    read = [Path(os.path.expanduser(name)) for name in inputs]  # noqa: PTH111, never raises
    seen = set()
    for name in outputs:
        with _explained(name):
            path = _target(name)
            if path in seen:
                raise SettingError(f"Two outputs are both called {name}.")
            seen.add(path)
            if _is_stream(name):
                continue
            if path.is_dir() or name.endswith(("/", os.sep)):
                raise SettingError(f"Cannot write {name}: it is a folder.")
            if path.exists() and any(one.exists() and one.samefile(path) for one in read):
                raise SettingError(f"{name} is an input. Choose another name for the output.")
            if not path.parent.is_dir():
                raise SettingError(f"Cannot write {name}: its folder does not exist.")
            if not all(os.access(one, os.W_OK) for one in (path, path.parent) if one.exists()):
                raise SettingError(f"Cannot write {name}: permission denied.")


def write(writers: Mapping[str, Writer]) -> None:
    """Each file is written under another name, and all are renamed once all are whole."""
    drafts: dict[str, Path] = {}
    try:
        for name, writer in writers.items():
            with _explained(name):
                if name == STANDARD_OUTPUT:
                    writer(sys.stdout.buffer)
                    sys.stdout.buffer.flush()
                elif _is_stream(name):
                    with Path(name).open("wb") as file:
                        writer(file)
                else:
                    path = _target(name)
                    drafts[name] = path.with_name(f".manifold-lab-{secrets.token_hex(6)}.part")
                    _write_draft(drafts[name], path, writer)
        for name, draft in drafts.items():
            with _explained(name):
                draft.replace(_target(name))
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def text(content: str) -> Writer:
    return lambda file: file.write(content.encode())


def _write_draft(draft: Path, path: Path, writer: Writer) -> None:
    with draft.open("xb") as file:
        if path.exists():
            shutil.copymode(path, draft)
        writer(file)
        file.flush()
        os.fsync(file.fileno())


def _target(name: str) -> Path:
    """The real path, so that a symbolic link is written through and not replaced."""
    return Path(os.path.realpath(name))


def _is_stream(name: str) -> bool:
    """Whether it is a pipe or a device, which must be written to and not replaced by a file."""
    return name == STANDARD_OUTPUT or Path(name).is_fifo() or Path(name).is_char_device()


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SettingError(f"Cannot write {name}: {error.strerror or error}.") from None
