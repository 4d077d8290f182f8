"""Sets of 0/1 columns that exclude each other, such as one for each occupation.

Drawn one by one, an early member would take people away from the later ones that they stay in. So
each set is drawn as one hidden category, from which its members follow.
"""

from collections.abc import Sequence

import numpy as np

from ..plan.draft import Draft
from ..table import BLANK, CategoryColumn, NumberColumn
from .layout import Layout, cells_of

FEWEST_MEMBERS = 3
# A member's never meeting the others is no accident once chance would give this many meetings.
EXPECTED_MEETINGS = 5


def add_dummy_sets(draft: Draft, names: Sequence[str], layout: Layout) -> dict[str, list[str]]:
    """Add a column to the draft's table for each set among `names`. Returns each one's members."""
    ones = {name: marks for name in names if (marks := _ones(draft, name, layout)) is not None}
    sets = {}
    while ones:
        members = _set_around(next(iter(ones)), ones)
        if len(members) >= FEWEST_MEMBERS:
            name = f"the choice among {', '.join(members)}"
            codes = sum((k * ones[each] for k, each in enumerate(members, 1)), np.int32(0))
            unknown = np.any([np.isnan(draft.table[each].values) for each in members], axis=0)  # type: ignore[union-attr]
            codes = np.where(unknown & (codes == 0), BLANK, codes).astype(np.int32)
            column = CategoryColumn(name=name, codes=codes, levels=("no member", *members))
            draft.table = draft.table.with_columns([column])
            draft.after += [(name, member) for member in members]
            sets[name] = members
        for member in members if len(members) >= FEWEST_MEMBERS else [next(iter(ones))]:
            del ones[member]
    return sets


def _ones(draft: Draft, name: str, layout: Layout) -> np.ndarray | None:
    column = draft.table[name]
    if not isinstance(column, NumberColumn) or column.levels:
        return None
    ones, zeros = column.values == 1, column.values == 0
    if not (ones | zeros | np.isnan(column.values)).all() or not ones.any():
        return None
    # A dummy for a wave follows from the time column.
    return ones if cells_of([layout.wave, ones.astype(int)]).max() > layout.wave.max() else None


def _set_around(first: str, ones: dict[str, np.ndarray]) -> list[str]:
    members, taken = [first], ones[first].copy()
    # The commonest first, as a rare flag can miss a few members by chance but hardly all.
    for name in sorted(ones, key=lambda each: -np.count_nonzero(ones[each])):
        if not (ones[name] & taken).any():
            members.append(name)
            taken |= ones[name]
    share = taken.mean()
    expected = {name: ones[name].sum() * (share - ones[name].mean()) for name in members}
    return [name for name in ones if expected.get(name, 0) >= EXPECTED_MEETINGS]
