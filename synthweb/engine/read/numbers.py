"""Numbers as people write them: decimal commas, thousands separators, currency, brackets."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..spec.reading import Decimal
from .cells import Cells, flags, matching

SAMPLE = 2_000
MAX_DECIMALS = 9
MAX_DIGITS = 15  # a float holds no more, so longer whole numbers are codes

_PLAIN = r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?"
_GROUPED = {
    ".": r"[+-]?(\d{1,3}([, ']\d{3})+|\d*)(\.\d*)?(e[+-]?\d{1,3})?",
    ",": r"[+-]?(\d{1,3}([. ']\d{3})+|\d*)(,\d*)?(e[+-]?\d{1,3})?",
}
_ORNAMENTS = (
    ("[\u2212\u2013]", "-"),
    ("[\u00a0\u2009\u202f]", " "),
    (r"^([(-]?)[$£€] ?| ?[%€]$", r"\1"),
    (r"(\d)[*†]+$", r"\1"),
    (r"^\((.+)\)$|^([\d.,]+)-$", r"-\1\2"),
)


@dataclass(frozen=True)
class Numbers:
    """`values` is NaN for each spelling that is no number. `plain` spells the others simply."""

    values: np.ndarray
    plain: pa.Array

    @property
    def found(self) -> np.ndarray:
        return ~np.isnan(self.values)

    def have_leading_zeros(self) -> bool:
        return bool(matching(self.plain, r"0\d+", self.values == np.floor(self.values)).any())

    def are_too_long(self) -> bool:
        long = self.plain.filter(self.values >= 10.0**MAX_DIGITS)
        return bool(flags(pc.ascii_is_decimal(long)).any())

    def precision(self, among: np.ndarray) -> tuple[int | None, bool]:
        """The decimals that the marked numbers need, and whether all are written that long."""
        decimals = decimals_of(self.values[among])
        if not decimals:
            return decimals, False
        plain = self.plain.filter(among)
        point = pc.find_substring(plain, ".").to_numpy()
        written = np.where(point < 0, 0, pc.binary_length(plain).to_numpy() - point - 1)
        return decimals, bool((written >= decimals).all())


def decimals_of(values: np.ndarray) -> int | None:
    """The fewest decimals that hold every value, or None if they are unrounded."""
    with np.errstate(over="ignore", invalid="ignore"):
        for decimals in range(MAX_DECIMALS + 1):
            parts = (values[:SAMPLE], values)
            if all(np.allclose(np.round(part, decimals), part, 1e-15, 0) for part in parts):
                return decimals
    return None


def parse_numbers(cells: Cells, decimal: Decimal) -> Numbers:
    marks = matching(cells.spellings, r"\D*", cells.lengths < 5)  # such as NA, and nothing at all
    plain = pc.if_else(marks, None, cells.spellings) if marks.any() else cells.spellings
    try:
        if decimal == ".":
            return _numbers(plain)
    except pa.ArrowInvalid:
        pass
    odd = ~marks if decimal == "," else ~marks & ~matching(cells.spellings, _PLAIN)
    simplified = _simplify(cells.spellings.filter(odd), decimal)
    return _numbers(pc.replace_with_mask(plain, odd, simplified))


def without_lexile_marks(cells: Cells) -> Cells:
    """Reading and mathematics measures are written as 820L or 640Q, and below zero as BR120L."""
    if matching(cells.spellings[:SAMPLE], r"\d{3,4}[LQ]").sum() < 20:
        return cells
    bare = pc.replace_substring_regex(cells.spellings, r"^(?:BR|EM)(\d+)[LQ]$", r"-\1")
    return replace(cells, spellings=pc.replace_substring_regex(bare, r"^(\d+)[LQ]$", r"\1"))


def decimal_marks(columns: Iterable[Cells]) -> set[Decimal]:
    """The decimal marks that these columns prove. "1,234" proves neither."""
    proven: set[Decimal] = set()
    for cells in columns:
        sample = cells.spellings[:SAMPLE].filter(cells.filled[:SAMPLE])
        if not matching(sample, ".*[.,].*").any():
            continue
        sample = _unadorned(sample)
        point, comma = (matching(sample, _GROUPED[mark]) for mark in ".,")
        if (point | comma).mean() < 0.5:
            continue
        zero_led = matching(sample, r"[+-]?0[.,]\d+")
        if (point & (~comma | zero_led) & matching(sample, r".*\..*")).any():
            proven.add(".")
        if (comma & (~point | zero_led) & matching(sample, ".*,.*")).any():
            proven.add(",")
    return proven


def may_group_thousands(cells: Cells, mark: Decimal) -> bool:
    """Whether `mark` appears, and could everywhere be a thousands separator."""
    marked = cells.spellings.filter(pc.match_substring(cells.spellings, mark))
    pattern = rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+"
    return len(marked) > 0 and all(
        matching(_unadorned(part), pattern).all() for part in (marked[:SAMPLE], marked)
    )


def _numbers(plain: pa.Array) -> Numbers:
    values = flags(plain.cast(pa.float64()))
    return Numbers(np.where(np.isfinite(values), values, np.nan), plain)


def _unadorned(spellings: pa.Array) -> pa.Array:
    if not pc.all(pc.string_is_ascii(spellings)).as_py():
        spellings = pc.utf8_normalize(spellings, "NFKC")
    for pattern, replacement in _ORNAMENTS:
        spellings = pc.replace_substring_regex(spellings, pattern, replacement)
    return spellings


def _simplify(spellings: pa.Array, decimal: Decimal) -> pa.Array:
    spellings = _unadorned(spellings)
    plain = pc.replace_substring_regex(spellings, "[, ']" if decimal == "." else "[. ']", "")
    plain = pc.replace_substring(plain, ",", ".")
    valid = matching(spellings, _GROUPED[decimal]) & matching(plain, _PLAIN)
    return pc.if_else(valid, plain, None)
