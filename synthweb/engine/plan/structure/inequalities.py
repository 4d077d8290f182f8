"""Numbers that never exceed another, as a start date never follows its end date."""

import numpy as np

from ...methods.selection import spaced
from ...table import NumberColumn
from ..constraints import Order
from ..draft import Draft
from ..summary import Finding
from . import FEWEST_INFORMATIVE

SCREEN, SAMPLE = 50, 4_000
# A rule is worth its cost if this share of the rows would break it were the two unrelated.
BY_CHANCE = 0.02
# Where many rows have the two equal, a few beyond that are errors and not a tail.
MOST_BREACHES, TIES_PER_BREACH = 0.002, 20
# A typical gap of more than this many standard deviations says that the units differ.
WIDEST_GAP = 10


def find_inequalities(draft: Draft) -> None:
    columns = [
        column
        for name, variable in draft.variables.items()
        if variable.is_amount and variable.depth is None and not variable.sources
        if name != draft.spec.weight and isinstance(column := draft.table[name], NumberColumn)
    ]
    declared = {
        frozenset(each.finding.columns) for each in draft.constraints if isinstance(each, Order)
    }
    screen = np.array([column.values[spaced(draft.frame.rows, SCREEN)] for column in columns])
    found: set[tuple[str, str]] = set()
    for position, smaller in enumerate(columns):
        for other in np.flatnonzero((screen[position] > screen).sum(axis=1) <= 1):
            larger = columns[other]
            pair = (smaller.name, larger.name)
            if (
                other != position
                and bool(smaller.date_format) == bool(larger.date_format)
                and any(draft.variables[name].open >= 0 for name in pair)
                and frozenset(pair) not in declared
                and _is_ruled(smaller.values, larger.values)
            ):
                found.add(pair)
    names = [column.name for column in columns]
    for low, high in sorted(found):
        if not any((low, between) in found and (between, high) in found for between in names):
            text = f"{low} is at most {high}."
            finding = Finding(kind="inequality", columns=(low, high), text=text)
            draft.add(Order(smaller=low, larger=high, gap=0, finding=finding))


def _is_ruled(smaller: np.ndarray, larger: np.ndarray) -> bool:
    both = np.flatnonzero(~np.isnan(smaller + larger))
    forgiven = min(MOST_BREACHES * len(both), (smaller == larger).sum() / TIES_PER_BREACH)
    if (smaller > larger).sum() > forgiven or (smaller < larger).sum() < FEWEST_INFORMATIVE:
        return False
    rows = both[spaced(len(both), SAMPLE)]
    low, high = smaller[rows], larger[rows]
    by_chance = np.searchsorted(np.sort(high), low).sum() / len(rows)
    likely = by_chance >= max(BY_CHANCE * len(rows), 2 * FEWEST_INFORMATIVE)
    return bool(likely and np.median(high - low) <= WIDEST_GAP * low.std())
