"""A panel's steps: its plan, and one imputed dataset with its syntheses."""

from functools import partial

import numpy as np

from ..impute import impute
from ..methods.features import Coding
from ..methods.training import Training
from ..pipeline.nest import FITTING, IMPUTING
from ..pipeline.planning import checked_inputs, hold_out, load_plan, save_plan
from ..pipeline.run import Run, SyntheticFile
from ..pipeline.steps import Progress, Stage
from ..plan.nesting import count_people
from ..plan.summary import NestLog, Trace, Treatment
from ..plan.variables import Frame
from ..synthesize.files import completed_table
from .files import panel_table
from .fitting import Source
from .history import PanelFeatures
from .imputing import Imputation
from .layout import Layout
from .planning import PanelPlan, make_panel_plan
from .sheet import Sheet
from .synthesiser import PanelSynthesiser, grades_of

PANEL_PLAN, LAYOUT = "panel/plan.json", "panel/layout"


def plan_panel(run: Run) -> None:
    kernel, profile = checked_inputs(run)
    made = make_panel_plan(run.spec, profile, kernel, run.random("plan"))
    layout = made.layout
    held_out = np.zeros(layout.rows, bool)
    held_out[layout.entries] = hold_out(run, len(layout.entries))
    save_plan(run, made.planned, held_out[layout.paths.first])
    run.save(PANEL_PLAN, made.panel)
    run.save_array(LAYOUT, np.array([layout.person, layout.wave, layout.series], np.int32))


class PanelNest:
    def __init__(self, run: Run, number: int, control: bool, progress: Progress) -> None:
        self.run, self.spec, self.number, self.control = run, run.spec, number, control
        self._side, self._progress = "control" if control else "main", progress
        self.plan, self.encoded = load_plan(run)
        self.panel = run.load(PANEL_PLAN, PanelPlan)
        person, wave, series = run.load_array(LAYOUT).astype(np.intp)
        self.layout = Layout(person, wave, series, int(series.max()) + 1)
        self.rows = np.flatnonzero(~(run.held_out[self.encoded.order] & control))
        self.observed = self.encoded.frame.take(self.rows)
        minimum = self.spec.minimum_size
        self.codings = [Coding(v, self.observed, minimum) for v in self.plan.variables]

    def make(self) -> None:
        run, spec, plan, real = self.run, self.spec, self.plan, self.encoded.frame
        layout = self.layout.take(self.rows) if self.control else self.layout
        grade = grades_of(self.observed, self.panel)
        completed, traces = self._imputed(layout, grade)
        if not self.control:
            imputed = completed_table(plan, self.encoded, run.real, completed)
            run.save_table(f"main/{self.number}/imputed", imputed)

        redrawn = self.encoded.places < max(v.redrawn or 0 for v in plan.variables)
        sheet = Sheet(completed, layout, grade, redrawn[self.rows], self.codings, spec.minimum_size)
        weights = real.groups.sizes / np.maximum(self.observed.groups.sizes, 1)
        synthesiser = PanelSynthesiser(
            Source(spec, plan, self.panel, sheet, self.observed, weights),
            real,
            self.layout,
            redrawn,
            self.codings,
            run.summary.named(Treatment.DERIVED),
        )
        synthesiser.fit(
            partial(run.random, f"{self._side} fit", self.number),
            lambda done: self._report(Stage.SYNTHESISE, IMPUTING + FITTING * done),
        )
        breaches = np.zeros(len(run.summary.findings), int)
        for synthesis in range(1, spec.syntheses + 1):
            place = self.number, synthesis
            drawn = synthesiser.draw(
                run.random(f"{self._side} paths", *place),
                partial(run.random, f"{self._side} draw", *place),
            )
            breaches[: len(drawn.breaches)] += drawn.breaches
            file = (self.number - 1) * spec.syntheses + synthesis - 1
            rng = run.random(f"{self._side} shuffle", *place)
            table, slots = panel_table(run, plan, self.encoded, drawn, file, rng)
            run.save_file(SyntheticFile(*place, table, slots), control=self.control)
            share = synthesis / spec.syntheses
            self._report(Stage.SYNTHESISE, IMPUTING + FITTING + (1 - IMPUTING - FITTING) * share)
        if not self.control:
            log = NestLog(traces=traces, breaches=breaches.tolist())
            run.save(f"main/{self.number}/log.json", log)

    def _imputed(self, layout: Layout, grade: np.ndarray) -> tuple[Frame, list[Trace]]:
        observed, groups = self.observed, self.encoded.frame.groups
        features = PanelFeatures(self.codings, observed.groups, self.spec.minimum_size)
        features.set_sizes(groups.sizes)
        people = count_people(groups.index, groups.count, self.layout.person)
        weights = people / np.maximum(observed.groups.sizes, 1)
        return impute(
            Training(self.spec, self.plan, observed, observed, features, weights, True),
            partial(self.run.random, f"{self._side} impute", self.number),
            lambda done: self._report(Stage.IMPUTE, IMPUTING * done),
            Imputation(self.panel, layout, grade, self.codings),
        )

    def _report(self, stage: Stage, done: float) -> None:
        self._progress(Stage.CONTROL if self.control else stage, done)
