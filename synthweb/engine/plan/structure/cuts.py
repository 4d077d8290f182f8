"""Levels cut from a score, with cut points that may differ by grade and subject."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...methods.groups import renumber
from ...methods.selection import spaced
from ..constraints import Key, Restriction
from ..draft import Draft, crosstab
from ..summary import Finding
from ..variables import MISSING, Variable
from . import FEWEST_INFORMATIVE, holds

SAMPLE = 4_000
MOST_LEVELS = 30
MOST_CELLS = 200
MOST_BY_COLUMNS = 3
# The lowest and highest level must lie this many standard deviations apart to be worth a search.
SEPARATION = 1.0
# A level follows the score that it is cut from more closely than nearly any other.
MOST_SCORES_TRIED = 5


def find_cuts(draft: Draft) -> None:
    for name, variable in draft.variables.items():
        ranked = int((~variable.absent).sum())
        if variable.open >= 0 or variable.sources or not 2 <= ranked <= MOST_LEVELS:
            continue
        scores = [
            score
            for score in draft.variables.values()
            if score.is_amount and score.open >= 0
            if name not in score.sources and score.depth == variable.depth
        ]
        for score in _closest(draft, variable, scores):
            if _try(draft, variable, score):
                break


def _closest(draft: Draft, variable: Variable, scores: list[Variable]) -> list[Variable]:
    """The few scores of whose variance the levels explain most, in the file's order."""
    if len(scores) <= MOST_SCORES_TRIED:
        return scores
    states = draft.frame.states[variable.name]
    rows = np.flatnonzero(~np.append(variable.absent, True)[states])
    rows = rows[spaced(len(rows), SAMPLE // 2)]
    numbers = np.array([draft.frame.numbers[score.name][rows] for score in scores])
    known = ~np.isnan(numbers)
    numbers[~known] = 0
    numbers -= known * (numbers.sum(axis=1) / np.maximum(known.sum(axis=1), 1))[:, None]
    levels = np.eye(len(variable.levels))[states[rows]]
    between = ((numbers @ levels) ** 2 / np.maximum(known @ levels, 1)).sum(axis=1)
    explained = between / np.maximum(np.einsum("ij,ij->i", numbers, numbers), 1e-12)
    explained[known.sum(axis=1) < 2 * FEWEST_INFORMATIVE] = 0
    return [scores[k] for k in np.sort(np.argsort(-explained, kind="stable")[:MOST_SCORES_TRIED])]


def _try(draft: Draft, variable: Variable, score: Variable) -> bool:
    frame = draft.frame
    states, numbers = frame.states[variable.name], frame.numbers[score.name]
    rows = np.flatnonzero(~np.append(variable.absent, True)[states] & ~np.isnan(numbers))
    if len(rows) < 2 * FEWEST_INFORMATIVE:
        return False
    sample = rows[spaced(len(rows), SAMPLE)]
    counts = np.bincount(states[sample], minlength=len(variable.levels))
    means = np.bincount(states[sample], numbers[sample], len(counts)) / np.maximum(counts, 1)
    if np.ptp(means[counts > 0]) <= SEPARATION * numbers[sample].std():
        return False
    order = np.array([k for k in np.argsort(means, kind="stable") if not variable.absent[k]])
    by = _choose_by(draft, variable, score, sample, order)
    if by is None:
        return False
    fit = _Cuts(draft, variable, score, rows, order).fit(by)
    if not fit.holds():
        return False
    draft.add(_restriction(draft, variable, score, by, fit))
    draft.update(variable.name, sources=(score.name, *(each.name for each in by)))
    return True


def _choose_by(
    draft: Draft, variable: Variable, score: Variable, rows: np.ndarray, order: np.ndarray
) -> list[Variable] | None:
    """Add the column that mends most errors, for as long as each mends a good part of them."""
    cuts = _Cuts(draft, variable, score, rows, order)
    by: list[Variable] = []
    best = cuts.fit(by)
    others = [
        other
        for other in draft.variables.values()
        if other.name != variable.name and other.open < 0 and not other.sources
        if 2 <= len(other.levels) <= MOST_LEVELS
    ]
    while best.errors and len(by) < MOST_BY_COLUMNS:
        cells = np.prod([len(each.levels) for each in by])
        room = min(MOST_CELLS, best.informative / (3 * (len(order) - 1))) / cells
        # A column that moves the cut points must be related to which way the errors fall.
        hopeful = [other for other in others if len(other.levels) <= room]
        hopeful = sorted(hopeful, key=best.lead_from, reverse=True)[:3]
        trials = [(cuts.fit([*by, other]), other) for other in hopeful]
        trials = [trial for trial in trials if trial[0].errors < 0.8 * best.errors - 2]
        if not trials:
            break
        best, other = min(trials, key=lambda trial: trial[0].errors)
        by.append(other)
        others.remove(other)
    return by if best.errors <= 0.1 * best.informative else None


class _Cuts:
    def __init__(
        self, draft: Draft, variable: Variable, score: Variable, rows: np.ndarray, order: np.ndarray
    ) -> None:
        self.frame, self.order = draft.frame, order
        self.rows = rows[np.argsort(draft.frame.numbers[score.name][rows], kind="stable")]
        self.numbers = draft.frame.numbers[score.name][self.rows]
        rank_of = np.zeros(len(variable.levels), np.intp)
        rank_of[order] = np.arange(len(order))
        self.ranks = rank_of[draft.frame.states[variable.name][self.rows]]

    def fit(self, by: Sequence[Variable]) -> "_Fit":
        cells = np.zeros(len(self.rows), np.intp)
        known = np.ones(len(self.rows), bool)
        for variable in by:
            states = self.frame.states[variable.name][self.rows]
            cells, known = cells * len(variable.levels) + states, known & (states != MISSING)
        points, predicted, informative = {}, self.ranks.copy(), 0
        for cell in renumber(cells[known])[0].tolist():
            members = np.flatnonzero(known & (cells == cell))
            numbers, ranks = self.numbers[members], self.ranks[members]
            points[cell] = _best_points(numbers, ranks, len(self.order))
            predicted[members] = np.searchsorted(points[cell], numbers, "right")
            informative += len(ranks) - np.bincount(ranks).max()
        return _Fit(self, points, predicted - self.ranks, int(informative))


class _Fit:
    def __init__(
        self, cuts: _Cuts, points: dict[int, np.ndarray], misses: np.ndarray, informative: int
    ) -> None:
        self.cuts, self.points, self.misses, self.informative = cuts, points, misses, informative
        self.errors = int(np.count_nonzero(misses))

    def lead_from(self, variable: Variable) -> float:
        rows, misses = self._hits_and_misses
        states = self.cuts.frame.states[variable.name][rows] + 1
        return float((np.bincount(states, misses) ** 2 / np.maximum(np.bincount(states), 1)).sum())

    @cached_property
    def _hits_and_misses(self) -> tuple[np.ndarray, np.ndarray]:
        kinds = np.flatnonzero(self.misses), np.flatnonzero(self.misses == 0)
        sample = np.concatenate([kind[spaced(len(kind), SAMPLE // 8)] for kind in kinds])
        return self.cuts.rows[sample], self.misses[sample] - self.misses[sample].mean()

    def holds(self) -> bool:
        fitted_points = sum(np.isfinite(points).sum() for points in self.points.values())
        return holds(self.errors, self.informative - 3 * fitted_points, len(self.misses))

    def off_the_scale(self) -> np.ndarray:
        """Levels that the score does not decide, such as "invalidated"."""
        levels = len(self.cuts.order)
        missed = np.bincount(self.cuts.ranks, self.misses != 0, levels)
        return self.cuts.order[missed > 0.5 * np.bincount(self.cuts.ranks, minlength=levels)]


def _best_points(rising: np.ndarray, ranks: np.ndarray, levels: int) -> np.ndarray:
    """Where each level but the lowest begins, with the fewest rows on the wrong side."""
    places = np.flatnonzero(np.diff(rising, prepend=-np.inf, append=np.inf) > 0)
    signs = np.where(ranks > np.arange(levels - 1)[:, None], 1, -1)
    wrong = np.column_stack([np.zeros(levels - 1), np.cumsum(signs, axis=1)])[:, places]
    edges = np.concatenate([[-np.inf], rising, [np.inf]])
    best = np.maximum.accumulate(places[wrong.argmin(axis=1)])
    return np.array([_roundest(edges[place], edges[place + 1]) for place in best])


def _roundest(low: float, high: float) -> float:
    """The number with fewest digits above `low` and at most `high`, as a cut point usually is."""
    if np.isinf(low) or np.isinf(high):
        return low if np.isinf(low) else high
    low, high = float(low), float(high)
    for decimals in range(-9, 12):
        point = round(math.floor(high * 10.0**decimals + 1e-9) / 10.0**decimals, decimals)
        if low < point <= high:
            return point
    return high


def _restriction(
    draft: Draft, variable: Variable, score: Variable, by: list[Variable], fit: _Fit
) -> Restriction:
    every_point = np.concatenate(list(fit.points.values()))
    key = Key.of(score, every_point[np.isfinite(every_point)].tolist())
    shape = [len(each.levels) for each in by]
    table = np.ones((int(np.prod(shape)), key.size, len(variable.levels)), bool)
    bin_starts = np.array([-np.finfo(float).max, *key.cuts])
    for cell, points in fit.points.items():
        decided = fit.cuts.order[np.searchsorted(points, bin_starts, "right")]
        table[cell, key.levels :] = np.arange(len(variable.levels)) == decided[:, None]

    # Beside the scale, allow what the data has: "No Score" without a score, and seldom with one.
    states = draft.frame.states
    seen = crosstab(states[score.name], states[variable.name], (key.levels, len(variable.levels)))
    with_score = seen[score.numeric].sum(axis=0)
    beside = variable.absent & (with_score > np.maximum(0.1 * seen.sum(axis=0), draft.minimum))
    beside[fit.off_the_scale()] = True
    table[:, key.levels :, variable.absent] = False
    table[:, key.levels :, beside] = True
    without = seen >= 0.02 * seen.sum(axis=1, keepdims=True)
    table[:, : key.levels] = without & ~score.numeric[:, None]

    names = [each.name for each in by]
    text = f"{variable.name} is cut from {score.name}"
    if by:
        text += f", at points that depend on {' and '.join(names)}."
    else:
        text += f" at {', '.join(f'{cut:g}' for cut in key.cuts)}."
    finding = Finding(kind="cut", columns=(variable.name, score.name, *names), text=text)
    return Restriction.of([*map(Key.of, by), key, Key.of(variable)], table, finding)
