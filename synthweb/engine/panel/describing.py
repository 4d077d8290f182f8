"""What the plan of a panel adds, in a steward's words."""

from collections.abc import Iterator

import numpy as np

from ..plan.draft import Draft
from ..plan.making import Planned
from ..plan.summary import ColumnPlan, Event, Finding, PlanSummary, Treatment
from .courses import Course
from .layout import Layout, cells_of


def describe_panel(
    planned: Planned,
    draft: Draft,
    courses: dict[str, Course],
    path_columns: tuple[str, ...],
    layout: Layout,
) -> PlanSummary:
    summary, minimum = planned.summary, draft.minimum
    steps = [draft.frame.groups.index, *(draft.frame.states[name] for name in path_columns)]
    people = len(layout.entries)
    rare = np.count_nonzero(layout.sharing(cells_of(steps))[layout.entries] < minimum)
    through = ", ".join((*path_columns, *summary.design.groups[-1:]))
    unchanged = [
        f"The number of people, {people:,}, and of rows, {layout.rows:,}, with how many people "
        "take each step from wave to wave statewide.",
        f"Each path through {through} that at least {minimum} people share, with how many do.",
    ]
    if summary.design.groups:
        unchanged.append(
            f"The code of each {summary.design.groups[-1]}, the waves in which it has anyone, how "
            "many people start in it, and roughly how many it has in each wave."
        )
    for column in summary.columns:
        if column.treatment is Treatment.KEPT and column.name not in path_columns:
            redrawn = column.name in courses and draft.variables[column.name].redrawn
            whom = (
                "people who share it and their path with enough others" if redrawn else "everyone"
            )
            unchanged.append(f"{column.name}, for {whom}.")
    unchanged += [line for line in summary.unchanged if line.startswith(("Which", "Column names"))]
    text = (
        f"{rare:,} of {people:,} people share their path through {through} with fewer than "
        f"{minimum}. Their paths are synthesised."
    )
    event = Event(kind="rare paths", column=path_columns[0], text=text)
    changes = {
        "columns": tuple(
            ColumnPlan(name=column.name, treatment=Treatment.SYNTHESISED)
            if column.name in path_columns
            else column
            for column in summary.columns
        ),
        "unchanged": tuple(unchanged),
        "findings": (*summary.findings, *_findings(draft, courses)),
        "events": (*summary.events, *([event] if rare else [])),
    }
    return summary.model_copy(update=changes)


def _findings(draft: Draft, courses: dict[str, Course]) -> Iterator[Finding]:
    for name, course in courses.items():
        if course.fixed and len(draft.variables[name].levels) + draft.variables[name].is_amount > 1:
            yield Finding(kind="fixed", columns=(name,), text=f"{name} is fixed for each person.")
        elif course.advances:
            text = f"{name} advances from wave to wave."
            yield Finding(kind="advances", columns=(name,), text=text)
        elif course.depth is not None:
            text = f"{name} is the same for everyone in a group in any one wave."
            yield Finding(kind="constant in wave", columns=(name,), text=text)
