"""The keys that selective synthesis and swapping change, and the public-use file."""

from collections.abc import Iterator
from typing import Any

from django import forms

from synthweb.engine.spec import Role, Spec

from ..section import Settings
from .coarsening import Coarsening, Merging, Rounding, coarsenings
from .fields import Percentage
from .listing import Entry, ListSection


class Key(Entry):
    kind = "key"
    title = "Key"
    unique = ("column",)

    def prepare(self) -> None:
        self.add_pick("column", "Column", self.section.modelled)
        self.fields["rate"] = Percentage("Its own share of records", required=False)

    def apply(self, settings: Settings) -> None:
        selective, column = settings["selective"], self.cleaned_data["column"]
        selective["keys"].append(column)
        if self.cleaned_data["rate"]:
            selective["rates"][column] = self.cleaned_data["rate"]


class PublicUse(Coarsening):
    def own(self, settings: Settings) -> Settings:
        return settings["selective"]["public_use"].setdefault(self.cleaned_data["column"], {})


class PublicRounding(PublicUse, Rounding):
    title = "Public-use rounding"


class PublicMerging(PublicUse, Merging):
    title = "Public-use merging"


class PublicDrop(PublicUse):
    kind = "drop"
    title = "Public-use omission"
    unique = ("column",)

    def prepare(self) -> None:
        self.add_pick("column", "Leave out", [*self.section.spec.groups, *self.section.modelled])

    def apply(self, settings: Settings) -> None:
        self.own(settings)["role"] = Role.DROP


class SelectiveSection(ListSection):
    prefix = "selective"
    title = "Selective synthesis and swapping"
    lede = "The keys that those two designs change, and a coarser file for public use."
    settings = ("selective",)
    kinds = (Key, PublicRounding, PublicMerging, PublicDrop)
    ordered = (Key,)
    nothing = "Add the columns that an intruder could know, the easiest to know first."

    k = forms.IntegerField(label="A record is risky if its keys are shared by under", min_value=2)
    rate = Percentage(
        "Share of all records to change", required=False, help_text="Blank changes every risky one."
    )

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        return {"k": spec.selective.k, "rate": spec.selective.rate}

    def entries_in(self, spec: Spec) -> Iterator[tuple[type[Entry], dict[str, Any]]]:
        selective = spec.selective
        for name in selective.keys:
            yield Key, {"column": name, "rate": selective.rates.get(name)}
        yield from coarsenings(selective.public_use, PublicRounding, PublicMerging)
        for name, own in selective.public_use.items():
            if own.role is Role.DROP:
                yield PublicDrop, {"column": name}

    def reset(self, settings: Settings) -> None:
        settings["selective"] = {"keys": [], "rates": {}, "public_use": {}, **self.cleaned_data}
