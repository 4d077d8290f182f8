"""Errors that a steward can act on."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One thing to put right. `setting` is the spec key that resolves it, as a dotted path."""

    message: str
    setting: str = ""
    column: str = ""


class InputError(ValueError):
    """The file or the spec cannot be used.

    Messages name columns, lines and settings but never a cell's value, so they are safe to show.
    The text of any other exception may hold confidential values and must not be shown or logged.
    """

    def __init__(self, problems: str | Iterable[Problem]) -> None:
        self.problems = (Problem(problems),) if isinstance(problems, str) else tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(problem.message for problem in self.problems)
