"""Giving each column its levels, with everything rarer than the minimum size pooled."""

import re
from dataclasses import replace

import numpy as np

from ..methods.margin import nearest
from ..table import BLANK, CategoryColumn, NumberColumn
from ..wording import counted
from .draft import Draft
from .variables import BLANK_LEVEL, MISSING, OPEN_LEVEL, Level, Variable

POOLED = "Other"
FEW_NUMBERS = 15
SPIKE_SHARE = 0.1
NOT_APPLICABLE = re.compile(
    r"n/?a|not? (applicable|scored?|tested|asked|enrolled)|does not apply|inap\w*|none|-\d+", re.I
)


def encode(
    draft: Draft, name: str, *, is_code: bool = False, as_levels: bool | None = None
) -> None:
    """`as_levels` says that all of a column's numbers are levels, or that none is."""
    column = draft.table[name]
    if isinstance(column, NumberColumn):
        levels, states, numbers = _encode_numbers(draft, column, is_code or as_levels)
        variable = Variable(
            name=name,
            levels=levels,
            decimals=column.decimals,
            is_code=is_code,
            is_date=bool(column.date_format),
        )
        if variable.numeric.any():
            draft.frame.numbers[name] = numbers
    else:
        assert isinstance(column, CategoryColumn)
        levels, states = _encode_categories(draft, column)
        variable = Variable(name=name, levels=levels)
    draft.variables[name], draft.frame.states[name] = variable, states
    if not levels:
        draft.label(name, np.ones(len(states), bool), BLANK_LEVEL)
        if not column.blank.all():
            text = f"Fewer than {draft.minimum} people have a value, so it is released blank."
            draft.note("emptied", name, text)


def _encode_categories(
    draft: Draft, column: CategoryColumn
) -> tuple[tuple[Level, ...], np.ndarray]:
    counts = draft.people(column.codes, len(column.levels))
    if counts.sum() < draft.minimum:
        return (), np.full(len(column), MISSING, np.int32)
    destination = np.arange(len(counts))
    rare = (counts > 0) & (counts < draft.minimum)
    if rare.any():
        texts = [level.casefold() for level in column.levels]
        other = texts.index(POOLED.casefold()) if POOLED.casefold() in texts else None
        if other is not None and counts[other] >= draft.minimum:
            pool = other
        elif counts[rare].sum() < draft.minimum:
            pool = int(counts.argmax())
        elif (pool := len(texts) if other is None else other) == len(texts):
            column = replace(column, levels=(*column.levels, POOLED))
            draft.table = draft.table.with_columns([column])
        destination[rare] = pool
        text = (
            f"{counted(rare.sum(), 'level')} held by fewer than {draft.minimum} people each "
            f"({counts[rare].sum():,} in all) became “{column.levels[pool]}”."
        )
        draft.note("pooled", column.name, text)
    codes = np.unique(destination[counts > 0])
    levels = tuple(
        Level(text=text, code=code, absent=text in column.missing_codes or _reads_absent(text))
        for code, text in ((code, column.levels[code]) for code in codes.tolist())
    )
    states = np.append(np.searchsorted(codes, destination), MISSING).astype(np.int32)
    return levels, states[column.codes]


def _reads_absent(text: str) -> bool:
    return bool(NOT_APPLICABLE.fullmatch(text.replace("_", " ")))


def _encode_numbers(
    draft: Draft, column: NumberColumn, as_levels: bool | None
) -> tuple[tuple[Level, ...], np.ndarray, np.ndarray]:
    numbers = column.values.copy()
    present = ~np.isnan(numbers)
    states = np.full(len(column), MISSING, np.int32)
    levels: list[Level] = []
    if draft.people(present - 1, 1)[0] >= draft.minimum:
        distinct, counts = np.unique(numbers[present], return_counts=True)
        common = counts >= draft.minimum
        if draft.person is not None and common.any():
            codes = np.where(present, np.searchsorted(distinct, numbers), MISSING)
            common = draft.people(codes, len(distinct)) >= draft.minimum
        short = len(distinct) <= FEW_NUMBERS and counts[common].sum() >= 0.8 * counts.sum()
        if common.any() and (short if as_levels is None else as_levels):
            points = distinct[common]
            numbers[present] = nearest(points, numbers[present])
            if not common.all():
                text = (
                    f"{counted((~common).sum(), 'value')} held by fewer than {draft.minimum} "
                    f"people each ({counts[~common].sum():,} in all) joined the nearest common one."
                )
                draft.note("pooled", column.name, text)
        else:
            points = (
                distinct[:0] if as_levels is False else _spikes(distinct, counts, draft.minimum)
            )
            points = points[np.isin(points, distinct[common])]
        spellings = column.spell_numbers(points).to_pylist()
        levels = [Level(text=t, number=n) for t, n in zip(spellings, points.tolist(), strict=True)]
        on_point = np.isin(numbers, points)
        states[on_point] = np.searchsorted(points, numbers[on_point])
        if (present & ~on_point).any():
            states[present & ~on_point] = len(levels)
            levels.append(OPEN_LEVEL)
    for code, text in enumerate(column.levels):
        coded = np.asarray(column.codes) == code
        if draft.people(coded - 1, 1)[0] >= draft.minimum:
            states[coded] = len(levels)
            levels.append(Level(text=text, code=code, absent=True))
        elif coded.any():
            note = f"A code held by fewer than {draft.minimum} people is treated as missing."
            draft.note("pooled", column.name, note)
    numbers[states == BLANK] = np.nan
    return tuple(levels), states, numbers


def _spikes(distinct: np.ndarray, counts: np.ndarray, minimum: int) -> np.ndarray:
    """Up to two values that tower over the rest, such as no suspensions or full attendance."""
    tallest = np.argsort(-counts, kind="stable")[:3]
    tall = counts[tallest[:2]] >= max(SPIKE_SHARE * counts.sum(), 3 * counts[tallest[-1]], minimum)
    spikes = tallest[:2][tall]
    enough_left = counts.sum() - counts[spikes].sum() >= 2 * minimum
    return np.sort(distinct[spikes]) if enough_left else distinct[:0]
