"""One nest: an imputed dataset and its syntheses, for the release or for its control."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..impute import impute
from ..methods.features import Coding, Features
from ..methods.training import Training
from ..plan.coarsening import coarsen
from ..plan.summary import Event, NestLog
from ..plan.variables import Frame, Variable
from ..spec import Design, Role
from ..synthesize.files import completed_table, synthetic_table, with_fresh_ids
from ..synthesize.new_groups import new_groups
from ..synthesize.sequential import Sequential
from ..synthesize.swap import swap_partners
from ..synthesize.weights import Recalibration
from ..table import Table
from ..verify import count_breaches, repair
from .planning import load_plan
from .run import PUBLIC_USE, Run, SyntheticFile
from .steps import Progress, Stage

IMPUTING, FITTING = 0.45, 0.2


class Nest:
    def __init__(self, run: Run, number: int, control: bool, progress: Progress) -> None:
        self.run, self.spec, self.number, self.control = run, run.spec, number, control
        self.plan, self.encoded = load_plan(run)
        self.side = "control" if control else "main"
        self._progress = progress
        self.events: list[Event] = []
        self.breaches = np.zeros(len(self.plan.constraints), int)
        everyone = self.encoded.frame
        self.rows = np.arange(everyone.rows)
        if control:
            self.rows = np.flatnonzero(~run.held_out[self.encoded.order])
        self.observed = everyone.take(self.rows) if control else everyone
        minimum = self.spec.minimum_size
        self.codings = [Coding(v, self.observed, minimum) for v in self.plan.variables]

    def make(self) -> None:
        run, spec, sizes = self.run, self.spec, self.encoded.frame.groups.sizes
        features = Features(self.codings, self.observed.groups, spec.minimum_size)
        features.set_sizes(sizes)
        weights = sizes / np.maximum(self.observed.groups.sizes, 1)
        training = Training(spec, self.plan, self.observed, self.observed, features, weights, True)
        completed, traces = impute(
            training,
            partial(run.random, f"{self.side} impute", self.number),
            lambda done: self._report(Stage.IMPUTE, IMPUTING * done),
            traced=not self.control,
        )
        imputed = None
        if not self.control:
            imputed = completed_table(self.plan, self.encoded, run.real, completed)
            run.save_table(f"main/{self.number}/imputed", imputed)

        perturbation = {}
        frames = self._swapped() if spec.design is Design.SWAP else self._drawn(training, completed)
        for synthesis, drawn in enumerate(frames, 1):
            file = self._file(drawn, synthesis)
            if imputed and spec.evidence.delete_matches:
                from ..evaluate.matches import without_matches

                file = without_matches(run, imputed, file)
            run.save_file(file, control=self.control)
            if spec.changes_keys_only and not self.control:
                perturbation = self._perturbation(file)
                if spec.selective.public_use:
                    run.save_table(PUBLIC_USE, self._public_use(file.table))
            share = synthesis / spec.file_counts[1]
            self._report(Stage.SYNTHESISE, IMPUTING + FITTING + (1 - IMPUTING - FITTING) * share)
        if not self.control:
            unruled = len(run.summary.findings) - len(self.breaches)
            log = NestLog(
                traces=tuple(traces),
                events=tuple(self.events),
                breaches=(*self.breaches.tolist(), *[0] * unruled),
                perturbation=perturbation,
            )
            run.save(f"main/{self.number}/log.json", log)

    def _drawn(self, training: Training, completed: Frame) -> Iterator[Frame]:
        spec, run, real = self.spec, self.run, self.encoded.frame
        synthesiser = Sequential(
            replace(training, frame=completed, proper=False),
            lambda variable: self.encoded.redrawn(variable)[self.rows],
            partial(run.random, f"{self.side} fit", self.number),
            lambda done: self._report(Stage.SYNTHESISE, IMPUTING + FITTING * done),
        )
        self.events += synthesiser.events
        mended, recalibration = 0, None
        if spec.weight:
            weight, people = self.plan.variable(spec.weight), real.rows / spec.subsample
            step = spec.column(spec.weight).round_to
            recalibration = Recalibration(
                weight, self.plan, completed, training.features, people, step
            )
        for synthesis in range(1, spec.file_counts[1] + 1):
            rng = run.random(f"{self.side} rows", self.number, synthesis)
            base = real
            if spec.design is Design.FULL:
                base = Frame(new_groups(real.groups, spec.rows or real.rows, rng))

            def redrawn(variable: Variable, rows: int = base.rows) -> np.ndarray:
                return (
                    np.ones(rows, bool)
                    if variable.redrawn is None
                    else self.encoded.redrawn(variable)
                )

            features = Features(self.codings, base.groups, spec.minimum_size)
            streams = partial(run.random, f"{self.side} draw", self.number, synthesis)
            drawn = synthesiser.draw(base, features, redrawn, streams)
            mended += repair(self.plan, drawn, redrawn, rng)
            self.breaches += count_breaches(self.plan, drawn)
            if recalibration:
                for variable in self.plan.variables:
                    features.update(variable, drawn)
                recalibration.apply(drawn, features)
            yield drawn
        if mended:
            text = (
                f"In the files of imputation {self.number}, {mended:,} synthetic rows could not "
                "keep every rule, and took the values of a similar synthetic row."
            )
            self.events.append(Event(kind="repaired", column="", text=text))

    def _swapped(self) -> Iterator[Frame]:
        real = self.encoded.frame
        swapped = real.only(self.plan.sequence)
        for variable in self.plan.variables:
            if variable.redrawn:
                # The same stream for every key keeps a record's keys together.
                rng = self.run.random(f"{self.side} swap")
                partners = swap_partners(self.encoded.redrawn(variable), rng)
                states, numbers = real.states[variable.name], real.number(variable.name)
                swapped.put(variable, np.arange(real.rows), states[partners], numbers[partners])
        self.breaches += count_breaches(self.plan, swapped)
        yield swapped

    def _file(self, drawn: Frame, synthesis: int) -> SyntheticFile:
        spec = self.spec
        rng = self.run.random(f"{self.side} shuffle", self.number, synthesis)
        table, slots = synthetic_table(
            self.plan, self.encoded, self.run.real, drawn, spec.design is Design.FULL, rng
        )
        imputations, syntheses = spec.file_counts
        position = (self.number - 1) * syntheses + synthesis - 1
        table = with_fresh_ids(table, self.plan, position, imputations * syntheses)
        return SyntheticFile(self.number, synthesis, table, slots)

    def _perturbation(self, file: SyntheticFile) -> dict[str, float]:
        rates = {}
        for variable in self.plan.variables:
            if variable.redrawn and variable.name in file.table:
                before = self.run.real[variable.name].take(file.slots).spell().fill_null("")
                after = file.table[variable.name].spell().fill_null("")
                changed = before.to_numpy(zero_copy_only=False) != after.to_numpy(
                    zero_copy_only=False
                )
                rates[variable.name] = float(changed.mean())
        return rates

    def _public_use(self, restricted: Table) -> Table:
        settings = self.spec.selective.public_use
        dropped = {name for name, column in settings.items() if column.role is Role.DROP}
        return coarsen(restricted.select(n for n in restricted.names if n not in dropped), settings)

    def _report(self, stage: Stage, done: float) -> None:
        self._progress(Stage.CONTROL if self.control else stage, done)
