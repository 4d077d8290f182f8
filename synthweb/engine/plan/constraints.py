"""Rules in the form that drawing uses.

A constraint has no direction. Asked about any of its columns, it answers from whichever others
are known, so the same one serves imputation, synthesis in any order, and verification.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..methods.allowed import Allowed
from ..methods.groups import renumber
from ..record import Record
from .summary import Finding
from .variables import MISSING, Frame, Variable

Limits = tuple[np.ndarray, np.ndarray]
# Comparing with each of so few is several times as fast as a search.
FEW_CUTS = 64


class Key(Record):
    """One side of a restriction: a column's state, or the innermost group if `column` is None.

    With `cuts`, a cell that holds a number counts as its bin instead, numbered after the levels.
    A number equal to a cut is in the bin above it.
    """

    column: str | None
    levels: int
    cuts: tuple[float, ...] = ()

    @classmethod
    def of(cls, variable: Variable, cuts: Iterable[float] = ()) -> "Key":
        return cls(column=variable.name, levels=len(variable.levels), cuts=tuple(sorted(set(cuts))))

    @property
    def size(self) -> int:
        return self.levels + (len(self.cuts) + 1 if self.cuts else 0)

    def bins(self, numbers: np.ndarray) -> np.ndarray:
        if len(self.cuts) > FEW_CUTS:
            return self.levels + np.searchsorted(self.cuts, numbers, "right")
        passed = np.less_equal.outer(self.cuts, numbers).sum(axis=0, dtype=np.uint8)
        return passed + np.intp(self.levels)

    def codes(self, frame: Frame) -> np.ndarray:
        if self.column is None:
            groups = frame.groups
            return groups.index if groups.templates is None else groups.templates[groups.index]
        states = frame.state(self.column)
        if not self.cuts:
            return states
        numbers = frame.number(self.column)
        return np.where(np.isnan(numbers), states, self.bins(numbers))


class _Constraint(Record):
    finding: Finding

    def allowed(self, frame: Frame, variable: Variable) -> Allowed | None:
        """By default, the levels whose number lies within the limits."""
        limits = None if np.isnan(variable.numbers).all() else self.limits(frame, variable)
        if limits is None:
            return None
        rising = np.sort(variable.numbers[~np.isnan(variable.numbers)])
        slack = 1e-9 * np.abs(rising).max()
        first = np.searchsorted(rising, limits[0] - slack)
        beyond = np.searchsorted(rising, limits[1] + slack, "right")
        spans, index = renumber(first * (len(rising) + 1) + beyond)
        first, beyond = np.divmod(spans[:, None], len(rising) + 1)
        rank = np.searchsorted(rising, variable.numbers)
        return Allowed(np.isnan(variable.numbers) | ((rank >= first) & (rank < beyond)), index)

    def limits(self, frame: Frame, variable: Variable) -> Limits | None:
        """The lowest and highest number that each row may take, both included."""
        raise NotImplementedError


class Restriction(_Constraint):
    """Only some combinations of the keys occur: those at the flat positions in `permitted`."""

    kind: Literal["restriction"] = "restriction"
    keys: tuple[Key, ...]
    permitted: tuple[int, ...]

    @classmethod
    def of(cls, keys: Sequence[Key], table: np.ndarray, finding: Finding) -> "Restriction":
        permitted = tuple(np.flatnonzero(table).tolist())
        return cls(keys=tuple(keys), permitted=permitted, finding=finding)

    @cached_property
    def _table(self) -> np.ndarray:
        """Each axis has one more slot, which MISSING indexes: what any value there permits."""
        table = np.zeros([key.size for key in self.keys], bool)
        table.flat[list(self.permitted)] = True
        for axis in range(table.ndim):
            table = np.concatenate([table, table.any(axis=axis, keepdims=True)], axis=axis)
        return table

    def breaches(self, frame: Frame) -> np.ndarray:
        return ~self._table[tuple(key.codes(frame) for key in self.keys)]

    def allowed(self, frame: Frame, variable: Variable) -> Allowed:
        own, patterns, index = self._patterns(frame, variable)
        by_level = patterns[:, : own.levels]
        if own.cuts:
            by_number = patterns[:, own.bins(np.nan_to_num(variable.numbers))]
            by_level = np.where(variable.numeric, by_number, by_level)
            if variable.open >= 0:
                by_level[:, variable.open] = patterns[:, own.levels :].any(axis=1)
        return Allowed(by_level, index)

    def limits(self, frame: Frame, variable: Variable) -> Limits | None:
        if not any(key.cuts for key in self.keys if key.column == variable.name):
            return None
        own, patterns, index = self._patterns(frame, variable)
        bins = patterns[:, own.levels :]
        lows = np.array([-np.inf, *own.cuts])
        highs = np.array([*(just_below(cut) for cut in own.cuts), np.inf])
        return lows[bins.argmax(axis=1)][index], highs[::-1][bins[:, ::-1].argmax(axis=1)][index]

    def _patterns(self, frame: Frame, variable: Variable) -> tuple[Key, np.ndarray, np.ndarray]:
        axis = [key.column for key in self.keys].index(variable.name)
        table = np.moveaxis(self._table, axis, -1)[..., :MISSING]
        others = [key.codes(frame) for key in self.keys if key.column != variable.name]
        cells, index = renumber(np.ravel_multi_index(others, table.shape[:-1], mode="wrap"))
        return self.keys[axis], table[np.unravel_index(cells, table.shape[:-1])], index


class Range(_Constraint):
    kind: Literal["range"] = "range"
    column: str
    low: float | None
    high: float | None

    def breaches(self, frame: Frame) -> np.ndarray:
        low, high = self._ends
        return (frame.number(self.column) < low) | (frame.number(self.column) > high)

    def limits(self, frame: Frame, variable: Variable) -> Limits:
        return np.full(frame.rows, self._ends[0]), np.full(frame.rows, self._ends[1])

    @property
    def _ends(self) -> tuple[float, float]:
        return -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high


class Order(_Constraint):
    """`larger` is at least `gap` above `smaller`."""

    kind: Literal["order"] = "order"
    smaller: str
    larger: str
    gap: float

    def breaches(self, frame: Frame) -> np.ndarray:
        return frame.number(self.larger) - frame.number(self.smaller) < self.gap * 0.999

    def limits(self, frame: Frame, variable: Variable) -> Limits:
        unlimited = np.full(frame.rows, np.inf)
        if variable.name == self.larger:
            return np.fmax(frame.number(self.smaller) + self.gap, -unlimited), unlimited
        return -unlimited, np.fmin(frame.number(self.larger) - self.gap, unlimited)


class Term(Record):
    """A column's number or its logarithm. With `depth`, its mean over the group at that depth,
    or the share of `level` there; with no column either, the group's size."""

    column: str | None
    coefficient: float = 1
    logged: bool = False
    depth: int | None = None
    level: int | None = None

    def values(self, frame: Frame) -> np.ndarray:
        if self.depth is None:
            assert self.column is not None
            numbers = frame.number(self.column)
            return np.log(np.where(numbers > 0, numbers, np.nan)) if self.logged else numbers
        groups = frame.groups.above(self.depth)
        if self.column is None:
            return groups.spread(groups.sizes).astype(float)
        if self.level is None:
            numbers = frame.number(self.column)
        else:
            states = frame.state(self.column)
            numbers = np.where(states == MISSING, np.nan, states == self.level)
        counts = groups.sums(~np.isnan(numbers))
        return groups.spread(groups.sums(np.nan_to_num(numbers)) / np.where(counts, counts, np.nan))


