"""Small helpers for the sentences in notes and errors."""

from collections.abc import Iterable


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """`counted(1, "row")` is "1 row", and `counted(1200, "row")` is "1,200 rows"."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def printable(text: object) -> str:
    """The text on one line: line ends, escape codes and other control characters become spaces."""
    return "".join(sign if sign.isprintable() else " " for sign in str(text))


def quoted(text: object, longest: int = 60) -> str:
    """A user's text on one line, cut short if need be."""
    shown = printable(str(text)[: longest + 1])
    return f'"{shown}"' if len(shown) <= longest else f'"{shown[:longest]}…"'


def listed(names: Iterable[object], most: int = 5) -> str:
    """The first few names in quotes, and a count of the rest."""
    names = list(names)
    return joined([quoted(name) for name in names[:most]], more=len(names) - most)


def joined(parts: Iterable[object], more: int = 0) -> str:
    """Such as "a, b and c", or "a, b and 3 more" if there are `more` that go unnamed."""
    shown = [*map(str, parts), *([f"{more:,} more"] if more > 0 else [])]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
