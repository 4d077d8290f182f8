"""One panel, real or synthetic, cut into the blocks of rows that its models work on."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

import numpy as np

from ..methods.features import Coding
from ..methods.groups import Groups
from ..plan.variables import MISSING, Frame, Variable
from .history import ROOM, History, PanelFeatures, Term
from .layout import Layout, rows_by
from .links import EarlierRows, Links


class Block:
    """Some of a sheet's rows, still sorted by group. It holds the columns that it has loaded."""

    def __init__(self, whole: Frame, links: Links, features: Callable[[Groups], PanelFeatures]):
        self.rows, self.links = links.rows, links
        self.frame = Frame(whole.groups.take(self.rows))
        self.features = features(self.frame.groups)
        self._whole = whole
        self._loaded: set[str] = set()

    def load(self, variables: Iterable[Variable]) -> None:
        for variable in variables:
            if variable.name not in self._loaded:
                self.fetch(variable.name, variable.name, self.rows)
                self.features.update(variable, self.frame)
                self._loaded.add(variable.name)

    def reload(self, variable: Variable) -> None:
        self._loaded.discard(variable.name)
        self.load([variable])

    def fetch(self, name: str, source: str, rows: np.ndarray) -> None:
        """Set the column `name` to the whole sheet's `source` in these rows."""
        self.frame.states[name] = self._whole.states[source].take(rows)
        if source in self._whole.numbers:
            self.frame.numbers[name] = self._whole.numbers[source].take(rows)

    def copy(self) -> Frame:
        """A frame to draw into."""
        return self.frame.only(self.frame.states)

    def hand_back(self, variable: Variable, drawn: Frame, marked: np.ndarray) -> None:
        """Write the marked rows of a column into the whole sheet."""
        rows = slice(None) if marked.all() else marked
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
        self._parts: dict[bytes, Block] = {}
        self._everyone = np.ones(frame.rows, bool)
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
        """Its models use no history."""
        return self._block(np.arange(self.frame.rows), room=0)

    @cached_property
    def entries(self) -> Block:
        return self._block(self.layout.entries)

    @cached_property
    def waves(self) -> dict[int, Block]:
        return {key: self._block(rows) for key, rows in rows_by(self.layout.wave).items()}

    def part(self, rows: np.ndarray) -> Block:
        """Most columns ask for the same rows."""
        first = self.occasions[self.layout.occasion[rows[0]]]
        if np.array_equal(rows, first.rows):
            return first
        if (which := rows.tobytes()) not in self._parts:
            self._parts[which] = self._block(rows)
        return self._parts[which]

    def remember(self, terms: Sequence[Term], block: Block) -> None:
        """Fill the block's history slot."""
        block.features.set_history(self.history.matrix(terms, block.links))

    def earlier_rows(self, key: int) -> EarlierRows:
        if key not in self._earlier_rows:
            rows = self.layout.occasions[key]
            self._earlier_rows[key] = EarlierRows(self.layout, rows, self._minimum)
        return self._earlier_rows[key]

    def redrawn(self, variable: Variable) -> np.ndarray:
        return self._everyone if variable.redrawn is None else self._redrawn

    def make_room(self, variable: Variable) -> None:
        """Give a column arrays of its own to be drawn into, holding whatever is kept of it."""
        self.frame.put(variable, self.redrawn(variable), np.array(MISSING), np.array(np.nan))

    def follow(self, variable: Variable) -> None:
        """Enter a whole column in the history, once it is drawn."""
        self._unrecorded.append(variable)

    def record(self, variable: Variable, blocks: Iterable[Block]) -> None:
        """Enter the occasions of a column that have just been drawn."""
        for block in blocks:
            block.reload(variable)
            known = ~np.isnan(block.frame.number(variable.name))
            x = block.features.column(variable.name)
            self._history.record(variable, block.links, x, known)

    def _block(self, rows: np.ndarray, room: int = ROOM) -> Block:
        features = partial(PanelFeatures, self._codings, minimum=self._minimum, room=room)
        return Block(self.frame, Links(self.layout, rows), features)
