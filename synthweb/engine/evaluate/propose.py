"""What an intruder probably knows, what is sensitive, and what researchers will probably fit."""

import re
from collections.abc import Iterable

from ..errors import Problem
from ..plan.roles import resolve_roles, survey_columns
from ..profile import ColumnProfile, Profile
from ..spec import Design, Role, Spec
from ..spec.evidence import Analysis, Evidence
from ..spec.reading import ColumnType
from .catalogue import CHECKS

MOST_KEYS = 6
MOST_SENSITIVE = 6
MOST_TERMS = 4
FEW_LEVELS = 12

# Whole words of a column's name. One column is taken for each line, in this order.
_STRATA = (
    r"grade|gr|gradelevel",
    r"race\d?|rac1p|ethnicity|ethnic|eth|raceeth|minority|black",
    r"gender|sex|sx|female|male",
)
_OTHER_KEYS = (
    r"age|agep|birth|birthy|dob|yob",
    r"year|wave",
    r"region|county|puma|zip|postcode|placesize",
    r"marital|maritalstatus|married|msp",
    r"hisp|hispanic",
)
_SENSITIVE = (
    r"iep|sped|disab\w*|special|homeless|foster|migrant|suspen\w*|expul\w*|discipline|health\w*|"
    r"diab\w*|depress\w*|drugs?|alc\w*|frl|frpl|lunch\w?|ses|pover\w*|income|pincp|l?wage|earnings"
)
_OUTCOMES = r"math\w*|read\w*|\w*score|pv1\w*|income|pincp|l?wage|earnings"


def propose_evidence(profile: Profile, spec: Spec) -> Evidence:
    """The spec's evidence settings, with every list that was left unset filled in."""
    evidence, columns = spec.evidence, released_columns(profile, spec)
    roles = resolve_roles(spec, profile)
    groups = (
        () if spec.design is Design.FULL else tuple(g for g in spec.groups if g in profile.names)
    )
    few = [column for column in columns if column.distinct <= FEW_LEVELS]

    strata = evidence.strata
    if strata is None:
        traits = _one_each(_STRATA, [c for c in columns if c.distinct <= 30])
        if not groups:
            traits += _one_each(_OTHER_KEYS, columns)
        strata = (*groups, *(traits or [column.name for column in few[:3]])[:MOST_KEYS])

    keys = evidence.keys
    if keys is None:
        known = [*strata, *_one_each(_OTHER_KEYS, columns)][: len(groups) + MOST_KEYS]
        known += [column.name for column in columns if roles[column.name] is Role.KEEP]
        keys = tuple(
            name for name in dict.fromkeys(known) if name not in (evidence.sensitive or ())
        )

    sensitive = evidence.sensitive
    if sensitive is None:
        hidden = [c for c in columns if c.name not in keys and roles[c.name] is Role.SYNTHESISE]
        hidden = [c for c in hidden if not c.is_code and c.name not in spec.panel.keys]
        named = [*_named(_OUTCOMES, hidden)[:1], *_named(_SENSITIVE, hidden)]
        sensitive = tuple(dict.fromkeys(named or [c.name for c in hidden[-3:]]))[:MOST_SENSITIVE]

    analyses = evidence.analyses
    if analyses is None:
        analyses = _analyses(columns, (*strata, *sensitive), spec, profile)
    filled = {"strata": strata, "keys": keys, "sensitive": sensitive, "analyses": analyses}
    return evidence.model_copy(update=filled)


def released_columns(profile: Profile, spec: Spec) -> list[ColumnProfile]:
    """The columns that describe people in the files: not the id, groups or survey design."""
    roles = resolve_roles(spec, profile)
    return [
        column
        for column in profile.columns
        if roles.get(column.name) in (Role.SYNTHESISE, Role.KEEP)
        and column.name not in survey_columns(spec)
        and column.type is not ColumnType.TEXT
        and column.distinct > 1
        and not column.names_column
    ]


def evidence_problems(profile: Profile, spec: Spec) -> list[Problem]:
    evidence, released = spec.evidence, _released_names(profile, spec)
    lists = {
        "strata": ("a risk stratum", evidence.strata or ()),
        "keys": ("a key", evidence.keys or ()),
        "sensitive": ("a sensitive column", evidence.sensitive or ()),
        "analyses": ("in an analysis", [n for a in evidence.analyses or () for n in a.columns]),
    }
    problems = []
    for setting, (part, names) in lists.items():
        for name in dict.fromkeys(names):
            if name not in released:
                why = "it is not released" if name in profile.names else "there is no such column"
                message = f"“{name}” cannot be {part}: {why}."
                problems.append(Problem(message, f"evidence.{setting}", name))
    for name in evidence.sensitive or ():
        if name in (*(evidence.keys or ()), *spec.groups):
            message = f"“{name}” cannot be both known to an intruder and sensitive."
            problems.append(Problem(message, "evidence.sensitive", name))
    for analysis in evidence.analyses or ():
        if set(analysis.columns) <= released and set(analysis.columns) <= set(profile.names):
            problems += analysis_problems(analysis, profile)
    for name in evidence.policy.thresholds.keys() - CHECKS.keys():
        problems.append(Problem(f"There is no check called “{name}”.", "evidence.policy"))
    return problems


