"""The codebook, to read and as a table."""

import re
from collections.abc import Mapping, Sequence

from ..plan.summary import ColumnPlan, Treatment
from .csv_format import csv_lines
from .markdown import bullets, document, listing, plain, table
from .variables import Variable

MOST_LISTED = 60
HEADINGS: tuple[str, ...] = ("column", "label", "type", "treatment", "date_format")
HEADINGS += ("value", "value_label", "is_missing_code", "share")
DATE_FIELDS = {"Y": "YYYY", "y": "YY", "m": "MM", "d": "DD", "b": "Mon", "B": "Month"}
DATE_FIELDS |= {"H": "hh", "I": "hh", "M": "mm", "S": "ss", "p": "AM/PM"}
ORIGINS = {
    Treatment.FRESH_ID: "A new id that belongs to no one. It does not link rows between files.",
    Treatment.GROUP: "A group, such as a district or a school. Its values are labels.",
    Treatment.KEPT: "Not synthesised.",
    Treatment.SYNTHESISED: "Synthesised.",
    Treatment.GROUP_LEVEL: "Synthesised once for each group.",
    Treatment.DERIVED: "Computed from other columns.",
    Treatment.WEIGHT: "The survey weight, altered so that it links no rows.",
}


def codebook(
    title: str,
    variables: Sequence[Variable],
    plans: Mapping[str, ColumnPlan],
    renamed: Mapping[str, Mapping[str, str]],
) -> bytes:
    overview = ([plain(v.name), plain(v.label), v.type, plans[v.name].treatment] for v in variables)
    return document(
        f"# Codebook: {plain(title)}",
        "Every figure here describes the synthetic files, unweighted and taken together. "
        "None is an official statistic.",
        table(["Column", "Label", "Type", "Treatment"], overview),
        *(block for variable in variables for block in _entry(variable, plans, renamed)),
    )


def codebook_table(variables: Sequence[Variable], plans: Mapping[str, ColumnPlan]) -> bytes:
    rows: list[Sequence[object]] = [HEADINGS]
    for variable in variables:
        about = [variable.name, variable.label, variable.type, plans[variable.name].treatment]
        about.append(variable.date_format or "")
        codes = set(variable.codes)
        values = [
            [value, variable.label_of(value), int(value in codes), f"{share:.6f}"]
            for value, share in variable.shares.items()
        ]
        rows += [[*about, *value] for value in values or [[""] * 4]]
    return csv_lines(rows)


def _entry(
    variable: Variable, plans: Mapping[str, ColumnPlan], renamed: Mapping[str, Mapping[str, str]]
) -> list[str]:
    plan = plans[variable.name]
    origin = ORIGINS.get(plan.treatment, f"{plan.treatment.capitalize()}.")
    sources = [name for name in plan.sources if name in plans]
    if plan.treatment == Treatment.DERIVED and sources:
        origin = f"Computed from {listing(sources)}."
    facts = [origin]
    if variable.empty == variable.cells:
        facts = ["Empty in every row."]
    elif variable.empty:
        facts.append(f"Empty in {_percent(variable.empty / variable.cells)} of rows.")
    constant = list(variable.shares.values()) == [1]
    if constant:
        (value,) = variable.shares
        facts = [f"The same in every row: {plain(f'{value} {variable.label_of(value)}')}."]
    if variable.date_format:
        facts.append(f"Written as {plain(_in_words(variable.date_format))}.")
    for program, names in renamed.items():
        if names[variable.name] != variable.name:
            facts.append(f"Named {plain(names[variable.name])} in {program}.")
    blocks = [f"## {plain(variable.name)}", plain(variable.label), " ".join(facts)]
    if constant or (plan.treatment == Treatment.GROUP and not variable.shares):
        return blocks
    if summary := variable.summary:
        headings = [name[0].upper() + name[1:] for name in summary]
        blocks.append(table(headings, [[plain(figure) for figure in summary.values()]]))
    shares, codes = variable.shares, set(variable.codes)
    if len(shares) > MOST_LISTED:
        blocks.append(f"{len(shares):,} values, listed in codebook.csv.")
    elif shares:
        meanings = {
            value: variable.label_of(value) or "A code, not an amount" * (value in codes)
            for value in shares
        }
        rows = ([plain(v), plain(meanings[v]), _percent(share)] for v, share in shares.items())
        blocks.append(table(["Value", "Meaning", "Share of rows"], rows))
    others = {value: text for value, text in variable.value_labels.items() if value not in shares}
    blocks.append(bullets(f"{plain(value)} means {plain(text)}." for value, text in others.items()))
    return blocks


def _in_words(date_format: str) -> str:
    return re.sub(r"%(.)", lambda field: DATE_FIELDS.get(field[1], field[0]), date_format)


def _percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}"
