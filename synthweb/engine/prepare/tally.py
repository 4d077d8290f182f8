"""What a step counts and remarks while it works."""

from collections.abc import Sequence
from dataclasses import dataclass, field

MOST_LISTED = 8


@dataclass
class Tally:
    rows_in: int
    unmatched: int | None = None
    duplicate_keys: int | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(f"“{name}”" for name in names[:MOST_LISTED])
    return shown + f" and {len(names) - MOST_LISTED:,} more" * (len(names) > MOST_LISTED)
