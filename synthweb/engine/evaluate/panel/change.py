"""Change over time in one file, as tables that the real and synthetic files share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...panel.layout import NONE
from ..study.features import Tally
from ..utility.groups import icc
from .figures import Compared
from .following import Followed, Timetable

MOST_LAGS = 6
MOST_COLUMNS = 40
MOST_OUTCOMES, MOST_SUBGROUPS, MOST_SERIES = 6, 5, 6
EVERYONE = ("Everyone",)
FEWEST_GROUPS = 5
PRIOR_PEOPLE = 20


@dataclass(frozen=True)
class Measured:
    """`noise` is the standard error of each of `values`. Both have the shape of `heading`."""

    heading: Compared
    values: np.ndarray
    noise: np.ndarray | float = np.nan


class Change:
    """Chooses what to measure from the real data, so that every file yields the same tables."""

    def __init__(self, timetable: Timetable) -> None:
        self._timetable = timetable
        self._study = study = timetable.study
        self._fewest = study.evidence.policy.small_group
        self._tails: dict[str, float] = {}
        ordered = dict.fromkeys((*study.outcomes, *timetable.varying))
        varying = [name for name in ordered if name in timetable.varying]
        personal = [name for name in varying if name in study.personal]
        self._numbers = [name for name in personal if name in study.numbers][:MOST_COLUMNS]
        # Those that results are broken down by come first, and counters such as age last.
        levelled = [name for name in personal if study.variables[name].has_levels]
        levelled.sort(key=lambda n: (n not in study.subgroups, len(study.variables[n].atoms)))
        self._categories = levelled[:MOST_COLUMNS]
        outcomes = [name for name in study.outcomes if name in personal]
        self.outcomes = ([n for n in outcomes if n not in levelled] or outcomes)[:MOST_OUTCOMES]
        subgroups = [name for name in study.subgroups if name not in study.panel.keys]
        self._subgroups = sorted(subgroups, key=timetable.varying.__contains__)[:MOST_SUBGROUPS]

    def measure(self, file: Followed) -> Iterator[Measured]:
        for name in self.outcomes:
            yield from self._trajectories(file, name)
        for name in self._numbers:
            yield self._lags(file, name)
            yield self._variance(file, name)
        for name in self._categories:
            yield from self._transitions(file, name)
        yield self._attrition(file)
        if self._study.groups:
            yield from self._groups(file)

    def _trajectories(self, file: Followed, name: str) -> Iterator[Measured]:
        waves, series = self._timetable.waves, self._timetable.series
        tally, occasions = Tally(file.sample.values(name)), len(waves) * len(series)
        variance = self._study.variables[name].sd ** 2
        for by in ("", *self._subgroups):
            levels = self._study.variables[by].coarse.labels if by else EVERYONE
            cells = file.layout.occasion + (occasions * file.sample.coarse(by) if by else 0)
            sums = tally.sums(cells, len(levels) * occasions)
            counts, totals, squares = sums.reshape(3, len(levels), len(waves), len(series))
            means = np.where(counts >= self._fewest, totals / counts, np.nan)
            # A cell in which everyone happens to agree is not certain.
            spread = (squares - counts * means**2).clip(0) + PRIOR_PEOPLE * variance
            noise = np.sqrt(spread / (counts + PRIOR_PEOPLE) / counts)
            for k, label in enumerate(series[:MOST_SERIES]):
                heading = Compared(
                    kind="trajectory", column=name, series=label, by=by, rows=levels, columns=waves
                )
                yield Measured(heading, means[..., k], noise[..., k])

    def _lags(self, file: Followed, name: str) -> Measured:
        lags = range(1, min(len(self._timetable.waves), MOST_LAGS + 1))
        values, found = file.sample.standardised(name), np.full((2, 1, len(lags)), np.nan)
        for lag in lags:
            now, then = (values[rows] for rows in file.pairs(lag))
            known = ~np.isnan(now + then)
            # One person's pairs are not separate trials.
            people = min(int(known.sum()), len(file.layout.entries))
            if self._telling(name, people) >= self._fewest:
                r = correlation(now[known], then[known])
                found[:, 0, lag - 1] = r, self._noise(name, r, people)
        heading = Compared(kind="lags", column=name, rows=EVERYONE, columns=tuple(map(str, lags)))
        return Measured(heading, *found)

    def _noise(self, name: str, r: float, people: int) -> float:
        telling = self._telling(name, people)
        return np.sqrt(((1 - r**2) ** 2 + 3 / telling) / telling)

    def _telling(self, name: str, people: int) -> float:
        """Long tails, or a rare flag, leave a correlation to fewer of the people."""
        if name not in self._tails:
            self._tails[name] = np.nanmean(self._study.real.standardised(name) ** 4)
        return people / max(1, self._tails[name] / 3)

    def _variance(self, file: Followed, name: str) -> Measured:
        values = file.sample.values(name)
        share = _icc(values, file.layout.tracks.first)
        between, within = np.array([share, 1 - share]) * np.nanvar(values)
        noise = self._noise(name, share, len(file.layout.entries))
        parts = ("Between people", "Within people", "Person ICC")
        heading = Compared(kind="variance", column=name, rows=EVERYONE, columns=parts)
        return Measured(
            heading, np.array([[between, within, share]]), np.array([[np.nan] * 2 + [noise]])
        )

    def _transitions(self, file: Followed, name: str) -> Iterator[Measured]:
        binning, atoms = self._study.variables[name].display, file.sample.atoms(name)
        now, then = (atoms[rows] for rows in file.pairs(1))
        size = len(binning)
        counts = np.bincount(binning.of_atom[then] * size + binning.of_atom[now], None, size**2)
        totals = counts.reshape(size, size).sum(axis=1, keepdims=True)
        shares = np.where(totals >= self._fewest, counts.reshape(size, size) / totals, np.nan)
        labels = binning.labels
        yield Measured(
            Compared(kind="transitions", column=name, rows=labels, columns=labels), shares
        )
        rate = np.count_nonzero(now != then) / np.float64(len(now))
        noise = np.sqrt(rate * (1 - rate) / min(len(now), len(file.layout.entries)))
        heading = Compared(kind="switching", column=name, rows=EVERYONE, columns=("Switch",))
        yield Measured(heading, np.array([[rate]]), noise)

    def _attrition(self, file: Followed) -> Measured:
        wave, paths, waves = file.layout.wave, file.layout.paths, self._timetable.waves
        first = (paths.before == NONE) | (wave != wave[paths.before])
        kinds = {
            "Present": first,
            "First seen": paths.before == NONE,
            "Last seen": paths.after == NONE,
            "Back after a gap": (paths.before != NONE) & (wave - wave[paths.before] > 1),
        }
        counts = np.array([np.bincount(wave[rows], None, len(waves)) for rows in kinds.values()])
        return Measured(Compared(kind="attrition", rows=tuple(kinds), columns=waves), counts)

    def _groups(self, file: Followed) -> Iterator[Measured]:
        study, waves, (now, then) = self._study, self._timetable.waves, file.pairs(1)
        groups = [cells.of(file.sample) for cells in study.group_cells.values()]
        wave = file.layout.wave[now]
        moved = [np.bincount(wave, group[now] != group[then], len(waves)) for group in groups]
        shares = np.array(moved) / np.bincount(wave, None, len(waves))
        heading = Compared(kind="mobility", rows=study.groups, columns=waves[1:])
        yield Measured(heading, shares[:, 1:])
        if study.group_cells[study.groups[-1]].count >= FEWEST_GROUPS:
            growths = (file.sample.values(name) for name in self.outcomes)
            iccs = np.array([[_icc(y[now] - y[then], groups[-1][now]) for y in growths]])
            heading = Compared(kind="growth", rows=study.groups[-1:], columns=tuple(self.outcomes))
            yield Measured(heading, iccs)


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    # What is left of a constant is rounding error.
    first, second = ((values - values.mean()).round(12) for values in (first, second))
    return first @ second / np.sqrt((first @ first) * (second @ second))


def _icc(values: np.ndarray, units: np.ndarray) -> float:
    return icc(Tally(values - np.nanmean(values)).sums(units, units.max(initial=0) + 1))
