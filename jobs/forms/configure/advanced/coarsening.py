"""Rounded numbers and merged categories."""

from collections.abc import Iterator, Mapping
from typing import Any

from django import forms

from synthweb.engine.spec import ColumnSpec, Spec

from ..section import Settings
from .listing import Entry, ListSection, forget

SETTINGS = ("round_to", "merge_levels")


class Coarsening(Entry):
    def own(self, settings: Settings) -> Settings:
        return settings["columns"].setdefault(self.cleaned_data["column"], {})


class Rounding(Coarsening):
    kind = "round"
    title = "Round a number"
    unique = ("column",)

    def prepare(self) -> None:
        self.add_pick("column", "Column", self.section.numbers)
        self.fields["round_to"] = forms.FloatField(
            label="To the nearest", min_value=1e-9, help_text="For a date, in days."
        )

    def apply(self, settings: Settings) -> None:
        self.own(settings)["round_to"] = self.cleaned_data["round_to"]


class Merging(Coarsening):
    kind = "merge"
    title = "Merge categories"
    unique = ("column", "name")
    depends = {"levels": "column"}

    def prepare(self) -> None:
        self.add_pick("column", "Column", self.section.modelled)
        self.fields["name"] = forms.CharField(label="Call the merged category", max_length=200)
        self.add_values("levels", "Merge these", "column", blank=False, required=True)

    def apply(self, settings: Settings) -> None:
        merged = self.own(settings).setdefault("merge_levels", {})
        merged[self.cleaned_data["name"]] = self.cleaned_data.get("levels", [])


def coarsenings(
    columns: Mapping[str, ColumnSpec], rounding: type[Entry], merging: type[Entry]
) -> Iterator[tuple[type[Entry], dict[str, Any]]]:
    for column, own in columns.items():
        if own.round_to:
            yield rounding, {"column": column, "round_to": own.round_to}
        for name, levels in own.merge_levels.items():
            yield merging, {"column": column, "name": name, "levels": levels}


class CoarseningSection(ListSection):
    prefix = "coarsening"
    title = "Rounding and merging"
    lede = "Coarser values, made before any model sees them."
    settings = tuple(f"columns.*.{name}" for name in SETTINGS)
    kinds = (Rounding, Merging)
    nothing = "Only categories below the minimum size are merged."

    def entries_in(self, spec: Spec) -> Iterator[tuple[type[Entry], dict[str, Any]]]:
        return coarsenings(spec.columns, Rounding, Merging)

    def reset(self, settings: Settings) -> None:
        forget(settings["columns"], *SETTINGS)
