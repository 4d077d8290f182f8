"""A first draft of a domain, for a steward to correct and confirm.

It comes from the real rows, so it leaves out what few people hold and rounds its bounds outwards.
"""

import math
from collections.abc import Iterable
from datetime import date

import numpy as np

from ..profile import Profile
from ..spec.privacy import MOST_LEVELS, Bounds, ColumnDomain
from ..table import BLANK, Column, NumberColumn, Table

FEW_NUMBERS = 12
MOST_CODES = 100


def propose_domain(
    kernel: Table, profile: Profile, names: Iterable[str], minimum: int
) -> dict[str, ColumnDomain]:
    return {name: _proposed(kernel[name], profile, minimum) for name in names}


def _proposed(column: Column, profile: Profile, minimum: int) -> ColumnDomain:
    facts = profile.column(column.name)
    if isinstance(column, NumberColumn) and not facts.is_code:
        values = np.sort(column.values[~np.isnan(column.values)])
        if len(values) > 2 * minimum and (column.date_format or facts.distinct > FEW_NUMBERS):
            codes = () if column.codes is None else _common(column.codes, column.levels, minimum)
            ends = _years if column.date_format else _round_ends
            low, high = ends(values[minimum - 1], values[-minimum])
            return Bounds(min=low, max=high, codes=codes[:MOST_CODES])
    return _common(*column.factorize(), minimum)[:MOST_LEVELS]


def _common(codes: np.ndarray, levels: tuple[str, ...], minimum: int) -> tuple[str, ...]:
    counts = np.bincount(codes[codes != BLANK], minlength=len(levels))
    return tuple(level for level, count in zip(levels, counts, strict=True) if count >= minimum)


def _round_ends(low: float, high: float) -> tuple[float, float]:
    power = math.floor(math.log10(high - low or 1))
    first, last = math.floor(low / 10**power), math.ceil(high / 10**power)
    return float(f"{first}e{power}"), float(f"{max(last, first + 1)}e{power}")


def _years(low: float, high: float) -> tuple[date, date]:
    first, last = (np.datetime64(int(day), "D").item().year for day in (low, high))
    return date(first, 1, 1), date(last, 12, 31)
