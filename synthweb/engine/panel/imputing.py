"""Imputation in a panel: a blank is also predicted from the person's rows on either side."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..methods.column import ColumnModel
from ..methods.features import Coding, Features
from ..methods.selection import spaced
from ..methods.training import Training
from ..plan.variables import MISSING, Frame, Variable
from .columns import copy_rows
from .fitting import with_history
from .history import HISTORY, ROOM, SAMPLE, PanelFeatures, standardised, telling
from .layout import NONE, Layout, cells_of
from .planning import PanelPlan

# A person's blanks are filled in turn, so that each sees the last. Past this many, some share one.
MOST_TURNS = 6
MOST_OWN_FEATURES = 6


class Imputation:
    """Makes the model of each incomplete column, in place of `ColumnModel`."""

    def __init__(
        self, panel: PanelPlan, layout: Layout, grade: np.ndarray, codings: Sequence[Coding]
    ) -> None:
        self.panel, self.layout, self._grade = panel, layout, grade
        self.codings = {coding.name: coding for coding in codings}

    @cached_property
    def stages(self) -> np.ndarray:
        return cells_of([self.layout.occasion, self._grade])

    def __call__(self, training: Training, variable: Variable, *rest: object) -> ColumnModel:
        course = self.panel.courses.get(variable.name)
        if course is None or variable.sources or variable.depth is not None:
            return ColumnModel(training, variable, *rest)  # type: ignore[arg-type]
        return _AcrossWaves(self, training, variable, *rest)  # type: ignore[arg-type]


class _AcrossWaves(ColumnModel):
    def __init__(
        self,
        imputation: Imputation,
        training: Training,
        variable: Variable,
        predictors: Sequence[str],
        rows: np.ndarray,
        rng: np.random.Generator,
        previous: "_AcrossWaves | None" = None,
    ) -> None:
        self._imputation, self._layout = imputation, imputation.layout
        self._course, self.variable = imputation.panel.courses[variable.name], variable
        features = training.features
        assert isinstance(features, PanelFeatures)
        if chains := self._course.shared_by(self._layout):
            rows = rows & (chains.first_where(rows) == np.arange(len(rows)))
        own = self._own(training.observed)
        self._means_of: list[tuple[str, int]] = previous._means_of if previous else []
        if not previous:
            y = self._coded(training.observed)[:MOST_OWN_FEATURES, :-1]
            self._means_of = self._choose_means(features, predictors, own, y, rows)
        features.set_history(np.vstack([own, self._means(features, self._means_of)]))
        training = replace(training, spec=with_history(training.spec, variable.name))
        super().__init__(training, variable, [HISTORY, *predictors], rows, rng, previous)

    def draw(
        self, known: Frame, features: Features, rows: np.ndarray, rng: np.random.Generator
    ) -> None:
        assert isinstance(features, PanelFeatures)
        paths, sources = self._layout.paths, np.arange(len(rows))
        if chains := self._course.shared_by(self._layout):
            sources = np.where(rows, chains.first_where(rows), sources)
            rows = rows & (sources == np.arange(len(rows)))
        firsts, means = paths.first_where(rows), self._means(features, self._means_of)
        turns = np.zeros(len(rows), int)
        turns[paths.order] = np.cumsum(rows[paths.order])
        turns = (turns - turns[firsts]) % MOST_TURNS
        for turn in range(turns[rows].max(initial=0) + 1):
            now = rows & (turns == turn)
            at = np.flatnonzero(now) if turn else slice(None)
            features.set_history(np.vstack([self._own(known, at), means[:, at]]), at)
            super().draw(known, features, now, rng)
            if chains:
                copy_rows(
                    known, self.variable, np.where(now[sources], sources, np.arange(len(rows)))
                )

    def _coded(self, frame: Frame) -> np.ndarray:
        """The column's features, with one more row, of zeros, which NONE indexes."""
        coding = self._imputation.codings[self.variable.name]
        values = np.zeros((coding.width, frame.rows + 1), np.float32)
        coding.write(frame, values[:, :-1])
        for feature in values[: coding.amounts * (self.variable.open >= 0), :-1]:
            numbers = ~np.isnan(frame.numbers[coding.name])
            feature[:] = standardised(feature, self._imputation.stages, numbers)
        return values

    def _own(self, frame: Frame, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The column's known values before, after and beside these rows, and their mean."""
        if self._course.fixed:
            return np.zeros((0, frame.rows), np.float32)[:, rows]
        layout, values = self._layout, self._coded(frame)
        known = np.append(frame.states[self.variable.name] != MISSING, False)
        few = values[:MOST_OWN_FEATURES]
        chains = layout.paths if self._course.by_wave else layout.tracks
        # Rows that must agree with this one say nothing: they are blank whenever it is.
        chains = layout.tracks if self._course.once_a_wave else chains
        before, after = chains.before[rows], chains.after[rows]
        both = known[before] & known[after]
        others = np.bincount(chains.first, known[:-1])[chains.first[rows]] - known[:-1][rows]
        totals = [np.bincount(chains.first, x[:-1])[chains.first[rows]] - x[:-1][rows] for x in few]
        # Two neighbours share the weight that one alone would have.
        nearest = (values[:, before] + values[:, after]) / (1 + both)
        parts = [
            [known[before], known[after], both, others > 0],
            nearest,
            np.reshape(totals, (len(few), len(both))) / np.maximum(others, 1),
            nearest[:MOST_OWN_FEATURES] * both,
            (few[:, before] - few[:, after]) * both,
        ]
        if chains is not layout.paths and not self._course.once_a_wave:
            for beside in (layout.paths.before[rows], layout.paths.after[rows]):
                beside = np.where(layout.wave[beside] == layout.wave[rows], beside, NONE)
                parts += [[known[beside]], few[:, beside]]
        return np.vstack(parts, dtype=np.float32, casting="unsafe")[: ROOM * 3 // 4]

    def _choose_means(
        self,
        features: PanelFeatures,
        predictors: Sequence[str],
        own: np.ndarray,
        y: np.ndarray,
        rows: np.ndarray,
    ) -> list[tuple[str, int]]:
        """A person's means of other columns keep within- and between-person slopes apart."""
        courses = self._imputation.panel.courses
        varying = [name for name in predictors if name in courses and not courses[name].fixed]
        candidates = [(name, k) for name in varying for k in range(len(features.column(name)))]
        sample = np.flatnonzero(rows)[spaced(int(rows.sum()), SAMPLE)]
        given = np.vstack([own[:, sample], features.sample(features.positions(predictors), sample)])
        chosen = telling(given, self._means(features, candidates)[:, sample], y[:, sample])
        return [candidates[position] for position in chosen]

    def _means(self, features: PanelFeatures, of: list[tuple[str, int]]) -> np.ndarray:
        paths = self._layout.paths
        means = np.zeros((len(of), self._layout.rows), np.float32)
        for out, (name, position) in zip(means, of, strict=True):
            out[:] = np.bincount(paths.first, features.column(name)[position])[paths.first]
        return means / paths.length.astype(np.float32)
