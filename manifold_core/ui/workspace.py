"""All that one browser tab is working on, as a plain value.

The pages read and change nothing else. A link holds the settings only, so the address also names
the tab, for a reload, and says what the link leaves out.
"""

import secrets
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlencode

import numpy as np

from manifold_core.arrays import Integers
from manifold_core.data import limits
from manifold_core.data.builtin import BUILTINS
from manifold_core.data.dataset import Dataset
from manifold_core.data.files import File
from manifold_core.ui import link
from manifold_core.ui.link import FIELDS, UPLOAD

if TYPE_CHECKING:  # The readers load with the first upload, which keeps the start quick.
    from manifold_core.data.attempt import Attempt

DATA_SETTINGS = (
    *("log", "unit_rows", "most_variable", "standardise", "pca"),
    *("colour", "radius", "sample", "flip", "against", "coordinate columns"),
)
"""These suit one data set, and come and go with it."""
UNLINKED = {
    "subset": "a subset of the rows",
    "label": "named classes as the label",
    "classes": "named classes",
    "further": "further rows",
    "coordinates": "coordinates from elsewhere",
    "selection": "a selection",
    "answers": "answers to the exercises",
}
"""The work that a link cannot hold, by its name in the address."""
NO_ROWS = np.empty(0, dtype=int)

_LINKED = frozenset({*FIELDS, link.NO_VERSION, link.VERSION_1_SIGNS, link.VERSION_1_SWEEP})
# Each size and seed of a generated set has other samples, and so picks of its own.
_MOST_PICKS = 50


@dataclass(frozen=True, eq=False)
class Subset:
    rows: Integers
    selected: Integers
    """The selection that it was made from, which returns when the visitor goes back."""


@dataclass(eq=False)
class Picks:
    """What the visitor has picked out among some samples.

    Rows are counted in the original table. So they stay the same samples when noise is added,
    other features are chosen, or rows are left out.
    """

    selected: Integers = field(default_factory=NO_ROWS.copy)
    second: Integers = field(default_factory=NO_ROWS.copy)
    """A selection that is kept for comparison."""
    found: Integers = field(default_factory=NO_ROWS.copy)
    """The sample that was found by name, if any."""
    classes: dict[str, Integers] = field(default_factory=dict)
    classes_are_label: bool = False
    subsets: list[Subset] = field(default_factory=list)
    """Each lies within the one before, and the last is in use."""
    coordinates_file: Dataset | None = None
    """An uploaded table of coordinates for these samples."""
    elsewhere: str | None = None
    """The name of the coordinates that stand on Compare: that table's, or the data's own."""

    def name(self, name: str) -> None:
        """The selected rows join this class, and leave any other."""
        left = {key: np.setdiff1d(rows, self.selected) for key, rows in self.classes.items()}
        left[name] = np.union1d(left.get(name, NO_ROWS), self.selected)
        self.classes = {key: rows for key, rows in left.items() if len(rows)}

    def remove_class(self, name: str) -> None:
        self.classes.pop(name, None)

    def narrow(self, rows: Integers) -> None:
        self.subsets.append(Subset(rows, self.selected))
        self.selected = NO_ROWS

    def go_back(self, steps: int = 1) -> None:
        if undone := self.subsets[-steps:]:
            self.selected = undone[0].selected
            del self.subsets[-steps:]

    def unlinked(self) -> set[str]:
        """The names in `UNLINKED` of what these hold."""
        held = {
            "subset": self.subsets,
            "label" if self.classes_are_label else "classes": self.classes,
            "coordinates": self.coordinates_file or self.elsewhere,
            "selection": len(self.selected) + len(self.second) + len(self.found),
        }
        return {name for name, work in held.items() if work}

    def copy(self) -> "Picks":
        return replace(self, classes=dict(self.classes), subsets=list(self.subsets))


