"""How many rows would equal a unique real record if the file copied none.

A newcomer equals a unique record about as often as a record has one twin (Good-Turing). A file
that is smoother than the real data does so less often: by the Cauchy-Schwarz inequality, at most
the geometric mean of that and of how often its own rows are twins where no real record lies.

That falls short for a file that spreads its numbers evenly, and so has hardly any twins. There,
chance is how often its rows equal decoys: unique records with one number moved by a step or two.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...table import NumberColumn
from ..study import Cells, Sample, Study
from .nearest import Surprise, extended, fingerprints

# Where common records match by chance, copying still shows among the unusual ones.
KINDS = ("a unique", "a unique and unusual", "a unique and very unusual")
SHARES = (1, 0.5, 0.2)
DECOY_STEPS = (-2, -1, 1, 2)


@dataclass(frozen=True)
class Count:
    """Of the `share` of real records that are of one kind. `noise` is that of the difference."""

    matches: int
    expected: float
    noise: float
    share: float


class ChanceMatches:
    """For the files made from the `real` dataset. Rows match only within one of `groups`.

    Each sample comes with its `hashes`: the fingerprints of `names`.
    """

    def __init__(
        self, study: Study, real: Sample, hashes: np.ndarray, names: list[str], groups: Cells
    ) -> None:
        self.real, self._names, self._groups = real, names, groups
        self._known, records, counts = np.unique(
            extended(hashes, groups.real), return_inverse=True, return_counts=True
        )
        first = np.empty(len(counts), np.intp)
        first[records] = np.arange(real.rows)
        self._rarity = _Rarity(real, names, groups) if (counts == 2).any() else None
        rarity = np.zeros(real.rows)
        self._cuts = np.array([-np.inf])
        if self._rarity:
            rarity = self._rarity.of(real, groups.real, counts[records])
            self._cuts = np.append(-np.inf, np.quantile(rarity, 1 - np.array(SHARES[1:])))
        self._shares = self._by_kind(rarity) / real.rows
        self._uniques, self._unique_rows = self._known[counts == 1], first[counts == 1]
        self._unique_rarity = rarity[self._unique_rows]

        sizes, twins = groups.sizes[groups.real], first[counts == 2]
        self._pairs = self._by_kind(rarity[twins], 2 * _with_oneself(sizes[twins]))
        # Someone alone in a group can have no twin, and is matched as often as any pair is.
        any_pair = counts @ (counts - 1) / max((sizes - 1).sum(), 1)
        self._alone = any_pair * self._by_kind(rarity[sizes == 1])
        # Two records are twins only if both are whole, but a filled-in row needs only one to be.
        whole = np.ones(real.rows, bool)
        for name in (name for name in names if name in study.filled):
            whole &= real.atoms(name) != len(study.variables[name].atoms) - 1
        self._whole = max(whole.mean(), 0.25)

    def count(self, file: Sample, hashes: np.ndarray) -> dict[str, Count]:
        cells = self._groups.of(file)
        hashes = extended(hashes, cells)
        ordered = np.sort(hashes)
        matches = self._by_kind(self._unique_rarity[among(ordered, self._uniques)])
        scale = file.rows / self.real.rows / self._whole
        ours = self._pairs + 2
        theirs = np.minimum(self._pairs_of(file, cells, hashes, ordered) + 2, ours * scale**2)
        expected = np.sqrt(self._pairs * theirs) + self._alone * scale
        if (matches > expected + np.sqrt(expected)).any():
            expected = np.maximum(expected, self._decoy_matches(ordered))
        # Matches are counted singly, and each side's pairs twice.
        noise = np.sqrt(expected + 1 + (theirs + ours) / 2)
        counts = map(Count, matches, np.minimum(expected, file.rows), noise, self._shares)
        return dict(zip(KINDS, counts, strict=False))

    def _decoy_matches(self, ordered: np.ndarray) -> np.ndarray:
        """Less their standard error, so that luck among the decoys seldom excuses a copy."""
        hashes, rarity = self._decoys
        found = self._by_kind(rarity[among(ordered, hashes)])
        return (found - np.sqrt(found)) / len(DECOY_STEPS)

    @cached_property
    def _decoys(self) -> tuple[np.ndarray, np.ndarray]:
        """Their hashes in order, and the rarity of the records that they stand for."""
        uniques, cells = self.real.take(self._unique_rows), self._groups.real[self._unique_rows]
        hashes, rarities = [np.empty(0, np.uint64)], [np.empty(0)]
        for column in _moved(self.real, uniques, self._names):
            decoys = Sample(uniques.table.with_columns([column]), uniques.variables)
            present = ~np.isnan(column.values)
            hashes.append(extended(fingerprints(decoys, self._names), cells)[present])
            rarities.append(self._unique_rarity[present])
        order = np.argsort(np.concatenate(hashes))
        return np.concatenate(hashes)[order], np.concatenate(rarities)[order]

    def _pairs_of(
        self, file: Sample, cells: np.ndarray, hashes: np.ndarray, ordered: np.ndarray
    ) -> np.ndarray:
        """Ordered pairs of equal rows that no real record equals."""
        repeated, extra = np.unique(ordered[1:][ordered[1:] == ordered[:-1]], return_counts=True)
        new = ~among(self._known, repeated)
        if not self._rarity or not new.any():
            return np.zeros(len(self._cuts))
        rows = np.argsort(hashes)[np.searchsorted(ordered, repeated[new])]
        pairs = (extra * (extra + 1))[new] * _with_oneself(np.bincount(cells)[cells[rows]])
        return self._by_kind(self._rarity.of(file.take(rows), cells[rows], 0), pairs)

    def _by_kind(self, rarity: np.ndarray, weights: np.ndarray | float = 1) -> np.ndarray:
        return ((rarity >= self._cuts[:, None]) * weights).sum(axis=1)


def _moved(real: Sample, uniques: Sample, names: list[str]) -> Iterator[NumberColumn]:
    """The number with the most values, moved by each of the steps, unless it has only a few."""
    fine = (name for name in names if not real.variables[name].has_levels)
    gaps = {name: np.diff(np.unique(real.values(name))) for name in fine}
    if not gaps:
        return
    name = max(gaps, key=lambda name: len(gaps[name]))
    column, step = uniques.table[name], np.nanmin(gaps[name])
    assert isinstance(column, NumberColumn)
    for steps in DECOY_STEPS if column.decimals is not None else ():
        yield replace(column, values=(column.values + steps * step).round(column.decimals or 0))


class _Rarity:
    """Few real records share a rare row's value of the finest column, and few share its others.

    Records equal to the row are not counted, so that a twin is as rare as it would be alone.
    """

    def __init__(self, real: Sample, names: list[str], groups: Cells) -> None:
        tallies = {name: _tally(fingerprints(real, [name])) for name in names}
        self._finest = min(names, key=lambda name: tallies[name][1] @ tallies[name][1])
        self._others = [name for name in names if name != self._finest]
        self._of_finest = tallies[self._finest]
        self._of_others = _tally(extended(fingerprints(real, self._others), groups.real))
        self._surprise = Surprise(real, self._others)
        self._sizes = np.append(groups.sizes, 1)

    def of(self, sample: Sample, cells: np.ndarray, equal: np.ndarray | int) -> np.ndarray:
        finest = _count(*self._of_finest, fingerprints(sample, [self._finest])) - equal
        hashes = extended(fingerprints(sample, self._others), cells)
        others = _count(*self._of_others, hashes) - equal
        if_unrelated = self._sizes[cells] * np.exp(-self._surprise.of(sample))
        return -np.log((finest + 0.5) * (others + np.minimum(if_unrelated, 0.5) + 0.05))


def _tally(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.unique(hashes, return_counts=True)


def _count(ordered: np.ndarray, counts: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    places = np.minimum(np.searchsorted(ordered, hashes), len(ordered) - 1)
    return counts[places] * (ordered[places] == hashes)


def _with_oneself(sizes: np.ndarray) -> np.ndarray:
    """A group of n has n(n - 1) pairs within a file, and n squared between two files."""
    return sizes / (sizes - 1).clip(1)


def among(ordered: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    # Most hashes are ruled out by their first bits, which is far quicker than searching.
    bits = len(ordered).bit_length() + 3
    begun, shift = np.zeros(1 << bits, bool), np.uint64(64 - bits)
    begun[(ordered >> shift).view(np.int64)] = True
    found = begun.take((hashes >> shift).view(np.int64))
    found[found] = (
        ordered.take(np.searchsorted(ordered, hashes[found]), mode="clip") == hashes[found]
    )
    return found
