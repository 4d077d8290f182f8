"""A study's files, with each row joined to the same person's other rows."""

from functools import cached_property

import numpy as np

from ...panel.layout import NONE, Layout
from ...panel.waves import wave_numbers
from ...table import NumberColumn
from ..study import Cells, Sample, Study


class Followed:
    """One file, real or synthetic."""

    def __init__(self, sample: Sample, layout: Layout) -> None:
        self.sample, self.layout = sample, layout
        self._pairs: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    @cached_property
    def person(self) -> np.ndarray:
        """Numbered in the order of `layout.entries`."""
        entries = self.layout.entries
        numbers = np.empty(self.layout.rows, np.intp)
        numbers[entries] = np.arange(len(entries))
        return numbers[self.layout.paths.first]

    def pairs(self, lag: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows, and those of the same person and series that many waves before them."""
        if lag not in self._pairs:
            tracks, wave = self.layout.tracks, self.layout.wave
            track = tracks.spread(np.arange(len(tracks.starts)))
            keys = (track * (wave.max() + 1 + lag) + wave)[tracks.order]
            places = np.searchsorted(keys, keys - lag)
            found = keys[places] == keys - lag
            self._pairs[lag] = tracks.order[found], tracks.order[places[found]]
        return self._pairs[lag]

    def means(self, values: np.ndarray) -> np.ndarray:
        """Each person's mean of the values that they have."""
        known = ~np.isnan(values)
        return np.bincount(self.person, np.where(known, values, 0)) / np.bincount(
            self.person, known
        )

    def changers(self, name: str) -> int:
        """How many people have two different values. Blanks and missing codes do not count."""
        column = self.sample.table[name]
        if isinstance(column, NumberColumn):
            values, known = column.values, ~np.isnan(column.values)
        else:
            values, known = self.sample.atoms(name), ~column.blank
        first = np.empty(len(self.layout.entries), values.dtype)
        first[self.person[known]] = values[known]
        return len(np.unique(self.person[known & (values != first[self.person])]))


class Timetable:
    """The real data's waves and series, by which every file is laid out."""

    def __init__(self, study: Study) -> None:
        assert study.panel.time and study.design.id
        self.study, self.time, self.id = study, study.panel.time, study.design.id
        column = study.real.table[self.time]
        waves, self.waves = wave_numbers(column, study.panel.waves)
        self._times, examples = np.unique(self._time_of(study.real), return_index=True)
        self._wave_of_time = waves[examples]
        self._series = Cells(study.real, [name for name in study.panel.by if name in study.columns])
        self.series = [", ".join(self._series.spell(k)) for k in range(self._series.count)]
        self.real = self.follow(study.real)
        names = [name for name in study.columns if name not in study.panel.keys]
        self.varying = tuple(name for name in names if self.real.changers(name))
        self.fixed = tuple(n for n in names if n in study.personal and n not in self.varying)

    def follow(self, sample: Sample) -> Followed:
        """Another tool's file may have times or series that the real data lacks. They are left
        out."""
        times, series = self._time_of(sample), self._series.of(sample)
        places = np.searchsorted(self._times, times).clip(max=len(self._times) - 1)
        wave = np.where(self._times[places] == times, self._wave_of_time[places], NONE)
        person = sample.table[self.id].encode()[0] if sample.persons is None else sample.persons
        layout = Layout(person.astype(np.intp), wave, series, self._series.count)
        known = (wave != NONE) & (series < self._series.count) & (person != NONE)
        if known.all():
            return Followed(sample, layout)
        return Followed(sample.take(np.flatnonzero(known)), layout.take(np.flatnonzero(known)))

    def _time_of(self, sample: Sample) -> np.ndarray:
        if sample.variables[self.time].numeric:
            return sample.values(self.time)
        return sample.atoms(self.time)
