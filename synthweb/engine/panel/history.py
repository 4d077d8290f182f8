"""What a model may know of a person's other rows, as features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..methods.features import Coding, Features
from ..methods.groups import Groups
from ..methods.selection import choose_features, spaced
from ..plan.variables import Frame, Variable
from .layout import Layout
from .links import Links
from .path_features import PathFeatures

# No column of a file can have these names.
HISTORY, LAG = "\0history", "\0lag"
ROOM = 48
SAMPLE = 8_000
MOST_CANDIDATES, MOST_CHOSEN = 600, 12
EVIDENCE_Z = 2.0
# Below this share of what is left to explain, a term is not worth its time however certain it is.
SMALLEST_SHARE = 2e-4
MOST_FEATURES_OF_A_COLUMN = 8
FEW_FEATURES = 3

EARLIER = ("lag", "past", "first", "lag 2")
OTHER_SERIES = ("other", "other lag", "other past")
LATER = ("mean", "lead")
# A value less the person's mean.
SWING = "swing"
# The kinds that are a mean of the person's rows up to a linked one.
AVERAGED_UP_TO = {"past": "lag", "other past": "other", "mean": "last", SWING: "last"}


@dataclass(frozen=True)
class Term:
    """One feature of a column in other rows, or with no column a feature of the person's path."""

    kind: str
    column: str = ""
    feature: int = 0


class _Slot(Coding):
    def __init__(self, room: int) -> None:
        self.name, self.width = HISTORY, room

    def write(self, frame: Frame, out: np.ndarray) -> None:
        """Its rows are written in place."""


