"""The visitor's own files: receiving them, reading them, and putting them to use."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from manifold_core.data import limits
from manifold_core.data.files import File
from manifold_core.data.offers import reason
from manifold_core.data.options import ReadOptions
from manifold_core.errors import DataError, LabError
from manifold_core.ui.server import uploads, visitors
from manifold_core.wording import counted, listed, quoted
from pages.widgets.shell import memory, messages, state, work

if TYPE_CHECKING:  # The readers load with the first upload, which keeps the start quick.
    from manifold_core.data.attempt import Attempt

_FEWEST_SAMPLES = 3


def current() -> "Attempt | None":
    """The last file that gave a data set, whether or not it is the chosen data."""
    workspace = state.workspace()
    return workspace.entries[workspace.upload].file if workspace.upload else None


def editing() -> "Attempt":
    """The file that the controls change."""
    file = state.workspace().draft or current()
    assert file is not None
    return file


def again(file: "Attempt", options: ReadOptions) -> "Attempt":
    """As `Attempt.again`, under the server's limits."""
    return _reread(file, partial(file.again, options))


def changed(file: "Attempt", **changes: Any) -> "Attempt":
    """As `Attempt.changed`, under the server's limits."""
    return _reread(file, partial(file.changed, **changes))


def _reread(file: "Attempt", read: "Callable[[], Attempt]", more_bytes: int = 0) -> "Attempt":
    """A reading that the server refuses or stops has that as its problem."""
    size = len(file.content) + len(file.labels_file[1] if file.labels_file else b"") + more_bytes
    try:
        return work.read(read, size=size)
    except LabError as error:
        return replace(file, outcome=str(error))


def with_labels(file: "Attempt", labels_file: File | None) -> "Attempt":
    """A first file of labels gives the label. A revised one keeps the label that was chosen."""
    after = _reread(
        file, partial(file.with_labels, labels_file), len(labels_file[1] if labels_file else b"")
    )
    chosen = file.options.label
    if not (file.labels_file and labels_file and chosen) or after.problem:
        return after
    if any(column.name == chosen for column in after.reading.columns):
        return after if after.options.label == chosen else changed(after, label=chosen)
    state.notify("files", f"{labels_file[0]} has no column {quoted(chosen)}, which was the label.")
    return after


def open_files(files: Sequence[File]) -> None:
    """Make a file, or one with its labels, the current data. On failure the previous data stay."""
    from manifold_core.data.attempt import data_and_labels

    workspace = state.workspace()
    try:
        tried, labels = work.read(data_and_labels, files, size=sum(len(file[1]) for file in files))
    except LabError as error:
        what = f"{len(files)} files were" if len(files) > 1 else f"{files[0][0]} was"
        raise DataError(f"{what} not opened. {error}") from None
    workspace.visit.just_uploaded = tried.digest
    if before := workspace.files.get(tried.digest):  # The same file keeps its choices.
        tried = again(replace(tried, labels_file=before.labels_file), before.options)
    joined = _usable(with_labels(tried, labels) if labels else tried)
    if not joined.problem:
        _use(joined)
    elif not _usable(tried).problem:
        _use(tried)
        refuse(joined)
    else:
        can_be_mended = joined.applies and not joined.resolved.image_size
        workspace.keep_as_draft(joined if can_be_mended else None)
        state.notify("not opened", f"{tried.filename} was not opened. {reason(joined.problem)}")


def revise(after: "Attempt") -> None:
    """Take a new reading of a file. One that fails leaves a working reading in use."""
    after, workspace = _usable(after), state.workspace()
    if not after.problem:
        _use(after)
    elif workspace.draft and workspace.draft.digest == after.digest:
        workspace.keep_as_draft(after)
    else:
        refuse(after)


def change(**changes: Any) -> None:
    """Read the file that the controls change with other options, as in `Attempt.changed`."""
    revise(changed(editing(), **changes))


def refuse(failed: "Attempt") -> None:
    """Say why a reading was not taken, and keep it for the buttons that mend it."""
    own, what = current(), "That change was not made."
    if failed.labels_file and own and failed.labels_file != own.labels_file:
        what = f"{failed.labels_file[0]} was not used as labels."
    state.workspace().visit.refused = failed
    state.notify("refusal", f"{what} {reason(failed.problem)}")


def _usable(tried: "Attempt") -> "Attempt":
    if tried.problem:
        return tried
    X = tried.reading.dataset.X
    if len(X) < _FEWEST_SAMPLES:
        problem = f"It has {counted(len(X), 'sample')}, and an embedding needs {_FEWEST_SAMPLES}. "
        return replace(tried, outcome=problem + 'To add it to a picture, use "Place further rows".')
    same = not any((row != X[0]).any() for row in X)
    return replace(tried, outcome="All its samples are equal.") if same else tried


def _use(file: "Attempt") -> None:
    if removed := state.workspace().use(file):
        memory.forget_results(removed)
        state.notify(
            "files",
            f"{listed(entry.file.filename for entry in removed if entry.file)} left the list, "
            f"which holds {limits.MAX_HELD_FILES} files and {limits.MAX_HELD_BYTES / 1e6:,.0f} MB.",
        )


def remove() -> None:
    """Free the current file, and go back to the one before or to the first built-in set."""
    workspace = state.workspace()
    if digest := workspace.upload:
        memory.forget_results([workspace.remove(digest)])
        visitors.forget_file(workspace.visit.browser, digest)


def choose_features(features: list[str]) -> None:
    file = current()
    assert file is not None
    options = file.options
    for column in file.reading.columns:
        if (column.name in features) != (column.role == "feature"):
            options = options.with_role(
                column.name, "feature" if column.name in features else "ignored"
            )
    revise(again(file, options))


def receiver(
    name: str, label: str, receive: Callable[[list[File]], None], help: str, several: bool = False
) -> None:
    """An uploader that hands over its files as soon as they arrive, and empties itself.

    `receive` refuses them with a `LabError`, which is then shown under the uploader.
    """
    turns = state.workspace().visit.uploads
    turn = turns.get(name, 0)
    given = st.file_uploader(label, key=f"{name}-{turn}", help=help, accept_multiple_files=several)
    if given:
        try:
            with st.spinner("Reading the file…"):
                receive(uploads.take(given if isinstance(given, list) else [given]))
        except LabError as error:
            state.notify(f"uploader {name}", str(error))
        turns[name] = turn + 1
        st.rerun()
    if problem := state.notice(f"uploader {name}"):
        messages.problem(problem)
