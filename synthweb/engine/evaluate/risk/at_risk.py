"""Records in small strata, and how many of them the files reproduce."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..checks import Check, counted, not_run, nothing_to_attack, worst
from ..study import Cells, Sample, Study
from ..study.cells import count_people
from .excess import NEEDS_CONTROL, compare, reading_of
from .figures import NEGLIGIBLE, AtRisk, AtRiskLevel, Match, Stratum
from .nearest import CELLS_AT_ONCE, Candidates, comparable, scaled

NEAR = 0.1  # standard deviations
LISTED = 5000
GROUPS_LISTED = 25
CHECKS = ("exact_matches", "near_matches")


@dataclass(frozen=True)
class Targets:
    """The at-risk `rows` of a dataset, to be looked for in files."""

    strata: Cells
    small: np.ndarray
    rows: np.ndarray
    names: list[str]

    @classmethod
    def among(cls, study: Study, people: Sample) -> "Targets":
        strata = study.cells(study.with_row_keys(study.evidence.strata), people)
        small = np.append(strata.people < study.evidence.small_stratum, False)
        names = [*study.known_groups[-1:], *comparable(study, study.personal)]
        return cls(strata, small, np.flatnonzero(small[strata.real]), names)

    def distances(self, people: Sample, file: Sample, rows: np.ndarray) -> np.ndarray:
        """For these of the people: 0 if the file has a copy, and at most 1 if it nearly has."""
        cells = self.strata.of(file)
        wanted = np.zeros(len(self.small), bool)
        wanted[self.strata.real[rows]] = True
        candidates = np.flatnonzero(wanted[cells])
        search = Candidates(cells[candidates], self.strata.count)
        # Fine numbers come first, and leave few pairs for the other columns.
        names = sorted(self.names, key=lambda name: people.variables[name].has_levels)
        found = np.full(len(rows), np.inf)
        for part, sizes, places in search.pairs(self.strata.real[rows], CELLS_AT_ONCE):
            sought, theirs, largest = part.repeat(sizes), candidates[places], np.zeros(len(places))
            for name in names:
                gaps = _points(file, name, theirs) - _points(people, name, rows[sought])
                largest = np.maximum(largest, np.abs(gaps))
                near = np.flatnonzero(largest <= 1)
                sought, theirs, largest = sought[near], theirs[near], largest[near]
                if not len(near):
                    break
            np.minimum.at(found, sought, largest)
        return found


def _points(sample: Sample, name: str, rows: np.ndarray) -> np.ndarray:
    """Near values are at most 1 apart."""
    variable = sample.variables[name]
    if variable.numeric:
        return sample.each(name, partial(scaled, variable, NEAR * variable.sd), rows)
    return 2.0 * sample.atoms(name)[rows]


def risk_strata(study: Study) -> tuple[str, ...]:
    return study.with_row_keys(study.evidence.strata) if study.personal else ()


def measure_at_risk(study: Study) -> tuple[AtRisk | None, list[Check]]:
    if not (strata := risk_strata(study)):
        return None, [not_run(name, "No columns define the risk strata.") for name in CHECKS]
    targets = Targets.among(study, study.real)
    copies, near = _matches(targets, study.with_sources(study.files), targets.rows)
    chance = _held_out_matches(study, targets)
    worst_rows = _worst_of_each(study.real, targets.rows, copies, near)
    targets = replace(targets, rows=targets.rows[worst_rows])
    copies, near = copies[worst_rows], near[worst_rows]
    matched = (copies > 0, near)

    expected: list[float | None] = [None, None]
    if chance is not None:
        scale = len(targets.rows) / max(len(chance[0]), 1)
        expected = [float(scale * found.sum()) for found in chance]
        if not expected[0]:
            # No match among a few held-out records does not show that chance is negligible.
            expected[0] = scale * (chance[1].sum() + 1) * _exact_given_near(study, targets.names)
    figure = _figure(study, targets, strata, copies, near, expected)
    figure = figure.model_copy(update={"held_out": len(chance[0]) if chance else 0})

    checks: list[Check | None] = []
    for kind, (name, found) in enumerate(zip(CHECKS, matched, strict=True)):
        how = "exactly" if kind == 0 else "exactly or nearly"
        finding = f"{found.sum():,} of {len(found):,} at-risk records are matched {how}"
        if (count := expected[kind]) is not None:
            finding += f"; chance would match {_count(count)}" if count else ", and none held out"
        if not len(found):
            checks.append(nothing_to_attack(name, "No record is in a small stratum."))
        elif not found.any():
            checks.append(counted(name, 0, f"{finding}."))
        elif chance is None:
            checks.append(not_run(name, f"{finding}. {NEEDS_CONTROL}"))
        elif kind == 0 and count is not None and count < NEGLIGIBLE:
            checks.append(counted(name, found.mean(), f"{finding}."))
        else:
            reading = reading_of(compare(name, "", "", found, chance[kind]))
            checks.append(worst(name, [replace(reading, finding=f"{finding}.")]))
    if study.evidence.delete_matches and (expected[0] is None or expected[0] >= NEGLIGIBLE):
        why = "Matched rows were deleted although chance makes some, so the gaps give people away."
        checks[0] = counted(CHECKS[0], 1, why)
    return figure, [check for check in checks if check]


def _count(expected: float) -> str:
    if expected < 0.01:
        return "fewer than 0.01"
    return f"about {expected:,.0f}" if expected >= 10 else f"about {expected:.2g}"


def _matches(
    targets: Targets, pairs: Iterable[tuple[Sample, Sample]], rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How many files copy each record, and whether any comes near it."""
    copies, near = np.zeros(len(rows), int), np.zeros(len(rows), bool)
    for people, file in pairs if len(rows) else ():
        distances = targets.distances(people, file, rows)
        copies += distances == 0
        near |= distances <= 1
    return copies, near


