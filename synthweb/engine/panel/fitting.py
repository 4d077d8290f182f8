"""Fitting the usual column model to one block of a panel, with the person's history added."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..methods.column import ColumnModel
from ..methods.margin import Margin
from ..methods.selection import spaced
from ..methods.training import Training
from ..plan.plan import Plan
from ..plan.variables import Frame, Variable
from ..spec import Spec
from .history import (
    EARLIER,
    HISTORY,
    LAG,
    LATER,
    MOST_CANDIDATES,
    MOST_FEATURES_OF_A_COLUMN,
    OTHER_SERIES,
    ROOM,
    SAMPLE,
    Term,
    telling,
)
from .planning import PanelPlan
from .sheet import Block, Sheet


@dataclass(frozen=True)
class Source:
    """What the models learn from: a completed `sheet`, and the same rows as `observed`.

    `weights` turn each group's rows into those of the whole kernel, as in `Training`.
    """

    spec: Spec
    plan: Plan
    panel: PanelPlan
    sheet: Sheet
    observed: Frame
    weights: np.ndarray
    _margins: dict[str, Margin] = field(default_factory=dict)

    def earlier(self, variable: Variable) -> tuple[Variable, ...]:
        return self.plan.variables[: self.plan.sequence.index(variable.name)]

    def predictors(self, variable: Variable) -> list[str]:
        """The earlier columns that the steward lets this one depend on."""
        asked = self.spec.column(variable.name).predictors
        return [name for name in self.plan.before(variable) if asked is None or name in asked]

    def circumstances(self, variable: Variable) -> list[Variable]:
        """The predictors that describe the person, and follow neither from others nor from time."""
        courses, history = self.panel.courses, self.sheet.history
        return [
            self.plan.variable(name)
            for name in self.predictors(variable)
            if name in courses and not courses[name].clock
            if courses[name].fixed or (name in history and courses[name].depth is None)
        ]

    def margin(self, variable: Variable) -> Margin:
        """A number's distribution over all waves."""
        if variable.name not in self._margins:
            numbers, person = self.sheet.frame.numbers[variable.name], self.sheet.layout.person
            known = ~np.isnan(numbers)
            tail = rows_in_a_tail(numbers[known], person[known], self.spec.minimum_size)
            self._margins[variable.name] = Margin(numbers[known], tail, variable.decimals)
        return self._margins[variable.name]

    def fit(
        self,
        block: Block,
        variable: Variable,
        rows: np.ndarray,
        rng: np.random.Generator,
        plan: Plan | None = None,
        frame: Frame | None = None,
    ) -> ColumnModel:
        """From the marked rows, given the earlier columns and the block's history slot."""
        block.load(self.plan.variables)
        name, plan = variable.name, plan or self.plan
        observed = Frame(block.frame.groups, {name: self.observed.states[name][block.rows]})
        spec = with_history(self.spec, name)
        frame, features = frame or block.frame, block.features
        features.judge_on(np.flatnonzero(rows))
        training = Training(spec, plan, frame, observed, features, self.weights, False)
        lag = [LAG] if LAG in plan.sequence else []
        return ColumnModel(
            training, variable, [HISTORY, *lag, *self.plan.before(variable)], rows, rng
        )

    def choose_terms(self, variable: Variable, rows: np.ndarray, own: Sequence[Term]) -> list[Term]:
        """`own`, and the terms of earlier columns and of the path that tell more in these rows.

        One choice serves every wave, so that what is weak in each but clear in all is not lost.
        """
        history = self.sheet.history
        earlier = self.predictors(variable)
        followed = [name for name in earlier if name in history]
        candidates = history.path_terms()
        if own:
            candidates += [t for t in history.terms(variable.name, EARLIER) if t not in own]
        for kind in (*LATER, *EARLIER, OTHER_SERIES[0]):
            candidates += [term for name in followed for term in history.terms(name, [kind])]
        candidates = candidates[:MOST_CANDIDATES]
        sample = self.sheet.part(rows[spaced(len(rows), SAMPLE)])
        sample.load(self.plan.variables)
        sample.features.judge_on(rows[:0])
        now = sample.features.matrix(sample.features.positions(earlier))
        first, links = slice(MOST_FEATURES_OF_A_COLUMN), sample.links
        if variable.name in history:
            y = history.at(variable.name, sample.rows, first)
        else:
            y = sample.features.column(variable.name)[first]
        given = np.vstack([now, history.matrix(own, links)])
        chosen = telling(given, history.matrix(candidates, links), y)
        return [*own[: ROOM - len(chosen)], *(candidates[position] for position in chosen)]


def rows_in_a_tail(numbers: np.ndarray, person: np.ndarray, minimum: int) -> int:
    """How many of the lowest rows, and of the highest, belong to `minimum` different people."""
    rising = person[np.argsort(numbers, kind="stable")]
    firsts = (np.sort(np.unique(side, return_index=True)[1]) for side in (rising, rising[::-1]))
    return max(int(rows[:minimum].max(initial=0)) + 1 for rows in firsts)


def with_history(spec: Spec, name: str) -> Spec:
    """A steward who names a column's predictors does not thereby cut it off from its own past."""
    settings = spec.column(name)
    if settings.predictors is None:
        return spec
    settings = settings.model_copy(update={"predictors": (HISTORY, LAG, *settings.predictors)})
    return spec.model_copy(update={"columns": spec.columns | {name: settings}})
