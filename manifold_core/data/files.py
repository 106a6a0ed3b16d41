"""Files as names and contents. Several that make one data set travel as a zip."""

import io
import os
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from manifold_core.data import limits
from manifold_core.errors import DataError

File = tuple[str, bytes]
"""A name and a content."""

TENX_FILE = re.compile(r"(.*?)((matrix)?\.mtx|(barcodes|features|genes)\.tsv)(\.gz)?")


def file_at(path: str | os.PathLike[str]) -> File:
    """The name and content of a file, whose size is checked before it is read.

    A folder comes as a zip, and so does a 10x matrix with its barcodes and features.
    """
    file = Path(os.path.expanduser(path))  # noqa: PTH111  Path's own fails on a name like ~x.csv.
    try:
        root, parts = file, [file]
        if file.is_dir():
            parts = [part for part in file.rglob("*") if part.is_file()]
        elif ".mtx" in file.name and (own := TENX_FILE.fullmatch(file.name)):
            root, near = file.parent, (TENX_FILE.fullmatch(p.name) for p in file.parent.iterdir())
            parts += [root / m[0] for m in near if m and m[1] == own[1] and m[4]]
        limits.check(len(parts), limits.MAX_ARCHIVE_FILES, "files in the folder")
        limits.check_bytes(sum(part.stat().st_size for part in parts))
        if parts == [file]:
            return file.name, file.read_bytes()
        named = ((part.relative_to(root).as_posix(), part.read_bytes()) for part in parts)
        return file.resolve().name if file.is_dir() else file.name, zipped(named)
    except OSError as error:
        raise DataError(f"Cannot open {path}: {error.strerror}.") from None


def zipped(files: Iterable[File]) -> bytes:
    """The same files give the same bytes, since no entry has a date."""
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w") as archive:
        for name, content in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), content)
    return sink.getvalue()
