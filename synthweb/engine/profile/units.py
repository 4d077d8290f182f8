"""The columns that say who a row is about, where they are, and how much the row weighs."""

import re
from collections.abc import Sequence

import numpy as np

from ..names import (
    CIRCLE_WORDS,
    CODE_WORDS,
    DISTRICT_WORDS,
    PERSON_WORDS,
    SCHOOL_WORDS,
    counts,
    names_a_code,
    names_a_measure,
    vocabulary,
)
from ..spec.reading import ColumnType
from ..table import BLANK, NumberColumn
from .facts import Facts

_ID_NAMES = vocabulary(
    """ssid sid pid cid uic sasid lasid stn upn seqn pidp serial serialno pin rownames index
    obs unnamed pseudonym mcsid hhidpn"""
)
_QUALIFIERS = vocabulary("state local unique research anon masked current attending nces of the")
_WEIGHT = re.compile(
    r"(sampl\w*|survey|final|person|student|stu|base|design|analysis)_?(weight|wgt|wt)$|"
    r"^(pwgtp|perwt|w_fstuwt|totwgt|pweight|wgt|wt_?(int|mec)\w*|finalwt|wtfinl|asecwt)$"
)


def is_person_id(facts: Facts, others: Sequence[Facts]) -> bool:
    """Whether each value stands for one person, in one row or in several."""
    if not facts.can_be_code or facts.distinct < 2 or _unit_words(facts) & _LARGER_UNITS:
        return False
    rows_each = facts.present / facts.distinct
    if _named_as_person_id(facts):
        # "subject" and "case" also name categories, which have few values.
        return rows_each < 1.5 or (facts.distinct > 20 and rows_each < 60) or facts.words == ("id",)
    if counts(facts.name) or names_a_measure(facts.name) or facts.distinct < 30:
        return False
    if facts.type != ColumnType.NUMBER:
        return rows_each < 2 or (facts.share(r"^\S*\d{4}\S*$") > 0.9 and _is_panel(facts, others))
    if rows_each < 1.02:
        return _is_numbered(facts)
    return _is_panel(facts, others)


def is_circle_code(facts: Facts) -> bool:
    """The code of a teacher, a class or a household."""
    if not (facts.can_be_code and names_a_code(facts.name) and _unit_words(facts) & CIRCLE_WORDS):
        return False
    return _unit_words(facts) <= CIRCLE_WORDS and facts.distinct > 20


def find_groups(candidates: Sequence[Facts]) -> tuple[str, ...]:
    """The district and the school, outermost first. Codes are preferred to names."""
    found = []
    for unit in (DISTRICT_WORDS, SCHOOL_WORDS):
        named = [facts for facts in candidates if names_group(facts, unit)]
        # One column for each year, as in a wide file, gives no single grouping.
        named = [facts for facts in named if facts.missing <= 0.2 * len(facts.column)]
        if named:
            found.append(max(named, key=lambda facts: ("name" not in facts.words, facts.distinct)))
    return tuple(dict.fromkeys(facts.name for facts in found))


def names_group(facts: Facts, unit: frozenset[str]) -> bool:
    own = _unit_words(facts) - {"name", "nm"}
    if not own & unit or not own <= SCHOOL_WORDS | DISTRICT_WORDS or counts(facts.name):
        return False
    if unit is SCHOOL_WORDS and "district" in own and facts.words[0] == "school":
        return False
    if unit is DISTRICT_WORDS and own & SCHOOL_WORDS and facts.words[0] != "school":
        return False
    flag = facts.distinct == 2 and facts.share(r"(?i)^([01yn]|yes|no|true|false)$") == 1
    return facts.can_be_code and 2 <= facts.distinct < facts.present and not flag


def find_weight(candidates: Sequence[Facts]) -> str | None:
    """A survey weight. A column called just "weight" is more often a body weight."""
    for facts in candidates:
        usable = facts.type == ColumnType.NUMBER and facts.distinct > 1 and facts.numbers[0] >= 0
        if usable and _WEIGHT.search(facts.name.lower().replace(" ", "_")):
            return facts.name
    return None


_LARGER_UNITS = SCHOOL_WORDS | DISTRICT_WORDS | CIRCLE_WORDS


def _unit_words(facts: Facts) -> set[str]:
    words = {word for word in facts.words if len(word) > 1 and not word.isdigit()}
    words -= CODE_WORDS | _QUALIFIERS
    # "district_student_id" is a student's.
    return words & PERSON_WORDS if words & PERSON_WORDS and "id" in facts.words else words


def _named_as_person_id(facts: Facts) -> bool:
    own = _unit_words(facts)
    if counts(facts.name) or not facts.words:
        return False
    if own:
        return own <= PERSON_WORDS | _ID_NAMES
    return bool(set(facts.words) & CODE_WORDS - {"code", "cd"})


def _is_numbered(facts: Facts) -> bool:
    """Whether whole numbers that never repeat were handed out rather than measured."""
    assert isinstance(facts.column, NumberColumn)
    numbers = facts.numbers
    if numbers[0] < 0:
        return False
    if names_a_code(facts.name) or (facts.words[-1:] and facts.words[-1].endswith("id")):
        return True
    # A measure of this many rows would have repeated itself in so narrow a range.
    middle = np.diff(facts.quantiles([0.25, 0.75]))[0] + 1
    if (facts.present / 2) ** 2 / (2 * middle) > 20 + 2 * (facts.present - facts.distinct):
        return True
    same_width = len(str(int(numbers[0]))) >= len(str(int(numbers[-1]))) - 1
    return bool(np.median(numbers) >= 1e7 and (same_width or np.ptp(numbers) < 2.3 * middle))


def _is_panel(facts: Facts, others: Sequence[Facts]) -> bool:
    """A few rows for each value, one in each wave, in which some trait never changes."""
    if facts.counts.max() > 60 or facts.present < 1.5 * facts.distinct or facts.missing:
        return False
    small = [other for other in others if other is not facts and 2 <= other.distinct <= 60]
    alone = (facts.counts == 1).sum() / facts.present
    for wave in small[:50]:
        if wave.distinct < facts.counts.max():
            continue
        pairs = np.unique(facts.codes * 64 + wave.codes - BLANK)
        if len(pairs) > 0.999 * facts.present and alone < 0.5:
            return True
    return False
