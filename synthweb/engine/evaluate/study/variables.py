"""How a real column is cut into bins, which every file then shares."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...table import BLANK, CategoryColumn, Column, NumberColumn

EXACT_UP_TO = 100  # a number with no more values than this is matched exactly as a key
LEVELS_UP_TO = 25  # and with no more than this, each value is also reported as a level
DISPLAY_BINS = 20
COARSE_BINS = 5
COARSE_LEVELS = 10
COMMON = 10  # a level needs this many records to have a cell of its own in a two-way table
BLANK_LABEL = "(blank)"
OTHER_LABEL = "(other)"


@dataclass(frozen=True)
class Binning:
    """`of_atom` gives each atom's bin. The last bin is always the blank one."""

    of_atom: np.ndarray
    labels: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class Variable:
    """Each cell falls in an atom: the finest bin that any measure needs.

    A category's atoms are its levels, one for all the levels that the real data lacks, and the
    blank. A number's are the intervals between `edges`, its codes, and the blank. `display` merges
    them for charts, and `coarse` for two-way tables, subgroups and sensitive values.
    """

    name: str
    atoms: tuple[str, ...]
    display: Binning
    coarse: Binning
    has_levels: bool
    edges: np.ndarray | None = None
    mean: float = 0
    sd: float = 0
    low: float = 0
    high: float = 0
    step: float = 0
    # Where each `display` bin of a number lies on its axis.
    centres: tuple[float, ...] = ()

    @property
    def numeric(self) -> bool:
        return self.edges is not None

    def atoms_of(self, column: Column) -> np.ndarray:
        blank = len(self.atoms) - 1
        kind = np.min_scalar_type(blank)
        if isinstance(column, NumberColumn):
            assert self.edges is not None
            atoms = self._intervals(column.values)
            atoms[np.isnan(column.values)] = blank
            if column.codes is not None:
                atoms = np.where(column.codes == BLANK, atoms, len(self.edges) + 1 + column.codes)
        else:
            assert isinstance(column, CategoryColumn)
            atoms = np.append(np.minimum(np.arange(len(column.levels)), blank - 1), blank)
            atoms = atoms.astype(kind).take(column.codes)
        return atoms.astype(kind, copy=False)

    def _intervals(self, values: np.ndarray) -> np.ndarray:
        """Every edge is a whole number of half steps from `low`, so a table will do."""
        assert self.edges is not None
        halves = 2 * (self.high - self.low) / self.step if self.step else np.inf
        if halves > len(values):
            return np.searchsorted(self.edges, values, "right")
        middles = self.low + (np.arange(round(halves) + 1) + 0.5) * self.step / 2
        places = np.fmax(np.fmin((values - self.low) * (2 / self.step), halves), 0)
        return np.searchsorted(self.edges, middles).take(places.astype(np.intp))


def describe(column: Column) -> Variable:
    if isinstance(column, NumberColumn):
        return _number(column)
    assert isinstance(column, CategoryColumn)
    counts = np.bincount(column.codes[column.codes != BLANK], minlength=len(column.levels))
    return Variable(
        column.name,
        (*column.levels, "(not in the real data)", BLANK_LABEL),
        _commonest(column.levels, counts, LEVELS_UP_TO, 1),
        _commonest(column.levels, counts, COARSE_LEVELS, min(COMMON, counts.sum() // 20 + 1)),
        has_levels=True,
    )


def _commonest(levels: tuple[str, ...], counts: np.ndarray, most: int, fewest: int) -> Binning:
    top = np.argsort(-counts, kind="stable")[:most]
    top = np.sort(top[counts[top] >= fewest])
    of_atom = np.full(len(levels) + 2, len(top))
    of_atom[top], of_atom[-1] = np.arange(len(top)), len(top) + 1
    return Binning(of_atom, (*(levels[code] for code in top), OTHER_LABEL, BLANK_LABEL))


def _number(column: NumberColumn) -> Variable:
    ordered = np.sort(column.values[~np.isnan(column.values)])
    if not len(ordered):
        ordered = np.zeros(1)
    distinct = ordered[np.append(True, ordered[1:] > ordered[:-1])]
    midpoints = (distinct[1:] + distinct[:-1]) / 2

    def cuts(at: np.ndarray) -> np.ndarray:
        """Just above each of these, so that equal values stay together."""
        places = np.searchsorted(distinct, at, "right") - 1
        return midpoints[np.unique(np.clip(places, 0, len(midpoints) - 1))[: len(midpoints)]]

    def quantiles(shares: np.ndarray) -> np.ndarray:
        return ordered[(shares * (len(ordered) - 1)).astype(int)]

    coarse = midpoints
    if len(distinct) > COARSE_BINS + 1:
        coarse = cuts(quantiles(np.arange(1, COARSE_BINS) / COARSE_BINS))
    display = midpoints
    if len(distinct) > LEVELS_UP_TO:
        start, end = quantiles(np.array([0.005, 0.995]))
        step = (end - start) / DISPLAY_BINS
        if column.decimals is not None:  # bins that hold unequal numbers of values look jagged
            step = np.ceil(step * 10**column.decimals) / 10**column.decimals
        steps = start + step * np.arange(DISPLAY_BINS)
        display = cuts(steps[steps <= end] + step * 1e-9)
    edges = midpoints if len(distinct) <= EXACT_UP_TO else np.union1d(coarse, display)

    centres = distinct
    if len(distinct) > LEVELS_UP_TO:
        half = np.median(np.diff(display)) / 2 if len(display) > 1 else 0
        ends = display[:1] - half, (display[1:] + display[:-1]) / 2, display[-1:] + half
        centres = np.concatenate(ends).clip(distinct[0], distinct[-1])

    def binning(chosen: np.ndarray) -> Binning:
        numbers = np.append(0, np.searchsorted(chosen, edges, "right"))
        others = len(chosen) + 1 + np.arange(len(column.levels) + 1)
        labels = (*_ranges(column, distinct, chosen), *column.levels, BLANK_LABEL)
        return Binning(np.concatenate([numbers, others]), labels)

    return Variable(
        column.name,
        binning(edges).labels,
        binning(display),
        binning(coarse),
        has_levels=len(distinct) <= LEVELS_UP_TO,
        edges=edges,
        mean=float(ordered.mean()),
        sd=float(ordered.std()) if len(distinct) > 1 else 0,
        low=float(distinct[0]),
        high=float(distinct[-1]),
        step=0 if column.decimals is None or column.date_format else 10.0**-column.decimals,
        centres=() if column.date_format else tuple(centres.tolist()),
    )


def _ranges(column: NumberColumn, distinct: np.ndarray, edges: np.ndarray) -> list[str]:
    bounds = [0, *np.searchsorted(distinct, edges).tolist(), len(distinct)]
    ends = np.array(
        [(distinct[start], distinct[max(stop - 1, 0)]) for start, stop in pairwise(bounds)]
    )
    if column.date_format or (column.decimals is not None and column.decimals <= 4):
        spelled = column.spell_numbers(ends.ravel()).to_pylist()
    else:
        digits = 6 if len(edges) + 1 == len(distinct) else 4
        spelled = [f"{float(f'{number:.{digits}g}'):.12g}" for number in ends.ravel()]
    pairs = zip(spelled[::2], spelled[1::2], strict=True)
    return [first if first == last else f"{first} to {last}" for first, last in pairs]
