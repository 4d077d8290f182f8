"""Columns of categories and of text."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..spec.reading import ColumnReading, ColumnType
from ..table import BLANK, CategoryColumn, TextColumn
from .cells import Cells, Sheet, matching
from .codes import GRADES

# Above this many levels, codes that differ only in case are taken to be different codes.
MOST_FOLDED_LEVELS = 5_000
_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d\u2013", "''\"\"-")


def read_words(cells: Cells, settings: ColumnReading, sheet: Sheet) -> CategoryColumn | TextColumn:
    """A category, unless the values rarely repeat."""
    held = cells.filled & (cells.counts > 0)
    text = cells.spellings if held.all() else pc.if_else(held, cells.spellings, None)
    encoded = text.dictionary_encode()
    present = cells.counts[cells.filled].sum()
    distinct = len(encoded.dictionary)
    rarely_repeats = distinct > max(50, present / 2) or distinct > max(15, present * 0.9)
    kind = settings.type or cells.type
    if kind == ColumnType.TEXT or (rarely_repeats and kind != ColumnType.CATEGORY):
        return TextColumn(name=cells.name, label=cells.label, text=text.take(cells.rows))

    spellings = encoded.dictionary.to_pylist()
    codes = encoded.indices.fill_null(BLANK).to_numpy()
    if not settings.keep_case and not cells.value_labels and len(spellings) <= MOST_FOLDED_LEVELS:
        counts = np.bincount(codes + 1, cells.counts, len(spellings) + 1)[1:]
        folded = _commonest_case(spellings, counts)
        if folded != spellings:
            sheet.note(
                "Values that differ only in case, spacing or punctuation are one.", cells.name
            )
        spellings = folded
        bare = [spelling.lstrip("0") for spelling in set(spellings) if spelling.isdecimal()]
        if len(set(bare)) < len(bare):
            sheet.note("Codes that differ only in leading zeros are kept apart.", cells.name)
    levels = sort_levels(set(spellings))
    position = {level: index for index, level in enumerate(levels)}
    recode = np.array([*(position[spelling] for spelling in spellings), BLANK], np.int32)
    declared = cells.codes if settings.codes is None else settings.codes
    return CategoryColumn(
        name=cells.name,
        label=cells.label,
        value_labels=dict(cells.value_labels),
        codes=recode[codes].take(cells.rows),
        levels=levels,
        missing_codes=tuple(code for code in declared if code in position),
    )


def sort_levels(levels: set[str]) -> tuple[str, ...]:
    """Kindergarten first, then numbers by size, then words."""
    ordered = sorted(levels)
    if len(ordered) > MOST_FOLDED_LEVELS:
        return tuple(ordered)
    early = dict(zip(ordered, matching(pa.array(ordered, pa.string()), GRADES), strict=True))

    def key(level: str) -> tuple[int, float, str]:
        if re.fullmatch(r"-?\d{1,15}(\.\d+)?", level):
            return 1, float(level), ""
        return (0, level[0] in "kK", "") if early[level] else (2, 0, level.casefold())

    return tuple(sorted(ordered, key=key))


def _commonest_case(spellings: list[str], counts: np.ndarray) -> list[str]:
    keys = [_plainly(spelling) for spelling in spellings]
    if set(keys) <= {"y", "yes", "n", "no"} or set(keys) <= {"t", "true", "f", "false"}:
        keys = [key[0] for key in keys]
    commonest: dict[str, str] = {}
    for index in sorted(range(len(keys)), key=lambda index: (-counts[index], spellings[index])):
        commonest.setdefault(keys[index], spellings[index])
    return [commonest[key] for key in keys]


def _plainly(spelling: str) -> str:
    if not spelling.isascii():
        spelling = "".join(map(_narrow, spelling)).translate(_STRAIGHT)
    return re.sub(r"(?<=[^\W\d])\.$", "", " ".join(spelling.casefold().split()))


def _narrow(letter: str) -> str:
    full_width = unicodedata.east_asian_width(letter) == "F"
    return unicodedata.normalize("NFKC", letter) if full_width else letter
