"""The plan of a private run. What reaches the package comes from the spec and the header alone."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..pipeline.planning import checked_inputs, hold_out
from ..pipeline.run import SUMMARY, Run
from ..plan.roles import resolve_roles
from ..plan.summary import ColumnPlan, DesignRecord, Event, PlanSummary, Treatment
from ..spec import Design, Missing, Role
from ..spec.privacy import Bounds, Guarantee
from ..table import Column, NumberColumn, Table
from ..wording import counted
from .conform import as_released, conform, people_of, strays

UNCHANGED = ("Column names, and the levels and bounds in the domain, which must be public.",)


def plan_private(run: Run) -> None:
    spec, (kernel, profile) = run.spec, checked_inputs(run)
    assert spec.privacy
    domain, roles = spec.privacy.domain, resolve_roles(spec, profile)
    names = [name for name, role in roles.items() if role is Role.SYNTHESISE]
    people = people_of(kernel[spec.id] if spec.id else None, kernel.rows)
    real = Table(
        kernel[name] if name == spec.id else _comparable(kernel[name], domain[name])
        for name in kernel.names
        if name == spec.id or name in names
    )
    events = [
        Event(kind="outside the domain", column=name, text=text)
        for name in names
        for text in strays(kernel[name], domain[name])
    ]
    events += _unused_rows(people, spec.privacy.rows_per_person)
    design = DesignRecord(
        design=Design.FULL,
        rule="partial",
        imputations=1,
        syntheses=spec.syntheses,
        id=spec.id,
        weight=spec.weight,
        privacy=Guarantee.of(spec.privacy, "person" if spec.id else "row"),
    )
    columns = [
        ColumnPlan(name=name, treatment=Treatment.SYNTHESISED, missing=Missing.SYNTHESISE)
        if name in names
        else ColumnPlan(
            name=name, treatment=Treatment.FRESH_ID if name == spec.id else Treatment.DROPPED
        )
        for name in kernel.names
    ]
    summary = PlanSummary(
        design=design,
        minimum_size=spec.minimum_size,
        columns=tuple(columns),
        unchanged=UNCHANGED,
        events=tuple(events),
    )
    run.save(SUMMARY, summary)
    run.save_table("real", real)
    count = people.max() + 1
    run.save_array("held-out", run.random("plan").permutation(hold_out(run, count))[people])


def _comparable(column: Column, domain: Bounds | tuple[str, ...]) -> Column:
    """As the evidence sees it: typed like the files, at the precision of the real values."""
    conformed = as_released(conform(column, domain))
    if isinstance(domain, Bounds) and isinstance(column, NumberColumn):
        assert isinstance(conformed, NumberColumn)
        return replace(conformed, decimals=column.decimals)
    return conformed


def _unused_rows(people: np.ndarray, most: int) -> Iterator[Event]:
    if unused := int(np.maximum(np.bincount(people) - most, 0).sum()):
        text = (
            f"Each person contributes at most {counted(most, 'row')}, chosen at random, so each "
            f"file is made without {counted(unused, 'row')}."
        )
        yield Event(kind="bounded contribution", column="", text=text)
