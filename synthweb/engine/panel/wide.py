"""WIDE: a column is drawn one occasion after another, from the person's synthetic past."""

from collections.abc import Iterable

import numpy as np

from ..methods.column import ColumnModel
from ..methods.selection import spaced
from ..plan.constraints import number_limits
from ..plan.variables import MISSING, Frame, Variable
from .agreement import SHORT_SCALE, Agreement, is_tradable
from .changes import Carried, Steps, with_transitions
from .fitting import Source
from .history import LAG, OTHER_SERIES, Term
from .layout import NONE
from .persistence import Persistence
from .sheet import Block, Sheet

# In multiples of the minimum size, the rows that it takes to fit newcomers a model of their own,
# and those who were there before.
NEWCOMERS, CONTINUING = 5, 2
# Too few newcomers are modelled together with about this many others, without anyone's past.
COMPANY = 500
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
        self._remembers, self._minimum = remembers, source.spec.minimum_size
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

        self._newcomers: dict[int, ColumnModel] = {}
        self._in_company: set[int] = set()
        self._continuing: dict[int, ColumnModel | Carried | None] = {}
        self._steps: dict[int, Steps] = {}
        for key, block in sheet.occasions.items():
            new, continuing, _ = self._parts(sheet, block, anchors)
            if continuing.sum() >= CONTINUING * self._minimum:
                self._fit_continuing(key, block, variable, continuing, rng)
            if new.sum() < NEWCOMERS * self._minimum:
                self._in_company.add(key)
            if new.any() or not self._newcomers:
                part = self._with_newcomers(sheet, key, new, key in self._in_company)
                self._newcomers[key] = source.fit(part, variable, _everyone(part), rng)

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
        if self._agreement:
            self._agreement.start_file()
        for key, block in sheet.occasions.items():
            block.load(self._source.earlier(variable))
            new, continuing, repeated = self._parts(sheet, block, anchors)
            if not self._continuing:
                new, continuing = new | continuing, continuing & False
            block.fetch(variable.name, variable.name, block.rows)
            drawn = block.copy()
            if repeated.any():
                _put(drawn, variable, repeated, drawn, LAG, repeated)
            if new.any():
                self._begin(sheet, key, drawn, new, rng)
            if continuing.any():
                self._carry_on(sheet, key, drawn, continuing, rng)
            # Values that were drawn as changes stay, and a few others must not make up for them.
            tradable = new if self._by_changes(key) else new | continuing
            if tradable.sum() > (new | continuing | repeated).sum() / 2:
                self._restore(sheet, key, drawn, tradable, continuing, rng)
            block.hand_back(variable, drawn, new | continuing | repeated)
            sheet.record(variable, [block])

    def _begin(
        self, sheet: Sheet, key: int, drawn: Frame, new: np.ndarray, rng: np.random.Generator
    ) -> None:
        fitted = _nearest(self._newcomers, key)
        part = self._with_newcomers(sheet, key, new, fitted in self._in_company)
        part.load(self._source.earlier(self._variable))
        theirs = part.copy()
        self._newcomers[fitted].draw(theirs, part.features, _everyone(part), rng)
        places = np.searchsorted(part.rows, sheet.occasions[key].rows[new])
        _put(drawn, self._variable, new, theirs, self._variable.name, places)

    def _carry_on(
        self, sheet: Sheet, key: int, drawn: Frame, rows: np.ndarray, rng: np.random.Generator
    ) -> None:
        block, fitted = sheet.occasions[key], _nearest(self._continuing, key)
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
        fitted = _nearest(self._continuing, key) if self._continuing else key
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

    def _parts(
        self, sheet: Sheet, block: Block, anchors: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The block's newcomers, those who were there before, and those who only repeat a value
        from this wave. It is given their last values as LAG."""
        anchors, wanted = anchors.take(block.rows), sheet.redrawn(self._variable).take(block.rows)
        block.fetch(LAG, self._variable.name, anchors)
        np.putmask(block.frame.states[LAG], anchors == NONE, MISSING)
        if self._course.clock:
            block.frame.numbers[LAG] += self._course.usual_steps(sheet.layout, block.rows, anchors)
        known, repeated = wanted & (anchors != NONE), np.zeros(len(anchors), bool)
        if self._course.once_a_wave:
            repeated = known & (sheet.layout.wave.take(anchors) == sheet.layout.wave[block.rows[0]])
        return wanted & ~known, known & ~repeated, repeated

    def _with_newcomers(self, sheet: Sheet, key: int, new: np.ndarray, in_company: bool) -> Block:
        """The rows of the newcomers' model, with such history as a newcomer can have."""
        if in_company:
            new = new.copy()
            new[spaced(len(new), COMPANY)] = True
        shared = () if self._course.by_wave else OTHER_SERIES
        terms = [t for t in self._terms if t.column != self._variable.name or t.kind in shared]
        part = sheet.part(key, new)
        sheet.remember(terms, part)
        return part


def _nearest(models: Iterable[int], key: int) -> int:
    return min(models, key=lambda fitted: abs(fitted - key))


def _everyone(block: Block) -> np.ndarray:
    return np.ones(len(block.rows), bool)


def _put(
    drawn: Frame, variable: Variable, rows: np.ndarray, source: Frame, name: str, at: np.ndarray
) -> None:
    drawn.put(variable, rows, source.states[name][at], source.number(name)[at])
