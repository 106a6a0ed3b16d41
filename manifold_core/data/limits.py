"""How much a file may hold. Readers check a size before they allocate it."""

import math
from collections.abc import Sequence

from manifold_core.errors import DataError

MAX_BYTES = 1_500_000_000
MAX_UNPACKED_BYTES = 1_500_000_000
MAX_CELLS = 100_000_000
MAX_SHEET_CELLS = 20_000_000
MAX_COLUMNS = 500_000
MAX_IMAGE_PIXELS = 50_000_000
MAX_TOTAL_PIXELS = 20_000_000_000
MAX_ARCHIVE_FILES = 200_000
MAX_GENERATED_ROWS = 1_000_000
MAX_HELD_FILES, MAX_HELD_BYTES = 5, 2_000_000_000
"""Of one visitor's uploads, with the data read from them. The newest is held in any case."""

LARGE_CELLS = 4_000_000
"""Above this, a table is stored compactly, and shares its memory with X."""


def share() -> None:
    """Lower the limits to suit a computer that many visitors share."""
    globals().update(
        MAX_BYTES=100_000_000,
        MAX_UNPACKED_BYTES=300_000_000,
        MAX_CELLS=20_000_000,
        MAX_SHEET_CELLS=2_000_000,
        MAX_TOTAL_PIXELS=2_000_000_000,
        MAX_GENERATED_ROWS=200_000,
        MAX_HELD_BYTES=100_000_000,
    )


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise DataError(f"The file has {size / 1e6:,.0f} MB; the limit is {MAX_BYTES / 1e6:,g} MB.")


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        limit = MAX_UNPACKED_BYTES / 1e6
        raise DataError(f"The file unpacks to more than the limit of {limit:,g} MB.")


def check_cells(shape: Sequence[int], sheet: bool = False) -> None:
    limit = MAX_SHEET_CELLS if sheet else MAX_CELLS
    if math.prod(max(1, int(side)) for side in shape) > limit:
        size = " × ".join(f"{int(side):,}" for side in shape)
        remedy = "Save it as CSV, or delete stray cells far from the data." if sheet else ""
        raise DataError(
            f"The {'sheet' if sheet else 'data'} has {size} cells; the limit is {limit:,}. "
            + (remedy or "Keep fewer rows or columns.")
        )


def check_columns(count: int) -> None:
    check(count, MAX_COLUMNS, "columns")


def check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise DataError(f"There are {count:,} {what}; the limit is {limit:,}.")
