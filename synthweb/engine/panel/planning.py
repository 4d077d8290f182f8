"""The plan of a panel: the usual one, counted in people, and how each column moves over time."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..plan.coarsening import coarsen
from ..plan.draft import Draft
from ..plan.encoding import encode
from ..plan.making import Planned, find_structure, finish_plan, start_plan
from ..plan.variables import MISSING, Variable
from ..profile import Profile
from ..record import Record
from ..spec import Spec
from ..table import Table
from .courses import (
    Course,
    commonest_rows,
    copy_known,
    fill_grades,
    fill_steps,
    find_course,
    find_grade,
    join_rare_grades,
    wave_depth,
)
from .describing import describe_panel
from .dummies import add_dummy_sets
from .layout import Layout, cells_of
from .problems import thinly_held


class PanelPlan(Record):
    """`courses` covers every column but the row keys and the `grade`, which belong to the paths."""

    version: Literal[1] = 1
    courses: dict[str, Course]
    grade: str | None


@dataclass(frozen=True)
class PlannedPanel:
    """`layout` has the rows of the encoded frame."""

    planned: Planned
    panel: PanelPlan
    layout: Layout


def make_panel_plan(
    spec: Spec, profile: Profile, kernel: Table, rng: np.random.Generator
) -> PlannedPanel:
    """For a spec that `find_problems` accepts."""
    kernel, left_out = _usable(spec, kernel, rng)
    started = start_plan(spec.model_copy(update={"subsample": 1}), profile, kernel, rng)
    draft, keys = started.draft, spec.panel.keys
    layout = Layout.of(started.real, spec.id or "", spec.panel).take(started.order)
    draft.person = layout.person
    if left_out:
        text = (
            f"{left_out:,} row(s) are left out: fewer than {draft.minimum} people are in their "
            "wave, or attend an unusual set of waves, so nothing could hide them."
        )
        draft.note("left out", keys[0], text)

    is_code = {name: profile.column(name).is_code for name in started.modelled}
    courses = {
        name: find_course(draft.table[name], layout, draft.minimum, is_code[name])
        for name in started.modelled
        if name not in keys
    }
    grade = find_grade(draft, courses, layout)
    path_columns = (*keys, *([grade] if grade else []))
    courses.pop(grade or "", None)
    kept, draft.kept = draft.kept, draft.kept.union(path_columns)
    varying = [name for name in courses if name not in kept and not courses[name].fixed]
    dummy_sets = add_dummy_sets(draft, varying, layout)
    for name, members in dummy_sets.items():
        # As amounts, the members would be tied by a sum instead, which may leave out a rare one.
        is_code |= {name: False} | dict.fromkeys(members, True)
        courses = {name: find_course(draft.table[name], layout, draft.minimum, False)} | courses
    if grade:
        join_rare_grades(draft, grade, layout)
    for name in path_columns:
        encode(draft, name, as_levels=True)
    if grade:
        fill_grades(draft.frame, grade, layout)
    for name, course in courses.items():
        encode(draft, name, is_code=is_code[name], as_levels=False if course.advances else None)
    for name in sorted(courses, key=lambda name: _turn(draft.variables[name], courses[name])):
        draft.variables[name] = draft.variables.pop(name)
    find_structure(draft)
    _drop_spans_of_recodes(draft, path_columns)
    for name in path_columns:
        draft.update(name, redrawn=0, depth=None, sources=())
    courses = {name: _settled(draft, name, course, layout) for name, course in courses.items()}

    panel = PanelPlan(courses=courses, grade=grade)
    places = _select_rare_kept(draft, [name for name in courses if name in kept], grade, layout)
    planned = finish_plan(started, profile, places)
    summary = describe_panel(planned, draft, courses, path_columns, layout)
    return PlannedPanel(replace(planned, summary=summary), panel, layout)


def _usable(spec: Spec, kernel: Table, rng: np.random.Generator) -> tuple[Table, int]:
    """Whole people are sampled. Returns the rows to use, and how many were too exposed."""
    keys = kernel.select([spec.id or "", *spec.panel.keys])
    layout = Layout.of(coarsen(keys, spec.columns), spec.id or "", spec.panel)
    people = len(layout.entries)
    sampled = rng.permutation(people) < round(spec.subsample * people)
    rows = np.flatnonzero(layout.paths.spread(sampled))
    thin = thinly_held(layout.take(rows), spec.minimum_size)
    rows = rows[~thin]
    return kernel if len(rows) == kernel.rows else kernel.take(rows), int(thin.sum())


def _turn(variable: Variable, course: Course) -> int:
    """Who a person is, then how old, their circumstances, and last what is measured of them."""
    return 0 if course.fixed else 1 if course.advances else 2 if variable.open < 0 else 3


def _drop_spans_of_recodes(draft: Draft, path_columns: tuple[str, ...]) -> None:
    """A column that follows from the path, as a stage of schooling does from the grade, cannot also
    be held to what each school offers: where the two disagree, the path will not give way."""
    recodes = (each.finding for each in draft.constraints if each.finding.kind == "recode")
    followers = [set(finding.columns).difference(path_columns) for finding in recodes]
    draft.constraints[:] = [
        each
        for each in draft.constraints
        if each.finding.kind != "span" or set(each.finding.columns) not in followers
    ]


def _fill_from_other_waves(draft: Draft, name: str, course: Course, layout: Layout) -> None:
    variable, states = draft.variables[name], draft.frame.states[name]
    if not (states == MISSING).any():
        return
    if chains := course.shared_by(layout):
        given = ~np.append(variable.absent, True)[states]
        copy_known(draft.frame, name, chains.first_where(given))
    if course.clock and variable.open >= 0:
        fill_steps(draft.frame, name, variable.open, course, layout)


def _settled(draft: Draft, name: str, course: Course, layout: Layout) -> Course:
    """The course that is left to follow once the rules have been found."""
    variable, frame = draft.variables[name], draft.frame
    if variable.depth is not None:
        return Course()
    _fill_from_other_waves(draft, name, course, layout)
    if course.fixed:
        return course
    if variable.sources:
        return Course(by_wave=course.by_wave)
    if (depth := wave_depth(draft, name, layout)) is not None:
        cells = cells_of([frame.groups.above(depth).index, layout.wave])
        codes = np.where(frame.states[name] == MISSING, MISSING, draft.table[name].encode()[0] + 1)
        copy_known(frame, name, commonest_rows(cells, codes))
        return Course(depth=depth)
    return course if variable.open >= 0 else course.model_copy(update={"clock": ()})


def _select_rare_kept(
    draft: Draft, kept: list[str], grade: str | None, layout: Layout
) -> np.ndarray:
    """Kept values add to a path, so they are redrawn for people who share the two with too few.

    Returns each row's place in the order of redrawing.
    """
    personal = [name for name in kept if draft.variables[name].depth is None]
    parts = [layout.occasion, draft.frame.groups.index, draft.table.cells(personal)]
    parts += [draft.frame.states[grade]] if grade else []
    rare = layout.sharing(cells_of(parts)) < draft.minimum
    for name in kept:
        draft.update(name, redrawn=int(rare.sum()) if name in personal else 0)
        if name in personal and rare.any():
            text = (
                f"It is synthesised for the {rare[layout.entries].sum():,} people who share their "
                f"path and kept values with fewer than {draft.minimum}, and kept for the others."
            )
            draft.note("kept", name, text)
    return np.argsort(np.argsort(~rare, kind="stable"))
