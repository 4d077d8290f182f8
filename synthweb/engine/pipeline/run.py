"""One run's inputs and outputs, by meaning instead of by name in the store."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from ..plan.summary import NestLog, PlanSummary
from ..record import Record
from ..spec import Spec
from ..table import Table, load_parts, load_table, save_table
from .store import Store

KERNEL = "kernel"
PROFILE = "profile.json"
SUMMARY = "summary.json"
REPORT = "report.json"
PUBLIC_USE = "main/public-use"
RELEASE = "release/"

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class SyntheticFile:
    """A file as it is released: fresh ids, its own row order, released columns only.

    Its categories list the same levels as `Run.real` does, used or not, so that codes compare
    directly. Unused levels are confidential. So is `slots`, the real row that each synthetic row
    stands in for, which is -1 for a new unit.
    """

    imputation: int
    synthesis: int
    table: Table
    slots: np.ndarray


class Run:
    """The caller puts KERNEL (a saved table) and PROFILE in the store; steps add the rest.

    Everything under RELEASE is the package. Everything else is confidential.
    """

    def __init__(self, spec: Spec, seed: int, store: Store) -> None:
        self.spec = spec
        self.seed = seed
        self.store = store

    def random(self, purpose: str, *position: int) -> np.random.Generator:
        """An independent stream that depends on nothing but the seed and these arguments."""
        key = (*position, len(position), *purpose.encode())
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))

    @cached_property
    def summary(self) -> PlanSummary:
        return self.load(SUMMARY, PlanSummary)

    @cached_property
    def real(self) -> Table:
        """The kernel's columns that the run uses, after any coarsening, blanks included."""
        return self.load_table("real")

    @cached_property
    def held_out(self) -> np.ndarray:
        """Which real rows the control never saw."""
        return self.load_array("held-out")

    def imputed(self) -> Iterator[Table]:
        """`real` with its blanks filled, once for each imputation, in the same row order."""
        return map(self.imputation, self._nests())

    def imputation(self, number: int) -> Table:
        return self.load_table(f"main/{number}/imputed")

    def logs(self) -> list[NestLog]:
        return [self.load(f"main/{imputation}/log.json", NestLog) for imputation in self._nests()]

    def files(self, *, control: bool = False) -> Iterator[SyntheticFile]:
        """The release's files, or the control's: the same row slots, fitted without `held_out`."""
        for imputation in self._nests():
            for synthesis in range(1, self.summary.design.syntheses + 1):
                yield self.file(imputation, synthesis, control=control)

    def file(self, imputation: int, synthesis: int, *, control: bool = False) -> SyntheticFile:
        name = file_name(control, imputation, synthesis)
        slots = self.load_array(f"{name}-slots")
        return SyntheticFile(imputation, synthesis, self.load_table(name), slots)

    def save_file(self, file: SyntheticFile, *, control: bool = False) -> None:
        name = file_name(control, file.imputation, file.synthesis)
        self.save_table(name, file.table)
        self.save_array(f"{name}-slots", file.slots)

    def load(self, name: str, kind: type[R]) -> R:
        with self.store.read(name) as stream:
            return kind.model_validate_json(stream.read())

    def save(self, name: str, record: Record) -> None:
        with self.store.write(name) as stream:
            stream.write(record.model_dump_json().encode())

    def load_table(self, name: str) -> Table:
        with self.store.read(name) as stream:
            return load_table(stream)

    def table_parts(self, name: str) -> Iterator[Table]:
        with self.store.read(name) as stream:
            yield from load_parts(stream)

    def save_table(self, name: str, table: Table) -> None:
        with self.store.write(name) as stream:
            save_table(table, stream)

    def load_array(self, name: str) -> np.ndarray:
        with self.store.read(name) as stream:
            return np.load(io.BytesIO(stream.read()))

    def save_array(self, name: str, array: np.ndarray) -> None:
        buffer = io.BytesIO()
        np.save(buffer, array)
        with self.store.write(name) as stream:
            stream.write(buffer.getvalue())

    def _nests(self) -> range:
        return range(1, self.summary.design.imputations + 1)


def file_name(control: bool, imputation: int, synthesis: int) -> str:
    return f"{'control' if control else 'main'}/{imputation}/synthetic-{synthesis}"
