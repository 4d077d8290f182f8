"""Skip patterns: cells that are "not applicable" because of another column, and never imputed."""

from dataclasses import dataclass, replace

import numpy as np

from ...spec import Missing
from ...table import NumberColumn
from ..constraints import Key, Restriction, just_above
from ..draft import Draft, name_levels
from ..summary import Finding
from ..variables import BLANK_LEVEL, MISSING, Frame, Variable

BINS = 100
# Inside a gate, at most this share of the rows has a value all the same ...
BREACH_SHARE = 0.03
# ... and having one is at least this many times rarer than outside it.
CONTRAST = 15
# Minus the log of the chance of so many blanks together, for a first gate and for its extensions.
SURPRISE, SURPRISE_TO_EXTEND = 16, 5
MOST_GATES = 8
BLOCK_SHARE = 0.15
CATEGORIES_IN_A_BLOCK = 4


@dataclass(frozen=True)
class Gate:
    """The source is one of `levels`, or a number under `below` or at least `start`."""

    source: str
    levels: tuple[int, ...] = ()
    below: float | None = None
    start: float | None = None

    def shut(self, frame: Frame) -> np.ndarray:
        return np.isin(frame.states[self.source], self.levels) | self.covers(
            frame.number(self.source)
        )

    def covers(self, numbers: np.ndarray) -> np.ndarray:
        under = numbers < (-np.inf if self.below is None else self.below)
        return under | (numbers >= (np.inf if self.start is None else self.start))

    def shuts_on_absence(self, draft: Draft) -> bool:
        return bool(draft.variables[self.source].absent[list(self.levels)].any())

    def key(self, source: Variable) -> tuple[Key, np.ndarray]:
        """A key for the source, and which of its codes shut the gate."""
        points = [source.numbers[k] for k in self.levels if source.levels[k].number is not None]
        cuts = [cut for cut in (self.below, self.start) if cut is not None]
        key = Key.of(source, [*cuts, *points, *map(just_above, points)] if cuts else ())
        shut = np.zeros(key.size, bool)
        shut[list(self.levels)] = True
        if cuts:
            bin_starts = np.array([-np.finfo(float).max, *key.cuts])
            shut[key.levels :] = self.covers(bin_starts) | np.isin(bin_starts, points)
        return key, shut

    def describe(self, draft: Draft) -> str:
        column = draft.table[self.source]
        parts = [name_levels(draft.variables[self.source], self.levels)] if self.levels else []
        for word, cut in (("below {}", self.below), ("{} or more", self.start)):
            if cut is not None and isinstance(column, NumberColumn):
                parts.append(word.format(column.spell_numbers(np.array([cut]))[0].as_py()))
        return f"{self.source} is {' or '.join(parts)}"


@dataclass(frozen=True)
class Skip:
    """Inside the gate the column has one of `levels`, each a way of saying "not applicable"."""

    gate: Gate
    column: str
    levels: tuple[int, ...]

    def restriction(self, draft: Draft) -> Restriction:
        variable = draft.variables[self.column]
        key, shut = self.gate.key(draft.variables[self.gate.source])
        table = ~shut[:, None] | np.isin(np.arange(len(variable.levels)), self.levels)
        text = (
            f"{self.column} is {name_levels(variable, self.levels)} "
            f"where {self.gate.describe(draft)}."
        )
        finding = Finding(kind="skip", columns=(self.gate.source, self.column), text=text)
        return Restriction.of([key, Key.of(variable)], table, finding)


def find_skips(draft: Draft) -> list[Skip]:
    """Label the blanks that mean something. Fuller columns go first, as they gate emptier ones."""
    frame, skips = draft.frame, []
    bins = {name: _Bins(frame.numbers[name]) for name, v in draft.variables.items() if v.open >= 0}
    emptiness = {name: _unanswered(draft, name).sum() for name in draft.variables}
    roots = _Roots(draft, bins, emptiness)
    for name in sorted(draft.variables, key=emptiness.__getitem__):
        variable = draft.variables[name]
        coded = [k for k, level in enumerate(variable.levels) if level.absent and level.text]
        for level in coded:
            hit, known = frame.states[name] == level, frame.states[name] != MISSING
            gates = roots.beside(_gates(draft, bins, name, hit, known), name, hit, known)
            skips += [Skip(gate, name, (level,)) for gate in gates]
        blanks = draft.table[name].blank
        asked = blanks | ~_unanswered(draft, name)
        gates = _gates(draft, bins, name, blanks, asked)
        if _leads_a_block(draft, name, gates):
            draft.label(name, draft.blanks(name), BLANK_LEVEL)
            text = "It is blank with a whole block of columns, so its blanks are synthesised."
            draft.note("blanks", name, text)
            continue
        for gate in roots.beside(gates, name, blanks, asked):
            level = draft.label(name, blanks & gate.shut(frame), BLANK_LEVEL)
            skips.append(Skip(gate, name, (level,)))
        _keep_other_blanks(draft, name)
    draft.after += [(skip.gate.source, skip.column) for skip in skips]
    return list(dict.fromkeys(_widened(skip, skips, frame) for skip in skips))


