"""Heaping among values that are too rare to be released as they are.

Smoothing spreads such values evenly, which would put a school's events on Sundays and give a
rounded salary six digits. They are moved back onto round numbers and the usual days, as often as
the real ones lie there. Only counts are used, never where one real value lay.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from .selection import spaced

# For each value, the heap at or below it and the next one above.
Heaps = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

# Rounding is commoner at some sizes than others, so it is counted in bands of this many people.
BAND = 100
SAMPLE = 3_000
EVIDENCE_Z = 4
# Chi-square on six degrees of freedom, which chance exceeds once in 25,000 columns.
WEEKDAY_EVIDENCE = 30
MOST_DIGITS = 7


def heaped(
    smooth: np.ndarray, real: np.ndarray, step: float, is_date: bool, ends: tuple[float, float]
) -> np.ndarray:
    """Both arrays rise, and hold the same people. `step` is the column's precision."""
    if is_date:
        smooth = _on_weekdays(smooth, real, ends)
    for ladder in _calendar() if is_date else [_round_numbers(step)]:
        smooth = _up_the_ladder(ladder, smooth, real, step, ends)
    return smooth


def _up_the_ladder(
    ladder: Iterable[Heaps],
    smooth: np.ndarray,
    real: np.ndarray,
    step: float,
    ends: tuple[float, float],
) -> np.ndarray:
    """Each set of heaps lies within the one before, and takes its people from there."""
    bands = np.arange(len(real)) * max(1, len(real) // BAND) // len(real)
    smooth, movable, sample = smooth.copy(), np.ones(len(real), bool), spaced(len(real), SAMPLE)
    for heaps in ladder:
        have, wanted = (_lies_on(heaps, each[sample], step).sum() for each in (smooth, real))
        if wanted - have <= EVIDENCE_Z * np.sqrt(2 * have + EVIDENCE_Z):
            continue
        on_heap = _lies_on(heaps, smooth, step)
        lacking = np.bincount(bands, _lies_on(heaps, real, step)) - np.bincount(bands, on_heap)
        shares = lacking / np.maximum(np.bincount(bands, movable & ~on_heap), 1)
        rows = np.flatnonzero(movable & ~on_heap)
        moved = rows[_evenly(len(rows)) < shares[bands[rows]]]
        smooth[moved] = _nearest(heaps, smooth[moved], ends)
        movable = _lies_on(heaps, smooth, step)
    return smooth


def _on_weekdays(smooth: np.ndarray, real: np.ndarray, ends: tuple[float, float]) -> np.ndarray:
    counts = np.bincount((real % 7).astype(np.intp), minlength=7)
    if ((counts - counts.mean()) ** 2).sum() < WEEKDAY_EVIDENCE * counts.mean():
        return smooth
    weekdays = np.searchsorted(np.cumsum(counts) / len(real), _evenly(len(real)))
    return _nearest(partial(_multiples, size=7, origin=weekdays), smooth, ends)


def _round_numbers(step: float) -> Iterator[Heaps]:
    power = 10 ** np.floor(np.log10(step))
    for digits in range(MOST_DIGITS):
        for size in (5 * power * 10**digits, 10 * power * 10**digits):
            if size > step and np.isclose(size / step, round(size / step)):
                yield partial(_multiples, size=size)


def _calendar() -> list[list[Heaps]]:
    first, middle, last = (partial(_days, period="M", day=day) for day in (0, 14, -1))
    return [[first, partial(_days, period="Y", day=0)], [middle], [last]]


def _multiples(
    values: np.ndarray, size: float, origin: np.ndarray | float = 0
) -> tuple[np.ndarray, np.ndarray]:
    below = origin + np.floor((values - origin) / size + 1e-9) * size
    return below, below + size


def _days(values: np.ndarray, period: str, day: int) -> tuple[np.ndarray, np.ndarray]:
    """The given day of each month or year, counted from 0; -1 is the last."""
    start = (values - day).astype("datetime64[D]").astype(f"datetime64[{period}]")
    below, above = ((start + later).astype("datetime64[D]").astype(float) for later in (0, 1))
    return below + day, above + day


def _lies_on(heaps: Heaps, values: np.ndarray, step: float) -> np.ndarray:
    return values - heaps(values)[0] < step / 2


def _nearest(heaps: Heaps, values: np.ndarray, ends: tuple[float, float]) -> np.ndarray:
    """Never beyond the coded tails, where a heap might be someone's real extreme."""
    below, above = heaps(values)
    down = np.where(below < ends[0], np.inf, values - below)
    up = np.where(above > ends[1], np.inf, above - values)
    return np.where(np.isinf(np.minimum(down, up)), values, np.where(down <= up, below, above))


def _evenly(count: int) -> np.ndarray:
    """Shares between 0 and 1, of which every stretch is evenly spread."""
    return (np.arange(1, count + 1) * (np.sqrt(5) - 1) / 2) % 1
