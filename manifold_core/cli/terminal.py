"""Notes and progress, on standard error."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from time import monotonic

from manifold_core.notes import is_warning, with_level
from manifold_core.runtime.progress import listening
from manifold_core.wording import printable

# These are the times between reports of progress. A log keeps every line, so it gets fewer.
_SECONDS_ON_A_SCREEN, _SECONDS_IN_A_LOG = 0.1, 3.0


def print_line(text: object) -> None:
    """Print one line. Text from a user's file cannot break it, or send the terminal commands."""
    print(printable(text), file=sys.stderr)


def print_notes(notes: Iterable[str]) -> None:
    """Print the remarks and then the warnings, which on a terminal are bold and yellow."""
    for note in sorted(notes, key=is_warning):
        marked = is_warning(note) and sys.stderr.isatty() and not os.environ.get("NO_COLOR")
        line = printable(with_level(note))
        print(f"\033[1;33m{line}\033[0m" if marked else line, file=sys.stderr)


@contextmanager
def progress(quiet: bool = False) -> Iterator[None]:
    """On a terminal, one line that is erased at the end; in a log, a line every few seconds."""
    screen = sys.stderr.isatty()
    due, width = monotonic() + (0 if screen else _SECONDS_IN_A_LOG), 0
    last = ""

    def update(activity: str, share: float | None) -> None:
        nonlocal due, width, last
        if monotonic() < due and not (screen and activity != last):
            return
        line, last = f"{activity}…" + ("" if share is None else f" {share:.0%}"), activity
        due = monotonic() + (_SECONDS_ON_A_SCREEN if screen else _SECONDS_IN_A_LOG)
        if screen:
            line = line[: shutil.get_terminal_size().columns - 1]
            width = max(width, len(line))
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
        else:
            print_line(line)

    try:
        with listening(None if quiet else update):
            yield
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