def _held_out_matches(study: Study, targets: Targets) -> tuple[np.ndarray, np.ndarray] | None:
    if (control := study.control) is None:
        return None
    pairs: Iterable[tuple[Sample, Sample]] = study.with_sources(control.files)
    if control.people is not study.real:
        # A held-out record is at risk if it would have been, had it alone joined the real data.
        targets = Targets.among(study, control.people)
        cells = targets.strata.real
        members = targets.strata.people_among(~control.held_out)
        rows = np.flatnonzero(members[cells] + 1 < study.evidence.small_stratum)
        targets, pairs = replace(targets, rows=rows), ((control.people, f) for f in control.files)
    rows = targets.rows[control.held_out[targets.rows]]
    copies, near = _matches(targets, pairs, rows)
    worst_rows = _worst_of_each(control.people, rows, copies, near)
    return copies[worst_rows] > 0, near[worst_rows]


def _worst_of_each(
    people: Sample, rows: np.ndarray, copies: np.ndarray, near: np.ndarray
) -> np.ndarray:
    """Positions in `rows` that count each person once, by their most closely matched row."""
    return np.searchsorted(rows, np.sort(people.one_row_each(rows[np.lexsort((~near, -copies))])))


def _exact_given_near(study: Study, names: list[str]) -> float:
    """The chance that two records which are near in every number are equal in every number."""
    chance = 1.0
    for name in (name for name in names if name in study.numbers):
        values = study.real.values(name)
        distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        reach = NEAR * study.variables[name].sd
        upto = np.append(0, np.cumsum(counts))
        around = upto[np.searchsorted(distinct, distinct + reach, "right")]
        around -= upto[np.searchsorted(distinct, distinct - reach)]
        blanks = float(np.isnan(values).sum()) ** 2
        chance *= (counts @ (counts - 1) + blanks + 1) / (counts @ (around - 1) + blanks + 1)
    return chance


def _figure(
    study: Study,
    targets: Targets,
    strata: tuple[str, ...],
    copies: np.ndarray,
    near: np.ndarray,
    expected: list[float | None],
) -> AtRisk:
    cells, exact = targets.strata.real[targets.rows], copies > 0
    sizes, threshold = targets.strata.people, study.evidence.small_stratum
    levels = []
    for name in (name for name in strata if name not in study.groups):
        display = study.variables[name].display
        bins = display.of_atom[study.real.atoms(name)]
        everyone = count_people(bins, study.real.persons, len(display))
        counts = [np.bincount(bins[targets.rows], w, len(display)) for w in (None, exact, near)]
        levels += [
            AtRiskLevel(column=name, level=label, rows=rows, at_risk=at_risk, exact=e, near=n)
            for label, rows, at_risk, e, n in zip(display.labels, everyone, *counts, strict=True)
            if rows
        ]
    if set(strata) & set(study.groups):
        levels += _worst_groups(study, targets, strata, exact, near)
    exact_in, near_in = (np.bincount(cells, w, len(sizes)) for w in (exact, near))
    small = np.flatnonzero(targets.small)
    listed = small[np.lexsort((sizes[small], -near_in[small], -exact_in[small]))[:LISTED]]
    return AtRisk(
        strata=strata,
        threshold=threshold,
        records=len(cells),
        small_strata=len(small),
        by_size=np.bincount(np.minimum(sizes[cells], 20), minlength=min(threshold, 21))[
            1:
        ].tolist(),
        exact=exact.sum(),
        exact_expected=expected[0],
        near=near.sum(),
        near_expected=expected[1],
        levels=levels,
        worst_strata=[
            Stratum(
                values=targets.strata.spell(c), records=sizes[c], exact=exact_in[c], near=near_in[c]
            )
            for c in listed
        ],
        matches=[
            Match(row=targets.rows[i] + 1, stratum=targets.strata.spell(cells[i]), files=copies[i])
            for i in np.argsort(-copies, kind="stable")[: min(exact.sum(), LISTED)]
        ],
    )


def _worst_groups(
    study: Study, targets: Targets, strata: tuple[str, ...], exact: np.ndarray, near: np.ndarray
) -> list[AtRiskLevel]:
    name = next(group for group in reversed(study.groups) if group in strata)
    cells = study.group_cells[name]
    counts = [np.bincount(cells.real[targets.rows], w, cells.count) for w in (None, near, exact)]
    return [
        AtRiskLevel(
            column=name,
            level=" / ".join(cells.spell(cell)),
            rows=cells.people[cell],
            at_risk=counts[0][cell],
            near=counts[1][cell],
            exact=counts[2][cell],
        )
        for cell in np.lexsort(counts)[::-1][:GROUPS_LISTED]
        if counts[0][cell]
    ]