def _widened(skip: Skip, skips: list[Skip], frame: Frame) -> Skip:
    """Where some children have a blank and the rest "-8", a rule for each would leave a child no
    value at all, and the files no children."""
    rivals = [each for each in skips if each.column == skip.column and each.levels != skip.levels]
    met = [each for each in rivals if (each.gate.shut(frame) & skip.gate.shut(frame)).any()]
    return replace(skip, levels=tuple(sorted({k for each in (skip, *met) for k in each.levels})))


class _Roots:
    """Columns that nearly everyone has, such as age. The gate that explains most is often only
    another column that is skipped for the same reason, which leaves that reason unguarded."""

    def __init__(self, draft: Draft, bins: dict[str, "_Bins"], emptiness: dict[str, int]) -> None:
        self._draft, self._bins = draft, bins
        self._names = [
            name
            for name, variable in draft.variables.items()
            if emptiness[name] <= BREACH_SHARE * draft.frame.rows and not variable.sources
        ]
        # The rows in which roots shut each column, directly or through other skipped columns.
        self._shut: dict[str, np.ndarray] = {}

    def beside(
        self, gates: list[Gate], name: str, hit: np.ndarray, judged: np.ndarray
    ) -> list[Gate]:
        """These gates, and those on roots that no row breaks and that they do not imply."""
        if not gates:
            return gates
        draft, gates = self._draft, list(gates)
        shut = np.zeros(draft.frame.rows, bool)
        for gate in gates:
            if gate.source in self._names:
                shut |= gate.shut(draft.frame)
            elif gate.source in self._shut and gate.shuts_on_absence(draft):
                shut |= self._shut[gate.source] & gate.shut(draft.frame)
        hits, misses = np.flatnonzero(judged & hit), np.flatnonzero(judged & ~hit)
        found = [
            _gate(draft, self._bins.get(source), source, hits, misses, breach_share=0)
            for source in self._names
            if source != name
        ]
        for _, root in sorted(found, key=lambda pair: -pair[0])[:MOST_GATES]:
            if root and (root.shut(draft.frame) & hit & ~shut).sum() >= draft.minimum:
                gates.append(root)
                shut |= root.shut(draft.frame)
        self._shut[name] = shut | self._shut.get(name, False)
        return gates


def _unanswered(draft: Draft, name: str) -> np.ndarray:
    return np.append(draft.variables[name].absent, True)[draft.frame.states[name]]


def _leads_a_block(draft: Draft, name: str, gates: list[Gate]) -> bool:
    """Whether many people have no record at all in a set of columns, as in a year when they were
    not enrolled. Scores that are missing together are no such block: those people exist."""
    blanks = draft.blanks(name)
    unexplained = blanks & ~np.any([gate.shut(draft.frame) for gate in gates], axis=0)
    if unexplained.mean() < BLOCK_SHARE or draft.spec.column(name).missing is Missing.IMPUTE:
        return False
    members = [
        variable
        for variable in draft.variables.values()
        if not variable.sources
        and (other := draft.table[variable.name].blank)[blanks].mean() >= 1 - BREACH_SHARE
        and other.sum() <= 1.1 * blanks.sum()
    ]
    return sum(not member.is_amount for member in members) >= CATEGORIES_IN_A_BLOCK


