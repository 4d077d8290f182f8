"""Learning a person's sensitive value from the rows that share their keys.

A number is guessed right when the guess falls in the same fifth of the real distribution.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..checks import Check, not_run
from ..study import Cells, Control, Sample, Study
from ..study.crossing import cross
from .excess import (
    EVERYONE,
    SMALL_GROUPS,
    WITH_EARLIER,
    compare_among,
    in_small_groups,
    judge_attacks,
)
from .figures import Attack, Attribution, UniformGroups

CHECKS = ("attribution", "voting", "reconstruction", "uniform_groups")
NEARLY_ALL = 0.9
SMALLEST_GROUP = 2
UNCOMMON = "people with an uncommon value"


@dataclass(frozen=True)
class Result:
    attribution: list[Attribution]
    uniform_groups: list[UniformGroups]
    attacks: list[Attack]
    checks: list[Check]


def measure_attributes(study: Study, keys: tuple[str, ...], sensitive: tuple[str, ...]) -> Result:
    if not keys or not sensitive:
        why = f"No {'sensitive columns' if keys else 'keys'} are named."
        return Result([], [], [], [not_run(name, why) for name in CHECKS])
    cells = study.cells(keys)
    real = {name: table for name, (table,) in _tables([cells], study.real, sensitive).items()}
    attribution, released = _attribution(study, cells, real)
    uniform = [_uniform_groups(cells, name, real[name], released[name]) for name in sensitive]
    attacks = _attack(study, study.control, keys, sensitive) if study.control else []
    checks = [judge_attacks(study, name, attacks) for name in CHECKS]
    return Result(attribution, uniform, attacks, checks)


def _tables(
    systems: list[Cells], sample: Sample, sensitive: Iterable[str]
) -> dict[str, list[np.ndarray]]:
    """For each sensitive column and system of cells, the rows by cell and by coarse bin.

    The last cell is for the rows in no real one.
    """
    values = {name: sample.binned(name) for name in sensitive if name in sample.table}
    tables = (cross(cells.coded(sample), values.values()) for cells in systems)
    return {name: found for name, *found in zip(values, *tables, strict=True)}


class _Guessing:
    """DCAP, TCAP and DiSCO of one column (Taub et al. 2018; Little et al. 2022)."""

    def __init__(self, real: np.ndarray) -> None:
        self._places = np.flatnonzero(real.T)
        self._cells = self._places % len(real)
        self._shares = real.T.take(self._places) / real.sum()

    def measure(self, table: np.ndarray) -> np.ndarray:
        alike, matched = table.T.take(self._places), table.sum(axis=1).take(self._cells)
        right = alike / np.maximum(matched, 1.0)
        certain, found = self._shares @ (right == 1), self._shares @ (matched > 0)
        return np.array([self._shares @ right, certain / (found or 1), certain])


def _attribution(
    study: Study, cells: Cells, real: dict[str, np.ndarray]
) -> tuple[list[Attribution], dict[str, np.ndarray]]:
    """The measures averaged over the files, and the files' pooled tables."""
    guessing = {name: _Guessing(table) for name, table in real.items()}
    pooled = {name: np.zeros_like(table) for name, table in real.items()}
    totals = {name: np.zeros(3) for name in real}
    for file in study.files:
        for name, (table,) in _tables([cells], file, real).items():
            pooled[name] += table
            totals[name] += guessing[name].measure(table) / len(study.files)
    figures = []
    for name, (dcap, tcap, disco) in totals.items():
        real_dcap, _, real_disco = guessing[name].measure(real[name])
        figures.append(
            Attribution(
                column=name,
                dcap=dcap,
                floor=((real[name].sum(axis=0) / study.real.rows) ** 2).sum(),
                real_dcap=real_dcap,
                tcap=tcap,
                disco=disco,
                real_disco=real_disco,
            )
        )
    return figures, pooled


def _uniform_groups(cells: Cells, name: str, real: np.ndarray, pooled: np.ndarray) -> UniformGroups:
    table = real[:-1]
    value = table.argmax(axis=1)
    uniform = (table.max(axis=1) == cells.sizes) & (cells.people >= SMALLEST_GROUP)
    uniform &= (value != table.sum(axis=0).argmax()) & (value != table.shape[1] - 1)
    shown = _shares(pooled, np.arange(cells.count), value) >= NEARLY_ALL
    return UniformGroups(
        column=name,
        groups=uniform.sum(),
        people=cells.people[uniform].sum(),
        shown=cells.people[uniform & shown].sum(),
    )


