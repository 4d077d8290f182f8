"""The largest input that is read."""

from ..errors import InputError

GIGABYTE = 1024**3
MAX_BYTES = 4 * GIGABYTE  # of a file, and of what an archive unpacks to
MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 1_000_000_000


def check_bytes(size: int, what: str = "The file") -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{what} is larger than the limit of {MAX_BYTES / GIGABYTE:g} GB. "
            "Export fewer years or columns."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, limit, unit in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The table has more than the limit of {limit:,} {unit}. "
                "Use fewer years or columns."
            )
