"""Real columns in public terms. What a row becomes depends on that row alone.

A cell is judged by what it means, so that the type which the reader gave its column, having
seen every row, makes no difference.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

import numpy as np

from ..spec.privacy import Bounds, ColumnDomain
from ..spelling import ISO_DATE, meaning
from ..table import BLANK, CategoryColumn, Column, NumberColumn
from ..wording import counted


def positions(column: Column, levels: Sequence[str]) -> np.ndarray:
    """Each cell's place among `levels`, or BLANK if it is empty or none of them."""
    codes, spellings = column.factorize()
    return _places(spellings, levels, column.value_labels)[codes]


def amounts(column: Column, dates: bool = False) -> np.ndarray:
    """Each cell as a number, or as days since 1970. NaN where it is no such thing."""
    parse = _days if dates else _number
    if not isinstance(column, NumberColumn):
        codes, spellings = column.factorize()
        return np.array([*map(parse, spellings), np.nan])[codes]
    if column.codes is None:
        return column.values
    coded = np.array([*map(parse, column.levels), np.nan])[column.codes]
    return np.where(column.codes == BLANK, column.values, coded)


def conform(column: Column, domain: ColumnDomain) -> CategoryColumn | NumberColumn:
    """The column as its domain describes it. What the domain lacks is missing."""
    if not isinstance(domain, Bounds):
        return CategoryColumn(name=column.name, codes=positions(column, domain), levels=domain)
    values, codes = amounts(column, domain.dates), None
    if domain.codes:
        codes = positions(column, domain.codes)
        values = np.where(codes == BLANK, values, np.nan)
    return NumberColumn(
        name=column.name,
        values=values,
        codes=codes,
        levels=domain.codes,
        date_format=ISO_DATE if domain.dates else None,
    )


def strays(column: Column, domain: ColumnDomain) -> Iterator[str]:
    """For the steward alone: a sentence on each kind of cell that the domain does not describe."""
    conformed = conform(column, domain)
    if lost := int((conformed.blank & ~column.blank).sum()):
        yield f"Not in the domain, and so counted as missing: {counted(lost, 'cell')}."
    if isinstance(domain, Bounds) and isinstance(conformed, NumberColumn):
        beyond = (conformed.values < domain.low) | (conformed.values > domain.high)
        if count := int(beyond.sum()):
            yield f"Beyond the bounds, and so counted at the nearer one: {counted(count, 'cell')}."


def as_released(column: Column) -> Column:
    """Levels that are all plain numbers make a column of numbers, as they would in any file."""
    if not isinstance(column, CategoryColumn):
        return column
    numbers = np.array([*map(_number, column.levels), np.nan])
    if np.isnan(numbers[:-1]).any():
        return column
    decimals = min(9, max(len(level.partition(".")[2]) for level in column.levels))
    for padded in (False, True):
        typed = NumberColumn(
            name=column.name, values=numbers[column.codes], decimals=decimals, padded=padded
        )
        if tuple(typed.spell_numbers(numbers[:-1]).to_pylist()) == column.levels:
            return typed
    return column


def people_of(ids: Column | None, rows: int) -> np.ndarray:
    """A number for each row's person. A row with no id is a person of its own."""
    alone = np.arange(rows)
    if ids is None:
        return alone
    codes = ids.encode()[0]
    return np.unique(np.where(codes == BLANK, -1 - alone, codes), return_inverse=True)[1]


def bounded_rows(people: np.ndarray, most: int) -> np.ndarray:
    """At most `most` rows of each person, chosen at random and without regard to anyone else."""
    if np.bincount(people).max(initial=0) <= most:
        return np.arange(len(people))
    return np.flatnonzero(random_ranks(people, np.random.default_rng()) < most)


def random_ranks(groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's place, from 0, in a random order of its group."""
    shuffled = rng.permutation(len(groups))
    narrow = groups.astype(np.min_scalar_type(groups.max(initial=0)))  # these sort by radix
    order = shuffled[np.argsort(narrow[shuffled], kind="stable")]
    sizes = np.bincount(groups)
    ranks = np.empty(len(groups), np.intp)
    ranks[order] = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return ranks


def _places(
    spellings: Sequence[str], levels: Sequence[str], labels: Mapping[str, str]
) -> np.ndarray:
    exact = {level: place for place, level in enumerate(levels)}
    loose = {meaning(level): place for level, place in reversed(exact.items())}

    def place_of(spelling: str) -> int:
        by_label = loose.get(meaning(labels[spelling]), BLANK) if spelling in labels else BLANK
        return exact.get(spelling, loose.get(meaning(spelling), by_label))

    return np.array([*map(place_of, spellings), BLANK], np.int32)


def _number(spelling: str) -> float:
    number = meaning(spelling)
    return number if isinstance(number, float) else math.nan


def _days(spelling: str) -> float:
    try:
        return (date.fromisoformat(spelling[:10]) - date(1970, 1, 1)).days
    except ValueError:
        return math.nan
