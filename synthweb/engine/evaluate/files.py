"""Evaluate synthetic files that any tool made."""

from collections.abc import Sequence

from ..errors import InputError
from ..profile import profile_table
from ..spec import ColumnSpec, Role, Spec
from ..table import Table
from ..wording import listed
from .assess import assess
from .propose import evidence_problems
from .report import Report
from .risk.identifiers import check_identifiers
from .study.align import named_like
from .study.of_files import compared_columns, kept_groups, study_of_files


def evaluate_tables(
    real: Table, synthetic: Sequence[Table], spec: Spec | None = None, holdout: Table | None = None
) -> Report:
    """`spec` gives the id, groups, weight, kept columns and evidence settings, if any.

    `holdout` holds real records that the synthesiser never saw.
    """
    spec = spec or Spec()
    if not synthetic or not all(table.rows for table in (real, *synthetic)):
        raise InputError("There must be a real file and a synthetic one, each with some rows.")
    files = [named_like(real, table) for table in synthetic]
    profile = profile_table(real)
    found = () if spec.groups else kept_groups(real, files, profile, spec)
    spec = spec.model_copy(update={"groups": spec.groups or found})
    columns, notes = compared_columns(real, files, profile, spec)
    if found:
        notes.append(f"The files keep the real sizes of {listed(found)}, taken as the groups.")
    roles = {
        name: ColumnSpec(role=(spec.column(name).role or Role.SYNTHESISE))
        if name in columns
        else ColumnSpec(role=Role.DROP)
        for name in real.names
    }
    unknown = [name for name in spec.columns if name not in real]
    if unknown:
        raise InputError(f"The real file has no column called “{unknown[0]}”.")
    spec = spec.model_copy(update={"columns": roles})
    if problems := evidence_problems(profile, spec):
        raise InputError(problems)
    identifying = [c for c in real if c.name == spec.id or profile.column(c.name).identifier]
    held_out = holdout and named_like(real, holdout)
    study = study_of_files(real, files, held_out, columns, profile, spec)
    return assess(study, check_identifiers(identifying, files), notes=notes)
