"""From some of a panel's rows to the same people's other rows."""

from functools import cached_property

import numpy as np

from .layout import NONE, Layout

LAGS = 6


class Links:
    """Each kind of link is worked out once, for all the columns that follow it."""

    def __init__(self, layout: Layout, rows: np.ndarray) -> None:
        self.layout, self.rows = layout, rows
        self._places: dict[str, np.ndarray] = {}

    def places(self, kind: str) -> np.ndarray:
        """The linked rows, as in `Layout.places`."""
        if kind not in self._places:
            self._places[kind] = self.layout.places.take(self._linked(kind))
        return self._places[kind]

    def _linked(self, kind: str) -> np.ndarray:
        """Where a row is lacking, the nearest one stands in."""
        rows, tracks = self.rows, self.layout.tracks
        match kind:
            case "now":
                return rows
            case "lag":
                return self._before
            case "lag 2":
                return self._one_back(self._before)
            case "first":
                return np.where(self._before == NONE, NONE, tracks.first[rows])
            case "other":
                return self._other
            case "other lag":
                return self._one_back(self._other)
            case "lead":
                return np.where(tracks.after[rows] == NONE, rows, tracks.after[rows])
        return tracks.last[rows]

    @cached_property
    def _before(self) -> np.ndarray:
        return self.layout.tracks.before[self.rows]

    @cached_property
    def _other(self) -> np.ndarray:
        previous, series = self.layout.paths.before[self.rows], self.layout.series
        return np.where(series[previous] != series[self.rows], previous, NONE)

    def _one_back(self, rows: np.ndarray) -> np.ndarray:
        further = self.layout.tracks.before[rows]
        return np.where((rows == NONE) | (further == NONE), rows, further)


class EarlierRows:
    """For some rows: the last few of the same series, the first, and the last of any series.

    `rows` holds only those that are `used`, which enough people have.
    """

    def __init__(self, layout: Layout, rows: np.ndarray, minimum: int) -> None:
        tracks, links = layout.tracks, [rows]
        for _ in range(LAGS):
            last = links[-1]
            links.append(
                np.where(last == NONE, NONE, tracks.before.take(last))
                if last.max() > NONE
                else last
            )
        links.append(np.where(tracks.position[rows] > LAGS, tracks.first[rows], NONE))
        if layout.series_count > 1:
            links.append(layout.paths.before[rows])
        every = np.array(links[1:])
        self.used = np.count_nonzero(every != NONE, axis=1) >= minimum
        self.rows = every[self.used]

    def in_place(self, figures: np.ndarray) -> np.ndarray:
        """A figure for each of `rows`, with NaN for those that are not used."""
        every = np.full(len(self.used), np.nan)
        every[self.used] = figures
        return every
