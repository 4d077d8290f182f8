"""The reader's account of a file: what it decided, and what it must ask. Light to import."""

import json
import re
from typing import Any, Literal

from .errors import InputError, Problem
from .record import Record


class Note(Record):
    """A decision that the steward may want to correct. It holds no value from a cell."""

    text: str
    column: str = ""


class Answer(Record):
    """`settings` are the `ColumnReading` fields that give this answer."""

    text: str
    settings: dict[str, Any]


class Question(Record):
    """Something that the file does not settle. Until it is answered the column is provisional."""

    column: str
    text: str
    answers: tuple[Answer, ...]

    def as_problem(self) -> Problem:
        table = f"reading.columns.{_toml_key(self.column)}"
        options = "; ".join(
            f"{', '.join(f'{key} = {_toml(value)}' for key, value in answer.settings.items())}"
            f" ({answer.text})"
            for answer in self.answers
        )
        setting = f"{table}.{next(iter(self.answers[0].settings))}"
        message = f"{self.text} Set {setting} in the spec. Under [{table}] write one of: {options}."
        return Problem(message, setting, self.column)


class Layout(Record):
    """How the table was found in the file, and what else the file offers."""

    format: str
    members: tuple[str, ...] = ()
    member: str | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None


class Account(Record):
    version: Literal[1] = 1
    layout: Layout
    notes: tuple[Note, ...] = ()
    questions: tuple[Question, ...] = ()


class ChoiceNeeded(InputError):
    """The file holds several tables, and `reading.<field>` must name one of `choices`."""

    def __init__(self, field: str, lead: str, choices: tuple[str, ...]) -> None:
        offered: dict[str, Any] = {f"{field}s": choices}
        self.layout = Layout(format="zip" if field == "member" else "Excel", **offered)
        listed = ", ".join(f"“{choice}”" for choice in choices[:30])
        setting = f"reading.{field}"
        super().__init__([Problem(f"{lead}: {listed}. Set {setting} to one of them.", setting)])


def _toml(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)
