"""The plan that every later step follows, and the encoded kernel that goes with it."""

from dataclasses import dataclass
from functools import cached_property
from typing import IO, Any, Literal

import numpy as np

from ..methods.groups import Groups
from ..record import Record
from .constraints import Constraint
from .variables import Frame, Variable


class Plan(Record):
    """`variables` are in the visit sequence. `released` names a file's columns, in order."""

    version: Literal[1] = 1
    id: str | None
    groups: tuple[str, ...]
    released: tuple[str, ...]
    variables: tuple[Variable, ...]
    constraints: tuple[Constraint, ...]

    @cached_property
    def sequence(self) -> list[str]:
        return [variable.name for variable in self.variables]

    def changed(self, **changes: Any) -> "Plan":
        # `model_copy` would carry the cached sequence along.
        kept: dict[str, Any] = {name: getattr(self, name) for name in Plan.model_fields}
        return Plan.model_construct(**(kept | changes))

    def variable(self, name: str) -> Variable:
        return self.variables[self.sequence.index(name)]

    def before(self, variable: Variable) -> list[str]:
        return self.sequence[: self.sequence.index(variable.name)]


@dataclass(frozen=True)
class Encoded:
    """`order` gives the real table's row for each row of `frame`, and `places` its place in the
    order of redrawing."""

    frame: Frame
    order: np.ndarray
    places: np.ndarray

    def redrawn(self, variable: Variable) -> np.ndarray:
        return self.places < (len(self.places) if variable.redrawn is None else variable.redrawn)

    def save(self, plan: Plan, stream: IO[bytes]) -> None:
        arrays = {"order": self.order, "places": self.places, "index": self.frame.groups.index}
        arrays |= {f"parents{depth}": each for depth, each in enumerate(self.frame.groups.parents)}
        for position, name in enumerate(plan.sequence):
            arrays[f"states{position}"] = self.frame.states[name]
            if name in self.frame.numbers:
                arrays[f"numbers{position}"] = self.frame.numbers[name]
        np.savez(stream, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, plan: Plan, stream: IO[bytes]) -> "Encoded":
        with np.load(stream) as arrays:
            parents = tuple(arrays[f"parents{depth}"] for depth in range(len(plan.groups)))
            frame = Frame(Groups(arrays["index"], parents))
            for position, name in enumerate(plan.sequence):
                frame.states[name] = arrays[f"states{position}"]
                if f"numbers{position}" in arrays:
                    frame.numbers[name] = arrays[f"numbers{position}"]
            return cls(frame, arrays["order"], arrays["places"])
