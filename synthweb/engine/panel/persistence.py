"""Making a number exactly as persistent as it really is.

Each wave's model is a little wrong about the past, and over several waves that adds up. So once an
occasion is drawn, a few people trade values until the column correlates with its earlier waves as
it does in the real data, has its real slopes within people, and groups differ as much in growth.
Trading changes no distribution, and its targets are statewide figures.
"""

from typing import NamedTuple

import numpy as np

from ..methods.selection import spaced
from ..plan.variables import Frame, Variable
from .agreement import TOLERANCE
from .fitting import Source
from .growth import Growth
from .history import MOST_CANDIDATES, SAMPLE, SWING, Term, standardised
from .layout import NONE
from .links import Links
from .minorities import Minorities
from .sheet import Block, Sheet

ROUNDS = 3
RIDGE = 0.02
MOST_DRIVERS = 12
# In multiples of the minimum size, the people who must change for a slope to be aimed at.
SWINGERS = 3


class _Aims(NamedTuple):
    """An occasion's real figures: by earlier row and driver, for `Growth`, and by grade."""

    correlations: np.ndarray
    between_groups: np.ndarray | None
    grades: "_Grades"


class Persistence:
    """The real figures on each occasion, for one column."""

    def __init__(self, source: Source, variable: Variable) -> None:
        sheet, minimum = source.sheet, source.spec.minimum_size
        self._variable, self._minimum = variable, minimum
        self._drivers = self._choose_drivers(source)
        self._aims: dict[int, _Aims] = {}
        scores = {}
        for key, block in sheet.occasions.items():
            if len(block.rows) < 2 * minimum:
                continue
            block.load([variable])
            x, y = self._number(sheet, block, block.frame)
            past, swings = (
                sheet.earlier_rows(key).in_place(self._past(sheet, key) @ y),
                self._swings(sheet, key),
            )
            enough = np.count_nonzero(swings, axis=1) >= SWINGERS * minimum
            continuing = (y != 0) & (block.links.places("lag") != NONE)
            self._aims[key] = _Aims(
                np.append(past, np.where(enough, swings @ y, np.nan)),
                Growth(sheet, key, variable.name).moments(y),
                _Grades(x[continuing], sheet.grade[block.rows[continuing]], SWINGERS * minimum),
            )
            scores[key] = y * np.sqrt(np.count_nonzero(y))
        self._minorities = Minorities(source, variable, scores)

    def _choose_drivers(self, source: Source) -> list[Term]:
        """The earlier columns whose changes within a person go most closely with this one's."""
        history, layout = source.sheet.history, source.sheet.layout
        earlier = [other for other in source.predictors(self._variable) if other in history]
        terms = [term for other in earlier for term in history.terms(other, [SWING])]
        links = Links(layout, np.arange(layout.rows)[spaced(layout.rows, SAMPLE)])
        y = history.matrix([Term(SWING, self._variable.name)], links)
        swings = history.matrix(terms[:MOST_CANDIDATES], links)
        closeness = np.abs(_of_unit_length(swings) @ y[0])
        return [terms[position] for position in np.argsort(-closeness)[:MOST_DRIVERS]]

    def restore(self, sheet: Sheet, key: int, drawn: Frame, free: np.ndarray) -> None:
        """Trade the numbers of `free` rows in `drawn`, which holds the rows of occasion `key`."""
        variable, block = self._variable, sheet.occasions[key]
        rows = np.flatnonzero(free & (drawn.states[variable.name] == variable.open))
        if key not in self._aims or len(rows) < self._minimum:
            return
        aims, numbers = self._aims[key], drawn.numbers[variable.name]
        others, target = self._others(sheet, key, ~np.isnan(numbers))
        rising, latent, grades = (
            np.sort(numbers[rows]),
            numbers[rows],
            sheet.grade[block.rows[rows]],
        )
        centres = np.bincount(grades, latent) / np.bincount(grades).clip(1)
        unit = np.sqrt(np.mean((latent - centres[grades]) ** 2) * len(block.rows))
        theirs, growth = others[:, rows], Growth(sheet, key, variable.name)
        products = theirs @ theirs.T + RIDGE * np.eye(len(theirs))
        for turn in range(ROUNDS):
            x, y = self._number(sheet, block, drawn)
            shift = growth.shift(y, aims.between_groups)
            moved = (y + shift).astype(np.float32)
            error = target - others @ moved / max(np.linalg.norm(moved), 1e-9)
            if turn and max(2 * np.abs(error).max(initial=0), np.linalg.norm(shift)) < TOLERANCE:
                return
            # Leaning on the past also adds variance, which the fixed distribution takes back.
            shared = theirs @ y[rows]
            lean = np.linalg.solve(products - np.outer(shared, shared), error) @ theirs
            latent = latent + (lean + shift[rows]) * unit
            latent += aims.grades.shift(x[rows], grades) * rising.std() / max(x[rows].std(), 1e-9)
            numbers[rows[np.argsort(latent)]] = rising

    def _others(self, sheet: Sheet, key: int, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What the number should go with, each of unit length, and how closely."""
        used = np.append(sheet.earlier_rows(key).used, np.ones(len(self._drivers), bool))
        marks, products = self._minorities.aims(key, sheet.occasions[key], known)
        target = np.append(self._aims[key].correlations[used], products)
        others = np.vstack([self._past(sheet, key), self._swings(sheet, key), marks])
        return others[~np.isnan(target)], target[~np.isnan(target)]

    def _number(self, sheet: Sheet, block: Block, frame: Frame) -> tuple[np.ndarray, np.ndarray]:
        """As a feature, and then standardised within grades and of unit length."""
        name = self._variable.name
        x, known = block.features.coded(name, frame)[0], ~np.isnan(frame.numbers[name])
        return x, _of_unit_length(standardised(x, sheet.grade[block.rows], known)[None])[0]

    def _swings(self, sheet: Sheet, key: int) -> np.ndarray:
        """A fixed-effects slope is a correlation with these."""
        return _of_unit_length(sheet.history.matrix(self._drivers, sheet.occasions[key].links))

    def _past(self, sheet: Sheet, key: int) -> np.ndarray:
        if not len(earlier := sheet.earlier_rows(key).rows):
            return np.zeros(earlier.shape, np.float32)
        return _of_unit_length(sheet.history.at(self._variable.name, earlier, 0))


class _Grades:
    """A number's real mean and spread in each grade that enough people reach. Left to the model,
    those who repeat a grade come out too much like the others."""

    def __init__(self, x: np.ndarray, grades: np.ndarray, fewest: int) -> None:
        self._fewest = fewest
        self._means, self._spreads = self._moments(x, grades, int(grades.max(initial=0)) + 1)

    def shift(self, x: np.ndarray, grades: np.ndarray) -> np.ndarray:
        """What to add to each row for its grade to have them."""
        count = len(self._means)
        means, spreads = self._moments(x, grades, count)
        stretch = np.nan_to_num(self._spreads / spreads[:count] - 1).clip(-0.5, 1)
        offset = np.nan_to_num(self._means - means[:count] * (1 + stretch))
        stretch, offset = (
            np.append(each, 0).take(grades, mode="clip") for each in (stretch, offset)
        )
        return offset + stretch * x

    def _moments(self, x: np.ndarray, grades: np.ndarray, count: int) -> np.ndarray:
        sizes = np.bincount(grades, None, count)
        sizes = np.where(sizes >= self._fewest, sizes, np.nan)
        means, squares = (np.bincount(grades, each, count) / sizes for each in (x, x * x))
        return np.array([means, np.sqrt(np.maximum(squares - means**2, 1e-9))])


def _of_unit_length(values: np.ndarray) -> np.ndarray:
    """Each row centred and scaled. A zero stands for no value, and stays."""
    present = values != 0
    means = values.sum(axis=1) / np.count_nonzero(present, axis=1).clip(1)
    values = (values - present * means[:, None].astype(np.float32)).astype(np.float32, copy=False)
    return values / np.sqrt(np.vecdot(values, values)).clip(1e-9)[:, None]
