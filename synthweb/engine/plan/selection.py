"""Which rows are redrawn in columns that otherwise stay real."""

from collections.abc import Sequence

import numpy as np

from ..table import Table
from .draft import Draft


def cell_sizes(table: Table, names: Sequence[str]) -> np.ndarray:
    cells = table.cells(names)
    return np.bincount(cells)[cells]


def select_rare_kept(draft: Draft, groups: Sequence[str]) -> np.ndarray:
    """Kept values identify people where few in a group share them, so there they are redrawn.

    Returns each row's place in the order of redrawing.
    """
    personal = [name for name in draft.variables if name in draft.kept]
    if not draft.spec.merge_small_groups:
        personal = [name for name in personal if draft.variables[name].depth is None]
    rare = np.zeros(draft.frame.rows, bool)
    if personal:
        cells = draft.table.cells([*groups, *personal])
        rare = _hidden_cells(cells, draft.frame.groups.index, draft.minimum)[cells]
    for name in draft.kept & draft.variables.keys():
        draft.update(name, redrawn=int(rare.sum()) if name in personal else 0)
        if name in personal and rare.any():
            draft.update(name, depth=None)
            text = (
                f"It is synthesised for {rare.sum():,} people: those whose kept values fewer than "
                f"{draft.minimum} in their group share, and enough others there to hide them. "
                "It is kept for everyone else."
            )
            draft.note("kept", name, text)
    return _places(~rare)


def _hidden_cells(cells: np.ndarray, groups: np.ndarray, minimum: int) -> np.ndarray:
    """The small cells, and a group's next smallest where its small ones hold too few people.

    Otherwise subtraction would give those people away, and redrawing them without their group's
    data would move them into its large cells, making groups more segregated than they are.
    """
    sizes = np.bincount(cells)
    group = np.zeros(len(sizes), np.intp)
    group[cells] = groups
    hidden = sizes < minimum
    people = np.bincount(group, sizes * hidden)[group]
    exposing = np.flatnonzero(~hidden & (people > 0) & (people < minimum))
    exposing = exposing[np.argsort(sizes[exposing], kind="stable")]
    hidden[exposing[np.unique(group[exposing], return_index=True)[1]]] = True
    return hidden


def select_risky(
    draft: Draft, groups: Sequence[str], recodes: list[tuple[str, str]], rng: np.random.Generator
) -> np.ndarray:
    """Select records that fail k-anonymity, those that fail on fewer keys more likely first
    (Kinney 2017). Columns that follow from a key change with it."""
    settings, rows = draft.spec.selective, draft.frame.rows
    keys = settings.keys
    failures = np.zeros(rows)
    for count in range(1, len(keys) + 1):
        failures += cell_sizes(draft.table, [*groups, *keys[:count]]) < settings.k
    risky = failures > 0
    urgency = rng.exponential(size=rows) / 2.0**failures
    places = _places(np.where(risky, urgency, urgency.max() + urgency))
    for count in range(1, len(keys) + 1):
        stratum = int((failures == len(keys) + 1 - count).sum())
        text = f"{stratum:,} records first fall below {settings.k} once this key is known."
        draft.note("risk stratum", keys[count - 1], text)

    redrawn = {}
    for key in keys:
        rate = settings.rates.get(key, settings.rate)
        redrawn[key] = round(rate * rows) if rate else int(risky.sum())
        if (spared := int(risky.sum()) - redrawn[key]) > 0:
            text = f"At this rate, {spared:,} of the {risky.sum():,} risky records keep their own."
            draft.note("rate", key, text)
    links = recodes + [(s, v.name) for v in draft.variables.values() for s in v.sources]
    for _ in links:
        for source, follower in links:
            if source in redrawn:
                redrawn[follower] = max(redrawn[source], redrawn.get(follower, 0))
    for name in draft.variables:
        draft.update(name, redrawn=None if name == draft.spec.weight else redrawn.get(name, 0))
        if name in redrawn:
            draft.update(name, depth=None)
    return places


def _places(order_by: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(order_by, kind="stable"))
