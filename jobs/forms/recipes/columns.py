"""The steps that change single columns."""

from typing import Any

from django import forms

from synthweb.engine.prepare import recipe
from synthweb.engine.prepare.recipe import EMPTY
from synthweb.engine.spec.reading import ColumnType

from ..lines import Lines
from .step import ORDERED, StepForm, meant, shown


class RecodeForm(StepForm):
    kind = recipe.Recode
    title = "Recode"
    lede = "Replace values, or merge several into one."

    def add_fields(self) -> None:
        column, changes = self.choose_column(), self.saved.get("changes", {})
        if not column or column.name != self.saved.get("column"):
            changes = {}
        self.olds = {}
        if column and column.values:
            position = list(self.columns).index(column.name)
            for number, old in enumerate(dict.fromkeys([*column.values, *changes])):
                name, count = f"new{number}-column{position}", column.values.get(old, 0)
                self.text(name, f"{old or EMPTY} ({count:,}) becomes")
                self.fields[name].widget.attrs["placeholder"] = "Unchanged"
                self.olds[name] = old
                self.initial[name] = changes[old] or EMPTY if old in changes else ""
        else:
            self.fields["typed"] = Lines(
                label="Changes",
                help_text=f"One on each line, as old = new. Write {EMPTY} for an empty cell.",
            )
            self.initial["typed"] = [" = ".join(shown(pair)) for pair in changes.items()]
        self.copy_name()

    def settings(self, cleaned: dict[str, Any]) -> dict[str, Any]:
        changes = {old: meant(cleaned[name]) for name, old in self.olds.items() if cleaned[name]}
        for line in cleaned.get("typed", ()):
            old, mark, new = line.partition(" = " if " = " in line else "=")
            if not mark:
                raise forms.ValidationError("Write each change as old = new.")
            changes[meant(old.strip())] = meant(new.strip())
        if not changes:
            raise forms.ValidationError(f"Give a new value for at least one, or {EMPTY}.")
        return {name: cleaned[name] for name in ("table", "column", "into")} | {"changes": changes}


class CoarsenForm(StepForm):
    kind = recipe.Coarsen
    title = "Coarsen"
    lede = "Round numbers, cut them into bands, or keep only a date's month or year."

    def add_fields(self) -> None:
        column = self.choose_column(*ORDERED)
        if column and column.type is ColumnType.DATE:
            self.menu("period", "Keep", {"month": "The month and year", "year": "The year"})
        else:
            for name, label in (
                ("round_to", "Round to the nearest"),
                ("lowest", "Raise lower values to"),
                ("highest", "Lower higher values to"),
            ):
                self.fields[name] = forms.FloatField(label=label, required=False)
            self.fields["cuts"] = Lines(
                label="Start a band at", help_text="One number on each line."
            )
            self.initial["cuts"] = [f"{cut:.15g}" for cut in self.saved.get("cuts", ())]
        self.copy_name()


class RenameForm(StepForm):
    kind = recipe.Rename
    title = "Rename a column"
    lede = "Give a column the name that it has in the other tables."

    def add_fields(self) -> None:
        self.menu("column", "Column", [*self.columns])
        self.text("to", "New name", required=True)


class RemoveForm(StepForm):
    kind = recipe.Remove
    title = "Remove columns"
    lede = "Leave out what researchers do not need."

    def add_fields(self) -> None:
        self.ticks("columns", "Columns to remove", [*self.columns])
