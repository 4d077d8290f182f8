"""Numbers computed from others: copies, sums, means, powers, ratios and group means."""

from fractions import Fraction

import numpy as np

from ...methods.selection import spaced
from ...table import NumberColumn
from ..constraints import Formula, Term
from ..draft import Draft
from ..encoding import encode
from ..summary import Finding
from ..variables import Frame, Variable
from . import holds

SAMPLE = 1_000
FEWEST_ROWS = 30
MOST_TERMS = 12
MOST_SHARE_LEVELS = 12
# A formula must leave at most this much of a standard deviation to rounding.
COARSEST_ROUNDING = 0.05
# The fit does without this share of the rows, those that it suits least.
SET_ASIDE = 0.04


def find_formulas(draft: Draft) -> None:
    search = _Search(draft)
    # Of a = b + c and c = a - b, the sum is the one that cannot give a negative amount.
    for differences in (False, True):
        for name in reversed(search.doubtful if differences else list(search.amounts)):
            if name not in draft.kept and not draft.variables[name].sources:
                search.try_column(name, differences)


def adopt(draft: Draft, formula: Formula) -> None:
    name = formula.column
    draft.events = [event for event in draft.events if event.column != name]
    encode(draft, name, as_levels=False)
    sources = tuple(dict.fromkeys(term.column for term in formula.terms if term.column))
    draft.update(name, sources=sources)
    draft.add(formula)