class PanelFeatures(Features):
    """The columns' features, after a slot that holds the history of the column being drawn."""

    def __init__(
        self, codings: Sequence[Coding], groups: Groups, minimum: int, room: int = ROOM
    ) -> None:
        super().__init__([_Slot(room), *codings], groups, minimum)
        self._slices[HISTORY] = self._slices[LAG] = slice(0, 0)
        self._judged: np.ndarray | None = None

    def column(self, name: str) -> np.ndarray:
        return self._x[self._slices[name]]

    def coded(self, name: str, frame: Frame) -> np.ndarray:
        """The features that a column would have with the values in `frame`."""
        x = np.zeros_like(self.column(name))
        self._codings[name].write(frame, x)
        return x

    def set_history(self, x: np.ndarray, rows: np.ndarray | slice = slice(None)) -> None:
        self._slices[HISTORY] = slice(0, len(x))
        self._x[: len(x), rows] = x
        self.update(Variable(name=HISTORY, levels=()), Frame(self.groups))

    def judge_on(self, rows: np.ndarray) -> None:
        """Offer the next model only features that set apart enough of these rows. The coefficient
        of one that a few people have would hand their values back."""
        self._judged = rows

    def positions(self, names: Iterable[str]) -> np.ndarray:
        positions = super().positions(names)
        if self._judged is None or not len(self._judged):
            return positions
        enough = np.zeros(len(positions), bool)
        # A sample settles it for most features.
        for rows in (self._judged[spaced(len(self._judged), 1_000)], self._judged):
            x = self.sample(positions[~enough], rows)
            usual = np.partition(x, len(rows) // 2)[:, len(rows) // 2, None]
            enough[~enough] = (x != usual).sum(axis=1) >= self._minimum
        return positions[enough]


class History:
    """The features of the columns drawn so far, kept so that any row can look at another.

    Amounts are standardised within each occasion and grade, as scales often change between them.
    """

    def __init__(
        self, layout: Layout, school: np.ndarray, grade: np.ndarray, codings: Sequence[Coding]
    ) -> None:
        self.layout, self._grade = layout, grade
        self._paths = PathFeatures(layout, school, grade)
        self._amounts = {coding.name: coding.amounts for coding in codings}
        # Features by `Layout.places`, where an occasion is quick to write and read. The last
        # place, of zeros, is NONE's.
        self._values: dict[str, np.ndarray] = {}
        self._means_so_far: dict[str, np.ndarray] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def record(self, variable: Variable, links: Links, x: np.ndarray, known: np.ndarray) -> None:
        """For the rows of one occasion, after those of earlier ones. `known` marks its numbers."""
        name, start = variable.name, self.layout.places[links.rows[0]]
        if name not in self:
            self._values[name] = np.zeros((len(x), self.layout.rows + 1), np.float32)
            self._means_so_far[name] = np.zeros_like(self._values[name][:MOST_FEATURES_OF_A_COLUMN])
        here = slice(start, start + len(known))
        values, means = self._values[name][:, here], self._means_so_far[name]
        values[:] = x
        for feature in values[: self._amounts[name] * (variable.open >= 0)]:
            feature[:] = standardised(feature, self._grade[links.rows], known)
        before = means.take(links.places("lag"), axis=1)
        means[:, here] = before + (values[: len(means)] - before) / self._rows_so_far[here]

    def at(self, name: str, rows: np.ndarray, features: int | slice = slice(None)) -> np.ndarray:
        return self._values[name][features].take(self.layout.places.take(rows), axis=-1)

    def terms(self, name: str, kinds: Sequence[str]) -> list[Term]:
        if self.layout.series_count == 1:
            kinds = [kind for kind in kinds if kind not in OTHER_SERIES]
        return [Term(kind, name, k) for kind in kinds for k in range(len(self._means_so_far[name]))]

    def own_terms(self, name: str, by_wave: bool) -> list[Term]:
        """A column's whole past if it has few features, and otherwise its last values. With
        `by_wave`, the other series' past is much the same as its own."""
        width = len(self._values[name])
        if width <= FEW_FEATURES:
            return self.terms(name, (*EARLIER, *OTHER_SERIES[: 1 if by_wave else None]))
        kinds = ("lag", "other")[: self.layout.series_count]
        return [Term(kind, name, k) for kind in kinds for k in range(width)]

    def path_terms(self) -> list[Term]:
        return [Term(kind) for kind in self._paths.kinds]

    def matrix(self, terms: Sequence[Term], links: Links) -> np.ndarray:
        x = np.zeros((len(terms), len(links.rows)), np.float32)
        for out, term in zip(x, terms, strict=True):
            if not term.column:
                out[:] = self._paths.feature(term.kind).take(links.rows)
            elif term.column in self:
                values = self._values[term.column][term.feature]
                read = values
                if term.kind in AVERAGED_UP_TO:
                    read = self._means_so_far[term.column][term.feature]
                read.take(links.places(AVERAGED_UP_TO.get(term.kind, term.kind)), None, out, "wrap")
                if term.kind == SWING:
                    out[:] = (values.take(links.places("now")) - out).round(4)
        return x

    @cached_property
    def _rows_so_far(self) -> np.ndarray:
        counts = np.empty(self.layout.rows, np.float32)
        counts[self.layout.places[:-1]] = self.layout.tracks.position + 1
        return counts


def standardised(feature: np.ndarray, cells: np.ndarray, known: np.ndarray) -> np.ndarray:
    """A small cell is taken to be much like the others."""
    prior, size = 5, int(cells.max()) + 1
    if not known.any():
        return feature
    counts = np.bincount(cells, known, size) + prior
    centred = (feature - feature[known].mean()) * known
    centred -= (np.bincount(cells, centred, size) / counts)[cells] * known
    squares = np.bincount(cells, centred**2, size)
    variances = (squares + prior * squares.sum() / known.sum()) / counts
    return centred / np.sqrt(np.maximum(variances, 1e-4))[cells]


def telling(given: np.ndarray, candidates: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Positions of the candidates that clearly tell more about `y` than the `given` features do."""
    if not len(y) or not len(candidates):
        return np.arange(0)
    both = _without(np.vstack([candidates, y]), given)
    candidates, y = both[: len(candidates)], both[len(candidates) :]
    lengths = np.linalg.norm(candidates, axis=1)
    usable = np.flatnonzero(lengths > 0.01 * np.sqrt(y.shape[1]))
    chosen = usable[choose_features(candidates[usable], y, MOST_CHOSEN)].tolist()
    # Backwards, so that two features which stand in for each other are not both dropped.
    floor = max(EVIDENCE_Z**2 / y.shape[1], SMALLEST_SHARE)
    gram, cross = both[chosen] @ both[chosen].T, both[chosen] @ y.T
    places = list(range(len(chosen)))
    while places:
        inverse = np.linalg.inv(gram[np.ix_(places, places)] + 1e-2 * np.eye(len(places)))
        gains = (inverse @ cross[places]) ** 2 / inverse.diagonal()[:, None]
        shares = (gains / np.maximum((y**2).sum(axis=1), 1e-6)).max(axis=1)
        if shares.min() >= floor:
            break
        del places[int(shares.argmin())]
    return np.array(chosen, np.intp)[places]


def _without(x: np.ndarray, given: np.ndarray) -> np.ndarray:
    x, given = (each - each.mean(axis=1, keepdims=True) for each in (x, given))
    gram = (given @ given.T).astype(float)
    slopes = np.linalg.solve(gram + np.diag(1e-4 * gram.diagonal() + 1e-6), given @ x.T)
    return x - slopes.T.astype(np.float32) @ given
