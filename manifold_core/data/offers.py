"""Other ways to read a file. The app shows each as a button, and a note as the option to give."""

from collections.abc import Callable
from typing import Any

from manifold_core.notes import Level, Note

Changes = dict[str, Any]
"""Fields of `ReadOptions`, or else of `Preparation`."""


def as_keywords(changes: Changes) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in changes.items())


class Offer(Note):
    """A note, or the message of an error, that comes with other readings."""

    reason: str = ""
    choices: tuple[tuple[str, Changes], ...] = ()
    """What each would do, such as "take the columns as samples", and the options that do it."""
    assumed: tuple[str, Changes] | None = None
    """Where the reading is in doubt, the choice that stands until the user makes one."""

    def __reduce__(self) -> Any:
        return *super().__reduce__(), vars(self)

    def worded(self, spell: Callable[[Changes], str]) -> "Offer":
        ways = [f"To {action}, give {spell(changes)}." for action, changes in self.choices]
        worded = Offer(" ".join([self.reason, *ways]), self.kind, self.level)
        vars(worded).update(vars(self))
        return worded


def offer(kind: str, reason: str, choices: dict[str, Changes], level: Level = "remark") -> Offer:
    bare = Offer(reason, kind, level)
    bare.reason, bare.choices = reason, tuple(choices.items())
    return bare.worded(as_keywords)


def question(kind: str, reason: str, readings: dict[str, Changes]) -> Offer:
    """A doubt among `readings`, of which the first is assumed.

    The app asks before it draws. The command and Python cannot, so for them it is a warning.
    """
    assumed, *others = readings.items()
    asked = offer(kind, reason, dict(others), "warning")
    asked.assumed = assumed
    return asked


def reason(note: str) -> str:
    """A note without the options that it offers, for where they are buttons or do not apply."""
    return note.reason if isinstance(note, Offer) and note.reason else note
