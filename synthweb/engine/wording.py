"""Counts and lists in sentences."""

from collections.abc import Sequence

MOST_LISTED = 8


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(f"“{name}”" for name in names[:MOST_LISTED])
    return shown + f" and {len(names) - MOST_LISTED:,} more" * (len(names) > MOST_LISTED)
