"""Each column's type and distribution, and the role proposed for it."""

from typing import TYPE_CHECKING

from .records import Bar, ColumnProfile, Profile

if TYPE_CHECKING:
    from ..table import Table

__all__ = ["Bar", "ColumnProfile", "Profile", "profile_table"]


def profile_table(table: "Table") -> Profile:
    from .propose import propose  # pages load profiles without paying for Arrow

    return propose(table)
