"""Bytes to text."""

import codecs

from manifold_core.errors import DataError, SettingError

# A table has few letters to judge by, so each further candidate would add wrong guesses.
USUAL = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030")


def as_utf8(
    content: bytes, encoding: str | None, among: tuple[str, ...] = USUAL
) -> tuple[bytes, str]:
    """The text as UTF-8, which the parsers read, and the encoding that it came in."""
    import chardet

    plain = content.isascii()
    if encoding is None:
        # The first accent may come on the last line.
        reach = 10_000 if plain else len(content)
        encoding = chardet.detect(content, max_bytes=reach, include_encodings=among)["encoding"]
    if encoding is None:
        raise DataError("The file is neither text nor in a format that can be read.")
    if encoding in ("ascii", "utf-8") and plain:
        return content, "utf-8"
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
        return text.encode(), codecs.lookup(encoding).name
    except LookupError:
        raise SettingError(f"There is no text encoding called {encoding}.") from None
    except UnicodeError:
        raise DataError(
            f"The file is not valid {encoding} text. It is damaged, or needs another encoding."
        ) from None
