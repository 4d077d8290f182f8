"""A form for each kind of step in a recipe. Its choices are the tables as that step finds them."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from django import forms
from django.http import QueryDict
from pydantic import ValidationError

from synthweb.engine.names import names_a_person, names_a_subject
from synthweb.engine.prepare import recipe
from synthweb.engine.prepare.recipe import EMPTY, Step
from synthweb.engine.prepare.report import ColumnOutline, TableOutline
from synthweb.engine.spec.reading import ColumnType

from .lines import Lines
from .widgets import Menu, Ticks

KEY_PAIRS = 4
# Changing one of these changes what the other fields offer, so the form is drawn again.
REDRAWS = {"hx-post": "", "hx-vals": '{"redraw": 1}', "hx-target": "#step-fields"}
ORDERED = (ColumnType.NUMBER, ColumnType.DATE)


class StepForm(forms.Form):
    kind: ClassVar[type[Step]]
    title: ClassVar[str]
    lede: ClassVar[str]

    def __init__(
        self, data: QueryDict | None, tables: Mapping[str, TableOutline], step: Step | None
    ) -> None:
        super().__init__(data)
        self.tables = tables
        self.saved = step.model_dump() if step else {}
        self.initial = dict(self.saved)
        self.table = self.choose("table", "Table", tables, hidden=len(tables) == 1)
        self.columns = {column.name: column for column in tables[self.table].columns}
        self.add_fields()

    def add_fields(self) -> None:
        raise NotImplementedError

    def settings(self, cleaned: dict[str, Any]) -> dict[str, Any]:
        return cleaned

    def clean(self) -> None:
        if not self.errors:
            try:
                self.step = self.kind(**self.settings(dict(self.cleaned_data)))
            except ValidationError as error:
                raise forms.ValidationError([detail["msg"] for detail in error.errors()]) from None

    def rows(self) -> list[list[forms.BoundField]]:
        """The fields as they are laid out. Those whose names end alike share a line."""
        lines: dict[str, list[forms.BoundField]] = {}
        for field in self.visible_fields():
            lines.setdefault(field.name.rpartition("-")[2], []).append(field)
        return list(lines.values())

    def without_errors(self) -> "StepForm":
        """For a form that is still being filled in."""
        self.errors.clear()
        return self

    def choose(self, name: str, label: str, options: Iterable[str], hidden: bool = False) -> str:
        """Add a choice on which other fields depend, and give its present value."""
        options = list(options)
        self.menu(name, label, options, attrs=REDRAWS)
        if hidden:
            self.fields[name].widget = forms.HiddenInput()
        chosen = self.data.get(name) if self.is_bound else self.initial.get(name)
        self.initial[name] = chosen if chosen in options else next(iter(options), "")
        return self.initial[name]

    def choose_column(self, *types: ColumnType) -> ColumnOutline | None:
        names = [name for name, about in self.columns.items() if not types or about.type in types]
        return self.columns.get(self.choose("column", "Column", names))

    def menu(
        self,
        name: str,
        label: str,
        options: Iterable[str] | Mapping[str, str],
        attrs: dict[str, str] | None = None,
        **field: Any,
    ) -> None:
        labelled = options if isinstance(options, Mapping) else {o: o for o in options}
        self.fields[name] = forms.ChoiceField(
            label=label, choices=list(labelled.items()), widget=Menu(attrs), **field
        )

    def ticks(
        self, name: str, label: str, options: Iterable[str] | Mapping[str, str], **field: Any
    ) -> None:
        labelled = options if isinstance(options, Mapping) else {o: o for o in options}
        self.fields[name] = forms.MultipleChoiceField(
            label=label, choices=list(labelled.items()), widget=Ticks, **field
        )

    def text(self, name: str, label: str, help_text: str = "", required: bool = False) -> None:
        self.fields[name] = forms.CharField(
            label=label, help_text=help_text, required=required, max_length=200
        )

    def copy_name(self) -> None:
        self.text("into", "Name of a new column", "Leave it empty to change the column itself.")

    @property
    def other_tables(self) -> list[str]:
        return [name for name in self.tables if name != self.table]


class FilterForm(StepForm):
    kind = recipe.Filter
    title = "Filter rows"
    lede = "Keep one grade, one year or the valid cases."

    def add_fields(self) -> None:
        column = self.choose_column()
        self.initial["drop"] = "drop" if self.saved.get("drop") else "keep"
        self.menu("drop", "Rows that match", {"keep": "Keep them", "drop": "Drop them"})
        self.initial["values"] = self.initial["typed"] = _shown(self.saved.get("values", ()))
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
        values = [
            _meant(value) for value in cleaned.pop("typed", None) or cleaned.get("values", ())
        ]
        if not (values or cleaned.get("at_least") or cleaned.get("at_most")):
            raise forms.ValidationError("Choose at least one value.")
        return cleaned | {"values": values, "drop": cleaned["drop"] == "drop"}


class StackForm(StepForm):
    kind = recipe.Stack
    title = "Stack tables"
    lede = "Put other years' rows under these. Columns are matched by name."

    def add_fields(self) -> None:
        self.ticks("others", "Add the rows of", self.other_tables)
        self.text(
            "column", "Name of a new column that says which table a row came from", "Optional."
        )
        self.fields["labels"] = Lines(
            label="Its values",
            help_text="One on each line: this table's first, then the others' in the order above. "
            "Without them, the tables' names are used.",
        )

    def settings(self, cleaned: dict[str, Any]) -> dict[str, Any]:
        names = (cleaned["table"], *cleaned["others"])
        return cleaned | {"labels": (cleaned["labels"] or names) if cleaned["column"] else ()}


class JoinForm(StepForm):
    kind = recipe.Join
    title = "Join a table"
    lede = "Add another table's columns to the rows with the same key."

    def add_fields(self) -> None:
        crosswalk = self.saved.get("crosswalk") or {}
        other = self.choose("other", "Add the columns of", self.other_tables)
        self.initial["through"] = crosswalk.get("table", "")
        bridges = [name for name in self.other_tables if name != other]
        through = self.choose("through", "Through a crosswalk", ["", *bridges], hidden=not bridges)
        field: Any = self.fields["through"]
        field.required, field.choices = (
            False,
            [("", "None: the ids are the same"), *field.choices[1:]],
        )
        self.sides = {"keys": (self.table, f"in “{self.table}”")}
        if through:
            self.sides |= {"ours": (through, "in the crosswalk")}
            self.sides |= {"theirs": (through, "becomes, in the crosswalk")}
        self.sides["other_keys"] = (other, f"in “{other}”")
        for pair in range(max(KEY_PAIRS, len(self.saved.get("keys", ())))):
            for side, (table, words) in self.sides.items():
                outline = self.tables.get(table)
                names = {"": "—"} | {c.name: c.name for c in (outline.columns if outline else ())}
                self.menu(f"{side}-{pair}", f"Key {pair + 1} {words}", names, required=False)
                chosen = (self.saved | crosswalk).get(side, ())
                self.initial[f"{side}-{pair}"] = chosen[pair] if pair < len(chosen) else ""
        fates = {"keep": "Keep them, with the new columns empty", "drop": "Drop them"}
        self.menu("unmatched", "Rows without a match", fates)

    def settings(self, cleaned: dict[str, Any]) -> dict[str, Any]:
        keys = {
            side: [
                value for name, value in cleaned.items() if value and name.startswith(f"{side}-")
            ]
            for side in self.sides
        }
        ends = list(map(len, keys.values()))
        if not all(ends) or ends[::2] != ends[1::2]:
            raise forms.ValidationError(
                "Choose at least one key, and a column for it in each table."
            )
        settings = {name: cleaned[name] for name in ("table", "other", "unmatched")} | keys
        if cleaned["through"]:
            bridge = {side: settings.pop(side) for side in ("ours", "theirs")}
            settings["crosswalk"] = {"table": cleaned["through"], **bridge}
        return settings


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
            self.initial["typed"] = [" = ".join(_shown(pair)) for pair in changes.items()]
        self.copy_name()

    def settings(self, cleaned: dict[str, Any]) -> dict[str, Any]:
        changes = {old: _meant(cleaned[name]) for name, old in self.olds.items() if cleaned[name]}
        for line in cleaned.get("typed", ()):
            old, mark, new = line.partition(" = " if " = " in line else "=")
            if not mark:
                raise forms.ValidationError("Write each change as old = new.")
            changes[_meant(old.strip())] = _meant(new.strip())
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


STEP_FORMS = {form.kind.model_fields["kind"].default: form for form in StepForm.__subclasses__()}
NEED_ANOTHER_TABLE = ("stack", "join")


def _shown(values: Iterable[str]) -> list[str]:
    return [value or EMPTY for value in values]


def _meant(value: str) -> str:
    return "" if value == EMPTY else value
