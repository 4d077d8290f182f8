"""The study of one of our own runs."""

from collections.abc import Iterator

from ...pipeline.run import KERNEL, PROFILE, Run
from ...plan.summary import Treatment
from ...profile import Profile
from ...spec import Design
from ...table import Column, Table, TextColumn
from ..propose import propose_evidence
from .coding import Coder
from .earlier import earlier_releases
from .sample import Sample, Samples, persons_in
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
    first = completed or next(run.imputed())
    carried = (*survey, *_identifying(run, profile))
    coder = Coder(first, (*design.groups, *columns), codes, carried, design.weight)
    cells = real.rows * len(coder.variables)

    def files_of(control: bool = False) -> Samples:
        def load() -> Iterator[Sample]:
            for file in run.files(control=control):
                yield coder.sample(file.table, file.imputation, file.slots)

        count = design.imputations * design.syntheses
        return Samples(load, count, round(cells * design.size_ratio))

    persons = persons_in(real, design.id)
    people = coder.sample(first, 1, persons=persons)
    observed = coder.sample(real, persons=persons)

    def imputed() -> Iterator[Sample]:
        for nest, table in enumerate(run.imputed(), 1):
            yield people if nest == 1 else coder.sample(table, nest)

    control = None
    if run.spec.evidence.control and completed is None:
        control = Control(people, observed, run.held_out, files_of(control=True))
    return Study(
        coder=coder,
        observed=observed,
        real=people,
        completed=Samples(imputed, design.imputations, cells),
        files=files_of(),
        columns=columns,
        kept=summary.named(Treatment.KEPT),
        design=design,
        evidence=propose_evidence(profile, run.spec),
        same_groups=design.design is not Design.FULL,
        minimum_size=summary.minimum_size,
        random=lambda purpose: run.random(f"evidence {purpose}"),
        control=control,
        panel=run.spec.panel,
        earlier=earlier_releases(run, coder) if completed is None else (),
    )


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
