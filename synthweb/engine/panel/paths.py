"""Synthesising rare paths through waves, grades and groups.

A path that the minimum number of people share is kept. The others are cut into steps, and the
steps dealt out again among those people, so every row keeps its occasion and grade but joins a new
person. A step stays with its school only if the minimum number took it from there; otherwise it
says just "stay", "move" or "leave". Nothing is compared with the real paths afterwards, because a
path that could never appear would give itself away.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..methods.groups import Groups, in_order
from .layout import NONE, Layout, cells_of, sizes_of

SWAP_ROUNDS = 16
REDRAWS = 8
Fits = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Dealt:
    """Each real row's synthetic person and innermost group."""

    person: np.ndarray
    school: np.ndarray


class Paths:
    """`taught` says which grades each innermost group offers."""

    def __init__(
        self, layout: Layout, groups: Groups, grade: np.ndarray, taught: np.ndarray, minimum: int
    ) -> None:
        self._person, self._school = layout.person, groups.index
        self._minimum = minimum
        everyones = cells_of([layout.occasion, grade])
        self._rare = np.flatnonzero(layout.sharing(cells_of([everyones, groups.index])) < minimum)
        if not len(self._rare):
            return
        self._open = np.zeros((groups.count, layout.wave.max() + 1), bool)
        self._open[groups.index, layout.wave] = True
        self._taught = taught
        # Each innermost group's ancestor at every depth, from itself up to the state.
        ancestors = [np.arange(groups.count)]
        for parent in groups.parents:
            ancestors.append(parent[ancestors[-1]])
        self._ancestors = np.array(ancestors)

        # From here on, rows are those of the people with rare paths.
        self._layout = rare = layout.take(self._rare)
        self._stage, self._grade = everyones[self._rare], grade[self._rare]
        self._real, self._next = groups.index[self._rare], rare.paths.after
        school, goes_on = self._real, self._next != NONE
        self._apart = goes_on * (
            self._ancestors[:, school] != self._ancestors[:, school[self._next]]
        ).sum(axis=0)
        # People who share all their waves and grades trade only with each other, which keeps them.
        timeline = rare.paths.spread(np.unique(rare.paths.kinds(self._stage), False, True)[1])
        timeline[rare.sharing(self._stage) < minimum] = NONE
        self._pool = cells_of([timeline, self._stage])
        onwards = [np.where(goes_on, codes[self._next], NONE) for codes in (self._stage, school)]
        self._common = sizes_of(cells_of([self._pool, school, *onwards])) >= minimum
        arrivals = self._rare[self._next[self._apart > 0]]
        self._destinations = [
            _Lottery(everyones, ancestor, groups.index, arrivals, minimum)
            for ancestor in self._ancestors
        ]

    def deal(self, rng: np.random.Generator) -> Dealt:
        dealt = Dealt(self._person.copy(), self._school.copy())
        if not len(self._rare):
            return dealt
        person, school = self._layout.person.copy(), self._real.copy()
        self._enter(school, rng)
        for rows in self._layout.occasions.values():
            takers, steps, common = self._match(rows, school, rng)
            goes_on = self._next[steps] != NONE
            takers, steps, common = takers[goes_on], steps[goes_on], common[goes_on]
            following = self._next[steps]
            person[following] = person[takers]
            school[following] = np.where(common, self._real[following], school[takers])
            apart = self._apart[steps]
            if self._apart.any():
                apart = np.maximum(apart, ~self._offers(school[following], following))
            self._move(following[~common], apart[~common], school, rng)
        dealt.person[self._rare], dealt.school[self._rare] = person, school
        return dealt

    def _offers(self, schools: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return (
            self._open[schools, self._layout.wave[rows]] & self._taught[schools, self._grade[rows]]
        )

    def _enter(self, school: np.ndarray, rng: np.random.Generator) -> None:
        """People who start where few do trade their first schools."""
        rows = self._layout.entries
        rows = rows[sizes_of(cells_of([self._pool[rows], school[rows]])) < self._minimum]
        # Where nobody moves, a school must suit a person to the end.
        until = np.arange(len(school)) if self._apart.any() else self._layout.paths.last

        def fits(takers: np.ndarray, givers: np.ndarray) -> np.ndarray:
            schools = self._real[givers]
            return self._offers(schools, takers) & self._offers(schools, until[takers])

        # Swapping outwards from the real schools never leaves anyone without a suitable one.
        givers = rows.copy()
        for _ in range(SWAP_ROUNDS):
            left, right = rng.permutation(len(rows))[: len(rows) // 2 * 2].reshape(2, -1)
            _swap(rows, givers, left, right, fits, 0)
        school[rows] = self._real[givers]

    def _match(
        self, rows: np.ndarray, school: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Who takes which step out of one occasion, and whether it stayed with its school."""
        takers, steps = rng.permutation(rows), rng.permutation(rows)
        places = cells_of(
            [self._pool[np.append(takers, steps)], np.append(school[takers], self._real[steps])]
        )
        wanted, offered = np.split(places, 2)
        offered = np.where(self._common[steps], offered, places.max() + 1)
        taking, taken = _pair(wanted, offered)
        others, spare = (
            side[in_order(self._pool[side])]
            for side in (np.delete(takers, taking), np.delete(steps, taken))
        )

        def fits(takers: np.ndarray, steps: np.ndarray) -> np.ndarray:
            stays = (self._next[steps] != NONE) & (self._apart[steps] == 0)
            return ~stays | self._offers(school[takers], self._next[steps])

        pools = self._pool[others]
        starts, sizes = np.searchsorted(pools, pools), sizes_of(pools)
        for _ in range(SWAP_ROUNDS):
            if not len(left := np.flatnonzero(~fits(others, spare))):
                break
            left = left[rng.random(len(left)) < 0.7]
            right = starts[left] + rng.integers(sizes[left])
            once = np.bincount(np.append(left, right), minlength=len(others)) == 1
            clear = once[left] & once[right]
            _swap(others, spare, left[clear], right[clear], fits, 1)
        common = np.arange(len(rows)) < len(taking)
        return np.append(takers[taking], others), np.append(steps[taken], spare), common

    def _move(
        self, rows: np.ndarray, apart: np.ndarray, school: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Send each row out of `apart` levels of its groups, and no further if it can be helped."""
        origin = school[rows]
        pending = apart > 0
        for depth in range(1, len(self._ancestors)):
            for _ in range(REDRAWS):
                if not len(at := np.flatnonzero(pending & (apart <= depth))):
                    break
                drawn = self._destinations[depth].draw(self._stage[rows[at]], origin[at], rng)
                level = apart[at] - 1
                left = self._ancestors[level, drawn] != self._ancestors[level, origin[at]]
                good = (drawn != NONE) & left & self._offers(drawn, rows[at])
                school[rows[at[good]]] = drawn[good]
                pending[at[good]] = False
            # Someone whose school still suits them stays sooner than go further than they would.
            pending &= (apart > depth) | ~self._offers(origin, rows)
        school[rows[pending]] = self._real[rows[pending]]


class _Lottery:
    """Draws a school for a stage within one ancestor: where the movers arrived if they are enough,
    and otherwise where anyone is."""

    def __init__(
        self,
        stage: np.ndarray,
        ancestor: np.ndarray,
        school: np.ndarray,
        arrivals: np.ndarray,
        minimum: int,
    ) -> None:
        self._ancestor = ancestor
        keys = self._keys(stage, school)
        cells = cells_of([keys])
        tickets = np.bincount(cells[arrivals], minlength=len(cells))[cells] < minimum
        tickets[arrivals] = True
        order = np.flatnonzero(tickets)[np.argsort(keys[tickets], kind="stable")]
        self._sorted, self._schools = keys[order], school[order]

    def _keys(self, stage: np.ndarray, school: np.ndarray) -> np.ndarray:
        return stage * len(self._ancestor) + self._ancestor[school]

    def draw(self, stage: np.ndarray, school: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        keys = self._keys(stage, school)
        low, high = np.searchsorted(self._sorted, [keys, keys + 1])
        picks = low + (rng.random(len(keys)) * (high - low)).astype(np.intp)
        return np.where(high > low, self._schools.take(picks, mode="clip"), NONE)


def _pair(wanted: np.ndarray, offered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions of as many pairs with equal codes as there can be."""
    size = max(wanted.max(), offered.max()) + 1
    counts = [np.bincount(codes, minlength=size) for codes in (wanted, offered)]
    sides = []
    for codes, count in zip((wanted, offered), counts, strict=True):
        order = in_order(codes)
        rank = np.arange(len(codes)) - (np.cumsum(count) - count)[codes[order]]
        sides.append(order[rank < np.minimum(*counts)[codes[order]]])
    return sides[0], sides[1]


def _swap(
    takers: np.ndarray,
    given: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    fits: Fits,
    gain: int,
) -> None:
    """Exchange what these pairs were given wherever at least `gain` more of them then fit."""

    def fitting(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return fits(takers[left], given[first]).astype(int) + fits(takers[right], given[second])

    better = fitting(right, left) >= fitting(left, right) + gain
    left, right = left[better], right[better]
    given[left], given[right] = given[right], given[left]
