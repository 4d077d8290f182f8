"""Deleting the rows that copy an at-risk record. It is safe only where chance makes none."""

from dataclasses import replace

import numpy as np

from ..pipeline.run import Run, SyntheticFile
from ..table import Table
from .risk.at_risk import Targets
from .risk.nearest import extended, fingerprints
from .study.of_run import study_of_run


def without_matches(run: Run, completed: Table, file: SyntheticFile) -> SyntheticFile:
    """`completed` is the imputed dataset that the file was made from."""
    study = study_of_run(run, completed=completed)
    targets, sample = Targets.among(study, study.real), study.coder.sample(file.table)
    real, theirs = (
        extended(fingerprints(side, targets.names), targets.strata.of(side))
        for side in (study.real, sample)
    )
    copied = np.isin(theirs, real[targets.rows])
    return replace(file, table=file.table.take(~copied), slots=file.slots[~copied])
