"""What is wrong with the steward's own rules."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ..errors import Problem
from ..profile import Profile
from ..spec import Role, Spec
from ..spec.rules import BoundsRule, CombinationsRule, InequalityRule, Rule, SkipRule, SumRule
from ..table import NumberColumn, Table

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
    # For each set of columns, the real rows that keep all its bounds and inequalities so far.
    keeping: dict[frozenset[str], np.ndarray] = {}
    for position, rule in enumerate(spec.rules):
        if not all(name in roles for name in rule_columns(rule)):
            continue
        faults = [*_faults(rule, profile, kernel), *_rounding_faults(rule, spec)]
        if not faults and isinstance(rule, BoundsRule | InequalityRule):
            columns, (judged, kept) = frozenset(rule_columns(rule)), _judge(rule, kernel())
            together = " together with the rules before it" if columns in keeping else ""
            keeping[columns] = kept & keeping.get(columns, judged)
            if judged.any() and not keeping[columns].any():
                faults.append(f"no real row keeps it{together}. Check its direction and units.")
        for text in faults:
            yield Problem(f"Rule {position + 1}: {text}", f"rules.{position}")


def _judge(rule: BoundsRule | InequalityRule, kernel: Table) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have every number in the rule, and those of them that keep it."""
    columns = [kernel[name] for name in rule_columns(rule)]
    numbers = np.array([each.values for each in columns if isinstance(each, NumberColumn)])
    if isinstance(rule, InequalityRule):
        kept = (np.less if rule.strict else np.less_equal)(numbers[0], numbers[1])
    else:
        low = -np.inf if rule.min is None else rule.min
        kept = (numbers[0] >= low) & (numbers[0] <= (np.inf if rule.max is None else rule.max))
    return ~np.isnan(numbers).any(axis=0), kept


def _rounding_faults(rule: Rule, spec: Spec) -> Iterator[str]:
    if isinstance(rule, SumRule) and (step := spec.column(rule.total).round_to):
        steps = [(spec.column(part).round_to or 0) / step for part in rule.parts]
        if not all(each and math.isclose(each, round(each)) for each in steps):
            yield f"a rounded “{rule.total}” is their sum only if its parts are rounded alike."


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
            else:
                spelled = [
                    pair for each in rule.allowed for pair in zip(columns, each, strict=True)
                ]
            if math.prod(profile.column(name).distinct + 2 for name in columns) > MOST_COMBINATIONS:
                yield f"its columns have more than {MOST_COMBINATIONS:,} combinations."
    for name in numbers:
        if not isinstance(kernel()[name], NumberColumn):
            yield f"“{name}” holds no numbers."
    for name in columns:
        texts = [text for column, text in spelled if column == name]
        lists = [texts] if isinstance(rule, CombinationsRule) else [[text] for text in texts]
        if any(misspelt(kernel(), name, each) for each in lists):
            yield f"it names a value that “{name}” does not have. Spell it as the file does."


def misspelt(table: Table, name: str, texts: list[str]) -> bool:
    """Whether the column has none of these values, or has one only in other capitals. A list from
    a codebook may well name values that this file happens to lack."""
    if not (named := set(texts) - {""}):
        return False
    levels = set(table[name].factorize()[1])
    alike = {level.strip().casefold() for level in levels}
    return named.isdisjoint(levels) or any(t.strip().casefold() in alike for t in named - levels)
