"""The steward's own rules, as constraints."""

import numpy as np

from ...spec.rules import BoundsRule, CombinationsRule, InequalityRule, SkipRule, SumRule
from ...table import NumberColumn
from ..constraints import Formula, Key, Order, Range, Restriction, Term, just_above
from ..draft import Draft
from ..summary import Finding
from ..variables import BLANK_LEVEL, MISSING
from .formulas import adopt


def declare_sums(draft: Draft) -> None:
    """Before any formula is looked for, so that the steward says which column is the total."""
    for rule in draft.spec.rules:
        if isinstance(rule, SumRule):
            text = f"{rule.total} = {' + '.join(rule.parts)}."
            formula = Formula(
                column=rule.total,
                terms=tuple(Term(column=part) for part in rule.parts),
                tolerance=max(0.51 * draft.variables[rule.total].unit, 1e-9),
                finding=_finding("sum", (rule.total, *rule.parts), text),
            )
            if rule.total in draft.kept:
                draft.add(formula)
            else:
                adopt(draft, formula)


def declare_blanks(draft: Draft) -> None:
    """Before skips are looked for, so that these blanks are never imputed."""
    for rule in draft.spec.rules:
        if isinstance(rule, SkipRule) and not rule.value:
            key, shut = _condition(draft, rule)
            rows = np.append(shut, False)[key.codes(draft.frame)]
            draft.label(rule.column, rows & draft.blanks(rule.column), BLANK_LEVEL)
            if not rule.is_in or "" not in rule.is_in:
                continue
            draft.label(rule.when, draft.blanks(rule.when), BLANK_LEVEL)
            draft.label(
                rule.column, draft.table[rule.when].blank & draft.blanks(rule.column), BLANK_LEVEL
            )


def declare_rules(draft: Draft) -> None:
    for rule in draft.spec.rules:
        match rule:
            case SkipRule():
                draft.add(_skip(draft, rule))
                draft.after.append((rule.when, rule.column))
            case CombinationsRule():
                draft.add(_combinations(draft, rule))
            case BoundsRule(column=column, min=low, max=high):
                ends = [
                    f"{word} {end:g}"
                    for word, end in (("least", low), ("most", high))
                    if end is not None
                ]
                finding = _finding("bounds", (column,), f"{column} is at {' and at '.join(ends)}.")
                draft.add(Range(column=column, low=low, high=high, finding=finding))
            case InequalityRule(smaller=smaller, larger=larger, strict=strict):
                unit = min(draft.variables[name].unit for name in (smaller, larger))
                text = f"{smaller} is {'below' if strict else 'at most'} {larger}."
                finding = _finding("inequality", (smaller, larger), text)
                gap = max(unit, 1e-6) if strict else 0
                draft.add(Order(smaller=smaller, larger=larger, gap=gap, finding=finding))


def _finding(kind: str, columns: tuple[str, ...], text: str) -> Finding:
    return Finding(kind=kind, columns=columns, text=text, declared=True)


class _Spellings:
    """A key for one column that can tell the given spellings apart."""

    def __init__(
        self, draft: Draft, name: str, texts: set[str], cuts: tuple[float, ...] = ()
    ) -> None:
        variable, column = draft.variables[name], draft.table[name]
        codes, levels = column.factorize()
        # A level that was pooled stands for its pool.
        examples = {text: np.argmax(codes == k) for k, text in enumerate(levels) if text in texts}
        states = {text: int(draft.frame.states[name][row]) for text, row in examples.items()}
        if BLANK_LEVEL in variable.levels:
            states[""] = variable.levels.index(BLANK_LEVEL)
        numbers = {}
        if isinstance(column, NumberColumn) and (cuts or variable.open >= 0):
            values = draft.frame.number(name)
            numbers = {
                t: float(values[row]) for t, row in examples.items() if np.isfinite(values[row])
            }
        self.key = Key.of(variable, [*cuts, *numbers.values(), *map(just_above, numbers.values())])
        self.codes = {text: state for text, state in states.items() if state != MISSING}
        self.codes |= {
            text: int(self.key.bins(np.array(number))) for text, number in numbers.items()
        }

    def marks(self, texts: tuple[str, ...]) -> np.ndarray:
        return np.isin(np.arange(self.key.size), [self.codes[t] for t in texts if t in self.codes])


def _condition(draft: Draft, rule: SkipRule) -> tuple[Key, np.ndarray]:
    start = None if rule.above is None else just_above(rule.above)
    cuts = tuple(cut for cut in (rule.below, start) if cut is not None)
    spellings = _Spellings(draft, rule.when, set(rule.is_in), cuts)
    key, shut = spellings.key, spellings.marks(rule.is_in)
    bin_starts = np.array([-np.inf, *key.cuts])
    if rule.below is not None:
        shut[key.levels :] |= bin_starts < rule.below
    if start is not None:
        shut[key.levels :] |= bin_starts >= start
    return key, shut


def _skip(draft: Draft, rule: SkipRule) -> Restriction:
    key, shut = _condition(draft, rule)
    result = _Spellings(draft, rule.column, {rule.value})
    parts = [f"“{text}”" if text else "blank" for text in rule.is_in]
    parts += [
        f"{word} {end:g}"
        for word, end in (("below", rule.below), ("above", rule.above))
        if end is not None
    ]
    value = f"“{rule.value}”" if rule.value else "blank"
    text = f"{rule.column} is {value} where {rule.when} is {' or '.join(parts)}."
    table = ~shut[:, None] | result.marks((rule.value,))
    return Restriction.of(
        [key, result.key], table, _finding("skip", (rule.when, rule.column), text)
    )


def _combinations(draft: Draft, rule: CombinationsRule) -> Restriction:
    spellings = [
        _Spellings(draft, name, {combination[position] for combination in rule.allowed})
        for position, name in enumerate(rule.columns)
    ]
    keys = [each.key for each in spellings]
    table = np.zeros([key.size for key in keys], bool)
    if rule.allowed:
        for combination in rule.allowed:
            marks = [each.marks((text,)) for each, text in zip(spellings, combination, strict=True)]
            table[np.ix_(*marks)] = True
    else:
        codes = np.array([key.codes(draft.frame) for key in keys])
        table[tuple(codes[:, (codes != MISSING).all(axis=0)])] = True
    origin = "listed" if rule.allowed else "found in the data"
    text = f"{', '.join(rule.columns)} take only the combinations {origin}."
    return Restriction.of(keys, table, _finding("combinations", rule.columns, text))
