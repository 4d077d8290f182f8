"""Making a category go with its own past, and with other categories, as it really does.

One occasion often has too few cases for its model to learn how a rare level lasts, or what goes
with it, and over several waves the loss adds up. So once an occasion is drawn, a few people trade
levels until the statewide correlations are the real ones.
"""

from collections.abc import Iterator

import numpy as np

from ..methods.selection import spaced
from ..plan.constraints import allowed_levels
from ..plan.plan import Plan
from ..plan.variables import MISSING, Frame, Variable
from .fitting import Source
from .history import SAMPLE
from .layout import NONE
from .pooling import pooled_where_thin
from .shares import Shares
from .sheet import Sheet
from .trading import Crosstabs, trade

# Correlations this close are left alone, as every trade blurs other relationships a little.
TOLERANCE = 0.01
# One with another column may also be out by this many standard errors.
CHANCE = 0.5
MOST_LEVELS = 40
MOST_COMPANIONS, WEAKEST_COMPANION = 6, 0.05
# A longer scale is related to other columns by its slope, and not level by level.
SHORT_SCALE = 8


def is_tradable(variable: Variable) -> bool:
    return 1 < len(variable.levels) <= MOST_LEVELS


def _is_category(variable: Variable) -> bool:
    is_scale = variable.is_amount and variable.numeric.sum() > SHORT_SCALE
    return is_tradable(variable) and not is_scale


class Agreement:
    """For one column on each occasion, the real correlations of its levels with the same level in
    the person's earlier rows, and with the levels of its companions among the earlier columns."""

    def __init__(self, source: Source, plan: Plan, variable: Variable) -> None:
        self._constraints, self._variable = plan.constraints, variable
        self._minimum = source.spec.minimum_size
        companions = self._choose_companions(source)
        self._companions = [each.name for each in companions]
        self._width = max(len(each.levels) for each in (variable, *companions))
        for block in source.sheet.occasions.values():
            block.load([variable, *companions])
        self._targets = self._real_correlations(source.sheet)
        self._shares = None
        # With two levels, the model itself keeps the share.
        if _is_category(variable) and variable.open < 0 and len(variable.levels) > 2:
            self._shares = Shares(source.sheet, variable, self._minimum)
        self.start_file()

    def start_file(self) -> None:
        self._owed = np.zeros_like(next(iter(self._targets.values())))

    def restore(
        self, sheet: Sheet, key: int, drawn: Frame, free: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Trade the values of `free` rows in `drawn`, which holds the rows of occasion `key`.

        What an occasion misses by is made up on the next, so that they are right on average.
        """
        variable, name = self._variable, self._variable.name
        used = self._used(sheet, key)
        if key not in self._targets or not (used.any() or self._shares):
            return
        allowed, past = allowed_levels(self._constraints, drawn, variable), self._past(sheet, key)
        if self._shares:
            states = self._shares.restored(key, drawn.states[name], past, allowed, free, rng)
            drawn.put(variable, slice(None), states, variable.numbers[states])
        tolerances = np.full(used.sum(), TOLERANCE)
        tolerances[len(past) :] += CHANCE / np.sqrt(len(free))
        target = (self._targets[key] + self._owed)[used]
        tables = self._tables(past, drawn)
        sources, self._owed[used] = trade(tables, target, tolerances, allowed, free, rng)
        drawn.put(variable, slice(None), drawn.states[name][sources], drawn.number(name)[sources])

    def _choose_companions(self, source: Source) -> list[Variable]:
        """The personal categories that have a level which goes most closely with one of these."""
        variable, frame = self._variable, source.sheet.frame
        if not _is_category(variable) or source.panel.courses[variable.name].clock:
            return []
        sample, closeness = spaced(frame.rows, SAMPLE), {}
        states = frame.states[variable.name][sample]
        for other in filter(_is_category, source.circumstances(variable)):
            codes = frame.states[other.name][None, sample]
            table = Crosstabs(states, codes, len(other.levels), len(variable.levels))
            correlations = table.excess / table.spread.clip(1e-9)
            closeness[other.name] = np.abs(correlations * (table.counts >= self._minimum)).max()
        closest = sorted(closeness, key=lambda name: -closeness[name])[:MOST_COMPANIONS]
        return [source.plan.variable(n) for n in closest if closeness[n] >= WEAKEST_COMPANION]

    def _real_correlations(self, sheet: Sheet) -> dict[int, np.ndarray]:
        levels, slots = len(self._variable.levels), len(self._used(sheet, min(sheet.occasions)))
        shape = len(sheet.occasions), slots, self._width, levels
        excess, spread, variance, support = figures = np.zeros((4, *shape), np.float32)
        lags, holders = slots - len(self._companions), [np.empty((2, 0), np.intp)]
        for place, (key, block) in enumerate(sheet.occasions.items()):
            used, tables = self._used(sheet, key), self._tables(self._past(sheet, key), block.frame)
            excess[place, used], spread[place, used] = tables.excess, tables.spread
            variance[place, used] = tables.spread**2 / tables.sizes
            support[place, used] = tables.counts
            # Whether a level lasts is told by all who have it, and not only by those who keep it.
            having = support[place, :lags].sum(axis=1, keepdims=True)
            support[place, :lags] = having * np.eye(self._width, levels)
            holders += self._few(support[place], used, tables, sheet.layout.person[block.rows])
        spread[:, :lags] *= np.eye(self._width, levels)
        excess, spread, variance, support = figures.reshape(4, shape[0], -1)
        people = np.hstack(holders)
        targets = pooled_where_thin(
            excess, spread, lambda more: variance + np.abs(more), support, people, self._minimum
        )
        return dict(zip(sheet.occasions, targets.reshape(shape), strict=True))

    def _few(
        self, support: np.ndarray, used: np.ndarray, tables: Crosstabs, person: np.ndarray
    ) -> Iterator[np.ndarray]:
        """The figures that too few people stand behind on one occasion, and those people."""
        few, states = (support > 0) & (support < self._minimum), tables.states
        for slot, companion in zip(np.flatnonzero(used), tables.companions, strict=True):
            if few[slot].any():
                theirs = states if slot < len(used) - len(self._companions) else companion
                rows = np.flatnonzero(few[slot, theirs, states] & (companion != MISSING))
                figures = np.ravel_multi_index((slot, theirs[rows], states[rows]), few.shape)
                yield np.array([figures, person[rows]])

    def _used(self, sheet: Sheet, key: int) -> np.ndarray:
        return np.append(sheet.earlier_rows(key).used, np.ones(len(self._companions), bool))

    def _past(self, sheet: Sheet, key: int) -> np.ndarray:
        earlier = sheet.earlier_rows(key).rows
        return np.where(
            earlier == NONE, MISSING, sheet.frame.states[self._variable.name].take(earlier)
        )

    def _tables(self, past: np.ndarray, frame: Frame) -> Crosstabs:
        states, levels = frame.states[self._variable.name], len(self._variable.levels)
        companions = np.vstack([past, *(frame.states[other] for other in self._companions)])
        return Crosstabs(states, companions, self._width, levels)
