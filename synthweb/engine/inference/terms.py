"""An analysis as arrays. Column names are only ever looked up, never parsed."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..errors import InputError, Problem
from ..spec.evidence import Analysis
from ..table import BLANK, CategoryColumn, Column, NumberColumn, Table

INTERCEPT = "Intercept"
MOST_COEFFICIENTS = 500


@dataclass(frozen=True)
class Arrays:
    """`rows` marks the records with a value in every column; `x` and `y` hold only those."""

    x: np.ndarray
    y: np.ndarray
    rows: np.ndarray


@dataclass(frozen=True)
class Terms:
    """How an analysis is coded. `levels` lists each category's levels, the reference first."""

    analysis: Analysis
    levels: Mapping[str, tuple[str, ...]]

    @property
    def names(self) -> list[str]:
        names = [] if self.analysis.within else [INTERCEPT]
        for term in self.analysis.terms:
            if term in self.levels:
                names += [f"{term}[{level}]" for level in self.levels[term][1:]]
            else:
                names.append(term)
        return names

    def arrays(self, table: Table, usable: np.ndarray | None = None) -> Arrays:
        analysis = self.analysis
        values = {name: self._values(table[name]) for name in (analysis.outcome, *analysis.terms)}
        rows = np.logical_and.reduce([~np.isnan(column) for column in values.values()])
        if usable is not None:
            rows &= usable
        columns = [] if analysis.within else [np.ones(int(rows.sum()))]
        for term in analysis.terms:
            present = values[term][rows]
            if term in self.levels:
                columns += [present == code for code in range(1, len(self.levels[term]))]
            else:
                columns.append(present)
        return Arrays(np.array(columns, float).T, values[analysis.outcome][rows], rows)

    def _values(self, column: Column) -> np.ndarray:
        if column.name not in self.levels:
            assert isinstance(column, NumberColumn)
            return column.values
        position = {level: code for code, level in enumerate(self.levels[column.name])}
        codes, spellings = column.factorize()
        return np.array([*(position.get(level, np.nan) for level in spellings), np.nan])[codes]


def code_terms(analysis: Analysis, tables: list[Table]) -> Terms:
    """One coding for all these files, or an InputError with every problem."""
    if problems := _column_problems(analysis, tables):
        raise InputError(problems)
    categories = [
        name
        for name in (analysis.outcome, *analysis.terms)
        if not all(isinstance(table[name], NumberColumn) for table in tables)
        or (name == analysis.outcome and analysis.family == "binomial")
    ]
    levels = {name: _used_levels([table[name] for table in tables]) for name in categories}
    terms = Terms(analysis, levels)
    if problems := _coding_problems(terms):
        raise InputError(problems)
    return terms


def _used_levels(columns: list[Column]) -> tuple[str, ...]:
    """In rising order. Codes for an absent answer are no level, so their rows are left out."""
    used: dict[str, float] = {}
    for column in columns:
        codes, spellings = column.factorize()
        counts = np.bincount(codes[codes != BLANK], minlength=len(spellings))
        absent = column.missing_codes if isinstance(column, CategoryColumn) else ()
        if isinstance(column, NumberColumn):
            absent = column.levels
        for spelling, count in zip(spellings, counts, strict=True):
            if count and spelling not in absent:
                used[spelling] = _rank(spelling)
    return tuple(sorted(used, key=lambda level: (used[level], level)))


def _rank(spelling: str) -> float:
    try:
        return float(np.nan_to_num(float(spelling)))
    except ValueError:
        return np.inf


def _column_problems(analysis: Analysis, tables: list[Table]) -> list[Problem]:
    messages = [
        f"There is no column called “{name}”."
        for name in analysis.columns
        if not all(name in table for table in tables)
    ]
    if len({analysis.outcome, *analysis.terms}) <= len(analysis.terms):
        messages.append("A column appears twice among the outcome and the terms.")
    if analysis.within and analysis.family != "gaussian":
        messages.append("Only a linear model can be fitted within groups.")
    if analysis.family == "multilevel" and not analysis.cluster:
        messages.append("A multilevel model needs a cluster column, such as the school.")
    return [Problem(message) for message in messages]


def _coding_problems(terms: Terms) -> list[Problem]:
    analysis, names = terms.analysis, terms.names
    outcome = analysis.outcome
    messages = [
        f"“{term}” has only one value, so it cannot be a term."
        for term in analysis.terms
        if term in terms.levels and len(terms.levels[term]) < 2
    ]
    if analysis.family == "binomial" and len(terms.levels[outcome]) != 2:
        found = len(terms.levels[outcome])
        messages.append(f"A binomial outcome needs two values, but “{outcome}” has {found}.")
    if analysis.family != "binomial" and outcome in terms.levels:
        messages.append(
            f"“{outcome}” does not hold numbers. For two categories, use the binomial family."
        )
    if len(names) > MOST_COEFFICIENTS:
        messages.append(
            f"The terms need {len(names):,} coefficients, and the limit is {MOST_COEFFICIENTS}. "
            "To adjust for a column such as the school, fit the model within it."
        )
    elif not names:
        messages.append("A model within groups needs at least one term.")
    elif len(set(names)) < len(names):
        messages.append("Two coefficients would have the same name. Rename one of the columns.")
    return [Problem(message) for message in messages]