def _keep_other_blanks(draft: Draft, name: str) -> None:
    """Where asked to, or where most are blank, synthesise the blanks instead of imputing them."""
    blanks, choice = draft.blanks(name), draft.spec.column(name).missing
    if not blanks.any() or choice is Missing.IMPUTE:
        return
    answers = (~_unanswered(draft, name)).sum()
    mostly = draft.table[name].blank.sum() > answers
    as_they_are = choice is Missing.SYNTHESISE or name in draft.kept or draft.spec.changes_keys_only
    if (as_they_are or mostly) and draft.table[name].blank.sum() >= draft.minimum:
        draft.label(name, blanks, BLANK_LEVEL)
        if not as_they_are:
            draft.note(
                "blanks", name, "It is mostly blank, so its blanks are synthesised, not imputed."
            )


class _Bins:
    def __init__(self, numbers: np.ndarray) -> None:
        present = np.sort(numbers[~np.isnan(numbers)])
        starts = np.unique(present)
        if len(starts) > BINS:
            # A value that fills a bin, such as a weight of zero, must not share it.
            marks = present[np.arange(BINS) * len(present) // BINS]
            beyond = np.searchsorted(present, marks[:-1][np.diff(marks) == 0], "right")
            starts = np.union1d(marks, present[beyond[beyond < len(present)]])
        self.count = len(starts)
        self.codes = np.where(
            np.isnan(numbers), MISSING, np.searchsorted(starts, numbers, "right") - 1
        )


def _gates(
    draft: Draft, bins: dict[str, _Bins], name: str, hit: np.ndarray, judged: np.ndarray
) -> list[Gate]:
    """Take the gate that explains most of `hit`, then look again among the other rows."""
    gates: list[Gate] = []
    sources = [source for source in draft.variables if source != name]
    while (
        len(gates) < MOST_GATES and (hit & judged).sum() >= draft.minimum and (judged & ~hit).any()
    ):
        hits, misses = np.flatnonzero(judged & hit), np.flatnonzero(judged & ~hit)
        found = [_gate(draft, bins.get(source), source, hits, misses) for source in sources]
        explained, gate = max(found, key=lambda pair: pair[0], default=(0, None))
        if gate is None or explained < draft.minimum:
            break
        gates.append(gate)
        judged = judged & ~gate.shut(draft.frame)
        sources = [source for source, (count, _) in zip(sources, found, strict=True) if count]
    return gates


def _gate(
    draft: Draft,
    bins: _Bins | None,
    source: str,
    hits: np.ndarray,
    misses: np.ndarray,
    breach_share: float = BREACH_SHARE,
) -> tuple[int, Gate | None]:
    """The best gate on one source, and how many hits it explains."""
    variable, states = draft.variables[source], draft.frame.states[source]
    surprise_of_a_hit = np.log1p(len(misses) / len(hits))
    most_breaches = min(breach_share, len(misses) / (len(hits) + len(misses)) / CONTRAST)

    def count(codes: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        hit = np.bincount(codes[hits] + 1, minlength=size + 1)[1:]
        miss = np.bincount(codes[misses] + 1, minlength=size + 1)[1:]
        return hit, miss, miss <= most_breaches * (hit + miss)

    hit, miss, shut = count(states, len(variable.levels))
    if (outside := hit[~shut].sum() + miss[~shut].sum()) > 0:
        surprise_of_a_hit = -np.log((hit[~shut].sum() + 1) / (outside + 2))
    surprise = hit * shut * surprise_of_a_hit
    levels = np.flatnonzero(surprise >= SURPRISE_TO_EXTEND) if surprise.max() >= SURPRISE else ()
    explained, edges = int(sum(hit[k] for k in levels)), [None, None]
    if bins and variable.open not in levels:
        hit, miss, shut = count(bins.codes, bins.count)
        numbers = draft.frame.numbers[source]
        for side, step in enumerate((1, -1)):
            run = int(shut[::step].argmin())
            inside = int(hit[::step][:run].sum())
            rest = (hit.sum() - inside + 1) / (hit.sum() + miss.sum() - inside + 2)
            if -inside * np.log(rest) >= SURPRISE:
                # The edge is the nearest number at which a value is given.
                edge_bin = run if step == 1 else bins.count - 1 - run
                given = numbers[misses[bins.codes[misses] == edge_bin]]
                edges[side] = given.min() if step == 1 else numbers[numbers > given.max()].min()
                explained += inside
    if not explained:
        return 0, None
    return explained, Gate(source, tuple(int(k) for k in levels), *edges)
