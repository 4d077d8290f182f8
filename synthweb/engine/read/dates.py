"""Dates and times in their usual spellings, as days since 1970."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..spec.reading import DateOrder
from ..spelling import ISO_DATE
from ..table.columns import SECONDS_PER_DAY
from .cells import Cells, flags, matching

EPOCHS = {"excel": -25_569, "sas": -3_653}
SAMPLE = 500
MAX_SHAPES = 24
CENTURY = 36_525
# A two-digit year further ahead than this is in the last century.
YEARS_AHEAD = 10

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_CLOCKS = {
    r"\d\d?:\d\d:\d\d ?[ap]m": "%I:%M:%S %p",
    r"\d\d?:\d\d ?[ap]m": "%I:%M %p",
    r"\d\d?:\d\d:\d\d": "%H:%M:%S",
    r"\d\d?:\d\d": "%H:%M",
}
# Fractions of a second and the zone, which follow the time of day.
_AFTER_CLOCK = r"(:\d\d)(?:\.\d+)? ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$"
_BARE = r"[\d/.-]*([ T][\d:]+)?"
_ZONE = r".*:\d\d(\.\d+)? ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)"

# What some systems add, and how to write it plainly.
_FLOURISHES = {
    r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ": "",
    r"(?i)(\d)(st|nd|rd|th)\b": r"\1",
    rf"(?i)\b{_MONTH}(t?\.|t\b)": r"\1",
    r"  +": " ",
    r" (\d\d?)\.(\d\d)\.(\d\d)": r" \1:\2:\3",
    r"(?i)(:\d\d:\d\d)[.:]\d+( ?[ap]m)": r"\1\2",
}
# Dates written as digits alone. One pattern serves a whole column.
_PACKED = {
    r"(1[89]|2\d|99)\d\d[01]\d[0-3]\d": "%Y%m%d",
    r"[0-3]?\d[0-3]\d(19|20)\d\d": "{0}{1}%Y",
    r"(19|20)\d\d[01]\d[0-3]\d[0-2]\d{5}": "%Y%m%d%H%M%S",
    r"(19|20)\d\d(0[1-9]|1[0-2])": "%Y%m",
    r"[0-3]\d[0-3]\d{3}": "{0}{1}%y",
}


def _calendars() -> dict[str, str]:
    """Patterns and their formats. {0} and {1} stand for the day and the month, in either order."""
    shapes = {r"\d{8}": "%Y%m%d", r"\d{4}-\d\d": "%Y-%m", r"\d\d\.\d\d\.\d\d": "{0}.{1}.%y"}
    for mark in "-/.":
        shapes[rf"\d{{4}}[{mark}]\d\d?[{mark}]\d\d?"] = f"%Y{mark}%m{mark}%d"
    for digits, year in ((r"\d{4}", "%Y"), (r"\d\d", "%y")):
        for mark in "-/." if year == "%Y" else "-/":
            shapes[rf"\d\d?[{mark}]\d\d?[{mark}]{digits}"] = f"{{0}}{mark}{{1}}{mark}{year}"
        for name, month in ((_MONTH, "%b"), (_MONTH + "[a-z]+", "%B")):
            for mark in (" ", "-", "/", ""):
                shapes[rf"\d\d?{mark}{name}{mark}{digits}"] = f"%d{mark}{month}{mark}{year}"
            for mark in (", ", " "):
                shapes[rf"{name} \d\d?{mark}{digits}"] = f"{month} %d{mark}{year}"
    return shapes


_CALENDARS = _calendars()
_ANY_DATE = f"({'|'.join(_CALENDARS)})([ T:]\\d\\d?:\\d\\d.*)?"


@dataclass(frozen=True)
class Dates:
    """`days` is NaN for each spelling that is no date. `format` is the commonest spelling."""

    days: np.ndarray
    format: str
    either_order: bool = False
    had_zones: bool = False


def looks_like_dates(cells: Cells) -> bool:
    sample = cells.first(SAMPLE)
    if not matching(sample, r".*\d.{3}.*\d.*").any():  # most columns stop here, cheaply
        return False
    return matching(_plainly(sample), "|".join([_ANY_DATE, *_PACKED])).mean() >= 0.5


def parse_dates(cells: Cells, order: DateOrder | None, past: bool = False) -> Dates:
    """Times stay as the clock showed them, so that a zone never moves a record to another day.

    `past` says that no date is in the future, which settles the century of a two-digit year.
    """
    text, had_zones = cells.spellings, False
    if not matching(text, _BARE).all():
        text = _plainly(text)
        had_zones = bool(matching(text, _ZONE).any())
        text = pc.replace_substring_regex(text, _AFTER_CLOCK, r"\1")
    shapes = _packed_shape(text, cells.filled) or _shapes(text, cells.filled)
    if "{0}{1}%Y" in shapes:  # stored as numbers, these lose their first zero
        text = pc.ascii_lpad(text, 8, "0")
    orders = {"month-first": ("%m", "%d"), "day-first": ("%d", "%m")}
    if order in orders:
        orders = {order: orders[order]}
    elif not any("{0}" in shape for shape in shapes):
        del orders["day-first"]
    readings = [_read(text, cells.counts, shapes, fields) for fields in orders.values()]
    found = [int((~np.isnan(days)).sum()) for days, _ in readings]
    days, date_format = readings[int(np.argmax(found))]
    either = len(set(found)) < len(found) and not np.array_equal(days, readings[1][0], True)
    if "%y" in date_format:
        latest = (date.today() - date(1970, 1, 1)).days + 365 * YEARS_AHEAD * (not past)
        if (ahead := days > latest).any():
            days, date_format = days - CENTURY * ahead, date_format.replace("%y", "%Y")
    return Dates(days, date_format, either, had_zones)


def _plainly(text: pa.Array) -> pa.Array:
    if matching(text, r"[\d/:.TZ+-]*( [\d:]+(\.\d{3,})?)?").all():
        return text
    for pattern, replacement in _FLOURISHES.items():
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _packed_shape(text: pa.Array, filled: np.ndarray) -> dict[str, np.ndarray]:
    sample = text.take(np.flatnonzero(filled)[:SAMPLE])
    best = max(_PACKED, key=lambda pattern: matching(sample, pattern).sum())
    fits = matching(sample, best).sum() > len(sample) / 2
    return {_PACKED[best]: matching(text, best)} if fits else {}


def _shapes(text: pa.Array, filled: np.ndarray) -> dict[str, np.ndarray]:
    """Each format in use, and which spellings have it."""
    shapes: dict[str, np.ndarray] = {}
    left = filled.copy()
    for attempt in range(MAX_SHAPES):
        if attempt == 1:  # the first shape usually leaves nothing to search
            left = matching(text, _ANY_DATE, left)
        if not left.any():
            break
        first = int(left.argmax())
        if shape := _shape_of(text[first].as_py()):
            shapes[shape[1]] = matching(text, shape[0], left)
            left &= ~shapes[shape[1]]
        left[first] = False
    return shapes


def _shape_of(spelling: str) -> tuple[str, str] | None:
    for calendar, date_format in _CALENDARS.items():
        if re.fullmatch(calendar, spelling, re.IGNORECASE):
            return calendar, date_format
        for clock, time_format in _CLOCKS.items():
            if found := re.fullmatch(f"{calendar}(?P<mark>[ T:]){clock}", spelling, re.IGNORECASE):
                mark = found["mark"]
                return calendar + mark + clock, date_format + mark + time_format
    return None


def _read(
    text: pa.Array, counts: np.ndarray, shapes: dict[str, np.ndarray], fields: tuple[str, str]
) -> tuple[np.ndarray, str]:
    days = np.full(len(text), np.nan)
    for shape, marked in shapes.items():
        moments = pc.strptime(text.filter(marked), shape.format(*fields), "s", error_is_null=True)
        seconds = flags(moments.cast(pa.int64()))
        days[marked] = np.where(np.isnan(seconds), days[marked], seconds / SECONDS_PER_DAY)
    # A format with the time of day wins, since the others would lose it.
    timed = bool(np.nansum(days % 1))
    commonest = max(
        shapes,
        key=lambda shape: (timed and "%M" in shape, counts[shapes[shape]].sum()),
        default=ISO_DATE,
    )
    return days, commonest.format(*fields)
