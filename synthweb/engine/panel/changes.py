"""Drawing a value as a change from the person's last one, which a block holds as LAG."""

import numpy as np

from ..methods.allowed import Allowed
from ..plan.constraints import Key, Restriction, allowed_levels, number_limits
from ..plan.draft import Draft, crosstab
from ..plan.encoding import encode
from ..plan.plan import Plan
from ..plan.summary import Finding
from ..plan.variables import MISSING, Frame, Variable
from ..table import NumberColumn, Table
from .courses import STEP_DIGITS
from .fitting import Source
from .history import LAG
from .layout import NONE
from .sheet import Block

# With fewer changes than both of these, there is nothing to model but their rate.
FEWEST_CHANGES, SMALLEST_RATE = 50, 0.02


def with_transitions(source: Source, variable: Variable, anchors: np.ndarray) -> Plan:
    """The plan, with the column's last value as one more, and no change that nobody makes."""
    lag, plan = variable.changed(name=LAG), source.plan
    states = source.observed.states[variable.name]
    before = np.where(anchors == NONE, MISSING, states[anchors])
    counts = crosstab(before, states, (len(variable.levels),) * 2)
    possible = (counts > 0) | (counts.sum(axis=1, keepdims=True) < source.spec.minimum_size)
    finding = Finding(kind="transition", columns=(LAG, variable.name), text="")
    rule = Restriction.of([Key.of(lag), Key.of(variable)], possible, finding)
    constraints = plan.constraints if possible.all() else (*plan.constraints, rule)
    return plan.changed(variables=(lag, *plan.variables), constraints=constraints)


class Carried:
    """A level that hardly anyone changes, drawn from the rates of change alone."""

    def __init__(self, plan: Plan, variable: Variable, counts: np.ndarray) -> None:
        self._constraints, self._variable = plan.constraints, variable
        # The margin serves where a rule forbids every change that was seen.
        self._weights = counts + 1e-3 * np.eye(len(counts)) + 1e-9 * (counts.sum(axis=0) + 1)

    @classmethod
    def fit(
        cls, plan: Plan, variable: Variable, frame: Frame, rows: np.ndarray
    ) -> "Carried | None":
        if variable.open >= 0:
            return None
        before, states = frame.states[LAG], frame.states[variable.name]
        allowed = allowed_levels(plan.constraints, frame.only(plan.before(variable)), variable)
        free = rows & allowed.permits(before) & (allowed.patterns.sum(axis=1) > 1)[allowed.index]
        counts = crosstab(before[free], states[free], (len(variable.levels),) * 2)
        changes = counts.sum() - counts.trace()
        forced_out = np.count_nonzero(rows & ~allowed.permits(before))
        if changes + forced_out < min(FEWEST_CHANGES, SMALLEST_RATE * rows.sum()):
            return cls(plan, variable, counts)
        return None

    def draw(self, known: Frame, _: object, rows: np.ndarray, rng: np.random.Generator) -> None:
        variable, levels = self._variable, len(self._weights)
        allowed = allowed_levels(self._constraints, known, variable).take(rows)
        situations = allowed.narrowed(
            Allowed(np.ones((levels, levels), bool), known.states[LAG][rows])
        )
        before = np.zeros(len(situations.patterns), np.intp)
        before[situations.index] = known.states[LAG][rows]
        states = situations.draw(self._weights[before], rng).astype(np.int32)
        known.put(variable, rows, states, variable.numbers[states])


class Steps:
    """A number that is last wave's plus the usual step, plus a departure that is mostly zero."""

    def __init__(
        self,
        source: Source,
        block: Block,
        variable: Variable,
        rows: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        """LAG holds the number that the usual step would give."""
        name, frame = variable.name, block.frame
        self._variable, self._constraints = variable, source.plan.constraints
        rows = rows & self._both_open(frame)
        numbers = frame.number(name)
        departures = np.where(rows, (numbers - frame.number(LAG)).round(STEP_DIGITS), np.nan)
        column = NumberColumn(name=name, values=departures, decimals=variable.decimals)
        draft = Draft(source.spec, Table([column]), Frame(frame.groups), frozenset())
        encode(draft, name)
        self._departure = draft.variables[name]
        plan = source.plan.changed(constraints=())
        self._model = source.fit(block, self._departure, rows, rng, plan, draft.frame)
        self._margin = source.margin(variable)

    def draw(self, known: Frame, block: Block, rows: np.ndarray, rng: np.random.Generator) -> None:
        """Replace the numbers among `rows`, whose levels are drawn already."""
        variable, drawn = self._variable, Frame(known.groups)
        rows = rows & self._both_open(known)
        self._model.draw(drawn, block.features, rows, rng)
        usual = known.numbers[LAG]
        # A departure may not carry a number out of the column's range, or further out of it.
        low, high = np.fmin(self._margin.low, usual), np.fmax(self._margin.high, usual)
        numbers = np.clip(usual + np.nan_to_num(drawn.number(variable.name)), low, high)
        if limits := number_limits(self._constraints, known, variable):
            numbers = np.clip(numbers, *limits)
        known.put(variable, rows, np.array(variable.open), variable.rounded(numbers[rows]))

    def _both_open(self, frame: Frame) -> np.ndarray:
        level = self._variable.open
        return (frame.states[LAG] == level) & (frame.states[self._variable.name] == level)
