"""Pairs of levels that never go together: recodes, sets of dummies, and empty cells."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from ...methods.allowed import FREE, Allowed
from ...wording import counted
from ..constraints import Formula, Key, Restriction, allowed_levels
from ..draft import Draft, crosstab, name_levels
from ..summary import Finding
from ..variables import MISSING, Variable
from . import holds

# An empty cell is a rule once independence would have put this many people in it.
EXPECTED_IN_EMPTY_CELL = 15
# "Not applicable" where it should not be, at under this share of the expected count, is a breach.
STRAY_ABSENT = 0.02
# A rule never removes more than this share of a level: that would be a trait, not a breach.
MOST_OF_A_LEVEL = 0.1
LARGEST_TABLE = 200_000
BINS = 50
MANY_LEVELS = 20


def find_recodes(draft: Draft) -> list[tuple[str, str]]:
    """Add a rule for each column that another decides. Returns the (finer, coarser) pairs."""
    pairs = []
    decided_by: dict[str, str] = {}
    candidates = [v for v in draft.variables.values() if len(v.levels) > 1 and v.open < 0]
    for first, second in combinations(candidates, 2):
        if second.name in decided_by:
            continue
        shape = (len(first.levels), len(second.levels))
        counts = crosstab(draft.frame.states[first.name], draft.frame.states[second.name], shape)
        for finer, coarser, table in ((first, second, counts), (second, first, counts.T)):
            if coarser.sources or (permitted := _recode(table, coarser)) is None:
                continue
            permitted |= _clustered(draft, finer, coarser, ~permitted & (table >= draft.minimum))
            text = f"{coarser.name} follows from {finer.name}."
            finding = Finding(kind="recode", columns=(finer.name, coarser.name), text=text)
            draft.add(Restriction.of([Key.of(finer), Key.of(coarser)], permitted, finding))
            pairs.append((finer.name, coarser.name))
            # Many levels are hard to fit inside a coarser column's, after all that follows both.
            if len(finer.levels) > MANY_LEVELS:
                draft.after.append(pairs[-1])
            if coarser is second:
                decided_by[second.name] = first.name
            break
    return pairs


def _recode(counts: np.ndarray, coarser: Variable) -> np.ndarray | None:
    # That two columns are skipped together does not make one a recode of the other.
    answered = counts[:, ~coarser.absent] if (~coarser.absent).sum() > 1 else counts
    for table in (counts, answered):
        total = table.sum()
        if not holds(total - table.max(axis=1).sum(), total - table.sum(axis=0).max(), total):
            return None
    modal = counts == counts.max(axis=1, keepdims=True)
    return modal | _is_trait(counts)


def _clustered(draft: Draft, finer: Variable, coarser: Variable, cells: np.ndarray) -> np.ndarray:
    """Those of the cells that are the way of a few groups, as sixth grade is in some elementary
    schools. Errors are scattered instead."""
    states, groups = draft.frame.states, draft.frame.groups
    clustered = np.zeros_like(cells)
    for row, column in np.argwhere(cells):
        counts = groups.sums((states[finer.name] == row) & (states[coarser.name] == column))
        in_level = groups.sums(states[finer.name] == row)
        usual = (counts >= draft.minimum) & (counts > in_level / 2)
        clustered[row, column] = counts[usual].sum() > counts.sum() / 2
    return clustered


def _is_trait(counts: np.ndarray) -> np.ndarray:
    smaller_level = np.minimum(counts.sum(axis=1, keepdims=True), counts.sum(axis=0))
    return counts > MOST_OF_A_LEVEL * smaller_level


def find_dummy_sets(draft: Draft) -> None:
    """Columns that add up to one exclude each other, however few people each has."""
    for formula in [each for each in draft.constraints if isinstance(each, Formula)]:
        members = [draft.variables[name] for name in draft.variables[formula.column].sources]
        binary = all(member.numbers.tolist() == [0, 1] for member in members)
        if binary and formula.intercept == 1 and all(t.coefficient == -1 for t in formula.terms):
            names = tuple(member.name for member in members)
            table = np.indices([2] * len(members)).sum(axis=0) <= 1
            text = f"At most one of {', '.join(names)} is 1."
            finding = Finding(kind="exclusion", columns=names, text=text)
            draft.add(Restriction.of([Key.of(member) for member in members], table, finding))


def find_exclusions(draft: Draft, sequence: list[str]) -> None:
    """For each column, the empty cells against earlier ones that its rules do not yet explain."""
    frame = draft.frame
    keys: list[tuple[Variable, Key, np.ndarray]] = []
    for position, name in enumerate(sequence):
        variable, states = draft.variables[name], frame.states[name]
        if len(variable.levels) > 1 and not variable.sources and variable.depth is None:
            earlier = frame.only(sequence[:position])
            allowed = allowed_levels(draft.constraints, earlier, variable)
            free = np.where(allowed.forced() == FREE, states, MISSING)
            found = sorted(_empty_cells(variable, free, keys), key=lambda each: -each[0])
            for _, source, key, codes, empty in found:
                if _unexplained(allowed, states, codes, empty) >= EXPECTED_IN_EMPTY_CELL:
                    # Other rules may force people into a cell that is otherwise empty.
                    forced = np.where(free == MISSING, states, MISSING)
                    empty &= crosstab(codes, forced, empty.shape) == 0
                    if empty.any():
                        draft.add(_exclusion(source, key, variable, empty))
                        allowed = allowed_levels(draft.constraints, earlier, variable)
        if len(variable.levels) > 1 or variable.open >= 0:
            key = Key.of(variable, _bin_edges(frame.numbers[name]) if variable.open >= 0 else ())
            keys.append((variable, key, key.codes(frame)))


def _bin_edges(numbers: np.ndarray) -> list[float]:
    present = np.sort(numbers[~np.isnan(numbers)])
    return present[np.arange(1, BINS) * len(present) // BINS].tolist()


def _empty_cells(
    variable: Variable, states: np.ndarray, keys: list[tuple[Variable, Key, np.ndarray]]
) -> Iterator[tuple[float, Variable, Key, np.ndarray, np.ndarray]]:
    for source, key, codes in keys:
        if key.size * len(variable.levels) > LARGEST_TABLE:
            continue
        counts = crosstab(codes, states, (key.size, len(variable.levels)))
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
        stray = variable.absent & (counts <= STRAY_ABSENT * expected) & ~_is_trait(counts)
        empty = ((counts == 0) | stray) & (expected >= EXPECTED_IN_EMPTY_CELL)
        if key.cuts:
            # Along a number only the two ends can be ruled out, as "married" is among children.
            empty[key.levels :] = False
            for step in (1, -1):
                end = np.cumsum(counts[key.levels :][::step], axis=0) == 0
                enough = (expected[key.levels :][::step] * end).sum(
                    axis=0
                ) >= 2 * EXPECTED_IN_EMPTY_CELL
                empty[key.levels :] |= (end & enough)[::step]
        if empty.any():
            yield expected[empty].sum(), source, key, codes, empty


def _unexplained(
    allowed: Allowed, states: np.ndarray, codes: np.ndarray, empty: np.ndarray
) -> float:
    """How many people the rules so far would still let into these cells."""
    choices = allowed.patterns & (allowed.patterns.sum(axis=1, keepdims=True) > 1)
    index = np.where(states == MISSING, MISSING, allowed.index)
    exposed = crosstab(codes, index, (len(empty), len(choices))) @ choices.astype(float)
    taken = (crosstab(index, states, choices.shape) * choices).sum(axis=0)
    return float((exposed * empty * taken / np.maximum(exposed.sum(axis=0), 1)).sum())


def _exclusion(source: Variable, key: Key, variable: Variable, empty: np.ndarray) -> Restriction:
    worst = int(empty.sum(axis=1).argmax())
    if worst >= key.levels:
        end = "low" if empty[key.levels : worst + 1].any(axis=1).all() else "high"
        where = f"{source.name} is very {end}"
    else:
        where = f"{source.name} is {name_levels(source, [worst])}"
    never = name_levels(variable, np.flatnonzero(empty[worst]))
    text = f"{variable.name} is never {never} where {where}"
    others = int(empty[: key.levels].any(axis=1).sum()) - 1
    text += f", and likewise for {counted(others, 'other value')}." if others > 0 else "."
    finding = Finding(kind="exclusion", columns=(source.name, variable.name), text=text)
    return Restriction.of([key, Key.of(variable)], ~empty, finding)
