"""A reader takes a file's content and the options, and gives `Parsed`. It loads on first use."""

from dataclasses import replace
from pkgutil import resolve_name

from manifold_core.data import limits
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.readers.formats import identify
from manifold_core.errors import DataError, LabError


def parse(content: bytes, filename: str, options: ReadOptions | None = None) -> Parsed:
    """The cells of a file, whose format is told from its content."""
    limits.check_bytes(len(content))
    kind = "compressed"
    try:
        found = identify(content, filename)
        kind, read = found.format.name, resolve_name(f"{__name__}.{found.format.reader}")
        parsed = read(found.content, options or ReadOptions())
    except (LabError, ImportError):
        raise
    except MemoryError:
        raise DataError("There is not enough memory to read the file.") from None
    except Exception as error:
        # The libraries raise almost any type of error on a broken file.
        raise DataError(f"The {kind} file is damaged or cut short, and cannot be read.") from error
    if parsed.picture_shape:
        parsed.table["File"] = parsed.table["File"].fillna(filename)
    return replace(parsed, name=filename, notes=found.notes + parsed.notes)
