"""WIDE: a column is drawn one occasion after another, from the person's synthetic past."""

from collections.abc import Iterable

import numpy as np

from ..methods.column import ColumnModel
from ..methods.selection import spaced
from ..plan.variables import MISSING, Frame, Variable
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
# A scale this short, or this seldom left, is drawn level by level to keep its rates of switching.
SHORT_SCALE, MOSTLY_STAYS = 8, 0.5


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
        self._persistence = None
        if remembers:
            self._persistence = Persistence(sheet, self._plan, variable, self._minimum)
            own = sheet.history.own_terms(name)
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
                rows = self._prepare_newcomers(sheet, key, block, new)
                self._newcomers[key] = source.fit(block, variable, rows, rng)

    def _fit_continuing(
        self, key: int, block: Block, variable: Variable, rows: np.ndarray, rng: np.random.Generator
    ) -> None:
        source = self._source
        model: ColumnModel | Carried | None = Carried.fit(self._plan, variable, block.frame, rows)
        if model is None:
            self._remember(source.sheet, block)
            if self._course.clock:
                self._steps[key] = Steps(source, block, variable, rows, rng)
            if not self._course.clock or len(variable.levels) > 1:
                model = source.fit(block, variable, rows, rng, self._plan)
        self._continuing[key] = model

    def draw(self, sheet: Sheet, rng: np.random.Generator) -> None:
        variable, anchors = self._variable, self._anchors(sheet)
        earlier = self._source.earlier(variable)
        for key, block in sheet.occasions.items():
            block.load(earlier)
            new, continuing, repeated = self._parts(sheet, block, anchors)
            if repeated.any():
                same = Frame(block.frame.groups)
                same.put(variable, slice(None), block.frame.states[LAG], block.frame.number(LAG))
                block.hand_back(variable, same, repeated)
            if not self._continuing:
                new, continuing = new | continuing, continuing & False
            if new.any():
                fitted, drawn = _nearest(self._newcomers, key), _copy(block.frame)
                rows = self._prepare_newcomers(sheet, fitted, block, new)
                self._newcomers[fitted].draw(drawn, block.features, rows, rng)
                block.hand_back(variable, drawn, new)
            if continuing.any():
                block.fetch(variable.name, variable.name, block.rows)
                block.hand_back(variable, self._carry_on(sheet, key, continuing, rng), continuing)
            sheet.record(variable, [block])

    def _carry_on(
        self, sheet: Sheet, key: int, rows: np.ndarray, rng: np.random.Generator
    ) -> Frame:
        block, fitted = sheet.occasions[key], _nearest(self._continuing, key)
        model, drawn = self._continuing[fitted], _copy(block.frame)
        if not isinstance(model, Carried):
            self._remember(sheet, block)
        if model:
            model.draw(drawn, block.features, rows, rng)
        else:
            drawn.put(self._variable, rows, np.array(self._variable.open), np.array(np.nan))
        if fitted in self._steps:
            self._steps[fitted].draw(drawn, block, rows, rng)
        elif self._persistence and not isinstance(model, Carried):
            self._persistence.restore(sheet, key, drawn, rows, rng)
        return drawn

    def _anchors(self, sheet: Sheet) -> np.ndarray:
        if self._remembers:
            return self._course.anchors(sheet.layout)
        return np.full(sheet.frame.rows, NONE)

    def _parts(
        self, sheet: Sheet, block: Block, anchors: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The block's newcomers, those who were there before, and those who only repeat a value
        from this wave. It is given their last values as LAG."""
        anchors, wanted = anchors[block.rows], sheet.redrawn(self._variable)[block.rows]
        block.fetch(LAG, self._variable.name, anchors)
        block.frame.states[LAG][anchors == NONE] = MISSING
        if self._course.clock:
            block.frame.numbers[LAG] += self._course.usual_steps(sheet.layout, block.rows, anchors)
        known, repeated = wanted & (anchors != NONE), np.zeros(len(anchors), bool)
        if self._course.once_a_wave:
            repeated = known & (sheet.layout.wave[anchors] == sheet.layout.wave[block.rows])
        return wanted & ~known, known & ~repeated, repeated

    def _remember(self, sheet: Sheet, block: Block) -> None:
        block.features.set_history(sheet.history.matrix(self._terms, block.rows))

    def _prepare_newcomers(
        self, sheet: Sheet, key: int, block: Block, new: np.ndarray
    ) -> np.ndarray:
        """Fill the history slot with what a newcomer can have, and mark the rows of their model."""
        shared = () if self._course.by_wave else OTHER_SERIES
        terms = [t for t in self._terms if t.column != self._variable.name or t.kind in shared]
        rows = new.copy()
        if key in self._in_company:
            rows[spaced(len(rows), COMPANY)] = True
        x, at = np.zeros((len(terms), len(rows)), np.float32), np.flatnonzero(rows)
        x[:, at] = sheet.history.matrix(terms, block.rows[at])
        block.features.set_history(x)
        return rows


def _nearest(models: Iterable[int], key: int) -> int:
    return min(models, key=lambda fitted: abs(fitted - key))


def _copy(frame: Frame) -> Frame:
    return frame.only(frame.states)
