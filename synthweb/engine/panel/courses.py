"""How each column behaves over time: fixed, advancing with the waves, or free to vary."""

from dataclasses import replace

import numpy as np

from ..plan.draft import Draft
from ..plan.encoding import FEW_NUMBERS
from ..plan.structure.group_level import is_constant, is_grade
from ..plan.variables import MISSING, Frame
from ..record import Record
from ..table import BLANK, CategoryColumn, Column, NumberColumn
from .layout import NONE, Chains, Layout, cells_of

MOST_GRADES = 40
PROMOTED = 0.75
# A number is drawn as steps from its last value if this share of its steps are the usual one ...
USUAL_STEPS = 0.3
# ... or if it all but never turns back. A short scale must do both, nearly.
ONE_WAY, MOSTLY_ONE_WAY = 0.995, 0.95
STEP_DIGITS = 6


class Course(Record):
    """`fixed` says that nobody has two different values.

    `clock` is set for a number that moves in steps, such as age: its usual reading at each wave.
    `by_wave` says that it mostly agrees with a person's other rows in the same wave, `once_a_wave`
    that it always does, and `depth` that it is the same for everyone in a group in any one wave.
    """

    fixed: bool = False
    clock: tuple[float, ...] = ()
    by_wave: bool = False
    once_a_wave: bool = False
    depth: int | None = None

    @property
    def advances(self) -> bool:
        return any(self.clock)

    def anchors(self, layout: Layout) -> np.ndarray:
        """The row from which each row most likely takes its value."""
        return layout.paths.before if self.by_wave else layout.tracks.before

    def shared_by(self, layout: Layout) -> Chains | None:
        """The rows that always have one value between them."""
        return layout.paths if self.fixed else layout.visits if self.once_a_wave else None

    def usual_steps(self, layout: Layout, rows: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        clock = np.array(self.clock)
        return clock[layout.wave[rows]] - clock[layout.wave[anchors]]


def find_course(column: Column, layout: Layout, minimum: int, is_code: bool) -> Course:
    codes = column.encode()[0]
    known = codes != BLANK

    def is_constant_in(chains: Chains) -> bool:
        first = chains.first_where(known)
        repeated = np.count_nonzero(known & (first != np.arange(layout.rows)))
        return bool(repeated >= minimum and (codes == codes[first])[known].all())

    if is_constant_in(layout.paths):
        return Course(fixed=True, by_wave=True)

    def agreement(anchors: np.ndarray) -> int:
        return int((known & (anchors != NONE) & (codes == codes[anchors])).sum())

    once = layout.series_count > 1 and is_constant_in(layout.visits)
    by_wave = once or agreement(layout.paths.before) > agreement(layout.tracks.before)
    course = Course(by_wave=by_wave, once_a_wave=once)
    if isinstance(column, NumberColumn) and not is_code:
        return course.model_copy(update={"clock": _clock(column.values, layout, minimum)})
    return course


def _clock(values: np.ndarray, layout: Layout, minimum: int) -> tuple[float, ...]:
    before = layout.tracks.before
    rows = np.flatnonzero((before != NONE) & ~np.isnan(values + values[before]))
    distinct, counts = np.unique(values[rows], return_counts=True)
    if len(rows) < 2 * minimum or len(distinct) < 3:
        return ()
    steps = np.round(values[rows] - values[before[rows]], STEP_DIGITS)
    start, end = layout.wave[before[rows]], layout.wave[rows]
    ticks = np.zeros(layout.wave.max() + 1)
    for wave in range(1, len(ticks)):
        if len(into := steps[(end == wave) & (start == wave - 1)]) >= minimum:
            ticks[wave] = np.quantile(into, 0.5, method="lower")
    clock = np.cumsum(ticks)
    # Staying at a spike, such as no suspensions, is no sign of it.
    telling = values[before[rows]] != distinct[counts.argmax()]
    usual = np.isclose(steps, clock[end] - clock[start])[telling].mean() if telling.any() else 0
    one_way = max((steps >= 0).mean(), (steps <= 0).mean()) if (steps != 0).mean() > 0.25 else 0
    steady = usual >= USUAL_STEPS and (len(distinct) > FEW_NUMBERS or one_way >= MOSTLY_ONE_WAY)
    return tuple(clock.tolist()) if steady or one_way >= ONE_WAY else ()


def find_grade(draft: Draft, courses: dict[str, Course], layout: Layout) -> str | None:
    """The column that decides which schools a person can attend, and so belongs to their path."""
    before = layout.tracks.before
    for name in filter(is_grade, courses):
        codes, levels = draft.table[name].encode()
        rows = np.flatnonzero((before != NONE) & (codes != BLANK) & (codes[before] != BLANK))
        if courses[name].fixed or not len(rows) or len(levels) > MOST_GRADES:
            continue
        # A mark is also called a grade, but the next one does not follow from it.
        situations = cells_of([codes[before[rows]], layout.wave[rows]])
        usual = codes[rows][commonest_rows(situations, codes[rows])]
        if (usual == codes[rows]).mean() >= PROMOTED and (codes != BLANK).mean() > 0.5:
            return name
    return None


def wave_depth(draft: Draft, name: str, layout: Layout) -> int | None:
    """The outermost level of groups within which a column is constant in each wave."""
    codes, found = draft.table[name].encode()[0], None
    for depth in range(len(draft.frame.groups.parents)):
        groups = draft.frame.groups.above(depth)
        for wave in np.unique(layout.wave):
            rows = np.flatnonzero((layout.wave == wave) & (layout.series == 0))
            if not is_constant(codes[rows], groups.take(rows), draft.minimum):
                return found
        found = depth
    return found


def copy_known(frame: Frame, name: str, sources: np.ndarray) -> None:
    """Fill a column's missing cells from these rows."""
    rows = np.where(frame.states[name] == MISSING, sources, np.arange(frame.rows))
    frame.states[name] = frame.states[name][rows]
    if name in frame.numbers:
        frame.numbers[name] = frame.numbers[name][rows]


def commonest_rows(cells: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each row, a row that has the commonest code of its cell. MISSING counts for nothing."""
    pairs = cells_of([cells, codes])
    support = np.where(codes != MISSING, np.bincount(pairs)[pairs], 0)
    best = np.zeros(cells.max() + 1, np.intp)
    order = np.argsort(support, kind="stable")
    best[cells[order]] = order
    return best[cells]


def join_rare_grades(draft: Draft, name: str, layout: Layout) -> None:
    """A grade that too few are in becomes the one next to it in their paths. Pooled as any other
    category, it would send them back to the commonest."""
    column = draft.table[name]
    if not isinstance(column, CategoryColumn):
        return
    people = draft.people(column.codes, len(column.levels))
    rare, codes = np.append((people > 0) & (people < draft.minimum), False), column.codes
    if not rare.any():
        return
    for neighbours in (layout.paths.before, layout.paths.after):
        for _ in range(layout.paths.length.max()):
            beside = np.where(neighbours == NONE, BLANK, codes[neighbours])
            codes = np.where(rare[codes] & ~rare[beside] & (beside != BLANK), beside, codes)
    draft.table = draft.table.with_columns(
        [replace(column, codes=np.where(rare[codes], BLANK, codes))]
    )
    text = f"{rare.sum()} grade(s) with fewer than {draft.minimum} people joined the nearest one."
    draft.note("pooled", name, text)


def fill_grades(frame: Frame, name: str, layout: Layout) -> None:
    """A path has no blanks. Each takes the grade that usually goes with the neighbouring one."""
    for neighbours in (layout.paths.before, layout.paths.after):
        while missing := np.count_nonzero(frame.states[name] == MISSING):
            states = frame.states[name]
            beside = np.where(neighbours == NONE, MISSING, states[neighbours])
            gaps = np.abs(layout.wave - layout.wave[neighbours])
            usual = commonest_rows(cells_of([beside, gaps]), states)
            copy_known(frame, name, np.where(beside == MISSING, np.arange(frame.rows), usual))
            if np.count_nonzero(frame.states[name] == MISSING) == missing:
                break
    for cells in (frame.groups.index, np.zeros(frame.rows, np.intp)):
        if (frame.states[name] == MISSING).any():
            copy_known(frame, name, commonest_rows(cells, frame.states[name]))


def fill_steps(frame: Frame, name: str, level: int, course: Course, layout: Layout) -> None:
    """Where a number nearly always keeps to its clock, a blank follows from any other wave."""
    offsets = frame.numbers[name] - np.array(course.clock)[layout.wave]
    chains = layout.paths if course.by_wave else layout.tracks
    known = frame.states[name] == level
    first = chains.first_where(known)
    if np.isclose(offsets, offsets[first])[known].mean() >= MOSTLY_ONE_WAY:
        rows = (frame.states[name] == MISSING) & known[first]
        filled = offsets[first] + np.array(course.clock)[layout.wave]
        frame.states[name] = np.where(rows, np.int32(level), frame.states[name])
        frame.numbers[name] = np.where(rows, filled.round(STEP_DIGITS), frame.numbers[name])
