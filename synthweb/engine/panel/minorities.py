"""How a number differs for the few people who have a rare level of another column.

An occasion's model leaves out a level that fewer than the minimum have there, although over all the
waves there may be enough of them.
"""

import numpy as np

from ..plan.variables import Variable
from .fitting import Source
from .pooling import pooled_where_thin
from .sheet import Block

MOST_MINORITIES = 12


class Minorities:
    """`scores` has the number on each occasion, in standard units and zero where there is none."""

    def __init__(self, source: Source, variable: Variable, scores: dict[int, np.ndarray]) -> None:
        sheet, minimum = source.sheet, source.spec.minimum_size
        levels: list[tuple[str, int]] = []
        totals, counts, holders = [], [], [np.empty((2, 0), np.intp)]
        for other in (each for each in source.circumstances(variable) if len(each.levels) > 1):
            size, sums, people = len(other.levels), [], []
            for key, y in scores.items():
                rows = sheet.occasions[key].rows[y != 0]
                states = sheet.frame.states[other.name][rows]
                sums.append(np.bincount(states, y[y != 0], size))
                people.append(np.bincount(states, None, size))
                few = (people[-1] < minimum)[states]
                holders.append(
                    np.array([len(levels) + states[few], sheet.layout.person[rows[few]]])
                )
            levels += [(other.name, level) for level in range(size)]
            totals.append(sums)
            counts.append(people)
        self._levels, self._means = [], dict.fromkeys(scores, np.empty(0))
        if levels and scores:
            total, count = np.hstack(totals), np.hstack(counts)
            means = pooled_where_thin(
                total, count, lambda _: count, count, np.hstack(holders), minimum
            )
            evidence = np.nansum(means**2 * count * (count < minimum), axis=0)
            chosen = np.argsort(-evidence)[: min(MOST_MINORITIES, np.count_nonzero(evidence))]
            self._levels = [levels[position] for position in chosen]
            self._means = dict(zip(scores, means[:, chosen], strict=True))

    def aims(self, key: int, block: Block, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each level's marks among the `known` rows, of unit length, and what their product with
        the number should be, once that is of unit length too."""
        marks = np.zeros((len(self._levels), len(known)), np.float32)
        for row, (name, level) in zip(marks, self._levels, strict=True):
            row[:] = known & (block.frame.states[name] == level)
        counts = marks.sum(axis=1)
        products = self._means[key] * np.sqrt(counts / max(known.sum(), 1))
        return marks / np.sqrt(counts.clip(1))[:, None], products
