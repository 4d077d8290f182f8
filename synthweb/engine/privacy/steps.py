"""The steps of a private run. Measuring is one of its own, so that a retry reuses the noise."""

import numpy as np

from ..pipeline.run import KERNEL, Run, SyntheticFile
from ..plan.summary import NestLog, Treatment
from ..synthesize.files import NEW_UNIT, fresh_ids
from ..table import Table
from .accounting import rho_for
from .conform import conform, people_of
from .noise import Curator
from .planning import plan_private
from .synthesiser import Measurements, draw, measure

STEPS = ("plan", "measure", "draw", "control")


def run_private_step(run: Run, kind: str, number: str) -> None:
    match kind:
        case "plan":
            plan_private(run)
        case "measure":
            run.save(_stored(int(number)), _measure(run, slice(None)))
        case "draw":
            numbers = range(1, run.spec.syntheses + 1)
            _save_files(run, [run.load(_stored(n), Measurements) for n in numbers], control=False)
            run.save_table("main/1/imputed", run.real)
            run.save("main/1/log.json", NestLog())
        case "control":
            # These files are evidence for the steward. They are never released, and spend nothing.
            members = np.flatnonzero(~run.held_out)
            measured = [_measure(run, members) for _ in range(run.spec.syntheses)]
            _save_files(run, measured, control=True)


def _stored(number: int) -> str:
    return f"main/measurements-{number}.json"


def _measure(run: Run, rows: np.ndarray | slice) -> Measurements:
    spec, privacy, kernel = run.spec, run.spec.privacy, run.load_table(KERNEL)
    assert privacy
    rows = np.arange(kernel.rows)[rows]
    names = run.summary.named(Treatment.SYNTHESISED)
    columns = [conform(kernel[name], privacy.domain[name]).take(rows) for name in names]
    people = people_of(kernel[spec.id] if spec.id else None, kernel.rows)[rows]
    share = rho_for(privacy.epsilon, privacy.delta) / spec.syntheses
    return measure(columns, people, privacy, Curator(share, privacy.rows_per_person))


def _save_files(run: Run, measured: list[Measurements], *, control: bool) -> None:
    """All have the same number of rows: the mean of their noisy counts."""
    spec = run.spec
    assert spec.privacy
    rows = round(np.mean([each.rows for each in measured]))
    released = run.summary.named(Treatment.FRESH_ID, Treatment.SYNTHESISED)
    for position, each in enumerate(measured):
        table: Table = draw(each, spec.privacy.domain, rows)
        if spec.id:
            table = table.with_columns([fresh_ids(spec.id, rows, position, len(measured))])
        file = SyntheticFile(1, position + 1, table.select(released), np.full(rows, NEW_UNIT))
        run.save_file(file, control=control)