@dataclass(eq=False)
class Entry:
    """One built-in set or upload, with the visitor's work on it."""

    file: "Attempt | None" = None
    """An upload, with its file of labels and its reading."""
    number: int = 0
    """Counts the tab's uploads, so that an address can say which it means without naming it."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Its values of `DATA_SETTINGS`. While it is shown, those in force are the workspace's."""
    further: File | None = None
    """The file of rows to place. It is matched anew when the features change."""
    picks: dict[Hashable, Picks] = field(default_factory=dict)
    """For each set of samples that it has had, such as each sheet. Those in use come last."""
    data_keys: set[str] = field(default_factory=set)
    """The digests under which the cache may hold what was computed from it."""

    def current_picks(self) -> Picks:
        return next(reversed(self.picks.values()), None) or Picks()

    def use_samples(self, samples: Hashable) -> Picks:
        """Turn to the picks among these samples, and return them."""
        picks = self.picks.get(samples) or Picks()
        others = [
            (key, one) for key, one in self.picks.items() if key != samples and one.unlinked()
        ]
        self.picks = dict([*others, (samples, picks)][-_MOST_PICKS:])
        return picks

    def copy(self) -> "Entry":
        picks = {samples: one.copy() for samples, one in self.picks.items()}
        return replace(self, picks=picks)


@dataclass(eq=False)
class Visit:
    """The part of a workspace that ends with its session, and that a reload starts anew."""

    token: str = field(default_factory=lambda: secrets.token_urlsafe(6))
    """Names the tab among those of one browser. The browser's cookie is the secret."""
    browser: str | None = None
    """The cookie under which the server keeps this workspace, if it does."""
    page: str = ""
    stored_link_to: str | None = None
    """The first page, if the address was a stored link."""
    link_notes: list[str] = field(default_factory=list)
    """About the address's values that were not allowed."""
    expected: list[str] = field(default_factory=list)
    """The names in `UNLINKED` of what the address was made with, until a page has been shown."""
    runs: int = 0
    sent_address: dict[str, str] | None = None
    has_shown_data: bool = False
    """Until then, the address's `DATA_SETTINGS` are meant for whichever data are shown first."""
    notices: dict[str, str] = field(default_factory=dict)
    """Sentences that wait to be shown once, by their place on the page."""
    uploads: dict[str, int] = field(default_factory=dict)
    """How often each uploader has been emptied."""
    just_uploaded: str | None = None
    """The digest of a file that came on this page, until other data are chosen."""
    refused: "Attempt | None" = None
    """The last reading that failed and left the one before in use."""
    last_event: float = 0
    """The serial number of the last event from a view."""
    after_drag: bool = False
    """Whether the next run only follows pictures that a drag has already moved."""
    selection_event: dict[str, Any] | None = None
    """A lasso that has not been turned into rows yet."""
    remembered: dict[str, tuple[object, Any]] = field(default_factory=dict)
    """By name, the last value of something that was derived, after what it depends on."""
    has_removed: bool = False
    """Whether a file has gone since the last whole run."""


