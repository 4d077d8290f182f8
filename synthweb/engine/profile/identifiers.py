"""Direct identifiers and free text, found by a column's name and by its values."""

import re
from itertools import takewhile

from ..names import CIRCLE_WORDS, DISTRICT_WORDS, PERSON_WORDS, SCHOOL_WORDS, vocabulary
from ..spec.reading import ColumnType
from .facts import Facts

_STREET = (
    "st|street|ave|avenue|rd|road|dr|drive|ln|lane|blvd|boulevard|way|ct|court|pl|place|hwy|"
    "highway|cir|circle|pkwy|terrace|trail|close"
)
# What the values look like, and the share of them that must.
_PATTERNS = {
    "email addresses": (r"[\w.+-]+@[\w-]+\.[\w.-]+", 0.02),
    "Social Security numbers": (
        r"(^|[^\d-])(\d{3}|[X*]{3})[- ](\d\d|[X*]{2})[- ]\d{4}($|[^\d-])",
        0.02,
    ),
    "phone numbers": (
        r"(^|\s)(\+?1[ .-]?)?(\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}\b|^\+\d[\d ]{9,}$",
        0.3,
    ),
    "street addresses": (rf"(?i)^\d+[a-z]? +(\S+ +){{1,4}}({_STREET})\b|^p\.? ?o\.? box \d", 0.3),
    "network addresses": (r"^(\d{1,3}\.){3}\d{1,3}$|^https?://", 0.5),
}
# What the name says, with its words run together.
_NAMES = {
    "people's names": (
        r"(first|last|middle|mid|given|family|sur|fore|maiden|nick|full|legal|preferred|user)"
        r"(name|nm)|^[flm](name|nm)\d*$|name(first|last|middle)|middleinit|^(mi|initials)$"
    ),
    "email addresses": r"e?mail(addr(ess)?)?\d*$",
    "Social Security numbers": r"^ssn|ssn\d*$|^last4$|soc(ial)?sec|nationalinsurance|^nino$",
    "phone numbers": r"(phone|mobile|fax)(no|nr|num|number)?\d*$|^(tel|cell)$",
    "street addresses": r"(address|addr|street)(line)?\d*$|streetname",
    "document or account numbers": (
        r"(passport|licen[cs]e|account|acct|card|medicaid|medicare|tax)(no|nr|num|number|id)$|"
        r"^(mrn|iban|login|password|passport)$"
    ),
}
_PEOPLE = (PERSON_WORDS | CIRCLE_WORDS) - vocabulary("subject subj class classroom section")
_PEOPLE |= vocabulary(
    """contact principal counselor counsellor spouse caregiver coach tutor advisor adviser manager
    proctor examiner supervisor therapist nurse doctor physician provider superintendent sibling"""
)
_NAME_PARTS = vocabulary("first last middle given maiden preferred alias nombre apellido apellidos")
_NAME_WORDS = vocabulary("name names nm")
_FILLERS = _NAME_WORDS | _NAME_PARTS | vocabulary("of the s full legal display")
# Answers such as "Foster Parent" are written as names are.
_RELATIONS = (
    r"(?i)\b(parents?|mother|father|guardian|family|teacher|year|time|other|not|no|only|both|"
    r"education|care|grade|student)\b"
)
_INSTITUTIONS = SCHOOL_WORDS | DISTRICT_WORDS
_NOTES = {"note", "notes", "comment", "comments", "remark", "remarks", "narrative", "memo"}
_PLACES = r"(?i)\b(school|elementary|middle|high|academy|district|college|county|city|isd|usd)\b"
_FULL_NAME = r"^\p{Lu}[\pL'.-]+,?( \p{Lu}[\pL'.-]*){1,3}$"
_COMMON_NAMES = (
    "james|john|robert|michael|william|david|joseph|daniel|matthew|christopher|anthony|joshua|"
    "jacob|ethan|noah|liam|mason|lucas|jose|juan|luis|carlos|mary|patricia|jennifer|linda|"
    "elizabeth|maria|sarah|jessica|emily|emma|olivia|sophia|ava|isabella|mia|ashley|hannah|anna|"
    "smith|johnson|williams|brown|jones|garcia|miller|davis|rodriguez|martinez|hernandez|lopez|"
    "gonzalez|wilson|anderson|thomas|taylor|moore|nguyen"
)
_COORDINATES = vocabulary("lat latitude lon long lng longitude coord xcoord ycoord")


def direct_identifier(facts: Facts) -> str | None:
    """What the column holds, if that points at a person by itself."""
    if not facts.distinct or facts.type == ColumnType.DATE:
        return None
    name, words = "".join(facts.words), set(facts.words)
    if facts.type != ColumnType.NUMBER and facts.share(r"[\d@:]"):
        for holds, (pattern, share) in _PATTERNS.items():
            if facts.share(pattern) >= share:
                return holds
    # "has_email" and "phone" with two values are answers, not addresses.
    varied = facts.distinct > min(12, facts.present / 2)
    if words & _COORDINATES and not facts.can_be_code and facts.distinct > facts.present / 5:
        return "exact locations"
    for holds, pattern in _NAMES.items():
        if not re.search(pattern, name) or not (varied or holds == "people's names"):
            continue
        if facts.is_wordy or (facts.can_be_code and facts.share(r"\d{4}") > 0.5):
            return None if holds == "people's names" and words & _INSTITUTIONS else holds
    if not facts.is_wordy:
        return None
    if _holds_names(facts, words, varied):
        return "people's names"
    return "free text" if _is_free_text(facts, words) else None


def _holds_names(facts: Facts, words: set[str], varied: bool) -> bool:
    if (words & _INSTITUTIONS and not words & _PEOPLE) or facts.share(_PLACES) > 0.3:
        return False
    named, whose = bool(words & _NAME_WORDS), _whose(facts.words)
    if named and (whose in _PEOPLE or (varied and not whose)):
        return True
    if facts.words[-1:] == ("by",) and words & {"entered", "created", "modified", "updated"}:
        return True
    if facts.share(r"\d") > 0.2:
        return False
    about_people = whose in _PEOPLE or (varied and named and words & _PEOPLE)
    if about_people and facts.share(_FULL_NAME) > 0.7 and facts.share(_RELATIONS) < 0.2:
        return True
    if not varied:
        return False
    if words & _NAME_PARTS and (whose in _PEOPLE or not whose):
        return True
    places = {"county", "city", "town", "street", "state", "region", "place", "parish"}
    return not words & places and facts.share(rf"(?i)\b({_COMMON_NAMES})\b") > 0.12


def _whose(words: tuple[str, ...]) -> str:
    """What the column is about: "teacher" in math_teacher_name, "group" in student_group_name."""
    before = [*takewhile(lambda word: word not in _NAME_WORDS, words)] or words
    return next((w for w in reversed(before) if w not in _FILLERS and not w.isdigit()), "")


def _is_free_text(facts: Facts, words: set[str]) -> bool:
    """Sentences, many of them written only once."""
    once = int((facts.counts == 1).sum())
    if words & _NOTES and (once > 0.3 * facts.distinct or facts.distinct > 50):
        return True
    unrepeated = once > 0.5 * facts.distinct and once > min(20, 0.8 * facts.present)
    return unrepeated and facts.share(r"(\S+\s+){4}\S") > 0.5 and not words & _INSTITUTIONS
