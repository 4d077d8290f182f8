"""What is done with blanks."""

from collections.abc import Iterator
from typing import Any

from django import forms

from synthweb.engine.spec import MethodName, Missing, Spec

from ...widgets import Menu
from ..files import METHODS
from ..section import Section, Settings
from .fields import modelled
from .listing import tidy

METHOD_NAMES = {name.value: METHODS[name] for name in MethodName}
BY_COLUMN = {
    "missing": (
        "Blanks in",
        {
            "": "Decide from the data",
            Missing.IMPUTE.value: "Fill them in",
            Missing.SYNTHESISE.value: "Keep blanks in the files",
        },
    ),
    "imputation_method": ("Method of filling in", {"": "As above", **METHOD_NAMES}),
}


class MissingSection(Section):
    prefix = "missing"
    title = "Missing values"
    lede = "Whether each column's blanks are filled in, and how."
    settings = ("imputation_method", "cycles", *(f"columns.*.{name}" for name in BY_COLUMN))
    template_name = "configure/missing.html"

    imputation_method = forms.ChoiceField(
        label="Method of filling in",
        required=False,
        choices={"": "The same as for synthesis", **METHOD_NAMES},
    )
    cycles = forms.IntegerField(
        min_value=1,
        max_value=100,
        help_text="Passes over the columns. Add more if a run's Imputation tab shows drift.",
    )

    def prepare(self) -> None:
        used = set(modelled(self))
        self.incomplete = {
            position: column
            for position, column in enumerate(self.profile.columns)
            if (column.missing and column.name in used)
            or any(getattr(self.spec.column(column.name), setting) for setting in BY_COLUMN)
        }
        for position, column in self.incomplete.items():
            for setting, (label, choices) in BY_COLUMN.items():
                self.fields[f"{setting}_{position}"] = forms.ChoiceField(
                    label=column.name,
                    required=False,
                    choices=choices,
                    widget=Menu({"aria-label": f"{label} {column.name}"}),
                )

    def rows(self) -> Iterator[tuple[str, str, list[Any]]]:
        for position, column in self.incomplete.items():
            menus = [self[f"{setting}_{position}"] for setting in BY_COLUMN]
            yield column.name, f"{column.missing / self.profile.rows:.1%}", menus

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        return spec.model_dump(mode="json", include={"imputation_method", "cycles"}) | {
            f"{setting}_{position}": getattr(spec.column(column.name), setting)
            for position, column in self.incomplete.items()
            for setting in BY_COLUMN
        }

    def apply(self, settings: Settings) -> None:
        chosen = {name: value or None for name, value in self.cleaned_data.items()}
        settings.update(imputation_method=chosen["imputation_method"], cycles=chosen["cycles"])
        for position, column in self.incomplete.items():
            own = settings["columns"].setdefault(column.name, {})
            own.update({setting: chosen[f"{setting}_{position}"] for setting in BY_COLUMN})
        tidy(settings["columns"])