@dataclass(eq=False)
class Workspace:
    settings: dict[str, Any] = field(default_factory=dict)
    """Those that were given. A link holds the ones that are named in `FIELDS`."""
    entries: dict[str, Entry] = field(default_factory=dict)
    """By a built-in set's name or a file's digest. Of the files, the last was used last."""
    upload: str | None = None
    """The digest of the file that the setting `data=upload` means."""
    uploaded: int = 0
    """How many files the tab has had."""
    stand_in: str | None = None
    """A built-in set that this page shows in place of the chosen data."""
    draft: "Attempt | None" = None
    """A reading that gives no data set yet, and waits to be mended on the Data page."""
    choices: dict[str, Literal["made", "recalled", "unusable"]] = field(default_factory=dict)
    """By a file's digest, whether its choices were made here or came from the browser's storage."""
    answers: dict[str, dict[str, str]] = field(default_factory=dict)
    """What was typed for each step of each exercise."""
    visit: Visit = field(default_factory=Visit)

    @property
    def chosen(self) -> str:
        """A built-in set's name, a file's digest, or `UPLOAD` if the file is not here."""
        name: str = self.settings.get("data") or FIELDS["data"].default
        return self.upload if self.upload and name == UPLOAD else name

    @property
    def shown(self) -> str:
        return self.stand_in or self.chosen

    @property
    def entry(self) -> Entry:
        """That of the data which are shown."""
        shown = self.shown
        return Entry() if shown == UPLOAD else self.entries.setdefault(shown, Entry())

    @property
    def files(self) -> "dict[str, Attempt]":
        """The uploads by their digests. The one used last comes last."""
        return {key: entry.file for key, entry in [*self.entries.items()] if entry.file}

    def open_page(self, title: str) -> None:
        if title != self.visit.page:
            self.visit.page, self.visit.just_uploaded = title, None
            if self.stand_in:
                self.show(None)

    def show(self, stand_in: str | None) -> None:
        """Show a built-in set with its own settings, or with None the chosen data."""
        if not self.visit.has_shown_data:
            self.stand_in, self.visit.has_shown_data = stand_in, True
        before = self._save_data_settings()
        self.stand_in = stand_in
        if self.shown != before:
            self._load_data_settings()

    def choose(self, data: str) -> None:
        """Turn to a built-in set, or to an upload by its digest."""
        before = self._save_data_settings()
        self.stand_in = None
        self.keep_as_draft(None)
        if data != self.visit.just_uploaded:
            self.visit.just_uploaded = None
        if data in self.files:
            self.upload, self.entries[data] = data, self.entries.pop(data)
        self.settings["data"] = data if data in BUILTINS else UPLOAD
        # A link to an upload keeps its settings for the new file that it asks for.
        if self.shown != before and (before != UPLOAD or data in BUILTINS or self.entry.settings):
            self._load_data_settings()

    def use(self, file: "Attempt") -> list[Entry]:
        """Choose a file with this reading. Returns the earlier uploads that made room for it."""
        if file.digest not in self.entries:
            self.uploaded += 1
            self.entries[file.digest] = Entry(number=self.uploaded)
        self.entries[file.digest].file = file
        self.choose(file.digest)
        removed = []
        while len(files := self.files) > 1 and (
            len(files) > limits.MAX_HELD_FILES
            or sum(map(file_bytes, files.values())) > limits.MAX_HELD_BYTES
        ):
            removed.append(self.remove(next(iter(files))))
        return removed

    def remove(self, digest: str) -> Entry:
        """Let go of an upload and all that was derived from it, and return its entry."""
        others = [key for key in self.files if key != digest]
        if self.chosen == digest:
            self.choose(others[-1] if others else FIELDS["data"].default)
        if self.upload == digest:
            self.upload = others[-1] if others else None
        self.choices.pop(digest, None)
        self.visit.remembered, self.visit.has_removed = {}, True
        return self.entries.pop(digest)

    def keep_as_draft(self, draft: "Attempt | None") -> None:
        self.draft, self.visit.refused = draft, None

    def _save_data_settings(self) -> str:
        self.entry.settings = {
            name: value for name, value in [*self.settings.items()] if _suits_data(name)
        }
        return self.shown

    def _load_data_settings(self) -> None:
        for name in [*filter(_suits_data, self.settings)]:
            del self.settings[name]
        self.settings.update(self.entry.settings)

    def copy(self) -> "Workspace":
        """With a new visit. Files and rows are shared, since nothing changes them in place."""
        copy = replace(
            self,
            settings=dict(self.settings),
            entries={key: entry.copy() for key, entry in [*self.entries.items()]},
            choices=dict(self.choices),
            answers={title: dict(steps) for title, steps in [*self.answers.items()]},
            visit=Visit(),
        )
        copy._save_data_settings()
        return copy

    def without(self, digest: str) -> "Workspace":
        """A copy that lacks one upload. If that is the chosen one, the pages ask for it."""
        copy = self.copy()
        copy.entries.pop(digest, None)
        copy.choices.pop(digest, None)
        if copy.upload == digest:
            copy.upload = None
        if copy.draft and copy.draft.digest == digest:
            copy.draft = None
        return copy

    def unlinked(self) -> list[str]:
        """The names in `UNLINKED` of what this view has."""
        held = self.entry.current_picks().unlinked()
        if self.entry.further:
            held.add("further")
        if self._has_answers():
            held.add("answers")
        return [name for name in UNLINKED if name in held]

    def missing(self) -> list[str]:
        """The same for what the address was made with, and this view lacks."""
        held = self.unlinked()
        return [name for name in UNLINKED if name in self.visit.expected and name not in held]

    def exceeds_link(self) -> bool:
        """Whether a reload would lose anything, if it had only the link to go by."""

        def has_work(key: str, entry: Entry) -> bool:
            # Every fit sets `flip`, so that alone is nobody's work.
            is_set = key != self.shown and any(
                value is not None and not name.startswith("flip")
                for name, value in entry.settings.items()
            )
            picked = any(picks.unlinked() for picks in entry.picks.values())
            return bool(entry.file or entry.further or picked or is_set)

        return (
            any(has_work(key, entry) for key, entry in [*self.entries.items()])
            or bool(self.draft or self.settings.keys() - _LINKED)
            or self._has_answers()
        )

    def _has_answers(self) -> bool:
        return any(any(steps.values()) for steps in self.answers.values())

    def link(self) -> str:
        """The query string to share. It says which kinds of work it lacks, and no more of them."""
        query, omitted = link.write_link(self.settings), ",".join(self.unlinked())
        return f"{query}&omits={omitted}" if omitted else query

    def address(self) -> str:
        """The link, and the tab's name if the server keeps more than the link holds."""
        if not (self.visit.browser and self.exceeds_link()):
            return self.link()
        chosen = self.entries.get(self.chosen)
        number = f".{chosen.number}" if chosen and chosen.file else ""
        return f"{self.link()}&{urlencode({'tab': self.visit.token + number})}"


