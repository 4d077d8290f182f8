"""Each record's nearest row, among those in its block. The work is linear in the rows."""

from collections.abc import Callable, Sequence

import numpy as np

from ..study import Cells, Sample, Study

BLOCK_ROWS = 120
MOST_CANDIDATES = 1000  # only rows that no bin tells apart ever fill so large a block
CELLS_AT_ONCE = 200_000
MOSTLY_SEEN = 0.2

Distance = Callable[[np.ndarray], np.ndarray]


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


def gower_points(sample: Sample, names: Sequence[str]) -> np.ndarray:
    """Numbers span 0 to 1, and whatever else differs is at least 1 apart."""
    points = np.empty((len(names), sample.rows), np.float32)
    for row, name in zip(points, names, strict=True):
        variable = sample.variables[name]
        if variable.numeric:
            row[:] = (sample.values(name) - variable.low) / (variable.high - variable.low or 1)
            if (missing := np.isnan(row)).any():
                row[missing] = -2.0 - sample.atoms(name)[missing]
        else:
            row[:] = sample.atoms(name)
    return np.ascontiguousarray(points.T)


def gower(differences: np.ndarray) -> np.ndarray:
    columns = differences.shape[1]
    capped = np.minimum(differences, np.ones(1, differences.dtype), out=differences)
    return capped @ np.full(columns, 1 / columns, differences.dtype)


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


class Neighbours:
    """Rows to search among, in order of block. Block number `count` holds the rows in none."""

    def __init__(
        self, points: np.ndarray, blocks: np.ndarray, count: int, distance: Distance = gower
    ) -> None:
        self._order = np.argsort(blocks.astype(np.min_scalar_type(count)), kind="stable")
        self._points = points.take(self._order, axis=0)
        sizes = np.bincount(blocks, minlength=count + 1)
        self._starts = np.cumsum(sizes) - sizes
        self._sizes = np.append(np.minimum(sizes[:count], MOST_CANDIDATES), 0)
        self._distance = distance

    def nearest(
        self, points: np.ndarray, blocks: np.ndarray, apart_from: np.ndarray | None = None
    ) -> np.ndarray:
        """Infinite where the block is empty. `apart_from` gives each point a row to ignore."""
        found = np.full(len(points), np.inf)
        searching = np.flatnonzero(self._sizes[blocks])
        work = np.cumsum(self._sizes[blocks[searching]]) * points.shape[1] // CELLS_AT_ONCE
        for part in np.split(searching, np.flatnonzero(np.diff(work)) + 1) if len(work) else ():
            sizes = self._sizes[blocks[part]]
            firsts = np.cumsum(sizes) - sizes
            rows = np.repeat(self._starts[blocks[part]] - firsts, sizes) + np.arange(sizes.sum())
            differences = self._points.take(rows, axis=0)
            differences -= np.repeat(points[part], sizes, axis=0)
            distances = self._distance(np.abs(differences, out=differences))
            if apart_from is not None:
                distances[self._order[rows] == np.repeat(apart_from[part], sizes)] = np.inf
            found[part] = np.minimum.reduceat(distances, firsts)
        return found


def fingerprints(
    sample: Sample, names: Sequence[str], start: np.ndarray | None = None
) -> np.ndarray:
    """A 64-bit hash of each row's values, which may carry on from `start`."""
    hashes = np.zeros(sample.rows, np.uint64) if start is None else start.astype(np.uint64)
    for name in names:
        if sample.variables[name].numeric:
            values = sample.values(name)
            bits = (values + 0.0).view(np.uint64)
            if (missing := np.isnan(values)).any():
                bits[missing] = ~sample.atoms(name)[missing].astype(np.uint64)
        else:
            bits = sample.atoms(name)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(31)
        hashes += bits
    return hashes
