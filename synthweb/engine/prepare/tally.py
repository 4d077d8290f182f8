"""What a step counts and remarks while it works."""

from dataclasses import dataclass, field


@dataclass
class Tally:
    rows_in: int
    unmatched: int | None = None
    duplicate_keys: int | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
