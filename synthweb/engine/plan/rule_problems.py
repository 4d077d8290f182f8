"""What is wrong with the steward's own rules."""

import math
from collections.abc import Callable, Iterator

from ..errors import Problem
from ..profile import Profile
from ..spec import Role, Spec
from ..spec.rules import BoundsRule, CombinationsRule, InequalityRule, Rule, SkipRule, SumRule
from ..table import Table

MOST_COMBINATIONS = 5_000_000


def rule_columns(rule: Rule) -> tuple[str, ...]:
    match rule:
        case SkipRule():
            return rule.when, rule.column
        case InequalityRule():
            return rule.smaller, rule.larger
        case BoundsRule():
            return (rule.column,)
        case SumRule():
            return rule.total, *rule.parts
    return rule.columns


def rule_problems(
    spec: Spec, profile: Profile, roles: dict[str, Role], kernel: Callable[[], Table]
) -> Iterator[Problem]:
    for position, rule in enumerate(spec.rules):
        if all(name in roles for name in rule_columns(rule)):
            for text in _faults(rule, profile, kernel):
                yield Problem(f"Rule {position + 1}: {text}", f"rules.{position}")


def _faults(rule: Rule, profile: Profile, kernel: Callable[[], Table]) -> Iterator[str]:
    columns = rule_columns(rule)
    if len(set(columns)) < len(columns):
        yield "it names a column twice."
    numbers: tuple[str, ...] = columns
    spelled: list[tuple[str, str]] = []
    match rule:
        case SkipRule():
            compares = rule.below is not None or rule.above is not None
            numbers = (rule.when,) if compares else ()
            spelled = [(rule.column, rule.value), *((rule.when, text) for text in rule.is_in)]
            if not compares and not rule.is_in:
                yield "say when it applies, with is_in, below or above."
        case BoundsRule(min=low, max=high):
            if (low is None and high is None) or (
                low is not None and high is not None and low > high
            ):
                yield "give a min, a max, or both in that order."
        case CombinationsRule():
            numbers = ()
            if any(len(combination) != len(columns) for combination in rule.allowed):
                yield "each combination needs one value for each column."
            if math.prod(profile.column(name).distinct + 2 for name in columns) > MOST_COMBINATIONS:
                yield f"its columns have more than {MOST_COMBINATIONS:,} combinations."
    for name in numbers:
        if profile.column(name).type not in ("number", "date"):
            yield f"“{name}” holds no numbers."
    for name in dict.fromkeys(n for n, t in spelled if t and t not in kernel()[n].factorize()[1]):
        yield f"it names a value that “{name}” does not have. Spell it as the file does."