class Formula(_Constraint):
    """`column`, or its logarithm, is the intercept plus the terms, to within `tolerance`.

    `total` says that it holds a number whenever its terms all do.
    """

    kind: Literal["formula"] = "formula"
    column: str
    logged: bool = False
    intercept: float = 0
    terms: tuple[Term, ...]
    tolerance: float
    total: bool = True

    def result(self, frame: Frame) -> np.ndarray:
        value = self._sum(frame, self.terms)
        return np.exp(value) if self.logged else value

    def breaches(self, frame: Frame) -> np.ndarray:
        return np.abs(frame.number(self.column) - self.result(frame)) > self.tolerance

    def allowed(self, frame: Frame, variable: Variable) -> Allowed | None:
        if variable.name != self.column or variable.open < 0:
            return super().allowed(frame, variable)
        if not self.total:
            return None
        patterns = np.array([np.ones(len(variable.levels), bool), variable.numeric])
        return Allowed(patterns, np.isfinite(self.result(frame)).astype(np.intp))

    def limits(self, frame: Frame, variable: Variable) -> Limits | None:
        if variable.name == self.column:
            value = self.result(frame)
        else:
            own, *twice = [term for term in self.terms if term.column == variable.name]
            if twice or own.depth is not None:
                return None
            known = Term(column=self.column, logged=self.logged).values(frame)
            rest = self._sum(frame, [term for term in self.terms if term is not own])
            value = (known - rest) / own.coefficient
            value = np.exp(value) if own.logged else value
        value = variable.rounded(value)
        return np.fmax(value, -np.inf), np.fmin(value, np.inf)

    def _sum(self, frame: Frame, terms: Iterable[Term]) -> np.ndarray:
        start = np.full(frame.rows, self.intercept)
        return sum((term.coefficient * term.values(frame) for term in terms), start)


Constraint = Annotated[Restriction | Range | Order | Formula, Field(discriminator="kind")]


def just_below(number: float) -> float:
    return number - 1e-9 * max(1, abs(number))


def just_above(number: float) -> float:
    return number + 2e-9 * max(1, abs(number))


def about(constraints: Iterable[Constraint], name: str) -> list[Constraint]:
    return [constraint for constraint in constraints if name in constraint.finding.columns]


def allowed_levels(constraints: Iterable[Constraint], frame: Frame, variable: Variable) -> Allowed:
    """Where constraints conflict, the earlier one wins."""
    allowed = Allowed.everything(frame.rows, len(variable.levels))
    if len(variable.levels) > 1:
        for constraint in about(constraints, variable.name):
            if narrower := constraint.allowed(frame, variable):
                allowed = allowed.narrowed(narrower)
    return allowed


def number_limits(
    constraints: Iterable[Constraint], frame: Frame, variable: Variable
) -> Limits | None:
    """Limits that the column can spell, or None if nothing limits it."""
    combined = None
    for constraint in about(constraints, variable.name):
        if (limits := constraint.limits(frame, variable)) is None:
            continue
        low, high = limits
        if unit := variable.unit:
            # `just_below` a cut must round down, while a float's own error must not.
            slack = 1e-12 * np.maximum(1, np.abs(np.nan_to_num(limits, posinf=0, neginf=0)))
            low = variable.rounded(np.ceil((low - slack[0]) / unit) * unit)
            high = variable.rounded(np.floor((high + slack[1]) / unit) * unit)
        if combined:
            low, high = np.maximum(low, combined[0]), np.minimum(high, combined[1])
            low, high = np.where(low <= high, (low, high), combined)
        combined = low, high
    return combined
