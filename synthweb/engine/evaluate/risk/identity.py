"""Singling a person out: by kept values, by unique keys, or by finding their row."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...wording import listed
from ..checks import Check, counted, not_run, nothing_to_attack
from ..study import Cells, Sample, Study
from ..study.cells import count_people
from .excess import EVERYONE, SMALL_GROUPS, compare_among, in_small_groups, judge_attacks
from .figures import Attack, MatchRisk, Uniques

NO_KEYS = "No keys are named."
MOST_LINKS = 2_000_000


def check_k_anonymity(study: Study) -> Check:
    """A group's own size is released knowingly, so a cell that is a whole group is not counted."""
    k, real = study.evidence.policy.k_anonymity, study.real
    unchanged = np.ones(real.rows, bool) if study.redrawn is None else ~study.redrawn

    def sizes(names: Iterable[str]) -> np.ndarray:
        cells = real.table.cells(names)
        return count_people(cells, real.persons, cells.max() + 1)[cells]

    if keys := study.among(study.selective_keys):
        rare = sizes((*study.groups, *keys)) < k
        spared = (rare & unchanged).sum()
        finding = (
            f"Of the {rare.sum():,} records that share their keys with fewer than {k} in all, "
            f"{spared:,} were not selected for change."
        )
        return counted("k_anonymity", spared, finding, keys)
    kept = tuple(name for name in study.kept if name in study.personal)
    if not kept:
        return nothing_to_attack("k_anonymity", "No personal column is released unchanged.")
    alone = ((sizes(kept) < k) & unchanged).sum()
    finding = f"{alone:,} records keep values that they share with fewer than {k} in all."
    if study.known_groups:
        inside = sizes((*study.groups, *kept))
        within = ((inside < k) & (inside < sizes(study.groups)) & unchanged).sum()
        finding += f" Within their “{study.groups[-1]}”, {within:,} do."
    return counted("k_anonymity", alone, finding, kept)


def check_rare_levels(study: Study) -> Check:
    if study.design.privacy:
        return nothing_to_attack("rare_levels", "The levels come from the public domain.")
    limit = study.evidence.policy.small_group
    rare = {}
    for name in (name for name in study.personal if not study.variables[name].numeric):
        atoms = study.observed.atoms(name).astype(np.intp)
        people = count_people(atoms, study.real.persons, len(study.variables[name].atoms))
        if len(levels := np.flatnonzero((people[:-1] > 0) & (people[:-1] < limit))):
            rare[name] = levels
    shown: set[tuple[str, int]] = set()
    for file in study.files if rare else ():
        for name, levels in rare.items():
            counts = np.bincount(file.atoms(name), minlength=len(study.variables[name].atoms))
            shown.update((name, level) for level in levels[counts[levels] > 0])
    columns = tuple(sorted({name for name, _ in shown}))
    finding = f"Of the levels that under {limit} people hold, the files name {len(shown) or 'none'}"
    where = f", in {listed(columns)}" if shown else ""
    return counted("rare_levels", len(shown), f"{finding}{where}.", columns)


def measure_uniques(
    study: Study, keys: tuple[str, ...]
) -> tuple[Uniques | None, list[Attack], Check]:
    if not keys:
        return None, [], not_run("uniques", NO_KEYS)
    unique, replicated = _replicated(study.cells(keys), study.files)
    figure = Uniques(real=unique.mean(), replicated=(unique * replicated).mean())
    if not unique.any():
        return figure, [], nothing_to_attack("uniques", "No record has a unique set of keys.")
    attacks = []
    if control := study.control:
        cells = study.cells(keys, control.people)
        unique, replicated = _replicated(cells, control.files)
        if control.people is not study.real:
            members = np.bincount(cells.real, ~control.held_out)[cells.real]
            unique = members + control.held_out == 1
        sets = {"people with unique keys": unique}
        attacks = compare_among("uniques", "", replicated, control, sets)
    return figure, attacks, judge_attacks(study, "uniques", attacks, keys)


def _replicated(cells: Cells, files: Sequence[Sample]) -> tuple[np.ndarray, np.ndarray]:
    """Who is unique, and in what share of the files each person's keys appear just once."""
    once = sum(np.bincount(cells.of(file), minlength=cells.count + 1) == 1 for file in files)
    return cells.sizes[cells.real] == 1, np.asarray(once)[cells.real] / len(files)


def measure_match_risk(
    study: Study, keys: tuple[str, ...]
) -> tuple[MatchRisk | None, list[Attack], Check]:
    slots = study.files[0].slots
    if slots is None:
        why = "It needs to know which row stands for which person, and these files do not say."
        return None, [], not_run("match_risk", why)
    if (slots < 0).all():
        return None, [], nothing_to_attack("match_risk", "No row stands for a real person.")
    if not keys:
        return None, [], not_run("match_risk", NO_KEYS)
    cells = study.cells(keys)
    # In a large study the intruder goes after a random share of the key cells.
    share = MOST_LINKS / (study.real.rows * len(study.files))
    chosen = np.append(study.random("match risk").random(cells.count) < share, False)
    chosen[cells.sizes.argmin()] = True
    targets = chosen[cells.real]
    ties, found = (part[targets] for part in best_matches(cells, study.files, chosen))
    figure = MatchRisk(
        expected_matches=(found / ties.clip(1)).mean() * study.real.rows,
        true_match_rate=(found & (ties == 1)).mean(),
        false_match_rate=(~found & (ties == 1)).sum() / np.float64((ties == 1).sum()),
    )
    attacks = []
    if control := study.control:
        ties, found = best_matches(cells, control.files, chosen)
        sets = {EVERYONE: targets, SMALL_GROUPS: targets & in_small_groups(study, study.real)}
        attacks = compare_among("match_risk", "", found / ties.clip(1), control, sets)
    return figure, attacks, judge_attacks(study, "match_risk", attacks, keys)


def best_matches(
    cells: Cells, files: Iterable[Sample], chosen: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each person, the rows tied as the likeliest match, and whether theirs is among them.

    This grants the intruder more than the files do: that rows can be linked from file to file.
    """
    from scipy.sparse import csr_array

    people = len(cells.real)
    own, links = np.zeros(people), []
    for file in files:
        assert file.slots is not None
        codes = cells.of(file)
        rows = np.flatnonzero(chosen.take(codes) & (file.slots >= 0))
        sizes, codes, slots = np.bincount(codes), codes.take(rows), file.slots.take(rows)
        chances = 1 / sizes.take(codes)
        links.append((chances, codes.astype(np.int32), slots.astype(np.int32)))
        np.add.at(own, slots, chances * (cells.real.take(slots) == codes))
    chances, codes, slots = (np.concatenate(part) for part in zip(*links, strict=True))
    links.clear()
    matrix = csr_array((chances, (slots, codes)), (people, cells.count))
    del chances, codes, slots
    best = np.zeros(cells.count)
    np.maximum.at(best, matrix.indices, matrix.data)
    best *= 1 - 1e-9
    tied = matrix.indices[matrix.data >= best.take(matrix.indices)]
    ties = np.bincount(tied, minlength=cells.count)
    return ties[cells.real], (own > 0) & (own >= best[cells.real])
