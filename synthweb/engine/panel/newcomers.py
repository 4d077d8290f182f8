"""A column's first value for each person, which has no past of its own to follow."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..methods.column import ColumnModel
from ..methods.selection import spaced
from ..plan.variables import Variable
from .fitting import Source
from .history import OTHER_SERIES, Term
from .layout import rows_by
from .sheet import Block, Sheet

# In multiples of the minimum size, the rows that it takes to fit newcomers a model of their own.
ENOUGH = 5
# Fewer are modelled together with about this many others, without anyone's past.
COMPANY = 500


class Newcomers:
    """A model for each occasion, or for each wave where the series agree within it. `new` marks
    the sheet's rows that are newcomers'."""

    def __init__(
        self,
        source: Source,
        variable: Variable,
        terms: Sequence[Term],
        new: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        sheet, name = source.sheet, variable.name
        self._variable, self._earlier = variable, source.earlier(variable)
        self._by_wave = source.panel.courses[name].by_wave
        shared = () if self._by_wave else OTHER_SERIES
        self._terms = [term for term in terms if term.column != name or term.kind in shared]
        self._models: dict[int, ColumnModel] = {}
        self._in_company: set[int] = set()
        for key, rows in (self.cohorts(sheet, new) or {min(sheet.occasions): np.arange(0)}).items():
            if len(rows) < ENOUGH * source.spec.minimum_size:
                self._in_company.add(key)
            block = self._block(sheet, key, rows, key in self._in_company)
            self._models[key] = source.fit(block, variable, np.ones(len(block.rows), bool), rng)

    def cohorts(self, sheet: Sheet, new: np.ndarray) -> dict[int, np.ndarray]:
        """The rows that are drawn together, by the occasion on which that is done."""
        layout, rows = sheet.layout, np.flatnonzero(new)
        keys = layout.occasion[rows]
        if self._by_wave:
            occasions = np.array(list(sheet.occasions))
            keys = occasions[np.searchsorted(occasions, layout.wave[rows] * layout.series_count)]
        return {key: rows[part] for key, part in rows_by(keys).items()}

    def draw(self, sheet: Sheet, key: int, rows: np.ndarray, rng: np.random.Generator) -> None:
        fitted = nearest(self._models, key)
        block = self._block(sheet, key, rows, fitted in self._in_company)
        block.load(self._earlier)
        drawn, theirs = block.copy(), np.zeros(len(block.rows), bool)
        self._models[fitted].draw(drawn, block.features, ~theirs, rng)
        theirs[np.searchsorted(block.rows, rows)] = True
        block.hand_back(self._variable, drawn, theirs)

    def _block(self, sheet: Sheet, key: int, rows: np.ndarray, in_company: bool) -> Block:
        if in_company:
            others = sheet.occasions[key].rows
            rows = np.union1d(rows, others[spaced(len(others), COMPANY)])
        block = sheet.part(rows)
        sheet.remember(self._terms, block)
        return block


def nearest(keys: Iterable[int], key: int) -> int:
    """The control may have no model for an occasion, as it leaves people out."""
    return min(keys, key=lambda fitted: abs(fitted - key))
