"""Learning a person's sensitive value from the rows that share their keys.

A number is guessed right when the guess falls in the same fifth of the real distribution.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..checks import Check, not_run
from ..study import Cells, Control, Sample, Study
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
    cells = Cells(study.real, keys)
    attribution, released = _attribution(study, cells, sensitive)
    uniform = [_uniform_groups(study.real, cells, name, released[name]) for name in sensitive]
    attacks = _attack(study, study.control, keys, sensitive) if study.control else []
    checks = [judge_attacks(study, name, attacks) for name in CHECKS]
    return Result(attribution, uniform, attacks, checks)


def _cross(cells: np.ndarray, count: int, sample: Sample, name: str) -> np.ndarray:
    """Rows by cell and by the column's coarse bin. The last cell is for rows in no real one."""
    bins = len(sample.variables[name].coarse)
    return np.bincount(cells * bins + sample.coarse(name), None, (count + 1) * bins).reshape(
        -1, bins
    )


def _attribution(
    study: Study, cells: Cells, sensitive: tuple[str, ...]
) -> tuple[list[Attribution], dict[str, np.ndarray]]:
    """The measures of Taub et al. (2018) and Little et al. (2022), and the files' pooled tables."""
    real = {name: _cross(cells.real, cells.count, study.real, name) for name in sensitive}
    filled = {name: np.nonzero(table) for name, table in real.items()}
    pooled = {name: np.zeros_like(table) for name, table in real.items()}

    def measures(name: str, table: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        people, alike, matched = (
            real[name][filled[name]],
            table[filled[name]],
            sizes[filled[name][0]],
        )
        certain = people @ ((alike == matched) & (matched > 0))
        dcap = people @ (alike / matched.clip(1)) / study.real.rows
        return np.array([dcap, certain / max(people @ (matched > 0), 1), certain / study.real.rows])

    totals = {name: np.zeros(3) for name in sensitive}
    for file in study.files:
        codes = cells.of(file)
        sizes = np.bincount(codes, minlength=cells.count + 1)
        for name in sensitive:
            table = _cross(codes, cells.count, file, name)
            pooled[name] += table
            totals[name] += measures(name, table, sizes) / len(study.files)
    figures = []
    for name, (dcap, tcap, disco) in totals.items():
        real_dcap, _, real_disco = measures(name, real[name], cells.sizes)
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


def _uniform_groups(real: Sample, cells: Cells, name: str, pooled: np.ndarray) -> UniformGroups:
    table = _cross(cells.real, cells.count, real, name)[:-1]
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
        codes = [cells.of(file) for cells in systems]
        for name in (name for name in sensitive if name in file.table):
            values, bins = file.coarse(name), len(file.variables[name].coarse)
            tables = pooled.setdefault(name, [np.zeros((c.count + 1, bins), int) for c in systems])
            for cells, table in zip(codes, tables, strict=True):
                table += np.bincount(cells * bins + values, None, table.size).reshape(table.shape)
    return pooled


def _attack(
    study: Study, control: Control, keys: tuple[str, ...], sensitive: tuple[str, ...]
) -> list[Attack]:
    people, held_out = control.people, control.held_out
    cells = Cells(people, keys)
    groups = [name for name in keys if name in study.groups]
    singly = [Cells(people, [name]) for name in keys if name not in groups]
    singly += [Cells(people, groups)] if groups else []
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
        level = np.empty(cells.count, np.intp)
        level[cells.real] = key.real
        scores += np.log((table + prior) / (table.sum(axis=1, keepdims=True) + 1) / prior)[level]
    return scores.argmax(axis=1)