class _Search:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.doubtful: list[str] = []
        self.amounts = {
            name: column.values
            for name, variable in draft.variables.items()
            if variable.is_amount and isinstance(column := draft.table[name], NumberColumn)
        }
        # Pooling moves rare numbers, which would look like breaches.
        self.frame = Frame(draft.frame.groups, dict(draft.frame.states), self.amounts)
        self.sample = spaced(self.frame.rows, 5 * SAMPLE)
        self._values: dict[Term, np.ndarray] = {}

    def try_column(self, name: str, differences: bool) -> None:
        variable, y = self.draft.variables[name], self.amounts[name]
        positive = np.nanmin(y) > 0
        for logged, logged_terms in [(False, False), (True, True), (False, True), (True, False)]:
            if logged and (not positive or variable.open < 0):
                continue
            terms = self._candidates(variable, logged_terms)
            formula = self._fit(
                variable, logged, terms, MOST_TERMS if logged == logged_terms else 1
            )
            if formula is None:
                continue
            signs = [term.coefficient < 0 for term in formula.terms]
            if not (logged or differences) and len(signs) > 1 and any(signs):
                self.doubtful.insert(0, name)
            else:
                adopt(self.draft, formula)
            return

    def _candidates(self, variable: Variable, logged: bool) -> list[Term]:
        variables = self.draft.variables
        others = [
            v for v in variables.values() if v is not variable and not self._needs(v, variable)
        ]
        amounts = [v for v in others if v.name in self.amounts]
        if logged:
            return [Term(column=v.name, logged=True) for v in amounts if v.open >= 0]
        terms = [Term(column=v.name) for v in amounts]
        if variable.depth is None:
            depths = range(len(self.frame.groups.parents))
            varying = [v for v in amounts if v.depth is None and not v.sources]
            return terms + [Term(column=v.name, depth=depth) for v in varying for depth in depths]
        terms.append(Term(column=None, depth=variable.depth))
        for other in (v for v in others if v.depth is None):
            if other.name in self.amounts:
                terms.append(Term(column=other.name, depth=variable.depth))
            elif len(other.levels) <= MOST_SHARE_LEVELS:
                positions = range(len(other.levels))
                terms += [Term(column=other.name, depth=variable.depth, level=k) for k in positions]
        return terms

    def _needs(self, variable: Variable, source: Variable) -> bool:
        return any(
            name == source.name or self._needs(self.draft.variables[name], source)
            for name in variable.sources
        )

    def _fit(
        self, variable: Variable, logged: bool, terms: list[Term], most: int
    ) -> Formula | None:
        if not terms:
            return None
        y = self.amounts[variable.name][self.sample]
        rows = np.flatnonzero(~np.isnan(y))
        rows = rows[spaced(len(rows), SAMPLE)]
        if len(rows) < FEWEST_ROWS:
            return None
        for term in terms:
            if term not in self._values:
                self._values[term] = term.values(self.frame)[self.sample]
        x = np.array([self._values[term][rows] for term in terms])
        usable, complete = _complete_block(x)
        x, y = x[usable][:, complete], y[rows][complete]
        if variable.depth is not None:
            # Few groups can be fitted exactly by chance.
            most = min(most, (len(np.unique(y)) - 3) // 4)
        fit = _exact_fit(x, np.log(y) if logged else y, most)
        if fit is None:
            return None
        chosen, coefficients = fit
        # A short scale that follows one other column is a recode or a cut, made of levels.
        if variable.open < 0 and variable.depth is None and len(chosen) == 1:
            return None
        y = np.log(y) if logged else y
        best = y - coefficients @ x[chosen]
        # Plain numbers are tried first, but only if they fit about as well as any.
        slack = 3 * np.quantile(np.abs(best - np.median(best)), 0.9) + 1e-9 * y.std()
        for candidate in (np.array([_simple(c) for c in coefficients]), coefficients):
            left = y - candidate @ x[chosen]
            offset = float(np.median(left))
            weighted = tuple(
                terms[usable[position]].model_copy(update={"coefficient": float(coefficient)})
                for position, coefficient in zip(chosen, candidate, strict=True)
            )
            for intercept in (0.0, _simple(offset), offset):
                if np.median(np.abs(left - intercept)) > slack:
                    continue
                whole = (
                    weighted if logged else self._completed(variable, intercept, weighted, terms)
                )
                if formula := self._checked(variable, logged, intercept, whole):
                    return formula
        return None

    def _completed(
        self, variable: Variable, intercept: float, terms: tuple[Term, ...], candidates: list[Term]
    ) -> tuple[Term, ...]:
        """With any part that is nearly always zero, such as a rare dummy or a bonus. The fit sets
        the few people who have it aside as errors."""
        y = self.amounts[variable.name]
        left = y - intercept - sum(term.coefficient * term.values(self.frame) for term in terms)
        tolerance, used = _tolerance(variable, y), {term.column for term in terms}
        for term in candidates:
            if term.logged or term.depth is not None or term.column in used:
                continue
            values = term.values(self.frame)
            rows = np.flatnonzero((values != 0) & ~np.isnan(values + left))
            if not self.draft.minimum <= len(rows) <= 2 * SET_ASIDE * len(values):
                continue
            coefficient = _simple(float(np.median(left[rows] / values[rows])))
            before, after = np.abs(left[rows]), np.abs(left[rows] - coefficient * values[rows])
            if np.mean((before > tolerance) & (after <= tolerance)) > 0.5:
                terms += (term.model_copy(update={"coefficient": coefficient}),)
                left[rows] -= coefficient * values[rows]
        return terms

    def _checked(
        self, variable: Variable, logged: bool, intercept: float, terms: tuple[Term, ...]
    ) -> Formula | None:
        y = self.amounts[variable.name]
        deviation = float(np.nanstd(y))
        tolerance = _tolerance(variable, y)
        columns = (variable.name, *dict.fromkeys(term.column for term in terms if term.column))
        text = _describe(self.draft, variable.name, logged, intercept, terms)
        formula = Formula(
            column=variable.name,
            logged=logged,
            intercept=intercept,
            terms=terms,
            tolerance=tolerance,
            finding=Finding(kind="formula", columns=columns, text=text),
        )
        result = formula.result(self.frame)
        errors = np.abs(y - result)
        errors = errors[~np.isnan(errors)]
        # A plain group mean needs no such proof, and rounding or blanks may blur it.
        plain_mean = len(terms) == 1 and terms[0].depth is not None and intercept == 0
        if plain_mean and terms[0].coefficient in (1, 100):
            tolerance = max(tolerance, 0.3 * deviation)
        elif tolerance > COARSEST_ROUNDING * deviation:
            tolerance = 1e-6 * deviation
        informative = len(errors) - np.unique(y[~np.isnan(y - result)], return_counts=True)[1].max(
            initial=0
        )
        if not holds((errors > tolerance).sum(), informative, len(errors)):
            return None
        total = np.isnan(y[~np.isnan(result)]).mean() < 0.2
        return formula.model_copy(update={"total": bool(total)})


def _tolerance(variable: Variable, values: np.ndarray) -> float:
    return max(0.51 * variable.unit, 0.01 * float(np.nanstd(values)))


def _complete_block(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The candidates that are known wherever the target is, nearly, and the rows they all share."""
    known = ~np.isnan(x)
    order = np.argsort(-known.sum(axis=1), kind="stable")
    shared = np.logical_and.accumulate(known[order], axis=0)
    enough = shared.sum(axis=1) >= max(FEWEST_ROWS, 0.2 * x.shape[1])
    count = int((enough & (known[order].mean(axis=1) >= 0.8)).sum())
    return np.sort(order[:count]), shared[max(count - 1, 0)]


def _exact_fit(x: np.ndarray, y: np.ndarray, most: int) -> tuple[list[int], np.ndarray] | None:
    """The few rows of `x` that reproduce `y` in all but a few places, and their coefficients."""
    if not len(x) or not y.std() > 0:
        return None
    chosen = _forward(x, y, most)
    rows = np.arange(len(y))
    for _ in range(2):
        if not chosen:
            return None
        errors = np.abs(y - _regress(x[chosen], y, rows)[1])
        if np.median(errors) > 0.2 * y.std():
            return None
        rows = np.flatnonzero(errors <= np.quantile(errors, 1 - SET_ASIDE))
        chosen = _forward(x[:, rows], y[rows], most)
    if not chosen:
        return None
    coefficients = _regress(x[chosen], y, rows)[0]
    matters = np.abs(coefficients) * x[chosen].std(axis=1) > 0.02 * y.std()
    chosen = [position for position, keep in zip(chosen, matters, strict=True) if keep]
    if not chosen:
        return None
    coefficients, fitted = _regress(x[chosen], y, rows)
    return (chosen, coefficients) if (y - fitted)[rows].std() < 0.2 * y.std() else None


def _forward(x: np.ndarray, y: np.ndarray, most: int) -> list[int]:
    """Add terms for as long as each explains a good part of what is left."""
    x, left = x - x.mean(axis=1, keepdims=True), y - y.mean()
    lengths, total = np.einsum("ij,ij->i", x, x), left @ left
    floor = 1e-9 * lengths + 1e-300
    chosen: list[int] = []
    while len(chosen) < most and left @ left > 1e-12 * total:
        gain = np.where(lengths > floor, (x @ left) ** 2 / np.maximum(lengths, floor), 0)
        best = int(np.argmax(gain >= gain.max() * (1 - 1e-9)))
        if gain[best] <= 0.05 * (left @ left):
            break
        chosen.append(best)
        direction = x[best] / np.sqrt(lengths[best])
        overlap = x @ direction
        x, left = x - np.outer(overlap, direction), left - (left @ direction) * direction
        lengths = lengths - overlap**2
    return sorted(chosen)


def _regress(x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centred = x.T - x[:, rows].mean(axis=1)
    coefficients = np.linalg.lstsq(centred[rows], y[rows] - y[rows].mean())[0]
    return coefficients, centred @ coefficients + y[rows].mean()


def _simple(number: float) -> float:
    """The whole number or plain fraction that a coefficient nearly is."""
    for largest_denominator in (1, 12):
        fraction = float(Fraction(number).limit_denominator(largest_denominator))
        if abs(fraction - number) <= 0.02 * abs(number):
            return 100.0 if abs(number - 100) <= 2 else fraction
    return number


def _describe(
    draft: Draft, name: str, logged: bool, intercept: float, terms: tuple[Term, ...]
) -> str:
    def spell(term: Term) -> str:
        if term.column is None:
            return "the group's size"
        if term.level is not None:
            level = draft.variables[term.column].levels[term.level].text
            return f"the group's share of {term.column} “{level}”"
        if term.depth is not None:
            return f"the group's mean {term.column}"
        return f"log {term.column}" if term.logged else term.column

    parts = [
        spell(term) if term.coefficient == 1 else f"{term.coefficient:.6g} * {spell(term)}"
        for term in terms
    ]
    right = " + ".join([*parts, *([f"{intercept:.6g}"] if intercept else [])])
    right = right.replace("+ -1 * ", "- ").replace("+ -", "- ")
    return f"{'log ' if logged else ''}{name} = {right}."
