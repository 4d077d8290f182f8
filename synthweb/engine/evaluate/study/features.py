"""Numbers that can be averaged over a group, and their sums."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, repeat

import numpy as np

from .crossing import Coded, cross
from .sample import Sample
from .study import Study


@dataclass(frozen=True)
class Feature:
    """A number in standard deviations, or whether a column is in one coarse bin."""

    column: str
    bin: int | None = None
    level: str | None = None

    def __str__(self) -> str:
        return f"“{self.column}”" if self.level is None else f"“{self.column}” = {self.level}"

    def of(self, sample: Sample) -> np.ndarray:
        if self.bin is None:
            return sample.standardised(self.column)
        binning = sample.variables[self.column].coarse
        of_atom = np.append(binning.of_atom[:-1] == self.bin, np.nan)
        return of_atom.take(sample.atoms(self.column))

    def sides(self, sample: Sample) -> Coded:
        """0 outside the bin, 1 inside it and 2 where the column is blank."""
        of_atom = np.append(sample.variables[self.column].coarse.of_atom[:-1] == self.bin, 2)
        return Coded(of_atom.astype(np.uint8).take(sample.atoms(self.column)), 3)


def commonest_level(study: Study, name: str) -> Feature:
    labels = study.variables[name].coarse.labels
    top = int(np.bincount(study.real.coarse(name), minlength=len(labels))[:-1].argmax())
    return Feature(name, top, labels[top])


def features_of(study: Study, names: Iterable[str]) -> list[Feature]:
    return [Feature(n) if n in study.numbers else commonest_level(study, n) for n in names]


class Tally:
    """A column's weighted powers, ready to be summed by any grouping. Blanks count for nothing."""

    def __init__(self, values: np.ndarray, weights: np.ndarray | None = None) -> None:
        missing = np.isnan(values)
        if missing.any():
            values = np.where(missing, 0, values)
            weights = ~missing * (1.0 if weights is None else weights)
        self.values, self.weights = values, weights
        self.first = values if weights is None else values * weights

    def sums(self, codes: np.ndarray, size: int, powers: int = 2) -> np.ndarray:
        """Row p holds the sums of weight times value to the power p, for codes below `size`."""
        return sums_of([self], codes, size, powers)[0]


def sums_of(tallies: Iterable[Tally], codes: np.ndarray, size: int, powers: int = 2) -> np.ndarray:
    """Each tally's `sums`. Those that have the same weights share the sums of them."""
    length = max(size, codes.max(initial=0) + 1)

    def total(terms: np.ndarray | None) -> np.ndarray:
        # This is quicker than `np.bincount`, which first looks for the largest code.
        totals = np.zeros(length)
        np.add.at(totals, codes, 1.0 if terms is None else terms)
        return totals[:size]

    found, weights, sizes = [], None, None
    for tally in tallies:
        if sizes is None or tally.weights is not weights:
            weights, sizes = tally.weights, total(tally.weights)
        terms = accumulate(repeat(tally.values, powers - 1), np.multiply, initial=tally.first)
        found.append([sizes, *map(total, terms)])
    return np.array(found, float)


def feature_sums(
    sample: Sample,
    features: Sequence[Feature],
    codes: np.ndarray,
    size: int,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Each feature's count, sum and sum of squares by code. A code of `size` is left out."""
    sums = np.empty((len(features), 3, size))
    numbers = [i for i, feature in enumerate(features) if feature.bin is None]
    levels = [i for i, feature in enumerate(features) if feature.bin is not None]
    if numbers:
        tallies = (Tally(features[i].of(sample), weights) for i in numbers)
        sums[numbers] = sums_of(tallies, codes, size)
    tables = cross(Coded(codes, size + 1), (features[i].sides(sample) for i in levels), weights)
    for i, table in zip(levels, tables, strict=True):
        outside, inside, _ = table[:size].T
        sums[i] = outside + inside, inside, inside
    return sums


def mean_of_files(figures: Iterable[np.ndarray]) -> np.ndarray:
    """The mean of each figure over the files in which it exists."""
    total = count = np.zeros(())
    for figure in figures:
        exists = np.isfinite(figure)
        total, count = total + np.where(exists, figure, 0), count + exists
    return total / count
