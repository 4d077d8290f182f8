"""The published synthesisers, for numbers that vary over time. They are plain linear models, so
they ignore groups and do not keep a column's shape."""

from collections.abc import Callable

import numpy as np

from ..methods.selection import choose_features
from ..plan.constraints import number_limits
from ..plan.variables import Variable
from ..spec.panel import Synthesiser
from .fitting import Source
from .layout import NONE, rows_by
from .linear import DrawnMeans, Dummies, Hybrid, LinearModel, RandomEffects, RealMeans, Regression
from .sheet import Sheet

MODELS: dict[Synthesiser, Callable[[np.ndarray, np.ndarray, np.ndarray], LinearModel]] = {
    Synthesiser.IGN: lambda x, y, person: Regression(x, y),
    Synthesiser.WIDE: lambda x, y, person: Regression(x, y),
    Synthesiser.LSDV: Dummies,
    Synthesiser.RE: RandomEffects,
    Synthesiser.HYB: Hybrid,
    Synthesiser.FE1: DrawnMeans,
    Synthesiser.FE2: RealMeans,
}
ROWS_PER_TERM, MOST_TERMS = 10, 100
# How many of a person's rows, either way, the linear WIDE looks at.
REACH = 8


class Classical:
    """One model for each series, or under WIDE for each occasion. `levels` draws which rows hold a
    number, for a column that also has spikes or codes."""

    def __init__(
        self,
        source: Source,
        variable: Variable,
        levels: Callable[[Sheet, np.random.Generator], None] | None,
    ) -> None:
        spec, sheet, name = source.spec, source.sheet, variable.name
        self._source, self._variable, self._levels = source, variable, levels
        self._wide = spec.panel.synthesiser is Synthesiser.WIDE
        self._names = source.predictors(variable)
        numbers, is_open = sheet.frame.numbers[name], sheet.frame.states[name] == variable.open
        self._margin = source.margin(variable)
        y = self._margin.protect(numbers)
        sheet.whole.load(source.plan.variables)
        self._models: dict[int, tuple[np.ndarray, np.ndarray, LinearModel]] = {}
        for key, rows in self._parts(sheet, is_open).items():
            if len(np.unique(sheet.layout.person[rows])) < spec.minimum_size:
                continue
            sheet.whole.features.judge_on(rows)
            positions = sheet.whole.features.positions(self._names)
            x = self._design(sheet, rows, positions)
            most = int(np.clip(len(rows) // ROWS_PER_TERM, 1, MOST_TERMS))
            chosen = choose_features(x, y[rows], most)
            fit = MODELS[spec.panel.synthesiser]
            model = fit(x[chosen].T.astype(float), y[rows], sheet.layout.person[rows])
            self._models[key] = positions, chosen, model

    def draw(self, sheet: Sheet, rng: np.random.Generator) -> None:
        variable, frame, margin = self._variable, sheet.frame, self._margin
        if self._levels:
            self._levels(sheet, rng)
        else:
            frame.states[variable.name][:] = variable.open
        sheet.whole.load(self._source.earlier(variable))
        limits = number_limits(self._source.plan.constraints, sheet.whole.frame, variable)
        for key, rows in self._parts(sheet, frame.states[variable.name] == variable.open).items():
            if key in self._models:
                positions, chosen, model = self._models[key]
                x = self._design(sheet, rows, positions)[chosen].T.astype(float)
                numbers = model.draw(x, sheet.layout.person[rows], rng)
            else:
                numbers = rng.choice(margin.quantiles(1_000), len(rows))
            numbers = variable.rounded(np.clip(numbers, margin.low, margin.high))
            if limits:
                numbers = np.clip(numbers, limits[0][rows], limits[1][rows])
            frame.numbers[variable.name][rows] = numbers
        sheet.follow(variable)

    def _parts(self, sheet: Sheet, is_open: np.ndarray) -> dict[int, np.ndarray]:
        """Under WIDE, an occasion's newcomers are a part of their own if they are enough."""
        layout, rows = sheet.layout, np.flatnonzero(is_open)
        keys = layout.series
        if self._wide:
            new = layout.paths.before == NONE
            enough = np.bincount(layout.occasion, new) >= 2 * self._source.spec.minimum_size
            keys = 2 * layout.occasion + (new & enough[layout.occasion])
        return {key: rows[part] for key, part in rows_by(keys[rows]).items()}

    def _design(self, sheet: Sheet, rows: np.ndarray, positions: np.ndarray) -> np.ndarray:
        layout = sheet.layout
        own = self._margin.standard(sheet.frame.numbers[self._variable.name])
        parts = [sheet.whole.features.sample(positions, rows)]

        def add_own(at: np.ndarray) -> None:
            values = np.where(at == NONE, np.nan, own[at])
            parts.append(np.array([np.nan_to_num(values), np.isnan(values)], np.float32))

        if self._wide:
            history = sheet.history
            followed = [name for name in self._names if name in history]
            for links in (layout.paths.before, layout.paths.after):
                at = rows
                for _ in range(min(REACH, len(layout.occasions) - 1)):
                    at = np.where(at == NONE, NONE, links[at])
                    parts += [history.at(name, at) for name in followed]
                    if links is layout.paths.before:
                        add_own(at)
        elif layout.series_count > 1:
            previous = layout.paths.before[rows]
            add_own(np.where(layout.wave[previous] == layout.wave[rows], previous, NONE))
        return np.vstack(parts)
