"""From a synthetic panel to a file as it is released."""

import numpy as np

from ..pipeline.run import Run
from ..plan.plan import Encoded, Plan
from ..synthesize.files import fresh_ids
from ..table import Column, Table
from .synthesiser import Drawn


def panel_table(
    run: Run, plan: Plan, encoded: Encoded, drawn: Drawn, file: int, rng: np.random.Generator
) -> tuple[Table, np.ndarray]:
    """People in a fresh order, each with their rows in time order, and the real row of each."""
    frame, layout, spec = drawn.sheet.frame, drawn.sheet.layout, run.spec
    people = len(layout.entries)
    person = layout.paths.spread(rng.permutation(people))
    starts = np.cumsum(sizes := np.bincount(person)) - sizes
    order = np.empty(layout.rows, np.intp)
    order[starts[person] + layout.paths.position] = np.arange(layout.rows)
    slots, sites = encoded.order[drawn.slots[order]], encoded.order[drawn.sites[order]]
    columns: list[Column] = []
    for name in plan.released:
        if name == plan.id:
            ids = fresh_ids(name, people, file, spec.imputations * spec.syntheses)
            columns.append(ids.take(person[order]))
        elif name not in plan.sequence:
            columns.append(run.real[name].take(sites))
        elif name in spec.panel.keys:
            columns.append(run.real[name].take(slots))
        else:
            states, numbers = frame.states[name].take(order), frame.numbers.get(name)
            numbers = None if numbers is None else numbers.take(order)
            columns.append(plan.variable(name).decode(run.real[name], slice(None), states, numbers))
    return Table(columns), slots
