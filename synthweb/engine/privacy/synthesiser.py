"""One private file: `measure` sees the data and spends the budget; `draw` does neither."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from ..record import Record
from ..spec.privacy import Bounds, ColumnDomain, Privacy
from ..spelling import ISO_DATE
from ..table import BLANK, CategoryColumn, Column, NumberColumn, Table
from .conform import as_released, bounded_rows
from .estimation import Estimator, NoisyTable
from .lattice import Lattice, draw_steps
from .margins import Conformed, Margin, measure_margins
from .methods import METHODS
from .model import deal
from .noise import Curator
from .states import States, states_of
from .tables import Tables

FEWEST_ROWS, MOST_ROWS = 10, 10_000_000


class Measurements(Record):
    """All that one file learns from the data. `seed` only draws rows from the fitted model."""

    version: Literal[1] = 1
    margins: dict[str, Margin]
    most_states: tuple[int, ...]
    tables: tuple[NoisyTable, ...]
    order: tuple[int, ...]
    rho: float
    seed: int

    @property
    def rows(self) -> int:
        return noisy_rows(list(self.margins.values()), self.tables)


def measure(
    columns: Sequence[Conformed], people: np.ndarray, privacy: Privacy, curator: Curator
) -> Measurements:
    method, domain = METHODS[privacy.method], privacy.domain
    used = bounded_rows(people, curator.rows_per_person)
    columns = [column.take(used) for column in columns]
    margins = measure_margins(columns, domain, curator, curator.rho * method.margin_share)
    rows = noisy_rows(margins)
    most_states = method.most_states(margins, rows / curator.scale(curator.left))
    cells = [m.cells_of(c, domain[c.name]) for m, c in zip(margins, columns, strict=True)]
    tables = Tables(cells, list(map(states_of, margins, most_states)), rows, curator)
    order = method.measure(tables)
    return Measurements(
        margins={column.name: margin for column, margin in zip(columns, margins, strict=True)},
        most_states=most_states,
        tables=tables.measured,
        order=order,
        rho=curator.spent,
        seed=secrets.randbits(63),
    )


def draw(
    measured: Measurements, domain: Mapping[str, ColumnDomain], rows: int | None = None
) -> Table:
    """The same measurements always give the same file."""
    rng = np.random.default_rng(measured.seed)
    states = list(map(states_of, measured.margins.values(), measured.most_states))
    estimator = Estimator(states, measured.rows)
    for table in measured.tables:
        estimator.add(table)
    drawn = estimator.fit(measured.order).draw(rows or measured.rows, rng)
    return Table(
        _column(name, domain[name], margin, states[position], drawn[position], rng)
        for position, (name, margin) in enumerate(measured.margins.items())
    )


def noisy_rows(margins: Sequence[Margin], tables: Sequence[NoisyTable] = ()) -> int:
    """Every measurement adds up to the row count, give or take its own noise."""
    totals = [sum(margin.counts) for margin in margins] + [sum(table.counts) for table in tables]
    variances = [sum(margin.variances) for margin in margins]
    variances += [len(table.counts) * table.scale**2 for table in tables]
    rows = np.average(totals, weights=1 / np.array(variances))
    return int(np.clip(round(rows), FEWEST_ROWS, MOST_ROWS))


def _column(
    name: str,
    domain: ColumnDomain,
    margin: Margin,
    states: States,
    drawn: np.ndarray,
    rng: np.random.Generator,
) -> Column:
    within = (states.of_cell == np.arange(len(states))[:, None]) * states.weights
    cells = deal(within, drawn, rng)
    numbers = cells < margin.intervals
    codes = np.where(numbers | (cells == len(margin.counts) - 1), BLANK, cells - margin.intervals)
    if not isinstance(domain, Bounds):
        return as_released(CategoryColumn(name=name, codes=codes.astype(np.int32), levels=domain))
    weights = states.weights[: margin.intervals]
    values = np.full(len(cells), np.nan)
    steps = draw_steps(np.array(margin.edges), weights, cells[numbers], rng)
    for spike in margin.spikes:
        inside = np.flatnonzero(cells[numbers] == spike.interval)
        steps[inside[rng.random(len(inside)) < spike.share]] = spike.step
    values[numbers] = Lattice(domain, margin.decimals).values(steps)
    return NumberColumn(
        name=name,
        values=values,
        decimals=margin.decimals,
        date_format=ISO_DATE if domain.dates else None,
        codes=codes.astype(np.int32) if domain.codes else None,
        levels=domain.codes,
    )
