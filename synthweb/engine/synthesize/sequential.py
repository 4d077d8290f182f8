"""Sequential synthesis: each column from the synthetic values of those before it."""

from collections.abc import Callable, Sequence

import numpy as np

from ..methods.column import ColumnModel
from ..methods.features import Features
from ..methods.training import Training
from ..plan.summary import Event
from ..plan.variables import Frame, Variable

# Strata with fewer than this many times the minimum size share one model.
SMALLEST_STRATUM = 5
Redrawn = Callable[[Variable], np.ndarray]


class Sequential:
    """Fitted once for an imputed dataset. `redrawn` marks the training rows that a column replaces:
    a model of those rows alone is valid however they were selected."""

    def __init__(
        self,
        training: Training,
        redrawn: Redrawn,
        random: Callable[[int], np.random.Generator],
        progress: Callable[[float], None],
    ) -> None:
        spec, plan = training.spec, training.plan
        self._plan = plan
        self._strata = _Strata([plan.variable(name) for name in spec.within], training)
        self._models: dict[str, list[ColumnModel]] = {}
        self.events: list[Event] = []
        for position, variable in enumerate(plan.variables):
            if variable.redrawn == 0:
                continue
            rng, rows, earlier = random(position), redrawn(variable), plan.before(variable)
            # A model of a handful of rows would hand their values back.
            models = self._models[variable.name] = [
                ColumnModel(
                    training,
                    variable,
                    earlier,
                    _enough(rows & stratum, stratum, spec.minimum_size),
                    rng,
                )
                for stratum in self._strata.split(variable, earlier, training.frame)
            ]
            self._note_dropped(training, variable, models)
            progress((position + 1) / len(plan.variables))

    def draw(
        self,
        real: Frame,
        features: Features,
        redrawn: Redrawn,
        random: Callable[[int], np.random.Generator],
    ) -> Frame:
        """`real` gives the groups, and the cells that are not redrawn."""
        known = Frame(real.groups)
        for position, variable in enumerate(self._plan.variables):
            name = variable.name
            if variable.redrawn is not None:
                known.put(variable, np.arange(real.rows), real.states[name], real.number(name))
            if name in self._models:
                rng, rows = random(position), redrawn(variable)
                strata = self._strata.split(variable, self._plan.before(variable), known)
                for model, stratum in zip(self._models[name], strata, strict=True):
                    model.draw(known, features, rows & stratum, rng)
            features.update(variable, known)
        return known

    def _note_dropped(
        self, training: Training, variable: Variable, models: list[ColumnModel]
    ) -> None:
        used = np.concatenate([model.features for model in models])
        offered = training.features.owners(training.features.positions(self._plan.before(variable)))
        dropped = sorted(offered - training.features.owners(used))
        if len(used) and dropped and training.spec.column(variable.name).predictors is None:
            named = ", ".join(dropped[:10]) + (
                f" and {len(dropped) - 10} more" if dropped[10:] else ""
            )
            text = f"Its model has room only for the strongest predictors. Left out: {named}."
            self.events.append(Event(kind="dropped predictors", column=variable.name, text=text))


def _enough(rows: np.ndarray, otherwise: np.ndarray, minimum: int) -> np.ndarray:
    return rows if rows.sum() >= 2 * minimum else otherwise


class _Strata:
    def __init__(self, variables: Sequence[Variable], training: Training) -> None:
        self._variables = variables
        cells, sizes = np.unique(self._cells(training.frame), return_counts=True)
        smallest = SMALLEST_STRATUM * training.spec.minimum_size
        large = sizes >= smallest
        # The last model takes whatever the others leave, so it needs enough rows too.
        if large.any() and sizes[~large].sum() < smallest:
            large[np.flatnonzero(large)[sizes[large].argmin()]] = False
        self._own_model = cells[large]

    def split(self, variable: Variable, earlier: Sequence[str], frame: Frame) -> list[np.ndarray]:
        known = all(each.name in earlier for each in self._variables)
        if not len(self._own_model) or not known or variable.depth is not None:
            return [np.ones(frame.rows, bool)]
        cells = self._cells(frame)
        return [*(cells == cell for cell in self._own_model), ~np.isin(cells, self._own_model)]

    def _cells(self, frame: Frame) -> np.ndarray:
        cells = np.zeros(frame.rows, np.int64)
        for variable in self._variables:
            cells = cells * (len(variable.levels) + 1) + frame.states[variable.name] + 1
        return cells
