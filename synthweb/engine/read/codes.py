"""Marks for an absent value: those that mean "empty", and codes that keep their meaning."""

import numpy as np

EMPTY_ANYWHERE = (".", "NULL", "null", "Null", r"\N", "#NULL!", "#N/A")
# In a column of text these could be answers, so they count only among numbers and dates.
EMPTY_AMONG_NUMBERS = (
    r"n\.?/?a\.?|nan|nat|<na>|null|none|nil|missing|[*?_.\x{2013}\x{2014}-]+|[+-]?inf(inity)?"
    r"|#[a-z/0]+[!?]?|#+|0000-00-00.*|00/00/0000"
)
# Not applicable, SAS and Stata's special missing values, and suppressed amounts such as "<10".
KNOWN_CODES = r"n|\.[a-z_]|[<>≤≥]=? ?[\d.,]+%?|not applicable|suppressed"
GRADES = r"k|kg|kn|kf|pk|tk|ps|pre-?k|ug|kindergarten"

_PLACEHOLDER_DATES = np.array(
    ["0001-01-01", "1753-01-01", "1800-01-01", "1899-12-30", "1899-12-31", "1900-01-01"]
    + [f"{year}-12-31" for year in (2099, 2199)],
    "datetime64[D]",
)
_NINES = {float("9" * width + last) for width in range(1, 9) for last in "6789"}
_EIGHTS_AND_SEVENS = {float(digit * width) for width in range(2, 7) for digit in "5678"}
_LOW_CODES = {-number for number in {*range(1, 10), *_NINES, *_EIGHTS_AND_SEVENS}}


def find_codes(values: np.ndarray, counts: np.ndarray) -> tuple[list[float], list[float]]:
    """The numbers that are surely codes, and those that may be codes or real values.

    A few negative numbers such as -8 under a scale with no other negatives are codes, and so is
    999 far above a scale. A 0 or -1 far below a scale could be either, and so could 999 that
    is only some way above one.
    """
    negatives = np.unique(values[values < 0])
    if len(negatives) > 6 or not set(negatives) <= _LOW_CODES:
        low = [n for n in negatives[:3] if n in _LOW_CODES and n <= -99]
        rest = values[~np.isin(values, low)]
        return (low if low and max(low) < 3 * rest.min() else []), []
    sure = _high_codes(values, counts)
    on_scale = (values >= 0) & ~np.isin(values, sure)
    if not on_scale.any():
        return sure, []
    doubtful = [
        suspect
        for suspect in (-1.0, 0.0)
        if _far_below(
            suspect, values, counts, on_scale & (values > 0) if suspect == 0 else on_scale
        )
    ]
    if len(negatives) and _apart_from_scale(negatives, values[on_scale]):
        sure += [float(n) for n in negatives if n not in doubtful]
    if not (sure or doubtful) and _is_lone_ceiling(values, counts):
        doubtful = [float(values.max())]
    return sure, doubtful


def find_placeholder_dates(days: np.ndarray) -> list[float]:
    """Dates such as 31 December 9999 and 1 January 1900, which stand for "none"."""
    dates = np.floor(days).astype("datetime64[D]")
    placeholders = np.isin(dates, _PLACEHOLDER_DATES) | (dates >= np.datetime64("2999"))
    others = dates[~placeholders]
    if len(others) and others.min() < np.datetime64("1910"):
        placeholders &= (dates < np.datetime64("1899")) | (dates > np.datetime64("1901"))
    found = np.unique(days[placeholders])
    return found.tolist() if len(found) <= 5 and len(others) else []


def _high_codes(values: np.ndarray, counts: np.ndarray) -> list[float]:
    top = values.max()
    if top not in _NINES:
        return []
    codes = (values > top - 4) & np.isin(values, list(_NINES))
    rest = values[~codes]
    if len(rest) < 2 or counts[codes].sum() < 3 or rest.max() * 2.5 > top:
        return []
    return np.unique(values[codes]).tolist()


def _is_lone_ceiling(values: np.ndarray, counts: np.ndarray) -> bool:
    top = values.max()
    rest = values < top
    if (
        top not in (99, 999, 9999)
        or counts[~rest].sum() < 3
        or len(np.unique(values[:10_000])) < 10
    ):
        return False
    spread = np.sqrt(np.cov(values[rest], fweights=counts[rest], ddof=0))
    return bool(top - values[rest].max() > 4 * spread)


def _apart_from_scale(negatives: np.ndarray, scale: np.ndarray) -> bool:
    """False for a scale that runs through zero, such as -3 to 3 or a change in level."""
    if negatives.max() < -1:
        return bool(scale.min() - negatives.max() > 2 and negatives.max() < -2) or scale.max() > 20
    # With -1 among them the negatives adjoin the scale, which must then be long and one-sided.
    return bool(scale.max() >= 20 * len(negatives) or (scale.min() >= 1 and scale.max() > 2))


def _far_below(suspect: float, values: np.ndarray, counts: np.ndarray, scale: np.ndarray) -> bool:
    held = counts[values == suspect].sum()
    if held == 0 or (held < 3 and held < 0.002 * counts.sum()):
        return False
    numbers, weights = values[scale], counts[scale]
    distinct = len(np.unique(numbers[:10_000]))
    if distinct < 3:
        return False
    spread = np.sqrt(np.cov(numbers, fweights=weights, ddof=0))
    gap = numbers.min() - suspect
    step = np.ptp(numbers) / (distinct - 1)
    return bool(gap > 1.5 * spread and gap > 8 * step)
