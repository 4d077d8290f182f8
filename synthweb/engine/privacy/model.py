"""A graphical model of the columns' states, with exact inference by bucket elimination."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .conform import random_ranks
from .graph import Clique, scopes_of


@dataclass(frozen=True)
class _Placement:
    """Where a smaller table lies within the table of the column `home`."""

    home: int
    shape: tuple[int, ...]
    other_axes: tuple[int, ...]
    to_home: tuple[int, ...]
    from_home: tuple[int, ...]

    def spread(self, table: np.ndarray) -> np.ndarray:
        return table.transpose(self.to_home).reshape(self.shape)

    def gather(self, table: np.ndarray) -> np.ndarray:
        return table.sum(self.other_axes).transpose(self.from_home)


class Model:
    """The chance of a row is proportional to the exponential of its cliques' potentials.

    Each column has a table over its scope. `set_potentials` turns those into the column's
    distribution given the rest of its scope, and the joint distribution of the scope.
    """

    def __init__(self, cliques: Iterable[Clique], sizes: Sequence[int], order: Sequence[int]):
        cliques = list(cliques)
        self.sizes, self.order = sizes, order
        self._scopes = scopes_of(cliques, order)
        self._placed = {clique: self._place(clique) for clique in cliques}
        self._parents = {c: self._place(s[1:]) for c, s in self._scopes.items() if len(s) > 1}
        self._shapes = {c: tuple(sizes[other] for other in s) for c, s in self._scopes.items()}
        self._given: dict[int, np.ndarray] = {}
        self._joint: dict[int, np.ndarray] = {}

    def set_potentials(self, potentials: Mapping[Clique, np.ndarray]) -> None:
        logs = {column: np.zeros(shape) for column, shape in self._shapes.items()}
        for clique, potential in potentials.items():
            placed = self._placed[clique]
            logs[placed.home] += placed.spread(potential)
        for column, table in logs.items():
            top = table.max(axis=0)
            table -= top
            total = np.exp(table, out=table).sum(axis=0)
            table /= total
            if parent := self._parents.get(column):
                logs[parent.home] += (top + np.log(total)).reshape(parent.shape)
        self._given = logs
        for column in reversed(self.order):
            self._joint[column] = logs[column]
            if parent := self._parents.get(column):
                self._joint[column] = logs[column] * self._joint[parent.home].sum(parent.other_axes)

    def marginal(self, clique: Clique) -> np.ndarray:
        """The shares in one of the model's own cliques."""
        placed = self._placed[clique]
        return placed.gather(self._joint[placed.home])

    def pairs(self) -> dict[Clique, np.ndarray]:
        """The shares in every two-way table, whether the model holds it or only implies it."""
        starts = np.cumsum([0, *self.sizes])
        spans = [np.arange(starts[c], starts[c + 1]) for c in range(len(self.sizes))]
        alone = np.concatenate(
            [self._joint[c].reshape(size, -1).sum(axis=1) for c, size in enumerate(self.sizes)]
        )
        shares = np.outer(alone, alone)
        # For each branch below a column: its states, and their chances given the column's scope.
        branches: dict[int, list[tuple[np.ndarray, np.ndarray]]] = {c: [] for c in self.order}
        for column in self.order:
            shape, size = self._shapes[column], self.sizes[column]
            own = np.eye(size).reshape(size, *[1] * (len(shape) - 1), size)
            below = [(spans[column], own), *branches.pop(column)]
            for position, (states, chances) in enumerate(below):
                for others, theirs in below[:position]:
                    block = _expected_product(self._joint[column], chances, theirs)
                    shares[np.ix_(states, others)], shares[np.ix_(others, states)] = block, block.T
            if parent := self._parents.get(column):
                given = self._given[column]
                summed = [np.einsum("i...,i...k->...k", given, chances) for _, chances in below]
                passed = np.concatenate(summed, axis=-1).reshape(*parent.shape, -1)
                branches[parent.home].append((np.concatenate([s for s, _ in below]), passed))
        return {
            (a, b): shares[starts[a] : starts[a + 1], starts[b] : starts[b + 1]]
            for b in range(len(self.sizes))
            for a in range(b)
        }

    def draw(self, rows: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Each column's states."""
        drawn: dict[int, np.ndarray] = {}
        for column in reversed(self.order):
            context = np.zeros(rows, np.intp)
            for other in self._scopes[column][1:]:
                context = context * self.sizes[other] + drawn[other]
            chances = self._given[column].reshape(self.sizes[column], -1).T
            drawn[column] = deal(chances, context, rng)
        return [drawn[column] for column in range(len(self.sizes))]

    def _place(self, clique: Clique) -> _Placement:
        home = min(clique, key=self.order.index)
        scope = self._scopes[home]
        to_home = tuple(clique.index(column) for column in scope if column in clique)
        return _Placement(
            home,
            tuple(self.sizes[column] if column in clique else 1 for column in scope),
            tuple(axis for axis, column in enumerate(scope) if column not in clique),
            to_home,
            tuple(np.argsort(to_home).tolist()),
        )


def deal(weights: np.ndarray, context: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each row, an outcome from the row of `weights` that its context names.

    Systematic sampling gives each context its expected counts to within one.
    """
    contexts, outcomes = weights.shape
    sizes = np.bincount(context, minlength=contexts)
    reached = np.cumsum(weights, axis=1)
    ends = np.floor(reached / reached[:, -1:] * sizes[:, None] + rng.random((contexts, 1)))
    counts = np.diff(np.minimum(ends, sizes[:, None]).astype(int), axis=1, prepend=0)
    dealt = np.repeat(np.tile(np.arange(outcomes), contexts), counts.ravel())
    return dealt[(np.cumsum(sizes) - sizes)[context] + random_ranks(context, rng)]


def _expected_product(joint: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The sum over cells of joint x first x second, where each broadcasts and has a last axis."""
    if first.size < second.size:
        return _expected_product(joint, second, first).T
    lacking = [a for a in range(joint.ndim) if first.shape[a] == 1]
    joint = joint.sum(tuple(a for a in lacking if second.shape[a] == 1), keepdims=True)
    weighted = (joint[..., None] * second).sum(tuple(lacking), keepdims=True)
    return first.reshape(-1, first.shape[-1]).T @ weighted.reshape(-1, second.shape[-1])
