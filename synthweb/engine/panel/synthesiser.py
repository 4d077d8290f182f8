"""A synthetic panel: first the paths, then one column after another over all its waves."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..methods.features import Coding
from ..plan.constraints import Constraint, Restriction, allowed_levels
from ..plan.variables import Frame, Variable
from ..synthesize.weights import Recalibration
from ..verify import repair
from .columns import PanelColumn, fit_column, is_followed
from .fitting import Source
from .layout import Layout, in_order
from .paths import Paths
from .planning import PanelPlan
from .sheet import Sheet

Streams = Callable[[int], np.random.Generator]


@dataclass(frozen=True)
class Drawn:
    """`slots` are the real rows whose occasions the rows have, and `sites` real rows in the same
    groups. `breaches` counts the rows that break each of the plan's constraints."""

    sheet: Sheet
    slots: np.ndarray
    sites: np.ndarray
    breaches: np.ndarray


def grades_of(frame: Frame, panel: PanelPlan) -> np.ndarray:
    return frame.states[panel.grade] if panel.grade else np.zeros(frame.rows, np.int32)


class PanelSynthesiser:
    """`real`, `layout` and `redrawn` cover the whole kernel, of which `source` may be a part."""

    def __init__(
        self,
        source: Source,
        real: Frame,
        layout: Layout,
        redrawn: np.ndarray,
        codings: Sequence[Coding],
        derived: Collection[str],
    ) -> None:
        self._source, self._real, self._layout = source, real, layout
        self._redrawn, self._codings = redrawn, codings
        self._plan, self._minimum = source.plan, source.spec.minimum_size
        self._grade = grades_of(real, source.panel)
        self._paths = Paths(layout, real.groups, self._grade, self._taught(), self._minimum)
        self._followed = {
            v.name: v for v in self._plan.variables if is_followed(v, source, v.name in derived)
        }
        self._columns: dict[str, PanelColumn] = {}

    def fit(self, random: Streams, progress: Callable[[float], None]) -> None:
        source, variables = self._source, self._plan.variables
        for variable in self._followed.values():
            source.sheet.follow(variable)
        for position, variable in enumerate(variables):
            if variable.redrawn != 0:
                self._columns[variable.name] = fit_column(source, variable, random(position))
            progress((position + 1) / len(variables))

    def draw(self, rng: np.random.Generator, random: Streams) -> Drawn:
        real, dealt = self._real, self._paths.deal(rng)
        slots = in_order(dealt.school)
        groups = replace(real.groups, index=dealt.school[slots])
        stays = groups.index == real.groups.index[slots]
        sites = np.where(stays, slots, np.searchsorted(real.groups.index, groups.index))
        frame = Frame(groups)
        for variable in self._plan.variables:
            if variable.redrawn is not None:
                name, rows = variable.name, slots if variable.depth is None else sites
                frame.put(variable, slice(None), real.states[name][rows], real.number(name)[rows])
        layout = replace(self._layout.take(slots), person=dealt.person[slots])
        sheet = Sheet(
            frame, layout, self._grade[slots], self._redrawn[slots], self._codings, self._minimum
        )
        for position, variable in enumerate(self._plan.variables):
            if variable.name in self._columns:
                sheet.make_room(variable)
                self._columns[variable.name].draw(sheet, random(position))
            elif variable.name in self._followed:
                sheet.follow(variable)
        breaches = self._verified(sheet, rng)
        if self._source.spec.weight:
            self._recalibrate(sheet, self._plan.variable(self._source.spec.weight))
        return Drawn(sheet, slots, sites, breaches)

    def _taught(self) -> np.ndarray:
        """Which grades each innermost group offers."""
        groups, name = self._real.groups, self._source.panel.grade
        if not name:
            return np.ones((groups.count, 1), bool)
        spans = [each for each in self._plan.constraints if each.finding.kind == "span"]
        one_row_each = Frame(replace(groups, index=np.arange(groups.count)))
        allowed = allowed_levels(spans, one_row_each, self._plan.variable(name))
        return allowed.patterns[allowed.index]

    def _verified(self, sheet: Sheet, rng: np.random.Generator) -> np.ndarray:
        """Mend the rows that break a rule, without undoing anything that is fixed or advances."""
        plan, courses = self._plan, self._source.panel.courses

        def is_steady(variable: Variable) -> bool:
            course = courses.get(variable.name)
            return not course or course.fixed or bool(course.clock) or course.depth is not None

        def is_of_entry(constraint: Constraint) -> bool:
            """A rule found between a trait and what comes before it shapes the first row only."""
            last = max(constraint.finding.columns, key=plan.sequence.index)
            return last in courses and courses[last].fixed and not constraint.finding.declared

        def is_of_paths(constraint: Constraint) -> bool:
            found = isinstance(constraint, Restriction) and not constraint.finding.declared
            return found and courses.keys().isdisjoint(constraint.finding.columns)

        rules = tuple(each for each in plan.constraints if not is_of_entry(each))
        ruled = {name for each in rules for name in each.finding.columns}
        held = tuple(
            v.changed(redrawn=0) if is_steady(v) or v.name not in ruled else v
            for v in plan.variables
        )
        repair(plan.changed(variables=held, constraints=rules), sheet.frame, sheet.redrawn, rng)
        entries = sheet.layout.entries
        counts = [
            0 if is_of_paths(each) else each.breaches(sheet.frame)[rows].sum()
            for each in plan.constraints
            for rows in [entries if is_of_entry(each) else slice(None)]
        ]
        return np.array(counts, int)

    def _recalibrate(self, sheet: Sheet, weight: Variable) -> None:
        """A person's one weight can only be scaled. One for each wave is raked as usual."""
        source = self._source
        real, rows = source.sheet.whole, self._real.rows / source.spec.subsample
        real.load(self._plan.variables)
        real.features.judge_on(np.arange(0))
        sheet.whole.load(self._plan.variables)
        plan = self._plan
        if source.panel.courses[weight.name].fixed:
            plan = plan.changed(variables=(weight,))
        recalibration = Recalibration(weight, plan, real.frame, real.features, rows)
        recalibration.apply(sheet.frame, sheet.whole.features)
