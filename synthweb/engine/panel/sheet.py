"""One panel, real or synthetic, cut into the blocks of rows that its models work on."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from ..methods.features import Coding
from ..plan.variables import MISSING, Frame, Variable
from .history import History, PanelFeatures
from .layout import NONE, Layout, rows_by

LAGS = 6


class EarlierRows:
    """For some rows: the last few of the same series, the first, and the last of any series.

    `rows` holds only those that are `used`, which enough people have.
    """

    def __init__(self, layout: Layout, rows: np.ndarray, minimum: int) -> None:
        tracks, links = layout.tracks, [rows]
        for _ in range(LAGS):
            links.append(np.where(links[-1] == NONE, NONE, tracks.before[links[-1]]))
        links.append(np.where(tracks.position[rows] > LAGS, tracks.first[rows], NONE))
        if layout.series_count > 1:
            links.append(layout.paths.before[rows])
        every = np.array(links[1:])
        self.used = np.count_nonzero(every != NONE, axis=1) >= minimum
        self.rows = every[self.used]

    def in_place(self, figures: np.ndarray) -> np.ndarray:
        """A figure for each of `rows`, with NaN for those that are not used."""
        every = np.full((len(self.used), *figures.shape[1:]), np.nan)
        every[self.used] = figures
        return every


class Block:
    """Some of a sheet's rows, still sorted by group. It holds the columns that it has loaded."""

    def __init__(self, whole: Frame, rows: np.ndarray, codings: Sequence[Coding], minimum: int):
        self.rows = rows
        self.frame = Frame(whole.groups.take(rows))
        self.features = PanelFeatures(codings, self.frame.groups, minimum)
        self._whole = whole
        self._loaded: set[str] = set()

    def load(self, variables: Iterable[Variable]) -> None:
        for variable in variables:
            if variable.name not in self._loaded:
                self.fetch(variable.name, variable.name, self.rows)
                self.features.update(variable, self.frame)
                self._loaded.add(variable.name)

    def forget(self, variable: Variable) -> None:
        self._loaded.discard(variable.name)

    def fetch(self, name: str, source: str, rows: np.ndarray) -> None:
        """Set the column `name` to the whole sheet's `source` in these rows."""
        self.frame.states[name] = self._whole.states[source][rows]
        if source in self._whole.numbers:
            self.frame.numbers[name] = self._whole.numbers[source][rows]

    def hand_back(self, variable: Variable, drawn: Frame, rows: np.ndarray) -> None:
        """Write the marked rows of a column into the whole sheet."""
        name, at = variable.name, self.rows[rows]
        self._whole.states[name][at] = drawn.states[name][rows]
        if name in self._whole.numbers:
            self._whole.numbers[name][at] = drawn.numbers[name][rows]


class Sheet:
    """`redrawn` marks the rows whose kept columns are synthesised."""

    def __init__(
        self,
        frame: Frame,
        layout: Layout,
        grade: np.ndarray,
        redrawn: np.ndarray,
        codings: Sequence[Coding],
        minimum: int,
    ) -> None:
        self.frame, self.layout, self.grade = frame, layout, grade
        self._history = History(layout, frame.groups.index, grade, codings)
        self._unrecorded: list[Variable] = []
        self._earlier_rows: dict[int, EarlierRows] = {}
        self._redrawn, self._codings, self._minimum = redrawn, codings, minimum

    @property
    def history(self) -> History:
        """Brought up to date only when asked for, as some synthesisers never look."""
        while self._unrecorded:
            self.record(self._unrecorded.pop(0), self.occasions.values())
        return self._history

    @cached_property
    def occasions(self) -> dict[int, Block]:
        return {key: self._block(rows) for key, rows in self.layout.occasions.items()}

    @cached_property
    def whole(self) -> Block:
        return self._block(np.arange(self.frame.rows))

    @cached_property
    def entries(self) -> Block:
        return self._block(self.layout.entries)

    @cached_property
    def waves(self) -> dict[int, Block]:
        return {key: self._block(rows) for key, rows in rows_by(self.layout.wave).items()}

    def earlier_rows(self, key: int) -> EarlierRows:
        if key not in self._earlier_rows:
            rows = self.layout.occasions[key]
            self._earlier_rows[key] = EarlierRows(self.layout, rows, self._minimum)
        return self._earlier_rows[key]

    def redrawn(self, variable: Variable) -> np.ndarray:
        return np.ones(self.frame.rows, bool) if variable.redrawn is None else self._redrawn

    def make_room(self, variable: Variable) -> None:
        """Give a column arrays of its own to be drawn into, holding whatever is kept of it."""
        self.frame.put(variable, self.redrawn(variable), np.array(MISSING), np.array(np.nan))

    def follow(self, variable: Variable) -> None:
        """Enter a whole column in the history, once it is drawn."""
        self._unrecorded.append(variable)

    def record(self, variable: Variable, blocks: Iterable[Block]) -> None:
        """Enter the occasions of a column that have just been drawn."""
        for block in blocks:
            block.forget(variable)
            block.load([variable])
            known = ~np.isnan(block.frame.number(variable.name))
            self._history.record(variable, block.rows, block.features.column(variable.name), known)

    def _block(self, rows: np.ndarray) -> Block:
        return Block(self.frame, rows, self._codings, self._minimum)