def _released_names(profile: Profile, spec: Spec) -> set[str]:
    roles = resolve_roles(spec, profile)
    person = [spec.id] if spec.id and spec.panel.time else []
    return {*person, *spec.groups, *(n for n in roles if roles[n] in (Role.SYNTHESISE, Role.KEEP))}


def fitting_analyses(
    analyses: Iterable[Analysis], profile: Profile, spec: Spec
) -> tuple[Analysis, ...]:
    """Those that the files of this spec can be tried on."""
    usable = _released_names(profile, spec).intersection(profile.names)
    whole = (analysis for analysis in analyses if usable.issuperset(analysis.columns))
    return tuple(analysis for analysis in whole if not analysis_problems(analysis, profile))


def analysis_problems(analysis: Analysis, profile: Profile) -> list[Problem]:
    outcome = profile.column(analysis.outcome)
    messages = []
    if analysis.outcome in analysis.terms:
        messages.append(f"“{outcome.name}” cannot be both the outcome and a term.")
    if analysis.family == "binomial" and not 2 <= outcome.distinct <= 2 + len(outcome.codes):
        messages.append(f"A logistic model needs an outcome with two values, not “{outcome.name}”.")
    if analysis.family != "binomial" and outcome.type not in (ColumnType.NUMBER, ColumnType.DATE):
        messages.append(f"“{outcome.name}” is not a number, so it needs a logistic model.")
    if analysis.family == "multilevel" and not analysis.cluster:
        messages.append("A multilevel model needs a group, such as the school.")
    return [Problem(message, "evidence.analyses", outcome.name) for message in messages]


def _analyses(
    columns: list[ColumnProfile], preferred: tuple[str, ...], spec: Spec, profile: Profile
) -> tuple[Analysis, ...]:
    """One model of each family, so that the fitness-for-use sheet has something to measure."""
    full = [c for c in columns if c.missing + c.coded < profile.rows / 2 and not c.is_code]
    # A rare level is pooled, which may leave nothing to compare it with.
    common = 2 * spec.minimum_size
    full = [
        c
        for c in full
        if c.name != profile.weight
        and (c.distinct > FEW_LEVELS or sum(bar.count >= common for bar in c.distribution) > 1)
    ]
    numbers = [c for c in full if c.type is ColumnType.NUMBER and c.distinct > 5]
    traits = [
        column
        for column in full
        if column.distinct == 2 or (column.type is ColumnType.CATEGORY and column.distinct <= 8)
    ]
    traits.sort(key=lambda c: preferred.index(c.name) if c.name in preferred else len(preferred))
    # A column with many levels that follows a yes-or-no one often just breaks it down.
    terms = [c.name for place, c in enumerate(traits) if place < 2 or c.distinct == 2][:MOST_TERMS]
    if not numbers or not terms:
        return ()
    outcome = (_named(_OUTCOMES, numbers) or [max(numbers, key=lambda c: c.distinct).name])[0]
    cluster = spec.groups[-1] if spec.groups else None
    analyses = [Analysis(outcome=outcome, terms=tuple(terms), cluster=cluster)]
    if binary := [
        name for name in terms if next(c for c in traits if c.name == name).distinct == 2
    ]:
        others = (outcome, *binary[:-1][:2])
        analyses.append(Analysis(outcome=binary[-1], terms=others, family="binomial"))
    if cluster:
        analyses.append(analyses[0].model_copy(update={"family": "multilevel"}))
    return tuple(analyses)


def _named(pattern: str, columns: list[ColumnProfile]) -> list[str]:
    def words(name: str) -> list[str]:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
        return [name.lower(), *re.findall(r"[^\W_]+", spaced)]

    matching = [c.name for c in columns if any(re.fullmatch(pattern, w) for w in words(c.name))]
    return sorted(matching, key=lambda name: not re.fullmatch(pattern, name.lower()))


def _one_each(patterns: tuple[str, ...], columns: list[ColumnProfile]) -> list[str]:
    return list(dict.fromkeys(name for p in patterns for name in _named(p, columns)[:1]))
