"""The study of files made by any tool, about which nothing is known but their contents."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import InputError, Problem
from ...panel.problems import comparison_problems
from ...plan.roles import survey_columns
from ...plan.summary import DesignRecord
from ...profile import Profile
from ...spec import Design, Role, Spec
from ...table import BLANK, CategoryColumn, Column, NumberColumn, Table, TextColumn
from ..propose import propose_evidence
from .cells import Cells
from .coding import Coder
from .sample import Sample, persons_in
from .study import Control, Study

MOSTLY = 0.5
FEWEST_GROUPS = 5
SAME_SIZES = 0.1  # of the variance that drawing the groups anew would give their sizes


def kept_groups(
    real: Table, files: Sequence[Table], profile: Profile, spec: Spec
) -> tuple[str, ...]:
    """Undeclared groups that the files keep at their real sizes.

    Taken for ordinary columns, their traits would be judged as if each row had drawn its own.
    """
    codes = [column for column in profile.columns if column.is_code and not column.identifier]
    largest = [column.name for column in sorted(codes, key=lambda column: -column.distinct)[:1]]
    names = profile.groups or tuple(largest)
    taken = {spec.id, *spec.columns, *survey_columns(spec), *(spec.evidence.sensitive or ())}
    if not names or any(n in taken or not all(n in file for file in files) for n in names):
        return ()
    coder = Coder(real, names, names, (), None)
    cells = Cells(coder.sample(real), names)

    # A file may keep a group's people and draw how many rows each has.
    persons = persons_in(real, spec.id or profile.id)
    limit = SAME_SIZES * (1 if persons is None else 2 * real.rows / (persons.max() + 1))

    def same_sizes(file: Table) -> bool:
        sizes = np.bincount(cells.of(coder.sample(file)), minlength=cells.count + 1)[:-1]
        return bool(np.mean((sizes - cells.sizes) ** 2 / cells.sizes) < limit)

    return names if cells.count >= FEWEST_GROUPS and all(map(same_sizes, files)) else ()


def compared_columns(
    real: Table, files: Sequence[Table], profile: Profile, spec: Spec
) -> tuple[tuple[str, ...], list[str]]:
    """The columns to compare, and a note on each that is left out."""
    apart = {spec.id, *spec.groups, *survey_columns(spec)} - {None}
    problems = [
        Problem(f"{side} has no column called “{name}”.")
        for name in sorted(map(str, apart))
        for side, tables in (("The real file", [real]), ("A synthetic file", files))
        if not all(name in table for table in tables) and (name != spec.id or tables is not files)
    ]
    if problems := problems or comparison_problems(real, files, spec):
        raise InputError(problems)
    columns, notes = [], []
    for name in (name for name in real.names if name not in apart):
        if not all(name in file for file in files):
            notes.append(f"“{name}” is not in every synthetic file, and is not compared.")
        elif profile.column(name).identifier or isinstance(real[name], TextColumn):
            notes.append(f"“{name}” is an identifier or free text, and is not compared.")
        elif spec.column(name).role is not Role.DROP:
            columns.append(name)
    extra = dict.fromkeys(name for file in files for name in file.names if name not in real)
    notes += [f"“{name}” is not in the real file, and is not compared." for name in extra]
    if not columns:
        raise InputError("The real and synthetic files have no column in common to compare.")
    return tuple(columns), notes


def study_of_files(
    real: Table,
    files: Sequence[Table],
    holdout: Table | None,
    columns: tuple[str, ...],
    profile: Profile,
    spec: Spec,
) -> Study:
    codes = {*spec.groups, *(name for name in columns if profile.column(name).is_code)}
    compared, person = (*spec.groups, *columns), spec.id if spec.panel.time else None
    coder = Coder(real, compared, codes, (*survey_columns(spec), person), spec.weight)
    people = coder.sample(real, persons=persons_in(real, spec.id))
    samples = [coder.sample(file) for file in files]
    groups = Cells(people, spec.groups)
    same_groups = all(_mostly_known(Cells(people, [name]), samples) for name in spec.groups)
    control = None
    if holdout is not None:
        if missing := [name for name in compared if name not in holdout]:
            raise InputError(Problem(f"The hold-out has no column called “{n}”.") for n in missing)
        others = coder.sample(holdout, persons=persons_in(holdout, spec.id))
        if same_groups:
            # That a group is in the files at all is released knowingly.
            others = others.take(np.flatnonzero(groups.of(others) < groups.count))
        table = Table(_stack(people, others, name) for name in compared)
        both = Sample(table, coder.variables, persons=_stack_persons(people, others))
        control = Control(both, both, np.arange(both.rows) >= people.rows, samples)
    evidence = propose_evidence(profile, spec)
    analyses = [a for a in evidence.analyses or () if set(a.columns) <= set(compared)]
    return Study(
        coder=coder,
        observed=people,
        real=people,
        completed=[people],
        files=samples,
        columns=columns,
        kept=tuple(name for name in columns if spec.column(name).role is Role.KEEP),
        design=DesignRecord(
            design=Design.PARTIAL,
            rule="partial" if len(files) > 1 else "simple",
            imputations=1,
            syntheses=len(files),
            size_ratio=float(np.mean([file.rows for file in files])) / real.rows,
            id=person,
            time=spec.panel.time,
            by=spec.panel.by,
            groups=spec.groups,
            weight=spec.weight,
            survey_strata=spec.survey_strata,
            survey_cluster=spec.survey_cluster,
        ),
        evidence=evidence.model_copy(update={"analyses": tuple(analyses)}),
        same_groups=same_groups,
        minimum_size=spec.minimum_size,
        random=_streams,
        control=control,
        panel=spec.panel,
        filled=_filled(people, samples, columns),
    )


def _mostly_known(cells: Cells, files: list[Sample]) -> bool:
    return bool(np.mean([(cells.of(file) < cells.count).mean() for file in files]) > MOSTLY)


def _filled(real: Sample, files: list[Sample], columns: tuple[str, ...]) -> dict[str, float]:
    """The share of each column that the files have imputed."""
    filled = {}
    for name in columns:
        ours = real.table[name].blank.mean()
        theirs = np.mean([file.table[name].blank.mean() for file in files])
        if ours - theirs > min(ours / 2, 3 * np.sqrt(2 * ours * (1 - ours) / real.rows)):
            filled[name] = float((ours - theirs) / (1 - theirs))
    return filled


def _stack(first: Sample, second: Sample, name: str) -> Column:
    """The second was aligned with the first, so its levels start with the first's."""
    top, bottom = first.table[name], second.table[name]
    if isinstance(top, CategoryColumn):
        assert isinstance(bottom, CategoryColumn)
        return replace(bottom, codes=np.concatenate([top.codes, bottom.codes]))
    assert isinstance(top, NumberColumn) and isinstance(bottom, NumberColumn)
    codes = [np.full(len(c), BLANK) if c.codes is None else c.codes for c in (top, bottom)]
    values = np.concatenate([top.values, bottom.values])
    return replace(top, values=values, codes=np.concatenate(codes))


def _stack_persons(first: Sample, second: Sample) -> np.ndarray | None:
    if first.persons is None:
        return None
    others = np.arange(second.rows) if second.persons is None else second.persons
    return np.concatenate([first.persons, first.persons.max() + 1 + others])


def _streams(purpose: str) -> np.random.Generator:
    """Sampling within the measures is fixed, so the same files always get the same verdict."""
    return np.random.default_rng(list(purpose.encode()))
