"""The graphical model that best explains some noisy tables (McKenna, Sheldon and Miklau 2019)."""

from collections.abc import Sequence

import numpy as np

from ..record import Record
from .graph import Clique
from .model import Model
from .states import States

STEPS = 800
# One table that is far more exact than the rest would make every step too short for them.
MOST_PRECISION = 2
# The loss is in variances of the noise, so a gain this small over `WINDOW` steps is worth nothing.
WINDOW, SETTLED = 10, 0.5


class NoisyTable(Record):
    """Counts by the states of `columns`, the last varying fastest, with noise of SD `scale`."""

    columns: Clique
    counts: tuple[int, ...]
    scale: float


class Estimator:
    """Weighted least squares, by mirror descent with momentum. A new fit starts from the last."""

    def __init__(self, states: Sequence[States], rows: float) -> None:
        self.sizes, self.rows = [len(column) for column in states], rows
        self.targets: dict[Clique, np.ndarray] = {
            (c,): column.counts for c, column in enumerate(states)
        }
        self.precisions: dict[Clique, np.ndarray | float] = {
            (c,): 1 / column.variances for c, column in enumerate(states)
        }
        self._potentials: dict[Clique, np.ndarray] = {
            (c,): np.log(column.shares) for c, column in enumerate(states)
        }

    def add(self, table: NoisyTable) -> None:
        clique, precision = table.columns, table.scale**-2
        counts = np.reshape(table.counts, [self.sizes[column] for column in clique])
        known = self.precisions.get(clique, 0.0)
        self.precisions[clique] = known + precision
        total = known * self.targets.get(clique, 0) + precision * counts
        self.targets[clique] = total / self.precisions[clique]
        self._potentials.setdefault(clique, np.zeros(counts.shape))

    def fit(self, order: Sequence[int], steps: int = STEPS) -> Model:
        cliques = list(self.targets)
        model = Model(cliques, self.sizes, order)
        shapes = [self.targets[clique].shape for clique in cliques]
        ends = np.cumsum([self.targets[clique].size for clique in cliques]).tolist()
        parts = list(zip(cliques, [0, *ends], ends, shapes, strict=False))
        target = np.concatenate([self.targets[clique].ravel() for clique in cliques])
        precision = np.concatenate(
            [np.broadcast_to(self.precisions[c], shape).ravel() for c, _, _, shape in parts]
        )
        typical = np.median([np.mean(self.precisions[clique]) for clique in cliques])
        precision = np.minimum(precision, MOST_PRECISION * typical)

        def unpack(flat: np.ndarray) -> dict[Clique, np.ndarray]:
            return {clique: flat[a:b].reshape(shape) for clique, a, b, shape in parts}

        def assess(potentials: np.ndarray) -> tuple[float, np.ndarray]:
            model.set_potentials(unpack(potentials))
            shares = np.concatenate([model.marginal(clique).ravel() for clique in cliques])
            errors = self.rows * shares - target
            gradient = precision * errors
            return float(gradient @ errors) / 2, gradient

        point = settled = np.concatenate([self._potentials[clique].ravel() for clique in cliques])
        loss, gradient = assess(point)
        rate, run, losses = 1 / (self.rows * precision.max()), 0, [loss]
        for _ in range(steps):
            moved = point - rate * gradient
            trial = moved + run / (run + 3) * (moved - settled)
            trial_loss, trial_gradient = assess(trial)
            if trial_loss > loss:
                settled, rate, run = point, rate / 2, 0
                continue
            point, settled, loss, gradient = trial, moved, trial_loss, trial_gradient
            rate, run = rate * 1.02, run + 1
            losses.append(loss)
            if run > 2 * WINDOW and losses[-WINDOW] - loss < SETTLED:
                break
        self._potentials = unpack(point)
        model.set_potentials(self._potentials)
        return model
