"""What a column's name says about it."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


CODE_WORDS = vocabulary(
    "id ids uid uuid guid key code cd no nr nbr num number identifier idno idnum"
)
PERSON_WORDS = vocabulary(
    """student stud stu std stdnt pupil pup child kid person pers individual indiv respondent
    resp participant subject subj patient client learner examinee candidate case record row
    member employee worker applicant user customer"""
)
DISTRICT_WORDS = vocabulary("district dist lea corp corporation division isd authority")
SCHOOL_WORDS = vocabulary(
    "school sch schl scho campus building bldg institution college ncessch urn"
)
# Small units whose code points at a few people.
CIRCLE_WORDS = vocabulary(
    """teacher tch tchr educator staff instructor class classroom section homeroom household hh
    family fam parent mother father guardian"""
)
_UNITS = PERSON_WORDS | DISTRICT_WORDS | SCHOOL_WORDS | CIRCLE_WORDS
_ENDINGS = CODE_WORDS | {"name", "nm"}
_DATE = re.compile(
    r"(?!candidate|mandate|validate|accommodate)\w*date|dt|dob|birthday|dateof\w+|timestamp|"
    r"yyyymm(dd)?|mmddyy(yy)?"
)
_MEASURES = re.compile(
    r"score|scale|weight|wgt|^wt|income|earn|wage|salary|pay|amount|cost|price|spend|revenue|rank|"
    r"total|count|size|enrol|pop|days|hours|minutes|seconds|time|age$|year|value|balance|loan|debt"
)


def words(name: str) -> tuple[str, ...]:
    """The lower-case words of a name: "schoolID", "SCHOOL_ID" and "schoolid" all give two."""
    return tuple(part for word in _WORD.findall(name) for part in _split(word.lower()))


def names_a_code(name: str) -> bool:
    """Whether the name is that of a label for something, such as "school" or "zip_code"."""
    parts = [word for word in words(name) if not word.isdigit()]
    return bool(parts) and (parts[-1] in _UNITS | CODE_WORDS or "id" in parts) and not counts(name)


def names_a_person(name: str) -> bool:
    """Whether the name is plainly that of a person's id, such as "ID" or "student_number"."""
    parts = set(words(name))
    return bool(parts & CODE_WORDS) and parts - CODE_WORDS <= {"student", "pupil", "person"}


def names_a_subject(name: str) -> bool:
    return bool({"subject", "content"} & set(words(name)))


def names_a_date(name: str) -> bool:
    return any(_DATE.fullmatch(word) for word in words(name))


def names_a_birth(name: str) -> bool:
    return re.search(r"birth|dob|born|bday", name.lower()) is not None


def names_a_measure(name: str) -> bool:
    """Whether the name is that of something measured, such as "scale_score" or "days_absent"."""
    return not names_a_code(name) and _MEASURES.search("".join(words(name))) is not None


def counts(name: str) -> bool:
    """Whether the name is that of an amount, such as "number_of_students" or "days_in_school"."""
    parts = words(name)
    amounts = {"n", "num", "number", "no", "nr", "nbr"}
    if len(parts) > 1 and parts[0] in amounts:
        return True
    return bool({"of", "per", "in", "at", "to", "total", "count", "pct", "mean"} & set(parts))


def _split(word: str) -> tuple[str, ...]:
    for cut in range(2, len(word) - 1):
        unit, ending = word[:cut], word[cut:]
        if unit in _UNITS and ending in _ENDINGS:
            return unit, ending
        if unit in _UNITS and ending[:-1] == "id":  # one column a wave: "schoolidk"
            return unit, "id", ending[-1]
        if unit == "id" and ending in _UNITS:
            return ending, unit
    return (word,)
