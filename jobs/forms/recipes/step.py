"""What the forms of a recipe's steps share. Choices are the tables as that step finds them."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from django import forms
from django.http import QueryDict
from pydantic import ValidationError

from synthweb.engine.prepare.recipe import EMPTY, Step
from synthweb.engine.prepare.report import ColumnOutline, TableOutline
from synthweb.engine.spec.reading import ColumnType

from ..widgets import Menu, Offered, Ticks, as_choices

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
        options: Offered,
        attrs: dict[str, str] | None = None,
        **field: Any,
    ) -> None:
        self.fields[name] = forms.ChoiceField(
            label=label, choices=as_choices(options), widget=Menu(attrs), **field
        )

    def ticks(self, name: str, label: str, options: Offered, **field: Any) -> None:
        self.fields[name] = forms.MultipleChoiceField(
            label=label, choices=as_choices(options), widget=Ticks, **field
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


def shown(values: Iterable[str]) -> list[str]:
    return [value or EMPTY for value in values]


def meant(value: str) -> str:
    return "" if value == EMPTY else value
