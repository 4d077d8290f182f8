"""A question as arrays. Real and synthetic rows are framed alike, each row by itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np

from ...inference import regression
from ...inference.terms import Terms
from ...spec.evidence import Analysis
from ...table import BLANK, CategoryColumn, Column, NumberColumn, Table
from ..conform import amounts, positions
from .codebook import Codebook
from .requests import Filter, Question

EVERYONE = "All"


@dataclass(frozen=True)
class Sample:
    """The rows behind an estimate, which is the coefficient at `position` of y on x.

    A mean or a share is the coefficient of a column of ones. `people` are numbered from 0.
    """

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    people: np.ndarray
    position: int
    logistic: bool

    def take(self, rows: np.ndarray) -> Self:
        parts = (self.x[rows], self.y[rows], self.weights[rows], self.people[rows])
        return type(self)(*parts, self.position, self.logistic)

    def fit(self) -> regression.Solution:
        solve = regression.logistic if self.logistic else regression.linear
        return solve(self.x, self.y, self.weights)

    def influence(self, fit: regression.Solution) -> np.ndarray:
        """About how far each person moves the estimate."""
        return np.bincount(self.people, self.x @ fit.bread[self.position] * fit.residuals)


class Framed:
    """`usable` marks the rows that pass the filters and have every value that is needed."""

    def __init__(self, table: Table, question: Question, codebook: Codebook) -> None:
        self.question, self._table, self._codebook = question, table, codebook
        self.columns = Table(
            self._numbers(name)
            if question.is_model and codebook[name].is_number and name not in question.categories
            else self._levels(name)
            for name in question.columns
        )
        ones = np.ones(table.rows)
        self.weights = self._numbers(question.weight).values if question.weight else ones
        self.outcome = self._outcome(question.outcome) if question.outcome else ones
        self.usable = np.logical_and.reduce(
            [
                self.weights > 0,
                ~np.isnan(self.outcome),
                *(~column.blank for column in self.columns),
                *map(self._passes, question.filters),
            ]
        )

    @cached_property
    def cells(self) -> list[str]:
        """The names of a table's cells or a mean's groups."""
        named = [
            [f"{name} = {level}" for level in self._codebook[name].levels]
            for name in self.question.columns
        ]
        return [", ".join(cell) or EVERYONE for cell in product(*named)]

    def cell(self, position: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows that a cell's estimate averages over, and what it averages."""
        inside = self._cell_of_row == position
        if self.question.kind == "table":
            return self.usable, inside.astype(float)
        return self.usable & inside, self.outcome

    def model_table(self) -> Table:
        """For `Terms`. Rows that are left out stay, with no outcome, as a survey's errors need."""
        assert self.question.outcome
        outcome = np.where(self.usable, self.outcome, np.nan)
        return self.columns.with_columns([NumberColumn(name=self.question.outcome, values=outcome)])

    def sample(
        self, term: str, levels: Mapping[str, tuple[str, ...]], people: np.ndarray
    ) -> Sample:
        if self.question.is_model:
            terms = terms_of(self.question, levels)
            arrays, position = terms.arrays(self.model_table()), terms.names.index(term)
            x, y, rows = arrays.x, arrays.y, arrays.rows
        else:
            rows, values = self.cell(self.cells.index(term))
            x, y, position = np.ones((int(rows.sum()), 1)), values[rows], 0
        numbered = np.unique(people[rows], return_inverse=True)[1]
        logistic = self.question.kind == "logistic"
        return Sample(x, y, self.weights[rows], numbered, position, logistic)

    @cached_property
    def _cell_of_row(self) -> np.ndarray:
        cells = np.zeros(self._table.rows, np.intp)
        for column in self.columns:
            codes, levels = column.factorize()
            cells = cells * len(levels) + codes
        return cells

    def _outcome(self, name: str) -> np.ndarray:
        if not self.question.level:
            return self._numbers(name).values
        column = self._levels(name)
        return np.where(
            column.blank, np.nan, column.codes == column.levels.index(self.question.level)
        )

    def _passes(self, rule: Filter) -> np.ndarray:
        if rule.values:
            column = self._levels(rule.column)
            return np.isin(column.codes, [column.levels.index(value) for value in rule.values])
        values = self._numbers(rule.column).values
        low = -np.inf if rule.min is None else rule.min
        return (values >= low) & (values <= (np.inf if rule.max is None else rule.max))

    def _levels(self, name: str) -> CategoryColumn:
        levels = tuple(self._codebook[name].levels)
        return CategoryColumn(name=name, codes=positions(self._table[name], levels), levels=levels)

    def _numbers(self, name: str) -> NumberColumn:
        column: Column = self._table[name]
        values = amounts(column)
        if codes := self._codebook[name].codes:
            values = np.where(positions(column, codes) == BLANK, values, np.nan)
        return NumberColumn(name=name, values=values)


def terms_of(
    question: Question, levels: Mapping[str, tuple[str, ...]], cluster: str | None = None
) -> Terms:
    assert question.outcome
    family = "binomial" if question.kind == "logistic" else "gaussian"
    model = {"outcome": question.outcome, "terms": question.columns, "family": family}
    return Terms(Analysis(**model, cluster=cluster), levels)
