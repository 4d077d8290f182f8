"""Making a column exactly as persistent as it really is.

Each wave's model is a little wrong about the past, and over several waves that adds up. So once an
occasion is drawn, a few people trade values until the column correlates with its earlier waves as
it does in the real data, has its real slopes within people, and groups differ as much in growth.
Trading changes no share and no distribution, and its targets are statewide figures.
"""

import numpy as np

from ..methods.selection import spaced
from ..plan.constraints import allowed_levels, number_limits
from ..plan.plan import Plan
from ..plan.variables import MISSING, Frame, Variable
from .agreement import TOLERANCE, Agreement
from .growth import Growth
from .history import MOST_CANDIDATES, SAMPLE, SWING, Term, standardised
from .layout import NONE
from .sheet import Block, Sheet

MOST_LEVELS = 40
ROUNDS = 3
MOST_DRIVERS = 12
# In multiples of the minimum size, the people who must change for a slope to be aimed at.
SWINGERS = 3


class Persistence:
    """The real correlations on each occasion, for one column."""

    def __init__(self, sheet: Sheet, plan: Plan, variable: Variable, minimum: int) -> None:
        self._constraints, self._variable, self._minimum = plan.constraints, variable, minimum
        self._drivers = self._choose_drivers(sheet, plan) if variable.open >= 0 else []
        self._of_levels: dict[int, np.ndarray] = {}
        self._of_numbers: dict[int, np.ndarray] = {}
        self._of_groups: dict[int, np.ndarray | None] = {}
        for key, block in sheet.occasions.items():
            links = sheet.earlier_rows(key)
            if len(block.rows) < 2 * minimum or not links.used.any():
                continue
            if 1 < len(variable.levels) <= MOST_LEVELS:
                correlations = self._levels(sheet, key, block.frame).correlations
                self._of_levels[key] = links.in_place(correlations)
            if variable.open >= 0:
                y, past = self._number(sheet, block, block.frame), self._past(sheet, key)
                swings = self._swings(sheet, key)
                enough = np.count_nonzero(swings, axis=1) >= SWINGERS * minimum
                with_swings = np.where(enough, swings @ y, np.nan)
                self._of_numbers[key] = np.append(links.in_place(past @ y), with_swings)
                self._of_groups[key] = Growth(sheet, key, variable.name).moments(y)
        self._pool_rare_levels(sheet)

    def _choose_drivers(self, sheet: Sheet, plan: Plan) -> list[Term]:
        """The earlier columns whose changes within a person go most closely with this one's."""
        history, name = sheet.history, self._variable.name
        earlier = [other for other in plan.before(self._variable) if other in history.values]
        terms = [term for other in earlier for term in history.terms(other, [SWING])]
        rows = np.arange(sheet.frame.rows)[spaced(sheet.frame.rows, SAMPLE)]
        y = history.matrix([Term(SWING, name)], rows)
        swings = history.matrix(terms[:MOST_CANDIDATES], rows)
        closeness = np.abs(_of_unit_length(swings) @ y[0])
        return [terms[position] for position in np.argsort(-closeness)[:MOST_DRIVERS]]

    def _pool_rare_levels(self, sheet: Sheet) -> None:
        """A level that too few have on an occasion aims at its average over all of them."""
        if not self._of_levels:
            return
        name, levels = self._variable.name, len(self._variable.levels)
        counts = np.array(
            [
                np.bincount(sheet.occasions[key].frame.states[name], None, levels)
                for key in self._of_levels
            ]
        )[:, None]
        targets = np.array(list(self._of_levels.values()))
        weights = counts * ~np.isnan(targets)
        pooled = np.nansum(targets * weights, axis=0) / np.maximum(weights.sum(axis=0), 1)
        pooled[weights.sum(axis=0) == 0] = np.nan
        targets = np.where(counts >= self._minimum, targets, pooled)
        self._of_levels = dict(zip(self._of_levels, targets, strict=True))

    def restore(
        self, sheet: Sheet, key: int, drawn: Frame, free: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Trade the values of `free` rows in `drawn`, which holds the rows of occasion `key`."""
        variable, name, used = self._variable, self._variable.name, sheet.earlier_rows(key).used
        limits = variable.open >= 0 and number_limits(self._constraints, drawn, variable)
        if not used.any() or (limits and any((limit != limit[0]).any() for limit in limits)):
            return
        if key in self._of_levels:
            allowed = allowed_levels(self._constraints, drawn, variable)
            agreement = self._levels(sheet, key, drawn)
            sources = agreement.trade(self._of_levels[key][used], allowed, free, rng)
            drawn.put(
                variable, slice(None), drawn.states[name][sources], drawn.number(name)[sources]
            )
        rows = np.flatnonzero(free & (drawn.states[name] == variable.open))
        if key in self._of_numbers and len(rows) >= self._minimum:
            used = np.append(used, np.ones(len(self._drivers), bool))
            self._reorder(sheet, key, drawn, rows, self._of_numbers[key][used])

    def _reorder(
        self, sheet: Sheet, key: int, drawn: Frame, rows: np.ndarray, target: np.ndarray
    ) -> None:
        block, numbers = sheet.occasions[key], drawn.numbers[self._variable.name]
        rising, latent = np.sort(numbers[rows]), numbers[rows]
        grades, aimed = sheet.grade[block.rows][rows], ~np.isnan(target)
        past = np.vstack([self._past(sheet, key), self._swings(sheet, key)])[aimed]
        centres = np.bincount(grades, latent) / np.bincount(grades).clip(1)
        unit = np.sqrt(np.mean((latent - centres[grades]) ** 2) * len(block.rows))
        between, free_past = self._of_groups[key], past[:, rows]
        growth = Growth(sheet, key, self._variable.name)
        for turn in range(ROUNDS):
            y = self._number(sheet, block, drawn)
            shift = np.zeros(len(y)) if between is None else growth.shift(y, between)
            moved = y + shift
            error = target[aimed] - past @ moved / max(np.linalg.norm(moved), 1e-9)
            if turn and max(2 * np.abs(error).max(initial=0), np.linalg.norm(shift)) < TOLERANCE:
                return
            # Leaning on the past also adds variance, which the fixed distribution takes back.
            shared = free_past @ y[rows]
            gram = free_past @ free_past.T - np.outer(shared, shared)
            lean = np.linalg.solve(gram + 0.02 * np.eye(len(gram)), error) @ free_past
            latent = latent + (lean + shift[rows]) * unit
            numbers[rows[np.argsort(latent)]] = rising

    def _levels(self, sheet: Sheet, key: int, frame: Frame) -> Agreement:
        name, earlier = self._variable.name, sheet.earlier_rows(key).rows
        past = np.where(earlier == NONE, MISSING, sheet.frame.states[name].take(earlier))
        return Agreement(frame.states[name], past, len(self._variable.levels))

    def _number(self, sheet: Sheet, block: Block, frame: Frame) -> np.ndarray:
        name = self._variable.name
        feature, known = block.features.coded(name, frame)[0], ~np.isnan(frame.numbers[name])
        return _of_unit_length(standardised(feature, sheet.grade[block.rows], known)[None])[0]

    def _swings(self, sheet: Sheet, key: int) -> np.ndarray:
        """A fixed-effects slope is a correlation with these."""
        return _of_unit_length(sheet.history.matrix(self._drivers, sheet.occasions[key].rows))

    def _past(self, sheet: Sheet, key: int) -> np.ndarray:
        values = sheet.history.values[self._variable.name][0]
        return _of_unit_length(values.take(sheet.earlier_rows(key).rows).astype(float))


def _of_unit_length(values: np.ndarray) -> np.ndarray:
    """Each row centred and scaled. A zero stands for no value, and stays."""
    present = values != 0
    values = values - present * (values.sum(axis=1) / present.sum(axis=1).clip(1))[:, None]
    return values / np.linalg.norm(values, axis=1, keepdims=True).clip(1e-9)
