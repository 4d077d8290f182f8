"""Each column's synthesiser, chosen by how the column behaves over time."""

from typing import Protocol

import numpy as np

from ..plan.variables import Frame, Variable
from ..spec import MethodName
from ..spec.panel import Synthesiser
from .classical import Classical
from .fitting import Source
from .history import Term
from .sheet import Block, Sheet
from .wide import WaveByWave


class PanelColumn(Protocol):
    def draw(self, sheet: Sheet, rng: np.random.Generator) -> None:
        """Fill the column in `sheet`, which holds the earlier ones."""


def is_followed(variable: Variable, source: Source, derived: bool) -> bool:
    """Whether a column's values in a person's other rows say anything that this row does not."""
    course = source.panel.courses.get(variable.name)
    varies = len(variable.levels) > 1 or variable.open >= 0
    if course is None or derived or variable.depth is not None or not varies:
        return False
    return not (course.fixed and _in_every_row(source, variable))


def fit_column(source: Source, variable: Variable, rng: np.random.Generator) -> PanelColumn:
    spec, course = source.spec, source.panel.courses[variable.name]
    if len(variable.levels) == 1 and variable.open < 0:
        return _Constant(variable)
    if variable.name not in source.sheet.history:
        return (_Once if course.fixed else _AllRows)(source, variable, rng)
    if course.depth is not None:
        return _GroupWaves(source, variable.changed(depth=course.depth), rng)
    if course.fixed:
        return _FixedWhereGiven(source, variable, rng)
    synthesiser = spec.panel.synthesiser
    remembers = synthesiser is not Synthesiser.IGN or bool(course.clock)
    parametric = (spec.column(variable.name).method or spec.method) is MethodName.PARAMETRIC
    linear = synthesiser is not Synthesiser.WIDE or parametric
    if not linear or variable.open < 0 or course.clock or variable.redrawn is not None:
        return WaveByWave(source, variable, rng, remembers=remembers)
    levels = None
    if len(variable.levels) > 1:
        levels = WaveByWave(source, variable, rng, remembers=remembers).draw
    return Classical(source, variable, levels)


def _in_every_row(source: Source, variable: Variable) -> bool:
    states = source.sheet.frame.states[variable.name]
    return bool((states == states[source.sheet.layout.paths.first]).all())


class _Constant:
    def __init__(self, variable: Variable) -> None:
        self._variable = variable

    def draw(self, sheet: Sheet, rng: np.random.Generator) -> None:
        sheet.frame.put(self._variable, slice(None), np.array(0), self._variable.numbers[0])


class _OnBlock:
    def __init__(
        self,
        source: Source,
        block: Block,
        variable: Variable,
        terms: list[Term],
        rng: np.random.Generator,
    ) -> None:
        self._variable, self._earlier, self._terms = variable, source.earlier(variable), terms
        rows = source.sheet.redrawn(variable)[block.rows]
        # A model of a handful of rows would hand their values back.
        rows |= rows.sum() < 2 * source.spec.minimum_size
        source.sheet.remember(terms, block)
        self._model = source.fit(block, variable, rows, rng)

    def fill(self, sheet: Sheet, block: Block, rng: np.random.Generator) -> None:
        if len(block.rows) == sheet.frame.rows and not len(self._model.features):
            # Its rules alone decide it, so the features need not be worked out.
            drawn = sheet.frame.only(variable.name for variable in self._earlier)
        else:
            block.load(self._earlier)
            sheet.remember(self._terms, block)
            drawn = block.copy()
        rows = sheet.redrawn(self._variable).take(block.rows)
        self._model.draw(drawn, block.features, rows, rng)
        block.hand_back(self._variable, drawn, rows)


class _AllRows(_OnBlock):
    """A column that follows from others, or describes a group, is drawn as in any other file."""

    def __init__(self, source: Source, variable: Variable, rng: np.random.Generator) -> None:
        super().__init__(source, source.sheet.whole, variable, [], rng)

    def draw(self, sheet: Sheet, rng: np.random.Generator) -> None:
        self.fill(sheet, sheet.whole, rng)


class _Once(_OnBlock):
    """A trait is drawn on each person's first row."""

    def __init__(self, source: Source, variable: Variable, rng: np.random.Generator) -> None:
        entries = source.sheet.entries
        terms = source.choose_terms(variable, entries.rows, [])
        super().__init__(source, entries, variable, terms, rng)

    def draw(self, sheet: Sheet, rng: np.random.Generator) -> None:
        self.fill(sheet, sheet.entries, rng)
        copy_rows(sheet.frame, self._variable, sheet.layout.paths.first)


class _FixedWhereGiven(WaveByWave):
    """A trait that some rows do not record."""

    def draw(self, sheet: Sheet, rng: np.random.Generator) -> None:
        super().draw(sheet, rng)
        given = ~self._variable.absent[sheet.frame.states[self._variable.name]]
        firsts = sheet.layout.paths.first_where(given)
        copy_rows(sheet.frame, self._variable, np.where(given, firsts, np.arange(len(given))))
        sheet.follow(self._variable)


class _GroupWaves:
    """A column that describes a group in one wave, such as its yearly spending."""

    def __init__(self, source: Source, variable: Variable, rng: np.random.Generator) -> None:
        self._variable = variable
        terms = source.sheet.history.terms(variable.name, ["lag", "past"])
        terms += [term for term in source.sheet.history.path_terms() if term.kind == "new"]
        self._models = {
            wave: _OnBlock(source, block, variable, terms, rng)
            for wave, block in source.sheet.waves.items()
        }

    def draw(self, sheet: Sheet, rng: np.random.Generator) -> None:
        for wave, block in sheet.waves.items():
            self._models[min(self._models, key=lambda w: abs(w - wave))].fill(sheet, block, rng)
            count = sheet.layout.series_count
            sheet.record(
                self._variable, [b for k, b in sheet.occasions.items() if k // count == wave]
            )


def copy_rows(frame: Frame, variable: Variable, sources: np.ndarray) -> None:
    name = variable.name
    frame.put(variable, slice(None), frame.states[name][sources], frame.number(name)[sources])
