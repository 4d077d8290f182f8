"""The order of a time column's values."""

import re
from collections.abc import Sequence

import numpy as np

from ..errors import InputError, Problem
from ..table import BLANK, Column, NumberColumn

SETTING = "panel.waves"
_TOKEN = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?|\d+|[^\W\d_]+")
_BEFORE_FIRST_GRADE = {"ps": -3, "pk": -2, "prek": -2, "tk": -1, "k": 0, "kg": 0, "kn": 0}
_BEFORE_FIRST_GRADE |= {"kindergarten": 0, "baseline": -1}
_MONTHS = "january february march april may june july august september october november december"
_SCHOOL_YEAR = {"fall": 9, "autumn": 9, "winter": 13, "spring": 16, "summer": 19}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_STAGES = {"pre": 0, "pretest": 0, "before": 0, "boy": 0, "mid": 1, "moy": 1}
_STAGES |= {"post": 2, "posttest": 2, "after": 2, "eoy": 2}
_WORDS = _BEFORE_FIRST_GRADE | {word: k for k, word in enumerate(_ORDINALS.split(), 1)}
_CALENDAR = {name[:n]: k for k, name in enumerate(_MONTHS.split(), 1) for n in (3, 9)}


def wave_numbers(column: Column, given: Sequence[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's wave from 0, BLANK where it has none, and the waves' spellings in that order."""
    codes, texts = column.factorize()
    if isinstance(column, NumberColumn):
        codes = np.where(np.isnan(column.values), BLANK, codes)
    used = np.flatnonzero(np.bincount(codes + 1, minlength=len(texts) + 1)[1:]).tolist()
    if given:
        places = {text.strip().casefold(): place for place, text in enumerate(given)}
        keys: list | None = [places.get(texts[code].casefold()) for code in used]
        if keys and (unlisted := keys.count(None)):
            message = f"The order of waves leaves out {unlisted} of the values of “{column.name}”."
            raise InputError([Problem(message, SETTING, column.name)])
    else:
        keys = used if isinstance(column, NumberColumn) else _keys([texts[code] for code in used])
    if keys is None:
        message = (
            f"The values of “{column.name}” do not show their order. List them from first to last "
            f"in {SETTING}, or with --waves."
        )
        raise InputError([Problem(message, SETTING, column.name)])
    ordered = [code for _, code in sorted(zip(keys, used, strict=True))]
    numbers = np.full(len(texts) + 1, BLANK)
    numbers[ordered] = np.arange(len(ordered))
    return numbers[codes], tuple(texts[code] for code in ordered)


def _keys(texts: list[str]) -> list[tuple[float, ...]] | None:
    """Sort keys, or None unless the spellings settle the order."""
    plain = [re.sub(r"pre\W?k(indergarten)?", "pk", text.casefold()) for text in texts]
    tokens = [_TOKEN.findall(text) for text in plain]
    shared = set.intersection(*map(set, tokens)) if tokens else set()
    keys = []
    for parts in tokens:
        numbers = [float(part) for part in parts if part[-1].isdigit()]
        years = [number for number in numbers if number >= 1900]
        key = [*years, *(number for number in numbers if number < 1900)]
        for word in (part for part in parts if part.isalpha() and part not in shared):
            if word in _SCHOOL_YEAR:
                # "Fall 2021" comes after "Spring 2021", but "2021-22 fall" before its spring.
                calendar = len(numbers) == 1 and bool(years)
                key.append(_SCHOOL_YEAR[word] % 12 if calendar else _SCHOOL_YEAR[word])
            elif word in _CALENDAR and years:
                key.insert(len(years), _CALENDAR[word])
            elif word in _STAGES:
                key.append(_STAGES[word])
            elif word in _WORDS:
                key.insert(len(years), _WORDS[word])
            elif not numbers:
                return None
        keys.append(tuple(key))
    return keys if len(set(keys)) == len(keys) else None
