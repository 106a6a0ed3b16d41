"""One reader for each format, imported on first use.

A reader takes a file's content and the options, and gives `Parsed`.
"""

from dataclasses import replace
from pkgutil import resolve_name

from manifold_core.data import limits
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.readers.formats import identify
from manifold_core.errors import DataError, LabError


def parse(content: bytes, filename: str, options: ReadOptions | None = None) -> Parsed:
    """The first stage of reading: the cells of a file, laid out as the file has them.

    Parameters
    ----------
    content : the file's bytes, which decide its format.
    filename : the name of the data set, also used in messages.
    options : how to read it. Only those of `options.for_parsing()` matter here.

    Examples
    --------
    >>> parsed = parse(b"a,b\\n1.5,x\\n2.5,y\\n", "small.csv")
    >>> parsed.format, parsed.table.to_dict("list")
    ('Delimited text', {'a': [1.5, 2.5], 'b': ['x', 'y']})
    """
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
