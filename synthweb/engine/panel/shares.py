"""Keeping each level's share on every occasion.

A rare level has no term for the people who had it last time, so they leave it too readily, and
where hardly anyone else can enter it, it dwindles from wave to wave.
"""

import numpy as np

from ..methods.allowed import Allowed
from ..plan.variables import Variable
from .pooling import pooled_where_thin
from .sheet import Sheet


class Shares:
    def __init__(self, sheet: Sheet, variable: Variable, minimum: int) -> None:
        counts, holders = [], []
        for block in sheet.occasions.values():
            states = sheet.frame.states[variable.name].take(block.rows)
            counts.append(np.bincount(states, None, len(variable.levels)))
            few = np.flatnonzero((counts[-1] < minimum)[states])
            holders.append(np.array([states[few], sheet.layout.person[block.rows[few]]]))
        people = np.array(counts, float)
        sizes = np.broadcast_to(people.sum(axis=1, keepdims=True), people.shape)
        shares = pooled_where_thin(
            people, sizes, lambda mean: mean, people, np.hstack(holders), minimum
        )
        self._shares = dict(zip(sheet.occasions, shares, strict=True))

    def restored(
        self,
        key: int,
        states: np.ndarray,
        past: np.ndarray,
        allowed: Allowed,
        free: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """`states` once some have left the levels that too many have. Those who had a level
        before are the first to go back to it. `past` has a row of levels for each earlier row."""
        shares, states = self._shares[key], states.copy()
        counts = np.bincount(states, None, len(shares))
        wanted = np.floor(shares * len(states) + rng.uniform(1e-6, 1 - 1e-6))
        lacking = np.nan_to_num(wanted - counts).astype(int)
        lacking[counts.argmax()] -= lacking.sum()
        if not lacking.any():
            return states
        loyalty = (past == states).sum(axis=0) + rng.random(len(states))
        for level in np.flatnonzero(lacking > 0):
            able = free & allowed.any_of(np.array([level]))
            for left in rng.permutation(np.flatnonzero(lacking < 0)):
                rows = np.flatnonzero(able & (states == left))
                reluctance = loyalty[rows] - (past[:, rows] == level).sum(axis=0)
                rows = rows[np.argsort(reluctance)[: min(lacking[level], -lacking[left])]]
                states[rows] = level
                lacking[[level, left]] += -len(rows), len(rows)
                if not lacking[level]:
                    break
        return states
