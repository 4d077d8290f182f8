"""Which rows are redrawn in columns that otherwise stay real."""

from collections.abc import Sequence

import numpy as np

from ..table import Table
from .draft import Draft
from .nesting import small_with_cover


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
        # Without cover, subtraction would give a small cell away, and redrawing its people without
        # their group's data would make groups more segregated than they are.
        sizes, group = np.bincount(cells), draft.frame.groups.index
        rare = small_with_cover(sizes, cells, group, draft.minimum)[cells]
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
