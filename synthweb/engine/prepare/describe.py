"""A recipe's steps in a steward's words."""

from collections.abc import Iterable

from ..wording import listed
from . import recipe
from .recipe import Step


def describe(step: Step) -> str:
    match step:
        case recipe.Stack():
            return f"Add the rows of {listed(step.others)}"
        case recipe.Join():
            through = f", through “{step.crosswalk.table}”" if step.crosswalk else ""
            return f"Add the columns of “{step.other}”, matching on {listed(step.keys)}{through}"
        case recipe.Filter():
            bounds = {"at least": step.at_least, "at most": step.at_most}
            within = " and ".join(f"{words} {bound}" for words, bound in bounds.items() if bound)
            wanted = " or ".join(filter(None, [_values(step.values), within]))
            return f"{'Drop' if step.drop else 'Keep'} the rows where “{step.column}” is {wanted}"
        case recipe.Widen():
            return (
                f"One row for each {listed(step.keys)}, with columns for each “{step.names_from}”"
            )
        case recipe.Deduplicate(keys=()):
            return "Drop the rows that repeat another exactly"
        case recipe.Deduplicate():
            by = f" “{step.by}”" if step.keep in ("highest", "lowest") else ""
            return f"One row for each {listed(step.keys)}, keeping the {step.keep}{by}"
        case recipe.Recode():
            return f"Recode {_values(step.changes)} in “{step.column}”{_into(step.into)}"
        case recipe.Coarsen():
            return f"Coarsen “{step.column}”{_into(step.into)}: {', '.join(_coarsening(step))}"
        case recipe.Rename():
            return f"Rename “{step.column}” to “{step.to}”"
        case recipe.Remove():
            return f"Remove {listed(step.columns)}"


def _values(values: Iterable[str]) -> str:
    return listed([value or recipe.EMPTY for value in values])


def _into(name: str) -> str:
    return f" into “{name}”" if name else ""


def _coarsening(step: recipe.Coarsen) -> list[str]:
    numbers = {"round to": step.round_to, "at least": step.lowest, "at most": step.highest}
    parts = [f"{words} {number:.15g}" for words, number in numbers.items() if number is not None]
    if step.cuts:
        parts.append(f"bands from {', '.join(f'{cut:.15g}' for cut in step.cuts)}")
    return parts + [f"keep the {step.period}"] * bool(step.period)
