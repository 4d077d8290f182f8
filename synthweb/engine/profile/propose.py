"""Propose a role for each column."""

from collections.abc import Mapping
from typing import Any

from ..names import CODE_WORDS, DISTRICT_WORDS, SCHOOL_WORDS, vocabulary
from ..spec import Role
from ..spec.reading import ColumnType
from ..table import Table
from . import units
from .facts import Facts, group_sizes
from .identifiers import direct_identifier
from .panel import propose_panel
from .records import Profile

NAME_ENDINGS = vocabulary("name nm desc description label title")


def propose(table: Table) -> Profile:
    columns = [Facts(column) for column in table]
    direct = {facts.name: holds for facts in columns if (holds := direct_identifier(facts))}
    others = [facts for facts in columns if facts.name not in direct]
    groups = units.find_groups(others)
    ids = [f for f in others if f.name not in groups and units.is_person_id(f, columns)]
    others = [facts for facts in others if facts not in ids]
    weight = units.find_weight(others)
    row_id = max(ids, key=_fitness_as_id, default=None)

    codes: dict[frozenset[str], list[Facts]] = {}
    for facts in others:
        if facts.can_be_code and not NAME_ENDINGS & set(facts.words):
            codes.setdefault(_stem(facts, CODE_WORDS), []).append(facts)

    def proposal(facts: Facts) -> dict[str, Any]:
        if facts.name in direct:
            return _identifier(f"Holds {direct[facts.name]}.")
        if facts in ids:
            repeats = " It repeats, so people have several rows." * (facts.distinct < facts.present)
            return _identifier(f"Identifies a person or a row.{repeats}")
        if facts.name in groups:
            return {"is_code": True, "reason": "Groups the rows, as a district or school does."}
        if units.is_circle_code(facts):
            return _identifier("Identifies a teacher, a class or a household.")
        if coded := _code_named_by(facts, codes):
            return {"names_column": coded, "reason": f"Holds the names for {coded}."}
        if facts.type == ColumnType.TEXT or _is_personal(facts, row_id):
            return _identifier("Text that rarely repeats could identify someone.")
        if facts.name == weight:
            return {"reason": "Looks like a survey weight."}
        if not facts.present:
            return {"reason": "Empty in every row, and stays empty."}
        return {"is_code": _is_code(facts)}

    return Profile(
        rows=table.rows,
        columns=tuple(facts.describe().model_copy(update=proposal(facts)) for facts in columns),
        id=row_id.name if row_id else None,
        groups=groups,
        weight=weight,
        panel=propose_panel(row_id, [facts for facts in others if facts.name not in groups]),
        group_sizes=group_sizes(table, groups),
    )


def _identifier(reason: str) -> dict[str, Any]:
    hidden = {"distribution": (), "spread": (), "codes": (), "values": ()}
    return {"proposed": Role.DROP, "identifier": True, "reason": reason, **hidden}


def _is_personal(facts: Facts, person: Facts | None) -> bool:
    """Text that repeats only because each person has several rows."""
    if not person or facts.type != ColumnType.CATEGORY:
        return False
    return facts.distinct > max(50, person.distinct / 2) and person.determines(facts) > 0.9


def _fitness_as_id(facts: Facts) -> tuple[bool, bool, int]:
    row_number = bool({"column", "unnamed", "row", "rownames", "index"} & set(facts.words))
    return not row_number, not facts.missing, facts.distinct


def _is_code(facts: Facts) -> bool:
    if any(units.names_group(facts, unit) for unit in (DISTRICT_WORDS, SCHOOL_WORDS)):
        return True
    codes = {"id", "code", "cd", "zip", "zipcode", "fips", "puma", "tract", "postcode"}
    return facts.can_be_code and bool(codes & set(facts.words))


def _code_named_by(facts: Facts, codes: Mapping[frozenset[str], list[Facts]]) -> str | None:
    """The code column that has the same stem and, nearly always, one name for each code."""
    if not facts.is_wordy:
        return None
    stem = _stem(facts, NAME_ENDINGS | CODE_WORDS)
    is_name = bool(NAME_ENDINGS & set(facts.words))
    for code in codes.get(stem, []) if stem else ():
        if code is facts or facts.distinct < code.distinct / 2:
            continue
        if not is_name and (CODE_WORDS & set(facts.words) or not CODE_WORDS & set(code.words)):
            continue
        # School codes that are unique only within a district have several names each.
        if (is_name and stem == {"school"}) or code.determines(facts) > 0.95:
            return code.name
    return None


def _stem(facts: Facts, endings: frozenset[str]) -> frozenset[str]:
    return frozenset(
        "school" if word in SCHOOL_WORDS else "district" if word in DISTRICT_WORDS else word
        for word in facts.words
        if word not in endings
    )
