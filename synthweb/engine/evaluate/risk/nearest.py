"""Each record's nearest row, among those in its block. The work is linear in the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...methods.groups import in_order
from ...table import Column
from ..study import Cells, Sample, Study, Variable
from ..study.sample import numbers_in

BLOCK_ROWS = 120
MOST_CANDIDATES = 1000  # only rows that no bin tells apart ever fill so large a block
CELLS_AT_ONCE = 100_000
MOSTLY_SEEN = 0.2
WORD = 64  # bits


def comparable(study: Study, names: Sequence[str]) -> list[str]:
    """Leave out what the real data mostly lacks: it would make a copy look far from its source."""
    return [name for name in names if study.filled.get(name, 0) < MOSTLY_SEEN]


class Surprise:
    """How unusual a row would be among these people, taking each column alone."""

    def __init__(self, people: Sample, names: Sequence[str]) -> None:
        self._of_atom = {}
        for name in names:
            variable = people.variables[name]
            counts = np.bincount(people.atoms(name), minlength=len(variable.atoms))
            if variable.numeric:
                counts = np.bincount(variable.display.of_atom, counts)[variable.display.of_atom]
            self._of_atom[name] = -np.log(counts.clip(1) / people.rows)

    def of(self, sample: Sample) -> np.ndarray:
        total = np.zeros(sample.rows)
        for name, of_atom in self._of_atom.items():
            total += of_atom.take(sample.atoms(name))
        return total


@dataclass(frozen=True)
class Points:
    """Rows of `columns` columns. `marks` holds a bit for each level of the smaller categories.

    In `numbers`, a number spans 0 to 1, and whatever else differs is at least 1 apart.
    """

    numbers: np.ndarray
    marks: np.ndarray
    columns: int

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: np.ndarray) -> "Points":
        return Points(self.numbers.take(rows, axis=0), self.marks.take(rows, axis=0), self.columns)


def gower_points(sample: Sample, names: Sequence[str]) -> Points:
    numbers, words, used = [], [np.zeros(sample.rows, np.uint64)], 0
    for name in names:
        variable = sample.variables[name]
        if variable.numeric:
            numbers.append(
                sample.each(name, partial(scaled, variable, variable.high - variable.low))
            )
        elif len(variable.atoms) > WORD:
            numbers.append(sample.atoms(name))
        else:
            if used + len(variable.atoms) > WORD:
                words, used = [*words, np.zeros(sample.rows, np.uint64)], 0
            words[-1] |= np.uint64(1 << used) << sample.atoms(name)
            used += len(variable.atoms)
    # Rows of eight numbers are copied far faster than rows of five to seven.
    by_column = np.zeros((len(numbers) + -len(numbers) % 4, sample.rows), np.float32)
    for row, values in zip(by_column, numbers, strict=False):
        row[:] = values
    return Points(np.ascontiguousarray(by_column.T), np.column_stack(words), len(names))


def scaled(variable: Variable, unit: float, column: Column) -> np.ndarray:
    """A number in these units. Each code, and the blank, is far from all else."""
    points = (numbers_in(column) - variable.low) / (unit or 1)
    if (missing := np.isnan(points)).any():
        points[missing] = -1e6 - 2.0 * variable.atoms_of(column.take(missing))
    return points


def blocks_of(study: Study, people: Sample, names: Sequence[str], *, by_group: bool) -> Cells:
    """Split by categories first: small changes to a number could cross one of its cuts."""
    blocks = Cells(people, study.known_groups if by_group else ())

    def order(name: str) -> tuple[bool, bool, float]:
        shares = np.bincount(people.atoms(name)) / people.rows
        return study.variables[name].numeric, name in study.filled, float(shares @ shares)

    ordered = sorted(names, key=order)
    for name in ordered:
        variable = study.variables[name]
        bins = variable.coarse.of_atom if variable.numeric else np.arange(len(variable.atoms))
        blocks.split(name, bins, BLOCK_ROWS)
    for name in (name for name in ordered if study.variables[name].numeric):
        blocks.split(name, np.arange(len(study.variables[name].atoms)), BLOCK_ROWS)
    return blocks


class Candidates:
    """Rows to search among, by block. Block number `count` holds the rows in none."""

    def __init__(self, blocks: np.ndarray, count: int) -> None:
        self._order = in_order(blocks)
        sizes = np.bincount(blocks, minlength=count + 1)
        self._starts = np.cumsum(sizes) - sizes
        self._sizes = np.append(np.minimum(sizes[:count], MOST_CANDIDATES), 0)

    def pairs(
        self, blocks: np.ndarray, at_once: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Some positions in `blocks`, how many candidates each has, and those candidates."""
        # A block's searches follow one another, while its rows are still in the processor's cache.
        searching = in_order(blocks)
        searching = searching[self._sizes[blocks[searching]] > 0]
        work = np.cumsum(self._sizes[blocks[searching]]) // at_once
        for part in np.split(searching, np.flatnonzero(np.diff(work)) + 1) if len(work) else ():
            sizes = self._sizes[blocks[part]]
            ends = sizes.cumsum()
            places = (self._starts[blocks[part]] - ends + sizes).repeat(sizes) + np.arange(ends[-1])
            yield part, sizes, self._order.take(places)


class Neighbours(Candidates):
    def __init__(self, points: Points, blocks: np.ndarray, count: int) -> None:
        super().__init__(blocks, count)
        self._points = points

    def nearest(
        self, points: Points, blocks: np.ndarray, apart_from: np.ndarray | None = None
    ) -> np.ndarray:
        """Gower distances, infinite in an empty block. `apart_from` gives each a row to ignore."""
        found = np.full(len(points), np.inf)
        ones, words = np.ones(points.numbers.shape[1], np.float32), points.marks.shape[1]
        for part, sizes, rows in self.pairs(blocks, CELLS_AT_ONCE // (len(ones) + 2 * words) + 1):
            pairs, sought = self._points[rows], points[part]
            gaps, unlike = pairs.numbers, pairs.marks
            gaps -= sought.numbers.repeat(sizes, axis=0)
            unlike ^= sought.marks.repeat(sizes, axis=0)
            distances = np.abs(gaps, out=gaps).clip(0, 1, out=gaps) @ ones
            # A category that differs has a bit set on each side.
            distances += np.einsum("ij->i", np.bitwise_count(unlike), dtype=np.float32) / 2
            if apart_from is not None:
                distances[rows == apart_from[part].repeat(sizes)] = np.inf
            found[part] = np.minimum.reduceat(distances, sizes.cumsum() - sizes)
        return found / points.columns


def fingerprints(sample: Sample, names: Sequence[str]) -> np.ndarray:
    """A 64-bit hash of each row's values."""
    hashes = np.zeros(sample.rows, np.uint64)
    for name in names:
        variable = sample.variables[name]
        bits = (
            sample.each(name, partial(_bits, variable)) if variable.numeric else sample.atoms(name)
        )
        hashes = extended(hashes, bits)
    return hashes


def extended(hashes: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The hashes of the same rows with one more column."""
    hashes = hashes * np.uint64(0x9E3779B97F4A7C15)
    hashes ^= hashes >> np.uint64(31)
    hashes += codes.astype(np.uint64, copy=False)
    return hashes


def _bits(variable: Variable, column: Column) -> np.ndarray:
    values = numbers_in(column)
    bits = (values + 0.0).view(np.uint64)
    if (missing := np.isnan(values)).any():
        bits[missing] = ~variable.atoms_of(column.take(missing)).astype(np.uint64)
    return bits