def token_in(query: Mapping[str, str]) -> str:
    """The name of the tab that an address comes from, if it has one."""
    return query.get("tab", "").partition(".")[0]


def opened(query: Mapping[str, str], earlier: Workspace | None = None) -> Workspace:
    """The workspace for an address, as a copy of the `earlier` one that the address names.

    The address decides all that a link holds, since it may have been edited, or saved long ago.
    """
    workspace = earlier.copy() if earlier else Workspace()
    linked, workspace.visit.link_notes = link.read_link(query)
    workspace.visit.expected = query.get("omits", "").split(",")
    if token_in(query) and not (earlier or "omits" in query or linked.get("data") == UPLOAD):
        workspace.visit.link_notes.append(
            "This address comes from a tab that had files or work on other data, which are not "
            "here. The view itself is whole."
        )
    workspace.stand_in = None
    if linked.get("data") == UPLOAD:
        numbers = {str(workspace.entries[key].number): key for key in workspace.files}
        workspace.upload = numbers.get(query.get("tab", "").partition(".")[2])
    settings = workspace.settings
    settings["data"] = linked.get("data")
    workspace._load_data_settings()
    # A link never holds the name of an upload's column.
    kept = {"colour"} if settings["data"] == UPLOAD else set()
    for name in settings.keys() & _LINKED - kept:
        del settings[name]
    settings.update(linked)
    return workspace


def file_bytes(file: "Attempt") -> int:
    """The memory that an upload takes: its files, its table and X."""
    labels = file.labels_file[1] if file.labels_file else b""
    read = 0 if file.problem else 2 * file.reading.dataset.X.nbytes
    return len(file.content) + len(labels) + read


def _suits_data(name: str) -> bool:
    return name.rstrip("_1234") in DATA_SETTINGS
