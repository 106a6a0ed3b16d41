"""An attempt to read an upload. It keeps the stages that worked, so a failure can be mended."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from manifold_core.data.files import TENX_FILE, File, zipped
from manifold_core.data.load import Reading
from manifold_core.data.options import LABELS_OPTIONS, ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.plan import Plan, decide
from manifold_core.data.readers import parse
from manifold_core.data.readers.formats import identify
from manifold_core.errors import DataError, LabError

_DEFAULTS = ReadOptions()
# A reader that fails cannot say which options it has, so these are offered.
_REMEDIES = {
    "text": ("encoding", "separator", "decimal", "header", "skip_rows"),
    "Excel": ("header", "skip_rows"),
    "ARFF": ("encoding",),
}
# A choice made for one sheet or variable says nothing about another.
_SHAPE = ("image_shape", "image_order", "distances")
_DEPENDENTS = {
    "sheet": ("header", "skip_rows", "decimal", "samples_in", *_SHAPE),
    "variable": ("samples_in", "most_variable", *_SHAPE),
    "samples_in": _SHAPE,
    "name_part": ("label",),
}
_PEEK_BYTES, _PEEK_LINES, _PEEK_WIDTH = 2_000_000, 15, 300


@dataclass(frozen=True, eq=False)
class Attempt:
    filename: str
    content: bytes
    digest: str
    options: ReadOptions = _DEFAULTS
    """The visitor's choices. They may give roles to columns that this reading lacks."""
    labels_file: File | None = None
    parsed: Parsed | None = None
    plan: Plan | None = None
    outcome: Reading | str = ""
    """The reading, or the reason why there is none, which may be an `Offer`."""

    @property
    def problem(self) -> str:
        return self.outcome if isinstance(self.outcome, str) else ""

    @property
    def reading(self) -> Reading:
        if isinstance(self.outcome, str):
            raise LabError(self.outcome)
        return self.outcome

    @property
    def resolved(self) -> ReadOptions:
        """The options with every decision that has been reached."""
        if not self.problem:
            return self.reading.options
        stage = self.plan or self.parsed
        return replace(self.options, **stage.options.given()) if stage else self.options

    @property
    def applies(self) -> tuple[str, ...]:
        """The options that could change the outcome."""
        if self.plan:
            return self.plan.applies
        if self.parsed:
            return (*self.parsed.applies, "samples_in")
        with suppress(Exception):  # A broken archive fails in many ways, and no option mends it.
            return _REMEDIES.get(identify(self.content, self.filename).format.name, ())
        return ()

    def first_lines(self) -> list[str]:
        """The start of a text file, as its encoding shows it."""
        head = identify(self.content, self.filename).content[:_PEEK_BYTES]
        text = head.decode(self.resolved.encoding or "utf-8", errors="replace")
        return [line[:_PEEK_WIDTH] for line in text.splitlines()[:_PEEK_LINES]]

    def again(self, options: ReadOptions) -> "Attempt":
        """The same files with other options, parsed anew only if those call for it."""
        same = options.for_parsing() == self.options.for_parsing()
        file = (self.filename, self.content)
        return attempt(file, options, self.labels_file, self.parsed if same else None, self.digest)

    def changed(self, **changes: Any) -> "Attempt":
        changes = {stale: None for one in changes for stale in _DEPENDENTS.get(one, ())} | changes
        try:
            options = replace(self.options, **changes)
        except LabError as error:
            return replace(self, outcome=str(error))
        return self.again(options)

    def with_labels(self, labels_file: File | None) -> "Attempt":
        """The same data with another labels file, or none. The new file then supplies the label."""
        # If there was no labels file, any choices for one were restored, and are meant for this.
        stale = ["join_by", *LABELS_OPTIONS] if self.labels_file else []
        if labels_file and self.options.label in ("", self.resolved.label):
            stale += ["label", "name_part"]
        return replace(self, labels_file=labels_file).changed(**dict.fromkeys(stale))


def attempt(
    file: File,
    options: ReadOptions = _DEFAULTS,
    labels_file: File | None = None,
    parsed: Parsed | None = None,
    digest: str = "",
) -> Attempt:
    """Read as far as possible. `parsed` and `digest` spare work that was done before."""
    (filename, content), plan = file, None
    digest = digest or hashlib.sha256(content).hexdigest()
    outcome: Reading | str
    try:
        parsed = parsed or parse(content, filename, options)
        plan = decide(parsed, options, labels_file, lenient=True)
        outcome = Reading.of(plan)
    except LabError as error:
        outcome = error.args[0]
    return Attempt(filename, content, digest, options, labels_file, parsed, plan, outcome)


def data_and_labels(files: Sequence[File]) -> tuple[Attempt, File | None]:
    """Sort files that were uploaded together: the one with more numbers is the data."""
    tenx = [file for file in files if TENX_FILE.fullmatch(file[0])]
    if len(tenx) > 1 and (matrix := next((name for name, _ in tenx if ".mtx" in name), None)):
        files = [(matrix, zipped(tenx)), *(file for file in files if file not in tenx)]
    if len(files) > 2:
        raise DataError(
            "Upload one file, or one with its file of labels, or the three of a 10x matrix. "
            "Put images in a zip, with a folder for each class."
        )

    def numbers(tried: Attempt) -> tuple[int, int]:
        return 0 if tried.problem else tried.reading.dataset.X.size, len(tried.content)

    *others, data = sorted(map(attempt, files), key=numbers)
    # A far larger file that fails is still the data, though its labels may be numbers.
    if others and others[0].problem and len(others[0].content) > 3 * len(data.content):
        others, data = [data], others[0]
    return data, next(((other.filename, other.content) for other in others), None)
