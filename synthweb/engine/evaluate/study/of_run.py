"""The study of one of our own runs."""

from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np

from ...pipeline.run import KERNEL, PROFILE, Run
from ...plan.summary import Treatment
from ...profile import Profile
from ...spec import Design
from ...table import Column, Table, TextColumn
from ..propose import propose_evidence
from .coding import Coder
from .earlier import earlier_releases
from .sample import Sample, persons_in
from .shelf import Shelf
from .study import Control, Study

COMPARED = (Treatment.KEPT, Treatment.SYNTHESISED, Treatment.GROUP_LEVEL, Treatment.DERIVED)


def study_of_run(run: Run, *, completed: Table | None = None) -> Study:
    """With `completed`, one imputed dataset stands for all, and no file need exist yet."""
    summary, design, real = run.summary, run.summary.design, run.real
    profile = run.load(PROFILE, Profile)
    survey = (design.weight, design.survey_strata, design.survey_cluster)
    columns = tuple(
        name
        for name in summary.named(*COMPARED)
        if name not in survey
        and name in real
        and not isinstance(real[name], TextColumn)
        and profile.column(name).names_column not in design.groups
    )
    codes = {*design.groups, *(name for name in columns if profile.column(name).is_code)}
    first = completed or run.imputation(1)
    carried = (*survey, *_identifying(run, profile))
    coder = Coder(first, (*design.groups, *columns), codes, carried, design.weight)
    shelf, nests = Shelf(), range(1, design.imputations + 1)

    def file(imputation: int, synthesis: int, control: bool) -> Sample:
        made = run.file(imputation, synthesis, control=control)
        table = made.table
        if control and not run.spec.panel.time:
            table = table.select(name for name in table.names if name != design.id)
        return coder.sample(table, imputation, made.slots)

    def files_of(control: bool = False) -> Sequence[Sample]:
        places = product(nests, range(1, design.syntheses + 1))
        return shelf.files([partial(file, *place, control) for place in places])

    persons = persons_in(real, design.id)
    people = coder.sample(first, 1, persons=persons)
    observed = coder.sample(real, persons=persons)

    def imputed(nest: int) -> Sample:
        return coder.sample(run.imputation(nest), nest)

    control = None
    if run.spec.evidence.control and completed is None:
        control = Control(people, observed, run.held_out, files_of(control=True))
    return Study(
        coder=coder,
        observed=observed,
        real=people,
        completed=shelf.files([partial(imputed, nest) for nest in nests], first=people),
        files=files_of(),
        columns=columns,
        kept=summary.named(Treatment.KEPT),
        design=design,
        evidence=propose_evidence(profile, run.spec),
        same_groups=design.design is not Design.FULL,
        minimum_size=summary.minimum_size,
        random=lambda purpose: run.random(f"evidence {purpose}"),
        redrawn=_redrawn(run),
        selective_keys=run.spec.selective.keys if run.spec.changes_keys_only else (),
        keeps_group_means=bool(run.spec.groups),
        control=control,
        panel=run.spec.panel,
        earlier=earlier_releases(run, coder, shelf) if completed is None else (),
    )


def _redrawn(run: Run) -> np.ndarray | None:
    """The rows that are redrawn in every column that is otherwise kept, if any is."""
    if not (run.summary.named(Treatment.KEPT) or run.spec.changes_keys_only):
        return None
    from ...pipeline.planning import load_plan

    plan, encoded = load_plan(run)
    if not (partly := [encoded.redrawn(v) for v in plan.variables if v.redrawn]):
        return None
    rows = np.empty(len(encoded.order), bool)
    rows[encoded.order] = np.logical_and.reduce(partly)
    return rows


def real_identifiers(run: Run) -> list[Column]:
    """The kernel's ids and names, where a column of the same name is released."""
    names = _identifying(run, run.load(PROFILE, Profile))
    return list(run.load_table(KERNEL).select(names)) if names else []


def _identifying(run: Run, profile: Profile) -> list[str]:
    return [
        name
        for name in run.summary.named(Treatment.FRESH_ID, *COMPARED)
        if name in profile.names
        and (profile.column(name).identifier or name == run.summary.design.id)
    ]
