"""The steps that choose or reshape a table's rows."""

from typing import Any

from django import forms

from synthweb.engine.names import names_a_person, names_a_subject
from synthweb.engine.prepare import recipe
from synthweb.engine.prepare.recipe import EMPTY
from synthweb.engine.spec.reading import ColumnType

from ..lines import Lines
from .step import ORDERED, StepForm, meant, shown


class FilterForm(StepForm):
    kind = recipe.Filter
    title = "Filter rows"
    lede = "Keep one grade, one year or the valid cases."

    def add_fields(self) -> None:
        column = self.choose_column()
        self.initial["drop"] = "drop" if self.saved.get("drop") else "keep"
        self.menu("drop", "Rows that match", {"keep": "Keep them", "drop": "Drop them"})
        self.initial["values"] = self.initial["typed"] = shown(self.saved.get("values", ()))
        if column and column.values:
            options = {v or EMPTY: f"{v or EMPTY} ({n:,})" for v, n in column.values.items()}
            self.ticks("values", "Values", options, required=False)
        else:
            help_text = f"One on each line. Write {EMPTY} for an empty cell."
            self.fields["typed"] = Lines(label="Values", help_text=help_text)
        if column and column.type in ORDERED:
            example = "A date such as 2024-08-31." if column.type is ColumnType.DATE else ""
            self.text("at_least", "Or any value from", example)
            self.text("at_most", "Up to and including")

    def settings(self, cleaned: dict[str, Any]) -> dict[str, Any]:
        values = [meant(value) for value in cleaned.pop("typed", None) or cleaned.get("values", ())]
        if not (values or cleaned.get("at_least") or cleaned.get("at_most")):
            raise forms.ValidationError("Choose at least one value.")
        return cleaned | {"values": values, "drop": cleaned["drop"] == "drop"}


class WidenForm(StepForm):
    kind = recipe.Widen
    title = "Reshape rows to columns"
    lede = "Turn a row for each subject into one row for each student."

    def add_fields(self) -> None:
        self.ticks(
            "keys", "One row for each", [*self.columns], help_text="Such as the student's id."
        )
        choices = {"": "—"} | {name: name for name in self.columns}
        self.menu("names_from", "With columns for each value of", choices)
        subjects = (name for name in self.columns if names_a_subject(name))
        self.initial.setdefault("names_from", next(subjects, ""))
        self.initial.setdefault("keys", [*filter(names_a_person, self.columns)][:1])
        self.ticks(
            "columns",
            "Columns to spread",
            [*self.columns],
            required=False,
            help_text="Leave this empty to spread those that differ between a student's rows.",
        )


class DeduplicateForm(StepForm):
    kind = recipe.Deduplicate
    title = "Drop duplicates"
    lede = "Keep one row where a student has several."

    def add_fields(self) -> None:
        exact = "Leave this empty to drop only rows that are the same in every column."
        self.ticks("keys", "One row for each", [*self.columns], required=False, help_text=exact)
        winners = {"first": "The first", "last": "The last"}
        winners |= {end: f"The one with the {end} value" for end in ("highest", "lowest")}
        self.menu("keep", "Row to keep", winners)
        ordered = {name: name for name, about in self.columns.items() if about.type in ORDERED}
        self.menu("by", "Highest or lowest in", {"": "—"} | ordered, required=False)
