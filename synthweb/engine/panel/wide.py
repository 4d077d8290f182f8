"""WIDE: a column is drawn one occasion after another, from the person's synthetic past."""

import numpy as np

from ..methods.column import ColumnModel
from ..plan.constraints import number_limits
from ..plan.variables import MISSING, Frame, Variable
from .agreement import SHORT_SCALE, Agreement, is_tradable
from .changes import Carried, Steps, with_transitions
from .fitting import Source
from .history import LAG, Term
from .layout import NONE
from .newcomers import Newcomers, nearest
from .persistence import Persistence
from .sheet import Block, Sheet

# In multiples of the minimum size, the rows that it takes to fit a model with the past.
CONTINUING = 2
# A short scale, or one this seldom left, is drawn level by level to keep its rates of switching.
MOSTLY_STAYS = 0.5


class WaveByWave:
    """Newcomers and people who were there before have separate models on each occasion, as the
    past both narrows a value's spread and takes over from the other predictors."""

    def __init__(
        self,
        source: Source,
        variable: Variable,
        rng: np.random.Generator,
        *,
        remembers: bool = True,
    ) -> None:
        sheet, name = source.sheet, variable.name
        self._source, self._variable, self._course = source, variable, source.panel.courses[name]
        self._remembers = remembers
        anchors, states = self._anchors(sheet), sheet.frame.states[name]
        self._plan = with_transitions(source, variable, anchors)
        stays = np.count_nonzero((states == states[anchors]) & (anchors != NONE))
        sticky = stays > MOSTLY_STAYS * np.count_nonzero(anchors != NONE)
        if variable.open < 0 and (sticky or len(variable.levels) <= SHORT_SCALE):
            variable = variable.changed(is_code=True)
        self._terms: list[Term] = []
        self._agreement = self._persistence = None
        if remembers:
            if is_tradable(variable):
                self._agreement = Agreement(source, self._plan, variable)
            if variable.open >= 0 and not self._course.clock:
                self._persistence = Persistence(source, variable)
            own = sheet.history.own_terms(name, self._course.by_wave)
            self._terms = source.choose_terms(variable, np.arange(sheet.frame.rows), own)

        new, continuing, _ = self._parts(sheet, anchors)
        self._newcomers = Newcomers(source, variable, self._terms, new, rng)
        self._continuing: dict[int, ColumnModel | Carried | None] = {}
        self._steps: dict[int, Steps] = {}
        for key, block in sheet.occasions.items():
            rows = continuing.take(block.rows)
            if np.count_nonzero(rows) >= CONTINUING * source.spec.minimum_size:
                block.load(source.plan.variables)
                self._fetch_last(sheet, block, anchors)
                self._fit_continuing(key, block, variable, rows, rng)

    def _fit_continuing(
        self, key: int, block: Block, variable: Variable, rows: np.ndarray, rng: np.random.Generator
    ) -> None:
        source = self._source
        model: ColumnModel | Carried | None = Carried.fit(self._plan, variable, block.frame, rows)
        if model is None:
            source.sheet.remember(self._terms, block)
            if self._course.clock:
                self._steps[key] = Steps(source, block, variable, rows, rng)
            if not self._course.clock or len(variable.levels) > 1:
                model = source.fit(block, variable, rows, rng, self._plan)
        self._continuing[key] = model

    def draw(self, sheet: Sheet, rng: np.random.Generator) -> None:
        variable, anchors = self._variable, self._anchors(sheet)
        parts = self._parts(sheet, anchors)
        if not self._continuing:
            parts = parts[0] | parts[1], np.zeros_like(parts[1]), parts[2]
        cohorts = self._newcomers.cohorts(sheet, parts[0])
        if self._agreement:
            self._agreement.start_file()
        for key, block in sheet.occasions.items():
            if key in cohorts:
                self._newcomers.draw(sheet, key, cohorts[key], rng)
            new, continuing, repeated = (marked.take(block.rows) for marked in parts)
            block.load(self._source.earlier(variable))
            block.fetch(variable.name, variable.name, block.rows)
            self._fetch_last(sheet, block, anchors)
            drawn, wanted = block.copy(), new | continuing | repeated
            if repeated.any():
                drawn.put(
                    variable, repeated, drawn.states[LAG][repeated], drawn.number(LAG)[repeated]
                )
            if continuing.any():
                self._carry_on(sheet, key, drawn, continuing, rng)
            # Values that were drawn as changes stay, and a few others must not make up for them.
            free = new if self._by_changes(key) else new | continuing
            if np.count_nonzero(free) > np.count_nonzero(wanted) / 2:
                self._restore(sheet, key, drawn, free, continuing, rng)
            block.hand_back(variable, drawn, wanted)
            sheet.record(variable, [block])

    def _carry_on(
        self, sheet: Sheet, key: int, drawn: Frame, rows: np.ndarray, rng: np.random.Generator
    ) -> None:
        block, fitted = sheet.occasions[key], nearest(self._continuing, key)
        model = self._continuing[fitted]
        if not isinstance(model, Carried):
            sheet.remember(self._terms, block)
        if model:
            model.draw(drawn, block.features, rows, rng)
        else:
            drawn.put(self._variable, rows, np.array(self._variable.open), np.array(np.nan))
        if fitted in self._steps:
            self._steps[fitted].draw(drawn, block, rows, rng)

    def _by_changes(self, key: int) -> bool:
        fitted = nearest(self._continuing, key) if self._continuing else key
        return fitted in self._steps or isinstance(self._continuing.get(fitted), Carried)

    def _restore(
        self,
        sheet: Sheet,
        key: int,
        drawn: Frame,
        free: np.ndarray,
        continuing: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        variable = self._variable
        limits = variable.open >= 0 and number_limits(self._plan.constraints, drawn, variable)
        # Another person's number could break this one's limits.
        if limits and any((limit != limit[0]).any() for limit in limits):
            return
        if self._agreement:
            self._agreement.restore(sheet, key, drawn, free, rng)
        if self._persistence:
            self._persistence.restore(
                sheet, key, drawn, free & continuing if continuing.any() else free
            )

    def _anchors(self, sheet: Sheet) -> np.ndarray:
        if self._remembers:
            return self._course.anchors(sheet.layout)
        return np.full(sheet.frame.rows, NONE)

    def _parts(self, sheet: Sheet, anchors: np.ndarray) -> tuple[np.ndarray, ...]:
        """The rows of newcomers, of those who were there before, and that only repeat a value from
        the same wave."""
        wanted, wave = sheet.redrawn(self._variable), sheet.layout.wave
        known, repeated = wanted & (anchors != NONE), np.zeros(len(anchors), bool)
        if self._course.once_a_wave:
            repeated = known & (wave.take(anchors) == wave)
        return wanted & ~known, known & ~repeated, repeated

    def _fetch_last(self, sheet: Sheet, block: Block, anchors: np.ndarray) -> None:
        """Give the block each person's last value as LAG, moved on by the usual step."""
        anchors = anchors.take(block.rows)
        block.fetch(LAG, self._variable.name, anchors)
        np.putmask(block.frame.states[LAG], anchors == NONE, MISSING)
        if self._course.clock:
            block.frame.numbers[LAG] += self._course.usual_steps(sheet.layout, block.rows, anchors)
