"""A panel with one row a person, so that the usual attacks can go after whole histories."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from ...table import NumberColumn, Table
from ..checks import Check, worst
from ..risk.copies import check_copies, measure_closeness
from ..risk.membership import measure_membership
from ..study import Control, Sample, Study
from ..study.coding import Coder
from .following import Followed, Timetable

MOST_FILES = 4
MOST_COLUMNS = 20
WHOLE = "With one row for each person: "


def attack_histories(timetable: Timetable, outcomes: list[str]) -> list[Check]:
    """Second readings of three checks. By rows, a person's nearest neighbour is often themself."""
    study = _by_person(timetable, outcomes)
    membership = measure_membership(study)
    closeness = worst("closeness", [*measure_closeness(study)[1], *membership.closeness])
    return [
        check.model_copy(update={"finding": WHOLE + check.finding})
        for check in (check_copies(study), closeness, membership.check)
        if check and check.value is not None
    ]


def _by_person(timetable: Timetable, outcomes: list[str]) -> Study:
    """Each person's first row, their last values of what varies, and their mean outcomes."""
    study = timetable.study
    personal = [name for name in study.personal if name not in study.filled]
    varying = [name for name in dict.fromkeys((*outcomes, *timetable.varying)) if name in personal]

    def table_of(file: Followed) -> Table:
        table, entries = file.sample.table, file.layout.entries
        last = file.layout.paths.last[entries]
        columns = [table[name].take(entries) for name in (*study.groups, *personal)]
        # No column of a file can have these names.
        columns += [
            replace(table[n].take(last), name=f"\0last {n}") for n in varying[:MOST_COLUMNS]
        ]
        for name in (name for name in outcomes if name in personal):
            means = file.means(file.sample.values(name)).round(9)
            columns.append(NumberColumn(name=f"\0mean {name}", values=means))
        return Table(columns)

    first = table_of(timetable.real)
    coder = Coder(first, first.names, (), (), None)

    def samples(files: Iterable[Sample]) -> list[Sample]:
        return [coder.sample(table_of(timetable.follow(f))) for f in islice(files, MOST_FILES)]

    real, control = coder.sample(first), None
    if study.control:
        people = timetable.follow(study.control.people)
        both = real if study.control.people is study.real else coder.sample(table_of(people))
        held_out = np.isin(people.layout.person, _held_out(study.control))[people.layout.entries]
        control = Control(both, both, held_out, samples(study.control.files))
    return replace(
        study,
        coder=coder,
        observed=real,
        real=real,
        completed=[real],
        files=samples(study.files),
        columns=tuple(name for name in first.names if name not in study.groups),
        control=control,
        earlier=(),
    )


def _held_out(control: Control) -> np.ndarray:
    assert control.people.persons is not None
    return control.people.persons[control.held_out]