def _shares(table: np.ndarray, cells: np.ndarray, values: np.ndarray) -> np.ndarray:
    return table[cells, values] / table.sum(axis=1).clip(1)[cells]


def _pool(
    systems: list[Cells], files: Iterable[Sample], sensitive: tuple[str, ...]
) -> dict[str, list[np.ndarray]]:
    """For each sensitive column, a table over all the files for each system of cells."""
    pooled: dict[str, list[np.ndarray]] = {}
    for file in files:
        for name, tables in _tables(systems, file, sensitive).items():
            if name in pooled:
                for total, table in zip(pooled[name], tables, strict=True):
                    total += table
            else:
                pooled[name] = tables
    return pooled


def _attack(
    study: Study, control: Control, keys: tuple[str, ...], sensitive: tuple[str, ...]
) -> list[Attack]:
    people, held_out = control.people, control.held_out
    cells = study.cells(keys, people)
    groups = [name for name in keys if name in study.groups]
    singly = [Cells(people, [name]) for name in keys if name not in groups]
    singly += [study.cells(groups, people)] if groups else []
    pooled = _pool([cells, *singly], control.files, sensitive)
    earlier = _with_earlier(study, cells, keys, sensitive)
    small = in_small_groups(study, people)

    attacks = []
    for name, (table, *margins) in pooled.items():
        truth, blank = people.coarse(name), table.shape[1] - 1
        known = control.observed.coarse(name) != blank
        sets = {
            EVERYONE: known,
            UNCOMMON: known & (truth != np.bincount(truth[known], minlength=1).argmax()),
            "people with unique keys": known & (cells.people[cells.real] == 1),
            SMALL_GROUPS: known & small,
        }
        shares = _shares(table, cells.real, truth)
        # Where no row has a person's keys, the intruder falls back on the files as a whole.
        overall = table.sum(axis=0) / table.sum()
        voted = _vote(table)[cells.real] == truth
        successes = {
            "attribution": np.where(table.sum(axis=1)[cells.real] > 0, shares, overall[truth]),
            "voting": voted,
            "reconstruction": _naive_bayes(cells, singly, margins)[cells.real] == truth,
        }
        for check, success in successes.items():
            attacks += compare_among(check, name, success, control, sets)

        shown = (shares >= NEARLY_ALL) & (cells.people[cells.real] >= SMALLEST_GROUP)
        if groups:
            shown |= _shares(margins[-1], singly[-1].real, truth) >= NEARLY_ALL
        attacks += compare_among("uniform_groups", name, shown, control, {UNCOMMON: sets[UNCOMMON]})
        if name in earlier:
            # Those held out of the control may be in earlier releases, so only members gain.
            voted = np.where(held_out, voted, _vote(earlier[name][0])[cells.real] == truth)
            again = {label + WITH_EARLIER: rows for label, rows in sets.items()}
            attacks += compare_among("voting", name, voted, control, again)
    return attacks


def _with_earlier(
    study: Study, cells: Cells, keys: tuple[str, ...], sensitive: tuple[str, ...]
) -> dict[str, list[np.ndarray]]:
    releases = [release for release in study.earlier if release.holds(keys)]
    if not releases:
        return {}
    return _pool([cells], chain(study.files, *(release.files for release in releases)), sensitive)


def _vote(table: np.ndarray) -> np.ndarray:
    """Ties, and cells with no rows, go to the value that is commoner overall."""
    overall = table.sum(axis=0)
    return (table + overall / (overall.sum() + 1)).argmax(axis=1)


def _naive_bayes(cells: Cells, singly: list[Cells], margins: list[np.ndarray]) -> np.ndarray:
    """The likeliest value in each cell, from each key's own table."""
    prior = margins[0].sum(axis=0) + 0.5
    prior = prior / prior.sum()
    scores = np.tile(np.log(prior), (cells.count, 1))
    for key, table in zip(singly, margins, strict=True):
        odds = (table + prior) / (table.sum(axis=1, keepdims=True) + 1) / prior
        scores += np.log(odds).take(key.real[cells.examples], axis=0)
    return scores.argmax(axis=1)
