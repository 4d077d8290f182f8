"""A release's public columns, and whether a request makes sense in their terms."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import prod

from ...errors import InputError, Problem
from ...plan.summary import Treatment
from ...spelling import meaning
from .answers import Result
from .requests import Check, Question

CODEBOOK = "codebook.csv"
MOST_CELLS = 200
MOST_COEFFICIENTS = 60
FEWEST_PARTS = 20


@dataclass
class Field:
    """`levels` are a category's, or a number's if it has few. `codes` stand for no answer."""

    name: str
    is_number: bool
    levels: list[str] = field(default_factory=list)
    codes: list[str] = field(default_factory=list)

    def spelled(self, value: str) -> str | None:
        """The level that someone means by `value`."""
        if value in self.levels:
            return value
        return next((level for level in self.levels if meaning(level) == meaning(value)), None)


Codebook = dict[str, Field]


def parse_codebook(content: bytes) -> Codebook:
    """The numbers and categories of a package's codebook."""
    fields: Codebook = {}
    for row in csv.DictReader(io.StringIO(content.decode(), newline="")):
        name = row["column"]
        if row["type"] in ("number", "category") and row["treatment"] != Treatment.FRESH_ID:
            own = fields.setdefault(name, Field(name, row["type"] == "number"))
            if row["value"]:
                (own.codes if row["is_missing_code"] == "1" else own.levels).append(row["value"])
    return fields


def settled(question: Question, codebook: Codebook) -> Question:
    """The one spelling that all requests for this analysis share, or every problem with it."""
    named = (*question.named, *question.categories)
    unknown = [name for name in dict.fromkeys(named) if name not in codebook]
    problems = [f"The release has no column of numbers or categories “{n}”." for n in unknown]
    if problems := problems or list(_problems(question, codebook)):
        raise InputError(map(Problem, problems))
    filters = {
        each.model_copy(update={"values": _spelled(codebook[each.column], each.values)})
        for each in question.filters
    }
    level = None
    if question.outcome and (question.level or question.kind == "logistic"):
        outcome = codebook[question.outcome]
        level = outcome.spelled(question.level or max(outcome.levels))
    columns = tuple(name for name in codebook if name in question.columns)
    categories = (n for n in columns if n in question.categories and codebook[n].is_number)
    return question.model_copy(
        update={
            "level": level,
            "columns": columns,
            "categories": tuple(categories) if question.is_model else (),
            "filters": tuple(sorted(filters, key=str)),
        }
    )


def check_answerable(check: Check, question: Question, result: Result) -> None:
    """It goes by the synthetic result alone, so a refusal says nothing of the real data."""
    estimate = result.estimate_of(check.term)
    if estimate is None:
        raise InputError(f"This analysis has no estimate called “{check.term}”.")
    if estimate.estimate is None:
        raise InputError(f"The synthetic files give no estimate of “{check.term}” to check.")
    if check.kind == "overlap" and estimate.low is None:
        raise InputError("This estimate has no interval. Compare it with a threshold instead.")
    if check.kind == "sign" and question.is_share:
        raise InputError("A share is never negative. Compare it with a threshold instead.")
    if check.is_verification and estimate.parts < FEWEST_PARTS:
        raise InputError(
            f"To judge by the synthetic files, too few people lie behind “{check.term}” to split "
            f"into the {FEWEST_PARTS} parts that verification needs. Ask for an estimate instead."
        )


def _spelled(column: Field, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted({column.spelled(value) or "" for value in values}))


def _problems(question: Question, codebook: Codebook) -> Iterator[str]:
    yield from _outcome_problems(question, codebook)
    columns = [codebook[name] for name in dict.fromkeys(question.columns)]
    labels = [
        column
        for column in columns
        if not (question.is_model and column.is_number) or column.name in question.categories
    ]
    for column in labels:
        if not column.levels:
            yield f"“{column.name}” has too many values to form groups. Filter on it instead."
    if not columns and question.kind != "mean":
        yield "Choose at least one " + ("predictor." if question.is_model else "column.")
    if question.is_model:
        count = 1 + len(columns) + sum(len(column.levels) - 2 for column in labels)
        if count > MOST_COEFFICIENTS:
            yield f"This model has {count:,} coefficients, and the limit is {MOST_COEFFICIENTS}."
    elif (count := prod(len(column.levels) for column in columns)) > MOST_CELLS:
        yield f"These columns make {count:,} cells, and the limit is {MOST_CELLS}."
    if question.weight and not codebook[question.weight].is_number:
        yield f"The weight “{question.weight}” does not hold numbers."
    for each in question.filters:
        column = codebook[each.column]
        if not each.values and not column.is_number:
            yield f"“{column.name}” does not hold numbers, so filter it by its values."
        elif each.values and not column.levels:
            yield f"“{column.name}” has too many values to list, so filter it by a min or a max."
        else:
            yield from _unknown_values(column, each.values)


def _outcome_problems(question: Question, codebook: Codebook) -> Iterator[str]:
    if question.kind == "table":
        if question.outcome or question.level:
            yield "A table has columns, and no outcome."
    elif not question.outcome:
        yield "Choose an outcome."
    elif question.outcome in question.columns:
        yield f"“{question.outcome}” cannot be both the outcome and one of the other columns."
    elif question.level:
        yield from _unknown_values(codebook[question.outcome], (question.level,))
    elif question.kind == "logistic":
        if len(codebook[question.outcome].levels) != 2:
            yield f"“{question.outcome}” does not have two values. Choose the level to model."
    elif not codebook[question.outcome].is_number:
        yield f"“{question.outcome}” does not hold numbers. Choose the level whose share you want."


def _unknown_values(column: Field, values: tuple[str, ...]) -> Iterator[str]:
    for value in values:
        if column.spelled(value) is None:
            yield f"The release lists no value “{value}” for “{column.name}”."
